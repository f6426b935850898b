//! The records of a plan, among the items.

use std::collections::HashSet;

use xsdgen_plan::{Name, Plan, Target};

use super::items::{DOCUMENT, Doc, Field, Items, Kind, Source, Ty};
use crate::Error;
use crate::model::Bounds;

/// What a module needs to stream records.
pub(super) struct Records {
    /// A record as a whole: an element, or the enum of several.
    pub record: Field,
    /// How far below the root they stand; `None` for anywhere.
    pub level: Option<usize>,
    pub names: Vec<Name>,
    pub roots: Vec<Name>,
    /// The elements around the first of them, the root first.
    pub path: Vec<Name>,
}

/// An element, with the place of its parent in the level above.
type Step<'i> = (&'i Name, &'i Field, usize);

pub(super) fn find(items: &mut Items, plan: &Plan) -> Result<Records, Error> {
    let level = if let Target::Level(level) = plan.target { Some(level) } else { None };
    let names: Vec<Name> = plan.tables.iter().map(|table| table.record.xml.clone()).collect();
    let contained: HashSet<&Name> =
        items.0[DOCUMENT + 1..].iter().flat_map(|item| item.kind.fields()).filter_map(name).collect();
    let globals = items[DOCUMENT].kind.fields().iter().filter_map(|field| Some((name(field)?, field, 0)));
    let admitted: HashSet<&Name> = plan.roots.iter().collect();
    let (unlikely, likely): (Vec<Step>, Vec<Step>) =
        globals.filter(|(name, ..)| admitted.contains(name)).partition(|(name, ..)| contained.contains(name));
    let [from_all, from_likely] = [[&likely[..], &unlikely].concat(), likely].map(|roots| levels(items, roots, level));

    let mut found = Vec::new();
    for wanted in &names {
        let Some((field, path)) = search(&from_all, level, |name, _| name == wanted) else { continue };
        // A global element is found at the top, though documents have it further down.
        let lower = search(&from_likely, level, |name, other| name == wanted && other.ty == field.ty);
        let record = Field { bounds: Bounds::ONCE, ..field.clone() };
        found.push((record, lower.map_or(path, |(_, path)| path)));
    }
    let Some((first, path)) = found.first().cloned() else {
        return Err(Error::TargetNotFound {
            target: "such record that a document can have".into(),
            nearest: Vec::new(),
        });
    };
    let record = if found.len() == 1 {
        first
    } else {
        let variants = Kind::Enum(found.into_iter().map(|(record, _)| record).collect());
        let id = items.add("Record", Some("any"), Doc::new("", "A record of any kind."), variants);
        Field::new("", Doc::default(), Source::Group, Ty::Item(id))
    };
    Ok(Records { record, level, names, roots: plan.roots.to_vec(), path })
}

fn name(field: &Field) -> Option<&Name> {
    if let Source::Element { name, .. } = &field.source { Some(name) } else { None }
}

/// The elements of each level down to `last`. Without one, each type is expanded only where it is met first.
fn levels<'i>(items: &'i Items, roots: Vec<Step<'i>>, last: Option<usize>) -> Vec<Vec<Step<'i>>> {
    let (mut levels, mut expanded) = (vec![roots], HashSet::new());
    while let Some(parents) =
        levels.last().filter(|level| !level.is_empty() && last.is_none_or(|last| levels.len() <= last))
    {
        let mut children = Vec::new();
        for (place, (_, parent, _)) in parents.iter().enumerate() {
            let mut open = vec![*parent];
            while let Some(field) = open.pop() {
                let Some(id) = items.held(&field.ty).filter(|&id| expanded.insert(id)) else { continue };
                let fields = items[id].kind.fields();
                children.extend(fields.iter().filter_map(|field| Some((name(field)?, field, place))));
                open.extend(fields.iter().rev().filter(|field| name(field).is_none()));
            }
        }
        levels.push(children);
        if last.is_some() {
            expanded.clear();
        }
    }
    levels
}

/// The first element that `is_wanted`, at `level` or else at the shallowest, with the names above it.
fn search<'i>(
    levels: &[Vec<Step<'i>>],
    level: Option<usize>,
    is_wanted: impl Fn(&Name, &Field) -> bool,
) -> Option<(&'i Field, Vec<Name>)> {
    let mut candidates = levels.iter().enumerate().skip(level.unwrap_or(0));
    let (depth, &(_, field, mut parent)) = candidates
        .find_map(|(depth, steps)| Some((depth, steps.iter().find(|(name, field, _)| is_wanted(name, field))?)))?;
    let mut path = Vec::new();
    for steps in levels[..depth].iter().rev() {
        path.push(steps[parent].0.clone());
        parent = steps[parent].2;
    }
    path.reverse();
    Some((field, path))
}
