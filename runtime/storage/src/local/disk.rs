//! Every change to this machine's files, a step at a time, so that a test can fail or undo any one of them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use crate::error::if_found;

/// One change. Until it is synced, a power cut may undo it.
#[derive(Debug, Clone, Copy)]
pub enum Step<'p> {
    /// Makes an empty file where there is none.
    Create(&'p Path),
    /// Writes to a file.
    Write(&'p Path),
    /// Makes the contents of a file durable.
    Sync(&'p Path),
    /// Renames the first file over whatever is at the second.
    Rename(&'p Path, &'p Path),
    /// Removes a file or an empty folder.
    Remove(&'p Path),
    /// Makes a folder.
    CreateFolder(&'p Path),
    /// Makes the names in a folder durable.
    SyncFolder(&'p Path),
}

/// Stands between a [`Disk`] and the system.
pub trait Witness: Send + Sync {
    /// Is told of `step`, which happens if it calls `act`.
    fn witness(&self, step: Step<'_>, act: &mut dyn FnMut() -> io::Result<()>) -> io::Result<()>;
}

/// This machine's files.
#[derive(Clone, Default)]
pub struct Disk(Option<Arc<dyn Witness>>);

impl Disk {
    /// The same, with every change going through `witness`.
    pub fn witnessed_by(witness: Arc<dyn Witness>) -> Self {
        Self(Some(witness))
    }

    fn step(&self, step: Step<'_>, mut act: impl FnMut() -> io::Result<()>) -> io::Result<()> {
        match &self.0 {
            Some(witness) => witness.witness(step, &mut act),
            None => act(),
        }
    }

    /// Makes an empty file, in place of any that is there.
    pub(super) fn create(&self, path: &Path) -> io::Result<()> {
        self.remove(path)?;
        self.step(Step::Create(path), || File::create_new(path).map(drop))
    }

    /// Has `write` add to `file`, which is open at `path`.
    pub(super) fn write(&self, path: &Path, write: impl FnMut() -> io::Result<()>) -> io::Result<()> {
        self.step(Step::Write(path), write)
    }

    pub(super) fn sync(&self, path: &Path, file: &File) -> io::Result<()> {
        self.step(Step::Sync(path), || file.sync_all())
    }

    /// Gives `path` the contents that `write` gives, all at once, by way of `draft`. The name is not yet durable.
    pub(super) fn replace(
        &self,
        draft: &Path,
        path: &Path,
        mut write: impl FnMut(&File) -> io::Result<()>,
    ) -> io::Result<()> {
        self.create(draft)?;
        let file = File::options().write(true).open(draft)?;
        let written = self.write(draft, || write(&file)).and_then(|()| self.sync(draft, &file));
        written.and_then(|()| self.rename(draft, path)).inspect_err(|_| drop(self.remove(draft)))
    }

    pub(super) fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(Step::Rename(from, to), || fs::rename(from, to))
    }

    /// Removes a file, if it is there.
    pub(super) fn remove(&self, path: &Path) -> io::Result<()> {
        match if_found(path.symlink_metadata())? {
            Some(_) => self.step(Step::Remove(path), || if_found(fs::remove_file(path)).map(drop)),
            None => Ok(()),
        }
    }

    /// Removes whatever is at `path`, with all that is in it. A link is not followed.
    pub(super) fn remove_all(&self, path: &Path) -> io::Result<()> {
        if !if_found(path.symlink_metadata())?.is_some_and(|found| found.is_dir()) {
            return self.remove(path);
        }
        names_in(path)?.into_iter().try_for_each(|name| self.remove_all(&path.join(name)))?;
        self.step(Step::Remove(path), || fs::remove_dir(path))
    }

    /// Makes a folder and those above it, each durably.
    pub(super) fn create_folder(&self, folder: &Path) -> io::Result<()> {
        if self.create_unsynced(folder)? { self.sync_folder(parent(folder)) } else { Ok(()) }
    }

    /// The same, but that the folder's own name is not yet durable. Says whether it was missing.
    pub(super) fn create_unsynced(&self, folder: &Path) -> io::Result<bool> {
        if folder.as_os_str().is_empty() || folder.is_dir() {
            return Ok(false);
        }
        self.create_folder(parent(folder))?;
        match self.step(Step::CreateFolder(folder), || fs::create_dir(folder)) {
            // Another thread or process has made it meanwhile.
            Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => Ok(true),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(ErrorKind::NotADirectory.into()),
            created => created.map(|()| true),
        }
    }

    /// Makes the names in a folder durable, if it is there and its file system can.
    pub(super) fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        // Only Unix opens a folder as a file.
        let sync = || if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) };
        match if_found(self.step(Step::SyncFolder(folder), sync)) {
            // Some SMB and FUSE mounts have no such thing.
            Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
            synced => synced.map(drop),
        }
    }
}

/// The folder that `path` is in.
pub(super) fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The sorted names in `folder`, if it is one.
pub(super) fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let entries = if_found(fs::read_dir(folder))?.into_iter().flatten();
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}
