//! The distinct values of one column in one row group, as far as they fit.
//!
//! Each value of a load is looked up here, so the table is its own: four bytes a slot, which keeps
//! hundreds of them in the cache, and a short value is compared as a few integers.

use std::{array, hash::BuildHasher, hint::black_box};

use foldhash::fast::RandomState;

/// With a larger dictionary the column does not repeat enough, and goes on with plain values.
const MAX_BYTES: usize = 1 << 20;
/// The longest value that a key holds whole.
const SHORT: usize = size_of::<Key>() - 1;
/// With fewer values than this, a dictionary stays in the cache even with many free slots.
const LARGE: usize = 1024;
/// So many look-ups are under way at once.
pub(super) const TOGETHER: usize = 32;

/// A short value and its length, or else the hash of a long one and a length that no short one has.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Key([u64; 4]);

impl Key {
    #[inline(always)]
    fn is_short(&self) -> bool {
        self.0[3] >> 56 <= SHORT as u64
    }

    #[inline(always)]
    fn is(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |differences, (one, other)| differences | (one ^ other)) == 0
    }
}

/// Some bits of a key's hash, which are never all zero, and its index.
#[derive(Clone, Copy, Default)]
struct Slot {
    tag: u16,
    index: u16,
}

#[derive(Default)]
pub(super) struct Dictionary {
    /// Every value, in the plain encoding.
    page: Vec<u8>,
    /// For each value, its key, and its start and length in the page.
    keys: Vec<Key>,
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

    #[inline(always)]
    pub fn get(&self, index: u16) -> &[u8] {
        let (start, len) = self.places[usize::from(index)];
        &self.page[start as usize..][..len as usize]
    }

    /// The page, and the number of values in it.
    pub fn into_page(self) -> (Vec<u8>, usize) {
        (self.page, self.places.len())
    }

    /// The key of the first `len` bytes of `padded`, which is quicker to make of 32 or more.
    #[inline(always)]
    pub fn key(&self, padded: &[u8], len: usize) -> Key {
        /// From the right place on, ones for the bytes of a short value.
        const MASKS: [[u8; size_of::<Key>()]; 2] = [[!0; _], [0; _]];
        let words = |bytes: &[u8]| -> [u64; 4] { array::from_fn(|at| u64::from_le_bytes(bytes.as_chunks().0[at])) };
        if len > SHORT {
            return Key([self.hasher.hash_one(&padded[..len]), 0, 0, !0]);
        }
        let head = padded.first_chunk::<{ size_of::<Key>() }>().map_or_else(|| words(&pad(padded)), |head| words(head));
        let mask = words(&MASKS.as_flattened()[size_of::<Key>() - len..]);
        Key(array::from_fn(|at| head[at] & mask[at] | if at == 3 { (len as u64) << 56 } else { 0 }))
    }

    /// Appends the index of each of at most [`TOGETHER`] keys to `indices`, as far as there is room for the new ones.
    #[inline(always)]
    pub fn look_up<V: AsRef<[u8]>>(
        &mut self,
        keys: &[Key],
        value: impl Fn(usize) -> (V, usize),
        has_length: bool,
        indices: &mut Vec<u16>,
    ) -> Option<()> {
        let mut hashes = [0; TOGETHER];
        hashes.iter_mut().zip(keys).for_each(|(hash, key)| *hash = self.hash(key));
        if self.len() >= LARGE {
            // Fetches what the look-ups will need. In a loop this short, the waits overlap.
            let key = |&hash: &u64| &self.keys[usize::from(self.slots[hash as usize & (self.slots.len() - 1)].index)];
            black_box(hashes[..keys.len()].iter().fold(0, |all, hash| all ^ key(hash).0[0]));
        }
        for (at, (key, hash)) in keys.iter().zip(hashes).enumerate() {
            let is_it = |known: &[u8]| matches!(value(at), (padded, len) if *known == padded.as_ref()[..len]);
            let index = match self.find(key, hash, is_it) {
                Some(index) => index,
                None => {
                    let (padded, len) = value(at);
                    self.add(key, &padded.as_ref()[..len], has_length)?
                }
            };
            indices.push(index);
        }
        Some(())
    }

    /// The same for any count of numbers, each in its first `len` bytes.
    pub fn look_up_numbers(&mut self, numbers: &[u64], len: usize, indices: &mut Vec<u16>) -> Option<()> {
        // Keys come in runs and positions are small, so most need no hash: the last number with each low byte is kept.
        let mut recent = [None; 1 << u8::BITS];
        for &number in numbers {
            let last = &mut recent[usize::from(number as u8)];
            let index = match *last {
                Some((known, index)) if known == number => index,
                _ => {
                    let key = Key([number, 0, 0, 0]);
                    let found = self.find(&key, self.hash(&key), |_| true);
                    last.insert((number, found.or_else(|| self.add(&key, &number.to_le_bytes()[..len], false))?)).1
                }
            };
            indices.push(index);
        }
        Some(())
    }

    #[inline(always)]
    fn hash(&self, Key([a, b, c, d]): &Key) -> u64 {
        self.hasher.hash_one((a, b, c, d))
    }

    #[inline(always)]
    fn find(&self, key: &Key, hash: u64, is_it: impl Fn(&[u8]) -> bool) -> Option<u16> {
        let mut at = hash as usize;
        while let Some(&slot) = self.slots.get(at & self.slots.len().wrapping_sub(1)).filter(|slot| slot.tag != 0) {
            let is_alike = slot.tag == tag(hash) && self.keys[usize::from(slot.index)].is(key);
            if is_alike && (key.is_short() || is_it(self.get(slot.index))) {
                return Some(slot.index);
            }
            at = at.wrapping_add(1);
        }
        None
    }

    #[inline(never)]
    fn add(&mut self, key: &Key, value: &[u8], has_length: bool) -> Option<u16> {
        let index = u16::try_from(self.len()).ok().filter(|_| self.page.len() + value.len() <= MAX_BYTES)?;
        put_plain(&mut self.page, value, has_length);
        self.keys.push(*key);
        self.places.push(((self.page.len() - value.len()) as u32, value.len() as u32));
        if self.len() <= self.slots.len() / if self.len() >= LARGE { 2 } else { 8 } {
            self.occupy(index);
        } else {
            self.slots = vec![Slot::default(); (4 * self.slots.len()).max(64)];
            (0..=index).for_each(|index| self.occupy(index));
        }
        Some(index)
    }

    /// Gives a value the first free slot from its own on.
    fn occupy(&mut self, index: u16) {
        let (hash, mask) = (self.hash(&self.keys[usize::from(index)]), self.slots.len() - 1);
        let mut at = hash as usize & mask;
        while self.slots[at].tag != 0 {
            at = (at + 1) & mask;
        }
        self.slots[at] = Slot { tag: tag(hash), index };
    }
}

#[inline(always)]
fn tag(hash: u64) -> u16 {
    (hash >> 48) as u16 | 1
}

#[inline]
fn pad(bytes: &[u8]) -> [u8; size_of::<Key>()] {
    let mut padded = [0; _];
    padded[..bytes.len()].copy_from_slice(bytes);
    padded
}

/// Appends `value` in the plain encoding, where a string has its length before it and a number not.
#[inline(always)]
pub(super) fn put_plain(out: &mut Vec<u8>, value: &[u8], has_length: bool) {
    if has_length {
        out.extend_from_slice(&(value.len() as u32).to_le_bytes());
    }
    out.extend_from_slice(value);
}
