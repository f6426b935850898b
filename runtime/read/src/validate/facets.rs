//! The facets that need no preparation: white space, lengths, bounds and digits.

use std::{borrow::Cow, cmp::Ordering};

use xsdgen_plan::rules::{Facet, WhiteSpace};

use super::atom::{Atom, Value};

/// What a text is before any facet is applied.
pub(super) struct Reading<'t> {
    /// `None` for a list or a union.
    pub value: Option<(Atom, Value<'t>)>,
    pub items: Option<usize>,
    /// That of the member that took it, in a union.
    pub white_space: WhiteSpace,
}

impl Reading<'_> {
    /// A facet that does not apply to the variety rules nothing out.
    pub fn satisfies(&self, facet: &Facet) -> bool {
        let length = || self.items.or_else(|| self.value.as_ref()?.1.length()).map(|length| length as u64);
        let number = if let Some((_, Value::Decimal(number))) = self.value { Some(number) } else { None };
        let is = |holds: fn(Ordering) -> bool, bound: &str| {
            let Some((atom, value)) = &self.value else { return true };
            atom.widest().parse(bound, &|_| None).and_then(|bound| value.compare(&bound)).is_some_and(holds)
        };
        match *facet {
            Facet::Length(limit) => length().is_none_or(|length| length == limit),
            Facet::MinLength(limit) => length().is_none_or(|length| length >= limit),
            Facet::MaxLength(limit) => length().is_none_or(|length| length <= limit),
            Facet::MinInclusive(ref bound) => is(Ordering::is_ge, bound),
            Facet::MinExclusive(ref bound) => is(Ordering::is_gt, bound),
            Facet::MaxInclusive(ref bound) => is(Ordering::is_le, bound),
            Facet::MaxExclusive(ref bound) => is(Ordering::is_lt, bound),
            Facet::TotalDigits(limit) => number.is_none_or(|it| (it.whole.len() + it.fraction.len()) as u64 <= limit),
            Facet::FractionDigits(limit) => number.is_none_or(|it| it.fraction.len() as u64 <= limit),
            Facet::ExplicitTimezone(required) => {
                self.value.as_ref().and_then(|(_, value)| value.has_zone()) != Some(!required)
            }
            Facet::Pattern(..) | Facet::Enumeration(_) | Facet::WhiteSpace(_) => true,
        }
    }
}

pub(super) fn normalized(text: &str, mode: WhiteSpace) -> Cow<'_, str> {
    // The only characters of XML below the space are white space.
    let has_controls = |text: &str| text.bytes().any(|byte| byte < b' ');
    match (mode, text.trim_ascii()) {
        (WhiteSpace::Replace, _) if has_controls(text) => text.replace(['\t', '\n', '\r'], " ").into(),
        (WhiteSpace::Preserve | WhiteSpace::Replace, _) => text.into(),
        (WhiteSpace::Collapse, inner) if inner.as_bytes().windows(2).any(|two| two[0] < b' ' || two == b"  ") => {
            inner.split_ascii_whitespace().collect::<Vec<_>>().join(" ").into()
        }
        (WhiteSpace::Collapse, inner) => inner.into(),
    }
}
