//! What a rule gives: a tidy table's name, comments and columns, for one batch of records.

use std::collections::HashMap;
use std::sync::Arc;

use xsdgen_runtime::arrow_array::builder::StringBuilder;
use xsdgen_runtime::arrow_array::types::Date32Type;
use xsdgen_runtime::arrow_array::{ArrayRef, BooleanArray, Date32Array, Int32Array, Int64Array, RecordBatch};
use xsdgen_runtime::arrow_schema::{ArrowError, Field, Schema};
use xsdgen_runtime::chrono::NaiveDate;

use super::text::Text;
use super::values::Values;

pub(super) struct Table {
    pub name: &'static str,
    comment: &'static str,
    columns: Vec<Result<(Field, ArrayRef), ArrowError>>,
}

impl Table {
    pub fn new(name: &'static str, comment: &'static str) -> Self {
        Self { name, comment, columns: Vec::new() }
    }

    /// Adds a column, whose type is that of its values.
    pub fn column<T: Cell>(mut self, name: &str, values: Values<T>, comment: &str) -> Self {
        let field = |array: &ArrayRef| Field::new(name, array.data_type().clone(), true).with_metadata(noting(comment));
        self.columns.push(T::array(values.0).map(|array| (field(&array), array)));
        self
    }

    pub fn finish(self) -> Result<RecordBatch, ArrowError> {
        let (fields, arrays): (Vec<_>, _) = self.columns.into_iter().collect::<Result<_, _>>()?;
        RecordBatch::try_new(Schema::new(fields).with_metadata(noting(self.comment)).into(), arrays)
    }
}

fn noting(comment: &str) -> HashMap<String, String> {
    HashMap::from([("comment".to_owned(), comment.to_owned())])
}

/// A type of value that a tidy column can have.
pub(super) trait Cell: Sized {
    fn array(values: Vec<Option<Self>>) -> Result<ArrayRef, ArrowError>;
}

macro_rules! cells {
    ($($cell:ty => $array:expr,)*) => {$(
        impl Cell for $cell {
            fn array(values: Vec<Option<Self>>) -> Result<ArrayRef, ArrowError> {
                $array(values)
            }
        }
    )*};
}

cells! {
    bool => fixed::<_, BooleanArray>,
    i32 => fixed::<_, Int32Array>,
    i64 => fixed::<_, Int64Array>,
    NaiveDate => dates,
    &str => texts,
    String => texts,
    Text<'_> => texts,
}

fn fixed<T, A>(values: Vec<Option<T>>) -> Result<ArrayRef, ArrowError>
where
    A: From<Vec<Option<T>>> + xsdgen_runtime::arrow_array::Array + 'static,
{
    Ok(Arc::new(A::from(values)))
}

fn dates(values: Vec<Option<NaiveDate>>) -> Result<ArrayRef, ArrowError> {
    fixed::<_, Date32Array>(Values(values).map(Date32Type::from_naive_date).0)
}

fn texts(values: Vec<Option<impl AsRef<str>>>) -> Result<ArrayRef, ArrowError> {
    let bytes = values.iter().flatten().map(|text| text.as_ref().len()).sum();
    if bytes > i32::MAX as usize {
        return Err(ArrowError::OffsetOverflowError(bytes));
    }
    let mut array = StringBuilder::with_capacity(values.len(), bytes);
    array.extend(values);
    Ok(Arc::new(array.finish()))
}
