//! XML itself, with no schema: bytes in, chunks of records and their tokens out.
//!
//! A [`Splitter`] unpacks and decodes a file, and cuts it into [`Chunk`]s of whole records. A [`Matcher`] tells it
//! which elements are records. Any thread can then read a chunk, with a [`Cursor`] for each record.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod chunk;
pub mod counts;
mod cursor;
mod doctype;
pub mod error;
pub mod escape;
mod fragment;
mod matcher;
mod options;
pub mod path;
mod rescued;
mod scope;
mod split;
mod stream;
mod syntax;
mod tag;

use xsdgen_simd as simd;

pub use chunk::{Chunk, Outline, Span, Surplus, Tally};
pub use counts::{Counts, Remedy};
pub use cursor::{
    Cursor, Doubts, Extent, KnownMarkup, Literal, Lookahead, MAX_VALUE_BYTES, PlainValue, ShortValue, StartTag,
    StringPool, Token, is_trimmed, namespace_or_stand_in, undeclared_prefix,
};
pub use error::{Error, Fault, FileError, Reason, Rejected};
pub use fragment::{Fragment, fragments};
pub use matcher::{KeptPath, Matcher, Place, Validate};
pub use options::{MixedContent, ReadOptions, TextMode};
pub use rescued::{RescueReason, Rescued};
pub use scope::{Scope, XML};
pub use simd::ValueEnd;
pub use split::{Gaps, Splitter};
pub use stream::RecordStream;
pub use syntax::{is_blank, is_char, is_name, normalize_line_ends, prefixes, without_layout};
pub use tag::{Attribute, QName, XSI};
pub use xsdgen_syntax::encoding::{Encoding, UnknownEncoding};
