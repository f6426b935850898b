//! Cuts the members of an archive into segments of records, so that small ones share a chunk and a bad one costs only itself.

use std::collections::VecDeque;
use std::mem;

use xsdgen_columns::{Conversion, Document, Source};
use xsdgen_read::FileError;
use xsdgen_read::xml::{Chunk, Splitter};
use xsdgen_unpack::{Bytes, Member, Members};

use crate::inputs::identity::{Fingerprint, Followed};
use crate::inputs::input::Input;
use crate::inputs::members::{MemberChoice, as_told};

/// One file to convert.
#[derive(Clone, Copy)]
pub(crate) struct Task<'j> {
    pub conversion: &'j Conversion,
    /// Whether what the rows do not hold is rescued.
    pub rescues: bool,
    pub member_choice: &'j MemberChoice,
    pub fingerprint: &'j Fingerprint,
    pub input: &'j Input,
    pub source: &'j Source,
    /// Stops after this many records.
    pub limit: u64,
    /// The number of threads that this file can expect to have just now.
    pub threads: &'j (dyn Fn() -> usize + Sync),
}

/// How much of a document is held until it is known to be whole. A longer one is handed on as it comes.
const HELD_BYTES: usize = 32 << 20;
/// The most documents that a segment tells of, with records or bad.
const MOST_DOCUMENTS: usize = 8192;

/// A document that gives no rows.
pub(crate) struct BadMember {
    pub name: String,
    /// The number of records before it.
    pub first: u64,
    pub damage: FileError,
}

/// What is done before a segment is taken, for the sake of a document that is too long to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Checkpoint {
    /// Its records begin here.
    Mark,
    /// It is this segment's first bad member or copy, so all since the mark is taken back.
    Withdraw,
}

/// The next stretch of the input: first as a chunk, then as what that converts to.
pub(crate) struct Segment<T> {
    pub checkpoint: Option<Checkpoint>,
    pub records: Option<T>,
    /// The documents that the records are from; none for a file that is no archive.
    pub documents: Vec<Document>,
    pub bad: Vec<BadMember>,
    /// The names of the members that give no rows because they are copies of earlier members.
    pub copies: Vec<String>,
}

impl<T> Default for Segment<T> {
    fn default() -> Self {
        Self { checkpoint: None, records: None, documents: Vec::new(), bad: Vec::new(), copies: Vec::new() }
    }
}

impl<T> Segment<T> {
    /// The same segment with its records in another form.
    pub(crate) fn with_records<U>(self, records: Option<U>) -> Segment<U> {
        let Self { checkpoint, documents, bad, copies, .. } = self;
        Segment { checkpoint, records, documents, bad, copies }
    }

    /// The name of the member that has this record.
    pub(crate) fn name_of(&self, ordinal: u64) -> Option<&str> {
        let after = self.documents.partition_point(|document| document.first <= ordinal);
        Some(&self.documents.get(after.checked_sub(1)?)?.name)
    }
}

/// The document that is being read.
struct Open<'a> {
    document: Document,
    splitter: Splitter<Followed<'a, Bytes<'a>>>,
    held: Vec<Chunk>,
    /// The memory of all its chunks so far.
    memory: usize,
}

/// An iterator over the segments of some documents, whose ordinals run on from one to the next.
pub(crate) struct ArchiveSplitter<'a> {
    /// `None` once they have ended.
    documents: Option<Members<'a>>,
    task: Task<'a>,
    /// Documents are joined into one segment up to so many bytes of XML.
    segment_bytes: usize,
    /// The number of records in the documents that were read whole.
    pub records: u64,
    open: Option<Open<'a>>,
    /// The segment that is being filled, and those before it.
    segment: Segment<Chunk>,
    full: VecDeque<Segment<Chunk>>,
    /// Chunks whose memory can be used again.
    pub spares: Vec<Chunk>,
}

impl<'a> ArchiveSplitter<'a> {
    pub(crate) fn new(documents: Members<'a>, task: Task<'a>) -> Self {
        let (segment, full, spares) = Default::default();
        let segment_bytes = task.conversion.chunk_bytes();
        Self { documents: Some(documents), task, segment_bytes, records: 0, open: None, segment, full, spares }
    }

    fn begin(&mut self, Member { name, bytes }: Member<'a>) {
        let (task, converter) = (self.task, self.task.conversion.converter());
        let name = task.input.member_name(&name);
        let bytes = bytes.map(|bytes| task.fingerprint.follow(bytes)).map_err(|source| FileError::Io { source });
        match bytes.and_then(|bytes| Splitter::new(bytes, converter.matcher(), converter.options())) {
            Ok(splitter) => {
                let document = Document { name, modified: task.input.modified(), first: self.records };
                let splitter = splitter.rescuing(task.rescues).limit(task.limit - self.records);
                self.open = Some(Open { document, splitter, held: Vec::new(), memory: 0 });
            }
            Err(damage) => self.reject(name, damage),
        }
    }

    /// Reads the next chunk of `open`.
    fn go_on(&mut self, mut open: Open<'a>) {
        if !open.splitter.is_done()
            && let Some(spare) = self.spares.pop()
        {
            open.splitter.recycle(spare);
        }
        let was_long = open.memory > HELD_BYTES;
        match open.splitter.next() {
            Some(Ok(mut chunk)) => {
                chunk.renumber(self.records);
                open.memory += chunk.memory();
                open.held.push(chunk);
                if open.memory > HELD_BYTES {
                    if !was_long {
                        self.close_at(Checkpoint::Mark);
                    }
                    self.release(&mut open);
                }
                self.open = Some(open);
            }
            Some(Err(damage)) => {
                let name = self.withdraw(open);
                self.reject(name, damage);
            }
            None if self.task.fingerprint.end_member(&open.document.name) => {
                self.release(&mut open);
                self.records += open.splitter.records();
            }
            None => {
                let name = self.withdraw(open);
                self.segment.copies.push(name);
            }
        }
    }

    /// Takes back all that `open` has given, and returns its name.
    fn withdraw(&mut self, open: Open<'a>) -> String {
        if open.memory > HELD_BYTES {
            self.close_at(Checkpoint::Withdraw);
        }
        self.spares.extend(open.held);
        open.document.name
    }

    /// Hands on the chunks of `open` that are held.
    fn release(&mut self, open: &mut Open<'a>) {
        let options = self.task.conversion.converter().options();
        for mut chunk in open.held.drain(..) {
            let is_apart = chunk.has_strays(options);
            let fits = |segment: &Chunk| !is_apart && segment.has_room_for(&chunk, self.segment_bytes);
            if !self.segment.records.as_ref().is_none_or(fits) {
                self.close();
            }
            match &mut self.segment.records {
                Some(records) => {
                    records.append(&mut chunk);
                    self.spares.push(chunk);
                }
                none => *none = Some(chunk),
            }
            self.segment.documents.push(open.document.clone());
            if is_apart {
                self.close();
            }
        }
    }

    fn reject(&mut self, name: String, damage: FileError) {
        self.segment.bad.push(BadMember { name, first: self.records, damage: as_told(damage) });
    }

    fn close(&mut self) {
        if self.segment.records.is_some() || !self.segment.bad.is_empty() || !self.segment.copies.is_empty() {
            self.full.push_back(mem::take(&mut self.segment));
        }
    }

    fn close_at(&mut self, checkpoint: Checkpoint) {
        self.close();
        self.segment.checkpoint = Some(checkpoint);
    }
}

impl Iterator for ArchiveSplitter<'_> {
    type Item = Result<Segment<Chunk>, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.full.is_empty() {
            let Segment { documents, bad, copies, .. } = &self.segment;
            if let Some(open) = self.open.take() {
                self.go_on(open);
            } else if documents.len() + bad.len() + copies.len() >= MOST_DOCUMENTS {
                self.close();
            } else {
                let documents = self.documents.as_mut()?;
                match (self.records < self.task.limit).then(|| documents.next()).flatten() {
                    Some(Ok(named)) => self.begin(named),
                    // The member at which the damage showed may have passed for a bad one, so the open segment is dropped.
                    Some(Err(source)) => {
                        self.documents = None;
                        return Some(Err(FileError::Io { source }));
                    }
                    None => {
                        self.documents = None;
                        self.close();
                    }
                }
            }
        }
        self.full.pop_front().map(Ok)
    }
}
