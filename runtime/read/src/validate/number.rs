//! Numbers as XSD spells and orders them.

use std::cmp::Ordering;

/// A decimal of any length, without the zeros that say nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Decimal<'t> {
    negative: bool,
    pub whole: &'t str,
    pub fraction: &'t str,
}

pub(super) fn are_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl<'t> Decimal<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
        let fraction = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        (whole.len() + fraction.len() > 0 && are_digits(fraction)).then(|| {
            let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
            Self { negative: text.starts_with('-') && whole.len() + fraction.len() > 0, whole, fraction }
        })
    }

    /// Its whole part, or the nearest that fits.
    pub fn saturated(self) -> i128 {
        let push = |sum: u64, digit: u8| sum.checked_mul(10)?.checked_add((digit - b'0').into());
        let size = self.whole.bytes().try_fold(0, push).map_or(i128::MAX, i128::from);
        if self.negative { -size } else { size }
    }

    pub fn compare(self, other: Decimal) -> Ordering {
        let by_size =
            (self.whole.len(), self.whole, self.fraction).cmp(&(other.whole.len(), other.whole, other.fraction));
        other.negative.cmp(&self.negative).then(if self.negative { by_size.reverse() } else { by_size })
    }
}

impl std::fmt::Display for Decimal<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}.{}", if self.negative { "-" } else { "" }, self.whole, self.fraction)
    }
}

/// An `xs:float` or an `xs:double`. Rust's own parser takes the same numerals, but more spellings of the three words.
pub(super) fn float<F: std::str::FromStr>(text: &str) -> Option<F> {
    let is_numeral = text.ends_with(|last: char| last.is_ascii_digit() || last == '.');
    (is_numeral || matches!(text, "INF" | "+INF" | "-INF" | "NaN")).then(|| text.parse().ok())?
}
