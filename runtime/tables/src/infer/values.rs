//! The narrowest simple type that gives every value back as it was spelt.

use xsdgen_datatypes::{Form, Moment};

/// The longest text that can be anything but a string.
const MAX_LEN: usize = 32;

/// Whether a type holds a text unchanged.
type Holds = fn(&str) -> bool;

/// The types, narrowest first. One that has two spellings of a value is listed for each, since a
/// column that mixes them could not give both back.
const TYPES: [(&str, Holds); 7] = [
    ("xs:boolean", |text| matches!(text, "true" | "false")),
    ("xs:long", |text| text.parse::<i64>().is_ok() && is_plain_number(text)),
    ("xs:double", |text| is_short_fraction(text) || double(text).is_some_and(|value| value.to_string() == text)),
    ("xs:double", |text| is_short_fraction(text) || double(text).is_some_and(|value| format!("{value:?}") == text)),
    ("xs:date", |text| text.len() == "2000-01-01".len() && moment(text, Form::DATE).is_some()),
    ("xs:dateTime", is_date_time),
    ("xs:dateTime", |text| text.strip_suffix('Z').is_some_and(is_date_time)),
];

/// The bits of the two among them that hold a short integer.
const OF_INTEGERS: u8 = 0b110;
/// Any number of so many characters comes back from a double.
pub(super) const SHORT_LEN: usize = 15;
/// The place among them of the doubles that have `.0` after each whole number.
const WITH_POINT: u32 = 3;

/// The digits of a decimal column, and the most of them that may follow the point.
pub(super) const PRECISION: u8 = 38;
pub(super) const MAX_SCALE: u8 = 18;

/// What is known of the values at one place.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Values {
    /// A bit for each of [`TYPES`] that some value does not fit. Catalogs keep it, so the bits must keep their meaning.
    pub(super) ruled_out: u8,
    /// The number of digits after the point, if every value is a number that has just so many.
    pub(super) scale: Option<u8>,
}

impl Values {
    pub(super) const STRINGS: Self = Self { ruled_out: (1 << TYPES.len()) - 1, scale: None };

    /// Learns from one more value.
    pub fn add(&mut self, text: &str) {
        if let ([b'0'..=b'9', rest @ ..], ..=SHORT_LEN) = (text.as_bytes(), text.len())
            && (rest.is_empty() || !text.starts_with('0') && rest.iter().all(u8::is_ascii_digit))
        {
            *self = Self { ruled_out: self.ruled_out | Self::STRINGS.ruled_out & !OF_INTEGERS, scale: None };
            return;
        }
        if self.is_empty() || self.scale.is_some() {
            self.scale = scale_of(text).filter(|&scale| self.scale.is_none_or(|so_far| so_far == scale));
        }
        for (bit, (_, holds)) in TYPES.iter().enumerate() {
            if self.ruled_out >> bit & 1 == 0 && (text.len() > MAX_LEN || !holds(text)) {
                self.ruled_out |= 1 << bit;
            }
        }
    }

    /// Whether [`add`](Self::add) would change nothing.
    #[inline(always)]
    pub(super) fn has_had(self, text: &str) -> bool {
        let mut after = self;
        if !self.are_strings() {
            after.add(text);
        }
        after == self
    }

    /// Whether no further value can tell anything.
    #[inline(always)]
    pub(super) fn are_strings(self) -> bool {
        self == Self::STRINGS
    }

    /// No value fits every type, so with none ruled out there was no value.
    fn is_empty(self) -> bool {
        self.ruled_out == 0
    }

    pub(super) fn union(self, other: Self) -> Self {
        let agree = self.is_empty() || other.is_empty() || self.scale == other.scale;
        Self { ruled_out: self.ruled_out | other.ruled_out, scale: self.scale.or(other.scale).filter(|_| agree) }
    }

    /// Whether they are doubles that have `.0` after each whole number.
    pub(super) fn have_points(self) -> bool {
        self.scale.is_none() && self.ruled_out.trailing_ones() == WITH_POINT
    }

    /// The name of the narrowest type, such as `xs:long`.
    pub fn xsd_type(self) -> &'static str {
        let narrowest = TYPES.get(self.ruled_out.trailing_ones() as usize).filter(|_| !self.is_empty());
        if self.scale.is_some() { "xs:decimal" } else { narrowest.map_or("xs:string", |&(name, _)| name) }
    }
}

/// The digits after the point of a number that a decimal column has room for, also by its `totalDigits`.
///
/// One digit is no sign of a fixed count, as the shortest spelling of a float often has one. The number may be
/// `-0.00`, which rounding gives; `_rescued` then has the sign.
fn scale_of(text: &str) -> Option<u8> {
    let (whole, fraction) = text.strip_prefix('-').unwrap_or(text).split_once('.')?;
    let scale = u8::try_from(fraction.len()).ok().filter(|scale| (2..=MAX_SCALE).contains(scale))?;
    let is_plain = (whole == "0" || whole.starts_with(|first| first != '0'))
        && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    (is_plain && whole.len() <= usize::from(PRECISION - 2 * scale)).then_some(scale)
}

/// Digits, with no plus sign, leading zero, exponent or negative zero.
fn is_plain_number(text: &str) -> bool {
    match text.strip_prefix('-').unwrap_or(text).as_bytes() {
        [b'0'] | b"0.0" => !text.starts_with('-'),
        [b'0', b'0'..=b'9', ..] | [] => false,
        digits => digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.'),
    }
}

/// A quick test for most numbers with a fraction that a double prints as they are, in either spelling.
fn is_short_fraction(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let has_one_point = digits.bytes().filter(|&byte| byte == b'.').count() == 1;
    let has_usual_ends = !digits.starts_with('.') && !digits.starts_with("0.000") && !digits.ends_with(['0', '.']);
    text.len() <= SHORT_LEN && has_one_point && has_usual_ends && is_plain_number(text)
}

/// Past 2^53 a run of digits is an identifier that a double holds only by luck.
fn double(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| is_plain_number(text) && value.abs() < (1u64 << 53) as f64)
}

/// With no zone, no hour 24, and nothing finer than the microseconds of a timestamp.
fn is_date_time(text: &str) -> bool {
    text.len() <= "2000-01-01T00:00:00.000000".len()
        && moment(text, Form::DATE_TIME).is_some_and(|moment| moment.zone.is_none() && !text.contains("T24"))
}

/// Only a year from 1 to 9999 is taken, which every engine and XSD 1.0 have.
fn moment(text: &str, form: Form) -> Option<Moment<'_>> {
    Moment::parse(text, form).filter(|moment| (1..=9999).contains(&moment.year))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_of(texts: &str) -> &'static str {
        let mut values = Values::default();
        texts.split(',').for_each(|text| values.add(text));
        values.xsd_type()
    }

    #[test]
    fn the_narrowest_type_is_taken() {
        for (texts, xsd_type) in [
            ("true,false", "xs:boolean"),
            ("0,1", "xs:long"),
            ("-9223372036854775808,42", "xs:long"),
            ("3,-0.25", "xs:double"),
            ("3.0,0.25", "xs:double"),
            ("2.50,-12.00,-0.00", "xs:decimal"),
            ("3.0,0.1", "xs:double"),
            ("2024-02-29", "xs:date"),
            ("2024-02-29T10:00:00Z,2024-02-29T10:00:00.5Z", "xs:dateTime"),
        ] {
            assert_eq!(type_of(texts), xsd_type, "{texts}");
        }
        assert_eq!(Values::default().xsd_type(), "xs:string");
    }

    #[test]
    fn a_value_that_a_type_would_change_stays_a_string() {
        let numbers =
            "007 +1 -0 -0.0 1.50,1.5 01.50 1.2.3 1e3 1e-7 .5 5. NaN INF 1,true 3,3.0 1, 0.1234567890123456789";
        let long = "1000000000000000000000000 9223372036854775808 9007199254740993,0.5";
        let moments = "2023-02-29 2024-01-01Z 2024-01-01+02:00 0000-01-01 2024-01-01T10:00:00+02:00 \
                       2024-01-01T24:00:00 2024-01-01T10:00:00.1234567 2024-01-01T10:00:00Z,2024-01-01T10:00:00";
        for texts in [numbers, long, moments, "True"].iter().flat_map(|cases| cases.split(' ')) {
            assert_eq!(type_of(texts), "xs:string", "{texts}");
        }
    }
}
