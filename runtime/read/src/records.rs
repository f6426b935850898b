//! A document as a stream of typed records.

use std::{
    collections::{BTreeMap, VecDeque},
    io::Read,
};

use xsdgen_plan::{Plan, Table};

use crate::{
    Error, Fault, FileError, ReadOptions, Reason, Record,
    walk::Walker,
    xml::{Chunk, Matcher, Splitter, Tally},
};

/// Typed records take several times the memory of their XML, so few are read ahead.
const CHUNK_BYTES: usize = 64 << 10;

/// A record does not have the fields of the Rust type that it is read into.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the field {field} is not {expected}: the type was generated from another schema or with other options")]
#[non_exhaustive]
pub struct Mismatch {
    /// The field's name.
    pub field: String,
    /// What the Rust type holds there.
    pub expected: &'static str,
}

impl From<Mismatch> for Fault {
    fn from(mismatch: Mismatch) -> Self {
        Self::new("", Reason::Refused { message: mismatch.to_string() })
    }
}

/// A type that whole records are read into.
pub trait FromRecord: Sized {
    /// Converts a record of the table at this place in its plan.
    fn from_record(table: usize, record: Record) -> Result<Self, Mismatch>;
}

impl FromRecord for Record {
    fn from_record(_: usize, record: Record) -> Result<Self, Mismatch> {
        Ok(record)
    }
}

/// An iterator over the records of a document, which may be gzipped.
///
/// A rejected record is an [`Error::Record`], after which the iterator goes on. An [`Error::File`]
/// is its last item.
pub struct Records<R, T> {
    /// The source until the first record is asked for, so that options can still be set.
    source: Option<R>,
    splitter: Option<Splitter<R>>,
    walker: Walker,
    matcher: Matcher,
    tables: Vec<Table>,
    only: Option<usize>,
    options: ReadOptions,
    ready: VecDeque<Result<T, Error>>,
    tally: Tally,
}

impl<R: Read, T: FromRecord> Records<R, T> {
    /// Reads the records of `plan` from `source`, which needs no buffering.
    pub fn new(plan: &Plan, source: R) -> Self {
        Self {
            source: Some(source),
            splitter: None,
            walker: Walker::new(plan),
            matcher: Matcher::of(plan),
            tables: plan.tables.to_vec(),
            only: None,
            options: ReadOptions::default(),
            ready: VecDeque::new(),
            tally: Tally::default(),
        }
    }

    /// Sets how the document is read. Call it before the first record.
    pub fn with_options(self, options: ReadOptions) -> Self {
        Self { options, ..self }
    }

    /// Passes over the records of all tables but the one at this place in the plan.
    #[doc(hidden)]
    pub fn only(self, table: usize) -> Self {
        Self { only: Some(table), ..self }
    }

    /// How often, so far, content that the schema has no place for was skipped, by path.
    pub fn skipped_content(&self) -> &BTreeMap<String, u64> {
        &self.tally.skipped
    }

    /// Reads the next chunk into `ready`; `None` at the end.
    fn refill(&mut self) -> Option<Result<(), FileError>> {
        if let Some(source) = self.source.take() {
            self.options.chunk_bytes = self.options.chunk_bytes.min(CHUNK_BYTES);
            match Splitter::new(source, &self.matcher, &self.options) {
                Ok(splitter) => self.splitter = Some(splitter),
                Err(error) => return Some(Err(error)),
            }
        }
        Some(self.splitter.as_mut()?.next()?.map(|chunk| self.read(chunk)))
    }

    fn read(&mut self, mut chunk: Chunk) {
        if let Some(table) = self.only {
            chunk.keep_only(table);
        }
        let mut read = Vec::new();
        let tally = chunk.read_records(&self.matcher, &self.options, |span, cursor| {
            let record = self.walker.record(cursor, &self.tables[span.kind].record)?;
            read.push((span.ordinal, Ok(T::from_record(span.kind, record)?)));
            Ok(())
        });
        // What stands before a record has that record's ordinal, so the rejects go first.
        let rejects = tally.rejected.into_iter().map(|rejected| (rejected.ordinal, Err(Box::new(rejected).into())));
        let mut all: Vec<_> = rejects.chain(read).collect();
        all.sort_by_key(|&(ordinal, _)| ordinal);
        self.ready.extend(all.into_iter().map(|(_, result)| result));
        self.tally.add_skipped(tally.skipped);
        if let Some(splitter) = &mut self.splitter {
            splitter.recycle(chunk);
        }
    }
}

impl<R: Read, T: FromRecord> Iterator for Records<R, T> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            if let Err(error) = self.refill()? {
                return Some(Err(error.into()));
            }
        }
        self.ready.pop_front()
    }
}
