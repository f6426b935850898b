//! A copy of an outline, laid out for checking records against it.

use std::collections::{BTreeSet, HashMap};

use xsdgen_plan::Name;
use xsdgen_read::TextMode;
use xsdgen_read::xml::Literal;

use crate::infer::node::{Link, Node};
use crate::infer::outline::Outline;
use crate::infer::text::{Occurrence, Text};
use crate::infer::values::Values;

/// The most attributes and children of an element that are known here. A record with a later one is unfamiliar.
pub(super) const MAX_LINKS: usize = 512;

/// What an outline knew at one moment. An outline only ever gains, so a record that is familiar to this stays so.
pub(in crate::infer) struct Known {
    pub(super) nodes: Vec<KnownNode>,
    /// The namespace that has each number. None has 0, which a cursor has for a prefix that it does not know.
    pub(super) namespaces: Vec<String>,
    pub(super) record_depth: usize,
    pub(super) text_mode: TextMode,
}

/// What is known of a [`Node`].
pub(super) struct KnownNode {
    pub links: Vec<KnownLink>,
    pub pairs: BTreeSet<(usize, usize)>,
    /// How many of its attributes it has always had, and how many of its children unless it was nil.
    pub required_attributes: usize,
    pub required_children: usize,
    pub text: Text,
    /// Whether `text` has nothing to learn from an element that holds just a word.
    pub was_word: bool,
    pub values: Values,
    /// Whether `values` has nothing to learn from a short integer.
    pub was_integer: bool,
    pub has_blanks: bool,
    pub repeats_within: usize,
    pub was_nil: bool,
    /// Whether it has been without `xsi:type`.
    pub was_untyped: bool,
    pub xsi_types: BTreeSet<Name>,
}

/// What is known of a [`Link`].
pub(super) struct KnownLink {
    /// How a child's name is spelt after its prefix, or an attribute's with its `=`. `None` if it is not predicted.
    pub spelling: Option<Literal>,
    pub local: Box<str>,
    pub namespace: u32,
    pub is_attribute: bool,
    pub node: usize,
    pub next: usize,
    pub repeats: bool,
    pub is_required: bool,
}

impl Known {
    pub fn new(outline: &Outline) -> Self {
        let (mut namespaces, mut numbers) = (vec![String::new()], HashMap::new());
        let open: BTreeSet<_> = outline.open_nodes().collect();
        let mut link = |id: usize, parent: &Node, link: &Link| {
            let Node { name: Name { local, namespace }, is_attribute, .. } = &outline.nodes[link.node];
            let number = *numbers.entry(namespace).or_insert_with(|| {
                namespaces.push(namespace.to_string());
                namespaces.len() as u32 - 1
            });
            KnownLink {
                spelling: match is_attribute {
                    true => Literal::new(&format!("{local}=")).filter(|_| namespace.is_empty()),
                    false => Literal::new(local),
                },
                local: (**local).into(),
                namespace: number,
                is_attribute: *is_attribute,
                node: link.node,
                next: link.next,
                repeats: link.repeats,
                // An open element may yet get the link that it lacks so far.
                is_required: link.parents == parent.chances(*is_attribute) || open.contains(&id),
            }
        };
        let nodes = outline.nodes.iter().enumerate().map(|(id, node)| {
            let mut links: Vec<_> = node.links.iter().map(|it| link(id, node, it)).collect();
            let required =
                |is_attribute| links.iter().filter(|it| it.is_required && it.is_attribute == is_attribute).count();
            let (required_attributes, required_children) = (required(true), required(false));
            links.truncate(MAX_LINKS);
            let mut word = Occurrence::default();
            word.add_text("word");
            KnownNode {
                links,
                pairs: node.pairs.clone(),
                required_attributes,
                required_children,
                text: node.text,
                was_word: node.text.has_had(word, false),
                values: node.values,
                was_integer: node.values.has_had("1"),
                has_blanks: node.has_blanks,
                repeats_within: node.repeats_within,
                was_nil: node.nil > 0,
                was_untyped: node.typed < node.count,
                xsi_types: node.xsi_types.clone(),
            }
        });
        let nodes = nodes.collect();
        Self { nodes, namespaces, record_depth: outline.record_depth, text_mode: outline.text_mode }
    }
}

impl KnownNode {
    /// The place of the link that `fits`. The ones that are likely after the link `last` are tried first.
    #[inline(always)]
    pub fn find(&self, last: Option<usize>, fits: impl Fn(&KnownLink) -> bool) -> Option<usize> {
        let (last, likely) = last.map_or((0, 0), |last| (last, self.links[last].next));
        if self.links.get(likely).is_some_and(&fits) {
            return Some(likely);
        }
        (last..self.links.len()).chain(0..last).find(|&place| fits(&self.links[place]))
    }
}
