//! Reads a record by its plan. Every rule about values is here, once.
//!
//! Trimming, nil, defaults, required fields and content that has no place are decided by the
//! [`Walker`], which hands each value to a [`Sink`]: Arrow columns, or a dynamic [`Record`].
//!
//! It recurses once for each level. A debug build gives every inlined function stack space of its
//! own, so the large ones are inlined only without debug assertions.

mod attributes;
mod children;
mod lookup;
mod predicted;
mod sink;
pub(crate) mod text;

use std::sync::Arc;

use xsdgen_plan::{Field, Plan, Shape, Source, Struct};

use self::{
    lookup::{Seen, Type},
    text::nil_content,
};
pub use self::{sink::Sink, text::admit};
use crate::{
    Fault, Reason, Record,
    xml::{Cursor, QName},
};

/// A plan's structs, ready to read by.
#[derive(Debug)]
pub struct Walker {
    types: Vec<Type>,
}

/// An element that is about to be read as a struct.
#[derive(Clone, Copy)]
pub struct Element<'p> {
    /// The place of its struct in the plan.
    pub id: usize,
    /// Its declaration.
    pub field: &'p Field,
    /// Whether it is null when it has no value.
    pub nullable: bool,
}

impl<'p> Element<'p> {
    /// The record that `field` declares.
    pub fn record(field: &'p Field) -> Self {
        let id = if let Shape::Struct(id) = field.shape { id } else { 0 };
        Self { id, field, nullable: false }
    }
}

impl Walker {
    /// Prepares to read by `plan`.
    pub fn new(plan: &Plan) -> Self {
        Self { types: plan.structs.iter().map(|owner| Type::new(plan, owner)).collect() }
    }

    /// Reads the element that has just started, which `field` declares as a struct.
    pub fn record(&self, cursor: &mut Cursor<'_>, field: &Field) -> Result<Record, Fault> {
        self.dynamic(cursor, Element::record(field)).map(|(record, _)| record)
    }

    /// Reads an element as a [`Record`], and says whether that is not null.
    pub(crate) fn dynamic(&self, cursor: &mut Cursor<'_>, element: Element<'_>) -> Result<(Record, bool), Fault> {
        let mut record = Record::empty(self.owner(element));
        let is_set = self.read(cursor, element, &mut record)?;
        Ok((record, is_set))
    }

    pub(crate) fn owner(&self, element: Element<'_>) -> &Arc<Struct> {
        &self.types[element.id].owner
    }

    /// Reads the element that has just started into `sink`, and says whether it is not null.
    #[inline(always)]
    pub fn read<S: Sink>(&self, cursor: &mut Cursor<'_>, element: Element<'_>, sink: &mut S) -> Result<bool, Fault> {
        match cursor.take_xsi_type() {
            None => self.read_as(cursor, element, sink, None),
            Some(name) => self.read_as(cursor, element, sink, Some(QName::new(&name).local)),
        }
    }

    fn read_as<S: Sink>(
        &self,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
        xsi_type: Option<&str>,
    ) -> Result<bool, Fault> {
        let ty = &self.types[element.id];
        let (name, start) = (cursor.innermost(), cursor.tag_start);
        let mut reading = Reading {
            walker: self,
            ty,
            fields: &ty.owner.fields,
            xsi_type,
            nillable: element.field.nillable,
            sink,
            seen: Seen::default(),
            is_set: false,
            passed_over: false,
            required: 0,
        };
        reading.content(cursor, element.field)?;
        if !reading.is_set && element.nullable && !(reading.passed_over && self.has_value(cursor, start, element)) {
            return Ok(false);
        }
        if reading.required < ty.required && !reading.nillable {
            reading.check_required(cursor, cursor.name_at(name).local)?;
        }
        Ok(true)
    }

    /// Whether the element that began at `start` has a value in a field that was passed over. So a
    /// struct is null in the same rows, whichever of its fields are selected.
    #[inline(never)]
    fn has_value(&self, cursor: &Cursor<'_>, start: usize, element: Element<'_>) -> bool {
        cursor.revisit(start).and_then(|mut again| self.dynamic(&mut again, element)).map_or(true, |(_, is_set)| is_set)
    }
}

/// One element, while it is read.
struct Reading<'r, S> {
    walker: &'r Walker,
    ty: &'r Type,
    fields: &'r [Field],
    xsi_type: Option<&'r str>,
    /// Whether all of the fields are nullable.
    nillable: bool,
    sink: &'r mut S,
    /// The fields that have occurred, null or not.
    seen: Seen,
    /// Whether any field is known not to be null.
    is_set: bool,
    /// Whether any content went unread.
    passed_over: bool,
    /// How many required fields are not null.
    required: usize,
}

impl<S: Sink> Reading<'_, S> {
    #[inline(always)]
    fn content(&mut self, cursor: &mut Cursor<'_>, declaration: &Field) -> Result<(), Fault> {
        if let (Some(name), Some(index)) = (self.xsi_type, self.ty.xsi_type) {
            self.put_special(index, name);
        }
        if !cursor.is_in_tag() {
            self.attributes(cursor, 0)?;
        } else if let Err(read) = self.predicted_attributes(cursor) {
            cursor.reread_tag()?;
            self.attributes(cursor, read)?;
        }
        if cursor.is_nil() {
            return nil_content(cursor);
        }
        match self.ty.text(self.xsi_type) {
            Some(text) => self.own_text(cursor, text, declaration),
            None => self.children(cursor),
        }
    }

    #[inline(always)]
    fn pass_over(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        self.passed_over = true;
        cursor.pass_over()
    }

    #[inline(always)]
    fn mark_null(&mut self, index: usize) {
        if self.fields[index].required {
            self.seen.mark_null(index);
        }
    }

    fn put_special(&mut self, index: usize, text: &str) {
        self.is_set = true;
        if self.sink.wants(index) {
            self.sink.put_text(index, text);
        }
    }

    /// A wildcard's field, unless it belongs to other subtypes.
    fn special(&self, index: Option<usize>) -> Option<usize> {
        index.filter(|&index| self.fields[index].applies_to(self.xsi_type))
    }

    #[inline(always)]
    fn count(&mut self, field: &Field) {
        self.is_set = true;
        self.required += usize::from(field.required);
    }

    #[inline(never)]
    fn check_required(&self, cursor: &Cursor<'_>, element: &str) -> Result<(), Fault> {
        let is_missing =
            |&(index, field): &(usize, &Field)| field.required && self.sink.wants(index) && !self.seen.is_set(index);
        let Some((_, field)) = self.fields.iter().enumerate().find(is_missing) else { return Ok(()) };
        let marker = if field.source == Source::Attribute { "@" } else { "" };
        Err(cursor.fault(&format!("{element}/{marker}{}", field.xml.local), Reason::Missing))
    }
}
