//! How documents are read, and the limits on them.

use crate::Encoding;

/// What happens to the white space around a string.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextMode {
    /// It is removed.
    #[default]
    Trim,
    /// It is kept, and an element that is present but empty is `""`.
    Exact,
}

/// What becomes of the inline tags in mixed content.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MixedContent {
    /// They stay in the string, so `&`, `<` and `>` in the text are escaped.
    #[default]
    Markup,
    /// They are dropped, which leaves the plain characters.
    Text,
}

/// How documents are read. Each field is the flag of the same name.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Rejects a record with content that the schema has no place for, instead of counting it.
    pub strict: bool,
    /// Takes what breaks the schema or XML but can mean only one thing, and counts it. Every column is nullable.
    pub lenient: bool,
    /// Keeps an element that is there but empty apart from an absent one: as a struct of nulls, or as `""`. It is on by
    /// default.
    pub keep_empty: bool,
    /// Gives an absent attribute the `default` or `fixed` value that the schema has for it.
    pub fill_defaults: bool,
    /// The encoding of the documents, whichever they declare. A byte order mark still comes first.
    pub encoding: Option<Encoding>,
    /// Rejects a record that breaks any rule of its schema, such as a facet or the order of its children.
    pub validate: bool,
    /// What happens to the white space around a string.
    pub text: TextMode,
    /// What becomes of the inline tags in mixed content.
    pub mixed_content: MixedContent,
    /// Matches records by their local name alone.
    pub ignore_namespaces: bool,
    /// The most levels of elements in a record; 256 by default.
    ///
    /// A recursive type is read by recursion: past the default, read on a thread that has
    /// [`stack_bytes`](Self::stack_bytes) of stack. [`DEEPEST`](Self::DEEPEST) caps it.
    pub max_depth: usize,
    /// The most bytes in one value.
    pub max_field_bytes: Option<usize>,
    /// The most bytes in one record, or in one token between records; 1 GiB by default.
    pub max_record_bytes: usize,
    /// The most bytes in a file, unpacked.
    pub max_source_bytes: Option<u64>,
    /// The most records in a file.
    pub max_records: Option<u64>,
    /// Rejects a file that has a DOCTYPE.
    pub no_doctype: bool,
    /// Whether the usual spellings of tags are read by the fast paths; on by default. The values are the same without
    /// them.
    pub predict: bool,
    /// How many bytes of XML are converted as one piece of work; 6 MiB by default. A chunk holds whole records. A load
    /// takes fewer bytes for narrow tables.
    pub chunk_bytes: usize,
}

impl ReadOptions {
    /// The greatest [`max_depth`](Self::max_depth) that has an effect.
    pub const DEEPEST: usize = 20_000;

    /// The stack that a thread needs to read the deepest record that these options allow.
    pub fn stack_bytes(&self) -> usize {
        (2 << 20) + self.depth_limit() * (8 << 10)
    }

    /// The most levels that are read: `max_depth`, capped at [`DEEPEST`](Self::DEEPEST).
    pub fn depth_limit(&self) -> usize {
        self.max_depth.min(Self::DEEPEST)
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            strict: false,
            lenient: false,
            keep_empty: true,
            fill_defaults: false,
            encoding: None,
            validate: false,
            text: TextMode::default(),
            mixed_content: MixedContent::default(),
            ignore_namespaces: false,
            max_depth: 256,
            max_field_bytes: None,
            max_record_bytes: 1 << 30,
            max_source_bytes: None,
            max_records: None,
            no_doctype: false,
            predict: true,
            chunk_bytes: 6 << 20,
        }
    }
}
