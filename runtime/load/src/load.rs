//! Takes one file from its bytes to its commit.

use std::collections::BTreeMap;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use xsdgen_columns::Source;
use xsdgen_columns::hook;
use xsdgen_read::FileError;
use xsdgen_read::xml::count_skipped;

use crate::bookkeeping::{self, REJECTED, Rejection};
use crate::engine::{self, Job, Stop};
use crate::reader::{Deadline, Reader};
use crate::run::Run;
use crate::schedule::Load;
use crate::sink::{Sink, Totals};
use crate::store::{Entry, Part, State, numbered};
use crate::workers::Position;
use crate::{ChecksumError, Error, Event, FileReport, HookError, Input, Report, Settings};

impl Input {
    pub(crate) fn source(&self, settings: &Settings, position: Position) -> Source {
        let mut source = Source::default();
        (source.name, source.modified) = (self.name.clone(), self.modified());
        (source.dataset, source.last_id) = (settings.dataset_name.clone(), position.first_id.map_or(0, |id| id - 1));
        source
    }
}

/// Why a file gives no rows.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Checksum(#[from] ChecksumError),
    #[error(transparent)]
    Check(HookError),
    #[error(transparent)]
    Damaged(#[from] FileError),
    #[error("past the limit of {limit} rejected records (--max-rejects); the first, on {first}")]
    TooManyRejects { limit: u64, first: String },
    #[error("past the limit of {seconds} seconds (--timeout)")]
    Timeout { seconds: f64 },
    /// The fault is the run's, not the file's.
    #[error(transparent)]
    Run(#[from] Error),
}

impl Run<'_> {
    /// Commits the rows of a file, or its one row of `_rejected`. Returns its entry and its share of the report.
    pub(crate) fn load(&self, load: &Load<'_>, position: Position) -> Result<(Entry, Report), Error> {
        let deadline = Deadline::new(&self.pipeline.watch, self.pipeline.settings.timeout);
        let mut sink = Sink::new(self, load, deadline);
        self.open_files.fetch_add(1, Ordering::Relaxed);
        let read = self.read(load.input, position, deadline, &mut sink);
        self.open_files.fetch_sub(1, Ordering::Relaxed);

        let (entry, report) = match read {
            Ok(digest) => {
                let (parts, totals) = sink.finish()?;
                let digest = (!load.input.is_stream()).then_some(digest);
                let (records, rejected_records) = (totals.records, totals.rejected_records);
                let entry = self.entry(load, load.state, parts);
                (Entry { digest, first_id: position.first_id, records, rejected_records, ..entry }, Ok(totals))
            }
            Err(Failure::Run(error)) => return Err(error),
            Err(failure) => {
                self.pipeline.watch.check()?;
                sink.discard()?;
                (self.entry(load, State::Rejected, vec![self.stage_rejection(load, &failure)?]), Err(failure))
            }
        };
        self.store.commit(&entry)?;
        let report = self.report(&entry, report);
        Ok((entry, report))
    }

    /// Reads all of `input` into `sink`, and returns its digest.
    fn read(
        &self,
        input: &Input,
        position: Position,
        deadline: Deadline<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<String, Failure> {
        let settings = &self.pipeline.settings;
        let mut reader = Reader::open(input, deadline).map_err(|source| FileError::Io { source })?;
        reader.verifier = self.checksums.verifier(input, settings)?;
        let converted = self.check(input).and_then(|()| self.convert(input, position, &mut reader, sink));
        let needs_the_rest = match &converted {
            Ok(()) => position.limit.is_none(),
            Err(Failure::Run(_)) => return converted.map(|()| String::new()),
            // A wrong checksum is the cause of any other fault, and so the one to tell.
            Err(_) => !reader.verifier.is_idle(),
        };
        let digest = if needs_the_rest { reader.drain() } else { Ok(String::new()) };
        if converted.is_err() || digest.is_err() {
            deadline.verdict()?;
        }
        let digest = digest.map_err(|source| FileError::Io { source })?;
        reader.verifier.finish()?;
        converted.map(|()| digest)
    }

    fn check(&self, input: &Input) -> Result<(), Failure> {
        self.pipeline.checks.iter().try_for_each(|(_, check)| {
            let result = hook::catch(|| check(input))
                .unwrap_or_else(|panic| Err(format!("a file check panicked: {panic}").into()));
            result.map_err(Failure::Check)
        })
    }

    fn convert(
        &self,
        input: &Input,
        position: Position,
        reader: &mut Reader<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<(), Failure> {
        let source = input.source(&self.pipeline.settings, position);
        let threads = || rayon::current_num_threads().div_ceil(self.open_files.load(Ordering::Relaxed).max(1));
        let job =
            Job { conversion: &self.pipeline.conversion, source: &source, limit: position.limit, threads: &threads };
        match engine::run(reader, job, |converted| sink.consume(converted)) {
            Ok(_) => Ok(()),
            Err(Stop::Damaged(error)) => Err(error.into()),
            Err(Stop::Consumer(failure)) => Err(failure),
        }
    }

    fn stage_rejection(&self, load: &Load<'_>, failure: &Failure) -> Result<Part, Error> {
        let row = Rejection {
            table: self.pipeline.conversion.converter().matcher().only_table().map(|table| self.written_name(table)),
            line: if let Failure::Damaged(error) = failure { error.line() } else { None },
            raw: None,
            detail: failure.to_string(),
        };
        let name = self.store.part_name(&numbered(&load.id, 0), None);
        self.rejected.stage(&self.store, name, &[bookkeeping::rejected(&load.input.name, &[row])])
    }

    /// The name in files of the table that records of `table` are meant for.
    pub(crate) fn written_name<'n>(&'n self, table: &'n str) -> &'n str {
        let place = self.pipeline.conversion.converter().tables().iter().position(|known| known.name == table);
        place.map_or(table, |place| &self.tables[place].name)
    }

    fn entry(&self, load: &Load<'_>, state: State, parts: Vec<Part>) -> Entry {
        let Input { canonical, path, name, stamp, .. } = load.input.clone();
        let replaces = load.replaces.iter().filter(|old| state != State::Rejected || old.state == State::Rejected);
        Entry {
            id: load.id.clone(),
            target: self.store.target,
            state,
            run: self.id.clone(),
            canonical,
            path,
            name,
            stamp,
            digest: None,
            first_id: None,
            records: 0,
            rejected_records: 0,
            parts,
            replaces: replaces.map(|old| old.id.clone()).collect(),
        }
    }

    /// The share of the report for a file that an earlier attempt loaded, as far as the ledger knows it.
    pub(crate) fn report_again(&self, entry: &Entry) -> Report {
        let &Entry { records, rejected_records, .. } = entry;
        let first_reject = (rejected_records > 0).then(|| format!("the line that {REJECTED} gives"));
        self.report(entry, Ok(Totals { records, rejected_records, first_reject, ..Totals::default() }))
    }

    fn report(&self, entry: &Entry, outcome: Result<Totals, Failure>) -> Report {
        let (name, watch, mut report) = (&entry.name, &self.pipeline.watch, Report::default());
        let Totals { records, rejected_records, first_reject, skipped } = match outcome {
            Ok(totals) => totals,
            Err(failure) => {
                report.rejected_files.push(name.clone());
                let text = match failure {
                    Failure::Checksum(_) | Failure::Check(_) => {
                        format!("File pre-processing failed for {name}: {failure}")
                    }
                    _ => format!("{name} is rejected: {failure}"),
                };
                report.fault(watch, text);
                return report;
            }
        };
        if let Some(first) = first_reject {
            report.fault(
                watch,
                format!("{name}: rejected {rejected_records} of {records} records; the first, on {first}"),
            );
        }
        let mut file = FileReport { name: name.clone(), records, rejected_records, rows: 0, parts: 0 };
        for part in entry.parts.iter().filter(|part| part.table != REJECTED) {
            *report.tables.entry(part.table.clone()).or_default() += part.rows;
            (file.rows, file.parts) = (file.rows + part.rows, file.parts + 1);
        }
        Report {
            ingested_files: vec![name.clone()],
            files: vec![file],
            rejected_records,
            skipped_content: skipped,
            ..report
        }
    }

    /// Adds `more` to a file's `counts`, and warns of each path that the run has not met before.
    pub(crate) fn count_skipped(&self, counts: &mut BTreeMap<String, u64>, more: BTreeMap<String, u64>) {
        for (path, count) in more {
            let is_new = count_skipped(counts, &path, count)
                && count_skipped(&mut self.warned.lock().unwrap_or_else(PoisonError::into_inner), &path, 1);
            if is_new {
                self.pipeline.watch.tell(Event::Skipped(&path));
            }
        }
    }
}
