//! A look at the inputs before the load, as inference needs. A file that the load would reject takes no part in it.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, iter, path::Path};

use xsdgen_output::inventory::KnownFile;
use xsdgen_output::strictness::Strictness;
use xsdgen_read::ReadOptions;
use xsdgen_read::xml::{Matcher, Place};
use xsdgen_storage::Location;
use xsdgen_unpack::{Bytes, Contents};

use crate::error::Error;
use crate::inputs::failure::Failure;
use crate::inputs::opener::Opener;
use crate::inputs::stored_bytes::StoredBytes;
use crate::monitor::Monitor;
use crate::run::recognition::recognise;
use crate::{Input, Settings};

/// The inputs of a load, as they are now. No lock is held.
pub struct FirstPass {
    inputs: Vec<Input>,
    opener: Opener,
    threads: Box<dyn Fn() -> usize + Send + Sync>,
    /// What is wrong with each file that proved to be damaged only after it had given documents.
    damaged: Mutex<HashMap<Location, String>>,
}

type Documents<'p> = Box<dyn Iterator<Item = (String, io::Result<Bytes<'p>>)> + 'p>;

impl FirstPass {
    /// Finds the inputs of every shard. With `--after-load` and a dataset that exists, there may be none.
    pub fn new(settings: &Settings, read: &ReadOptions, cancelled: Arc<AtomicBool>) -> Result<Self, Error> {
        let (storages, threads) = (settings.storages(), settings.thread_count());
        let pass = Self {
            inputs: settings.find(&storages)?.inputs,
            opener: settings.opener(&storages, read, Monitor::silent(cancelled))?,
            threads: Box::new(move || threads),
            damaged: Mutex::default(),
        };
        pass.opener.read_ahead(&pass.inputs);
        Ok(pass)
    }

    /// Leaves out the files that the dataset has learnt from under the key `records`, and that the load will skip.
    ///
    /// They will be read with `options` and `entities`. What is wrong with the dataset is left for the load to say.
    pub fn skip_loaded(
        &mut self,
        settings: &Settings,
        records: &str,
        options: &ReadOptions,
        entities: &[(String, String)],
    ) {
        let stored = || {
            let target = settings.catalog().ok()??.target_of(records).filter(|_| !settings.reprocess)?;
            Some((target, settings.destination(&settings.storages()).ok()?.inventory().ok()?))
        };
        let Some((target, inventory)) = stored() else { return };
        let matcher = Matcher::new(Place::Anywhere, Vec::new());
        let matcher = matcher.with_entities(entities.iter().map(|(name, text)| (&**name, &**text)));
        let strictness = Strictness::of_inferred(options, &matcher);
        let is_done = |KnownFile { file, .. }| !file.has_rejects() || !strictness.could_save(file.strictness.as_ref());
        let (inputs, known) = (Vec::from_iter(&self.inputs), Vec::from_iter(inventory.files(target)));
        let loaded =
            recognise(&inputs, &known, &self.opener, false).into_iter().filter(|it| it.same.is_some_and(is_done));
        let loaded: HashSet<_> =
            loaded.flat_map(|file| file.inputs).map(|input| input.found.canonical.clone()).collect();
        self.inputs.retain(|input| !loaded.contains(&input.found.canonical));
        self.opener.read_ahead(&self.inputs);
    }

    /// Lets the load read each pipe again after this pass. The copy is on the disk of the output folder, which is where
    /// a user has room, or among the temporary files if that folder is remote.
    pub fn copy_streams(&self, settings: &Settings) -> Result<(), Error> {
        let output = Location::from(&settings.output_dir);
        let local = output.host().is_none().then(|| output.absolute());
        let nearest = local.as_ref().and_then(|folder| folder.as_path().ancestors().find(|it| it.is_dir()));
        let folder = nearest.map_or_else(env::temp_dir, Path::to_owned);
        self.inputs.iter().filter(|input| input.is_stream()).try_for_each(|input| {
            settings.stream_copies.keep(&input.found.location, &folder).map_err(|error| {
                let problem = format!(
                    "without an XSD {} is read twice, and {} takes no copy: {error}",
                    input.name,
                    folder.display()
                );
                Error::setting("--output-dir", problem)
            })
        })
    }

    /// The files, in path order.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The name and the bytes of each document in `input`: itself, unpacked, or the wanted members of an archive.
    ///
    /// What is wrong with the whole file comes last, as a document that cannot be read. Reading fails once
    /// `--timeout` has passed from now, or the run is cancelled.
    pub fn documents<'p>(&'p self, input: &'p Input) -> impl Iterator<Item = (String, Bytes<'p>)> {
        let unreadable = |error| Box::new(iter::once((input.name.clone(), Err(error)))) as Documents<'p>;
        let documents = self.open(input).unwrap_or_else(unreadable);
        documents.map(|(name, bytes)| (name, bytes.unwrap_or_else(|error| Box::new(Failing(Some(error))))))
    }

    fn open<'p>(&'p self, input: &'p Input) -> io::Result<Documents<'p>> {
        let Opener { storage, checksums, member_choice, .. } = &self.opener;
        if let Some(damage) = self.damaged().get(&input.found.canonical) {
            return Err(io::Error::other(damage.clone()));
        }
        if !input.is_stream() {
            checksums.verify(&input.found).map_err(io::Error::other)?;
        }
        let stored = StoredBytes::open(storage.clone(), input, self.opener.deadline())?;
        let options = self.opener.options(member_choice.wanted(), &self.threads);
        Ok(match xsdgen_unpack::open(stored, options)? {
            Contents::Document(bytes) => Box::new(iter::once((input.name.clone(), Ok(Box::new(bytes) as Bytes<'p>)))),
            Contents::Archive(members) => Box::new(members.map(|member| match member {
                Ok(member) => (input.member_name(&member.name), member.bytes),
                Err(error) => {
                    self.damaged().insert(input.found.canonical.clone(), error.to_string());
                    (input.name.clone(), Err(error))
                }
            })),
        })
    }

    /// Unpacks all of `input`, to see whether damage is the cause of something odd that was read from it.
    pub fn examine(&self, input: &Input) {
        if let Err(damage @ Failure::Damaged(_)) = self.opener.content_digest(input) {
            self.damaged().entry(input.found.canonical.clone()).or_insert_with(|| damage.to_string());
        }
    }

    /// How many files have proved to be damaged after they had given documents. They give none in another pass.
    pub fn damaged_count(&self) -> usize {
        self.damaged().len()
    }

    fn damaged(&self) -> MutexGuard<'_, HashMap<Location, String>> {
        self.damaged.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails once the run is cancelled.
    pub fn check(&self) -> Result<(), Error> {
        self.opener.monitor.check()
    }
}

/// A document whose first read fails.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
