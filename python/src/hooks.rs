//! Python functions as transforms and file checks. They run on the pipeline's threads.

use std::path::PathBuf;

use arrow_pyarrow::PyArrowType;
use pyo3::prelude::*;
use xsdgen_runtime::Record;
use xsdgen_runtime::arrow_schema::Schema;
use xsdgen_runtime::cli::Command;
use xsdgen_runtime::hooks::{Rows, Transforms};
use xsdgen_runtime::pipeline::{HookError, Input, Pipeline, Settings, Verify};

use crate::errors::ChecksumError;
use crate::exit;
use crate::values::{Row, record_to_dict};

/// `_hooks.Hooks`, whose functions raise with the text that the reject is to have.
#[derive(FromPyObject)]
pub struct Hooks {
    transforms: Vec<(String, Py<PyAny>)>,
    schemas: Vec<(String, PyArrowType<Schema>)>,
    checks: Vec<(Option<String>, Py<PyAny>)>,
}

impl Hooks {
    pub fn add_to(self, command: Command) -> Command {
        let is_plain = self.transforms.is_empty() && self.schemas.is_empty();
        let mut transforms = Transforms::new();
        for (table, schema) in self.schemas {
            transforms = transforms.table(table, schema.0);
        }
        for (table, function) in self.transforms {
            transforms =
                transforms.transform(table, move |record, rows| call(|py| transform(function.bind(py), &record, rows)));
        }
        let command = if is_plain { command } else { command.transforms(transforms) };
        command.configure(|_, pipeline| Ok(self.checks.into_iter().fold(pipeline, add_check)))
    }
}

fn transform(function: &Bound<'_, PyAny>, record: &Record, rows: &mut Rows) -> PyResult<()> {
    let tables = function.call1((record_to_dict(function.py(), record)?,))?;
    for (table, items) in tables.extract::<Vec<(String, Vec<Bound<'_, PyAny>>)>>()? {
        items.into_iter().for_each(|row| rows.push(&table, &Row::new(row)));
    }
    Ok(())
}

fn add_check(pipeline: Pipeline, (table, function): (Option<String>, Py<PyAny>)) -> Pipeline {
    let check = move |input: &Input| call(|py| function.call1(py, (input.path(), input.name())).map(drop));
    match table {
        Some(table) => pipeline.check_files_for(table, check),
        None => pipeline.check_files(check),
    }
}

fn call(hook: impl FnOnce(Python<'_>) -> PyResult<()>) -> Result<(), HookError> {
    let result = exit::visit(|py| hook(py).map_err(|exception| exception.value(py).to_string().into()));
    // A failure would be recorded as the fault of the record or the file. Stopping here is as safe as a kill.
    result.unwrap_or_else(|| {
        loop {
            std::thread::park();
        }
    })
}

/// Checks a file against its published checksum, which it must have.
#[pyfunction]
pub fn verify(py: Python<'_>, path: PathBuf, name: String) -> PyResult<()> {
    let mut settings = Settings::default();
    settings.verify = Some(Verify::Require);
    let input = Input::described(path, name, None, false);
    py.detach(|| input.verify(&settings)).map_err(|error| ChecksumError::new_err(error.to_string()))
}
