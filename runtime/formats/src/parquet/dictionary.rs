//! The distinct values of one column in one row group, as far as they fit.
//!
//! Each value of a load is looked up here, so the table is its own: four bytes a slot, which keeps
//! hundreds of them in the cache, and a short value is compared as one integer.

use std::{hash::BuildHasher, hint::black_box};

use foldhash::fast::RandomState;

/// With a larger dictionary the column does not repeat enough, and goes on with plain values.
const MAX_BYTES: usize = 1 << 20;
/// The longest value that a key holds whole.
const SHORT: usize = 15;

/// With fewer values than this, a dictionary stays in the cache even with many free slots.
const LARGE: usize = 1024;

/// Some bits of a value's hash, which are never all zero, and its index.
#[derive(Clone, Copy, Default)]
struct Slot {
    tag: u16,
    index: u16,
}

/// A look-up that has been started.
#[derive(Clone, Copy, Default)]
pub(super) struct Search {
    key: u128,
    tag: u16,
    at: usize,
}

#[derive(Default)]
pub(super) struct Dictionary {
    /// Every value, in the plain encoding.
    page: Vec<u8>,
    /// For each value, its [`key`], and its start and length in the page.
    keys: Vec<u128>,
    places: Vec<(u32, u32)>,
    /// A power of two of them, mostly free, so that a search seldom takes a second step.
    slots: Vec<Slot>,
    hasher: RandomState,
}

impl Dictionary {
    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        self.page.len()
    }

    pub fn get(&self, index: u16) -> &[u8] {
        let (start, len) = self.places[usize::from(index)];
        &self.page[start as usize..][..len as usize]
    }

    /// The page, and the number of values in it.
    pub fn into_page(self) -> (Vec<u8>, usize) {
        (self.page, self.places.len())
    }

    /// Starts the look-up of the first `len` bytes of `padded`, which is quicker with 16 or more.
    #[inline(always)]
    pub fn start(&self, padded: &[u8], len: usize) -> Search {
        let key = key(padded, len);
        let (tag, at) = self.locate(key, padded, len);
        Search { key, tag, at }
    }

    /// Whether it has outgrown the nearest cache.
    pub fn is_large(&self) -> bool {
        self.len() >= LARGE
    }

    /// Fetches what look-ups in a large dictionary will need. In a loop this short, the waits overlap.
    #[inline(always)]
    pub fn warm(&self, searches: &[Search]) {
        let mask = self.slots.len() - 1;
        let keys = searches.iter().map(|search| self.keys[usize::from(self.slots[search.at & mask].index)] as u8);
        black_box(keys.fold(0, |all, key| all ^ key));
    }

    /// The index of `value`, which is added if it is new. `None` if there is no room for that.
    #[inline(always)]
    pub fn finish(&mut self, search: Search, value: &[u8], has_length: bool) -> Option<u16> {
        let Search { key, tag, mut at } = search;
        while let Some(&slot) = self.slots.get(at & self.slots.len().wrapping_sub(1)).filter(|slot| slot.tag != 0) {
            if slot.tag == tag
                && self.keys[usize::from(slot.index)] == key
                && (value.len() <= SHORT || self.get(slot.index) == value)
            {
                return Some(slot.index);
            }
            at += 1;
        }
        self.add(key, Slot { tag, index: u16::try_from(self.len()).ok()? }, at, value, has_length)
    }

    /// A value's tag, and where the search for it starts.
    #[inline(always)]
    fn locate(&self, key: u128, padded: &[u8], len: usize) -> (u16, usize) {
        let hash = if len <= SHORT { self.hasher.hash_one(key) } else { self.hasher.hash_one(&padded[..len]) };
        ((hash >> 48) as u16 | 1, hash as u32 as usize >> 1)
    }

    #[inline(never)]
    fn add(&mut self, key: u128, slot: Slot, at: usize, value: &[u8], has_length: bool) -> Option<u16> {
        if self.page.len() + value.len() > MAX_BYTES {
            return None;
        }
        put_plain(&mut self.page, value, has_length);
        self.keys.push(key);
        self.places.push(((self.page.len() - value.len()) as u32, value.len() as u32));
        if self.len() <= self.slots.len() / if self.is_large() { 2 } else { 8 } {
            self.occupy(at, slot);
            return Some(slot.index);
        }
        self.slots = vec![Slot::default(); (4 * self.slots.len()).max(64)];
        for index in 0..=slot.index {
            let value = self.get(index);
            let (tag, at) = self.locate(self.keys[usize::from(index)], value, value.len());
            self.occupy(at, Slot { tag, index });
        }
        Some(slot.index)
    }

    /// Fills the first free slot from `at` on.
    fn occupy(&mut self, mut at: usize, slot: Slot) {
        let mask = self.slots.len() - 1;
        while self.slots[at & mask].tag != 0 {
            at += 1;
        }
        self.slots[at & mask] = slot;
    }
}

/// The first bytes of a value and, if it is short, its length, as one integer.
#[inline(always)]
fn key(padded: &[u8], len: usize) -> u128 {
    /// For each length, the bytes that count.
    static MASKS: [u128; SHORT + 1] = {
        let (mut masks, mut len) = ([0; SHORT + 1], 0);
        while len <= SHORT {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    let head = padded.first_chunk().map_or_else(|| short_head(padded), |head| u128::from_le_bytes(*head));
    head & MASKS[len.min(SHORT)] | (len.min(SHORT + 1) as u128) << (8 * SHORT)
}

#[inline]
fn short_head(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |head, &byte| head << 8 | u128::from(byte))
}

/// Appends `value` in the plain encoding, where a string has its length before it and a number not.
#[inline(always)]
pub(super) fn put_plain(out: &mut Vec<u8>, value: &[u8], has_length: bool) {
    if has_length {
        out.extend_from_slice(&(value.len() as u32).to_le_bytes());
    }
    out.extend_from_slice(value);
}
