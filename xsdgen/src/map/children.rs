//! Content models: which children an element may have, and how often.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::mem;
use std::rc::Rc;

use xsdgen_plan::Name;

use super::{Mapper, STEP};
use crate::Error;
use crate::model::{Bounds, Compositor, Element, Group, Id, Model, Particle, Term, Type};

/// A child is copied, hashed and sorted on its way up through the groups.
const CHILD_COST: usize = 4 * size_of::<Child>();

/// What a content model allows, with its structure forgotten.
#[derive(Clone, Default)]
pub(super) struct Children<'m> {
    /// One for each name, in order of first appearance.
    pub named: Vec<Child<'m>>,
    pub wildcard: bool,
    /// Whether children can stand in another order than that of `named`, with the wildcard's last.
    pub interleaved: bool,
}

/// All the declarations of one name in a content model.
#[derive(Clone)]
pub(super) struct Child<'m> {
    /// The first declaration.
    pub element: Id<Element>,
    /// The others. They may differ in `nillable` and `default` and, against XSD's rules, in type.
    pub others: Vec<Id<Element>>,
    /// The documentation of the reference to `element`.
    pub doc: &'m str,
    pub occurs: Occurs,
}

/// How often something occurs, as far as a table cares.
#[derive(Clone, Copy)]
pub(super) struct Occurs {
    pub required: bool,
    pub most: Count,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Count {
    One,
    Many,
}

impl From<Bounds> for Occurs {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { required: min > 0, most: if matches!(max, Some(0 | 1)) { Count::One } else { Count::Many } }
    }
}

impl Child<'_> {
    pub fn once(element: Id<Element>) -> Self {
        Self { element, others: Vec::new(), doc: "", occurs: Bounds::ONCE.into() }
    }

    pub fn declarations(&self) -> impl Iterator<Item = Id<Element>> {
        std::iter::once(self.element).chain(self.others.iter().copied())
    }
}

impl<'m> Children<'m> {
    /// Counts add along a sequence. Over a choice the greatest holds, and only what every branch needs is required.
    pub fn combine(model: &'m Model, parts: Vec<Self>, compositor: Compositor) -> Self {
        let is_choice = compositor == Compositor::Choice;
        let (mut all, branches) = (Self::default(), parts.len());
        // Each name's place in `all`, and the number of parts that require it.
        let mut seen: HashMap<&Name, (usize, usize)> = HashMap::new();
        // The place of the child that would have come just before.
        let mut last = 0;
        for part in parts {
            last = if is_choice { 0 } else { last };
            all.wildcard |= part.wildcard;
            all.interleaved |= part.interleaved;
            for child in part.named {
                let required = usize::from(child.occurs.required);
                let place = match seen.entry(model.name(child.element)) {
                    Entry::Vacant(entry) => {
                        entry.insert((all.named.len(), required));
                        all.named.push(child);
                        all.named.len() - 1
                    }
                    Entry::Occupied(entry) => {
                        let (place, requiring) = entry.into_mut();
                        *requiring += required;
                        let known = &mut all.named[*place];
                        known.occurs.most =
                            if is_choice { known.occurs.most.max(child.occurs.most) } else { Count::Many };
                        known.others.extend(child.declarations().filter(|&other| other != known.element));
                        *place
                    }
                };
                all.interleaved |= place < mem::replace(&mut last, place);
            }
            last = if part.wildcard { usize::MAX } else { last };
        }
        all.interleaved |= compositor == Compositor::All && all.has_several();
        for (place, requiring) in seen.into_values() {
            let child = &mut all.named[place];
            child.occurs.required = if is_choice { requiring == branches } else { requiring > 0 };
            child.others.sort_by_key(|other| other.0);
            child.others.dedup();
        }
        all
    }

    fn has_several(&self) -> bool {
        self.named.len() + usize::from(self.wildcard) > 1
    }

    fn times(mut self, occurs: Occurs) -> Self {
        self.interleaved |= occurs.most == Count::Many && self.has_several();
        for child in &mut self.named {
            child.occurs.required &= occurs.required;
            child.occurs.most = child.occurs.most.max(occurs.most);
        }
        self
    }

    /// What it costs to make, in bytes.
    pub fn size(&self) -> usize {
        STEP + self.named.iter().map(|child| (1 + child.others.len()) * CHILD_COST).sum::<usize>()
    }
}

impl<'m> Mapper<'m> {
    /// The children of a type, those of an extension's base first.
    pub fn children(&mut self, id: Id<Type>) -> Result<Rc<Children<'m>>, Error> {
        if let Some(known) = self.contents.get(&id) {
            return Ok(Rc::clone(known));
        }
        let mut parts = Vec::new();
        if let Some(complex) = self.model.complex(id)? {
            if let Some(base) = complex.base.filter(|_| complex.extends) {
                parts.push(Children::clone(&*self.children(base)?));
            }
            if let Some(particle) = &complex.particle {
                parts.push(self.particle(particle)?);
            }
            let open = complex.open_content.as_ref();
            parts.extend(open.map(|open| Children { wildcard: true, interleaved: open.interleave, named: Vec::new() }));
        }
        let children = Rc::new(Children::combine(self.model, parts, Compositor::Sequence));
        self.spend(id, children.size())?;
        self.contents.insert(id, Rc::clone(&children));
        Ok(children)
    }

    fn particle(&mut self, particle: &'m Particle) -> Result<Children<'m>, Error> {
        let children = match &particle.term {
            _ if particle.bounds.max == Some(0) => Children::default(),
            Term::Element { element, doc } => self.substitution_group(*element, doc)?,
            Term::Group(id) => Children::clone(&*self.group(*id)?),
            Term::Wildcard(_) => Children { wildcard: true, ..Children::default() },
        };
        Ok(children.times(particle.bounds.into()))
    }

    fn group(&mut self, id: Id<Group>) -> Result<Rc<Children<'m>>, Error> {
        if let Some(known) = self.groups.get(&id) {
            return Ok(Rc::clone(known));
        }
        let group = self.model.get(id)?;
        let mut parts = Vec::new();
        for particle in &group.particles {
            let part = self.particle(particle)?;
            self.spend(id, part.size())?;
            parts.push(part);
        }
        let children = Rc::new(Children::combine(self.model, parts, group.compositor));
        self.groups.insert(id, Rc::clone(&children));
        Ok(children)
    }

    /// A choice of an element and all that may stand in for it.
    fn substitution_group(&mut self, head: Id<Element>, doc: &'m str) -> Result<Children<'m>, Error> {
        let elements = &self.model.elements;
        let mut named = vec![Child { doc, ..Child::once(head) }];
        if !elements.get(head).is_some_and(|head| head.block.substitution) {
            named.extend(self.substitutes.below(head, elements).into_iter().map(Child::once));
        }
        self.spend(head, CHILD_COST * named.len())?;
        named.retain(|child| !elements.get(child.element).is_some_and(|element| element.is_abstract));
        if named.len() > 1 {
            named.iter_mut().for_each(|child| child.occurs.required = false);
        }
        Ok(Children { named, ..Children::default() })
    }
}
