//! What a document has and its rows do not.

use std::fmt;

use crate::{Attribute, Fragment, fragments};

/// The path of the XML declaration and of the DOCTYPE.
pub(crate) const PROLOG: &str = "#prolog";

/// One piece of a document that no row holds. A load writes it as a row of `_rescued`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rescued {
    /// The table of its record. What stands outside the records has none.
    pub table: Option<String>,
    /// The number of records before it in its file.
    pub ordinal: u64,
    /// Where it is in its record or, outside the records, in its document, such as `pond/fauna[2]` or `pond/@licence`.
    pub path: String,
    /// Why no row holds it.
    pub reason: RescueReason,
    /// The text as it was written, or an element as XML.
    pub value: Option<String>,
    /// The namespace of an attribute, or of the records that [`RescueReason::Records`] announces.
    pub namespace: Option<String>,
    /// For an element or a text between elements: its place among the children of its parent, from 1. A text has the
    /// place of the element after it.
    pub position: Option<u64>,
    /// Outside the records, and for [`RescueReason::Padded`]: the white space before it.
    pub space_before: String,
    /// Which of the documents that were joined into one chunk it is from. Only set outside the records.
    pub(crate) document: usize,
}

impl Rescued {
    /// A piece at `path` of the first record, with nothing but a reason so far.
    pub fn new(reason: RescueReason, path: impl Into<String>) -> Self {
        Self {
            table: None,
            ordinal: 0,
            path: path.into(),
            reason,
            value: None,
            namespace: None,
            position: None,
            space_before: String::new(),
            document: 0,
        }
    }

    /// For a piece outside the records: the place of its document among those that were joined into its chunk.
    pub fn document(&self) -> usize {
        self.document
    }

    /// Whether it is the XML declaration or the DOCTYPE.
    pub fn is_prolog(&self) -> bool {
        self.path == PROLOG
    }

    /// Whether it has content of the document, and does not only say where the rows go or how the file begins.
    pub fn has_content(&self) -> bool {
        match self.reason {
            RescueReason::Rejected | RescueReason::Records | RescueReason::End => false,
            RescueReason::Outside => !self.is_prolog() && !self.value.as_deref().is_some_and(is_bare_tag),
            _ => true,
        }
    }

    /// About the bytes that it takes to hold.
    pub fn memory(&self) -> usize {
        let optional = [&self.table, &self.value, &self.namespace].into_iter().flatten().map(String::len);
        size_of::<Self>() + self.path.len() + self.space_before.len() + optional.sum::<usize>()
    }
}

/// Whether `xml` is one tag whose attributes, if any, only declare namespaces or say where a schema is.
fn is_bare_tag(xml: &str) -> bool {
    let mut steps = fragments(xml);
    match (steps.next(), steps.next()) {
        (Some(Fragment::Start(_, attributes)), None) => attributes.iter().all(|Attribute { name, .. }| {
            name.declares().is_some() || matches!(name.local, "schemaLocation" | "noNamespaceSchemaLocation")
        }),
        (first, second) => matches!((first, second), (Some(Fragment::End), None)),
    }
}

/// Why no row holds a piece of a document. It is displayed as one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum RescueReason {
    /// The schema has no place for this element, attribute or text.
    Undeclared,
    /// The column has a value that is rounded, has lost its zone or is spelt otherwise.
    Inexact,
    /// The column has the text with less white space.
    Trimmed,
    /// The column has a long text without the white space around it. [`Rescued::space_before`] has the white space
    /// before the text, and [`Rescued::value`] that after it.
    Padded,
    /// The element or attribute is empty, and the row has null or a default for it.
    Empty,
    /// The element has `xsi:nil`.
    Nil,
    /// The element has an `xsi:type` that the row does not give.
    Type,
    /// The row has an attribute that the element lacks, such as a default.
    Absent,
    /// The children stand in another order than their fields. The value lists them.
    Order,
    /// An element or an attribute is in another namespace than its field, or a prefix is declared for values to use.
    Namespace,
    /// So much of the record would be rescued that its XML is shorter.
    Whole,
    /// The record has given no row, and is not rejected either. The value is its XML.
    Rowless,
    /// The record is in `_rejected`.
    Rejected,
    /// It stands outside the records: an element, a tag of an element around records, a text or the DOCTYPE.
    Outside,
    /// From here on, the records are of this table and namespace, and each has this white space before it.
    Records,
    /// The document ends.
    End,
}

impl RescueReason {
    const WORDS: [(Self, &str); 16] = [
        (Self::Undeclared, "undeclared"),
        (Self::Inexact, "inexact"),
        (Self::Trimmed, "trimmed"),
        (Self::Padded, "padded"),
        (Self::Empty, "empty"),
        (Self::Nil, "nil"),
        (Self::Type, "type"),
        (Self::Absent, "absent"),
        (Self::Order, "order"),
        (Self::Namespace, "namespace"),
        (Self::Whole, "whole"),
        (Self::Rowless, "rowless"),
        (Self::Rejected, "rejected"),
        (Self::Outside, "outside"),
        (Self::Records, "records"),
        (Self::End, "end"),
    ];

    /// The word in the column `reason`.
    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].1
    }

    /// The reason that has this word.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| *known == word).map(|&(reason, _)| reason)
    }

    /// Whether a piece with this reason belongs to one record.
    pub fn is_in_record(self) -> bool {
        !matches!(self, Self::Outside | Self::Records | Self::End)
    }
}

impl fmt::Display for RescueReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

/// Puts the pieces of one chunk in the order of the file. Those of one record keep their order.
pub(crate) fn sort(pieces: &mut [Rescued]) {
    pieces.sort_by_key(|piece| (piece.ordinal, piece.reason.is_in_record()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reason_is_found_by_its_own_word() {
        for (reason, _) in RescueReason::WORDS {
            assert_eq!(RescueReason::from_word(reason.word()), Some(reason));
        }
    }
}
