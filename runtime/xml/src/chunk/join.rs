//! One chunk for many small documents, so that they share what it costs to convert one.

use std::sync::Arc;

use super::{Chunk, MAX_DRAWN_BYTES, MAX_RECORDS, Piece, Span};
use crate::{ReadOptions, Rescued};

impl Chunk {
    /// The memory that the chunk takes, in bytes.
    pub fn memory(&self) -> usize {
        let outside = |piece: &Piece| if let Piece::Outside(rescued) = piece { rescued.memory() } else { 0 };
        self.len + self.pieces.iter().map(|piece| size_of::<Piece>() + outside(piece)).sum::<usize>()
    }

    /// Adds `records`, the number of records in earlier documents, to each ordinal.
    pub fn renumber(&mut self, records: u64) {
        self.spans_mut().for_each(|span| span.ordinal += records);
        self.outside_mut().for_each(|rescued| rescued.ordinal += records);
    }

    /// Whether it can reject something that is no record, and so has no ordinal of its own to be traced by.
    pub fn has_strays(&self, options: &ReadOptions) -> bool {
        options.strict && self.pieces.iter().any(|piece| matches!(piece, Piece::Undeclared { .. }))
    }

    /// Whether this chunk and `other` together are within the limits of one chunk of `bytes`.
    pub fn has_room_for(&self, other: &Self, bytes: usize) -> bool {
        self.len + other.len <= bytes
            && self.pieces.len() + other.pieces.len() <= MAX_RECORDS
            && self.drawn + other.drawn <= MAX_DRAWN_BYTES
    }

    /// Moves the records of `other`, which has no outline, to the end of these. It keeps only its memory.
    pub fn append(&mut self, other: &mut Self) {
        let (bytes, shift) = (Arc::make_mut(&mut self.bytes), self.len);
        bytes.truncate(shift);
        bytes.extend_from_slice(&other.bytes[..other.len]);
        other.spans_mut().for_each(|span| span.range = span.range.start + shift..span.range.end + shift);
        self.appended += 1;
        other.outside_mut().for_each(|rescued| rescued.document = self.appended);
        self.pieces.append(&mut other.pieces);
        (self.len, self.drawn) = (shift + other.len, self.drawn + other.drawn);
    }

    fn outside_mut(&mut self) -> impl Iterator<Item = &mut Rescued> {
        self.pieces.iter_mut().filter_map(|piece| if let Piece::Outside(it) = piece { Some(&mut **it) } else { None })
    }

    fn spans_mut(&mut self) -> impl Iterator<Item = &mut Span> {
        self.pieces.iter_mut().filter_map(|piece| match piece {
            Piece::Record(span) | Piece::Undeclared { span, .. } => Some(span),
            _ => None,
        })
    }
}
