//! Which fields of an element have occurred, and which of those are not null.

use std::collections::BTreeMap;

/// The bit of the field at `index`; none if its struct is too wide for that.
pub(super) fn bit(index: usize) -> u64 {
    u32::try_from(index).map_or(0, |index| 1u64.unbounded_shl(index))
}

/// The marks of the fields that have a [`bit`], which are all that the fast lane takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    seen: u64,
    set: u64,
    /// Whether something that has no bit is known not to be null.
    pub has_other_value: bool,
    /// Whether any content went unread.
    pub passed_over: bool,
}

impl Marks {
    /// Those of an element whose fields with these `bits` are not null.
    #[inline(always)]
    pub fn of(bits: u64) -> Self {
        Self { seen: bits, set: bits, ..Self::default() }
    }

    #[inline(always)]
    pub fn has_seen(self, bit: u64) -> bool {
        self.seen & bit != 0
    }

    #[inline(always)]
    pub fn seen(self) -> u64 {
        self.seen
    }

    #[inline(always)]
    pub fn see(&mut self, bit: u64, is_set: bool) {
        self.seen |= bit;
        self.set |= if is_set { bit } else { 0 };
    }

    #[inline(always)]
    pub fn set(&mut self, bit: u64) {
        self.see(bit, true);
    }

    pub fn has_value(self) -> bool {
        self.set != 0 || self.has_other_value
    }

    /// Whether the element is plainly neither null nor short of one of the `required` bits.
    #[inline(always)]
    pub fn is_complete(self, required: u64) -> bool {
        self.set != 0 && self.set & required == required
    }
}

/// The marks of all fields.
#[derive(Default)]
pub(super) struct AllMarks {
    pub near: Marks,
    /// Each field without a bit that has occurred, and whether it is not null.
    pub far: BTreeMap<usize, bool>,
}

impl AllMarks {
    /// Notes an occurrence, and says whether it is the first.
    pub fn see(&mut self, index: usize) -> bool {
        let is_first = !self.near.has_seen(bit(index)) && !self.far.contains_key(&index);
        match bit(index) {
            0 if is_first => drop(self.far.insert(index, false)),
            bit => self.near.see(bit, false),
        }
        is_first
    }

    /// Notes that a field is not null.
    pub fn set(&mut self, index: usize) {
        self.near.set(bit(index));
        if bit(index) == 0 {
            self.near.has_other_value = true;
            self.far.insert(index, true);
        }
    }

    pub fn is_set(&self, index: usize) -> bool {
        self.near.set & bit(index) != 0 || self.far.get(&index) == Some(&true)
    }
}
