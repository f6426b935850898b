//! The splitter as its callers see it: an iterator over the chunks of one reader.

use std::{io::Read, sync::Arc};

use super::input::{Input, Lend, Source, Unpacking};
use super::{Cutter, Gaps, Scanner, Surroundings};
use crate::{Chunk, FileError, Matcher, ReadOptions};

/// An iterator over the chunks of one file, which may be gzipped and may hold several documents.
pub struct Splitter<R>(Cutter<Unpacking<R>>);

impl<R: Read> Splitter<R> {
    /// Reads the first bytes of `source`, which tell how it is packed and encoded.
    pub fn new(source: R, matcher: &Matcher, options: &ReadOptions) -> Result<Self, FileError> {
        matcher.check_options(options)?;
        Ok(Self(Cutter::new(Scanner::new(Input::open(source, options)?, options), matcher, options)))
    }

    /// Stops after this many records, without a look at the rest of the file.
    pub fn limit(mut self, limit: u64) -> Self {
        self.0.limit = limit;
        self
    }

    /// Gives chunks that [rescue](Chunk::rescues) what their rows do not hold, if that `is_wanted`.
    pub fn rescuing(mut self, is_wanted: bool) -> Self {
        self.0.surroundings = is_wanted.then(|| Surroundings::new(self.0.matcher.outside_limit));
        self
    }

    /// Makes the first chunk a short one, for a caller whose other threads have nothing to do until it is cut. The
    /// later ones have about `later_bytes`.
    pub fn starting_short(mut self, later_bytes: usize) -> Self {
        (self.0.full, self.0.options.chunk_bytes) = (self.0.full / 4, later_bytes);
        self
    }

    /// Calls `lend` before each read, to get bytes that another thread has unpacked without copying them.
    pub fn borrowing(mut self, lend: Lend<R>) -> Self {
        self.0.scanner.input.source.lend = lend;
        self
    }

    /// The next chunk, and the borrowed bytes that it still lacks. Any thread can [fill](Gaps::fill) those in.
    pub fn next_with_gaps(&mut self) -> Option<Result<(Chunk, Gaps), FileError>> {
        let cutter: &mut Cutter<dyn Source + '_> = &mut self.0;
        cutter.next_chunk()
    }

    /// The number of records so far, rejected or not.
    pub fn records(&self) -> u64 {
        self.0.records
    }

    /// Whether it has given its last chunk.
    pub fn is_done(&self) -> bool {
        self.0.done
    }

    /// Whether it has given its last chunk, and no damage follows.
    pub fn ends_well(&self) -> bool {
        self.0.done && self.0.damage.is_none()
    }

    /// Takes back a chunk's memory, for a later one.
    pub fn recycle(&mut self, chunk: Chunk) {
        let longest = 2 * self.0.options.chunk_bytes;
        if let Some(bytes) = Arc::into_inner(chunk.bytes).filter(|bytes| bytes.len() <= longest) {
            self.0.scanner.buffer.recycle(bytes);
        }
    }
}

impl<R: Read> Iterator for Splitter<R> {
    type Item = Result<Chunk, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_with_gaps()?.map(|(mut chunk, gaps)| {
            gaps.fill(&mut chunk);
            chunk
        }))
    }
}
