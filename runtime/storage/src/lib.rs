//! Where inputs and output folders live.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod synced;

pub use synced::SyncedFile;
