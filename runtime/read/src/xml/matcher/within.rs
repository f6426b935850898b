//! Which records a schema allows inside a record.

use std::{collections::HashSet, mem};

use xsdgen_plan::{Field, Kind, Plan, Shape, Source};

/// Which of `kinds` can stand within an element named `local`; `None` if that can hold itself.
pub(super) fn kinds_within(plan: &Plan, local: &str, kinds: &HashSet<&str>) -> Option<Vec<String>> {
    let struct_of = |field: &Field| if let Shape::Struct(id) = field.shape { Some(id) } else { None };
    let takes_any = |field: &Field| {
        field.source == Source::Any || matches!(&field.shape, Shape::Scalar(scalar) if scalar.kind == Kind::Markup)
    };
    let is_open = |field: &Field| match struct_of(field) {
        Some(id) => plan.structs[id].fields.iter().any(|own| own.source != Source::Child && takes_any(own)),
        None => takes_any(field),
    };
    let records = plan.tables.iter().map(|table| &table.record);
    let fields = records.chain(plan.structs.iter().flat_map(|owner| owner.fields.iter()));
    let declarations: Vec<_> =
        fields.filter(|field| field.source == Source::Child && field.xml.local == local).collect();
    if declarations.iter().any(|field| is_open(field)) {
        return None;
    }
    let mut open: Vec<_> = declarations.into_iter().filter_map(struct_of).collect();
    let (mut seen, mut found) = (vec![false; plan.structs.len()], HashSet::new());
    while let Some(id) = open.pop() {
        if !mem::replace(&mut seen[id], true) {
            let children = plan.structs[id].fields.iter().filter(|field| field.source == Source::Child);
            found.extend(children.clone().filter_map(|child| kinds.get(&*child.xml.local).copied()));
            open.extend(children.filter_map(struct_of));
        }
    }
    (!found.contains(local)).then(|| found.into_iter().map(str::to_owned).collect())
}
