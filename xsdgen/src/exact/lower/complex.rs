//! Complex types. Each has all of its fields itself, the inherited ones first.

use std::collections::HashSet;

use super::groups::any;
use super::particle::{Label, Particle, Shape};
use super::{Lowering, first_doc};
use crate::Error;
use crate::emit::docs::code;
use crate::exact::items::{Doc, Field, ItemId, Kind, Source, Ty};
use crate::model::{Bounds, Id, OpenContent, Type};

/// The children of a complex type.
#[derive(Default)]
struct Content<'m> {
    is_mixed: bool,
    /// That of each type in its line that has one.
    particles: Vec<Particle<'m>>,
    open: Option<&'m OpenContent>,
}

impl<'m> Lowering<'m> {
    /// The item of a complex type, which gets its fields later.
    pub(super) fn complex(&mut self, id: Id<Type>, owner: &str) -> Result<ItemId, Error> {
        if let Some(&known) = self.complexes.get(&id) {
            return Ok(known);
        }
        let (name, is_named) = (&self.model.name(id).local, self.model.types.is_global(id));
        let subject = if is_named { "The type" } else { "The type of" };
        let doc = Doc::new(&self.model.get(id)?.doc, format!("{subject} {}.", code(name)));
        let item = self.items.add(name, (!is_named).then_some(owner), doc, Kind::Struct(Vec::new()));
        self.complexes.insert(id, item);
        self.waiting.push(id);
        Ok(item)
    }

    /// Gives the item of a complex type its fields. One that has just those of its base is an alias of that.
    pub(super) fn define(&mut self, id: Id<Type>) -> Result<ItemId, Error> {
        let mut item = self.complex(id, "")?;
        if !self.defined.insert(id) {
            return Ok(item);
        }
        let mut base = None;
        if let Some(id) = self.model.complex(id)?.and_then(|it| it.base).filter(|&base| base != Id::ANY_TYPE)
            && self.model.complex(id)?.is_some()
        {
            base = Some(Ty::Item(self.define(id)?));
        }
        let (own, kind) = (item, self.kind(id)?);
        self.items[own].kind = match base {
            Some(base) if self.items.kind(&base) == Some(&kind) => {
                item = self.items.held(&base).unwrap_or(own);
                Kind::Alias(base)
            }
            _ => kind,
        };
        if self.model.types.is_global(id) {
            self.items[item].types.push(self.model.name(id).local.to_string());
        }
        Ok(own)
    }

    fn kind(&mut self, id: Id<Type>) -> Result<Kind, Error> {
        let name = &*self.model.name(id).local;
        let mut fields = self.attributes(id, name)?;
        let content = self.content(id)?;
        let (simple, is_mixed) = (self.model.simple_content(id)?, content.is_mixed);
        let particle = content.whole(Label::Within(name));
        if let Some(simple) = simple {
            let plain = self.simple(simple, name)?;
            let has_default = self.defaulted.contains(&id) && !self.takes_empty_text(&plain);
            let ty = if has_default { self.spelled(plain) } else { plain };
            fields.push(Field::new("value", Doc::new("", "The element's value."), Source::Value, ty));
        } else if is_mixed {
            fields.push(self.mixed(particle, name)?);
        } else if fields.is_empty()
            && particle.is_once()
            && !particle.is_empty()
            && matches!(particle.shape, Shape::Choice(_))
        {
            return Ok(Kind::Enum(self.parts(particle.shape, name)?));
        } else {
            fields.extend(self.fields(particle, name)?);
        }
        Ok(Kind::Struct(fields))
    }

    fn attributes(&mut self, id: Id<Type>, owner: &str) -> Result<Vec<Field>, Error> {
        let model = self.model;
        let attributes = model.attributes_of(id)?;
        self.spend(id, attributes.steps)?;
        let mut fields = Vec::new();
        for used in attributes.iter() {
            let (name, declared) = (model.name(used.attribute), model.get(used.attribute)?);
            let mut doc =
                Doc::new(first_doc([used.doc, &declared.doc]), format!("The attribute {}.", code(&name.local)));
            let (default, is_fixed) =
                (used.value.map(|it| it.value.text.clone()), used.value.is_some_and(|it| it.fixed));
            if let Some(default) = &default {
                doc.note = format!("{} {}.", if is_fixed { "It must be" } else { "Its default is" }, code(default));
            }
            self.spend(id, doc.cost())?;
            let owner = if model.attributes.is_global(used.attribute) { "" } else { owner };
            let ty = self.simple(declared.declared_type, owner)?;
            let field = Field::new(&name.local, doc, Source::Attribute { name: name.clone(), default, is_fixed }, ty);
            fields.push(Field { bounds: Bounds { min: used.required.into(), max: Some(1) }, ..field });
        }
        // Tools stamp the root of a document with attributes of their own, such as a version.
        if attributes.wildcard.is_some() || self.root_types.contains(&id) {
            let doc = Doc::new("", "The attributes that the schema does not declare.");
            fields.push(Field::new("other attributes", doc, Source::OtherAttributes, Ty::Runtime("Attributes")));
        }
        Ok(fields)
    }

    fn content(&mut self, id: Id<Type>) -> Result<Content<'m>, Error> {
        let model = self.model;
        let Some(complex) = model.complex(id)? else { return Ok(Content::default()) };
        let inherited = complex.base.filter(|_| complex.extends);
        let mut content = inherited.map_or_else(|| Ok(Content::default()), |base| self.content(base))?;
        content.is_mixed |= complex.mixed;
        content.open = complex.open_content.as_ref().or(content.open);
        if let Some(particle) = &complex.particle {
            content.particles.extend(self.particle(id, particle, &model.name(id).local)?.filter(|it| !it.is_empty()));
        }
        Ok(content)
    }

    /// Text and children in document order. Their groups are lost among the text, so each child stands for itself.
    fn mixed(&mut self, particle: Particle<'m>, owner: &str) -> Result<Field, Error> {
        let (label, children) = (particle.label, self.distinct_leaves(particle));
        if children.is_empty() {
            return Ok(Field::new("value", Doc::new("", "The element's text."), Source::Value, Ty::String));
        }
        let id = self.group(Particle { shape: Shape::Choice(children), min: 1, max: Some(1), label }, true, owner)?;
        let doc = Doc::new("", "The text and the children, in document order.");
        Ok(Field { bounds: Bounds::ANY_NUMBER, ..Field::new("content", doc, Source::Mixed, Ty::Item(id)) })
    }

    /// Within a type, elements of one name have one type.
    fn distinct_leaves(&self, particle: Particle<'m>) -> Vec<Particle<'m>> {
        let (mut leaves, mut names, mut others) = (Vec::new(), HashSet::new(), HashSet::new());
        particle.leaves(&mut leaves);
        leaves.retain(|leaf| match leaf.shape {
            Shape::Element(id, _) => names.insert(self.model.name(id)),
            _ => others.insert(leaf.shape.clone()),
        });
        leaves
    }
}

impl<'m> Content<'m> {
    /// All of its children as one particle.
    fn whole(self, label: Label<'m>) -> Particle<'m> {
        // In XSD 1.1, an `xs:all` can extend another.
        let is_all = self.particles.len() > 1 && self.particles.iter().any(|it| matches!(it.shape, Shape::All(_)));
        let shape = if is_all { Shape::All(self.particles) } else { Shape::Sequence(self.particles) };
        let declared = Particle::new(shape, Bounds::ONCE, label);
        let Some(open) = self.open else { return declared };
        let others = Particle::new(any(&open.wildcard), Bounds::ANY_NUMBER, label);
        if !open.interleave {
            return Particle::new(Shape::Sequence(vec![declared, others]), Bounds::ONCE, label);
        }
        let mut leaves = vec![others];
        declared.leaves(&mut leaves);
        Particle::new(Shape::Choice(leaves), Bounds::ANY_NUMBER, label)
    }
}
