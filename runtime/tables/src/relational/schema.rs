//! Arrow fields to the trees that are taken apart, and the relations back to Arrow fields.

use arrow_schema::{DataType, Field, FieldRef, Schema};
use xsdgen_columns::OutputTable;
use xsdgen_plan::relational::{Attribute, Leaf, Node, Relation, Role, Tree};

const COMMENT: &str = "comment";

/// `None` if the table has a nested type that no plan gives.
pub(super) fn node(table: &OutputTable) -> Option<Node<FieldRef>> {
    let fields = table.schema().fields().iter().map(field_node).collect::<Option<_>>()?;
    Some(Node { name: table.name.clone(), doc: String::new(), nullable: false, tree: Tree::Struct(fields) })
}

fn field_node(field: &FieldRef) -> Option<Node<FieldRef>> {
    let doc = field.metadata().get(COMMENT).cloned().unwrap_or_default();
    Some(Node { name: field.name().clone(), doc, nullable: field.is_nullable(), tree: tree(field)? })
}

fn tree(field: &FieldRef) -> Option<Tree<FieldRef>> {
    Some(match field.data_type() {
        DataType::Struct(fields) => Tree::Struct(fields.iter().map(field_node).collect::<Option<_>>()?),
        DataType::List(item) | DataType::Map(item, _) => Tree::List(Box::new(tree(item)?)),
        other if other.is_nested() => return None,
        _ => Tree::Value(field.clone()),
    })
}

/// The table of `relation`, which is one of those of `nested`.
pub(super) fn table(relation: &Relation<FieldRef>, nested: &OutputTable) -> OutputTable {
    let schema = Schema::new(relation.columns.iter().map(field).collect::<Vec<_>>());
    let mut table = OutputTable::new(&relation.name, schema);
    (table.keeps_name, table.keeps_columns, table.kind) = (true, true, nested.kind);
    table
}

fn field(Attribute { name, role }: &Attribute<FieldRef>) -> Field {
    let of = |leaf: &Leaf<FieldRef>| {
        let field = leaf.value.as_ref().clone().with_name(name).with_nullable(leaf.nullable);
        if leaf.doc.is_empty() { field } else { annotate(field, COMMENT, &leaf.doc) }
    };
    match role {
        Role::RecordKey => Field::new(name, DataType::Int64, false),
        Role::Copy(_, leaf) => annotate(of(leaf), "copy_of", &leaf.path),
        Role::Position(path) => annotate(Field::new(name, DataType::Int32, false), "position_in", path),
        Role::Value(leaf) => annotate(of(leaf), "path", &leaf.path),
    }
}

fn annotate(mut field: Field, key: &str, value: &str) -> Field {
    field.metadata_mut().insert(key.to_owned(), value.to_owned());
    field
}
