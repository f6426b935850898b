//! Documents in, values out: examples of every rule, and properties over random schemas.

mod documents;
mod limits;
mod model;
mod properties;
mod recovery;
mod spelling;
mod support;
mod tables;
mod values;
