//! A run of whole records, which can be read on any thread.

mod join;

use std::{borrow::Cow, ops::Range, sync::Arc};

use crate::{
    Counts, Cursor, Doubts, Fault, MAX_VALUE_BYTES, Matcher, ReadOptions, Reason, Rejected, RescueReason, Rescued,
    Scope, counts::count_at, error::Position, path::Progress, rescued, simd,
};

/// The most records in a chunk. A row costs memory in every column, however short its record is.
pub(crate) const MAX_RECORDS: usize = 8192;
/// The most bytes that a chunk's records may gain from outside it: from the DOCTYPE and from the tags around them.
pub(crate) const MAX_DRAWN_BYTES: usize = 16 << 20;

/// Where a record is.
#[derive(Debug, Clone)]
pub struct Span {
    pub(crate) range: Range<usize>,
    /// Which of the matcher's kinds of record it is.
    pub kind: usize,
    /// The line of its start tag.
    pub line: u64,
    pub(crate) column: u64,
    pub(crate) encoding: &'static str,
    /// The number of records before it in its file, which may be an archive.
    pub ordinal: u64,
    /// The element around it.
    pub scope: Arc<Scope>,
    /// The value at each path of [`Matcher::with_carried`], if there are any.
    pub carried: Option<Arc<Vec<Option<String>>>>,
    /// How far the paths of [`Matcher::following`] have come at the record, if there are any.
    pub progress: Option<Arc<Progress>>,
}

impl Span {
    pub(crate) fn position(&self) -> Position {
        Position { line: self.line, column: self.column }
    }
}

#[derive(Clone)]
pub(crate) enum Piece {
    Record(Span),
    /// An element or a text that stands where only records belong.
    Undeclared {
        path: String,
        span: Span,
    },
    /// An element that looked like a record or a document, but was neither.
    PassedOver {
        path: String,
    },
    /// What is rescued of all that stands outside the records.
    Outside(Box<Rescued>),
    /// Something outside the records that could not be rescued.
    LeftOut {
        path: String,
    },
    /// Bytes outside the root, which a lenient reader has passed.
    Tolerated(Surplus),
    /// An element starts around the records. This and the next two are there only after [`Matcher::with_outline`].
    Start(Arc<Scope>),
    Text(Range<usize>),
    End,
}

/// Bytes of a file that belong to no document.
#[derive(Debug, Clone, Copy)]
pub enum Surplus {
    /// A banner before the first root.
    BeforeRoot,
    /// Text or an end tag after a root.
    AfterRoot,
    /// Bytes after a gzip stream that start no other.
    AfterGzip,
}

impl Surplus {
    /// What such bytes are counted under.
    pub fn path(self) -> &'static str {
        match self {
            Self::BeforeRoot => "(bytes before the root)",
            Self::AfterRoot => "(bytes after the root)",
            Self::AfterGzip => "(bytes after the gzip stream)",
        }
    }
}

/// One step through a whole document.
#[derive(Debug)]
pub enum Outline<'c> {
    /// A whole record.
    Record(&'c Span),
    /// An element starts outside any record.
    Start(&'c Scope),
    /// Such an element has text that is more than white space: these bytes, as written.
    Text(&'c [u8]),
    /// Such an element ends.
    End,
}

/// Whole records in order: of one file, or of several members of an archive.
pub struct Chunk {
    pub(crate) bytes: Arc<Vec<u8>>,
    pub(crate) pieces: Vec<Piece>,
    /// How many of `bytes` belong to the chunk. The rest is spare memory, which is reused.
    pub(crate) len: usize,
    /// The bytes that its records draw from entities and from the tags around them.
    pub(crate) drawn: usize,
    /// Whether all that its rows do not hold is to be rescued.
    pub(crate) rescues: bool,
    /// How many chunks were [appended](Self::append) to it.
    pub(crate) appended: usize,
}

/// What reading gave, apart from rows.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Tally {
    /// The number of records, rejected or not.
    pub records: u64,
    /// The records that were set aside, in order.
    pub rejected: Vec<Rejected>,
    /// What was skipped, is inexact or was tolerated.
    pub counts: Counts,
    /// If the chunk [rescues](Chunk::rescues): what its rows do not hold, in the order of the file.
    pub rescued: Vec<Rescued>,
    /// The path of the first thing outside the records that could not be rescued. All such are counted as skipped.
    pub first_left_out: Option<String>,
}

impl Tally {
    /// Adds the tally of other records of the same file. Among equals, what is added comes last.
    pub fn merge(&mut self, other: Self) {
        self.records += other.records;
        self.rejected.extend(other.rejected);
        self.rejected.sort_by_key(|rejected| rejected.ordinal);
        self.counts.merge(other.counts);
        self.first_left_out = self.first_left_out.take().or(other.first_left_out);
        self.add_rescued(other.rescued);
    }

    /// Adds what was rescued of some of its records, each piece in its place.
    pub fn add_rescued(&mut self, pieces: Vec<Rescued>) {
        if !pieces.is_empty() {
            self.rescued.extend(pieces);
            rescued::sort(&mut self.rescued);
        }
    }
}

impl Chunk {
    /// Calls `read` for each record that holds only legal characters, with a cursor just inside its
    /// start tag. `read` goes to the record's end; if it fails, it takes back what it has stored, and may be called
    /// for the same record again.
    pub fn read_records<'c>(
        &'c self,
        matcher: &Matcher,
        options: &ReadOptions,
        mut read: impl FnMut(&'c Span, &mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Tally {
        self.read_unentered_records(matcher, options, |span, cursor| {
            cursor.enter_record().and_then(|()| read(span, cursor))
        })
    }

    /// The same with a cursor that is still before the start tag, so that a fast path can read that tag too. Any other
    /// way begins with [`Cursor::enter_record`].
    pub fn read_unentered_records<'c>(
        &'c self,
        matcher: &Matcher,
        options: &ReadOptions,
        mut read: impl FnMut(&'c Span, &mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Tally {
        let mut tally = Tally::default();
        (0..self.pieces()).for_each(|index| self.read_unentered(index, matcher, options, &mut tally, &mut read));
        tally
    }

    /// Whether its reader wants all that the rows do not hold, in [`Tally::rescued`].
    #[inline]
    pub fn rescues(&self) -> bool {
        self.rescues
    }

    /// The number of its pieces: the records, and what stands between them.
    #[inline]
    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// One step of [`read_records`](Self::read_records), which gives at most one record or reject.
    pub fn read_piece<'c>(
        &'c self,
        index: usize,
        matcher: &Matcher,
        options: &ReadOptions,
        tally: &mut Tally,
        mut read: impl FnMut(&'c Span, &mut Cursor<'_>) -> Result<(), Fault>,
    ) {
        let read = |span, cursor: &mut Cursor<'_>| cursor.enter_record().and_then(|()| read(span, cursor));
        self.read_unentered(index, matcher, options, tally, read);
    }

    fn read_unentered<'c>(
        &'c self,
        index: usize,
        matcher: &Matcher,
        options: &ReadOptions,
        tally: &mut Tally,
        mut read: impl FnMut(&'c Span, &mut Cursor<'_>) -> Result<(), Fault>,
    ) {
        match &self.pieces[index] {
            Piece::Record(span) => {
                tally.records += 1;
                let mut read = |cursor: &mut Cursor<'_>| {
                    matcher.check_path(span.kind, &span.scope)?;
                    if options.validate {
                        matcher.validate(&cursor.with_xsi()?)?;
                    }
                    read(span, cursor)
                };
                let counting =
                    |cursor: &mut Cursor<'_>| read(cursor).map(|()| cursor.hand_counts_to(&mut tally.counts));
                if let Err(fault) = self.read_span(span, options, false, counting) {
                    let rejected = self.reject(span, Some(matcher.table(span.kind)), fault);
                    tally.rescued.extend(self.rescues.then(|| Rescued {
                        table: rejected.table.clone(),
                        ordinal: span.ordinal,
                        ..Rescued::new(RescueReason::Rejected, rejected.fault.path())
                    }));
                    tally.rejected.push(rejected);
                }
            }
            Piece::Undeclared { path, span } if options.strict => {
                tally.rejected.push(self.reject(span, None, Fault::new(path, Reason::Undeclared)));
            }
            Piece::Undeclared { path, .. } | Piece::PassedOver { path } => {
                count_at(&mut tally.counts.skipped, path, 1);
            }
            Piece::Outside(rescued) => tally.rescued.push(Rescued::clone(rescued)),
            Piece::LeftOut { path } => {
                count_at(&mut tally.counts.skipped, path, 1);
                tally.first_left_out.get_or_insert_with(|| path.clone());
            }
            Piece::Tolerated(surplus) => {
                count_at(&mut tally.counts.tolerated, surplus.path(), 1);
            }
            Piece::Start(_) | Piece::Text(_) | Piece::End => {}
        }
    }

    /// Where each record is.
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.pieces.iter().filter_map(|piece| if let Piece::Record(span) = piece { Some(span) } else { None })
    }

    /// What is rescued of all that stands outside the records, if the chunk [rescues](Self::rescues).
    pub fn outside(&self) -> impl Iterator<Item = &Rescued> {
        self.pieces.iter().filter_map(|piece| if let Piece::Outside(rescued) = piece { Some(&**rescued) } else { None })
    }

    /// The records and, after [`Matcher::with_outline`], what stands around them.
    pub fn outline(&self) -> impl Iterator<Item = Outline<'_>> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Record(span) => Some(Outline::Record(span)),
            Piece::Start(scope) => Some(Outline::Start(scope)),
            Piece::Text(range) => Some(Outline::Text(&self.bytes[range.clone()])),
            Piece::End => Some(Outline::End),
            _ => None,
        })
    }

    /// Calls `read` for each kept child of `scope`, which is around the record of `record`.
    pub fn read_kept(
        &self,
        scope: &Scope,
        record: &mut Cursor<'_>,
        mut read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        for kept in &scope.kept {
            let counts = Self::read_other(&kept.bytes, kept.position, kept.encoding, scope, record.options, &mut read)?;
            record.counts.get_mut().merge_as(counts, |path| scope.path(&path));
        }
        Ok(())
    }

    /// Drops the records of every other kind.
    pub fn keep_only(&mut self, kind: usize) {
        self.pieces.retain(|piece| !matches!(piece, Piece::Record(span) if span.kind != kind));
    }

    /// The records of the kinds that are `wanted`, and all the rest of the chunk. No bytes are copied.
    pub fn partition(&self, wanted: impl Fn(usize) -> bool) -> [Self; 2] {
        let is_wanted = |piece: &Piece| matches!(piece, Piece::Record(span) if wanted(span.kind));
        let part = |pieces| Self { bytes: Arc::clone(&self.bytes), pieces, ..*self };
        <[_; 2]>::from(self.pieces.iter().cloned().partition(is_wanted)).map(part)
    }

    /// The chunk as up to `count` shorter ones, in order. No bytes are copied.
    pub fn split(&self, count: usize) -> impl Iterator<Item = Self> {
        let part = |pieces: &[Piece]| Self { bytes: Arc::clone(&self.bytes), pieces: pieces.to_vec(), ..*self };
        self.pieces.chunks(self.pieces.len().div_ceil(count).max(1)).map(part)
    }

    /// The bytes of the record at `span`, as they were written.
    pub fn written(&self, span: &Span) -> &[u8] {
        &self.bytes[span.range.clone()]
    }

    /// Sets aside the record at `span`.
    pub fn reject(&self, span: &Span, table: Option<&str>, fault: Fault) -> Rejected {
        let raw = String::from_utf8_lossy(self.written(span)).into_owned();
        Rejected { table: table.map(str::to_owned), line: span.line, ordinal: span.ordinal, raw, fault }
    }

    /// Calls `read` for one record, and gives what it has counted.
    pub fn read_record(
        &self,
        span: &Span,
        options: &ReadOptions,
        read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<Counts, Fault> {
        counted(read, |read| self.read_span(span, options, true, read))
    }

    /// The same for a record of which an earlier reading had `doubts`. The cursor has the same text as then.
    pub fn read_again(
        &self,
        span: &Span,
        options: &ReadOptions,
        doubts: &Doubts,
        read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<Counts, Fault> {
        counted(read, |read| self.read_span(span, options, doubts.is_expanded, read))
    }

    /// A cursor before the record at `span`, unless that has an illegal character. No entity is expanded for it.
    #[inline]
    pub fn peek<'c>(&'c self, span: &'c Span, options: &'c ReadOptions) -> Option<Cursor<'c>> {
        let text = Self::characters(self.written(span), span.position(), span.encoding).ok()?;
        let mut cursor = Cursor::new(text, &span.scope, options);
        cursor.see_past_end(&self.bytes[span.range.start..]);
        Some(cursor)
    }

    /// Unless it `expects_entities`, `read` may be called again after it has met one.
    fn read_span(
        &self,
        span: &Span,
        options: &ReadOptions,
        expects_entities: bool,
        read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (bytes, start) = (&self.bytes[span.range.start..], span.position());
        let written = Self::characters(self.written(span), start, span.encoding)?;
        Self::read_element(written, bytes, start, &span.scope, options, expects_entities, read)
    }

    /// Calls `read` for the element `bytes`, which is no record, and gives what it has counted.
    pub(crate) fn read_other(
        bytes: &[u8],
        start: Position,
        encoding: &'static str,
        scope: &Scope,
        options: &ReadOptions,
        read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<Counts, Fault> {
        let written = Self::characters(bytes, start, encoding)?;
        counted(read, |read| Self::read_element(written, bytes, start, scope, options, true, read))
    }

    /// Calls `read` for the element `written`, with which `bytes` begin.
    fn read_element(
        written: &str,
        bytes: &[u8],
        start: Position,
        scope: &Scope,
        options: &ReadOptions,
        expects_entities: bool,
        mut read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let entities = &scope.prolog.entities;
        let as_written = |at: usize| start.after(&bytes[..at.min(written.len())]);
        // Where none is declared, entities are rare, so a record is searched for them only once one has been met.
        let mut unknown = None;
        if !expects_entities && !entities.has_declared() {
            match Self::read_text(written, bytes, scope, options, &mut read) {
                Err(fault) if matches!(fault.reason(), Reason::UnknownEntity { .. }) => unknown = Some(fault),
                read => return read.map_err(|fault| fault.located(as_written)),
            }
        }
        let in_expansion = |at| start.after(&entities.written_before(written, at));
        match entities.expand(written) {
            Ok(Cow::Borrowed(text)) => {
                Self::read_text(text, bytes, scope, options, &mut read).map_err(|fault| fault.located(as_written))
            }
            Ok(Cow::Owned(text)) => {
                Self::read_text(&text, bytes, scope, options, &mut read).map_err(|fault| fault.located(in_expansion))
            }
            // The cursor's fault has a path, if it is about the same entity.
            Err(reason) => Err(match unknown.filter(|fault| *fault.reason() == reason) {
                Some(fault) => fault.located(as_written),
                None => Fault::new("", reason).at(usize::MAX).located(in_expansion),
            }),
        }
    }

    /// Calls `read` for the element `text`, which may be the start of `bytes`.
    fn read_text(
        text: &str,
        bytes: &[u8],
        scope: &Scope,
        options: &ReadOptions,
        read: &mut impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut may_estimate = true;
        loop {
            let mut cursor = Cursor::new(text, scope, options);
            let is_estimated = may_estimate && cursor.estimate_value_bytes();
            cursor.see_past_end(bytes);
            cursor.is_expanded = text.as_ptr() != bytes.as_ptr();
            match read(&mut cursor) {
                // Only an exact count may reject a record, so it is read again without the fast path.
                Err(_) if is_estimated && cursor.value_bytes() > MAX_VALUE_BYTES => may_estimate = false,
                read => return read,
            }
        }
    }

    fn characters<'b>(bytes: &'b [u8], start: Position, encoding: &'static str) -> Result<&'b str, Fault> {
        let fault = |at: usize, reason: &dyn Fn(u64) -> Reason| {
            let position = start.after(&bytes[..at]);
            Fault::new("", reason(position.line)).at(at).located(|_| position)
        };
        let text = simdutf8::compat::from_utf8(bytes)
            .map_err(|error| fault(error.valid_up_to(), &|line| Reason::BadByte { encoding, line }))?;
        let Some((at, c)) = simd::first_illegal(text) else { return Ok(text) };
        let code = u32::from(c);
        Err(fault(at, &|line| {
            Reason::ill_formed(format_args!("U+{code:04X} on line {line} is not a character of XML"))
        }))
    }
}

/// Gives what `read` counts, when `attempt` has called it just inside the start tag.
fn counted(
    mut read: impl FnMut(&mut Cursor<'_>) -> Result<(), Fault>,
    attempt: impl FnOnce(&mut dyn FnMut(&mut Cursor<'_>) -> Result<(), Fault>) -> Result<(), Fault>,
) -> Result<Counts, Fault> {
    let mut counts = Counts::default();
    attempt(&mut |cursor| {
        cursor.enter_record().and_then(|()| read(cursor)).map(|()| cursor.hand_counts_to(&mut counts))
    })?;
    Ok(counts)
}
