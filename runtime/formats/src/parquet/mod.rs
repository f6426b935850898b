//! Parquet parts.
//!
//! The `parquet` crate writes the format: schema, page headers and footer. The pages' contents are
//! made here, because its encoder walks every level of every leaf for each row, and a table made
//! from an XSD has hundreds of leaves that most rows lack.

mod chunk;
mod dictionary;
mod footer;
mod hybrid;
mod leaf;
mod levels;
mod names;
mod pool;
mod shred;
pub(crate) mod snappy;
mod values;

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowSchemaConverter, ArrowWriter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::SortOrder;
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescriptor;

use self::{footer::Amended, shred::Columns};
use crate::choices::Codec;

/// A row group is closed at this encoded size, or at [`ROW_GROUP_ROWS`].
const ROW_GROUP_BYTES: usize = 32 << 20;
const ROW_GROUP_ROWS: usize = 1 << 20;

/// Writes one Parquet file.
pub struct Writer<W: Write>(Encoder<W>);

enum Encoder<W: Write> {
    Direct(Direct<W>),
    /// For a transform's table with a type that no plan gives.
    General(ArrowWriter<Amended<W>>),
}

impl<W: Write + Send> Writer<W> {
    /// Starts a file of `schema`.
    pub fn new(sink: W, schema: SchemaRef, codec: Codec) -> io::Result<Self> {
        let descriptor = ArrowSchemaConverter::new().convert(&names::standard(&schema))?;
        let (sink, mut properties) = (Amended::new(sink, descriptor.num_columns()), properties(codec, &descriptor));
        let encoder = match Columns::new(schema.fields(), &descriptor, codec) {
            Some(columns) => {
                add_encoded_arrow_schema_to_metadata(&schema, &mut properties);
                let file = SerializedFileWriter::new(sink, descriptor.root_schema_ptr(), Arc::new(properties))?;
                Encoder::Direct(Direct { file, columns, rows: 0, held: 0 })
            }
            None => {
                let options = ArrowWriterOptions::new().with_properties(properties).with_parquet_schema(descriptor);
                Encoder::General(ArrowWriter::try_new_with_options(sink, schema, options)?)
            }
        };
        Ok(Self(encoder))
    }

    /// Adds rows, with the columns shared out over the current pool.
    pub fn write(&mut self, batches: &[RecordBatch]) -> io::Result<()> {
        let write = |batch| match &mut self.0 {
            Encoder::Direct(writer) => writer.write(batch),
            Encoder::General(writer) => writer.write(batch),
        };
        batches.iter().try_for_each(write).map_err(unwrap_io)
    }

    /// The bytes written, and an estimate of those still held.
    pub(super) fn bytes(&self) -> u64 {
        match &self.0 {
            Encoder::Direct(writer) => (writer.file.bytes_written() + writer.held) as u64,
            Encoder::General(writer) => (writer.bytes_written() + writer.in_progress_size()) as u64,
        }
    }

    pub(super) fn held(&self) -> usize {
        match &self.0 {
            Encoder::Direct(writer) => writer.held,
            Encoder::General(writer) => writer.memory_size(),
        }
    }

    /// Writes the open row group.
    pub(super) fn release(&mut self) -> io::Result<()> {
        let sink = match &mut self.0 {
            Encoder::Direct(writer) => writer.flush().map(|()| writer.file.inner_mut()),
            Encoder::General(writer) => writer.flush().map(|()| writer.inner_mut()),
        };
        sink.map_err(unwrap_io)?.flush()
    }

    /// Hands every byte to the sink, and gives that back.
    pub fn finish(self) -> io::Result<W> {
        let sink = match self.0 {
            Encoder::Direct(writer) => writer.finish(),
            Encoder::General(mut writer) => writer.flush().and_then(|()| {
                writer.inner_mut().hold();
                writer.into_inner()
            }),
        };
        sink.map_err(unwrap_io)?.finish()
    }
}

fn properties(codec: Codec, descriptor: &SchemaDescriptor) -> WriterProperties {
    let floats = descriptor.columns().iter().filter(|leaf| leaf.sort_order() == SortOrder::TOTAL_ORDER);
    floats
        .fold(WriterProperties::builder(), |properties, leaf| {
            properties.set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::None)
        })
        .set_compression(chunk::compression(codec))
        .set_max_row_group_bytes(Some(ROW_GROUP_BYTES))
        .set_max_row_group_row_count(Some(ROW_GROUP_ROWS))
        .build()
}

/// A full disk is to be reported as that, and not as a fault of Parquet.
fn unwrap_io(error: ParquetError) -> io::Error {
    let ParquetError::External(cause) = error else { return io::Error::other(error) };
    cause.downcast().map_or_else(io::Error::other, |cause| *cause)
}

/// Writes pages of its own making.
struct Direct<W: Write> {
    file: SerializedFileWriter<Amended<W>>,
    columns: Columns,
    /// The rows and the encoded bytes of the row group that is not yet written.
    rows: usize,
    held: usize,
}

impl<W: Write + Send> Direct<W> {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.columns.write(batch)?;
        self.rows += batch.num_rows();
        self.held = self.columns.leaves().iter().map(|leaf| leaf.bytes()).sum();
        if self.held >= ROW_GROUP_BYTES || self.rows >= ROW_GROUP_ROWS { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let mut group = self.file.next_row_group()?;
        // The disk starts on the first leaves while the next are closed, as at the end of a file the load waits for it.
        pool::in_order(self.columns.leaves(), |leaf| leaf.close(), |leaf| leaf.append_to(&mut group, self.rows))?;
        group.close()?;
        (self.rows, self.held) = (0, 0);
        Ok(())
    }

    fn finish(mut self) -> Result<Amended<W>> {
        self.flush()?;
        self.file.inner_mut().hold();
        self.file.into_inner()
    }
}

#[cfg(test)]
mod tests;
