//! Elements: what may stand for them, and which types they may have.

use super::particle::Shape;
use super::{Lowering, first_doc, with_those_below};
use crate::Error;
use crate::emit::docs::code;
use crate::exact::items::{Doc, Field, Kind, Source, Ty};
use crate::model::{Block, Element, Id, Type};

impl<'m> Lowering<'m> {
    /// What a document may have where `head` is referred to; `None` if it is abstract and nothing stands for it.
    pub(super) fn element_shape(&mut self, head: Id<Element>, doc: &'m str) -> Result<Option<Shape<'m>>, Error> {
        let is_open = !self.model.get(head)?.block.substitution;
        let mut members = with_those_below([head], &self.substitutes, |_| is_open);
        self.spend(head, members.len())?;
        members.retain(|&id| self.model.elements.get(id).is_some_and(|element| !element.is_abstract));
        Ok(match members[..] {
            [] => None,
            [only] => Some(Shape::Element(only, doc)),
            _ => Some(Shape::Substitutes(head, members)),
        })
    }

    /// The field of an element in the type called `owner`. `doc` is that of a reference to it.
    pub(super) fn element(&mut self, id: Id<Element>, doc: &str, owner: &str) -> Result<Field, Error> {
        let (name, element, declared) = (self.model.name(id), self.model.get(id)?, self.model.type_of(id)?);
        if !element.alternatives.is_empty() {
            return Err(self.model.invalid(id, "has an xs:alternative, which --model exact does not support"));
        }
        let mut doc = Doc::new(first_doc([doc, &element.doc]), format!("The element {}.", code(&name.local)));
        let mut default = element.value.as_ref().map(|it| it.value.text.clone()).filter(|text| !text.is_empty());
        if let Some(default) = &default {
            doc.note = format!("When it is empty, it means {}.", code(default));
        }
        let owner = if self.model.elements.is_global(id) { "" } else { owner };
        let mut ty = if [Id::ANY_TYPE, Id::ANY_SIMPLE_TYPE].contains(&declared) {
            // Only its `xsi:type` and its prefixes say what such an element means. It keeps `xsi:nil` too.
            return Ok(Field::new(
                &name.local,
                doc,
                Source::Element { name: name.clone(), default: None },
                Ty::Runtime("AnyContent"),
            ));
        } else if self.model.complex(declared)?.is_some() {
            self.with_subtypes(declared, element.block, owner)?
        } else {
            let plain = self.simple(declared, owner)?;
            default.take_if(|_| self.takes_empty_text(&plain));
            if default.is_some() { self.spelled(plain) } else { plain }
        };
        if element.nillable {
            ty = Ty::Nillable(ty.into());
        }
        Ok(Field::new(&name.local, doc, Source::Element { name: name.clone(), default }, ty))
    }

    /// The type of an element that is declared with a complex type: an enum, if `xsi:type` can name another.
    fn with_subtypes(&mut self, declared: Id<Type>, block: Block, owner: &str) -> Result<Ty, Error> {
        let model = self.model;
        let complex = |id| model.complex(id).ok().flatten();
        let blocks = [block, complex(declared).map(|it| it.block).unwrap_or_default()];
        let is_open = |extends: bool| !blocks.iter().any(|it| if extends { it.extension } else { it.restriction });
        let mut types =
            with_those_below([declared], &self.subtypes, |id| complex(id).is_some_and(|it| is_open(it.extends)));
        self.spend(declared, types.len())?;
        types.retain(|&id| {
            (id == declared || model.types.is_global(id)) && complex(id).is_some_and(|it| !it.is_abstract)
        });
        if types.iter().all(|&id| id == declared) {
            return Ok(Ty::Item(self.complex(declared, owner)?));
        }
        let key = [&[declared], &types[..]].concat();
        if let Some(&known) = self.hierarchies.get(&key) {
            return Ok(Ty::Item(known));
        }
        let mut variants = Vec::new();
        for id in types {
            let name = model.name(id);
            let (doc, source) = if id == declared {
                ("The declared type.".to_owned(), Source::Declared(name.clone()))
            } else {
                (format!("With the `xsi:type` {}.", code(&name.local)), Source::Derived(name.clone()))
            };
            variants.push(Field::new(&name.local, Doc::new("", doc), source, Ty::Item(self.complex(id, owner)?)));
        }
        let name = &model.name(declared).local;
        let doc = Doc::new("", format!("The type {}, or one that is derived from it.", code(name)));
        let id = self.items.add(&format!("any {name}"), Some(""), doc, Kind::Enum(variants));
        self.hierarchies.insert(key, id);
        Ok(Ty::Item(id))
    }
}
