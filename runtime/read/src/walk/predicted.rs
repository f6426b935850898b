//! The walker's fast lane, for elements that are just as the plan expects.
//!
//! It takes only values to which no rule applies: not empty, with nothing to trim or decode, valid
//! and exact. At anything else the general path takes the element over, so the lane decides nothing itself.

use std::{borrow::Cow, hint::cold_path};

use xsdgen_plan::{Field, Shape};

use super::{
    Element, Sink, Stage, Walker,
    lookup::{Expected, Lane, Type},
    marks::Marks,
};
use crate::{
    Fault, TextMode, scalar,
    xml::{Cursor, Named, Plain},
};

impl Walker {
    /// Reads the element inside whose start tag the cursor is, and says whether it is not null.
    #[inline(never)]
    pub(super) fn read_entered<S: Sink>(
        &self,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
    ) -> Result<bool, Fault> {
        match (cursor.entered_tag(), cursor.take_tag()) {
            (Some((tag, _)), _) => self.read_predicted(tag, cursor, element, sink),
            (None, name) => self.read_from(Stage::InTag(0), name, Marks::default(), cursor, element, sink),
        }
    }

    /// The same for the element that starts with `tag`. Most have no children, and are read within their parent's loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_predicted<'a, S: Sink>(
        &self,
        tag: Named<'a>,
        cursor: &mut Cursor<'a>,
        element: Element<'_>,
        sink: &mut S,
    ) -> Result<bool, Fault> {
        let (ty, mut marks) = (&self.types[element.id], Marks::default());
        let stage = match (attributes(ty, tag, cursor, sink, &mut marks), &ty.own_text) {
            (None, _) => Stage::InTag(marks.count_seen()),
            (Some((end, true)), None) => {
                cursor.move_to(end);
                Stage::Closed
            }
            (Some((content, false)), None) => {
                cursor.open_named(tag, false);
                cursor.move_to(content);
                // A copy, so that no other element's marks need a place in memory.
                let mut so_far = marks;
                let is_closed = self.predicted_children(ty, cursor, element.field.nillable, sink, &mut so_far)?;
                marks = so_far;
                if is_closed { Stage::Closed } else { Stage::Content }
            }
            (Some((content, empty)), Some(text)) => match cursor.text_and_end(content, tag) {
                Some((plain, end)) if !empty && text.bit != 0 && put(cursor, sink, text, plain) => {
                    marks.set(text.bit);
                    cursor.move_to(end);
                    Stage::Closed
                }
                _ => {
                    cursor.open_named(tag, empty);
                    cursor.move_to(content);
                    Stage::Content
                }
            },
        };
        if matches!(stage, Stage::Closed) && marks.is_complete(ty.required) {
            return Ok(true);
        }
        cold_path();
        self.read_from(stage, tag.extent(), marks, cursor, element, sink)
    }

    /// Reads children up to a surprise, and says whether it has come to the element's end instead.
    #[inline(never)]
    pub(super) fn predicted_children<S: Sink>(
        &self,
        ty: &Type,
        cursor: &mut Cursor<'_>,
        nillable: bool,
        sink: &mut S,
        marks: &mut Marks,
    ) -> Result<bool, Fault> {
        if !cursor.takes_children() {
            return Ok(false);
        }
        let mut next = &ty.children.expected[..];
        while let Some(tag) = cursor.tag_from(cursor.position()) {
            if tag.is_end() {
                let Some(end) = cursor.nested_tag().and_then(|name| tag.end_tag(name)) else { break };
                cursor.move_to(end);
                cursor.close_named();
                return Ok(true);
            }
            let Some(local) = cursor.local_name(tag) else { break };
            let Some(child) = ty.children.predict(&mut next, |name| name.names(local)) else { break };
            let Some(name) = cursor.named(tag, child.name.len()).filter(|_| !marks.has_seen(child.once)) else { break };
            let is_set = match child.lane {
                Lane::Struct(id) => {
                    let element = Element { id, field: &child.field, nullable: child.nullable | nillable };
                    let read = match sink.enter(child.index) {
                        Some(mut inner) => Some(self.read_predicted(name, cursor, element, &mut inner)?),
                        None => None,
                    };
                    match read {
                        Some(true) => true,
                        Some(false) => {
                            sink.take_back(child.index);
                            child.repeated
                        }
                        None if sink.wants(child.index) => {
                            cursor.enter_tag(name.extent());
                            sink.nested(child.index, self, cursor, element)? | child.repeated
                        }
                        None => pass_child(name, child, nillable, cursor, marks)?,
                    }
                }
                _ if !sink.wants(child.index) => pass_child(name, child, nillable, cursor, marks)?,
                _ => {
                    let Some(content) = name.content() else { break };
                    match cursor.text_and_end(content, name) {
                        Some((plain, end)) if put(cursor, sink, child, plain) => cursor.move_to(end),
                        _ => break,
                    }
                    true
                }
            };
            marks.see(child.bit, is_set);
            if let Some(order) = ty.order {
                cold_path();
                put_order(ty, sink, marks, order, child.index);
            }
            next = &next[usize::from(!child.repeated)..];
        }
        cold_path();
        Ok(false)
    }
}

/// Reads the attributes of `tag`. Unless it meets a surprise, it gives the tag's end and whether it closes itself.
#[cfg_attr(not(debug_assertions), inline(always))]
fn attributes<'a>(
    ty: &Type,
    tag: Named<'a>,
    cursor: &Cursor<'a>,
    sink: &mut impl Sink,
    marks: &mut Marks,
) -> Option<(usize, bool)> {
    let (mut sight, mut next) = (cursor.sight(tag.end())?, &ty.attributes.expected[..]);
    loop {
        if let Some(end) = sight.tag_end() {
            return Some(end);
        }
        let found = sight.attribute_name()?;
        let attribute =
            ty.attributes.predict(&mut next, |name| name.starts(found)).filter(|it| !marks.has_seen(it.bit))?;
        let (plain, after) = cursor.quoted(sight, attribute.name.len().wrapping_sub(1))?;
        (put(cursor, sink, attribute, plain) || (!sink.wants(attribute.index) && plain.is_trimmed())).then_some(())?;
        marks.set(attribute.bit);
        (sight, next) = (after, &next[1..]);
    }
}

/// Stores a value, and says whether it was one for the fast lane.
#[cfg_attr(not(debug_assertions), inline(always))]
fn put(cursor: &Cursor<'_>, sink: &mut impl Sink, expected: &Expected, plain: Plain<'_>) -> bool {
    let is_exact = || plain.len() > 0 && cursor.options().text == TextMode::Exact;
    let Expected { index, ref field, lane, .. } = *expected;
    plain.len() <= cursor.longest_plain
        && match lane {
            Lane::Text => (plain.is_trimmed() || is_exact()) && sink.put_plain(index, plain),
            Lane::Integer(most)
                if let Some(value) = plain.digits()
                    && value <= most
                    && sink.put_integer(index, value.into()) =>
            {
                true
            }
            _ => plain.is_trimmed() && put_parsed(field, sink, index, plain.as_str()),
        }
}

#[inline(never)]
pub(super) fn put_parsed(field: &Field, sink: &mut impl Sink, index: usize, text: &str) -> bool {
    let Shape::Scalar(scalar) = &field.shape else { return false };
    if !sink.wants(index) {
        return false;
    }
    if scalar.kind.is_text() && !scalar.list {
        return matches!(scalar.white_space.apply(text), Cow::Borrowed(_))
            .then(|| sink.put_text(index, text))
            .is_some();
    }
    let exact = || scalar::parse(scalar, text).ok().filter(|value| scalar::is_exact(scalar, text, value));
    scalar::integer(scalar.kind, text).is_some_and(|value| sink.put_integer(index, value))
        || exact().map(|value| sink.put(index, value)).is_some()
}

/// Reads all of a `child` that nobody asked for, and says whether it is sure not to be null.
#[inline(never)]
fn pass_child(
    tag: Named<'_>,
    child: &Expected,
    nillable: bool,
    cursor: &mut Cursor<'_>,
    marks: &mut Marks,
) -> Result<bool, Fault> {
    match tag.content() {
        Some(content) => {
            cursor.open_named(tag, false);
            cursor.move_to(content);
        }
        None => cursor.reread_tag(tag.extent())?,
    }
    pass_over(cursor, marks).map(|()| child.repeated | !(child.nullable | nillable))
}

/// Reads to the end of an element that nobody asked for.
#[inline(always)]
pub(super) fn pass_over(cursor: &mut Cursor<'_>, marks: &mut Marks) -> Result<(), Fault> {
    marks.passed_over = true;
    cursor.pass_over()
}

/// Adds the name of the field `child` to `#order`, which is the field `order`.
#[inline(always)]
pub(super) fn put_order(ty: &Type, sink: &mut impl Sink, marks: &mut Marks, order: usize, child: usize) {
    marks.has_other_value = true;
    if sink.wants(order) {
        sink.put_text(order, &ty.fields[child].name);
    }
}
