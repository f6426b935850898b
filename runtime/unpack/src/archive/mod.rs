//! Archives, as a sequence of members with names. A name is only ever text.

mod format;
mod indexed;
mod sevenz;
mod tar;
mod zip;

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::format::{Entry, Format, MemberFilter};
use self::indexed::ArchiveFile;
use crate::error::with_format;
use crate::packing::{self, Decoder, Packing, Peeked};
use crate::{Bytes, Document, Error, File, Options};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Tar,
    Zip,
    SevenZ,
}

impl Kind {
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            // A tar starts with a name, which may look like anything.
            _ if tar::is_header(head) => Some(Self::Tar),
            // A member, the end of an empty archive, or the mark of one that was meant to be split.
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => Some(Self::Zip),
            [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Some(Self::SevenZ),
            _ => None,
        }
    }

    pub fn has_index(self) -> bool {
        self != Self::Tar
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Tar => tar::NAME,
            Self::Zip => zip::NAME,
            Self::SevenZ => sevenz::NAME,
        }
    }
}

/// The bytes that `stored` has in any packing or none, with the kind of archive that they are, if any.
pub(crate) fn unpack<'a>(
    stored: Peeked<impl Read + Send + 'a>,
    options: Options<'a>,
) -> io::Result<(Option<Kind>, Document<'a>)> {
    let kind = Kind::of(packing::head(&stored));
    let Some(packing) = Packing::of(packing::head(&stored)).filter(|_| kind.is_none()) else {
        let (head, rest) = stored.into_inner();
        return Ok((kind, Document(head.chain(Decoder::Other(Box::new(rest))))));
    };
    let unpacked = packing::peek(packing.unpack(stored, options.threads).telling(options.on_surplus))?;
    Ok((Kind::of(packing::head(&unpacked)), Document(unpacked)))
}

/// A file in an archive.
pub struct Member<'a> {
    /// Its path there, without a leading `./`. It is empty if the archive gives it no name.
    pub name: String,
    /// Its bytes, unpacked, which end when the next member is asked for.
    ///
    /// An error, here or in reading, is the member's own unless the archive's next item is an error too.
    pub bytes: io::Result<Bytes<'a>>,
}

/// The wanted members of an archive, in order. An error ends them, and is the whole archive's.
pub struct Members<'a> {
    shared: Arc<Mutex<Shared<'a>>>,
    filter: MemberFilter<'a>,
    options: Options<'a>,
    has_ended: bool,
}

struct Shared<'a> {
    kind: Kind,
    format: Box<dyn Format + 'a>,
    /// The number of the member that `format` is at.
    number: u64,
    unpacked: u64,
    max_bytes: u64,
    /// What went wrong with the archive while a member was read.
    damage: Option<io::Error>,
}

impl<'a> Members<'a> {
    pub(crate) fn tar(bytes: Bytes<'a>, options: Options<'a>) -> Self {
        Self::new(Kind::Tar, Box::new(tar::Tar::new(bytes)), MemberFilter::new(options.wanted), options)
    }

    pub(crate) fn indexed(kind: Kind, source: Box<dyn File + 'a>, options: Options<'a>) -> io::Result<Self> {
        let mut filter = MemberFilter::new(options.wanted);
        let format = ArchiveFile::new(source).and_then(|stored| -> io::Result<Box<dyn Format + 'a>> {
            Ok(match kind {
                Kind::SevenZ => Box::new(sevenz::SevenZ::new(stored, &mut filter, options.threads)?),
                _ => Box::new(zip::Zip::new(stored, &mut filter, options.threads)?),
            })
        });
        Ok(Self::new(kind, format.map_err(|error| with_format(kind.name(), error))?, filter, options))
    }

    fn new(kind: Kind, format: Box<dyn Format + 'a>, filter: MemberFilter<'a>, options: Options<'a>) -> Self {
        let max_bytes = options.max_bytes.unwrap_or(u64::MAX);
        let shared = Shared { kind, format, number: 0, unpacked: 0, max_bytes, damage: None };
        Self { shared: Arc::new(Mutex::new(shared)), filter, options, has_ended: false }
    }

    fn advance(&mut self) -> io::Result<Option<Member<'a>>> {
        let mut shared = lock(&self.shared);
        let (name, obstacle) = loop {
            match shared.next(&mut self.filter).map_err(|error| with_format(shared.kind.name(), error))? {
                Some(Entry::Wanted { name, obstacle }) => break (name, obstacle),
                Some(Entry::Unwanted) => {}
                None => return self.filter.verdict().map(|()| None),
            }
        };
        let stored = StoredMember { shared: Arc::clone(&self.shared), number: shared.number };
        drop(shared);
        let bytes = obstacle.map_or_else(|| self.open(stored), |what| Err(Error::Unreadable { what }.into()));
        Ok(Some(Member { name, bytes }))
    }

    fn open(&self, stored: StoredMember<'a>) -> io::Result<Bytes<'a>> {
        match unpack(packing::peek(stored)?, self.options)? {
            (Some(kind), _) => Err(Error::Nested { format: kind.name() }.into()),
            (None, bytes) => Ok(Box::new(Counted { shared: Arc::clone(&self.shared), bytes })),
        }
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = io::Result<Member<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.has_ended { None } else { self.advance().transpose() };
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}

fn lock<'s, 'a>(shared: &'s Mutex<Shared<'a>>) -> MutexGuard<'s, Shared<'a>> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared<'_> {
    /// Reads what is left of the last member, since damage may only show at its end, and goes on.
    fn next(&mut self, filter: &mut MemberFilter<'_>) -> io::Result<Option<Entry>> {
        self.damage.take().map_or(Ok(()), Err)?;
        let mut block = [0; 4096];
        loop {
            match self.format.read(&mut block)? {
                0 => break,
                count => self.count(count)?,
            }
        }
        self.number += 1;
        self.format.next(filter)
    }

    fn count(&mut self, bytes: usize) -> io::Result<()> {
        self.unpacked += bytes as u64;
        let what = "unpacked bytes in all members (--max-source-bytes)";
        if self.unpacked > self.max_bytes { Err(Error::Limit { what, limit: self.max_bytes }.into()) } else { Ok(()) }
    }

    /// Keeps `error` as the archive's, and gives a copy for the member's reader.
    fn fail(&mut self, error: io::Error) -> io::Error {
        let error = with_format(self.kind.name(), error);
        let copy = io::Error::new(error.kind(), error.to_string());
        if error.kind() != io::ErrorKind::Interrupted {
            self.damage.get_or_insert(error);
        }
        copy
    }
}

/// A member as the archive gives it.
struct StoredMember<'a> {
    shared: Arc<Mutex<Shared<'a>>>,
    number: u64,
}

impl Read for StoredMember<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut shared = lock(&self.shared);
        if shared.number != self.number || buffer.is_empty() {
            return Ok(0);
        }
        shared.format.read(buffer).map_err(|error| shared.fail(error))
    }
}

/// A member out of its own packing, whose bytes count against the limit.
struct Counted<'a> {
    shared: Arc<Mutex<Shared<'a>>>,
    bytes: Document<'a>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        let mut shared = lock(&self.shared);
        shared.count(count).map(|()| count).map_err(|error| shared.fail(error))
    }
}
