//! XML itself, with no schema: bytes are cut into chunks of records, and a cursor reads each record.

mod attlists;
mod balance;
mod chunk;
mod cursor;
mod decode;
mod doctype;
mod entities;
mod extent;
mod gzip;
mod input;
mod markup;
mod matcher;
mod predict;
mod qualify;
mod report;
mod reread;
mod scan;
mod scope;
mod sight;
mod split;
mod syntax;
mod tag;
mod window;

pub use chunk::{Chunk, Outline, Span, Tally};
pub use cursor::{Cursor, Token};
pub(crate) use extent::Extent;
pub(crate) use matcher::Validate;
pub use matcher::{Matcher, Place};
pub use predict::Plain;
pub use qualify::XSI;
pub use scope::{Scope, XML};
pub(crate) use sight::{Literal, Named, Sight};
pub use split::Splitter;
pub(crate) use syntax::is_blank;
pub use syntax::{is_char, is_name, normalize_line_ends, prefixes};
pub use tag::{Attribute, QName};
