//! The flags that are not the pipeline's own [`Settings`](xsdgen_load::Settings).

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use xsdgen::Selection;
use xsdgen_columns::TableOptions;
use xsdgen_plan::LayoutOptions;
use xsdgen_read::{Encoding, MixedContent, ReadOptions, TextMode};

/// What a command without a compiled-in schema has to be told.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Records", about = None, long_about = None)]
pub(crate) struct TargetFlags {
    /// The folder of the tables, within the output folder.
    #[arg(long, value_name = "NAME")]
    pub dataset_name: String,
    /// The records are the outermost elements of this name, which may be `{namespace}name`.
    #[arg(long, value_name = "TAG")]
    xml_tag: Option<String>,
    /// The table of those records.
    #[arg(long, value_name = "NAME")]
    pub table_name: Option<String>,
    /// The records are the elements this far below the root, or at 0 the root itself, with a table for each name.
    #[arg(long, value_name = "LEVEL")]
    xml_level: Option<usize>,
    /// The root that the level is counted from.
    #[arg(long, value_name = "TAG")]
    root_tag: Option<String>,
}

impl TargetFlags {
    pub(crate) fn selection(&self) -> Result<Option<Selection>, xsdgen::Error> {
        let Self { xml_tag, table_name, xml_level, root_tag, .. } = self;
        Selection::from_flags(xml_tag.as_deref(), table_name.as_deref(), *xml_level, root_tag.as_deref())
    }
}

/// What decides the columns.
#[derive(Debug, Args)]
#[command(next_help_heading = "Columns", about = None, long_about = None)]
pub(crate) struct ColumnFlags {
    /// Read the schema from this XSD or DTD.
    #[arg(long, value_name = "FILE")]
    pub xsd_file: Option<PathBuf>,
    /// Only these fields, such as `MedlineCitation.PMID`; a table that no path names is written whole.
    #[arg(long, value_name = "PATH,...", value_delimiter = ',')]
    select: Vec<String>,
    /// The types of `xs:decimal` and `xs:dateTime`.
    #[arg(long, value_enum, default_value_t)]
    pub types: Types,
    /// Keep these fields as strings, just as they are written; the paths are those of --select or of the report.
    #[arg(long, value_name = "PATH,...", value_delimiter = ',')]
    pub as_text: Vec<String>,
    /// Add `#order` to each struct whose fields do not tell the order of its children.
    #[arg(long)]
    pub keep_order: bool,
    /// Add `#child_attributes`, for what `xsi:type` adds, to each struct with a child that is a single value.
    #[arg(long)]
    pub keep_subtypes: bool,
    /// Add each row's file, line, position, time of change, dataset and root attributes.
    #[arg(long)]
    source_columns: bool,
    /// How often a type is expanded within itself; deeper, it is JSON.
    #[arg(long, value_name = "N", default_value = LayoutOptions::default().max_recursion_depth.to_string())]
    max_recursion_depth: NonZeroUsize,
    /// The most leaf columns in a table; the deepest structs become JSON to fit.
    #[arg(long, value_name = "N", default_value = LayoutOptions::default().max_columns.to_string())]
    max_columns: NonZeroUsize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Types {
    /// Floats and strings.
    #[default]
    #[value(alias = "default")]
    Plain,
    /// Exact decimals and timestamps.
    Rich,
}

impl ColumnFlags {
    pub(crate) fn table_options(&self) -> TableOptions {
        let mut options = TableOptions::default();
        options.layout.max_recursion_depth = self.max_recursion_depth.get();
        options.layout.max_columns = self.max_columns.get();
        options.select.clone_from(&self.select);
        options.source_columns = self.source_columns;
        options
    }
}

/// How documents are read.
#[derive(Debug, Args)]
#[command(next_help_heading = "Values", about = None, long_about = None)]
pub(crate) struct ReadFlags {
    /// Reject a record with content that the schema lacks, instead of counting that content.
    #[arg(long)]
    strict: bool,
    /// Load what breaks the schema or XML but can mean only one thing, and count it. Every column is then nullable.
    #[arg(long)]
    lenient: bool,
    /// Keep an element that is there but empty apart from an absent one: as a struct of nulls, or as "".
    #[arg(long)]
    keep_empty: bool,
    /// Give an absent attribute the default that the schema has for it.
    #[arg(long)]
    fill_defaults: bool,
    /// The encoding of the documents, whichever they declare, such as windows-1252 or shift_jis.
    #[arg(long, value_name = "LABEL")]
    encoding: Option<Encoding>,
    /// Reject a record that breaks any rule of the schema, such as a facet or the order of its children.
    #[arg(long)]
    validate: bool,
    /// Whether strings lose the white space around them.
    #[arg(long, default_value = "trim", value_parser = choice([("trim", TextMode::Trim), ("exact", TextMode::Exact)]))]
    text: TextMode,
    /// Whether mixed content keeps its inline tags.
    #[arg(long, value_name = "AS", default_value = "markup", value_parser = choice([("markup", MixedContent::Markup), ("text", MixedContent::Text)]))]
    mixed_content: MixedContent,
    /// Match records by their local name alone.
    #[arg(long)]
    ignore_namespaces: bool,
    /// A DTD whose general entities the documents use.
    #[arg(long, value_name = "FILE")]
    pub entities: Vec<PathBuf>,

    /// Reject a record with more levels of elements than this.
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_depth, help_heading = "Limits")]
    max_depth: usize,
    /// Reject a record with a longer value than this.
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    max_field_bytes: Option<usize>,
    /// Reject a file with a longer record, or other token, than this.
    #[arg(long, value_name = "BYTES", default_value_t = ReadOptions::default().max_record_bytes, help_heading = "Limits")]
    max_record_bytes: usize,
    /// Reject a file that unpacks to more than this.
    #[arg(long, value_name = "BYTES", help_heading = "Limits")]
    max_source_bytes: Option<u64>,
    /// Reject a file with more records than this.
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_records: Option<u64>,
    /// Reject a file that has a DOCTYPE.
    #[arg(long, help_heading = "Limits")]
    no_doctype: bool,
}

fn choice<T: Copy + Send + Sync + 'static>(choices: [(&'static str, T); 2]) -> impl TypedValueParser<Value = T> {
    let [(first_name, first), (second_name, second)] = choices;
    PossibleValuesParser::new([first_name, second_name])
        .map(move |name| if name == first_name { first } else { second })
}

impl ReadFlags {
    pub(crate) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.strict = self.strict;
        options.lenient = self.lenient;
        options.keep_empty = self.keep_empty;
        options.fill_defaults = self.fill_defaults;
        options.encoding = self.encoding;
        options.validate = self.validate;
        options.text = self.text;
        options.mixed_content = self.mixed_content;
        options.ignore_namespaces = self.ignore_namespaces;
        options.max_depth = self.max_depth;
        options.max_field_bytes = self.max_field_bytes;
        options.max_record_bytes = self.max_record_bytes;
        options.max_source_bytes = self.max_source_bytes;
        options.max_records = self.max_records;
        options.no_doctype = self.no_doctype;
        options
    }
}

/// What only a process has: a terminal and an exit code.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub(crate) struct ProcessFlags {
    /// List what would be loaded, skipped or pruned, and write nothing.
    #[arg(long)]
    pub dry_run: bool,
    /// Where there is no terminal for a progress bar, log a line every N records.
    #[arg(long, value_name = "N", default_value = "100000")]
    pub log_interval: NonZeroU64,
    /// Show no progress and no summary, only warnings and errors.
    #[arg(short, long)]
    pub quiet: bool,
    /// Exit with 0 instead of 3 when a record or a file was rejected.
    #[arg(long)]
    pub exit_zero: bool,
    /// Where the output goes. There is one choice.
    #[arg(short = 'd', long, value_name = "NAME", value_parser = ["local_fs"], help_heading = "Output")]
    use_destination: Option<String>,
}
