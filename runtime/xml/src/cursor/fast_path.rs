//! The cursor's fast path: the bytes that the schema expects next are compared in place.
//!
//! A search for the end of a name makes the processor wait for its result. A comparison with a
//! known name does not, as the next place follows from that name's length. A [`Lookahead`] runs ahead of
//! the cursor and reports no error, so after a miss the caller goes on with [`Cursor::token`].

use std::ops::Range;

use super::{Cursor, Extent, KnownMarkup, Literal, Lookahead, StartTag};
use crate::simd::{self, LONGEST_NAME, LOOKAHEAD_BYTES, Pair, ValueEnd};
use crate::{Fault, QName};

/// A text or an attribute's value that needs no decoding.
#[derive(Clone, Copy)]
pub struct PlainValue<'a> {
    start: Lookahead<'a>,
    len: usize,
}

impl<'a> PlainValue<'a> {
    /// Its length in bytes.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Where it is in the record.
    #[inline(always)]
    pub fn extent(self) -> Extent {
        Extent { start: self.start.at, len: self.len }
    }

    /// Its value, if it is at most 16 digits and no more, without a leading zero.
    #[inline(always)]
    pub fn digits(self) -> Option<u64> {
        let words = self.start.bytes.as_chunks().0;
        match self.len {
            2.. if self.start.bytes[0] == b'0' => None,
            1..=8 => simd::number(words[0], self.len),
            9..=16 => {
                let low = *self.start.bytes[self.len - 8..].first_chunk()?;
                Some(simd::number(words[0], self.len - 8)? * 100_000_000 + simd::number(low, 8)?)
            }
            _ => None,
        }
    }

    /// Its value without the point, and the number of digits after that. This is only for a number that is not zero,
    /// has 1 to 8 digits on either side of its point, and has no plus sign or needless leading zero.
    #[inline(always)]
    pub fn decimal(self) -> Option<(i64, u8)> {
        let (bytes, sign_len) = (self.start.bytes, usize::from(self.start.bytes[0] == b'-'));
        let point = simd::first_point(bytes.first_chunk()?);
        let (whole @ 1..=8, places @ 1..=8) = (point - sign_len, self.len.wrapping_sub(point + 1)) else { return None };
        let number = |at: usize, len| simd::number(*bytes.get(at..)?.first_chunk()?, len);
        let units = (number(sign_len, whole)? * 10u64.pow(places as u32) + number(point + 1, places)?) as i64;
        let is_usual = (units != 0) & ((whole == 1) | (bytes[sign_len] != b'0'));
        is_usual.then_some((if sign_len == 0 { units } else { -units }, places as u8))
    }

    /// The value as a short string, if it is short and one word.
    #[inline(always)]
    pub fn short_word(self, cursor: &'a Cursor<'a>) -> Option<ShortValue<'a>> {
        let has_blank = simd::has_blank(self.start.bytes.first_chunk()?, self.len);
        (!has_blank && self.len > 0).then_some(ShortValue { plain: self, record: &cursor.text })
    }

    /// The value as a short string, if it is short and [trimmed](is_trimmed).
    #[inline(always)]
    pub fn short(self, cursor: &'a Cursor<'a>) -> Option<ShortValue<'a>> {
        is_trimmed(self.start.bytes[..Pair::LEN].get(..self.len)?)
            .then_some(ShortValue { plain: self, record: &cursor.text })
    }
}

/// Whether `text` is not empty, and has no white space at either end.
#[inline(always)]
pub fn is_trimmed(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first > b' ') && text.last().is_some_and(|&last| last > b' ')
}

/// A string of a few bytes, as most values are. A copy of a fixed length takes it with no branch.
#[derive(Clone, Copy)]
pub struct ShortValue<'a> {
    plain: PlainValue<'a>,
    record: &'a &'a str,
}

impl<'a> ShortValue<'a> {
    /// The characters.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.plain.extent().of(self.record)
    }

    /// The length that `out` would have with this string appended; `None` if `out` would have to grow.
    #[inline(always)]
    pub fn end_in(self, out: &Vec<u8>) -> Option<usize> {
        (out.capacity() - out.len() >= Pair::LEN).then_some(out.len() + self.plain.len)
    }

    /// Appends the bytes.
    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        let end = out.len() + self.plain.len;
        out.extend_from_slice(&self.plain.start.bytes[..Pair::LEN]);
        out.truncate(end);
    }
}

/// The fast path of the walker. These methods check little, and a converter of your own needs none of them.
impl<'a> Cursor<'a> {
    /// Lets the fast path look past the record into `bytes`, which start with it, so that it can read to the very end.
    pub(crate) fn see_past_end(&mut self, bytes: &'a [u8]) {
        // No spelling that starts before a `>` goes past it unchecked.
        if self.visible.as_ptr() == bytes.as_ptr() && !self.visible.is_empty() && self.text.ends_with('>') {
            self.visible = bytes.get(..self.text.len() + LOOKAHEAD_BYTES - 1).unwrap_or(bytes);
        }
    }

    /// The bytes from the offset `at` on; `None` past the record, and too near the end of what is visible.
    #[inline(always)]
    pub fn lookahead(&self, at: usize) -> Option<Lookahead<'a>> {
        // A record with wider offsets is not visible at all, so the casts only spare a check for overflow.
        let at = at as u32 as usize;
        let Some(bytes) = self.visible.get(at..at + LOOKAHEAD_BYTES).and_then(<[u8]>::first_chunk) else {
            std::hint::cold_path();
            return None;
        };
        Some(Lookahead { at, bytes })
    }

    /// For a cursor before the record's start tag: gives that tag, and expects its prefix on the tags that follow.
    #[inline(always)]
    pub fn record_tag(&mut self) -> Option<Lookahead<'a>> {
        let tag = self.lookahead(0).filter(|_| self.options.predict && self.has_room_for(1))?;
        let end = simd::name_end(tag.bytes, 1);
        self.prefix = Extent { start: 1, len: if tag.bytes.get(end) == Some(&b':') && end > 1 { end } else { 0 } };
        // Only the general path checks that a prefix is a name.
        (self.prefix.len == 0 || tag.bytes[1].is_ascii_alphabetic()).then_some(tag)
    }

    /// The name in the [record's tag](Self::record_tag), if it is in ASCII and a usual spelling follows it.
    #[inline(always)]
    pub fn record_name_in(&self, tag: Lookahead<'_>) -> Option<QName<'a>> {
        let (start, end) = (1 + self.prefix.len, simd::name_end(tag.bytes, 1 + self.prefix.len));
        let name = QName { full: self.text.get(1..end)?, local: self.text.get(start..end)? };
        (name.local.starts_with(|first: char| first.is_ascii_alphabetic()) && self.named(tag, end - start)?.is_whole())
            .then_some(name)
    }

    /// If the cursor is inside a start tag: that tag, and the bytes after its name.
    #[inline(always)]
    pub fn entered_tag(&self) -> Option<(StartTag<'a>, Lookahead<'a>)> {
        let len = self.at.wrapping_sub(self.tag_start + 1);
        (self.in_tag && len <= LONGEST_NAME).then_some(())?;
        Some((StartTag { tag: self.lookahead(self.tag_start)?, len }, self.lookahead(self.at)?))
    }

    /// The tag at `at`, or after the white space that is there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tag_from(&self, at: usize) -> Option<Lookahead<'a>> {
        let ahead = self.lookahead(at)?;
        if ahead.bytes[0] == b'<' {
            return Some(ahead);
        }
        self.lookahead(at + simd::blanks_len(ahead.bytes, self.visible, at)?).filter(|tag| tag.bytes[0] == b'<')
    }

    /// Whether an end tag is plainly next.
    #[inline]
    pub fn is_before_end_tag(&self) -> bool {
        self.tag_from(self.at).is_some_and(Lookahead::is_end)
    }

    /// The local name of `tag` and what follows it, if it has the prefix that is expected.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn local_name<'t>(&self, tag: Lookahead<'t>) -> Option<&'t [u8; Pair::LEN]> {
        let Extent { start, len } = self.prefix;
        if len > 0 {
            let prefix = Pair::new(simd::window(self.text.as_bytes(), start)?);
            (len <= LONGEST_NAME && Pair::new(tag.after(0)).same_len(prefix) >= len).then_some(())?;
        }
        Some(tag.after(len))
    }

    /// The start tag at `tag`, given that its [local name](Self::local_name) has `len` bytes.
    #[inline(always)]
    pub fn named<'t>(&self, tag: Lookahead<'t>, len: usize) -> Option<StartTag<'t>> {
        Some(StartTag { tag, len: self.prefix.len + len }).filter(|name| name.len <= LONGEST_NAME)
    }

    /// The value of the attribute at `ahead`, whose name has `len` bytes, and what follows its quotes.
    #[inline(always)]
    pub fn quoted(&self, ahead: Lookahead<'_>, len: usize) -> Option<(PlainValue<'a>, Lookahead<'a>)> {
        let (quote, at) = ahead.opening_quote(len)?;
        let start = self.lookahead(at)?;
        // With a constant for the quote, the search has nothing to prepare.
        let len = match quote {
            b'"' => simd::quoted_len(start.bytes, self.visible, at, b'"'),
            _ => simd::quoted_len(start.bytes, self.visible, at, b'\''),
        }?;
        Some((PlainValue { start, len }, self.lookahead(at + len + 1)?))
    }

    /// The plain text at `at`, and the end of the end tag of `name` after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text_and_end(&self, at: usize, name: StartTag<'_>) -> Option<(PlainValue<'a>, usize)> {
        let start = self.lookahead(at)?;
        let len = simd::plain_text_len(start.bytes, self.visible, at)?;
        Some((PlainValue { start, len }, self.lookahead(at + len)?.end_tag(name)?))
    }

    /// The start of the value at `at`, as far as it needs no decoding. The next bytes tell whether the value ends
    /// there.
    #[inline(always)]
    pub fn plain(&self, at: usize, closer: &ValueEnd) -> Option<PlainValue<'a>> {
        let start = self.lookahead(at)?;
        Some(PlainValue { start, len: simd::closed_len(start.bytes, self.visible, start.at, closer)? })
    }

    /// The text at `extent`; `None` if it reaches past the record.
    #[inline(always)]
    pub fn text_at(&self, extent: Extent) -> Option<&'a str> {
        self.text.get(extent.start..extent.end())
    }

    /// The end of `tag`, if it is the end tag of `name` with the prefix that is expected.
    #[inline]
    pub fn end_tag_of(&self, tag: Lookahead<'_>, name: &Literal) -> Option<usize> {
        let local = self.local_name(self.lookahead(tag.at + 1)?)?;
        (tag.bytes.starts_with(b"</") && name.starts(local) && local[name.len()] == b'>')
            .then(|| tag.at + self.prefix.len + name.len() + 3)
    }

    /// The prefix, with its colon, that the next tag is expected to have.
    #[inline]
    pub fn expected_prefix(&self) -> &'a str {
        self.prefix.of(self.text)
    }

    /// Remembers the bytes in `range` of the record, to compare later ones with.
    pub fn markup(&self, range: Range<usize>) -> Option<KnownMarkup> {
        KnownMarkup::new(self.text.as_bytes().get(range)?)
    }

    /// Whether `markup` is at `ahead`. It may reach past the record.
    #[inline(always)]
    pub fn has(&self, markup: &KnownMarkup, ahead: Lookahead<'_>) -> bool {
        markup.is_at(ahead, || &self.visible[ahead.at..])
    }

    /// Whether the element that is next may end at the offset `at`: within the record or, if it is the record, with it.
    #[inline(always)]
    pub fn may_end_element_at(&self, at: usize) -> bool {
        if self.open.is_empty() { at == self.text.len() } else { at <= self.text.len() }
    }

    /// Whether the fast path may open so many more levels of elements.
    #[inline(always)]
    pub fn has_room_for(&self, levels: usize) -> bool {
        self.open.len() + levels <= self.fast_depth_limit
    }

    /// The start tag of the innermost element; `None` for the record itself, whose end tag needs a further check.
    #[inline(always)]
    pub fn nested_tag(&self) -> Option<StartTag<'a>> {
        let [_, .., name] = self.open[..] else { return None };
        Some(StartTag { tag: self.lookahead(name.start - 1)?, len: name.len }).filter(|name| name.len <= LONGEST_NAME)
    }

    /// Moves to the offset `at`. The caller has read what is before it.
    #[inline(always)]
    pub fn move_to(&mut self, at: usize) {
        self.at = at;
    }

    /// Opens the element `name`, whose start tag has been read.
    #[inline(always)]
    pub fn open_named(&mut self, name: Extent, empty: bool) {
        self.open.push(name);
        self.empty = empty;
    }

    /// Whether the fast path may read children here: the element is not over, and has room for them.
    #[inline(always)]
    pub fn takes_children(&self) -> bool {
        !self.empty && self.has_room_for(1)
    }

    /// Moves into a start tag, to the end of its `name`. The element does not count as open yet.
    #[inline(always)]
    pub fn enter_tag(&mut self, name: Extent) {
        (self.tag_start, self.at, self.in_tag) = (name.start - 1, name.end(), true);
    }

    /// Whether the cursor is inside a start tag, whose attributes are still to be read.
    #[inline(always)]
    pub fn is_in_tag(&self) -> bool {
        self.in_tag
    }

    /// Gives the name of the start tag that the cursor is inside. From here on, the caller keeps track of that tag.
    #[inline(always)]
    pub fn take_tag(&mut self) -> Extent {
        self.in_tag = false;
        Extent::between(self.tag_start + 1, self.at)
    }

    /// Reads the start tag of `name` from its `<`, whole and with every check.
    #[inline]
    pub fn reread_tag(&mut self, name: Extent) -> Result<(), Fault> {
        self.at = name.start - 1;
        self.token().map(drop)
    }

    /// Expects the prefix of the tag that starts at the cursor on the tags that follow.
    #[inline(always)]
    pub(super) fn learn_prefix(&mut self, name: QName<'_>) {
        let prefix = Extent { start: self.at + 1, len: name.full.len() - name.local.len() };
        if prefix.len != self.prefix.len || (prefix.len > 0 && prefix.of(self.text) != self.expected_prefix()) {
            self.prefix_namespace = 0;
        }
        self.prefix = prefix;
    }
}
