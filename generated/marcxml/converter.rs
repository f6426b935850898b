//! The long table as a step of the pipeline.

use std::sync::Arc;

use xsdgen_runtime::arrow_schema::Schema;
use xsdgen_runtime::internal::{
    Chunk, Converted, Converter, Matcher, OutputTable, Source, SourceColumns, Walker, batch, nearest,
};
use xsdgen_runtime::plan::{Field, Plan};
use xsdgen_runtime::{ReadOptions, TableError, TableOptions, TextMode};

use super::columns;
use super::record::{Reader, Role};

const TABLE: &str = "marc";

pub(crate) struct LongConverter {
    record: Field,
    roles: Vec<Vec<Role>>,
    walker: Walker,
    matcher: Matcher,
    options: ReadOptions,
    table: [OutputTable; 1],
    /// The places of the columns that are written.
    selected: Vec<usize>,
    has_origins: bool,
}

impl LongConverter {
    /// Reads by `plan`, whose one table is of `record` elements.
    pub(crate) fn new(plan: &Plan, mut options: ReadOptions) -> Self {
        options.text = TextMode::Exact;
        let mut plan = plan.clone();
        plan.tables.to_mut()[0].record.name = TABLE.into();
        let (roles, schema) = (Role::assign(&mut plan), columns::schema());
        Self {
            record: plan.tables[0].record.clone(),
            roles,
            walker: Walker::new(&plan),
            matcher: Matcher::of(&plan),
            options,
            selected: (0..schema.fields().len()).collect(),
            has_origins: false,
            table: [OutputTable { name: TABLE.to_owned(), schema, keeps_name: true, keeps_columns: true }],
        }
    }

    /// Applies `--select` and `--source-columns`.
    pub(crate) fn with_columns(mut self, options: &TableOptions) -> Result<Self, TableError> {
        let all = columns::schema();
        if let Some(path) = options.select.iter().find(|path| all.index_of(path).is_err()) {
            let nearest = nearest(path, all.fields().iter().map(|field| field.name().clone()));
            return Err(TableError::UnknownPath { path: path.clone(), nearest });
        }
        self.selected.retain(|&index| options.select.is_empty() || options.select.contains(all.field(index).name()));
        let mut fields: Vec<_> = self.selected.iter().map(|&index| Arc::clone(&all.fields()[index])).collect();
        self.has_origins = options.source_columns;
        if self.has_origins {
            fields.extend(SourceColumns::fields(&fields));
        }
        self.table[0].schema = Arc::new(Schema::new(fields));
        Ok(self)
    }
}

impl Converter for LongConverter {
    fn tables(&self) -> &[OutputTable] {
        &self.table
    }

    fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    fn options(&self) -> &ReadOptions {
        &self.options
    }

    fn convert(&self, chunk: &Chunk, source: &Source) -> Converted {
        let (mut reader, mut origins) = (Reader::new(&self.roles), self.has_origins.then(SourceColumns::default));
        let tally = chunk.read_records(&self.matcher, &self.options, |span, cursor| {
            let origins = origins.as_mut().map(|origins| (origins, SourceColumns::root(span, cursor)));
            let first_row = reader.columns.rows();
            reader.record((source.last_id + span.ordinal + 1) as i64, &self.walker, cursor, &self.record)?;
            if let Some((origins, root)) = origins {
                (first_row..reader.columns.rows()).for_each(|row| origins.push(row as u32, span, &root, source));
            }
            Ok(())
        });
        let (rows, all) = (reader.columns.rows(), reader.columns.finish());
        let mut arrays: Vec<_> = self.selected.iter().map(|&index| Arc::clone(&all[index])).collect();
        arrays.extend(origins.iter_mut().flat_map(|origins| origins.finish(rows)));
        let batches = (rows > 0).then(|| (0, batch(&self.table[0].schema, arrays, rows)));
        Converted { batches: Box::new(batches.into_iter()), tally }
    }

    fn numbers_records(&self) -> bool {
        true
    }
}
