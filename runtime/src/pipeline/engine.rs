//! Takes one file through the stages, on as many threads as the current pool has free.
//!
//! The stages advance in step: while one round of chunks is read, the round before is converted and
//! the one before that is written. So order needs no queue, and memory is three rounds.

use std::{io::Read, mem};

use rayon::prelude::*;

use crate::{
    FileError,
    convert::{Converted, Converter, Source},
    xml::{Chunk, Splitter},
};

/// Reading is serial, and keeps up with no more converting threads than this.
const WIDEST_ROUND: usize = 8;

/// One file to convert.
#[derive(Clone, Copy)]
pub(crate) struct Job<'j> {
    pub converter: &'j dyn Converter,
    pub source: &'j Source,
    /// Passes over the records of every other kind.
    pub only: Option<usize>,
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
    job: Job<'_>,
    mut consume: impl FnMut(Vec<Converted>) -> Result<(), E> + Send,
) -> Result<u64, Stop<E>> {
    let Job { converter, source, only, limit, threads } = job;
    let splitter = Splitter::new(input, converter.matcher(), converter.options()).map_err(Stop::Damaged)?;
    let mut splitter = splitter.limit(limit.unwrap_or(u64::MAX));
    let convert =
        |chunks: &[Chunk]| chunks.par_iter().map(|chunk| converter.convert(chunk, source)).collect::<Vec<_>>();
    let mut consume = |converted: Vec<_>| if converted.is_empty() { Ok(()) } else { consume(converted) };
    let (mut chunks, mut converted) = (Vec::new(), Vec::new());
    loop {
        let width = threads().div_ceil(2).clamp(1, WIDEST_ROUND);
        let (read, (next, written)) = rayon::join(
            || splitter.by_ref().take(width).collect::<Result<Vec<_>, _>>(),
            || rayon::join(|| convert(&chunks), || consume(mem::take(&mut converted))),
        );
        written.map_err(Stop::Consumer)?;
        converted = next;
        mem::replace(&mut chunks, read.map_err(Stop::Damaged)?).into_iter().for_each(|chunk| splitter.recycle(chunk));
        only.into_iter().for_each(|kind| chunks.iter_mut().for_each(|chunk| chunk.keep_only(kind)));
        if chunks.is_empty() && converted.is_empty() {
            return Ok(splitter.records());
        }
    }
}
