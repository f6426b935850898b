//! A breadth-first walk over the elements that a schema declares.

use std::collections::HashSet;
use std::rc::Rc;

use super::Mapper;
use super::children::{Child, Children};
use crate::Error;
use crate::model::{Element, Id, Type};

/// What passing over an element of a missing type is charged. Its error has to find a line in a file.
const OBSTACLE_COST: usize = 32 << 10;

/// A declaration that was reached from a global element.
pub(super) struct Step<'m> {
    pub element: Id<Element>,
    /// The documentation of the reference that led to it.
    pub doc: &'m str,
    /// The place of its parent in the level above.
    parent: usize,
    /// The place of its global element in the first level.
    pub root: usize,
}

/// The declarations at each depth, global elements first.
pub(super) struct Levels<'m> {
    pub above: Vec<Vec<Step<'m>>>,
    pub last: Vec<Step<'m>>,
    /// Why the children of some element are unknown.
    pub obstacle: Option<Error>,
}

impl<'m> Levels<'m> {
    pub fn new(roots: &[Id<Element>]) -> Self {
        let last =
            roots.iter().enumerate().map(|(root, &element)| Step { element, doc: "", parent: 0, root }).collect();
        Self { above: Vec::new(), last, obstacle: None }
    }
}

impl<'m> Step<'m> {
    pub fn record(&self) -> Child<'m> {
        Child { doc: self.doc, ..Child::once(self.element) }
    }
}

impl<'m> Mapper<'m> {
    /// Adds the next level, without the declarations that are in `seen`.
    pub fn descend(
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
                        next.extend(fresh.map(|element| Step { element, doc: child.doc, parent, root: step.root }));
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
    pub fn path(&self, levels: &Levels, step: &Step, with_namespace: bool) -> String {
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
}
