//! A part's columns, less any fields at any depth.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, ListArray, MapArray, RecordBatch, StructArray, new_null_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields};

use crate::signed;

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

/// A part may be older or newer than its table's schema. A field that it lacks is null, even if it is required.
///
/// Parquet's reader leaves gaps in the members of a required struct where one `above` it is null, but none in that
/// struct itself. Arrow accepts them only below a null.
fn members(parent: &StructArray, wanted: &Fields, above: Option<&NullBuffer>) -> Result<StructArray, ArrowError> {
    let nulls = NullBuffer::union(parent.nulls(), above);
    let member = |field: &FieldRef| {
        let array = match parent.column_by_name(field.name()) {
            Some(member) => array(member, field.data_type(), nulls.as_ref())?,
            None => new_null_array(field.data_type(), parent.len()),
        };
        let is_masked = |own: &NullBuffer| own.null_count() == 0 || nulls.as_ref().is_some_and(|it| it.contains(own));
        let nullable = field.is_nullable() || !array.nulls().is_none_or(is_masked);
        Ok((holding(field, &array).with_nullable(nullable), array))
    };
    let (fields, members): (Vec<_>, _) = wanted.iter().map(member).collect::<Result<_, ArrowError>>()?;
    StructArray::try_new_with_length(fields.into(), members, nulls, parent.len())
}

fn holding(field: &Field, array: &ArrayRef) -> Field {
    field.clone().with_data_type(array.data_type().clone())
}

/// `fields` with null allowed in each, but for the keys of maps.
pub(crate) fn optional(fields: &Fields) -> Fields {
    fn relaxed(field: &FieldRef) -> Field {
        let data_type = match field.data_type() {
            DataType::Struct(fields) => DataType::Struct(optional(fields)),
            DataType::List(item) => DataType::List(Arc::new(relaxed(item))),
            other => other.clone(),
        };
        field.as_ref().clone().with_data_type(data_type).with_nullable(true)
    }
    fields.iter().map(relaxed).collect()
}

fn array(stored: &ArrayRef, wanted: &DataType, above: Option<&NullBuffer>) -> Result<ArrayRef, ArrowError> {
    Ok(match (stored.data_type(), wanted) {
        (DataType::Struct(_), DataType::Struct(fields)) => Arc::new(members(stored.as_struct(), fields, above)?),
        (DataType::List(_), DataType::List(item)) => {
            let (_, offsets, items, nulls) = stored.as_list().clone().into_parts();
            let items = array(&items, item.data_type(), None)?;
            Arc::new(ListArray::try_new(Arc::new(holding(item, &items)), offsets, items, nulls)?)
        }
        // Parquet has other names within a map.
        (DataType::Map(..), DataType::Map(entry, sorted)) if let DataType::Struct(pair) = entry.data_type() => {
            let (_, offsets, entries, nulls, _) = stored.as_map().clone().into_parts();
            let entries = StructArray::try_new(pair.clone(), entries.into_parts().1, None)?;
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, *sorted)?)
        }
        (_, unsigned) if unsigned.is_unsigned_integer() => signed::exactly(stored, unsigned)?,
        _ => stored.clone(),
    })
}

#[cfg(test)]
mod tests {
    use arrow_array::Int32Array;

    use super::*;
    use crate::{Encoding, Format, PartWriter, read_fields};

    #[test]
    fn what_a_part_lacks_is_null_at_any_depth() {
        let number = |name| Field::new(name, DataType::Int32, false);
        let inner = StructArray::new(vec![number("a")].into(), vec![Arc::new(Int32Array::from(vec![7]))], None);
        let stored = RecordBatch::try_from_iter([("s", Arc::new(inner) as ArrayRef)]).unwrap();
        let wanted = Fields::from(vec![Field::new_struct("s", vec![number("a"), number("b")], false), number("c")]);
        for format in [Format::Parquet, Format::Arrow, Format::Jsonl] {
            let mut writer =
                PartWriter::new(Vec::new(), &stored.schema(), Encoding { format, ..Encoding::default() }).unwrap();
            writer.write(std::slice::from_ref(&stored)).unwrap();
            let part = std::io::Cursor::new(writer.finish().unwrap());
            let read = read_fields(part, format, wanted.clone()).unwrap().next().unwrap().unwrap();
            let inner = read["s"].as_struct();
            assert_eq!(&inner["a"], &stored["s"].as_struct()["a"], "{format:?}");
            assert!(inner["b"].is_null(0) && read["c"].is_null(0), "{format:?}");
        }
    }
}
