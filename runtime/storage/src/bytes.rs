//! The bytes of a file, and the digest that they are known by.

use std::fmt;
use std::io::{self, Read, Seek};

use xxhash_rust::xxh3::Xxh3Default;

/// Bytes that can be read in any order.
pub trait Bytes: Read + Seek + Send {}

impl<R: Read + Seek + Send> Bytes for R {}

/// An input that is open.
pub enum Opened {
    /// It can be read in any order.
    File(Box<dyn Bytes>),
    /// It can be read once, from its start.
    Stream(Box<dyn Read + Send>),
}

impl Read for Opened {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Stream(stream) => stream.read(buffer),
        }
    }
}

/// XXH3-128. It is displayed in hex.
#[derive(Default)]
pub struct Digest(Xxh3Default);

impl Digest {
    /// The digest of all that `source` has, in hex.
    pub fn of(mut source: impl Read) -> io::Result<String> {
        let (mut digest, mut block) = (Self::default(), vec![0; 1 << 16]);
        loop {
            match source.read(&mut block)? {
                0 => return Ok(digest.to_string()),
                count => digest.update(&block[..count]),
            }
        }
    }

    /// Adds bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0.digest128())
    }
}

/// Moves `at`, which is a place in a remote file of `size` bytes.
#[cfg(feature = "cloud")]
pub(crate) fn seek(at: &mut u64, size: u64, to: io::SeekFrom) -> io::Result<u64> {
    let place = match to {
        io::SeekFrom::Start(place) => Some(place),
        io::SeekFrom::End(offset) => size.checked_add_signed(offset),
        io::SeekFrom::Current(offset) => at.checked_add_signed(offset),
    };
    *at = place.ok_or(io::ErrorKind::InvalidInput)?;
    Ok(*at)
}
