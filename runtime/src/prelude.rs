//! What generated code imports, with a glob.
//!
//! A schema's own types may take any of these names, even `Option`. The generated code then writes
//! `prelude::Option`.

#[doc(no_inline)]
pub use std::{boxed::Box, convert::From, option::Option, result::Result, string::String, vec::Vec};

#[doc(no_inline)]
pub use ::{
    chrono,
    serde::{Deserialize, Serialize},
    xsdgen_plan::{Field, Kind, Name, Plan, Scalar, Shape, Struct, Table, Target, Text},
};

#[doc(hidden)]
pub use crate::prelude;
pub use crate::typed::{Attributes, Fields, FromFields, FromValue};
#[doc(no_inline)]
pub use crate::{Decimal, FromRecord, Mismatch, Record, Records, TypedTable};
