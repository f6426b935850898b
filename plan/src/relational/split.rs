//! Which values and lists each relation has, before anything is named.

use super::{Leaf, Node, Tree};

/// What follows the name of a list in a place, once for each level of list.
pub(super) const ITEMS: &str = "[]";

/// The field of an element's own text, which goes by the name of that element.
pub(super) const TEXT: &str = "#text";

/// A relation without names.
pub(super) struct Part<'n, V> {
    /// The way from a row of the parent to the items.
    pub way: Way<'n>,
    pub parent: Option<usize>,
    /// The name of the list; empty for the records.
    pub list: &'n str,
    pub values: Vec<(Way<'n>, &'n V)>,
}

/// The way from a row to a field within it.
#[derive(Clone, Default)]
pub(super) struct Way<'n> {
    /// The path from the record, with [`ITEMS`] after each list.
    pub place: String,
    /// The name and the index of each field.
    pub names: Vec<&'n str>,
    pub route: Vec<usize>,
    pub doc: &'n str,
    nullable: bool,
}

impl<'n> Way<'n> {
    pub fn path(&self) -> String {
        self.place.replace(ITEMS, "")
    }

    pub fn leaf<V: Clone>(&self, value: &V) -> Leaf<V> {
        let Self { route, doc, nullable, .. } = self.clone();
        Leaf { path: self.path(), route, doc: doc.to_owned(), nullable, value: value.clone() }
    }

    fn enter<V>(&self, index: usize, field: &'n Node<V>) -> Self {
        Self {
            place: if self.place.is_empty() { field.name.clone() } else { format!("{}/{}", self.place, field.name) },
            names: [&self.names[..], &[&field.name]].concat(),
            route: [&self.route[..], &[index]].concat(),
            doc: if field.name == TEXT && field.doc.is_empty() { self.doc } else { &field.doc },
            nullable: self.nullable || field.nullable,
        }
    }
}

/// The part of the records, then those of the lists, each followed by the lists within it.
pub(super) fn parts<V>(table: &Node<V>) -> Vec<Part<'_, V>> {
    let mut parts = vec![Part { way: Way::default(), parent: None, list: "", values: Vec::new() }];
    gather(&table.tree, Way::default(), 0, &mut parts);
    parts
}

fn gather<'n, V>(tree: &'n Tree<V>, way: Way<'n>, owner: usize, parts: &mut Vec<Part<'n, V>>) {
    match tree {
        Tree::Value(value) => parts[owner].values.push((way, value)),
        Tree::Struct(fields) => {
            for (index, field) in fields.iter().enumerate() {
                gather(&field.tree, way.enter(index, field), owner, parts);
            }
        }
        Tree::List(item) => {
            let way = Way { place: way.place + ITEMS, ..way };
            let list = way.names.iter().rfind(|&&name| name != TEXT).copied().unwrap_or("item");
            let row = Way { place: way.place.clone(), doc: way.doc, nullable: true, ..Way::default() };
            parts.push(Part { way, parent: Some(owner), list, values: Vec::new() });
            gather(item, row, parts.len() - 1, parts);
        }
    }
}
