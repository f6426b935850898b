//! What zip and 7z share: a file that is read in any order, and the methods that pack its parts.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use deflate64::Deflate64Decoder;
use lzma_rust2::LzmaReader;
use rawzip::{RangeReader, ReaderAt};
use sirocco::inflate;

use crate::error::{corrupt, wide_window};
use crate::packing::Packing;
use crate::{BUFFER_BYTES, Bytes, Error, File, Threads, WINDOW_BYTES};

/// The most bytes in an archive's index, which is held in memory.
pub(super) const INDEX_BYTES: u64 = 256 << 20;
/// A gap up to this long is read and not jumped, so that a checksum of the file needs no second pass over it.
const NEAR_BYTES: u64 = 4 << 20;

pub(super) fn long_index() -> io::Error {
    Error::Limit { what: "bytes in an archive's index", limit: INDEX_BYTES }.into()
}

/// An archive's bytes. A clone is another handle to them.
#[derive(Clone)]
pub(super) struct ArchiveFile<'a> {
    file: Arc<Mutex<PositionedFile<'a>>>,
    pub len: u64,
}

struct PositionedFile<'a> {
    file: BufReader<Box<dyn File + 'a>>,
    at: u64,
}

impl<'a> ArchiveFile<'a> {
    pub fn new(mut file: Box<dyn File + 'a>) -> io::Result<Self> {
        let len = file.seek(SeekFrom::End(0))?;
        let placed = PositionedFile { file: BufReader::with_capacity(BUFFER_BYTES, file), at: len };
        Ok(Self { file: Arc::new(Mutex::new(placed)), len })
    }

    pub fn section(&self, range: Range<u64>) -> Bytes<'a> {
        Box::new(RangeReader::new(self.clone(), range))
    }

    /// Calls `read` with the file at its start, for a library that seeks by itself.
    pub fn lend<T>(&self, read: impl FnOnce(&mut BufReader<Box<dyn File + 'a>>) -> T) -> io::Result<T> {
        let PositionedFile { file, at } = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.rewind()?;
        let result = read(file);
        *at = file.stream_position()?;
        Ok(result)
    }
}

impl ReaderAt for ArchiveFile<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if offset >= self.len {
            return Ok(0);
        }
        let PositionedFile { file, at } = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner);
        match offset.checked_sub(*at) {
            Some(0) => {}
            Some(gap) if gap <= NEAR_BYTES => drop(io::copy(&mut file.by_ref().take(gap), &mut io::sink())?),
            _ => drop(file.seek(SeekFrom::Start(offset))?),
        }
        *at = offset;
        file.read(buffer).inspect(|&count| *at += count as u64)
    }
}

/// A method that both zip and 7z have.
#[derive(Clone, Copy)]
pub(super) enum Method {
    Copy,
    Deflate,
    Deflate64,
    Packing(Packing),
}

impl Method {
    pub fn unpack<'a>(self, packed: Bytes<'a>, threads: Threads<'a>) -> Bytes<'a> {
        match self {
            Self::Copy => packed,
            Self::Deflate => {
                Box::new(inflate::Reader::new(sirocco::Format::Deflate, BufReader::with_capacity(BUFFER_BYTES, packed)))
            }
            Self::Deflate64 => Box::new(Deflate64Decoder::new(packed)),
            Self::Packing(packing) => Box::new(packing.unpack(packed, threads)),
        }
    }
}

/// The window for `len` bytes that were packed with this one: it need be no longer than they are.
pub(super) fn window(stated: u32, len: u64) -> io::Result<u32> {
    let needed = len.max(4096).min(stated.into());
    if needed > WINDOW_BYTES { Err(wide_window()) } else { Ok(needed as u32) }
}

/// The `len` bytes that LZMA packed with these properties.
pub(super) fn lzma<'a>(packed: Bytes<'a>, properties: &[u8], len: u64) -> io::Result<Bytes<'a>> {
    let &[model, a, b, c, d] = properties else { return Err(corrupt("LZMA has five bytes of properties")) };
    let window = window(u32::from_le_bytes([a, b, c, d]), len)?;
    Ok(Box::new(LzmaReader::new_with_props(BufReader::new(packed), len, model, window, None)?))
}
