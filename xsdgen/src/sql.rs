//! The tables of `--layout relational` as text: their Arrow schemas, or their DDL.

use xsdgen_plan::relational::{self, Attribute, Node, Pins, Relation, Role, Tree};
use xsdgen_plan::{Column, Content, Kind, Layout, Naming};

/// The relations of each table.
pub(crate) struct Relations(Vec<Vec<Relation<Kind>>>);

impl Relations {
    pub(crate) fn new(tables: &[(&str, Layout<'_>)], keys: &[String]) -> Result<Self, relational::Error> {
        let nodes: Vec<_> = tables.iter().map(|(name, layout)| node(name, false, fields(&layout.columns))).collect();
        relational::relate(&nodes, keys, Naming::default(), &mut Pins::new()).map(Self)
    }

    /// Each table's columns, with the place of each.
    pub(crate) fn schemas(&self) -> String {
        let line = |column: &Attribute<Kind>| {
            let (kind, nullable) = kind(column);
            let place = place(column).map_or_else(String::new, |place| format!("  # {place}"));
            format!("  {}: {kind}{}{place}\n", column.name, if nullable { "" } else { " not null" })
        };
        let table = |table: &Relation<Kind>| {
            table.columns.iter().map(line).fold(format!("{}\n", table.name), |all, line| all + &line)
        };
        self.0.iter().flatten().map(table).collect::<Vec<_>>().join("\n")
    }

    /// A `CREATE TABLE` for each table, with parents before their children.
    pub(crate) fn ddl(&self) -> String {
        let tables = self.0.iter().flat_map(|family| family.iter().map(|table| create(table, family)));
        tables.collect::<Vec<_>>().join("\n")
    }
}

fn node(name: &str, nullable: bool, tree: Tree<Kind>) -> Node<Kind> {
    Node { name: name.to_owned(), doc: String::new(), nullable, tree }
}

fn fields(columns: &[Column<'_>]) -> Tree<Kind> {
    let list = |item| Tree::List(Box::new(item));
    let field = |column: &Column<'_>| {
        let text = || Tree::Value(Kind::String);
        let one = match &column.content {
            Content::Scalar(scalar) if scalar.list => list(Tree::Value(scalar.kind)),
            Content::Scalar(scalar) => Tree::Value(scalar.kind),
            Content::Map => list(Tree::Struct(vec![node("key", false, text()), node("value", true, text())])),
            Content::Struct(columns) => fields(columns),
            _ => text(),
        };
        node(&column.field.name, column.nullable, if column.field.repeated { list(one) } else { one })
    };
    Tree::Struct(columns.iter().map(field).collect())
}

/// The type of `column`, and whether it may be null.
fn kind(column: &Attribute<Kind>) -> (Kind, bool) {
    match &column.role {
        Role::RecordKey => (Kind::Int64, false),
        Role::Position(_) => (Kind::Int32, false),
        Role::Copy(_, leaf) | Role::Value(leaf) => (leaf.value, leaf.nullable),
    }
}

fn place(column: &Attribute<Kind>) -> Option<String> {
    match &column.role {
        Role::RecordKey => None,
        Role::Position(path) => Some(format!("position in {path}")),
        Role::Copy(_, leaf) => Some(format!("copy of {}", leaf.path)),
        Role::Value(leaf) => Some(leaf.path.clone()),
    }
}

fn create(table: &Relation<Kind>, family: &[Relation<Kind>]) -> String {
    let line = |column: &Attribute<Kind>| {
        let (kind, nullable) = kind(column);
        let place = place(column).map_or_else(String::new, |place| format!(" -- {}", place.escape_debug()));
        format!("  {} {}{},{place}\n", column.name, sql_type(kind), if nullable { "" } else { " NOT NULL" })
    };
    let (columns, key): (String, _) = (table.columns.iter().map(line).collect(), primary_key(table));
    let foreign = table.parent.map_or_else(String::new, |parent| {
        let theirs = primary_key(&family[parent]);
        let (ours, parent) = (key[..theirs.len()].join(", "), &family[parent].name);
        format!(",\n  FOREIGN KEY ({ours}) REFERENCES {parent} ({})", theirs.join(", "))
    });
    format!("CREATE TABLE {} (\n{columns}  PRIMARY KEY ({}){foreign}\n);\n", table.name, key.join(", "))
}

fn primary_key(table: &Relation<Kind>) -> Vec<&str> {
    let is_key = |column: &&Attribute<Kind>| matches!(column.role, Role::RecordKey | Role::Position(_));
    table.columns.iter().filter(is_key).map(|column| &*column.name).collect()
}

/// PostgreSQL's type for every value of `kind`. DuckDB and SQLite know it too.
fn sql_type(kind: Kind) -> String {
    String::from(match kind {
        Kind::Boolean => "BOOLEAN",
        Kind::Int8 | Kind::Int16 | Kind::UInt8 => "SMALLINT",
        Kind::Int32 | Kind::UInt16 => "INTEGER",
        Kind::Int64 | Kind::UInt32 => "BIGINT",
        Kind::UInt64 => "NUMERIC(20, 0)",
        Kind::Float64 => "DOUBLE PRECISION",
        Kind::Decimal { precision, scale } => return format!("NUMERIC({precision}, {scale})"),
        Kind::Date => "DATE",
        Kind::Timestamp => "TIMESTAMPTZ",
        Kind::Hex | Kind::Base64 => "BYTEA",
        _ => "TEXT",
    })
}
