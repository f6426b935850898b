//! The simple types whose elements a schema expects `xsi:type` to give attributes.
//!
//! Most schemas extend `xs:string` somewhere, and mean nothing by that for their other strings. So a built-in type
//! counts only if it is extended by a type that no element has, for which `xsi:type` is the one use.

use std::collections::{HashMap, HashSet};
use std::iter;

use xsdgen_plan::rules::Rules;

use crate::model::{Definition, Id, Model, Type, XS};

pub(super) fn simple_types(model: &Model) -> HashSet<Id<Type>> {
    let built_in = Rules::new();
    let by_name: HashMap<_, _> =
        model.types.ids().take(built_in.types.len()).map(|id| (&*model.name(id).local, id)).collect();
    let base = |&id: &Id<Type>| match &model.types.get(id)?.definition {
        Definition::Complex(complex) => complex.base,
        Definition::Restriction { base, .. } => Some(*base),
        Definition::List { .. } | Definition::Union { .. } => Some(Id::ANY_SIMPLE_TYPE),
        Definition::BuiltIn(name) => {
            let base = built_in.types[built_in.types[built_in.built_in(name)?].base].name.as_ref()?;
            by_name.get(&*base.local).copied()
        }
    };
    let lineage = |id| iter::successors(Some(id), base).take_while(|&id| id != Id::ANY_TYPE);
    let declared = model.elements.iter().filter_map(|(_, element)| element.declared_type);
    let used: HashSet<_> = declared.flat_map(lineage).collect();
    let adds_attributes = |&id: &Id<Type>| {
        model.complex(id).is_ok_and(|complex| complex.is_some_and(|complex| !complex.attributes.is_empty()))
    };
    let bases = |subtype| {
        let is_used = used.contains(&subtype);
        lineage(subtype).filter(move |&id| !is_used || model.name(id).namespace != XS)
    };
    let is_simple = |&id: &Id<Type>| matches!(model.complex(id), Ok(None));
    model.types.globals.iter().copied().filter(adds_attributes).flat_map(bases).filter(is_simple).collect()
}
