//! A plan's tables: their Arrow schemas, and the converter that fills them.

use std::{
    io::Read,
    sync::{Arc, Mutex, PoisonError},
};

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};
use xsdgen_plan::{Layout, LayoutOptions, Naming, Plan, Target};

use super::{BatchReader, Column, SourceColumns, batch, column::finish_all, row, schema, select};
use crate::{
    Fault, ReadOptions,
    convert::{Converted, Converter, OutputTable, Source},
    walk::{Element, Walker},
    xml::{Chunk, Cursor, Matcher, Span},
};

/// Which columns the tables have.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableOptions {
    /// How far recursive and wide types are unrolled.
    pub layout: LayoutOptions,
    /// Only these fields, such as `MedlineCitation.PMID`. A table that no path names stays whole.
    pub select: Vec<String>,
    /// Adds columns for each row's file, line, position and root.
    pub source_columns: bool,
    /// Says that the plan was inferred from the input, so that a later load may add columns.
    pub inferred: bool,
}

/// A name that the tables do not have.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// A selected path is in no table.
    #[error("E3 target not found: --select '{path}' is a field of no table; the nearest are {}", nearest.join(", "))]
    UnknownPath {
        /// The path.
        path: String,
        /// The paths that are most like it.
        nearest: Vec<String>,
    },
    /// There is no such table.
    #[error("E3 target not found: there is no table '{name}'; the tables are {}", tables.join(", "))]
    UnknownTable {
        /// The name.
        name: String,
        /// The names that there are.
        tables: Vec<String>,
    },
}

/// The tables of a plan, as Arrow. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Tables(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    plan: Plan,
    walker: Walker,
    matcher: Matcher,
    read: ReadOptions,
    options: TableOptions,
    tables: Vec<OutputTable>,
    notices: Vec<String>,
    /// Emptied builders, which keep their memory for the next chunk.
    spares: Mutex<Vec<TableRows>>,
}

impl Tables {
    /// The tables of `plan`, with every option at its default.
    pub fn new(plan: &Plan) -> Self {
        Self::build(plan, ReadOptions::default(), TableOptions::default())
    }

    /// The tables of `plan`, read and laid out as the options say.
    pub fn with_options(plan: &Plan, read: ReadOptions, options: TableOptions) -> Result<Self, TableError> {
        let whole = || plan.tables.iter().map(|table| Layout::new(plan, table, &options.layout).columns);
        if let Some(path) = options.select.iter().find(|path| !whole().any(|columns| select::resolves(&columns, path)))
        {
            let known = whole().flat_map(|columns| select::paths(&columns));
            return Err(TableError::UnknownPath { path: path.clone(), nearest: nearest(path, known) });
        }
        Ok(Self::build(plan, read, options))
    }

    fn build(plan: &Plan, read: ReadOptions, options: TableOptions) -> Self {
        let (mut tables, mut notices) = (Vec::new(), Vec::new());
        for (index, table) in plan.tables.iter().enumerate() {
            let (name, layout) = (table.name().to_owned(), layout(plan, index, &options));
            let mut fields = schema::fields(&layout.columns);
            if options.source_columns {
                fields.extend(SourceColumns::fields(&fields));
            }
            notices.extend(layout.cut_below.map(|depth| {
                let columns = options.layout.max_columns;
                format!("table {name}: structs below level {depth} are JSON strings, to stay within 24 levels and {columns} columns (--max-columns)")
            }));
            let schema = Arc::new(Schema::new(fields));
            tables.push(OutputTable { name, schema, keeps_name: plan.target == Target::Tag, keeps_columns: false });
        }
        let (walker, matcher) = (Walker::new(plan), Matcher::of(plan));
        Self(Arc::new(Shared {
            plan: plan.clone(),
            walker,
            matcher,
            read,
            options,
            tables,
            notices,
            spares: Mutex::default(),
        }))
    }

    /// Each table's name and schema.
    pub fn schemas(&self) -> impl Iterator<Item = (&str, &SchemaRef)> {
        self.0.tables.iter().map(|table| (&*table.name, &table.schema))
    }

    /// The schema of one table, named as in the plan or in snake case.
    pub fn schema(&self, table: &str) -> Result<SchemaRef, TableError> {
        Ok(Arc::clone(&self.0.tables[self.position(table)?].schema))
    }

    /// Streams the rows of one table out of `source`, which may be gzipped and needs no buffering.
    pub fn batches<R: Read>(&self, table: &str, source: R) -> Result<BatchReader<R>, TableError> {
        self.position(table).map(|index| self.batches_at(index, source))
    }

    /// The same, for the table at this place in the plan.
    #[doc(hidden)]
    pub fn batches_at<R: Read>(&self, table: usize, source: R) -> BatchReader<R> {
        BatchReader::new(Arc::new(self.clone()), table, source).only(table)
    }

    /// The place of a table, named as in the plan or in snake case.
    #[doc(hidden)]
    pub fn position(&self, name: &str) -> Result<usize, TableError> {
        let names = || self.schemas().map(|(name, _)| name);
        let found =
            names().position(|it| it == name).or_else(|| names().position(|it| Naming::Snake.outer(it) == name));
        found.ok_or_else(|| TableError::UnknownTable {
            name: name.to_owned(),
            tables: names().map(str::to_owned).collect(),
        })
    }

    /// The plan.
    #[doc(hidden)]
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    #[cfg(feature = "pipeline")]
    pub(crate) fn has_source_columns(&self) -> bool {
        self.0.options.source_columns
    }

    /// Reads the record that has just started, whole, instead of into its columns.
    #[cfg(feature = "pipeline")]
    pub(crate) fn record(&self, span: &Span, cursor: &mut Cursor<'_>) -> Result<crate::Record, Fault> {
        self.0.walker.record(cursor, &self.0.plan.tables[span.kind].record)
    }

    /// Empty rows for every table, for a converter that reads only some records through them.
    #[doc(hidden)]
    pub fn rows(&self) -> TableRows {
        let spare = self.0.spares.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| TableRows(self.0.tables.iter().map(|_| None).collect()))
    }

    /// Reads the record that has just started into `rows`. After a fault, nothing of it is left there.
    #[doc(hidden)]
    pub fn read(
        &self,
        rows: &mut TableRows,
        span: &Span,
        cursor: &mut Cursor<'_>,
        source: &Source,
    ) -> Result<(), Fault> {
        let Shared { plan, walker, options, tables, .. } = &*self.0;
        let element = Element::record(&plan.tables[span.kind].record);
        let Rows { columns, origins, len } = rows.0[span.kind].get_or_insert_with(|| Rows {
            columns: row::columns(
                plan,
                element.id,
                &layout(plan, span.kind, options).columns,
                tables[span.kind].schema.fields(),
            ),
            origins: options.source_columns.then(SourceColumns::default),
            len: 0,
        });
        let origins = origins.as_mut().map(|origins| (origins, SourceColumns::root(span, cursor)));
        if let Err(fault) = row::read(columns, *len, walker, cursor, element) {
            columns.iter_mut().for_each(|column| column.truncate(*len));
            return Err(fault);
        }
        if let Some((origins, root)) = origins {
            origins.push(*len, span, &root, source);
        }
        *len += 1;
        Ok(())
    }

    /// A batch for each table that has rows, with the table's place.
    #[doc(hidden)]
    pub fn finish(&self, mut rows: TableRows) -> Vec<(usize, RecordBatch)> {
        let filled = rows
            .0
            .iter_mut()
            .enumerate()
            .filter_map(|(index, rows)| Some((index, rows.as_mut().filter(|rows| rows.len > 0)?)));
        let batches = filled.map(|(index, rows)| (index, rows.finish(&self.0.tables[index].schema))).collect();
        self.0.spares.lock().unwrap_or_else(PoisonError::into_inner).push(rows);
        batches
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
        let mut rows = self.rows();
        let tally = chunk
            .read_records(self.matcher(), self.options(), |span, cursor| self.read(&mut rows, span, cursor, source));
        Converted { batches: Box::new(self.finish(rows).into_iter()), tally }
    }

    fn is_inferred(&self) -> bool {
        self.0.options.inferred
    }

    fn as_tables(&self) -> Option<&Tables> {
        Some(self)
    }

    fn notices(&self) -> Vec<String> {
        self.0.notices.clone()
    }
}

/// The rows that are being read into each table. A table gets its columns with its first record.
#[derive(Debug)]
pub struct TableRows(Vec<Option<Rows>>);

#[derive(Debug)]
struct Rows {
    columns: Vec<Column>,
    origins: Option<SourceColumns>,
    len: u32,
}

impl Rows {
    fn finish(&mut self, schema: &SchemaRef) -> RecordBatch {
        let len = std::mem::take(&mut self.len) as usize;
        let mut arrays = finish_all(&mut self.columns, len);
        arrays.extend(self.origins.iter_mut().flat_map(|origins| origins.finish(len)));
        batch(schema, arrays, len)
    }
}

fn layout<'p>(plan: &'p Plan, table: usize, options: &TableOptions) -> Layout<'p> {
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
