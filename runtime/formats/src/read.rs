//! Reads parts back.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BooleanArray, RecordBatch, RecordBatchReader, StructArray};
use arrow_buffer::BooleanBuffer;
use arrow_ipc::reader::FileReader;
use arrow_schema::{DataType, FieldRef, Fields, Schema, SchemaRef};
use arrow_select::filter::filter_record_batch;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::file::reader::{ChunkReader, Length};

use crate::{Encoding, Format, PartWriter, narrow};

/// The most bytes, before compression, and the most rows in a batch that is read from Parquet.
const BATCH_BYTES: i64 = 16 << 20;
const BATCH_ROWS: i64 = 1024;

/// The bytes of a part.
pub trait Stored: Read + Seek + Send + 'static {}

impl<R: Read + Seek + Send + 'static> Stored for R {}

/// A part of any type. The readers of the three formats are large, and so are compiled for this type alone.
type AnyPart = Box<dyn Stored>;

/// What is read from a part, a batch at a time.
type Stream<T> = Box<dyn Iterator<Item = io::Result<T>> + Send>;

/// The values of the last of `path`, in which each field but the first is in the struct before it.
pub fn read_column(part: impl Stored, format: Format, path: Vec<FieldRef>) -> io::Result<Stream<ArrayRef>> {
    let wrap = |inner: FieldRef, outer: FieldRef| {
        Arc::new(outer.as_ref().clone().with_data_type(DataType::Struct([inner].into())))
    };
    let fields = Fields::from_iter(path.iter().rev().cloned().reduce(wrap));
    Ok(Box::new(read_fields(part, format, fields)?.map(move |batch| {
        let record: ArrayRef = Arc::new(StructArray::from(batch?));
        Ok(path.iter().fold(record, |parent, _| parent.as_struct().column(0).clone()))
    })))
}

/// The batches of a part with just `fields`, which are those of its table less any at any depth.
pub fn read_fields(part: impl Stored, format: Format, fields: Fields) -> io::Result<Stream<RecordBatch>> {
    let (_, batches) = open(Box::new(part), format, Some(&fields))?;
    Ok(Box::new(batches.map(move |batch| batch.and_then(|it| narrow::batch(it, &fields)).map_err(io::Error::other))))
}

/// The same for a reader that takes any type. JSON Lines then gives as strings the values that are not JSON's own.
pub fn read_values(part: impl Stored, format: Format, fields: Fields) -> io::Result<Stream<RecordBatch>> {
    fn as_written(field: &FieldRef) -> FieldRef {
        let data_type = match field.data_type() {
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(as_written).collect()),
            DataType::List(item) => DataType::List(as_written(item)),
            same @ (DataType::Map(..) | DataType::Boolean) => same.clone(),
            same if same.is_integer() => same.clone(),
            _ => DataType::Utf8,
        };
        Arc::new(field.as_ref().clone().with_data_type(data_type))
    }
    read_fields(part, format, if format == Format::Jsonl { fields.iter().map(as_written).collect() } else { fields })
}

/// How many rows a part has. Of Parquet, only the footer is read.
pub fn count_rows(part: impl Stored, format: Format) -> io::Result<u64> {
    match format {
        Format::Parquet | Format::Delta => rows_in_footer(Box::new(part)),
        Format::Arrow | Format::Jsonl => read_through(part, format),
    }
}

fn rows_in_footer(part: AnyPart) -> io::Result<u64> {
    let builder = ParquetRecordBatchReaderBuilder::try_new(Shared::new(part)?)?;
    Ok(builder.metadata().file_metadata().num_rows().unsigned_abs())
}

/// Decodes every value of a part, and gives the number of its rows.
pub fn read_through(part: impl Stored, format: Format) -> io::Result<u64> {
    let (_, batches) = open(Box::new(part), format, None)?;
    batches.map(|batch| Ok(batch.map_err(io::Error::other)?.num_rows() as u64)).sum()
}

/// How many rows of a Parquet part take about [`BATCH_BYTES`], where they are largest.
pub(crate) fn batch_rows(part: &ParquetMetaData) -> usize {
    let rows = |group: &RowGroupMetaData| group.num_rows().saturating_mul(BATCH_BYTES) / group.total_byte_size().max(1);
    part.row_groups().iter().map(rows).min().unwrap_or(1).clamp(1, BATCH_ROWS) as usize
}

/// Gives the schema of a part, and its batches. They have at least `fields`, or every column if that is `None`.
///
/// JSON Lines stores no schema, so its batches have just `fields`, and no column if that is `None`.
fn open(
    part: AnyPart,
    format: Format,
    fields: Option<&Fields>,
) -> io::Result<(SchemaRef, Box<dyn RecordBatchReader + Send>)> {
    Ok(match format {
        Format::Parquet | Format::Delta => {
            let builder = ParquetRecordBatchReaderBuilder::try_new(Shared::new(part)?)?;
            // Only the builder's schema has the metadata.
            let (schema, rows) = (builder.schema().clone(), batch_rows(builder.metadata()));
            let leaves = fields.map_or(ProjectionMask::all(), |fields| {
                ProjectionMask::leaves(builder.parquet_schema(), narrow::leaves(schema.fields(), fields))
            });
            (schema, Box::new(builder.with_projection(leaves).with_batch_size(rows).build()?))
        }
        Format::Arrow => {
            let reader = FileReader::try_new_buffered(part, None).map_err(io::Error::other)?;
            (reader.schema(), Box::new(reader))
        }
        Format::Jsonl => {
            let schema = Arc::new(Schema::new(fields.map(narrow::optional).unwrap_or_default()));
            let builder = arrow_json::ReaderBuilder::new(schema.clone()).with_coerce_primitive(true);
            (schema, Box::new(builder.build(BufReader::new(part)).map_err(io::Error::other)?))
        }
    })
}

/// Writes to `copy` the rows of `part` that `keep` has set, with the part's own schema.
pub fn copy_rows<W: Write + Send>(
    mut part: impl Stored,
    mut copy: W,
    keep: &BooleanBuffer,
    encoding: Encoding,
) -> io::Result<W> {
    if keep.count_set_bits() == keep.len() {
        io::copy(&mut BufReader::with_capacity(1 << 18, &mut part), &mut copy)?;
        return Ok(copy);
    }
    if encoding.format == Format::Jsonl {
        let mut lines = BufWriter::new(copy);
        for (line, _) in BufReader::new(part).lines().zip(keep).filter(|(line, keep)| *keep || line.is_err()) {
            writeln!(lines, "{}", line?)?;
        }
        return Ok(lines.into_inner()?);
    }
    let (schema, batches) = open(Box::new(part), encoding.format, None)?;
    let (mut writer, mut start) = (PartWriter::new(copy, &schema, encoding)?, 0);
    for batch in batches {
        let batch = batch.map_err(io::Error::other)?;
        if start + batch.num_rows() > keep.len() {
            return Err(io::Error::other("it has more rows than the ledger says"));
        }
        let rows = BooleanArray::new(keep.slice(start, batch.num_rows()), None);
        start += batch.num_rows();
        writer.write(&[filter_record_batch(&batch, &rows).map_err(io::Error::other)?])?;
    }
    writer.finish()
}

/// A part as Parquet's reader wants it: any number of readers, each with a place of its own.
struct Shared {
    part: Arc<Mutex<AnyPart>>,
    len: u64,
    at: u64,
}

impl Shared {
    fn new(mut part: AnyPart) -> io::Result<Self> {
        Ok(Self { len: part.seek(SeekFrom::End(0))?, part: Arc::new(Mutex::new(part)), at: 0 })
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut part = self.part.lock().unwrap_or_else(PoisonError::into_inner);
        part.seek(SeekFrom::Start(self.at))?;
        part.read(buffer).inspect(|&read| self.at += read as u64)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, at: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(Self { part: Arc::clone(&self.part), len: self.len, at }))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
