//! The rules for an element's attributes.

use xsdgen_plan::Scalar;

use super::{Reading, Sink, lookup::has_default};
use crate::leaf::{self, Site};
use crate::xml::{Attribute, Cursor, QName};
use crate::{Fault, Value};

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
                Some(index) => {
                    if self.fields[index].xml.namespace != cursor.attribute_namespace(*name)
                        || is_undeclared(cursor, *name)
                    {
                        cursor.doubt();
                    }
                    self.attribute(cursor, index, *name, value)?;
                }
                None => others.push(attribute.clone()),
            }
        }
        if !others.is_empty() {
            self.other_attributes(cursor, &others)?;
        }
        if cursor.options().fill_defaults { self.absent_attributes(cursor) } else { Ok(()) }
    }

    #[inline(always)]
    fn attribute(&mut self, cursor: &Cursor<'_>, index: usize, name: QName<'_>, value: &str) -> Result<(), Fault> {
        let Some(text) = leaf::attribute(cursor, self.scalar(index), value) else { return Ok(()) };
        if self.sink.wants(index) {
            self.put_scalar(cursor, index, &text, Site::Attribute(name))?;
        }
        self.marks.set(index);
        Ok(())
    }

    #[inline(never)]
    fn absent_attributes(&mut self, cursor: &Cursor<'_>) -> Result<(), Fault> {
        for (index, field) in self.fields.iter().enumerate() {
            let is_filled = has_default(field) && field.applies_to(self.xsi_type);
            if is_filled && self.marks.see(index) {
                cursor.doubt();
                self.attribute(cursor, index, QName::new(&field.xml.local), &field.default)?;
            }
        }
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
            let entries = others.iter().map(|attribute| entry(cursor, attribute));
            self.sink.put(index, Value::Map(entries.collect::<Result<_, _>>()?));
        }
        Ok(())
    }

    /// An attribute in another namespace takes the field of its local name, if that is still free.
    fn foreign_attribute(&mut self, cursor: &mut Cursor<'_>, attribute: &Attribute<'_>) -> Result<(), Fault> {
        cursor.doubt();
        match self.ty.namesake(cursor, attribute.name, self.xsi_type).filter(|&index| self.marks.see(index)) {
            Some(index) => self.attribute(cursor, index, attribute.name, &attribute.value),
            None => cursor.lose(&Site::Attribute(attribute.name).step()),
        }
    }
}

/// Whether the attribute `name` has a prefix that nobody declared.
fn is_undeclared(cursor: &Cursor<'_>, name: QName<'_>) -> bool {
    name.is_prefixed() && cursor.attribute_namespace(name).is_empty()
}

/// An attribute of the last start tag, as the key and the value that it has in a map.
pub(super) fn entry(cursor: &Cursor<'_>, Attribute { name, value }: &Attribute<'_>) -> Result<(String, String), Fault> {
    let key = cursor.expanded_attribute(*name);
    let value = leaf::attribute(cursor, &Scalar::STRING, value).unwrap_or_default().into_owned();
    [&value, &key].into_iter().try_for_each(|text| leaf::admit_text(cursor, text, Site::Attribute(*name)))?;
    Ok((key, value))
}
