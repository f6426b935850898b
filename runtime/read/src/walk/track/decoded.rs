//! Stores the strings that a track cannot take as they stand: those with references, and untrimmed attributes.

use std::borrow::Cow;

use xsdgen_plan::{Kind, Shape, Source};

use super::{Spare, Target};
use crate::leaf;
use crate::rescue::changed_text;
use crate::walk::{Sink, lookup::Lane};
use crate::xml::{Cursor, is_trimmed};

/// The most room that a track keeps for decoding, as one huge value says nothing about the next.
const KEPT_BYTES: usize = 64 << 10;

/// Stores the string at `at`, if it is [nearly plain](Cursor::nearly_plain), and gives its end.
#[inline(never)]
pub(super) fn put_decoded(
    cursor: &Cursor<'_>,
    sink: &mut impl Sink,
    Target { expected, closer, rescued_as, .. }: &Target,
    at: usize,
    Spare { text: written, trimmed }: &mut Spare,
) -> Option<usize> {
    let (Lane::Text, Shape::Scalar(scalar)) = (expected.lane, &expected.field.shape) else { return None };
    let is_attribute = expected.field.source == Source::Attribute;
    written.clear();
    written.shrink_to(KEPT_BYTES);
    let end = cursor.nearly_plain(at, closer, scalar.kind == Kind::Markup && !is_attribute, written)?;
    let text = match is_trimmed(written.as_bytes()) {
        true => Cow::from(&**written),
        false => is_attribute.then(|| leaf::significant(cursor, scalar, Cow::from(&**written), false))?,
    };
    if text.len() != written.len() {
        trimmed.push(changed_text(rescued_as.as_deref()?.to_owned(), written, &text));
    }
    let is_taken = text.len() <= cursor.longest_plain && sink.wants(expected.index);
    is_taken.then(|| sink.put_text(expected.index, &text)).map(|()| end)
}
