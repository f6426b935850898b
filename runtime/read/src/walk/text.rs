//! The rules for text: white space, defaults, empty values and sizes.

use std::borrow::Cow;

use xsdgen_plan::{Kind, Scalar, Shape};

use super::{Reading, Sink};
use crate::{Fault, MixedContent, Reason, TextMode, scalar, xml::Cursor};

/// Arrow's offsets are 32 bits wide, and the fast lane and the other records of a chunk need room too.
pub const MAX_VALUE_BYTES: usize = 3 << 29;

impl<S: Sink> Reading<'_, S> {
    /// Reads the rest of the element into `#text`, which is the field `index`.
    pub(super) fn own_text(&mut self, cursor: &mut Cursor<'_>, index: usize, default: &str) -> Result<(), Fault> {
        if !self.sink.wants(index) {
            return self.pass_over(cursor);
        }
        if self.text(cursor, index, true, default)? {
            self.marks.set(index);
        }
        Ok(())
    }

    /// Reads the rest of the element as the value of the field `index`, and says whether that is not null.
    #[inline(never)]
    pub(super) fn text(
        &mut self,
        cursor: &mut Cursor<'_>,
        index: usize,
        nullable: bool,
        default: &str,
    ) -> Result<bool, Fault> {
        let name = cursor.innermost();
        let Shape::Scalar(scalar) = &self.fields[index].shape else { unreachable!("a struct has no text") };
        let content = match cursor.plain_text() {
            Some(plain) => Cow::Borrowed(plain),
            None if scalar.kind == Kind::Markup => cursor.mixed_content()?.into(),
            None => cursor.text()?,
        };
        let stored = match significant(cursor, scalar, &content) {
            "" if !default.is_empty() => self.put_default(cursor, index, scalar, default),
            "" if nullable && !keeps_blanks(cursor, scalar) => return Ok(false),
            text => self.put_scalar(cursor, index, scalar, text),
        };
        stored.map(|()| true).map_err(|why| cursor.fault(cursor.name_at(name).local, why))
    }

    #[inline(never)]
    fn put_default(&mut self, cursor: &Cursor<'_>, index: usize, scalar: &Scalar, default: &str) -> Result<(), Reason> {
        let is_markup = scalar.kind == Kind::Markup && cursor.options().mixed_content == MixedContent::Markup;
        let default = if is_markup { quick_xml::escape::partial_escape(default) } else { default.into() };
        self.put_scalar(cursor, index, scalar, significant(cursor, scalar, &default))
    }

    #[inline(always)]
    pub(super) fn put_scalar(
        &mut self,
        cursor: &Cursor<'_>,
        index: usize,
        scalar: &Scalar,
        text: &str,
    ) -> Result<(), Reason> {
        admit(cursor, text)?;
        if scalar.kind.is_text() && !scalar.list {
            self.sink.put_text(index, text);
        } else {
            self.sink.put(index, scalar::parse(scalar, text)?);
        }
        Ok(())
    }
}

/// Whether the white space around a value of this type is part of it.
#[inline(always)]
pub fn keeps_blanks(cursor: &Cursor<'_>, scalar: &Scalar) -> bool {
    cursor.options().text == TextMode::Exact && matches!(scalar.kind, Kind::String | Kind::Markup) && !scalar.list
}

/// `text` without the white space that is no part of the value. Form feed, which `trim_ascii` also
/// removes, is not a character of XML.
#[inline(always)]
pub fn significant<'t>(cursor: &Cursor<'_>, scalar: &Scalar, text: &'t str) -> &'t str {
    if keeps_blanks(cursor, scalar) { text } else { text.trim_ascii() }
}

/// Checks a value against the limits on its size.
#[inline(always)]
pub fn admit(cursor: &Cursor<'_>, text: &str) -> Result<(), Reason> {
    if let Some(limit) = cursor.options().max_field_bytes.filter(|&limit| text.len() > limit) {
        return Err(Reason::Limit { what: "bytes in a value (--max-field-bytes)", limit });
    }
    admit_bytes(cursor, text.len())
}

/// Checks that a record's values, with `len` more bytes, still fit into Arrow arrays.
#[inline(always)]
pub fn admit_bytes(cursor: &Cursor<'_>, len: usize) -> Result<(), Reason> {
    match cursor.add_value_bytes(len) {
        ..=MAX_VALUE_BYTES => Ok(()),
        _ => Err(Reason::Limit { what: "bytes of values in a record", limit: MAX_VALUE_BYTES }),
    }
}

/// A nil element must be empty; whatever it holds all the same is counted.
#[inline(never)]
pub(super) fn nil_content(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    let name = cursor.name().local;
    match cursor.text()?.trim_ascii() {
        "" => Ok(()),
        _ => cursor.lose(&format!("{name}/#text")),
    }
}
