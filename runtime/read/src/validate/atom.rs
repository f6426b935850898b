//! The built-in atomic types: which texts they take, and the values that those stand for.

use std::{cmp::Ordering, fmt::Write};

use base64::Engine;

use super::{
    number::{self, Decimal},
    time::{Duration, Moment, Parts},
};
use crate::xml::is_name;

/// Gives the namespace of a prefix, where a value stands.
pub(super) type Prefixes<'p> = &'p dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Atom {
    String,
    Language,
    NameToken,
    Name,
    LocalName,
    Id,
    IdRef,
    Uri,
    QName,
    Boolean,
    Decimal,
    Integer {
        min: i128,
        max: i128,
    },
    Float,
    Double,
    Duration,
    DayTimeDuration,
    YearMonthDuration,
    Moment(Parts),
    TimeStamp,
    Hex,
    Base64,
    /// `xs:error`, which has no value.
    Error,
}

pub(super) enum Value<'t> {
    String(&'t str),
    Uri(&'t str),
    QName(String, &'t str),
    Boolean(bool),
    Decimal(Decimal<'t>),
    Float(f32),
    Double(f64),
    Duration(Duration),
    Moment(Parts, Moment),
    Hex(Vec<u8>),
    Base64(Vec<u8>),
}

const DATE_TIME: Parts = Parts { year: true, month: true, day: true, time: true };

impl Atom {
    pub fn named(name: &str) -> Self {
        let between = |min, max| Self::Integer { min, max };
        let signed = |bits: u32| between(-1 << (bits - 1), (1 << (bits - 1)) - 1);
        let unsigned = |bits: u32| between(0, (1 << bits) - 1);
        let date = |year, month, day| Self::Moment(Parts { year, month, day, time: false });
        match name {
            "language" => Self::Language,
            "NMTOKEN" => Self::NameToken,
            "Name" => Self::Name,
            "NCName" | "ENTITY" => Self::LocalName,
            "ID" => Self::Id,
            "IDREF" => Self::IdRef,
            "anyURI" => Self::Uri,
            "QName" | "NOTATION" => Self::QName,
            "boolean" => Self::Boolean,
            "decimal" => Self::Decimal,
            "integer" => between(i128::MIN, i128::MAX),
            "nonPositiveInteger" => between(i128::MIN, 0),
            "negativeInteger" => between(i128::MIN, -1),
            "nonNegativeInteger" => between(0, i128::MAX),
            "positiveInteger" => between(1, i128::MAX),
            "long" => signed(64),
            "int" => signed(32),
            "short" => signed(16),
            "byte" => signed(8),
            "unsignedLong" => unsigned(64),
            "unsignedInt" => unsigned(32),
            "unsignedShort" => unsigned(16),
            "unsignedByte" => unsigned(8),
            "float" => Self::Float,
            "double" => Self::Double,
            "duration" => Self::Duration,
            "dayTimeDuration" => Self::DayTimeDuration,
            "yearMonthDuration" => Self::YearMonthDuration,
            "dateTime" => Self::Moment(DATE_TIME),
            "dateTimeStamp" => Self::TimeStamp,
            "time" => Self::Moment(Parts { year: false, month: false, day: false, time: true }),
            "date" => date(true, true, true),
            "gYearMonth" => date(true, true, false),
            "gYear" => date(true, false, false),
            "gMonthDay" => date(false, true, true),
            "gMonth" => date(false, true, false),
            "gDay" => date(false, false, true),
            "hexBinary" => Self::Hex,
            "base64Binary" => Self::Base64,
            "error" => Self::Error,
            _ => Self::String,
        }
    }

    /// The type that its bounds are read as. They may lie outside its own range.
    pub fn widest(self) -> Self {
        if let Self::Integer { .. } = self { Self::Decimal } else { self }
    }

    /// `text` has had its white space normalised.
    pub fn parse<'t>(self, text: &'t str, prefixes: Prefixes) -> Option<Value<'t>> {
        let string = |is_valid: bool| is_valid.then_some(Value::String(text));
        let duration = |is_valid: bool| Duration::parse(text).filter(|_| is_valid).map(Value::Duration);
        match self {
            Self::String => string(true),
            Self::Language => string(is_language(text)),
            Self::NameToken => string(is_name(text) || !text.is_empty() && is_name(&format!("_{text}"))),
            Self::Name => string(is_name(text)),
            Self::LocalName | Self::Id | Self::IdRef => string(is_local_name(text)),
            Self::Uri => Some(Value::Uri(text)),
            Self::QName => {
                let (prefix, local) = split_qname(text)?;
                Some(Value::QName(prefixes(prefix)?, local))
            }
            Self::Boolean => boolean(text).map(Value::Boolean),
            Self::Decimal => Decimal::parse(text).map(Value::Decimal),
            Self::Integer { min, max } => {
                let fits =
                    |number: &Decimal| number::are_digits(&text[1..]) && (min..=max).contains(&number.saturated());
                Decimal::parse(text).filter(|number| fits(number) && !text.starts_with('.')).map(Value::Decimal)
            }
            Self::Float => number::float(text).map(Value::Float),
            Self::Double => number::float(text).map(Value::Double),
            Self::Duration => duration(true),
            Self::DayTimeDuration => duration(!text.split('T').next()?.contains(['Y', 'M'])),
            Self::YearMonthDuration => duration(!text.contains(['D', 'T'])),
            Self::Moment(parts) => Moment::parse(text, parts).map(|moment| Value::Moment(parts, moment)),
            Self::TimeStamp => {
                Self::Moment(DATE_TIME).parse(text, prefixes).filter(|value| value.has_zone() == Some(true))
            }
            Self::Hex => hex::decode(text).ok().map(Value::Hex),
            Self::Base64 => base64::prelude::BASE64_STANDARD.decode(text.replace(' ', "")).ok().map(Value::Base64),
            Self::Error => None,
        }
    }
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn is_local_name(text: &str) -> bool {
    is_name(text) && !text.contains(':')
}

/// The prefix, which may be empty, and the local name.
pub(super) fn split_qname(text: &str) -> Option<(&str, &str)> {
    match text.split_once(':') {
        Some((prefix, local)) => (is_local_name(prefix) && is_local_name(local)).then_some((prefix, local)),
        None => is_name(text).then_some(("", text)),
    }
}

fn is_language(text: &str) -> bool {
    text.split('-').enumerate().all(|(at, tag)| {
        (1..=8).contains(&tag.len()) && tag.bytes().all(|c| c.is_ascii_alphabetic() || at > 0 && c.is_ascii_digit())
    })
}

impl Value<'_> {
    /// `None` for a value that passes any facet of length.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::String(text) | Self::Uri(text) => Some(text.chars().count()),
            Self::Hex(bytes) | Self::Base64(bytes) => Some(bytes.len()),
            _ => None,
        }
    }

    pub fn has_zone(&self) -> Option<bool> {
        if let Self::Moment(_, moment) = self { Some(moment.has_zone) } else { None }
    }

    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Self::Decimal(one), Value::Decimal(other)) => Some(one.compare(*other)),
            (Self::Float(one), Value::Float(other)) => one.partial_cmp(other),
            (Self::Double(one), Value::Double(other)) => one.partial_cmp(other),
            (Self::Duration(one), Value::Duration(other)) => one.compare(*other),
            (Self::Moment(_, one), Value::Moment(_, other)) => one.compare(*other),
            _ => None,
        }
    }

    /// Appends a text that is the same for equal values only. It ends in a character that XML does not have.
    pub fn write_key(&self, key: &mut String) {
        // Writing to a string cannot fail. Adding zero makes one value of 0 and -0.
        let _ = match self {
            Self::String(text) => write!(key, "s{text}"),
            Self::Uri(text) => write!(key, "u{text}"),
            Self::QName(namespace, local) => write!(key, "q{local} {namespace}"),
            Self::Boolean(value) => write!(key, "b{value}"),
            Self::Decimal(number) => write!(key, "n{number}"),
            Self::Float(number) => write!(key, "f{:e}", number + 0.0),
            Self::Double(number) => write!(key, "d{:e}", number + 0.0),
            Self::Duration(Duration { months, seconds, attos }) => write!(key, "p{months} {seconds} {attos}"),
            Self::Moment(Parts { year, month, day, time }, Moment { seconds, attos, has_zone }) => {
                let form = [year, month, day, time, has_zone].iter().fold(0, |bits, &&bit| bits * 2 + u8::from(bit));
                write!(key, "t{form} {seconds} {attos}")
            }
            Self::Hex(bytes) => write!(key, "x{}", hex::encode(bytes)),
            Self::Base64(bytes) => write!(key, "y{}", hex::encode(bytes)),
        };
        key.push('\0');
    }
}
