//! The walker's fast lane, for elements that are just as the plan expects.
//!
//! It takes only values to which no rule applies: not empty, with nothing to trim or decode, valid
//! and exact. At anything else the general path takes the element over, so the lane decides nothing itself.

use std::borrow::Cow;

use xsdgen_plan::Shape;

use super::{
    Element, Sink, Stage, Walker,
    lookup::{Expected, Lane, Type},
    marks::Marks,
};
use crate::{
    Fault, TextMode, scalar,
    xml::{Cursor, Extent, Plain, Spot},
};

impl Walker {
    /// Reads the element inside whose start tag the cursor is, and says whether it is not null.
    pub(super) fn read_predicted<S: Sink>(
        &self,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
    ) -> Result<bool, Fault> {
        let (ty, name, mut marks) = (&self.types[element.id], cursor.take_tag(), Marks::default());
        let stage = match (attributes(ty, cursor, sink, &mut marks), ty.text(None)) {
            (Err(read), _) => Stage::InTag(read),
            (Ok((end, true)), None) => {
                cursor.go_to(end);
                Stage::Closed
            }
            (Ok((content, false)), None) => {
                cursor.open_element(name, content, false);
                let is_closed = self.predicted_children(ty, cursor, element.field.nillable, sink, &mut marks)?;
                if is_closed { Stage::Closed } else { Stage::Content }
            }
            (Ok((content, empty)), Some(text)) => match content.text_and_end(name) {
                Some((end, plain)) if !empty && text.bit != 0 && put(ty, cursor, sink, text, plain) => {
                    marks.set(text.bit);
                    cursor.go_to(end);
                    Stage::Closed
                }
                _ => {
                    cursor.open_element(name, content, empty);
                    Stage::Content
                }
            },
        };
        if matches!(stage, Stage::Closed) && marks.is_complete(ty.required) {
            return Ok(true);
        }
        std::hint::cold_path();
        self.read_from(stage, name, marks, cursor, element, sink)
    }

    /// Reads children up to a surprise, and says whether it has come to the element's end instead.
    #[cfg_attr(not(debug_assertions), inline(always))]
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
        let mut next = 0;
        while let Some((tag, is_end)) = cursor.spot().next_tag() {
            if is_end {
                let Some(end) = tag.end_tag(cursor.innermost()).filter(|_| cursor.is_nested()) else { break };
                cursor.close_element(end);
                return Ok(true);
            }
            let Some((child, name, after_name)) = child(ty, tag, cursor.prefix, &mut next) else { break };
            if !child.repeated && marks.has_seen(child.bit) {
                break;
            }
            let is_set = if !sink.wants(child.index) {
                match after_name.tag_end() {
                    Some((content, empty)) => cursor.open_element(name, content, empty),
                    None => cursor.reread_tag(name)?,
                }
                pass_over(cursor, marks).map(|()| child.repeated | !(child.nullable | nillable))?
            } else if let Lane::Struct(id) = child.lane {
                cursor.enter_tag(name);
                let (field, nullable) = (&ty.fields[child.index], child.nullable | nillable);
                sink.nested(child.index, self, cursor, Element { id, field, nullable })? | child.repeated
            } else {
                let content = after_name.tag_end().filter(|&(_, empty)| !empty);
                match content.and_then(|(content, _)| content.text_and_end(name)) {
                    Some((end, plain)) if put(ty, cursor, sink, child, plain) => cursor.go_to(end),
                    _ => break,
                }
                true
            };
            marks.see(child.bit, is_set);
            if let Some(order) = ty.order {
                put_order(ty, sink, marks, order, child.index);
            }
            next += usize::from(!child.repeated);
        }
        std::hint::cold_path();
        Ok(false)
    }
}

/// Reads the attributes of the start tag, and gives its end and whether it closes itself. After a
/// surprise, it gives the number of attributes that it has read.
#[cfg_attr(not(debug_assertions), inline(always))]
fn attributes<'a>(
    ty: &Type,
    cursor: &Cursor<'a>,
    sink: &mut impl Sink,
    marks: &mut Marks,
) -> Result<(Spot<'a>, bool), usize> {
    let (mut spot, mut next) = (cursor.spot(), 0);
    loop {
        if let Some(end) = spot.tag_end() {
            return Ok(end);
        }
        let found = spot.probe().and_then(|probe| ty.attributes.predict(&mut next, |name| probe.starts_with(name)));
        let Some(attribute) = found.filter(|attribute| !marks.has_seen(attribute.bit)) else { break };
        match spot.after(attribute.name.len()).quoted() {
            Some((end, plain)) if put(ty, cursor, sink, attribute, plain) => spot = end,
            Some((end, plain)) if !sink.wants(attribute.index) && plain.is_trimmed() => spot = end,
            _ => break,
        }
        marks.set(attribute.bit);
        next += 1;
    }
    std::hint::cold_path();
    Err(marks.count_seen())
}

/// The child whose start tag is at `tag`: its field, its name, and the end of that name.
#[inline(always)]
fn child<'t, 'a>(
    ty: &'t Type,
    tag: Spot<'a>,
    prefix: Extent,
    next: &mut usize,
) -> Option<(&'t Expected, Extent, Spot<'a>)> {
    let local = tag.local_name(prefix)?;
    let probe = local.probe()?;
    let child = ty.children.predict(next, |name| probe.is_tag(name))?;
    let end = local.after(child.name.len());
    Some((child, tag.name_up_to(end), end))
}

/// Stores a value, and says whether it was one for the fast lane.
#[cfg_attr(not(debug_assertions), inline(always))]
fn put(ty: &Type, cursor: &Cursor<'_>, sink: &mut impl Sink, field: &Expected, plain: Plain<'_>) -> bool {
    let is_exact = || plain.len() > 0 && cursor.options().text == TextMode::Exact;
    plain.len() <= cursor.longest_plain
        && match field.lane {
            Lane::Text => (plain.is_trimmed() || is_exact()) && sink.put_plain(field.index, plain),
            _ => plain.is_trimmed() && put_parsed(ty, sink, field.index, plain),
        }
}

#[inline(never)]
pub(super) fn put_parsed(ty: &Type, sink: &mut impl Sink, index: usize, plain: Plain<'_>) -> bool {
    let Shape::Scalar(scalar) = &ty.fields[index].shape else { return false };
    let text = plain.as_str();
    if scalar.kind.is_text() && !scalar.list {
        return matches!(scalar.white_space.apply(text), Cow::Borrowed(_)) && sink.put_plain(index, plain);
    }
    let exact = || scalar::parse(scalar, text).ok().filter(|value| scalar::is_exact(scalar, text, value));
    scalar::integer(scalar.kind, text).is_some_and(|value| sink.put_integer(index, value))
        || (sink.wants(index) && exact().map(|value| sink.put(index, value)).is_some())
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
