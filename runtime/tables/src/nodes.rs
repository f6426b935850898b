//! Raw XML by path.

use std::{io::Read, sync::Arc};

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use xsdgen_columns::{
    Batch, BatchReader, Column, Converted, Converter, Origins, OutputTable, Room, Source, batch, bounded,
};
use xsdgen_read::leaf::{admit, admit_bytes};
use xsdgen_read::xml::{Chunk, Matcher};
use xsdgen_read::{ReadOptions, Value};

use crate::PathError;
use crate::path::{Path, absence};

const COLUMNS: [(&str, DataType); 3] =
    [("offset", DataType::Int64), ("file_name", DataType::Utf8), ("record", DataType::Utf8)];

/// A table of the elements at one path, each as XML, with its line and its file. It needs no schema.
///
/// ```
/// use xsdgen_runtime::arrow_array::cast::AsArray;
/// use xsdgen_runtime::{Nodes, ReadOptions};
///
/// let nodes = Nodes::new("/shelf/book", "books", ReadOptions::default())?;
/// let batch = nodes.batches(&b"<shelf><book id='1'/></shelf>"[..]).next().unwrap()?;
/// assert_eq!(batch["record"].as_string::<i32>().value(0), "<book id='1'/>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Nodes {
    matcher: Matcher,
    read: ReadOptions,
    tables: [OutputTable; 1],
}

impl Nodes {
    /// The elements at `path`, which is the local names from the root, as the table `table`.
    pub fn new(path: &str, table: &str, read: ReadOptions) -> Result<Self, PathError> {
        let path = Path::parse(path)?.to_element()?.plain()?;
        let matcher = Matcher::new(path.place(), vec![(path.last().name(), table.to_owned())]);
        // With no schema to check it by, this count is all that shows a misspelt path.
        let below: Vec<_> = path.steps[1..].iter().map(|step| &*step.local).collect();
        let matcher = matcher.counting_absence(absence(&path.steps[0].local, &below.join("/")));
        let schema = Arc::new(Schema::new(COLUMNS.map(|(name, data_type)| Field::new(name, data_type, true)).to_vec()));
        let mut table = OutputTable::new(table, schema);
        table.keeps_name = true;
        Ok(Self { matcher: matcher.with_roots(vec![path.steps[0].name()]), read, tables: [table] })
    }

    /// Makes a DTD's entities known: each name with its replacement text.
    pub fn with_entities(self, entities: &[(String, String)]) -> Self {
        Self { matcher: self.matcher.with_entities(entities.iter().map(|(name, text)| (&**name, &**text))), ..self }
    }

    /// Adds columns for each row's file, line, position and root.
    pub fn with_source_columns(self) -> Self {
        Self { tables: self.tables.map(|table| table.with_source_columns(true)), ..self }
    }

    /// The table's columns.
    pub fn schema(&self) -> SchemaRef {
        Arc::clone(self.tables[0].schema())
    }

    /// Streams the rows out of `source`, which may be gzipped and needs no buffering.
    pub fn batches<R: Read>(&self, source: R) -> BatchReader<R> {
        BatchReader::new(Arc::new(self.clone()), 0, source)
    }

    /// The rows of `chunk`, unless they need more than `room`.
    fn attempt(&self, chunk: &Chunk, source: &Source, room: Room) -> Option<Converted> {
        let schema = self.tables[0].columns();
        let [mut line, mut file, mut record] = [0, 1, 2].map(|index| Column::new(&schema.fields()[index]));
        let (mut origins, mut len) = (Origins::default(), 0);
        let tally = room.read_records(chunk, self, |span, cursor| {
            cursor.enter_record()?;
            let name = cursor.name().local;
            let xml = cursor.outer_xml()?;
            let file_name = source.name_of(span);
            let admitted = admit(cursor, &xml).and_then(|()| admit_bytes(cursor, file_name.len()));
            admitted.map_err(|reason| cursor.fault(name, reason))?;
            line.push(len, &Value::UInt(span.line));
            file.push_text(len, file_name);
            record.push_text(len, &xml);
            origins.push(span.ordinal, 1);
            len += 1;
            Ok(())
        })?;
        let len = len as usize;
        let rows = batch(schema, vec![line.finish(len), file.finish(len), record.finish(len)], len);
        Some(Converted::new([Batch::new(0, rows, origins)], tally))
    }
}

impl Converter for Nodes {
    fn tables(&self) -> &[OutputTable] {
        &self.tables
    }

    fn matcher(&self) -> &Matcher {
        &self.matcher
    }

    fn options(&self) -> &ReadOptions {
        &self.read
    }

    fn convert(&self, chunk: &Chunk, source: &Source) -> Converted {
        let (this, source) = (self.clone(), source.clone());
        bounded(chunk, move |chunk, room| this.attempt(chunk, &source, room))
    }
}
