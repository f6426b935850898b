//! Lets a pipe be read twice, by keeping what it gives in a file that has no name.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Location, Opened};

/// The streams that can be read again from their start. Its clones share them, and the last takes the copies with it.
#[derive(Clone, Default)]
pub struct StreamCopies(Arc<Mutex<HashMap<Location, Arc<Copied>>>>);

struct Copied {
    /// Opened by the first reader that needs it. A silent pipe keeps this lock, and so the copy has another.
    stream: Mutex<Option<Opened>>,
    /// What the stream has given so far, or why some of that is lost.
    copy: Mutex<Result<File, String>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StreamCopies {
    /// From now on, keeps what is read of `stream` on the disk of `folder`.
    pub fn keep(&self, stream: &Location, folder: &Path) -> io::Result<()> {
        let mut copies = lock(&self.0);
        if !copies.contains_key(stream) {
            let copy = Mutex::new(Ok(tempfile::tempfile_in(folder)?));
            copies.insert(stream.clone(), Arc::new(Copied { stream: Mutex::default(), copy }));
        }
        Ok(())
    }

    /// The bytes of `file` from their start. `open` opens the file itself, and is called only once if that is kept.
    pub(crate) fn open(&self, file: &Location, open: impl FnOnce() -> io::Result<Opened>) -> io::Result<Opened> {
        let Some(copied) = lock(&self.0).get(file).cloned() else { return open() };
        if let Ok(mut stream) = copied.stream.try_lock()
            && stream.is_none()
        {
            *stream = Some(open()?);
        }
        Ok(Opened::Stream(Box::new(Replay { copied, at: 0 })))
    }
}

/// One reader of a stream that is copied.
struct Replay {
    copied: Arc<Copied>,
    at: u64,
}

impl Copied {
    /// Calls `access` with the copy, at the place `to`. Once that has failed, it always does.
    fn with_copy<T>(&self, to: SeekFrom, access: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut copy = lock(&self.copy);
        let file = copy.as_mut().map_err(|why| io::Error::other(why.clone()))?;
        file.seek(to).and_then(|_| access(file)).map_err(|error| {
            let why = format!("its copy for the second pass failed: {error}; with an XSD, a pipe needs no copy");
            *copy = Err(why.clone());
            io::Error::other(why)
        })
    }
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let from_copy = |buffer: &mut [u8]| self.copied.with_copy(SeekFrom::Start(self.at), |copy| copy.read(buffer));
        let mut count = from_copy(buffer)?;
        if count == 0 {
            let mut stream = lock(&self.copied.stream);
            // Another reader may have added to the copy meanwhile.
            count = from_copy(buffer)?;
            if count == 0 {
                count = stream.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.read(buffer)?;
                self.copied.with_copy(SeekFrom::End(0), |copy| copy.write_all(&buffer[..count]))?;
            }
        }
        self.at += count as u64;
        Ok(count)
    }
}

impl fmt::Debug for StreamCopies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(lock(&self.0).keys()).finish()
    }
}

/// Copies change nothing that is loaded, so settings that differ only in them are equal.
impl PartialEq for StreamCopies {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
