//! Where everything is in an output folder, and what parts are called.

use std::ffi::OsStr;
use std::path::PathBuf;

use xsdgen_formats::Format;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::Part;
use crate::{Settings, Shard};

pub(crate) const STATE_FOLDER: &str = ".xsdgen";
pub(crate) const METADATA_FOLDER: &str = "pipeline_metadata";

/// The most bytes of an input's name that begin a part's. Most file systems allow 255 in all.
const STEM_BYTES: usize = 160;

/// The folders of one dataset.
#[derive(Debug)]
pub(crate) struct Folders {
    pub output: PathBuf,
    /// The parent of the tables' folders.
    pub dataset: PathBuf,
    /// The parent of `ledger` and `stagings`.
    pub state: PathBuf,
    pub ledger: PathBuf,
    /// The parent of each shard's `staging`.
    pub stagings: PathBuf,
    /// This process's own.
    pub staging: PathBuf,
}

impl Folders {
    pub(crate) fn new(settings: &Settings) -> Self {
        let output = settings.output_dir.clone();
        let state = output.join(STATE_FOLDER).join("datasets").join(&settings.dataset_name);
        let stagings = state.join("staging");
        Self {
            dataset: output.join(&settings.dataset_name),
            ledger: state.join("ledger"),
            staging: stagings.join(settings.shard.map_or("all".to_owned(), Shard::label)),
            stagings,
            state,
            output,
        }
    }

    pub(super) fn catalog(&self) -> PathBuf {
        self.state.join("catalog.json")
    }

    pub(crate) fn part(&self, part: &Part) -> PathBuf {
        self.dataset.join(&part.table).join(&part.name)
    }
}

/// What `part` is called while it is staged.
pub(super) fn staged_name(part: &Part) -> String {
    format!("{:032x}.staged", xxh3_128(format!("{}/{}", part.table, part.name).as_bytes()))
}

/// What marks the name of a part that no ledger entry owns as ours, and says what it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// It has no rows, and is there so that its table can be queried.
    Empty,
    /// It is from a run with `--limit`.
    Sample,
    /// It holds some of the rows of another table's part.
    Subset,
}

impl Mark {
    pub(crate) const ALL: [Self; 3] = [Self::Empty, Self::Sample, Self::Subset];

    fn text(self) -> &'static str {
        match self {
            Self::Empty => ".xsdgen-empty",
            Self::Sample => ".xsdgen-sample",
            Self::Subset => ".xsdgen-subset",
        }
    }

    pub(crate) fn is_on(self, name: &str) -> bool {
        name.rsplit_once('.').is_some_and(|(rest, _)| rest.ends_with(self.text()))
    }
}

pub(crate) fn part_name(start: &str, mark: Option<Mark>, format: Format) -> String {
    format!("{start}{}.{}", mark.map_or("", Mark::text), format.extension())
}

/// How the names of an input's parts begin: with its base name, wherever that can be.
pub(crate) fn stem(base_name: &OsStr) -> String {
    let name = base_name.to_string_lossy().replace('\\', "_");
    // Spark and pyarrow pass over a file whose name begins so.
    let prefix = if name.starts_with(['_', '.']) { "x" } else { "" };
    let stem = format!("{prefix}{}", &name[..name.floor_char_boundary(STEM_BYTES)]);
    // Shards count the loads of different names, and so those must never share a stem.
    if *base_name == *stem { stem } else { format!("{stem}-{:016x}", xxh3_64(base_name.as_encoded_bytes())) }
}

/// `text` with a number that sorts by name.
pub(crate) fn numbered(text: &str, number: u64) -> String {
    format!("{text}-{number:05}")
}

/// The inverse of [`numbered`].
pub(super) fn split_number(text: &str) -> Option<(&str, u32)> {
    let (text, number) = text.rsplit_once('-')?;
    Some((text, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stem_is_the_base_name_unless_readers_or_file_systems_would_balk() {
        assert_eq!(stem("a b.xml.gz".as_ref()), "a b.xml.gz");
        assert!(stem("_a.xml".as_ref()).starts_with("x_a.xml-"));
        assert!(stem(".a.xml".as_ref()).starts_with("x.a.xml-"));
        let [one, two] = ["1", "2"].map(|end| stem(format!("a{}{end}", "é".repeat(120)).as_ref()));
        assert!(one != two && one.len() < 200);
    }
}
