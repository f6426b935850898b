//! The generator.

mod dtd;
mod error;
mod finder;
mod map;
mod model;
mod schema;
mod selection;
mod source;
mod xsd;

pub use error::{Error, Location};
pub use schema::{Schema, read_entities};
pub use selection::Selection;
pub use xsdgen_plan as plan;
