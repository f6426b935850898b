//! The output folder: what it holds, and the only ways in which it changes.

mod commit;
mod disk;
mod folders;
mod ledger;
mod lock;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use self::disk::Step;
pub(super) use self::disk::{if_found, sync_folder};
pub(super) use self::folders::{Folders, METADATA_FOLDER, Mark, STATE_FOLDER, numbered, part_name, stem};
pub(super) use self::ledger::{Entry, Holdings, Part, State};
use self::lock::Lock;
use super::error::At;
use super::watch::Watch;
use super::{Error, Settings, report};
use crate::catalog::Catalog;
pub(super) use crate::catalog::Target;

/// The version of all that is in [`STATE_FOLDER`].
const VERSION: &str = "1";

/// One dataset, locked and recovered.
pub(super) struct Store<'a> {
    pub folders: Folders,
    /// The place in the catalog of this run's tables.
    pub target: usize,
    pub settings: &'a Settings,
    _lock: Lock,
}

/// What a run would find, with no lock taken and nothing changed.
pub(super) fn inspect(settings: &Settings, target: &Target) -> Result<(usize, Holdings), Error> {
    let folders = Folders::new(settings);
    check_folder(settings)?;
    if is_discarded(&folders) {
        return Ok((0, Holdings::default()));
    }
    Ok((admit(&folders, settings, target)?.0, Holdings::read(&folders)?))
}

/// Whether the user has removed the dataset's folder, which is how to start afresh.
fn is_discarded(folders: &Folders) -> bool {
    matches!(if_found(folders.dataset.symlink_metadata()), Ok(None))
}

fn version_file(settings: &Settings) -> PathBuf {
    settings.output_dir.join(STATE_FOLDER).join("version")
}

fn report_files(settings: &Settings) -> impl Iterator<Item = PathBuf> {
    let copy = settings.use_output_dir_for_pipeline_metadata.then(|| settings.output_dir.join(METADATA_FOLDER));
    copy.into_iter().chain([settings.output_dir.clone()]).map(|folder| folder.join(report::file_name(settings.shard)))
}

/// Refuses a folder of another version, and one in which a report would replace someone's file.
fn check_folder(settings: &Settings) -> Result<(), Error> {
    let read = |path: &Path| -> Result<_, Error> {
        Ok(if_found(fs::read(path)).at(path)?.map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned()))
    };
    let refuse = |difference| Err(Error::incompatible(&settings.output_dir, difference));
    if let Some(version) = read(&version_file(settings))?.filter(|version| version != VERSION) {
        return refuse(format!("its ledger has format version {version}, and this program knows only {VERSION}"));
    }
    for path in report_files(settings) {
        if read(&path)?.is_some_and(|text| !text.is_empty() && !report::is_report(&text)) {
            return refuse(format!("{} is no run's report, and would be overwritten", path.display()));
        }
    }
    Ok(())
}

/// The place of `target` in the catalog, and the catalog if that has to be written.
fn admit(folders: &Folders, settings: &Settings, target: &Target) -> Result<(usize, Option<Catalog>), Error> {
    if settings.limit.is_some() {
        let files = Holdings::list(&folders.dataset)?;
        return match files.values().flatten().all(|name| Mark::Sample.is_on(name)) {
            true => Ok((0, None)),
            false => Err(Error::incompatible(&folders.dataset, "it is not empty, as --limit needs it to be")),
        };
    }
    let held: Option<Catalog> = disk::read_json(&folders.catalog())?;
    let mut catalog = held.clone().unwrap_or_else(|| Catalog::new(settings.loader_file_format));
    let place = catalog.admit(settings.loader_file_format, target).map_err(|difference| {
        Error::incompatible(
            &folders.dataset,
            format!(
                "{difference}. Use the same settings or another --output-dir, or remove that folder to start afresh"
            ),
        )
    })?;
    Ok((place, (held.as_ref() != Some(&catalog)).then_some(catalog)))
}

fn create_folder(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder).at(folder)
}

impl<'a> Store<'a> {
    /// Waits for the folder, finishes what an earlier run left undone, and checks that `target` fits.
    pub(super) fn open(settings: &'a Settings, target: &Target, watch: &Watch) -> Result<Self, Error> {
        check_folder(settings)?;
        create_folder(&settings.output_dir.join(STATE_FOLDER))?;
        let (gate, lock) = lock::enter(settings, watch)?;
        let folders = Folders::new(settings);
        if gate.alone {
            if is_discarded(&folders) {
                if_found(fs::remove_dir_all(&folders.state)).at(&folders.state)?;
            }
            for name in disk::names_in(&folders.stagings)? {
                commit::recover(&folders, &folders.stagings.join(name))?;
            }
        }
        commit::recover(&folders, &folders.staging)?;
        let (target, catalog) = admit(&folders, settings, target)?;

        let store = Self { folders, target, settings, _lock: lock };
        store.prepare(catalog)?;
        if gate.alone {
            store.remove_samples()?;
        }
        gate.open(&store._lock)?;
        Ok(store)
    }

    fn prepare(&self, catalog: Option<Catalog>) -> Result<(), Error> {
        let Folders { output, dataset, state, ledger, stagings, staging } = &self.folders;
        [dataset, staging].into_iter().try_for_each(|folder| create_folder(folder))?;
        let version = version_file(self.settings);
        if !version.exists() {
            disk::apply(Step::replace(staging, version, format!("{VERSION}\n").into()))?;
        }
        if let Some(catalog) = catalog {
            create_folder(ledger)?;
            let path = self.folders.catalog();
            disk::apply(Step::replace(staging, path.clone(), disk::to_json(&catalog, &path)?))?;
            let new_folders = state.ancestors().take_while(|folder| folder.starts_with(output));
            disk::apply(new_folders.map(|folder| Step::Sync(folder.to_owned())))?;
        }
        disk::apply([Step::Sync(stagings.clone())])
    }

    fn remove_samples(&self) -> Result<(), Error> {
        for (table, names) in Holdings::list(&self.folders.dataset)? {
            let folder = self.folders.dataset.join(table);
            let samples: Vec<_> = names.iter().filter(|name| Mark::Sample.is_on(name)).collect();
            disk::apply(samples.iter().map(|name| Step::Remove(folder.join(name))))?;
            if !samples.is_empty() && samples.len() == names.len() {
                fs::remove_dir(&folder).ok();
            }
        }
        Ok(())
    }

    /// The name of a part that begins with `start`.
    pub(super) fn part_name(&self, start: &str, mark: Option<Mark>) -> String {
        part_name(start, self.settings.limit.map_or(mark, |_| Some(Mark::Sample)), self.settings.loader_file_format)
    }

    /// Where `part` is written, until it is committed or published.
    pub(super) fn staged(&self, part: &Part) -> PathBuf {
        self.folders.staging.join(folders::staged_name(part))
    }

    /// Frees the room of parts that will not be committed.
    pub(super) fn discard(&self, parts: &[Part]) -> Result<(), Error> {
        disk::apply(parts.iter().map(|part| Step::Remove(self.staged(part))))
    }

    /// Adds `entry` with its staged parts, and removes those that it replaces.
    pub(super) fn commit(&self, entry: &Entry) -> Result<(), Error> {
        match self.settings.limit {
            Some(_) => self.publish(&entry.parts),
            None => disk::apply(commit::commit(&self.folders, entry)?),
        }
    }

    /// Changes the entry of the same id, whose parts stay. That takes no journal, unless it replaces others.
    pub(super) fn update(&self, entry: &Entry) -> Result<(), Error> {
        if !entry.replaces.is_empty() || self.settings.limit.is_some() {
            return self.commit(entry);
        }
        let path = Entry::file(&self.folders.ledger, &entry.id);
        disk::apply(Step::replace(&self.folders.staging, path.clone(), disk::to_json(entry, &path)?))
    }

    /// Makes a committed entry outlast a power cut, as it must before its file is taken away.
    pub(super) fn sync(&self, entry: &Entry) -> Result<(), Error> {
        let Folders { dataset, ledger, staging, .. } = &self.folders;
        // With `staging` too, its journal cannot come back and undo a later change to it.
        let parents = [dataset, ledger, staging].map(|folder| Step::Sync(folder.clone()));
        disk::apply(commit::sync_tables(&self.folders, &entry.parts).chain(parents))
    }

    /// Removes `entry` and its parts.
    pub(super) fn forget(&self, entry: &Entry) -> Result<(), Error> {
        disk::apply(commit::forget(&self.folders, entry))
    }

    /// Puts staged parts that no entry owns in place.
    pub(super) fn publish(&self, parts: &[Part]) -> Result<(), Error> {
        disk::apply(parts.iter().map(|part| commit::publish(&self.folders, &self.folders.staging, part)))
    }

    /// The names in the folder of `table` that end as a part's does.
    pub(super) fn parts_in(&self, table: &str) -> Result<BTreeSet<String>, Error> {
        let names = disk::names_in(&self.folders.dataset.join(table))?.into_iter();
        let ending = part_name("", None, self.settings.loader_file_format);
        Ok(names.filter_map(|name| name.into_string().ok()).filter(|name| name.ends_with(&ending)).collect())
    }

    /// Removes parts that no entry owns.
    pub(super) fn remove(&self, table: &str, names: &BTreeSet<String>) -> Result<(), Error> {
        let folder = self.folders.dataset.join(table);
        disk::apply(names.iter().map(|name| Step::Remove(folder.join(name))).chain([Step::Sync(folder.clone())]))
    }

    /// Keeps the other shards from tidying the tables, until the file is dropped.
    pub(super) fn tidy_alone(&self, watch: &Watch) -> Result<File, Error> {
        lock::exclusive(&self.folders.output, "tidy", watch)
    }

    /// Leaves the staging folder empty, and all that the run did durable.
    pub(super) fn settle(&self) -> Result<(), Error> {
        let Folders { dataset, ledger, staging, .. } = &self.folders;
        commit::recover(&self.folders, staging)?;
        create_folder(staging)?;
        let tables = disk::names_in(dataset)?.into_iter().map(|table| dataset.join(table)).filter(|path| path.is_dir());
        disk::apply(tables.chain([dataset.clone(), ledger.clone()]).map(Step::Sync))
    }

    pub(super) fn write_report(&self, text: &str) -> Result<(), Error> {
        report_files(self.settings).try_for_each(|path| {
            path.parent().map_or(Ok(()), create_folder)?;
            disk::apply(Step::replace(&self.folders.staging, path, text.into()))
        })
    }
}
