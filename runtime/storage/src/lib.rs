//! Where inputs and output folders live.
//!
//! A load reads through [`Inputs`] and writes through a [`Store`]. Neither promises more than an object
//! store can keep. [`Disk`] and [`Folder`] keep those promises on this machine, with renames, syncs and locks.
//! The feature `cloud` adds S3 and web folders, and [`Anywhere`] chooses among them all by a location's scheme.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod anywhere;
mod bytes;
mod checksum_names;
#[cfg(feature = "cloud")]
mod cloud;
mod copies;
mod error;
mod inputs;
mod local;
mod location;
mod store;

pub use anywhere::{Anywhere, Kind};
pub use bytes::{Bytes, Digest, Opened};
pub use checksum_names::{METALINK, has_checksum_ending, is_checksum_file};
#[cfg(feature = "cloud")]
pub use cloud::{object_store_at, plain_answer, runtime};
pub use copies::StreamCopies;
pub use error::{At, Error, Refusal};
pub use inputs::{Departure, Fate, Found, Given, Inputs, Source, Stamp, Wanted};
pub use local::{Disk, Folder, Step, Witness};
pub use location::Location;
pub use store::{Announce, Change, ChangeOf, Claim, Draft, Listed, Patience, Session, Store};
