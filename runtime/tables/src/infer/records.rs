//! From samples to the plan of their records.

use std::{collections::BTreeSet, io::Read, mem};

use xsdgen::{Schema, Selection};
use xsdgen_columns::{Carried, Memory, nearest};
use xsdgen_plan::{ElementPath, Field, Kind, Name, Plan, Scalar, Shape, Source, Spelling, Table, Target};
use xsdgen_read::xml::{Matcher, Place, QName};

use super::error::Error;
use super::outline::{DOCUMENT, Outline, Sharing};
use super::remembered::Recollection;
use super::stored::{Stored, add_text_struct};
use super::survey::{Around, Options, Survey};
use super::types::DOUBLE_WITH_POINT;
use super::{carried, xsd};

/// The load that a plan is for.
#[derive(Debug, Clone, Default)]
pub struct Destination {
    /// The tables that it adds to.
    pub stored: Stored,
    /// `--keep-order=false`.
    pub drops_order: bool,
    /// Whether the records were chosen by a look at the input, so that a path with no record is no mistake of the user's.
    pub has_chosen: bool,
    /// The most attributes and children that a record may have.
    pub max_columns: Option<usize>,
}

/// What a first pass gives.
#[derive(Debug)]
pub struct Inferred {
    /// The plan.
    pub plan: Plan,
    /// Whether the dataset has rows that were not inferred in this way. [`Stored::widen`] is then to have the plan last.
    pub fits_columns: bool,
    /// What the dataset is to keep.
    pub memory: Memory,
    /// The values of [`Stored::carry`], with their types.
    pub carry: Vec<Carried>,
    /// What the user should know.
    pub notes: Vec<String>,
}

/// The key under which a dataset keeps what has been learnt of the records that `selection` chooses.
pub fn memory_key(selection: &Selection) -> Result<String, Error> {
    let (level, (tag, table)) = (selection.chosen_level()?, selection.chosen_tag().unwrap_or_default());
    let paths: BTreeSet<_> =
        selection.chosen_paths()?.iter().map(|(path, table)| format!("{path} as {table}")).collect();
    Ok(match level {
        Some((level, _)) => format!("level {level}"),
        None if paths.is_empty() => format!("tag {} as {table}", name_of(tag).local),
        None => format!("records {}", Vec::from_iter(paths).join(", ")),
    })
}

/// The plan of the records that `selection` chooses, in `samples` and in all that went to `destination` before.
pub fn plan_for(
    selection: &Selection,
    samples: impl IntoIterator<Item = impl Read>,
    options: &Options,
    destination: &Destination,
) -> Result<Inferred, Error> {
    let (level, (tag, table)) = (selection.chosen_level()?, selection.chosen_tag().unwrap_or_default());
    let (tag, stored) = (name_of(tag), &destination.stored);
    let root = level.and_then(|(_, root)| root).map(|root| name_of(root).local.into_owned());
    let level = level.map(|(level, _)| level);
    let (paths, table_names): (Vec<_>, Vec<_>) = selection.chosen_paths()?.into_iter().unzip();
    let path_texts: Vec<_> = paths.iter().map(ElementPath::to_string).collect();
    let names = if paths.is_empty() { vec![&tag] } else { paths.iter().map(ElementPath::last).collect() };
    let kinds = names.into_iter().map(|name| (name.clone(), String::new())).collect();
    let matcher = Matcher::new(level.map_or(Place::Anywhere, Place::Depth), kinds)
        .with_paths(path_texts.iter().map(|path| (&**path, "")))
        .refusing_web_pages(level.is_some() && root.is_none())
        .with_carried(stored.carry.iter().map(|carried| carried.path.clone()).collect());
    let mut survey = Survey::new(matcher, Around::Names { root: root.clone() }, Sharing::Sparingly, options);
    survey.outline.widest_root = destination.max_columns.unwrap_or(usize::MAX);
    (survey.kind_names, survey.carried) = (ElementPath::names(&paths).into(), vec![None; stored.carry.len()]);
    let mut earlier = Recollection::resume(&mut survey, &stored.held, memory_key(selection)?)?;
    survey.read_all(samples)?;
    let Outline { nodes, .. } = &survey.outline;
    let is_met = |name: &String| nodes[DOCUMENT].links.iter().any(|link| nodes[link.node].name.local == **name);
    let unmet = paths.iter().zip(&*survey.kind_names).find(|(_, name)| !is_met(name)).map(|(path, _)| path);
    if nodes[DOCUMENT].links.is_empty() || (unmet.is_some() && survey.is_complete() && !destination.has_chosen) {
        let (target, wanted) = match (level, &root) {
            _ if let Some(path) = unmet => {
                (format!("element `{path}` outside other records"), Some(&*path.last().local))
            }
            (None, _) => (format!("element `{tag}`"), Some(&*tag.local)),
            (Some(level), None) => (format!("element at level {level}"), None),
            (Some(level), Some(root)) => (format!("element at level {level} under `{root}`"), Some(&**root)),
        };
        let others = mem::take(&mut survey.other_names).into_iter();
        return Err(survey.failure(target, wanted.map(|wanted| nearest(wanted, others)).unwrap_or_default()));
    }
    if earlier.is_blank() {
        stored.settle(&mut survey.outline, selection.chosen_tag().map(|(_, table)| table));
    }

    // The XSD has only the records, in one wrapper. Where they really stand is put into the plan afterwards.
    let within =
        if selection.chosen_tag().is_some() { Selection::tag(&*tag.local, table) } else { Selection::level(1) };
    let mut plan = plan_of(&survey.outline, &format!("all-{}", tag.local), &within)?;
    match level {
        Some(level) => plan.target = Target::Level(level),
        None if paths.is_empty() => {
            let table = &mut plan.tables.to_mut()[0];
            (table.record.xml, table.other_paths) = (tag, "".into());
        }
        None if selection.names_table() => {
            (plan.target, plan.tables.to_mut()[0].record.name) = (Target::Tag, table_names[0].clone().into());
        }
        None => plan.target = Target::Paths,
    }
    if !destination.drops_order {
        plan = plan.with_order();
    }
    earlier.fits_columns |= earlier.is_blank() && stored.has_any_of(&plan);
    let loose = survey.outline.names_where(|node| node.text.has_loose_words());
    let mut notes = Vec::from_iter(
        loose.map(|names| format!("some {names} have text instead of or beside their fields; it is in #text")),
    );
    stored.pin(&mut plan, &mut earlier.pins, &mut notes);
    if selection.chosen_tag().is_none() {
        survey.bad_names.iter().for_each(|name| make_known(&mut plan, name));
    }
    if !paths.is_empty() {
        let placed = paths.iter().zip(&*survey.kind_names).filter_map(|(path, name)| {
            let mut table = plan.tables.iter().find(|table| table.record.xml.local == **name)?.clone();
            (table.record.xml, table.path) = (path.last().clone(), path.to_string().into());
            Some(table)
        });
        plan.tables = placed.collect();
    }
    let typed = |(it, &values)| carried::typed(it, values, stored, survey.is_complete());
    let carry = stored.carry.iter().zip(&survey.carried).map(typed).collect::<Result<_, _>>()?;
    plan.roots = survey.roots.iter().map(|root| name_of(root)).collect();
    plan.entities = options.entities.iter().map(|(name, text)| (name.clone().into(), text.clone().into())).collect();
    Ok(Inferred { plan, fits_columns: earlier.fits_columns, memory: earlier.into_memory(&survey), carry, notes })
}

fn plan_of(outline: &Outline, wrapper: &str, selection: &Selection) -> Result<Plan, Error> {
    let (xsd, unsaid) = xsd::of_records(outline, wrapper);
    let mut plan = Schema::parse("the inferred schema", &xsd)?.plan(selection)?.without_order();
    for field in plan.structs.to_mut().iter_mut().flat_map(|owner| owner.fields.to_mut()) {
        match &mut field.shape {
            Shape::Scalar(scalar) if scalar.xsd_type == DOUBLE_WITH_POINT => {
                *scalar = Scalar::new(Kind::Float64, "xs:double");
                scalar.spelling = Spelling::WithPoint;
            }
            Shape::Scalar(scalar) => scalar.spelling = Spelling::Shortest,
            Shape::Struct(_) => {}
        }
    }
    for owner in plan.structs.to_mut().iter_mut().filter(|owner| owner.position(Source::Child).is_some()) {
        let Some(unsaid) = unsaid.get(&*owner.name) else { continue };
        owner.interleaved = unsaid.is_interleaved;
        if unsaid.has_loose_words {
            owner.fields.to_mut().push(Field::text(Scalar::STRING));
        }
    }
    Ok(plan)
}

/// Gives a table to records of which none could be read, so that the load rejects them and does not pass them over.
fn make_known(plan: &mut Plan, local: &str) {
    if plan.tables.iter().all(|table| table.record.xml.local != local) {
        let mut record = Field::child("", name_of(local), Shape::Struct(add_text_struct(plan, Scalar::STRING)));
        record.name = local.to_owned().into();
        plan.tables.to_mut().push(Table::new(record));
    }
}

/// Reads `local`, `prefix:local` or `{namespace}local`.
fn name_of(tag: &str) -> Name {
    let (namespace, name) = tag.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')).unwrap_or(("", tag));
    Name { local: QName::new(name).local.to_owned().into(), namespace: namespace.to_owned().into() }
}
