//! From a model to a plan. Every rule about shapes and names is decided in this module.

mod assemble;
mod attributes;
mod children;
mod extended;
mod levels;
mod members;
mod scalar;
mod subtypes;
mod target;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use xsdgen_plan::{Plan, Target, UniqueNames};

use crate::Error;
use crate::model::{Component, Definition, Element, Group, Id, Model, Registry, Type};
use crate::selection::Records;
use assemble::Assembler;
use children::{Child, Children};
use members::Members;
use scalar::Simple;

/// About how many bytes a plan and its workings may take. A small schema can describe a huge one, as when
/// thousands of types each use a group of thousands of elements.
const BUDGET: usize = 512 << 20;

/// What a step that keeps no memory is charged, so that the budget bounds time too.
const STEP: usize = 64;

pub(crate) fn plan<'m>(model: &'m Model, records: &Records) -> Result<Plan, Error> {
    let mut mapper = Mapper::new(model);
    let (target, tables, roots) = match *records {
        Records::Tag { tag, table_name } => {
            (Target::Tag, vec![(table_name.to_owned(), mapper.by_tag(tag)?)], model.elements.globals.clone())
        }
        Records::Level { level, roots } => {
            let (roots, mut names) = (mapper.roots(roots)?, UniqueNames::default());
            let named = |record: Child<'m>| (names.claim(&model.name(record.element).local), record);
            let tables = mapper.at_level(&roots, level)?.into_iter().map(named).collect();
            (Target::Level(level), tables, roots.admitted)
        }
    };
    let declarations: Vec<_> = tables.iter().flat_map(|(_, record)| record.declarations()).collect();
    let mut plan = Assembler::new(mapper).plan(target, tables)?;
    plan.rules = crate::rules::text(model, &declarations).into();
    plan.roots = roots.into_iter().map(|root| model.name(root).clone()).collect();
    plan.entities = model.entities.iter().map(|(name, text)| (name.clone().into(), text.clone().into())).collect();
    Ok(plan)
}

/// Works out what components map to, each once and only when it is asked for.
struct Mapper<'m> {
    model: &'m Model,
    substitutes: Hierarchy<Element>,
    subtypes: Hierarchy<Type>,
    simples: HashMap<Id<Type>, Simple>,
    groups: HashMap<Id<Group>, Rc<Children<'m>>>,
    contents: HashMap<Id<Type>, Rc<Children<'m>>>,
    own_members: HashMap<Id<Type>, Rc<Members>>,
    members: HashMap<Id<Type>, Rc<Members>>,
    budget: usize,
}

impl<'m> Mapper<'m> {
    fn new(model: &'m Model) -> Self {
        let is_complex = |id| matches!(model.types.get(id), Some(Type { definition: Definition::Complex(_), .. }));
        let base = |defined: &Type| match &defined.definition {
            Definition::Complex(complex) => complex.base.filter(|&base| base != Id::ANY_TYPE && is_complex(base)),
            _ => None,
        };
        Self {
            model,
            substitutes: Hierarchy::new(&model.elements, |element| element.heads.clone()),
            subtypes: Hierarchy::new(&model.types, base),
            simples: HashMap::new(),
            groups: HashMap::new(),
            contents: HashMap::new(),
            own_members: HashMap::new(),
            members: HashMap::new(),
            budget: BUDGET,
        }
    }

    /// Accounts for `bytes` that were taken on behalf of a component.
    fn spend<T: Component>(&mut self, id: Id<T>, bytes: usize) -> Result<(), Error> {
        let too_large = || self.model.invalid(id, &format!("takes the plan past its limit of {} MiB", BUDGET >> 20));
        self.budget = self.budget.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }
}

/// For each component, those that may stand in for it directly.
struct Hierarchy<T>(HashMap<Id<T>, Vec<Id<T>>>);

impl<T> Hierarchy<T> {
    fn new<P: IntoIterator<Item = Id<T>>>(registry: &Registry<T>, parents: impl Fn(&T) -> P) -> Self {
        let mut below: HashMap<_, Vec<_>> = HashMap::new();
        for (id, component) in registry.iter() {
            parents(component).into_iter().for_each(|parent| below.entry(parent).or_default().push(id));
        }
        Self(below)
    }

    /// The global components below `top` at any distance, sorted by name.
    fn below(&self, top: Id<T>, registry: &Registry<T>) -> Vec<Id<T>> {
        let (mut found, mut open) = (HashSet::new(), vec![top]);
        while let Some(id) = open.pop() {
            open.extend(self.0.get(&id).into_iter().flatten().filter(|&&child| found.insert(child)));
        }
        let mut found: Vec<_> = found.into_iter().filter(|&id| registry.is_global(id)).collect();
        found.sort_by_key(|&id| registry.name(id));
        found
    }
}
