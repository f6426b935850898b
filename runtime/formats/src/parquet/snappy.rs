//! Writes Snappy's raw format.
//!
//! The time goes to mispredicted branches, one or two for each match. So this looks for fewer and longer matches than
//! the `snap` crate, and makes up for them with a window that slides and matches that grow backward.

use std::hint::select_unpredictable;

/// So many bytes are hashed, so that most matches are at least as long.
const HASHED_BYTES: u32 = 6;
const TABLE_BITS: u32 = 15;
/// Every place is remembered, but only one in so many is looked up.
const STRIDE: usize = 3;
/// After so many bytes with no match the step grows by one, so that data which does not shrink costs little.
const PATIENCE: usize = 64;
const WORD: usize = size_of::<u64>();
/// A literal up to this length is copied whole, whatever its length.
const SHORT_LITERAL: usize = 32;
const LONGEST_COPY: usize = 64;

/// The room that [`compress`] needs for `len` bytes.
pub(super) fn room_for(len: usize) -> usize {
    len + len / 6 + 2 * SHORT_LITERAL
}

/// Gives the part of `room` that it has filled. The page is shorter than 4 GiB, as Parquet's are.
pub(super) fn compress<'r>(page: &[u8], room: &'r mut [u8]) -> &'r [u8] {
    let word = |at: usize| u64::from_le_bytes(*page[at..at + WORD].as_array().unwrap_or(&[0; _]));
    let slot =
        |word: u64| (word.wrapping_mul(0x9E37_79B1_85EB_CA87 << (64 - 8 * HASHED_BYTES)) >> (64 - TABLE_BITS)) as usize;
    // The low bits of the last place with each hash, which are all that an offset has.
    let mut places = [0u16; 1 << TABLE_BITS];
    let mut out = Output { room, len: 0 };
    out.varint(page.len());

    let (mut at, mut written) = (1, 0);
    while at + 2 * WORD <= page.len() {
        let here = word(at);
        let offset = usize::from((at as u16).wrapping_sub(places[slot(here)]).max(1));
        (0..STRIDE).for_each(|step| places[slot(here >> (8 * step))] = (at + step) as u16);
        if (word(at - offset) ^ here) as u32 != 0 {
            at += STRIDE + (at - written) / PATIENCE;
            continue;
        }
        let before = if at >= offset + WORD { word(at - WORD) ^ word(at - WORD - offset) } else { !0 };
        let start = written.max(at - before.leading_zeros() as usize / 8);
        at += same_len(&page[at..], &page[at - offset..]);
        out.literal(&page[written..], start - written);
        out.copies(offset, at - start);
        written = at;
        if let Some(&last) = page[at - 2..].first_chunk() {
            (0..2).for_each(|step| places[slot(u64::from_le_bytes(last) >> (8 * step))] = (at - 2 + step) as u16);
        }
    }
    out.literal(&page[written..], page.len() - written);
    &out.room[..out.len]
}

/// How many bytes the two begin with alike, as far as whole blocks of 16 tell.
#[inline(always)]
fn same_len(one: &[u8], other: &[u8]) -> usize {
    let mut len = 0;
    while let Some((one, other)) = one[len..].first_chunk().zip(other[len..].first_chunk()) {
        match u128::from_le_bytes(*one) ^ u128::from_le_bytes(*other) {
            0 => len += size_of::<u128>(),
            differences => return len + differences.trailing_zeros() as usize / 8,
        }
    }
    len
}

struct Output<'r> {
    room: &'r mut [u8],
    len: usize,
}

impl Output<'_> {
    /// Writes all of `bytes`, and keeps the first `len`.
    #[inline(always)]
    fn put(&mut self, bytes: &[u8], len: usize) {
        self.room[self.len..self.len + bytes.len()].copy_from_slice(bytes);
        self.len += len;
    }

    fn varint(&mut self, mut value: usize) {
        while value >= 0x80 {
            self.put(&[value as u8 | 0x80], 1);
            value >>= 7;
        }
        self.put(&[value as u8], 1);
    }

    /// Writes the first `len` of `bytes`, which may be none.
    #[inline(always)]
    fn literal(&mut self, bytes: &[u8], len: usize) {
        let less_one = (len as u32).wrapping_sub(1);
        if let Some(padded) = bytes.first_chunk::<SHORT_LITERAL>().filter(|_| len <= SHORT_LITERAL) {
            self.put(&[(less_one as u8) << 2], usize::from(len > 0));
            return self.put(padded, len);
        }
        match len {
            0 => {}
            1..=60 => self.put(&[(less_one as u8) << 2], 1),
            _ => {
                let len_bytes = less_one.ilog2() as u8 / 8 + 1;
                self.put(&[(59 + len_bytes) << 2], 1);
                self.put(&less_one.to_le_bytes(), len_bytes.into());
            }
        }
        self.put(&bytes[..len], len);
    }

    #[inline(always)]
    fn copies(&mut self, offset: usize, mut len: usize) {
        while len > LONGEST_COPY {
            self.copy(offset as u32, LONGEST_COPY as u32);
            len -= LONGEST_COPY;
        }
        self.copy(offset as u32, len as u32);
    }

    #[inline(always)]
    fn copy(&mut self, offset: u32, len: u32) {
        let is_near = (len.wrapping_sub(4) < 8) & (offset < 1 << 11);
        let (near, far) = (1 | len.wrapping_sub(4) << 2 | offset >> 8 << 5, 2 | (len - 1) << 2);
        self.put(&(select_unpredictable(is_near, near, far) | offset << 8).to_le_bytes(), 3 - usize::from(is_near));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compressed(page: &[u8]) -> Vec<u8> {
        let bytes = compress(page, &mut vec![0; room_for(page.len())]).to_vec();
        assert!(snap::raw::Decoder::new().decompress_vec(&bytes).unwrap() == page);
        bytes
    }

    #[test]
    fn any_mix_of_literals_and_copies_comes_back() {
        for seed in 0..300 {
            let (mut random, mut page) = (fastrand::Rng::with_seed(seed), Vec::new());
            let [len, literal, offset, copy] = [19, 17, 17, 10].map(|bits| 1 << random.u32(1..bits));
            while page.len() < len {
                page.extend((0..random.usize(1..literal)).map(|_| random.u8(..)));
                let offset = random.usize(1..=page.len().min(offset));
                (0..random.usize(..copy)).for_each(|_| page.push(page[page.len() - offset]));
            }
            compressed(&page[..random.usize(..=page.len())]);
        }
    }

    #[test]
    fn a_page_is_about_as_small_as_the_snap_crate_makes_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let words =
            Vec::from_iter((0..500).map(|_| String::from_iter((0..random.u8(3..12)).map(|_| random.lowercase()))));
        let text = Vec::from_iter((0..30_000).map(|_| &*words[random.usize(..words.len())])).join(" ");
        for page in [text.as_bytes(), &[0; 100_000], &[]] {
            assert!(compressed(page).len() * 100 <= snap::raw::Encoder::new().compress_vec(page).unwrap().len() * 105);
        }
    }
}
