//! XML itself, with no schema: bytes are cut into chunks of records, and a cursor reads each record.

mod balance;
mod chunk;
mod cursor;
mod entities;
mod input;
mod markup;
mod matcher;
mod predict;
mod qualify;
mod reread;
mod scan;
mod scope;
mod split;
mod syntax;
mod tag;
mod window;

pub use chunk::{Chunk, Outline, Span, Tally, count_skipped};
pub use cursor::{Cursor, Token};
pub use matcher::{Matcher, Place};
pub use predict::Plain;
pub(crate) use predict::{Extent, Literal, Spot};
pub use qualify::XSI;
pub use scope::{Scope, XML};
pub use split::Splitter;
pub use syntax::{is_name, normalize_line_ends};
pub use tag::{Attribute, QName};
