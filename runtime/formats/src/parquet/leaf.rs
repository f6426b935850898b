//! One leaf column of one row group: its levels and values, encoded page by page.

use std::{io::Write, mem};

use arrow_array::Array;
use arrow_schema::DataType;
use parquet::{errors::Result, file::writer::SerializedRowGroupWriter, schema::types::ColumnDescPtr};

use super::Codec;
use super::chunk::Chunk;
use super::levels::Levels;
use super::values::{self, Push, Values};

/// A page is closed at about this size, which is still in the cache when it is compressed.
const PAGE_BYTES: usize = 96 << 10;
/// Or with this many values and nulls, as a reader holds a page's levels unpacked.
const PAGE_SLOTS: usize = 1 << 16;

pub(super) struct Leaf {
    descriptor: ColumnDescPtr,
    /// Its greatest definition and repetition levels. Most leaves need no more of the descriptor for most batches.
    max_levels: (i16, i16),
    push: Push,
    /// The encoded levels of the open page; empty where the column has none of that kind.
    definition: Vec<u8>,
    repetition: Vec<u8>,
    slots: usize,
    values: Values,
    nulls: u64,
    chunk: Chunk,
}

impl Leaf {
    /// `None` if the type or the depth is not one that a plan can give.
    pub fn new(data_type: &DataType, descriptor: &ColumnDescPtr, codec: Codec) -> Option<Self> {
        let push = values::push_for(data_type)?;
        u8::try_from(descriptor.max_def_level()).ok()?;
        Some(Self {
            descriptor: descriptor.clone(),
            max_levels: (descriptor.max_def_level(), descriptor.max_rep_level()),
            push,
            definition: Vec::new(),
            repetition: Vec::new(),
            slots: 0,
            values: Values::new(descriptor),
            nulls: 0,
            chunk: Chunk::new(codec),
        })
    }

    /// About the size that the column would have in the file.
    pub fn bytes(&self) -> usize {
        self.chunk.bytes + (self.page_bytes() + self.values.dictionary.bytes()) / 2
    }

    fn page_bytes(&self) -> usize {
        self.repetition.len() + self.definition.len() + self.values.page_bytes()
    }

    /// Adds whole rows.
    pub fn write(&mut self, array: &dyn Array, levels: Levels<'_>) -> Result<()> {
        if !levels.live.is_empty() {
            (self.push)(&mut self.values, array, levels.live);
            if self.values.is_plain {
                // A page has one encoding, so it ends with the last rows that the dictionary had room for.
                if self.values.has_indices() {
                    self.close_page()?;
                }
                self.close_dictionary()?;
            }
        }
        self.definition.extend_from_slice(levels.definition.encoded(self.max_levels.0));
        self.repetition.extend_from_slice(levels.repetition.encoded(self.max_levels.1));
        self.slots += levels.definition.len();
        self.nulls += (levels.definition.len() - levels.live.len()) as u64;
        if self.page_bytes() >= PAGE_BYTES || self.slots >= PAGE_SLOTS { self.close_page() } else { Ok(()) }
    }

    fn close_page(&mut self) -> Result<()> {
        if self.slots == 0 {
            return Ok(());
        }
        let mut page = Vec::with_capacity(self.page_bytes() - self.values.plain.len() + 64);
        for levels in [&mut self.repetition, &mut self.definition].into_iter().filter(|levels| !levels.is_empty()) {
            page.extend((levels.len() as u32).to_le_bytes());
            page.append(levels);
        }
        self.values.drain(page, |page, encoding| self.chunk.add_data(page, mem::take(&mut self.slots), encoding))
    }

    /// Encodes what is left of the row group.
    pub fn close(&mut self) -> Result<()> {
        self.close_page()?;
        self.close_dictionary()
    }

    fn close_dictionary(&mut self) -> Result<()> {
        self.values.take_dictionary().map_or(Ok(()), |(page, count)| self.chunk.add_dictionary(&page, count))
    }

    /// Writes the closed column, and starts that of the next row group.
    pub fn append_to<W: Write + Send>(
        &mut self,
        group: &mut SerializedRowGroupWriter<'_, W>,
        rows: usize,
    ) -> Result<()> {
        let values = mem::replace(&mut self.values, Values::new(&self.descriptor));
        let statistics = values.statistics(mem::take(&mut self.nulls));
        self.chunk.append_to(group, &self.descriptor, rows, statistics)
    }
}
