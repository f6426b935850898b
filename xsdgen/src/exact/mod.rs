//! `--model exact`: Rust types that say what the schema says, and that read and write themselves.
//!
//! A model is lowered to items, which are the Rust types as plain data. Some of their fields are then boxed, and they
//! are printed. What does not vary with the schema is in the runtime's module `exact`.

mod boxing;
mod items;
mod lower;
mod print;
mod records;

use xsdgen_plan::Plan;

use crate::model::Model;
use crate::{Error, rules};

/// The module for `model`, with a first line that names the file `origin`. It streams the records of `plan`, if any.
pub(crate) fn source(
    model: &Model,
    plan: Option<&Plan>,
    entities: &[(String, String)],
    origin: &str,
) -> Result<String, Error> {
    let mut items = lower::items(model)?;
    let records = plan.map(|plan| records::find(&mut items, plan)).transpose()?;
    boxing::add_boxes(&mut items);
    let rules = plan.map_or_else(|| rules::text(model, &[]), |plan| plan.rules.to_string());
    Ok(print::source(&items, records.as_ref(), &model.prefixes, entities, &rules, origin))
}
