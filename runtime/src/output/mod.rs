//! Record batches to files, in each format.

mod file;
mod jsonl;
mod names;
mod parquet;
mod read;

use std::fs::File;
use std::io::{self, BufWriter};

use arrow_array::RecordBatch;
use arrow_ipc::writer::FileWriter;
use arrow_schema::SchemaRef;
use serde::{Deserialize, Serialize};

use self::file::SyncedFile;
pub(crate) use self::names::{rename_batch, rename_schema, retype};
pub use self::parquet::Writer as ParquetWriter;
pub(crate) use self::read::{copy_rows, read_column};

/// The format of written parts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Apache Parquet.
    #[default]
    Parquet,
    /// JSON Lines: an object for each row.
    Jsonl,
    /// The Arrow IPC file format.
    Arrow,
}

impl Format {
    pub(crate) const ALL: [Self; 3] = [Self::Parquet, Self::Jsonl, Self::Arrow];

    /// How the name of a part ends, which is also the format's name in settings.
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Parquet => "parquet",
            Self::Jsonl => "jsonl",
            Self::Arrow => "arrow",
        }
    }
}

/// How the pages of a Parquet part are compressed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Codec {
    /// Fast, and read by everything.
    #[default]
    Snappy,
    /// Smaller, and several times as slow.
    Gzip,
    /// About as fast and as large as snappy.
    Lz4,
    /// Small and fast, in a build with the `zstd` feature.
    Zstd,
    /// No compression.
    #[serde(alias = "uncompressed")]
    #[cfg_attr(feature = "cli", value(alias = "uncompressed"))]
    None,
}

/// Writes one part, and makes it durable.
pub(crate) struct PartWriter(Encoder);

enum Encoder {
    Parquet(Box<parquet::Writer<SyncedFile>>),
    Jsonl(SyncedFile),
    Arrow(Box<FileWriter<BufWriter<SyncedFile>>>),
}

impl PartWriter {
    pub(crate) fn new(file: File, schema: &SchemaRef, format: Format, codec: Codec) -> io::Result<Self> {
        let file = SyncedFile::from(file);
        Ok(Self(match format {
            Format::Parquet => Encoder::Parquet(parquet::Writer::new(file, schema.clone(), codec)?.into()),
            Format::Jsonl => Encoder::Jsonl(file),
            Format::Arrow => {
                Encoder::Arrow(FileWriter::try_new_buffered(file, schema).map_err(io::Error::other)?.into())
            }
        }))
    }

    pub(crate) fn write(&mut self, batches: &[RecordBatch]) -> io::Result<()> {
        match &mut self.0 {
            Encoder::Parquet(writer) => writer.write(batches),
            Encoder::Jsonl(file) => jsonl::write(file, batches),
            Encoder::Arrow(writer) => {
                batches.iter().try_for_each(|batch| writer.write(batch)).map_err(io::Error::other)
            }
        }
    }

    /// About how large the part would be if it were finished now.
    pub(crate) fn bytes(&self) -> io::Result<u64> {
        match &self.0 {
            Encoder::Parquet(writer) => Ok(writer.bytes()),
            Encoder::Jsonl(file) => file.len(),
            Encoder::Arrow(writer) => writer.get_ref().get_ref().len(),
        }
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        let file = match self.0 {
            Encoder::Parquet(writer) => writer.finish()?,
            Encoder::Jsonl(file) => file,
            Encoder::Arrow(writer) => writer.into_inner().map_err(io::Error::other)?.into_inner()?,
        };
        file.sync()
    }
}
