//! Declarations of elements and attributes.

use xsdgen_plan::rules::{self, Preset};

use super::{Builder, STEP};
use crate::Error;
use crate::model::{Attribute, Block, Element, Id, Type, ValueConstraint};

impl Builder<'_> {
    pub(super) fn fill_element(&mut self, id: Id<Element>, place: usize) -> Result<(), Error> {
        let (model, declared_type) = (self.model, self.model.type_of(id)?);
        let element = model.get(id)?;
        let (mut alternatives, mut identities) = (Vec::new(), Vec::new());
        for alternative in &element.alternatives {
            alternatives.push((model.test(alternative)?, self.type_place(alternative.chosen_type)));
        }
        for &identity in &element.identities {
            identities.push(self.identity(identity)?);
        }
        self.rules.elements[place] = rules::Element {
            declared_type: self.type_place(declared_type),
            is_abstract: element.is_abstract,
            nillable: element.nillable,
            block: element.block.into(),
            preset: self.preset(element.value.as_ref(), declared_type),
            alternatives,
            identities,
            ..std::mem::take(&mut self.rules.elements[place])
        };
        Ok(())
    }

    pub(super) fn attribute(
        &mut self,
        id: Id<Attribute>,
        required: bool,
        value: Option<&ValueConstraint>,
    ) -> Result<rules::Attribute, Error> {
        let (name, declared_type) = (self.model.name(id), self.model.get(id)?.declared_type);
        self.spend(id, 2 * STEP + name.local.len() + value.map_or(0, |stated| stated.value.text.len()))?;
        let preset = self.preset(value, declared_type);
        Ok(rules::Attribute { name: self.name(name), declared_type: self.type_place(declared_type), required, preset })
    }

    fn preset(&mut self, stated: Option<&ValueConstraint>, of: Id<Type>) -> Option<Preset> {
        stated.map(|stated| Preset { value: self.literal(&stated.value, of), fixed: stated.fixed })
    }
}

impl From<Block> for rules::Block {
    fn from(block: Block) -> Self {
        Self { extension: block.extension, restriction: block.restriction }
    }
}
