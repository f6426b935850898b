//! The cursor's fast lane: the bytes that the schema expects next are compared in place.
//!
//! A search for the end of a name makes the processor wait for its result. A comparison with a
//! known name does not, as the next place follows from that name's length. Nothing here reports an
//! error or moves the cursor on a miss, so the caller can always go on with [`Cursor::token`].

use super::{
    Cursor, QName,
    scan::{self, Block, WIDTH},
};
use crate::Fault;

/// A part of the record's text.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Extent {
    pub(super) start: usize,
    pub(super) len: usize,
}

impl Extent {
    #[inline(always)]
    pub(super) fn between(start: usize, end: usize) -> Self {
        Self { start, len: end - start }
    }

    #[inline(always)]
    pub(super) fn end(self) -> usize {
        self.start + self.len
    }

    #[inline(always)]
    pub(super) fn of(self, text: &str) -> &str {
        &text[self.start..self.end()]
    }

    /// The end of the end tag for this name, if that is at `at` and is spelt as usual.
    #[inline(always)]
    pub(super) fn closed_at(self, bytes: &[u8], at: usize) -> Option<usize> {
        let end = at + 2 + self.len;
        let found = bytes.get(end) == Some(&b'>')
            && bytes[at..].starts_with(b"</")
            && scan::same(bytes, self.start, at + 2, self.len);
        found.then_some(end + 1)
    }
}

/// Bytes that are expected.
#[derive(Debug)]
pub(crate) struct Literal {
    head: Block,
    /// A bit for each byte of `head` that is part of the literal.
    mask: u32,
    whole: Box<[u8]>,
}

impl Literal {
    pub fn new(text: &str) -> Self {
        Self { head: Block::at(text.as_bytes(), 0), mask: scan::low_bits(text.len()), whole: text.as_bytes().into() }
    }
}

/// The text at one place, to compare with several literals.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    bytes: &'a [u8],
    at: usize,
    head: Block,
}

impl<'a> Probe<'a> {
    #[inline(always)]
    fn new(bytes: &'a [u8], at: usize) -> Self {
        Self { bytes, at, head: Block::at(bytes, at) }
    }

    /// The end of `name`, if it stands here as a whole name.
    #[inline(always)]
    pub fn name_end(&self, name: &Literal) -> Option<usize> {
        let end = self.at + name.whole.len();
        let found = self.head.equal_bits(name.head) & name.mask == name.mask
            && (name.whole.len() <= WIDTH || self.bytes.get(self.at..end) == Some(&name.whole))
            && matches!(self.bytes.get(end), Some(b'>' | b' ' | b'/' | b'='));
        found.then_some(end)
    }
}

/// A text or an attribute's value that needs no decoding.
#[derive(Debug, Clone, Copy)]
pub struct Plain<'a> {
    record: &'a str,
    extent: Extent,
}

impl<'a> Plain<'a> {
    /// The characters.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.extent.of(self.record)
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.extent.len
    }

    /// Whether it is not empty, and has no white space at either end.
    #[inline(always)]
    pub(crate) fn is_trimmed(self) -> bool {
        let bytes = &self.padded()[..self.extent.len];
        bytes.first().zip(bytes.last()).is_some_and(|(&first, &last)| first.min(last) > b' ')
    }

    /// The bytes, and the rest of the record after them.
    #[inline(always)]
    fn padded(self) -> &'a [u8] {
        &self.record.as_bytes()[self.extent.start..]
    }

    /// Appends the bytes. Most values are short, and a copy of a fixed length takes no branch.
    #[inline(always)]
    pub fn append_to(self, out: &mut Vec<u8>) {
        let (rest, len) = (self.padded(), self.extent.len);
        match rest.first_chunk::<{ 2 * WIDTH }>() {
            Some(padded) if len <= padded.len() => {
                let end = out.len() + len;
                out.extend_from_slice(padded);
                out.truncate(end);
            }
            _ => out.extend_from_slice(&rest[..len]),
        }
    }
}

/// What comes next among an element's children, or inside its start tag.
pub(crate) enum Ahead<'a> {
    /// The end, which the cursor has passed.
    End,
    /// Perhaps a name, after any prefix.
    Name(Probe<'a>),
    Surprise,
}

impl<'a> Cursor<'a> {
    /// Passes white space, and looks at the tag after it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn child_ahead(&mut self) -> Ahead<'a> {
        let bytes = self.text.as_bytes();
        if self.leave_if_empty() {
            return Ahead::End;
        }
        self.at = match bytes.get(self.at..) {
            Some([b'<', ..]) => self.at,
            Some([b'\n', b'<', ..]) => self.at + 1,
            _ => scan::blanks_end(bytes, self.at),
        };
        match bytes.get(self.at..) {
            Some([b'<', b'/', ..]) if self.predicted_end(self.at) => Ahead::End,
            Some([b'<', ..]) if self.prefix.len == 0 => Ahead::Name(Probe::new(bytes, self.at + 1)),
            Some([b'<', ..]) if scan::same(bytes, self.prefix.start, self.at + 1, self.prefix.len) => {
                Ahead::Name(Probe::new(bytes, self.at + 1 + self.prefix.len))
            }
            _ => Ahead::Surprise,
        }
    }

    /// The content and the end of the child ahead, whose name ends at `name_end`, if it has no
    /// attribute and holds only plain text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn simple_child(&self, name_end: usize) -> Option<(Plain<'a>, usize)> {
        let bytes = self.text.as_bytes();
        if bytes.get(name_end) != Some(&b'>') || self.open.len() >= self.depth_limit {
            return None;
        }
        let text_end = scan::plain_text_end(bytes, name_end + 1);
        let end = Extent::between(self.at + 1, name_end).closed_at(bytes, text_end)?;
        Some((Plain { record: self.text, extent: Extent::between(name_end + 1, text_end) }, end))
    }

    /// Goes on at the end of a [simple child](Self::simple_child) or of an [attribute](Self::value).
    #[inline(always)]
    pub(crate) fn pass(&mut self, end: usize) {
        self.at = end;
    }

    /// Opens the child ahead, and stays inside its start tag, at the end of its name.
    #[inline(always)]
    pub(crate) fn enter_tag(&mut self, name_end: usize) -> bool {
        let has_room = self.open.len() < self.depth_limit;
        if has_room {
            self.open.push(Extent::between(self.at + 1, name_end));
            self.forget_attributes();
            (self.tag_start, self.at, self.in_tag) = (self.at, name_end, true);
        }
        has_room
    }

    /// Whether the cursor is inside a start tag, whose attributes are still to be read.
    #[inline(always)]
    pub(crate) fn is_in_tag(&self) -> bool {
        self.in_tag
    }

    /// Looks at the next attribute of the start tag.
    #[inline(always)]
    pub(crate) fn attribute_ahead(&mut self) -> Ahead<'a> {
        let bytes = self.text.as_bytes();
        let (len, empty) = match bytes.get(self.at..) {
            Some([b'>', ..]) => (1, false),
            Some([b'/', b'>', ..]) => (2, true),
            Some([b' ', b'/', b'>', ..]) => (3, true),
            Some([b' ', ..]) => return Ahead::Name(Probe::new(bytes, self.at + 1)),
            _ => return Ahead::Surprise,
        };
        (self.at, self.empty, self.in_tag) = (self.at + len, empty, false);
        Ahead::End
    }

    /// The value and the end of the attribute ahead, whose name ends at `name_end`, if it is plain.
    #[inline(always)]
    pub(crate) fn value(&self, name_end: usize) -> Option<(Plain<'a>, usize)> {
        let bytes = self.text.as_bytes();
        let start = name_end + 2;
        let (end, quote) = match bytes.get(name_end..)? {
            [b'=', b'"', ..] => (scan::plain_value_end(bytes, start, b'"'), b'"'),
            [b'=', b'\'', ..] => (scan::plain_value_end(bytes, start, b'\''), b'\''),
            _ => return None,
        };
        let plain = Plain { record: self.text, extent: Extent::between(start, end) };
        (bytes.get(end) == Some(&quote)).then_some((plain, end + 1))
    }

    /// Reads the start tag that the cursor is inside again, whole and with every check.
    #[inline(never)]
    pub(crate) fn reread_tag(&mut self) -> Result<(), Fault> {
        self.open.pop();
        (self.at, self.in_tag) = (self.tag_start, false);
        self.token().map(drop)
    }

    /// Reads to the end of the element if all that is left in it is plain text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn plain_text(&mut self) -> Option<Plain<'a>> {
        let start = self.at;
        if self.leave_if_empty() {
            return Some(Plain { record: self.text, extent: Extent { start, len: 0 } });
        }
        let end = scan::plain_text_end(self.text.as_bytes(), start);
        let plain = Plain { record: self.text, extent: Extent::between(start, end) };
        (self.options.predict && self.predicted_end(end)).then_some(plain)
    }

    /// Closes the innermost element if its end tag is at `at`, spelt as usual. That of the record
    /// itself must also end the text.
    #[inline(always)]
    pub(super) fn predicted_end(&mut self, at: usize) -> bool {
        let end = self.open.last().and_then(|name| name.closed_at(self.text.as_bytes(), at));
        let end = end.filter(|&end| self.open.len() > 1 || end == self.text.len());
        if let Some(end) = end {
            self.at = end;
            self.close();
        }
        end.is_some()
    }

    /// Expects the prefix of the tag that starts at the cursor on the tags that follow.
    #[inline(always)]
    pub(super) fn learn_prefix(&mut self, name: QName<'_>) {
        self.prefix = Extent { start: self.at + 1, len: name.full.len() - name.local.len() };
    }
}
