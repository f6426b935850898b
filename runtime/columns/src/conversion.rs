//! Any converter, with all that is the same for each: source columns, naming, and the size of batches.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef, SchemaRef};
use xsdgen_plan::{Naming, UniqueNames};
use xsdgen_read::xml::Chunk;

use crate::names::rename_schema;
use crate::source::Provenance;
use crate::{Batch, Converted, Converter, OutputTable, Source, batch, retype};

/// A table under the names that its batches go out with.
#[derive(Debug, Clone)]
pub struct NamedTable {
    /// Its name.
    pub name: String,
    /// Its columns.
    pub schema: SchemaRef,
}

/// The one way to run a converter. It is cheap to clone.
#[derive(Clone)]
pub struct Conversion {
    converter: Arc<dyn Converter>,
    tables: Arc<[OutputTable]>,
    named: Arc<[NamedTable]>,
    batch_rows: usize,
    only: Option<usize>,
}

impl Conversion {
    /// Gives the tables of `converter` under the names that they have in memory.
    pub fn new(converter: Arc<dyn Converter>) -> Self {
        let tables = converter.tables().into();
        Self { converter, tables, named: Arc::default(), batch_rows: usize::MAX, only: None }.with_source_columns(false)
    }

    /// Gives every table the source columns, if they are `wanted`. It comes before any naming.
    pub fn with_source_columns(self, wanted: bool) -> Self {
        let tables: Arc<[_]> = self.tables.iter().map(|table| table.clone().with_source_columns(wanted)).collect();
        let named = tables.iter().map(|table| NamedTable { name: table.name.clone(), schema: table.schema().clone() });
        Self { named: named.collect(), tables, ..self }
    }

    /// Names the tables and their columns for files. No table gets a name that is `reserved`.
    pub fn with_naming(self, naming: Naming, reserved: &[&str]) -> Self {
        let mut names = UniqueNames::default();
        reserved.iter().for_each(|name| drop(names.claim(name)));
        let named = self.tables.iter().map(|table| NamedTable {
            name: names.claim(&if table.keeps_name { table.name.clone() } else { naming.outer(&table.name) }),
            schema: if table.keeps_columns { table.schema().clone() } else { rename_schema(table.schema(), naming) },
        });
        Self { named: named.collect(), ..self }
    }

    /// Sets the most rows in a batch.
    pub fn with_batch_rows(self, rows: usize) -> Self {
        Self { batch_rows: rows.max(1), ..self }
    }

    /// Gives only the batches of the table at this place.
    pub fn only(self, table: usize) -> Self {
        Self { only: Some(table), ..self }
    }

    /// What makes the rows.
    pub fn converter(&self) -> &dyn Converter {
        &*self.converter
    }

    /// The tables under the names that they have in memory.
    pub fn tables(&self) -> &[OutputTable] {
        &self.tables
    }

    /// The same tables under the names that their batches have.
    pub fn named(&self) -> &[NamedTable] {
        &self.named
    }

    /// The place of the table that has a row for each record of this kind, or else the first table.
    pub fn table_of(&self, kind: usize) -> usize {
        self.tables.iter().position(|table| table.kind == Some(kind)).unwrap_or(0)
    }

    /// The size of chunk with which its tables load fastest. A batch has a cost for each column, and so does a chunk
    /// that no longer fits the processor's cache.
    pub fn chunk_bytes(&self) -> usize {
        let leaves: usize = self.tables.iter().flat_map(|table| table.schema().fields()).map(leaves).sum();
        (leaves.isqrt() * (160 << 10)).max(1 << 20).min(self.converter.options().chunk_bytes)
    }

    /// Converts the records of `chunk`.
    pub fn convert(&self, chunk: &mut Chunk, source: &Source) -> Converted {
        if let Some(kind) = self.only.and_then(|table| self.tables[table].kind) {
            chunk.keep_only(kind);
        }
        self.convert_all(chunk, source)
    }

    /// The same without passing over any kind of record.
    pub fn convert_all(&self, chunk: &Chunk, source: &Source) -> Converted {
        let has_added = self.tables.iter().any(|table| !table.added.is_empty());
        let provenance = has_added.then(|| Arc::new(Provenance::new(chunk, self.converter.options(), source)));
        self.clone().finish_step(self.converter.convert_in_steps(chunk, source), provenance)
    }

    fn finish_step(self, own: Converted, provenance: Option<Arc<Provenance>>) -> Converted {
        let Converted { batches, tally, next_step } = own;
        let next_step = next_step.map(|step| {
            let (this, provenance) = (self.clone(), provenance.clone());
            Box::new(move || this.finish_step(step(), provenance)) as _
        });
        let only = self.only;
        let wanted = batches.filter(move |batch| only.is_none_or(|table| batch.table == table));
        let batches = Box::new(wanted.flat_map(move |batch| self.clone().finish(batch, provenance.clone())));
        Converted { batches, tally, next_step }
    }

    fn finish(self, own: Batch, provenance: Option<Arc<Provenance>>) -> impl Iterator<Item = Batch> {
        let Batch { table, rows, mut origins } = own;
        let fields = self.named[table].schema.fields();
        let renamed = rows.columns().iter().zip(fields).map(|(array, field)| retype(array, field));
        let whole = renamed.collect::<Result<Vec<_>, _>>().expect("a converter's batch has its table's columns");
        let (total, most) =
            (rows.num_rows(), provenance.as_ref().map_or(usize::MAX, |it| it.most_rows()).min(self.batch_rows));
        (0..total).step_by(most).map(move |start| {
            let (schema, len) = (&self.named[table].schema, most.min(total - start));
            let origins = origins.take(len);
            let part = |array: &ArrayRef| if len == total { Arc::clone(array) } else { array.slice(start, len) };
            let mut arrays: Vec<_> = whole.iter().map(part).collect();
            if let Some(provenance) = &provenance {
                let added = self.tables[table].added.iter().zip(&schema.fields()[whole.len()..]);
                arrays.extend(added.map(|(&column, field)| provenance.array(column, field, &origins, len)));
            }
            Batch::new(table, batch(schema, arrays, len), origins)
        })
    }
}

fn leaves(field: &FieldRef) -> usize {
    match field.data_type() {
        DataType::Struct(fields) => fields.iter().map(leaves).sum(),
        DataType::List(item) => leaves(item),
        _ => 1,
    }
}
