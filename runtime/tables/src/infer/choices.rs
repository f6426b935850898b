//! What the paths that choose have matched.
//!
//! An outline knows that `id` repeats, but not whether `id[@type='doi']` does, nor whether a record has two `//p`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xsdgen_read::xml::path::{Element, Progress, Reached, Step};

use crate::path::{Path, spell};

/// What one path has matched. A node is a place in the outline.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Matched {
    /// The nodes of the elements that it has named, or whose attribute it has.
    pub nodes: BTreeSet<usize>,
    /// Whether one of those elements had a child.
    pub has_children: bool,
    /// Each node from which the rest of the path has led to two matches, with the number of steps in that rest.
    pub repeats_from: BTreeSet<(usize, usize)>,
}

/// Follows some paths through the samples.
#[derive(Default)]
pub struct Choices {
    paths: Vec<Vec<Step>>,
    matched: Vec<Matched>,
    /// What earlier runs know of paths that this one lacks.
    others: BTreeMap<String, Matched>,
    open: Vec<Frame>,
    /// The number of elements so far.
    serial: u64,
}

/// An open element.
struct Frame {
    node: usize,
    progress: Progress,
    /// The places of `progress` that have led to a match.
    found: Vec<(Reached, Found)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Found {
    /// The match with this serial number. After two `//`, several ways may lead to the same one.
    One(u64),
    Several,
}

impl Choices {
    /// Follows each of `paths` once, however often it is given.
    pub fn new<'p>(paths: impl Iterator<Item = &'p Path>) -> Self {
        let distinct: BTreeMap<_, _> = paths.map(|path| (spell(&path.steps), path.steps.clone())).collect();
        let paths: Vec<_> = distinct.into_values().collect();
        Self { matched: vec![Matched::default(); paths.len()], paths, ..Self::default() }
    }

    /// Goes on from what an earlier run has [known](Self::all_known).
    pub(super) fn resume(&mut self, mut earlier: BTreeMap<String, Matched>) {
        self.matched = self.paths.iter().map(|steps| earlier.remove(&spell(steps)).unwrap_or_default()).collect();
        self.others = earlier;
    }

    /// What each path has matched, by its [spelling](spell).
    pub fn matched(&self) -> BTreeMap<String, Matched> {
        self.paths.iter().map(|steps| spell(steps)).zip(self.matched.iter().cloned()).collect()
    }

    /// The same, with what earlier runs know of other paths.
    pub(super) fn all_known(&self) -> BTreeMap<String, Matched> {
        self.others.clone().into_iter().chain(self.matched()).collect()
    }

    /// Whether it follows no path.
    pub(super) fn is_idle(&self) -> bool {
        self.paths.is_empty()
    }

    /// Notes the start of `element`, which is at `node`.
    #[inline]
    pub(super) fn start(&mut self, element: &impl Element, node: usize) {
        if self.paths.is_empty() {
            return;
        }
        let progress = match self.open.last_mut() {
            Some(parent) => {
                parent.progress.ended().for_each(|path| self.matched[path].has_children = true);
                parent.progress.enter(&self.paths, element)
            }
            None => Progress::start(&self.paths).enter(&self.paths, element),
        };
        self.serial += 1;
        let attributes = progress.attribute_steps(&self.paths);
        let present = attributes.filter(|(_, step)| element.attribute_named(step).is_some()).map(|(place, _)| place);
        let matches = progress.places().filter(|place| place.steps_left == 0).chain(present);
        let found: Vec<_> = matches.map(|place| (place, Found::One(self.serial))).collect();
        for (place, _) in &found {
            self.matched[place.path].nodes.insert(node);
        }
        self.open.push(Frame { node, progress, found });
    }

    /// Notes the end of the innermost element, and hands what was found in it to the places that led there.
    #[inline]
    pub(super) fn end(&mut self) {
        let Some(frame) = self.open.pop() else { return };
        for (place, found) in frame.found {
            if found == Found::Several {
                self.matched[place.path].repeats_from.insert((frame.node, place.steps_left));
            }
            let Some(parent) = self.open.last_mut() else { continue };
            parent.add(Reached { steps_left: place.steps_left + 1, ..place }, found);
            if place.next_step(&self.paths).is_some_and(|step| step.is_descendant) {
                parent.add(place, found);
            }
        }
    }

    /// Ends the elements that a damaged file, or one that was not read to its end, has left open.
    pub(super) fn end_all(&mut self) {
        while !self.open.is_empty() {
            self.end();
        }
    }
}

impl Frame {
    /// Counts what was `found` for `place`, if the element is at that place.
    fn add(&mut self, place: Reached, found: Found) {
        match self.found.iter_mut().find(|(known, _)| *known == place) {
            Some((_, before)) if *before != found => *before = Found::Several,
            None if self.progress.places().any(|own| own == place) => self.found.push((place, found)),
            _ => {}
        }
    }
}
