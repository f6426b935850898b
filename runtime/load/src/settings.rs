//! What a run is told. With the `cli` feature each field is also a flag, and its docs are the help.

use std::ffi::OsStr;
use std::fmt;
use std::num::NonZeroUsize;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xsdgen_formats::{Codec, Format};
use xsdgen_plan::Naming;

use crate::Error;

/// Where the files are, where their tables go, and how.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// A folder, a file, or `-` for standard input; may repeat.
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "PATH", num_args = 1.., required = true, help_heading = "Input"))]
    pub input_dir: Vec<PathBuf>,
    /// The files to take from a folder; without a `/`, by base name at any depth.
    #[cfg_attr(feature = "clap", arg(short = 'g', long, value_name = "GLOB", help_heading = "Input"))]
    pub file_glob: Option<String>,
    /// Take the files whose base name or relative path matches this regular expression.
    #[cfg_attr(feature = "clap", arg(long, value_name = "REGEX", help_heading = "Input"))]
    pub file_regex: Option<String>,
    /// The glob that applies when neither a glob nor a regular expression is given.
    #[cfg_attr(feature = "clap", arg(skip = DEFAULT_GLOB))]
    pub default_glob: String,
    /// Check each file against `FILE.md5`, `FILE.sha256` or its folder's `RELEASE.metalink`.
    #[cfg_attr(feature = "clap", arg(long, value_name = "WHEN", help_heading = "Input"))]
    pub verify: Option<Verify>,
    /// How files are verified when `verify` is not given. It does not apply to pipes.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub default_verify: Verify,
    /// The SHA-256 digest that the one input must have.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHA256", help_heading = "Input"))]
    pub source_version: Option<String>,

    /// The folder for the tables, the report and the ledger.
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
    #[cfg_attr(feature = "clap", arg(long, value_parser = naming::parser(), default_value = "snake", help_heading = "Output"))]
    #[serde(with = "naming")]
    pub naming: Naming,
    /// Also put the report in `pipeline_metadata` within the output folder.
    #[cfg_attr(feature = "clap", arg(short = 'p', long, help_heading = "Output"))]
    pub use_output_dir_for_pipeline_metadata: bool,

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
}

const DEFAULT_GLOB: &str = "*.xml*";

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_dir: Vec::new(),
            file_glob: None,
            file_regex: None,
            default_glob: DEFAULT_GLOB.to_owned(),
            verify: None,
            default_verify: Verify::default(),
            source_version: None,
            output_dir: PathBuf::new(),
            dataset_name: String::new(),
            loader_file_format: Format::default(),
            compression: Codec::default(),
            naming: Naming::default(),
            use_output_dir_for_pipeline_metadata: false,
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
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), Error> {
        let takes = self.after_load != AfterLoad::None;
        let keeps = matches!(self.after_load, AfterLoad::Move | AfterLoad::Archive);
        let samples = self.limit.is_some();
        let is_sha256 = |digest: &str| digest.len() == 64 && digest.bytes().all(|byte| byte.is_ascii_hexdigit());
        let rules = [
            (self.output_dir.as_os_str().is_empty(), "--output-dir", "a folder is needed"),
            (self.threads.is_some_and(|threads| threads.get() > 1024), "--threads", "must be 1024 or fewer"),
            (takes && self.reprocess, "--after-load", "cannot be used with --reprocess"),
            (keeps && self.target_folder.is_none(), "--after-load", "move and archive need --target-folder"),
            (samples && takes, "--limit", "cannot be used with --after-load"),
            (samples && self.prune, "--limit", "cannot be used with --prune"),
            (samples && self.shard.is_some(), "--limit", "cannot be used with --shard"),
            (samples && self.source_version.is_some(), "--limit", "cannot be used with --source-version"),
            (self.timeout.is_some_and(|seconds| seconds.is_nan() || seconds < 0.0), "--timeout", "must be 0 or more"),
            (!self.source_version.as_deref().is_none_or(is_sha256), "--source-version", "must be 64 hex digits"),
            (
                self.compression == Codec::Zstd && !cfg!(feature = "zstd"),
                "--compression",
                "zstd needs a build with the `zstd` feature",
            ),
        ];
        match rules.into_iter().find(|(broken, ..)| *broken) {
            Some((_, flag, problem)) => Err(Error::setting(flag, problem)),
            None => Ok(()),
        }
    }

    /// Whether the file of this base name is this process's to load.
    pub(crate) fn covers(&self, base_name: &OsStr) -> bool {
        self.shard.is_none_or(|shard| crc32fast::hash(base_name.as_encoded_bytes()) % shard.count == shard.index - 1)
    }
}

/// Whether `name`, joined to a folder, names something directly inside it.
pub(crate) fn is_one_name(name: &str) -> bool {
    let first = Path::new(name).components().next();
    first == Some(Component::Normal(name.as_ref())) && name.len() <= 255 && !name.contains(['\\', '\0'])
}

/// Which files are checked against a published checksum.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verify {
    /// Every file; one without a checksum is rejected.
    Require,
    /// The files that have one.
    #[default]
    Auto,
    /// None.
    Off,
}

/// What becomes of an input file once it is loaded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AfterLoad {
    /// It stays.
    #[default]
    None,
    /// It is deleted.
    Delete,
    /// It is moved to the target folder.
    Move,
    /// It is packed into `NAME.zip` in the target folder.
    Archive,
}

/// One of several shares of the input files, written `I/N` with `I` from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    pub(crate) fn count(self) -> u32 {
        self.count
    }

    /// Its spelling in file names.
    pub(crate) fn label(self) -> String {
        format!("{}-of-{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        match numbers {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(Error::setting("--shard", format!("'{text}' is not I/N with I from 1 to N"))),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// [`Naming`] as text. Its own crate knows neither serde nor clap.
mod naming {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
    use xsdgen_plan::Naming;

    const NAMINGS: [(&str, Naming); 3] =
        [("snake", Naming::Snake), ("xsd", Naming::Xsd), ("portable", Naming::Portable)];

    fn parse(text: String) -> Result<Naming, String> {
        let found = NAMINGS.iter().find(|(name, _)| *name == text);
        found.map(|(_, naming)| *naming).ok_or_else(|| format!("'{text}' is not snake, xsd or portable"))
    }

    #[cfg(feature = "clap")]
    pub(crate) fn parser() -> impl clap::builder::TypedValueParser<Value = Naming> {
        use clap::builder::{PossibleValuesParser, TypedValueParser};
        PossibleValuesParser::new(NAMINGS.map(|(name, _)| name)).try_map(parse)
    }

    pub(crate) fn serialize<S: Serializer>(naming: &Naming, serializer: S) -> Result<S::Ok, S::Error> {
        NAMINGS.iter().find(|(_, known)| known == naming).map(|(name, _)| name).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Naming, D::Error> {
        parse(String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
