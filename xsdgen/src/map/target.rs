//! Finding the declarations of the records.

use std::collections::{BTreeSet, HashSet};

use xsdgen_plan::Name;

use super::Mapper;
use super::children::{Child, Children};
use crate::Error;
use crate::model::{Element, Id, Term};
use crate::selection::Roots;

/// How many of the nearest names E3 offers.
const SUGGESTIONS: usize = 5;

/// A declaration that was reached from a global element.
struct Step<'m> {
    element: Id<Element>,
    /// The documentation of the reference that led to it.
    doc: &'m str,
    /// The place of its parent in the level above.
    parent: usize,
}

/// The declarations at each depth, global elements first.
struct Levels<'m> {
    above: Vec<Vec<Step<'m>>>,
    last: Vec<Step<'m>>,
    /// Why the children of some element are unknown.
    obstacle: Option<Error>,
}

impl<'m> Levels<'m> {
    fn new(roots: &[Id<Element>]) -> Self {
        let last = roots.iter().map(|&element| Step { element, doc: "", parent: 0 }).collect();
        Self { above: Vec::new(), last, obstacle: None }
    }
}

impl<'m> Mapper<'m> {
    /// The shallowest declaration of `tag`. One that only `xsi:type` can bring in is a last resort.
    pub fn by_tag(&mut self, tag: &str) -> Result<Child<'m>, Error> {
        let (model, mut obstacle) = (self.model, None);
        for with_subtypes in [false, true] {
            let (mut levels, mut expanded) = (Levels::new(&model.elements.globals), HashSet::new());
            while !levels.last.is_empty() {
                let hits: Vec<_> = levels.last.iter().filter(|step| is_named(model.name(step.element), tag)).collect();
                if !hits.is_empty() {
                    return self.sole_record(&levels, &hits);
                }
                self.descend(&mut levels, &mut expanded, with_subtypes)?;
            }
            obstacle = levels.obstacle;
        }
        let declared = model.elements.iter().map(|(id, _)| id);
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
        Ok(Child { others, doc: first.doc, ..Child::once(first.element) })
    }

    /// The global elements that a selection by level starts from.
    pub fn roots(&self, wanted: Roots) -> Result<Vec<Id<Element>>, Error> {
        let all = self.model.elements.globals.iter().copied();
        let chosen: Vec<_> = match wanted {
            Roots::All => Vec::new(),
            Roots::Named(root) => all.clone().filter(|&id| is_named(self.model.name(id), root)).collect(),
            Roots::Unreferenced => {
                let referenced = self.referenced();
                all.clone().filter(|id| !referenced.contains(id)).collect()
            }
        };
        match wanted {
            _ if !chosen.is_empty() => Ok(chosen),
            Roots::Named(root) => Err(self.not_found("global element", root, all)),
            Roots::All | Roots::Unreferenced => Ok(all.collect()),
        }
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
    pub fn at_level(&mut self, roots: &[Id<Element>], level: usize) -> Result<Vec<Child<'m>>, Error> {
        let mut levels = Levels::new(roots);
        while levels.above.len() < level {
            self.descend(&mut levels, &mut HashSet::new(), true)?;
            if let Some(obstacle) = levels.obstacle {
                return Err(obstacle);
            }
            if levels.last.is_empty() {
                let target = format!("element at level {level}: its deepest level is {}", levels.above.len() - 1);
                return Err(Error::TargetNotFound { target, nearest: Vec::new() });
            }
        }
        let alone = |step: &Step<'m>| Children {
            named: vec![Child { doc: step.doc, ..Child::once(step.element) }],
            ..Children::default()
        };
        let records = Children::combine(self.model, levels.last.iter().map(alone).collect(), true).named;
        for record in &records {
            if !self.fits_one_table(record)? {
                let name = self.model.name(record.element);
                let hits: Vec<_> = levels.last.iter().filter(|step| self.model.name(step.element) == name).collect();
                return Err(self.ambiguous(&levels, &hits));
            }
        }
        Ok(records)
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

    /// Adds the next level, without the declarations that are in `seen`.
    fn descend(
        &mut self,
        levels: &mut Levels<'m>,
        seen: &mut HashSet<Id<Element>>,
        subtypes: bool,
    ) -> Result<(), Error> {
        let (mut next, mut expanded) = (Vec::new(), HashSet::new());
        for (parent, step) in levels.last.iter().enumerate() {
            let mut types = Vec::new();
            match self.model.type_of(step.element) {
                Ok(id) if expanded.insert(id) => types.push(id),
                Ok(_) => continue,
                Err(error) => levels.obstacle = levels.obstacle.take().or(Some(error)),
            }
            if let (true, Some(&id)) = (subtypes, types.first()) {
                types.extend(self.subtypes.below(id, &self.model.types));
            }
            for id in types {
                let children = self.children(id).unwrap_or_else(|error| {
                    levels.obstacle.get_or_insert(error);
                    Default::default()
                });
                self.spend(step.element, children.size())?;
                for child in &children.named {
                    let fresh = child.declarations().filter(|&element| seen.insert(element));
                    next.extend(fresh.map(|element| Step { element, doc: child.doc, parent }));
                }
            }
        }
        levels.above.push(std::mem::replace(&mut levels.last, next));
        Ok(())
    }

    /// The names from a global element down to a step of the last level.
    fn path(&self, levels: &Levels, step: &Step, with_namespace: bool) -> String {
        let name = self.model.name(step.element);
        let mut names = vec![if with_namespace { name.to_string() } else { name.local.to_string() }];
        let mut parent = step.parent;
        for level in levels.above.iter().rev() {
            names.push(self.model.name(level[parent].element).local.to_string());
            parent = level[parent].parent;
        }
        names.reverse();
        names.join("/")
    }

    fn ambiguous(&self, levels: &Levels, hits: &[&Step]) -> Error {
        let name = self.model.name(hits[0].element);
        let with_namespace = hits.iter().any(|hit| self.model.name(hit.element) != name);
        let paths = hits.iter().map(|hit| self.path(levels, hit, with_namespace)).collect();
        Error::AmbiguousTarget { name: name.local.to_string(), paths }
    }

    fn not_found(&self, noun: &str, tag: &str, declared: impl Iterator<Item = Id<Element>>) -> Error {
        let wanted = local_part(tag).to_lowercase();
        let spelt = |name: &Name| if tag.starts_with('{') { name.to_string() } else { name.local.to_string() };
        let ranked: BTreeSet<_> = (declared.map(|id| self.model.name(id)))
            .map(|name| (strsim::osa_distance(&wanted, &name.local.to_lowercase()), spelt(name)))
            .collect();
        let nearest = ranked.into_iter().map(|(_, name)| name).filter(|name| name != tag).take(SUGGESTIONS).collect();
        Error::TargetNotFound { target: format!("{noun} `{tag}` that a document can have"), nearest }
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
