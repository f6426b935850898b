//! One run at a time in an output folder, or the shards of one run together.
//!
//! The system lets go of a process's locks when it dies, so none is ever stale.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::STATE_FOLDER;
use crate::error::At;
use crate::watch::Watch;
use crate::{Error, Event, Settings};

/// A blocking lock could not be cancelled.
const POLL: Duration = Duration::from_millis(20);
/// Shards that start together wait a moment for each other, which is not worth a word.
const SILENT_POLLS: u64 = 10;

/// The right to write, for as long as it lives.
pub(super) struct Lock {
    run: File,
    _shard: Option<File>,
}

/// Held while a process gets ready, so that one does so at a time. Its file says who may join in.
pub(super) struct Gate {
    file: File,
    path: PathBuf,
    /// What the shards of one run have in common.
    company: Option<String>,
    /// Whether no other process is running.
    pub alone: bool,
}

pub(super) fn enter(settings: &Settings, watch: &Watch) -> Result<(Gate, Lock), Error> {
    let output = &settings.output_dir;
    let shard =
        settings.shard.map(|shard| exclusive(output, &format!("shard-{}", shard.label()), watch)).transpose()?;
    let (mut file, path) = (exclusive(output, "gate", watch)?, lock_path(output, "gate"));
    let company = settings.shard.map(|shard| format!("{} shards of {}", shard.count(), settings.dataset_name));
    let mut present = String::new();
    file.read_to_string(&mut present).at(&path)?;

    let run = open(output, "run")?;
    let joins = company.as_ref() == Some(&present);
    let mut alone = true;
    wait(output, "run", watch, || match run.try_lock() {
        Err(TryLockError::WouldBlock) if joins => run.try_lock_shared().inspect(|()| alone = false),
        other => other,
    })?;
    if alone {
        file.set_len(0).at(&path)?;
    }
    Ok((Gate { file, path, company, alone }, Lock { run, _shard: shard }))
}

impl Gate {
    /// Lets the other shards of this run in, and everyone else queue.
    pub(super) fn open(mut self, lock: &Lock) -> Result<(), Error> {
        let Some(company) = self.company.filter(|_| self.alone) else { return Ok(()) };
        let mut share = || -> io::Result<()> {
            lock.run.unlock()?;
            lock.run.lock_shared()?;
            self.file.rewind()?;
            self.file.write_all(company.as_bytes())
        };
        share().at(&self.path)
    }
}

/// Waits for the lock `name`, which is held until the file is dropped.
pub(super) fn exclusive(output: &Path, name: &str, watch: &Watch) -> Result<File, Error> {
    let file = open(output, name)?;
    wait(output, name, watch, || file.try_lock())?;
    Ok(file)
}

fn lock_path(output: &Path, name: &str) -> PathBuf {
    output.join(STATE_FOLDER).join(format!("{name}.lock"))
}

fn open(output: &Path, name: &str) -> Result<File, Error> {
    let path = lock_path(output, name);
    File::options().read(true).write(true).create(true).truncate(false).open(&path).at(&path)
}

fn wait(
    output: &Path,
    name: &str,
    watch: &Watch,
    mut attempt: impl FnMut() -> Result<(), TryLockError>,
) -> Result<(), Error> {
    let mut polls = 0;
    loop {
        match attempt() {
            Err(TryLockError::WouldBlock) => watch.check()?,
            result => return result.map_err(io::Error::from).at(&lock_path(output, name)),
        }
        if polls == SILENT_POLLS {
            watch.tell(Event::Waiting(output));
        }
        polls += 1;
        thread::sleep(POLL);
    }
}
