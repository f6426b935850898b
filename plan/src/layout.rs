//! A table's columns: the plan's cyclic structs unrolled into a finite tree.

use std::fmt;

use crate::{Field, Plan, Scalar, Shape, Table};

/// The most levels of struct in a table, the record included.
const MAX_NESTING: usize = 24;
/// The most leaves that a table is unrolled to, whatever the options say.
const MAX_LEAVES: usize = 100_000;

/// How far a plan is unrolled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutOptions {
    /// How often one type is expanded along a path; 2 by default. Deeper, it is JSON.
    pub max_recursion_depth: usize,
    /// The most leaves in a table; 5,000 by default. The deepest structs become JSON to fit.
    pub max_columns: usize,
    /// Whether required fields are nullable too, as a lenient reader needs.
    pub all_nullable: bool,
}

impl Default for LayoutOptions {
    fn default() -> Self {
        Self { max_recursion_depth: 2, max_columns: 5000, all_nullable: false }
    }
}

impl LayoutOptions {
    /// Refuses to unroll `table` further than a table can be, where [`Layout::new`] would stop short of these options.
    pub fn check(&self, plan: &Plan, table: &Table) -> Result<(), TooWide> {
        let is_too_wide = self.max_columns > MAX_LEAVES && Layout::unroll(plan, table, self, MAX_NESTING).is_none();
        if is_too_wide { Err(TooWide { table: table.name().to_owned() }) } else { Ok(()) }
    }
}

/// E2: a table would have more columns than any can.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "E2 invalid XSD: table {table} is past the limit of {MAX_LEAVES} columns; \
     with a lower LayoutOptions::max_columns or LayoutOptions::max_recursion_depth, its deepest structs are JSON"
)]
#[non_exhaustive]
pub struct TooWide {
    /// The table.
    pub table: String,
}

/// The columns of one table. It is displayed as a tree.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Layout<'p> {
    /// The top-level columns.
    pub columns: Vec<Column<'p>>,
    /// The levels of struct that were kept, if deeper ones became JSON to keep the table small.
    pub cut_below: Option<usize>,
}

/// One field, at one place in a table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Column<'p> {
    /// The field.
    pub field: &'p Field,
    /// The field's place in its struct.
    pub index: usize,
    /// Whether it may be null here.
    pub nullable: bool,
    /// What one occurrence is stored as.
    pub content: Content<'p>,
}

/// What one occurrence of a [`Column`] is stored as.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Content<'p> {
    /// A value, or an `xs:list` of values.
    Scalar(&'p Scalar),
    /// A map from string to string.
    Map,
    /// A struct of further columns.
    Struct(Vec<Column<'p>>),
    /// A struct past the limit on recursion or width, as a JSON string.
    Json,
}

impl<'p> Layout<'p> {
    /// Unrolls `table` to the greatest depth that fits `options`.
    pub fn new(plan: &'p Plan, table: &'p Table, options: &LayoutOptions) -> Self {
        let unroll = |nesting| Self::unroll(plan, table, options, nesting);
        // Each level only adds leaves, so the depths that fit come before those that do not.
        let deepest = || Vec::from_iter(1..MAX_NESTING).partition_point(|&nesting| unroll(nesting).is_some());
        let fitting = unroll(MAX_NESTING).or_else(|| unroll(deepest().max(1)));
        fitting.unwrap_or(Self { columns: Vec::new(), cut_below: None })
    }

    /// `None` if so many levels give too many leaves.
    fn unroll(plan: &'p Plan, table: &'p Table, options: &LayoutOptions, nesting: usize) -> Option<Self> {
        // The record's own fields are columns however many there are.
        let leaves_left = if nesting == 1 { usize::MAX } else { options.max_columns.min(MAX_LEAVES) };
        let mut unroller = Unroller { plan, options, nesting, leaves_left, path: Vec::new(), cut: false };
        let Content::Struct(columns) = unroller.content(&table.record)? else { return None };
        Some(Self { columns, cut_below: unroller.cut.then_some(nesting) })
    }
}

struct Unroller<'p, 'o> {
    plan: &'p Plan,
    options: &'o LayoutOptions,
    nesting: usize,
    leaves_left: usize,
    /// The structs that are being expanded, outermost first.
    path: Vec<usize>,
    cut: bool,
}

impl<'p> Unroller<'p, '_> {
    /// `None` as soon as the table has too many leaves.
    fn content(&mut self, field: &'p Field) -> Option<Content<'p>> {
        let leaf = match field.shape {
            _ if field.source.is_map() => Content::Map,
            Shape::Scalar(ref scalar) => Content::Scalar(scalar),
            Shape::Struct(id) if self.recurs(id) => Content::Json,
            Shape::Struct(_) if self.path.len() >= self.nesting => {
                self.cut = true;
                Content::Json
            }
            Shape::Struct(id) => {
                return self.columns(id, field.nillable || self.options.all_nullable).map(Content::Struct);
            }
        };
        self.leaves_left = self.leaves_left.checked_sub(1)?;
        Some(leaf)
    }

    fn recurs(&self, id: usize) -> bool {
        self.path.iter().filter(|&&open| open == id).count() >= self.options.max_recursion_depth.max(1)
    }

    fn columns(&mut self, id: usize, nillable: bool) -> Option<Vec<Column<'p>>> {
        let owner = &self.plan.structs[id];
        self.path.push(id);
        let columns = (owner.fields.iter().enumerate())
            .filter(|(_, field)| !owner.packs(field))
            .map(|(index, field)| {
                Some(Column { field, index, nullable: nillable || !field.required, content: self.content(field)? })
            })
            .collect();
        self.path.pop();
        columns
    }
}

impl fmt::Display for Layout<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.columns.iter().try_for_each(|column| column.write(f, 0))
    }
}

impl Column<'_> {
    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let one = match &self.content {
            Content::Scalar(scalar) if scalar.list => format!("List<{}>", scalar.kind),
            Content::Scalar(scalar) => scalar.kind.to_string(),
            Content::Map => "Map<Utf8, Utf8>".to_owned(),
            Content::Struct(_) => "Struct".to_owned(),
            Content::Json => "Utf8 (JSON)".to_owned(),
        };
        let whole = if self.field.repeated { format!("List<{one}>") } else { one };
        let null = if self.nullable { "" } else { " not null" };
        writeln!(f, "{:indent$}{}: {whole}{null}", "", self.field.name)?;
        match &self.content {
            Content::Struct(columns) => columns.iter().try_for_each(|column| column.write(f, indent + 2)),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Name, Struct, Target};

    const NODE: &[Field] = &[
        Field::attribute("_id", Name::local("id"), Scalar::STRING).required(),
        Field::child("node", Name::local("node"), Shape::Struct(0)).nillable().repeated(),
    ];
    const STRUCTS: &[Struct] = &[Struct::new("Node", NODE)];
    const TABLES: &[Table] = &[Table::new(Field::child("nodes", Name::local("node"), Shape::Struct(0)))];
    static PLAN: Plan = Plan::new(Target::Tag, TABLES, STRUCTS);

    fn layout(max_recursion_depth: usize, max_columns: usize) -> Layout<'static> {
        Layout::new(&PLAN, &PLAN.tables[0], &LayoutOptions { max_recursion_depth, max_columns, all_nullable: false })
    }

    #[test]
    fn recursion_ends_in_json_and_a_nillable_parent_makes_fields_nullable() {
        let layout = layout(2, 5000);
        assert_eq!(
            layout.to_string(),
            "_id: Utf8 not null\nnode: List<Struct>\n  _id: Utf8\n  node: List<Utf8 (JSON)>\n"
        );
        assert_eq!(layout.cut_below, None);
    }

    #[test]
    fn the_greatest_depth_that_fits_is_taken() {
        assert_eq!(layout(100, 5000).cut_below, Some(24));
        assert_eq!(layout(100, 4).cut_below, Some(3));
        assert_eq!(layout(100, 1).cut_below, Some(1));
    }
}
