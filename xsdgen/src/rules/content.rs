//! Content models.

use std::collections::HashSet;

use xsdgen_plan::rules::{self, Compositor, Particle, Term};

use super::{Builder, STEP};
use crate::Error;
use crate::model::{self, Bounds, Element, Group, Id, Namespaces, Process, Type, Wildcard};

/// The most particles in a content model or a pattern, once each group is written out wherever it is used.
const MAX_PARTICLES: usize = 100_000;

pub(super) fn too_large() -> String {
    format!("has more than {MAX_PARTICLES} particles")
}

impl Builder<'_> {
    pub(super) fn particle(&mut self, particle: &model::Particle) -> Result<Particle, Error> {
        let once = match &particle.term {
            model::Term::Element { element, .. } => self.substitution_group(*element)?,
            model::Term::Group(id) => self.model_group(*id)?,
            model::Term::Wildcard(wildcard) => Particle::once(Term::Wildcard(self.wildcard(wildcard))),
        };
        Ok(self.repeated(once, particle.bounds))
    }

    pub(super) fn repeated(&mut self, particle: Particle, Bounds { min, max }: Bounds) -> Particle {
        if (min, max) == (1, Some(1)) {
            return particle;
        }
        let is_once = particle == Particle::once(particle.term);
        let term = if is_once { particle.term } else { self.add_group(Compositor::Sequence, vec![particle]) };
        Particle { term, min, max }
    }

    fn model_group(&mut self, id: Id<Group>) -> Result<Particle, Error> {
        if let Some(&known) = self.model_groups.get(&id) {
            return Ok(known);
        }
        let (group, mut particles) = (self.model.get(id)?, Vec::new());
        let compositor = match group.compositor {
            model::Compositor::Sequence => Compositor::Sequence,
            model::Compositor::Choice => Compositor::Choice,
            model::Compositor::All => Compositor::All,
        };
        for particle in group.particles.iter().filter(|particle| particle.bounds.max != Some(0)) {
            let particle = self.particle(particle)?;
            let added = self.members_of_all(particle).filter(|_| compositor == Compositor::All);
            let added = added.unwrap_or(std::slice::from_ref(&particle));
            particles.extend_from_slice(added);
            self.spend(id, STEP * added.len())?;
        }
        let particle = self.group(compositor, particles);
        self.model_groups.insert(id, particle);
        Ok(particle)
    }

    /// A choice of an element and all that may stand in for it.
    fn substitution_group(&mut self, head: Id<Element>) -> Result<Particle, Error> {
        if let Some(&known) = self.substitutions.get(&head) {
            return Ok(known);
        }
        let (mut found, mut seen, mut choices) = (vec![head], HashSet::new(), Vec::new());
        let is_open = !self.model.get(head)?.block.substitution;
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            next += 1;
            let members = self.members.get(&id).filter(|_| is_open).map_or(&[][..], Vec::as_slice);
            found.extend(members.iter().filter(|&&member| seen.insert(member)));
            self.spend(head, STEP * (1 + members.len()))?;
            if !self.model.get(id)?.is_abstract && !self.is_blocked(id, head)? {
                choices.push(Particle::once(Term::Element(self.element(id))));
            }
        }
        let particle = self.group(Compositor::Choice, choices);
        self.substitutions.insert(head, particle);
        Ok(particle)
    }

    /// Whether the type of `member` is derived in a way that `head`, or a type above it, rules out.
    fn is_blocked(&self, member: Id<Element>, head: Id<Element>) -> Result<bool, Error> {
        let (model, mut block) = (self.model, self.model.get(head)?.block);
        let (mut at, top) = (model.type_of(member)?, model.type_of(head)?);
        let (mut extended, mut restricted) = (false, false);
        while at != top && at != Id::<Type>::ANY_TYPE {
            // All the way up from a simple type is restriction.
            let complex = model.complex(at)?;
            *(if complex.is_some_and(|complex| complex.extends) { &mut extended } else { &mut restricted }) = true;
            at = complex.and_then(|complex| complex.base).unwrap_or(Id::ANY_TYPE);
            if let Some(base) = model.complex(at)? {
                block.extension |= base.block.extension;
                block.restriction |= base.block.restriction;
            }
        }
        Ok(extended && block.extension || restricted && block.restriction)
    }

    pub(super) fn group(&mut self, compositor: Compositor, particles: Vec<Particle>) -> Particle {
        match particles[..] {
            [only] if compositor != Compositor::All => only,
            _ => Particle::once(self.add_group(compositor, particles)),
        }
    }

    fn add_group(&mut self, compositor: Compositor, particles: Vec<Particle>) -> Term {
        let size = particles.iter().map(|&particle| self.size(particle)).fold(1, usize::saturating_add);
        let place = self.groups.entry(rules::Group { compositor, particles }).or_insert_with_key(|group| {
            self.rules.groups.push(group.clone());
            self.group_sizes.push(size);
            self.group_sizes.len() - 1
        });
        Term::Group(*place)
    }

    fn size(&self, particle: Particle) -> usize {
        if let Term::Group(place) = particle.term { self.group_sizes[place] } else { 1 }
    }

    pub(super) fn is_too_large(&self, particle: Particle) -> bool {
        self.size(particle) > MAX_PARTICLES
    }

    pub(super) fn wildcard(&mut self, wildcard: &Wildcard) -> usize {
        let (Namespaces::Only(listed) | Namespaces::Not(listed)) = &wildcard.namespaces;
        let wildcard = rules::Wildcard {
            namespaces: listed.iter().map(|uri| self.namespace(uri)).collect(),
            only: matches!(wildcard.namespaces, Namespaces::Only(_)),
            process: match wildcard.process {
                Process::Strict => rules::Process::Strict,
                Process::Lax => rules::Process::Lax,
                Process::Skip => rules::Process::Skip,
            },
            not_names: wildcard.not_names.iter().map(|name| self.name(name)).collect(),
            not_defined: wildcard.not_defined,
            not_siblings: wildcard.not_siblings,
        };
        *self.wildcards.entry(wildcard).or_insert_with_key(|wildcard| {
            self.rules.wildcards.push(wildcard.clone());
            self.rules.wildcards.len() - 1
        })
    }
}
