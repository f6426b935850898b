//! From a model to items. Only what a global element leads to is lowered.

mod complex;
mod elements;
mod groups;
mod particle;
mod simple;

use std::collections::{HashMap, HashSet};

use super::items::{DOCUMENT, Doc, ItemId, Items, Kind, Ty};
use crate::Error;
use crate::model::{Component, Definition, Element, Id, Model, Term, Type};
use particle::Shape;

/// The most particles and attributes that all types may have together. A small schema can describe huge types, as
/// when each of many groups refers twice to the next.
const BUDGET: usize = 2_000_000;

pub(super) fn items(model: &Model) -> Result<Items, Error> {
    let mut lowering = Lowering::new(model)?;
    let doc = Doc::new("", "A whole document: any of the schema's global elements.");
    lowering.items.add("Document", None, doc, Kind::Enum(Vec::new()));
    let mut roots = Vec::new();
    for &element in &model.elements.globals {
        if !model.get(element)?.is_abstract {
            roots.push(lowering.element(element, "", "")?);
        }
    }
    if roots.is_empty() {
        let target = "global element, so no document can be read or written".to_owned();
        return Err(Error::TargetNotFound { target, nearest: Vec::new() });
    }
    lowering.items[DOCUMENT].kind = Kind::Enum(roots);
    // Elements nest without limit, so their types wait in line.
    let mut next = 0;
    while let Some(&id) = lowering.waiting.get(next) {
        lowering.define(id)?;
        next += 1;
    }
    Ok(lowering.items)
}

/// What an enum of types is made from: an element that has alternatives, a declared type, and what may stand for it.
type Hierarchy = (Option<Id<Element>>, Id<Type>, Vec<Id<Type>>);

struct Lowering<'m> {
    model: &'m Model,
    items: Items,
    /// For each component, those that may stand in for it directly.
    substitutes: HashMap<Id<Element>, Vec<Id<Element>>>,
    subtypes: HashMap<Id<Type>, Vec<Id<Type>>>,
    /// The complex types of the elements that have a default, and their subtypes.
    defaulted: HashSet<Id<Type>>,
    /// The types of the global elements that nothing refers to.
    root_types: HashSet<Id<Type>>,
    simples: HashMap<Id<Type>, Ty>,
    complexes: HashMap<Id<Type>, ItemId>,
    /// The complex types that have an item, and those whose item has its fields.
    waiting: Vec<Id<Type>>,
    defined: HashSet<Id<Type>>,
    hierarchies: HashMap<Hierarchy, ItemId>,
    /// The item of each group, and whether text is among its parts. A subtype shares the groups of its base.
    groups: HashMap<(Shape<'m>, bool), ItemId>,
    budget: usize,
}

impl<'m> Lowering<'m> {
    fn new(model: &'m Model) -> Result<Self, Error> {
        let (mut substitutes, mut subtypes) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for &id in &model.elements.globals {
            model.get(id)?.heads.iter().for_each(|&head| substitutes.entry(head).or_default().push(id));
        }
        for (id, defined) in model.types.iter() {
            if let Definition::Complex(complex) = &defined.definition {
                complex.base.iter().for_each(|&base| subtypes.entry(base).or_default().push(id));
            }
        }
        let with_default = model.elements.iter().filter(|(_, element)| element.value.is_some());
        let types: Vec<_> = with_default.filter_map(|(id, _)| model.type_of(id).ok()).collect();
        let complex = types.into_iter().filter(|&id| id != Id::ANY_TYPE && matches!(model.complex(id), Ok(Some(_))));
        let particles = model.groups.iter().flat_map(|(_, group)| &group.particles);
        let referred =
            particles.filter_map(|it| if let Term::Element { element, .. } = it.term { Some(element) } else { None });
        let inner: HashSet<_> = with_those_below(referred, &substitutes, |_| true).into_iter().collect();
        let roots = model.elements.globals.iter().filter(|id| !inner.contains(id));
        Ok(Self {
            root_types: roots.filter_map(|&id| model.type_of(id).ok()).collect(),
            model,
            items: Items::default(),
            defaulted: with_those_below(complex, &subtypes, |_| true).into_iter().collect(),
            substitutes,
            subtypes,
            simples: HashMap::new(),
            complexes: HashMap::new(),
            waiting: Vec::new(),
            defined: HashSet::new(),
            hierarchies: HashMap::new(),
            groups: HashMap::new(),
            budget: BUDGET,
        })
    }

    /// Accounts for `steps` that were taken on behalf of a component.
    fn spend<T: Component>(&mut self, id: Id<T>, steps: usize) -> Result<(), Error> {
        let too_large = || self.model.invalid(id, &format!("takes the exact model past its limit of {BUDGET} fields"));
        self.budget = self.budget.checked_sub(steps).ok_or_else(too_large)?;
        Ok(())
    }
}

/// `tops`, and what is below them by way of components that `is_open`, depth first and in the schema's order.
fn with_those_below<T>(
    tops: impl IntoIterator<Item = Id<T>>,
    below: &HashMap<Id<T>, Vec<Id<T>>>,
    is_open: impl Fn(Id<T>) -> bool,
) -> Vec<Id<T>> {
    let (mut found, mut seen, mut open) = (Vec::new(), HashSet::new(), Vec::from_iter(tops));
    while let Some(id) = open.pop() {
        if seen.insert(id) {
            found.push(id);
            open.extend(below.get(&id).into_iter().flatten().rev().filter(|&&lower| is_open(lower)));
        }
    }
    found
}

/// The first of `docs` that says anything.
fn first_doc<'d>(docs: impl IntoIterator<Item = &'d str>) -> &'d str {
    docs.into_iter().find(|doc| !doc.is_empty()).unwrap_or_default()
}
