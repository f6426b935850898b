//! Arrow batches, straight from the walker.

mod column;
mod reader;
mod row;
mod schema;
mod select;
mod source;
mod tables;

pub use column::{Column, batch};
pub use reader::BatchReader;
pub use schema::scalar_type;
pub use source::SourceColumns;
pub use tables::{TableError, TableOptions, TableRows, Tables, nearest};
