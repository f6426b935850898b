//! Writes Snappy's raw format, for pages of text.
//!
//! In the usual loop, the time goes to mispredicted branches: one or two for each match. So this one works in rounds.
//! It first lists the matches of a stretch of the page, and then writes them, and neither loop branches on whether a
//! place has a match. It looks at fewer places than the `snap` crate, and makes up for that with a window that slides
//! and with matches that grow backward.

use std::hint::{cold_path, select_unpredictable};

use wide::u8x16;

use super::hybrid::varint;

/// So many bytes are hashed, so that most matches are at least as long.
const HASHED_BYTES: u32 = 5;
/// Every place is remembered, but only one in so many is looked up.
const STRIDE: usize = 5;
/// The most places that are looked up in one round.
const ROUND: usize = 128;
const WORD: usize = size_of::<u64>();
/// The bytes that are compared at once. A match of this length may be longer, and ends its round.
const COMPARED: usize = 16;
/// A shorter copy saves nothing.
const SHORTEST_COPY: usize = 4;
const LONGEST_COPY: usize = 64;
/// A literal up to this length is copied whole, whatever its length.
const SHORT_LITERAL: usize = 32;
/// More than the short literals and copies of one round can take.
const ROUND_BYTES: usize = 1024;

/// The bytes at `at` are like those that stand `offset` before them, for `len` bytes.
#[derive(Clone, Copy, Default)]
struct Match {
    at: u32,
    offset: u16,
    len: u16,
}

/// Compresses a page that is in two `parts`. It is shorter than 4 GiB, as Parquet's pages are.
pub fn compress(parts: [&[u8]; 2]) -> Vec<u8> {
    let len = parts[0].len() + parts[1].len();
    let mut out = Vec::with_capacity(len + len / 32 + SHORT_LITERAL);
    varint(len as u64, &mut out);
    for part in parts {
        // A short part is not worth the clearing of a large table.
        match part.len() {
            ..=SHORT_LITERAL => literal(part, &mut out),
            0x2000.. => compress_part::<0x10000>(part, &mut out),
            _ => compress_part::<0x1000>(part, &mut out),
        }
    }
    out.shrink_to_fit();
    out
}

#[inline(never)]
fn compress_part<const SLOTS: usize>(page: &[u8], out: &mut Vec<u8>) {
    // The low bits of the last place with each hash, which are all that an offset has.
    let mut places = [WORD as u16; SLOTS];
    let (mut matches, mut room) = ([Match::default(); ROUND], [0; _]);
    let (mut at, mut written) = (WORD + 1, 0);
    while at + COMPARED <= page.len() {
        let count;
        (count, at) = search(page, at, &mut places, &mut matches);
        written = write(page, &matches[..count], written, &mut room, out);
        // Past bytes that had no match, ever more are left out, so that data which does not shrink costs little.
        at = written.max(at + at.saturating_sub(written + ROUND * STRIDE) / 8);
    }
    literal(&page[written..], out);
}

/// The `LEN` bytes at `at`. That fits 32 bits, which spares a check for overflow.
#[inline(always)]
fn part<const LEN: usize>(bytes: &[u8], at: usize) -> Option<&[u8; LEN]> {
    bytes.get(at as u32 as usize..at as u32 as usize + LEN)?.as_array()
}

/// Fills the first of `matches` with those of one round from `at` on. Gives their number, and where the round ends.
#[inline(always)]
fn search<const SLOTS: usize>(
    page: &[u8],
    mut at: usize,
    places: &mut [u16; SLOTS],
    matches: &mut [Match; ROUND],
) -> (usize, usize) {
    let (mut count, bytes) = (0, &page[..page.len().min(at + (ROUND - 1) * STRIDE + COMPARED)]);
    while let Some(here) = part::<COMPARED>(bytes, at) {
        let slot = |step: usize| {
            let word = u64::from_le_bytes(*here[step..].first_chunk().unwrap_or(&[0; _]));
            (word.wrapping_mul(0x9E37_79B1_85EB_CA87 << (64 - 8 * HASHED_BYTES)) >> (64 - SLOTS.ilog2())) as usize
        };
        let offset = (at as u16).wrapping_sub(places[slot(0)]);
        (0..STRIDE).for_each(|step| places[slot(step)] = (at + step) as u16);
        let there = part(bytes, at - usize::from(offset)).unwrap_or(here);
        let len = u8x16::from_array(*here).simd_eq(u8x16::from_array(*there)).to_bitmask().trailing_ones() as usize;
        matches[count % ROUND] = Match { at: at as u32, offset, len: len as u16 };
        at += STRIDE;
        if len == COMPARED {
            return (count + usize::from(offset > 0), at);
        }
        count += usize::from(len >= SHORTEST_COPY);
    }
    (count, at)
}

/// Appends `matches` with the literals before them, to a page that is `written` so far. Gives how far it then is.
#[inline(always)]
fn write(
    page: &[u8],
    matches: &[Match],
    mut written: usize,
    room: &mut [u8; ROUND_BYTES + 2 * SHORT_LITERAL],
    out: &mut Vec<u8>,
) -> usize {
    let mut used = 0;
    for &Match { at, offset, len } in matches {
        let (at, offset, len) = (at as usize, usize::from(offset), usize::from(len));
        let before = |end: usize| part(page, end.wrapping_sub(WORD)).map(|word| u64::from_le_bytes(*word));
        let (Some(here), Some(there)) = (before(at), before(at - offset)) else { continue };
        let start = written.max(at - ((here ^ there) | 1).leading_zeros() as usize / 8);
        let (count, mut end) = (start - written, at + len);
        if let (Some(padded), ..=SHORT_LITERAL, ..COMPARED) = (part::<SHORT_LITERAL>(page, written), count, len) {
            let room = &mut room[used % ROUND_BYTES..][..2 * SHORT_LITERAL];
            room[0] = (count as u8).wrapping_sub(1) << 2;
            room[1..=SHORT_LITERAL].copy_from_slice(padded);
            let literal_len = count + usize::from(count > 0);
            let (copy, copy_len) = copy(offset, end.wrapping_sub(start));
            room[literal_len..][..copy.len()].copy_from_slice(&copy);
            // The match before may have covered this one.
            let is_kept = end >= start + SHORTEST_COPY;
            used += select_unpredictable(is_kept, literal_len + copy_len, 0);
            written = select_unpredictable(is_kept, end, written);
            continue;
        }
        cold_path();
        if len == COMPARED {
            end += same_len(&page[end..], &page[end - offset..]);
        }
        if end >= start + SHORTEST_COPY {
            out.extend_from_slice(&room[..used]);
            literal(&page[written..start], out);
            copies(offset, end - start, out);
            (used, written) = (0, end);
        }
    }
    out.extend_from_slice(&room[..used]);
    written
}

/// How many bytes the two begin with alike, as far as whole blocks of 16 tell.
#[inline(always)]
fn same_len(one: &[u8], other: &[u8]) -> usize {
    let mut len = 0;
    for (one, other) in one.as_chunks().0.iter().zip(other.as_chunks().0) {
        match u128::from_le_bytes(*one) ^ u128::from_le_bytes(*other) {
            0 => len += size_of::<u128>(),
            differences => return len + differences.trailing_zeros() as usize / 8,
        }
    }
    len
}

fn literal(bytes: &[u8], out: &mut Vec<u8>) {
    let Some(less_one) = (bytes.len() as u32).checked_sub(1) else { return };
    if less_one < 60 {
        out.push((less_one as u8) << 2);
    } else {
        let len_bytes = less_one.ilog2() as usize / 8 + 1;
        out.push((59 + len_bytes as u8) << 2);
        out.extend_from_slice(&less_one.to_le_bytes()[..len_bytes]);
    }
    out.extend_from_slice(bytes);
}

fn copies(offset: usize, len: usize, out: &mut Vec<u8>) {
    for done in (0..len).step_by(LONGEST_COPY) {
        let ((copy, copy_len), start) = (copy(offset, LONGEST_COPY.min(len - done)), out.len());
        out.extend_from_slice(&copy);
        out.truncate(start + copy_len);
    }
}

/// A copy of at most [`LONGEST_COPY`] bytes, and how much of it counts.
#[inline(always)]
fn copy(offset: usize, len: usize) -> ([u8; 4], usize) {
    let (offset, len) = (offset as u32, len as u32);
    let is_near = (len.wrapping_sub(4) < 8) & (offset < 1 << 11);
    let (near, far) = (1 | len.wrapping_sub(4) << 2 | offset >> 8 << 5, 2 | len.wrapping_sub(1) << 2);
    ((select_unpredictable(is_near, near, far) | offset << 8).to_le_bytes(), 3 - usize::from(is_near))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compressed(page: &[u8], encoded: usize) -> Vec<u8> {
        let (encoded, plain) = page.split_at(encoded);
        let bytes = compress([encoded, plain]);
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
            page.truncate(random.usize(..=page.len()));
            compressed(&page, random.usize(..=page.len()));
        }
    }

    #[test]
    fn a_page_is_about_as_small_as_the_snap_crate_makes_it() {
        let mut random = fastrand::Rng::with_seed(1);
        let words =
            Vec::from_iter((0..500).map(|_| String::from_iter((0..random.u8(3..12)).map(|_| random.lowercase()))));
        let text = Vec::from_iter((0..30_000).map(|_| &*words[random.usize(..words.len())])).join(" ");
        for page in [text.as_bytes(), &[0; 100_000], &[]] {
            let theirs = snap::raw::Encoder::new().compress_vec(page).unwrap().len();
            let ours = compressed(page, 0).len();
            assert!(ours * 100 <= theirs * 105, "{ours} bytes against {theirs}");
        }
    }
}
