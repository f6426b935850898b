//! Reads the records of a chunk into the members of one table's groups.

mod around;
mod choose;
mod track;

use std::{mem, ptr, sync::Arc};

use xsdgen_read::leaf::{self, Site};
use xsdgen_read::xml::path::Progress;
use xsdgen_read::xml::{Chunk, Cursor, QName, Scope, Token};
use xsdgen_read::{Fault, Reason};

use self::{around::Parent, track::RowTrack};
use super::cell::Cell;
use super::exclude::Exclusions;
use super::rows::{Member, Members, Rows};
use super::tree::{Node, Table, Take, find};
use super::{Shared, capture};

/// The most rows that one record may multiply into, so that no small file takes for ever.
const MAX_ROWS: usize = 1_000_000_000;

pub(super) struct Reader<'t> {
    shared: &'t Arc<Shared>,
    table: &'t Table,
    chunk: &'t Chunk,
    cells: Vec<Cell<'t>>,
    groups: Vec<Filling<'t>>,
    /// For each row element: the ordinal of its record, and its member. One with no member gives a row of nulls.
    rows: Vec<(u64, Option<Member>)>,
    /// The ordinal of the last record, the length of `rows` before it, and the outermost member that it has added.
    ordinal: u64,
    rows_before: usize,
    first_opened: Option<Member>,
    /// The element around the last record.
    last_parent: Option<(&'t Scope, Parent<'t>)>,
    /// How far the paths that test a row or its ancestors have come at the last row.
    progress_at_row: Progress,
    /// Set at the first row: the track of those like it, if they can have one.
    track: Option<Option<RowTrack<'t>>>,
}

#[derive(Default)]
struct Filling<'t> {
    members: Members,
    /// The rows that its members have given so far, in the open member of its parent.
    rows: usize,
    /// Around the rows: the element that its last member is, and whether that could be read.
    last: Option<(&'t Scope, Result<(), Fault>)>,
}

impl<'t> Reader<'t> {
    pub fn new(shared: &'t Arc<Shared>, table: &'t Table, chunk: &'t Chunk) -> Self {
        Self {
            shared,
            table,
            chunk,
            cells: table.tree.columns.iter().map(Cell::new).collect(),
            groups: table.tree.groups.iter().map(|_| Filling::default()).collect(),
            rows: Vec::new(),
            ordinal: 0,
            rows_before: 0,
            first_opened: None,
            last_parent: None,
            progress_at_row: Progress::default(),
            track: None,
        }
    }

    /// About the memory that [`finish`](Self::finish) would add.
    pub fn dense_bytes(&self) -> usize {
        let members = |cell: &Cell| self.groups[cell.declared.group].members.len() as usize;
        self.cells.iter().map(|cell| cell.values.dense_bytes(members(cell))).sum()
    }

    /// The rows that it has read.
    pub fn finish(self) -> Rows {
        let groups: Vec<_> = self.groups.into_iter().map(|group| group.members).collect();
        let finish = |mut cell: Cell| cell.values.finish(groups[cell.declared.group].len() as usize + 1);
        let columns = self.cells.into_iter().map(finish).collect();
        Rows::new(Arc::clone(self.shared), self.table.place, columns, groups, self.rows)
    }

    /// Reads the element that has just started, from which `excluded` is left out.
    fn element(&mut self, node: &Node, cursor: &mut Cursor<'_>, excluded: &Exclusions<'_>) -> Result<(), Fault> {
        if !node.is_used() {
            return cursor.skip();
        }
        for &column in &node.columns {
            if self.cells[column].is_full(cursor)? {
                return cursor.lose_element();
            }
        }
        if let Some(group) = node.group {
            self.open(group);
        }
        // Without an XSD, an attribute that was not asked for is no loss.
        let counts_others = !node.is_whole && (!self.shared.is_inferred || self.table.config.keys.include_attributes);
        self.attributes(node, cursor, excluded, counts_others)?;
        if !node.choices.is_empty() {
            let progress = self.start_choices(node, &self.progress_at_row);
            cursor.aside(|cursor| self.search(node, cursor, progress, excluded))?;
        }
        let mut is_read = false;
        for (at, &column) in node.columns.iter().enumerate() {
            if self.cells[column].occur() {
                is_read = !node.descends && at + 1 == node.columns.len();
                self.value(column, cursor, excluded, is_read)?;
            }
        }
        match (is_read, node.descends) {
            (true, _) => {}
            (_, true) => self.children(node, cursor, excluded.clone())?,
            _ => cursor.skip()?,
        }
        node.group.map_or(Ok(()), |group| self.close(group, cursor))
    }

    /// Stores the element in one column. Unless that `is_last` to read it, the cursor stays at its start.
    fn value(
        &mut self,
        column: usize,
        cursor: &mut Cursor<'_>,
        excluded: &Exclusions<'_>,
        is_last: bool,
    ) -> Result<(), Fault> {
        let declared = self.cells[column].declared;
        let strips_prefixes = self.table.config.keys.strip_namespace_prefixes;
        let site = Site::Element(cursor.name());
        let mut store = |cursor: &mut Cursor<'_>| {
            let text = capture::take(cursor, declared, excluded, strips_prefixes)?;
            self.put(column, cursor, text.as_deref(), site)
        };
        if is_last { store(cursor) } else { cursor.ahead(store) }
    }

    fn put(&mut self, column: usize, cursor: &Cursor<'_>, text: Option<&str>, site: Site<'_>) -> Result<(), Fault> {
        let group = self.cells[column].declared.group;
        let row = self.open_member(group);
        self.groups[group].members.bytes[row as usize] += text.map_or(0, str::len);
        self.cells[column].put(cursor, row, text, site)
    }

    /// Reads the attributes of the element that has just started. Unknown ones are lost only if it `counts_others`.
    fn attributes(
        &mut self,
        node: &Node,
        cursor: &mut Cursor<'_>,
        excluded: &Exclusions<'_>,
        counts_others: bool,
    ) -> Result<(), Fault> {
        let mut lost = Vec::new();
        for attribute in cursor.attributes() {
            let (name, namespace) = (attribute.name, cursor.attribute_namespace(attribute.name));
            let is_placed = match find(&node.attributes, name, namespace) {
                _ if excluded.hide(name.local, namespace) => true,
                Some(known) => self.attribute(known, cursor, name, &attribute.value)?,
                None => !counts_others,
            };
            lost.extend((!is_placed).then(|| Site::Attribute(name).step()));
        }
        let names = || cursor.attributes().iter().map(|it| (it.name, cursor.attribute_namespace(it.name)));
        self.absent_attributes(node, cursor, names)?;
        lost.iter().try_for_each(|step| cursor.lose(step))
    }

    /// Gives each attribute that is not among those `written`, by name and namespace, its default.
    fn absent_attributes<'n, I: Iterator<Item = (QName<'n>, &'n str)>>(
        &mut self,
        node: &Node,
        cursor: &Cursor<'_>,
        written: impl Fn() -> I,
    ) -> Result<(), Fault> {
        for known in node.attributes.iter().filter(|_| cursor.options().fill_defaults) {
            let is_it =
                |(name, namespace)| find(&node.attributes, name, namespace).is_some_and(|it| ptr::eq(it, known));
            let take = known.columns.first().map(|&column| &self.cells[column].declared.take);
            if let Some(Take::Text { default: Some(default), .. }) = take
                && !written().any(is_it)
            {
                self.attribute(known, cursor, QName::new(&known.local), default)?;
            }
        }
        Ok(())
    }

    /// Says whether there was a place for the value, or no wish for it.
    fn attribute(&mut self, node: &Node, cursor: &Cursor<'_>, name: QName<'_>, value: &str) -> Result<bool, Fault> {
        let Some(&column) = node.columns.first() else { return Ok(true) };
        let cell = &mut self.cells[column];
        if cell.is_full(cursor)? {
            return Ok(false);
        }
        if let (true, Some(scalar)) = (cell.occur(), cell.declared.take.scalar()) {
            self.put(column, cursor, leaf::attribute(cursor, scalar, value).as_deref(), Site::Attribute(name))?;
        }
        Ok(true)
    }

    fn children(&mut self, node: &Node, cursor: &mut Cursor<'_>, mut excluded: Exclusions<'_>) -> Result<(), Fault> {
        let mut minds_text = !node.expects_text;
        loop {
            match cursor.child()? {
                Token::End => return Ok(()),
                Token::Start(name) => {
                    let namespace = cursor.namespace(name.prefix());
                    match (find(&node.children, name, namespace), excluded.enter(cursor)) {
                        (Some(child), Some(excluded)) => self.element(child, cursor, &excluded)?,
                        (None, Some(_)) if !node.expects_others => cursor.lose_element()?,
                        _ => cursor.skip()?,
                    }
                }
                Token::Text(text) => {
                    if !text.trim_ascii().is_empty() && mem::take(&mut minds_text) {
                        cursor.lose("#text")?;
                    }
                }
            }
        }
    }

    fn open_member(&self, group: usize) -> u32 {
        self.groups[group].members.len() - 1
    }

    fn open(&mut self, group: usize) {
        let declared = &self.table.tree.groups[group];
        self.first_opened.get_or_insert(Member { group, index: self.groups[group].members.len() });
        let parent = declared.parent.map_or(0, |parent| self.open_member(parent));
        declared.children.iter().for_each(|&child| self.groups[child].rows = 0);
        self.groups[group].members.push(parent);
    }

    /// Ends the open member of a row or of an exploded path. It is dropped if it gives no row.
    fn close(&mut self, group: usize, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let Table { tree, config, .. } = self.table;
        self.close_cells(group, cursor)?;
        let rows_of = |child: &usize| self.groups[*child].rows.max(config.keys.keep_empty.into());
        let children = &tree.groups[group].children;
        if let Some(&absent) = children.iter().find(|child| rows_of(child) == 0) {
            cursor.count_skipped(&tree.groups[absent].when_absent, 1);
            self.truncate(group, self.open_member(group));
            return Ok(());
        }
        let rows = children.iter().map(rows_of).fold(1, usize::saturating_mul);
        if rows > MAX_ROWS {
            let what = "rows from one record (explode_paths)";
            return Err(cursor.fault("", Reason::Limit { what, limit: MAX_ROWS }));
        }
        self.groups[group].rows = self.groups[group].rows.saturating_add(rows);
        Ok(())
    }

    fn close_cells(&mut self, group: usize, cursor: &Cursor<'_>) -> Result<(), Fault> {
        let row = self.open_member(group);
        self.table.tree.groups[group].columns.iter().try_for_each(|&column| {
            let cell = &mut self.cells[column];
            cell.close(cursor, row).map_err(|reason| Fault::new(cell.declared.field.name(), reason))
        })
    }

    /// Takes back the members of `group` from `index` on, with all that is in them.
    fn truncate(&mut self, group: usize, index: u32) {
        let declared = &self.table.tree.groups;
        for inner in [group].into_iter().chain(declared[group].below.clone()) {
            let parent = declared[inner].parent.filter(|_| inner != group);
            let len =
                parent.map_or(index, |parent| self.groups[inner].members.of(self.groups[parent].members.len()).start);
            declared[inner].columns.iter().for_each(|&column| self.cells[column].truncate(len));
            self.groups[inner].members.truncate(len);
        }
    }
}
