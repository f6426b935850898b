//! The attributes of complex types.

use xsdgen_plan::Field;

use super::members::{set_default, size};
use super::{Mapper, STEP};
use crate::Error;
use crate::model::{Id, Type};

impl Mapper<'_> {
    /// A field for each attribute, a base type's first, then `#attributes` if there is a wildcard.
    pub fn attribute_fields(&mut self, id: Id<Type>) -> Result<Vec<Field>, Error> {
        let (model, mut fields) = (self.model, Vec::new());
        let attributes = model.attributes_of(id)?;
        self.spend(id, STEP * attributes.steps)?;
        for used in attributes.iter() {
            let (name, declared) = (model.name(used.attribute), model.get(used.attribute)?);
            let mut field = Field::attribute("", name.clone(), self.scalar(declared.declared_type)?);
            field.name = format!("_{}", name.local).into();
            field.required = used.required;
            set_default(&mut field, used.value.filter(|_| !used.required));
            field.doc = self.comment([used.doc, &declared.doc], declared.declared_type)?;
            self.spend(id, size(&field))?;
            fields.push(field);
        }
        fields.extend(attributes.wildcard.map(|_| Field::ANY_ATTRIBUTE));
        Ok(fields)
    }
}
