//! Shares work out over the current pool. Outside one, rayon would start one of its own and pass `--threads`.

use std::sync::{Mutex, PoisonError};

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

/// Prepares the items side by side, and has each taken as soon as those before it are. No thread waits for another.
pub(super) fn in_order<T: Send>(
    items: Vec<T>,
    prepare: impl Fn(&mut T) -> Result<()> + Sync,
    take: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let (ready, taker) = (Vec::from_iter(items.iter().map(|_| Mutex::new(None))), Mutex::new((0, take)));
    let take_ready = || {
        let Ok(mut taker) = taker.try_lock() else { return Ok(()) };
        let (next, take) = &mut *taker;
        while let Some(item) = ready.get(*next).and_then(|place| place.lock().ok()?.take()) {
            take(item)?;
            *next += 1;
        }
        Ok(())
    };
    let work = |(mut item, place): (T, &Mutex<_>)| {
        prepare(&mut item)?;
        *place.lock().unwrap_or_else(PoisonError::into_inner) = Some(item);
        take_ready()
    };
    let mut items = items.into_iter().zip(&ready);
    if has_others() { items.par_bridge().try_for_each(work) } else { items.try_for_each(work) }?;
    take_ready()
}

#[cfg(test)]
mod tests {
    use parquet::errors::ParquetError;

    use super::*;

    #[test]
    fn items_are_taken_prepared_and_in_order_up_to_a_failure() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        for refused in [0, 700, 1000] {
            let mut taken = Vec::new();
            let prepare = |(_, is_prepared): &mut (u32, bool)| {
                std::thread::yield_now();
                *is_prepared = true;
                Ok(())
            };
            let take = |item: (u32, bool)| {
                (item.0 != refused).then(|| taken.push(item)).ok_or_else(|| ParquetError::General("full".into()))
            };
            let result = pool.install(|| in_order((0..1000).map(|n| (n, false)).collect(), prepare, take));
            assert_eq!(result.is_ok(), refused == 1000);
            assert_eq!(taken, Vec::from_iter((0..refused).map(|n| (n, true))));
        }
    }
}
