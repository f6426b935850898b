//! Batches to the bytes of a part, and back: Parquet, JSON Lines and Arrow IPC.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod choices;
mod jsonl;
mod merge;
mod narrow;
mod parquet;
mod read;
mod signed;
mod slices;
mod whole;
mod write;

pub use self::choices::{Codec, Format};
pub use self::merge::{Merger, SmallPart};
pub use self::parquet::{Writer as ParquetWriter, snappy::compress as snappy};
pub use self::read::{Stored, copy_rows, count_rows, read_column, read_fields, read_through, read_values};
pub use self::signed::signed;
pub use self::whole::is_whole;
pub use self::write::{Encoding, PartWriter};
