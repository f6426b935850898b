//! The walker's fast lane, for elements that are just as the plan expects.
//!
//! It takes only values to which no rule applies: not empty, with nothing to trim or decode, valid
//! and exact, and children only in the order and the namespace that they come back in. At anything else the general path takes the element over, so the lane decides nothing itself.

use std::hint::cold_path;

use xsdgen_plan::Field;

use super::lookup::{Expected, Lane, Type};
use super::marks::Marks;
use super::store::put;
use super::{Child, Element, Sink, Stage, Walker};
use crate::Fault;
use crate::xml::{Cursor, Extent, StartTag, is_trimmed};

impl Walker {
    /// Reads the element inside whose start tag the cursor is, and says whether it is not null.
    #[inline(never)]
    pub(super) fn read_entered<S: Sink>(
        &self,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
    ) -> Result<bool, Fault> {
        let (entered, name) = (cursor.entered_tag(), cursor.take_tag());
        let unfinished = match entered {
            Some((tag, _)) => self.read_predicted(tag, cursor, &self.types[element.id], element.field, sink)?,
            None => Some((Stage::InTag(0), Marks::default())),
        };
        unfinished.map_or(Ok(true), |(stage, marks)| self.read_from(stage, name, marks, cursor, element, sink))
    }

    /// Reads the element that starts with `tag`. Unless that is then over and not null, it gives how far it has come.
    ///
    /// Most have no children, and are read within their parent's loop.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_predicted<'a, S: Sink>(
        &self,
        tag: StartTag<'a>,
        cursor: &mut Cursor<'a>,
        ty: &Type,
        field: &Field,
        sink: &mut S,
    ) -> Result<Option<(Stage, Marks)>, Fault> {
        let mut found = 0;
        let Some((content, empty)) = attributes(ty, tag, cursor, sink, &mut found) else {
            cold_path();
            return Ok(Some((Stage::InTag(found.count_ones() as usize), Marks::of(found))));
        };
        let marks = match &ty.own_text {
            None if empty => {
                cursor.move_to(content);
                Marks::of(found)
            }
            None => {
                cursor.open_named(tag.extent(), false);
                cursor.move_to(content);
                let mut marks = Marks::of(found);
                if !self.predicted_children(ty, cursor, field, sink, &mut marks)? {
                    cold_path();
                    return Ok(Some((Stage::Content, marks)));
                }
                marks
            }
            Some(text) => match cursor.text_and_end(content, tag) {
                Some((plain, end)) if !empty && text.bit != 0 && put(cursor, sink, text, plain) => {
                    cursor.move_to(end);
                    Marks::of(found | text.bit)
                }
                _ => {
                    cold_path();
                    cursor.open_named(tag.extent(), empty);
                    cursor.move_to(content);
                    return Ok(Some((Stage::Content, Marks::of(found))));
                }
            },
        };
        if marks.is_complete(ty.required) {
            return Ok(None);
        }
        cold_path();
        Ok(Some((Stage::Closed, marks)))
    }

    /// Reads children up to a surprise, and says whether it has come to the end of their `parent` instead.
    #[inline(never)]
    pub(super) fn predicted_children<S: Sink>(
        &self,
        ty: &Type,
        cursor: &mut Cursor<'_>,
        parent: &Field,
        sink: &mut S,
        marks: &mut Marks,
    ) -> Result<bool, Fault> {
        if !cursor.takes_children() {
            return Ok(false);
        }
        let mut next = 0;
        while let Some(tag) = cursor.tag_from(cursor.position()) {
            if tag.is_end() {
                if !marks.has_seen(ty.child_bits) && tag.at() != cursor.position() {
                    break;
                }
                let Some(end) = cursor.nested_tag().and_then(|name| tag.end_tag(name)) else { break };
                cursor.move_to(end);
                cursor.close_named();
                return Ok(true);
            }
            let Some(local) = cursor.local_name(tag) else { break };
            let Some(child) = ty.children.predict(next, |name| name.names(local)) else { break };
            let fits = !marks.has_seen(child.once) & (child.namespace == cursor.prefix_namespace);
            let Some(name) = cursor.named(tag, child.name.len()).filter(|_| fits) else { break };
            let is_set = match child.lane {
                Lane::Struct(_) => self.struct_child(name, child, parent, cursor, sink)?,
                _ if !sink.wants(child.index) => None,
                _ => {
                    let Some(content) = name.content() else { break };
                    match cursor.text_and_end(content, name) {
                        Some((plain, end)) if put(cursor, sink, child, plain) => cursor.move_to(end),
                        _ => break,
                    }
                    Some(true)
                }
            };
            match is_set {
                Some(is_set) => marks.see(child.bit, is_set),
                None => self.other_child(name, child, parent, cursor, sink, marks)?,
            }
            if ty.order.is_some() {
                cold_path();
                put_order(ty, sink, marks, child.index);
            }
            next = child.next;
        }
        cold_path();
        Ok(false)
    }

    /// Reads a `child` that is a struct, if the sink can enter that, and then says whether its field is not null.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn struct_child<'a>(
        &self,
        tag: StartTag<'a>,
        child: &Expected,
        parent: &Field,
        cursor: &mut Cursor<'a>,
        sink: &mut impl Sink,
    ) -> Result<Option<bool>, Fault> {
        let Lane::Struct(id) = child.lane else { return Ok(None) };
        let Some(mut inner) = sink.enter(child.index) else { return Ok(None) };
        if inner.by_track(Child { walker: self, cursor, expected: child, at: tag.start() }) {
            return Ok(Some(true));
        }
        let Some((stage, marks)) = self.read_predicted(tag, cursor, &self.types[id], &child.field, &mut inner)? else {
            return Ok(Some(true));
        };
        let is_set = self.read_from(stage, tag.extent(), marks, cursor, child.element(parent), &mut inner)?;
        drop(inner);
        if !is_set {
            sink.take_back(child.index);
        }
        Ok(Some(is_set | child.repeated))
    }

    /// Reads all of a `child` that nobody asked for, or of a struct that the sink reads by itself.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn other_child<S: Sink>(
        &self,
        tag: StartTag<'_>,
        child: &Expected,
        parent: &Field,
        cursor: &mut Cursor<'_>,
        sink: &mut S,
        marks: &mut Marks,
    ) -> Result<(), Fault> {
        let element = child.element(parent);
        let is_set = if sink.wants(child.index) {
            cursor.enter_tag(tag.extent());
            sink.nested(child.index, self, cursor, element)?
        } else {
            pass_child(tag.extent(), tag.content(), cursor, marks).map(|()| !element.nullable)?
        };
        marks.see(child.bit, is_set | child.repeated);
        Ok(())
    }
}

/// Reads the attributes of `tag`, and adds their bits to `found`. Unless it meets a surprise, it gives the tag's end and
/// whether it closes itself.
#[cfg_attr(not(debug_assertions), inline(always))]
fn attributes<'a>(
    ty: &Type,
    tag: StartTag<'a>,
    cursor: &Cursor<'a>,
    sink: &mut impl Sink,
    found: &mut u64,
) -> Option<(usize, bool)> {
    let (mut sight, mut next) = (cursor.lookahead(tag.end())?, 0);
    loop {
        if let Some(end) = sight.tag_end() {
            return (!ty.lacks_default(cursor, *found)).then_some(end);
        }
        let name = sight.attribute_name()?;
        let attribute = ty.attributes.predict(next, |it| it.starts(name)).filter(|it| *found & it.bit == 0)?;
        let (plain, after) = cursor.quoted(sight, attribute.name.len().wrapping_sub(1))?;
        let is_trimmed = || cursor.text_at(plain.extent()).is_some_and(|text| is_trimmed(text.as_bytes()));
        (put(cursor, sink, attribute, plain) || (!sink.wants(attribute.index) && is_trimmed())).then_some(())?;
        *found |= attribute.bit;
        (sight, next) = (after, attribute.next);
    }
}

/// Reads all of the element `name`, which nobody asked for. If its tag has no more than that, its `content` is known.
#[inline(never)]
fn pass_child(name: Extent, content: Option<usize>, cursor: &mut Cursor<'_>, marks: &mut Marks) -> Result<(), Fault> {
    match content {
        Some(content) => {
            cursor.open_named(name, false);
            cursor.move_to(content);
        }
        None => cursor.reread_tag(name)?,
    }
    pass_over(cursor, marks)
}

/// Reads to the end of an element that nobody asked for.
#[inline(always)]
pub(super) fn pass_over(cursor: &mut Cursor<'_>, marks: &mut Marks) -> Result<(), Fault> {
    marks.passed_over = true;
    cursor.pass_over()
}

/// Adds the name of the field `child` to `#order`, if the struct has that.
#[inline(never)]
pub(super) fn put_order(ty: &Type, sink: &mut impl Sink, marks: &mut Marks, child: usize) {
    let Some(order) = ty.order else { return };
    marks.has_other_value = true;
    if sink.wants(order) {
        sink.put_text(order, &ty.fields[child].name);
    }
}
