//! Splits a sample on the current thread, while other threads check which records of its chunks are familiar.

use std::collections::VecDeque;
use std::io::Read;
use std::panic;
use std::sync::Arc;
use std::thread::{Scope, ScopedJoinHandle};

use xsdgen_read::xml::{Chunk, Splitter};
use xsdgen_read::{FileError, ReadOptions};

use super::familiar::{Checker, Known};
use super::outline::Parent;

/// Splitting takes about a third of a survey, so it keeps no more threads than these busy.
const MOST_CHECKERS: usize = 4;

/// What a thread needs to check the records of a chunk.
#[derive(Clone)]
pub(super) struct Basis {
    pub known: Arc<Known>,
    /// The element that the records are taken to stand in.
    pub parent: Parent,
    pub kind_names: Arc<[String]>,
    pub options: ReadOptions,
}

/// A chunk, with what has been found out about its records.
pub(super) struct Checked {
    pub chunk: Chunk,
    /// For each record that is familiar: a parent, and its place there. It is empty if no other thread has looked.
    pub places: Vec<Option<(Parent, usize)>>,
}

/// The chunks of one sample, in order.
pub(super) struct Ahead<'s, 'e, 'r> {
    pub splitter: Splitter<&'r mut dyn Read>,
    scope: &'s Scope<'s, 'e>,
    checkers: usize,
    checking: VecDeque<ScopedJoinHandle<'s, Checked>>,
    /// What ends the sample after the chunks that are being checked.
    damage: Option<FileError>,
    has_begun: bool,
}

impl<'s, 'e, 'r> Ahead<'s, 'e, 'r> {
    /// With so many `threads`, the current one included.
    pub fn new(splitter: Splitter<&'r mut dyn Read>, scope: &'s Scope<'s, 'e>, threads: usize) -> Self {
        let checkers = threads.saturating_sub(1).min(MOST_CHECKERS);
        Self { splitter, scope, checkers, checking: VecDeque::new(), damage: None, has_begun: false }
    }

    /// The next chunk. Those that it cuts meanwhile are checked on the given `basis`.
    pub fn next(&mut self, basis: impl Fn() -> Option<Basis>) -> Option<Result<Checked, FileError>> {
        // The first chunk may be the only one, and is often the one with most to learn.
        let is_shared = std::mem::replace(&mut self.has_begun, true) && self.checkers > 0;
        let Some(basis) = is_shared.then(basis).flatten() else {
            return self.splitter.next().map(|chunk| chunk.map(|chunk| Checked { chunk, places: Vec::new() }));
        };
        while self.checking.len() <= self.checkers
            && let Some(next) = self.splitter.next()
        {
            match (next, basis.clone()) {
                (Ok(chunk), basis) => self.checking.push_back(self.scope.spawn(move || basis.check(chunk))),
                (Err(damage), _) => self.damage = Some(damage),
            }
        }
        match self.checking.pop_front() {
            Some(thread) => Some(Ok(thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))),
            None => self.damage.take().map(Err),
        }
    }

    /// Whether the sample is known to have no damage.
    pub fn ends_well(&self) -> bool {
        self.damage.is_none() && self.splitter.ends_well()
    }
}

impl Basis {
    fn check(self, chunk: Chunk) -> Checked {
        let (Self { known, parent, kind_names, options }, mut checker) = (self, Checker::default());
        let places = chunk.spans().map(|span| {
            let name = kind_names.get(span.kind).map(String::as_str);
            Some((parent, checker.place_of(&known, parent, (&chunk, span), name, &options)?))
        });
        Checked { places: places.collect(), chunk }
    }
}
