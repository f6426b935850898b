//! A staged file, which goes to the disk while it is still being written.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use super::disk::Disk;
use crate::store::Draft;

/// Syncing starts once this many bytes wait for it.
const WAITING_BYTES: u64 = 1 << 20;

/// A file that is open only during a write, as a load may be filling thousands of tables.
///
/// A thread of its own syncs it, so that the closing sync has little left to wait for. That thread only waits for
/// the disk, and so is not one of `--threads`.
pub(super) struct StagedFile {
    disk: Disk,
    path: PathBuf,
    size: u64,
    /// The size at which the last sync began.
    synced: u64,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl StagedFile {
    pub(super) fn create(disk: &Disk, path: PathBuf) -> io::Result<Self> {
        disk.create(&path).map(|()| Self { disk: disk.clone(), path, size: 0, synced: 0, syncing: None })
    }

    fn open(&self) -> io::Result<File> {
        File::options().append(true).open(&self.path)
    }

    /// The system reports a failed write to only one sync, so the result of each one counts.
    fn join(&mut self) -> io::Result<()> {
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.syncing.take().map_or(Ok(()), join)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = self.open()?;
        self.disk.write(&self.path, || (&file).write_all(bytes))?;
        self.size += bytes.len() as u64;
        if self.size - self.synced >= WAITING_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join()?;
            let (disk, path) = (self.disk.clone(), self.path.clone());
            // Without a thread to spare, the closing sync does it all.
            self.syncing = thread::Builder::new().stack_size(64 << 10).spawn(move || disk.sync(&path, &file)).ok();
            self.synced = self.size;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for StagedFile {
    fn finish(mut self: Box<Self>) -> io::Result<u64> {
        let last = self.open().and_then(|file| self.disk.sync(&self.path, &file));
        self.join().and(last).map(|()| self.size)
    }
}
