//! The fast lane's spellings, for a caller that has compared a name itself and so knows its length.
//!
//! A [`Spot`] checks the bounds of each look. A [`Sight`] is checked once, and holds a whole tag's name.

use super::{Extent, Plain, Spot};
use crate::xml::{
    Cursor,
    scan::{self, Pair},
};

/// The most bytes of a name, with its prefix, that are compared in one step.
const LONGEST_NAME: usize = Pair::LEN - 1;

/// The text from one place on.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    at: usize,
    bytes: &'a [u8; 2 * Pair::LEN],
}

/// A start tag, up to the end of its name.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a> {
    tag: Sight<'a>,
    len: usize,
}

impl<'a> Sight<'a> {
    #[inline(always)]
    pub fn at(self) -> usize {
        self.at
    }

    /// The bytes that follow the first few. The remainder changes nothing, but spares the index its check.
    #[inline(always)]
    fn after(self, skip: usize) -> &'a [u8; Pair::LEN] {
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

    /// Whether the tag that is here is an end tag.
    #[inline(always)]
    pub fn is_end(self) -> bool {
        self.bytes[1] == b'/'
    }

    /// The end of the end tag of `name`, if that is here.
    #[inline(always)]
    pub fn end_tag(self, name: Named<'_>) -> Option<usize> {
        let is_whole = matches!(self.bytes, [b'<', b'/', ..]) && self.after(name.len)[1] == b'>';
        if is_whole && Pair::new(self.after(1)).same_len(Pair::new(name.tag.after(0))) >= name.len {
            return Some(self.at + name.len + 3);
        }
        None
    }
}

impl Named<'_> {
    #[inline(always)]
    pub fn extent(self) -> Extent {
        Extent { start: self.tag.at + 1, len: self.len }
    }

    /// Whether the tag's name ends where it was expected to.
    #[inline(always)]
    pub fn is_whole(self) -> bool {
        matches!(self.tag.after(self.len)[0], b'>' | b' ' | b'/')
    }

    /// Where its content starts, if the tag has nothing but the name.
    #[inline(always)]
    pub fn content(self) -> Option<usize> {
        (self.tag.after(self.len)[0] == b'>').then_some(self.tag.at + self.len + 2)
    }
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(crate) fn sight(&self, at: usize) -> Option<Sight<'a>> {
        let Some(bytes) = self.text.as_bytes().get(at..at.wrapping_add(2 * Pair::LEN)).and_then(<[u8]>::first_chunk)
        else {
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
    #[inline(always)]
    pub(crate) fn tag_from(&self, at: usize) -> Option<Sight<'a>> {
        let sight = self.sight(at)?;
        if sight.bytes[0] == b'<' {
            return Some(sight);
        }
        self.sight(at + scan::blanks_len(sight.bytes)?).filter(|tag| tag.bytes[0] == b'<')
    }

    /// The local name of `tag` and what follows it, if it has the prefix that is expected.
    #[inline(always)]
    pub(crate) fn local_name(&self, tag: Sight<'a>) -> Option<&'a [u8; Pair::LEN]> {
        let Extent { start, len } = self.prefix;
        if len > 0 {
            let prefix = Pair::new(scan::window(self.text.as_bytes(), start)?);
            (len <= LONGEST_NAME && Pair::new(tag.after(0)).same_len(prefix) >= len).then_some(())?;
        }
        Some(tag.after(len))
    }

    /// `tag`, whose [local name](Self::local_name) has `len` bytes.
    #[inline(always)]
    pub(crate) fn named(&self, tag: Sight<'a>, len: usize) -> Option<Named<'a>> {
        Some(Named { tag, len: self.prefix.len + len }).filter(|name| name.len <= LONGEST_NAME)
    }

    /// The value of the attribute at `sight`, whose name has `len` bytes, and the end of its quotes.
    #[inline(always)]
    pub(crate) fn quoted(&self, sight: Sight<'_>, len: usize) -> Option<(Plain<'a>, usize)> {
        let &[b'=', quote @ (b'"' | b'\''), ..] = sight.after(len) else { return None };
        let at = sight.at + len + 3;
        let start = self.spot_at(at)?;
        let len = scan::plain_value_len(start.rest, quote)?;
        (start.rest.get(len) == Some(&quote)).then_some((Plain { start, len }, at + len + 1))
    }

    /// The plain text at `at`, and the end of the end tag of `name` after it.
    #[inline(always)]
    pub(crate) fn text_and_end(&self, at: usize, name: Named<'_>) -> Option<(Plain<'a>, usize)> {
        let start = self.spot_at(at)?;
        let len = scan::plain_text_len(start.rest)?;
        Some((Plain { start, len }, self.sight(at + len)?.end_tag(name)?))
    }

    #[inline(always)]
    fn spot_at(&self, at: usize) -> Option<Spot<'a>> {
        Some(Spot { text: self.text, rest: self.text.as_bytes().get(at..)? })
    }

    #[inline(always)]
    pub(crate) fn move_to(&mut self, at: usize) {
        self.at = at;
    }

    /// Opens the element `name`, whose start tag has been read.
    #[inline(always)]
    pub(crate) fn open_named(&mut self, name: Named<'_>, empty: bool) {
        self.open.push(name.extent());
        self.empty = empty;
    }

    /// Closes the innermost element, whose end tag has been read.
    #[inline(always)]
    pub(crate) fn close_named(&mut self) {
        self.close();
    }
}
