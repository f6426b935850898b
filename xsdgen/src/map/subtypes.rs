//! The fields that `xsi:type` can add to a type.

use std::collections::HashMap;
use std::rc::Rc;

use xsdgen_plan::{Field, Kind, Shape, Source, Text, UniqueNames};

use super::members::{Member, Members, admit, set_default, size};
use super::{Mapper, STEP};
use crate::Error;
use crate::model::{Id, Type};

impl Mapper<'_> {
    /// All the fields of a complex type, under their final names.
    pub fn members(&mut self, id: Id<Type>) -> Result<Rc<Members>, Error> {
        if let Some(known) = self.members.get(&id) {
            return Ok(Rc::clone(known));
        }
        let own = self.own_members(id)?;
        let mut members = self.with_subtypes(id, &own)?;
        let is_extended = members.list.len() > own.list.len();
        let is_abstract = self.model.complex(id)?.is_some_and(|complex| complex.is_abstract);
        if is_extended || is_abstract {
            members.list.insert(0, Field::TYPE.into());
        }
        if is_extended && !is_abstract {
            members.list.push(Field::EXTENSION.into());
        }
        let mut names = UniqueNames::default();
        for Member { field, .. } in &mut members.list {
            field.name = names.claim(&field.name).into();
            // Once here, and once in the plan.
            self.spend(id, 2 * size(field))?;
        }
        let members = Rc::new(members);
        self.members.insert(id, Rc::clone(&members));
        Ok(members)
    }

    fn with_subtypes(&mut self, id: Id<Type>, own: &Members) -> Result<Members, Error> {
        let mut subtypes = Vec::new();
        for subtype in self.subtypes.below(id, &self.model.types) {
            self.spend(subtype, STEP)?;
            subtypes.push((&self.model.name(subtype).local, self.own_members(subtype)?));
        }
        let mut all = own.clone();
        let mut namesakes: HashMap<_, _> =
            own.list.iter().enumerate().map(|(at, old)| ((old.field.source, &old.field.xml), vec![at])).collect();
        for (subtype, added) in &subtypes {
            all.interleaved |= added.interleaved;
            let mut last_child = 0;
            for new in &added.list {
                let places = namesakes.entry((new.field.source, &new.field.xml)).or_default();
                self.spend(id, STEP + subtype.len() + size_of_val(&places[..]))?;
                let shared = places.iter().copied().find(|&place| all.list[place].holds(new));
                let place = shared.unwrap_or(all.list.len());
                if shared.is_some() {
                    all.list[place].share(new, subtype);
                } else {
                    places.push(place);
                    all.list.push(new.only_in(subtype));
                }
                if matches!(new.field.source, Source::Child | Source::Any) {
                    all.interleaved |= place < std::mem::replace(&mut last_child, place);
                }
            }
        }
        Ok(all)
    }
}

impl Member {
    fn only_in(&self, subtype: &Text) -> Self {
        let mut added = self.clone();
        added.field.required = false;
        added.field.subtypes = vec![subtype.clone()].into();
        added
    }

    /// Whether a subtype's field of the same name needs no field beside this one. What the type itself declares, a
    /// subtype can only narrow or repeat.
    fn holds(&self, new: &Self) -> bool {
        let [old_type, new_type] = [self, new].map(|member| {
            let scalar = member.scalar().map(|scalar| (scalar.kind, scalar.list, &scalar.xsd_type));
            (scalar, member.types.first(), member.field.repeated)
        });
        self.field.subtypes.is_empty() || old_type == new_type
    }

    fn share(&mut self, new: &Self, subtype: &Text) {
        let field = &mut self.field;
        field.repeated |= new.field.repeated;
        if field.source == Source::Child {
            admit(field, new.field.nillable, &new.field.default);
        }
        // The field does not say whose default it has, so it has one only if the types agree.
        let differs = (field.has_default, &field.default) != (new.field.has_default, &new.field.default);
        if field.source == Source::Attribute && differs && !new.field.required {
            set_default(field, None);
        }
        if field.subtypes.is_empty() {
            return;
        }
        field.subtypes.to_mut().push(subtype.clone());
        // Two decimals may have room for different digits.
        if let (Shape::Scalar(kept), Some(other)) = (&mut field.shape, new.scalar()) {
            kept.rich = if kept.rich == other.rich { kept.rich } else { Kind::String };
            kept.white_space = kept.white_space.min(other.white_space);
        }
    }
}
