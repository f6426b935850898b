//! What the direct writer writes, the `parquet` crate's reader must give back.

use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Decimal128Array, ListArray, MapArray, PrimitiveArray, StringArray,
    StructArray, types::*,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, Fields, Schema, TimeUnit};
use bytes::Bytes;
use fastrand::Rng;
use parquet::{arrow::arrow_reader::ParquetRecordBatchReaderBuilder, basic::ColumnOrder, file::statistics::Statistics};

use super::*;

fn random_field(rng: &mut Rng, name: &str, depth: usize) -> Field {
    let data_type = match rng.usize(if depth == 0 { 5..18 } else { 0..18 }) {
        0 | 1 => DataType::List(Arc::new(random_field(rng, "element", depth - 1))),
        2 | 3 => DataType::Struct(random_fields(rng, depth - 1)),
        4 => {
            let pair = vec![Field::new("key", DataType::Utf8, false), random_field(rng, "value", depth - 1)];
            DataType::Map(Arc::new(Field::new_struct("key_value", pair, false)), false)
        }
        5..=7 => DataType::Utf8,
        8 => DataType::Binary,
        9 => DataType::Boolean,
        10 => DataType::Float64,
        11 => DataType::Int8,
        12 => DataType::UInt32,
        13 => DataType::UInt64,
        14 => DataType::Date32,
        15 => DataType::Timestamp(TimeUnit::Microsecond, None),
        _ => DataType::Decimal128([5, 15, 25, 38][rng.usize(..4)], 2),
    };
    Field::new(name, data_type, rng.usize(..4) > 0)
}

fn random_fields(rng: &mut Rng, depth: usize) -> Fields {
    (0..rng.usize(1..6)).map(|at| random_field(rng, &format!("f{at}"), depth)).collect()
}

/// Values are there under a null parent too, as Arrow allows.
fn random_array(rng: &mut Rng, field: &Field, len: usize) -> ArrayRef {
    let share = [0.0, 0.02, 0.5, 0.98, 1.0][rng.usize(..5)];
    let nulls = field.is_nullable().then(|| (0..len).map(|_| rng.f64() < share).collect::<NullBuffer>());
    let spread = [1, 3, 300, u64::MAX][rng.usize(..4)];
    let numbers: Vec<u64> = (0..len).map(|_| rng.u64(..spread)).collect();
    let offsets = OffsetBuffer::<i32>::from_lengths(numbers.iter().map(|&n| (n + 1) as usize % 4));
    macro_rules! primitive {
        ($arrow:ty) => {
            Arc::new(PrimitiveArray::<$arrow>::new(numbers.iter().map(|&n| n as _).collect(), nulls))
        };
    }
    match field.data_type() {
        DataType::List(item) => {
            let items = random_array(rng, item, offsets[len] as usize);
            Arc::new(ListArray::new(item.clone(), offsets, items, nulls))
        }
        DataType::Map(entry, _) => {
            let entries = random_array(rng, entry, offsets[len] as usize).to_data().into();
            Arc::new(MapArray::new(entry.clone(), offsets, entries, nulls, false))
        }
        DataType::Struct(fields) => {
            let arrays = fields.iter().map(|field| random_array(rng, field, len)).collect();
            Arc::new(StructArray::new(fields.clone(), arrays, nulls))
        }
        DataType::Utf8 | DataType::Binary => {
            let texts = StringArray::from_iter_values(numbers.iter().map(|n| format!("é{n}").repeat(*n as usize % 3)));
            let (offsets, values, _) = texts.into_parts();
            match field.data_type() {
                DataType::Utf8 => Arc::new(StringArray::new(offsets, values, nulls)),
                _ => Arc::new(BinaryArray::new(offsets, values, nulls)),
            }
        }
        DataType::Boolean => Arc::new(BooleanArray::new(numbers.iter().map(|n| n % 2 == 1).collect(), nulls)),
        DataType::Float64 => primitive!(Float64Type),
        DataType::Int8 => primitive!(Int8Type),
        DataType::UInt32 => primitive!(UInt32Type),
        DataType::UInt64 => primitive!(UInt64Type),
        DataType::Date32 => primitive!(Date32Type),
        DataType::Timestamp(..) => primitive!(TimestampMicrosecondType),
        decimal => {
            let units = numbers.iter().map(|&n| i128::from(n % 1000) - 500).collect();
            Arc::new(Decimal128Array::new(units, nulls).with_data_type(decimal.clone()))
        }
    }
}

/// Writes `batches`, with a row group closed after the first, and checks that they read back.
fn round_trip(batches: &[RecordBatch], codec: Codec) -> Bytes {
    let mut writer = Writer::new(Vec::new(), batches[0].schema(), codec).unwrap();
    for (at, batch) in batches.iter().enumerate() {
        assert!(matches!(writer.0, Encoder::Direct(_)), "{:?} is a plan's schema", batch.schema());
        writer.write(std::slice::from_ref(batch)).unwrap();
        if at == 0 {
            writer.release().unwrap();
            assert_eq!(writer.held(), 0);
        }
    }
    let file = Bytes::from(writer.finish().unwrap());
    let rows = batches.iter().map(RecordBatch::num_rows).sum();
    let mut reader =
        ParquetRecordBatchReaderBuilder::try_new(file.clone()).unwrap().with_batch_size(rows).build().unwrap();
    let (read, mut at) = (reader.next().unwrap().unwrap(), 0);
    for batch in batches {
        assert_eq!(read.slice(at, batch.num_rows()), *batch);
        at += batch.num_rows();
    }
    assert_eq!(read.num_rows(), rows);
    file
}

#[test]
fn random_tables_read_back() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let schema = Arc::new(Schema::new(random_fields(rng, 4)));
        let batches = [1, 90, 9, 200].map(|len| {
            let arrays = schema.fields().iter().map(|field| random_array(rng, field, len + 3)).collect();
            RecordBatch::try_new(schema.clone(), arrays).unwrap().slice(2, len)
        });
        round_trip(&batches, [Codec::Snappy, Codec::None, Codec::Lz4, Codec::Gzip][seed as usize % 4]);
    }
}

#[test]
fn a_column_that_outgrows_its_dictionary_reads_back() {
    let batches: Vec<_> = (0..5)
        .map(|batch| {
            let ids = || batch * 30_000..(batch + 1) * 30_000;
            let long: ArrayRef = Arc::new(StringArray::from_iter_values(ids().map(|id| format!("{id:040}"))));
            let short: ArrayRef = Arc::new(PrimitiveArray::<Int32Type>::from_iter_values(ids()));
            RecordBatch::try_from_iter([("long", long), ("short", short)]).unwrap()
        })
        .collect();
    round_trip(&batches, Codec::Snappy);
}

#[test]
fn a_number_is_in_its_dictionary_once_however_it_is_spaced() {
    for spacing in [1, -1, 16, 17, 1 << 40] {
        let numbers = (0..5000).chain((0..5000).rev()).map(|n| n * spacing);
        let column: ArrayRef = Arc::new(PrimitiveArray::<Int64Type>::from_iter_values(numbers));
        let file = round_trip(&[RecordBatch::try_from_iter([("n", column)]).unwrap()], Codec::None);
        let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        let chunk = reader.metadata().row_group(0).column(0);
        let with_header = chunk.data_page_offset() - chunk.dictionary_page_offset().unwrap();
        assert!((8 * 5000..8 * 5004).contains(&with_header), "{spacing}: {with_header}");
    }
}

#[test]
fn bounds_are_in_the_order_of_the_logical_type() {
    let unsigned: ArrayRef = Arc::new(PrimitiveArray::<UInt32Type>::from(vec![Some(u32::MAX), None, Some(1)]));
    let short: ArrayRef = Arc::new(StringArray::from(vec!["é", "a", "z"]));
    let long: ArrayRef = Arc::new(StringArray::from(vec!["a".to_owned(), "z".repeat(65), "b".to_owned()]));
    let batch = RecordBatch::try_from_iter([("unsigned", unsigned), ("short", short), ("long", long)]).unwrap();
    let reader = ParquetRecordBatchReaderBuilder::try_new(round_trip(&[batch], Codec::None)).unwrap();
    let columns = reader.metadata().row_group(0).columns();
    let bounds = |at: usize| columns[at].statistics().map(|it| (it.min_bytes_opt(), it.max_bytes_opt())).unwrap();
    assert_eq!(bounds(0), (Some(&[1, 0, 0, 0][..]), Some(&[255; 4][..])));
    assert_eq!(columns[0].statistics().and_then(Statistics::null_count_opt), Some(1));
    assert_eq!(bounds(1), (Some(&b"a"[..]), Some("é".as_bytes())));
    assert_eq!(bounds(2), (None, None));
}

#[test]
fn a_type_that_no_plan_gives_is_left_to_the_general_writer() {
    let ratios: ArrayRef = Arc::new(PrimitiveArray::<Float32Type>::from(vec![Some(0.5), None]));
    let batch = RecordBatch::try_from_iter([("ratio", ratios)]).unwrap();
    let mut writer = Writer::new(Vec::new(), batch.schema(), Codec::Snappy).unwrap();
    writer.write(std::slice::from_ref(&batch)).unwrap();
    let reader = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(writer.finish().unwrap())).unwrap();
    assert_eq!(reader.build().unwrap().next().unwrap().unwrap(), batch);
}

#[test]
fn string_bounds_hold_in_the_dictionary_and_past_it() {
    let mut rng = Rng::with_seed(1);
    // The last is more than a dictionary holds.
    for distinct in [10, 5_000, 10_000_000] {
        let mut values = || Vec::from_iter((0..30_000).map(|_| format!("{:020}", rng.u32(..distinct))));
        let mut columns = [values(), values(), values(), values()];
        columns[3].push("late".to_owned());
        let batch = |values| RecordBatch::try_from_iter([("s", Arc::new(StringArray::from(values)) as ArrayRef)]);
        let file = round_trip(&columns.clone().map(|values| batch(values).unwrap()), Codec::None);
        let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        assert_eq!(reader.metadata().num_row_groups(), 2);
        for (group, columns) in reader.metadata().row_groups().iter().zip([&columns[..1], &columns[1..]]) {
            let values = || columns.iter().flatten().map(String::as_bytes);
            let statistics = group.column(0).statistics().unwrap();
            assert_eq!((statistics.min_bytes_opt(), statistics.max_bytes_opt()), (values().min(), values().max()));
        }
    }
}

#[test]
fn a_dictionary_that_fills_late_leaves_earlier_values_as_indices() {
    let batch =
        |texts: Vec<String>| RecordBatch::try_from_iter([("s", Arc::new(StringArray::from(texts)) as ArrayRef)]);
    let mut batches = vec![batch(vec!["x".repeat(10_000); 100]).unwrap(); 21];
    batches.push(batch((0..20).map(|n| format!("{n:060000}")).collect()).unwrap());
    let file = round_trip(&batches, Codec::None);
    assert!(file.len() < 3 << 20, "20 MB of equal texts were spelt out: {} bytes", file.len());
}

#[test]
fn both_writers_give_standard_names_and_an_order_that_old_readers_know() {
    let pair = vec![Field::new("keys", DataType::Utf8, false), Field::new("values", DataType::Float64, true)];
    let map = DataType::Map(Arc::new(Field::new_struct("entries", pair, false)), false);
    for float in [DataType::Float64, DataType::Float32] {
        let fields = vec![Field::new("l", DataType::new_list(float, true), true), Field::new("m", map.clone(), true)];
        let schema = Arc::new(Schema::new(fields));
        let arrays = schema.fields().iter().map(|field| arrow_array::new_null_array(field.data_type(), 1)).collect();
        let mut writer = Writer::new(Vec::new(), schema.clone(), Codec::Snappy).unwrap();
        writer.write(&[RecordBatch::try_new(schema, arrays).unwrap()]).unwrap();
        let reader = ParquetRecordBatchReaderBuilder::try_new(Bytes::from(writer.finish().unwrap())).unwrap();
        let paths: Vec<_> = reader.parquet_schema().columns().iter().map(|leaf| leaf.path().string()).collect();
        assert_eq!(paths, ["l.list.element", "m.key_value.key", "m.key_value.value"]);
        let orders = reader.metadata().file_metadata().column_orders().unwrap();
        assert!(orders.iter().all(|order| matches!(order, ColumnOrder::TYPE_DEFINED_ORDER(_))), "{orders:?}");
        assert_eq!(reader.build().unwrap().next().unwrap().unwrap().num_rows(), 1);
    }
}
