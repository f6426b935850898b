//! For readers that take one element in more than one way, or need its own spelling.

use std::mem;

use super::{Cursor, Scope, chunk};

impl<'a> Cursor<'a> {
    /// A second cursor at the same place. What that one skips is not counted.
    pub fn fork(&mut self) -> Self {
        let skipped = mem::take(&mut self.skipped);
        let fork = self.clone();
        self.skipped = skipped;
        fork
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

    /// Counts something for the report, which even a strict reader does not refuse.
    pub fn count_skipped(&mut self, path: &str, count: u64) {
        chunk::count_skipped(&mut self.skipped, path, count);
    }
}
