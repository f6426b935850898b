//! What an inference hands on to the next one, through the catalog of their dataset.

use std::collections::BTreeMap;

/// The kind of each stored field, by its path: `a/b` within a struct, and `a[]` within a list.
pub type HeldColumns = BTreeMap<String, String>;

/// What a dataset holds before a run.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Held {
    /// The columns of each table.
    pub tables: BTreeMap<String, HeldColumns>,
    /// What earlier inferences have learnt, as JSON, by their [`Memory::records`].
    pub learnt: BTreeMap<String, String>,
}

/// What one inference has learnt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Memory {
    /// Which records it is about.
    pub records: String,
    /// The JSON that it started from.
    pub before: Option<String>,
    /// The JSON that the next one is to start from, spelt as a `serde_json::Value` spells it.
    pub after: String,
}

impl Memory {
    /// Whether it may take the place of what is `stored` now: it has started from that, or has come to the same.
    pub fn follows(&self, stored: Option<&String>) -> bool {
        stored.is_none_or(|stored| Some(stored) == self.before.as_ref() || *stored == self.after)
    }
}
