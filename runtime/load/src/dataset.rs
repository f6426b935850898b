//! What the step that follows loading works on.

use std::fs::File;
use std::io;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, FieldRef, Fields};
use xsdgen_columns::retype;
use xsdgen_formats as output;
use xxhash_rust::xxh3::Xxh3Default;

use crate::error::At;
use crate::parts::Table;
use crate::run::Run;
use crate::settings::is_one_name;
use crate::store::{Entry, Holdings, Mark, Part, State};
use crate::workers::in_parallel;
use crate::{Error, Report};

/// A dataset with every file loaded, while no other process can write to it.
///
/// Tables and fields go by the names that they have in memory, whatever the [`Naming`](xsdgen_plan::Naming).
pub struct Dataset<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) report: &'a mut Report,
}

/// A file whose rows a [`Dataset`] holds, from this run or an earlier one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LoadedFile {
    /// Its name without any folder.
    pub base_name: String,
    /// Its parts. Those of one table are in record order.
    pub parts: Vec<LoadedPart>,
}

/// One part of a [`LoadedFile`].
#[derive(Debug, Clone)]
pub struct LoadedPart {
    table: usize,
    table_name: String,
    part: Part,
    run: String,
}

impl LoadedPart {
    /// The table that it belongs to.
    pub fn table(&self) -> &str {
        &self.table_name
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.part.rows as usize
    }
}

impl Dataset<'_> {
    /// The loaded files in the order of their base names, then of their paths, then of loading.
    pub fn files(&self) -> Result<Vec<LoadedFile>, Error> {
        let Run { store, tables, .. } = self.run;
        let holdings = Holdings::read(&store.folders)?;
        let is_loaded = |entry: &&Entry| entry.target == store.target && entry.state != State::Rejected;
        let mut entries: Vec<_> = holdings.entries.iter().filter(is_loaded).collect();
        entries.sort_by_key(|entry| (entry.base_name(), &entry.canonical));
        let file = |entry: &Entry| {
            let parts = entry.parts.iter().filter(|part| holdings.has(part)).filter_map(|part| {
                let table = tables.iter().position(|table| table.name == part.table)?;
                let table_name = self.run.pipeline.conversion.tables()[table].name.clone();
                Some(LoadedPart { table, table_name, part: part.clone(), run: entry.run.clone() })
            });
            LoadedFile { base_name: entry.base_name().to_string_lossy().into_owned(), parts: parts.collect() }
        };
        Ok(entries.into_iter().map(file).collect())
    }

    /// The values in `part` of the field at `path`, which leads through structs, a batch at a time.
    pub fn column(
        &self,
        part: &LoadedPart,
        path: &[&str],
    ) -> Result<impl Iterator<Item = Result<ArrayRef, Error>> + use<>, Error> {
        self.run.pipeline.watch.check()?;
        let file = self.run.store.folders.part(&part.part);
        let in_memory = self.run.pipeline.conversion.tables()[part.table].schema().fields();
        let missing = || io::Error::other(format!("its table has no field {}", path.join(".")));
        let (field, written) =
            descend(in_memory, self.run.tables[part.table].schema.fields(), path).ok_or_else(missing).at(&file)?;
        let format = self.run.store.settings.loader_file_format;
        let columns = File::open(&file).and_then(|part| output::read_column(part, format, written)).at(&file)?;
        Ok(columns
            .map(move |column| column.and_then(|column| retype(&column, &field).map_err(io::Error::other)).at(&file)))
    }

    /// Makes the table `name` hold exactly the set rows of these parts of `table`.
    ///
    /// A part of `name` is named after its source and its rows, so only those that change are written.
    pub fn keep_subset(&mut self, name: &str, table: &str, rows: &[(LoadedPart, BooleanBuffer)]) -> Result<(), Error> {
        let Run { store, tables, pipeline, .. } = self.run;
        let fits = |(part, keep): &(LoadedPart, BooleanBuffer)| part.table() == table && part.rows() == keep.len();
        let source = pipeline.conversion.tables().iter().position(|known| known.name == table);
        let Some(source) = source.filter(|_| is_one_name(name) && rows.iter().all(fits)) else {
            return Err(Error::Step { source: format!("these rows of {table} cannot make the table '{name}'").into() });
        };
        let subset = Table { name: name.to_owned(), schema: tables[source].schema.clone() };
        let wanted: Vec<_> = (rows.iter().map(|(source, keep)| (self.subset_part(name, source, keep), source, keep)))
            .filter(|(part, ..)| part.rows > 0)
            .collect();

        let mut stale = store.parts_in(name)?;
        stale.retain(|name| Mark::Subset.is_on(name));
        let missing: Vec<_> = wanted.iter().filter(|(part, ..)| !stale.remove(&part.name)).collect();
        let staged = in_parallel(&missing, |(part, source, keep)| {
            pipeline.watch.check()?;
            let (from, to) = (store.folders.part(&source.part), store.staged(part));
            let how = output::Encoding { format: store.settings.loader_file_format, codec: store.settings.compression };
            output::copy_rows(File::open(&from).at(&from)?, File::create(&to).at(&to)?, keep, how)
                .and_then(|copy| copy.sync_data())
                .at(&to)?;
            Ok(part.clone())
        });
        let staged = staged.into_iter().collect::<Result<Vec<_>, _>>()?;
        // Stopped in between, the table lacks rows until the next run, but never has one twice.
        store.remove(name, &stale)?;
        store.publish(&staged)?;
        self.report.tables.insert(name.to_owned(), wanted.iter().map(|(part, ..)| part.rows).sum());
        subset.tidy(store, &self.run.first_stem)
    }

    fn subset_part(&self, table: &str, source: &LoadedPart, keep: &BooleanBuffer) -> Part {
        let mut hash = Xxh3Default::new();
        hash.update(source.run.as_bytes());
        keep.bit_chunks().iter_padded().for_each(|bits| hash.update(&bits.to_le_bytes()));
        let start = source.part.name.rsplit_once('.').map_or("", |(start, _)| start);
        let name = self.run.store.part_name(&format!("{start}-{:016x}", hash.digest()), Some(Mark::Subset));
        Part { table: table.to_owned(), name, rows: keep.count_set_bits() as u64 }
    }

    /// Adds a line to the report's warnings.
    pub fn warn(&mut self, text: impl Into<String>) {
        self.report.warn(&self.run.pipeline.watch, text.into());
    }
}

/// The field at `path`, and each field on the way to it as it is written.
fn descend<'a>(mut in_memory: &'a Fields, mut written: &'a Fields, path: &[&str]) -> Option<(FieldRef, Vec<FieldRef>)> {
    let (mut last, mut way): (Option<&FieldRef>, Vec<&FieldRef>) = (None, Vec::new());
    for name in path {
        if let Some((parent, written_parent)) = last.zip(way.last()) {
            let (DataType::Struct(a), DataType::Struct(b)) = (parent.data_type(), written_parent.data_type()) else {
                return None;
            };
            (in_memory, written) = (a, b);
        }
        let (place, field) = in_memory.find(name)?;
        last = Some(field);
        way.push(&written[place]);
    }
    Some((last?.clone(), way.into_iter().cloned().collect()))
}
