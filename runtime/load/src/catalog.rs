//! The format and the schemas of a dataset, which a later run has to agree with.

use std::collections::{BTreeMap, HashMap, HashSet};

use arrow_schema::{DataType, Field, Schema};
use serde::{Deserialize, Serialize};
use xsdgen_formats::Format;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Catalog {
    format: Format,
    /// The sets of tables that were loaded. No two share a table.
    targets: Vec<Tables>,
}

type Tables = BTreeMap<String, Vec<Column>>;

/// A field at any depth. Its documentation is left out, since that may change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Column {
    path: String,
    #[serde(rename = "type")]
    kind: String,
    nullable: bool,
}

/// The tables that a run writes.
#[derive(Debug)]
pub(crate) struct Target {
    tables: Tables,
    /// An inferred schema depends on the files at hand, so tables and columns may come and go.
    inferred: bool,
}

impl Target {
    pub(crate) fn new<'a>(tables: impl Iterator<Item = (&'a str, &'a Schema)>, inferred: bool) -> Self {
        let describe = |(name, schema): (&str, &Schema)| {
            let mut columns = Vec::new();
            schema.fields().iter().for_each(|field| describe(field, field.name().clone(), &mut columns));
            (name.to_owned(), columns)
        };
        Self { tables: tables.map(describe).collect(), inferred }
    }
}

fn describe(field: &Field, path: String, columns: &mut Vec<Column>) {
    let mut push =
        |kind: &str| columns.push(Column { path: path.clone(), kind: kind.into(), nullable: field.is_nullable() });
    match field.data_type() {
        DataType::Struct(fields) => {
            push("Struct");
            fields.iter().for_each(|field| describe(field, format!("{path}/{}", field.name()), columns));
        }
        DataType::List(item) | DataType::LargeList(item) | DataType::Map(item, _) => {
            push(if matches!(field.data_type(), DataType::Map(..)) { "Map" } else { "List" });
            describe(item, format!("{path}[]"), columns);
        }
        // The catalog outlives versions of Arrow, which has changed how it displays these before.
        DataType::Timestamp(unit, zone) => push(&format!("Timestamp({unit:?}, {})", zone.as_deref().unwrap_or("none"))),
        leaf => push(&leaf.to_string()),
    }
}

/// What two spellings of one name have in common under every `--naming`.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Catalog {
    pub(crate) fn new(format: Format) -> Self {
        Self { format, targets: Vec::new() }
    }

    /// The place of `target`, which is added if it is new; or how it differs from what is there.
    pub(crate) fn admit(&mut self, format: Format, target: &Target) -> Result<usize, String> {
        if format != self.format {
            let (held, asked) = (self.format.extension(), format.extension());
            return Err(format!("it holds {held} parts, and --loader-file-format is {asked}"));
        }
        let names: HashSet<_> = target.tables.keys().map(|name| letters(name)).collect();
        let overlaps = |held: &Tables| held.keys().any(|name| names.contains(&letters(name)));
        let places: Vec<_> = (0..self.targets.len()).filter(|&place| overlaps(&self.targets[place])).collect();
        match places[..] {
            [] => {
                self.targets.push(target.tables.clone());
                Ok(self.targets.len() - 1)
            }
            [place] => reconcile(&mut self.targets[place], target).map(|()| place),
            _ => Err(other_tables(places.iter().flat_map(|&place| self.targets[place].keys()), target)),
        }
    }
}

fn other_tables<'a>(held: impl Iterator<Item = &'a String>, target: &'a Target) -> String {
    let [held, asked] = [held.cloned().collect::<Vec<_>>(), target.tables.keys().cloned().collect()];
    format!("it holds the tables {}, and these settings give {}", held.join(", "), asked.join(", "))
}

fn reconcile(held: &mut Tables, target: &Target) -> Result<(), String> {
    let same_tables = match target.inferred {
        true => respelt(held.keys(), target.tables.keys()).is_none(),
        false => held.keys().eq(target.tables.keys()),
    };
    if !same_tables {
        return Err(other_tables(held.keys(), target));
    }
    for (table, asked) in &target.tables {
        let held = held.entry(table.clone()).or_default();
        let difference = if target.inferred { widen(held, asked) } else { compare(held, asked) };
        if let Some((held, asked)) = difference {
            return Err(format!("its table {table} has another schema: {held}, where these settings give {asked}"));
        }
    }
    Ok(())
}

fn show(column: Option<&Column>) -> String {
    column.map_or("no further column".to_owned(), |Column { path, kind, nullable }| {
        format!("the column {path} ({kind}{})", if *nullable { "" } else { " not null" })
    })
}

fn compare(held: &[Column], asked: &[Column]) -> Option<(String, String)> {
    let at = (0..held.len().max(asked.len())).find(|&at| held.get(at) != asked.get(at))?;
    Some((show(held.get(at)), show(asked.get(at))))
}

/// Adds the new columns, unless an old one would change its type or its spelling.
fn widen(held: &mut Vec<Column>, asked: &[Column]) -> Option<(String, String)> {
    if let Some((old, new)) = respelt(held.iter().map(|column| &column.path), asked.iter().map(|column| &column.path)) {
        return Some((format!("the column {old}"), new.clone()));
    }
    let places: HashMap<_, _> = held.iter().enumerate().map(|(place, column)| (column.path.clone(), place)).collect();
    for column in asked {
        match places.get(&column.path).map(|&place| &held[place]) {
            Some(old) if old.kind != column.kind => return Some((show(Some(old)), show(Some(column)))),
            Some(_) => {}
            None => held.push(column.clone()),
        }
    }
    None
}

/// An old name that is gone, with a new one that differs from it only in spelling.
fn respelt<'a>(
    held: impl Iterator<Item = &'a String>,
    asked: impl Iterator<Item = &'a String>,
) -> Option<(&'a String, &'a String)> {
    let (held, asked): (HashSet<_>, HashSet<_>) = (held.collect(), asked.collect());
    let gone: HashMap<_, _> = held.difference(&asked).map(|&name| (letters(name), name)).collect();
    asked.difference(&held).filter_map(|&name| Some((*gone.get(&letters(name))?, name))).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(table: &str, columns: &[(&str, DataType)], inferred: bool) -> Target {
        let fields: Vec<_> = columns.iter().map(|(name, kind)| Field::new(*name, kind.clone(), true)).collect();
        Target::new([(table, &Schema::new(fields))].into_iter(), inferred)
    }

    #[test]
    fn an_inferred_schema_may_gain_and_lack_columns_but_not_change_them() {
        let mut catalog = Catalog::new(Format::Parquet);
        let mut admit = |columns: &[_], inferred| catalog.admit(Format::Parquet, &target("t", columns, inferred));
        assert_eq!(admit(&[("_id", DataType::Utf8)], true), Ok(0));
        assert_eq!(admit(&[("n", DataType::Int64)], true), Ok(0));
        assert!(admit(&[("n", DataType::Utf8)], true).unwrap_err().contains("n (Int64), where"));
        assert!(admit(&[("id", DataType::Utf8)], true).unwrap_err().contains("the column _id"));
        assert!(admit(&[("_id", DataType::Utf8)], false).unwrap_err().contains("no further column"));
    }
}
