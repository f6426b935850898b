//! Where inputs and their checksum files are kept.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// A file system, as far as reading and verifying a known file needs one.
pub trait Storage: Send + Sync {
    /// Whether `path` is a file.
    fn has(&self, path: &Path) -> io::Result<bool>;

    /// The bytes of the file at `path`, as stored.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>>;
}

/// This machine's files.
pub(crate) struct Disk;

impl Storage for Disk {
    fn has(&self, path: &Path) -> io::Result<bool> {
        Ok(path.is_file())
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(File::open(path)?))
    }
}
