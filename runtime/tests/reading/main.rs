//! Documents in, values out: examples of every rule, and properties over random schemas.

mod datatypes;
mod documents;
mod exactness;
#[cfg(feature = "flat")]
mod flat;
mod lenient;
mod limits;
mod loans;
mod markup;
mod model;
mod prolog;
mod properties;
mod recovery;
mod spelling;
mod support;
mod surprises;
mod tables;
mod tracks;
mod unclosed;
mod values;
