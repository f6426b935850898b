//! The format and the schemas of a dataset, which a later run has to agree with.

use std::collections::{BTreeMap, HashMap, HashSet};

use arrow_schema::{DataType, Field, Schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xsdgen_columns::{Held, Memory};
use xsdgen_formats::Format;
use xsdgen_plan::relational::{self, Pins};
use xsdgen_plan::{Field as PlanField, Naming};

/// What a dataset's tables are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    format: Format,
    /// The sets of tables that were loaded. No two share a table.
    targets: Vec<Tables>,
    /// False in a catalog from when `--keep-order` gave `#order` to fewer structs.
    #[serde(default)]
    has_every_order: bool,
    /// What inference has learnt of each choice of records.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    learnt: BTreeMap<String, Value>,
    /// The names of relational tables and of their columns.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pins: Pins,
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
    memory: Option<Memory>,
    /// `None` for nested tables.
    pins: Option<Pins>,
}

impl Target {
    pub(crate) fn new<'a>(tables: impl Iterator<Item = (&'a str, &'a Schema)>, inferred: bool) -> Self {
        let describe = |(name, schema): (&str, &Schema)| {
            let mut columns = Vec::new();
            schema.fields().iter().for_each(|field| describe(field, field.name().clone(), &mut columns));
            (name.to_owned(), columns)
        };
        Self { tables: tables.map(describe).collect(), inferred, memory: None, pins: None }
    }

    /// Adds what the inference of its tables has learnt.
    pub(crate) fn remembering(self, memory: Option<&Memory>) -> Self {
        Self { memory: memory.cloned(), ..self }
    }

    /// Adds the names that relational tables have given out.
    pub(crate) fn pinning(self, pins: Option<&Pins>) -> Self {
        Self { pins: pins.cloned(), ..self }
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
        Self { format, targets: Vec::new(), has_every_order: true, learnt: BTreeMap::new(), pins: Pins::new() }
    }

    /// The names that the next relational load keeps.
    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    /// What the next inference starts from.
    pub fn held(&self) -> Held {
        let kinds = |columns: &[Column]| columns.iter().map(|it| (it.path.clone(), it.kind.clone())).collect();
        Held {
            tables: self.targets.iter().flatten().map(|(name, columns)| (name.clone(), kinds(columns))).collect(),
            learnt: self.learnt.iter().map(|(records, learnt)| (records.clone(), learnt.to_string())).collect(),
        }
    }

    /// The place of `target`, which is added if it is new; or how it differs from what is there.
    pub(crate) fn admit(&mut self, format: Format, target: &Target) -> Result<usize, String> {
        if format != self.format {
            let (held, asked) = (self.format.extension(), format.extension());
            return Err(format!("it holds {held} parts, and --loader-file-format is {asked}"));
        }
        target.memory.iter().try_for_each(|memory| self.remember(memory))?;
        let names: HashSet<_> = target.tables.keys().map(|name| letters(name)).collect();
        let overlaps = |held: &Tables| held.keys().any(|name| names.contains(&letters(name)));
        let places: Vec<_> = (0..self.targets.len()).filter(|&place| overlaps(&self.targets[place])).collect();
        let is_relational = |table: &String| relational::has_table(&self.pins, table);
        if places.iter().any(|&place| self.targets[place].keys().any(is_relational) != target.pins.is_some()) {
            let held = if target.pins.is_some() { "nested" } else { "relational" };
            return Err(format!("it holds these tables with --layout {held}"));
        }
        target.pins.iter().try_for_each(|pins| relational::merge(&mut self.pins, pins))?;
        match places[..] {
            [] => {
                self.targets.push(target.tables.clone());
                Ok(self.targets.len() - 1)
            }
            [place] => reconcile(&mut self.targets[place], target, self.has_every_order).map(|()| place),
            _ => Err(other_tables(places.iter().flat_map(|&place| self.targets[place].keys()), target)),
        }
    }

    /// Inference runs without the lock. If another has stored something else since, the two may name columns differently.
    fn remember(&mut self, memory: &Memory) -> Result<(), String> {
        if !memory.follows(self.learnt.get(&memory.records).map(Value::to_string).as_ref()) {
            return Err("another run added to its schema while this one was inferring; run this one again".to_owned());
        }
        self.learnt.insert(memory.records.clone(), memory.after.parse().map_err(|error| format!("{error}"))?);
        Ok(())
    }
}

fn other_tables<'a>(held: impl Iterator<Item = &'a String>, target: &'a Target) -> String {
    let [held, asked] = [held.cloned().collect::<Vec<_>>(), target.tables.keys().cloned().collect()];
    format!("it holds the tables {}, and these settings give {}", held.join(", "), asked.join(", "))
}

fn reconcile(held: &mut Tables, target: &Target, has_every_order: bool) -> Result<(), String> {
    let same_tables = match target.inferred {
        true => respelt(held.keys(), target.tables.keys()).is_none(),
        false => held.keys().eq(target.tables.keys()),
    };
    if !same_tables {
        return Err(other_tables(held.keys(), target));
    }
    for (table, asked) in &target.tables {
        let held = held.entry(table.clone()).or_default();
        if !target.inferred && !has_every_order && adds_only_orders(held, asked) {
            held.clone_from(asked);
        }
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

/// Whether `asked` is `held` with `#order` in more structs.
fn adds_only_orders(held: &[Column], asked: &[Column]) -> bool {
    let paths: HashSet<_> = held.iter().map(|column| &column.path).collect();
    let is_order = |Column { path, .. }: &Column| {
        let name = path.rsplit('/').next().unwrap_or_default().trim_end_matches("[]");
        let spellings =
            [Naming::Xsd, Naming::Snake, Naming::Portable].map(|naming| naming.outer(&PlanField::ORDER.name));
        spellings.iter().any(|order| order == name || name.strip_suffix("_2") == Some(order))
    };
    asked.iter().filter(|column| paths.contains(&column.path) || !is_order(column)).eq(held)
}

/// Adds the new columns, unless an old one would change its type or its spelling.
fn widen(held: &mut Vec<Column>, asked: &[Column]) -> Option<(String, String)> {
    // A table of which no record could be read has had only `#text`.
    let named = held.iter().map(|column| &column.path).filter(|path| !matches!(&***path, "#text" | "_text"));
    if let Some((old, new)) = respelt(named, asked.iter().map(|column| &column.path)) {
        return Some((format!("the column {old}"), new.clone()));
    }
    let (is_first, mut shared) = (held.is_empty(), HashSet::from([""]));
    let places: HashMap<_, _> = held.iter().enumerate().map(|(place, column)| (column.path.clone(), place)).collect();
    for column in asked {
        match places.get(&column.path).map(|&place| &mut held[place]) {
            Some(old) if old.kind != column.kind => {
                return Some((show(Some(old)), show(Some(column)) + &way_out(old, column)));
            }
            Some(old) => {
                old.nullable |= column.nullable;
                shared.insert(&column.path);
            }
            None => held.push(column.clone()),
        }
    }
    // What some parts lack is null in their rows, even where the struct around it is not.
    for Column { path, nullable, .. } in held.iter_mut().filter(|column| !is_first && !shared.contains(&*column.path)) {
        *nullable |= !path.ends_with("[]") && shared.contains(path.rsplit_once('/').map_or("", |(parent, _)| parent));
    }
    None
}

/// What would have given both kinds of values one type.
fn way_out(held: &Column, asked: &Column) -> String {
    if [held, asked].iter().any(|column| matches!(&*column.kind, "Struct" | "List" | "Map")) {
        return ". One load of all files would infer a type for both, as does `xmltoarrow infer`".to_owned();
    }
    let path = held.path.replace("[]", "").replace('/', ".");
    format!(". A new dataset that is loaded with --as-text {path} takes any value there")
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

    #[test]
    fn a_column_is_nullable_once_any_run_may_leave_it_null() {
        let mut catalog = Catalog::new(Format::Parquet);
        let field = |name: &str, nullable| Field::new(name, DataType::Utf8, nullable);
        let runs = [
            vec![field("always", false), field("later_null", false), field("gone", false)],
            vec![field("always", false), field("later_null", true), field("new", false)],
        ];
        for fields in runs {
            catalog.admit(Format::Parquet, &Target::new([("t", &Schema::new(fields))].into_iter(), true)).unwrap();
        }
        assert_eq!(Vec::from_iter(catalog.targets[0]["t"].iter().map(|it| it.nullable)), [false, true, true, true]);
    }

    #[test]
    fn only_an_old_catalog_gains_orders() {
        let (a, list) = (("a", DataType::Utf8), DataType::new_list(DataType::Utf8, true));
        for (has_every_order, added, is_admitted) in
            [(false, "_order", true), (true, "_order", false), (false, "b", false)]
        {
            let mut catalog = Catalog { has_every_order, ..Catalog::new(Format::Parquet) };
            catalog.admit(Format::Parquet, &target("t", std::slice::from_ref(&a), false)).unwrap();
            let wider = target("t", &[a.clone(), (added, list.clone())], false);
            assert_eq!(catalog.admit(Format::Parquet, &wider).is_ok(), is_admitted, "{added}");
        }
    }

    #[test]
    fn an_inference_that_missed_another_is_refused_unless_they_agree() {
        let mut catalog = Catalog::new(Format::Parquet);
        let mut admit = |before: Option<&str>, after: &str| {
            let memory = Memory { records: "t".into(), before: before.map(Into::into), after: after.into() };
            catalog.admit(Format::Parquet, &target("t", &[], true).remembering(Some(&memory))).is_ok()
        };
        assert!(admit(None, "[1]") && admit(None, "[1]"));
        assert!(!admit(None, "[2]"));
        assert!(admit(Some("[1]"), "[1,2]"));
    }
}
