//! Complex types, with what they inherit.

use xsdgen_plan::rules::{self, ANY_TYPE, Body, Compositor, Particle, Term};

use super::{Builder, STEP};
use crate::Error;
use crate::model::{self, Complex, Id, OpenContent, Type};

/// What a type without simple content holds.
#[derive(Clone, Default)]
pub(super) struct Content {
    mixed: bool,
    particle: Option<Particle>,
    open: Option<OpenContent>,
}

impl Builder<'_> {
    pub(super) fn complex(&mut self, id: Id<Type>, complex: &Complex, place: usize) -> Result<Body, Error> {
        self.rules.types[place].base = complex.base.map_or(ANY_TYPE, |base| self.type_place(base));
        self.rules.types[place].extends = complex.extends;
        let attributes = self.model.attributes_of(id)?;
        self.spend(id, STEP * attributes.steps)?;
        let mut rules = rules::Complex {
            is_abstract: complex.is_abstract,
            block: complex.block.into(),
            any_attribute: attributes.wildcard.as_ref().map(|wildcard| self.wildcard(wildcard)),
            text: self.text_type(id)?.map(|text| self.type_place(text)),
            ..rules::Complex::default()
        };
        for used in attributes.iter() {
            rules.attributes.push(self.attribute(used.attribute, used.required, used.value)?);
        }
        let Content { mixed, particle, open } = self.content(id)?;
        if rules.text.is_none() {
            let open = open.map(|open| (self.wildcard(&open.wildcard), open.interleave));
            rules = rules::Complex { mixed, particle, open, ..rules };
        }
        Ok(Body::Complex(rules))
    }

    fn content(&mut self, id: Id<Type>) -> Result<Content, Error> {
        if let Some(known) = self.contents.get(&id) {
            return Ok(known.clone());
        }
        let Some(complex) = self.model.complex(id)? else { return Ok(Content::default()) };
        if let Some(at) = complex.assertion {
            return Err(self.model.sources.unsupported(at, "xs:assert"));
        }
        let mut content = Content { mixed: complex.mixed, particle: None, open: complex.open_content.clone() };
        if let Some(particle) = complex.particle.as_ref().filter(|particle| !self.model.is_empty(particle)) {
            content.particle = Some(self.particle(particle)?);
        }
        // An assertion holds for restrictions as well.
        let inherited = complex.base.map(|base| self.content(base)).transpose()?;
        if let Some(inherited) = inherited.filter(|_| complex.extends) {
            content = self.extended(inherited, content);
        }
        self.spend(id, STEP * content.open.as_ref().map_or(1, |open| open.wildcard.size()))?;
        if content.particle.is_some_and(|particle| self.is_too_large(particle)) {
            return Err(self.model.invalid(id, &super::content::too_large()));
        }
        self.contents.insert(id, content.clone());
        Ok(content)
    }

    fn extended(&mut self, base: Content, own: Content) -> Content {
        let particle = match (base.particle, own.particle) {
            (Some(base), Some(own)) => Some(match (self.members_of_all(base), self.members_of_all(own)) {
                (Some(first), Some(second)) => {
                    Particle { min: own.min, ..self.group(Compositor::All, [first, second].concat()) }
                }
                _ => self.group(Compositor::Sequence, vec![base, own]),
            }),
            (base, own) => base.or(own),
        };
        let open = match (base.open, own.open) {
            (Some(base), Some(own)) => Some(model::OpenContent { wildcard: own.wildcard.union(&base.wildcard), ..own }),
            (base, own) => base.or(own),
        };
        Content { mixed: base.mixed || own.mixed, particle, open }
    }

    pub(super) fn members_of_all(&self, particle: Particle) -> Option<&[Particle]> {
        let Term::Group(place) = particle.term else { return None };
        let group = &self.rules.groups[place];
        (group.compositor == Compositor::All).then_some(&group.particles)
    }
}
