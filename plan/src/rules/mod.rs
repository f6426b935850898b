//! What `--validate` checks, as plain data.
//!
//! A [`Plan`](crate::Plan) carries its rules as one text, which costs nothing to compile, to copy or to leave unread.
//! Components refer to each other by their places in the lists of [`Rules`].

#![allow(missing_docs, reason = "the names are XSD's own, and no API")]

mod built_in;
mod data;
mod test;
mod text;
mod words;

pub use built_in::{ANY_SIMPLE_TYPE, ANY_TYPE};
pub use data::*;
pub use test::{Cast, Comparison, Operand, Test};
