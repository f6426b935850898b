//! Flat tables, by paths: with an XSD their columns are typed, and without one they are strings.
//!
//! ```
//! use xsdgen_runtime::flatten::{Config, Flatten, Options};
//!
//! let config: Config = r#"{"row_xpath": "//book", "explode_paths": ["/shelf/book/author"]}"#.parse()?;
//! let xml = &b"<shelf><book><title>T</title><author>A</author><author>B</author></book></shelf>"[..];
//! let flatten = Flatten::infer(&config, "authors", [xml], &Options::default())?;
//! let batch = flatten.batches(xml).next().unwrap()?;
//! assert_eq!(batch.num_rows(), 2);
//! assert_eq!(batch.schema().field(0).name(), "shelf_book_title");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branch;
mod build;
mod capture;
mod cell;
mod choice;
mod column_types;
mod config;
mod exclude;
mod locate;
mod matching;
mod names;
mod plain_text;
mod read;
mod rows;
mod rule;
mod structure;
mod tree;
mod type_names;
mod unfold;

use std::io::{self, Read};
use std::sync::Arc;

use arrow_schema::SchemaRef;
use xsdgen_columns::{BatchReader, Converted, Converter, Held, Memory, OutputTable, Room, Source, TableError, bounded};
use xsdgen_plan::LayoutOptions;
use xsdgen_read::xml::path::Step;
use xsdgen_read::xml::{Chunk, Cursor, Matcher, Span};
use xsdgen_read::{Fault, ReadOptions, Rejected};

pub use self::config::Config;
use self::exclude::Exclusions;
use self::read::Reader;
use self::tree::Table;
use xsdgen_tables::PathError;
use xsdgen_tables::infer::{self, suggestion};
use xsdgen_tables::path::Path;

/// What the configuration does not say. Each field is the flag of the same name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// How documents are read.
    pub read: ReadOptions,
    /// The entities of a DTD: each name with its replacement text.
    pub entities: Vec<(String, String)>,
    /// How far recursive and wide structures are unrolled. What is deeper is captured whole.
    pub layout: LayoutOptions,
    /// With an XSD: exact decimals, and timestamps.
    pub rich_types: bool,
    /// With an XSD: a float for every decimal.
    pub plain_types: bool,
    /// With an XSD: the columns that are kept as they are written, each by its name or by the end of its path.
    pub as_text: Vec<String>,
    /// Adds columns for each row's file, line, position and root.
    pub source_columns: bool,
    /// A first pass looks at no more records than this, whatever `infer_schema_rows` allows.
    pub limit: Option<u64>,
    /// A first pass leaves a file once it has had more bad records than this.
    pub max_rejects: Option<u64>,
    /// How many threads a first pass may use; 0 is as 1.
    pub threads: usize,
    /// What the dataset holds, which inference goes on from.
    pub held: Held,
}

/// Why there is no flat table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The configuration file cannot be read.
    #[error("cannot be read: {cause}")]
    #[non_exhaustive]
    Unreadable {
        /// What the system said.
        cause: io::Error,
    },
    /// It is not JSON, or has an unknown key or a value of the wrong kind.
    #[error("{problem}")]
    #[non_exhaustive]
    Invalid {
        /// What was found, what was expected, and where.
        problem: String,
    },
    /// One of its paths cannot be used.
    #[error("{key} {cause}")]
    #[non_exhaustive]
    Path {
        /// The key that has it.
        key: &'static str,
        /// The path, and what is wrong with it.
        cause: PathError,
    },
    /// E3: the XSD has nothing at one of its paths.
    #[error("E3 target not found: {key} '{path}' matches nothing in the schema{}", suggestion(nearest))]
    #[non_exhaustive]
    NotFound {
        /// The key that has it.
        key: &'static str,
        /// The path.
        path: String,
        /// The paths that are most like it.
        nearest: Vec<String>,
    },
    /// The table is too large even with every subtree captured whole.
    #[error("past the limit of {limit} {what}; give include_paths, or a row_xpath from the root")]
    #[non_exhaustive]
    TooWide {
        /// What is limited.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// No path gives a column.
    #[error("the table would have no column; if the values are attributes, set include_attributes")]
    NoColumns,
    /// One table of a list cannot be made.
    #[error("table {table}: {cause}")]
    #[non_exhaustive]
    InTable {
        /// Its name.
        table: String,
        /// What is wrong with it.
        cause: Box<Self>,
    },
    /// The input has no row, or too many names.
    #[error(transparent)]
    Inference(#[from] infer::Error),
    /// E2 or E3: the XSD is invalid, or lacks a root.
    #[error(transparent)]
    Schema(#[from] xsdgen::Error),
}

impl Error {
    fn invalid(problem: impl ToString) -> Self {
        Self::Invalid { problem: problem.to_string() }
    }

    fn column_type(column: &str, problem: impl std::fmt::Display) -> Self {
        Self::invalid(format!("column_types '{column}': {problem}"))
    }

    fn in_table(self, table: &str) -> Self {
        Self::InTable { table: table.to_owned(), cause: Box::new(self) }
    }

    fn path(key: &'static str, path: &Path, problem: impl Into<String>) -> Self {
        Self::Path { key, cause: path.error(problem) }
    }
}

/// The flat tables of one configuration, for a pipeline or as a stream of batches. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Flatten(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    tables: Vec<Table>,
    outputs: Vec<OutputTable>,
    /// The paths that the matcher follows.
    paths: Vec<Vec<Step>>,
    matcher: Matcher,
    read: ReadOptions,
    is_inferred: bool,
    /// What a first pass has found.
    memory: Option<Memory>,
    warnings: Vec<String>,
}

impl Flatten {
    /// The columns of the first table.
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(self.0.outputs[0].schema())
    }

    /// What the user should know, such as each path that matches nothing.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Streams the rows of the first table out of `source`, which may be gzipped and needs no buffering.
    pub fn batches<R: Read>(&self, source: R) -> BatchReader<R> {
        BatchReader::new(Arc::new(self.clone()), 0, source)
    }

    /// The same for the table of this name. A record that any table rejects gives no row.
    pub fn batches_of<R: Read>(&self, table: &str, source: R) -> Result<BatchReader<R>, TableError> {
        let names = || self.0.outputs.iter().map(|output| output.name.clone());
        let unknown = || TableError::UnknownTable { name: table.to_owned(), tables: names().collect() };
        let place = names().position(|name| name == table).ok_or_else(unknown)?;
        Ok(BatchReader::new(Arc::new(self.clone()), place, source))
    }

    /// The rows of `chunk`, unless its columns need more than `room`.
    fn attempt(&self, chunk: &Chunk, room: Room) -> Option<Converted> {
        let mut readers: Vec<_> = self.0.tables.iter().map(|table| Reader::new(&self.0, table, chunk)).collect();
        let tally = room.read_records(chunk, self, |span, cursor| {
            if let [reader] = &mut readers[..]
                && let Some(read) = reader.by_track(span, cursor)
            {
                return read.inspect_err(|_| reader.take_back());
            }
            cursor.enter_record().and_then(|()| read_for_all(&mut readers, span, cursor))
        });
        let mut tally = tally.filter(|_| room.holds(readers.iter().map(Reader::dense_bytes).sum()))?;
        self.redact(chunk, &mut tally.rejected);
        let rows: Vec<_> = readers.into_iter().map(Reader::finish).collect();
        Some(Converted::new(rows.into_iter().flatten(), tally))
    }

    /// Cuts what any table excludes out of the rejected records, and drops those that every table excludes whole.
    fn redact(&self, chunk: &Chunk, rejected: &mut Vec<Rejected>) {
        let Shared { tables, paths, read, .. } = &*self.0;
        let all = tables[0].excluded.start..tables[tables.len() - 1].excluded.end;
        if all.is_empty() {
            return;
        }
        let mut spans = chunk.spans();
        rejected.retain_mut(|record| {
            let Some(span) = spans.find(|span| span.ordinal == record.ordinal) else { return true };
            let excluded = Exclusions::of_record(paths, &all, span);
            record.raw = excluded.map(|it| it.redact(&record.raw, &span.scope, read)).unwrap_or_default();
            tables.iter().any(|table| Exclusions::of_record(paths, &table.excluded, span).is_some())
        });
    }
}

/// Has each of `readers` read the record that has just started. After a fault, no table has anything of it.
fn read_for_all<'t>(readers: &mut [Reader<'t>], span: &'t Span, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    let Some((reader, others)) = readers.split_first_mut() else { return Ok(()) };
    let read = match others {
        [] => reader.record(span, cursor),
        _ => cursor.aside(|cursor| reader.record(span, cursor)).and_then(|()| read_for_all(others, span, cursor)),
    };
    read.inspect_err(|_| reader.take_back())
}

impl Converter for Flatten {
    fn tables(&self) -> &[OutputTable] {
        &self.0.outputs
    }

    fn matcher(&self) -> &Matcher {
        &self.0.matcher
    }

    fn options(&self) -> &ReadOptions {
        &self.0.read
    }

    fn convert(&self, chunk: &Chunk, _: &Source) -> Converted {
        let this = self.clone();
        bounded(chunk, move |chunk, room| this.attempt(chunk, room))
    }

    fn is_inferred(&self) -> bool {
        self.0.is_inferred
    }

    fn memory(&self) -> Option<&Memory> {
        self.0.memory.as_ref()
    }

    fn notices(&self) -> Vec<String> {
        self.0.warnings.clone()
    }
}
