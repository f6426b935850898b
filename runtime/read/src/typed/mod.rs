//! What generated readers are made of: their structs from [`Record`]s, and their tables.

mod serde;
mod values;

use std::mem;

pub use self::serde::Tagged;
pub use self::values::{Attributes, FromValue};
use crate::{FromRecord, Mismatch, Record, Value};

/// A generated struct.
pub trait FromFields: Sized {
    /// Takes each of its fields.
    fn from_fields(fields: &mut Fields) -> Result<Self, Mismatch>;
}

/// The values that a generated struct is made from.
#[derive(Debug, Default)]
pub struct Fields {
    /// `None` for an empty element, all of whose fields are null.
    record: Option<Record>,
    next: usize,
}

impl Fields {
    /// Moves the field `name` out, as a `T`.
    pub fn take<T: FromValue>(&mut self, name: &str) -> Result<T, Mismatch> {
        T::from_value(self.value(name)).map_err(|inner| inner.within(name))
    }

    fn value(&mut self, name: &str) -> Value {
        let Some(record) = &mut self.record else { return Value::Null };
        let place = self.next;
        self.next += 1;
        // A struct takes its fields in the order of the plan that it was generated from.
        match record.owner.fields.get(place) {
            Some(field) if field.name == name => mem::take(&mut record.values[place]),
            _ => record.take(name),
        }
    }
}

impl<T: FromFields> FromFields for Box<T> {
    fn from_fields(fields: &mut Fields) -> Result<Self, Mismatch> {
        T::from_fields(fields).map(Self::new)
    }
}

impl<T: FromFields> FromRecord for T {
    fn from_record(_: usize, record: Record) -> Result<Self, Mismatch> {
        Self::from_fields(&mut Fields { record: Some(record), next: 0 })
    }
}

impl<T: FromFields> FromValue for T {
    fn from_value(value: Value) -> Result<Self, Mismatch> {
        match value {
            Value::Record(record) => Self::from_fields(&mut Fields { record: Some(record), next: 0 }),
            _ => Err(Mismatch::not("a struct")),
        }
    }

    fn empty() -> Option<Self> {
        Self::from_fields(&mut Fields::default()).ok()
    }
}

impl Mismatch {
    /// A record is of a table that its enum has no variant for.
    pub fn unknown_table(table: usize) -> Self {
        Self { field: format!("of table {table}"), expected: "a variant of the enum" }
    }

    fn not(expected: &'static str) -> Self {
        Self { field: String::new(), expected }
    }

    #[cold]
    fn within(self, outer: &str) -> Self {
        let dot = if self.field.is_empty() { "" } else { "." };
        Self { field: format!("{outer}{dot}{}", self.field), ..self }
    }
}
