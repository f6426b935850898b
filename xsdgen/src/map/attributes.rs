//! The attributes of complex types.

use std::collections::{HashMap, HashSet};

use xsdgen_plan::{Field, Name};

use super::members::size;
use super::{Mapper, STEP};
use crate::Error;
use crate::model::{AttributeUse, Id, Type};

/// The attributes of a type, inherited ones included.
#[derive(Default)]
struct Attributes<'m> {
    /// Each name's place in `fields`.
    places: HashMap<&'m Name, usize>,
    /// `None` where a restriction has prohibited one.
    fields: Vec<Option<Field>>,
    wildcard: bool,
}

impl<'m> Attributes<'m> {
    /// An attribute that is declared again keeps its place.
    fn set(&mut self, name: &'m Name, field: Option<Field>) {
        let place = *self.places.entry(name).or_insert(self.fields.len());
        match self.fields.get_mut(place) {
            Some(known) => *known = field,
            None => self.fields.push(field),
        }
    }
}

impl<'m> Mapper<'m> {
    /// A field for each attribute, a base type's first, then `#attributes` if there is a wildcard.
    pub fn attribute_fields(&mut self, id: Id<Type>) -> Result<Vec<Field>, Error> {
        let Attributes { fields, wildcard, .. } = self.attributes(id)?;
        Ok(fields.into_iter().flatten().chain(wildcard.then_some(Field::ANY_ATTRIBUTE)).collect())
    }

    fn attributes(&mut self, id: Id<Type>) -> Result<Attributes<'m>, Error> {
        let model = self.model;
        self.spend(id, STEP)?;
        let Some(complex) = model.complex(id)? else { return Ok(Attributes::default()) };
        let mut all = complex.base.map_or_else(|| Ok(Attributes::default()), |base| self.attributes(base))?;
        all.wildcard &= complex.extends;
        // XSD 1.1 lets attribute groups refer to each other in circles.
        let (mut open, mut expanded) = (complex.attributes.iter().rev().collect::<Vec<_>>(), HashSet::new());
        while let Some(used) = open.pop() {
            self.spend(id, STEP)?;
            match used {
                AttributeUse::Allowed { attribute, required, doc, .. } => {
                    let (name, declared) = (model.name(*attribute), model.get(*attribute)?);
                    let mut field = Field::attribute("", name.clone(), self.scalar(declared.declared_type)?);
                    field.name = format!("_{}", name.local).into();
                    field.required = *required;
                    field.doc = self.comment([doc, &declared.doc], declared.declared_type)?;
                    self.spend(id, size(&field))?;
                    all.set(name, Some(field));
                }
                AttributeUse::Prohibited(name) if !complex.extends => all.set(name, None),
                AttributeUse::Group(group) if expanded.insert(*group) => {
                    open.extend(model.get(*group)?.uses.iter().rev())
                }
                AttributeUse::Wildcard { .. } => all.wildcard = true,
                AttributeUse::Prohibited(_) | AttributeUse::Group(_) => {}
            }
        }
        Ok(all)
    }
}
