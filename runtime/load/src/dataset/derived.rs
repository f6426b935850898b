//! Tables whose rows are worked out from those of a loaded table.

use std::io;
use std::iter;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::BooleanBuffer;
use arrow_schema::{ArrowError, DataType, Field, Fields, Schema, SchemaRef};
use rayon::prelude::*;
use xsdgen_columns::{NamedTable, rename_batch};
use xsdgen_formats::read_fields;
use xsdgen_output::derived::{DerivedPart, DerivedTable, Piece};
use xsdgen_output::parts::{self, Staged};
use xsdgen_storage::At;

use super::pieces::{Share, Source};
use super::{Dataset, LoadedPart, MISCOUNTED};
use crate::error::Error;

/// How some tables follow from a loaded one.
pub trait Derivation: Sync {
    /// The path of each column that it needs, through structs and lists.
    fn reads(&self) -> &[Vec<String>];

    /// The name and the schema of each of its tables.
    fn tables(&self) -> &[(String, SchemaRef)];

    /// A number that is another whenever it would give other rows.
    fn revision(&self) -> u32;

    /// The rows of each of its tables, from the set `rows` of `batch`, which was loaded from `file`.
    fn derive(&self, batch: RecordBatch, rows: &BooleanBuffer, file: &str) -> Result<Vec<DerivedRows>, ArrowError>;
}

/// Rows of one derived table. The batches may be made on demand, so that very many rows are never held at once.
pub type DerivedRows = Box<dyn Iterator<Item = RecordBatch> + Send>;

/// The part that one table gets from one source.
struct Growing<'a> {
    table: &'a NamedTable,
    derived: DerivedPart,
    /// It is begun with its first row.
    staged: Option<Staged<'a>>,
    /// The place of the piece that last got rows. The pieces get theirs in order.
    at: usize,
}

impl Dataset<'_> {
    /// Makes the tables of `derivation` hold exactly what follows from the set rows of these parts.
    pub fn keep_derived(
        &mut self,
        derivation: &dyn Derivation,
        rows: &[(LoadedPart, BooleanBuffer)],
    ) -> Result<(), Error> {
        let table = |(name, schema): &(String, SchemaRef)| NamedTable { name: name.clone(), schema: schema.clone() };
        let tables: Vec<_> = derivation.tables().iter().map(table).collect();
        let is_derived = |loaded: &&NamedTable| tables.iter().any(|it| it.name.eq_ignore_ascii_case(&loaded.name));
        if let Some(NamedTable { name, .. }) = self.conversion.named().iter().find(is_derived) {
            return Err(self.refusal(format!("{name} is the name of a loaded table and of a derived one")));
        }
        let names: Vec<_> = tables.iter().map(|table| &*table.name).collect();
        let depends_on = |part: &LoadedPart| format!("{}/{}", derivation.revision(), part.file);
        self.keep_pieces(&names, rows, depends_on, |dataset, source, held| {
            dataset.stage_derived(derivation, &tables, source, held)
        })?;
        parts::write_empty_parts(self.output, &tables, self.first_stem)
    }

    /// Stages for each of `tables` the pieces that it lacks of `source`, in one pass over that.
    fn stage_derived(
        &self,
        derivation: &dyn Derivation,
        tables: &[NamedTable],
        source: &Source<'_>,
        held: &[DerivedTable<'_>],
    ) -> Result<Vec<DerivedPart>, Error> {
        let begin = |(table, held)| {
            let pieces = source.lacking_in(held).map(|key| Piece { key, rows: 0 }).collect();
            Growing {
                table,
                derived: DerivedPart { part: source.new_part(self.output, held), pieces },
                staged: None,
                at: 0,
            }
        };
        let mut growing: Vec<_> = iter::zip(tables, held).map(begin).collect();
        let (mut steps, place) = (self.derive(derivation, source)?, self.output.locate(source.part()));
        let mut step = steps.next();
        while let Some((key, batches)) = step.transpose().at(place.clone())? {
            self.monitor.check()?;
            let write = || growing.par_iter_mut().zip(batches).try_for_each(|(part, rows)| part.add(self, key, rows));
            let (written, next) = rayon::join(write, || steps.next());
            written?;
            step = next;
        }
        growing.into_par_iter().map(Growing::finish).collect()
    }

    /// What each batch of `source` gives each table, file by file, with the key of the piece that it belongs to.
    fn derive<'s>(
        &self,
        derivation: &'s dyn Derivation,
        source: &'s Source<'_>,
    ) -> Result<impl Iterator<Item = io::Result<(u64, Vec<DerivedRows>)>> + Send, Error> {
        let (output, part) = (self.output, source.part());
        let paths: Vec<_> = derivation.reads().iter().map(Vec::as_slice).collect();
        let [in_memory, written] = self.fields_of(source.shares[0].part);
        let written = narrowed(&in_memory, &written, &paths);
        let schema = Arc::new(Schema::new(narrowed(&in_memory, &in_memory, &paths)));

        let stored = output.to.store.open(&output.key(part))?;
        let mut batches = read_fields(stored, output.to.encoding.format, written).at(output.locate(part))?;
        // The last batch that was read, and how many rows were read in all.
        let (mut batch, mut read) = (RecordBatch::new_empty(schema.clone()), 0);
        // The shares that have rows yet to be derived, and how many rows have been dealt with.
        let (mut shares, mut done) = (&source.shares[..], 0);
        let mut next = move || loop {
            match shares.split_first() {
                Some((Share { part, rows, key }, rest)) if part.range.start.max(done) < read => {
                    let (from, to) = (part.range.start.max(done), part.range.end.min(read));
                    let wanted = rows.slice(from - part.range.start, to - from);
                    let of_file = batch.slice(from - (read - batch.num_rows()), to - from);
                    (shares, done) = (if to == part.range.end { rest } else { shares }, to);
                    let derived = derivation.derive(of_file, &wanted, &part.file);
                    return derived.map(|rows| Some((*key, rows))).map_err(io::Error::other);
                }
                _ => match batches.next().transpose()? {
                    Some(more) => {
                        batch = rename_batch(&more, &schema).map_err(io::Error::other)?;
                        read += batch.num_rows();
                    }
                    None if read as u64 == part.rows => return Ok(None),
                    None => return Err(io::Error::other(MISCOUNTED)),
                },
            }
        };
        Ok(iter::from_fn(move || next().transpose()))
    }
}

impl<'a> Growing<'a> {
    /// Adds `batches` to the piece with this key, unless the table has that piece already.
    fn add(&mut self, dataset: &Dataset<'a>, key: u64, batches: DerivedRows) -> Result<(), Error> {
        let DerivedPart { part, pieces } = &mut self.derived;
        let Some(ahead) = pieces[self.at..].iter().position(|piece| piece.key == key) else { return Ok(()) };
        self.at += ahead;
        for batch in batches.filter(|batch| batch.num_rows() > 0) {
            dataset.monitor.check()?;
            let staged = match &mut self.staged {
                Some(staged) => staged,
                none => none.insert(Staged::create(dataset.output, self.table, part.name.clone())?),
            };
            pieces[self.at].rows += batch.num_rows() as u64;
            staged.write(&[batch])?;
        }
        Ok(())
    }

    fn finish(self) -> Result<DerivedPart, Error> {
        let DerivedPart { part, pieces } = self.derived;
        Ok(DerivedPart { part: self.staged.map_or(Ok(part), Staged::finish)?, pieces })
    }
}

/// Those of `fields` that are on one of `paths`, which go by the names that the same fields have in `named`.
fn narrowed(named: &Fields, fields: &Fields, paths: &[&[String]]) -> Fields {
    fn within(named: &Field, field: &Field, paths: &[&[String]]) -> Field {
        field.clone().with_data_type(match (named.data_type(), field.data_type()) {
            (DataType::Struct(named), DataType::Struct(fields)) => DataType::Struct(narrowed(named, fields, paths)),
            (DataType::List(named), DataType::List(item)) => DataType::List(within(named, item, paths).into()),
            (_, leaf) => leaf.clone(),
        })
    }
    let kept = named.iter().zip(fields).filter_map(|(named, field)| {
        let steps = paths.iter().filter_map(|path| path.split_first());
        let rests: Vec<_> = steps.filter(|(first, _)| *first == named.name()).map(|(_, rest)| rest).collect();
        (!rests.is_empty()).then(|| within(named, field, &rests))
    });
    kept.collect()
}
