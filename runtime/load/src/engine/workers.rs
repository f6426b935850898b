//! How files are dealt out to the threads of the current pool.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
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
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    deal_out(items.len(), &|place| {
        let result = work(&items[place]);
        results[place].lock().unwrap_or_else(PoisonError::into_inner).insert(result).is_ok()
    });
    results.into_iter().map_while(|result| result.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
}

/// Runs `work` on all threads, once for each number below `count`, lowest first. Once it returns false, no more is begun.
fn deal_out(count: usize, work: &(dyn Fn(usize) -> bool + Sync)) {
    let next = AtomicUsize::new(0);
    rayon::broadcast(|_| {
        for place in iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&place| place < count) {
            if !work(place) {
                next.store(count, Ordering::Relaxed);
            }
        }
    });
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

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;

    use super::*;

    /// What `in_parallel` gives for the numbers below 1,000 on so many `threads`, if the work fails for `bad`.
    fn outcomes(threads: usize, bad: usize) -> Vec<Option<usize>> {
        let work = |&item: &usize| if item == bad { Err(Error::Step { source: "bad".into() }) } else { Ok(item) };
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| in_parallel(&Vec::from_iter(0..1000), work)).into_iter().map(Result::ok).collect()
    }

    #[test]
    fn results_are_in_the_order_of_the_items() {
        assert_eq!(outcomes(4, usize::MAX), Vec::from_iter((0..1000).map(Some)));
    }

    #[test]
    fn an_error_keeps_the_results_before_it_and_begins_no_further_item() {
        let expected = [Some(0), Some(1), Some(2), None];
        assert_eq!(outcomes(1, 3), expected);
        assert_eq!(outcomes(4, 3)[..4], expected);
    }
}
