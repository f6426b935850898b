//! An outline and its names as a catalog keeps them, so that each run goes on from the one before.
//!
//! No count is kept, only what follows from it. So a run that learns nothing new stores the same again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xsdgen_columns::{Held, Memory};

use super::choices::Matched;
use super::error::Error;
use super::node::{Link, Node};
use super::outline::{DOCUMENT, Sharing, owned};
use super::pins::Pins;
use super::survey::Survey;
use super::text::Text;
use super::values::{MAX_SCALE, Values};

#[derive(Serialize, Deserialize)]
struct Learnt {
    names: Pins,
    roots: BTreeSet<String>,
    outline: Vec<Kept>,
    /// Whether the outline is of paths. An earlier release shared every node, and its datasets go on so.
    #[serde(default, skip_serializing_if = "is_default")]
    by_path: bool,
    /// See [`Recollection::fits_columns`].
    #[serde(default, skip_serializing_if = "is_default")]
    fits_columns: bool,
    /// The local names of the records that could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    bad_names: BTreeSet<String>,
    /// What each path of a flat table that chooses has matched.
    #[serde(default, skip_serializing_if = "is_default")]
    matched: BTreeMap<String, Matched>,
}

/// A [`Node`].
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    name: String,
    #[serde(skip_serializing_if = "is_default")]
    namespace: String,
    #[serde(skip_serializing_if = "is_default")]
    prefix: String,
    parent: usize,
    #[serde(skip_serializing_if = "is_default")]
    was: BTreeSet<Was>,
    /// Each node, with whether it was always there and whether it repeats.
    #[serde(skip_serializing_if = "is_default")]
    links: Vec<(usize, bool, bool)>,
    #[serde(skip_serializing_if = "is_default")]
    pairs: BTreeSet<(usize, usize)>,
    #[serde(skip_serializing_if = "is_default")]
    text: Text,
    values: u8,
    #[serde(skip_serializing_if = "is_default")]
    scale: Option<u8>,
    repeats_within: usize,
    #[serde(skip_serializing_if = "is_default")]
    xsi_types: Vec<(String, String)>,
}

/// What some occurrence of a node was.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Was {
    Attribute,
    Blank,
    Nil,
    Shared,
    Typed,
    Unordered,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What a survey has been told of earlier runs.
pub struct Recollection {
    /// The names that those runs have given out.
    pub pins: Pins,
    /// Whether the dataset has rows that the outline does not tell all about, so that their columns have a say too.
    pub fits_columns: bool,
    records: String,
    before: Option<String>,
}

impl Recollection {
    /// Has a new `survey` go on from what is `held` about `records`.
    pub fn resume(survey: &mut Survey, held: &Held, records: String) -> Result<Self, Error> {
        let Some(before) = held.learnt.get(&records) else {
            return Ok(Self { pins: Pins::default(), fits_columns: false, records, before: None });
        };
        let Some(learnt) = serde_json::from_str(before).ok().filter(Learnt::is_sound) else {
            return Err(Error::Forgotten { records });
        };
        let Learnt { names, roots, outline, by_path, fits_columns, bad_names, matched } = learnt;
        let by_name = !by_path && matches!(survey.outline.sharing, Sharing::Sparingly);
        if by_name {
            survey.outline.sharing = Sharing::ByName;
        }
        (survey.roots, survey.bad_names) = (roots, bad_names);
        survey.choices.resume(matched);
        survey.outline.resume(outline.iter().map(|kept| kept.node(&outline, by_name)).collect())?;
        Ok(Self { pins: names, fits_columns: fits_columns || by_name, records, before: Some(before.clone()) })
    }

    /// Whether no earlier run has left anything.
    pub fn is_blank(&self) -> bool {
        self.before.is_none()
    }

    /// All that is known after `survey`.
    pub fn into_memory(self, survey: &Survey) -> Memory {
        let nodes = &survey.outline.nodes;
        let (by_path, fits_columns) = (matches!(survey.outline.sharing, Sharing::Sparingly), self.fits_columns);
        let outline = nodes.iter().map(|node| Kept::new(node, nodes, fits_columns || !by_path)).collect();
        let (roots, bad_names) = (survey.roots.clone(), survey.bad_names.clone());
        let matched = survey.choices.all_known();
        let learnt = Learnt { names: self.pins, roots, outline, by_path, fits_columns, bad_names, matched };
        let after = serde_json::json!(learnt).to_string();
        Memory { records: self.records, before: self.before, after }
    }
}

impl Learnt {
    /// Whether each number is a place that there is.
    fn is_sound(&self) -> bool {
        let is_sound = |(id, kept): (usize, &Kept)| {
            kept.parent < id.max(1)
                && kept.scale.is_none_or(|scale| scale <= MAX_SCALE)
                && kept.links.iter().all(|(node, ..)| (DOCUMENT + 1..self.outline.len()).contains(node))
                && kept.pairs.iter().all(|&(first, second)| first.max(second) < kept.links.len())
        };
        !self.outline.is_empty() && self.outline.iter().enumerate().all(is_sound)
    }
}

impl Kept {
    /// If it `settles`, a text stays a text and a structure a structure.
    fn new(node: &Node, nodes: &[Node], settles: bool) -> Self {
        let link = |link: &Link| {
            let chances = node.chances(nodes[link.node].is_attribute);
            (link.node, nodes[link.node].parent != DOCUMENT && link.parents == chances, link.repeats)
        };
        let was = [
            (Was::Attribute, node.is_attribute),
            (Was::Blank, node.has_blanks),
            (Was::Nil, node.nil > 0),
            (Was::Shared, node.is_shared),
            (Was::Typed, node.typed > 0),
            (Was::Unordered, node.is_unordered),
        ];
        Self {
            name: node.name.local.to_string(),
            namespace: node.name.namespace.to_string(),
            prefix: node.prefix.clone(),
            parent: node.parent,
            was: was.into_iter().filter_map(|(was, is_so)| is_so.then_some(was)).collect(),
            links: node.links.iter().map(link).collect(),
            pairs: node.pairs.clone(),
            text: if settles { node.text.settled() } else { node.text },
            values: node.values.ruled_out,
            scale: node.values.scale,
            repeats_within: node.repeats_within,
            xsi_types: node.xsi_types.iter().map(|it| (it.local.to_string(), it.namespace.to_string())).collect(),
        }
    }

    /// The node as if it had occurred once, and once more as nil if it ever was.
    fn node(&self, all: &[Self], by_name: bool) -> Node {
        let was = |what| self.was.contains(&what);
        let nil = u64::from(was(Was::Nil));
        let link = |(place, &(node, is_always, repeats)): (usize, &(usize, bool, bool))| {
            let chances = if all[node].was.contains(&Was::Attribute) { 1 + nil } else { 1 };
            Link { parents: if is_always { chances } else { 0 }, repeats, ..Link::new(node, place) }
        };
        Node {
            name: owned(&self.name, &self.namespace),
            prefix: self.prefix.clone(),
            is_attribute: was(Was::Attribute),
            parent: self.parent,
            is_shared: by_name || was(Was::Shared),
            links: self.links.iter().enumerate().map(link).collect(),
            text: self.text,
            has_blanks: was(Was::Blank),
            repeats_within: self.repeats_within,
            count: 1 + nil,
            nil,
            typed: was(Was::Typed).into(),
            xsi_types: self.xsi_types.iter().map(|(local, namespace)| owned(local, namespace)).collect(),
            values: Values { ruled_out: self.values, scale: self.scale },
            pairs: self.pairs.clone(),
            is_unordered: was(Was::Unordered),
            ..Node::default()
        }
    }
}
