//! The text of schema files, and positions in it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Error, Location};

/// The largest schema file. It keeps a data dump that was named by mistake out of memory.
const MAX_FILE_BYTES: u64 = 128 << 20;

/// White space, as XML defines it.
pub(crate) const BLANKS: [char; 4] = [' ', '\t', '\r', '\n'];

/// A byte of one source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub source: usize,
    pub offset: usize,
}

/// Every text that a schema was read from.
#[derive(Debug, Default)]
pub(crate) struct Sources {
    texts: Vec<(PathBuf, Arc<str>)>,
    /// The sources that are files.
    pub files: Vec<PathBuf>,
    by_canonical_path: HashMap<PathBuf, usize>,
}

impl Sources {
    /// Adds a text, and gives its number.
    pub fn add(&mut self, name: &Path, text: &str) -> usize {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        self.texts.push((name.to_owned(), text.into()));
        self.texts.len() - 1
    }

    /// Adds the text of a file, in whatever encoding it was saved, unless it is here already.
    pub fn read(&mut self, path: &Path) -> Result<usize, Error> {
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if let Some(&source) = self.by_canonical_path.get(&canonical) {
            return Ok(source);
        }
        let unreadable = |cause| Error::Unreadable { path: path.to_owned(), cause };
        let bytes = read_bounded(path).map_err(unreadable)?;
        let (text, encoding, malformed) = encoding_of(&bytes).map_err(unreadable)?.decode(&bytes);
        let source = self.add(path, &text);
        self.files.push(path.to_owned());
        self.by_canonical_path.insert(canonical, source);
        if malformed {
            let offset = self.text(source).find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let reason = format!("a byte is not valid {}; declare the encoding that the file has", encoding.name());
            return Err(self.invalid(Position { source, offset }, reason));
        }
        Ok(source)
    }

    pub fn path(&self, source: usize) -> &Path {
        &self.texts[source].0
    }

    pub fn text(&self, source: usize) -> Arc<str> {
        Arc::clone(&self.texts[source].1)
    }

    pub fn locate(&self, at: Position) -> Box<Location> {
        let (path, text) = &self.texts[at.source];
        let before = &text[..text.floor_char_boundary(at.offset)];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        Box::new(Location {
            path: path.clone(),
            line: before.matches('\n').count() + 1,
            column: before[start..].chars().count() + 1,
            source_line: text[start..].lines().next().unwrap_or_default().to_owned(),
        })
    }

    pub fn invalid(&self, at: Position, reason: impl Into<String>) -> Error {
        Error::InvalidSchema { reason: reason.into(), at: self.locate(at) }
    }

    pub fn unsupported(&self, at: Position, construct: &str) -> Error {
        Error::Unsupported { construct: construct.to_owned(), at: self.locate(at) }
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("a schema file may have at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

/// The encoding by appendix F of XML 1.0. A byte order mark overrules it in `Encoding::decode`.
fn encoding_of(bytes: &[u8]) -> io::Result<&'static Encoding> {
    match bytes {
        [1..=0x7f, 0, ..] => return Ok(UTF_16LE),
        [0, 1..=0x7f, ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let declaration = head.trim_start().strip_prefix("<?xml").and_then(|rest| rest.split("?>").next());
    let Some(label) = declaration.and_then(|text| text.split_once("encoding")?.1.split(['"', '\'']).nth(1)) else {
        return Ok(UTF_8);
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).map(Encoding::output_encoding);
    encoding.ok_or_else(|| io::Error::other(format!("its encoding `{label}` is unknown")))
}
