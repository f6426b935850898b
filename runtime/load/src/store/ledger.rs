//! What a dataset holds: the ledger's entries, and the files in its tables' folders.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::disk;
use super::folders::{Folders, Mark, numbered, split_number, stem};
use crate::Error;
use crate::error::At;
use crate::inputs::Stamp;
use crate::settings::is_one_name;

/// One load of one file. The format is described in `docs/guarantees.md`, and is frozen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The start of its parts' names, and the name of its own file.
    pub id: String,
    /// The place in the catalog of the tables that it was loaded into.
    pub target: usize,
    pub state: State,
    /// The id of the run that read the file.
    pub run: String,
    #[serde(with = "any_path")]
    pub canonical: PathBuf,
    /// Where the file was found, which may be a link.
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub name: String,
    #[serde(flatten)]
    pub stamp: Stamp,
    /// XXH3-128 of the bytes as stored. A stream and a rejected file have none.
    pub digest: Option<String>,
    /// The number of its first record, if records are numbered across files.
    pub first_id: Option<u64>,
    pub records: u64,
    pub rejected_records: u64,
    pub parts: Vec<Part>,
    /// The entries that its commit removes.
    pub replaces: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    /// The rows follow the file: they change with it, and can be pruned once it has gone.
    Loaded,
    /// The rows stay for good: they came from a stream, or `--after-load` takes the file away.
    Kept,
    /// The file gave only its row of `_rejected`.
    Rejected,
}

/// One file in a table's folder.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub table: String,
    pub name: String,
    pub rows: u64,
}

impl Entry {
    pub(crate) fn base_name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    /// The file in `folder` of the entry `id`.
    pub(super) fn file(folder: &Path, id: &str) -> PathBuf {
        folder.join(format!("{id}.json"))
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>, Error> {
        let entry: Option<Self> = disk::read_json(path)?;
        // These names choose files to remove.
        let is_sound = |entry: &Self| {
            let parts = entry.parts.iter().flat_map(|part| [&part.table, &part.name]);
            parts.chain(&entry.replaces).chain([&entry.id]).all(|name| is_one_name(name))
        };
        if entry.as_ref().is_none_or(is_sound) {
            Ok(entry)
        } else {
            Err(io::Error::other("it is damaged: it names a file outside the dataset")).at(path)
        }
    }

    /// The entries in `folder`, by id. Another shard may remove one of its own meanwhile.
    pub(super) fn read_all(folder: &Path) -> Result<Vec<Self>, Error> {
        let mut names = disk::names_in(folder)?;
        names.retain(|name| Path::new(name).extension() == Some("json".as_ref()));
        names.sort();
        names.iter().filter_map(|name| Self::read(&folder.join(name)).transpose()).collect()
    }
}

/// A dataset at one moment.
#[derive(Debug, Default)]
pub(crate) struct Holdings {
    pub entries: Vec<Entry>,
    /// The names in each table's folder, whoever wrote them.
    files: BTreeMap<String, HashSet<String>>,
}

impl Holdings {
    pub(crate) fn read(folders: &Folders) -> Result<Self, Error> {
        Ok(Self { entries: Entry::read_all(&folders.ledger)?, files: Self::list(&folders.dataset)? })
    }

    pub(super) fn list(dataset: &Path) -> Result<BTreeMap<String, HashSet<String>>, Error> {
        let names = |folder: &Path| -> Result<HashSet<_>, Error> {
            Ok(disk::names_in(folder)?.into_iter().filter_map(|name| name.into_string().ok()).collect())
        };
        names(dataset)?.into_iter().map(|table| names(&dataset.join(&table)).map(|files| (table, files))).collect()
    }

    pub(crate) fn has(&self, part: &Part) -> bool {
        self.files.get(&part.table).is_some_and(|names| names.contains(&part.name))
    }

    /// Whether all of the entry's parts are in place.
    pub(crate) fn is_whole(&self, entry: &Entry) -> bool {
        entry.parts.iter().all(|part| self.has(part))
    }

    /// The files in the folder of `table` that no run is known to have written.
    pub(crate) fn strangers(&self, table: &str) -> impl Iterator<Item = &String> {
        let parts = self.entries.iter().flat_map(|entry| &entry.parts);
        let ours: HashSet<_> = parts.filter(|part| part.table == table).map(|part| &part.name).collect();
        let is_marked = |name: &str| Mark::ALL.iter().any(|mark| mark.is_on(name));
        self.files.get(table).into_iter().flatten().filter(move |name| !ours.contains(name) && !is_marked(name))
    }

    /// Ids that no entry has, and that no file's name begins with, not even a stranger's.
    pub(crate) fn ids(&self) -> Ids {
        let of_parts = self.files.values().flatten().filter_map(|name| Some(split_number(name.rsplit_once('.')?.0)?.0));
        let mut ids = Ids::default();
        for (stem, number) in self.entries.iter().map(|entry| &*entry.id).chain(of_parts).filter_map(split_number) {
            let last = ids.last(stem);
            *last = u64::from(number).max(*last);
        }
        ids
    }
}

/// Counts the loads of each base name.
#[derive(Debug, Default)]
pub(crate) struct Ids(HashMap<String, u64>);

impl Ids {
    pub(crate) fn next(&mut self, base_name: &OsStr) -> String {
        let stem = stem(base_name);
        let last = self.last(&stem);
        *last += 1;
        numbered(&stem, *last)
    }

    /// Some file systems ignore case.
    fn last(&mut self, stem: &str) -> &mut u64 {
        self.0.entry(stem.to_lowercase()).or_default()
    }
}

/// A path as a string or, if it is not Unicode, as the platform's own code units.
mod any_path {
    use std::ffi::OsString;
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(serializer),
            None => path.as_os_str().serialize(serializer),
        }
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Native(OsString),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Native(units) => units.into(),
        })
    }
}
