//! Takes what one file converts to, in order, and stages it.

use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use rayon::prelude::*;
use xsdgen_columns::Converted;
use xsdgen_read::Rejected;

use crate::bookkeeping::{self, Rejection};
use crate::load::Failure;
use crate::parts::Parts;
use crate::reader::Deadline;
use crate::run::Run;
use crate::schedule::Load;
use crate::store::Part;
use crate::{Error, Event};

/// The most batches that wait to be written together. A converter may make any number on demand.
const WAITING_BATCHES: usize = 16;

/// What a file gave, apart from its parts.
#[derive(Debug, Default)]
pub(crate) struct Totals {
    pub records: u64,
    pub rejected_records: u64,
    /// The line and the fault of the first rejected record.
    pub first_reject: Option<String>,
    pub skipped: BTreeMap<String, u64>,
}

pub(crate) struct Sink<'a> {
    run: &'a Run<'a>,
    file: &'a str,
    deadline: Deadline<'a>,
    /// The parts and the waiting batches of each table, with `_rejected` last.
    tables: Vec<(Parts<'a>, Vec<RecordBatch>)>,
    waiting: usize,
    totals: Totals,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(run: &'a Run<'a>, load: &'a Load<'a>, deadline: Deadline<'a>) -> Self {
        let tables = run.tables.iter().chain([&run.rejected]);
        let tables = tables.map(|table| (Parts::new(&run.store, table, &load.id), Vec::new())).collect();
        Self { run, file: &load.input.name, deadline, tables, waiting: 0, totals: Totals::default() }
    }

    pub(crate) fn consume(&mut self, converted: Vec<Converted>) -> Result<(), Failure> {
        for Converted { batches, tally, .. } in converted {
            self.totals.records += tally.records;
            self.run.pipeline.watch.tell(Event::Records(tally.records));
            self.run.count_skipped(&mut self.totals.skipped, tally.skipped);
            self.reject(&tally.rejected)?;
            for batch in batches {
                self.push(batch.table, &batch.rows)?;
            }
        }
        self.flush()
    }

    fn reject(&mut self, records: &[Rejected]) -> Result<(), Failure> {
        let Some(Rejected { line, fault, .. }) = records.first() else { return Ok(()) };
        let first = self.totals.first_reject.get_or_insert_with(|| format!("line {line}: {fault}"));
        self.totals.rejected_records += records.len() as u64;
        if let Some(limit) =
            self.run.pipeline.settings.max_rejects.filter(|&limit| self.totals.rejected_records > limit)
        {
            return Err(Failure::TooManyRejects { limit, first: first.clone() });
        }
        let rows = records.iter().map(|record| Rejection {
            table: record.table.as_deref().map(|table| self.run.written_name(table)),
            line: Some(record.line),
            raw: Some(&record.raw),
            detail: record.fault.to_string(),
        });
        self.push(self.run.tables.len(), &bookkeeping::rejected(self.file, &rows.collect::<Vec<_>>()))
    }

    fn push(&mut self, table: usize, batch: &RecordBatch) -> Result<(), Failure> {
        let (rows, most) = (batch.num_rows(), self.run.pipeline.settings.buffer_size.map_or(usize::MAX, usize::from));
        for start in (0..rows).step_by(most) {
            self.tables[table].1.push(if rows <= most {
                batch.clone()
            } else {
                batch.slice(start, most.min(rows - start))
            });
            self.waiting += 1;
            if self.waiting == WAITING_BATCHES {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Failure> {
        self.deadline.verdict()?;
        self.waiting = 0;
        let busy: Vec<_> = self.tables.iter_mut().filter(|(_, batches)| !batches.is_empty()).collect();
        Ok(busy.into_par_iter().try_for_each(|(parts, batches)| parts.write(&std::mem::take(batches)))?)
    }

    pub(crate) fn finish(self) -> Result<(Vec<Part>, Totals), Error> {
        let parts: Result<Vec<_>, _> = self.tables.into_iter().map(|(parts, _)| parts.finish()).collect();
        Ok((parts?.concat(), self.totals))
    }

    pub(crate) fn discard(self) -> Result<(), Error> {
        self.tables.into_iter().try_for_each(|(parts, _)| parts.discard())
    }
}
