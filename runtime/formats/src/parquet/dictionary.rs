//! The distinct values of one column in one row group, as far as they fit.
//!
//! Each value of a load is looked up here, so the table is its own: two bytes a slot, which keeps
//! hundreds of them in the cache, and a short value is compared as a few integers where it stands in the page.

use std::array;
use std::hash::BuildHasher;
use std::hint::{black_box, cold_path};

use foldhash::fast::RandomState;
use wide::u8x32;

/// With a larger dictionary the column does not repeat enough, and goes on with plain values.
const MAX_BYTES: usize = 1 << 20;
/// The longest value that counts as short.
const SHORT: usize = 32;
/// A slot with no value, which is never the index of one.
const FREE: u16 = u16::MAX;
const FEWEST_SLOTS: usize = 64;
/// With fewer values than this, a dictionary takes little of the cache even with many free slots.
const LARGE: usize = 1024;
const CACHE_LINE: usize = 64;
/// So many numbers in a row want slots in a row. A search steps past those, and by an odd number to reach every slot.
const NEIGHBOURS: u64 = 16;
const STEP: usize = NEIGHBOURS as usize + 1;

type Words = [u64; SHORT / 8];

/// The first `len` of `padded`, which is at most all, with zeros for the rest.
#[inline(always)]
fn words(padded: &[u8; SHORT], len: usize) -> Words {
    /// From the right place on, ones for the bytes of the value.
    const MASKS: [[u8; SHORT]; 2] = [[!0; _], [0; _]];
    let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
    let mask = &MASKS.as_flattened()[SHORT - len..][..SHORT];
    array::from_fn(|at| word(padded, at) & word(mask, at))
}

pub(super) struct Dictionary {
    /// Every value in the plain encoding, and then [`SHORT`] zeros.
    page: Vec<u8>,
    /// For each value, its start and length in the page.
    places: Vec<(u32, u32)>,
    /// Indices: a power of two of them, mostly free, so that a search seldom takes a second step.
    slots: Vec<u16>,
    has_lengths: bool,
    hasher: RandomState,
}

impl Dictionary {
    /// Strings have their lengths before them, and numbers not.
    pub fn new(has_lengths: bool) -> Self {
        Self { page: Vec::new(), places: Vec::new(), slots: Vec::new(), has_lengths, hasher: RandomState::default() }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn bytes(&self) -> usize {
        self.page.len().saturating_sub(SHORT)
    }

    #[inline(always)]
    pub fn get(&self, index: u16) -> &[u8] {
        let (start, len) = self.places[usize::from(index)];
        &self.page[start as usize..][..len as usize]
    }

    /// The page, and the number of values in it.
    pub fn into_page(mut self) -> (Vec<u8>, usize) {
        self.page.truncate(self.bytes());
        (self.page, self.places.len())
    }

    /// Gets ready for `count` look-ups. Since the last batch the tables have left the cache, and a line comes back
    /// several times as fast in a sweep as when a look-up waits for it.
    pub fn fetch(&self, count: usize) {
        fn sweep<T: Copy>(items: &[T], count: usize) {
            if size_of_val(items) / CACHE_LINE <= 4 * count {
                items.iter().step_by(CACHE_LINE / size_of::<T>()).for_each(|&item| _ = black_box(item));
            }
        }
        sweep(&self.page, count);
        sweep(&self.places, count);
        sweep(&self.slots, count);
    }

    /// The index that the first `len` bytes of `padded` most likely have: most values are short and known, and were the
    /// first to want their slot.
    #[inline(always)]
    pub fn guess(&self, padded: &[u8], len: usize) -> u16 {
        let Some(head) = padded.first_chunk() else { return FREE };
        let slot = self.hash_short(words(head, len.min(SHORT))) & self.slots.len().wrapping_sub(1);
        self.slots.get(slot).copied().unwrap_or(FREE)
    }

    /// The index of the first `len` bytes of `padded`, unless they are new and there is no room for them.
    #[inline(always)]
    pub fn look_up(&mut self, padded: &[u8], len: usize, guess: u16) -> Option<u16> {
        self.confirm(padded, len, guess).or_else(|| {
            cold_path();
            self.search(padded, len)
        })
    }

    #[inline(always)]
    fn confirm(&self, padded: &[u8], len: usize, guess: u16) -> Option<u16> {
        let &(start, known_len) = self.places.get(usize::from(guess))?;
        let known = self.page.get(start as usize..start as usize + SHORT)?.as_array()?;
        let differences = !u8x32::from(*padded.first_chunk()?).simd_eq(u8x32::from(*known)).to_bitmask();
        (known_len as usize == len && differences.trailing_zeros() as usize >= len).then_some(guess)
    }

    /// Appends the index of each number, in its first `LEN` bytes, as far as there is room for the new ones.
    pub fn look_up_numbers<const LEN: usize>(
        &mut self,
        numbers: impl ExactSizeIterator<Item = u64>,
        indices: &mut Vec<u16>,
    ) -> Option<()> {
        // Keys come in runs and positions are small, so most need no hash: the last number with each low byte is kept.
        let mut recent = [None; 1 << u8::BITS];
        self.fetch(numbers.len() / 8);
        indices.reserve(numbers.len());
        for number in numbers {
            let last = &mut recent[usize::from(number as u8)];
            indices.push(match *last {
                Some((known, index)) if known == number => index,
                _ => last.insert((number, self.search_number::<LEN>(number)?)).1,
            });
        }
        Some(())
    }

    #[inline(never)]
    fn search_number<const LEN: usize>(&mut self, number: u64) -> Option<u16> {
        let value = &number.to_le_bytes()[..LEN];
        // Keys count up, so neighbours get slots in one line of the cache.
        let hash = |this: &Self, padded: &[u8], _| {
            let number = padded[..LEN].iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
            (this.hasher.hash_one(number / NEIGHBOURS).wrapping_add(number)) as usize
        };
        self.search_by(value, LEN, hash, |this, index| this.page.as_chunks::<LEN>().0[usize::from(index)] == *value)
    }

    #[inline(never)]
    fn search(&mut self, padded: &[u8], len: usize) -> Option<u16> {
        self.search_by(padded, len, Self::hash_padded, |this, index| *this.get(index) == padded[..len])
    }

    #[inline(always)]
    fn search_by(
        &mut self,
        padded: &[u8],
        len: usize,
        hash: impl Fn(&Self, &[u8], usize) -> usize,
        is_at: impl Fn(&Self, u16) -> bool,
    ) -> Option<u16> {
        if 4 * self.len() >= self.slots.len() {
            self.grow(&hash);
        }
        let (mut at, mask) = (hash(self, padded, len), self.slots.len() - 1);
        loop {
            match self.slots[at & mask] {
                FREE => return self.add(&padded[..len]).inspect(|&index| self.slots[at & mask] = index),
                index if is_at(self, index) => return Some(index),
                _ => at = at.wrapping_add(STEP),
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, value: &[u8]) -> Option<u16> {
        let index =
            Some(self.len() as u16).filter(|&index| index != FREE && self.bytes() + value.len() <= MAX_BYTES)?;
        self.page.truncate(self.bytes());
        put_plain(&mut self.page, value, self.has_lengths);
        self.places.push(((self.page.len() - value.len()) as u32, value.len() as u32));
        self.page.extend([0; SHORT]);
        Some(index)
    }

    #[cold]
    fn grow(&mut self, hash: impl Fn(&Self, &[u8], usize) -> usize) {
        self.slots = vec![FREE; (self.slots.len() * if self.len() < LARGE { 4 } else { 2 }).max(FEWEST_SLOTS)];
        let mask = self.slots.len() - 1;
        for (index, &(start, len)) in (0..).zip(&self.places) {
            let mut at = hash(self, &self.page[start as usize..], len as usize) & mask;
            while self.slots[at] != FREE {
                at = (at + STEP) & mask;
            }
            self.slots[at] = index;
        }
    }

    #[inline(always)]
    fn hash_short(&self, [a, b, c, d]: Words) -> usize {
        self.hasher.hash_one((a, b, c, d)) as usize
    }

    /// The hash of the first `len` bytes of `padded`.
    #[inline(always)]
    fn hash_padded(&self, padded: &[u8], len: usize) -> usize {
        match padded.first_chunk() {
            _ if len > SHORT => self.hasher.hash_one(&padded[..len]) as usize,
            Some(head) => self.hash_short(words(head, len)),
            None => self.hash_short(words(&self::padded(padded), len)),
        }
    }
}

/// A short value with zeros after it, with which it is quicker to look up.
#[inline(always)]
pub(super) fn padded(value: &[u8]) -> [u8; SHORT] {
    let mut padded = [0; _];
    padded[..value.len()].copy_from_slice(value);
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

/// The same for the first `len` bytes of `padded`. A copy of a fixed length takes a short value with no call.
#[inline(always)]
pub(super) fn put_plain_start(out: &mut Vec<u8>, padded: &[u8], len: usize, has_length: bool) {
    let Some(head) = padded.first_chunk::<SHORT>().filter(|_| len <= SHORT) else {
        return put_plain(out, &padded[..len], has_length);
    };
    if has_length {
        out.extend_from_slice(&(len as u32).to_le_bytes());
    }
    out.extend_from_slice(head);
    out.truncate(out.len() - SHORT + len);
}
