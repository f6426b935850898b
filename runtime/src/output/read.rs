//! Reads parts back.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, BooleanArray, RecordBatch, RecordBatchReader, StructArray};
use arrow_buffer::BooleanBuffer;
use arrow_ipc::reader::FileReader;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use arrow_select::filter::filter_record_batch;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::{Codec, Format, PartWriter};

/// The values of the last of `path`, in which each field but the first is in the struct before it.
pub(crate) fn read_column(
    part: File,
    format: Format,
    path: Vec<FieldRef>,
) -> io::Result<impl Iterator<Item = io::Result<ArrayRef>>> {
    Ok(open(part, format, &path)?.map(move |batch| {
        let record: ArrayRef = Arc::new(StructArray::from(batch.map_err(io::Error::other)?));
        let child = |parent: ArrayRef, field: &FieldRef| parent.as_struct_opt()?.column_by_name(field.name()).cloned();
        path.iter().try_fold(record, child).ok_or_else(|| io::Error::other("it lacks a column of its table"))
    }))
}

/// Reads little more than the column at `path`.
fn open(part: File, format: Format, path: &[FieldRef]) -> io::Result<Box<dyn RecordBatchReader>> {
    Ok(match format {
        Format::Parquet => {
            let builder = ParquetRecordBatchReaderBuilder::try_new(part)?;
            let columns = builder.parquet_schema();
            let is_below = |&leaf: &usize| {
                columns.column(leaf).path().parts().iter().zip(path).all(|(name, field)| name == field.name())
            };
            let leaves = ProjectionMask::leaves(columns, (0..columns.num_columns()).filter(is_below));
            Box::new(builder.with_projection(leaves).build()?)
        }
        Format::Arrow => Box::new(FileReader::try_new_buffered(part, None).map_err(io::Error::other)?),
        Format::Jsonl => {
            let wrap = |inner: FieldRef, outer: FieldRef| {
                Arc::new(outer.as_ref().clone().with_data_type(DataType::Struct([inner].into())))
            };
            let schema = Schema::new(Vec::from_iter(path.iter().rev().cloned().reduce(wrap)));
            Box::new(
                arrow_json::ReaderBuilder::new(schema.into()).build(BufReader::new(part)).map_err(io::Error::other)?,
            )
        }
    })
}

/// Makes `copy` a durable part with the rows of `part` that `keep` has set.
pub(crate) fn copy_rows(
    mut part: File,
    mut copy: File,
    keep: &BooleanBuffer,
    (schema, format, codec): (&SchemaRef, Format, Codec),
) -> io::Result<()> {
    if keep.count_set_bits() == keep.len() {
        io::copy(&mut part, &mut copy)?;
        return copy.sync_data();
    }
    if format == Format::Jsonl {
        let mut lines = BufWriter::new(copy);
        for (line, _) in BufReader::new(part).lines().zip(keep).filter(|(line, keep)| *keep || line.is_err()) {
            writeln!(lines, "{}", line?)?;
        }
        return lines.into_inner()?.sync_data();
    }
    let (mut writer, mut start) = (PartWriter::new(copy, schema, format, codec)?, 0);
    for batch in open(part, format, &[])? {
        let batch = batch.map_err(io::Error::other)?;
        if start + batch.num_rows() > keep.len() {
            return Err(io::Error::other("it has more rows than the ledger says"));
        }
        let rows = BooleanArray::new(keep.slice(start, batch.num_rows()), None);
        start += batch.num_rows();
        let kept = filter_record_batch(&batch, &rows).and_then(|kept: RecordBatch| super::rename_batch(&kept, schema));
        writer.write(&[kept.map_err(io::Error::other)?])?;
    }
    writer.finish()
}
