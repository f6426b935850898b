//! The plan itself: the tables, and the structs and enumerations that they reach, numbered breadth first.

use std::collections::{HashMap, HashSet, VecDeque};

use xsdgen_plan::{Enumeration, Field, Plan, Scalar, Shape, Struct, Table, Target};

use super::children::Child;
use super::members::Member;
use super::scalar::union;
use super::{Mapper, extended};
use crate::Error;
use crate::model::{Definition, FacetKind, Id, Type};

pub(super) struct Assembler<'m> {
    mapper: Mapper<'m>,
    structs: Vec<Struct>,
    enumerations: Vec<Enumeration>,
    /// For each type that has one, its place in `structs` or in `enumerations`.
    places: HashMap<Id<Type>, usize>,
    /// The types whose structs have no fields yet.
    waiting: VecDeque<Id<Type>>,
    /// The simple types to which `xsi:type` is expected to add attributes.
    extended: HashSet<Id<Type>>,
}

impl<'m> Assembler<'m> {
    pub fn new(mapper: Mapper<'m>) -> Self {
        let (extended, places) = (extended::simple_types(mapper.model), HashMap::new());
        Self { mapper, structs: Vec::new(), enumerations: Vec::new(), places, waiting: VecDeque::new(), extended }
    }

    pub fn plan(mut self, target: Target, records: Vec<(String, Child)>) -> Result<Plan, Error> {
        let mut plan = Plan::new(target, &[], &[]);
        plan.tables = records.into_iter().map(|(name, record)| self.table(name, &record)).collect::<Result<_, _>>()?;
        while let Some(id) = self.waiting.pop_front() {
            let members = self.mapper.members(id)?;
            let fields = members.list.iter().map(|member| self.field(member)).collect::<Result<_, _>>()?;
            let place = self.places[&id];
            self.structs[place].fields = fields;
            self.structs[place].interleaved = members.interleaved;
            self.admit_subtypes(place, &members.list);
        }
        plan.structs = self.structs.into();
        plan.enumerations = self.enumerations;
        Ok(plan)
    }

    fn table(&mut self, name: String, record: &Child) -> Result<Table, Error> {
        let member = self.mapper.child(record)?;
        let mut record = self.field(&member)?;
        if let Shape::Scalar(text) = record.shape {
            let place = self.add_struct(&record.xml.local, &record.doc, vec![Field::text(text)]);
            self.admit_subtypes(place, &[member]);
            record.shape = Shape::Struct(place);
        }
        (record.name, record.repeated, record.required) = (name.into(), false, false);
        Ok(Table::new(record))
    }

    /// Has the struct at `place` keep what `xsi:type` adds to `members`, if the schema expects that of any.
    fn admit_subtypes(&mut self, place: usize, members: &[Member]) {
        if members.iter().flat_map(|member| &member.types).any(|id| self.extended.contains(id)) {
            self.structs[place].admit_subtypes();
        }
    }

    fn field(&mut self, member: &Member) -> Result<Field, Error> {
        let mut field = member.field.clone();
        if let [first, others @ ..] = &member.types[..] {
            field.shape = match self.mapper.leaf(*first)? {
                Some(scalar) => Shape::Scalar(self.widened(scalar, others)?),
                None => Shape::Struct(self.struct_of(*first, &field)?),
            };
        }
        if let Shape::Scalar(Scalar { enumeration: Some(index), .. }) = &mut field.shape {
            *index = self.enumeration_of(Id::new(*index))?;
        }
        Ok(field)
    }

    /// A scalar that also holds the values of a name's other declarations.
    fn widened(&mut self, mut scalar: Scalar, others: &[Id<Type>]) -> Result<Scalar, Error> {
        for &other in others {
            let Some(other) = self.mapper.leaf(other)? else { continue };
            scalar.white_space = scalar.white_space.min(other.white_space);
            if (other.kind, other.rich, other.list) != (scalar.kind, scalar.rich, scalar.list) {
                let has_markup = [&scalar, &other].iter().any(|each| each.kind == Scalar::MARKUP.kind);
                scalar = if has_markup { Scalar::MARKUP } else { union(&[scalar, other]) };
            }
        }
        Ok(scalar)
    }

    fn struct_of(&mut self, id: Id<Type>, user: &Field) -> Result<usize, Error> {
        if let Some(&place) = self.places.get(&id) {
            return Ok(place);
        }
        let model = self.mapper.model;
        let doc = &*model.get(id)?.doc;
        // An anonymous type is usually documented on its element.
        let doc = if doc.is_empty() && !model.types.is_global(id) { &user.doc } else { doc };
        let place = self.add_struct(&model.name(id).local, doc, Vec::new());
        self.places.insert(id, place);
        self.waiting.push_back(id);
        Ok(place)
    }

    fn add_struct(&mut self, name: &str, doc: &str, fields: Vec<Field>) -> usize {
        let mut added = Struct::new("", &[]);
        (added.name, added.doc, added.fields) = (name.to_owned().into(), doc.to_owned().into(), fields.into());
        self.structs.push(added);
        self.structs.len() - 1
    }

    fn enumeration_of(&mut self, id: Id<Type>) -> Result<usize, Error> {
        let (model, next) = (self.mapper.model, self.enumerations.len());
        let (listing, place) = (model.get(id)?, *self.places.entry(id).or_insert(next));
        if let Definition::Restriction { facets, .. } = &listing.definition
            && place == next
        {
            let (mut added, mut seen) = (Enumeration::default(), HashSet::new());
            added.name = model.name(id).local.to_string();
            added.doc = listing.doc.clone();
            let white_space = self.mapper.scalar(id)?.white_space;
            let listed = facets.all.iter().filter(|facet| facet.kind == FacetKind::Enumeration);
            let values = listed.map(|it| (white_space.apply(it.value.text.trim_ascii()).into_owned(), it.doc.clone()));
            added.values = values.filter(|(value, _)| seen.insert(value.clone())).collect();
            self.enumerations.push(added);
        }
        Ok(place)
    }
}
