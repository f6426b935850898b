//! The ways to load that need no XSD: inference, `--flatten` and `--node-path`; and the `infer` subcommand.

mod samples;

use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgMatches, Args, FromArgMatches};
use xsdgen::{Schema, Selection};
use xsdgen_columns::{Converter, Tables};
use xsdgen_flatten::{self as flatten, Flatten};
use xsdgen_load::{FirstPass, Settings};
use xsdgen_plan::{Kind, LayoutOptions, Naming};
use xsdgen_read::{FileError, MixedContent, ReadOptions, Reason, TextMode};
use xsdgen_tables::Nodes;
use xsdgen_tables::infer::{self, Destination, Inference, Inferred, Stored};

use self::samples::{Samples, first_pass};
use crate::console::say;
use crate::flags::entities;
use crate::invocation::RECORDS_WERE_CHOSEN;
use crate::row_flags::Types;
use crate::{Command, Error, Invocation, flatten_flag, inspect, print};

#[derive(Debug, Args)]
#[command(next_help_heading = "Records", about = None, long_about = None)]
struct ModeFlags {
    /// Load flat tables, by the paths in this JSON file, or in this JSON itself. It needs no XSD.
    #[arg(long, value_name = "CONFIG.json", hide_short_help = true)]
    flatten: Option<PathBuf>,
    /// Load the elements at this path as raw XML, such as /catalog/book/price.
    #[arg(long, value_name = "PATH", hide_short_help = true)]
    node_path: Option<String>,
}

/// Print an XSD for sample documents.
#[derive(Debug, Args)]
struct InferFlags {
    /// The samples, plain, packed or in archives: files, folders, or - for standard input.
    #[arg(value_name = "FILE", required = true)]
    samples: Vec<PathBuf>,
    /// The members to take from an archive.
    #[arg(long, value_name = "GLOB")]
    member_glob: Option<String>,
    /// A DTD whose general entities the samples use.
    #[arg(long, value_name = "FILE")]
    entities: Vec<PathBuf>,
    /// Refuse a sample with more levels of elements than this.
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_depth)]
    max_depth: usize,
}

impl Command {
    /// Adds `--flatten`, `--node-path` and the subcommands `inspect` and `infer` to a [dynamic](Self::dynamic) command,
    /// and has it choose the records and infer a schema when it is given no `--xsd-file`.
    pub fn with_flat_tables(self) -> Self {
        let infer = InferFlags::augment_args(clap::Command::new("infer"));
        self.define(ModeFlags::augment_args)
            .subcommand(inspect::definition(), inspect::run)
            .subcommand(infer, print_xsd)
            .converter(converter)
    }
}

fn converter(invocation: &Invocation) -> Result<Box<dyn Converter>, Error> {
    let ModeFlags { flatten, node_path } = ModeFlags::from_arg_matches(invocation.matches())?;
    Ok(match (flatten, node_path) {
        (Some(_), Some(_)) => return Err(Error::refused("--flatten cannot be combined with --node-path")),
        (Some(config), None) => Box::new(flat_table(invocation, &config)?),
        (None, Some(path)) => Box::new(nodes(invocation, &path)?),
        (None, None) if invocation.xsd_file().is_some() => Box::new(invocation.tables(&invocation.plan()?)?),
        (None, None) => Box::new(inferred_tables(invocation)?),
    })
}

fn inferred_tables(invocation: &Invocation) -> Result<Tables, Error> {
    let named = invocation.selection()?;
    refuse_any("an inferred schema; give --xsd-file", &[("--validate", invocation.read_options().validate)])?;
    let mut options = infer::Options::default();
    (options.read, options.entities) = (invocation.read_options(), entities(&invocation.read.entities)?);
    options.limit = invocation.settings().limit;
    (options.max_rejects, options.threads) = (invocation.settings().max_rejects, invocation.settings().thread_count());
    refuse_any("an inferred schema", &[("--fill-defaults", options.read.fill_defaults)])?;
    let (mut columns, carry) = (invocation.table_options(), invocation.carried()?);
    let selection = named.map_or_else(|| choose_records(invocation, &options), Ok)?;
    let has_chosen = invocation.chosen_records.get().is_some();
    let (naming, source_columns) = (invocation.settings().naming, columns.source_columns);
    let max_columns = columns.select.is_empty().then_some(columns.layout.max_columns);
    let learn = |samples: &Samples, held| {
        let stored = Stored { held, naming, source_columns, carry: carry.clone() };
        let destination = Destination { stored, drops_order: !invocation.rows.keep_order, has_chosen, max_columns };
        let inferred = infer::plan_for(&selection, samples.files_and_pipes(invocation)?, &options, &destination);
        Ok((inferred.map_err(|error| samples.blame(error))?, destination))
    };
    let key = infer::memory_key(&selection).map_err(Error::refused)?;
    let (Inferred { plan, fits_columns, memory, mut carry, notes }, destination) =
        first_pass(invocation, Some((&key, &options)), learn, |(it, _)| Some(&it.memory))?;
    invocation
        .note("no --xsd-file: the schema was inferred from the input; `xmltoarrow infer FILE...` prints one to keep");
    notes.into_iter().for_each(|note| invocation.note(note));
    let finish = |plan| {
        let mut plan = invocation.adjust(plan)?;
        if fits_columns {
            destination.stored.widen(&mut plan);
        }
        Ok::<_, Error>(plan)
    };
    if fits_columns && memory.before.is_some() {
        let earlier = infer::plan_for(&selection, iter::empty::<&[u8]>(), &options, &destination);
        invocation.earlier_plan.replace(earlier.ok().and_then(|earlier| finish(earlier.plan).ok()));
    }
    let plan = finish(plan)?;
    carry.iter_mut().filter(|it| invocation.carries_as_text(&it.path)).for_each(|it| it.kind = Kind::String);
    (columns.carry, columns.rescues_all_outside) = (carry, has_chosen);
    (columns.inferred, columns.memory) = (true, Some(memory));
    Ok(Tables::with_options(&plan, options.read, columns)?)
}

/// The records that a person would pick in the input. The user is told, and the dataset remembers them.
fn choose_records(invocation: &Invocation, options: &infer::Options) -> Result<Selection, Error> {
    // Another shard may just have stored the same choice.
    let mut held = invocation.settings().remembered()?.into_iter();
    if let Some((tables, _)) = held.find(|(_, settings)| !settings.flags.contains_key(RECORDS_WERE_CHOSEN)) {
        return Err(Error::refused(format!(
            "the dataset {} has tables such as {}, whose records a flag chose; give the flags of that load again, \
             or another --dataset-name",
            invocation.settings().dataset_name,
            tables.first().map_or("", |table| table),
        )));
    }
    let choose =
        |samples: &Samples, _| Ok(xsdgen_inspect::choose_records(samples.files_and_pipes(invocation)?, options));
    let records = first_pass(invocation, None, choose, |_| None)?;
    // No element could be read, and the search for a root then says why.
    if records.is_empty() {
        return Ok(Selection::level(0));
    }
    invocation.note(format!("chose --records {}; `xmltoarrow inspect` shows the other paths", records.join(",")));
    Ok(Selection::records(invocation.chosen_records.get_or_init(|| records)))
}

fn flat_table(invocation: &Invocation, path: &Path) -> Result<Flatten, Error> {
    let (columns, is_portable) = (invocation.table_options(), invocation.settings().naming == Naming::Portable);
    refuse_other_choices(invocation, "--flatten", &[("--naming portable", is_portable)])?;
    let config = flatten_flag::config(path)?;
    let table = match (config.is_list(), invocation.table_name()) {
        (true, Some(_)) => {
            return Err(invalid_target("--table-name cannot be used with a list of tables, as each has its name"));
        }
        (_, name) => name.or(config.names().next()).ok_or_else(|| invalid_target("--flatten needs --table-name"))?,
    };
    let mut options = flatten::Options::default();
    (options.read, options.entities) = (invocation.read_options(), entities(&invocation.read.entities)?);
    (options.layout, options.rich_types) = (columns.layout, invocation.rows.types == Types::Rich);
    options.plain_types = invocation.rows.types == Types::Plain;
    (options.limit, options.threads) = (invocation.settings().limit, invocation.settings().thread_count());
    (options.max_rejects, options.as_text) = (invocation.settings().max_rejects, invocation.as_text().to_vec());
    let schema = invocation.xsd_file().map(Schema::read).transpose()?;
    if schema.is_none() {
        refuse_any("--flatten without --xsd-file", &type_flags(invocation))?;
        refuse_any("--flatten without --xsd-file", &[("--validate", options.read.validate)])?;
    }
    let learn = |samples: &Samples, held| {
        let mut options = options.clone();
        options.held = held;
        let flatten = match &schema {
            // With an XSD a first pass only narrows the table, so input that cannot be read twice does without.
            Some(schema) => Flatten::with_schema(&config, table, schema, samples.files(), &options),
            None => Flatten::infer(&config, table, samples.files_and_pipes(invocation)?, &options),
        };
        flatten.map_err(|error| {
            if let flatten::Error::Inference(error) = error {
                samples.blame(error)
            } else {
                flatten_flag::refused(path, error)
            }
        })
    };
    first_pass(invocation, None, learn, Flatten::memory)
}

fn nodes(invocation: &Invocation, path: &str) -> Result<Nodes, Error> {
    let (read, columns) = (invocation.read_options(), invocation.table_options());
    let about_values = [
        ("--xsd-file", invocation.xsd_file().is_some()),
        ("--max-columns", columns.layout.max_columns != LayoutOptions::default().max_columns),
        ("--strict", read.strict),
        ("--validate", read.validate),
        ("--as-text", !invocation.as_text().is_empty()),
        ("--text", read.text != TextMode::default()),
        ("--mixed-content", read.mixed_content != MixedContent::default()),
    ];
    refuse_other_choices(invocation, "--node-path", &[&about_values[..], &type_flags(invocation)].concat())?;
    let table = invocation.table_name().ok_or_else(|| invalid_target("--node-path needs --table-name"))?;
    let nodes = Nodes::new(path, table, read).map_err(|error| Error::refused(format!("--node-path {error}")))?;
    Ok(nodes.with_entities(&entities(&invocation.read.entities)?))
}

fn invalid_target(problem: impl std::fmt::Display) -> Error {
    Error::refused(format!("E1 invalid target selection: {problem}"))
}

/// Refuses the flags that choose records or columns, as `mode` does so itself, and those that are `unusable` with it.
fn refuse_other_choices(invocation: &Invocation, mode: &str, unusable: &[(&str, bool)]) -> Result<(), Error> {
    let Invocation { target, rows, .. } = invocation;
    let choosing = [
        ("--records", !target.records.is_empty()),
        ("--xml-tag", target.xml_tag.is_some()),
        ("--xml-level", target.xml_level.is_some()),
        ("--root-tag", target.root_tag.is_some()),
    ];
    if let Some((flag, _)) = choosing.iter().find(|(_, is_set)| *is_set) {
        return Err(invalid_target(format!("{mode} cannot be combined with {flag}")));
    }
    refuse_any(
        mode,
        &[&[("--select", !rows.select.is_empty()), ("--carry", !target.carry.is_empty())], unusable].concat(),
    )
}

/// The flags that are about an XSD's types, each with whether it is set.
fn type_flags(invocation: &Invocation) -> [(&'static str, bool); 3] {
    let depth = invocation.table_options().layout.max_recursion_depth;
    let is_deeper = depth != LayoutOptions::default().max_recursion_depth;
    let fills_defaults = invocation.read_options().fill_defaults;
    [
        ("--types", invocation.rows.types == Types::Rich),
        ("--max-recursion-depth", is_deeper),
        ("--fill-defaults", fills_defaults),
    ]
}

fn refuse_any(mode: &str, flags: &[(&str, bool)]) -> Result<(), Error> {
    let unusable = flags.iter().find(|(_, is_set)| *is_set);
    unusable.map_or(Ok(()), |(flag, _)| Err(Error::refused(format!("{flag} cannot be used with {mode}"))))
}

fn print_xsd(matches: &ArgMatches) -> Result<(), Error> {
    let InferFlags { samples, max_depth, member_glob, entities: dtds } = InferFlags::from_arg_matches(matches)?;
    let (mut options, mut settings) = (infer::Options::default(), Settings::default());
    (options.read.max_depth, options.entities, settings.input_dir) = (max_depth, entities(&dtds)?, samples);
    (settings.member_glob, options.threads) = (member_glob, settings.thread_count());
    let pass = FirstPass::new(&settings, &options.read, Arc::default());
    let pass = pass.map_err(|error| Error::refused(error.to_string().replace("Settings::input_dir: ", "")))?;
    let (mut inference, mut faulty) = (Inference::new(&options), 0);
    for (name, bytes) in pass.inputs().iter().flat_map(|input| pass.documents(input)) {
        let refused = |error: &dyn std::fmt::Display| Error::refused(format!("{name}: {error}"));
        match inference.read(bytes) {
            Err(ref fault @ infer::Error::Faulty { ref first, .. }) if !is_past_limit(first) => {
                say(format_args!("warning: {name}: {fault}"));
                faulty += 1;
            }
            read => read.map_err(|error| refused(&error))?,
        }
    }
    inference.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
    print(inference.to_xsd().map_err(Error::refused)?.as_bytes())?;
    let lacking = format!("the schema lacks what could not be read in {faulty} of the samples");
    if faulty == 0 { Ok(()) } else { Err(Error::Incomplete(lacking.into())) }
}

fn is_past_limit(fault: &xsdgen_read::Error) -> bool {
    match fault {
        xsdgen_read::Error::Record(rejected) => matches!(rejected.fault.reason(), Reason::Limit { .. }),
        xsdgen_read::Error::File(damage) => matches!(damage, FileError::Limit { .. }),
        _ => false,
    }
}
