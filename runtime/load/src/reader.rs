//! An input's bytes as stored: hashed and counted on their way, and cut off when time is up.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::Xxh3Default;

use crate::checksum::Verifier;
use crate::inputs::Kind;
use crate::load::Failure;
use crate::watch::Watch;
use crate::{Event, Input};

const BLOCK_BYTES: usize = 1 << 16;
/// How long a silent pipe can keep a run from seeing that it should stop.
const POLL: Duration = Duration::from_millis(50);

/// When the reading of one file has to stop.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    pub watch: &'a Watch,
    started: Instant,
    seconds: Option<f64>,
}

impl<'a> Deadline<'a> {
    pub(crate) fn new(watch: &'a Watch, seconds: Option<f64>) -> Self {
        Self { watch, started: Instant::now(), seconds }
    }

    /// Fails from the moment that the run is cancelled or the time is up.
    pub(crate) fn verdict(self) -> Result<(), Failure> {
        self.watch.check()?;
        let passed = self.seconds.filter(|&seconds| self.started.elapsed().as_secs_f64() >= seconds);
        passed.map_or(Ok(()), |seconds| Err(Failure::Timeout { seconds }))
    }

    fn check(self) -> io::Result<()> {
        self.verdict().map_err(io::Error::other)
    }
}

/// Reads an input once for all who need its bytes.
pub(crate) struct Reader<'a> {
    source: Box<dyn Read + Send + 'a>,
    watch: &'a Watch,
    digest: Xxh3Default,
    pub verifier: Verifier,
}

impl<'a> Reader<'a> {
    pub(crate) fn open(input: &Input, deadline: Deadline<'a>) -> io::Result<Self> {
        Ok(Self::new(open(input, deadline)?, deadline))
    }

    pub(crate) fn new(source: Box<dyn Read + Send + 'a>, deadline: Deadline<'a>) -> Self {
        Self { source, watch: deadline.watch, digest: Xxh3Default::new(), verifier: Verifier::default() }
    }

    /// Reads what is left, and returns the digest that the ledger knows the whole by.
    pub(crate) fn drain(&mut self) -> io::Result<String> {
        io::copy(&mut BufReader::with_capacity(BLOCK_BYTES, &mut *self), &mut io::sink())?;
        Ok(in_hex(&self.digest))
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.digest.update(&buffer[..count]);
        self.verifier.write_all(&buffer[..count])?;
        self.watch.tell(Event::Bytes(count as u64));
        Ok(count)
    }
}

fn in_hex(digest: &Xxh3Default) -> String {
    format!("{:032x}", digest.digest128())
}

/// The digest that the ledger would know these bytes by.
pub(crate) fn digest(mut source: impl Read) -> io::Result<String> {
    let (mut digest, mut block) = (Xxh3Default::new(), vec![0; BLOCK_BYTES]);
    loop {
        match source.read(&mut block)? {
            0 => return Ok(in_hex(&digest)),
            count => digest.update(&block[..count]),
        }
    }
}

pub(crate) fn digest_of(input: &Input, watch: &Watch) -> io::Result<String> {
    digest(open(input, Deadline::new(watch, None))?)
}

fn open<'a>(input: &Input, deadline: Deadline<'a>) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match input.kind {
        Kind::File => Box::new(TimedFile { file: File::open(&input.path)?, deadline }),
        Kind::Pipe => Box::new(Pipe::open(Some(input.path.clone()), deadline)?),
        Kind::Stdin => Box::new(Pipe::open(None, deadline)?),
    })
}

struct TimedFile<'a> {
    file: File,
    deadline: Deadline<'a>,
}

impl Read for TimedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.deadline.check()?;
        self.file.read(buffer)
    }
}

/// A pipe may block for ever, so it is read by a thread that the run can leave behind.
struct Pipe<'a> {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: Cursor<Vec<u8>>,
    deadline: Deadline<'a>,
}

impl<'a> Pipe<'a> {
    /// Opens the pipe at `path`, or standard input.
    fn open(path: Option<PathBuf>, deadline: Deadline<'a>) -> io::Result<Self> {
        let (sender, blocks) = mpsc::sync_channel(16);
        thread::Builder::new().spawn(move || {
            let pump = || -> io::Result<()> {
                let mut source: Box<dyn Read> = match path {
                    Some(path) => Box::new(File::open(path)?),
                    None => Box::new(io::stdin()),
                };
                let mut block = vec![0; BLOCK_BYTES];
                loop {
                    match source.read(&mut block) {
                        Ok(0) => return Ok(()),
                        Ok(count) => sender.send(Ok(block[..count].to_vec())).map_err(io::Error::other)?,
                        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                        Err(error) => return Err(error),
                    }
                }
            };
            pump().or_else(|error| sender.send(Err(error)))
        })?;
        Ok(Self { blocks, block: Cursor::default(), deadline })
    }
}

impl Read for Pipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 {
            self.deadline.check()?;
            match self.blocks.recv_timeout(POLL) {
                Ok(block) => self.block = Cursor::new(block?),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.block.read(buffer)
    }
}
