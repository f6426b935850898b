//! Dates, times and durations as XSD spells and orders them. Their years reach further than chrono's.

use std::cmp::Ordering;

use super::number::are_digits;

const DAY: i128 = 86_400;
/// The parts of a second that are told apart.
const ATTOS: u64 = 10u64.pow(18);

/// The parts that a type of moment has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Parts {
    pub year: bool,
    pub month: bool,
    pub day: bool,
    pub time: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Moment {
    /// In UTC, if it has a zone.
    pub seconds: i128,
    pub attos: u64,
    pub has_zone: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Duration {
    pub months: i128,
    pub seconds: i128,
    /// Added to `seconds`, whatever their sign.
    pub attos: u64,
}

/// The days to the first of a month, from a day long ago. `months` counts from January of the year 0.
fn days_before(months: i128) -> i128 {
    // With March first, a leap day ends its year.
    let (year, month) = ((months - 2).div_euclid(12), (months - 2).rem_euclid(12));
    year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400) + (153 * month + 2) / 5
}

struct Reader<'t>(&'t str);

impl<'t> Reader<'t> {
    fn eat(&mut self, expected: &str) -> bool {
        self.0.strip_prefix(expected).map(|rest| self.0 = rest).is_some()
    }

    fn digits(&mut self) -> &'t str {
        let digits;
        (digits, self.0) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        digits
    }

    /// Two digits after `before`.
    fn pair(&mut self, before: &str, range: std::ops::RangeInclusive<u8>) -> Option<i128> {
        let digits;
        (digits, self.0) = self.0.strip_prefix(before)?.split_at_checked(2).filter(|(digits, _)| are_digits(digits))?;
        digits.parse().ok().filter(|number| range.contains(number)).map(i128::from)
    }

    fn year(&mut self) -> Option<i128> {
        let (sign, digits) = (if self.eat("-") { -1 } else { 1 }, self.digits());
        let is_padded_right = digits.len() == 4 || digits.len() > 4 && !digits.starts_with('0');
        digits.parse::<u64>().ok().filter(|_| is_padded_right).map(|year| sign * i128::from(year))
    }

    /// 0 if there is no fraction.
    fn attos(&mut self) -> Option<u64> {
        if !self.eat(".") {
            return Some(0);
        }
        let digits = self.digits();
        let kept = &digits[..digits.len().min(18)];
        kept.parse().ok().map(|number: u64| number * 10u64.pow(18 - kept.len() as u32))
    }

    /// The seconds that a zone is ahead of UTC.
    fn zone(&mut self) -> Option<i128> {
        if self.eat("Z") {
            return Some(0);
        }
        let (sign, mark) = if self.0.starts_with('-') { (-1, "-") } else { (1, "+") };
        let minutes = self.pair(mark, 0..=14)? * 60 + self.pair(":", 0..=59)?;
        (minutes <= 14 * 60).then_some(sign * minutes * 60)
    }

    /// The number before `unit`, if that comes next.
    fn amount(&mut self, unit: &str) -> Option<(i128, u64)> {
        let mut ahead = Self(self.0);
        let number = ahead.digits().parse::<u64>().ok()?;
        let attos = if unit == "S" { ahead.attos()? } else { 0 };
        ahead.eat(unit).then(|| *self = ahead).map(|()| (number.into(), attos))
    }
}

impl Moment {
    pub fn parse(text: &str, parts: Parts) -> Option<Self> {
        let mut reader = Reader(text);
        // What is absent is taken from a leap year and a long month.
        let year = if parts.year { reader.year()? } else { 1972 };
        let month = if parts.month { reader.pair(if parts.year { "-" } else { "--" }, 1..=12)? } else { 12 };
        let day = if parts.day { reader.pair(if parts.month { "-" } else { "---" }, 1..=31)? } else { 1 };
        let months = year * 12 + month - 1;
        let days = days_before(months) + day - 1;
        let (mut seconds, mut attos) = (0, 0);
        if parts.time {
            let hour = reader.pair(if parts.day { "T" } else { "" }, 0..=24)?;
            seconds = (hour * 60 + reader.pair(":", 0..=59)?) * 60 + reader.pair(":", 0..=59)?;
            attos = reader.attos()?;
        }
        let has_zone = !reader.0.is_empty();
        let zone = if has_zone { reader.zone()? } else { 0 };
        let is_valid =
            reader.0.is_empty() && (day <= 28 || days < days_before(months + 1)) && (seconds, attos) <= (DAY, 0);
        // 24:00:00 is the next day's start, where there is a day.
        let seconds = if parts.day || seconds < DAY { seconds } else { 0 };
        is_valid.then_some(Self { seconds: days * DAY + seconds - zone, attos, has_zone })
    }

    /// `None` where the zone that only one of them lacks would decide.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let doubt = if self.has_zone == other.has_zone { 0 } else { 14 * 3600 };
        agreed([-doubt, doubt].map(|shift| (self.seconds + shift, self.attos).cmp(&(other.seconds, other.attos))))
    }
}

impl Duration {
    pub fn parse(text: &str) -> Option<Self> {
        let mut reader = Reader(text);
        let negative = reader.eat("-");
        if !reader.eat("P") || text.ends_with(['P', 'T']) {
            return None;
        }
        let whole = |reader: &mut Reader, unit| reader.amount(unit).map_or(0, |(number, _)| number);
        let months = whole(&mut reader, "Y") * 12 + whole(&mut reader, "M");
        let (mut seconds, mut attos) = (whole(&mut reader, "D") * DAY, 0);
        if reader.eat("T") {
            seconds += whole(&mut reader, "H") * 3600 + whole(&mut reader, "M") * 60;
            let last = reader.amount("S").unwrap_or_default();
            (seconds, attos) = (seconds + last.0, last.1);
        }
        reader.0.is_empty().then(|| match negative {
            true => Self { months: -months, seconds: -seconds - i128::from(attos > 0), attos: (ATTOS - attos) % ATTOS },
            false => Self { months, seconds, attos },
        })
    }

    /// `None` where the lengths of months would decide. XSD names four months to try them from.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        agreed([(1696, 8), (1697, 1), (1903, 2), (1903, 6)].map(|(year, month)| {
            let end = |of: Self| (days_before(year * 12 + month + of.months) * DAY + of.seconds, of.attos);
            end(self).cmp(&end(other))
        }))
    }
}

fn agreed<const N: usize>(orders: [Ordering; N]) -> Option<Ordering> {
    orders.iter().all(|&order| order == orders[0]).then_some(orders[0])
}
