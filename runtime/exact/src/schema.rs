//! A whole document, in one call each way.

use std::{
    io::{Read, Write},
    marker::PhantomData,
};

use xsdgen_plan::Name;
use xsdgen_read::{
    FileError, ReadOptions,
    xml::{Matcher, Place, Splitter},
};

use crate::{
    error::{ReadError, WriteError},
    reader::{FromXml, Reader},
    term::Term,
    writer::{Surroundings, ToXml},
};

pub(crate) const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// How a document is written.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Whether each element is on a line of its own, where white space means nothing. By default it is.
    pub indent: bool,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { indent: true }
    }
}

/// Reads and writes the documents of one schema, as `D`. A generated module has one as `SCHEMA`.
pub struct Schema<D> {
    prefixes: &'static [(&'static str, &'static str)],
    entities: &'static [(&'static str, &'static str)],
    document: PhantomData<fn() -> D>,
}

impl<D> Schema<D> {
    /// Takes each prefix with its namespace.
    #[doc(hidden)]
    pub const fn new(prefixes: &'static [(&'static str, &'static str)]) -> Self {
        Self { prefixes, entities: &[], document: PhantomData }
    }

    /// Takes each general entity with its replacement text.
    #[doc(hidden)]
    pub const fn with_entities(self, entities: &'static [(&'static str, &'static str)]) -> Self {
        Self { entities, ..self }
    }

    pub(crate) fn matcher(&self, place: Place, kinds: Vec<(Name, String)>) -> Matcher {
        Matcher::new(place, kinds).with_entities(self.entities.iter().copied())
    }

    pub(crate) fn surroundings(&self, options: &WriteOptions) -> Surroundings {
        Surroundings { preferred: self.prefixes, default: String::new(), indent: options.indent.then_some(0) }
    }
}

impl<D: FromXml + ToXml> Schema<D> {
    /// Reads one document, plain or gzipped. `input` needs no buffering.
    pub fn read(&self, input: impl Read, options: &ReadOptions) -> Result<D, ReadError> {
        let matcher = self.matcher(Place::Depth(0), vec![Default::default()]);
        let mut document = None;
        for chunk in Splitter::new(input, &matcher, options)? {
            let chunk = chunk?;
            for span in chunk.spans() {
                if document.is_some() {
                    let detail = "a second root element, where one document was expected".to_owned();
                    return Err(FileError::IllFormed { line: span.line, detail }.into());
                }
                let read = chunk.read_record(span, options, |cursor| {
                    Reader::root(cursor, Term::Group).map(|root| document = Some(root))
                });
                read.map_err(|fault| ReadError::Content {
                    line: fault.line().unwrap_or(span.line),
                    column: fault.column().unwrap_or(1),
                    fault,
                })?;
            }
        }
        document.ok_or(FileError::Empty.into())
    }

    /// Writes a document in UTF-8. `output` needs no buffering, and gets nothing if the value cannot be written.
    pub fn write(&self, document: &D, mut output: impl Write, options: &WriteOptions) -> Result<(), WriteError> {
        let root = self.surroundings(options).element(Term::Group, document)?;
        [DECLARATION, &root, "\n"].iter().try_for_each(|part| output.write_all(part.as_bytes()))?;
        Ok(output.flush()?)
    }
}
