//! Dates and times. Each may have a zone, and is kept in it.

use std::{fmt, str::FromStr};

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Offset, TimeZone, Timelike};
use xsdgen_read::scalar::{date, two_digits, zone};

use crate::{
    error::InvalidValue,
    prefixes::Prefixes,
    simple::{Context, Formatted, Simple},
};

/// Defines a type with `fields` and a zone. `read` and `show` have its text without the zone.
macro_rules! zoned {
    (
        $(#[$doc:meta])* $name:ident, $expected:literal { $($(#[$field_doc:meta])* $field:ident: $of:ty,)* }
        read |$text:ident| $read:expr;
        show |$f:ident| $show:expr;
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $of,)*
            /// The zone, if one is given.
            pub zone: Option<FixedOffset>,
        }

        impl FromStr for $name {
            type Err = InvalidValue;

            fn from_str(whole: &str) -> Result<Self, InvalidValue> {
                let read = || {
                    let ($text, zone) = split_zone(whole.trim_ascii())?;
                    let ($($field,)*) = $read;
                    Some(Self { $($field,)* zone })
                };
                read().ok_or_else(|| InvalidValue::new(whole, $expected))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, $f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Self { $($field,)* zone } = *self;
                $show?;
                show_zone(zone, $f)
            }
        }

        impl Simple for $name {
            fn parse(text: &str, _: Context<'_>) -> Result<Self, InvalidValue> {
                text.parse()
            }

            /// The fields can hold what XSD cannot, such as a leap second or a zone with seconds.
            fn format(&self, out: &mut String, _: &mut Prefixes) -> Formatted {
                let text = self.to_string();
                out.push_str(&text);
                text.parse::<Self>().map(drop)
            }
        }

        crate::simple_element!($name);
    };
}

zoned! {
    /// An `xs:dateTime`, to the nanosecond. Two are equal if they have the same local time and the same zone.
    DateTime, "dateTime, to the nanosecond" {
        /// What a calendar and a clock in its zone show.
        local: NaiveDateTime,
    }
    read |text| {
        let (day, rest) = date(text)?;
        let (time, is_next_day) = clock(rest.strip_prefix('T')?)?;
        (if is_next_day { day.succ_opt()? } else { day }.and_time(time),)
    };
    show |f| write!(f, "{}T{}", Date::from(local.date()), Time::from(local.time()));
}

zoned! {
    /// An `xs:date`.
    Date, "date" {
        /// The day.
        date: NaiveDate,
    }
    read |text| (day(text)?,);
    show |f| write!(f, "{}-{:02}-{:02}", Year { year: date.year(), zone: None }, date.month(), date.day());
}

zoned! {
    /// An `xs:time`, to the nanosecond.
    Time, "time, to the nanosecond" {
        /// What a clock in its zone shows.
        time: NaiveTime,
    }
    read |text| (clock(text)?.0,);
    show |f| f.write_str(match time.nanosecond() % 1_000_000_000 {
        0 => time.to_string(),
        _ => time.to_string().trim_end_matches('0').to_owned(),
    }.as_str());
}

zoned! {
    /// An `xs:gYear`.
    Year, "gYear" {
        /// The year.
        year: i32,
    }
    read |text| (day(&format!("{text}-01-01"))?.year(),);
    show |f| write!(f, "{}{:04}", if year < 0 { "-" } else { "" }, year.unsigned_abs());
}

zoned! {
    /// An `xs:gYearMonth`.
    YearMonth, "gYearMonth" {
        /// The year.
        year: i32,
        /// The month, from 1.
        month: u32,
    }
    read |text| day(&format!("{text}-01")).map(|first| (first.year(), first.month()))?;
    show |f| write!(f, "{}-{month:02}", Year { year, zone: None });
}

zoned! {
    /// An `xs:gMonthDay`, which comes every year.
    MonthDay, "gMonthDay" {
        /// The month, from 1.
        month: u32,
        /// The day of that month, from 1.
        day: u32,
    }
    read |text| in_leap_year(text.strip_prefix("--")?).map(|date| (date.month(), date.day()))?;
    show |f| write!(f, "--{month:02}-{day:02}");
}

zoned! {
    /// An `xs:gMonth`, which comes every year.
    Month, "gMonth" {
        /// The month, from 1.
        month: u32,
    }
    read |text| (in_leap_year(&format!("{}-01", text.strip_prefix("--")?))?.month(),);
    show |f| write!(f, "--{month:02}");
}

zoned! {
    /// An `xs:gDay`, which comes every month.
    Day, "gDay" {
        /// The day, from 1.
        day: u32,
    }
    read |text| (in_leap_year(&format!("01-{}", text.strip_prefix("---")?))?.day(),);
    show |f| write!(f, "---{day:02}");
}

impl DateTime {
    /// The instant, which there is only with a zone.
    pub fn instant(&self) -> Option<chrono::DateTime<FixedOffset>> {
        self.local.and_local_timezone(self.zone?).single()
    }
}

impl<Zone: TimeZone> From<chrono::DateTime<Zone>> for DateTime {
    fn from(instant: chrono::DateTime<Zone>) -> Self {
        Self { local: instant.naive_local(), zone: Some(instant.offset().fix()) }
    }
}

impl From<NaiveDateTime> for DateTime {
    fn from(local: NaiveDateTime) -> Self {
        Self { local, zone: None }
    }
}

impl From<NaiveDate> for Date {
    fn from(date: NaiveDate) -> Self {
        Self { date, zone: None }
    }
}

impl From<NaiveTime> for Time {
    fn from(time: NaiveTime) -> Self {
        Self { time, zone: None }
    }
}

fn day(text: &str) -> Option<NaiveDate> {
    date(text).and_then(|(day, rest)| rest.is_empty().then_some(day))
}

fn in_leap_year(month_and_day: &str) -> Option<NaiveDate> {
    day(&format!("2000-{month_and_day}"))
}

/// The time, and whether it was given as `24:00:00`. A digit finer than a nanosecond would be lost.
fn clock(text: &str) -> Option<(NaiveTime, bool)> {
    let text = format!("T{text}");
    let (hour, rest) = two_digits(&text, 'T')?;
    let (minute, rest) = two_digits(rest, ':')?;
    let (second, rest) = two_digits(rest, ':')?;
    let fraction = if rest.is_empty() { "0" } else { rest.strip_prefix('.')? };
    let kept = fraction.trim_end_matches('0');
    if fraction.is_empty() || kept.len() > 9 || !kept.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    match (hour, minute, second, format!("{kept:0<9}").parse().ok()?) {
        (24, 0, 0, 0) => Some((NaiveTime::MIN, true)),
        (.., nano) => Some((NaiveTime::from_hms_nano_opt(hour, minute, second, nano)?, false)),
    }
}

fn split_zone(text: &str) -> Option<(&str, Option<FixedOffset>)> {
    let len = match text.as_bytes() {
        [.., b'Z'] => 1,
        [.., b'+' | b'-', _, _, b':', _, _] => 6,
        _ => return Some((text, None)),
    };
    let (rest, given) = text.split_at(text.len() - len);
    Some((rest, Some(FixedOffset::east_opt(zone(given)?.num_seconds().try_into().ok()?)?)))
}

fn show_zone(zone: Option<FixedOffset>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match zone {
        None => Ok(()),
        Some(zone) if zone.local_minus_utc() == 0 => f.write_str("Z"),
        Some(zone) => write!(f, "{zone}"),
    }
}
