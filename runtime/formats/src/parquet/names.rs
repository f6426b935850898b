//! The names that Parquet asks writers to use within lists and maps. Batches in memory have Arrow's.
//!
//! The `parquet` crate's own setting for this also changes how dates are stored.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema};

/// `schema` with `element` in each list, and `key_value` of `key` and `value` in each map.
pub(super) fn standard(schema: &Schema) -> Schema {
    Schema::new(members(schema.fields()))
}

fn members(fields: &Fields) -> Fields {
    fields.iter().map(|field| named(field, field.name())).collect()
}

fn named(field: &FieldRef, name: &str) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(members(fields)),
        DataType::List(item) => DataType::List(named(item, "element")),
        DataType::LargeList(item) => DataType::LargeList(named(item, "element")),
        DataType::Map(entry, sorted) if let DataType::Struct(pair) = entry.data_type() => {
            let pair = pair.iter().zip(["key", "value"]).map(|(field, name)| named(field, name)).collect();
            let entry = entry.as_ref().clone().with_name("key_value").with_data_type(DataType::Struct(pair));
            DataType::Map(Arc::new(entry), *sorted)
        }
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_name(name).with_data_type(data_type))
}
