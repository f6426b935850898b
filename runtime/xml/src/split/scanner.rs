//! Searches a file for the ends of tags and elements, and reads as much more of it as a search needs, within the
//! limits.

use std::{io, mem, ops::Range};

use memchr::memmem::{self, Finder};

use super::buffer::{Buffer, Gaps};
use super::input::{Input, Source};
use crate::doctype::entities::opaque_brackets;
use crate::error::{Position, excerpt};
use crate::{FileError, ReadOptions, is_blank, simd};

/// Small enough that what is read is still in the cache when it is searched.
const READ_BYTES: usize = 256 << 10;
pub(super) const BOM: &[u8] = "\u{FEFF}".as_bytes();
/// A read that has to be copied out of a loan is this many times shorter, because it only needs to finish one record.
const SEAM_SHARE: usize = 8;
const FIRST_READ_BYTES: usize = 4 << 10;
const LONGEST_OPENER: usize = "<![CDATA[".len();

/// Where the search for an element's end has stopped.
pub(super) enum End {
    At(usize),
    /// At the start of another element of its name.
    Namesake(usize),
}

/// The bytes of the chunk that is being cut. Places in it hold until [`Scanner::cut`].
pub(super) struct Scanner<S: ?Sized> {
    pub buffer: Buffer,
    /// The bytes of all earlier chunks.
    cut_off: u64,
    /// Where the record or token that is being read starts.
    start: usize,
    /// The line and the column of the offset `counted`.
    position: Position,
    counted: usize,
    read_bytes: usize,
    max_record_bytes: usize,
    max_source_bytes: u64,
    pub input: Input<S>,
}

impl<S> Scanner<S> {
    pub fn new(input: Input<S>, options: &ReadOptions) -> Self {
        Self {
            input,
            buffer: Buffer::default(),
            cut_off: 0,
            start: 0,
            position: Position { line: 1, column: 1 },
            counted: 0,
            // A buffer that is much longer than its chunk is not reused.
            read_bytes: (options.chunk_bytes / 2).clamp(64, READ_BYTES),
            max_record_bytes: options.max_record_bytes,
            max_source_bytes: options.max_source_bytes.unwrap_or(u64::MAX),
        }
    }
}

impl Scanner<dyn Source + '_> {
    /// The bytes in `range`, which is not before the current record or token.
    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.buffer.from(range.start)[..range.len()]
    }

    /// All that is read of the current record or token, and after it.
    pub fn rest(&self) -> &[u8] {
        self.buffer.from(self.start)
    }

    /// Where the current record or token would end at `at`, without white space.
    pub fn trimmed(&self, at: usize) -> usize {
        self.start + self.bytes(self.start..at).trim_ascii_end().len()
    }

    pub fn text(&self, range: Range<usize>) -> String {
        String::from_utf8_lossy(self.bytes(range)).into_owned()
    }

    /// The number of bytes in the file before `at`.
    pub fn passed(&self, at: usize) -> u64 {
        self.cut_off + at as u64
    }

    /// Says that a record or token starts at `at`, which is never before the last one.
    pub fn begin(&mut self, at: usize) {
        self.start = at;
    }

    /// The line on which the current record or token starts.
    pub fn line(&mut self) -> u64 {
        self.position().line
    }

    /// Where the current record or token starts.
    #[inline(always)]
    pub fn position(&mut self) -> Position {
        let passed = self.bytes(self.counted..self.start);
        let passed = passed.strip_prefix(BOM).unwrap_or(passed);
        let splits_crlf = passed.last() == Some(&b'\r') && self.rest().starts_with(b"\n");
        self.position = self.position.after(passed);
        self.position.line -= u64::from(splits_crlf);
        self.counted = self.start;
        self.position
    }

    /// Gives away the bytes before `at`, and keeps the rest.
    pub fn cut(&mut self, at: usize) -> (Vec<u8>, Gaps) {
        self.begin(at);
        self.line();
        self.cut_off += at as u64;
        (self.start, self.counted) = (0, 0);
        self.buffer.cut(at)
    }

    /// Reads more, and says whether there was more.
    pub fn fill(&mut self) -> Result<bool, FileError> {
        // A search looks a few bytes past what it finds; the exact size is checked once it is known.
        self.check_size(self.rest().len().saturating_sub(LONGEST_OPENER))?;
        if self.buffer.lent() == 0 {
            let next = self.input.borrow()?;
            self.buffer.renew(next, self.counted).map_err(|_| self.out_of_memory())?;
        }
        let read = if self.buffer.lent() == 0 { self.read()? } else { self.take()? };
        if self.input.unpacked > self.max_source_bytes {
            return Err(self.limit("unpacked bytes (ReadOptions::max_source_bytes)", self.max_source_bytes));
        }
        Ok(read > 0)
    }

    fn read(&mut self) -> Result<usize, FileError> {
        // A small file must not pay for the zeroing of a large buffer.
        let most = self.read_bytes.min(FIRST_READ_BYTES.saturating_add(self.passed(self.buffer.len()) as usize));
        let Ok(room) = self.buffer.room(most) else { return Err(self.out_of_memory()) };
        self.input.read(room).inspect(|&read| self.buffer.grow(read))
    }

    fn take(&mut self) -> Result<usize, FileError> {
        let share = if self.buffer.is_within_loan(self.counted) { 1 } else { SEAM_SHARE };
        let count = self.buffer.lent().min(self.read_bytes / share);
        self.buffer.take(count, self.counted).map_err(|_| self.out_of_memory())?;
        self.input.unpacked += count as u64;
        Ok(count)
    }

    /// The bytes from `at` on: at least `len` of them, unless the file ends first.
    pub fn peek(&mut self, at: usize, len: usize) -> Result<&[u8], FileError> {
        while self.buffer.len() < at + len && self.fill()? {}
        Ok(self.buffer.from(at))
    }

    /// The place of the first match from `from` on, which may be yet to be read. A match is at most `len` bytes long.
    fn find(
        &mut self,
        mut from: usize,
        len: usize,
        search: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<usize, FileError> {
        loop {
            if let Some(at) = (from < self.buffer.len()).then(|| self.buffer.from(from)).and_then(&search) {
                return Ok(from + at);
            }
            from = from.max(self.buffer.len().saturating_sub(len - 1));
            if !self.fill()? {
                return Err(self.truncated());
            }
        }
    }

    /// The end of the text at `at`: the next `<`, or the end of the file.
    pub fn text_end(&mut self, at: usize) -> Result<usize, FileError> {
        match self.find(at, 1, |bytes| memchr::memchr(b'<', bytes)) {
            Err(FileError::Truncated { .. }) => Ok(self.buffer.len()),
            found => found,
        }
    }

    /// The end of the comment, CDATA section or processing instruction at `at`, if one is there.
    pub fn opaque_end(&mut self, at: usize) -> Result<Option<usize>, FileError> {
        let Some((open, close)) = opaque_brackets(self.peek(at, LONGEST_OPENER)?) else { return Ok(None) };
        let found = self.find(at + open.len(), close.len(), |bytes| memmem::find(bytes, close.as_bytes()))?;
        Ok(Some(found + close.len()))
    }

    /// The end of the tag at `at`. No tag holds a second `<`, so one with an unclosed quote or
    /// bracket ends there, and spoils no more than its record.
    pub fn tag_end(&mut self, at: usize) -> Result<usize, FileError> {
        let mut at = at + 1;
        if let Some(close) = simd::tag_close(self.buffer.from(at), 0) {
            return Ok(at + close + 1);
        }
        loop {
            at = self.find(at, 1, |bytes| bytes.iter().position(|byte| matches!(byte, b'<' | b'>' | b'"' | b'\'')))?;
            match self.buffer.from(at)[0] {
                b'<' => return Ok(at),
                b'>' => return Ok(at + 1),
                quote => {
                    at = self.find(at + 1, 1, |bytes| memchr::memchr2(quote, b'<', bytes))?;
                    if self.buffer.from(at)[0] == b'<' {
                        return self.end_of_broken_tag(at, quote);
                    }
                    at += 1;
                }
            }
        }
    }

    /// Where to end a tag that has a `<` at `at`, inside quotes. All that matters is whether it closes
    /// itself, for then no end tag must be searched for.
    fn end_of_broken_tag(&mut self, at: usize, quote: u8) -> Result<usize, FileError> {
        let before = self.trimmed(at);
        if self.bytes(self.start..before).ends_with(b">") {
            return Ok(before);
        }
        let next = self.find(at + 1, 1, |bytes| memchr::memchr2(b'<', b'>', bytes))?;
        let closes_quote = memchr::memchr_iter(quote, self.bytes(at..next)).count() % 2 == 1;
        Ok(if closes_quote && self.buffer.from(next)[0] == b'>' { next + 1 } else { at })
    }

    /// The end of the element named as `name` finds it, whose start tag ends at `from`.
    ///
    /// Only that name and the markup that could hide it are searched for, so no other tag inside
    /// the element needs to be closed.
    pub fn element_end(&mut self, name: &Finder<'_>, from: usize) -> Result<usize, FileError> {
        let (End::At(end) | End::Namesake(end)) = self.search(name, from, usize::MAX)?;
        Ok(end)
    }

    /// As [`element_end`](Self::element_end), but stops at a start tag of that name when `deepest` such elements are open.
    pub fn search(&mut self, name: &Finder<'_>, mut from: usize, deepest: usize) -> Result<End, FileError> {
        let len = name.needle().len();
        let (mut depth, mut found) = (1usize, 0);
        while depth > 0 {
            if found <= from {
                found = self.find(from + 1, len, |bytes| name.find(bytes))?;
            }
            if let Some(opaque) = self.opaque_start(from..found) {
                from = self.opaque_end(opaque)?.unwrap_or(opaque + 2);
                continue;
            }
            let is_whole =
                self.peek(found + len, 1)?.first().is_none_or(|&next| is_blank(next) || b"/><".contains(&next));
            from = match *self.bytes(from..found) {
                [.., b'<', b'/'] if is_whole => {
                    depth -= 1;
                    self.tag_end(found - 2)?
                }
                [.., b'<'] if is_whole && depth == deepest => return Ok(End::Namesake(found - 1)),
                [.., b'<'] if is_whole => {
                    let end = self.tag_end(found - 1)?;
                    depth += usize::from(!self.bytes(found..end).ends_with(b"/>"));
                    end
                }
                _ => found,
            };
        }
        Ok(End::At(from))
    }

    /// As [`element_end`](Self::element_end), if the element has at most `most` bytes. Damage counts as no end, and is met again later.
    pub fn near_element_end(
        &mut self,
        name: &Finder<'_>,
        from: usize,
        most: usize,
    ) -> Result<Option<usize>, FileError> {
        let most = most.min(self.max_record_bytes);
        let limit = mem::replace(&mut self.max_record_bytes, most);
        let end = self.element_end(name, from);
        self.max_record_bytes = limit;
        match end {
            Err(FileError::Limit { .. } | FileError::Truncated { .. }) => Ok(None),
            end => Ok(Some(end?).filter(|end| end - self.start <= most)),
        }
    }

    /// The first `<!` or `<?` in `range`.
    fn opaque_start(&self, range: Range<usize>) -> Option<usize> {
        let bytes = self.bytes(range.clone());
        let mark = memchr::memchr2_iter(b'!', b'?', bytes).find(|&at| bytes[..at].ends_with(b"<"))?;
        Some(range.start + mark - 1)
    }

    pub fn check_size(&mut self, len: usize) -> Result<(), FileError> {
        if len > self.max_record_bytes {
            return Err(
                self.limit("bytes in a record or token (ReadOptions::max_record_bytes)", self.max_record_bytes as u64)
            );
        }
        Ok(())
    }

    pub fn limit(&mut self, what: &'static str, limit: u64) -> FileError {
        FileError::Limit { what, limit, line: self.line() }
    }

    pub fn ill_formed(&mut self, detail: impl Into<String>) -> FileError {
        FileError::IllFormed { line: self.line(), detail: detail.into() }
    }

    /// The file ended inside the current record or token.
    pub fn truncated(&mut self) -> FileError {
        let head = self.text(self.start..self.buffer.len().min(self.start + 200));
        let name = head.split(|c: char| c == '>' || c.is_whitespace()).next().unwrap_or_default();
        FileError::Truncated { inside: format!("{}>", excerpt(name)), line: self.line() }
    }

    fn out_of_memory(&mut self) -> FileError {
        let message = format!(
            "no memory for the record on line {}; ReadOptions::max_record_bytes refuses it sooner",
            self.line()
        );
        FileError::Io { source: io::Error::new(io::ErrorKind::OutOfMemory, message) }
    }
}
