//! Finding the declarations of the records.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use xsdgen_plan::Name;

use super::Mapper;
use super::children::{Child, Children};
use crate::Error;
use crate::model::{Element, Id, Term, Type};
use crate::selection::Roots;

/// How many of the nearest names E3 offers.
const SUGGESTIONS: usize = 5;

/// How many candidates E4 lists.
const MAX_CANDIDATES: usize = 50;

/// A recursive schema has every level, so the search needs an end.
const MAX_LEVEL: usize = 1000;

/// What passing over an element of a missing type is charged. Its error has to find a line in a file.
const OBSTACLE_COST: usize = 32 << 10;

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
        Ok(Child { others, doc: first.doc, ..Child::once(first.element) })
    }

    /// The global elements that a selection by level starts from.
    pub fn roots(&self, wanted: Roots) -> Result<Vec<Id<Element>>, Error> {
        let all = &self.model.elements.globals;
        match (wanted, &self.model.document_elements) {
            (Roots::Named(root), _) => {
                let named: Vec<_> = all.iter().copied().filter(|&id| is_named(self.model.name(id), root)).collect();
                if named.is_empty() {
                    Err(self.not_found("global element", root, all.iter().copied()))
                } else {
                    Ok(named)
                }
            }
            (_, Some(roots)) => Ok(roots.clone()),
            (Roots::All, None) => Ok(all.clone()),
            (Roots::Unreferenced, None) => {
                let referenced = self.referenced();
                let others: Vec<_> = all.iter().copied().filter(|id| !referenced.contains(id)).collect();
                Ok(if others.is_empty() { all.clone() } else { others })
            }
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
        with_subtypes: bool,
    ) -> Result<(), Error> {
        let (mut next, mut expanded) = (Vec::new(), HashSet::new());
        for (parent, step) in levels.last.iter().enumerate() {
            let contents = match self.model.type_of(step.element) {
                Ok(id) if !expanded.insert(id) => continue,
                found => found.and_then(|id| self.contents_of(id, with_subtypes)),
            };
            match contents {
                Ok(contents) => {
                    for child in contents.iter().flat_map(|children| &children.named) {
                        let fresh = child.declarations().filter(|&element| seen.insert(element));
                        next.extend(fresh.map(|element| Step { element, doc: child.doc, parent }));
                    }
                }
                Err(error) if self.spend(step.element, OBSTACLE_COST).is_err() => return Err(error),
                Err(error) => levels.obstacle = levels.obstacle.take().or(Some(error)),
            }
        }
        levels.above.push(std::mem::replace(&mut levels.last, next));
        Ok(())
    }

    fn contents_of(&mut self, id: Id<Type>, with_subtypes: bool) -> Result<Vec<Rc<Children<'m>>>, Error> {
        let subtypes = if with_subtypes { self.subtypes.below(id, &self.model.types) } else { Vec::new() };
        let mut contents = Vec::new();
        for id in std::iter::once(id).chain(subtypes) {
            let children = self.children(id)?;
            self.spend(id, children.size())?;
            contents.push(children);
        }
        Ok(contents)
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
