//! What the pipeline runs: something that turns a chunk of records into batches and rejects.

use std::time::SystemTime;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use crate::{
    ReadOptions, Tables,
    xml::{Chunk, Matcher, Tally},
};

/// A table that a [`Converter`] fills.
#[derive(Debug, Clone)]
pub struct OutputTable {
    /// Its name in memory.
    pub name: String,
    /// Its columns in memory.
    pub schema: SchemaRef,
    /// Whether `--naming` leaves its name alone, as the user chose it.
    pub keeps_name: bool,
    /// Whether `--naming` leaves its columns alone.
    pub keeps_columns: bool,
}

/// The file that a chunk is from.
#[derive(Debug, Clone, Default)]
pub struct Source {
    /// Its name as in `source_file`.
    pub name: String,
    /// When it was last changed.
    pub modified: Option<SystemTime>,
    /// The dataset that it is loaded into.
    pub dataset: String,
    /// For a converter that numbers its records: the highest number used before this file.
    pub last_id: u64,
}

/// Batches, each with the place of its table. They may be made on demand, so that a record which
/// multiplies into very many rows never holds them all.
pub type Batches = Box<dyn Iterator<Item = (usize, RecordBatch)> + Send>;

/// What one chunk gave.
pub struct Converted {
    /// The rows, in record order for each table.
    pub batches: Batches,
    /// The count of records, the rejects and what was skipped.
    pub tally: Tally,
}

/// Turns chunks into batches, on any thread and in any order.
pub trait Converter: Send + Sync {
    /// The tables that it fills.
    fn tables(&self) -> &[OutputTable];

    /// Which elements are its records.
    fn matcher(&self) -> &Matcher;

    /// How documents are read.
    fn options(&self) -> &ReadOptions;

    /// Converts the records of `chunk`.
    fn convert(&self, chunk: &Chunk, source: &Source) -> Converted;

    /// The converter itself, if it is a plan's tables as they are.
    fn as_tables(&self) -> Option<&Tables> {
        None
    }

    /// Whether its rows number the records across files, from [`Source::last_id`] on.
    fn numbers_records(&self) -> bool {
        false
    }

    /// Whether its schema was inferred from the input, and so may gain columns in a later run.
    fn is_inferred(&self) -> bool {
        false
    }

    /// What the user should be told once, before the load.
    fn notices(&self) -> Vec<String> {
        Vec::new()
    }
}
