//! The attributes of a complex type, with those that it inherits and those of its groups.

use std::collections::{HashMap, HashSet};

use xsdgen_plan::Name;

use super::{Attribute, AttributeUse, Id, Model, Type, ValueConstraint, Wildcard};
use crate::Error;

/// One attribute as a type uses it.
#[derive(Clone, Copy)]
pub(crate) struct Used<'m> {
    pub attribute: Id<Attribute>,
    pub required: bool,
    /// That of the reference, or else of the declaration.
    pub value: Option<&'m ValueConstraint>,
    /// The documentation of the reference.
    pub doc: &'m str,
}

#[derive(Default)]
pub(crate) struct Attributes<'m> {
    /// Each name's place in `uses`.
    places: HashMap<&'m Name, usize>,
    /// `None` where a restriction has prohibited one.
    uses: Vec<Option<Used<'m>>>,
    pub wildcard: Option<Wildcard>,
    /// The work that it took to gather them, for a caller that keeps a budget.
    pub steps: usize,
}

impl<'m> Attributes<'m> {
    /// A base type's come first.
    pub fn iter(&self) -> impl Iterator<Item = Used<'m>> {
        self.uses.iter().flatten().copied()
    }

    /// An attribute that is declared again keeps its place.
    fn set(&mut self, name: &'m Name, used: Option<Used<'m>>) {
        let place = *self.places.entry(name).or_insert(self.uses.len());
        match self.uses.get_mut(place) {
            Some(known) => *known = used,
            None => self.uses.push(used),
        }
    }
}

impl Model {
    /// A simple type has none.
    pub fn attributes_of(&self, id: Id<Type>) -> Result<Attributes<'_>, Error> {
        let Some(complex) = self.complex(id)? else { return Ok(Attributes::default()) };
        let mut all = complex.base.map_or_else(|| Ok(Attributes::default()), |base| self.attributes_of(base))?;
        let inherited = all.wildcard.take().filter(|_| complex.extends);
        all.steps += 1 + inherited.as_ref().map_or(0, Wildcard::size);
        // XSD 1.1 lets attribute groups refer to each other in circles.
        let (mut open, mut expanded) = (complex.attributes.iter().rev().collect::<Vec<_>>(), HashSet::new());
        while let Some(used) = open.pop() {
            all.steps += 1;
            match used {
                &AttributeUse::Allowed { attribute, required, ref value, ref doc } => {
                    let value = value.as_ref().or(self.get(attribute)?.value.as_ref());
                    all.set(self.name(attribute), Some(Used { attribute, required, value, doc }));
                }
                AttributeUse::Prohibited(name) if !complex.extends => all.set(name, None),
                AttributeUse::Group(group) if expanded.insert(*group) => {
                    open.extend(self.get(*group)?.uses.iter().rev())
                }
                AttributeUse::Wildcard(wildcard) => {
                    all.steps += wildcard.size();
                    // The type's own is written after its groups, and decides how attributes are processed.
                    let is_own = complex.attributes.iter().rev().take(2).any(|own| std::ptr::eq(own, used));
                    all.wildcard = Some(match &all.wildcard {
                        Some(earlier) if is_own => wildcard.intersection(earlier),
                        Some(earlier) => earlier.intersection(wildcard),
                        None => wildcard.clone(),
                    });
                }
                AttributeUse::Prohibited(_) | AttributeUse::Group(_) => {}
            }
        }
        if let Some(inherited) = inherited {
            all.wildcard = Some(all.wildcard.take().map_or_else(|| inherited.clone(), |own| own.union(&inherited)));
        }
        Ok(all)
    }
}
