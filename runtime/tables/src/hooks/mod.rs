//! Transforms: a record in, and rows of any declared tables out.

mod converter;
mod leaf;
mod rows;
mod slot;

use std::{fmt, sync::Arc};

use arrow_schema::{DataType, SchemaRef};
use xsdgen_columns::hook::HookError;
use xsdgen_read::{FromRecord, Record};

pub use self::converter::Transformed;
pub use self::rows::Rows;

type Transform = Arc<dyn Fn(usize, Record, &mut Rows) -> Result<(), HookError> + Send + Sync>;

/// The transforms of a load, and the tables that they fill.
///
/// ```
/// use xsdgen_runtime::arrow_schema::{DataType, Field, Schema};
/// use xsdgen_runtime::hooks::Transforms;
/// use xsdgen_runtime::{Record, Value};
///
/// let subjects = Schema::new(vec![Field::new("subject", DataType::Utf8, false)]);
/// let transforms = Transforms::new().table("books", subjects).transform("books", |book: Record, rows| {
///     for subject in book.get("subject").map_or(&[][..], Value::items) {
///         rows.push("books", &(subject,));
///     }
///     Ok(())
/// });
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Transforms {
    tables: Vec<(String, SchemaRef)>,
    transforms: Vec<(String, Transform)>,
}

impl Transforms {
    /// No transform: every table is written as usual.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares a table that transforms push rows to.
    pub fn table(mut self, name: impl Into<String>, schema: impl Into<SchemaRef>) -> Self {
        self.tables.push((name.into(), schema.into()));
        self
    }

    /// Hands each record of `table` to `transform`, as a generated struct or a [`Record`], instead
    /// of writing it. The table must be [declared](Self::table) anew.
    ///
    /// Records come on any thread and in any order; their rows are written in record order. If the
    /// transform fails or panics, or a row does not fit, that record is rejected and has no rows.
    pub fn transform<T: FromRecord>(
        mut self,
        table: impl Into<String>,
        transform: impl Fn(T, &mut Rows) -> Result<(), HookError> + Send + Sync + 'static,
    ) -> Self {
        let typed = move |table, record, rows: &mut Rows| transform(T::from_record(table, record)?, rows);
        self.transforms.push((table.into(), Arc::new(typed)));
        self
    }
}

impl fmt::Debug for Transforms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let transformed: Vec<_> = self.transforms.iter().map(|(table, _)| table).collect();
        f.debug_struct("Transforms").field("tables", &self.tables).field("transforms", &transformed).finish()
    }
}

/// E5: the transforms do not go with the tables that are read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidHook {
    /// A transform is for a table that is not read.
    #[error("E5 invalid hook: a transform is for the table '{table}', but the tables are {}", tables.join(", "))]
    UnknownTable {
        /// The table that it names.
        table: String,
        /// The tables that it could name.
        tables: Vec<String>,
    },
    /// A table has a transform, and no declared schema.
    #[error("E5 invalid hook: the table '{table}' has a transform, but no output schema")]
    NoSchema {
        /// The table.
        table: String,
    },
    /// A table is written as usual, and so cannot have a declared schema.
    #[error("E5 invalid hook: the table '{table}' has an output schema, but no transform")]
    NoTransform {
        /// The table.
        table: String,
    },
    /// The tables are not those of a schema's records.
    #[error("E5 invalid hook: --flatten and --node-path take no transform")]
    NoPlan,
    /// A table has two transforms, or two schemas.
    #[error("E5 invalid hook: the table '{table}' has more than one {what}")]
    Repeated {
        /// The table.
        table: String,
        /// What is repeated.
        what: &'static str,
    },
    /// A schema has a type that rows cannot be written as, no column, or two fields of one name.
    #[error("E5 invalid hook: the output schema of '{table}' cannot have {data_type}")]
    UnsupportedType {
        /// The table.
        table: String,
        /// The type.
        data_type: DataType,
    },
}
