//! Takes one file through the stages, on as many threads as the current pool has free.
//!
//! One step at a time reads, any number convert, and one at a time hands the results on in order.
//! Each step ends by starting those that have become possible, so no thread waits for another, and
//! memory is the few chunks that may be under way.

use std::{
    collections::BTreeMap,
    io::Read,
    iter,
    sync::{Mutex, PoisonError},
};

use rayon::Scope;
use xsdgen_columns::{Conversion, Converted, Source};
use xsdgen_read::{
    FileError,
    xml::{Chunk, Splitter},
};

/// Reading is serial, and keeps up with no more chunks under way than this.
const MOST_CHUNKS: usize = 16;

/// One file to convert.
#[derive(Clone, Copy)]
pub(crate) struct Task<'j> {
    pub conversion: &'j Conversion,
    pub source: &'j Source,
    /// Stops after this many records.
    pub limit: Option<u64>,
    /// The number of threads that this file can expect to have just now.
    pub threads: &'j (dyn Fn() -> usize + Sync),
}

/// Why a file was not converted to its end.
#[derive(Debug)]
pub(crate) enum Stop<E> {
    Damaged(FileError),
    Consumer(E),
}

/// Hands what `input` converts to, in order, to `consume`. Gives the number of records.
pub(crate) fn run<E: Send>(
    input: impl Read + Send,
    task: Task<'_>,
    consume: impl FnMut(Vec<Converted>) -> Result<(), E> + Send,
) -> Result<u64, Stop<E>> {
    let splitter = Splitter::new(input, task.conversion.converter().matcher(), task.conversion.converter().options())
        .map_err(Stop::Damaged)?;
    let state = State {
        splitter: Some(splitter.limit(task.limit.unwrap_or(u64::MAX))),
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
    refusal.map_or(Ok(()), Err).map_err(Stop::Consumer)?;
    end.expect("reading ends unless the consumer refuses").map_err(Stop::Damaged)
}

struct Flow<'j, R, C, E> {
    task: Task<'j>,
    state: Mutex<State<R, C, E>>,
}

struct State<R, C, E> {
    /// Each is away while a step uses it, and stays away once it has ended or failed.
    splitter: Option<Splitter<R>>,
    consumer: Option<C>,
    /// Chunks whose memory can be used again.
    spent: Vec<Chunk>,
    /// By the number of their chunk.
    converted: BTreeMap<usize, Converted>,
    /// The numbers of chunks so far.
    read: usize,
    consumed: usize,
    end: Option<Result<u64, FileError>>,
    refusal: Option<E>,
}

impl<R: Read + Send, C: FnMut(Vec<Converted>) -> Result<(), E> + Send, E: Send> Flow<'_, R, C, E> {
    /// Changes the state, and starts each step that has become possible.
    fn update<'s>(&'s self, scope: &Scope<'s>, change: impl FnOnce(&mut State<R, C, E>)) {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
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
            && let Some(mut splitter) = state.splitter.take()
        {
            state.spent.drain(..).for_each(|chunk| splitter.recycle(chunk));
            let number = state.read;
            scope.spawn(move |scope| self.read(scope, splitter, number));
        }
    }

    fn read<'s>(&'s self, scope: &Scope<'s>, mut splitter: Splitter<R>, number: usize) {
        let mut chunk = match splitter.next() {
            Some(Ok(chunk)) => chunk,
            Some(Err(damage)) => return self.update(scope, |state| state.end = Some(Err(damage))),
            None => return self.update(scope, |state| state.end = Some(Ok(splitter.records()))),
        };
        self.update(scope, |state| (state.splitter, state.read) = (Some(splitter), number + 1));
        let converted = self.task.conversion.convert(&mut chunk, self.task.source);
        self.update(scope, |state| {
            state.spent.push(chunk);
            state.converted.insert(number, converted);
        });
    }

    fn consume<'s>(&'s self, scope: &Scope<'s>, mut consumer: C, ready: Vec<Converted>) {
        let count = ready.len();
        match consumer(ready) {
            Ok(()) => {
                self.update(scope, |state| (state.consumer, state.consumed) = (Some(consumer), state.consumed + count))
            }
            Err(refusal) => self.update(scope, |state| state.refusal = Some(refusal)),
        }
    }
}
