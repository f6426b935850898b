//! The distinct values of one column in one row group, as far as they fit.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// With a larger dictionary the column does not repeat enough, and goes on with plain values.
const MAX_BYTES: usize = 1 << 20;
/// The longest value that a [`Key`] holds whole.
const SHORT: usize = 15;

/// A value's first bytes and its length. Most values are short, so that comparing them is one step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Key(u128);

impl Key {
    /// The key of the first `len` bytes of `padded`. It is quicker with 16 bytes or more.
    #[inline(always)]
    pub fn new(padded: &[u8], len: usize) -> Self {
        /// For each length, the bytes that count.
        static MASKS: [u128; SHORT + 1] = {
            let (mut masks, mut len) = ([0; SHORT + 1], 0);
            while len <= SHORT {
                masks[len] = (1 << (8 * len)) - 1;
                len += 1;
            }
            masks
        };
        let head = padded.first_chunk().copied().unwrap_or_else(|| {
            let mut head = [0; SHORT + 1];
            head[..padded.len()].copy_from_slice(padded);
            head
        });
        Self(u128::from_le_bytes(head) & MASKS[len.min(SHORT)] | (len.min(0xFF) as u128) << (8 * SHORT))
    }
}

struct Entry {
    key: Key,
    /// Where the value is in the page.
    start: u32,
    len: u32,
    index: u16,
}

impl Entry {
    #[inline(always)]
    fn value<'p>(&self, page: &'p [u8]) -> &'p [u8] {
        &page[self.start as usize..][..self.len as usize]
    }
}

#[derive(Default)]
pub(super) struct Dictionary {
    /// Every value, in the plain encoding.
    page: Vec<u8>,
    entries: HashTable<Entry>,
    hasher: RandomState,
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.page.len()
    }

    /// Every value, by its index.
    pub fn values(&self) -> Vec<&[u8]> {
        let mut values = vec![&[][..]; self.len()];
        self.entries.iter().for_each(|entry| values[usize::from(entry.index)] = entry.value(&self.page));
        values
    }

    /// The page, and the number of values in it.
    pub fn into_page(self) -> (Vec<u8>, usize) {
        (self.page, self.entries.len())
    }

    /// The index of `value`, which is added if it is new. `None` if there is no room for that.
    #[inline(always)]
    pub fn index(&mut self, key: Key, value: &[u8], has_length: bool) -> Option<u16> {
        let hash = hash(&self.hasher, key, value);
        let is_it = |entry: &Entry| entry.key == key && (value.len() <= SHORT || entry.value(&self.page) == value);
        match self.entries.find(hash, is_it) {
            Some(entry) => Some(entry.index),
            None => self.add(hash, key, value, has_length),
        }
    }

    #[inline(never)]
    fn add(&mut self, hashed: u64, key: Key, value: &[u8], has_length: bool) -> Option<u16> {
        let index = u16::try_from(self.len()).ok().filter(|_| self.page.len() + value.len() <= MAX_BYTES)?;
        put_plain(&mut self.page, value, has_length);
        let entry = Entry { key, start: (self.page.len() - value.len()) as u32, len: value.len() as u32, index };
        self.entries.insert_unique(hashed, entry, |entry| hash(&self.hasher, entry.key, entry.value(&self.page)));
        Some(index)
    }
}

#[inline(always)]
fn hash(hasher: &RandomState, key: Key, value: &[u8]) -> u64 {
    if value.len() <= SHORT { hasher.hash_one(key.0) } else { hasher.hash_one(value) }
}

/// Appends `value` in the plain encoding, where a string has its length before it and a number not.
#[inline(always)]
pub(super) fn put_plain(out: &mut Vec<u8>, value: &[u8], has_length: bool) {
    if has_length {
        out.extend_from_slice(&(value.len() as u32).to_le_bytes());
    }
    out.extend_from_slice(value);
}
