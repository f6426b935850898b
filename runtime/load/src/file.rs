//! Takes the files of one job from their bytes to their commit.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use xsdgen_columns::hook::{self, HookError};
use xsdgen_columns::{Conversion, Converted, NamedTable};
use xsdgen_read::Counts;
use xsdgen_read::{FileError, Rejected};
use xsdgen_storage::Inputs;

use crate::bookkeeping::{self, REJECTED, Rejection};
use crate::checksum::Checksums;
use crate::commit::Ledger;
use crate::engine::{self, Stop, Task};
use crate::error::Error;
use crate::failure::Failure;
use crate::holdings::Held;
use crate::input::Input;
use crate::ledger::{Count, Entry, Filed, Part, State};
use crate::output::Output;
use crate::reader::{Deadline, Reader};
use crate::report::{FileReport, Report};
use crate::schedule::{Job, Load};
use crate::sink::Sink;
use crate::take::Loaded;
use crate::watch::{Event, Watch};
use crate::workers::Position;

/// The most bytes of batches that a file in a bundle may give. They are held until it is known to be whole.
const HELD_BYTES: usize = 64 << 20;

pub(crate) type Check = Box<dyn Fn(&Input) -> Result<(), HookError> + Send + Sync>;

/// What a file must keep to, beside the limits of reading.
pub(crate) struct Limits {
    pub max_rejects: Option<u64>,
    pub timeout: Option<f64>,
}

/// What the threads of a run share, to load files.
pub(crate) struct Loader<'a> {
    pub conversion: &'a Conversion,
    /// Its tables, and `_rejected` last.
    pub tables: Vec<NamedTable>,
    pub storage: &'a Arc<dyn Inputs>,
    pub checksums: Checksums,
    pub checks: Vec<&'a Check>,
    pub limits: Limits,
    pub output: &'a Output,
    pub ledger: &'a Ledger<'a>,
    /// What all entries of the run have in common.
    pub template: Entry,
    pub watch: &'a Watch,
    pub open_files: AtomicUsize,
    /// The counts of all files that have been read whole.
    pub counts: Mutex<Counts>,
}

/// What a job gave.
#[derive(Default)]
pub(crate) struct Done<'l> {
    pub report: Report,
    /// Each file that is in the dataset now, with whether it is held back.
    pub loaded: Vec<(Loaded<'l>, bool)>,
}

/// What a file gave, apart from its rows.
#[derive(Debug, Default)]
struct Totals {
    digest: String,
    records: u64,
    rejected_records: u64,
    /// The line and the fault of the first rejected record.
    first_reject: Option<String>,
    counts: Counts,
}

/// Takes a batch with the place of its table, or `None` when no more are at hand.
type Write<'w> = dyn FnMut(Option<(usize, RecordBatch)>) -> Result<(), Failure> + Send + 'w;

impl Loader<'_> {
    /// Commits the rows of each file of `job`, or its one row of `_rejected`.
    pub(crate) fn load<'l>(&self, job: &Job<'l>, position: Position) -> Result<Done<'l>, Error> {
        let mut done = Done::default();
        match &job.bundle {
            Some(id) => self.bundle(id, &job.loads, position, &mut done)?,
            None => job.loads.iter().try_for_each(|load| self.alone(load, position, &mut done))?,
        }
        Ok(done)
    }

    fn alone<'l>(&self, load: &Load<'l>, position: Position, done: &mut Done<'l>) -> Result<(), Error> {
        let mut sink = Sink::new(self.output, &self.tables, &load.id);
        let mut write = |batch| match batch {
            Some((table, batch)) => Ok(sink.push(table, batch)?),
            None => Ok(sink.flush()?),
        };
        match self.read(load, position, &mut write) {
            Ok(totals) => {
                let files = vec![self.accept(load, position, &totals)];
                let entry = Entry { id: load.id.clone(), files, parts: sink.finish()?, ..self.template.clone() };
                self.commit(&entry, &[(load, totals.first_reject)], done)
            }
            Err(failure) => sink.discard().and(self.reject(load, failure, done)),
        }
    }

    fn bundle<'l>(
        &self,
        id: &str,
        loads: &[Load<'l>],
        mut position: Position,
        done: &mut Done<'l>,
    ) -> Result<(), Error> {
        let (mut sink, mut files, mut members) = (Sink::new(self.output, &self.tables, id), Vec::new(), Vec::new());
        for load in loads {
            if position.limit == Some(0) {
                break;
            }
            let (mut held, mut bytes) = (Vec::new(), 0);
            let mut hold = |batch: Option<(usize, RecordBatch)>| {
                bytes += batch.as_ref().map_or(0, |(_, batch)| batch.get_array_memory_size());
                held.extend(batch);
                if bytes > HELD_BYTES { Err(Failure::Large) } else { Ok(()) }
            };
            match self.read(load, position, &mut hold) {
                Ok(totals) => {
                    let mut rows = BTreeMap::new();
                    for (table, batch) in held {
                        *rows.entry(self.tables[table].name.clone()).or_default() += batch.num_rows() as u64;
                        sink.push(table, batch)?;
                    }
                    files.push(Filed { rows, ..self.accept(load, position, &totals) });
                    members.push((load, totals.first_reject));
                    position.advance(totals.records);
                }
                Err(Failure::Large) => {
                    let before = done.report.records();
                    self.alone(load, position, done)?;
                    position.advance(done.report.records() - before);
                }
                Err(failure) => self.reject(load, failure, done)?,
            }
        }
        let entry = Entry { id: id.to_owned(), files, is_bundle: true, parts: sink.finish()?, ..self.template.clone() };
        if members.is_empty() { Ok(()) } else { self.commit(&entry, &members, done) }
    }

    /// Commits `entry`, whose files are those of `loads`, each with its first rejected record.
    fn commit<'l>(
        &self,
        entry: &Entry,
        loads: &[(&Load<'l>, Option<String>)],
        done: &mut Done<'l>,
    ) -> Result<(), Error> {
        let replaced: Vec<_> = loads.iter().flat_map(|(load, _)| &load.replaces).map(|old| old.reference()).collect();
        self.ledger.commit(Some(entry), &replaced)?;
        for (file, (load, first_reject)) in entry.files.iter().zip(loads) {
            self.report(Held { entry, file }, first_reject.as_deref(), &mut done.report);
            done.loaded
                .push((Loaded { input: load.input, file: entry.refer_to(file), state: file.state }, load.is_held_back));
        }
        Ok(())
    }

    /// Commits the one row of `_rejected` of a file. The rows of its earlier version stay.
    fn reject(&self, load: &Load<'_>, failure: Failure, done: &mut Done<'_>) -> Result<(), Error> {
        if let Failure::Run(error) = failure {
            return Err(error);
        }
        self.watch.check()?;
        let table = self.conversion.converter().matcher().only_table().map(|table| self.written_name(table));
        let row = Rejection { table, line: failure.line(), raw: None, detail: failure.to_string() };
        let mut sink = Sink::new(self.output, &self.tables, &load.id);
        sink.push(self.tables.len() - 1, bookkeeping::rejected(&load.input.name, &[row]))?;
        let files = vec![filed(load.input, State::Rejected)];
        let entry = Entry { id: load.id.clone(), files, parts: sink.finish()?, ..self.template.clone() };
        let earlier = load.replaces.iter().filter(|old| old.file.state == State::Rejected);
        self.ledger.commit(Some(&entry), &Vec::from_iter(earlier.map(|old| old.reference())))?;
        done.report.rejected_files.push(load.input.name.clone());
        done.report.fault(self.watch, failure.describe(&load.input.name));
        Ok(())
    }

    /// What the ledger keeps of a file that was read whole. Its counts go to the run's.
    fn accept(&self, load: &Load<'_>, position: Position, totals: &Totals) -> Filed {
        let Totals { digest, records, rejected_records, counts, .. } = totals;
        let mut all = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        let new: Vec<_> = counts.skipped.keys().filter(|path| !all.skipped.contains_key(*path)).collect();
        all.merge(counts.clone());
        new.into_iter()
            .filter(|path| all.skipped.contains_key(*path))
            .for_each(|path| self.watch.tell(Event::Skipped(path)));
        Filed {
            digest: (!load.input.is_stream()).then(|| digest.clone()),
            number: Some(load.number),
            first_id: position.first_id,
            records: *records,
            rejected_records: *rejected_records,
            skipped_content: Count::list(&counts.skipped),
            inexact_values: Count::list(&counts.inexact),
            tolerated: Count::list(&counts.tolerated),
            ..filed(load.input, load.state)
        }
    }

    /// Adds a loaded file to `report`.
    pub(crate) fn report(&self, Held { entry, file }: Held<'_>, first_reject: Option<&str>, report: &mut Report) {
        let &Filed { ref name, records, rejected_records, .. } = file;
        if let Some(first) = first_reject {
            report.fault(
                self.watch,
                format!("{name}: rejected {rejected_records} of {records} records; the first, on {first}"),
            );
        }
        let is_its = |part: &&Part| part.table != REJECTED && (!entry.is_bundle || file.rows.contains_key(&part.table));
        let parts: Vec<_> = entry.parts.iter().filter(is_its).map(|part| (&part.table, &part.rows)).collect();
        let shares = if entry.is_bundle { Vec::from_iter(&file.rows) } else { parts.clone() };
        let mut rows = 0;
        for (table, share) in shares.into_iter().filter(|(table, _)| *table != REJECTED) {
            *report.tables.entry(table.clone()).or_default() += share;
            rows += share;
        }
        report.ingested_files.push(name.clone());
        report.files.push(FileReport {
            name: name.clone(),
            records,
            rejected_records,
            rows,
            parts: parts.len() as u64,
        });
        report.rejected_records += rejected_records;
    }

    /// Hands all of a file's batches to `write`.
    fn read(&self, load: &Load<'_>, position: Position, write: &mut Write<'_>) -> Result<Totals, Failure> {
        let (input, deadline) = (load.input, Deadline::new(self.watch, self.limits.timeout));
        let mut reader =
            Reader::open(self.storage.clone(), input, deadline).map_err(|source| FileError::Io { source })?;
        reader.verifier = self.checksums.verifier(input)?;
        self.open_files.fetch_add(1, Ordering::Relaxed);
        let converted = self.check(input).and_then(|()| self.convert(load, position, &mut reader, deadline, write));
        self.open_files.fetch_sub(1, Ordering::Relaxed);
        let needs_the_rest = match &converted {
            Ok(_) => position.limit.is_none(),
            Err(Failure::Run(_) | Failure::Large) => return converted,
            // A wrong checksum is the cause of any other fault, and so the one to tell.
            Err(_) => !reader.verifier.is_idle(),
        };
        let digest = if needs_the_rest { reader.drain() } else { Ok(String::new()) };
        if converted.is_err() || digest.is_err() {
            deadline.verdict()?;
        }
        // A file that has only been removed was still read whole.
        let now = if input.is_stream() { None } else { self.storage.stamp(&input.found.location).ok().flatten() };
        if now.is_some_and(|stamp| stamp != input.found.stamp) {
            return Err(Failure::Changed);
        }
        let digest = digest.map_err(|source| FileError::Io { source })?;
        reader.verifier.finish()?;
        converted.map(|totals| Totals { digest, ..totals })
    }

    fn check(&self, input: &Input) -> Result<(), Failure> {
        self.checks.iter().try_for_each(|check| {
            let panicked = |panic| Err(format!("a file check panicked: {panic}").into());
            hook::catch(|| check(input)).unwrap_or_else(panicked).map_err(Failure::Check)
        })
    }

    fn convert(
        &self,
        load: &Load<'_>,
        position: Position,
        reader: &mut Reader<'_>,
        deadline: Deadline<'_>,
        write: &mut Write<'_>,
    ) -> Result<Totals, Failure> {
        let source = position.source(load.input, &self.output.to.keys.dataset, load.number);
        let threads = || rayon::current_num_threads().div_ceil(self.open_files.load(Ordering::Relaxed).max(1));
        let task = Task { conversion: self.conversion, source: &source, limit: position.limit, threads: &threads };
        let mut totals = Totals::default();
        let consume = |round: Vec<Converted>| {
            for Converted { batches, tally, .. } in round {
                totals.records += tally.records;
                self.watch.tell(Event::Records(tally.records));
                totals.counts.merge(tally.counts);
                let rejects = self.rejects(&load.input.name, &tally.rejected, &mut totals)?;
                let batches = batches.map(|batch| (batch.table, batch.rows));
                rejects
                    .into_iter()
                    .chain(batches)
                    .try_for_each(|batch| deadline.verdict().and_then(|()| write(Some(batch))))?;
            }
            deadline.verdict().and_then(|()| write(None))
        };
        match engine::run(reader, task, consume) {
            Ok(_) => Ok(totals),
            Err(Stop::Damaged(error)) => Err(error.into()),
            Err(Stop::Consumer(failure)) => Err(failure),
        }
    }

    /// The rows of `_rejected` for `records`, if there are any and the file may have so many.
    fn rejects(
        &self,
        file: &str,
        records: &[Rejected],
        totals: &mut Totals,
    ) -> Result<Option<(usize, RecordBatch)>, Failure> {
        let Some(Rejected { line, fault, .. }) = records.first() else { return Ok(None) };
        let first = totals.first_reject.get_or_insert_with(|| format!("line {line}: {fault}"));
        totals.rejected_records += records.len() as u64;
        if let Some(limit) = self.limits.max_rejects.filter(|&limit| totals.rejected_records > limit) {
            return Err(Failure::TooManyRejects { limit, first: first.clone() });
        }
        let rows = records.iter().map(|record| Rejection {
            table: record.table.as_deref().map(|table| self.written_name(table)),
            line: Some(record.line),
            raw: Some(&record.raw),
            detail: record.fault.to_string(),
        });
        Ok(Some((self.tables.len() - 1, bookkeeping::rejected(file, &rows.collect::<Vec<_>>()))))
    }

    /// The name in files of the table that records of `table` are meant for.
    fn written_name<'n>(&'n self, table: &'n str) -> &'n str {
        let place = self.conversion.tables().iter().position(|known| known.name == table);
        place.map_or(table, |place| &self.tables[place].name)
    }
}

/// A file as the ledger has it before it is read.
fn filed(Input { found, name }: &Input, state: State) -> Filed {
    Filed {
        state,
        canonical: found.canonical.clone(),
        path: found.location.clone(),
        name: name.clone(),
        stamp: found.stamp,
        ..Filed::default()
    }
}
