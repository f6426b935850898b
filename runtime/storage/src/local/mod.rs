//! This machine's files.

mod depart;
mod disk;
mod draft;
mod folder;
mod lock;
mod search;
mod session;

pub use self::disk::{Disk, Step, Witness};
pub use self::folder::Folder;
