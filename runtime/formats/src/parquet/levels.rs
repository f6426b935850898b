//! The definition and repetition levels of one field, which the leaves below it share.

use std::sync::OnceLock;

use super::hybrid;

/// A value that is there, as far down as its field: its place in the levels, and in its array.
#[derive(Clone, Copy)]
pub(super) struct Live {
    pub slot: u32,
    pub index: u32,
}

/// Levels of one kind. They are encoded once for each bit width, however many leaves have them.
pub(super) struct Shared {
    pub raw: Vec<u8>,
    encoded: [OnceLock<Vec<u8>>; u8::BITS as usize],
}

impl Shared {
    pub fn new(raw: Vec<u8>) -> Self {
        Self { raw, encoded: Default::default() }
    }

    pub fn len(&self) -> usize {
        self.raw.len()
    }

    /// As a leaf has them whose greatest level is `max`. With none but 0, it has none.
    pub fn encoded(&self, max: i16) -> &[u8] {
        let width = hybrid::width(max as usize);
        let Some(index) = width.checked_sub(1) else { return &[] };
        self.encoded[index as usize].get_or_init(|| {
            let mut out = Vec::with_capacity(self.len() * width as usize / 8 + 64);
            hybrid::encode(&self.raw, width, &mut out);
            out
        })
    }
}

/// The levels of one field, in one batch.
#[derive(Clone, Copy)]
pub(super) struct Levels<'l> {
    pub definition: &'l Shared,
    pub repetition: &'l Shared,
    pub live: &'l [Live],
    /// The definition level of the live values.
    pub defined: u8,
    /// The number of lists above.
    pub lists: u8,
}
