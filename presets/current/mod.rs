//! `pubmed --current`: one row for each live PMID.
//!
//! The table is worked out afresh from the keys in the loaded parts, and has no state of its own.
//! So it cannot depend on how the files were spread over runs, or on where a run was stopped.

mod history;
mod numbering;

use xsdgen_runtime::arrow_array::cast::AsArray;
use xsdgen_runtime::arrow_array::{Array, ArrayRef};
use xsdgen_runtime::arrow_schema::{DataType, Fields};
use xsdgen_runtime::cli::clap::{Arg, ArgAction};
use xsdgen_runtime::cli::{Command, Error};
use xsdgen_runtime::pipeline::{Dataset, HookError, Pipeline};

use self::history::{Action, History};

const FLAG: &str = "current";
const CURRENT: &str = "pubmed_article_current";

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
        let settings = invocation.settings();
        if !invocation.matches().get_flag(FLAG) {
            if settings.output_dir.join(&settings.dataset_name).join(CURRENT).is_dir() {
                invocation.note(format!("{CURRENT} is brought up to date only by a run with --current"));
            }
            return Ok(pipeline);
        }
        if settings.shard.is_some() || settings.limit.is_some() {
            return Err(Error::refused("--current needs every file, so it cannot be used with --shard or --limit"));
        }
        match [ARTICLES, DELETIONS].iter().find(|source| !source.has_key(&pipeline)) {
            Some(Source { table, pmid, .. }) => Err(Error::refused(format!(
                "--current needs {} of {table} whole and as strings, and --select or the schema leaves that out",
                pmid.join(".")
            ))),
            None => Ok(pipeline.after_loading(update)),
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

fn update(dataset: &mut Dataset<'_>) -> Result<(), HookError> {
    let files = dataset.files()?;
    numbering::doubts(files.iter().map(|file| &*file.base_name)).into_iter().for_each(|doubt| dataset.warn(doubt));

    let (mut history, mut articles) = (History::default(), Vec::new());
    for file in &files {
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
    if history.unkeyed() > 0 {
        dataset
            .warn(format!("{} articles or deletions have no PMID, and do not count for {CURRENT}", history.unkeyed()));
    }
    let live = history.live();
    let rows: Vec<_> = articles.into_iter().map(|(part, rows)| (part, live.slice(rows.start, rows.len()))).collect();
    Ok(dataset.keep_subset(CURRENT, ARTICLES.table, &rows)?)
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
