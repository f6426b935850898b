//! Places in a record, which stay valid while the cursor moves on.

/// A part of the record's text.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    /// The offset of its first byte.
    pub start: usize,
    /// The number of its bytes.
    pub len: usize,
}

impl Extent {
    /// The part from the offset `start` up to `end`.
    #[inline(always)]
    pub fn between(start: usize, end: usize) -> Self {
        Self { start, len: end - start }
    }

    /// The offset just after it.
    #[inline(always)]
    pub fn end(self) -> usize {
        self.start + self.len
    }

    /// Its characters in the record `text`.
    #[inline(always)]
    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end()]
    }
}
