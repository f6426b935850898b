//! Finding the declarations of the records.

use std::collections::{BTreeSet, HashSet};

use xsdgen_plan::Name;

use super::Mapper;
use super::children::{Child, Children};
use super::levels::{Levels, Step};
use crate::Error;
use crate::model::{Compositor, Element, Id, Term};
use crate::selection::Roots;

/// How many of the nearest names E3 offers.
const SUGGESTIONS: usize = 5;

/// How many candidates E4 lists.
const MAX_CANDIDATES: usize = 50;

/// A recursive schema has every level, so the search needs an end.
const MAX_LEVEL: usize = 1000;

/// Each possible root is a table at level 0, and a library of types has thousands.
const MAX_ROOT_TABLES: usize = 200;

/// The global elements of a selection by level.
pub(super) struct Origins {
    /// Those that documents are expected to start with. Under them, records of one name must fit one table.
    likely: Vec<Id<Element>>,
    /// The rest, which a schema usually makes global just to refer to them. They add the names that are new.
    unlikely: Vec<Id<Element>>,
    /// Those that a document without records may have as its root.
    pub admitted: Vec<Id<Element>>,
}

impl<'m> Mapper<'m> {
    /// The shallowest declaration of `tag`. One that only `xsi:type` can bring in is a last resort.
    pub fn by_tag(&mut self, tag: &str) -> Result<Child<'m>, Error> {
        let (model, mut obstacle, mut reached) = (self.model, None, HashSet::new());
        for with_subtypes in [false, true] {
            let mut levels = Levels::new(&model.elements.globals);
            reached.clear();
            while !levels.last.is_empty() {
                let hits: Vec<_> = levels.last.iter().filter(|step| is_named(model.name(step.element), tag)).collect();
                if !hits.is_empty() {
                    return self.sole_record(&levels, &hits);
                }
                self.descend(&mut levels, &mut reached, with_subtypes)?;
            }
            obstacle = levels.obstacle;
        }
        let declared = reached.into_iter().chain(model.elements.globals.iter().copied());
        Err(obstacle.unwrap_or_else(|| self.not_found("element", tag, declared)))
    }

    fn sole_record(&mut self, levels: &Levels, hits: &[&Step<'m>]) -> Result<Child<'m>, Error> {
        let (first, record_type) = (hits[0], self.model.type_of(hits[0].element)?);
        for hit in hits {
            if self.model.type_of(hit.element)? != record_type {
                return Err(self.ambiguous(levels, hits));
            }
        }
        if self.leaf(record_type)?.is_some() {
            return Err(Error::ScalarTarget { path: self.path(levels, first, false) });
        }
        let others = hits[1..].iter().map(|hit| hit.element).collect();
        Ok(Child { others, ..first.record() })
    }

    /// The global elements that a selection by level starts from.
    pub fn roots(&self, wanted: Roots) -> Result<Origins, Error> {
        let all = &self.model.elements.globals;
        let only = |roots: Vec<_>| Ok(Origins { likely: roots.clone(), unlikely: Vec::new(), admitted: roots });
        if let Roots::Named(root) = wanted {
            let named: Vec<_> = all.iter().copied().filter(|&id| is_named(self.model.name(id), root)).collect();
            return if named.is_empty() {
                Err(self.not_found("global element", root, all.iter().copied()))
            } else {
                only(named)
            };
        }
        if let Some(roots) = &self.model.document_elements {
            return only(roots.clone());
        }
        let referenced = self.referenced();
        let concrete =
            all.iter().filter(|&&id| self.model.elements.get(id).is_some_and(|element| !element.is_abstract));
        let (mut unlikely, likely): (Vec<_>, Vec<_>) = concrete.partition(|id| referenced.contains(id));
        if matches!(wanted, Roots::Unreferenced) && !likely.is_empty() {
            unlikely.clear();
        }
        Ok(Origins { likely, unlikely, admitted: all.clone() })
    }

    /// The elements that some content model allows.
    fn referenced(&self) -> HashSet<Id<Element>> {
        let mut referenced = HashSet::new();
        for particle in self.model.groups.iter().flat_map(|(_, group)| &group.particles) {
            if let Term::Element { element, .. } = particle.term
                && referenced.insert(element)
            {
                referenced.extend(self.substitutes.below(element, &self.model.elements));
            }
        }
        referenced
    }

    /// A record for each name that is declared `level` levels below `roots`.
    pub fn at_level(&mut self, roots: &Origins, level: usize) -> Result<Vec<Child<'m>>, Error> {
        if level == 0 && roots.likely.len() + roots.unlikely.len() > MAX_ROOT_TABLES {
            let reason =
                "--xml-level 0 would make a table of each of over 200 global elements; name one with --root-tag";
            return Err(Error::InvalidSelection { reason });
        }
        let mut levels = Levels::new(&[&roots.likely[..], &roots.unlikely].concat());
        while levels.above.len() < level {
            if levels.above.len() == MAX_LEVEL {
                return Err(Error::InvalidSelection { reason: "--xml-level may be at most 1000" });
            }
            self.descend(&mut levels, &mut HashSet::new(), true)?;
            if let Some(obstacle) = levels.obstacle {
                return Err(obstacle);
            }
            if levels.last.is_empty() {
                let target = format!("element at level {level}: its deepest level is {}", levels.above.len() - 1);
                return Err(Error::TargetNotFound { target, nearest: Vec::new() });
            }
        }
        let likely: Vec<_> = levels.last.iter().filter(|step| step.root < roots.likely.len()).collect();
        for record in self.by_name(likely.iter().copied()) {
            if !self.fits_one_table(&record)? {
                let name = self.model.name(record.element);
                let hits: Vec<_> = likely.into_iter().filter(|step| self.model.name(step.element) == name).collect();
                return Err(self.ambiguous(&levels, &hits));
            }
        }
        Ok(self.by_name(&levels.last))
    }

    fn by_name<'s>(&self, steps: impl IntoIterator<Item = &'s Step<'m>>) -> Vec<Child<'m>>
    where
        'm: 's,
    {
        let alone = |step: &Step<'m>| Children { named: vec![step.record()], ..Children::default() };
        Children::combine(self.model, steps.into_iter().map(alone).collect(), Compositor::Choice).named
    }

    /// Whether its declarations have one type, or are all scalars, which a string can hold.
    fn fits_one_table(&mut self, record: &Child) -> Result<bool, Error> {
        let first = self.model.type_of(record.element)?;
        for &other in &record.others {
            let other = self.model.type_of(other)?;
            if other != first && (self.leaf(first)?.is_none() || self.leaf(other)?.is_none()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn ambiguous(&self, levels: &Levels, hits: &[&Step]) -> Error {
        let name = self.model.name(hits[0].element);
        let with_namespace = hits.iter().any(|hit| self.model.name(hit.element) != name);
        let paths = hits.iter().take(MAX_CANDIDATES).map(|hit| self.path(levels, hit, with_namespace)).collect();
        Error::AmbiguousTarget { name: name.local.to_string(), paths }
    }

    fn not_found(&self, noun: &str, tag: &str, declared: impl Iterator<Item = Id<Element>>) -> Error {
        let wanted = local_part(tag).to_lowercase();
        let spelt = |name: &Name| if tag.starts_with('{') { name.to_string() } else { name.local.to_string() };
        let ranked: BTreeSet<_> = (declared.map(|id| self.model.name(id)))
            .map(|name| (strsim::osa_distance(&wanted, &name.local.to_lowercase()), spelt(name)))
            .collect();
        let nearest = ranked.into_iter().map(|(_, name)| name).take(SUGGESTIONS).collect();
        Error::TargetNotFound { target: format!("{noun} `{tag}`"), nearest }
    }
}

/// Whether `tag` means this name. A prefix, as copied from a document, does not matter.
fn is_named(name: &Name, tag: &str) -> bool {
    let namespace = tag.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')).map(|(namespace, _)| namespace);
    name.local == local_part(tag) && namespace.is_none_or(|namespace| name.namespace == namespace)
}

fn local_part(tag: &str) -> &str {
    tag.rsplit(['}', ':']).next().unwrap_or(tag)
}
