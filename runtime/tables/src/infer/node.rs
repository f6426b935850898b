//! What an outline knows of one name at one place.

use std::collections::{BTreeSet, HashMap};

use xsdgen_plan::Name;

use super::{text::Text, values::Values};

/// An element or an attribute at one place.
#[derive(Debug, Clone, Default)]
pub struct Node {
    pub name: Name,
    /// The prefix that it had first.
    pub prefix: String,
    pub is_attribute: bool,
    /// The node that it was first met in.
    pub parent: usize,
    /// Whether it stands for every element of its name whose parent has the same name, and not for one path.
    pub is_shared: bool,
    /// Its attributes and children, in order of first appearance.
    pub links: Vec<Link>,
    pub text: Text,
    /// Whether it has held white space and nothing else.
    pub has_blanks: bool,
    /// The depth of the deepest element that has held two of it, the root's being 1; 0 for none.
    pub repeats_within: usize,
    pub(super) count: u64,
    /// How many had `xsi:nil`, and how many `xsi:type`.
    pub(super) nil: u64,
    pub(super) typed: u64,
    pub(super) xsi_types: BTreeSet<Name>,
    pub(super) values: Values,
    /// The places in `links` of each child and of one that came right after it.
    pub(super) pairs: BTreeSet<(usize, usize)>,
    pub(super) is_unordered: bool,
    pub(super) is_opaque: bool,
    pub(super) last_seen: u64,
    /// The places in `links`, by expanded name.
    pub(super) places: HashMap<String, usize>,
}

impl Node {
    /// How many of its occurrences could have had an attribute, or a child.
    pub(super) fn chances(&self, of_attribute: bool) -> u64 {
        if of_attribute { self.count } else { self.count - self.nil }
    }
}

/// An attribute or a child of one node.
#[derive(Debug, Clone)]
pub struct Link {
    pub node: usize,
    /// How many occurrences of the parent had it.
    pub(super) parents: u64,
    /// Whether one occurrence of the parent had it twice.
    pub repeats: bool,
    /// The serial number of the open parent that has had it.
    pub(super) seen_in: u64,
    /// The link that followed it last, and so is likely to again.
    pub(super) next: usize,
}

impl Link {
    /// The link to `node`, at this place among those of its parent.
    pub(super) fn new(node: usize, place: usize) -> Self {
        Self { node, parents: 0, repeats: false, seen_in: u64::MAX, next: place }
    }
}
