//! The next 64 bytes of a record, whose bounds are checked once, and tests for the usual spellings in them.

#![expect(clippy::len_without_is_empty, reason = "the fast path needs lengths only to move on")]

use crate::{Block, Extent, LOOKAHEAD_BYTES, Pair, WIDTH};

/// The most bytes of a name, with its prefix, that are compared in one step.
pub const LONGEST_NAME: usize = Pair::LEN - 1;

/// A short text that the caller expects, such as a name, prepared so that it is compared in one step.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Literal {
    halves: [Block; 2],
    /// For each half, a bit for each of its bytes that counts.
    masks: [u16; 2],
    len: u8,
}

impl Literal {
    /// `None` if `text` is too long to be compared in one step.
    pub fn new(text: &str) -> Option<Self> {
        let mask = 1u32.checked_shl(text.len().try_into().ok()?)? - 1;
        let halves = [0, WIDTH].map(|at| Block::at(text.as_bytes(), at));
        Some(Self { halves, masks: [mask as u16, (mask >> WIDTH) as u16], len: text.len() as u8 })
    }

    /// Its length in bytes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        // The remainder changes nothing, but spares each index into a block its check.
        usize::from(self.len) % Pair::LEN
    }

    /// Whether `bytes` begin with it.
    #[inline(always)]
    pub fn starts(&self, bytes: &[u8; Pair::LEN]) -> bool {
        let agrees =
            |half: usize| Block::at(bytes, half * WIDTH).different_bits(self.halves[half]) & self.masks[half] == 0;
        agrees(0) && (self.masks[1] == 0 || agrees(1))
    }

    /// Whether `bytes` begin with this name, and a name in a tag ends there.
    #[inline(always)]
    pub fn names(&self, bytes: &[u8; Pair::LEN]) -> bool {
        self.starts(bytes) && ends_name(bytes[self.len()])
    }
}

/// A run of markup that has stood between two values, prepared to be compared with later records.
#[derive(Debug)]
pub struct KnownMarkup {
    /// Each pair of blocks, with a bit for each of its bytes that counts.
    first: (Pair, u32),
    later: Box<[(Pair, u32)]>,
    len: usize,
}

impl KnownMarkup {
    const LONGEST: usize = 512;

    /// `None` if there are no `bytes`, or too many.
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let mut pairs = bytes.chunks(Pair::LEN).map(|part| (Pair::padded(part), !0 >> (Pair::LEN - part.len())));
        let first = pairs.next().filter(|_| bytes.len() <= Self::LONGEST)?;
        Some(Self { first, later: pairs.collect(), len: bytes.len() })
    }

    /// Its length in bytes.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether this markup is at `ahead`. `all` gives every byte from there on, for markup longer than one pair.
    #[inline(always)]
    pub fn is_at<'b>(&self, ahead: Lookahead<'_>, all: impl Fn() -> &'b [u8]) -> bool {
        let agrees =
            |bytes: &[u8; Pair::LEN], &(pair, mask): &(Pair, u32)| Pair::new(bytes).same_bits(pair) & mask == mask;
        let goes_on = || {
            let later = all().as_chunks().0.get(1..=self.later.len());
            later.is_some_and(|later| later.iter().zip(&self.later).all(|(bytes, known)| agrees(bytes, known)))
        };
        agrees(&ahead.bytes.as_chunks().0[0], &self.first) && (self.later.is_empty() || goes_on())
    }
}

#[inline(always)]
fn ends_name(byte: u8) -> bool {
    matches!(byte, b'>' | b' ' | b'/')
}

/// The next 64 bytes from an offset in the record. "Here" in its methods means at that offset.
#[derive(Clone, Copy)]
pub struct Lookahead<'a> {
    /// The offset in the record.
    pub at: usize,
    /// The bytes from there on.
    pub bytes: &'a [u8; LOOKAHEAD_BYTES],
}

/// A start tag, up to the end of its name.
#[derive(Clone, Copy)]
pub struct StartTag<'a> {
    /// The bytes from its `<` on.
    pub tag: Lookahead<'a>,
    /// The length of its name, with any prefix.
    pub len: usize,
}

impl<'a> Lookahead<'a> {
    /// The offset of its first byte in the record.
    #[inline(always)]
    pub fn at(self) -> usize {
        self.at
    }

    /// The bytes after the first `1 + skip`. The remainder changes nothing, but spares the index its bounds check.
    #[inline(always)]
    pub fn after(self, skip: usize) -> &'a [u8; Pair::LEN] {
        self.bytes[1 + skip % Pair::LEN..].first_chunk().unwrap_or(&[0; _])
    }

    /// The end of a start tag that is here, and whether the tag closes itself.
    #[inline(always)]
    pub fn tag_end(self) -> Option<(usize, bool)> {
        match self.bytes {
            [b'>', ..] => Some((self.at + 1, false)),
            [b'/', b'>', ..] => Some((self.at + 2, true)),
            [b' ', b'/', b'>', ..] => Some((self.at + 3, true)),
            _ => None,
        }
    }

    /// The name of an attribute that is here, and what follows it.
    #[inline(always)]
    pub fn attribute_name(self) -> Option<&'a [u8; Pair::LEN]> {
        (self.bytes[0] == b' ').then(|| self.after(0))
    }

    /// The quote of the attribute that is here, whose name has `len` bytes, and where its value starts.
    #[inline(always)]
    pub fn opening_quote(self, len: usize) -> Option<(u8, usize)> {
        let &[b'=', quote @ (b'"' | b'\''), ..] = self.after(len) else { return None };
        Some((quote, self.at + len % Pair::LEN + 3))
    }

    /// The offset after `byte`, if that byte is here.
    #[inline]
    pub fn past(self, byte: u8) -> Option<usize> {
        (self.bytes[0] == byte).then_some(self.at + 1)
    }

    /// Whether a reference or a start tag is here, with which a value may go on.
    #[inline(always)]
    pub fn continues_value(self) -> bool {
        let [first, second, ..] = *self.bytes;
        (first == b'&') | ((first == b'<') & (second != b'/'))
    }

    /// The name of the start tag that is here, if it is as simple as `<sup>` and its element is not empty.
    #[inline]
    pub fn bare_name(self) -> Option<&'a [u8]> {
        let (name, rest) = self.after(0).split_at(self.after(0).iter().position(|byte| !byte.is_ascii_alphabetic())?);
        let is_bare = !name.is_empty() && rest.starts_with(b">") && !self.bytes[name.len() + 2..].starts_with(b"</");
        is_bare.then_some(name)
    }

    /// Whether the tag that is here is an end tag.
    #[inline(always)]
    pub fn is_end(self) -> bool {
        self.bytes[1] == b'/'
    }

    /// The end of the end tag of `name`, if that is here.
    #[inline(always)]
    pub fn end_tag(self, name: StartTag<'_>) -> Option<usize> {
        let is_whole = matches!(self.bytes, [b'<', b'/', ..]) && self.after(name.len)[1] == b'>';
        if is_whole && Pair::new(self.after(1)).same_len(Pair::new(name.tag.after(0))) >= name.len {
            return Some(self.at + name.len + 3);
        }
        None
    }
}

impl StartTag<'_> {
    /// Where the tag starts.
    #[inline(always)]
    pub fn start(self) -> usize {
        self.tag.at
    }

    /// Where the name ends.
    #[inline(always)]
    pub fn end(self) -> usize {
        self.tag.at + 1 + self.len
    }

    /// Where the name is in the record.
    #[inline(always)]
    pub fn extent(self) -> Extent {
        Extent { start: self.tag.at + 1, len: self.len }
    }

    /// Whether the tag's name ends where it was expected to.
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        ends_name(self.tag.after(self.len)[0])
    }

    /// Where its content starts, if the tag has nothing but the name.
    #[inline(always)]
    pub fn content(self) -> Option<usize> {
        (self.tag.after(self.len)[0] == b'>').then_some(self.tag.at + self.len + 2)
    }
}
