//! Finds the rows of a record, and reads the elements around them.
//!
//! With one table, the record is the row and the splitter has kept what is around it. With several, the rows of one
//! table may stand inside a record that another has asked for.

use std::ptr;

use xsdgen_read::xml::path::{Element, Progress};
use xsdgen_read::xml::{Cursor, Scope, Span, Token};
use xsdgen_read::{Fault, Reason};

use super::Reader;
use crate::exclude::Exclusions;
use crate::rows::Member;
use crate::tree::{Node, find, find_row};

/// The element around the one that is being read.
#[derive(Clone, Copy)]
pub(super) struct Parent<'t> {
    /// `None` if no column is at or below its path.
    node: Option<&'t Node>,
    /// The innermost element around the rows that has a group.
    member: Option<Member>,
}

impl<'t> Reader<'t> {
    /// Reads the record that has just started. After a fault, the caller must [take it back](Self::take_back).
    pub fn record(&mut self, span: &'t Span, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        (self.ordinal, self.rows_before, self.first_opened) = (span.ordinal, self.rows.len(), None);
        let Some(excluded) = Exclusions::of_record(&self.shared.paths, &self.table.excluded, span) else {
            return Ok(());
        };
        let is_own = |path: usize| path == self.table.place || self.table.followed.contains(&path);
        let places = span.progress.iter().flat_map(|progress| progress.places());
        let progress: Progress = places.filter(|place| is_own(place.path)).collect();
        let is_found_by_place = self.shared.paths.get(self.table.place).is_none_or(Vec::is_empty);
        if !is_found_by_place && !self.leads_to_rows(&progress) {
            return Ok(());
        }
        match (self.parent_of(span, cursor)?, is_found_by_place) {
            (parent, false) => self.visit(parent, cursor, progress, excluded),
            (parent, true) if cursor.is_named(self.table.config.row.last()) => {
                self.row(parent, cursor, progress, &excluded)
            }
            // The splitter is more lenient about namespaces than a prefixed step is.
            (_, true) => lose_row(cursor),
        }
    }

    /// Takes back all that the last record has given.
    pub fn take_back(&mut self) {
        self.rows.truncate(self.rows_before);
        if let Some(Member { group, index }) = self.first_opened.take() {
            self.truncate(group, index);
        }
    }

    /// Whether the element at which the paths have made `progress` is a row, or may hold one.
    fn leads_to_rows(&self, progress: &Progress) -> bool {
        progress.places().any(|place| place.path == self.table.place)
    }

    /// Reads the element that has just started, which is not inside a row.
    fn visit(
        &mut self,
        parent: Parent<'t>,
        cursor: &mut Cursor<'_>,
        mut progress: Progress,
        mut excluded: Exclusions<'_>,
    ) -> Result<(), Fault> {
        if self.is_row(&progress) {
            return self.row(parent, cursor, progress, &excluded);
        }
        let found = parent.node.and_then(|parent| around(parent, cursor));
        let (mut this, mut choices) = (Parent { node: None, ..parent }, Progress::default());
        if let Some((node, group)) = found {
            self.open(group);
            self.groups[group].last = None;
            this = Parent { node: Some(node), member: Some(Member { group, index: self.open_member(group) }) };
            choices = self.start_choices(node, &progress);
            self.attributes(node, cursor, &excluded, false)?;
            self.chosen_attributes(node, cursor, cursor, &choices, &excluded)?;
        }
        loop {
            match cursor.child()? {
                Token::Start(_) => {}
                Token::Text(_) => continue,
                Token::End => return found.map_or(Ok(()), |(_, group)| self.close_cells(group, cursor)),
            }
            let (inner, inner_excluded) = (progress.enter(&self.shared.paths, cursor), excluded.enter(cursor));
            if let Some(node) = this.node.filter(|node| !self.is_row(&inner) && around(node, cursor).is_none()) {
                self.beside_rows(node, cursor, &mut choices, inner_excluded.as_ref())?;
            }
            match inner_excluded.filter(|_| self.leads_to_rows(&inner)) {
                Some(inner_excluded) => self.visit(this, cursor, inner, inner_excluded)?,
                None => cursor.skip()?,
            }
        }
    }

    fn is_row(&self, progress: &Progress) -> bool {
        progress.ended().any(|path| path == self.table.place)
    }

    /// Reads the row that has just started.
    fn row(
        &mut self,
        parent: Parent<'t>,
        cursor: &mut Cursor<'_>,
        progress: Progress,
        excluded: &Exclusions<'_>,
    ) -> Result<(), Fault> {
        let (config, (_, namespace)) = (&self.table.config, cursor.expanded_name());
        let found = parent.node.and_then(|parent| find_row(&parent.children, cursor.name(), namespace));
        let Some((node, group)) = found.and_then(|node| Some((node, node.group?))) else {
            // No column is below this path. It is a row all the same, but nothing of it is read.
            if config.explode.is_empty() || config.keys.keep_empty {
                self.rows.push((self.ordinal, parent.member));
            }
            return lose_row(cursor);
        };
        let index = self.groups[group].members.len();
        self.progress_at_row = progress;
        self.prepare_track(node, cursor);
        self.element(node, cursor, excluded)?;
        if self.groups[group].members.len() > index {
            self.rows.push((self.ordinal, Some(Member { group, index })));
        }
        Ok(())
    }

    /// The element around the record at `span`, which is nearly always that of the record before.
    #[inline]
    fn parent_of(&mut self, span: &'t Span, cursor: &mut Cursor<'_>) -> Result<Parent<'t>, Fault> {
        if let Some((_, parent)) = self.last_parent.filter(|&(last, _)| ptr::eq(last, &*span.scope)) {
            return Ok(parent);
        }
        let parent = self.ancestors(&span.scope, cursor);
        // The ancestors outlast the record, and so are not taken back with it.
        self.first_opened = None;
        parent.inspect(|&parent| self.last_parent = Some((&span.scope, parent)))
    }

    /// Reads the elements around a record, unless an earlier record had them.
    fn ancestors(&mut self, scope: &'t Scope, cursor: &mut Cursor<'_>) -> Result<Parent<'t>, Fault> {
        let (mut parent, mut member) = (&self.table.tree.document, None);
        for scope in scope.elements().collect::<Vec<_>>().into_iter().rev() {
            let found = find(&parent.children, scope.name(), scope.own_namespace());
            let Some((node, group)) = found.and_then(|node| Some((node, node.group?))) else {
                return Ok(Parent { node: None, member });
            };
            let read = match self.groups[group].last.take() {
                Some((last, read)) if ptr::eq(last, scope) => read,
                _ => {
                    let index = self.groups[group].members.len();
                    self.ancestor(node, group, scope, cursor).inspect_err(|_| self.truncate(group, index))
                }
            };
            self.groups[group].last.insert((scope, read)).1.clone()?;
            (parent, member) = (node, Some(Member { group, index: self.open_member(group) }));
        }
        Ok(Parent { node: Some(parent), member })
    }

    fn ancestor(&mut self, node: &Node, group: usize, scope: &Scope, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        self.open(group);
        let mut excluded =
            Exclusions::at(&self.shared.paths, &self.table.excluded, &scope.progress).unwrap_or_default();
        let mut choices = self.start_choices(node, &scope.progress);
        cursor.around(scope, |cursor| {
            for (name, value) in scope.attributes() {
                let namespace = scope.attribute_namespace(name);
                if let Some(known) =
                    find(&node.attributes, name, namespace).filter(|_| !excluded.hide(name.local, namespace))
                {
                    self.attribute(known, cursor, name, &value)?;
                }
            }
            let names = || scope.attributes().map(|(name, _)| (name, scope.attribute_namespace(name)));
            self.absent_attributes(node, cursor, names)?;
            self.chosen_attributes(node, scope, cursor, &choices, &excluded)
        })?;
        self.chunk.read_kept(scope, cursor, |kept| {
            let excluded = excluded.enter(kept);
            self.beside_rows(node, kept, &mut choices, excluded.as_ref())
        })?;
        self.close_cells(group, cursor)
    }

    /// Reads the child of `parent` that has just started, which holds no rows. The cursor stays at its start.
    ///
    /// `choices` is the progress of the parent's. `excluded` is `None` if the child itself is.
    fn beside_rows(
        &mut self,
        parent: &Node,
        cursor: &mut Cursor<'_>,
        choices: &mut Progress,
        excluded: Option<&Exclusions<'_>>,
    ) -> Result<(), Fault> {
        let chosen = choices.enter(&parent.choice_paths, cursor);
        let Some(excluded) = excluded else { return Ok(()) };
        let found = find(&parent.children, cursor.name(), cursor.expanded_name().1);
        if let Some(node) = found.filter(|node| node.group.is_none() && node.is_used()) {
            cursor.aside(|cursor| self.element(node, cursor, excluded))?;
        }
        if chosen.is_empty() { Ok(()) } else { cursor.aside(|cursor| self.search(parent, cursor, chosen, excluded)) }
    }
}

/// The node and the group of the child of `parent` that has just started, if rows are known to stand in it.
fn around<'n>(parent: &'n Node, cursor: &Cursor<'_>) -> Option<(&'n Node, usize)> {
    let node = find(&parent.children, cursor.name(), cursor.expanded_name().1)?;
    Some((node, node.group?))
}

/// Counts the row that has just started as skipped. If it is a whole record, that is by its path from the root.
fn lose_row(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    if cursor.is_nested() {
        return cursor.lose_element();
    }
    let path = cursor.scope().path(cursor.name().local);
    if cursor.options().strict {
        return Err(Fault::new(path, Reason::Undeclared));
    }
    cursor.count_skipped(&path, 1);
    cursor.skip()
}
