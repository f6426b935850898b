//! Cuts a file into chunks of whole records.
//!
//! Between records every token is read. Inside one, only the record's own name is searched for. That
//! one step gives threads inside a file, bounded memory, and recovery from an ill-formed record.

mod ancestors;
mod buffer;
mod carried;
mod following;
mod input;
mod non_elements;
mod scanner;
mod splitter;
mod surroundings;
mod unclosed;

use std::{borrow::Cow, mem, ops::Range, sync::Arc};

use memchr::memmem::Finder;
use xsdgen_plan::Name;

use self::carried::Carried;
use self::input::Source;
use self::scanner::Scanner;
use self::surroundings::{Passed, RecordTag, Surroundings};
pub use self::{buffer::Gaps, splitter::Splitter};
use crate::chunk::{MAX_DRAWN_BYTES, MAX_RECORDS, Piece};
use crate::doctype::Prolog;
use crate::doctype::entities::Entities;
use crate::error::{Position, excerpt};
use crate::matcher::Match;
use crate::path::Progress;
use crate::scope::Kept;
use crate::{Chunk, FileError, Matcher, QName, ReadOptions, Scope, Span, Surplus, namespace_or_stand_in, simd, syntax};

/// The DOCTYPE may add this many bytes to a file, and [`GROWTH`] times the file's own size.
const ALLOWANCE: u64 = 16 << 20;
const GROWTH: u64 = 100;

/// An element that is open around the records.
struct Open {
    line: u64,
    records_before: u64,
    undeclared_before: u64,
    /// For a root that the schema does not know, what to say if its children are mostly unknown too.
    wrong_root: Option<FileError>,
    /// How to name it in the report if it ends without a record, when it looked meant to be read.
    suspect: Option<String>,
    /// How far the matcher's paths have come, with the children so far.
    progress: Progress,
}

/// All the state of a [`Splitter`]. Its methods are for any [`Source`].
struct Cutter<S: ?Sized> {
    matcher: Matcher,
    options: ReadOptions,
    at: usize,
    /// The size in bytes at which the current chunk is full.
    full: usize,
    scope: Arc<Scope>,
    open: Vec<Open>,
    /// Finds the name of the last record, which is nearly always that of the next.
    finder: Finder<'static>,
    /// The kind of the last record, as long as a tag that has its name and declares nothing is sure to start another.
    repeating_kind: Option<usize>,
    xmlns: Finder<'static>,
    /// The bytes so far of the text that is being passed.
    text_len: usize,
    pieces: Vec<Piece>,
    /// Set if what stands around the records is rescued.
    surroundings: Option<Surroundings>,
    carried: Carried,
    /// What counts against [`MAX_DRAWN_BYTES`] in this chunk.
    drawn: usize,
    /// The bytes that entities and defaults have added to the file.
    grown: u64,
    records: u64,
    /// For each kind of record, the number of all records up to its latest.
    latest_of_kind: Vec<u64>,
    /// The kept children of the innermost element that its scope does not have yet.
    newly_kept: Vec<Kept>,
    /// The elements that stood where records do, but were none.
    undeclared: u64,
    /// How far into the file a record's end has been looked for in vain.
    searched_to: u64,
    /// Whether the bytes since the last root, or since the start of the file, have been counted as tolerated.
    has_surplus: bool,
    limit: u64,
    /// What to say if the file ends with no record.
    without_records: Result<(), FileError>,
    has_root: bool,
    done: bool,
    /// What ended the file. It waits until the records before it are handed out.
    damage: Option<FileError>,
    scanner: Scanner<S>,
}

impl<S> Cutter<S> {
    fn new(scanner: Scanner<S>, matcher: &Matcher, options: &ReadOptions) -> Self {
        let mut matcher = matcher.clone();
        if !options.validate {
            matcher.entities = Arc::new(Entities::with_standard(&matcher.entities));
        }
        Self {
            scanner,
            options: options.clone(),
            at: 0,
            full: options.chunk_bytes,
            scope: Scope::document(Prolog::new(b"", &matcher.entities)),
            carried: Carried::new(matcher.carried.len()),
            latest_of_kind: vec![0; matcher.kind_count().max(1)],
            newly_kept: Vec::new(),
            matcher,
            open: Vec::new(),
            finder: Finder::new(""),
            repeating_kind: None,
            xmlns: Finder::new("xmlns"),
            text_len: 0,
            pieces: Vec::new(),
            surroundings: None,
            drawn: 0,
            grown: 0,
            records: 0,
            undeclared: 0,
            searched_to: 0,
            has_surplus: false,
            limit: u64::MAX,
            without_records: Err(FileError::Empty),
            has_root: false,
            done: false,
            damage: None,
        }
    }
}

impl Cutter<dyn Source + '_> {
    fn next_chunk(&mut self) -> Option<Result<(Chunk, Gaps), FileError>> {
        if self.done || self.records >= self.limit {
            return self.damage.take().map(Err);
        }
        self.drawn = 0;
        self.damage = self.fill_chunk().err();
        self.done |= self.damage.is_some();
        self.full = self.options.chunk_bytes;
        let len = mem::take(&mut self.at);
        let (bytes, gaps) = self.scanner.cut(len);
        let (bytes, pieces, rescues) = (Arc::new(bytes), mem::take(&mut self.pieces), self.surroundings.is_some());
        Some(Ok((Chunk { bytes, pieces, len, drawn: self.drawn, rescues, appended: 0 }, gaps)))
    }

    fn fill_chunk(&mut self) -> Result<(), FileError> {
        self.scanner.buffer.reuse();
        while !self.done && !self.is_full() {
            self.scanner.begin(self.at);
            match *self.scanner.peek(self.at, 2)? {
                [] => self.finish()?,
                [b'<', b'/', ..] => self.end_tag()?,
                [b'<', b'!' | b'?', ..] => self.declaration()?,
                [b'<', ..=b' ', ..] if self.has_root && self.open.is_empty() => self.text()?,
                [b'<', ..] => self.start_tag(false)?,
                _ => self.text()?,
            }
            self.done |= self.records >= self.limit;
        }
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.at >= self.full.max(1) || self.pieces.len() >= MAX_RECORDS || self.drawn >= MAX_DRAWN_BYTES
    }

    /// Moves to `end`, where the current record or piece of markup ends, and checks it against the limits.
    #[inline(always)]
    fn pass(&mut self, end: usize) -> Result<Range<usize>, FileError> {
        self.scanner.check_size(end - self.at)?;
        let growth = self.scope.prolog.growth(self.scanner.bytes(self.at..end));
        self.drawn += growth;
        self.grown += growth as u64;
        let limit = ALLOWANCE + GROWTH * self.scanner.passed(end);
        if self.grown > limit {
            return Err(self.scanner.limit("bytes of entity expansion in this file", limit));
        }
        self.text_len = 0;
        Ok(mem::replace(&mut self.at, end)..end)
    }

    /// Rescues the bytes in `range`, which have just been passed outside the records.
    fn rescue(&mut self, passed: Passed, range: Range<usize>) {
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.add(passed, self.scanner.bytes(range), &self.scope, &mut self.pieces);
        }
    }

    #[inline(always)]
    fn span(&mut self, range: Range<usize>) -> Span {
        self.drawn += self.scope.tag_bytes + self.carried.bytes();
        let Position { line, column } = self.scanner.position();
        let (encoding, scope) = (self.scanner.input.encoding.name(), Arc::clone(&self.scope));
        Span {
            range,
            line,
            column,
            encoding,
            kind: 0,
            ordinal: self.records,
            scope,
            carried: self.carried.values.clone(),
            progress: None,
        }
    }

    /// `is_long` says that the element is known to be too long for [`Match::IfSmall`].
    fn start_tag(&mut self, is_long: bool) -> Result<(), FileError> {
        let end = self.scanner.tag_end(self.at)?;
        let tag = self.scanner.bytes(self.at + 1..end);
        let (content, empty) = match tag {
            [content @ .., b'/', b'>'] => (content, true),
            [content @ .., b'>'] | content => (content, false),
        };
        let (name_len, attlists) = (simd::loose_name_end(content, 0), &self.scope.prolog.attlists);
        let declares = self.xmlns.find(content).is_some() || !attlists.is_empty() && attlists.has(&content[..name_len]);
        if let Some(kind) = self.repeating_kind.take()
            && !declares
            && content[..name_len] == *self.finder.needle()
            && content.get(name_len).is_none_or(|&next| syntax::is_blank(next))
            && self.surroundings.as_mut().is_none_or(Surroundings::add_record_like_last)
        {
            (self.repeating_kind, self.has_surplus) = (Some(kind), false);
            return self.record(kind, end, empty, Progress::default());
        }
        let content = str::from_utf8(content).map_or_else(|_| String::from_utf8_lossy(content), Cow::Borrowed);
        let name = QName::new(content.split([' ', '\t', '\r', '\n']).next().unwrap_or_default());
        if !syntax::is_name(name.full) || name.full.contains(char::REPLACEMENT_CHARACTER) {
            let detail = format!("'<{}' does not start a tag", excerpt(name.full).escape_debug());
            return self.misplaced(self.at + 1, detail);
        }
        self.has_surplus = false;
        self.check_for_web_page(name.local.as_bytes())?;
        let enter = || self.scope.child(&content, name.full.len());
        let declaring = declares.then(enter);
        let uri = declaring.as_ref().unwrap_or(&self.scope).namespace(name.prefix()).unwrap_or_default();
        let is_xinclude = self.matcher.is_xinclude(name.local, uri);
        let namespace = if self.options.ignore_namespaces { "" } else { uri };
        let expanded = || Name { local: excerpt(name.local).into(), namespace: excerpt(namespace).into() };

        let progress = match &self.matcher.followed[..] {
            [] => Progress::default(),
            paths => {
                let parent = self.open.last_mut().map(|parent| &mut parent.progress);
                following::follow(paths, parent, (name.local, namespace), enter)
            }
        };
        let matched = match is_xinclude {
            true => Match::XInclude,
            false if is_long => Match::Surrounding,
            false => self.matcher.classify(&self.scope, name.local, namespace, &progress),
        };
        if let (&Match::Record(kind), Some(surroundings)) = (&matched, &mut self.surroundings) {
            let (table, namespace) = (self.matcher.table(kind), namespace_or_stand_in(name, uri));
            let declarations = declaring.as_ref().map_or(&[][..], Scope::declarations);
            surroundings.add_record(&RecordTag { table, name, namespace, declarations }, &mut self.pieces);
        }
        let mut wrong_root = None;
        let suspect = match matched {
            Match::Record(_)
            | Match::Undeclared
            | Match::IfSmall
            | Match::Kept
            | Match::KeptRecord(_)
            | Match::XInclude => {
                if self.finder.needle() != name.full.as_bytes() {
                    self.finder = Finder::new(name.full).into_owned();
                }
                return match matched {
                    Match::Record(kind) => {
                        self.repeating_kind = (!declares && self.matcher.followed.is_empty()).then_some(kind);
                        self.share_kept();
                        self.record(kind, end, empty, progress)
                    }
                    Match::KeptRecord(kind) => self.keep_record(name.local.to_owned(), kind, end, empty, progress),
                    Match::IfSmall => self.record_if_small(end, empty),
                    Match::Kept => self.keep(name.local.to_owned(), end, empty),
                    Match::XInclude => self.xinclude(&enter(), end, empty),
                    _ => self.undeclared(self.scope.path(name.local), end, empty),
                };
            }
            _ if self.open.is_empty() => {
                wrong_root = self.matcher.check_root(&expanded()).err();
                let suspect = wrong_root.is_some().then(|| expanded().to_string());
                if !mem::replace(&mut self.has_root, true) {
                    self.without_records = self.matcher.check_root(&expanded());
                }
                suspect.or_else(|| self.matcher.when_absent.clone())
            }
            Match::ForeignNamespace => Some(self.scope.path(&expanded().to_string())),
            Match::Surrounding => None,
        };
        let (mut scope, is_closed) = (declaring.unwrap_or_else(enter), tag.ends_with(b">"));
        if !is_closed {
            return Err(self.scanner.ill_formed(format!("the tag <{} is not closed", excerpt(scope.name().full))));
        }
        scope.progress = progress;
        if self.share_kept() {
            scope.move_below(&self.scope);
        }
        self.carry(&scope, end, empty)?;
        let range = self.pass(end)?;
        self.rescue(Passed::StartTag, range);
        self.enter(scope, suspect, wrong_root)?;
        if empty { self.leave(end..end) } else { Ok(()) }
    }

    /// Fails if `root`, the name in a start tag or in a DOCTYPE, shows the file to be a web page that is not wanted.
    fn check_for_web_page(&self, root: &[u8]) -> Result<(), FileError> {
        let is_first = !self.has_root && self.records == 0;
        if self.matcher.refuses_web_pages && is_first && root.eq_ignore_ascii_case(b"html") {
            return Err(FileError::WebPage);
        }
        Ok(())
    }

    /// Passes the element whose start tag ends at `tag_end`, and which is no record.
    fn element(&mut self, tag_end: usize, empty: bool) -> Result<Span, FileError> {
        let end = if empty { Ok(tag_end) } else { self.scanner.element_end(&self.finder, tag_end) };
        let span = self.pass_element(end)?;
        self.rescue(Passed::Element, span.range.clone());
        Ok(span)
    }

    /// Passes an element, given the outcome of the search for its end.
    #[inline(always)]
    fn pass_element(&mut self, end: Result<usize, FileError>) -> Result<Span, FileError> {
        let range = match end {
            Err(FileError::Truncated { inside, .. }) if self.ends_with_root() => {
                let detail = format!("{inside} is never closed; it lacks its end tag, or a '-->', ']]>' or '?>'");
                return Err(self.scanner.ill_formed(detail));
            }
            end => self.pass(end?)?,
        };
        Ok(self.span(range))
    }

    /// Whether the last tag that was read is the root's end tag, which a truncated file would lack.
    fn ends_with_root(&self) -> bool {
        let bytes = self.scanner.rest().trim_ascii_end();
        self.scope.elements().last().is_some_and(|root| bytes.ends_with(format!("</{}>", root.name()).as_bytes()))
    }

    fn record(&mut self, kind: usize, tag_end: usize, empty: bool, progress: Progress) -> Result<(), FileError> {
        if let Some(limit) = self.options.max_records.filter(|&limit| self.records >= limit) {
            return Err(self.scanner.limit("records (ReadOptions::max_records)", limit));
        }
        let end = if empty { Ok(tag_end) } else { self.record_end(kind, tag_end) };
        let mut span = self.pass_element(end)?;
        let progress = (!progress.is_empty()).then(|| self.shared_progress(progress));
        (span.kind, span.progress) = (kind, progress);
        self.pieces.push(Piece::Record(span));
        self.records += 1;
        self.latest_of_kind[kind] = self.records;
        Ok(())
    }

    /// The progress of the record before, if that equals `progress` as it nearly always does.
    fn shared_progress(&self, progress: Progress) -> Arc<Progress> {
        match self.pieces.last() {
            Some(Piece::Record(Span { progress: Some(last), .. })) if **last == progress => Arc::clone(last),
            _ => Arc::new(progress),
        }
    }

    fn undeclared(&mut self, path: String, tag_end: usize, empty: bool) -> Result<(), FileError> {
        let span = self.element(tag_end, empty)?;
        self.pieces.push(Piece::Undeclared { path, span });
        self.undeclared += 1;
        Ok(())
    }

    fn enter(&mut self, scope: Scope, suspect: Option<String>, wrong_root: Option<FileError>) -> Result<(), FileError> {
        if scope.depth > self.options.depth_limit() {
            return Err(self
                .scanner
                .limit("levels of elements (ReadOptions::max_depth)", self.options.depth_limit() as u64));
        }
        if let Some((what, limit)) = scope.passed_limit() {
            return Err(self.scanner.limit(what, limit as u64));
        }
        let (line, records_before, undeclared_before) = (self.scanner.line(), self.records, self.undeclared);
        let progress = scope.progress.clone();
        self.open.push(Open { line, records_before, undeclared_before, wrong_root, suspect, progress });
        self.scope = Arc::new(scope);
        self.outline(|scope| Piece::Start(Arc::clone(scope)));
        Ok(())
    }

    fn leave(&mut self, end_tag: Range<usize>) -> Result<(), FileError> {
        self.repeating_kind = None;
        self.rescue(Passed::EndTag, end_tag);
        let (Some(left), Some(parent)) = (self.open.pop(), self.scope.parent().cloned()) else { return Ok(()) };
        self.outline(|_| Piece::End);
        self.carried.leave(self.scope.depth, self.records > left.records_before);
        self.scope = parent;
        self.newly_kept.clear();
        match (self.records - left.records_before, left.wrong_root) {
            (0, _) => self.pieces.extend(left.suspect.map(|path| Piece::PassedOver { path })),
            // The few that look like records are another format's namesakes, and would pass for the whole file.
            (records, Some(wrong_root)) if records <= self.undeclared - left.undeclared_before => {
                return Err(wrong_root);
            }
            _ => {}
        }
        Ok(())
    }

    fn end_tag(&mut self) -> Result<(), FileError> {
        let end = self.scanner.tag_end(self.at)?;
        let tag = self.scanner.bytes(self.at + 2..end);
        let expected = self.scope.name().full;
        if self.open.is_empty() || tag.strip_suffix(b">").map(<[u8]>::trim_ascii_end) != Some(expected.as_bytes()) {
            let found = excerpt(&self.scanner.text(self.at..end));
            let detail = match self.open.last() {
                Some(open) => format!("found {found}, but <{expected}> from line {} is open", open.line),
                None => format!("found {found}, but no element is open"),
            };
            return self.misplaced(end, detail);
        }
        let range = self.pass(end)?;
        self.leave(range)
    }

    fn finish(&mut self) -> Result<(), FileError> {
        self.done = true;
        if let Some(open) = self.open.last() {
            return Err(FileError::Truncated { inside: format!("<{}>", self.scope.name()), line: open.line });
        }
        if let Some(surroundings) = &mut self.surroundings {
            surroundings.finish(&mut self.pieces);
        }
        self.pieces
            .extend(self.scanner.input.source.has_bytes_after_gzip().then_some(Piece::Tolerated(Surplus::AfterGzip)));
        if self.records > 0 { Ok(()) } else { mem::replace(&mut self.without_records, Ok(())) }
    }
}
