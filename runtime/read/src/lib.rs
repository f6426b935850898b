//! Bytes to values: decoding, the splitter, the cursor, each rule about a value, and typed records.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

pub mod counts;
mod encoding;
pub mod error;
mod json;
pub mod leaf;
mod options;
mod records;
pub mod scalar;
mod stock;
pub mod typed;
mod validate;
mod value;
pub mod walk;
pub mod xml;

pub use counts::{Counts, Remedy};
pub use encoding::Encoding;
pub use error::{Error, Fault, FileError, Reason, Rejected};
pub use options::{MixedContent, ReadOptions, TextMode};
pub use records::{Reader, Records};
pub use typed::{FromRecord, Mismatch};
pub use value::{Decimal, Record, Value};
