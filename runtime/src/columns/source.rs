//! `--source-columns`: where each row came from.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, FieldRef};
use xsdgen_plan::{Kind, UniqueNames};

use super::{
    Column,
    schema::{scalar_type, string_map},
};
use crate::{
    Value,
    convert::Source,
    xml::{Cursor, Span},
};

/// The columns that say where each row came from, while they are filled.
#[derive(Debug)]
pub struct SourceColumns {
    columns: [Column; 6],
}

impl SourceColumns {
    /// The fields that go after `data`, with names that it does not have.
    pub fn fields(data: &[FieldRef]) -> [FieldRef; 6] {
        let mut names = UniqueNames::default();
        data.iter().for_each(|field| drop(names.claim(field.name())));
        [
            ("_source_file", DataType::Utf8),
            ("_source_line", DataType::Int64),
            ("_source_row", DataType::Int64),
            ("_source_modified", scalar_type(Kind::Timestamp)),
            ("_source_dataset", DataType::Utf8),
            ("_root", string_map()),
        ]
        .map(|(name, data_type)| Arc::new(Field::new(names.claim(name), data_type, true)))
    }

    /// The attributes of the root around a record, or of the record that has just started if it is the root.
    pub fn root(span: &Span, cursor: &Cursor<'_>) -> Value {
        Value::Map(match span.scope.elements().last() {
            Some(root) => root.attributes().map(|(name, value)| (name.to_string(), value)).collect(),
            None => cursor.attributes().iter().map(|it| (it.name.to_string(), it.value.to_string())).collect(),
        })
    }

    /// Sets `row` for the record at `span`, whose [`root`](Self::root) is given.
    pub fn push(&mut self, row: u32, span: &Span, root: &Value, source: &Source) {
        let [file, line, ordinal, modified, dataset, attributes] = &mut self.columns;
        file.push_text(row, &source.name);
        line.push(row, &Value::UInt(span.line));
        ordinal.push(row, &Value::UInt(span.ordinal + 1));
        modified.push(row, &source.modified.map_or(Value::Null, |time| Value::Timestamp(time.into())));
        dataset.push_text(row, &source.dataset);
        attributes.push(row, root);
    }

    /// The arrays of `len` rows, which leaves the columns empty.
    pub fn finish(&mut self, len: usize) -> impl Iterator<Item = ArrayRef> {
        self.columns.iter_mut().map(move |column| column.finish(len))
    }
}

impl Default for SourceColumns {
    fn default() -> Self {
        Self { columns: Self::fields(&[]).each_ref().map(Column::new) }
    }
}
