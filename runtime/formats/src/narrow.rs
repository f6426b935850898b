//! A part's columns, less any fields at any depth.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, MapArray, RecordBatch, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{ArrowError, DataType, Fields};

/// The places of `wanted` among the leaves of `stored`, which are the columns of a Parquet file.
pub(crate) fn leaves(stored: &Fields, wanted: &Fields) -> impl Iterator<Item = usize> + use<> {
    let mut marks = Vec::new();
    mark(&DataType::Struct(stored.clone()), Some(&DataType::Struct(wanted.clone())), &mut marks);
    marks.into_iter().enumerate().filter_map(|(place, is_wanted)| is_wanted.then_some(place))
}

fn mark(stored: &DataType, wanted: Option<&DataType>, marks: &mut Vec<bool>) {
    match (stored, item(stored)) {
        (DataType::Struct(fields), _) => fields.iter().for_each(|field| {
            let wanted = if let Some(DataType::Struct(wanted)) = wanted { wanted.find(field.name()) } else { None };
            mark(field.data_type(), wanted.map(|(_, field)| field.data_type()), marks);
        }),
        (_, Some(stored)) => mark(stored, wanted.and_then(item), marks),
        _ => marks.push(wanted.is_some()),
    }
}

fn item(list: &DataType) -> Option<&DataType> {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView, Map};
    match list {
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) | Map(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

/// `batch` with exactly the fields `wanted`. No value is copied.
pub(crate) fn batch(batch: RecordBatch, wanted: &Fields) -> Result<RecordBatch, ArrowError> {
    members(&batch.into(), wanted, None).map(RecordBatch::from)
}

/// Parquet's reader leaves gaps in the members of a required struct where one `above` it is null, but none in that
/// struct itself. Arrow accepts them only below a null.
fn members(parent: &StructArray, wanted: &Fields, above: Option<&NullBuffer>) -> Result<StructArray, ArrowError> {
    let nulls = NullBuffer::union(parent.nulls(), above);
    let members = wanted.iter().map(|field| match parent.column_by_name(field.name()) {
        Some(member) => array(member, field.data_type(), nulls.as_ref()),
        None => Err(ArrowError::SchemaError(format!("it lacks the field {} of its table", field.name()))),
    });
    let members = members.collect::<Result<_, _>>()?;
    StructArray::try_new_with_length(wanted.clone(), members, nulls, parent.len())
}

fn array(stored: &ArrayRef, wanted: &DataType, above: Option<&NullBuffer>) -> Result<ArrayRef, ArrowError> {
    Ok(match (stored.data_type(), wanted) {
        (DataType::Struct(_), DataType::Struct(fields)) => Arc::new(members(stored.as_struct(), fields, above)?),
        (DataType::List(_), DataType::List(item)) => {
            let (_, offsets, items, nulls) = stored.as_list().clone().into_parts();
            Arc::new(ListArray::try_new(item.clone(), offsets, array(&items, item.data_type(), None)?, nulls)?)
        }
        // Parquet has other names within a map.
        (DataType::Map(..), DataType::Map(entry, sorted)) if let DataType::Struct(pair) = entry.data_type() => {
            let (_, offsets, entries, nulls, _) = stored.as_map().clone().into_parts();
            let entries = StructArray::try_new(pair.clone(), entries.into_parts().1, None)?;
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, *sorted)?)
        }
        _ => stored.clone(),
    })
}
