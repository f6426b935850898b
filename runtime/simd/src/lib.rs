//! Searches through XML text, 16 bytes at a time.
//!
//! Names and values are a few bytes long, where a call into `memchr` costs more than the search, so
//! these are inlined. Past the end of the text they see NUL, which XML never holds.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod extent;
mod lookahead;

use std::hash::{Hash, Hasher};

use wide::u8x16;
use xsdgen_syntax::chars::is_char;

pub use self::extent::Extent;
pub use self::lookahead::{KnownMarkup, LONGEST_NAME, Literal, Lookahead, StartTag};

/// The bytes in a [`Block`].
pub const WIDTH: usize = 16;
/// The bytes that the fast path looks at with one check of their bounds.
pub const LOOKAHEAD_BYTES: usize = 4 * WIDTH;

/// Sixteen bytes of text. Each test gives a byte of ones where it holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block(u8x16);

impl Hash for Block {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_array().hash(state);
    }
}

impl Block {
    /// The bytes from `at` on, with NUL for any that are past the end.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        match bytes.get(at..).and_then(<[u8]>::first_chunk) {
            Some(block) => Self(u8x16::from_array(*block)),
            None => Self::padded(bytes.get(at..).unwrap_or_default()),
        }
    }

    #[cold]
    fn padded(tail: &[u8]) -> Self {
        let mut block = [0; WIDTH];
        block[..tail.len()].copy_from_slice(tail);
        Self(u8x16::from_array(block))
    }

    #[inline(always)]
    fn is(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    /// A bit for each place at which the two hold different bytes.
    #[inline(always)]
    pub fn different_bits(self, other: Self) -> u16 {
        !(self.0.simd_eq(other.0).to_bitmask() as u16)
    }

    #[inline(always)]
    fn within(self, low: u8, high: u8) -> u8x16 {
        let offset = self.0 - u8x16::splat(low);
        offset.simd_eq(offset.min(u8x16::splat(high - low)))
    }
}

/// Two blocks, which is room for nearly any name.
#[derive(Debug, Clone, Copy)]
pub struct Pair([Block; 2]);

impl Pair {
    /// The bytes in a pair.
    pub const LEN: usize = 2 * WIDTH;

    /// The pair of these bytes.
    #[inline(always)]
    pub fn new(bytes: &[u8; Self::LEN]) -> Self {
        Self([Block::at(bytes, 0), Block::at(bytes, WIDTH)])
    }

    /// The first of `bytes`, with NUL after them if they are too few.
    pub fn padded(bytes: &[u8]) -> Self {
        Self([Block::at(bytes, 0), Block::at(bytes, WIDTH)])
    }

    /// A bit for each place at which the two hold the same byte.
    #[inline(always)]
    pub fn same_bits(self, other: Self) -> u32 {
        let bits = |half: usize| self.0[half].0.simd_eq(other.0[half].0).to_bitmask();
        bits(0) | bits(1) << WIDTH
    }

    /// The length of the name with which the pair begins, by the rule of [`loose_name_end`]; at most its own length.
    #[inline(always)]
    pub fn loose_name_len(self) -> usize {
        let stops = |half: usize| ends_loose_name(self.0[half]).to_bitmask();
        first_bit(stops)
    }

    /// The number of bytes that the two begin with alike.
    #[inline(always)]
    pub fn same_len(self, other: Self) -> usize {
        first_bit(|half| self.0[half].0.simd_eq(other.0[half].0).to_bitmask() ^ 0xFFFF)
    }
}

/// The first bit in the masks of a pair's halves, or its length. The second is seldom needed.
#[inline(always)]
fn first_bit(mask: impl Fn(usize) -> u32) -> usize {
    match mask(0) {
        0 => WIDTH + (mask(1) | 1 << WIDTH).trailing_zeros() as usize,
        first => first.trailing_zeros() as usize,
    }
}

/// The `LEN` bytes at `at`, if there are that many.
#[inline(always)]
pub fn window<const LEN: usize>(bytes: &[u8], at: usize) -> Option<&[u8; LEN]> {
    bytes.get(at..)?.first_chunk()
}

/// A bit for each `<` and each `/>` that starts in the first 64 bytes.
#[inline(always)]
pub fn tag_marks<const LEN: usize>(bytes: &[u8; LEN]) -> u64 {
    let marks = |at| {
        let block = Block::at(bytes, at);
        u64::from((block.is(b'<') | (block.is(b'/') & Block::at(bytes, at + 1).is(b'>'))).to_bitmask()) << at
    };
    marks(0) | marks(WIDTH) | marks(2 * WIDTH) | marks(3 * WIDTH)
}

/// The distance from `at` to the first byte of `all` for which `stops` holds, and that byte. `near` has the bytes at
/// `at`. The last few bytes of `all`, which fill no block, are not searched.
#[inline(always)]
fn find_in_blocks(
    near: &[u8; LOOKAHEAD_BYTES],
    all: &[u8],
    at: usize,
    stops: impl Fn(Block) -> u8x16,
) -> Option<(usize, u8)> {
    let [first, second, ..] = near.as_chunks().0 else { return None };
    // One of these is nearly always the last, and they need no loop around them.
    if let Some(found) = find_in_block(first, &stops) {
        return Some(found);
    }
    if let Some((at, byte)) = find_in_block(second, &stops) {
        return Some((WIDTH + at, byte));
    }
    std::hint::cold_path();
    find_far(all, at, stops)
}

#[inline(always)]
fn find_in_block(block: &[u8; WIDTH], stops: impl Fn(Block) -> u8x16) -> Option<(usize, u8)> {
    match stops(Block(u8x16::from_array(*block))).to_bitmask() {
        0 => None,
        mask => Some(mask.trailing_zeros() as usize % WIDTH).map(|at| (at, block[at])),
    }
}

#[inline(never)]
fn find_far(all: &[u8], at: usize, stops: impl Fn(Block) -> u8x16) -> Option<(usize, u8)> {
    let mut later = all.get(at..)?.as_chunks().0.iter().enumerate().skip(2);
    later.find_map(|(index, block)| find_in_block(block, &stops).map(|(at, byte)| (index * WIDTH + at, byte)))
}

/// The length of the white space at `at`; `None` if it ends in the last few bytes.
#[inline(always)]
pub fn blanks_len(near: &[u8; LOOKAHEAD_BYTES], all: &[u8], at: usize) -> Option<usize> {
    find_in_blocks(near, all, at, |block| !block.within(0, b' ')).map(|(len, _)| len)
}

/// The length of the text at `at` that needs no decoding; `None` if it ends in the last few bytes.
#[inline(always)]
pub fn plain_text_len(near: &[u8; LOOKAHEAD_BYTES], all: &[u8], at: usize) -> Option<usize> {
    find_in_blocks(near, all, at, ends_plain_text).map(|(len, _)| len)
}

/// The length of the attribute's value at `at`, if it needs no decoding and does not end in the last few bytes.
#[inline(always)]
pub fn quoted_len(near: &[u8; LOOKAHEAD_BYTES], all: &[u8], at: usize, quote: u8) -> Option<usize> {
    let (len, stop) = find_in_blocks(near, all, at, move |block| ends_plain_value(block, quote))?;
    (stop == quote).then_some(len)
}

/// The byte that ends a value: its quote, or `>` for a text. `<`, `&` and control characters end every value.
#[derive(Debug, Clone, Copy)]
pub struct ValueEnd(u8x16);

impl ValueEnd {
    /// The end of a value in this `quote` or, with no quote, of a text on one line.
    pub fn new(quote: Option<u8>) -> Self {
        Self(u8x16::splat(quote.unwrap_or(b'>')))
    }
}

/// The length of the value at `at` up to `closer`; `None` if it ends in the last few bytes. Texts and attributes take
/// the same branches.
#[inline(always)]
pub fn closed_len(near: &[u8; LOOKAHEAD_BYTES], all: &[u8], at: usize, closer: &ValueEnd) -> Option<usize> {
    find_in_blocks(near, all, at, move |block| block.0.simd_eq(closer.0) | spoils_value(block)).map(|(len, _)| len)
}

#[inline(always)]
fn ends_loose_name(block: Block) -> u8x16 {
    block.within(0, b'\'') | block.within(b'<', b'?') | block.is(b'/')
}

#[inline(always)]
fn ends_plain_text(block: Block) -> u8x16 {
    block.is(b'<') | block.is(b'>') | block.is(b'&') | block.is(b'\r')
}

#[inline(always)]
fn ends_plain_value(block: Block, quote: u8) -> u8x16 {
    block.is(quote) | spoils_value(block)
}

#[inline(always)]
fn spoils_value(block: Block) -> u8x16 {
    block.is(b'<') | block.is(b'&') | block.within(0, 0x1F)
}

/// The first place from `at` on where `stops` holds. It must hold for NUL.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, stops: impl Fn(Block) -> u8x16) -> usize {
    loop {
        match stops(Block::at(bytes, at)).to_bitmask() {
            0 => at += WIDTH,
            mask => return at + mask.trailing_zeros() as usize,
        }
    }
}

/// The end of the white space at `at`, in text that has no other control character.
#[inline(always)]
pub fn blanks_end(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |block| !block.within(1, b' '))
}

/// The end of the run of ASCII name characters at `at`; a colon ends it too.
#[inline(always)]
pub fn name_end(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |block| {
        let letter = Block(block.0 | u8x16::splat(0x20)).within(b'a', b'z');
        !(letter | (block.within(b'-', b'9') & !block.is(b'/')) | block.is(b'_'))
    })
}

/// The end of what stands for a name at `at`, whichever characters it has.
#[inline(always)]
pub fn loose_name_end(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, ends_loose_name)
}

/// The `>` that closes a tag, looking from `at`, which is outside quotes. `None` if a `<` comes first.
#[inline(always)]
pub fn tag_close(bytes: &[u8], mut at: usize) -> Option<usize> {
    // Only the parity of its bits counts: it is odd within double quotes.
    let mut quotes = 0;
    loop {
        let block = Block::at(bytes, at);
        let stops = (block.is(b'<') | block.is(b'>') | block.is(b'\'') | block.is(0)).to_bitmask();
        quotes ^= block.is(b'"').to_bitmask() & stops.wrapping_sub(1) & !stops;
        if stops == 0 {
            at += WIDTH;
            continue;
        }
        at += stops.trailing_zeros() as usize;
        match (*bytes.get(at)?, quotes.count_ones() % 2) {
            (b'<', _) => return None,
            (b'>', 0) => return Some(at),
            (b'\'', 0) => {
                at = find(bytes, at + 1, |block| block.is(b'\'') | block.is(b'<') | block.is(0));
                (*bytes.get(at)? == b'\'').then_some(())?;
            }
            _ => {}
        }
        at += 1;
    }
}

/// Whether the first `len` of `bytes` have white space, or are more than all of them.
#[inline(always)]
pub fn has_blank(bytes: &[u8; Pair::LEN], len: usize) -> bool {
    first_bit(|half| Block::at(bytes, half * WIDTH).within(0, b' ').to_bitmask()) < len
}

/// The place of the first `.` among `bytes`, or their number.
#[inline(always)]
pub fn first_point(bytes: &[u8; WIDTH]) -> usize {
    (Block::at(bytes, 0).is(b'.').to_bitmask() | 1 << WIDTH).trailing_zeros() as usize
}

/// The number that the first `len` of `bytes` spell, if they are all digits. `len` is from 1 to 8.
#[inline(always)]
pub fn number(bytes: [u8; 8], len: usize) -> Option<u64> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    // The shift puts zeros before the digits.
    let digits = (u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'))) << (8 * (8 - len));
    // Each step joins neighbours: to numbers of two digits, then of four, and then of eight.
    let twos = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    let are_digits = (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xF0) == 0;
    are_digits.then_some((fours & 0xFFFF) * 10_000 + (fours >> 32))
}

/// The end of the text at `at` that means just what it says, also as inner markup.
#[inline(always)]
pub fn plain_text_end(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |block| ends_plain_text(block) | block.is(0))
}

/// The end of the part of an attribute's value at `at` that means just what it says.
#[inline(always)]
pub fn plain_value_end(bytes: &[u8], at: usize, quote: u8) -> usize {
    find(bytes, at, |block| ends_plain_value(block, quote))
}

/// The first byte from `at` on that a text or an attribute's value may have to spell as a reference, or the end.
#[inline(always)]
pub fn next_to_escape(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |block| ends_plain_value(block, b'"') | block.is(b'>'))
}

/// The first character that XML forbids, with its place: a control, U+FFFE or U+FFFF.
pub fn first_illegal(text: &str) -> Option<(usize, char)> {
    const STRIDE: usize = 4096;
    let is_suspect = |stride: &[u8]| {
        // Folds like these become a few vector instructions. The first settles most text: it maps
        // a line feed to 255, and only the other controls to less than 31.
        let extremes = |(low, high): (u8, u8), &byte: &u8| (low.min((byte ^ b'\n').wrapping_sub(1)), high.max(byte));
        let is_odd = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t') & (byte != b'\r') | (byte == 0xEF);
        !matches!(stride.iter().fold((u8::MAX, 0), extremes), (31.., ..0xEF))
            && stride.iter().fold(false, |found, &byte| found | is_odd(byte))
    };
    let strides = text.as_bytes().chunks(STRIDE).enumerate().filter(|(_, stride)| is_suspect(stride));
    // Ligatures and other legal characters start with the same byte as the two that are not.
    let blocks = strides.flat_map(|(index, stride)| (index * STRIDE..).step_by(WIDTH).zip(stride.chunks(WIDTH)));
    let places = blocks.filter(|(_, block)| is_suspect(block)).flat_map(|(at, block)| at..at + block.len());
    places.filter_map(|at| Some((at, text.get(at..)?.chars().next()?))).find(|&(_, c)| !is_char(c))
}

/// The number of line ends: LF, CR LF, or CR alone. A CR at the very end counts as one.
pub fn line_ends(bytes: &[u8]) -> u64 {
    let (groups, tail) = bytes.as_chunks::<LOOKAHEAD_BYTES>();
    let mut last = [0; LOOKAHEAD_BYTES];
    last[..tail.len()].copy_from_slice(tail);
    let mut returns = u8x16::ZERO;
    // In one pass, with a count for each lane that fits its byte.
    let count = |run: &[[u8; LOOKAHEAD_BYTES]]| {
        let mut counts = u8x16::ZERO;
        for group in run {
            let [a, b, c, d] = std::array::from_fn(|at| Block::at(group, at * WIDTH));
            returns |= (a.is(b'\r') | b.is(b'\r')) | (c.is(b'\r') | d.is(b'\r'));
            counts -= (a.is(b'\n') + b.is(b'\n')) + (c.is(b'\n') + d.is(b'\n'));
        }
        u64::from(counts.to_array().into_iter().map(u32::from).sum::<u32>())
    };
    let feeds = groups.chunks(usize::from(u8::MAX) / 4).chain([&[last][..]]).map(count).sum();
    if returns.to_bitmask() == 0 {
        return feeds;
    }
    let lone_returns = |at| (Block::at(bytes, at).is(b'\r') & !Block::at(bytes, at + 1).is(b'\n')).to_bitmask();
    let masks = (0..bytes.len()).step_by(WIDTH).map(lone_returns);
    feeds + masks.filter(|&mask| mask != 0).map(|mask| u64::from(mask.count_ones())).sum::<u64>()
}

/// The number of characters in UTF-8 text.
#[inline]
pub fn characters(bytes: &[u8]) -> u64 {
    // A sum that fits a byte becomes a few vector instructions.
    let starts = |run: &[u8]| run.iter().fold(0, |count, &byte| count + u8::from(byte.cast_signed() >= -0x40));
    bytes.chunks(128).map(|run| u64::from(starts(run))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_at_the_first_other_byte_wherever_it_falls() {
        for byte in 0..=u8::MAX {
            let in_name = byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
            for len in [0, 15, 16, 40] {
                let text = [&vec![b'a'; len][..], &[byte]].concat();
                assert_eq!(name_end(&text, 0), len + usize::from(in_name), "{byte}");
            }
        }
    }

    #[test]
    fn a_forbidden_character_is_found_after_a_ligature_wherever_it_falls() {
        for gap in (0..40).chain(4080..4110) {
            let legal = format!("\u{FB01}{}", "a".repeat(gap));
            assert_eq!(first_illegal(&format!("{legal}\t\u{FFFD}")), None, "{gap}");
            for c in ['\0', '\u{1F}', '\u{FFFE}', '\u{FFFF}'] {
                assert_eq!(first_illegal(&format!("{legal}{c}z\u{1}")), Some((legal.len(), c)), "{gap}");
            }
        }
    }

    #[test]
    fn a_tag_closes_at_the_first_bracket_outside_quotes_wherever_that_falls() {
        for gap in 0..40 {
            let name = "n".repeat(gap);
            for rest in [">", r#" a="'>" b='">'/>"#, r#" a="" b="1>2">"#] {
                let tag = format!("{name}{rest}");
                assert_eq!(tag_close(format!("{tag}\">").as_bytes(), 0), Some(tag.len() - 1), "{tag}");
            }
            for rest in ["", "<>", r#" a="<">"#, " a='<'>", r#" a=">"#, " a='>"] {
                assert_eq!(tag_close(format!("{name}{rest}").as_bytes(), 0), None, "{name}{rest}");
            }
        }
    }

    #[test]
    fn a_number_is_read_only_from_digits() {
        for (len, expected) in (1..).zip([9, 90, 908, 9081, 90_817, 908_172, 9_081_726, 90_817_263]) {
            assert_eq!(number(*b"90817263", len), Some(expected));
            for other in (0..=u8::MAX).filter(|byte| !byte.is_ascii_digit()) {
                let mut bytes = *b"90817263";
                bytes[len - 1] = other;
                assert_eq!(number(bytes, len), None);
                assert_eq!((len > 1).then(|| number(bytes, len - 1)).flatten(), (len > 1).then_some(expected / 10));
            }
        }
    }

    #[test]
    fn each_kind_of_line_end_counts_once() {
        assert_eq!(line_ends(b"a\nb\r\nc\rd 01234567\r\n\r"), 5);
        assert_eq!(line_ends(&[b'\n'; 10_001]), 10_001);
    }
}
