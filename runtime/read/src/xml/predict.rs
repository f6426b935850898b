//! The cursor's fast lane: the bytes that the schema expects next are compared in place.
//!
//! A search for the end of a name makes the processor wait for its result. A comparison with a
//! known name does not, as the next place follows from that name's length. A [`Spot`] runs ahead of
//! the cursor and reports no error, so after a miss the caller goes on with [`Cursor::token`]. It
//! reads whole blocks only, and so also misses in a record's last few bytes.

mod sight;

pub(crate) use self::sight::{Named, Sight};
use super::{
    Cursor, Extent, QName,
    scan::{self, Pair, WIDTH},
};
use crate::Fault;

/// Bytes that are expected.
#[derive(Debug)]
pub(crate) struct Literal {
    bytes: Pair,
    /// A bit for each of them.
    mask: u32,
    len: u8,
}

impl Literal {
    /// `None` if `text` is too long to be compared in one step.
    pub fn new(text: &str) -> Option<Self> {
        let mut bytes = [0; Pair::LEN];
        bytes[..Pair::LEN - 1].get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self { bytes: Pair::new(&bytes), mask: (1 << text.len()) - 1, len: text.len() as u8 })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        // The remainder changes nothing, but spares each index into a block its check.
        usize::from(self.len) % Pair::LEN
    }
}

/// The text at one place, to compare with several literals.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a>(&'a [u8; Pair::LEN]);

impl Probe<'_> {
    #[inline(always)]
    pub fn starts_with(self, literal: &Literal) -> bool {
        Pair::new(self.0).different_bits(literal.bytes) & literal.mask == 0
    }

    /// Whether `name` stands here as the whole name of a tag.
    #[inline(always)]
    pub fn is_tag(self, name: &Literal) -> bool {
        self.starts_with(name) && matches!(self.0[name.len()], b'>' | b' ' | b'/')
    }
}

/// A text or an attribute's value that needs no decoding.
#[derive(Debug, Clone, Copy)]
pub struct Plain<'a> {
    start: Spot<'a>,
    len: usize,
}

impl<'a> Plain<'a> {
    /// The characters.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        &self.start.text[self.start.at()..][..self.len]
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len
    }

    /// Whether it is not empty, and has no white space at either end.
    #[inline(always)]
    pub(crate) fn is_trimmed(self) -> bool {
        let is_solid = |at| self.start.rest.get(at).is_some_and(|&byte| byte > b' ');
        is_solid(self.len.wrapping_sub(1)) && is_solid(0)
    }

    /// Appends the bytes. Most values are short, and a copy of a fixed length takes no branch.
    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        match self.start.rest.first_chunk::<{ 2 * WIDTH }>() {
            Some(padded) if self.len <= padded.len() => {
                let end = out.len() + self.len;
                out.extend_from_slice(padded);
                out.truncate(end);
            }
            _ => out.extend_from_slice(&self.start.rest[..self.len]),
        }
    }
}

/// A place in the record. It is kept apart from the cursor so that it can stay in registers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spot<'a> {
    text: &'a str,
    rest: &'a [u8],
}

impl<'a> Spot<'a> {
    #[inline(always)]
    fn at(self) -> usize {
        self.text.len() - self.rest.len()
    }

    #[inline(always)]
    fn bytes<const LEN: usize>(self) -> Option<&'a [u8; LEN]> {
        self.rest.first_chunk()
    }

    #[inline(always)]
    pub fn probe(self) -> Option<Probe<'a>> {
        self.bytes().map(Probe)
    }

    /// Passes bytes that are known to be there.
    #[inline(always)]
    pub fn after(self, len: usize) -> Self {
        Self { rest: &self.rest[len..], ..self }
    }

    /// Passes the end of a start tag, and says whether the tag closes itself.
    #[inline(always)]
    pub fn tag_end(self) -> Option<(Self, bool)> {
        match self.bytes()? {
            [b'>', _, _] => Some((self.after(1), false)),
            [b'/', b'>', _] => Some((self.after(2), true)),
            [b' ', b'/', b'>'] => Some((self.after(3), true)),
            _ => None,
        }
    }

    /// Passes a value in quotes.
    #[inline(always)]
    pub fn quoted(self) -> Option<(Self, Plain<'a>)> {
        let quote = *self.rest.first().filter(|&&quote| quote == b'"' || quote == b'\'')?;
        let start = self.after(1);
        let len = scan::plain_value_len(start.rest, quote)?;
        (start.rest.get(len) == Some(&quote)).then(|| (start.after(len + 1), Plain { start, len }))
    }

    /// Passes plain text and the end tag of `name`.
    #[inline(always)]
    pub fn text_and_end(self, name: Extent) -> Option<(Self, Plain<'a>)> {
        let len = scan::plain_text_len(self.rest)?;
        Some((self.after(len).end_tag(name)?, Plain { start: self, len }))
    }

    /// Passes the end tag of `name`.
    #[inline(always)]
    pub fn end_tag(self, name: Extent) -> Option<Self> {
        let [b'<', b'/', found @ ..] = self.bytes::<{ 2 + Pair::LEN }>()? else { return None };
        let is_whole = found.get(name.len) == Some(&b'>');
        (is_whole && self.repeats(found, name)?).then(|| self.after(name.len + 3))
    }

    /// Whether `found` begins with the text at `earlier`.
    #[inline(always)]
    fn repeats(self, found: &[u8; Pair::LEN], earlier: Extent) -> Option<bool> {
        Some(Pair::new(found).same_len(Pair::new(scan::window(self.text.as_bytes(), earlier.start)?)) >= earlier.len)
    }

    /// Passes white space up to a `<`, and says whether an end tag starts there.
    #[inline(always)]
    pub fn next_tag(self) -> Option<(Self, bool)> {
        let tag = match self.bytes()? {
            [b'<', next, _] => return Some((self, *next == b'/')),
            [b'\n', b'<', next] => return Some((self.after(1), *next == b'/')),
            _ => self.after(scan::blanks_len(self.rest)?),
        };
        let [b'<', next] = tag.bytes()? else { return None };
        Some((tag, *next == b'/'))
    }

    /// Passes the `<` that is here, and `prefix` after it.
    #[inline(always)]
    pub fn local_name(self, prefix: Extent) -> Option<Self> {
        let name = self.after(1);
        (prefix.len == 0 || self.repeats(name.bytes()?, prefix)?).then(|| name.after(prefix.len))
    }

    /// The name of the tag that starts here and whose name ends at `end`.
    #[inline(always)]
    pub fn name_up_to(self, end: Self) -> Extent {
        Extent::between(self.at() + 1, end.at())
    }
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(crate) fn spot(&self) -> Spot<'a> {
        Spot { text: self.text, rest: &self.text.as_bytes()[self.at..] }
    }

    #[inline(always)]
    pub(crate) fn go_to(&mut self, spot: Spot<'_>) {
        self.at = spot.at();
    }

    /// Whether the fast lane may read children here: the element is not over, and has room for them.
    #[inline(always)]
    pub(crate) fn takes_children(&self) -> bool {
        !self.empty && self.open.len() < self.lane_depth_limit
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

    /// Opens the element `name`, whose start tag the fast lane has read up to `content`.
    #[inline(always)]
    pub(crate) fn open_element(&mut self, name: Extent, content: Spot<'_>, empty: bool) {
        self.open.push(name);
        (self.at, self.empty) = (content.at(), empty);
    }

    /// Closes the innermost element, whose end tag the fast lane has read up to `end`.
    #[inline(always)]
    pub(crate) fn close_element(&mut self, end: Spot<'_>) {
        self.at = end.at();
        self.close();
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
