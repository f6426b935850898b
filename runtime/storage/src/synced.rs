//! A part's file, which goes to the disk while it is still being written.

use std::{
    fs::File,
    io::{self, Write},
    sync::Arc,
    thread::{self, JoinHandle},
};

/// Syncing starts once this many bytes wait for it.
const WAITING_BYTES: usize = 2 << 20;

/// A file whose bytes a thread of its own syncs, so that the closing sync has little left to wait for.
/// That thread only waits for the disk, and so is not one of `--threads`.
pub struct SyncedFile {
    file: Arc<File>,
    waiting: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl From<File> for SyncedFile {
    fn from(file: File) -> Self {
        Self { file: Arc::new(file), waiting: 0, syncing: None }
    }
}

impl SyncedFile {
    /// Makes all that was written durable.
    pub fn sync(mut self) -> io::Result<()> {
        let last = self.file.sync_data();
        self.join().and(last)
    }

    /// The system reports a failed write to only one sync, so the result of each one counts.
    fn join(&mut self) -> io::Result<()> {
        self.syncing
            .take()
            .map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl Write for SyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.waiting >= WAITING_BYTES && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.join()?;
            let file = Arc::clone(&self.file);
            // Without a thread to spare, the closing sync does it all.
            self.syncing = thread::Builder::new().stack_size(64 << 10).spawn(move || file.sync_data()).ok();
            self.waiting = 0;
        }
        self.file.write(bytes).inspect(|written| self.waiting += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
