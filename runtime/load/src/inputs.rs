//! Finds the files to load.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::path::{self, Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, TimeDelta, Utc};
use globset::{GlobBuilder, GlobMatcher};
use regex::bytes::Regex;
use walkdir::{DirEntry, WalkDir};
use xsdgen_formats::Format;

use crate::store::{METADATA_FOLDER, STATE_FOLDER};
use crate::{Error, Settings, checksum, report};

/// KBase's task service does not let these characters through, so its users spell them out.
const SPELT_OUT: [(&str, &str); 6] = [
    ("__GLOBSTAR__", "**"),
    ("__STAR__", "*"),
    ("__QMARK__", "?"),
    ("__LBRACK__", "["),
    ("__RBRACK__", "]"),
    ("__BANG__", "!"),
];

/// One file to load, or standard input.
#[derive(Debug, Clone)]
pub struct Input {
    /// Where it was found, from the root. Only the names below the input folder may be links.
    pub(crate) path: PathBuf,
    /// What the ledger knows it by.
    pub(crate) canonical: PathBuf,
    pub(crate) relative: PathBuf,
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) stamp: Stamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Pipe,
    Stdin,
}

/// What tells, without reading it, that a file has not changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Stamp {
    pub size: u64,
    pub modified: Option<DateTime<Utc>>,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        // A file system can hold times that `DateTime::from` would panic on.
        let as_date = |time: SystemTime| match time.duration_since(UNIX_EPOCH) {
            Ok(after) => DateTime::UNIX_EPOCH.checked_add_signed(TimeDelta::from_std(after).ok()?),
            Err(before) => DateTime::UNIX_EPOCH.checked_sub_signed(TimeDelta::from_std(before.duration()).ok()?),
        };
        Self { size: metadata.len(), modified: metadata.modified().ok().and_then(as_date) }
    }
}

impl Input {
    /// Its path from the input folder, or its base name if it was given by itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its absolute path, or `-` for standard input.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is standard input or a pipe, which can be read only once.
    pub fn is_stream(&self) -> bool {
        self.kind != Kind::File
    }

    /// When it was last changed, unless it is a stream.
    pub fn modified(&self) -> Option<SystemTime> {
        self.stamp.modified.filter(|_| !self.is_stream()).map(Into::into)
    }

    /// An input that was found by another process, or in another file system.
    #[doc(hidden)]
    pub fn described(path: PathBuf, name: String, modified: Option<SystemTime>, is_stream: bool) -> Self {
        let stream = if path == Path::new("-") { Kind::Stdin } else { Kind::Pipe };
        let kind = if is_stream { stream } else { Kind::File };
        let stamp = Stamp { size: 0, modified: modified.map(DateTime::from) };
        Self { canonical: path.clone(), path, relative: (&name).into(), name, kind, stamp }
    }

    pub(crate) fn base_name(&self) -> &OsStr {
        self.relative.file_name().unwrap_or_default()
    }

    fn stdin() -> Self {
        let (path, name) = (PathBuf::from("-"), "stdin".to_owned());
        Self {
            canonical: path.clone(),
            path,
            relative: (&name).into(),
            name,
            kind: Kind::Stdin,
            stamp: Stamp::default(),
        }
    }

    /// A path that cannot be examined is an input too, so that it is rejected by name and not lost.
    fn within(folder: &Path, path: PathBuf) -> Self {
        let metadata = fs::metadata(&path).ok();
        let is_pipe = metadata.as_ref().is_some_and(|metadata| !metadata.is_file() && !metadata.is_dir());
        let relative = path.strip_prefix(folder).unwrap_or(&path).to_owned();
        Self {
            canonical: path.canonicalize().unwrap_or_else(|_| path.clone()),
            name: relative.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/"),
            kind: if is_pipe { Kind::Pipe } else { Kind::File },
            stamp: metadata.as_ref().map(Stamp::from).unwrap_or_default(),
            relative,
            path,
        }
    }
}

impl Settings {
    /// The files of every shard together, in path order. It is an error if there is none.
    pub fn inputs(&self) -> Result<Vec<Input>, Error> {
        let finder = Finder::new(self)?;
        let mut inputs = Vec::new();
        for path in &self.input_dir {
            finder.find(path, &mut inputs).map_err(|source| Error::Input { path: path.clone(), source })?;
        }
        inputs.sort_by(|a, b| a.path.cmp(&b.path));
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.canonical.clone()));
        self.admit(inputs, &finder, &self.input_dir)
    }

    /// The same for a folder of another file system, given the path of every file below it.
    #[doc(hidden)]
    pub fn inputs_among(&self, folder: &Path, mut files: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
        let finder = Finder::new(self)?;
        files.retain(|path| !is_part(path) && finder.takes(folder, path));
        files.sort();
        self.admit(files, &finder, &[folder.to_owned()])
    }

    fn admit<T>(&self, inputs: Vec<T>, finder: &Finder, given: &[PathBuf]) -> Result<Vec<T>, Error> {
        match inputs.len() {
            0 => Err(finder.nothing_found(given)),
            count @ 2.. if self.source_version.is_some() => {
                Err(Error::setting("--source-version", format!("it is for a single input, and there are {count}")))
            }
            _ => Ok(inputs),
        }
    }

    /// The canonical paths of the inputs that are folders.
    pub(crate) fn input_folders(&self) -> Vec<PathBuf> {
        self.input_dir.iter().filter(|path| path.is_dir()).filter_map(|path| path.canonicalize().ok()).collect()
    }
}

fn is_part(path: &Path) -> bool {
    Format::ALL.iter().any(|format| path.extension() == Some(format.extension().as_ref()))
}

struct Finder {
    glob: Option<GlobMatcher>,
    regex: Option<Regex>,
    output: Option<PathBuf>,
    target: Option<PathBuf>,
}

impl Finder {
    fn new(settings: &Settings) -> Result<Self, Error> {
        let default = settings.file_regex.is_none().then_some(&settings.default_glob);
        let glob = settings.file_glob.as_ref().or(default).map(|glob| {
            let glob = SPELT_OUT.iter().fold(glob.clone(), |glob, (word, sign)| glob.replace(word, sign));
            let mut builder = GlobBuilder::new(glob.trim_start_matches("./"));
            builder.case_insensitive(true).literal_separator(true).build().map(|glob| glob.compile_matcher())
        });
        let regex = settings.file_regex.as_deref().map(Regex::new);
        Ok(Self {
            glob: glob.transpose().map_err(|error| Error::setting("--file-glob", error))?,
            regex: regex.transpose().map_err(|error| Error::setting("--file-regex", error))?,
            output: settings.output_dir.canonicalize().ok(),
            target: settings.target_folder.as_ref().and_then(|folder| folder.canonicalize().ok()),
        })
    }

    fn find(&self, given: &Path, inputs: &mut Vec<Input>) -> std::io::Result<()> {
        if given == Path::new("-") {
            inputs.push(Input::stdin());
        } else if fs::metadata(given)?.is_dir() {
            fs::read_dir(given)?;
            self.walk(&given.canonicalize()?, inputs);
        } else if !checksum::is_checksum_file(given) {
            let folder = path::absolute(given)?.parent().unwrap_or(given).canonicalize()?;
            inputs.push(Input::within(&folder, folder.join(given.file_name().unwrap_or_default())));
        }
        Ok(())
    }

    fn walk(&self, folder: &Path, inputs: &mut Vec<Input>) {
        if self.target.as_deref() == Some(folder) {
            return;
        }
        let entries = WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
        let paths = entries.filter_entry(|entry| !self.is_ours(entry)).filter_map(|entry| match entry {
            Ok(entry) => (entry.file_type().is_file() && self.takes(folder, entry.path())).then(|| entry.into_path()),
            Err(error) if error.loop_ancestor().is_some() => None,
            Err(error) => error.path().filter(|path| path.is_dir() || self.takes(folder, path)).map(Path::to_owned),
        });
        inputs.extend(paths.map(|path| Input::within(folder, path)));
    }

    /// Whether this or another run wrote it. Parts are named after their inputs, so globs match them.
    fn is_ours(&self, entry: &DirEntry) -> bool {
        let (path, name) = (entry.path(), entry.file_name());
        let beside_output = path.parent() == self.output.as_deref();
        if entry.file_type().is_dir() {
            let canonical = path.canonicalize().ok();
            let is_destination = canonical.is_some() && (canonical == self.output || canonical == self.target);
            is_destination || name == STATE_FOLDER || (beside_output && name == METADATA_FOLDER)
        } else {
            is_part(path) || (beside_output && report::is_report_name(name))
        }
    }

    fn takes(&self, folder: &Path, path: &Path) -> bool {
        let base = path.file_name().unwrap_or_default();
        let relative = path.strip_prefix(folder).unwrap_or(path).as_os_str();
        let by_glob =
            |glob: &GlobMatcher| glob.is_match(if glob.glob().glob().contains('/') { relative } else { base });
        let by_regex = |regex: &Regex| [base, relative].iter().any(|name| regex.is_match(name.as_encoded_bytes()));
        self.glob.as_ref().is_none_or(by_glob)
            && self.regex.as_ref().is_none_or(by_regex)
            && !checksum::is_checksum_file(path)
    }

    fn nothing_found(&self, given: &[PathBuf]) -> Error {
        let glob = self.glob.iter().map(|glob| format!("--file-glob '{}'", glob.glob()));
        let regex = self.regex.iter().map(|regex| format!("--file-regex '{regex}'"));
        let folders: Vec<_> = given.iter().map(|path| path.to_string_lossy()).collect();
        Error::NoInput { pattern: glob.chain(regex).collect::<Vec<_>>().join(" and "), folders: folders.join(", ") }
    }
}
