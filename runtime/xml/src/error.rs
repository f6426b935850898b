//! What can go wrong in a document: with one record, or with the whole file.
//!
//! A message names an option as Rust does. The commands turn that into its flag, by [`with_flags`].

use std::{fmt, io};

pub use xsdgen_plan::with_flags;
use xsdgen_syntax::encoding::UnknownEncoding;

pub(crate) const TOLERABLE: &str = "ReadOptions::lenient lets it pass";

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
#[derive(Clone, PartialEq, Eq)]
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

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the record at line {} is rejected: {}", self.line, self.fault)?;
        self.fault.0.position.map_or(Ok(()), |Position { line, column }| write!(f, " (line {line}, column {column})"))
    }
}

/// Leaves out the record's text, which `unwrap` and `main` would print whole.
impl fmt::Debug for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Rejected");
        fields.field("table", &self.table).field("line", &self.line).field("fault", &self.fault).finish_non_exhaustive()
    }
}

impl std::error::Error for Rejected {}

/// A place in a file. Both count from 1, and a column is a character.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u64,
    pub column: u64,
}

impl Position {
    /// The position after `bytes`, which start at this one.
    #[inline(always)]
    pub fn after(self, bytes: &[u8]) -> Self {
        match xsdgen_simd::line_ends(bytes) {
            0 => Self { column: self.column + xsdgen_simd::characters(bytes), ..self },
            ends => {
                let last_line = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1);
                Self { line: self.line + ends, column: 1 + xsdgen_simd::characters(&bytes[last_line..]) }
            }
        }
    }
}

/// What is wrong with a record, and where in it.
#[derive(Clone, PartialEq, Eq)]
pub struct Fault(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    path: String,
    reason: Reason,
    /// What the user can do about it; empty for nothing.
    advice: &'static str,
    /// Where it is in the record's text, until that is turned into `position`.
    offset: Option<usize>,
    position: Option<Position>,
}

impl Fault {
    /// A fault at `path`, which is empty if the record as a whole is at fault.
    #[cold]
    pub fn new(path: impl Into<String>, reason: Reason) -> Self {
        Self(Box::new(Details { path: path.into(), reason, advice: "", offset: None, position: None }))
    }

    /// The place in the record, such as `row/n` or `row/@id`; empty for the record as a whole.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The cause.
    pub fn reason(&self) -> &Reason {
        &self.0.reason
    }

    /// The line in the file of the tag, attribute or character at fault, if one is.
    pub fn line(&self) -> Option<u64> {
        self.0.position.map(|position| position.line)
    }

    /// Its column in that line, in characters from 1.
    pub fn column(&self) -> Option<u64> {
        self.0.position.map(|position| position.column)
    }

    /// Ends the message with `advice`, which names a way out.
    pub fn advising(mut self, advice: &'static str) -> Self {
        self.0.advice = advice;
        self
    }

    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Moves the fault to a path outside the record, where it has no position.
    pub(crate) fn moved_to(mut self, path: impl FnOnce(&str) -> String) -> Self {
        (self.0.path, self.0.offset) = (path(&self.0.path), None);
        self
    }

    /// Turns the offset in the record, if it still has one, into a position in the file.
    pub(crate) fn located(mut self, position_of: impl FnOnce(usize) -> Position) -> Self {
        self.0.position = self.0.offset.take().map(position_of).or(self.0.position);
        self
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { path, reason, advice, .. } = &*self.0;
        let between = |text: &str, mark| if text.is_empty() { "" } else { mark };
        write!(f, "{path}{}{reason}{}{advice}", between(path, ": "), between(advice, "; "))
    }
}

impl fmt::Debug for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Fault");
        fields.field("path", &self.path()).field("reason", self.reason());
        if let Some(Position { line, column }) = &self.0.position {
            fields.field("line", line).field("column", column);
        }
        fields.finish()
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
    #[error("the schema has no place for this content (ReadOptions::strict)")]
    Undeclared,
    /// The record breaks a rule of XML.
    #[error("ill-formed XML: {detail}")]
    IllFormed {
        /// The rule, and what was found.
        detail: String,
    },
    /// A byte is not of the file's encoding.
    #[error(
        "a byte on line {line} is not valid {encoding}; does the file declare its real encoding? ReadOptions::encoding names another"
    )]
    BadByte {
        /// The file's encoding.
        encoding: &'static str,
        /// The line of the byte.
        line: u64,
    },
    /// An entity has no declaration. With `validate`, the named characters of HTML need one too.
    #[error("unknown entity &{name}; (Plan::entities takes a DTD that declares it)")]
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
        /// What is limited, with the option that sets it if there is one.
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
    /// With `validate`, the record breaks a rule of its schema.
    #[error("{message}")]
    Invalid {
        /// What was found, and what was expected.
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
    /// The file is packed in another way than gzip, or is an archive. Only a load and a scan unpack those.
    #[error("the file is packed as {format}, which is not unpacked here; give the XML in it, plain or gzipped")]
    #[non_exhaustive]
    Packed {
        /// Its format, such as `bzip2`.
        format: &'static str,
    },
    /// The file's encoding is not one that can be read.
    #[error(
        "the encoding '{label}' is not supported; ReadOptions::encoding takes a label of the WHATWG Encoding Standard"
    )]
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
    /// The root is not one of the schema's, and holds no records or mostly other elements.
    #[error("the root element is {found}, but {expected} was expected")]
    WrongRoot {
        /// The root's name.
        found: String,
        /// The names of the schema's roots and records.
        expected: String,
    },
    /// The file is HTML, and the records have no name that could tell it from data.
    #[error(
        "the file is a web page, as a server sends for an error; Selection::records or Selection::under html reads it as data"
    )]
    WebPage,
    /// There is no record, and the root is the schema's but for its namespace.
    #[error(
        "no record: <{root}> is in the namespace {found}, but the schema's is {expected}; \
         ReadOptions::ignore_namespaces reads it all the same"
    )]
    WrongNamespace {
        /// The root's local name.
        root: String,
        /// Its namespace in the file.
        found: String,
        /// Its namespace in the schema.
        expected: String,
    },
    /// With `strict`, an XInclude stands outside the records.
    #[error("the XInclude of '{href}' on line {line} is never followed (ReadOptions::strict); load that file itself")]
    #[non_exhaustive]
    XInclude {
        /// The file that it names.
        href: String,
        /// Where.
        line: u64,
    },
    /// With `no_doctype`, there is a DOCTYPE.
    #[error("a DOCTYPE on line {line} is refused by ReadOptions::no_doctype")]
    Doctype {
        /// Where.
        line: u64,
    },
    /// With `validate`, there are no rules to go by.
    #[error("cannot be validated: {reason}")]
    CannotValidate {
        /// Why.
        reason: String,
    },
    /// The file passes a limit.
    #[error("past the limit of {limit} {what}, at line {line}")]
    Limit {
        /// What is limited, with the option that sets it if there is one.
        what: &'static str,
        /// The limit.
        limit: u64,
        /// Where it was passed.
        line: u64,
    },
}

impl From<UnknownEncoding> for FileError {
    fn from(UnknownEncoding { label }: UnknownEncoding) -> Self {
        Self::UnknownEncoding { label }
    }
}

impl FileError {
    /// The line at fault, if one is known.
    pub fn line(&self) -> Option<u64> {
        match *self {
            Self::Truncated { line, .. }
            | Self::IllFormed { line, .. }
            | Self::XInclude { line, .. }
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
