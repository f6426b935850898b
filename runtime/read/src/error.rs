//! What can go wrong in a document: with one record, or with the whole file.

use std::{fmt, io};

/// A fault met while reading a document.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One record was rejected. Reading can go on.
    #[error(transparent)]
    Record(#[from] Box<Rejected>),
    /// The file is damaged. Nothing more is read, and what came before may be incomplete.
    #[error(transparent)]
    File(#[from] FileError),
}

/// A record that was set aside, with all that is needed to mend it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the record at line {line} is rejected: {fault}")]
#[non_exhaustive]
pub struct Rejected {
    /// The table that it was meant for, if any.
    pub table: Option<String>,
    /// The line of its start tag.
    pub line: u64,
    /// The number of records before it in its file.
    pub ordinal: u64,
    /// Its text from start tag to end tag, with U+FFFD for a bad byte.
    pub raw: String,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a record, and where in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault(Box<(String, Reason)>);

impl Fault {
    /// A fault at `path`, which is empty if the record as a whole is at fault.
    #[cold]
    pub fn new(path: impl Into<String>, reason: Reason) -> Self {
        Self(Box::new((path.into(), reason)))
    }

    /// The place in the record, such as `row/n` or `row/@id`; empty for the record as a whole.
    pub fn path(&self) -> &str {
        &self.0.0
    }

    /// The cause.
    pub fn reason(&self) -> &Reason {
        &self.0.1
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => self.reason().fmt(f),
            path => write!(f, "{path}: {}", self.reason()),
        }
    }
}

impl std::error::Error for Fault {}

/// Why a record is rejected.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Reason {
    /// A value is not of its type, or is out of its range.
    #[error("'{value}' is not a valid {expected}")]
    InvalidValue {
        /// The text, shortened if it is long.
        value: String,
        /// The type.
        expected: String,
    },
    /// A required field is absent, nil or an empty number.
    #[error("a required value is missing")]
    Missing,
    /// With `strict`, the schema has no place for some content.
    #[error("the schema has no place for this content (--strict)")]
    Undeclared,
    /// The record breaks a rule of XML.
    #[error("ill-formed XML: {detail}")]
    IllFormed {
        /// The rule, and what was found.
        detail: String,
    },
    /// A byte is not of the file's encoding.
    #[error("a byte on line {line} is not valid {encoding}; does the file declare its real encoding?")]
    BadByte {
        /// The file's encoding.
        encoding: &'static str,
        /// The line of the byte.
        line: u64,
    },
    /// An entity has no declaration.
    #[error("unknown entity &{name}; (--entities takes a DTD that declares it)")]
    UnknownEntity {
        /// Its name.
        name: String,
    },
    /// An entity stands for another file, which is never opened.
    #[error("the entity &{name}; is external, and is never opened")]
    ExternalEntity {
        /// Its name.
        name: String,
    },
    /// The record passes a limit.
    #[error("past the limit of {limit} {what}")]
    Limit {
        /// What is limited, with the flag that sets it if there is one.
        what: &'static str,
        /// The limit.
        limit: usize,
    },
    /// A transform, or the rules of a flat table, refused the record.
    #[error("{message}")]
    Refused {
        /// Why.
        message: String,
    },
}

impl Reason {
    #[cold]
    pub(crate) fn ill_formed(detail: impl fmt::Display) -> Self {
        Self::IllFormed { detail: detail.to_string() }
    }
}

/// Damage that reaches beyond one record.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The source could not be read.
    #[error("cannot be read: {source}")]
    Io {
        /// The cause.
        source: io::Error,
    },
    /// The gzip stream is cut short or corrupt, or its source failed.
    #[error("cannot be unpacked as gzip: {source}")]
    Gzip {
        /// The cause.
        source: io::Error,
    },
    /// The file's encoding is not one that can be read.
    #[error("the encoding '{label}' is not supported")]
    UnknownEncoding {
        /// Its name, as in the XML declaration if that could be read.
        label: String,
    },
    /// There is no root element.
    #[error("the file is empty: it has no root element")]
    Empty,
    /// The file ends too soon.
    #[error("the file is truncated: it ends inside {inside}, which starts on line {line}")]
    Truncated {
        /// What is left open.
        inside: String,
        /// Where that starts.
        line: u64,
    },
    /// A rule of XML is broken outside any record.
    #[error("ill-formed XML on line {line}: {detail}")]
    IllFormed {
        /// Where.
        line: u64,
        /// The rule, and what was found.
        detail: String,
    },
    /// There is no record, and the root is not one of the schema's.
    #[error("no record: the root element is {found}, but {expected} was expected")]
    WrongRoot {
        /// The root's name.
        found: String,
        /// The names of the schema's roots and records.
        expected: String,
    },
    /// There is no record, and the root is the schema's but for its namespace.
    #[error(
        "no record: <{root}> is in the namespace {found}, but the schema's is {expected}; \
         --ignore-namespaces reads it all the same"
    )]
    WrongNamespace {
        /// The root's local name.
        root: String,
        /// Its namespace in the file.
        found: String,
        /// Its namespace in the schema.
        expected: String,
    },
    /// With `no_doctype`, there is a DOCTYPE.
    #[error("a DOCTYPE on line {line} is refused by --no-doctype")]
    Doctype {
        /// Where.
        line: u64,
    },
    /// The file passes a limit.
    #[error("past the limit of {limit} {what}, at line {line}")]
    Limit {
        /// What is limited, with the flag that sets it if there is one.
        what: &'static str,
        /// The limit.
        limit: u64,
        /// Where it was passed.
        line: u64,
    },
}

impl FileError {
    /// The line at fault, if one is known.
    pub fn line(&self) -> Option<u64> {
        match *self {
            Self::Truncated { line, .. }
            | Self::IllFormed { line, .. }
            | Self::Doctype { line }
            | Self::Limit { line, .. } => Some(line),
            _ => None,
        }
    }
}

/// A text short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}
