//! Decimals, integers and floats.

use std::{cmp::Ordering, fmt, str::FromStr};

/// An `xs:decimal` of any length. Equal numbers have equal fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Decimal<'t> {
    /// Whether it is less than zero.
    pub negative: bool,
    /// The digits before the point, without leading zeros.
    pub whole: &'t str,
    /// The digits after the point, without trailing zeros.
    pub fraction: &'t str,
}

/// The digits at the start of `text`, and what follows them.
#[inline]
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

#[inline]
pub(crate) fn without_trailing_zeros(digits: &str) -> &str {
    &digits[..digits.bytes().rposition(|digit| digit != b'0').map_or(0, |last| last + 1)]
}

impl<'t> Decimal<'t> {
    /// Reads an `xs:decimal`.
    #[inline]
    pub fn parse(text: &'t str) -> Option<Self> {
        let has_sign = matches!(text.as_bytes(), [b'+' | b'-', ..]);
        let (whole, rest) = split_digits(&text[usize::from(has_sign)..]);
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        (rest.is_empty() && whole.len() + fraction.len() > 0).then(|| {
            let whole = &whole[whole.bytes().take_while(|&digit| digit == b'0').count()..];
            let fraction = without_trailing_zeros(fraction);
            Self { negative: text.starts_with('-') && whole.len() + fraction.len() > 0, whole, fraction }
        })
    }

    /// Reads an `xs:integer`.
    pub fn parse_integer(text: &'t str) -> Option<Self> {
        Self::parse(text).filter(|_| !text.contains('.'))
    }

    /// How many digits it has, as the facet `totalDigits` counts them.
    #[inline]
    pub fn digits(self) -> usize {
        self.whole.len() + self.fraction.len()
    }

    /// The number in units of its `scale`th decimal place, if that is an integer of at most `precision` digits.
    #[inline]
    pub fn to_units(self, precision: u8, scale: u8) -> Option<i128> {
        let padding = usize::from(scale).checked_sub(self.fraction.len())?;
        // Any number of so few digits fits an `i64`, whose arithmetic is quicker.
        if self.digits() + padding <= usize::from(precision.min(18)) {
            return Some((self.short_units() * 10i64.pow(padding as u32)).into());
        }
        let mut digits = self.whole.bytes().chain(self.fraction.bytes()).chain(std::iter::repeat_n(b'0', padding));
        let units = digits.try_fold(0i128, |units, digit| units.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        (units < 10i128.checked_pow(precision.into())?).then_some(if self.negative { -units } else { units })
    }

    /// As [`to_units`](Self::to_units), but more decimal places are rounded, a half away from zero. Also says whether
    /// the units are exact.
    #[inline]
    pub fn to_rounded_units(self, precision: u8, scale: u8) -> Option<(i128, bool)> {
        let Some((fraction, rest)) = self.fraction.split_at_checked(scale.into()).filter(|(_, rest)| !rest.is_empty())
        else {
            return Some((self.to_units(precision, scale)?, true));
        };
        let size = Self { negative: false, fraction, ..self }.to_units(precision, scale)? + i128::from(rest >= "5");
        (size < 10i128.checked_pow(precision.into())?).then_some((if self.negative { -size } else { size }, false))
    }

    /// The nearest `f64`, if the number has at most 15 digits. Such an `f64` prints as the same number again.
    #[inline]
    pub fn to_short_f64(self) -> Option<f64> {
        /// An `f64` holds each of these powers of ten exactly, and each integer below the last.
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        if self.digits() >= POWERS.len() {
            return None;
        }
        // The quotient of two exact numbers is rounded correctly.
        Some(self.short_units() as f64 / POWERS[self.fraction.len()])
    }

    /// The number without its point. It must have at most 18 digits.
    #[inline]
    fn short_units(self) -> i64 {
        let push = |units: i64, digit: u8| units * 10 + i64::from(digit - b'0');
        let units = self.fraction.bytes().fold(self.whole.bytes().fold(0, push), push);
        if self.negative { -units } else { units }
    }
}

impl Ord for Decimal<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = |number: &Self| (number.whole.len(), number.whole, number.fraction);
        let by_size = size(self).cmp(&size(other));
        other.negative.cmp(&self.negative).then(if self.negative { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Decimal<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// One spelling for each number, such as `-0.5` or `012.`.
impl fmt::Display for Decimal<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}0{}.{}", if self.negative { "-" } else { "" }, self.whole, self.fraction)
    }
}

/// Reads an `xs:integer`. A number of more than 38 digits gives the greatest `i128` of its sign.
#[inline]
pub fn integer(text: &str) -> Option<i128> {
    // Rust spells an `i64` as XSD does, and reads it faster.
    text.parse::<i64>().map(i128::from).ok().or_else(|| {
        let number = Decimal::parse_integer(text)?;
        Some(number.to_units(38, 0).unwrap_or(if number.negative { i128::MIN } else { i128::MAX }))
    })
}

/// Reads an `xs:float` or an `xs:double`. As XSD says, a number that is too large is infinite.
#[inline]
pub fn float<F: FromStr>(text: &str) -> Option<F> {
    // Rust takes the same numerals as XSD, but also words such as `infinity` and `nan`.
    let is_numeral = matches!(text.as_bytes(), [.., b'0'..=b'9' | b'.']);
    (is_numeral || matches!(text, "INF" | "+INF" | "-INF" | "NaN")).then(|| text.parse().ok())?
}
