//! The walker's sink for Arrow: one row of a struct's columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field as ArrowField, FieldRef};
use xsdgen_plan::{Content, Plan, Shape};
use xsdgen_read::leaf::admit_bytes;
use xsdgen_read::walk::{Child, Element, RecordTrack, Sink, Track, Tree, Turn, Walker};
use xsdgen_read::xml::{Cursor, ShortValue};
use xsdgen_read::{Decimal, Fault, Value};

use crate::column::{Column, Data, Entry, push_fields};

/// One row of `columns`, which has an entry for each field of its struct.
pub(crate) struct Row<'c> {
    columns: &'c mut [Column],
    row: u32,
    track: Option<&'c mut Option<Box<Track>>>,
}

/// Empty columns for the struct `id`, of whose fields `layout` has some, as `arrow`.
pub(crate) fn columns(plan: &Plan, id: usize, layout: &[xsdgen_plan::Column<'_>], arrow: &[FieldRef]) -> Vec<Column> {
    let absent = Arc::new(ArrowField::new("", DataType::Null, true));
    let mut all: Vec<_> = plan.structs[id].fields.iter().map(|_| Column::new(&absent)).collect();
    for (laid_out, field) in layout.iter().zip(arrow) {
        all[laid_out.index] = match (&laid_out.content, &laid_out.field.shape) {
            (Content::Struct(inner), &Shape::Struct(id)) => {
                Column::with_fields(field, &|arrow| columns(plan, id, inner, arrow))
            }
            _ => Column::new(field),
        };
        all[laid_out.index].repeated = laid_out.field.repeated;
    }
    all
}

/// Reads the record that `cursor` is still before into `row` of `columns`, if `track` can, and says whether it has.
#[inline(always)]
pub(crate) fn read_by_track(
    columns: &mut [Column],
    row: u32,
    walker: &Walker,
    cursor: &mut Cursor<'_>,
    track: &mut RecordTrack,
) -> bool {
    track.read(walker, cursor, &mut Row { columns, row, track: None })
}

/// Reads the element that has just started into `row` of `columns`, and says whether it is not null.
#[inline(always)]
pub(crate) fn read(
    columns: &mut [Column],
    row: u32,
    walker: &Walker,
    cursor: &mut Cursor<'_>,
    element: Element<'_>,
) -> Result<bool, Fault> {
    if !cursor.is_in_tag()
        && (cursor.xsi_type().is_some() || !element.field.alternatives.is_empty())
        && walker.owner(element).position(xsdgen_plan::Source::Extension).is_some()
    {
        return read_extended(columns, row, walker, cursor, element);
    }
    walker.read(cursor, element, &mut Row { columns, row, track: None })
}

/// The fields in `#extension` have no columns to go to, so the element is read whole first.
#[inline(never)]
fn read_extended(
    columns: &mut [Column],
    row: u32,
    walker: &Walker,
    cursor: &mut Cursor<'_>,
    element: Element<'_>,
) -> Result<bool, Fault> {
    let (record, is_set) = walker.dynamic(cursor, element)?;
    admit_bytes(cursor, record.extension().map_or(0, |json| json.len())).map_err(|why| cursor.fault("", why))?;
    push_fields(columns, row, &record);
    Ok(is_set)
}

#[inline(never)]
fn read_json(walker: &Walker, cursor: &mut Cursor<'_>, element: Element<'_>) -> Result<Option<String>, Fault> {
    let (record, is_set) = walker.dynamic(cursor, element)?;
    let json = record.to_json();
    admit_bytes(cursor, json.len()).map_err(|why| cursor.fault(&element.field.xml.local, why))?;
    Ok(is_set.then_some(json))
}

impl Row<'_> {
    /// The column and the row for the next occurrence of a field.
    #[inline(always)]
    fn place(&mut self, index: usize) -> (&mut Column, u32) {
        let column = &mut self.columns[index];
        if column.repeated { column.next_item(self.row) } else { (column, self.row) }
    }
}

/// The row for the fields of the next occurrence of the struct in `column`, or of the last, unless it has no columns.
#[inline(always)]
fn struct_in(column: &mut Column, row: u32, is_new: bool) -> Option<Row<'_>> {
    let (column, row) = match &column.data {
        Data::Struct(_) => (column, row),
        Data::List(items) if !matches!(items.data, Data::Struct(_)) => return None,
        Data::List(_) if is_new => column.next_item(row),
        _ => (column.items()?, 0),
    };
    // The struct is there before its fields are, so that a fault in one can take all of them back.
    if is_new {
        column.entries.push(Entry::at(row));
    }
    let Column { data: Data::Struct(columns), entries, track, .. } = column else { return None };
    Some(Row { columns, row: (entries.len() as u32).wrapping_sub(1), track: Some(track) })
}

impl Tree for Row<'_> {
    #[inline(always)]
    fn inner(&mut self, path: &[Turn]) -> Option<impl Sink> {
        let (mut columns, mut row) = (&mut *self.columns, self.row);
        for turn in path {
            Row { columns, row, .. } = struct_in(columns.get_mut(usize::from(turn.index))?, row, turn.is_new)?;
        }
        Some(Row { columns, row, track: None })
    }

    fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| column.truncate(self.row));
    }
}

impl Sink for Row<'_> {
    #[inline(always)]
    fn wants(&self, index: usize) -> bool {
        !matches!(self.columns[index].data, Data::Absent)
    }

    #[inline]
    fn put(&mut self, index: usize, value: Value) {
        let (column, row) = self.place(index);
        column.push(row, &value);
    }

    #[inline(always)]
    fn put_text(&mut self, index: usize, text: &str) {
        let (column, row) = self.place(index);
        column.push_text(row, text);
    }

    #[inline(always)]
    fn put_short(&mut self, index: usize, text: ShortValue<'_>) -> bool {
        self.columns.get_mut(index).is_some_and(|column| column.push_short(self.row, text))
    }

    #[inline(always)]
    fn put_integer(&mut self, index: usize, value: i128) -> bool {
        let (column, row) = self.place(index);
        column.push_integer(row, value)
    }

    #[inline(always)]
    fn put_decimal(&mut self, index: usize, value: Decimal) {
        self.put_integer(index, value.units);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&mut self, index: usize) -> Option<impl Sink> {
        struct_in(self.columns.get_mut(index)?, self.row, true)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn by_track(&mut self, child: Child<'_, '_>) -> bool {
        self.track.take().is_some_and(|track| track.get_or_insert_default().read(child, self))
    }

    fn take_back(&mut self, index: usize) {
        let column = &mut self.columns[index];
        match &mut column.data {
            Data::List(items) => items.entries.pop(),
            _ => column.entries.pop(),
        };
    }

    fn nested(
        &mut self,
        index: usize,
        walker: &Walker,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
    ) -> Result<bool, Fault> {
        let Some(Row { columns, row, .. }) = struct_in(&mut self.columns[index], self.row, true) else {
            let (column, row) = self.place(index);
            return Ok(read_json(walker, cursor, element)?.inspect(|json| column.push_text(row, json)).is_some());
        };
        let is_set = read(columns, row, walker, cursor, element)?;
        if !is_set {
            self.take_back(index);
        }
        Ok(is_set)
    }
}
