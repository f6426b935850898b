//! A plan's tables with transforms in place of some of them.

use std::{collections::HashSet, io::Read, sync::Arc};

use super::{InvalidHook, Rows, Transform, Transforms, quiet, rows::Declared};
use crate::{
    BatchReader, Fault, ReadOptions, Reason, TableError, Tables,
    columns::SourceColumns,
    convert::{Converted, Converter, OutputTable, Source},
    xml::{Chunk, Cursor, Matcher, Span},
};

/// The tables that transforms fill, followed by those that are written as usual.
#[derive(Clone)]
pub struct Transformed {
    tables: Tables,
    /// One for each of the plan's tables.
    routes: Vec<Route>,
    declared: Arc<[Declared]>,
    outputs: Vec<OutputTable>,
}

#[derive(Clone)]
enum Route {
    Transform(Transform),
    /// As usual, to the output at this place.
    Output(usize),
}

impl Transforms {
    /// Puts the transforms in front of `tables`.
    pub fn apply(&self, tables: Tables) -> Result<Transformed, InvalidHook> {
        let declare = |(name, schema): &(String, _)| Declared::new(name, schema, tables.has_source_columns());
        let declared: Arc<[Declared]> = self.tables.iter().map(declare).collect::<Result<_, _>>()?;
        let mut outputs: Vec<_> = declared.iter().map(|table| output(table, &tables)).collect();
        let mut routes = Vec::new();
        for (usual, transform) in tables.tables().iter().zip(self.by_table(&tables)?) {
            routes
                .push(transform.map_or(Route::Output(outputs.len()), |transform| Route::Transform(transform.clone())));
            outputs.extend(transform.is_none().then(|| usual.clone()));
        }
        Ok(Transformed { tables, routes, declared, outputs })
    }

    /// The transform of each of `tables`. One that has a transform has a schema, and no other does.
    fn by_table(&self, tables: &Tables) -> Result<Vec<Option<&Transform>>, InvalidHook> {
        let names: Vec<String> = tables.schemas().map(|(name, _)| name.to_owned()).collect();
        let mut transforms = vec![None; names.len()];
        for (name, transform) in &self.transforms {
            let unknown = |_| InvalidHook::UnknownTable { table: name.clone(), tables: names.clone() };
            if transforms[tables.position(name).map_err(unknown)?].replace(transform).is_some() {
                return Err(InvalidHook::Repeated { table: name.clone(), what: "transform" });
            }
        }
        let mut declared = HashSet::new();
        for (name, _) in &self.tables {
            // A table of the plan may be named in two ways.
            if !declared.insert(tables.position(name).map_or(name, |index| &names[index])) {
                return Err(InvalidHook::Repeated { table: name.clone(), what: "output schema" });
            }
        }
        for (table, transform) in names.iter().zip(&transforms) {
            match (transform, declared.contains(table)) {
                (Some(_), false) => return Err(InvalidHook::NoSchema { table: table.clone() }),
                (None, true) => return Err(InvalidHook::NoTransform { table: table.clone() }),
                _ => {}
            }
        }
        Ok(transforms)
    }
}

fn output(table: &Declared, usual: &Tables) -> OutputTable {
    let keeps_name = usual.position(table.name()).is_ok_and(|index| usual.tables()[index].keeps_name);
    OutputTable { name: table.name().to_owned(), schema: Arc::clone(&table.schema), keeps_name, keeps_columns: false }
}

impl Transformed {
    /// Streams the rows of one table out of `input`, which may be gzipped and needs no buffering.
    pub fn batches<R: Read>(&self, table: &str, input: R) -> Result<BatchReader<R>, TableError> {
        let names = || self.outputs.iter().map(|output| output.name.clone());
        let unknown = || TableError::UnknownTable { name: table.to_owned(), tables: names().collect() };
        let index = names().position(|name| name == table).ok_or_else(unknown)?;
        Ok(BatchReader::new(Arc::new(self.clone()), index, input))
    }

    /// Gives the record that has just started to `transform`. After a fault, none of its rows is left.
    fn run(
        &self,
        transform: &Transform,
        rows: &mut Rows,
        span: &Span,
        cursor: &mut Cursor<'_>,
        source: &Source,
    ) -> Result<(), Fault> {
        let root = self.tables.has_source_columns().then(|| SourceColumns::root(span, cursor));
        let record = self.tables.record(span, cursor)?;
        let message = match (quiet::catch(|| transform(span.kind, record, rows)), rows.misfit()) {
            (_, Some(misfit)) => format!("a row of the transform does not fit its schema: {misfit}"),
            (Err(panic), _) => format!("the transform panicked: {panic}"),
            (Ok(Err(error)), _) => format!("the transform failed: {error}"),
            (Ok(Ok(())), None) => {
                rows.accept(span, &root.unwrap_or_default(), source);
                return Ok(());
            }
        };
        rows.reject();
        Err(Fault::new("", Reason::Refused { message }))
    }
}

impl Converter for Transformed {
    fn tables(&self) -> &[OutputTable] {
        &self.outputs
    }

    fn matcher(&self) -> &Matcher {
        self.tables.matcher()
    }

    fn options(&self) -> &ReadOptions {
        self.tables.options()
    }

    fn convert(&self, chunk: &Chunk, source: &Source) -> Converted {
        let (mut usual, mut rows, mut batches) = (self.tables.rows(), Rows::new(&self.declared), Vec::new());
        let tally = chunk.read_records(self.matcher(), self.options(), |span, cursor| {
            if rows.is_full() {
                batches.extend(rows.drain());
            }
            match &self.routes[span.kind] {
                Route::Transform(transform) => self.run(transform, &mut rows, span, cursor, source),
                Route::Output(_) => self.tables.read(&mut usual, span, cursor, source),
            }
        });
        batches.extend(rows.drain());
        for (table, batch) in self.tables.finish(usual) {
            if let Route::Output(output) = self.routes[table] {
                batches.push((output, batch));
            }
        }
        Converted { batches: Box::new(batches.into_iter()), tally }
    }

    fn is_inferred(&self) -> bool {
        self.tables.is_inferred()
    }

    fn notices(&self) -> Vec<String> {
        self.tables.notices()
    }
}
