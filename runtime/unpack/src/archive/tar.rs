//! tar, in the forms of V7, POSIX and GNU.
//!
//! The `tar` crate reads each header. Its own iterator cannot move between threads, holds a name of
//! any length, and takes an archive that is cut between two members for a whole one.

use std::io::{self, BufReader, Read};
use std::mem;

use tar::{EntryType, Header, PaxExtensions};

use super::format::{Choice, Entry, Extent, Format};
use crate::error::{corrupt, cut_short};
use crate::{Bytes, Error};

pub(super) const NAME: &str = "tar";
const BLOCK: usize = 512;
/// A decoder is slow to give a few bytes at a time.
const BUFFER_BYTES: usize = 256 << 10;
/// The most that may be said of a member before it: its long name, or its pax records.
const EXTENSION_BYTES: u64 = 1 << 20;

/// Whether `block` has a header's checksum, which some old programs took over signed bytes.
pub(super) fn is_header(block: &[u8]) -> bool {
    let sum = |value: fn(u8) -> i64| {
        8 * i64::from(b' ') + [&block[..148], &block[156..]].into_iter().flatten().map(|&byte| value(byte)).sum::<i64>()
    };
    let is_sum = |stated| stated == sum(i64::from) || stated == sum(|byte| byte.cast_signed().into());
    block.len() == BLOCK && Header::from_byte_slice(block).cksum().map(i64::from).is_ok_and(is_sum)
}

pub(super) struct Tar<'a> {
    source: BufReader<Bytes<'a>>,
    entry: Extent,
    /// The bytes that fill the entry's last block.
    padding: usize,
}

impl<'a> Tar<'a> {
    pub fn new(source: Bytes<'a>) -> Self {
        Self { source: BufReader::with_capacity(BUFFER_BYTES, source), entry: Extent::default(), padding: 0 }
    }

    /// Blocks of zeros end an archive. All is read that comes after them: another archive, or the packing's checksum.
    fn header(&mut self) -> io::Result<Option<Header>> {
        self.source.read_exact(&mut [0; BLOCK][..mem::take(&mut self.padding)])?;
        let (mut block, mut has_ended) = (Vec::with_capacity(BLOCK), false);
        loop {
            block.clear();
            let is_whole = self.source.by_ref().take(BLOCK as u64).read_to_end(&mut block)? == BLOCK;
            match (block.iter().all(|&byte| byte == 0), is_whole) {
                (true, true) => has_ended = true,
                (true, false) if has_ended => return Ok(None),
                (_, false) => return Err(cut_short()),
                _ if is_header(&block) => return Ok(Some(Header::from_byte_slice(&block).clone())),
                _ => return Err(corrupt("a header does not match its checksum")),
            }
        }
    }

    fn enter(&mut self, len: u64) {
        (self.entry, self.padding) = (Extent::new(len, None), (len.wrapping_neg() % BLOCK as u64) as usize);
    }

    fn extension(&mut self, header: &Header) -> io::Result<Vec<u8>> {
        let (len, mut bytes) = (header.entry_size()?, Vec::new());
        if len > EXTENSION_BYTES {
            return Err(Error::Limit { what: "bytes in a member's header", limit: EXTENSION_BYTES }.into());
        }
        self.enter(len);
        self.read_to_end(&mut bytes).map(|_| bytes)
    }
}

impl Format for Tar<'_> {
    fn next(&mut self, choice: &mut Choice<'_>) -> io::Result<Option<Entry>> {
        let (mut path, mut len) = (None, None);
        let header = loop {
            let Some(header) = self.header()? else { return Ok(None) };
            match header.entry_type() {
                EntryType::GNULongName => path = Some(self.extension(&header)?),
                EntryType::GNULongLink => drop(self.extension(&header)?),
                EntryType::XHeader => {
                    for record in PaxExtensions::new(&self.extension(&header)?).flatten() {
                        match record.key_bytes() {
                            b"path" => path = Some(record.value_bytes().to_vec()),
                            b"size" => len = Some(record.value().map_err(corrupt)?.parse().map_err(corrupt)?),
                            _ => {}
                        }
                    }
                }
                EntryType::GNUSparse => return Err(Error::Method { format: NAME, method: "sparse".into() }.into()),
                _ => break header,
            }
        };
        let kind = header.entry_type();
        // A folder's size is only a hint.
        self.enter(if kind.is_dir() { 0 } else { len.map_or_else(|| header.entry_size(), Ok)? });
        let path = path.map_or_else(|| header.path_bytes(), Into::into);
        let path = String::from_utf8_lossy(&path);
        let is_file = (kind.is_file() || kind.is_contiguous() || kind.is_hard_link()) && !path.ends_with('/');
        Ok(Some(match is_file.then(|| choice.take(path.trim_end_matches('\0'))).flatten().map(str::to_owned) {
            Some(name) if kind.is_hard_link() => Entry::Link { name },
            Some(name) => Entry::Wanted { name },
            None => Entry::InTheWay,
        }))
    }
}

impl Read for Tar<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.entry.read(&mut self.source, buffer)
    }
}
