//! Stores the values that the fast lane and the tracks find: those to which no rule applies.

use std::{borrow::Cow, hint::cold_path};

use xsdgen_plan::{Field, Shape, Spelling};

use super::Sink;
use super::lookup::{Expected, Lane};
use crate::rescue::spelling;
use crate::xml::{Cursor, Extent, PlainValue, is_trimmed};
use crate::{Decimal, TextMode, scalar};

/// Stores a value, and says whether it was one for the fast lane.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn put(cursor: &Cursor<'_>, sink: &mut impl Sink, expected: &Expected, plain: PlainValue<'_>) -> bool {
    // Only this case makes no call, and so keeps the loop around it in registers.
    if matches!(expected.lane, Lane::Text)
        && plain.len() <= cursor.longest_plain
        && plain.short(cursor).is_some_and(|text| sink.put_short(expected.index, text))
    {
        return true;
    }
    cold_path();
    put_typed(cursor, sink, expected, plain)
}

#[inline(never)]
fn put_typed(cursor: &Cursor<'_>, sink: &mut impl Sink, expected: &Expected, plain: PlainValue<'_>) -> bool {
    let is_stored = |sink: &mut _| match expected.lane {
        Lane::Integer { least, most } => (plain.digits().filter(|value| (least.into()..=most).contains(value)))
            .is_some_and(|value| Sink::put_integer(sink, expected.index, value.into())),
        Lane::Decimal { precision, scale, fewest_places } => {
            let number = plain.decimal().filter(|&(_, places)| (fewest_places..=scale).contains(&places));
            let units = number.filter(|&(_, places)| plain.len() + usize::from(scale - places) <= precision.into());
            let units = units.map(|(units, places)| i128::from(units) * 10i128.pow((scale - places).into()));
            units.map(|units| Sink::put_decimal(sink, expected.index, Decimal { units, scale })).is_some()
        }
        Lane::Word => plain.short_word(cursor).is_some_and(|text| Sink::put_short(sink, expected.index, text)),
        _ => false,
    };
    plain.len() <= cursor.longest_plain && sink.wants(expected.index) && is_stored(sink)
        || put_other(cursor, sink, expected, plain.extent())
}

#[inline(never)]
fn put_other(cursor: &Cursor<'_>, sink: &mut impl Sink, expected: &Expected, value: Extent) -> bool {
    let (Some(text), &Expected { index, ref field, lane, .. }) = (cursor.text_at(value), expected) else {
        return false;
    };
    let is_trimmed = is_trimmed(text.as_bytes());
    text.len() <= cursor.longest_plain
        && sink.wants(index)
        && match lane {
            Lane::Text => {
                let is_taken = is_trimmed || (!text.is_empty() && cursor.options().text == TextMode::Exact);
                is_taken.then(|| sink.put_text(index, text)).is_some()
            }
            _ => is_trimmed && put_parsed(field, sink, index, text),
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
    let exact = || scalar::convert(scalar, text).filter(|converted| spelling::comes_back(scalar, text, converted));
    let comes_back = scalar.spelling == Spelling::Any || spelling::is_shortest_integer(text);
    scalar::integer(scalar, text).is_some_and(|value| comes_back && sink.put_integer(index, value))
        || exact().map(|converted| sink.put(index, converted.value)).is_some()
}
