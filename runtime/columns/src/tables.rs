//! A plan's tables: their Arrow schemas, and the converter that fills them.

use std::io::Read;
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use xsdgen_plan::{Layout, LayoutOptions, Naming, Plan, Target, TooWide};
use xsdgen_read::walk::{Element, RecordTrack, Walker};
use xsdgen_read::xml::{Chunk, Cursor, Matcher, Span};
use xsdgen_read::{Fault, MatchByPlan, MixedContent, ReadOptions};

use crate::column::finish_all;
use crate::{
    Batch, BatchReader, Blueprint, Carried, Column, Converted, Converter, Doubted, Meaning, Memory, Origins,
    OutputTable, Room, Source, StoredBatches, StoredRecords, batch, bounded, row, schema, select,
};

/// Which columns the tables have.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableOptions {
    /// How far recursive and wide types are unrolled.
    pub layout: LayoutOptions,
    /// Only these fields, such as `MedlineCitation.PMID`. A table that no path names stays whole.
    pub select: Vec<String>,
    /// Adds a column for each of these values from around the records.
    pub carry: Vec<Carried>,
    /// Rescues all that stands outside named records, and not just its first MiB in each document.
    pub rescues_all_outside: bool,
    /// Adds columns for each row's file, line, position and root.
    pub source_columns: bool,
    /// Says that the plan was inferred from the input, so that a later load may add columns.
    pub inferred: bool,
    /// What the inference of the plan has learnt, for the catalog to keep.
    pub memory: Option<Memory>,
}

/// Why a plan does not give the tables or the columns that are asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// A selected path is in no table.
    #[error("E3 target not found: TableOptions::select '{path}' is a field of no table; the nearest are {}", nearest.join(", "))]
    UnknownPath {
        /// The path.
        path: String,
        /// The paths that are most like it.
        nearest: Vec<String>,
    },
    /// The options unroll a table further than any can be.
    #[error(transparent)]
    TooWide(#[from] TooWide),
    /// There is no such table.
    #[error("E3 target not found: there is no table '{name}'; the tables are {}", tables.join(", "))]
    UnknownTable {
        /// The name.
        name: String,
        /// The names that there are.
        tables: Vec<String>,
    },
}

impl TableError {
    /// `--select` names `path`, which is none of the `known` paths.
    pub fn unknown_path(path: &str, known: impl Iterator<Item = String>) -> Self {
        Self::UnknownPath { path: path.to_owned(), nearest: nearest(path, known) }
    }
}

/// The tables of a plan, as Arrow. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Tables(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    plan: Arc<Plan>,
    walker: Walker,
    matcher: Matcher,
    read: ReadOptions,
    options: TableOptions,
    tables: Vec<OutputTable>,
    notices: Vec<String>,
    /// Emptied builders, which keep their memory for the next chunk.
    spares: Mutex<Vec<Vec<Option<Rows>>>>,
}

impl Tables {
    /// The tables of `plan`, with every option at its default.
    pub fn new(plan: &Plan) -> Self {
        Self::build(plan, ReadOptions::default(), TableOptions::default())
    }

    /// The tables of `plan`, read and laid out as the options say.
    pub fn with_options(plan: &Plan, read: ReadOptions, options: TableOptions) -> Result<Self, TableError> {
        plan.tables.iter().try_for_each(|table| options.layout.check(plan, table))?;
        let whole = || plan.tables.iter().map(|table| Layout::new(plan, table, &options.layout).columns);
        if let Some(path) = options.select.iter().find(|path| !whole().any(|columns| select::resolves(&columns, path)))
        {
            return Err(TableError::unknown_path(path, whole().flat_map(|columns| select::paths(&columns))));
        }
        Ok(Self::build(plan, read, options))
    }

    fn build(plan: &Plan, read: ReadOptions, mut options: TableOptions) -> Self {
        options.layout.all_nullable |= read.lenient;
        let (mut tables, mut notices) = (Vec::new(), Vec::new());
        for (index, table) in plan.tables.iter().enumerate() {
            let (name, layout) = (table.name().to_owned(), layout(plan, index, &options));
            notices.extend(layout.cut_below.map(|depth| {
                let columns = options.layout.max_columns;
                format!("table {name}: structs below level {depth} are JSON strings, to stay within 24 levels and {columns} columns (--max-columns)")
            }));
            let mut table = OutputTable::new(name, Schema::new(schema::fields(&layout.columns)));
            (table.keeps_name, table.kind) = (plan.target == Target::Tag, Some(index));
            if !options.inferred {
                let mut steps = Vec::new();
                schema::add_steps(&layout.columns, &plan.tables[index].record, &mut steps);
                table.steps = steps.into();
            }
            tables.push(table.with_carried(&options.carry).with_source_columns(options.source_columns));
        }
        let matcher = Matcher::of(plan).with_carried(options.carry.iter().map(|it| it.path.clone()).collect());
        let matcher = if options.rescues_all_outside { matcher.with_all_outside() } else { matcher };
        let (walker, plan) = (Walker::new(plan), Arc::new(plan.clone()));
        Self(Arc::new(Shared { plan, walker, matcher, read, options, tables, notices, spares: Mutex::default() }))
    }

    /// Each table's name and schema.
    pub fn schemas(&self) -> impl Iterator<Item = (&str, &SchemaRef)> {
        self.0.tables.iter().map(|table| (&*table.name, table.schema()))
    }

    /// The schema of one table, named as in the plan or in snake case.
    pub fn schema(&self, table: &str) -> Result<SchemaRef, TableError> {
        Ok(Arc::clone(self.0.tables[position(&self.0.tables, table)?].schema()))
    }

    /// Streams the rows of one table out of `source`, which may be gzipped and needs no buffering.
    pub fn batches<R: Read>(&self, table: &str, source: R) -> Result<BatchReader<R>, TableError> {
        position(&self.0.tables, table).map(|index| BatchReader::new(Arc::new(self.clone()), index, source))
    }

    /// The batches of `chunk`, unless they need more than `room`.
    fn attempt(&self, chunk: &Chunk, room: Room, meaning: &Meaning) -> Option<Converted> {
        let Shared { plan, read, options, tables, spares, .. } = &*self.0;
        // `--select` is a choice to keep less of each record.
        let rescues = chunk.rescues() && options.select.is_empty();
        let spare = spares.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut all = spare.unwrap_or_else(|| tables.iter().map(|_| None).collect());
        let mut trimmed = Vec::new();
        let tally = room.read_records(chunk, self, |span, cursor| {
            let rows = self.read(&mut all[span.kind], room, span, cursor)?;
            if rescues {
                rows.doubted.note(span, rows.len as usize - 1, cursor);
                for mut piece in rows.track.rescued() {
                    (piece.table, piece.ordinal) = (Some(plan.tables[span.kind].name().to_owned()), span.ordinal);
                    trimmed.push(piece);
                }
            }
            Ok(())
        });
        let mut tally = tally
            .filter(|_| room.holds(all.iter().flatten().map(|rows| dense_bytes(&rows.columns, rows.len)).sum()))?;
        tally.add_rescued(trimmed);
        let finish = |(index, rows): (usize, &mut Option<Rows>)| rows.as_mut()?.finish(index, tables[index].columns());
        let batches: Vec<_> = all.iter_mut().enumerate().filter_map(finish).collect();
        for Batch { table, rows, .. } in &batches {
            if let Some(doubted) = all[*table].as_mut().map(|it| mem::take(&mut it.doubted)).filter(|it| !it.is_empty())
            {
                let stored = meaning.records(*table, rows.schema_ref().fields(), rows.columns(), rows.num_rows());
                doubted.rescue(chunk, read, &plan.tables[*table].record, &*stored, &mut tally);
            }
        }
        spares.lock().unwrap_or_else(PoisonError::into_inner).push(all);
        Some(Converted::new(batches, tally))
    }

    /// Reads the record that `cursor` is still before into `rows`. After a fault, nothing of it is left there.
    fn read<'r>(
        &self,
        rows: &'r mut Option<Rows>,
        room: Room,
        span: &Span,
        cursor: &mut Cursor<'_>,
    ) -> Result<&'r mut Rows, Fault> {
        let Shared { plan, walker, options, tables, .. } = &*self.0;
        Carried::check(&options.carry, span)?;
        let element = Element::record(&plan.tables[span.kind].record);
        let rows = rows.get_or_insert_with(|| {
            let (layout, fields) = (layout(plan, span.kind, options), tables[span.kind].columns().fields());
            let (columns, track) =
                (row::columns(plan, element.id, &layout.columns, fields), RecordTrack::new(walker, element.field));
            Rows { columns, track, ..Rows::default() }
        });
        let Rows { columns, origins, len, track, .. } = rows;
        let read = match row::read_by_track(columns, *len, walker, cursor, track) {
            true => Ok(true),
            false => cursor.enter_record().and_then(|()| row::read(columns, *len, walker, cursor, element)),
        };
        if let Err(fault) = read.and_then(|_| room.admit(|| dense_bytes(columns, 1))) {
            columns.iter_mut().for_each(|column| column.truncate(*len));
            return Err(fault);
        }
        origins.push(span.ordinal, 1);
        *len += 1;
        Ok(rows)
    }

    fn meaning(&self, is_relational: bool) -> Meaning {
        Meaning { plan: Arc::clone(&self.0.plan), mixed_content: self.0.read.mixed_content, is_relational }
    }
}

impl Converter for Tables {
    fn tables(&self) -> &[OutputTable] {
        &self.0.tables
    }

    fn matcher(&self) -> &Matcher {
        &self.0.matcher
    }

    fn options(&self) -> &ReadOptions {
        &self.0.read
    }

    fn convert(&self, chunk: &Chunk, source: &Source) -> Converted {
        let (this, meaning) = (self.clone(), self.meaning(source.is_relational));
        bounded(chunk, move |chunk, room| this.attempt(chunk, room, &meaning))
    }

    fn blueprint(&self) -> Option<Blueprint> {
        let Shared { plan, read, options, .. } = &*self.0;
        let mut blueprint = Blueprint::new(Plan::clone(plan), read.clone());
        (blueprint.layout, blueprint.select) = (options.layout, options.select.clone());
        blueprint.carry.clone_from(&options.carry);
        Some(blueprint)
    }

    fn restore(&self, kind: usize, open: &dyn Fn(usize) -> StoredBatches) -> StoredRecords {
        let (meaning, columns) = (self.meaning(false), Arc::clone(self.0.tables[kind].columns()));
        let records = move |rows: RecordBatch| meaning.records(kind, columns.fields(), rows.columns(), rows.num_rows());
        Box::new(open(kind).map(move |rows| rows.map(&records)))
    }

    fn is_inferred(&self) -> bool {
        self.0.options.inferred
    }

    fn memory(&self) -> Option<&Memory> {
        self.0.options.memory.as_ref()
    }

    fn plan(&self) -> Option<&Plan> {
        Some(&self.0.plan)
    }

    fn leaves_out(&self) -> Option<String> {
        let unselected = (!self.0.options.select.is_empty()).then_some("the fields that --select leaves out");
        let tags =
            (self.0.read.mixed_content == MixedContent::Text).then_some("the tags that --mixed-content text drops");
        unselected.or(tags).map(str::to_owned)
    }

    fn notices(&self) -> Vec<String> {
        self.0.notices.clone()
    }
}

/// The rows that are being read into one table. It gets its columns with its first record.
#[derive(Debug, Default)]
struct Rows {
    columns: Vec<Column>,
    origins: Origins,
    len: u32,
    doubted: Doubted,
    track: RecordTrack,
}

impl Rows {
    fn finish(&mut self, table: usize, schema: &SchemaRef) -> Option<Batch> {
        let len = Some(mem::take(&mut self.len) as usize).filter(|&len| len > 0)?;
        Some(Batch::new(table, batch(schema, finish_all(&mut self.columns, len), len), mem::take(&mut self.origins)))
    }
}

fn dense_bytes(columns: &[Column], len: u32) -> usize {
    columns.iter().map(|column| column.dense_bytes(len as usize)).sum()
}

/// The place among `tables` of the one that is named so, as in the plan or in snake case.
pub fn position(tables: &[OutputTable], name: &str) -> Result<usize, TableError> {
    let names = || tables.iter().map(|table| &table.name);
    let found = names().position(|it| it == name).or_else(|| names().position(|it| Naming::Snake.outer(it) == name));
    found.ok_or_else(|| TableError::UnknownTable { name: name.to_owned(), tables: names().cloned().collect() })
}

pub(crate) fn layout<'p>(plan: &'p Plan, table: usize, options: &TableOptions) -> Layout<'p> {
    let mut layout = Layout::new(plan, &plan.tables[table], &options.layout);
    let paths: Vec<_> =
        options.select.iter().map(String::as_str).filter(|path| select::resolves(&layout.columns, path)).collect();
    if !paths.is_empty() {
        select::prune(&mut layout.columns, &paths);
    }
    layout
}

/// The few of `known` that are most like `wanted`.
pub fn nearest(wanted: &str, known: impl Iterator<Item = String>) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let distance = |path: &str| match path.to_lowercase() {
        // A path that only lacks its start is as near as one gets.
        path if path.ends_with(&wanted) => 0,
        path => strsim::damerau_levenshtein(&path, &wanted),
    };
    let ranked: std::collections::BTreeSet<_> = known.map(|path| (distance(&path), path.len(), path)).collect();
    ranked.into_iter().take(3).map(|(_, _, path)| path).collect()
}
