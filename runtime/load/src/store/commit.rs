//! The commit of one file: its new parts appear and its old ones go, as one change.
//!
//! Renaming the new entry into the staging folder is the point of commit. There it is a journal,
//! from which the rest can be done any number of times; in the end it moves to the ledger.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::disk::{self, Step};
use super::folders::{Folders, staged_name};
use super::{Entry, Part};
use crate::Error;
use crate::error::At;

/// Every step of committing `entry`, whose new parts are staged and synced.
pub(super) fn commit(folders: &Folders, entry: &Entry) -> Result<Vec<Step>, Error> {
    let staging = &folders.staging;
    let journal = Entry::file(staging, &entry.id);
    let bytes = disk::to_json(entry, &journal)?;
    let mut steps = Vec::from(Step::replace(staging, journal, bytes));
    steps.push(Step::Sync(staging.clone()));
    steps.extend(roll_forward(folders, staging, entry)?);
    Ok(steps)
}

/// The new names are not synced: if a power cut loses one, the file is seen to lack a part.
fn roll_forward(folders: &Folders, staging: &Path, entry: &Entry) -> Result<Vec<Step>, Error> {
    let mut steps = Vec::new();
    for id in &entry.replaces {
        steps.extend(Entry::read(&Entry::file(&folders.ledger, id))?.iter().flat_map(|old| forget(folders, old)));
    }
    steps.extend(entry.parts.iter().map(|part| publish(folders, staging, part)));
    steps.push(Step::Rename { from: Entry::file(staging, &entry.id), to: Entry::file(&folders.ledger, &entry.id) });
    Ok(steps)
}

pub(super) fn publish(folders: &Folders, staging: &Path, part: &Part) -> Step {
    Step::Publish { from: staging.join(staged_name(part)), to: folders.part(part) }
}

/// The steps that remove `entry`. Its parts go durably first, so that none is left without an owner.
pub(super) fn forget(folders: &Folders, entry: &Entry) -> Vec<Step> {
    let parts = entry.parts.iter().map(|part| Step::Remove(folders.part(part)));
    parts
        .chain(sync_tables(folders, &entry.parts))
        .chain([Step::Remove(Entry::file(&folders.ledger, &entry.id))])
        .collect()
}

pub(super) fn sync_tables(folders: &Folders, parts: &[Part]) -> impl Iterator<Item = Step> {
    let tables: BTreeSet<_> = parts.iter().map(|part| folders.dataset.join(&part.table)).collect();
    tables.into_iter().map(Step::Sync)
}

/// Finishes the commits that were begun in `staging`, and removes it with all that was not committed.
pub(super) fn recover(folders: &Folders, staging: &Path) -> Result<(), Error> {
    for entry in Entry::read_all(staging)? {
        disk::apply(roll_forward(folders, staging, &entry)?)?;
    }
    disk::if_found(fs::remove_dir_all(staging)).map(drop).at(staging)
}

#[cfg(test)]
mod tests {
    use super::super::{Holdings, State};
    use super::*;
    use crate::Settings;

    /// Stages two parts of `t` and one of `u`, each holding `id`.
    fn stage(folders: &Folders, id: &str, replaces: &[&str]) -> Entry {
        let part = |(table, number): (&str, u8)| Part { table: table.into(), name: format!("{id}-{number}"), rows: 1 };
        let parts = Vec::from([("t", 0), ("t", 1), ("u", 0)].map(part));
        fs::create_dir_all(&folders.staging).unwrap();
        fs::create_dir_all(&folders.ledger).unwrap();
        parts.iter().for_each(|part| fs::write(folders.staging.join(staged_name(part)), id).unwrap());
        Entry {
            id: id.into(),
            target: 0,
            state: State::Loaded,
            run: "run".into(),
            canonical: "/in/a.xml".into(),
            path: "/in/a.xml".into(),
            name: "a.xml".into(),
            stamp: Default::default(),
            digest: None,
            first_id: None,
            records: 3,
            rejected_records: 0,
            parts,
            replaces: replaces.iter().map(|&id| id.into()).collect(),
        }
    }

    fn visible(folders: &Folders) -> Vec<String> {
        let files = Holdings::list(&folders.dataset).unwrap();
        let paths =
            files.iter().flat_map(|(table, names)| names.iter().map(|name| folders.dataset.join(&**table).join(name)));
        paths.map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    /// Stops a commit after `first` steps, and its recovery after `second`; then recovers in full.
    /// Returns the one load that is left, and the most steps that either could have taken.
    fn stop_and_resume(first: usize, second: usize) -> (String, usize) {
        let output = tempfile::tempdir().unwrap();
        let folders = Folders::new(&Settings::new("in", output.path(), "d"));
        disk::apply(commit(&folders, &stage(&folders, "old", &[])).unwrap()).unwrap();
        let steps = commit(&folders, &stage(&folders, "new", &["old"])).unwrap();
        let count = steps.len();
        disk::apply(steps.into_iter().take(first)).unwrap();
        assert!(visible(&folders).iter().collect::<BTreeSet<_>>().len() <= 1, "both loads are visible");
        for entry in Entry::read_all(&folders.staging).unwrap() {
            disk::apply(roll_forward(&folders, &folders.staging, &entry).unwrap().into_iter().take(second)).unwrap();
        }

        recover(&folders, &folders.staging).unwrap();
        let holdings = Holdings::read(&folders).unwrap();
        let [entry] = &holdings.entries[..] else { panic!("{:?}", holdings.entries) };
        assert!(holdings.is_whole(entry) && !folders.staging.exists());
        assert_eq!(visible(&folders), [entry.id.as_str(); 3]);
        (entry.id.clone(), count)
    }

    #[test]
    fn a_commit_stopped_at_any_step_leaves_the_old_load_or_the_new_one() {
        let (_, steps) = stop_and_resume(0, 0);
        for first in 0..=steps {
            for second in 0..=steps {
                // The second step renames the journal into place.
                assert_eq!(stop_and_resume(first, second).0, if first < 2 { "old" } else { "new" });
            }
        }
    }
}
