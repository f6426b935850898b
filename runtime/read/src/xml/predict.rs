//! The cursor's fast lane: the bytes that the schema expects next are compared in place.
//!
//! A search for the end of a name makes the processor wait for its result. A comparison with a
//! known name does not, as the next place follows from that name's length. A [`Sight`] runs ahead of
//! the cursor and reports no error, so after a miss the caller goes on with [`Cursor::token`].

use std::ops::Range;

use super::{
    Cursor, Extent, QName,
    scan::{self, Closer, Pair, SIGHT_BYTES},
    sight::{LONGEST_NAME, Literal, Markup, Named, Sight},
};
use crate::Fault;

/// A text or an attribute's value that needs no decoding.
#[derive(Clone, Copy)]
pub(crate) struct Plain<'a> {
    start: Sight<'a>,
    len: usize,
}

impl<'a> Plain<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn extent(self) -> Extent {
        Extent { start: self.start.at, len: self.len }
    }

    /// Its value, if it is a few digits and no more.
    #[inline(always)]
    pub fn digits(self) -> Option<u64> {
        let digit = |byte: &u8| char::from(*byte).to_digit(10).map(u64::from);
        let digits = self.start.bytes[..u64::MAX.ilog10() as usize].get(..self.len).filter(|it| !it.is_empty())?;
        digits.iter().try_fold(0, |value, byte| Some(10 * value + digit(byte)?))
    }

    /// `None` unless it is short and [trimmed](is_trimmed).
    #[inline(always)]
    pub fn short(self, cursor: &'a Cursor<'a>) -> Option<Short<'a>> {
        is_trimmed(self.start.bytes[..Pair::LEN].get(..self.len)?)
            .then_some(Short { plain: self, record: &cursor.text })
    }
}

/// Whether `text` is not empty, and has no white space at either end.
#[inline(always)]
pub(crate) fn is_trimmed(text: &[u8]) -> bool {
    text.first().is_some_and(|&first| first > b' ') && text.last().is_some_and(|&last| last > b' ')
}

/// A string of a few bytes, as most values are. A copy of a fixed length takes it with no branch.
#[derive(Clone, Copy)]
pub struct Short<'a> {
    plain: Plain<'a>,
    record: &'a &'a str,
}

impl<'a> Short<'a> {
    /// The characters.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.plain.extent().of(self.record)
    }

    /// The length that `out` would have with it, unless `out` would have to grow.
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

impl<'a> Cursor<'a> {
    /// Lets the fast lane go on to the record's end, if that is the start of `bytes` and others follow it.
    pub(super) fn see_past_end(&mut self, bytes: &'a [u8]) {
        // No spelling that starts before a `>` goes past it unchecked.
        if self.in_sight.as_ptr() == bytes.as_ptr() && !self.in_sight.is_empty() && self.text.ends_with('>') {
            self.in_sight = bytes.get(..self.text.len() + SIGHT_BYTES - 1).unwrap_or(bytes);
        }
    }

    /// `None` past the record, and too near the end of what can be seen.
    #[inline(always)]
    pub(crate) fn sight(&self, at: usize) -> Option<Sight<'a>> {
        // Nothing is in sight of a longer record, so this changes nothing but spares a check for overflow.
        let at = at as u32 as usize;
        let Some(bytes) = self.in_sight.get(at..at + SIGHT_BYTES).and_then(<[u8]>::first_chunk) else {
            std::hint::cold_path();
            return None;
        };
        Some(Sight { at, bytes })
    }

    /// The start tag inside which the fast lane has left the cursor, if it has, and the rest of that tag.
    #[inline(always)]
    pub(crate) fn entered_tag(&self) -> Option<(Named<'a>, Sight<'a>)> {
        let len = self.at.wrapping_sub(self.tag_start + 1);
        (self.in_tag && len <= LONGEST_NAME).then_some(())?;
        Some((Named { tag: self.sight(self.tag_start)?, len }, self.sight(self.at)?))
    }

    /// The tag at `at`, or after the white space that is there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn tag_from(&self, at: usize) -> Option<Sight<'a>> {
        let sight = self.sight(at)?;
        if sight.bytes[0] == b'<' {
            return Some(sight);
        }
        self.sight(at + scan::blanks_len(sight.bytes, self.in_sight, at)?).filter(|tag| tag.bytes[0] == b'<')
    }

    /// Whether an end tag is plainly next.
    pub(crate) fn is_before_end_tag(&self) -> bool {
        self.tag_from(self.at).is_some_and(Sight::is_end)
    }

    /// The local name of `tag` and what follows it, if it has the prefix that is expected.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn local_name<'t>(&self, tag: Sight<'t>) -> Option<&'t [u8; Pair::LEN]> {
        let Extent { start, len } = self.prefix;
        if len > 0 {
            let prefix = Pair::new(scan::window(self.text.as_bytes(), start)?);
            (len <= LONGEST_NAME && Pair::new(tag.after(0)).same_len(prefix) >= len).then_some(())?;
        }
        Some(tag.after(len))
    }

    /// `tag`, whose [local name](Self::local_name) has `len` bytes.
    #[inline(always)]
    pub(crate) fn named<'t>(&self, tag: Sight<'t>, len: usize) -> Option<Named<'t>> {
        Some(Named { tag, len: self.prefix.len + len }).filter(|name| name.len <= LONGEST_NAME)
    }

    /// The value of the attribute at `sight`, whose name has `len` bytes, and what follows its quotes.
    #[inline(always)]
    pub(crate) fn quoted(&self, sight: Sight<'_>, len: usize) -> Option<(Plain<'a>, Sight<'a>)> {
        let (quote, at) = sight.opening_quote(len)?;
        let start = self.sight(at)?;
        // With a constant for the quote, the search has nothing to prepare.
        let len = match quote {
            b'"' => scan::quoted_len(start.bytes, self.in_sight, at, b'"'),
            _ => scan::quoted_len(start.bytes, self.in_sight, at, b'\''),
        }?;
        Some((Plain { start, len }, self.sight(at + len + 1)?))
    }

    /// The plain text at `at`, and the end of the end tag of `name` after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn text_and_end(&self, at: usize, name: Named<'_>) -> Option<(Plain<'a>, usize)> {
        let start = self.sight(at)?;
        let len = scan::plain_text_len(start.bytes, self.in_sight, at)?;
        Some((Plain { start, len }, self.sight(at + len)?.end_tag(name)?))
    }

    /// As much as is plain of the value at `at`. Only what follows can tell whether that is all of it.
    #[inline(always)]
    pub(crate) fn plain(&self, at: usize, closer: &Closer) -> Option<Plain<'a>> {
        let start = self.sight(at)?;
        Some(Plain { start, len: scan::closed_len(start.bytes, self.in_sight, start.at, closer)? })
    }

    /// `None` if that reaches past the record.
    #[inline(always)]
    pub(crate) fn text_at(&self, extent: Extent) -> Option<&'a str> {
        self.text.get(extent.start..extent.end())
    }

    /// The end of `tag`, if it is the end tag of `name` with the prefix that is expected.
    pub(crate) fn end_tag_of(&self, tag: Sight<'_>, name: &Literal) -> Option<usize> {
        let local = self.local_name(self.sight(tag.at + 1)?)?;
        (tag.bytes.starts_with(b"</") && name.starts(local) && local[name.len()] == b'>')
            .then(|| tag.at + self.prefix.len + name.len() + 3)
    }

    pub(crate) fn expected_prefix(&self) -> &'a str {
        self.prefix.of(self.text)
    }

    pub(crate) fn markup(&self, range: Range<usize>) -> Option<Markup> {
        Markup::new(self.text.as_bytes().get(range)?)
    }

    /// Whether `markup` is at `sight`. It may reach past the record.
    #[inline(always)]
    pub(crate) fn has(&self, markup: &Markup, sight: Sight<'_>) -> bool {
        markup.is_at(sight, || &self.in_sight[sight.at..])
    }

    #[inline(always)]
    pub(crate) fn is_within(&self, at: usize) -> bool {
        at <= self.text.len()
    }

    /// Whether the fast lane may open so many more levels of elements.
    #[inline(always)]
    pub(crate) fn has_room_for(&self, levels: usize) -> bool {
        self.open.len() + levels <= self.lane_depth_limit
    }

    /// The start tag of the innermost element, unless that is the record, whose end must also be that of the text.
    #[inline(always)]
    pub(crate) fn nested_tag(&self) -> Option<Named<'a>> {
        let [_, .., name] = self.open[..] else { return None };
        Some(Named { tag: self.sight(name.start - 1)?, len: name.len }).filter(|name| name.len <= LONGEST_NAME)
    }

    #[inline(always)]
    pub(crate) fn move_to(&mut self, at: usize) {
        self.at = at;
    }

    /// Opens the element `name`, whose start tag has been read.
    #[inline(always)]
    pub(crate) fn open_named(&mut self, name: Extent, empty: bool) {
        self.open.push(name);
        self.empty = empty;
    }

    /// Closes the innermost element, whose end tag has been read.
    #[inline(always)]
    pub(crate) fn close_named(&mut self) {
        self.close();
    }

    /// Whether the fast lane may read children here: the element is not over, and has room for them.
    #[inline(always)]
    pub(crate) fn takes_children(&self) -> bool {
        !self.empty && self.has_room_for(1)
    }

    /// Moves into a start tag, to the end of its `name`. The element does not count as open yet.
    #[inline(always)]
    pub(crate) fn enter_tag(&mut self, name: Extent) {
        (self.tag_start, self.at, self.in_tag) = (name.start - 1, name.end(), true);
    }

    /// Whether the cursor is inside a start tag, whose attributes are still to be read.
    #[inline(always)]
    #[doc(hidden)]
    pub fn is_in_tag(&self) -> bool {
        self.in_tag
    }

    /// Gives the name of that tag. From here on, the caller keeps track of it.
    #[inline(always)]
    pub(crate) fn take_tag(&mut self) -> Extent {
        self.in_tag = false;
        Extent::between(self.tag_start + 1, self.at)
    }

    /// Reads the start tag of `name` from its `<`, whole and with every check.
    pub(crate) fn reread_tag(&mut self, name: Extent) -> Result<(), Fault> {
        self.at = name.start - 1;
        self.token().map(drop)
    }

    /// Expects the prefix of the tag that starts at the cursor on the tags that follow.
    #[inline(always)]
    pub(super) fn learn_prefix(&mut self, name: QName<'_>) {
        self.prefix = Extent { start: self.at + 1, len: name.full.len() - name.local.len() };
    }
}
