//! What a run is told. With the `cli` feature each field is also a flag, and its docs are the help.
//!
//! Only the pipeline reads this. Each part of the load gets a small struct of its own, which is made here.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;

use serde::{Deserialize, Serialize};
use xsdgen_formats::{Codec, Encoding, Format};
use xsdgen_output::catalog::Catalog;
use xsdgen_output::destination::Destination;
use xsdgen_output::names::Keys;
use xsdgen_output::row_settings::RowSettings;
use xsdgen_output::shard::Shard;
use xsdgen_output::table_format;
use xsdgen_plan::Naming;
use xsdgen_read::ReadOptions;
use xsdgen_storage::{Anywhere, Disk, Inputs, Kind, Location, Source, Store, StreamCopies};

use crate::error::Error;
use crate::inputs::members::MemberChoice;
use crate::inputs::opener::Opener;
use crate::inputs::search::{FoundInputs, Pattern, Search};
use crate::monitor::Monitor;
use crate::{AfterLoad, Algorithm, ChecksumError, Input, Verify};
use xsdgen_checksums::Checksums;

/// Where the files are, where their tables go, and how.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// A folder, a file, `-` for standard input or, with the `cloud` feature, a URL; may repeat.
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "PATH", num_args = 1.., help_heading = "Input"))]
    pub input_dir: Vec<PathBuf>,
    /// The files to take from a folder; without a `/`, by base name at any depth.
    #[cfg_attr(feature = "clap", arg(short = 'g', long, value_name = "GLOB", help_heading = "Input"))]
    pub file_glob: Option<String>,
    /// Take the files whose base name or relative path matches this regular expression.
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", help_heading = "Input"))]
    pub file_regex: Option<String>,
    /// The members to take from a zip, tar or 7z archive; by default `*.xml*` and `*.nxml*`.
    #[cfg_attr(feature = "clap", arg(long, value_name = "GLOB", help_heading = "Input"))]
    pub member_glob: Option<String>,
    /// The glob that applies when neither a glob nor a regular expression is given.
    #[cfg_attr(feature = "clap", arg(skip = DEFAULT_GLOB))]
    pub default_glob: String,
    /// Check each file against a sidecar such as `FILE.md5`, or a folder's list such as `SHA256SUMS`.
    #[cfg_attr(feature = "clap", arg(long, value_name = "WHEN", help_heading = "Input"))]
    pub verify: Option<Verify>,
    /// How files are verified when `verify` is not given. It does not apply to pipes.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub default_verify: Verify,
    /// The SHA-256 digest that the one input must have.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHA256", help_heading = "Input"))]
    pub source_version: Option<String>,
    /// An e-mail address or a URL of yours, sent to web servers in the User-Agent; Wikimedia asks for one.
    #[cfg_attr(feature = "clap", arg(long, value_name = "ADDRESS", help_heading = "Input"))]
    pub contact: Option<String>,

    /// The folder for the tables, the report and the ledger; with the `cloud` feature, it may be in S3.
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "FOLDER", help_heading = "Output"))]
    pub output_dir: PathBuf,
    /// The folder of the tables, within the output folder.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub dataset_name: String,
    /// The format of the tables.
    #[cfg_attr(
        feature = "clap",
        arg(short = 'f', long, value_name = "FORMAT", value_enum, default_value_t, help_heading = "Output")
    )]
    pub loader_file_format: Format,
    /// How Parquet is compressed.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "CODEC", value_enum, default_value_t, help_heading = "Output")
    )]
    pub compression: Codec,
    /// The names of tables and columns: snake case, as in the schema, or safe for Athena and Glue.
    #[cfg_attr(feature = "clap", arg(long, value_parser = naming_parser(), default_value = "snake", help_heading = "Output"))]
    pub naming: Naming,
    /// Also put the report in `pipeline_metadata` within the output folder.
    #[cfg_attr(feature = "clap", arg(short = 'p', long, help_heading = "Output"))]
    pub use_output_dir_for_pipeline_metadata: bool,
    /// Load small files together, into a few large parts.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Output"))]
    pub bundle: bool,
    /// Keep in `_rescued` all that the rows do not hold, so that `xmltoarrow export` can give each file back; on unless =false.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = true, help_heading = "Output"))]
    pub rescue: bool,

    /// Load files again that are already loaded, replacing their rows.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Repeated runs"))]
    pub reprocess: bool,
    /// Remove the rows of loaded files that have gone from the input folders.
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Repeated runs"))]
    pub prune: bool,
    /// What to do with a file and its sidecars once it is durably loaded.
    #[cfg_attr(
        feature = "clap",
        arg(long, value_name = "ACTION", value_enum, default_value_t, help_heading = "Repeated runs")
    )]
    pub after_load: AfterLoad,
    /// Where loaded files are moved or archived to.
    #[cfg_attr(feature = "clap", arg(long, value_name = "FOLDER", help_heading = "Repeated runs"))]
    pub target_folder: Option<PathBuf>,

    /// How many cores to keep busy; all of them by default.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Running"))]
    pub threads: Option<NonZeroUsize>,
    /// The most rows in a batch.
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS", help_heading = "Running"))]
    pub buffer_size: Option<NonZeroUsize>,
    /// Take only this share of the files; N processes may then write to one folder.
    #[cfg_attr(feature = "clap", arg(long, value_name = "I/N", help_heading = "Running"))]
    pub shard: Option<Shard>,
    /// Try the first N records, unverified, in an empty folder; a full load replaces them.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Running"))]
    pub limit: Option<u64>,

    /// Reject a file with more rejected records than this.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", help_heading = "Limits"))]
    pub max_rejects: Option<u64>,
    /// Reject a file that takes longer than this.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS", help_heading = "Limits"))]
    pub timeout: Option<f64>,
    /// The pipes that a first pass has read, for the load to read again.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub(crate) stream_copies: StreamCopies,
}

const DEFAULT_GLOB: &str = "*.{xml,nxml}*";

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_dir: Vec::new(),
            file_glob: None,
            file_regex: None,
            member_glob: None,
            default_glob: DEFAULT_GLOB.to_owned(),
            verify: None,
            default_verify: Verify::default(),
            source_version: None,
            contact: None,
            output_dir: PathBuf::new(),
            dataset_name: String::new(),
            loader_file_format: Format::default(),
            compression: Codec::default(),
            naming: Naming::default(),
            use_output_dir_for_pipeline_metadata: false,
            bundle: false,
            rescue: true,
            reprocess: false,
            prune: false,
            after_load: AfterLoad::default(),
            target_folder: None,
            threads: None,
            buffer_size: None,
            shard: None,
            limit: None,
            max_rejects: None,
            timeout: None,
            stream_copies: StreamCopies::default(),
        }
    }
}

impl Settings {
    /// The default settings for loading `input` into `output_dir/dataset_name`.
    pub fn new(input: impl Into<PathBuf>, output_dir: impl Into<PathBuf>, dataset_name: impl Into<String>) -> Self {
        let (input_dir, output_dir, dataset_name) = (vec![input.into()], output_dir.into(), dataset_name.into());
        Self { input_dir, output_dir, dataset_name, ..Self::default() }
    }

    /// Refuses the first setting that makes no sense, without looking at any file.
    pub fn check(&self) -> Result<(), Error> {
        let output = Error::kind_of("--output-dir", &(&self.output_dir).into())?;
        let target = self.target_folder.as_ref().map(Location::from);
        self.input_dir.iter().try_for_each(|input| self.after_load.check(&input.into(), target.as_ref()))?;
        let takes = self.after_load != AfterLoad::None;
        let keeps = matches!(self.after_load, AfterLoad::Move | AfterLoad::Archive);
        let lacks_codec = self.compression == Codec::Zstd && !cfg!(feature = "zstd");
        let samples = self.limit.is_some();
        let is_sha256 = |digest: &str| Algorithm::Sha256.is_digest(digest);
        let rules = [
            (self.output_dir.as_os_str().is_empty(), "--output-dir", "a folder is needed"),
            (output == Kind::Web, "--output-dir", "a web folder cannot be written to; give a path or an s3:// URL"),
            (self.threads.is_some_and(|threads| threads.get() > 1024), "--threads", "must be 1024 or fewer"),
            (takes && self.reprocess, "--after-load", "cannot be used with Settings::reprocess"),
            (keeps && self.target_folder.is_none(), "--after-load", "move and archive need Settings::target_folder"),
            (
                samples && self.loader_file_format == Format::Delta,
                "--limit",
                "a sample has no log, so it cannot be a Delta table",
            ),
            (samples && takes, "--limit", "cannot be used with Settings::after_load"),
            (samples && self.prune, "--limit", "cannot be used with Settings::prune"),
            (samples && self.shard.is_some(), "--limit", "cannot be used with Settings::shard"),
            (samples && self.source_version.is_some(), "--limit", "cannot be used with Settings::source_version"),
            (self.timeout.is_some_and(|seconds| seconds.is_nan() || seconds < 0.0), "--timeout", "must be 0 or more"),
            (!self.source_version.as_deref().is_none_or(is_sha256), "--source-version", "must be 64 hex digits"),
            (self.contact.as_ref().is_some_and(|it| it.contains(char::is_control)), "--contact", "must be one line"),
            (lacks_codec, "--compression", "zstd needs a build with the `zstd` feature"),
        ];
        match rules.into_iter().find(|(broken, ..)| *broken) {
            Some((_, flag, problem)) => Err(Error::setting(flag, problem)),
            None => self.member_choice().and(self.destination(&self.storages())).map(drop),
        }
    }

    /// The files of every shard together, in path order. It is an error if there is none.
    pub fn inputs(&self) -> Result<Vec<Input>, Error> {
        let search = self.search()?;
        let found = search.run(&*self.storages().inputs)?;
        search.admit(found.inputs.len(), &found.passed_over).map(|()| found.inputs)
    }

    /// The same for a folder of another file system, given the path of every file below it.
    pub fn inputs_among(&self, folder: &Path, files: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
        let inputs = self.search()?.among(folder.into(), files.into_iter().map(Location::from).collect())?;
        Ok(inputs.iter().map(|input| input.as_path().to_owned()).collect())
    }

    /// The catalog of the dataset, if it has one and this is no sample. No lock is taken.
    pub fn catalog(&self) -> Result<Option<Catalog>, Error> {
        let to = self.destination(&self.storages())?;
        if to.is_sample || !to.exists()? { Ok(None) } else { to.check().and_then(|()| to.catalog()) }
    }

    /// The tables of each set that the dataset holds, with the settings that shaped their rows. No lock is taken.
    pub fn remembered(&self) -> Result<Vec<(Vec<String>, RowSettings)>, Error> {
        let (Some(catalog), to) = (self.catalog()?, self.destination(&self.storages())?) else { return Ok(Vec::new()) };
        let sets = catalog.table_names().enumerate();
        Ok(sets.filter_map(|(place, tables)| Some((tables, to.remembered(&catalog, place)?))).collect())
    }

    /// The inputs of a run. Once `--after-load` has taken them all, there is just nothing new.
    pub(crate) fn find(&self, storages: &Storages) -> Result<FoundInputs, Error> {
        self.find_by(self.search()?, storages)
    }

    /// Refuses what [`find`](Self::find) does, without listing all of a bucket. Two inputs show that there are several.
    pub(crate) fn find_some(&self, storages: &Storages) -> Result<FoundInputs, Error> {
        self.find_by(Search { enough: 2, ..self.search()? }, storages)
    }

    fn find_by(&self, search: Search, storages: &Storages) -> Result<FoundInputs, Error> {
        let found = search.run(&*storages.inputs)?;
        let are_taken =
            found.inputs.is_empty() && self.after_load != AfterLoad::None && self.destination(storages)?.exists()?;
        if are_taken { Ok(found) } else { search.admit(found.inputs.len(), &found.passed_over).map(|()| found) }
    }

    /// Where its paths are.
    pub(crate) fn storages(&self) -> Storages {
        Storages::on(Disk::default(), self)
    }

    fn search(&self) -> Result<Search, Error> {
        Ok(Search {
            given: self.input_dir.iter().map(Location::from).collect(),
            pattern: Pattern::new(self.file_glob.as_deref(), self.file_regex.as_deref(), &self.default_glob)?,
            output: (&self.output_dir).into(),
            target: self.target_folder.as_ref().map(Location::from),
            is_single: self.source_version.is_some(),
            enough: usize::MAX,
        })
    }

    /// `--threads`, or else the number of cores.
    pub fn thread_count(&self) -> usize {
        self.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    pub(crate) fn member_choice(&self) -> Result<MemberChoice, Error> {
        MemberChoice::new(self.member_glob.as_deref())
    }

    /// What opens the inputs in `storages`. `max_bytes` is `--max-source-bytes`.
    pub(crate) fn opener(&self, storages: &Storages, read: &ReadOptions, monitor: Monitor) -> Result<Opener, Error> {
        let (storage, member_choice) = (storages.inputs.clone(), self.member_choice()?);
        let checksums = self.checksums(storage.clone());
        let (max_bytes, lenient) = (read.max_source_bytes, read.lenient);
        Ok(Opener { storage, checksums, member_choice, max_bytes, lenient, timeout: self.timeout, monitor })
    }

    pub(crate) fn checksums(&self, storage: Arc<dyn Source>) -> Checksums {
        let verify = self.limit.map(|_| Verify::Off).or(self.verify);
        let [of_files, of_streams] = [self.default_verify, Verify::Off].map(|default| verify.unwrap_or(default));
        Checksums { storage, of_files, of_streams, sha256: self.source_version.clone(), lists: Default::default() }
    }

    pub(crate) fn destination(&self, storages: &Storages) -> Result<Destination, Error> {
        let (store, keys) = (storages.store.clone(), Keys::new(&self.dataset_name));
        Ok(Destination {
            table_format: table_format::choose(self.loader_file_format, &store, &keys)?,
            store,
            keys,
            encoding: Encoding { format: self.loader_file_format, codec: self.compression },
            shard: self.shard,
            excludes_shards: false,
            is_sample: self.limit.is_some(),
            copies_report: self.use_output_dir_for_pipeline_metadata,
        })
    }
}

impl Input {
    /// Checks a file against its published checksum, if `settings` say so, in a pass of its own.
    pub fn verify(&self, settings: &Settings) -> Result<(), ChecksumError> {
        settings.checksums(settings.storages().inputs).verify(&self.found)
    }
}

/// The storages of a load.
#[derive(Clone)]
pub(crate) struct Storages {
    pub inputs: Arc<dyn Inputs>,
    pub store: Arc<dyn Store>,
    disk: Disk,
}

impl Storages {
    pub(crate) fn on(disk: Disk, settings: &Settings) -> Self {
        let anywhere = Anywhere::new(disk.clone())
            .with_copies(settings.stream_copies.clone())
            .with_contact(settings.contact.as_deref());
        Self { store: anywhere.store(&(&settings.output_dir).into()), inputs: Arc::new(anywhere), disk }
    }

    /// The same storages, with nothing known of what they list.
    pub(crate) fn anew(&self, settings: &Settings) -> Self {
        Self::on(self.disk.clone(), settings)
    }
}

/// Parses `--naming`. The crate of [`Naming`] does not know clap.
#[cfg(feature = "clap")]
fn naming_parser() -> impl clap::builder::TypedValueParser<Value = Naming> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(["snake", "xsd", "portable"]).try_map(|name| serde_json::from_value(name.into()))
}
