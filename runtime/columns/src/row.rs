//! The walker's sink for Arrow: one row of a struct's columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field as ArrowField, FieldRef};
use xsdgen_plan::{Content, Plan, Shape};
use xsdgen_read::{
    Fault, Value,
    walk::{Element, Sink, Walker, text::admit_bytes},
    xml::{Cursor, Plain},
};

use crate::column::{Column, Data, push_fields};

/// One row of `columns`, which has an entry for each field of its struct.
pub(crate) struct Row<'c> {
    columns: &'c mut [Column],
    row: u32,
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
    walker.read(cursor, element, &mut Row { columns, row })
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

    /// The row for the fields of the next occurrence of a struct, unless it has no columns.
    #[inline(always)]
    fn struct_at(&mut self, index: usize) -> Option<Row<'_>> {
        let column = self.columns.get_mut(index)?;
        let (column, row) = match &column.data {
            Data::Struct(_) => (column, self.row),
            Data::List(items) if matches!(items.data, Data::Struct(_)) => column.next_item(self.row),
            _ => return None,
        };
        // The struct is there before its fields are, so that a fault in one can take all of them back.
        let (columns, row) = column.next_struct(row);
        Some(Row { columns, row })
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
    fn put_plain(&mut self, index: usize, plain: Plain<'_>) -> bool {
        let (column, row) = match &mut self.columns[index] {
            column if matches!(column.data, Data::Bytes(_)) => (column, self.row),
            _ => self.place(index),
        };
        column.push_with(
            row,
            #[inline(always)]
            |bytes| plain.append_to(bytes),
        )
    }

    #[inline(always)]
    fn put_integer(&mut self, index: usize, value: i128) -> bool {
        let (column, row) = self.place(index);
        column.push_integer(row, value)
    }

    #[inline(always)]
    fn enter(&mut self, index: usize) -> Option<impl Sink> {
        self.struct_at(index)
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
        let Some(Row { columns, row }) = self.struct_at(index) else {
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
