//! A layout as Arrow fields.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, TimeUnit};
use xsdgen_plan::{Column, Content, Field as PlanField, Kind, Source};

pub(crate) fn fields(columns: &[Column<'_>]) -> Vec<FieldRef> {
    columns.iter().map(field).map(Arc::new).collect()
}

fn field(column: &Column<'_>) -> Field {
    let one = match &column.content {
        Content::Scalar(scalar) => {
            let value = annotate(item(scalar_type(scalar.kind)), "xsd_type", &scalar.xsd_type);
            if scalar.list { list_of(value) } else { value }
        }
        Content::Map => item(string_map()),
        Content::Struct(columns) => item(DataType::Struct(fields(columns).into())),
        _ => item(DataType::Utf8),
    };
    let whole = if column.field.repeated { list_of(one) } else { one };
    annotate(whole, "comment", &column.field.doc).with_name(&*column.field.name).with_nullable(column.nullable)
}

/// Adds the [`steps`](crate::OutputTable::steps) of `columns`, which are the fields of `owner`.
pub(crate) fn add_steps(columns: &[Column<'_>], owner: &PlanField, steps: &mut Vec<String>) {
    for Column { field, content, .. } in columns {
        // Publishers change their own namespace with each version.
        let namespace = if field.xml.namespace == owner.xml.namespace { "" } else { &field.xml.namespace };
        steps.push(match field.source {
            Source::Attribute | Source::Child => {
                xml_step(field.source == Source::Attribute, &field.xml.local, namespace)
            }
            _ => String::new(),
        });
        match content {
            Content::Struct(inner) => add_steps(inner, field, steps),
            Content::Map => steps.extend([String::new(), String::new()]),
            _ => {}
        }
    }
}

/// How a catalog spells an attribute or a child.
pub fn xml_step(is_attribute: bool, local: &str, namespace: &str) -> String {
    let marker = if is_attribute { "@" } else { "" };
    if namespace.is_empty() { format!("{marker}{local}") } else { format!("{marker}{{{namespace}}}{local}") }
}

/// The Arrow type of one value.
pub fn scalar_type(kind: Kind) -> DataType {
    match kind {
        Kind::Boolean => DataType::Boolean,
        Kind::Int8 => DataType::Int8,
        Kind::Int16 => DataType::Int16,
        Kind::Int32 => DataType::Int32,
        Kind::Int64 => DataType::Int64,
        Kind::UInt8 => DataType::UInt8,
        Kind::UInt16 => DataType::UInt16,
        Kind::UInt32 => DataType::UInt32,
        Kind::UInt64 => DataType::UInt64,
        Kind::Float64 => DataType::Float64,
        Kind::Decimal { precision, scale } => DataType::Decimal128(precision, scale.cast_signed()),
        Kind::Date => DataType::Date32,
        Kind::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        Kind::Hex | Kind::Base64 => DataType::Binary,
        _ => DataType::Utf8,
    }
}

pub(crate) fn string_map() -> DataType {
    let pair = vec![Field::new("key", DataType::Utf8, false), Field::new("value", DataType::Utf8, true)];
    DataType::Map(Arc::new(Field::new_struct("entries", pair, false)), false)
}

fn item(data_type: DataType) -> Field {
    Field::new_list_field(data_type, true)
}

fn list_of(field: Field) -> Field {
    item(DataType::List(Arc::new(field)))
}

fn annotate(mut field: Field, key: &str, value: &str) -> Field {
    if !value.is_empty() {
        field.metadata_mut().insert(key.to_owned(), value.to_owned());
    }
    field
}
