//! Records into Python objects, and Python objects into rows.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{
    IntoPyDict, PyBool, PyBytes, PyDate, PyDateTime, PyDict, PyFloat, PyList, PyMapping, PySequence, PyString, PyType,
};
use serde::ser::{Error, Serialize, SerializeTuple, Serializer};
use xsdgen_runtime::chrono::{DateTime, FixedOffset, NaiveDateTime, Utc};
use xsdgen_runtime::{Record, Value};

/// Deeper than any schema. A list can hold itself.
const DEEPEST_ROW: usize = 128;

fn decimal_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    DECIMAL.import(py, "decimal", "Decimal")
}

/// Every field of the record, with `None` for a null.
pub fn record_to_dict<'py>(py: Python<'py>, record: &Record) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    record.iter().try_for_each(|(name, value)| dict.set_item(name, to_object(py, value)?))?;
    Ok(dict)
}

fn to_object<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Boolean(value) => value.into_bound_py_any(py),
        Value::Int(value) => value.into_bound_py_any(py),
        Value::UInt(value) => value.into_bound_py_any(py),
        Value::Float(value) => value.into_bound_py_any(py),
        Value::Decimal(value) => decimal_type(py)?.call1((value.to_string(),)),
        Value::Date(value) => value.into_bound_py_any(py),
        Value::Timestamp(value) => value.into_bound_py_any(py),
        Value::String(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => bytes.into_bound_py_any(py),
        Value::List(items) => {
            let list = PyList::empty(py);
            items.iter().try_for_each(|item| list.append(to_object(py, item)?))?;
            Ok(list.into_any())
        }
        Value::Map(entries) => Ok(entries.into_py_dict(py)?.into_any()),
        Value::Record(record) => Ok(record_to_dict(py, record)?.into_any()),
        other => Err(PyTypeError::new_err(format!("{other:?} has no Python type"))),
    }
}

/// A row that a transform gave, or a part of one. The engine decides whether it fits its column.
pub struct Row<'py> {
    object: Bound<'py, PyAny>,
    depth: usize,
}

/// What an object is to serde.
enum Shape<'py> {
    Leaf(Value),
    Integer(i128),
    Entries(Vec<(Row<'py>, Row<'py>)>),
    Items(Vec<Row<'py>>),
}

impl<'py> Row<'py> {
    pub fn new(object: Bound<'py, PyAny>) -> Self {
        Self { object, depth: 0 }
    }

    fn shape(&self) -> PyResult<Shape<'py>> {
        let within = |object| Self { object, depth: self.depth + 1 };
        if self.depth > DEEPEST_ROW {
            Err(PyTypeError::new_err(format!("it is nested more than {DEEPEST_ROW} levels deep")))
        } else if let Some(leaf) = leaf(&self.object)? {
            Ok(Shape::Leaf(leaf))
        } else if let Ok(mapping) = self.object.cast::<PyMapping>() {
            let entries: Vec<(_, _)> = mapping.items()?.extract()?;
            Ok(Shape::Entries(entries.into_iter().map(|(key, value)| (within(key), within(value))).collect()))
        } else if self.object.hasattr("__index__")? {
            Ok(Shape::Integer(self.object.extract()?))
        } else if let Ok(sequence) = self.object.cast::<PySequence>() {
            Ok(Shape::Items(sequence.try_iter()?.map(|item| item.map(within)).collect::<PyResult<_>>()?))
        } else {
            Err(PyTypeError::new_err(format!("a {} cannot be written", self.object.get_type().name()?)))
        }
    }
}

fn leaf(object: &Bound<'_, PyAny>) -> PyResult<Option<Value>> {
    Ok(Some(match object {
        _ if object.is_none() => Value::Null,
        _ if object.is_instance_of::<PyString>() => Value::String(object.extract()?),
        _ if object.is_instance_of::<PyBool>() => Value::Boolean(object.extract()?),
        _ if object.is_instance_of::<PyFloat>() => Value::Float(object.extract()?),
        _ if object.is_instance_of::<PyBytes>() => Value::Bytes(object.extract()?),
        _ if object.is_instance_of::<PyDateTime>() => Value::Timestamp(timestamp(object)?),
        _ if object.is_instance_of::<PyDate>() => Value::Date(object.extract()?),
        _ if object.is_instance(decimal_type(object.py())?)? => Value::Decimal(decimal(object)?),
        _ => return Ok(None),
    }))
}

/// As in a document, no zone means UTC.
fn timestamp(moment: &Bound<'_, PyAny>) -> PyResult<DateTime<Utc>> {
    if moment.call_method0("utcoffset")?.is_none() {
        return Ok(moment.extract::<NaiveDateTime>()?.and_utc());
    }
    Ok(moment.call_method1("astimezone", (Utc,))?.extract::<DateTime<FixedOffset>>()?.to_utc())
}

fn decimal(number: &Bound<'_, PyAny>) -> PyResult<xsdgen_runtime::Decimal> {
    let text: String = number.call_method1("__format__", ("f",))?.extract()?;
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let fraction = fraction.trim_end_matches('0');
    let parts = format!("{whole}{fraction}").parse().ok().zip(fraction.len().try_into().ok());
    let (units, scale) = parts.ok_or_else(|| PyTypeError::new_err(format!("no decimal column holds {number}")))?;
    Ok(xsdgen_runtime::Decimal { units, scale })
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.shape().map_err(|exception| S::Error::custom(exception.value(self.object.py())))? {
            Shape::Leaf(value) => value.serialize(to),
            Shape::Integer(value) => to.serialize_i128(value),
            Shape::Entries(entries) => to.collect_map(entries),
            Shape::Items(items) if self.object.is_instance_of::<PyList>() => to.collect_seq(items),
            // A tuple may also be a struct's fields in order, or a map's entry.
            Shape::Items(items) => {
                let mut tuple = to.serialize_tuple(items.len())?;
                items.iter().try_for_each(|item| tuple.serialize_element(item))?;
                tuple.end()
            }
        }
    }
}
