//! What generated readers are made of: their structs from [`Record`]s, and their tables.

mod serde;
mod table;
mod values;

use std::mem;

#[cfg(feature = "pipeline")]
pub(crate) use self::serde::Tagged;
pub use self::table::TypedTable;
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

/// Gives a generated enum, which has `as_str` and `From<String>`, the traits of a text.
#[macro_export]
macro_rules! impl_text_traits {
    ($name:ident) => {
        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl $crate::serde::Serialize for $name {
            fn serialize<S: $crate::serde::Serializer>(&self, to: S) -> ::std::result::Result<S::Ok, S::Error> {
                to.serialize_str(self.as_str())
            }
        }

        impl<'de> $crate::serde::Deserialize<'de> for $name {
            fn deserialize<D: $crate::serde::Deserializer<'de>>(from: D) -> ::std::result::Result<Self, D::Error> {
                <::std::string::String as $crate::serde::Deserialize>::deserialize(from).map(Self::from)
            }
        }

        impl $crate::prelude::FromValue for $name {
            fn from_value(value: $crate::Value) -> ::std::result::Result<Self, $crate::Mismatch> {
                <::std::string::String as $crate::prelude::FromValue>::from_value(value).map(Self::from)
            }

            fn empty() -> ::std::option::Option<Self> {
                Some(Self::from(::std::string::String::new()))
            }
        }
    };
}
