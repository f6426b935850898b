//! A download as it is published: packings and archives, known by their content and read as streams.
//!
//! ```
//! use std::io::{Cursor, Read};
//!
//! use xsdgen_unpack::{Contents, Options};
//!
//! let options = Options { wanted: &|name| name.ends_with(".xml"), max_bytes: None, threads: &|| 1, on_surplus: None };
//! let mut text = String::new();
//! match xsdgen_unpack::open(Cursor::new("<a/>"), options)? {
//!     Contents::Document(mut bytes) => drop(bytes.read_to_string(&mut text)?),
//!     Contents::Archive(members) => {
//!         for member in members {
//!             member?.bytes?.read_to_string(&mut text)?;
//!         }
//!     }
//! }
//! assert_eq!(text, "<a/>");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod archive;
mod bzip2;
mod document;
mod error;
mod helpers;
mod packing;
mod zstd;

use std::io::{self, Read, Seek};

pub use archive::{Member, Members};
pub use document::Document;
pub use error::Error;
pub use xsdgen_gzip::SPARE_THREADS;

/// The packed bytes that are read at a time.
const BUFFER_BYTES: usize = 64 << 10;

/// The most of its past output that a decoder may have to keep. It is the most that any level of xz, zstd or 7-Zip asks for.
const WINDOW_BYTES: u64 = 256 << 20;

/// Bytes to read. An error may hold an [`Error`].
pub type Bytes<'a> = Box<dyn Read + Send + 'a>;

/// The bytes of a file as it is stored.
trait File: Read + Seek + Send {}

impl<R: Read + Seek + Send> File for R {}

/// The number of threads that a decoder can expect to have just now: of the current pool, if there is one.
pub type Threads<'a> = &'a (dyn Fn() -> usize + Sync);

/// Is told of bytes that follow a gzip stream and start no other.
pub type OnSurplus<'a> = &'a (dyn Fn() + Sync);

/// How a file is opened.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Whether the member with this name is to be read.
    pub wanted: &'a (dyn Fn(&str) -> bool + Sync),
    /// The most bytes that are unpacked of all members together, with those that are only in the way.
    pub max_bytes: Option<u64>,
    /// The threads for gzip and bzip2.
    pub threads: Threads<'a>,
    /// If set, other bytes after a gzip stream are no damage, and this is called when they are met.
    pub on_surplus: Option<OnSurplus<'a>>,
}

/// What a file holds.
pub enum Contents<'a> {
    /// Anything but an archive, unpacked.
    Document(Document<'a>),
    /// The wanted members of an archive.
    Archive(Members<'a>),
}

/// Tells from its first bytes what `source` is.
///
/// Only zip and 7z seek. A source that cannot, says so with [`io::ErrorKind::NotSeekable`].
pub fn open<'a>(source: impl Read + Seek + Send + 'a, options: Options<'a>) -> io::Result<Contents<'a>> {
    open_boxed(Box::new(source), options)
}

/// The decoders are large, so they are compiled here once, and not in each crate that calls [`open`].
fn open_boxed<'a>(source: Box<dyn File + 'a>, options: Options<'a>) -> io::Result<Contents<'a>> {
    let stored = packing::peek(source)?;
    if let Some(kind) = archive::Kind::of(packing::head(&stored)).filter(|kind| kind.has_index()) {
        return Members::indexed(kind, stored.into_inner().1, options).map(Contents::Archive);
    }
    match archive::unpack(stored, options)? {
        (None, bytes) => Ok(Contents::Document(bytes)),
        (Some(kind), _) if kind.has_index() => Err(Error::NeedsFile { format: kind.name() }.into()),
        (Some(_), bytes) => Ok(Contents::Archive(Members::tar(Box::new(bytes), options))),
    }
}
