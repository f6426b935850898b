//! Takes one file through the stages, on as many threads as the current pool has free.
//!
//! One step at a time reads, any number convert, and one at a time hands the results on in order.
//! Each step ends by starting those that have become possible, so no thread waits for another, and
//! memory is the few chunks that may be under way.

use std::collections::BTreeMap;
use std::io::{Read, Seek};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{iter, mem};

use rayon::Scope;
use xsdgen_columns::{Batch, Converted, Origins, RescuedRow};
use xsdgen_read::FileError;
use xsdgen_read::xml::{Chunk, Gaps, Span, Splitter};
use xsdgen_unpack::{Contents, Document, OnSurplus, Options};

use crate::engine::segments::{ArchiveSplitter, Segment, Task};
use crate::inputs::identity::Followed;
use crate::inputs::members::as_told;

/// Reading is serial, and keeps up with no more chunks under way than this.
const MOST_CHUNKS: usize = 16;

/// Hands what the bytes in `stored` convert to, in order, to `consume`. Fails as that does.
///
/// Gives the number of records, or the damage that ended the file.
pub(crate) fn run<E: Send>(
    stored: impl Read + Seek + Send,
    task: Task<'_>,
    consume: impl FnMut(Vec<Segment<Converted>>) -> Result<(), E> + Send,
) -> Result<Result<u64, FileError>, E> {
    let wanted = task.member_choice.noting(task.fingerprint);
    let on_surplus = || task.fingerprint.pass_over_surplus();
    let read = task.conversion.converter().options();
    let on_surplus = read.lenient.then_some(&on_surplus as OnSurplus<'_>);
    let options = Options { wanted: &wanted, max_bytes: read.max_source_bytes, threads: task.threads, on_surplus };
    let feed = match Feed::open(stored, task, options) {
        Ok(feed) => feed,
        Err(damage) => return Ok(Err(as_told(damage))),
    };
    let state = State {
        feed: Some(feed),
        consumer: Some(consume),
        spent: Vec::new(),
        converted: BTreeMap::new(),
        read: 0,
        consumed: 0,
        end: None,
        refusal: None,
    };
    let flow = Flow { task, state: Mutex::new(state) };
    rayon::in_place_scope(|scope| flow.update(scope, |_| {}));
    let State { refusal, end, .. } = flow.state.into_inner().unwrap_or_else(PoisonError::into_inner);
    // All that came before the damage was consumed, so which fault is met first never depends on the threads.
    refusal.map_or(Ok(()), Err)?;
    Ok(end.expect("reading ends unless the consumer refuses").map_err(as_told))
}

/// What cuts a file into segments.
enum Feed<'a> {
    Document(Box<Splitter<Followed<'a, Document<'a>>>>),
    Archive(Box<ArchiveSplitter<'a>>),
}

impl<'a> Feed<'a> {
    fn open(stored: impl Read + Seek + Send + 'a, task: Task<'a>, options: Options<'a>) -> Result<Self, FileError> {
        let converter = task.conversion.converter();
        Ok(match xsdgen_unpack::open(stored, options).map_err(|source| FileError::Io { source })? {
            Contents::Document(bytes) => {
                let splitter = Splitter::new(task.fingerprint.follow(bytes), converter.matcher(), converter.options())?;
                let splitter =
                    splitter.rescuing(task.rescues).limit(task.limit).starting_short(task.conversion.chunk_bytes());
                Self::Document(Box::new(splitter.borrowing(Followed::take_ready)))
            }
            Contents::Archive(members) => Self::Archive(Box::new(ArchiveSplitter::new(members, task))),
        })
    }

    /// The next segment, or else how the file ends: with its number of records, or with damage.
    fn next(&mut self) -> Result<(Segment<Chunk>, Gaps), Result<u64, FileError>> {
        let (next, records) = match self {
            Self::Document(splitter) => {
                let segment = |(chunk, gaps)| (Segment { records: Some(chunk), ..Segment::default() }, gaps);
                (splitter.next_with_gaps().map(|chunk| chunk.map(segment)), splitter.records())
            }
            Self::Archive(splitter) => {
                let whole = |segment| (segment, Gaps::default());
                (splitter.next().map(|segment| segment.map(whole)), splitter.records)
            }
        };
        next.ok_or(Ok(records))?.map_err(Err)
    }

    fn recycle(&mut self, chunk: Chunk) {
        match self {
            Self::Document(splitter) => splitter.recycle(chunk),
            Self::Archive(splitter) => splitter.spares.push(chunk),
        }
    }
}

struct Flow<'j, C, E> {
    task: Task<'j>,
    state: Mutex<State<'j, C, E>>,
}

struct State<'j, C, E> {
    /// Each is away while a step uses it, and stays away once it has ended or failed.
    feed: Option<Feed<'j>>,
    consumer: Option<C>,
    /// Chunks whose memory can be used again.
    spent: Vec<Chunk>,
    /// By the number of their chunk.
    converted: BTreeMap<usize, Segment<Converted>>,
    /// The numbers of chunks so far.
    read: usize,
    consumed: usize,
    end: Option<Result<u64, FileError>>,
    refusal: Option<E>,
}

impl<'j, C: FnMut(Vec<Segment<Converted>>) -> Result<(), E> + Send, E: Send> Flow<'j, C, E> {
    fn lock(&self) -> MutexGuard<'_, State<'j, C, E>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Changes the state, and starts each step that has become possible.
    fn update<'s>(&'s self, scope: &Scope<'s>, change: impl FnOnce(&mut State<'j, C, E>)) {
        let state = &mut *self.lock();
        change(state);
        // A thread of its own takes each chunk through all stages, while that is in the cache.
        let room = (4 * (self.task.threads)()).saturating_sub(3).clamp(1, MOST_CHUNKS);
        if state.converted.contains_key(&state.consumed)
            && let Some(consumer) = state.consumer.take()
        {
            let mut numbers = state.consumed..;
            let ready = iter::from_fn(|| state.converted.remove(&numbers.next()?)).collect();
            scope.spawn(move |scope| self.consume(scope, consumer, ready));
        }
        if state.refusal.is_none()
            && state.read - state.consumed < room
            && let Some(feed) = state.feed.take()
        {
            let number = state.read;
            scope.spawn(move |scope| self.read(scope, feed, number));
        }
    }

    fn read<'s>(&'s self, scope: &Scope<'s>, mut feed: Feed<'j>, number: usize) {
        // Only now, when the chunk that this thread has converted is among them.
        self.lock().spent.drain(..).for_each(|chunk| feed.recycle(chunk));
        let (mut segment, gaps) = match feed.next() {
            Ok(segment) => segment,
            Err(end) => return self.update(scope, |state| state.end = Some(end)),
        };
        self.update(scope, |state| (state.feed, state.read) = (Some(feed), number + 1));
        let mut source = self.task.source.clone();
        source.documents = segment.documents[..].into();
        let mut chunk = segment.records.take();
        let records = chunk.as_mut().map(|chunk| {
            gaps.fill(chunk);
            let mut converted = self.task.conversion.convert(chunk, &source);
            let table = self.task.conversion.tables().len() + 1;
            let rescued = RescuedRow::batches(&converted.tally.rescued, self.task.conversion, &source).into_iter();
            converted.batches =
                Box::new(converted.batches.chain(rescued.map(move |rows| Batch::new(table, rows, Origins::default()))));
            if number == 0 {
                let rejected = &converted.tally.rejected;
                let is_loaded = |span: &&Span| rejected.binary_search_by_key(&span.ordinal, |it| it.ordinal).is_err();
                self.task.fingerprint.begin_with(chunk.spans().filter(is_loaded).map(|span| chunk.written(span)));
            }
            converted
        });
        self.update(scope, |state| {
            state.spent.extend(chunk);
            state.converted.insert(number, segment.with_records(records));
        });
    }

    fn consume<'s>(&'s self, scope: &Scope<'s>, mut consumer: C, ready: Vec<Segment<Converted>>) {
        let count = ready.len();
        match hand_over(ready, &mut consumer) {
            Ok(()) => {
                self.update(scope, |state| (state.consumer, state.consumed) = (Some(consumer), state.consumed + count))
            }
            Err(refusal) => self.update(scope, |state| state.refusal = Some(refusal)),
        }
    }
}

/// Gives `ready` to `consumer`. Where a chunk is converted in steps, each is consumed before the next is made.
fn hand_over<E>(
    ready: Vec<Segment<Converted>>,
    consumer: &mut impl FnMut(Vec<Segment<Converted>>) -> Result<(), E>,
) -> Result<(), E> {
    let mut round = Vec::with_capacity(ready.len());
    for mut segment in ready {
        while let Some(step) = segment.records.as_mut().and_then(|converted| converted.next_step.take()) {
            let documents = segment.documents.clone();
            round.push(segment);
            consumer(mem::take(&mut round))?;
            segment = Segment { records: Some(step()), documents, ..Segment::default() };
        }
        round.push(segment);
    }
    consumer(round)
}
