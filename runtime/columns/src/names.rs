//! The names that `--naming` gives to columns in written files.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, make_array};
use arrow_schema::{ArrowError, DataType, FieldRef, Fields, Schema, SchemaRef};
use xsdgen_plan::{Naming, UniqueNames};

/// `schema` with the same fields in the same places, under their written names.
pub(crate) fn rename_schema(schema: &Schema, naming: Naming) -> SchemaRef {
    let fields = rename_fields(schema.fields(), naming, Naming::outer);
    Arc::new(Schema::new(fields).with_metadata(schema.metadata().clone()))
}

fn rename_fields(fields: &Fields, naming: Naming, rename: fn(Naming, &str) -> String) -> Fields {
    let mut names = UniqueNames::default();
    let renamed = |field: &FieldRef| {
        let name = names.claim(&rename(naming, field.name()));
        rename_within(field, naming).with_name(name)
    };
    fields.iter().map(renamed).collect()
}

fn rename_within(field: &FieldRef, naming: Naming) -> arrow_schema::Field {
    let within = |item| Arc::new(rename_within(item, naming));
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(rename_fields(fields, naming, Naming::inner)),
        DataType::List(item) => DataType::List(within(item)),
        DataType::LargeList(item) => DataType::LargeList(within(item)),
        DataType::Map(entries, sorted) => DataType::Map(within(entries), *sorted),
        leaf => leaf.clone(),
    };
    // A type that is shared with the batches is compared with theirs by its address.
    let field = field.as_ref().clone();
    if data_type == *field.data_type() { field } else { field.with_data_type(data_type) }
}

/// `batch` under a schema that differs from its own only in names. No value is copied.
pub fn rename_batch(batch: &RecordBatch, schema: &SchemaRef) -> Result<RecordBatch, ArrowError> {
    let columns = batch.columns().iter().zip(schema.fields()).map(|(column, field)| retype(column, field));
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    RecordBatch::try_new_with_options(schema.clone(), columns.collect::<Result<_, _>>()?, &options)
}

/// `array` with the names that `field` has for the fields within it.
pub fn retype(array: &ArrayRef, field: &FieldRef) -> Result<ArrayRef, ArrowError> {
    let fields = match field.data_type() {
        same if same == array.data_type() => return Ok(array.clone()),
        DataType::Struct(fields) => fields,
        DataType::List(item) | DataType::LargeList(item) | DataType::Map(item, _) => std::slice::from_ref(item),
        // The batch does not fit the schema, which its constructor will say.
        _ => return Ok(array.clone()),
    };
    let data = array.to_data();
    let children = (data.child_data().iter().zip(fields))
        .map(|(child, field)| Ok(retype(&make_array(child.clone()), field)?.to_data()))
        .collect::<Result<_, ArrowError>>()?;
    Ok(make_array(data.into_builder().data_type(field.data_type().clone()).child_data(children).build()?))
}
