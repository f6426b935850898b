//! `--key`: the values that every table gets a copy of.

use super::split::{Part, TEXT, Way};

/// What ends a key that takes the first of many values.
const FIRST: &str = "[1]";

/// A key that a table has.
pub(super) struct Found<'k> {
    pub key: &'k str,
    pub part: usize,
    /// Its place among the values of that part.
    pub value: usize,
}

impl Found<'_> {
    /// Whether a record may have many values for it, and the key does not say which it wants.
    pub fn is_repeated(&self) -> bool {
        self.part > 0 && !self.key.ends_with(FIRST)
    }
}

/// `key`, if it is among `parts`, whose first has values of these `names`.
pub(super) fn find<'k, V>(key: &'k str, parts: &[Part<V>], names: &[String]) -> Option<Found<'k>> {
    let values = || (0..parts.len()).flat_map(|part| (0..parts[part].values.len()).map(move |value| (part, value)));
    let dotted = |&(part, value): &(usize, usize)| dotted(&parts[part].values[value].0);
    let path = key.strip_suffix(FIRST).unwrap_or(key).replace('/', ".");
    let path = without_text(&path, '.');
    // As with --select, a path may be spelt as in written files.
    let (part, value) = (values().find(|place| dotted(place) == path))
        .or_else(|| Some((0, names.iter().position(|name| *name == path.to_lowercase())?)))
        .or_else(|| values().find(|place| letters(&dotted(place)) == letters(path)))?;
    Some(Found { key, part, value })
}

/// Every key that `parts` have.
pub(super) fn known<V>(parts: &[Part<V>]) -> impl Iterator<Item = String> {
    let end = |part: &Part<V>| if part.parent.is_some() { FIRST } else { "" };
    parts.iter().flat_map(move |part| part.values.iter().map(move |(way, _)| dotted(way) + end(part)))
}

fn dotted(way: &Way<'_>) -> String {
    without_text(&way.path(), '/').replace('/', ".")
}

fn without_text(path: &str, separator: char) -> &str {
    path.strip_suffix(TEXT).and_then(|path| path.strip_suffix(separator)).unwrap_or(path)
}

fn letters(path: &str) -> String {
    path.chars().filter(|&c| c.is_alphanumeric() || c == '.').flat_map(char::to_lowercase).collect()
}
