//! Reads the commonest rows by a track, as a nested table does: those with only attributes and single values.
//!
//! A row with anything else is a surprise to the track, and is read by the nodes of the table.

use std::ptr;

use xsdgen_plan::{Field, Name, Plan, Scalar, Shape, Struct, Target};
use xsdgen_read::walk::{Element, RecordTrack, Sink, Tree, Turn, Walker};
use xsdgen_read::xml::{Cursor, QName, Scope, ShortValue, Span};
use xsdgen_read::{Decimal, Fault, Value};

use super::Reader;
use crate::cell::Cell;
use crate::config::Repeat;
use crate::rows::Member;
use crate::tree::{Column, Node, Take, find};

/// The track of the rows that have one name and one element around them.
pub(super) struct RowTrack<'t> {
    scope: &'t Scope,
    /// How their start tags begin.
    opening: String,
    group: usize,
    walker: Walker,
    track: RecordTrack,
    /// The column of each of the walker's fields.
    columns: Vec<usize>,
}

impl<'t> RowTrack<'t> {
    /// The track for rows like the record that has just started, whose node is `row`.
    fn new(row: &Node, all: &[Column], scope: &'t Scope, cursor: &Cursor<'_>) -> Option<Self> {
        let name = cursor.name();
        let namespace = scope.namespace(name.prefix()).unwrap_or_default();
        let is_plain = row.columns.is_empty() && row.choices.is_empty() && namespace == cursor.record_namespace();
        let group = row.group.filter(|_| is_plain && (!namespace.is_empty() || !name.is_prefixed()))?;
        let attributes = single_values(&row.attributes, "", all)
            .map(|(place, name, scalar)| (place, Field::attribute("", name, scalar)));
        let children = single_values(if row.descends { &row.children } else { &[] }, namespace, all)
            .map(|(place, name, scalar)| (place, Field::child("", name, Shape::Scalar(scalar))));
        let mut fields: Vec<_> = attributes.chain(children).collect();
        // The columns are in the order of the document, which is the only one that a track takes children in.
        fields.sort_by_key(|&(place, _)| place);
        let (columns, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let (mut plan, mut owner) = (Plan::new(Target::Tag, &[], &[]), Struct::new("", &[]));
        owner.fields = fields.into();
        plan.structs = vec![owner].into();
        let walker = Walker::new(&plan);
        let track = RecordTrack::new(&walker, &Field::child("", Name::owned("", name.local), Shape::Struct(0)));
        Some(Self { scope, opening: format!("<{name}"), group, walker, track, columns })
    }
}

/// Each of `nodes` that only gives one value to one column: the place of that column in `all`, a name, and a type.
fn single_values(nodes: &[Node], namespace: &str, all: &[Column]) -> impl Iterator<Item = (usize, Name, Scalar)> {
    nodes.iter().filter_map(move |node| {
        let &[place] = &node.columns[..] else { return None };
        let Column { take: Take::Text { scalar, .. }, repeat: None | Some(Repeat::First), .. } = &all[place] else {
            return None;
        };
        let is_leaf = !node.descends && node.group.is_none() && node.choices.is_empty() && node.attributes.is_empty();
        let has_its_name = find(nodes, QName::new(&node.local), namespace).is_some_and(|found| ptr::eq(found, node));
        (is_leaf && has_its_name && !scalar.list).then(|| (place, Name::owned("", &node.local), scalar.clone()))
    })
}

impl<'t> Reader<'t> {
    /// Prepares a track for the records that are like the one that has just started, if the chunk has none so far.
    pub(super) fn prepare_track(&mut self, row: &Node, cursor: &Cursor<'_>) {
        if let (None, Some((scope, _))) = (&self.track, self.last_parent)
            && self.shared.paths.is_empty()
            && !cursor.options().fill_defaults
        {
            self.track = Some(RowTrack::new(row, &self.table.tree.columns, scope, cursor));
        }
    }

    /// Reads the record that `cursor` is still before, if the track can, and then gives the outcome.
    #[inline]
    pub fn by_track(&mut self, span: &Span, cursor: &mut Cursor<'_>) -> Option<Result<(), Fault>> {
        let RowTrack { opening, group, walker, track, columns, scope: known } = self.track.as_mut()?.as_mut()?;
        let (group, row) = (*group, self.groups[*group].members.len());
        // The members around the rows are those of the last record, so that must have had the same scope.
        let is_in = |scope: &Scope| ptr::eq(scope, &*span.scope);
        let is_alike = is_in(known)
            && self.last_parent.is_some_and(|(last, _)| is_in(last))
            && cursor.source().strip_prefix(&**opening).is_some_and(|rest| rest.starts_with([' ', '>']));
        (is_alike && track.read(walker, cursor, &mut Row { cells: &mut self.cells, columns, row })).then_some(())?;
        (self.ordinal, self.rows_before, self.first_opened) = (span.ordinal, self.rows.len(), None);
        self.open(group);
        self.groups[group].members.bytes[row as usize] = cursor.source().len();
        Some(self.close(group, cursor).map(|()| {
            let is_kept = self.groups[group].members.len() > row;
            self.rows.extend(is_kept.then_some((self.ordinal, Some(Member { group, index: row }))));
        }))
    }
}

/// One member of the rows' group, while a track fills it.
struct Row<'r, 't> {
    cells: &'r mut [Cell<'t>],
    columns: &'r [usize],
    row: u32,
}

impl Tree for Row<'_, '_> {
    #[inline(always)]
    fn inner(&mut self, _: &[Turn]) -> Option<impl Sink> {
        Some(Row { cells: self.cells, ..*self })
    }

    fn clear(&mut self) {
        self.columns.iter().for_each(|&column| self.cells[column].truncate(self.row));
    }
}

impl Sink for Row<'_, '_> {
    fn wants(&self, _: usize) -> bool {
        true
    }

    #[inline]
    fn put(&mut self, index: usize, value: Value) {
        self.cells[self.columns[index]].values.push(self.row, &value);
    }

    #[inline]
    fn put_text(&mut self, index: usize, text: &str) {
        self.cells[self.columns[index]].values.push_text(self.row, text);
    }

    #[inline(always)]
    fn put_short(&mut self, index: usize, text: ShortValue<'_>) -> bool {
        self.cells[self.columns[index]].values.push_short(self.row, text)
    }

    #[inline(always)]
    fn put_integer(&mut self, index: usize, value: i128) -> bool {
        self.cells[self.columns[index]].values.push_integer(self.row, value)
    }

    #[inline(always)]
    fn put_decimal(&mut self, index: usize, value: Decimal) {
        self.put_integer(index, value.units);
    }

    fn nested(&mut self, _: usize, _: &Walker, _: &mut Cursor<'_>, _: Element<'_>) -> Result<bool, Fault> {
        unreachable!("the track of a flat table has no struct below its record")
    }
}
