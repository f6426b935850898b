//! A content model or a pattern as a tree, and the places in it that some input can have led to.
//!
//! Nothing is unrolled: a place carries, for each particle around it, how many more times that must and may occur.
//! Nothing backtracks: all the places move together, and those that differ only by a count merge.

use std::ops::Range;

use xsdgen_plan::rules::{Compositor, Particle, Rules, Term};

const UNBOUNDED: u64 = u64::MAX;

/// How many of the places before it a place is tried against, to merge with.
const MERGE_WINDOW: usize = 16;

#[derive(Debug)]
pub(super) struct Tree {
    /// Breadth first, so that the children of each node are side by side.
    nodes: Vec<Node>,
}

#[derive(Debug)]
struct Node {
    term: Term,
    /// `None` for a leaf.
    compositor: Option<Compositor>,
    parent: Option<usize>,
    children: Range<usize>,
    /// Its `min` is 0 if one occurrence can be empty.
    occurs: Left,
}

/// How many more times a particle must and may occur.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Left {
    min: u64,
    max: u64,
}

impl Left {
    fn after_one(self) -> Self {
        Self { min: self.min.saturating_sub(1), max: if self.max == UNBOUNDED { UNBOUNDED } else { self.max - 1 } }
    }

    /// Whether it takes a count to know what is left.
    fn is_counted(self) -> bool {
        self.max > 1 && (self.min > 1 || self.max != UNBOUNDED)
    }

    fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }
}

/// Just after a leaf, or at the start.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place {
    leaf: Option<usize>,
    /// Outermost first: one for each counted particle, and one for each member of an `xs:all`.
    left: Vec<Left>,
}

impl Place {
    /// Takes in `other`, if one place can allow just what the two do.
    fn absorb(&mut self, other: &Self) -> bool {
        let pairs = || self.left.iter().zip(&other.left);
        if pairs().all(|(own, other)| own.contains(*other)) {
            return true;
        }
        let mut differing = pairs().filter(|(own, other)| own != other);
        let touch = |(own, other): (&Left, &Left)| own.min.max(other.min) <= own.max.min(other.max).saturating_add(1);
        let in_one_range = differing.next().is_some_and(touch) && differing.next().is_none();
        if !in_one_range && !pairs().all(|(own, other)| other.contains(*own)) {
            return false;
        }
        for (own, other) in self.left.iter_mut().zip(&other.left) {
            *own = Left { min: own.min.min(other.min), max: own.max.max(other.max) };
        }
        true
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.left[..])
    }
}

impl Tree {
    pub fn new(rules: &Rules, root: Particle) -> Self {
        let node = |particle: &Particle, parent| {
            let occurs = Left { min: particle.min, max: particle.max.unwrap_or(UNBOUNDED) };
            Node { term: particle.term, compositor: None, parent, children: 0..0, occurs }
        };
        let (mut nodes, mut next) = (vec![node(&root, None)], 0);
        while let Some(&Node { term, .. }) = nodes.get(next) {
            if let Term::Group(group) = term {
                let (group, first) = (&rules.groups[group], nodes.len());
                nodes.extend(group.particles.iter().map(|particle| node(particle, Some(next))));
                (nodes[next].compositor, nodes[next].children) = (Some(group.compositor), first..nodes.len());
            }
            next += 1;
        }
        for at in (0..nodes.len()).rev() {
            let mut optional = nodes[nodes[at].children.clone()].iter().map(|child| child.occurs.min == 0);
            let can_be_empty = nodes[at].compositor.is_some_and(|compositor| match compositor {
                Compositor::Choice => optional.any(|is| is),
                Compositor::Sequence | Compositor::All => optional.all(|is| is),
            });
            if can_be_empty {
                nodes[at].occurs.min = 0;
            }
        }
        Self { nodes }
    }

    pub fn leaves(&self) -> impl Iterator<Item = Term> {
        self.nodes.iter().filter(|node| node.compositor.is_none()).map(|node| node.term)
    }

    /// About how many nodes it would have if it were unrolled.
    pub fn unrolled_len(&self) -> u64 {
        let mut copies: Vec<u64> = Vec::with_capacity(self.nodes.len());
        for Node { parent, compositor, occurs, .. } in &self.nodes {
            let own = match (compositor, occurs.max) {
                (Some(Compositor::All), _) => UNBOUNDED,
                (_, UNBOUNDED) => occurs.min.max(1),
                (_, max) => max,
            };
            copies.push(own.saturating_mul(parent.map_or(1, |parent| copies[parent])));
        }
        copies.into_iter().fold(0, u64::saturating_add)
    }

    /// The leaf that led to a place.
    pub fn term(&self, place: &Place) -> Option<Term> {
        place.leaf.map(|leaf| self.nodes[leaf].term)
    }

    /// Whether the input may end at one of `places`.
    pub fn may_end(&self, places: &[Place]) -> bool {
        let mut search = Search { nodes: &self.nodes, wanted: &|_| false, left: Vec::new(), found: Vec::new() };
        places.iter().any(|place| search.leave(place))
    }

    /// The places that one of the `wanted` leaves leads to from `places`, in the tree's order.
    pub fn follow(&self, places: &[Place], wanted: &dyn Fn(Term) -> bool) -> Vec<Place> {
        let mut search = Search { nodes: &self.nodes, wanted, left: Vec::new(), found: Vec::new() };
        let mut tidy_len = 0;
        for place in places {
            search.leave(place);
            // Many places can each lead to many.
            if search.found.len() > 2 * tidy_len + self.nodes.len() {
                search.found = merged(search.found);
                tidy_len = search.found.len();
            }
        }
        merged(search.found)
    }
}

fn merged(mut places: Vec<Place>) -> Vec<Place> {
    if places.len() < 2 {
        return places;
    }
    places.sort_unstable();
    let mut kept: Vec<Place> = Vec::with_capacity(places.len());
    for mut place in places {
        // A place that has grown may now merge with one that it did not before.
        let partner = |kept: &[Place], place: &mut Place| {
            // Single ranges are in order, so only the last can touch.
            let (leaf, window) = (place.leaf, if place.left.len() > 1 { MERGE_WINDOW } else { 1 });
            let near = (0..kept.len()).rev().take(window);
            near.take_while(|&at| kept[at].leaf == leaf).find(|&at| place.absorb(&kept[at]))
        };
        while let Some(at) = partner(&kept, &mut place) {
            kept.remove(at);
        }
        kept.push(place);
    }
    kept
}

struct Search<'s> {
    nodes: &'s [Node],
    wanted: &'s dyn Fn(Term) -> bool,
    /// The counts around the node that is being visited.
    left: Vec<Left>,
    found: Vec<Place>,
}

impl Search<'_> {
    /// Climbs from a place, finding all that can come next. Says whether the end can.
    fn leave(&mut self, place: &Place) -> bool {
        self.left.clone_from(&place.left);
        let Some(mut at) = place.leaf else { return self.enter(0) };
        loop {
            let parent = self.nodes[at].parent.map(|parent| (parent, &self.nodes[parent]));
            let is_done = match parent {
                Some((_, all @ Node { compositor: Some(Compositor::All), .. })) => self.any_member(all),
                Some((_, Node { compositor: Some(Compositor::Sequence), children, .. })) => {
                    self.repeat(at) && (at + 1..children.end).all(|sibling| self.enter(sibling))
                }
                _ => self.repeat(at),
            };
            match parent {
                Some((parent, _)) if is_done => at = parent,
                _ => return is_done,
            }
        }
    }

    /// After an occurrence of a node, tries another. Says whether there have been enough.
    fn repeat(&mut self, at: usize) -> bool {
        let occurs = self.nodes[at].occurs;
        let left = if occurs.is_counted() { self.left.pop() } else { None };
        self.occur(at, left.unwrap_or(occurs.after_one()))
    }

    /// Tries the first occurrence of a node. Says whether it may be left out.
    fn enter(&mut self, at: usize) -> bool {
        self.occur(at, self.nodes[at].occurs)
    }

    fn occur(&mut self, at: usize, left: Left) -> bool {
        if left.max > 0 {
            let outer = self.left.len();
            self.left.extend(self.nodes[at].occurs.is_counted().then(|| left.after_one()));
            self.descend(at);
            self.left.truncate(outer);
        }
        left.min == 0
    }

    fn descend(&mut self, at: usize) {
        let node = &self.nodes[at];
        match node.compositor {
            None if (self.wanted)(node.term) => self.found.push(Place { leaf: Some(at), left: self.left.clone() }),
            None => {}
            Some(Compositor::Sequence) => _ = node.children.clone().all(|child| self.enter(child)),
            Some(Compositor::Choice) => node.children.clone().for_each(|child| _ = self.enter(child)),
            Some(Compositor::All) => {
                self.left.extend(self.nodes[node.children.clone()].iter().map(|member| member.occurs));
                self.any_member(node);
            }
        }
    }

    /// Tries each member of an `xs:all`, and takes their counts off. Says whether each has occurred enough.
    fn any_member(&mut self, all: &Node) -> bool {
        let first = self.left.len() - all.children.len();
        for (member, count) in all.children.clone().zip(first..) {
            let left = self.left[count];
            if left.max > 0 {
                self.left[count] = left.after_one();
                self.descend(member);
                self.left[count] = left;
            }
        }
        self.left.drain(first..).all(|left| left.min == 0)
    }
}
