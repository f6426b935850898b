//! A column that is being filled: plain buffers, which can roll back to the last good record.
//!
//! A column holds only the values that are there, each with the row that it belongs to. A field that
//! a record lacks costs nothing, however many leaves it has; nulls are made when a batch is.

use std::{hint::select_unpredictable, mem, sync::Arc};

use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, ListArray, MapArray, PrimitiveArray, RecordBatch,
    RecordBatchOptions, StringArray, StructArray, cast::AsArray, types::*,
};
use arrow_buffer::{ArrowNativeType, BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, FieldRef, Fields, SchemaRef};
use xsdgen_plan::Source;
use xsdgen_read::{Record, Value, walk::Track, xml::ShortValue};

use crate::blank;

/// The size to aim at for each batch of something that is too large to hold. Several wait to be written together.
pub const BATCH_BYTES: usize = 8 << 20;

/// The most bytes that are set aside for the next batch, as one huge record says nothing about it.
const MAX_ROOM: usize = BATCH_BYTES;

/// The most rows that a column without values keeps room of its own for.
const LONGEST_BLANK: usize = 1 << 14;

/// The values of one Arrow field. Its type must be one that a plan can give.
#[derive(Debug)]
pub struct Column {
    field: FieldRef,
    /// One for each value, by ascending rows.
    pub(crate) entries: Vec<Entry>,
    pub(crate) data: Data,
    /// Whether it is the list of a repeated child, which is filled an item at a time.
    pub(crate) repeated: bool,
    /// An array with no value. Most columns have none in most batches, and a slice of this costs least.
    blank: Option<ArrayRef>,
    /// The markup that the elements of a struct have had.
    pub(crate) track: Option<Box<Track>>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Entry {
    /// Which of the parent's values or items the value belongs to.
    row: u32,
    /// Where its bytes or its items end.
    end: i32,
}

impl Entry {
    #[inline(always)]
    pub(crate) fn at(row: u32) -> Self {
        Self { row, end: 0 }
    }
}

#[derive(Debug)]
#[repr(u8)]
pub(crate) enum Data {
    /// A place holder among a struct's fields, for one that has no column.
    Absent,
    /// Strings or binary values, back to back.
    Bytes(Vec<u8>),
    /// Every other kind of leaf but floats, widened.
    Integers(Vec<i128>),
    Floats(Vec<f64>),
    /// A list or a map. A null item has its place among the items, and no value there.
    List(Box<Column>),
    Struct(Vec<Column>),
}

impl Column {
    /// An empty column.
    pub fn new(field: &FieldRef) -> Self {
        Self::with_fields(field, &|fields| fields.iter().map(Self::new).collect())
    }

    /// An empty column, whose outermost struct gets its columns from `fields`.
    pub(crate) fn with_fields(field: &FieldRef, fields: &dyn Fn(&[FieldRef]) -> Vec<Self>) -> Self {
        let data = match field.data_type() {
            DataType::Null => Data::Absent,
            DataType::Utf8 | DataType::Binary => Data::Bytes(Vec::new()),
            DataType::Float64 => Data::Floats(Vec::new()),
            DataType::List(item) | DataType::Map(item, _) => Data::List(Box::new(Self::with_fields(item, fields))),
            DataType::Struct(inner) => Data::Struct(fields(inner)),
            _ => Data::Integers(Vec::new()),
        };
        Self { field: Arc::clone(field), entries: Vec::new(), data, repeated: false, blank: None, track: None }
    }

    /// Sets the string at `row`, which comes after any that is set.
    #[inline(always)]
    pub fn push_text(&mut self, row: u32, text: &str) {
        self.push_bytes(row, text.as_bytes());
    }

    #[inline(always)]
    fn push_bytes(&mut self, row: u32, value: &[u8]) {
        if let Data::Bytes(bytes) = &mut self.data {
            bytes.extend_from_slice(value);
            self.entries.push(Entry { row, end: bytes.len() as i32 });
        }
    }

    /// Sets the string at `row`, if this is a column of strings that need not grow for it, and says whether it has.
    #[inline(always)]
    pub fn push_short(&mut self, row: u32, text: ShortValue<'_>) -> bool {
        let Data::Bytes(bytes) = &mut self.data else { return false };
        let Some(end) = text.end_in(bytes) else { return false };
        text.append_to(bytes);
        self.entries.push(Entry { row, end: end as i32 });
        true
    }

    /// Sets the integer at `row`, or a list of that one, and says whether this is a column for it.
    #[inline(always)]
    pub fn push_integer(&mut self, row: u32, value: i128) -> bool {
        let (column, row) = if matches!(self.data, Data::List(_)) { self.next_item(row) } else { (self, row) };
        let Data::Integers(integers) = &mut column.data else { return false };
        integers.push(value);
        column.entries.push(Entry::at(row));
        true
    }

    /// Sets the value at `row`, which comes after any that is set. It must be of the column's type,
    /// but that a record in a column of strings becomes JSON.
    pub fn push(&mut self, row: u32, value: &Value) {
        match (&mut self.data, value) {
            (Data::Absent, _) | (_, Value::Null) => {}
            (_, Value::String(text)) => self.push_text(row, text),
            (_, Value::Bytes(bytes)) => self.push_bytes(row, bytes),
            (Data::Bytes(_), Value::Record(record)) => self.push_text(row, &record.to_json()),
            (Data::Struct(columns), Value::Record(record)) => {
                push_fields(columns, self.entries.len() as u32, record);
                self.entries.push(Entry::at(row));
            }
            (Data::List(_), Value::List(values)) => {
                self.open_list(row);
                for value in values {
                    let (items, place) = self.next_item(row);
                    items.push(place, value);
                }
            }
            (Data::List(_), Value::Map(entries)) => {
                self.open_list(row);
                entries.iter().for_each(|(key, value)| self.push_entry(row, key, value));
            }
            (Data::Floats(floats), &Value::Float(value)) => {
                floats.push(value);
                self.entries.push(Entry::at(row));
            }
            (Data::Integers(integers), value) => {
                integers.push(widen(value));
                self.entries.push(Entry::at(row));
            }
            (_, value) => unreachable!("{value:?} is not of the type of {}", self.field),
        }
    }

    fn push_entry(&mut self, row: u32, key: &str, value: &str) {
        let (pairs, place) = self.next_item(row);
        pairs.entries.push(Entry::at(place));
        if let Data::Struct(pair) = &mut pairs.data {
            pair[0].push_text(place, key);
            pair[1].push_text(place, value);
        }
    }

    /// Sets a struct at `row`, and gives the columns and the row in which to set its fields.
    #[inline(always)]
    pub fn next_struct(&mut self, row: u32) -> (&mut [Self], u32) {
        let Data::Struct(columns) = &mut self.data else { unreachable!("{} is no struct", self.field) };
        let place = self.entries.len() as u32;
        self.entries.push(Entry::at(row));
        (columns, place)
    }

    /// Makes the list at `row` empty instead of null.
    #[inline(always)]
    pub fn open_list(&mut self, row: u32) {
        if matches!(self.data, Data::List(_)) && self.entries.last().is_none_or(|last| last.row != row) {
            self.entries.push(Entry { row, end: self.end() as i32 });
        }
    }

    /// Adds a null item to the list at `row`, and gives the column and the row in which to set it.
    #[inline(always)]
    pub fn next_item(&mut self, row: u32) -> (&mut Self, u32) {
        let Data::List(items) = &mut self.data else { unreachable!("{} is no list", self.field) };
        let place = match &mut self.entries[..] {
            [.., last] if last.row == row => {
                last.end += 1;
                return (items, last.end as u32 - 1);
            }
            [.., last] => last.end,
            [] => 0,
        };
        self.entries.push(Entry { row, end: place + 1 });
        (items, place as u32)
    }

    /// The column of a list's items.
    #[inline(always)]
    pub(crate) fn items(&mut self) -> Option<&mut Self> {
        if let Data::List(items) = &mut self.data { Some(items) } else { None }
    }

    /// The number of its bytes or items.
    #[inline(always)]
    fn end(&self) -> usize {
        self.entries.last().map_or(0, |last| last.end as usize)
    }

    /// Takes back the values of `row` and of any later one.
    pub fn truncate(&mut self, row: u32) {
        let kept = self.entries.iter().rposition(|earlier| earlier.row < row).map_or(0, |last| last + 1);
        if kept == self.entries.len() {
            return;
        }
        self.entries.truncate(kept);
        let end = self.end();
        match &mut self.data {
            Data::Absent => {}
            Data::Bytes(bytes) => bytes.truncate(end),
            Data::Integers(values) => values.truncate(kept),
            Data::Floats(values) => values.truncate(kept),
            Data::List(items) => items.truncate(end as u32),
            Data::Struct(columns) => columns.iter_mut().for_each(|column| column.truncate(kept as u32)),
        }
    }

    /// An array of `len` rows, which leaves the column empty.
    pub fn finish(&mut self, len: usize) -> ArrayRef {
        let is_shared = blank::is_shared(self.field.data_type());
        if !self.entries.is_empty() || (len > LONGEST_BLANK && !is_shared) {
            return self.take(len);
        }
        let blank = self.blank.take().filter(|blank| blank.len() >= len).unwrap_or_else(|| {
            let (field, mut make) = (Arc::clone(&self.field), || self.take(len + len / 2));
            if is_shared { blank::shared(&field, len, make) } else { make() }
        });
        self.blank.insert(blank).slice(0, len)
    }

    /// About the memory that [`finish`](Self::finish) would add: what a row takes even where it has no value.
    pub fn dense_bytes(&self, len: usize) -> usize {
        match &self.data {
            _ if self.entries.is_empty() && blank::is_shared(self.field.data_type()) => 0,
            Data::Struct(columns) => len / 8 + columns.iter().map(|column| column.dense_bytes(len)).sum::<usize>(),
            Data::List(items) => 4 * len + items.dense_bytes(self.end()),
            _ => self.field.data_type().primitive_width().unwrap_or(4) * len,
        }
    }

    fn take(&mut self, len: usize) -> ArrayRef {
        // A field that may not be null has a gap only under a null parent, where any value does.
        let nulls =
            (self.field.is_nullable() && self.entries.len() < len).then(|| NullBuffer::new(bits(&self.entries, len)));
        let (rows, end) = (&self.entries, self.end());
        let array: ArrayRef = match (&mut self.data, self.field.data_type()) {
            (Data::Bytes(bytes), data_type) => {
                // The next batch is likely as large as this one.
                let room = Vec::with_capacity(MAX_ROOM.min(bytes.len() + bytes.len() / 8));
                let (offsets, values) = (offsets(rows, len), Buffer::from_vec(mem::replace(bytes, room)));
                match data_type {
                    DataType::Utf8 => Arc::new(StringArray::new(offsets, values, nulls)),
                    _ => Arc::new(BinaryArray::new(offsets, values, nulls)),
                }
            }
            (Data::Floats(values), _) => {
                Arc::new(PrimitiveArray::<Float64Type>::new(spread(values, rows, len, |v| v).into(), nulls))
            }
            (Data::Integers(values), data_type) => integers(values, rows, len, data_type, nulls),
            (Data::List(items), data_type) => {
                let values = items.finish(end);
                let (item, offsets) = (Arc::clone(&items.field), offsets(rows, len));
                match data_type {
                    DataType::Map(..) => {
                        Arc::new(MapArray::new(item, offsets, values.as_struct().clone(), nulls, false))
                    }
                    _ => Arc::new(ListArray::new(item, offsets, values, nulls)),
                }
            }
            (Data::Struct(columns), DataType::Struct(fields)) => {
                if rows.len() < len {
                    let inner = columns.iter_mut().flat_map(|column| &mut column.entries);
                    inner.for_each(|entry| entry.row = rows[entry.row as usize].row);
                }
                Arc::new(StructArray::new(Fields::clone(fields), finish_all(columns, len), nulls))
            }
            (_, data_type) => arrow_array::new_null_array(data_type, len),
        };
        self.entries.clear();
        array
    }
}

/// Sets `row` of `columns`, which are in the order of the record's fields.
pub(crate) fn push_fields(columns: &mut [Column], row: u32, record: &Record) {
    for (column, (field, value)) in columns.iter_mut().zip(record.declared()) {
        match field.source {
            Source::Extension => column.push(row, &record.extension().map_or(Value::Null, Value::String)),
            _ => column.push(row, value),
        }
    }
}

pub(crate) fn finish_all(columns: &mut [Column], len: usize) -> Vec<ArrayRef> {
    columns.iter_mut().filter(|column| !matches!(column.data, Data::Absent)).map(|column| column.finish(len)).collect()
}

/// The batch of `arrays`, which were made for `schema`.
pub fn batch(schema: &SchemaRef, arrays: Vec<ArrayRef>, len: usize) -> RecordBatch {
    let options = RecordBatchOptions::new().with_row_count(Some(len));
    RecordBatch::try_new_with_options(Arc::clone(schema), arrays, &options).expect("columns are made from their schema")
}

fn widen(value: &Value) -> i128 {
    match *value {
        Value::Boolean(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::UInt(value) => value.into(),
        Value::Decimal(value) => value.units,
        Value::Date(value) => Date32Type::from_naive_date(value).into(),
        Value::Timestamp(value) => value.timestamp_micros().into(),
        ref other => unreachable!("{other:?} is not an integer"),
    }
}

fn integers(
    values: &mut Vec<i128>,
    rows: &[Entry],
    len: usize,
    data_type: &DataType,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    // Each value was checked against the range of its type when it was read.
    macro_rules! narrow {
        ($arrow:ty) => {{
            let narrowed = spread(values, rows, len, |value| value as <$arrow as ArrowPrimitiveType>::Native);
            Arc::new(PrimitiveArray::<$arrow>::new(narrowed.into(), nulls).with_data_type(data_type.clone()))
        }};
    }
    match data_type {
        DataType::Boolean => {
            Arc::new(BooleanArray::new(spread(values, rows, len, |v| v as u8).iter().map(|&v| v == 1).collect(), nulls))
        }
        DataType::Int8 => narrow!(Int8Type),
        DataType::Int16 => narrow!(Int16Type),
        DataType::Int32 => narrow!(Int32Type),
        DataType::UInt8 => narrow!(UInt8Type),
        DataType::UInt16 => narrow!(UInt16Type),
        DataType::UInt32 => narrow!(UInt32Type),
        DataType::UInt64 => narrow!(UInt64Type),
        DataType::Date32 => narrow!(Date32Type),
        DataType::Timestamp(..) => narrow!(TimestampMicrosecondType),
        DataType::Decimal128(..) => narrow!(Decimal128Type),
        _ => narrow!(Int64Type),
    }
}

/// Drains `values` into their `rows` of `len`.
fn spread<T, N: ArrowNativeType>(values: &mut Vec<T>, rows: &[Entry], len: usize, convert: impl Fn(T) -> N) -> Vec<N> {
    let mut spread = vec![N::default(); len];
    rows.iter().zip(values.drain(..)).for_each(|(entry, value)| spread[entry.row as usize] = convert(value));
    spread
}

/// The offsets of `len` rows, where a row that is not in `rows` is empty.
fn offsets(rows: &[Entry], len: usize) -> OffsetBuffer<i32> {
    let mut start = 0;
    let lengths = rows.iter().map(|entry| (entry.end - mem::replace(&mut start, entry.end)).cast_unsigned());
    if rows.len() == len {
        return OffsetBuffer::from_lengths(lengths.map(|length| length as usize));
    }
    // In two passes, neither of which has a branch that the data could make unpredictable.
    let mut all = vec![0; len];
    rows.iter().zip(lengths).for_each(|(entry, length)| all[entry.row as usize] = length);
    OffsetBuffer::from_lengths(all.into_iter().map(|length| length as usize))
}

fn bits(rows: &[Entry], len: usize) -> BooleanBuffer {
    let (mut words, mut last, mut word) = (vec![0u64; len.div_ceil(64)], 0, 0);
    // The word stays in a register, as reading it back would make each row wait for the one before.
    for (at, bit) in rows.iter().map(|entry| (entry.row as usize / 64, 1 << (entry.row % 64))) {
        word = select_unpredictable(at == mem::replace(&mut last, at), word, 0) | bit;
        words[at] = u64::to_le(word);
    }
    BooleanBuffer::new(Buffer::from_vec(words), 0, len)
}
