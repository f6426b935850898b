//! Chooses the storage of a location by its scheme.

use std::io;
use std::sync::Arc;

use crate::bytes::Opened;
#[cfg(feature = "cloud")]
use crate::cloud::{Bucket, Objects, Web};
use crate::{Departure, Disk, Folder, Found, Given, Inputs, Location, Source, Stamp, Store, StreamCopies, Wanted};

/// A kind of storage.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A path.
    Local,
    /// `s3://`.
    S3,
    /// `http://` or `https://`.
    Web,
}

impl Kind {
    /// How to get a build with the feature `cloud`.
    pub const INSTALL: &str = "a build with the feature `cloud`: cargo install --locked --path . --features cloud";

    /// The kind of a `place` that a user has named, or why this build cannot use it.
    pub fn of(place: &Location) -> Result<Self, String> {
        let Some((_, rest)) = place.split_url() else { return Ok(Self::Local) };
        let kind = Self::by_scheme(place)
            .ok_or_else(|| format!("{place} is a URL, and only those of s3, http and https can be used"))?;
        if kind == Self::S3 && place.without_secrets().split_url().is_none_or(|(_, plain)| plain != rest) {
            return Err(format!("{place} is a URL with a password or a query; S3 is set up by the AWS_* variables"));
        }
        if cfg!(feature = "cloud") { Ok(kind) } else { Err(format!("{place} is a URL, which needs {}", Self::INSTALL)) }
    }

    fn by_scheme(place: &Location) -> Option<Self> {
        match place.split_url().map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            None => Some(Self::Local),
            Some("s3" | "s3a") => Some(Self::S3),
            Some("http" | "https") => Some(Self::Web),
            Some(_) => None,
        }
    }
}

/// All the storages that this build has. It keeps what web folders have listed, and so is for one run.
#[derive(Default)]
pub struct Anywhere {
    disk: Disk,
    copies: StreamCopies,
    #[cfg(feature = "cloud")]
    objects: Objects,
    #[cfg(feature = "cloud")]
    web: Web,
}

impl Anywhere {
    /// With `disk` for this machine's files.
    pub fn new(disk: Disk) -> Self {
        let mut anywhere = Self::default();
        anywhere.disk.clone_from(&disk);
        anywhere
    }

    /// With `copies` of the pipes that are read twice.
    pub fn with_copies(self, copies: StreamCopies) -> Self {
        Self { copies, ..self }
    }

    /// With a `contact`, such as an e-mail address, that every request to a web server names.
    #[cfg_attr(not(feature = "cloud"), expect(unused_variables))]
    pub fn with_contact(self, contact: Option<&str>) -> Self {
        Self {
            #[cfg(feature = "cloud")]
            web: Web::new(contact),
            ..self
        }
    }

    /// The output folder at `root`, whose [`Kind`] is local or S3.
    pub fn store(&self, root: &Location) -> Arc<dyn Store> {
        match Kind::of(root) {
            #[cfg(feature = "cloud")]
            Ok(Kind::S3) => Arc::new(Bucket::new(root)),
            _ => Arc::new(Folder::new(self.disk.clone(), root)),
        }
    }

    fn of(&self, place: &Location) -> &dyn Inputs {
        match Kind::by_scheme(place) {
            #[cfg(feature = "cloud")]
            Some(Kind::S3) => &self.objects,
            #[cfg(feature = "cloud")]
            Some(Kind::Web) => &self.web,
            _ => &self.disk,
        }
    }

    fn of_departure(&self, departure: &Departure) -> &dyn Inputs {
        departure.files.last().map_or(&self.disk, |file| self.of(file))
    }
}

impl Source for Anywhere {
    fn has(&self, file: &Location) -> io::Result<bool> {
        self.of(file).has(file)
    }

    fn open(&self, file: &Location) -> io::Result<Opened> {
        self.copies.open(file, || self.of(file).open(file))
    }

    fn checksum_lists(&self, folder: &Location) -> io::Result<Vec<Location>> {
        self.of(folder).checksum_lists(folder)
    }
}

impl Inputs for Anywhere {
    fn given(&self, location: &Location) -> io::Result<Given> {
        self.of(location).given(location)
    }

    fn search(&self, folder: &Location, wanted: Wanted<'_>) -> io::Result<Vec<Found>> {
        self.of(folder).search(folder, wanted)
    }

    fn canonical(&self, folder: &Location) -> Option<Location> {
        self.of(folder).canonical(folder)
    }

    fn stamp(&self, file: &Location) -> io::Result<Option<Stamp>> {
        self.of(file).stamp(file)
    }

    fn has_changed(&self, file: &Found) -> bool {
        self.of(&file.location).has_changed(file)
    }

    /// Only S3 reads ahead. A publisher's web server allows too few connections for it.
    #[cfg(feature = "cloud")]
    fn read_ahead(&self, files: &[&Found]) {
        let is_object = |file: &&Found| Kind::by_scheme(&file.location) == Some(Kind::S3);
        self.objects.read_ahead(&Vec::from_iter(files.iter().copied().filter(is_object)));
    }

    fn check_way(&self, departure: &Departure) -> io::Result<()> {
        self.of_departure(departure).check_way(departure)
    }

    fn take(&self, departure: &Departure, may_go: &dyn Fn() -> io::Result<()>) -> io::Result<()> {
        self.of_departure(departure).take(departure, may_go)
    }
}
