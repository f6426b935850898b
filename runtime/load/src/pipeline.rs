//! Settings, a converter and hooks, put together into a run.

use std::process;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use arrow_schema::SchemaRef;
use chrono::Utc;
use serde_json::{Map, Value};
use xsdgen_columns::hook::HookError;
use xsdgen_columns::{Blueprint, Conversion, Converter, NamedTable};
use xsdgen_output::catalog::Target;
use xsdgen_output::claimed::Output;
use xsdgen_output::commit::Ledger;
use xsdgen_output::destination::Destination;
use xsdgen_output::ledger::Entry;
use xsdgen_output::names::{
    LOAD_INFO, METADATA_FOLDER, REJECTED, RESCUED, RUN_TIME, STATE_FOLDER, is_one_name, is_report_name,
};
use xsdgen_output::row_settings::RowSettings;
use xsdgen_output::strictness::{LazyStrictness, Strictness};
use xsdgen_storage::{Disk, Location};

use crate::engine::file_reader::{Check, FileReader};
use crate::engine::workers::widen_heap;
use crate::error::Error;
use crate::inputs::opener::Opener;
use crate::monitor::Monitor;
use crate::report::tables;
use crate::rewrite::Rewrite;
use crate::run::after_load::Taker;
use crate::run::loader::Loader;
use crate::run::schedule::{Rules, Schedule};
use crate::run::{FinalStep, Run};
use crate::settings::Storages;
use crate::{Dataset, Event, Input, Report, Rewriting, Settings};

/// Loads the files that its [`Settings`] name into tables.
pub struct Pipeline {
    settings: Settings,
    pub(crate) conversion: Conversion,
    pub(crate) storages: Storages,
    /// Each with the table that it is for, if it is not for all.
    checks: Vec<(Option<String>, Check)>,
    /// A command's own steps, and after them the user's.
    own_steps: Vec<FinalStep>,
    step: Option<FinalStep>,
    /// Whether one of the command's own steps reads the loaded rows.
    reads_rows: bool,
    pub(crate) monitor: Monitor,
    /// What the runs that are attempts at one job have in common.
    job: Option<String>,
    /// Further settings, for `_load_info`.
    noted: Map<String, Value>,
    row_settings: RowSettings,
    rewriting: Option<Rewriting>,
}

/// What a run would do, by the names that its report would use.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Preview {
    /// The files that it would read.
    pub load: Vec<String>,
    /// The files that are loaded already.
    pub skip: Vec<String>,
    /// The files whose rows it would remove.
    pub prune: Vec<String>,
}

impl Pipeline {
    /// A pipeline without hooks, that fills [`Tables`](xsdgen_columns::Tables) or what is built on them.
    pub fn new(settings: Settings, converter: impl Converter + 'static) -> Self {
        Self::running(settings, Conversion::new(Arc::new(converter)))
    }

    /// The same for a converter that is wrapped already.
    pub fn running(settings: Settings, conversion: Conversion) -> Self {
        let conversion = conversion.with_naming(settings.naming, &[REJECTED, RESCUED, LOAD_INFO]);
        Self {
            row_settings: RowSettings::of(conversion.converter().options()),
            conversion: conversion.with_batch_rows(settings.buffer_size.map_or(usize::MAX, usize::from)),
            storages: settings.storages(),
            settings,
            checks: Vec::new(),
            own_steps: Vec::new(),
            step: None,
            reads_rows: false,
            monitor: Monitor::default(),
            job: None,
            noted: Map::new(),
            rewriting: None,
        }
    }

    /// Adds a check on each file before it is parsed. If it fails or panics, the file is rejected.
    pub fn check_files(mut self, check: impl Fn(&Input) -> Result<(), HookError> + Send + Sync + 'static) -> Self {
        self.checks.push((None, Box::new(check)));
        self
    }

    /// As [`check_files`](Self::check_files), and refuses to run, with E5, unless `table` is loaded.
    pub fn check_files_for(
        mut self,
        table: impl Into<String>,
        check: impl Fn(&Input) -> Result<(), HookError> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push((Some(table.into()), Box::new(check)));
        self
    }

    /// Sets a step that runs once every file is loaded, while the output folder is still locked.
    ///
    /// It runs again when the same command follows a crash. It rules out shards and a limit.
    pub fn after_loading(
        self,
        step: impl Fn(&mut Dataset<'_>) -> Result<(), HookError> + Send + Sync + 'static,
    ) -> Self {
        Self { step: Some(Box::new(step)), ..self }
    }

    /// Adds a step of a command's own. It runs in a shard too, but not for a sample.
    pub fn with_step(
        mut self,
        step: impl Fn(&mut Dataset<'_>) -> Result<(), HookError> + Send + Sync + 'static,
    ) -> Self {
        self.own_steps.push(Box::new(step));
        self
    }

    /// For tests: makes every change to a file through `disk`.
    pub fn on_disk(self, disk: Disk) -> Self {
        Self { storages: Storages::on(disk, &self.settings), ..self }
    }

    /// The tables under the names that they have in files.
    pub fn tables(&self) -> &[NamedTable] {
        self.conversion.named()
    }

    /// Makes a run end with [`Error::Interrupted`] soon after `flag` is set.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.monitor.cancelled = flag;
        self
    }

    /// Sets who is told of progress and warnings.
    pub fn observe(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.monitor.observer = Some(Arc::new(observer));
        self
    }

    /// Makes this run an attempt at `job`: it reports what earlier attempts loaded as its own.
    pub fn attempt_at(self, job: u64) -> Self {
        Self { job: Some(format!("-job-{job:016x}")), ..self }
    }

    /// Adds further settings to those in `_load_info`.
    pub fn noting(self, noted: Map<String, Value>) -> Self {
        Self { noted, ..self }
    }

    /// Says which flags have made the converter. The dataset remembers them, and `naming` with them.
    pub fn shaped_by(self, mut row_settings: RowSettings) -> Self {
        row_settings.flags.insert("naming".to_owned(), serde_json::json!(self.settings.naming));
        Self { row_settings, ..self }
    }

    /// Lets the stored rows follow, where an inferred schema has become wider than theirs.
    #[doc(hidden)]
    pub fn rewriting(self, rewriting: Rewriting) -> Self {
        Self { rewriting: Some(rewriting), ..self }
    }

    /// Says that a step reads the loaded rows, so that a run first takes back what another engine has merged of them.
    pub fn reading_rows(self) -> Self {
        Self { reads_rows: true, ..self }
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The schema of `table`, with the names that it has in memory.
    pub fn schema(&self, table: &str) -> Option<&SchemaRef> {
        self.conversion.tables().iter().find(|known| known.name == table).map(|table| table.schema())
    }

    /// Loads every file that is not loaded yet, and writes the report.
    ///
    /// A run that fails after it has begun writes its report too, if it can.
    pub fn run(&self) -> Result<Report, Error> {
        let mut excludes_shards = false;
        loop {
            match self.try_run(excludes_shards)? {
                Some(report) => return Ok(report),
                None => excludes_shards = true,
            }
        }
    }

    /// Gives `None` if this is a shard that finds, before it has loaded anything, that it must exclude the others.
    fn try_run(&self, excludes_shards: bool) -> Result<Option<Report>, Error> {
        let (target, pool, storages) = (self.prepare()?, self.pool()?, self.storages.anew(&self.settings));
        // Only a rewrite with `--reprocess` needs all of them before the folder is claimed.
        let find = if self.settings.reprocess { Settings::find } else { Settings::find_some };
        let inputs = find(&self.settings, &storages)?.inputs;
        let to = Destination { excludes_shards, ..self.settings.destination(&storages)? };
        let mut output = Output::open(to, &target, &self.monitor)?;
        match self.rewrite(&inputs) {
            // Settling frees the room of what a failure has left staged.
            Some(rewrite) => pool.install(|| rewrite.run(&output)).inspect_err(|_| drop(output.settle()))?,
            None => output.store_catalog(Some(&self.monitor))?,
        }
        output.session.admit_others()?;
        pool.install(|| self.run_in(&output, &storages))
    }

    /// What rewrites the stored rows, if the schema goes on from theirs and they can give their XML back.
    fn rewrite<'p>(&'p self, inputs: &'p [Input]) -> Option<Rewrite<'p>> {
        let Self { conversion, monitor, settings, .. } = self;
        conversion.converter().memory()?.before.as_ref()?;
        Some(Rewrite {
            rewriting: self.rewriting.as_ref()?,
            blueprint: self.blueprint()?,
            settings: &self.row_settings,
            reprocessed: if settings.reprocess { inputs } else { &[] },
            conversion,
            monitor,
        })
    }

    fn blueprint(&self) -> Option<Blueprint> {
        let mut blueprint = self.conversion.converter().blueprint()?;
        blueprint.naming = self.settings.naming;
        Some(blueprint)
    }

    fn run_in(&self, output: &Output, storages: &Storages) -> Result<Option<Report>, Error> {
        let Self { settings, conversion, monitor, job, .. } = self;
        // The files may have changed while the run waited for the folder.
        let found = settings.find(storages)?;
        let (started, ledger) = (Utc::now(), Ledger::new(output));
        let strictness = LazyLock::new(|| Strictness::of(conversion.converter()));
        let shard = settings.shard.map_or(String::new(), |shard| format!("-{}", shard.label()));
        let time = started.format(RUN_TIME);
        let run = format!("{time}-{}{shard}{}", process::id(), job.as_deref().unwrap_or(""));
        let blueprint = self.blueprint().map(|blueprint| output.keep_blueprint(&blueprint.to_json())).transpose()?;
        let reader = FileReader {
            conversion,
            rescues: settings.rescue && blueprint.is_some(),
            opener: self.opener(storages, monitor.clone())?,
            checks: self.checks.iter().map(|(_, check)| check).collect(),
            max_rejects: settings.max_rejects,
            open_files: Default::default(),
        };
        let loader = Loader {
            reader,
            tables: [conversion.named(), &[tables::rejected_table(), tables::rescued_table()]].concat(),
            output,
            ledger: &ledger,
            template: Entry {
                target: output.target,
                run,
                settings: Some(self.row_settings.clone()),
                blueprint,
                ..Entry::default()
            },
            monitor,
            strictness: &strictness,
            counts: Default::default(),
        };
        let target_folder = settings.target_folder.clone().unwrap_or_default().into();
        let run = Run {
            loader,
            taker: Taker { action: settings.after_load, target_folder, storage: &*storages.inputs, ledger: &ledger },
            rules: self.rules(output.target, storages, &strictness)?,
            prunes: settings.prune,
            limit: settings.limit,
            steps: self.own_steps.iter().chain(&self.step).collect(),
            reads_rows: self.reads_rows || self.step.is_some(),
            job: job.as_deref(),
        };
        run.execute(&found, Report { started, ..Report::default() }, &self.described())
    }

    /// What [`run`](Self::run) would do. Nothing is written.
    pub fn preview(&self) -> Result<Preview, Error> {
        let storages = &self.storages.anew(&self.settings);
        let (target, found) = (self.prepare()?, self.settings.find(storages)?);
        let to = self.settings.destination(storages)?;
        let (target, mut inventory) = to.inspect(&target)?;
        let inputs = Vec::from_iter(found.inputs.iter().map(|input| &input.found));
        inventory.adopt_takings(target, &inputs, &*to.store, &to.keys)?;
        let strictness = LazyLock::new(|| Strictness::of(self.conversion.converter()));
        let rules = self.rules(target, storages, &strictness)?;
        let schedule = self.pool()?.install(|| Schedule::new(&found, &inventory, &rules))?;
        Ok(Preview {
            load: schedule.loads().map(|load| load.input.name.clone()).collect(),
            skip: schedule.unread().map(|input| input.name.clone()).collect(),
            prune: schedule.gone.iter().filter(|_| self.settings.prune).map(|held| held.file.name.clone()).collect(),
        })
    }

    fn rules<'a>(
        &self,
        target: usize,
        storages: &Storages,
        strictness: &'a LazyStrictness<'a>,
    ) -> Result<Rules<'a>, Error> {
        let Settings { shard, bundle, reprocess, ref source_version, .. } = self.settings;
        Ok(Rules {
            opener: self.opener(storages, Monitor::silent(self.monitor.cancelled.clone()))?,
            target,
            shard,
            bundles: bundle,
            keeps_history: self.settings.destination(storages)?.table_format.keeps_history(),
            reprocesses: reprocess,
            pins_version: source_version.is_some(),
            strictness,
        })
    }

    pub(crate) fn opener(&self, storages: &Storages, monitor: Monitor) -> Result<Opener, Error> {
        self.settings.opener(storages, self.conversion.converter().options(), monitor)
    }

    /// Refuses what can be refused without looking at a file.
    fn prepare(&self) -> Result<Target, Error> {
        let (settings, converter) = (&self.settings, self.conversion.converter());
        settings.check()?;
        let dataset = &settings.dataset_name;
        let is_reserved = [STATE_FOLDER, METADATA_FOLDER].iter().any(|name| dataset.eq_ignore_ascii_case(name));
        if !is_one_name(dataset) || is_reserved || is_report_name(dataset.as_ref()) {
            return Err(Error::setting("--dataset-name", format!("'{dataset}' is not one folder name that is free")));
        }
        if settings.shard.is_some() && converter.numbers_records() {
            return Err(Error::setting("--shard", "records are numbered across files, so one process must load them"));
        }
        let partial = [("--shard", settings.shard.is_some()), ("--limit", settings.limit.is_some())];
        if let Some((flag, _)) = partial.into_iter().find(|&(_, is_set)| is_set && self.step.is_some()) {
            return Err(Error::setting(flag, "the step that follows loading needs every file"));
        }
        self.check_names()?;
        self.check_hooks()?;
        let table_format = settings.destination(&self.storages)?.table_format;
        self.tables().iter().try_for_each(|table| table_format.check(table))?;
        let mut target = Target::of(&self.conversion);
        (target.settings, target.reprocesses) = (self.row_settings.clone(), settings.reprocess);
        target.may_retype = self.rewrite(&[]).is_some();
        Ok(target)
    }

    pub(crate) fn check_names(&self) -> Result<(), Error> {
        for (table, named) in self.conversion.tables().iter().zip(self.tables()) {
            if !is_one_name(&named.name) || (table.keeps_name && named.name != table.name) {
                let problem = format!("'{}' is not one folder name that is free", table.name);
                return Err(Error::setting("--table-name", problem));
            }
        }
        Ok(())
    }

    fn check_hooks(&self) -> Result<(), Error> {
        let tables: Vec<_> = self.tables().iter().map(|table| table.name.clone()).collect();
        let is_read = |table: &str| self.conversion.converter().matcher().tables().any(|read| read == table);
        let mut named = self.checks.iter().filter_map(|(table, _)| table.clone());
        let unknown = named.find(|table| !is_read(table) && !tables.contains(table));
        unknown.map_or(Ok(()), |table| Err(Error::Hook { table, tables }))
    }

    pub(crate) fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(self.settings.thread_count())
            .stack_size(self.conversion.converter().options().stack_bytes())
            .start_handler(|_| widen_heap());
        builder.build().map_err(|error| Error::setting("--threads", error))
    }

    /// The settings as JSON. A path that is not Unicode leaves only the noted ones.
    fn described(&self) -> String {
        let mut all = self.noted.clone();
        if let Ok(Value::Object(settings)) = serde_json::to_value(&self.settings) {
            all.extend(settings);
        }
        for key in ["input_dir", "output_dir", "target_folder"] {
            all.get_mut(key).map(forget_secrets);
        }
        Value::Object(all).to_string()
    }
}

fn forget_secrets(setting: &mut Value) {
    match setting {
        Value::String(text) => *text = Location::from(&**text).to_string(),
        Value::Array(values) => values.iter_mut().for_each(forget_secrets),
        _ => {}
    }
}
