//! Reads a record by its plan.
//!
//! The [`Walker`] finds the field of each attribute and child, has [`leaf`] read its value, and hands
//! that to a [`Sink`]: Arrow columns, or a dynamic [`Record`].
//!
//! It recurses once for each level. A debug build gives every inlined function stack space of its
//! own, so the large ones are inlined only without debug assertions.

mod added;
mod attributes;
mod children;
mod lookup;
mod marks;
mod namespaces;
mod predicted;
mod sink;
mod steps;
mod store;
mod text;
mod track;

use std::sync::Arc;

use xsdgen_plan::{Field, Plan, Struct};

use self::lookup::Type;
use self::marks::{AllMarks, Marks};
use self::namespaces::NamespaceNumbers;
pub(crate) use self::steps::{Declared, Guide, NOTHING, Steps, Upcoming};
pub use self::{
    sink::{Child, Sink},
    track::{RecordTrack, Track, Tree, Turn},
};
use crate::alternative::choose_type;
use crate::xml::{Cursor, Extent, QName};
use crate::{Fault, Record, leaf};

/// A plan's structs, ready to read by.
#[derive(Debug)]
pub struct Walker {
    types: Vec<Type>,
    namespaces: NamespaceNumbers,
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
        Self { id: field.struct_id().unwrap_or(0), field, nullable: false }
    }
}

impl Walker {
    /// Prepares to read by `plan`.
    pub fn new(plan: &Plan) -> Self {
        let namespaces = NamespaceNumbers::new(plan);
        Self { types: plan.structs.iter().map(|owner| Type::new(plan, owner, &namespaces)).collect(), namespaces }
    }

    /// Reads the element that has just started, which `field` declares as a struct.
    pub fn record(&self, cursor: &mut Cursor<'_>, field: &Field) -> Result<Record, Fault> {
        self.dynamic(cursor, Element::record(field)).map(|(record, _)| record)
    }

    /// Reads an element as a [`Record`], and says whether that is not null.
    #[doc(hidden)]
    pub fn dynamic(&self, cursor: &mut Cursor<'_>, element: Element<'_>) -> Result<(Record, bool), Fault> {
        let mut record = Record::empty(self.owner(element));
        let is_set = self.read(cursor, element, &mut record)?;
        Ok((record, is_set))
    }

    /// The struct that an element is read as.
    #[doc(hidden)]
    #[inline]
    pub fn owner(&self, element: Element<'_>) -> &Arc<Struct> {
        &self.types[element.id].owner
    }

    /// Reads the element that has just started into `sink`, and says whether it is not null.
    #[inline(always)]
    pub fn read<S: Sink>(&self, cursor: &mut Cursor<'_>, element: Element<'_>, sink: &mut S) -> Result<bool, Fault> {
        if cursor.is_in_tag() {
            return self.read_entered(cursor, element, sink);
        }
        self.read_from(Stage::Started, cursor.innermost(), Marks::default(), cursor, element, sink)
    }

    /// Reads the element `name` from `stage` on, by the general path. It has `marks` so far.
    #[inline(never)]
    fn read_from<S: Sink>(
        &self,
        stage: Stage,
        name: Extent,
        marks: Marks,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
    ) -> Result<bool, Fault> {
        let read = match stage {
            Stage::Started => Some(0),
            Stage::InTag(read) => cursor.reread_tag(name).map(|()| Some(read))?,
            Stage::Content | Stage::Closed => None,
        };
        if read.is_some() {
            self.namespaces.check(cursor, element.field);
        }
        if read.is_some() && !element.field.alternatives.is_empty() {
            cursor.doubt();
            choose_type(cursor, &element.field.alternatives);
        }
        let (ty, xsi_type) = (&self.types[element.id], read.and_then(|_| cursor.take_xsi_type()));
        let mut reading = Reading {
            walker: self,
            ty,
            fields: &ty.fields,
            xsi_type: xsi_type.as_deref().map(|name| QName::new(name).local),
            field: element.field,
            sink,
            marks: AllMarks { near: marks, far: Default::default() },
        };
        if let Some(read) = read {
            reading.attributes(cursor, read)?;
        }
        let is_nil = read.is_some() && leaf::passes_nil(cursor)?;
        match (stage, ty.text(reading.xsi_type)) {
            (Stage::Closed, _) => {}
            _ if is_nil => {}
            (_, Some(text)) => reading.own_text(cursor, text.index, element)?,
            (_, None) => reading.children(cursor)?,
        }

        let marks = reading.marks.near;
        // Whether a struct without a value is kept depends on the options, and on the layout.
        if !marks.has_value() {
            cursor.doubt_ended(name);
        }
        if !marks.has_value()
            && element.nullable
            && !(marks.passed_over && self.has_value(cursor, name, element))
            && (is_nil || !leaf::keeps_empty_struct(cursor, cursor.name_at(name), element.field, ty.required != 0))
        {
            return Ok(false);
        }
        if !marks.is_complete(ty.required) && !element.field.nillable {
            reading.check_required(cursor, cursor.name_at(name))?;
        }
        Ok(true)
    }

    /// Whether the element `name`, which has just ended, has a value in a field that was passed over. So a
    /// struct is null in the same rows, whichever of its fields are selected.
    #[inline(never)]
    fn has_value(&self, cursor: &Cursor<'_>, name: Extent, element: Element<'_>) -> bool {
        cursor.revisit(name).and_then(|mut again| self.dynamic(&mut again, element)).map_or(true, |(_, is_set)| is_set)
    }
}

/// How far an element has been read.
#[derive(Clone, Copy)]
enum Stage {
    /// The cursor has read its start tag.
    Started,
    /// The fast lane has stored this many of its attributes, and gone no further.
    InTag(usize),
    /// Its attributes are stored, and perhaps some of its children.
    Content,
    /// All of it is stored.
    Closed,
}

/// One element, while the general path reads it.
struct Reading<'r, S> {
    walker: &'r Walker,
    ty: &'r Type,
    fields: &'r [Field],
    xsi_type: Option<&'r str>,
    /// Its declaration. If that is nillable, all of the fields are nullable.
    field: &'r Field,
    sink: &'r mut S,
    marks: AllMarks,
}

impl<S: Sink> Reading<'_, S> {
    /// A wildcard's field, unless it belongs to other subtypes.
    fn special(&self, index: Option<usize>) -> Option<usize> {
        index.filter(|&index| self.fields[index].applies_to(self.xsi_type))
    }

    #[inline(never)]
    fn check_required(&self, cursor: &Cursor<'_>, element: QName<'_>) -> Result<(), Fault> {
        let is_missing =
            |&(index, field): &(usize, &Field)| field.required && self.sink.wants(index) && !self.marks.is_set(index);
        let mut missing = self.fields.iter().enumerate().filter(is_missing);
        missing.try_for_each(|(_, field)| cursor.tolerate(leaf::missing(cursor, element, field)))
    }
}
