//! Content models in the plainest form that takes the same documents, so that no group gets a type that it does not need.

use crate::exact::items::Namespaces;
use crate::model::{Bounds, Element, Id};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Particle<'m> {
    pub shape: Shape<'m>,
    pub min: u64,
    /// `None` for unbounded.
    pub max: Option<u64>,
    pub label: Label<'m>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape<'m> {
    /// With the documentation of a reference to it.
    Element(Id<Element>, &'m str),
    Any(Namespaces),
    /// A head, and the elements that a document may have for it.
    Substitutes(Id<Element>, Vec<Id<Element>>),
    Sequence(Vec<Particle<'m>>),
    Choice(Vec<Particle<'m>>),
    All(Vec<Particle<'m>>),
}

/// The nearest definition around a particle that has a name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Label<'m> {
    /// The particle is this named group.
    Group(&'m str),
    Within(&'m str),
}

impl<'m> Particle<'m> {
    pub fn new(shape: Shape<'m>, bounds: Bounds, label: Label<'m>) -> Self {
        Self { shape, min: bounds.min, max: bounds.max, label }.simplified()
    }

    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min, max: self.max }
    }

    /// Whether it stands for nothing at all.
    pub fn is_empty(&self) -> bool {
        self.max == Some(0)
            || matches!(&self.shape, Shape::Sequence(parts) | Shape::Choice(parts) | Shape::All(parts) if parts.is_empty())
    }

    pub fn is_once(&self) -> bool {
        self.bounds() == Bounds::ONCE
    }

    fn may_be_absent(&self) -> bool {
        self.min == 0
            || self.is_empty()
            || matches!(&self.shape, Shape::Sequence(parts) | Shape::All(parts) if parts.iter().all(Self::may_be_absent))
    }

    /// The elements, wildcards and substitution groups in it, each to occur once.
    pub fn leaves(self, leaves: &mut Vec<Self>) {
        match self.shape {
            _ if self.is_empty() => {}
            Shape::Sequence(parts) | Shape::Choice(parts) | Shape::All(parts) => {
                parts.into_iter().for_each(|part| part.leaves(leaves));
            }
            _ => leaves.push(Self { min: 1, max: Some(1), ..self }),
        }
    }

    /// Its parts must be simplified already.
    fn simplified(mut self) -> Self {
        if self.max != Some(1) && self.relax_counts() {
            self.min = self.min.min(1);
        }
        let is_unbounded = self.max.is_none();
        match &mut self.shape {
            // `(a?, b?)*` takes what `(a | b)*` takes.
            Shape::Sequence(parts) if is_unbounded && parts.iter().all(Self::may_be_absent) => {
                return Self { shape: Shape::Choice(std::mem::take(parts)), min: 0, ..self }.simplified();
            }
            Shape::Sequence(parts) => splice(parts, |part| matches!(part.shape, Shape::Sequence(_))),
            Shape::All(parts) => splice(parts, |part| matches!(part.shape, Shape::Sequence(_) | Shape::All(_))),
            Shape::Choice(branches) => {
                // The choice as a whole says whether there is none, and whether there are more.
                if branches.iter().any(Self::may_be_absent) {
                    self.min = 0;
                }
                for branch in branches.iter_mut().filter(|branch| branch.min <= 1 && !branch.is_empty()) {
                    (branch.min, branch.max) = (1, if is_unbounded { Some(1) } else { branch.max });
                }
                splice(branches, |branch| matches!(branch.shape, Shape::Choice(_)));
                if is_unbounded && branches.iter().any(|branch| branch.min == 1 && branch.max != Some(1)) {
                    return self.simplified();
                }
            }
            _ => return self,
        }
        if let Shape::Sequence(parts) | Shape::Choice(parts) | Shape::All(parts) = &mut self.shape
            && parts.len() == 1
        {
            let only = parts.remove(0);
            let max =
                if self.max == Some(0) { self.max } else { self.max.zip(only.max).map(|(a, b)| a.saturating_mul(b)) };
            let label =
                if let (Label::Group(_), true) = (self.label, only.is_group()) { self.label } else { only.label };
            return Self { shape: only.shape, min: self.min.saturating_mul(only.min), max, label }.simplified();
        }
        if matches!(&self.shape, Shape::Sequence(parts) | Shape::All(parts) if parts.iter().all(Self::may_be_absent)) {
            self.min = u64::from(self.max == Some(1));
        }
        self
    }

    fn is_group(&self) -> bool {
        matches!(self.shape, Shape::Sequence(_) | Shape::Choice(_) | Shape::All(_))
    }

    /// In a repeated group, a reader gives each round as much as it can take, which may leave a later one short.
    /// So where a count inside varies, its minimum is not held against a document. Says whether any does.
    fn relax_counts(&mut self) -> bool {
        let (Shape::Sequence(parts) | Shape::Choice(parts)) = &mut self.shape else { return false };
        let has_several = parts.len() > 1;
        parts.iter_mut().filter(|_| has_several).fold(false, |varies, part| {
            let is_variable = part.max != Some(1) && part.max != Some(part.min);
            if is_variable {
                part.min = part.min.min(1);
            }
            part.relax_counts() | is_variable | varies
        })
    }
}

/// Drops what is empty, and puts the parts of each group that `merges` and occurs once in its place.
fn splice(parts: &mut Vec<Particle>, merges: fn(&Particle) -> bool) {
    for part in std::mem::take(parts).into_iter().filter(|part| !part.is_empty()) {
        let is_merged = part.is_once() && merges(&part);
        match part.shape {
            Shape::Sequence(inner) | Shape::Choice(inner) | Shape::All(inner) if is_merged => parts.extend(inner),
            _ => parts.push(part),
        }
    }
}
