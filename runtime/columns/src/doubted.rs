//! The records of a chunk that may not come back from their rows, until those rows are there to compare them with.

use xsdgen_plan::Field;
use xsdgen_read::ReadOptions;
use xsdgen_read::rescue::{StoredRows, difference};
use xsdgen_read::xml::{Chunk, Cursor, Doubts, Span, Tally};

/// The records of one kind about which the walker has doubts.
#[derive(Debug, Default)]
pub struct Doubted(Vec<(Span, usize, Doubts)>);

impl Doubted {
    /// Notes the record at `span` if it is in doubt. `cursor` has just read it, as the stored record number `row`.
    #[inline]
    pub fn note(&mut self, span: &Span, row: usize, cursor: &mut Cursor<'_>) {
        if let Some(doubts) = cursor.take_doubts() {
            self.0.push((span.clone(), row, doubts));
        }
    }

    /// Whether no record is in doubt.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds to `tally` what each of the records has and `stored` lacks. They are of `chunk`, and `record` declares them.
    pub fn rescue(
        self,
        chunk: &Chunk,
        options: &ReadOptions,
        record: &Field,
        stored: &dyn StoredRows,
        tally: &mut Tally,
    ) {
        let mut pieces = Vec::new();
        for (span, row, doubts) in self.0 {
            let compare = |cursor: &mut Cursor<'_>| {
                pieces.extend(difference(cursor, &span, record, &stored.element(row), &doubts));
                Ok(())
            };
            chunk.read_again(&span, options, &doubts, compare).expect("the record has been entered before");
        }
        tally.add_rescued(pieces);
    }
}
