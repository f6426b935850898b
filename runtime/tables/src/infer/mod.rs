//! A schema from sample documents, which may be of any size.

mod ahead;
mod carried;
mod choices;
mod error;
mod familiar;
mod node;
mod order;
mod outline;
mod pins;
mod records;
mod remembered;
mod stored;
mod survey;
mod text;
mod types;
mod values;
mod xsd;

use std::{io::Read, mem};

use xsdgen::Selection;
use xsdgen_plan::Plan;
use xsdgen_read::xml::{Matcher, Place};

// What `xsdgen-flatten` builds on.
pub use self::{
    choices::{Choices, Matched},
    error::suggestion,
    outline::{DOCUMENT, Outline, Sharing},
    pins::{Candidate, Namer, Pins},
    remembered::Recollection,
    survey::{Around, Survey},
    types::grouped,
};
pub use self::{
    error::Error,
    records::{Destination, Inferred, memory_key, plan_for},
    stored::Stored,
    survey::Options,
    values::Values,
};

/// The schema of the documents that it has read.
pub struct Inference(Survey);

impl Inference {
    /// An inference that has read nothing.
    pub fn new(options: &Options) -> Self {
        let matcher = Matcher::new(Place::Small, Vec::new());
        Self(Survey::new(matcher, Around::Everything, Sharing::Sparingly, options))
    }

    /// Learns from `sample`, which may be gzipped and needs no buffering.
    pub fn read(&mut self, sample: impl Read) -> Result<(), Error> {
        self.0.read_all([sample])?;
        let count = mem::take(&mut self.0.faults);
        self.0.first_fault.take().map_or(Ok(()), |first| Err(Error::Faulty { first, count }))
    }

    /// What the user should know of the schema: which elements have text that it leaves out.
    pub fn warnings(&self) -> Vec<String> {
        let names = self.0.outline.names_where(|node| node.text.is_loose());
        Vec::from_iter(names.map(|names| {
            format!("the schema has the children of {names}, and not the text that some have too; a load counts that as skipped")
        }))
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
    Ok(plan_for(selection, samples, options, &Destination::default())?.plan)
}
