//! JSON Lines, with every value spelt so that it can be read back.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, TimestampMicrosecondType};
use arrow_array::{Array, RecordBatch};
use arrow_json::writer::{Encoder, EncoderFactory, EncoderOptions, LineDelimited, NullableEncoder, WriterBuilder};
use arrow_schema::{ArrowError, DataType, FieldRef, TimeUnit};
use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::DateTime;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::slices;

pub(super) fn write(out: &mut impl Write, batches: &[RecordBatch]) -> io::Result<()> {
    if batches.iter().any(slices::is_large) {
        let mut out = BufWriter::with_capacity(1 << 18, out);
        batches.iter().try_for_each(|batch| encode(batch, &mut out).map(drop)).map_err(unwrap_io)?;
        return out.flush();
    }
    let encoded: Result<Vec<_>, _> = batches.par_iter().map(|batch| encode(batch, Vec::new())).collect();
    encoded.map_err(io::Error::other)?.iter().try_for_each(|lines| out.write_all(lines))
}

/// A full disk is to be reported as that.
fn unwrap_io(error: ArrowError) -> io::Error {
    if let ArrowError::IoError(_, cause) = error { cause } else { io::Error::other(error) }
}

fn encode<W: Write>(batch: &RecordBatch, out: W) -> Result<W, ArrowError> {
    let builder = WriterBuilder::new().with_explicit_nulls(true).with_encoder_factory(Arc::new(Spellings));
    let mut writer = builder.build::<_, LineDelimited>(out);
    writer.write(batch)?;
    Ok(writer.into_inner())
}

/// Replaces Arrow's own spellings: null for NaN, hex for bytes, and an error for the zone `UTC`.
#[derive(Debug)]
struct Spellings;

impl EncoderFactory for Spellings {
    fn make_default_encoder<'a>(
        &self,
        _: &'a FieldRef,
        array: &'a dyn Array,
        _: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        let bytes = |bytes: &[u8]| json!(BASE64_STANDARD.encode(bytes));
        let spell: Box<dyn Fn(usize) -> Value + 'a> = match array.data_type() {
            DataType::Float32 => Box::new(|row| float(array.as_primitive::<Float32Type>().value(row).into())),
            DataType::Float64 => Box::new(|row| float(array.as_primitive::<Float64Type>().value(row))),
            DataType::Binary => Box::new(move |row| bytes(array.as_binary::<i32>().value(row))),
            DataType::LargeBinary => Box::new(move |row| bytes(array.as_binary::<i64>().value(row))),
            DataType::Timestamp(TimeUnit::Microsecond, Some(_)) => Box::new(|row| {
                let micros = array.as_primitive::<TimestampMicrosecondType>().value(row);
                DateTime::from_timestamp_micros(micros).map_or(json!(micros), |time| json!(time))
            }),
            _ => return Ok(None),
        };
        Ok(Some(NullableEncoder::new(Box::new(Spelt(spell)), array.nulls().cloned())))
    }
}

fn float(value: f64) -> Value {
    match value {
        f64::INFINITY => json!("INF"),
        f64::NEG_INFINITY => json!("-INF"),
        _ if value.is_nan() => json!("NaN"),
        _ => json!(value),
    }
}

struct Spelt<'a>(Box<dyn Fn(usize) -> Value + 'a>);

impl Encoder for Spelt<'_> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        out.extend_from_slice(self.0(row).to_string().as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use arrow_array::{ArrayRef, BinaryArray, Date32Array, Float64Array, TimestampMicrosecondArray};

    use super::*;

    fn lines(column: impl Array + 'static) -> Vec<String> {
        let batch = RecordBatch::try_from_iter([("v", Arc::new(column) as ArrayRef)]).unwrap();
        let text = String::from_utf8(encode(&batch, Vec::new()).unwrap()).unwrap();
        text.lines().map(|line| line["{\"v\":".len()..line.len() - 1].to_owned()).collect()
    }

    #[test]
    fn no_value_is_lost() {
        let floats = [Some(0.1), Some(f64::NAN), Some(f64::INFINITY), Some(f64::NEG_INFINITY), None];
        assert_eq!(lines(Float64Array::from_iter(floats)), ["0.1", "\"NaN\"", "\"INF\"", "\"-INF\"", "null"]);
        assert_eq!(lines(BinaryArray::from_vec(vec![b"\xff\x00"])), ["\"/wA=\""]);
        assert_eq!(lines(Date32Array::from(vec![-1])), ["\"1969-12-31\""]);
        let times = TimestampMicrosecondArray::from(vec![1_000_001]).with_timezone("UTC");
        assert_eq!(lines(times), ["\"1970-01-01T00:00:01.000001Z\""]);
    }
}
