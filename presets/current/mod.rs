//! `pubmed --current`: one row for each live PMID.
//!
//! The table is worked out afresh from the keys in the loaded parts, and is never amended.
//! So it cannot depend on how the files were spread over runs, or on where a run was stopped.

mod children;
mod history;
mod mirror;
mod numbering;
mod pmids;

use xsdgen_runtime::arrow_buffer::BooleanBuffer;
use xsdgen_runtime::cli::clap::{Arg, ArgAction};
use xsdgen_runtime::cli::{Command, Error, Invocation};
use xsdgen_runtime::pipeline::{Dataset, HookError, LoadedFile, LoadedPart, Pipeline};

use self::history::{Action, Changes, History};
pub(crate) use self::mirror::state;
use self::pmids::{ARTICLES, DELETIONS, Pmids, Records};

const FLAG: &str = "current";
const CURRENT: &str = "pubmed_article_current";

/// The notes of the mirror's state when the table was last brought up to date, and of the run that did so.
const STATE: &str = "current-state";
const UPDATED: &str = "current-run";

/// The tables of `--layout relational` that the current ones follow from.
struct Relations {
    pmids: [Pmids; 2],
    articles: Vec<String>,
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
        let relations = match invocation.matches().get_one::<String>("layout").is_some_and(|it| it == "relational") {
            true => check_files(invocation, "--current").and_then(|()| relations(&pipeline)).map(Some)?,
            false => check(invocation, &pipeline, "--current").map(|()| None)?,
        };
        Ok(pipeline.with_step(move |dataset| update(dataset, relations.as_ref())))
    })
}

/// Refuses `flag` unless the nested tables will tell which articles are [`live`].
pub(crate) fn check(invocation: &Invocation, pipeline: &Pipeline, flag: &str) -> Result<(), Error> {
    check_files(invocation, flag)?;
    let lacking = [ARTICLES, DELETIONS].into_iter().find(|records| !records.is_nested_in(pipeline));
    lacking.map_or(Ok(()), |records| Err(lacks_pmids(&records, flag)))
}

fn check_files(invocation: &Invocation, flag: &str) -> Result<(), Error> {
    let settings = invocation.settings();
    if settings.shard.is_some() || settings.limit.is_some() || settings.bundle {
        let needs = "needs every file in parts of its own, so it cannot be used with --shard, --limit or --bundle";
        return Err(Error::refused(format!("{flag} {needs}")));
    }
    Ok(())
}

fn relations(pipeline: &Pipeline) -> Result<Relations, Error> {
    let (articles, deletions) =
        (children::family(pipeline, ARTICLES.table), children::family(pipeline, DELETIONS.table));
    let find = |records: Records, tables| {
        records.relational(pipeline, tables).ok_or_else(|| lacks_pmids(&records, "--current"))
    };
    // An article has one PMID, so that is in the table of the articles themselves.
    let pmids = [find(ARTICLES, &articles[..articles.len().min(1)])?, find(DELETIONS, &deletions)?];
    Ok(Relations { pmids, articles })
}

fn lacks_pmids(Records { table, pmid, .. }: &Records, flag: &str) -> Error {
    let pmid = pmid.join(".");
    Error::refused(format!(
        "{flag} needs {pmid} of {table} whole and as strings, and --select or the schema leaves that out"
    ))
}

fn warn_if_stale(dataset: &mut Dataset<'_>) -> Result<(), HookError> {
    if dataset.has_table(CURRENT) && dataset.recall(STATE)? != Some(state(dataset)?) {
        dataset.warn(format!("{CURRENT} may be stale: it is brought up to date only by a run with --current"));
    }
    Ok(())
}

fn update(dataset: &mut Dataset<'_>, relations: Option<&Relations>) -> Result<(), HookError> {
    // A table of a release that kept no note is taken to have been up to date.
    let (updated, existed) = (dataset.recall(UPDATED)?, dataset.has_table(CURRENT));
    let is_new = |load_id: &str| match &updated {
        Some(updated) => load_id > &**updated,
        None => !existed || load_id == dataset.load_id(),
    };
    let (articles, Live { rows, files, changes, unkeyed }) = match relations {
        Some(Relations { pmids, .. }) => (&*pmids[0].table, live_by(dataset, pmids, is_new)?),
        None => (ARTICLES.table, live(dataset, is_new)?),
    };
    if unkeyed > 0 {
        dataset.warn(format!("{unkeyed} articles or deletions have no PMID, and do not count for {CURRENT}"));
    }
    dataset.keep_subset(CURRENT, articles, &rows)?;
    if let Some(Relations { articles, .. }) = relations {
        children::keep(dataset, CURRENT, articles, &files, &rows)?;
    }
    for (what, count) in [("added", changes.added), ("revised", changes.revised), ("deleted", changes.deleted)] {
        dataset.count_change(what, count);
    }
    dataset.remember(STATE, &state(dataset)?)?;
    Ok(dataset.remember(UPDATED, dataset.load_id())?)
}

/// Which articles are live.
pub(crate) struct Live {
    /// The live rows of each part of the articles that counts.
    pub rows: Vec<(LoadedPart, BooleanBuffer)>,
    /// The files that those parts are of.
    files: Vec<LoadedFile>,
    changes: Changes,
    /// How many articles and deletions have no PMID.
    pub unkeyed: usize,
}

/// Works out the live articles, and what was changed by the files whose `load_id` is new.
pub(crate) fn live(dataset: &Dataset<'_>, is_new: impl Fn(&str) -> bool) -> Result<Live, HookError> {
    live_by(dataset, &[ARTICLES.nested(), DELETIONS.nested()], is_new)
}

fn live_by(dataset: &Dataset<'_>, sources: &[Pmids; 2], is_new: impl Fn(&str) -> bool) -> Result<Live, HookError> {
    let (mut history, mut articles, mut starts) = (History::default(), Vec::new(), Vec::new());
    let (counts, mut files) = (mirror::counts(dataset)?, dataset.files()?);
    files.retain(|file| counts(&file.base_name));
    for file in &files {
        starts.push((history.len(), is_new(&file.load_id)));
        for source in sources {
            for part in file.parts.iter().filter(|part| part.table() == source.table) {
                let start = history.len();
                source.read(dataset, part, &mut history)?;
                if source.records.action == Action::Put {
                    articles.push((part.clone(), start..history.len()));
                }
            }
        }
    }
    let unkeyed = history.unkeyed();
    let (live, changes) = history.live(|time| starts[starts.partition_point(|&(start, _)| start <= time) - 1].1);
    let rows = articles.into_iter().map(|(part, rows)| (part, live.slice(rows.start, rows.len()))).collect();
    Ok(Live { rows, files, changes, unkeyed })
}
