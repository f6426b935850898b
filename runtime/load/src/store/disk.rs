//! Changes to the output folder, as data, so that a test can stop a commit after any one of them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::Error;
use crate::error::At;

/// One change. Each but `Rename` can be made twice with no harm.
#[derive(Debug)]
pub(super) enum Step {
    /// Writes a file and syncs it.
    Write { path: PathBuf, bytes: Vec<u8> },
    /// Renames a file over whatever is there.
    Rename { from: PathBuf, to: PathBuf },
    /// Moves a staged part, if it is still staged, to a name that must be free.
    Publish { from: PathBuf, to: PathBuf },
    /// Removes a file, if it is there.
    Remove(PathBuf),
    /// Makes the names in a folder durable.
    Sync(PathBuf),
}

impl Step {
    /// The steps that give `path` new contents, all at once, by way of the folder `staging`.
    pub(super) fn replace(staging: &Path, path: PathBuf, bytes: Vec<u8>) -> [Self; 2] {
        let draft = staging.join(path.file_name().unwrap_or_default()).with_added_extension("draft");
        [Self::Write { path: draft.clone(), bytes }, Self::Rename { from: draft, to: path }]
    }

    fn apply(self) -> Result<(), Error> {
        match self {
            Self::Write { path, bytes } => write(&path, &bytes).at(&path),
            Self::Rename { from, to } => fs::rename(from, &to).at(&to),
            Self::Publish { from, to } => publish(&from, &to).at(&to),
            Self::Remove(path) => if_found(fs::remove_file(&path)).map(drop).at(&path),
            Self::Sync(folder) => if_found(sync_folder(&folder)).map(drop).at(&folder),
        }
    }
}

pub(super) fn apply(steps: impl IntoIterator<Item = Step>) -> Result<(), Error> {
    steps.into_iter().try_for_each(Step::apply)
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_data()
}

fn publish(from: &Path, to: &Path) -> io::Result<()> {
    if !from.try_exists()? {
        return Ok(());
    }
    if to.symlink_metadata().is_ok() {
        return Err(io::Error::new(ErrorKind::AlreadyExists, "a file that no run wrote is in the way of a part"));
    }
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::rename(from, to)
}

pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    // Only Unix opens a folder as a file.
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Turns "there is no such file" into `None`.
pub(crate) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some),
    }
}

/// The names in `folder`, if it is one.
pub(super) fn names_in(folder: &Path) -> Result<Vec<OsString>, Error> {
    let entries = if_found(fs::read_dir(folder)).at(folder)?;
    entries.into_iter().flatten().map(|entry| Ok(entry.at(folder)?.file_name())).collect()
}

pub(super) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    let Some(bytes) = if_found(fs::read(path)).at(path)? else { return Ok(None) };
    serde_json::from_slice(&bytes).map_err(|error| io::Error::other(format!("it is damaged: {error}"))).at(path)
}

pub(super) fn to_json(value: &impl serde::Serialize, path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = serde_json::to_vec(value).map_err(io::Error::from).at(path)?;
    bytes.push(b'\n');
    Ok(bytes)
}
