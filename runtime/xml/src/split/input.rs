//! From a file's bytes to UTF-8: gzip, and the declared encoding.

use std::io::{self, BufRead, BufReader, Chain, Cursor, Read};

use xsdgen_gzip::Gzip;
use xsdgen_syntax::encoding::{self, Decoder, HEAD_BYTES};

use super::buffer::Loan;
use crate::{Encoding, FileError, ReadOptions};

const BUFFER_BYTES: usize = 64 << 10;

/// A reader with its first bytes put back.
type Peeked<R> = Chain<Cursor<Vec<u8>>, R>;

fn peek<R: Read>(mut source: R, len: usize) -> io::Result<Peeked<R>> {
    let mut head = Vec::new();
    source.by_ref().take(len as u64).read_to_end(&mut head)?;
    Ok(Cursor::new(head).chain(source))
}

enum Unpacked<R> {
    Plain(Peeked<R>),
    Gzip(Box<Gzip<Peeked<R>, ()>>),
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(source) => source.read(buffer),
            Self::Gzip(source) => source.read(buffer),
        }
    }
}

/// Asks a source for a loan, which may be empty.
pub(super) type Lend<R> = fn(&mut R) -> io::Result<Loan>;

/// The unpacked bytes of a reader.
pub(super) struct Unpacking<R> {
    bytes: BufReader<Peeked<Unpacked<R>>>,
    pub lend: Lend<R>,
}

/// An [`Unpacking`] of any reader. The splitter knows no more than this, and so is compiled once for all readers.
pub(super) trait Source {
    fn buffered(&mut self) -> &mut dyn BufRead;

    /// The same bytes past the buffer, for a caller that never uses that.
    fn unbuffered(&mut self) -> &mut dyn Read;

    /// What the reader lends, if its bytes are not gzipped.
    fn borrow(&mut self) -> io::Result<Loan>;

    /// Whether a lenient reader has stopped at bytes after a gzip stream.
    fn has_bytes_after_gzip(&self) -> bool;
}

impl<R: Read> Source for Unpacking<R> {
    fn buffered(&mut self) -> &mut dyn BufRead {
        &mut self.bytes
    }

    fn unbuffered(&mut self) -> &mut dyn Read {
        self.bytes.get_mut()
    }

    fn borrow(&mut self) -> io::Result<Loan> {
        match self.bytes.get_mut().get_mut().1 {
            Unpacked::Plain(stored) => (self.lend)(stored.get_mut().1),
            Unpacked::Gzip(_) => Ok(Loan::default()),
        }
    }

    fn has_bytes_after_gzip(&self) -> bool {
        matches!(self.bytes.get_ref().get_ref().1, Unpacked::Gzip(gzip) if gzip.has_surplus())
    }
}

/// A file, unpacked and as UTF-8 that is still to be validated.
pub(super) struct Input<S: ?Sized> {
    is_gzip: bool,
    pub encoding: Encoding,
    /// Whether the first bytes or the user gave the encoding, which outranks any declaration.
    pub is_settled: bool,
    decoder: Decoder,
    /// The bytes that were unpacked so far.
    pub unpacked: u64,
    pub source: S,
}

impl<R: Read> Input<Unpacking<R>> {
    pub fn open(source: R, options: &ReadOptions) -> Result<Self, FileError> {
        let stored = peek(source, 2).map_err(|source| FileError::Io { source })?;
        let is_gzip = stored.get_ref().0.get_ref() == &[0x1F, 0x8B];
        let unpacked = match is_gzip {
            true => Unpacked::Gzip(Box::new(Gzip::new(stored, ()).lenient(options.lenient))),
            false => Unpacked::Plain(stored),
        };
        let source = peek(unpacked, HEAD_BYTES).map_err(|error| read_error(is_gzip, error))?;
        let head = source.get_ref().0.get_ref();
        if let Some(format) = other_packing(head) {
            return Err(FileError::Packed { format });
        }
        let (mut encoding, is_settled) = encoding::detect(head, options.encoding)?;
        // A banner may stand before the XML declaration.
        if let Some(start) = memchr::memmem::find(head, b"<?xml").filter(|_| options.lenient && !is_settled) {
            let is_first_document = !head[..start].windows(2).any(|it| matches!(it, b"</" | b"/>"));
            encoding =
                if is_first_document { encoding::declared(&head[start..])?.unwrap_or(encoding) } else { encoding };
        }
        let source = Unpacking { bytes: BufReader::with_capacity(BUFFER_BYTES, source), lend: |_| Ok(Loan::default()) };
        Ok(Self { is_gzip, encoding, is_settled, decoder: Decoder::new(encoding), unpacked: 0, source })
    }
}

impl Input<dyn Source + '_> {
    /// What the source lends, if its next bytes are the file's as they stand. The caller counts them as unpacked.
    pub fn borrow(&mut self) -> Result<Loan, FileError> {
        match self.encoding == Encoding::UTF_8 && self.unpacked >= HEAD_BYTES as u64 {
            true => self.source.borrow().map_err(|source| FileError::Io { source }),
            false => Ok(Loan::default()),
        }
    }

    /// Fills some of `out`, which has room for many characters. 0 is the end of the file.
    pub fn read(&mut self, out: &mut [u8]) -> Result<usize, FileError> {
        loop {
            match self.decode(out) {
                Ok((read, written)) => {
                    self.unpacked += read as u64;
                    if written > 0 || read == 0 {
                        return Ok(written);
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(read_error(self.is_gzip, error)),
            }
        }
    }

    /// The bytes read, and the bytes written.
    fn decode(&mut self, out: &mut [u8]) -> io::Result<(usize, usize)> {
        if self.encoding == Encoding::UTF_8 {
            return self.source.unbuffered().read(out).map(|len| (len, len));
        }
        let (read, written) = self.decoder.decode(self.source.buffered().fill_buf()?, out);
        self.source.buffered().consume(read);
        Ok((read, written))
    }
}

/// The name of the packing or the archive that a file with this `head` is, for a message. No XML starts so.
fn other_packing(head: &[u8]) -> Option<&'static str> {
    match head {
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some("bzip2"),
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Some("xz"),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some("zstd"),
        [b'P', b'K', 3, 4, ..] => Some("zip"),
        [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Some("7z"),
        // The first member's name fills 100 bytes, and is padded with zeros.
        _ if head.get(257..262) == Some(b"ustar") && head[..100].contains(&0) => Some("tar"),
        _ => None,
    }
}

fn read_error(is_gzip: bool, source: io::Error) -> FileError {
    if is_gzip { FileError::Gzip { source } } else { FileError::Io { source } }
}
