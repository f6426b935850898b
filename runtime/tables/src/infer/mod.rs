//! A schema from sample documents, which may be of any size.
//!
//! ```
//! use xsdgen_runtime::infer::{Inference, Options};
//!
//! let mut inference = Inference::new(&Options::default());
//! inference.read(&b"<shelf><book id='7'/><book id='8' code='007'/></shelf>"[..])?;
//! let xsd = inference.to_xsd()?;
//! assert!(xsd.contains(r#"<xs:attribute name="id" type="xs:long" use="required"/>"#));
//! assert!(xsd.contains(r#"<xs:attribute name="code" type="xs:string"/>"#));
//! # Ok::<(), xsdgen_runtime::infer::Error>(())
//! ```
//!
//! [`plan`] goes straight to the tables of some records.

mod order;
mod outline;
mod survey;
mod types;
mod values;
mod xsd;

use std::{collections::HashMap, io::Read, mem};

use xsdgen::{Schema, Selection};
use xsdgen_columns::nearest;
use xsdgen_plan::{Name, Plan, Target};
use xsdgen_read::{
    ReadOptions,
    xml::{Matcher, Place, QName},
};

pub(crate) use self::{
    outline::{DOCUMENT, Outline, Sharing},
    survey::{Around, Survey},
    types::grouped,
};

/// How samples are read.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The limits on a document, and whether white space is part of a value.
    pub read: ReadOptions,
    /// The entities of a DTD: each name with its replacement text.
    pub entities: Vec<(String, String)>,
    /// Stops after this many records, in all the samples together.
    pub limit: Option<u64>,
}

/// Why there is no schema, or why it may lack something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Parts of a sample could not be read. The rest has been learnt from, and inference can go on.
    #[error("{first}{}", if *count > 1 { format!(" (and {} more)", count - 1) } else { String::new() })]
    #[non_exhaustive]
    Faulty {
        /// The first bad record, or the damage.
        first: xsdgen_read::Error,
        /// The number of such faults.
        count: u64,
    },
    /// The samples have more names than a schema can sensibly have.
    #[error("cannot infer a schema: past the limit of {limit} {what}")]
    #[non_exhaustive]
    Limit {
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// No element has been read.
    #[error("cannot infer a schema: no sample could be read")]
    Empty,
    /// E3: the samples have none of the records.
    #[error("E3 target not found: the input has no {target}{}{}", suggestion(nearest), reason(cause.as_ref()))]
    #[non_exhaustive]
    NotFound {
        /// What was looked for.
        target: String,
        /// The names or paths that are most like it.
        nearest: Vec<String>,
        /// The first thing that could not be read, which may be why.
        cause: Option<xsdgen_read::Error>,
    },
    /// E1 or E4: the choice of records is refused.
    #[error(transparent)]
    Schema(#[from] xsdgen::Error),
}

/// The end of a message about a name that was not found.
pub(crate) fn suggestion(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("; the nearest are {}", nearest.join(", ")) }
}

fn reason(cause: Option<&xsdgen_read::Error>) -> String {
    cause.map(|cause| format!("; some of it could not be read: {cause}")).unwrap_or_default()
}

/// The schema of the documents that it has read.
pub struct Inference(Survey);

impl Inference {
    /// An inference that has read nothing.
    pub fn new(options: &Options) -> Self {
        let matcher = Matcher::new(Place::Small, Vec::new());
        Self(Survey::new(matcher, Around::Everything, Sharing::ByName(HashMap::new()), options))
    }

    /// Learns from `sample`, which may be gzipped and needs no buffering.
    pub fn read(&mut self, sample: impl Read) -> Result<(), Error> {
        self.0.read_all([sample])?;
        let count = mem::take(&mut self.0.faults);
        self.0.first_fault.take().map_or(Ok(()), |first| Err(Error::Faulty { first, count }))
    }

    /// The schema as XSD 1.0. The same samples in the same order give the same text.
    pub fn to_xsd(&self) -> Result<String, Error> {
        if self.0.outline.nodes[DOCUMENT].links.is_empty() {
            Err(Error::Empty)
        } else {
            Ok(xsd::standard(&self.0.outline))
        }
    }
}

/// The plan of the records that `selection` chooses in `samples`. What cannot be read is passed over.
///
/// For a pipeline, make its tables with [`TableOptions::inferred`](xsdgen_columns::TableOptions::inferred).
///
/// ```
/// use xsdgen_runtime::infer::{self, Options};
/// use xsdgen_runtime::{Selection, Tables};
///
/// let xml = &b"<shelf><book id='7'/><book id='8'/></shelf>"[..];
/// let plan = infer::plan(&Selection::tag("book", "books"), [xml], &Options::default())?;
/// let batch = Tables::new(&plan).batches("books", xml)?.next().unwrap()?;
/// assert_eq!((batch.num_rows(), batch["_id"].data_type().to_string()), (2, "Int64".to_owned()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plan(
    selection: &Selection,
    samples: impl IntoIterator<Item = impl Read>,
    options: &Options,
) -> Result<Plan, Error> {
    let (level, (tag, table)) = (selection.chosen_level()?, selection.chosen_tag().unwrap_or_default());
    let tag = name_of(tag);
    let root = level.and_then(|(_, root)| root).map(|root| name_of(root).local.into_owned());
    let place = level.map_or(Place::Anywhere, |(level, _)| Place::Depth(level));
    let (matcher, around) =
        (Matcher::new(place, vec![(tag.clone(), String::new())]), Around::Names { root: root.clone() });
    let mut survey = Survey::new(matcher, around, Sharing::ByName(HashMap::new()), options);
    survey.read_all(samples)?;
    if survey.outline.nodes[DOCUMENT].links.is_empty() {
        let (target, wanted) = match (level, &root) {
            (None, _) => (format!("element `{tag}`"), Some(&*tag.local)),
            (Some((level, _)), None) => (format!("element at level {level}"), None),
            (Some((level, _)), Some(root)) => (format!("element at level {level} under `{root}`"), Some(&**root)),
        };
        let nearest = wanted.map(|wanted| nearest(wanted, survey.other_names.into_iter())).unwrap_or_default();
        return Err(Error::NotFound { target, nearest, cause: survey.first_fault });
    }

    // The XSD has only the records, in one wrapper. Where they really stand is put into the plan afterwards.
    let xsd = xsd::of_records(&survey.outline, &format!("all-{}", tag.local));
    let within = if level.is_some() { Selection::level(1) } else { Selection::tag(&*tag.local, table) };
    let mut plan = Schema::parse("the inferred schema", &xsd)?.plan(&within)?;
    match level {
        Some((level, _)) => plan.target = Target::Level(level),
        None => plan.tables.to_mut()[0].record.xml = tag,
    }
    plan.roots = survey.roots.iter().map(|root| name_of(root)).collect();
    plan.entities = options.entities.iter().map(|(name, text)| (name.clone().into(), text.clone().into())).collect();
    Ok(plan)
}

/// Reads `local`, `prefix:local` or `{namespace}local`.
fn name_of(tag: &str) -> Name {
    let (namespace, name) = tag.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')).unwrap_or(("", tag));
    Name { local: QName::new(name).local.to_owned().into(), namespace: namespace.to_owned().into() }
}
