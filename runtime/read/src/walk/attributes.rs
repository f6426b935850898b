//! The rules for an element's attributes.

use xsdgen_plan::{Scalar, Shape};

use super::{Reading, Sink, admit, text::significant};
use crate::{
    Fault, Reason, Value,
    xml::{Attribute, Cursor, QName},
};

impl<S: Sink> Reading<'_, S> {
    /// Reads the attributes of the last start tag, of which the first few are `read` already.
    #[inline(never)]
    pub(super) fn attributes(&mut self, cursor: &mut Cursor<'_>, read: usize) -> Result<(), Fault> {
        if let (Some(name), Some(index)) = (self.xsi_type, self.ty.xsi_type) {
            self.marks.set(index);
            if self.sink.wants(index) {
                self.sink.put_text(index, name);
            }
        }
        let mut others = Vec::new();
        for attribute @ Attribute { name, value } in cursor.attributes().iter().skip(read) {
            let found = self.ty.attribute(cursor, *name, self.xsi_type);
            match found.filter(|&index| self.marks.see(index)) {
                Some(index) => self.attribute(cursor, index, value).map_err(|why| cursor.fault(&at(*name), why))?,
                None => others.push(attribute.clone()),
            }
        }
        if others.is_empty() { Ok(()) } else { self.other_attributes(cursor, &others) }
    }

    #[inline(always)]
    fn attribute(&mut self, cursor: &Cursor<'_>, index: usize, value: &str) -> Result<(), Reason> {
        let field = &self.fields[index];
        if let Shape::Scalar(scalar) = &field.shape {
            let text = significant(cursor, scalar, value);
            if text.is_empty() && !(scalar.list || scalar.kind.is_text() || scalar.kind.is_binary()) {
                return Ok(());
            }
            if self.sink.wants(index) {
                self.put_scalar(cursor, index, scalar, text)?;
            }
        }
        self.marks.set(index);
        Ok(())
    }

    /// The attributes that no field is declared for.
    #[inline(never)]
    fn other_attributes(&mut self, cursor: &mut Cursor<'_>, others: &[Attribute<'_>]) -> Result<(), Fault> {
        let Some(index) = self.special(self.ty.any_attribute) else {
            return others.iter().try_for_each(|attribute| self.foreign_attribute(cursor, attribute));
        };
        self.marks.set(index);
        if self.sink.wants(index) {
            let entry = |Attribute { name, value }: &Attribute<'_>| {
                let (key, value) = (cursor.expanded_attribute(*name), trim(cursor, value).to_owned());
                admit(cursor, &value)
                    .and_then(|()| admit(cursor, &key))
                    .map_err(|why| cursor.fault(&at(*name), why))?;
                Ok((key, value))
            };
            self.sink.put(index, Value::Map(others.iter().map(entry).collect::<Result<_, Fault>>()?));
        }
        Ok(())
    }

    /// An attribute in another namespace takes the field of its local name, if that is still free.
    fn foreign_attribute(&mut self, cursor: &mut Cursor<'_>, attribute: &Attribute<'_>) -> Result<(), Fault> {
        let step = at(attribute.name);
        match self.ty.namesake(cursor, attribute.name, self.xsi_type).filter(|&index| self.marks.see(index)) {
            Some(index) => self.attribute(cursor, index, &attribute.value).map_err(|why| cursor.fault(&step, why)),
            None => cursor.lose(&step),
        }
    }
}

#[inline(never)]
pub(super) fn lose_attributes(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    let steps: Vec<_> = cursor.attributes().iter().map(|attribute| at(attribute.name)).collect();
    steps.iter().try_for_each(|step| cursor.lose(step))
}

fn trim<'t>(cursor: &Cursor<'_>, text: &'t str) -> &'t str {
    significant(cursor, &Scalar::STRING, text)
}

/// An attribute as a step of a path.
fn at(name: QName<'_>) -> String {
    format!("@{}", name.local)
}
