//! Where a file is.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The name of a file or a folder, in steps. Only the storage that it is from can do more than compare and show it.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location(PathBuf);

impl Location {
    /// Standard input.
    pub fn stdin() -> Self {
        Self("-".into())
    }

    /// Whether it is [standard input](Self::stdin).
    pub fn is_stdin(&self) -> bool {
        self.0 == Path::new("-")
    }

    /// If it is a URL: that, without the password or the signature that it may hold.
    pub fn url(&self) -> Option<String> {
        let text = self.0.to_string_lossy();
        let (scheme, rest) = text.split_once(":/")?;
        // One letter is a drive.
        let is_scheme = scheme.len() > 1
            && scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let rest = rest.split('?').next().unwrap_or_default();
        let shown = rest.rsplit_once('@').map_or(rest.to_owned(), |(_, place)| format!("/{place}"));
        is_scheme.then(|| format!("{scheme}:/{shown}"))
    }

    /// Its last step.
    pub fn name(&self) -> &OsStr {
        self.0.file_name().unwrap_or_default()
    }

    /// What follows the last dot in its name.
    pub fn extension(&self) -> &OsStr {
        self.0.extension().unwrap_or_default()
    }

    /// The file that has a dot and `extension` after this one's name.
    pub fn with_added_extension(&self, extension: &str) -> Self {
        Self(self.0.with_added_extension(extension))
    }

    /// The file of this name in the same folder.
    pub fn beside(&self, name: impl AsRef<OsStr>) -> Self {
        Self(self.0.with_file_name(name))
    }

    /// What `steps` lead to from this folder.
    pub fn join(&self, steps: &Self) -> Self {
        Self(self.0.join(&steps.0))
    }

    /// The steps from `folder`, if it is within that.
    pub fn within(&self, folder: &Self) -> Option<Self> {
        self.0.strip_prefix(&folder.0).ok().map(Self::from)
    }

    /// Whether it is directly in `folder`.
    pub fn is_in(&self, folder: &Self) -> bool {
        self.0.parent() == Some(&folder.0)
    }

    /// Its steps with a `/` between them, and U+FFFD for what is not Unicode.
    pub fn to_name(&self) -> String {
        self.0.iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
    }

    /// How it is spelt.
    pub fn as_os_str(&self) -> &OsStr {
        self.0.as_os_str()
    }

    /// The same, as users of the library get it.
    pub fn as_path(&self) -> &Path {
        &self.0
    }
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        Self(path.as_ref().to_owned())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.display().fmt(f)
    }
}

/// A string or, if it is not Unicode, the platform's own code units.
impl Serialize for Location {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.to_str() {
            Some(text) => text.serialize(serializer),
            None => self.as_os_str().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Native(OsString),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Native(units) => units.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_told_from_a_path_and_shown_without_its_secrets() {
        for (text, url) in [
            ("s3://bucket/x", Some("s3://bucket/x")),
            ("dbfs:/mnt/x", Some("dbfs:/mnt/x")),
            ("https://me:pass/word@example.org/a.xml?signature=1", Some("https://example.org/a.xml")),
            ("C:/data", None),
            ("./s3://bucket", None),
            ("dump-10:00.xml", None),
        ] {
            assert_eq!(Location::from(text).url().as_deref(), url);
        }
    }
}
