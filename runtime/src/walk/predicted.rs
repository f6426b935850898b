//! The walker's fast lane, for an attribute or a child that is just as the plan expects.
//!
//! It takes only values to which no rule applies: not empty, with nothing to trim or decode, and
//! valid. It leaves anything else untouched for the general path, so it decides nothing itself.

use xsdgen_plan::Shape;

use super::{
    Element, Reading, Sink,
    lookup::{Expected, Lane},
};
use crate::{
    Fault, TextMode, scalar,
    xml::{Ahead, Cursor, Plain},
};

impl<S: Sink> Reading<'_, S> {
    /// Reads attributes out of the start tag. After a surprise, it gives the number that it has read.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn predicted_attributes(&mut self, cursor: &mut Cursor<'_>) -> Result<(), usize> {
        let (mut read, mut next) = (0, 0);
        loop {
            let found = match cursor.attribute_ahead() {
                Ahead::End => return Ok(()),
                Ahead::Name(probe) => self.ty.attributes.predict(probe, &mut next),
                Ahead::Surprise => None,
            };
            let (expected, name_end) = found.filter(|(it, _)| !self.seen.has(it)).ok_or(read)?;
            let (plain, end) = cursor.value(name_end).ok_or(read)?;
            if !self.put_plain(cursor, expected, plain) {
                return Err(read);
            }
            cursor.pass(end);
            self.note(expected);
            (read, next) = (read + 1, next + 1);
        }
    }

    /// Reads children up to a surprise, and says whether it has come to the element's end instead.
    #[inline(always)]
    pub(super) fn predicted_children(&mut self, cursor: &mut Cursor<'_>, next: &mut usize) -> Result<bool, Fault> {
        loop {
            let found = match cursor.child_ahead() {
                Ahead::End => return Ok(true),
                Ahead::Name(probe) => self.ty.children.predict(probe, next),
                Ahead::Surprise => None,
            };
            let Some((expected, name_end)) = found.filter(|(it, _)| it.repeated || !self.seen.has(it)) else {
                return Ok(false);
            };
            let Expected { index, repeated, required, .. } = *expected;
            if let Lane::Struct(id) = expected.lane {
                if !self.sink.wants(index) || !cursor.enter_tag(name_end) {
                    return Ok(false);
                }
                let element =
                    Element { id, field: &self.fields[index], nullable: self.is_nullable(repeated, required) };
                if self.sink.nested(index, self.walker, cursor, element)? || repeated {
                    self.note(expected);
                } else {
                    self.seen.add(expected);
                    self.mark_null(index);
                }
            } else {
                match cursor.simple_child(name_end) {
                    Some((plain, end)) if self.put_plain(cursor, expected, plain) => cursor.pass(end),
                    _ => return Ok(false),
                }
                self.note(expected);
            }
            self.put_order(index);
            *next += usize::from(!repeated);
        }
    }

    /// Stores a value, and says whether it was one for the fast lane.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn put_plain(&mut self, cursor: &Cursor<'_>, expected: &Expected, plain: Plain<'_>) -> bool {
        let (index, is_text) = (expected.index, matches!(expected.lane, Lane::Text));
        let is_value = plain.is_trimmed() || (is_text && plain.len() > 0 && cursor.options().text == TextMode::Exact);
        if !is_value || plain.len() > cursor.longest_plain {
            return false;
        }
        if is_text {
            return self.sink.put_plain(index, plain);
        }
        self.sink.wants(index) && self.put_parsed(index, plain)
    }

    #[inline(never)]
    fn put_parsed(&mut self, index: usize, plain: Plain<'_>) -> bool {
        let Shape::Scalar(scalar) = &self.fields[index].shape else { return false };
        scalar::parse(scalar, plain.as_str()).map(|value| self.sink.put(index, value)).is_ok()
    }

    /// Notes an occurrence that is not null.
    #[inline(always)]
    fn note(&mut self, expected: &Expected) {
        self.is_set = true;
        self.required += usize::from(expected.required & !self.seen.has(expected));
        self.seen.add(expected);
    }
}
