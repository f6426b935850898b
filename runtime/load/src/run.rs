//! One run, from the locked folder to the report.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::{fs, process};

use chrono::Utc;
use rayon::prelude::*;

use crate::after_load::Departure;
use crate::bookkeeping::{self, LOAD_INFO, REJECTED};
use crate::checksum::Checksums;
use crate::parts::Table;
use crate::schedule::{Load, Schedule};
use crate::store::{Entry, Holdings, State, Store, stem};
use crate::workers::{Position, in_parallel, in_turn};
use crate::{AfterLoad, Dataset, Error, Event, Input, Pipeline, Report, Status};

/// What the threads of a run share.
pub(crate) struct Run<'a> {
    pub pipeline: &'a Pipeline,
    pub store: Store<'a>,
    /// The converter's tables, as they are written.
    pub tables: Vec<Table>,
    pub rejected: Table,
    pub id: String,
    /// What an empty part is named after.
    pub first_stem: String,
    pub checksums: Checksums,
    pub open_files: AtomicUsize,
    /// The skipped paths that have been warned of.
    pub warned: Mutex<BTreeMap<String, u64>>,
}

/// A file that is in the dataset, with its entry.
type Loaded<'a> = (&'a Input, Entry);

impl<'a> Run<'a> {
    pub(crate) fn execute(pipeline: &'a Pipeline, store: Store<'a>, tables: Vec<Table>) -> Result<Report, Error> {
        // The files may have changed while the run waited for the folder.
        let inputs = pipeline.inputs()?;
        let started = Utc::now();
        let shard = pipeline.settings.shard.map_or(String::new(), |shard| format!("-{}", shard.label()));
        let job = pipeline.job.as_deref().unwrap_or_default();
        let id = format!("{}-{}{shard}{job}", started.format("%Y%m%dT%H%M%S%.6fZ"), process::id());
        let rows = tables.iter().map(|table| (table.name.clone(), 0)).collect();
        let mut report = Report { started, tables: rows, ..Report::default() };

        let first_stem = stem(inputs.first().map_or(pipeline.settings.dataset_name.as_ref(), Input::base_name));
        let run = Self {
            pipeline,
            store,
            tables,
            rejected: bookkeeping::rejected_table(),
            id,
            first_stem,
            checksums: Checksums::default(),
            open_files: AtomicUsize::new(0),
            warned: Mutex::default(),
        };
        let result = run.work(&inputs, &mut report);
        run.close(result, report)
    }

    fn work(&self, inputs: &[Input], report: &mut Report) -> Result<(), Error> {
        let Pipeline { settings, watch, .. } = self.pipeline;
        let holdings = Holdings::read(&self.store.folders)?;
        let schedule = Schedule::new(inputs, &holdings, self.store.target, settings, watch)?;
        self.pipeline.conversion.converter().notices().into_iter().for_each(|notice| report.warn(watch, notice));
        self.warn_of(&holdings, &schedule, report);

        let updated: Vec<_> = schedule.skips.iter().filter(|skip| skip.is_updated).collect();
        updated.par_iter().try_for_each(|skip| watch.check().and_then(|()| self.store.update(&skip.entry)))?;
        for skip in &schedule.skips {
            match self.pipeline.job.as_ref().is_some_and(|job| skip.entry.run.ends_with(job)) {
                true => report.append(self.report_again(&skip.entry)),
                false => report.skipped_files.push(skip.input.name.clone()),
            }
        }
        let loaded = self.load_all(&schedule.loads, self.first_position(&holdings), report);
        let pruned = loaded.and_then(|held_back| self.prune(&schedule.gone, report).map(|()| held_back));
        // Even after a failure, so that the tables can be queried.
        let tidied = self.tidy();
        let held_back = pruned?;
        tidied?;
        if let Some(step) = &self.pipeline.step {
            step(&mut Dataset { run: self, report }).map_err(Error::of_step)?;
        }
        let skipped = schedule.skips.into_iter().map(|skip| (skip.input, skip.entry));
        skipped.chain(held_back).try_for_each(|loaded| self.take(loaded, report))
    }

    fn warn_of(&self, holdings: &Holdings, schedule: &Schedule<'_>, report: &mut Report) {
        let Pipeline { settings, watch, .. } = self.pipeline;
        let mut warn = |names: Vec<&String>, what: &str| match names[..] {
            [] => {}
            [name] => report.warn(watch, format!("{name}: {what}")),
            [first, ..] => report.warn(watch, format!("{first} and {} more: {what}", names.len() - 1)),
        };
        if !settings.prune {
            let gone = schedule.gone.iter().map(|entry| &entry.name).collect();
            warn(gone, "gone from the input folders, but still in the tables; --prune removes those rows");
        }
        let damaged = schedule.damaged.iter().map(|entry| &entry.name).collect();
        warn(damaged, "loaded, but a part has been removed since, and the file is not among the inputs");
        // Another shard's newest parts would look like strangers.
        for table in self.tables.iter().filter(|_| settings.shard.is_none()) {
            let mut strangers: Vec<_> = holdings.strangers(&table.name).collect();
            strangers.sort();
            warn(strangers, &format!("in the folder of the table {}, but not in the ledger", table.name));
        }
    }

    fn first_position(&self, holdings: &Holdings) -> Position {
        let ours = holdings.entries.iter().filter(|entry| entry.target == self.store.target);
        let next_id = ours.filter_map(|entry| Some(entry.first_id?.saturating_add(entry.records))).max().unwrap_or(1);
        let Pipeline { settings, conversion, .. } = self.pipeline;
        Position { first_id: conversion.converter().numbers_records().then_some(next_id), limit: settings.limit }
    }

    /// Loads each file and takes it away, and returns those that are to be taken at the end.
    fn load_all<'l>(&self, loads: &[Load<'l>], first: Position, report: &mut Report) -> Result<Vec<Loaded<'l>>, Error> {
        let sizes = loads.iter().map(|load| (!load.input.is_stream()).then_some(load.input.stamp.size));
        self.pipeline.watch.tell(Event::Loading(sizes.sum()));
        let load = |load: &Load<'l>, position| {
            let (entry, mut report) = self.load(load, position)?;
            let mut loaded = (entry.state != State::Rejected).then_some((load.input, entry));
            if let Some(loaded) = loaded.take_if(|_| !load.is_held_back) {
                self.take(loaded, &mut report)?;
            }
            Ok((loaded, report))
        };
        let results = match first == Position::default() {
            true => in_parallel(loads, |each| load(each, first)),
            false => in_turn(loads, first, load, |(_, report)| report.files.iter().map(|file| file.records).sum()),
        };

        // Files after one that failed may have been committed, and the report has to say so.
        let (mut held_back, mut failure) = (Vec::new(), None);
        for result in results {
            match result {
                Ok((loaded, of_file)) => {
                    held_back.extend(loaded);
                    report.append(of_file);
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(held_back), Err)
    }

    /// Does what `--after-load` says. The ledger is told first, so that no row is ever pruned for it.
    fn take(&self, (input, entry): Loaded<'_>, report: &mut Report) -> Result<(), Error> {
        let Pipeline { settings, watch, .. } = self.pipeline;
        if settings.after_load == AfterLoad::None || input.is_stream() {
            return Ok(());
        }
        watch.check()?;
        let mark = |state| self.store.update(&Entry { state, replaces: Vec::new(), ..entry.clone() });
        let departure = Departure::new(input, settings);
        if departure.is_ok() {
            mark(State::Kept)?;
            self.store.sync(&entry)?;
        }
        if let Err(error) = departure.and_then(Departure::leave) {
            if input.path.exists() {
                mark(entry.state)?;
            }
            report.fault(watch, format!("{} is loaded, but --after-load leaves it in place: {error}", input.name));
        }
        Ok(())
    }

    fn prune(&self, gone: &[&Entry], report: &mut Report) -> Result<(), Error> {
        for entry in gone.iter().filter(|_| self.pipeline.settings.prune) {
            self.store.forget(entry)?;
            report.pruned_files.push(entry.name.clone());
        }
        Ok(())
    }

    fn tidy(&self) -> Result<(), Error> {
        let _alone = self.store.tidy_alone(&self.pipeline.watch)?;
        if self.pipeline.settings.shard.is_none() {
            // This fails, as it should, unless the folder is empty.
            fs::remove_dir(self.store.folders.dataset.join(REJECTED)).ok();
        }
        self.tables.iter().try_for_each(|table| table.tidy(&self.store, &self.first_stem))
    }

    /// Writes `_load_info` and the report, as far as that can be done after an error.
    fn close(&self, result: Result<(), Error>, mut report: Report) -> Result<Report, Error> {
        let result = result.and(self.store.settle());
        if let Err(error) = &result {
            report.status = Status::Error;
            report.load_errors.push(error.to_string());
        }
        report.finished = Utc::now();
        if let Err(error) = self.write_load_info(&report) {
            report.warn(&self.pipeline.watch, format!("{LOAD_INFO} could not be written: {error}"));
            report.pipeline_load_info_errs = Some(error.to_string());
        }
        result.and(self.store.write_report(&report.to_string())).map(|()| report)
    }

    fn write_load_info(&self, report: &Report) -> Result<(), Error> {
        let row = bookkeeping::load_info(&self.id, &self.pipeline.described(), report);
        let table = Table { name: LOAD_INFO.to_owned(), schema: row.schema() };
        self.store.publish(&[table.stage(&self.store, self.store.part_name(&self.id, None), &[row])?])
    }
}
