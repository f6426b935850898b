//! `#child_attributes`: what `xsi:type` adds to the children that are scalars.

use std::collections::BTreeMap;

use xsdgen_plan::Field;

use super::attributes::entry;
use crate::{Fault, xml::Cursor};

/// The entries for one element's children so far.
#[derive(Default)]
pub(super) struct Added {
    pub entries: Vec<(String, String)>,
    /// How often each field has occurred, by its place.
    occurrences: BTreeMap<usize, usize>,
}

impl Added {
    /// Counts the child that has just started as `field`, which is at `index`, and takes its subtype's attributes.
    #[inline(never)]
    pub fn take(&mut self, cursor: &mut Cursor<'_>, index: usize, field: &Field) -> Result<(), Fault> {
        let position = *self.occurrences.entry(index).and_modify(|count| *count += 1).or_insert(1);
        let Some(subtype) = cursor.xsi_type().filter(|_| !cursor.attributes().is_empty()) else { return Ok(()) };
        let child = if field.repeated { format!("{}[{position}]", field.name) } else { field.name.to_string() };
        self.entries.push((format!("{child}/#type"), subtype.to_owned()));
        for attribute in cursor.take_attributes() {
            let (name, value) = entry(cursor, &attribute)?;
            self.entries.push((format!("{child}/@{name}"), value));
        }
        Ok(())
    }
}
