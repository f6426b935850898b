//! The logs that make folders of Parquet parts into Delta Lake tables.
//!
//! A load writes its parts as ever, and tells the [`Logs`] which ones have come and gone. The protocol is
//! `delta_kernel`'s to keep, and needs the feature `cloud`.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

#[cfg(feature = "cloud")]
mod kernel;

use std::collections::BTreeSet;
use std::io;

use arrow_schema::Schema;
use xsdgen_storage::Error;

#[cfg(feature = "cloud")]
pub use self::kernel::Lake;

/// The logs of the tables in one output folder. A table goes by the key of its folder, and a part by its name in it.
pub trait Logs: Send + Sync {
    /// Says why no table could have this schema.
    fn check(&self, schema: &Schema) -> io::Result<()>;

    /// The parts of the newest version: none if the folder has no log that was made here.
    fn parts(&self, table: &str) -> Result<BTreeSet<String>, Error>;

    /// Makes a table exist, and have every field of `schema`.
    fn declare(&self, table: &str, schema: &Schema) -> Result<(), Error>;

    /// Makes one version in which the parts `added`, which are in the folder, and their fields replace `removed`.
    ///
    /// What the log says already is left out, so a change can be made again after a crash.
    fn change(&self, table: &str, added: &[&str], removed: &[&str]) -> Result<(), Error>;
}

/// The cause of an [`Error`] about a table whose rows another program has changed or moved.
#[derive(Debug, thiserror::Error)]
#[error(
    "another program has written to this Delta table ({0}), so the ledger no longer knows where each file's rows \
     are. RESTORE the table to its last version by xsdgen, or load into another --output-dir or --dataset-name"
)]
pub struct Foreign(pub String);
