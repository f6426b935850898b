//! Which elements of a record may not come back from its row as they are written.
//!
//! The fast paths take only what comes back. The general path has a doubt wherever it applies a rule, and only
//! those elements are then compared with the row. A needless doubt costs time, and changes nothing.

use super::{Cursor, Extent};

/// The elements of one record that are to be compared with its row.
#[derive(Debug, Clone, Default)]
pub struct Doubts {
    /// Where the name of each starts, in ascending order. The elements around one are listed too.
    starts: Vec<usize>,
    is_total: bool,
    /// Whether `starts` are places in the record's text with its entities expanded.
    pub(crate) is_expanded: bool,
}

impl Doubts {
    /// Every element is in doubt.
    pub const TOTAL: Self = Self { starts: Vec::new(), is_total: true, is_expanded: false };

    /// Whether all of the record comes back from its row.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty() && !self.is_total
    }

    /// Whether the element `name`, or one within it, is in doubt.
    pub fn covers(&self, name: Extent) -> bool {
        self.is_total || self.starts.binary_search(&name.start).is_ok()
    }
}

impl Cursor<'_> {
    /// Doubts the innermost open element.
    pub fn doubt(&self) {
        self.doubt_ended(self.innermost());
    }

    /// Doubts the element `name`, which may have just ended.
    #[cold]
    pub fn doubt_ended(&self, name: Extent) {
        let starts = &mut self.doubts.borrow_mut().starts;
        // An open element that starts before the last doubted one is around it, and so is listed already.
        let last = starts.last().copied().unwrap_or(0);
        let unlisted = self.open.partition_point(|open| open.start <= last);
        starts.extend(self.open[unlisted..].iter().map(|open| open.start));
        if starts.last().is_none_or(|&last| last < name.start) {
            starts.push(name.start);
        }
    }

    /// Doubts the element that has just ended, whose name is this slice of the [source](Self::source).
    #[cold]
    pub fn doubt_named(&self, name: &str) {
        match self.offset_of(name) {
            Some(start) => self.doubt_ended(Extent { start, len: name.len() }),
            None => self.doubt_all(),
        }
    }

    /// Doubts every element of the record.
    #[cold]
    pub fn doubt_all(&self) {
        self.doubts.borrow_mut().is_total = true;
    }

    /// The doubts about the record so far, if there are any.
    #[inline]
    pub fn take_doubts(&mut self) -> Option<Doubts> {
        (!self.doubts.get_mut().is_empty()).then(|| Doubts { is_expanded: self.is_expanded, ..self.doubts.take() })
    }
}
