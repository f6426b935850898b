//! Finds what a record has and its row does not.
//!
//! A row gives back a [`StoredElement`]. While the walker fills the row, it notes [`Doubts`](crate::xml::Doubts) about
//! the elements to which it applies a rule. [`difference`] compares those with what the row gives back, and whatever
//! differs is rescued. The export starts from the same stored element and applies the rescued pieces, so it arrives at
//! the record whatever the rules are.

mod difference;
mod json;
mod matching;
pub mod spelling;
mod stored;
mod text;

pub(crate) use self::text::changed_text;
pub use self::{
    difference::difference,
    stored::{
        Assembly, Content, Namespaces, Origin, StoredAttribute, StoredChild, StoredElement, StoredRows, StoredText,
    },
    text::written_text,
};

/// The last step of the path of a text that stands beside elements.
pub const TEXT_STEP: &str = "#text";

/// Appends the step to the child that is the `count`th of the name `local`. The first has no number.
pub fn push_step(path: &mut String, local: &str, count: usize) {
    path.push_str(local);
    if count > 1 {
        path.extend(["[", &count.to_string(), "]"]);
    }
}

/// The name in a step, and its number if it has one.
pub fn split_step(step: &str) -> (&str, Option<usize>) {
    match step.strip_suffix(']').and_then(|step| step.split_once('[')) {
        Some((local, count)) => (local, count.parse().ok()),
        None => (step, None),
    }
}
