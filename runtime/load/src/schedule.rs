//! Decides, from the ledger, what a run does with each file.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use rayon::prelude::*;

use crate::store::{Entry, Holdings, State, if_found};
use crate::watch::Watch;
use crate::{Error, Input, Settings, reader};

/// A file to read.
pub(crate) struct Load<'a> {
    pub input: &'a Input,
    /// The id of its new entry.
    pub id: String,
    /// The state of that entry, unless the file is rejected.
    pub state: State,
    /// The entries that give way to it. If it is rejected, only the rejected ones do.
    pub replaces: Vec<&'a Entry>,
    /// Whether `--after-load` leaves it until the rest of the run is done.
    pub is_held_back: bool,
}

/// A file that is loaded already.
pub(crate) struct Skip<'a> {
    pub input: &'a Input,
    /// Its entry, with the path and the time that the file has now.
    pub entry: Entry,
    /// Whether the ledger has to be told.
    pub is_updated: bool,
}

#[derive(Default)]
pub(crate) struct Schedule<'a> {
    pub loads: Vec<Load<'a>>,
    pub skips: Vec<Skip<'a>>,
    /// The entries of files that have gone from the input folders.
    pub gone: Vec<&'a Entry>,
    /// The entries that lack a part, and whose files are not among the inputs.
    pub damaged: Vec<&'a Entry>,
}

impl<'a> Schedule<'a> {
    pub(crate) fn new(
        inputs: &'a [Input],
        holdings: &'a Holdings,
        target: usize,
        settings: &Settings,
        watch: &Watch,
    ) -> Result<Self, Error> {
        let is_ours = |entry: &&Entry| entry.target == target && settings.covers(entry.base_name());
        let entries: Vec<_> = holdings.entries.iter().filter(is_ours).collect();
        let mut index = Index::new(&entries, inputs);
        let inputs: Vec<_> = inputs.iter().filter(|input| settings.covers(input.base_name())).collect();
        let digest = |input: &&Input| index.needs_digest(input).then(|| reader::digest_of(input, watch).ok()).flatten();
        let digests: Vec<_> = inputs.par_iter().map(digest).collect();
        watch.check()?;

        let (mut schedule, mut ids) = (Self::default(), holdings.ids());
        for (input, digest) in inputs.into_iter().zip(digests) {
            let (same, mut replaces) = index.claim(input, digest.as_deref());
            let is_due = || {
                settings.reprocess
                    || replaces.iter().any(|entry| entry.state == State::Rejected && entry.stamp == input.stamp)
                    || (settings.source_version.is_some() && input.verify(settings).is_err())
            };
            match same {
                Some(entry) if holdings.is_whole(entry) && !is_due() => {
                    schedule.skips.push(Skip::new(input, entry, &replaces))
                }
                _ => {
                    let is_kept = input.is_stream() || same.is_some_and(|entry| entry.state == State::Kept);
                    let state = if is_kept { State::Kept } else { State::Loaded };
                    replaces.extend(same);
                    schedule.loads.push(Load {
                        input,
                        id: ids.next(input.base_name()),
                        state,
                        replaces,
                        is_held_back: false,
                    });
                }
            }
        }

        hold_back(&mut schedule.loads);

        let folders = settings.input_folders();
        for entry in entries.into_iter().filter(|entry| !index.claimed.contains(&*entry.id)) {
            let is_within =
                folders.iter().any(|folder| entry.path.starts_with(folder) || entry.canonical.starts_with(folder));
            if entry.state != State::Kept && is_within && index.has_left(entry) {
                schedule.gone.push(entry);
            } else if entry.state != State::Rejected && !holdings.is_whole(entry) {
                schedule.damaged.push(entry);
            }
        }
        Ok(schedule)
    }
}

/// Holds back the last file, so that a run that is stopped has an input left to be finished with;
/// and each file that would race an earlier one to the same place in the target folder.
fn hold_back(loads: &mut [Load<'_>]) {
    let (count, mut places) = (loads.len(), HashSet::new());
    for (load, number) in loads.iter_mut().zip(1..) {
        load.is_held_back = !places.insert(load.input.name.to_lowercase()) || number == count;
    }
}

impl<'a> Skip<'a> {
    fn new(input: &'a Input, old: &Entry, replaces: &[&Entry]) -> Self {
        let is_updated = old.canonical != input.canonical || old.stamp != input.stamp || !replaces.is_empty();
        let entry = Entry {
            canonical: input.canonical.clone(),
            path: input.path.clone(),
            name: input.name.clone(),
            stamp: input.stamp,
            replaces: replaces.iter().map(|entry| entry.id.clone()).collect(),
            ..old.clone()
        };
        Self { input, entry, is_updated }
    }
}

/// Finds the entries of an input without a search, since there may be very many of both.
#[derive(Default)]
struct Index<'a> {
    inputs: HashSet<&'a Path>,
    /// The entries that follow the file at each canonical path.
    by_path: HashMap<&'a Path, Vec<&'a Entry>>,
    /// The entries whose files have left or were taken, by base name and digest.
    absent: HashMap<(&'a OsStr, Option<String>), Vec<&'a Entry>>,
    /// The base names and sizes of those.
    absent_sizes: HashSet<(&'a OsStr, u64)>,
    claimed: HashSet<&'a str>,
}

impl<'a> Index<'a> {
    fn new(entries: &[&'a Entry], inputs: &'a [Input]) -> Self {
        let mut index = Self { inputs: inputs.iter().map(|input| &*input.canonical).collect(), ..Self::default() };
        for &entry in entries {
            if entry.state != State::Kept && !index.has_left(entry) {
                index.by_path.entry(&entry.canonical).or_default().push(entry);
            } else if entry.digest.is_some() {
                index.absent_sizes.insert((entry.base_name(), entry.stamp.size));
                index.absent.entry((entry.base_name(), entry.digest.clone())).or_default().push(entry);
            } else if entry.state == State::Rejected {
                index.absent.entry((entry.base_name(), None)).or_default().push(entry);
            }
        }
        index
    }

    fn has_left(&self, entry: &Entry) -> bool {
        // A folder has an entry if it could not be read. What cannot be examined may well be there.
        let is_missing = |path: &Path| if_found(path.metadata()).is_ok_and(|found| found.is_none_or(|it| it.is_dir()));
        !self.inputs.contains(&*entry.canonical) && (is_missing(&entry.canonical) || is_missing(&entry.path))
    }

    fn at_path(&self, input: &Input) -> impl Iterator<Item = &'a Entry> {
        self.by_path.get(&*input.canonical).into_iter().flatten().copied()
    }

    /// Whether only its bytes can tell if the file is a loaded one.
    fn needs_digest(&self, input: &Input) -> bool {
        let loaded = self.at_path(input).find(|entry| entry.state == State::Loaded);
        match loaded.map(|entry| entry.stamp) {
            _ if input.is_stream() => false,
            Some(stamp) if stamp.size == input.stamp.size => stamp != input.stamp,
            _ => self.absent_sizes.contains(&(input.base_name(), input.stamp.size)),
        }
    }

    /// The entry that has the very bytes of `input`, if any, and the entries that it supersedes.
    fn claim(&mut self, input: &'a Input, digest: Option<&str>) -> (Option<&'a Entry>, Vec<&'a Entry>) {
        if input.is_stream() {
            return (None, Vec::new());
        }
        let mut others: Vec<_> = self.at_path(input).collect();
        let is_same = |entry: &&Entry| {
            entry.state == State::Loaded && (entry.stamp == input.stamp || entry.digest.as_deref() == digest)
        };
        let in_place = others.iter().position(is_same).map(|at| others.remove(at));
        let mut moved =
            |digest: Option<&str>| self.absent.get_mut(&(input.base_name(), digest.map(str::to_owned)))?.pop();
        let same = in_place.or_else(|| moved(Some(digest?)));
        // A rejected file has no digest, so one that has moved is known by its name alone.
        if in_place.is_none() && others.is_empty() {
            others.extend(moved(None));
        }
        self.claimed.extend(others.iter().chain(&same).map(|entry| &*entry.id));
        (same, others)
    }
}
