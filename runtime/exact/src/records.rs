//! A large document as a stream of its records.

use std::{
    collections::{BTreeMap, VecDeque},
    io::Read,
    sync::Arc,
};

use xsdgen_plan::Name;
use xsdgen_read::{
    Counts, Encoding, Error, FileError, ReadOptions,
    xml::{Chunk, Matcher, Place, QName, Scope, Splitter, XSI},
};

use crate::{
    any::AnyElement,
    reader::{FromXml, Reader},
    schema::Schema,
    term::Term,
};

/// Typed records take several times the memory of their XML, so few are read ahead.
const CHUNK_BYTES: usize = 64 << 10;

/// Which elements are the records.
#[doc(hidden)]
pub struct Selection {
    /// A record as a whole.
    pub term: Term,
    /// How far below the root they stand; `None` for anywhere.
    pub level: Option<usize>,
    /// The elements that can be records.
    pub names: &'static [Name],
    /// The roots that a document without records may have.
    pub roots: &'static [Name],
    /// The elements that the schema has around them, the root first.
    pub path: &'static [Name],
}

/// An iterator over the records of a document, which may be gzipped.
///
/// After an [`Error::Record`] the iterator goes on. An [`Error::File`] is its last item.
pub struct Records<R, T> {
    /// The source until the first record is asked for, so that options can still be set.
    source: Option<R>,
    splitter: Option<Splitter<R>>,
    matcher: Matcher,
    term: Term,
    options: ReadOptions,
    /// Whether the source is a `str`.
    is_decoded: bool,
    ready: VecDeque<Result<(T, Arc<Scope>), Error>>,
    /// The element around the last record.
    scope: Option<Arc<Scope>>,
    counts: Counts,
}

impl<'t, T: FromXml> Records<&'t [u8], T> {
    #[doc(hidden)]
    pub fn from_text<D>(schema: &Schema<D>, selection: &Selection, text: &'t str) -> Self {
        Self { is_decoded: true, ..Self::new(schema, selection, text.as_bytes()) }
    }
}

impl<R: Read, T: FromXml> Records<R, T> {
    #[doc(hidden)]
    pub fn new<D>(schema: &Schema<D>, selection: &Selection, source: R) -> Self {
        let kinds = selection.names.iter().map(|name| (name.clone(), name.local.to_string())).collect();
        let matcher = schema.matcher(selection.level.map_or(Place::Anywhere, Place::Level), kinds);
        Self {
            source: Some(source),
            splitter: None,
            matcher: matcher.with_roots(selection.roots.to_vec()),
            term: selection.term,
            options: ReadOptions::default(),
            is_decoded: false,
            ready: VecDeque::new(),
            scope: None,
            counts: Counts::default(),
        }
    }

    /// Sets how the document is read. Call it before the first record.
    #[must_use]
    pub fn with_options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// The elements around the last record, the root first, each with its attributes alone.
    pub fn ancestors(&self) -> Vec<AnyElement> {
        let name = |namespace: &str, local: &str| Name {
            namespace: namespace.to_owned().into(),
            local: local.to_owned().into(),
        };
        let element = |scope: &Scope| {
            let mut element = AnyElement::new(name(scope.own_namespace(), scope.name().local));
            let attributes =
                scope.attributes().map(|(it, value)| (name(scope.attribute_namespace(it), it.local), value));
            element.content.attributes.extend(attributes);
            element.content.xsi_type = element.content.attributes.remove(&Name::new(XSI, "type")).map(|text| {
                let spelt = QName::new(text.trim_ascii());
                name(scope.namespace(spelt.prefix()).unwrap_or_default(), spelt.local)
            });
            element
        };
        let mut ancestors: Vec<_> = self.scope.iter().flat_map(|scope| scope.elements()).map(element).collect();
        ancestors.reverse();
        ancestors
    }

    /// How often, so far, an element that looked like a record or a document was neither, by path.
    pub fn skipped_content(&self) -> &BTreeMap<String, u64> {
        &self.counts.skipped
    }

    /// Reads the next chunk into `ready`; `None` at the end.
    fn refill(&mut self) -> Option<Result<(), FileError>> {
        if let Some(source) = self.source.take() {
            self.options.chunk_bytes = self.options.chunk_bytes.min(CHUNK_BYTES);
            self.options.strict = true;
            if self.is_decoded {
                self.options.encoding = Some(Encoding::UTF_8);
            }
            match Splitter::new(source, &self.matcher, &self.options) {
                Ok(splitter) => self.splitter = Some(splitter),
                Err(error) => return Some(Err(error)),
            }
        }
        Some(self.splitter.as_mut()?.next()?.map(|chunk| self.read(chunk)))
    }

    fn read(&mut self, chunk: Chunk) {
        let mut read = Vec::new();
        let tally = chunk.read_records(&self.matcher, &self.options, |span, cursor| {
            read.push((span.ordinal, Ok((Reader::root(cursor, self.term)?, Arc::clone(&span.scope)))));
            Ok(())
        });
        // What stands before a record has that record's ordinal, so the rejects go first.
        let rejects = tally.rejected.into_iter().map(|rejected| (rejected.ordinal, Err(Box::new(rejected).into())));
        let mut all: Vec<_> = rejects.chain(read).collect();
        all.sort_by_key(|&(ordinal, _)| ordinal);
        self.ready.extend(all.into_iter().map(|(_, result)| result));
        self.counts.merge(tally.counts);
        if let Some(splitter) = &mut self.splitter {
            splitter.recycle(chunk);
        }
    }
}

impl<R: Read, T: FromXml> Iterator for Records<R, T> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            if let Err(error) = self.refill()? {
                return Some(Err(error.into()));
            }
        }
        Some(self.ready.pop_front()?.map(|(record, scope)| {
            self.scope = Some(scope);
            record
        }))
    }
}
