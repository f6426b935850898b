//! Integers, decimals and floats.

use std::fmt::Write;

use bigdecimal::{
    BigDecimal,
    num_bigint::{BigInt, BigUint},
};
use xsdgen_read::scalar::float;

use crate::{
    error::InvalidValue,
    prefixes::Prefixes,
    simple::{Context, Formatted, Simple, parse},
};

/// The time that a number takes to convert grows with the square of its digits.
const MAX_DIGITS: usize = 10_000;

/// The number that a schema gives as a default, which `xsdgen` has found to be one.
#[doc(hidden)]
pub fn number<T: Simple + Default>(text: &str) -> T {
    parse(text).unwrap_or_default()
}

/// `text`, trimmed, if it is a sign and digits, with a point among them where `may_have_point`.
pub(super) fn digits(text: &str, may_have_point: bool) -> Option<&str> {
    let text = text.trim_ascii();
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = magnitude.split_once('.').filter(|_| may_have_point).unwrap_or((magnitude, ""));
    let is_number = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (is_number && (1..=MAX_DIGITS).contains(&(whole.len() + fraction.len()))).then_some(text)
}

fn invalid(text: &str, expected: &str) -> InvalidValue {
    let limit = if text.len() > MAX_DIGITS { format!(" of at most {MAX_DIGITS} digits") } else { String::new() };
    InvalidValue::new(text, &format!("{expected}{limit}"))
}

/// Each type is read as a wider one, since `-0` is an unsigned number too.
macro_rules! integers {
    ($($integer:ty: $wide:ty, $expected:literal;)*) => {$(
        impl Simple for $integer {
            fn parse(text: &str, _: Context<'_>) -> Result<Self, InvalidValue> {
                let wide = digits(text, false).and_then(|digits| digits.parse::<$wide>().ok());
                wide.and_then(|wide| wide.try_into().ok()).ok_or_else(|| invalid(text, $expected))
            }

            fn format(&self, out: &mut String, _: &mut Prefixes) -> Formatted {
                _ = write!(out, "{self}");
                Ok(())
            }
        }

        crate::simple_element!($integer);
    )*};
}

integers! {
    i8: i64, "integer (i8)";
    i16: i64, "integer (i16)";
    i32: i64, "integer (i32)";
    i64: i128, "integer (i64)";
    u8: i64, "integer (u8)";
    u16: i64, "integer (u16)";
    u32: i64, "integer (u32)";
    u64: i128, "integer (u64)";
    BigInt: BigInt, "integer";
    BigUint: BigInt, "non-negative integer";
}

/// It keeps its scale: `1.50` is written as `1.50`.
impl Simple for BigDecimal {
    fn parse(text: &str, _: Context<'_>) -> Result<Self, InvalidValue> {
        digits(text, true).and_then(|digits| digits.parse().ok()).ok_or_else(|| invalid(text, "decimal"))
    }

    fn format(&self, out: &mut String, _: &mut Prefixes) -> Formatted {
        _ = self.write_plain_string(out);
        Ok(())
    }
}

impl Simple for f64 {
    fn parse(text: &str, _: Context<'_>) -> Result<Self, InvalidValue> {
        float(text.trim_ascii()).ok_or_else(|| InvalidValue::new(text, "floating-point number"))
    }

    fn format(&self, out: &mut String, _: &mut Prefixes) -> Formatted {
        _ = match *self {
            Self::INFINITY => write!(out, "INF"),
            Self::NEG_INFINITY => write!(out, "-INF"),
            _ if *self == 0.0 || (1e-7..1e21).contains(&self.abs()) => write!(out, "{self}"),
            _ => write!(out, "{self:e}"),
        };
        Ok(())
    }
}

crate::simple_element!(BigDecimal);
crate::simple_element!(f64);
