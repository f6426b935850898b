//! Writes a table's rows to staged parts.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use xsdgen_columns::rename_batch;
use xsdgen_formats::{Encoding, PartWriter};
use xsdgen_storage::SyncedFile;

use crate::Error;
use crate::error::At;
use crate::store::{Mark, Part, Store, numbered};

/// The size past which the next rows go to a new part.
const PART_BYTES: u64 = 512 << 20;

/// A table under the names that it has in files.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub name: String,
    pub schema: SchemaRef,
}

impl Table {
    /// Stages one part that holds all of `batches`.
    pub(crate) fn stage(&self, store: &Store<'_>, name: String, batches: &[RecordBatch]) -> Result<Part, Error> {
        let mut staged = Staged::create(store, self, name)?;
        staged.write(batches)?;
        staged.finish()
    }

    /// Leaves the table with an empty part if, and only if, it has no other.
    pub(crate) fn tidy(&self, store: &Store<'_>, stem: &str) -> Result<(), Error> {
        let (empty, others): (BTreeSet<_>, BTreeSet<_>) =
            store.parts_in(&self.name)?.into_iter().partition(|name| Mark::Empty.is_on(name));
        match (empty.is_empty(), others.is_empty()) {
            (true, true) => store.publish(&[self.stage(store, store.part_name(stem, Some(Mark::Empty)), &[])?]),
            (false, false) => store.remove(&self.name, &empty),
            _ => Ok(()),
        }
    }
}

/// One part that is being written.
struct Staged<'a> {
    table: &'a Table,
    part: Part,
    path: PathBuf,
    writer: PartWriter<SyncedFile>,
}

impl<'a> Staged<'a> {
    fn create(store: &Store<'_>, table: &'a Table, name: String) -> Result<Self, Error> {
        let part = Part { table: table.name.clone(), name, rows: 0 };
        let (path, settings) = (store.staged(&part), store.settings);
        let start = |file: File| {
            PartWriter::new(
                file.into(),
                &table.schema,
                Encoding { format: settings.loader_file_format, codec: settings.compression },
            )
        };
        Ok(Self { writer: File::create(&path).and_then(start).at(&path)?, table, part, path })
    }

    fn write(&mut self, batches: &[RecordBatch]) -> Result<(), Error> {
        let renamed: Result<Vec<_>, _> = batches.iter().map(|batch| rename_batch(batch, &self.table.schema)).collect();
        self.part.rows += batches.iter().map(|batch| batch.num_rows() as u64).sum::<u64>();
        renamed.map_err(io::Error::other).and_then(|batches| self.writer.write(&batches)).at(&self.path)
    }

    fn finish(self) -> Result<Part, Error> {
        self.writer.finish().and_then(SyncedFile::sync).at(&self.path)?;
        Ok(self.part)
    }
}

/// The parts that one load gives one table: none, until it has a row.
pub(crate) struct Parts<'a> {
    store: &'a Store<'a>,
    table: &'a Table,
    id: &'a str,
    open: Option<Staged<'a>>,
    finished: Vec<Part>,
    part_bytes: u64,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(store: &'a Store<'a>, table: &'a Table, id: &'a str) -> Self {
        Self { store, table, id, open: None, finished: Vec::new(), part_bytes: PART_BYTES }
    }

    pub(crate) fn write(&mut self, batches: &[RecordBatch]) -> Result<(), Error> {
        let staged = match &mut self.open {
            Some(staged) => staged,
            none => {
                let name = self.store.part_name(&numbered(self.id, self.finished.len() as u64), None);
                none.insert(Staged::create(self.store, self.table, name)?)
            }
        };
        staged.write(batches)?;
        if staged.writer.bytes() >= self.part_bytes { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), Error> {
        self.finished.extend(self.open.take().map(Staged::finish).transpose()?);
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Part>, Error> {
        self.close()?;
        Ok(self.finished)
    }

    pub(crate) fn discard(mut self) -> Result<(), Error> {
        self.finished.extend(self.open.map(|staged| staged.part));
        self.store.discard(&self.finished)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::{ArrayRef, Int64Array};

    use super::*;
    use crate::Settings;
    use crate::catalog::Target;
    use crate::watch::Watch;
    use xsdgen_formats::Format;

    #[test]
    fn a_full_part_is_followed_by_the_next_in_name_order() {
        let output = tempfile::tempdir().unwrap();
        let settings = Settings { loader_file_format: Format::Jsonl, ..Settings::new("in", output.path(), "d") };
        let store = Store::open(&settings, &Target::new([].into_iter(), false), &Watch::default()).unwrap();
        let batch = |n| RecordBatch::try_from_iter([("n", Arc::new(Int64Array::from(vec![n])) as ArrayRef)]).unwrap();
        let table = Table { name: "t".into(), schema: batch(0).schema() };

        let mut parts = Parts { part_bytes: 10, ..Parts::new(&store, &table, "a.xml-00001") };
        (1..=3).for_each(|n| parts.write(&[batch(n)]).unwrap());
        let parts = parts.finish().unwrap();

        let written: Vec<_> = parts.iter().map(|part| (&*part.name, part.rows)).collect();
        assert_eq!(written, [("a.xml-00001-00000.jsonl", 2), ("a.xml-00001-00001.jsonl", 1)]);
        assert_eq!(std::fs::read_to_string(store.staged(&parts[1])).unwrap(), "{\"n\":3}\n");
    }
}
