//! How files are dealt out to the threads of the current pool.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{hint, iter};

use xsdgen_columns::Source;

use crate::error::Error;
use crate::inputs::input::Input;

/// A record's key is the number of its file, and then so many bits for its place there.
const ORDINAL_BITS: u32 = 36;

/// Where a file stands among the others, in a run in which that matters.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    /// The number of its first record.
    pub first_id: Option<u64>,
    /// How many records `--limit` has left.
    pub limit: Option<u64>,
}

impl Position {
    /// What a converter is told of `input`, which stands here and has this `number` in its `dataset`.
    pub(crate) fn source(self, input: &Input, dataset: &str, number: u64) -> Source {
        let mut source = Source::default();
        (source.name, source.modified, source.dataset) = (input.name.clone(), input.modified(), dataset.to_owned());
        (source.last_id, source.first_key) =
            (self.first_id.map_or(0, |id| id - 1), (number << ORDINAL_BITS).cast_signed());
        source
    }

    pub(crate) fn advance(&mut self, records: u64) {
        self.first_id = self.first_id.map(|id| id + records);
        self.limit = self.limit.map(|limit| limit.saturating_sub(records));
    }
}

/// Has the allocator set aside addresses for the current thread, none of which takes memory until it is used.
///
/// glibc otherwise grows a thread's heap with a system call for each page, and gives the buffers of each chunk back to
/// the kernel. The first block that is freed raises its limit for both, and the second grows the heap.
pub(crate) fn widen_heap() {
    const BYTES: usize = 30 << 20;
    for _ in 0..2 {
        let mut block = Vec::<u8>::new();
        hint::black_box((block.try_reserve_exact(BYTES).is_ok(), &block));
    }
}

/// The results of `work`, in the order of `items`. After an error no further item is begun.
///
/// Unlike a parallel iterator, this never has more items open than the pool has threads, since a
/// thread that waits for its own subtasks cannot steal another item.
pub(crate) fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T, Error> + Sync,
) -> Vec<Result<T, Error>> {
    let next = AtomicUsize::new(0);
    let take = || {
        let place = next.fetch_add(1, Ordering::Relaxed);
        Some((place, work(items.get(place)?).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))))
    };
    let of_threads = rayon::broadcast(|_| Vec::from_iter(iter::from_fn(take)));
    let mut results: Vec<_> = of_threads.into_iter().flatten().collect();
    results.sort_by_key(|(place, _)| *place);
    results.into_iter().map(|(_, result)| result).collect()
}

/// The same, one item at a time, where each depends on how many `records` those before it had.
pub(crate) fn in_turn<I, T>(
    items: &[I],
    mut position: Position,
    work: impl Fn(&I, Position) -> Result<T, Error>,
    records: impl Fn(&T) -> u64,
) -> Vec<Result<T, Error>> {
    let mut results = Vec::new();
    for item in items {
        if position.limit == Some(0) || results.last().is_some_and(Result::is_err) {
            break;
        }
        let result = work(item, position);
        position.advance(result.as_ref().map_or(0, &records));
        results.push(result);
    }
    results
}
