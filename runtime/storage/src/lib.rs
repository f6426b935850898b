//! Where inputs and output folders live.
//!
//! A load reads through [`Inputs`] and writes through a [`Store`]. Neither promises more than an object
//! store can keep. [`Disk`] and [`Folder`] keep those promises on this machine, with renames, syncs and locks.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod bytes;
mod error;
mod inputs;
mod local;
mod location;
mod store;

pub use bytes::{Bytes, Digest, Opened};
pub use error::{At, Error};
pub use inputs::{Departure, Fate, Found, Given, Inputs, Source, Stamp};
pub use local::{Disk, Folder, Step, Witness};
pub use location::Location;
pub use store::{Change, Claim, Draft, Listed, Patience, Session, Store};
