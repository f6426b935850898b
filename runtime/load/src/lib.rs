//! The loader: which files, checksums, threads, the ledger and the commit, rejects, and the report.
//!
//! | To follow | Read |
//! |---|---|
//! | A run | `pipeline`, `run`, `schedule`, `doubts` |
//! | Which files | `search`, `leftovers`, `checksum`, `take` |
//! | One file | `file`, `intake`, `reader`, `engine`, `sink`, `parts` |
//! | An archive | `members`, `gather` |
//! | The output folder | `destination`, `output`, `commit`, `ledger`, `holdings`, `catalog`, `lake` |
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod bookkeeping;
mod bundle;
mod catalog;
mod checksum;
mod commit;
mod dataset;
mod destination;
mod doubts;
mod engine;
mod error;
mod failure;
mod file;
mod first_pass;
mod gather;
mod hashers;
mod holdings;
mod input;
mod intake;
mod lake;
mod ledger;
mod leftovers;
mod members;
mod names;
mod output;
mod parts;
mod pipeline;
mod reader;
mod report;
mod run;
mod scan;
mod schedule;
mod search;
mod settings;
mod shard;
mod sink;
mod take;
mod watch;
mod workers;

pub use xsdgen_columns::hook::HookError;
pub use xsdgen_storage as storage;

pub use self::catalog::Catalog;
pub use self::checksum::{Algorithm, ChecksumError, Verify};
pub use self::dataset::{Dataset, Derivation, LoadedFile, LoadedPart};
pub use self::error::Error;
pub use self::first_pass::FirstPass;
pub use self::input::Input;
pub use self::pipeline::{Pipeline, Preview};
pub use self::report::{FileReport, Report, Status};
pub use self::scan::{Found, Scan, ScanError, Stored};
pub use self::settings::Settings;
pub use self::shard::Shard;
pub use self::take::AfterLoad;
pub use self::watch::Event;
