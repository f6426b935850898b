//! Feeds documents to an outline, through the splitter and the cursor that a load uses.

use std::{collections::BTreeSet, io::Read, sync::Arc, thread};

use xsdgen_read::xml::{self, Chunk, Cursor, Matcher, QName, Scope, Span, Splitter, Token, XSI};
use xsdgen_read::{Fault, FileError, ReadOptions};

use super::ahead::{Ahead, Basis, Checked};
use super::choices::Choices;
use super::error::Error;
use super::familiar::{Checker, Known};
use super::outline::{Outline, Parent, Sharing};
use super::values::Values;

/// The most names that are kept only to be shown.
const MAX_SHOWN: usize = 10_000;
/// The outline is copied anew once it has learnt from so many bytes for each of its nodes, which keeps copying cheap.
const STALE_BYTES: usize = 64;
/// A survey makes no batches, so its chunks can be short enough to stay in the processor's cache.
const CHUNK_BYTES: usize = 1 << 20;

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
    /// Leaves a sample once it has had more bad records than this.
    pub max_rejects: Option<u64>,
    /// How many threads may read; 0 is as 1. The schema does not depend on it.
    pub threads: usize,
}

/// What is learnt of the elements around the records.
pub enum Around {
    /// As much as of the records.
    Everything,
    /// Only their names. The records count as roots, and only those below this root, if one is named.
    Names {
        /// The local name of the root.
        root: Option<String>,
    },
}

/// A pass over some samples, with all that it has learnt.
pub struct Survey {
    /// The elements that it has seen.
    pub outline: Outline,
    /// What the paths that choose have matched.
    pub choices: Choices,
    /// The local names that stand around the records.
    pub(super) other_names: BTreeSet<String>,
    /// The local names of the roots that had records.
    pub(super) roots: BTreeSet<String>,
    /// The first thing that could not be read.
    pub(super) first_fault: Option<xsdgen_read::Error>,
    pub(super) faults: u64,
    /// The local names of the records that could not be read.
    pub(super) bad_names: BTreeSet<String>,
    /// For each kind of record, the name that it has in the outline, if that is not its own.
    pub(super) kind_names: Arc<[String]>,
    /// The values at each path of `--carry`, if it has had any.
    pub(super) carried: Vec<Option<Values>>,
    /// The number of samples so far, and the place of the one with the first fault.
    samples: usize,
    first_faulty: usize,
    /// Whether a sample has been read without a fault, and whether a fault has surely hidden records.
    has_sound_sample: bool,
    has_lost_records: bool,
    /// The bad records of the open sample.
    rejects: u64,
    max_rejects: u64,
    around: Around,
    matcher: Matcher,
    read: ReadOptions,
    records_left: u64,
    threads: usize,
    /// A recent copy of the outline, and the bytes of the records that the outline has learnt from since.
    known: Option<Arc<Known>>,
    learnt_bytes: usize,
    checker: Checker,
}

impl Survey {
    /// A survey of the records that `matcher` finds.
    pub fn new(matcher: Matcher, around: Around, sharing: Sharing, options: &Options) -> Self {
        let entities = options.entities.iter().map(|(name, text)| (&**name, &**text));
        let mut read = options.read.clone();
        read.chunk_bytes = read.chunk_bytes.min(CHUNK_BYTES);
        let mut outline = Outline::new(sharing, options.read.text);
        if matches!(around, Around::Everything) {
            outline.record_depth = 2;
        }
        Self {
            outline,
            choices: Choices::default(),
            other_names: BTreeSet::new(),
            roots: BTreeSet::new(),
            first_fault: None,
            faults: 0,
            bad_names: BTreeSet::new(),
            kind_names: Arc::default(),
            carried: Vec::new(),
            samples: 0,
            first_faulty: 0,
            has_sound_sample: false,
            has_lost_records: false,
            rejects: 0,
            max_rejects: options.max_rejects.unwrap_or(u64::MAX),
            around,
            matcher: matcher.with_entities(entities).with_outline(),
            read,
            records_left: options.limit.unwrap_or(u64::MAX),
            threads: options.threads,
            known: None,
            learnt_bytes: 0,
            checker: Checker::default(),
        }
    }

    /// Learns from each of `samples` in turn, until it has had as many records as it may.
    pub fn read_all(&mut self, samples: impl IntoIterator<Item = impl Read>) -> Result<(), Error> {
        let mut samples = samples.into_iter();
        while self.records_left > 0
            && let Some(mut sample) = samples.next()
        {
            let faults = self.faults;
            let learnt = self.read(&mut sample);
            self.outline.end_all();
            self.choices.end_all();
            self.has_sound_sample |= self.faults == faults;
            (self.samples, self.rejects) = (self.samples + 1, 0);
            learnt?;
        }
        Ok(())
    }

    /// Whether it has read every record of its samples.
    pub(super) fn is_complete(&self) -> bool {
        self.records_left > 0 && !self.has_lost_records
    }

    /// Why no `target` was met: the samples lack it, or they could not be read.
    pub fn failure(self, target: String, nearest: Vec<String>) -> Error {
        match self.first_fault {
            Some(cause) if self.has_lost_records || !self.has_sound_sample => {
                Error::Unreadable { sample: self.first_faulty, cause }
            }
            cause => Error::NotFound { target, nearest, cause },
        }
    }

    fn read(&mut self, sample: &mut dyn Read) -> Result<(), Error> {
        match Splitter::new(sample as &mut dyn Read, &self.matcher, &self.read) {
            Ok(splitter) => {
                let splitter = splitter.limit(self.records_left);
                thread::scope(|scope| self.read_chunks(Ahead::new(splitter, scope, self.threads)))
            }
            Err(damage) => {
                self.pass_over(damage);
                Ok(())
            }
        }
    }

    fn read_chunks(&mut self, mut chunks: Ahead<'_, '_, '_>) -> Result<(), Error> {
        // A load rejects a damaged file whole, so the file must not shape its tables. An XSD may come from a cut one.
        let takes_back = matches!(self.around, Around::Names { .. });
        let (mut before, mut is_damaged) = (None, false);
        while self.rejects <= self.max_rejects
            && let Some(chunk) = chunks.next(|| self.basis())
        {
            match chunk {
                Ok(Checked { chunk, places }) => {
                    // Copying the outline for each of many small files would be slow.
                    if takes_back && before.is_none() && (!chunks.ends_well() || self.max_rejects < u64::MAX) {
                        before = Some((self.outline.clone(), self.roots.clone(), self.records_left));
                    }
                    let mut places = places.into_iter();
                    chunk.outline().try_for_each(|step| match step {
                        xml::Outline::Record(span) => self.record(&chunk, span, places.next().flatten()),
                        around => self.step_around(around),
                    })?;
                    chunks.splitter.recycle(chunk);
                }
                Err(damage) => {
                    self.pass_over(damage);
                    is_damaged = true;
                }
            }
        }
        if let Some(before) = before.filter(|_| is_damaged || self.rejects > self.max_rejects) {
            (self.outline, self.roots, self.records_left) = before;
            self.known = None;
        }
        Ok(())
    }

    fn pass_over(&mut self, fault: impl Into<xsdgen_read::Error>) {
        let fault = fault.into();
        self.faults += 1;
        self.has_lost_records |=
            matches!(fault, xsdgen_read::Error::Record(_) | xsdgen_read::Error::File(FileError::Limit { .. }));
        if self.first_fault.is_none() {
            (self.first_fault, self.first_faulty) = (Some(fault), self.samples);
        }
    }

    /// What other threads can check records on, unless every record has to be learnt from.
    fn basis(&self) -> Option<Basis> {
        let known =
            self.skips_familiar().then(|| self.known.clone().unwrap_or_else(|| Known::new(&self.outline).into()))?;
        Some(Basis {
            known,
            parent: self.outline.parent(),
            kind_names: self.kind_names.clone(),
            options: self.read.clone(),
        })
    }

    fn skips_familiar(&self) -> bool {
        self.read.predict && self.choices.is_idle()
    }

    /// The place of a familiar record among the links of the open element.
    fn familiar_place(&mut self, chunk: &Chunk, span: &Span) -> Option<usize> {
        if self.known.is_none() || self.learnt_bytes > STALE_BYTES * self.outline.nodes.len() {
            (self.known, self.learnt_bytes) = (Some(Known::new(&self.outline).into()), 0);
        }
        let name = self.kind_names.get(span.kind).map(String::as_str);
        self.checker.place_of(self.known.as_ref()?, self.outline.parent(), (chunk, span), name, &self.read)
    }

    fn step_around(&mut self, step: xml::Outline<'_>) -> Result<(), Error> {
        match (step, &self.around) {
            (xml::Outline::Start(scope), Around::Everything) => {
                enter(&mut self.outline, scope)?;
                self.choices.start(scope, self.outline.open_node());
            }
            // Only a root or a very long element is not read whole, so its text need not be typed.
            (xml::Outline::Text(text), Around::Everything) => self.outline.text(&String::from_utf8_lossy(text)),
            (xml::Outline::End, Around::Everything) => {
                self.outline.end();
                self.choices.end();
            }
            (xml::Outline::Start(scope), Around::Names { .. }) => remember(&mut self.other_names, scope.name().local),
            (xml::Outline::Record(_), _) | (_, Around::Names { .. }) => {}
        }
        Ok(())
    }

    /// `checked` is what another thread has found: that the record is familiar, at this place of this parent.
    fn record(&mut self, chunk: &Chunk, span: &Span, checked: Option<(Parent, usize)>) -> Result<(), Error> {
        if self.rejects > self.max_rejects {
            return Ok(());
        }
        let root = span.scope.elements().last().map(|root| root.name().local);
        if let Around::Names { root: Some(wanted) } = &self.around
            && root.map_or_else(|| name_at(chunk, span).is_none_or(|own| own != wanted), |root| root != wanted)
        {
            return Ok(());
        }
        self.records_left -= 1;
        for (values, text) in self.carried.iter_mut().zip(span.carried.iter().flat_map(|texts| texts.iter())) {
            text.iter().for_each(|text| values.get_or_insert_default().add(text));
        }
        let checked = checked.filter(|(parent, _)| *parent == self.outline.parent()).map(|(_, place)| place);
        if let Some(place) = checked.or_else(|| self.skips_familiar().then(|| self.familiar_place(chunk, span))?) {
            self.outline.count_link(place, false);
            root.or_else(|| name_at(chunk, span)).inspect(|root| remember(&mut self.roots, root));
            return Ok(());
        }
        self.learnt_bytes += chunk.written(span).len();
        let (mut learnt, kind_name) = (Ok(()), self.kind_names.get(span.kind));
        // Nothing learnt can be taken back, so the record is checked first: a stray tag must not shape a column.
        let checked = chunk.read_record(span, &self.read, |cursor| {
            cursor.fork().skip()?;
            remember(&mut self.roots, root.unwrap_or(cursor.name().local));
            learnt = learn(&mut self.outline, &mut self.choices, cursor, kind_name.map(|name| QName::new(name)))?;
            Ok(())
        });
        if let Err(fault) = checked {
            self.rejects += 1;
            kind_name
                .map(String::as_str)
                .or_else(|| name_at(chunk, span))
                .inspect(|name| remember(&mut self.bad_names, name));
            self.pass_over(Box::new(chunk.reject(span, None, fault)));
        }
        learnt
    }
}

/// The local name of a record, even of one that cannot be read.
fn name_at<'c>(chunk: &'c Chunk, span: &Span) -> Option<&'c str> {
    let tag = chunk.written(span).strip_prefix(b"<")?;
    let name = tag.split(|byte| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>')).next()?;
    Some(QName::new(str::from_utf8(name).ok()?).local).filter(|local| xml::is_name(local))
}

fn remember(names: &mut BTreeSet<String>, name: &str) {
    if names.len() < MAX_SHOWN && is_short(name) && !names.contains(name) {
        names.insert(name.to_owned());
    }
}

fn is_short(name: &str) -> bool {
    name.len() <= 1024
}

/// Learns from the element that has just started, under any `other_name`. The inner error is the outline's.
fn learn(
    outline: &mut Outline,
    choices: &mut Choices,
    cursor: &mut Cursor<'_>,
    mut other_name: Option<QName<'_>>,
) -> Result<Result<(), Error>, Fault> {
    let (mut token, mut depth) = (Token::Start(cursor.name()), 0usize);
    loop {
        match token {
            Token::Start(name) => match start(outline, cursor, name, other_name.take()) {
                Ok(()) => {
                    choices.start(cursor, outline.open_node());
                    depth += 1;
                }
                full => return Ok(full),
            },
            Token::Text(text) => outline.text(&text),
            Token::End => {
                outline.end();
                choices.end();
                depth -= 1;
            }
        }
        if depth == 0 {
            return Ok(Ok(()));
        }
        token = cursor.token()?;
    }
}

fn start(
    outline: &mut Outline,
    cursor: &Cursor<'_>,
    name: QName<'_>,
    other_name: Option<QName<'_>>,
) -> Result<(), Error> {
    outline.start(other_name.unwrap_or(name), cursor.namespace(name.prefix()))?;
    for attribute in cursor.attributes() {
        outline.attribute(attribute.name, cursor.attribute_namespace(attribute.name), &attribute.value)?;
    }
    if cursor.is_nil() {
        outline.nil();
    }
    cursor.qualified_xsi_type().map_or(Ok(()), |name| outline.xsi_type(name.local, cursor.namespace(name.prefix())))
}

/// The same for an element outside any record.
fn enter(outline: &mut Outline, scope: &Scope) -> Result<(), Error> {
    outline.start(scope.name(), scope.own_namespace())?;
    for (name, value) in scope.attributes() {
        let named = QName::new(value.trim_ascii());
        match (scope.attribute_namespace(name), name.local) {
            (XSI, "type") => outline.xsi_type(named.local, scope.namespace(named.prefix()).unwrap_or_default())?,
            (XSI, "nil") if xsdgen_read::scalar::boolean(named.full) == Some(true) => outline.nil(),
            (XSI, _) => {}
            (namespace, _) => outline.attribute(name, namespace, &value)?,
        }
    }
    // The splitter does not tell of white space.
    outline.text(" ");
    Ok(())
}
