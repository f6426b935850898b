//! Shares work out over the current pool. Outside one, rayon would start one of its own and pass `--threads`.

use parquet::errors::Result;
use rayon::prelude::*;

fn has_others() -> bool {
    rayon::current_thread_index().is_some() && rayon::current_num_threads() > 1
}

/// Calls `work` for each item with its place, on this thread alone unless more are `worth_it`.
pub(super) fn for_each<T: Send>(
    items: &mut [T],
    worth_it: bool,
    work: impl Fn(usize, &mut T) -> Result<()> + Sync,
) -> Result<()> {
    if worth_it && has_others() {
        items.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(at, item)| work(at, item))
    } else {
        items.iter_mut().enumerate().try_for_each(|(at, item)| work(at, item))
    }
}

/// Does the two side by side.
pub(super) fn both(one: impl FnOnce() -> Result<()> + Send, other: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    let (one, other) = if has_others() { rayon::join(one, other) } else { (one(), other()) };
    one.and(other)
}
