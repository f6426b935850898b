//! What the documents hold: each name at each place, how often and in what order.
//!
//! It learns from one tag at a time and keeps no document, so its memory grows only with the names.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::{iter, mem};

use xsdgen_plan::Name;
use xsdgen_read::TextMode;
use xsdgen_read::error::excerpt;
use xsdgen_read::xml::{QName, namespace_or_stand_in};

use super::error::Error;
use super::node::{Link, Node};
use super::text::Occurrence;

/// The node whose children are the roots.
pub const DOCUMENT: usize = 0;

const MAX_NAMES: usize = 100_000;
/// Past this many nodes, a new path gets no node of its own. Elements that nest freely have paths without end.
const MAX_PATHS: usize = 20_000;
const MAX_NAME_BYTES: usize = 32 << 20;
/// Past this many pairs of neighbours, the children of an element count as having no order.
const MAX_PAIRS: usize = 1_000_000;

/// Says whether the content of the element at a path is of no interest.
pub type Opaque = Arc<dyn Fn(&[&Name]) -> bool + Send + Sync>;

/// When two elements are the same node.
#[derive(Clone)]
pub enum Sharing {
    /// They have the same name, and so have their parents. Recursion gives a cycle.
    ByName,
    /// They have the same path. Only within prose, and past `MAX_PATHS`, do they go by name.
    Sparingly,
    /// They have the same path, which gives a tree.
    ByPath(Opaque),
}

/// The open element that records stand in: its node, and its depth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Parent {
    pub node: usize,
    pub depth: usize,
}

/// An open element.
#[derive(Clone, Default)]
struct Frame {
    node: usize,
    serial: u64,
    last_link: Option<usize>,
    content: Occurrence,
    is_nil: bool,
    /// The length of `marks` when it started.
    marks: usize,
}

/// What has been seen of each element in the samples.
#[derive(Clone)]
pub struct Outline {
    /// The elements, which refer to each other by their places here. The first is the document.
    pub nodes: Vec<Node>,
    pub(super) sharing: Sharing,
    /// Each shared node, by the name of its parent and its own.
    shared: HashMap<(Name, Name), usize>,
    /// The elements down to this depth, that of a root being 1, may be records.
    pub(super) record_depth: usize,
    pub(super) text_mode: TextMode,
    /// The document, and each open element.
    frames: Vec<Frame>,
    /// Each link that an open element has had, with its `seen_in` before: a node may be open twice.
    marks: Vec<(usize, u64)>,
    /// The number of open elements inside an opaque one.
    hidden: usize,
    /// The text of the innermost element, while its type is in question.
    text: String,
    serial: u64,
    names: usize,
    name_bytes: usize,
    pairs: usize,
    /// The most attributes and children of a root.
    pub(super) widest_root: usize,
}

impl Outline {
    /// An outline of nothing so far.
    pub fn new(sharing: Sharing, text_mode: TextMode) -> Self {
        Self {
            nodes: vec![Node::default()],
            sharing,
            shared: HashMap::new(),
            record_depth: 1,
            text_mode,
            frames: vec![Frame::default()],
            marks: Vec::new(),
            hidden: 0,
            text: String::new(),
            serial: 0,
            names: 0,
            name_bytes: 0,
            pairs: 0,
            widest_root: usize::MAX,
        }
    }

    /// Goes on from `nodes`, in which each node comes after its parent. Nothing must have been learnt yet.
    pub(super) fn resume(&mut self, nodes: Vec<Node>) -> Result<(), Error> {
        self.nodes.clear();
        for (id, node) in nodes.into_iter().enumerate() {
            self.pairs += node.pairs.len();
            if id == DOCUMENT || self.add(node.clone()) != id {
                self.nodes.push(node);
            }
        }
        for parent in 0..self.nodes.len() {
            for place in 0..self.nodes[parent].links.len() {
                let Node { name, is_attribute, .. } = &self.nodes[self.nodes[parent].links[place].node];
                let key = key(*is_attribute, &name.local, &name.namespace);
                self.spend(key.len())?;
                self.nodes[parent].places.insert(key, place);
            }
        }
        Ok(())
    }

    pub(super) fn start(&mut self, name: QName<'_>, namespace: &str) -> Result<(), Error> {
        if self.innermost().1.is_opaque {
            self.hidden += 1;
            return Ok(());
        }
        let node = self.meet(false, name, namespace)?;
        self.frames.push(Frame { node, serial: self.serial, marks: self.marks.len(), ..Frame::default() });
        self.text.clear();
        Ok(())
    }

    pub(super) fn attribute(&mut self, name: QName<'_>, namespace: &str, value: &str) -> Result<(), Error> {
        if !self.innermost().1.is_opaque {
            let (node, value) = (self.meet(true, name, namespace)?, significant(self.text_mode, value));
            self.nodes[node].values.add(value);
        }
        Ok(())
    }

    pub(super) fn nil(&mut self) {
        let (frame, node) = self.innermost();
        frame.is_nil = true;
        node.nil += 1;
    }

    pub(super) fn xsi_type(&mut self, local: &str, namespace: &str) -> Result<(), Error> {
        let (_, node) = self.innermost();
        node.typed += 1;
        let is_new = !node.is_opaque && node.xsi_types.insert(owned(local, namespace));
        if is_new { self.spend(local.len() + namespace.len()) } else { Ok(()) }
    }

    pub(super) fn text(&mut self, text: &str) {
        let (frame, node) = self.innermost();
        frame.content.add_text(text);
        node.has_blanks |= !text.is_empty() && text.trim_ascii().is_empty();
        if !frame.content.has_children() && !node.values.are_strings() {
            self.text.push_str(text);
        }
    }

    pub(super) fn end(&mut self) {
        if self.hidden > 0 {
            self.hidden -= 1;
        } else if let Some(frame) = self.frames.pop_if(|frame| frame.node != DOCUMENT) {
            let node = &mut self.nodes[frame.node];
            self.marks.drain(frame.marks..).for_each(|(link, before)| node.links[link].seen_in = before);
            if !frame.is_nil {
                node.values.add(if frame.content.has_children() {
                    ""
                } else {
                    significant(self.text_mode, &self.text)
                });
            }
            node.text.add(frame.content, self.frames.len() <= self.record_depth);
        }
    }

    /// Some names of the elements that pass `test`, for a message; `None` if there is none.
    pub(super) fn names_where(&self, test: impl Fn(&Node) -> bool) -> Option<String> {
        const SHOWN: usize = 5;
        let names: BTreeSet<_> = self.nodes.iter().filter(|node| test(node)).map(|node| &node.name.local).collect();
        let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("<{}>", excerpt(name))).collect();
        (!names.is_empty()).then(|| shown.join(", ") + if names.len() > SHOWN { " and others" } else { "" })
    }

    /// Ends the elements that a damaged file, or one that was not read to its end, has left open.
    pub(super) fn end_all(&mut self) {
        while self.frames.len() > 1 {
            self.end();
        }
    }

    /// The node of the innermost open element.
    pub(super) fn open_node(&self) -> usize {
        self.frames[self.frames.len() - 1].node
    }

    /// The nodes of the document and of the open elements.
    pub(super) fn open_nodes(&self) -> impl Iterator<Item = usize> {
        self.frames.iter().map(|frame| frame.node)
    }

    /// The innermost open element, as the parent of the next record.
    pub(super) fn parent(&self) -> Parent {
        Parent { node: self.open_node(), depth: self.frames.len() - 1 }
    }

    fn innermost(&mut self) -> (&mut Frame, &mut Node) {
        let last = self.frames.len() - 1;
        let frame = &mut self.frames[last];
        let node = &mut self.nodes[frame.node];
        (frame, node)
    }

    /// Counts an attribute or a child of the innermost element, and gives its node.
    fn meet(&mut self, is_attribute: bool, name: QName<'_>, namespace: &str) -> Result<usize, Error> {
        let place = self.place(is_attribute, name, &namespace_or_stand_in(name, namespace))?;
        let id = self.count_link(place, is_attribute);
        let node = &mut self.nodes[id];
        while self.frames.get(node.repeats_within + 1).is_some_and(|frame| frame.serial < node.last_seen) {
            node.repeats_within += 1;
        }
        self.serial += 1;
        (node.count, node.last_seen) = (node.count + 1, self.serial);
        Ok(id)
    }

    /// Tells the innermost element that it has the link at `place` next, and gives the node of that link.
    ///
    /// This is all that there is to learn from a [familiar](super::familiar) record.
    pub(super) fn count_link(&mut self, place: usize, is_attribute: bool) -> usize {
        self.follow(place);
        let (frame, parent) = self.innermost();
        let link = &mut parent.links[place];
        let (id, before) = (link.node, mem::replace(&mut link.seen_in, frame.serial));
        let is_first = before != frame.serial;
        if !is_attribute {
            frame.content.add_child(is_first);
        }
        if is_first {
            link.parents += 1;
            self.marks.push((place, before));
        } else {
            link.repeats = true;
        }
        id
    }

    /// The place of a name among the links of the innermost element. A new name is added.
    fn place(&mut self, is_attribute: bool, name: QName<'_>, namespace: &str) -> Result<usize, Error> {
        let Frame { node: parent, last_link, .. } = *self.innermost().0;
        let links = &self.nodes[parent].links;
        let is_it = |&place: &usize| {
            links.get(place).map(|link| &self.nodes[link.node]).is_some_and(|node| {
                node.name.local == name.local && node.is_attribute == is_attribute && node.name.namespace == namespace
            })
        };
        if let Some(place) = last_link.map_or([0; 2], |last| [links[last].next, last]).into_iter().find(is_it) {
            return Ok(place);
        }
        let key = key(is_attribute, name.local, namespace);
        if let Some(&place) = self.nodes[parent].places.get(&key) {
            return Ok(place);
        }
        if self.frames.len() == 2 && links.len() >= self.widest_root {
            return Err(Error::Limit { what: "columns in a record (--max-columns)", limit: self.widest_root });
        }
        self.spend(key.len() + name.prefix().len() + self.nodes[parent].name.local.len())?;
        let (name, prefix) = (owned(name.local, namespace), name.prefix().to_owned());
        let is_shared = match (&self.sharing, &self.nodes[parent]) {
            (Sharing::ByName, _) => true,
            (Sharing::Sparingly, Node { is_shared, text, .. }) => {
                *is_shared || text.is_prose() || self.nodes.len() > MAX_PATHS
            }
            (Sharing::ByPath(_), _) => false,
        };
        let node = self.add(Node { name, prefix, is_attribute, is_shared, parent, ..Node::default() });
        let Node { links, places, .. } = &mut self.nodes[parent];
        let place = links.len();
        links.push(Link::new(node, place));
        places.insert(key, place);
        Ok(place)
    }

    /// The id of `node`, or of the one that stands for it already.
    fn add(&mut self, mut node: Node) -> usize {
        let mut id = self.nodes.len();
        match &self.sharing {
            _ if node.is_attribute => {}
            Sharing::ByName | Sharing::Sparingly if node.is_shared => {
                id = *self.shared.entry((self.nodes[node.parent].name.clone(), node.name.clone())).or_insert(id);
            }
            Sharing::ByName | Sharing::Sparingly => {}
            Sharing::ByPath(is_opaque) => {
                let above = iter::successors(Some(node.parent), |&id| Some(self.nodes[id].parent));
                let above = above.take_while(|&id| id != DOCUMENT).map(|id| &self.nodes[id].name);
                let mut path: Vec<_> = iter::once(&node.name).chain(above).collect();
                path.reverse();
                node.is_opaque = is_opaque(&path);
            }
        }
        if id == self.nodes.len() {
            self.nodes.push(node);
        }
        id
    }

    /// Notes that the link at `place` comes next in the innermost element.
    fn follow(&mut self, place: usize) {
        let has_room = self.pairs < MAX_PAIRS;
        let (frame, node) = self.innermost();
        let Some(last) = frame.last_link.replace(place).filter(|&last| last != place) else { return };
        if mem::replace(&mut node.links[last].next, place) != place && !node.pairs.contains(&(last, place)) {
            node.is_unordered |= !has_room;
            self.pairs += usize::from(has_room && node.pairs.insert((last, place)));
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        (self.names, self.name_bytes) = (self.names + 1, self.name_bytes + bytes);
        match (self.names > MAX_NAMES, self.name_bytes > MAX_NAME_BYTES) {
            (true, _) => Err(Error::Limit { what: "distinct elements and attributes", limit: MAX_NAMES }),
            (_, true) => Err(Error::Limit { what: "bytes of distinct names", limit: MAX_NAME_BYTES }),
            _ => Ok(()),
        }
    }
}

fn key(is_attribute: bool, local: &str, namespace: &str) -> String {
    [if is_attribute { "@" } else { "" }, local, " ", namespace].concat()
}

pub(super) fn owned(local: &str, namespace: &str) -> Name {
    Name { local: local.to_owned().into(), namespace: namespace.to_owned().into() }
}

#[inline(always)]
pub(super) fn significant(mode: TextMode, text: &str) -> &str {
    if mode == TextMode::Exact { text } else { text.trim_ascii() }
}
