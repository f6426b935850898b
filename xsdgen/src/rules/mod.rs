//! From a model to the rules that `--validate` checks.

mod classes;
mod complex;
mod content;
mod elements;
#[cfg(feature = "emit")]
pub(crate) mod emit;
mod identity;
mod pattern;
mod simple;

use std::collections::{HashMap, VecDeque};

use xsdgen_plan::Name;
use xsdgen_plan::rules::{self, Body, Rules};

use crate::Error;
use crate::model::{Component, Definition, Element, Group, Id, Identity, Model, Type};

/// About how many bytes the rules and their workings may take. A small schema can describe huge ones.
const BUDGET: usize = 64 << 20;

/// What a component or a step of work is charged.
const STEP: usize = 32;

/// What passing over a faulty component is charged. Its error has to find a line in a file.
const OBSTACLE_COST: usize = 16 << 10;

/// The rules of these records, as a plan carries them. A schema that has none still loads, so the text then says why.
pub(crate) fn text(model: &Model, records: &[Id<Element>]) -> String {
    Rules::to_text(match &model.flaw {
        Some(flaw) => Err(one_line(flaw)),
        None => Builder::new(model).build(records).map_err(|error| one_line(&error)),
    })
}

/// Generated code may hold this, so it names no folder.
fn one_line(error: &Error) -> String {
    let (reason, at) = match error {
        Error::InvalidSchema { reason, at } => (reason.clone(), at),
        Error::Unsupported { construct, at } => (format!("{construct} of XSD 1.1 is not supported"), at),
        other => return other.to_string(),
    };
    format!("{reason} ({}, line {})", at.path.file_name().unwrap_or_default().display(), at.line)
}

/// A component that has a place in the rules, and waits to be put there.
enum Waiting {
    Element(Id<Element>, usize),
    Type(Id<Type>, usize),
}

struct Builder<'m> {
    model: &'m Model,
    rules: Rules,
    waiting: VecDeque<Waiting>,
    budget: usize,
    /// The direct members of each substitution group.
    members: HashMap<Id<Element>, Vec<Id<Element>>>,
    // What has been given a place already.
    namespaces: HashMap<String, usize>,
    elements: HashMap<Id<Element>, usize>,
    types: HashMap<Id<Type>, usize>,
    identities: HashMap<Id<Identity>, usize>,
    wildcards: HashMap<rules::Wildcard, usize>,
    groups: HashMap<rules::Group, usize>,
    /// By their spelling in a pattern.
    classes: HashMap<String, usize>,
    // What has been worked out already.
    model_groups: HashMap<Id<Group>, rules::Particle>,
    substitutions: HashMap<Id<Element>, rules::Particle>,
    contents: HashMap<Id<Type>, complex::Content>,
    varieties: HashMap<Id<Type>, simple::Variety>,
    /// For each of the rules' groups, its particles at all levels.
    group_sizes: Vec<usize>,
}

impl<'m> Builder<'m> {
    fn new(model: &'m Model) -> Self {
        let rules = Rules { local_names_only: model.document_elements.is_some(), ..Rules::new() };
        let mut members: HashMap<_, Vec<_>> = HashMap::new();
        for (id, element) in model.elements.iter() {
            element.heads.iter().for_each(|&head| members.entry(head).or_default().push(id));
        }
        // A model has the built-in types first, too.
        let built_in = |id| Some((id, rules.built_in(&model.name(id).local)?));
        Self {
            model,
            waiting: VecDeque::new(),
            budget: BUDGET,
            members,
            namespaces: rules.namespaces.iter().cloned().zip(0..).collect(),
            elements: HashMap::new(),
            types: model.types.ids().take(rules.types.len()).filter_map(built_in).collect(),
            identities: HashMap::new(),
            wildcards: rules.wildcards.iter().cloned().zip(0..).collect(),
            groups: HashMap::new(),
            classes: HashMap::new(),
            model_groups: HashMap::new(),
            substitutions: HashMap::new(),
            contents: HashMap::new(),
            varieties: HashMap::new(),
            group_sizes: Vec::new(),
            rules,
        }
    }

    fn build(mut self, records: &[Id<Element>]) -> Result<Rules, Error> {
        self.rules.records = records.iter().map(|&id| self.element(id)).collect();
        while let Some(next) = self.waiting.pop_front() {
            self.fill(&next)?;
        }
        // A wildcard or `xsi:type` can lead to any global component. A fault there stops only records that do.
        let model = self.model;
        for (id, _) in model.elements.iter().filter(|&(id, _)| model.elements.is_global(id)) {
            self.element(id);
        }
        for (id, _) in model.types.iter().filter(|&(id, _)| model.types.is_global(id)) {
            self.type_place(id);
        }
        for &id in &model.attributes.globals {
            let declared = model.get(id)?;
            let attribute = self.attribute(id, false, declared.value.as_ref())?;
            self.rules.attributes.push(attribute);
        }
        while let Some(next) = self.waiting.pop_front() {
            if let Err(error) = self.fill(&next) {
                self.pass_over(&next, &error)?;
            }
        }
        Ok(self.rules)
    }

    fn fill(&mut self, waiting: &Waiting) -> Result<(), Error> {
        match *waiting {
            Waiting::Element(id, place) => self.fill_element(id, place),
            Waiting::Type(id, place) => {
                self.rules.types[place].body = match &self.model.get(id)?.definition {
                    Definition::Complex(complex) => self.complex(id, complex, place)?,
                    _ => self.simple(id, place)?,
                };
                Ok(())
            }
        }
    }

    fn pass_over(&mut self, waiting: &Waiting, error: &Error) -> Result<(), Error> {
        let body = Body::Unknown(one_line(error));
        match *waiting {
            Waiting::Element(id, place) => {
                self.rules.elements[place].declared_type = self.rules.types.len();
                self.rules.types.push(rules::Type { body, ..rules::Type::default() });
                self.spend(id, OBSTACLE_COST)
            }
            Waiting::Type(id, place) => {
                self.rules.types[place].body = body;
                self.spend(id, OBSTACLE_COST)
            }
        }
    }

    /// The place that an element has, or will have.
    fn element(&mut self, id: Id<Element>) -> usize {
        let next = self.rules.elements.len();
        let place = *self.elements.entry(id).or_insert(next);
        if place == next {
            let (name, is_global) = (self.name(self.model.name(id)), self.model.elements.is_global(id));
            self.rules.elements.push(rules::Element { name, is_global, ..rules::Element::default() });
            self.waiting.push_back(Waiting::Element(id, place));
        }
        place
    }

    /// The place that a type has, or will have.
    fn type_place(&mut self, id: Id<Type>) -> usize {
        let next = self.rules.types.len();
        let place = *self.types.entry(id).or_insert(next);
        if place == next {
            let name = self.model.types.is_global(id).then(|| self.name(self.model.name(id)));
            self.rules.types.push(rules::Type { name, ..rules::Type::default() });
            self.waiting.push_back(Waiting::Type(id, place));
        }
        place
    }

    fn name(&mut self, name: &Name) -> rules::Name {
        rules::Name { namespace: self.namespace(&name.namespace), local: name.local.to_string() }
    }

    fn namespace(&mut self, uri: &str) -> usize {
        self.namespaces.get(uri).copied().unwrap_or_else(|| {
            self.namespaces.insert(uri.to_owned(), self.rules.namespaces.len());
            self.rules.namespaces.push(uri.to_owned());
            self.rules.namespaces.len() - 1
        })
    }

    /// Accounts for `bytes` that were taken on behalf of a component.
    fn spend<T: Component>(&mut self, id: Id<T>, bytes: usize) -> Result<(), Error> {
        self.budget = self.budget.saturating_sub(bytes);
        match self.budget {
            0 => Err(self.model.invalid(id, &format!("takes the rules past their limit of {} MiB", BUDGET >> 20))),
            _ => Ok(()),
        }
    }
}
