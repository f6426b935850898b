//! `--tidy`: typed tables of plain text, which an analyst can join.
//!
//! [`pubmed`] and [`uniprot`] declare the tables, in the language of [`nodes`]. Each nested part has
//! one counterpart in each of them, so they have no state of their own.

mod nodes;
mod place;
mod pubmed;
mod rules;
mod table;
mod text;
mod uniprot;
mod values;

use xsdgen_runtime::MixedContent;
use xsdgen_runtime::arrow_buffer::BooleanBuffer;
use xsdgen_runtime::cli::clap::{Arg, ArgAction};
use xsdgen_runtime::cli::{Command, Error, Invocation};
use xsdgen_runtime::pipeline::{Dataset, HookError, LoadedPart, Pipeline};

use self::rules::{Rules, Tables};
use crate::current;

const FLAG: &str = "tidy";

/// What `--tidy` is for one command.
pub(crate) struct Preset {
    help: &'static str,
    /// The nested table.
    source: &'static str,
    /// The tidy table that has a row for each record.
    main: &'static str,
    tables: Tables,
    /// Whether records are revised and deleted by later ones, as `--current` has it.
    has_revisions: bool,
}

pub(crate) const PUBMED: Preset = Preset {
    help: "Also keep typed tables of plain text for the live articles: article, author, mesh, reference and others",
    source: "PubmedArticle",
    main: "article",
    tables: pubmed::tables,
    has_revisions: true,
};

pub(crate) const UNIPROT: Preset = Preset {
    help: "Also keep typed tables of plain text: protein, go, feature, xref and others",
    source: "entry",
    main: "protein",
    tables: uniprot::tables,
    has_revisions: false,
};

/// Adds `--tidy` to `command`.
pub(crate) fn offer(command: Command, preset: &'static Preset) -> Command {
    let flag = Arg::new(FLAG).long(FLAG).action(ArgAction::SetTrue).help(preset.help).help_heading("Output");
    command.define(|definition| definition.arg(flag)).configure(move |invocation, pipeline| {
        if !invocation.matches().get_flag(FLAG) {
            let settings = invocation.settings();
            if settings.output_dir.join(&settings.dataset_name).join(preset.main).is_dir() {
                invocation.note("the tidy tables are brought up to date only by a run with --tidy");
            }
            return Ok(pipeline);
        }
        let rules = preset.rules(invocation, &pipeline)?;
        Ok(pipeline.after_loading(move |dataset| preset.update(&rules, dataset)))
    })
}

impl Preset {
    /// The rules for the nested table that `pipeline` loads, unless they would give wrong rows for it.
    fn rules(&self, invocation: &Invocation, pipeline: &Pipeline) -> Result<Rules, Error> {
        let refuse = |reason: &str| Err(Error::refused(format!("--tidy {reason}")));
        let settings = invocation.settings();
        if settings.shard.is_some() || settings.limit.is_some() {
            return refuse("needs every file, so it cannot be used with --shard or --limit");
        }
        let (Some(schema), source) = (pipeline.schema(self.source), self.source) else {
            return refuse(&format!("needs the table {}, and the schema or a transform leaves that out", self.source));
        };
        let rules = Rules::new(invocation, source, self.tables)?;
        if let Some(lacking) = list(&rules.lacking_in(schema)) {
            return refuse(&format!("needs fields of {source} that --select or a transform leaves out or changes: {lacking}"));
        }
        if rules.reads_markup() && invocation.read_options().mixed_content == MixedContent::Text {
            return refuse(NEEDS_MARKUP);
        }
        if self.has_revisions {
            current::check(invocation, pipeline, "--tidy")?;
        }
        if let Some(unknown) = list(&rules.unknown()) {
            invocation.note(format!("--tidy takes as absent what the schema does not have in {source}: {unknown}"));
        }
        Ok(rules)
    }

    fn update(&self, rules: &Rules, dataset: &mut Dataset<'_>) -> Result<(), HookError> {
        let rows = if self.has_revisions { current::live(dataset)? } else { self.all_rows(dataset)? };
        Ok(dataset.keep_derived(rules, &rows)?)
    }

    fn all_rows(&self, dataset: &Dataset<'_>) -> Result<Vec<(LoadedPart, BooleanBuffer)>, HookError> {
        let parts = dataset.files()?.into_iter().flat_map(|file| file.parts).filter(|part| part.table() == self.source);
        Ok(parts.map(|part| (part.clone(), BooleanBuffer::new_set(part.rows()))).collect())
    }
}

const NEEDS_MARKUP: &str = "needs the tags that --mixed-content text drops, to tell 10^8 from 108";

/// The first few of `paths`, if there are any.
fn list(paths: &[String]) -> Option<String> {
    const LISTED: usize = 5;
    match paths.split_at(paths.len().min(LISTED)) {
        ([], _) => None,
        (all, []) => Some(all.join(", ")),
        (first, rest) => Some(format!("{} and {} more", first.join(", "), rest.len())),
    }
}
