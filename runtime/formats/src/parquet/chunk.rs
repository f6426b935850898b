//! A column chunk: compressed pages, held until their row group is written.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read, Write};
use std::mem;

use bytes::{Buf, Bytes};
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, SerializedRowGroupWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::{Codec, snappy};

pub(super) fn compression(codec: Codec) -> Compression {
    match codec {
        Codec::Snappy => Compression::SNAPPY,
        Codec::Gzip => Compression::GZIP(Default::default()),
        Codec::Lz4 => Compression::LZ4_RAW,
        Codec::Zstd => Compression::ZSTD(Default::default()),
        Codec::None => Compression::UNCOMPRESSED,
    }
}

/// What a page holds: levels and indices, and then any plain values. They are many, and so are not copied to the others.
#[derive(Clone, Copy)]
pub(super) struct Content<'p> {
    pub encoded: &'p [u8],
    pub plain: &'p [u8],
}

impl Content<'_> {
    pub fn len(self) -> usize {
        self.encoded.len() + self.plain.len()
    }
}

/// A page with at least this many bytes for each value counts as text: the widest number and its levels take fewer.
/// Text goes to our Snappy, which beats the `snap` crate on it. Other pages go to `snap`, which is better on numbers.
const TEXT_BYTES: usize = 18;

fn compress(codec: Codec, page: Content<'_>, values: usize) -> io::Result<Vec<u8>> {
    let parts = [page.encoded, page.plain];
    let whole = || parts.concat();
    match codec {
        Codec::Snappy if page.len() / TEXT_BYTES >= values => Ok(snappy::compress(parts)),
        Codec::Snappy => {
            let mut body = snap::raw::Encoder::new().compress_vec(&whole())?;
            // The page is held until its row group is written.
            body.shrink_to_fit();
            Ok(body)
        }
        Codec::Gzip => {
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            encoder.write_all(&whole())?;
            encoder.finish()
        }
        Codec::Lz4 => Ok(lz4_flex::block::compress(&whole())),
        #[cfg(feature = "zstd")]
        Codec::Zstd => zstd::bulk::compress(&whole(), 1),
        #[cfg(not(feature = "zstd"))]
        Codec::Zstd => Err(io::Error::other("this build has no zstd")),
        Codec::None => Ok(whole()),
    }
}

/// Keeps enough of what is written to have a page's header.
#[derive(Default)]
struct Header(Vec<u8>);

impl Write for Header {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        /// Without statistics, it has a few numbers and no more.
        const LONGEST: usize = 64;
        self.0.extend(bytes.iter().take(LONGEST - self.0.len()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct Chunk {
    codec: Codec,
    /// Each page with its header, in the order of the file.
    pages: Pages,
    dictionary_bytes: usize,
    pub bytes: usize,
    uncompressed_bytes: usize,
    slots: usize,
    encodings: BTreeSet<Encoding>,
}

impl Chunk {
    pub fn new(codec: Codec) -> Self {
        let (pages, encodings) = (Pages::default(), BTreeSet::from([Encoding::RLE]));
        Self { codec, pages, dictionary_bytes: 0, bytes: 0, uncompressed_bytes: 0, slots: 0, encodings }
    }

    pub fn add_data(&mut self, page: Content<'_>, slots: usize, encoding: Encoding) -> Result<()> {
        let (num_values, levels) = (u32::try_from(slots)?, Encoding::RLE);
        let page = self.serialize(page, slots, |buf| Page::DataPage {
            buf,
            num_values,
            encoding,
            def_level_encoding: levels,
            rep_level_encoding: levels,
            statistics: None,
        })?;
        self.slots += slots;
        self.pages.0.extend(page);
        Ok(())
    }

    pub fn add_dictionary(&mut self, page: &[u8], count: usize) -> Result<()> {
        let (num_values, encoding) = (u32::try_from(count)?, Encoding::PLAIN);
        let describe = |buf| Page::DictionaryPage { buf, num_values, encoding, is_sorted: false };
        let [header, body] = self.serialize(Content { encoded: page, plain: &[] }, count, describe)?;
        self.dictionary_bytes = header.len() + body.len();
        self.pages.0.push_front(body);
        self.pages.0.push_front(header);
        Ok(())
    }

    /// The header of a page that has so many `values`, and its body.
    fn serialize(
        &mut self,
        content: Content<'_>,
        values: usize,
        describe: impl FnOnce(Bytes) -> Page,
    ) -> Result<[Bytes; 2]> {
        let body = Bytes::from(compress(self.codec, content, values)?);
        let (page, mut sink) = (describe(body.clone()), TrackedWrite::new(Header::default()));
        self.encodings.insert(page.encoding());
        let written = SerializedPageWriter::new(&mut sink).write_page(CompressedPage::new(page, content.len()))?;
        self.bytes += written.compressed_size;
        self.uncompressed_bytes += written.uncompressed_size;
        Ok([Bytes::from(sink.into_inner()?.0).slice(..written.compressed_size - body.len()), body])
    }

    /// Writes the chunk as the next column of `group`, which leaves it empty.
    pub fn append_to<W: Write + Send>(
        &mut self,
        group: &mut SerializedRowGroupWriter<'_, W>,
        descriptor: &ColumnDescPtr,
        rows: usize,
        statistics: Option<Statistics>,
    ) -> Result<()> {
        let chunk = mem::replace(self, Self::new(self.codec));
        let mut metadata = ColumnChunkMetaData::builder(descriptor.clone())
            .set_compression(compression(chunk.codec))
            .set_encodings(chunk.encodings.into_iter().collect())
            .set_num_values(chunk.slots as i64)
            .set_total_compressed_size(chunk.bytes as i64)
            .set_total_uncompressed_size(chunk.uncompressed_bytes as i64)
            .set_dictionary_page_offset((chunk.dictionary_bytes > 0).then_some(0))
            .set_data_page_offset(chunk.dictionary_bytes as i64);
        if let Some(statistics) = statistics {
            metadata = metadata.set_statistics(statistics);
        }
        let closed = ColumnCloseResult {
            bytes_written: chunk.bytes as u64,
            rows_written: rows as u64,
            metadata: metadata.build()?,
            bloom_filter: None,
            column_index: None,
            offset_index: None,
        };
        group.append_column(&chunk.pages, closed)
    }
}

/// Pages that read as one run of bytes, so that they need not be copied into one.
#[derive(Clone, Default)]
struct Pages(VecDeque<Bytes>);

impl Read for Pages {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.0.pop_front_if(|page| page.is_empty()).is_some() {}
        self.0.front_mut().map_or(Ok(0), |page| page.reader().read(out))
    }
}

impl Length for Pages {
    fn len(&self) -> u64 {
        self.0.iter().map(|page| page.len() as u64).sum()
    }
}

impl ChunkReader for Pages {
    type T = Self;

    fn get_read(&self, start: u64) -> Result<Self> {
        let mut pages = self.clone();
        io::copy(&mut pages.by_ref().take(start), &mut io::sink())?;
        Ok(pages)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
