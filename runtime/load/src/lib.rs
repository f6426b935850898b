//! The loader: which files, checksums, threads, the ledger and the commit, rejects, and the report.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.

mod after_load;
mod bookkeeping;
mod catalog;
mod checksum;
mod dataset;
mod engine;
mod error;
mod inputs;
mod load;
mod parts;
mod reader;
mod report;
mod run;
pub(crate) mod scan;
mod schedule;
mod settings;
mod sink;
pub(crate) mod storage;
mod store;
mod watch;
mod workers;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use arrow_schema::SchemaRef;
use serde_json::{Map, Value};
use xsdgen_columns::Conversion;
use xsdgen_columns::Converter;
pub use xsdgen_columns::hook::HookError;
pub use xsdgen_formats::{Codec, Format};

pub use self::checksum::{Algorithm, ChecksumError};
pub use self::dataset::{Dataset, LoadedFile, LoadedPart};
pub use self::error::Error;
pub use self::inputs::Input;
use self::parts::Table;
pub use self::report::{FileReport, Report, Status};
pub use self::scan::{Found, Scan, ScanError, Stored};
use self::schedule::Schedule;
use self::settings::is_one_name;
pub use self::settings::{AfterLoad, Settings, Shard, Verify};
pub use self::storage::Storage;
use self::store::{Store, Target};
pub use self::watch::Event;
use self::watch::Watch;

type Check = Box<dyn Fn(&Input) -> Result<(), HookError> + Send + Sync>;
type Step = Box<dyn Fn(&mut Dataset<'_>) -> Result<(), HookError> + Send + Sync>;

/// Loads the files that its [`Settings`] name into tables.
pub struct Pipeline {
    settings: Settings,
    conversion: Conversion,
    /// Each with the table that it is for, if it is not for all.
    checks: Vec<(Option<String>, Check)>,
    step: Option<Step>,
    watch: Watch,
    /// What the runs that are attempts at one job have in common.
    job: Option<String>,
    /// Further settings, for `_load_info`.
    pub(crate) noted: Map<String, Value>,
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
    #[doc(hidden)]
    pub fn running(settings: Settings, conversion: Conversion) -> Self {
        let conversion = conversion.with_naming(settings.naming, &[bookkeeping::REJECTED, bookkeeping::LOAD_INFO]);
        Self {
            conversion: conversion.with_batch_rows(settings.buffer_size.map_or(usize::MAX, usize::from)),
            settings,
            checks: Vec::new(),
            step: None,
            watch: Watch::default(),
            job: None,
            noted: Map::new(),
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

    /// Makes a run end with [`Error::Interrupted`] soon after `flag` is set.
    pub fn cancel_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.watch.cancelled = flag;
        self
    }

    /// Sets who is told of progress and warnings.
    pub fn observe(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.watch.observer = Box::new(observer);
        self
    }

    /// Makes this run an attempt at `job`: it reports what earlier attempts loaded as its own.
    #[doc(hidden)]
    pub fn attempt_at(self, job: u64) -> Self {
        Self { job: Some(format!("-job-{job:016x}")), ..self }
    }

    /// Adds further settings to those in `_load_info`.
    #[doc(hidden)]
    pub fn noting(self, noted: Map<String, Value>) -> Self {
        Self { noted, ..self }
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
        let (tables, target) = self.prepare()?;
        let pool = self.pool()?;
        self.inputs()?;
        let store = Store::open(&self.settings, &target, &self.watch)?;
        pool.install(|| run::Run::execute(self, store, tables))
    }

    /// What [`run`](Self::run) would do. Nothing is written.
    pub fn preview(&self) -> Result<Preview, Error> {
        let (_, target) = self.prepare()?;
        let inputs = self.inputs()?;
        let (target, holdings) = store::inspect(&self.settings, &target)?;
        let schedule =
            self.pool()?.install(|| Schedule::new(&inputs, &holdings, target, &self.settings, &self.watch))?;
        Ok(Preview {
            load: schedule.loads.iter().map(|load| load.input.name.clone()).collect(),
            skip: schedule.skips.iter().map(|skip| skip.input.name.clone()).collect(),
            prune: schedule.gone.iter().filter(|_| self.settings.prune).map(|entry| entry.name.clone()).collect(),
        })
    }

    /// A shard that starts late may find that the others have taken every file away.
    fn inputs(&self) -> Result<Vec<Input>, Error> {
        let Settings { shard, after_load, output_dir, dataset_name, .. } = &self.settings;
        let may_be_late = shard.is_some() && *after_load != AfterLoad::None;
        match self.settings.inputs() {
            Err(Error::NoInput { .. }) if may_be_late && output_dir.join(dataset_name).is_dir() => Ok(Vec::new()),
            found => found,
        }
    }

    /// Refuses what can be refused without looking at a file.
    fn prepare(&self) -> Result<(Vec<Table>, Target), Error> {
        let (settings, converter) = (&self.settings, self.conversion.converter());
        settings.check()?;
        let dataset = &settings.dataset_name;
        let is_reserved =
            [store::STATE_FOLDER, store::METADATA_FOLDER].iter().any(|name| dataset.eq_ignore_ascii_case(name));
        if !is_one_name(dataset) || is_reserved || report::is_report_name(dataset.as_ref()) {
            return Err(Error::setting("--dataset-name", format!("'{dataset}' is not one folder name that is free")));
        }
        if settings.shard.is_some() && converter.numbers_records() {
            return Err(Error::setting("--shard", "records are numbered across files, so one process must load them"));
        }
        for (flag, is_set) in [("--shard", settings.shard.is_some()), ("--limit", settings.limit.is_some())] {
            if is_set && self.step.is_some() {
                return Err(Error::setting(flag, "the step that follows loading needs every file"));
            }
        }
        let tables = self.written_tables()?;
        self.check_hooks(&tables)?;
        let target = Target::new(tables.iter().map(|table| (&*table.name, &*table.schema)), converter.is_inferred());
        Ok((tables, target))
    }

    fn written_tables(&self) -> Result<Vec<Table>, Error> {
        let written = self.conversion.tables().iter().zip(self.conversion.named()).map(|(table, named)| {
            if !is_one_name(&named.name) || (table.keeps_name && named.name != table.name) {
                return Err(Error::setting(
                    "--table-name",
                    format!("'{}' is not one folder name that is free", table.name),
                ));
            }
            Ok(Table { name: named.name.clone(), schema: named.schema.clone() })
        });
        written.collect()
    }

    fn check_hooks(&self, written: &[Table]) -> Result<(), Error> {
        let read = self.conversion.converter().matcher().tables();
        let known: Vec<_> = read.chain(written.iter().map(|table| &*table.name)).collect();
        match self.checks.iter().filter_map(|(table, _)| table.as_deref()).find(|table| !known.contains(table)) {
            Some(table) => {
                let tables = written.iter().map(|table| table.name.clone()).collect();
                Err(Error::Hook { table: table.to_owned(), tables })
            }
            None => Ok(()),
        }
    }

    fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        let threads =
            self.settings.threads.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(self.conversion.converter().options().stack_bytes());
        builder.build().map_err(|error| Error::setting("--threads", error))
    }

    /// The settings as JSON. A path that is not Unicode leaves only the noted ones.
    fn described(&self) -> String {
        let mut all = self.noted.clone();
        if let Ok(Value::Object(settings)) = serde_json::to_value(&self.settings) {
            all.extend(settings);
        }
        Value::Object(all).to_string()
    }
}
