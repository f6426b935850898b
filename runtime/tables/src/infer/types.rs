//! From an outline to types: which elements share one, and what each declares.
//!
//! Each place has a type of its own, so that it declares only what the documents have there. Shared nodes are the
//! exception: those of one name share a complex type.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use xsdgen_plan::Name;
use xsdgen_read::xml::{XML, undeclared_prefix};

use super::node::{Link, Node};
use super::order;
use super::outline::{DOCUMENT, Outline};
use super::values::Values;

pub(super) const XS: &str = "http://www.w3.org/2001/XMLSchema";

/// What the schema of a load calls a double that has `.0` after each whole number. No other values are given this type.
pub(super) const DOUBLE_WITH_POINT: &str = "xs:float";

/// Who the schema is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Anyone: it is XSD 1.0, which has one namespace in a file and no single elements in a free order.
    Standard,
    /// The loader, which does not mind order and knows the local `targetNamespace` of XSD 1.1.
    Load,
}

/// A name as it is declared: the local name and the namespace.
pub(super) type Declared<'o> = (&'o str, &'o str);

/// An attribute or a child of a type.
pub(super) struct Member<'o> {
    pub name: Declared<'o>,
    /// The nodes that it stands for.
    pub nodes: Nodes<'o>,
    /// The place of its type in [`Types::complex`], if it has one.
    pub complex: Option<usize>,
    pub required: bool,
    pub repeats: bool,
}

/// Nodes that are declared together.
#[derive(Clone, Default)]
pub(super) struct Nodes<'o>(pub Vec<&'o Node>);

pub(super) struct Types<'o> {
    outline: &'o Outline,
    pub dialect: Dialect,
    /// The schema's namespace; empty for none.
    pub target: &'o str,
    /// The elements of each complex type, in order of first appearance.
    pub complex: Vec<Nodes<'o>>,
    /// The number of the place of each element, by its node. Elements that are declared as one have the same.
    place_of: Vec<usize>,
    /// The nodes and the complex type of each place.
    places: HashMap<usize, (Nodes<'o>, Option<usize>)>,
}

/// What tells the places of one name apart.
#[derive(PartialEq, Eq, Hash)]
enum Within<'o> {
    /// The place of the parent.
    Place(usize),
    /// The local name of the parent.
    Name(&'o str),
    /// Nothing does.
    Anything,
}

impl<'o> Nodes<'o> {
    pub fn any(&self, test: impl Fn(&Node) -> bool) -> bool {
        self.0.iter().any(|node| test(node))
    }

    pub fn sum(&self, count: impl Fn(&Node) -> u64) -> u64 {
        self.0.iter().map(|node| count(node)).sum()
    }

    pub fn values(&self) -> Values {
        self.0.iter().fold(Values::default(), |all, node| all.union(node.values))
    }

    /// The local names that `xsi:type` gave, but for XSD's own types.
    pub fn subtypes(&self) -> BTreeSet<&'o str> {
        let names = self.0.iter().flat_map(|node| &node.xsi_types);
        names.filter(|name| name.namespace != XS).map(|name| &*name.local).collect()
    }
}

impl<'o> Types<'o> {
    pub fn new(outline: &'o Outline, dialect: Dialect) -> Self {
        let roots = outline.nodes[DOCUMENT].links.iter().map(|link| &*outline.nodes[link.node].name.namespace);
        let shared = roots.reduce(|first, other| if first == other { first } else { "" }).unwrap_or_default();
        let target = if dialect == Dialect::Standard && undeclared_prefix(shared).is_none() { shared } else { "" };
        let (complex, place_of, places) = Default::default();
        let mut types = Self { outline, dialect, target, complex, place_of, places };
        types.number_places();
        types.assign();
        types
    }

    fn number_places(&mut self) {
        let (nodes, mut numbers) = (&self.outline.nodes, HashMap::new());
        self.place_of = vec![DOCUMENT; nodes.len()];
        for (id, node) in nodes.iter().enumerate().skip(1).filter(|(_, node)| !node.is_attribute) {
            let within = match node.is_shared {
                true => Within::Name(&nodes[node.parent].name.local),
                // In a valid XSD, the type that `xsi:type` names can extend only one other.
                false if self.dialect == Dialect::Standard && !Nodes(vec![node]).subtypes().is_empty() => {
                    Within::Anything
                }
                false => Within::Place(self.place_of[node.parent]),
            };
            self.place_of[id] = *numbers.entry((within, self.declared(node))).or_insert(id);
        }
    }

    /// Gives a complex type to each place that needs one.
    fn assign(&mut self) {
        let elements = self.place_of.iter().copied().zip(&self.outline.nodes).filter(|&(place, _)| place != DOCUMENT);
        // The places of one family may share a type.
        let with_family = |(place, nodes): (usize, Vec<&'o Node>)| {
            let first: &'o Node = nodes[0];
            ((place, (&*first.name.local, (!first.is_shared).then_some(place))), Nodes(nodes))
        };
        let places: Vec<_> = grouped(elements).into_iter().map(with_family).collect();
        // Text beside attributes or children is another thing than children alone, whatever its name.
        let has_text = |nodes: &Nodes<'_>| nodes.any(|node| node.text.is_value());
        let is_complex = |nodes: &Nodes<'_>| nodes.any(|node| !node.links.is_empty()) || !nodes.subtypes().is_empty();
        let is_hollow = |nodes: &Nodes<'_>| !has_text(nodes) && !nodes.any(|node| self.has_children(node));
        let settled = places.iter().filter(|(_, nodes)| is_complex(nodes) && !is_hollow(nodes));
        let mut kinds: BTreeSet<_> = settled.map(|((_, family), nodes)| (*family, has_text(nodes))).collect();
        for ((_, family), _) in places.iter().filter(|(_, nodes)| is_complex(nodes) && is_hollow(nodes)) {
            kinds.extend((!kinds.contains(&(*family, true))).then_some((*family, false)));
        }
        // An element with no content is whichever kind its family has elsewhere.
        let kind = |family, nodes: &Nodes<'_>| match is_hollow(nodes) {
            true => [(family, false), (family, true)].into_iter().find(|kind| kinds.contains(kind)),
            false => is_complex(nodes).then(|| (family, has_text(nodes))),
        };
        let by_kind =
            grouped(places.into_iter().map(|((place, family), nodes)| (kind(family, &nodes), (place, nodes))));
        for (kind, places) in by_kind {
            let complex = kind.map(|_| self.complex.len());
            self.complex.extend(kind.map(|_| Nodes(places.iter().flat_map(|(_, nodes)| nodes.0.clone()).collect())));
            self.places.extend(places.into_iter().map(|(place, nodes)| (place, (nodes, complex))));
        }
    }

    pub fn has_children(&self, node: &Node) -> bool {
        node.links.iter().any(|link| !self.outline.nodes[link.node].is_attribute)
    }

    /// A declaration in no namespace takes an element of any, so the loader needs one only to tell two apart.
    fn declared(&self, node: &'o Node) -> Declared<'o> {
        let Name { local, namespace } = &node.name;
        let is_kept = match self.dialect {
            _ if node.is_attribute => true,
            Dialect::Standard => namespace == self.target,
            Dialect::Load => node.parent != DOCUMENT && *namespace != self.outline.nodes[node.parent].name.namespace,
        };
        (local, if is_kept { namespace } else { "" })
    }

    /// Whether the schema can declare an attribute of this name.
    pub fn can_declare(&self, (local, namespace): Declared<'_>) -> bool {
        match namespace {
            XML => matches!(local, "lang" | "space" | "base" | "id"),
            _ => namespace.is_empty() || namespace == self.target || self.dialect == Dialect::Load,
        }
    }

    /// The roots or, for a load, the records.
    pub fn roots(&self) -> Vec<Member<'o>> {
        self.members(&Nodes(vec![&self.outline.nodes[DOCUMENT]]), false)
    }

    /// The attributes or the children of `owners`, in order of first appearance.
    pub fn members(&self, owners: &Nodes<'o>, attributes: bool) -> Vec<Member<'o>> {
        let nodes = &self.outline.nodes;
        let links = owners.0.iter().enumerate().flat_map(|(at, owner)| owner.links.iter().map(move |link| (at, link)));
        let links = links.filter(|(_, link)| nodes[link.node].is_attribute == attributes);
        let occurrences = owners.sum(|owner| owner.chances(attributes));
        let members = grouped(links.map(|(at, link)| (self.declared(&nodes[link.node]), (at, link))));
        let member = |(name, links): (_, Vec<(usize, &Link)>)| {
            let own = Nodes(links.iter().map(|(_, link)| &nodes[link.node]).collect());
            let (nodes, complex) =
                if attributes { (own, None) } else { self.places[&self.place_of[links[0].1.node]].clone() };
            // Names of two namespaces that are declared as one may well have stood side by side.
            let is_merged = links.array_windows().any(|[(first, _), (second, _)]| first == second);
            let required = !is_merged && links.iter().map(|(_, link)| link.parents).sum::<u64>() == occurrences;
            Member { name, nodes, complex, required, repeats: is_merged || links.iter().any(|(_, link)| link.repeats) }
        };
        members.into_iter().map(member).collect()
    }

    /// The `children` of `owners` in document order, with those together that have no order among them.
    pub fn runs<'m>(&self, owners: &Nodes<'o>, children: &'m [Member<'o>]) -> Vec<Vec<&'m Member<'o>>> {
        if owners.any(|owner| owner.is_unordered) && !children.is_empty() {
            return vec![children.iter().collect()];
        }
        let places: HashMap<_, _> = children.iter().enumerate().map(|(at, child)| (child.name, at)).collect();
        let child = |owner: &Node, link: usize| {
            let node = &self.outline.nodes[owner.links[link].node];
            places.get(&self.declared(node)).copied().filter(|_| !node.is_attribute)
        };
        let pairs = owners.0.iter().flat_map(|owner| {
            owner.pairs.iter().filter_map(|&(first, second)| child(owner, first).zip(child(owner, second)))
        });
        let runs = order::runs(children.len(), pairs);
        runs.into_iter().map(|run| run.into_iter().map(|at| &children[at]).collect()).collect()
    }
}

/// The values of each key, with the keys in order of first appearance.
pub fn grouped<K: Copy + Eq + Hash, V>(items: impl Iterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (key, value) in items {
        let place = *places.entry(key).or_insert_with(|| {
            groups.push((key, Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(value);
    }
    groups
}
