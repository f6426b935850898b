//! Records as JSON, for the subtrees that a table does not unroll.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::SecondsFormat;
use xsdgen_plan::Source;

use crate::{Record, Value, typed::floats::Float};

/// `#extension` is a JSON string inside JSON, and each such level doubles the backslashes. Past
/// this many levels it is a plain object, so that the text stays linear in the record.
const MAX_QUOTING: usize = 6;
/// Room for most records, in the largest size that allocators still hand out from a cache.
const USUAL_BYTES: usize = 1024;

impl Record {
    /// The record as a table holds it past the recursion limit: fields in schema order, no nulls.
    pub fn to_json(&self) -> String {
        Json::of(self, false, 0)
    }

    /// The value of `#extension`: the fields that a subtype added, if any is set.
    pub fn extension(&self) -> Option<String> {
        self.is_extended().then(|| Json::of(self, true, 0))
    }

    fn is_extended(&self) -> bool {
        self.owner.fields.iter().zip(&self.values).any(|(field, value)| !value.is_null() && self.owner.packs(field))
    }
}

impl Value {
    /// The value as it stands in the JSON of a record.
    pub fn to_json(&self) -> String {
        let mut json = Json { out: String::new(), quoting: 0 };
        json.value(self);
        json.out
    }
}

struct Json {
    out: String,
    quoting: usize,
}

impl Json {
    fn of(record: &Record, packed: bool, quoting: usize) -> String {
        let mut json = Self { out: String::with_capacity(USUAL_BYTES), quoting };
        json.record(record, packed);
        json.out
    }

    /// Writes either the fields that belong in `#extension`, or the others.
    fn record(&mut self, record: &Record, packed: bool) {
        let fields = record.owner.fields.iter().zip(&record.values).filter(|(field, value)| match field.source {
            Source::Extension => !packed && record.is_extended(),
            _ => !value.is_null() && record.owner.packs(field) == packed,
        });
        self.sequence(['{', '}'], fields, |json, (field, value)| {
            json.key(&field.name);
            match field.source {
                Source::Extension if json.quoting < MAX_QUOTING => {
                    json.string(&Self::of(record, true, json.quoting + 1))
                }
                Source::Extension => json.record(record, true),
                _ => json.value(value),
            }
        });
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Null => self.plain("null"),
            Value::Boolean(value) => self.plain(value),
            Value::Int(value) => self.plain(value),
            Value::UInt(value) => self.plain(value),
            Value::Float(value) if let Some(word) = Float(*value).word() => self.string(word),
            Value::Float(value) => self.float(*value),
            Value::Decimal(value) => self.string(&value.to_string()),
            Value::Date(value) => self.string(&value.to_string()),
            Value::Timestamp(value) => self.string(&value.to_rfc3339_opts(SecondsFormat::AutoSi, true)),
            Value::String(value) => self.string(value),
            Value::Bytes(value) => self.string(&BASE64_STANDARD.encode(value)),
            Value::List(items) => self.sequence(['[', ']'], items.iter(), Self::value),
            Value::Map(entries) => self.sequence(['{', '}'], entries.iter(), |json, (key, value)| {
                json.key(key);
                json.string(value);
            }),
            Value::Record(record) => self.record(record, false),
        }
    }

    /// Writes a finite number as Python's `json` does, whose users these strings must suit.
    fn float(&mut self, value: f64) {
        let shortest = format!("{value:?}");
        match shortest.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
            Some((digits, power)) => self.plain(format_args!("{digits}e{power:+03}")),
            None => self.plain(shortest),
        }
    }

    fn sequence<T>(&mut self, ends: [char; 2], items: impl Iterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.out.push(ends[0]);
        for (at, item) in items.enumerate() {
            if at > 0 {
                self.out.push_str(", ");
            }
            write(self, item);
        }
        self.out.push(ends[1]);
    }

    fn key(&mut self, key: &str) {
        self.string(key);
        self.out.push_str(": ");
    }

    fn string(&mut self, text: &str) {
        // Few strings need an escape, and the others need no copy.
        if text.bytes().fold(false, |needs, byte| needs | (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
            return self.plain(serde_json::Value::from(text));
        }
        self.out.push('"');
        self.out.push_str(text);
        self.out.push('"');
    }

    fn plain(&mut self, value: impl std::fmt::Display) {
        // Writing to a `String` cannot fail.
        let _ = write!(self.out, "{value}");
    }
}
