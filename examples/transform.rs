//! A loading command with a transform: it drops some records, changes the rest, and fills a second table.
//!
//! ```text
//! cargo run --release --example transform -- -i examples/measurements/data.xml -o out
//! ```

use std::process::ExitCode;

use xsdgen_runtime::arrow_schema::{DataType, Field, Schema};
use xsdgen_runtime::cli::Command;
use xsdgen_runtime::hooks::{Rows, Transforms};
use xsdgen_runtime::pipeline::HookError;

/// What `xsdgen schema.xsd --xml-tag measurement --table-name measurements` prints.
mod reader {
    include!("measurements/reader.rs");
}

#[derive(serde::Serialize)]
struct Scaled<'m> {
    sensor_id: &'m str,
    value: f64,
    scaled_value: f64,
}

fn transform(measurement: reader::Measurement, rows: &mut Rows) -> Result<(), HookError> {
    if measurement.status == "drop" {
        return Ok(());
    }
    let (sensor_id, value) = (&measurement.id.to_uppercase(), measurement.value);
    rows.push("measurements", &Scaled { sensor_id, value, scaled_value: (value * 1000.0).round() / 100.0 });
    for tag in &measurement.tag {
        // A tuple gives the columns in order.
        rows.push("measurement_tags", &(sensor_id, tag));
    }
    Ok(())
}

/// The command, with every flag of the presets.
pub fn command() -> Command {
    let text = |name| Field::new(name, DataType::Utf8, false);
    let number = |name| Field::new(name, DataType::Float64, false);
    let transforms = Transforms::new()
        .table("measurements", Schema::new(vec![text("sensor_id"), number("value"), number("scaled_value")]))
        .table("measurement_tags", Schema::new(vec![text("sensor_id"), text("tag")]))
        .transform("measurements", transform);
    Command::new("transform", &reader::PLAN).transforms(transforms)
}

fn main() -> ExitCode {
    command().main()
}
