//! `pubmed --current`: one row for each live PMID.
//!
//! The table is worked out afresh from the keys in the loaded parts, and is never amended.
//! So it cannot depend on how the files were spread over runs, or on where a run was stopped.

mod history;
mod mirror;
mod numbering;

use xsdgen_runtime::arrow_array::cast::AsArray;
use xsdgen_runtime::arrow_array::{Array, ArrayRef};
use xsdgen_runtime::arrow_buffer::BooleanBuffer;
use xsdgen_runtime::arrow_schema::{DataType, Fields};
use xsdgen_runtime::cli::clap::{Arg, ArgAction};
use xsdgen_runtime::cli::{Command, Error};
use xsdgen_runtime::pipeline::{Dataset, HookError, LoadedPart, Pipeline};

use self::history::{Action, Changes, History};

const FLAG: &str = "current";
const CURRENT: &str = "pubmed_article_current";

/// The notes of the mirror's state when the table was last brought up to date, and of the run that did so.
const STATE: &str = "current-state";
const UPDATED: &str = "current-run";

const ARTICLES: Source = Source { table: "PubmedArticle", pmid: &["MedlineCitation", "PMID"], action: Action::Put };
const DELETIONS: Source = Source { table: "DeleteCitation", pmid: &["PMID"], action: Action::Delete };
/// The fields of a PMID.
const KEY: [&str; 2] = ["#text", "_Version"];

/// A table that changes which articles are live.
struct Source {
    table: &'static str,
    /// The path of its PMID, or of its list of them.
    pmid: &'static [&'static str],
    action: Action,
}

/// Adds `--current` to `command`.
pub(crate) fn offer(command: Command) -> Command {
    let help = "Also keep pubmed_article_current, with one row for each live PMID";
    let flag = Arg::new(FLAG).long(FLAG).action(ArgAction::SetTrue).help(help).help_heading("Output");
    command.define(|definition| definition.arg(flag)).configure(|invocation, pipeline| {
        let (settings, prunes) = (invocation.settings(), invocation.settings().prune);
        // A shard cannot know what the others have yet to load.
        let pipeline = match settings.shard {
            None => pipeline.with_step(move |dataset| mirror::review(dataset, prunes)),
            Some(_) => pipeline,
        };
        if !invocation.matches().get_flag(FLAG) {
            return Ok(pipeline.with_step(warn_if_stale));
        }
        if settings.shard.is_some() || settings.limit.is_some() || settings.bundle {
            let needs = "needs every file in parts of its own, so it cannot be used with --shard, --limit or --bundle";
            return Err(Error::refused(format!("--current {needs}")));
        }
        match [ARTICLES, DELETIONS].iter().find(|source| !source.has_key(&pipeline)) {
            Some(Source { table, pmid, .. }) => Err(Error::refused(format!(
                "--current needs {} of {table} whole and as strings, and --select or the schema leaves that out",
                pmid.join(".")
            ))),
            None => Ok(pipeline.with_step(update)),
        }
    })
}

impl Source {
    fn has_key(&self, pipeline: &Pipeline) -> bool {
        let within = |fields: Fields, name: &&str| match fields.find(name)?.1.data_type() {
            DataType::List(item) if self.action == Action::Delete => members(item.data_type()),
            other => members(other),
        };
        let pmid =
            pipeline.schema(self.table).and_then(|schema| self.pmid.iter().try_fold(schema.fields().clone(), within));
        let is_text =
            |pmid: &Fields, name| pmid.find(name).is_some_and(|(_, field)| *field.data_type() == DataType::Utf8);
        pmid.is_some_and(|pmid| KEY.iter().all(|name| is_text(&pmid, name)))
    }
}

fn members(data_type: &DataType) -> Option<Fields> {
    if let DataType::Struct(fields) = data_type { Some(fields.clone()) } else { None }
}

fn warn_if_stale(dataset: &mut Dataset<'_>) -> Result<(), HookError> {
    if dataset.has_table(CURRENT) && dataset.recall(STATE)? != Some(mirror::state(dataset)?) {
        dataset.warn(format!("{CURRENT} may be stale: it is brought up to date only by a run with --current"));
    }
    Ok(())
}

fn update(dataset: &mut Dataset<'_>) -> Result<(), HookError> {
    // A table of a release that kept no note is taken to have been up to date.
    let (updated, existed) = (dataset.recall(UPDATED)?, dataset.has_table(CURRENT));
    let is_new = |load_id: &str| match &updated {
        Some(updated) => load_id > &**updated,
        None => !existed || load_id == dataset.load_id(),
    };
    let Live { rows, changes, unkeyed } = live(dataset, is_new)?;
    if unkeyed > 0 {
        dataset.warn(format!("{unkeyed} articles or deletions have no PMID, and do not count for {CURRENT}"));
    }
    dataset.keep_subset(CURRENT, ARTICLES.table, &rows)?;
    for (what, count) in [("added", changes.added), ("revised", changes.revised), ("deleted", changes.deleted)] {
        dataset.count_change(what, count);
    }
    dataset.remember(STATE, &mirror::state(dataset)?)?;
    Ok(dataset.remember(UPDATED, dataset.load_id())?)
}

/// Which articles are live.
pub(crate) struct Live {
    /// The live rows of each part of the articles that counts.
    pub rows: Vec<(LoadedPart, BooleanBuffer)>,
    changes: Changes,
    /// How many articles and deletions have no PMID.
    unkeyed: usize,
}

/// Works out the live articles, and what was changed by the files whose `load_id` is new.
pub(crate) fn live(dataset: &Dataset<'_>, is_new: impl Fn(&str) -> bool) -> Result<Live, HookError> {
    let (mut history, mut articles, mut starts) = (History::default(), Vec::new(), Vec::new());
    let counts = mirror::counts(dataset)?;
    for file in dataset.files()?.iter().filter(|file| counts(&file.base_name)) {
        starts.push((history.len(), is_new(&file.load_id)));
        for source in [ARTICLES, DELETIONS] {
            for part in file.parts.iter().filter(|part| part.table() == source.table) {
                let start = history.len();
                for pmids in dataset.column(part, source.pmid)? {
                    record(&mut history, &pmids?, source.action)?;
                }
                if source.action == Action::Put {
                    articles.push((part.clone(), start..history.len()));
                }
            }
        }
    }
    let unkeyed = history.unkeyed();
    let (live, changes) = history.live(|time| starts[starts.partition_point(|&(start, _)| start <= time) - 1].1);
    let rows = articles.into_iter().map(|(part, rows)| (part, live.slice(rows.start, rows.len()))).collect();
    Ok(Live { rows, changes, unkeyed })
}

/// Adds each of `pmids`, a column of PMIDs or of lists of them, to the history.
fn record(history: &mut History, pmids: &ArrayRef, action: Action) -> Result<(), HookError> {
    if let Some(lists) = pmids.as_list_opt::<i32>() {
        return lists.iter().flatten().try_for_each(|pmids| record(history, &pmids, action));
    }
    let [ids, versions] = KEY.map(|name| pmids.as_struct_opt()?.column_by_name(name)?.as_string_opt::<i32>());
    let (ids, versions) = ids.zip(versions).ok_or("a part has PMIDs of another type than its table")?;
    for (row, (id, version)) in ids.iter().zip(versions).enumerate() {
        history.push(action, id.filter(|_| pmids.is_valid(row)), version)?;
    }
    Ok(())
}
