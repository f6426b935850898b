//! For readers that take one element in more than one way, or need its own spelling.

use super::{Cursor, Scope};
use crate::{Counts, Fault};

impl<'a> Cursor<'a> {
    /// A second cursor at the same place. What that one counts is dropped.
    pub fn fork(&mut self) -> Self {
        let counts = self.counts.take();
        let fork = self.clone();
        self.counts = counts.into();
        fork
    }

    /// Has `read` take a value from a [fork](Self::fork). What that skips is for this cursor to meet, and the rest
    /// of what it counts is kept.
    #[doc(hidden)]
    pub fn ahead<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut fork = self.fork();
        let read = read(&mut fork);
        self.counts.get_mut().merge(Counts { skipped: Default::default(), ..fork.counts.into_inner() });
        read
    }

    /// Has `read` take the attributes of `scope`, which is around the record, so that their paths start at the root.
    #[doc(hidden)]
    pub fn around<T>(&mut self, scope: &Scope, read: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let (open, counts) = (std::mem::take(&mut self.open), self.counts.take());
        let read = read(self);
        self.open = open;
        let outer = self.counts.replace(counts);
        self.counts.get_mut().merge_as(outer, |step| scope.path(&step));
        read.map_err(|fault| fault.moved_to(|step| scope.path(step)))
    }

    /// The whole record, with its declared entities expanded.
    pub fn source(&self) -> &'a str {
        self.text
    }

    /// Where in the [source](Self::source) the last start tag begins.
    pub fn tag_start(&self) -> usize {
        self.tag_start
    }

    /// How much of the [source](Self::source) has been read.
    pub fn position(&self) -> usize {
        self.at
    }

    /// The element around the record.
    pub fn scope(&self) -> &'a Scope {
        self.scope
    }

    /// The local name and the namespace of the innermost open element.
    pub fn expanded_name(&self) -> (&'a str, &str) {
        (self.name().local, self.namespace(self.name().prefix()))
    }
}
