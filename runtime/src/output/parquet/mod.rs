//! Parquet parts.

use std::fs::File;
use std::io;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::Codec;

/// The encoded size at which a row group is closed.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(super) struct Writer(ArrowWriter<File>);

impl Writer {
    pub(super) fn new(file: File, schema: SchemaRef, codec: Codec) -> io::Result<Self> {
        let compression = match codec {
            Codec::Snappy => Compression::SNAPPY,
            Codec::Gzip => Compression::GZIP(Default::default()),
            Codec::Lz4 => Compression::LZ4_RAW,
            Codec::Zstd => Compression::ZSTD(Default::default()),
            Codec::None => Compression::UNCOMPRESSED,
        };
        let properties = WriterProperties::builder().set_compression(compression).build();
        Ok(Self(ArrowWriter::try_new(file, schema, Some(properties))?))
    }

    pub(super) fn write(&mut self, batches: &[RecordBatch]) -> io::Result<()> {
        batches.iter().try_for_each(|batch| self.0.write(batch))?;
        if self.0.in_progress_size() >= ROW_GROUP_BYTES {
            self.0.flush()?;
        }
        Ok(())
    }

    /// The bytes written, and an estimate of those still held.
    pub(super) fn bytes(&self) -> u64 {
        (self.0.bytes_written() + self.0.in_progress_size()) as u64
    }

    /// Hands every byte to the file. The caller syncs it.
    pub(super) fn finish(self) -> io::Result<()> {
        self.0.close()?;
        Ok(())
    }
}
