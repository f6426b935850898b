//! The fields that complex types map to.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use xsdgen_plan::{Field, Name, Scalar, Shape, Source, Text, UniqueNames};

use super::Mapper;
use super::children::Child;
use crate::Error;
use crate::model::{AttributeUse, Count, Id, Type};

/// A field whose shape may not be known yet, as types refer to each other in cycles.
#[derive(Clone)]
pub(super) struct Member {
    pub field: Field,
    /// The types of a child's declarations; at least one. Any other field has none, and has its shape.
    pub types: Vec<Id<Type>>,
}

#[derive(Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    pub interleaved: bool,
}

/// The attributes of a type, inherited ones included.
#[derive(Default)]
struct Attributes<'m> {
    /// Each name's place in `fields`.
    places: HashMap<&'m Name, usize>,
    /// `None` where a restriction has prohibited one.
    fields: Vec<Option<Field>>,
    wildcard: bool,
}

impl From<Field> for Member {
    fn from(field: Field) -> Self {
        Self { field, types: Vec::new() }
    }
}

impl<'m> Mapper<'m> {
    /// The scalar that an element of this type maps to, or `None` for a struct.
    pub fn leaf(&mut self, id: Id<Type>) -> Result<Option<Scalar>, Error> {
        if self.model.complex(id)?.is_none() {
            return self.scalar(id).map(Some);
        }
        Ok(match &self.members(id)?.list[..] {
            [] => Some(Scalar::MARKER),
            [Member { field: Field { source: Source::Text, shape: Shape::Scalar(text), .. }, .. }] => {
                Some(text.clone())
            }
            _ => None,
        })
    }

    /// The fields of a complex type, with those that `xsi:type` can bring in.
    pub fn members(&mut self, id: Id<Type>) -> Result<Rc<Members>, Error> {
        if let Some(known) = self.members.get(&id) {
            return Ok(Rc::clone(known));
        }
        let mut members = self.own_members(id)?;
        let own = members.list.len();
        self.add_subtypes(id, &mut members)?;
        let is_extended = members.list.len() > own;
        let is_abstract = self.model.complex(id)?.is_some_and(|complex| complex.is_abstract);
        if is_extended || is_abstract {
            members.list.insert(0, Field::TYPE.into());
        }
        if is_extended && !is_abstract {
            members.list.push(Field::EXTENSION.into());
        }
        let mut names = UniqueNames::default();
        for Member { field, .. } in &mut members.list {
            field.name = names.claim(&field.name).into();
        }
        let members = Rc::new(members);
        self.members.insert(id, Rc::clone(&members));
        Ok(members)
    }

    fn add_subtypes(&mut self, id: Id<Type>, members: &mut Members) -> Result<(), Error> {
        let key = |member: &Member| (member.field.source, member.field.xml.clone());
        let mut namesakes: HashMap<_, _> = members.list.iter().enumerate().map(|(at, m)| (key(m), vec![at])).collect();
        for subtype in self.subtypes.below(id, &self.model.types) {
            let name = &self.model.name(subtype).local;
            let added = self.own_members(subtype)?;
            members.interleaved |= added.interleaved;
            for mut new in added.list {
                let places = namesakes.entry(key(&new)).or_default();
                self.spend(subtype, name.len() + places.len())?;
                if let Some(&place) = places.iter().find(|&&place| members.list[place].holds(&new)) {
                    members.list[place].share(&new, name);
                } else {
                    new.field.required = false;
                    new.field.subtypes = vec![name.clone()].into();
                    places.push(members.list.len());
                    members.list.push(new);
                }
            }
        }
        Ok(())
    }

    fn own_members(&mut self, id: Id<Type>) -> Result<Members, Error> {
        let attributes = self.attributes(id)?;
        let mut members = Members::default();
        members.list.extend(attributes.fields.into_iter().flatten().map(Member::from));
        members.list.extend(attributes.wildcard.then(|| Field::ANY_ATTRIBUTE.into()));
        if let Some(text) = self.simple_content(id)? {
            members.list.push(Field::text(self.scalar(text)?).into());
        } else if self.is_mixed(id)? {
            members.list.push(Field::text(Scalar::MARKUP).into());
        } else {
            let children = self.children(id)?;
            for child in &children.named {
                members.list.push(self.child(child)?);
            }
            members.list.extend(children.wildcard.then(|| Field::ANY.into()));
            members.interleaved = children.interleaved;
        }
        Ok(members)
    }

    /// The simple type of a complex type's text. An extension that adds only attributes keeps its base's.
    pub fn simple_content(&self, id: Id<Type>) -> Result<Option<Id<Type>>, Error> {
        let Some(complex) = self.model.complex(id)? else { return Ok(Some(id)) };
        match (complex.simple_content, complex.base) {
            (None, Some(base)) if complex.extends => self.simple_content(base),
            (own, _) => Ok(own),
        }
    }

    fn is_mixed(&self, id: Id<Type>) -> Result<bool, Error> {
        let Some(complex) = self.model.complex(id)? else { return Ok(false) };
        match complex.base {
            Some(base) if complex.extends && !complex.mixed => self.is_mixed(base),
            _ => Ok(complex.mixed),
        }
    }

    pub fn child(&mut self, child: &Child) -> Result<Member, Error> {
        let (model, name) = (self.model, self.model.name(child.element));
        let element = model.get(child.element)?;
        let mut field = Field::child("", name.clone(), Shape::Scalar(Scalar::UNTYPED));
        field.name = name.local.clone();
        field.repeated = child.occurs.most == Count::Many;
        field.required = child.occurs.required;
        field.default = element.default.clone().into();
        field.doc = self.comment([child.doc, &element.doc], model.type_of(child.element)?)?;
        let mut types = Vec::new();
        for id in child.declarations() {
            let declared = model.get(id)?;
            admit(&mut field, declared.nillable, &declared.default);
            types.push(model.type_of(id)?);
        }
        self.spend(child.element, size(&field) + size_of_val(&types[..]))?;
        Ok(Member { field, types })
    }

    fn attributes(&mut self, id: Id<Type>) -> Result<Attributes<'m>, Error> {
        let model = self.model;
        let Some(complex) = model.complex(id)? else { return Ok(Attributes::default()) };
        let mut all = complex.base.map_or_else(|| Ok(Attributes::default()), |base| self.attributes(base))?;
        all.wildcard &= complex.extends;
        // XSD 1.1 lets attribute groups refer to each other in circles.
        let (mut open, mut expanded) = (complex.attributes.iter().rev().collect::<Vec<_>>(), HashSet::new());
        while let Some(used) = open.pop() {
            self.spend(id, size_of::<AttributeUse>())?;
            match used {
                AttributeUse::Allowed { attribute, required, doc } => {
                    let (name, declared) = (model.name(*attribute), model.get(*attribute)?);
                    let mut field = Field::attribute("", name.clone(), self.scalar(declared.declared_type)?);
                    field.name = format!("_{}", name.local).into();
                    field.required = *required;
                    field.doc = self.comment([doc, &declared.doc], declared.declared_type)?;
                    self.spend(id, size(&field))?;
                    all.set(name, Some(field));
                }
                AttributeUse::Prohibited(name) if !complex.extends => all.set(name, None),
                AttributeUse::Group(group) if expanded.insert(*group) => {
                    open.extend(model.get(*group)?.uses.iter().rev())
                }
                AttributeUse::Wildcard => all.wildcard = true,
                AttributeUse::Prohibited(_) | AttributeUse::Group(_) => {}
            }
        }
        Ok(all)
    }

    /// The first documentation there is: of a reference, of a declaration, or of its type.
    fn comment(&self, nearer: [&str; 2], declared_type: Id<Type>) -> Result<Text, Error> {
        let of_type = &self.model.get(declared_type)?.doc;
        Ok(nearer.into_iter().find(|doc| !doc.is_empty()).unwrap_or(of_type).to_owned().into())
    }
}

impl<'m> Attributes<'m> {
    /// An attribute that is declared again keeps its place.
    fn set(&mut self, name: &'m Name, field: Option<Field>) {
        let place = *self.places.entry(name).or_insert(self.fields.len());
        match self.fields.get_mut(place) {
            Some(known) => *known = field,
            None => self.fields.push(field),
        }
    }
}

impl Member {
    /// Whether a subtype's field of the same name needs no field beside this one.
    fn holds(&self, new: &Self) -> bool {
        let same_scalar = matches!((&self.field.shape, &new.field.shape), (Shape::Scalar(a), Shape::Scalar(b))
            if (a.kind, a.list, &a.xsd_type) == (b.kind, b.list, &b.xsd_type));
        let same_type = same_scalar && self.types.first() == new.types.first();
        self.field.subtypes.is_empty() || (same_type && self.field.repeated == new.field.repeated)
    }

    fn share(&mut self, new: &Self, subtype: &Text) {
        let field = &mut self.field;
        field.repeated |= new.field.repeated;
        admit(field, new.field.nillable, &new.field.default);
        if field.subtypes.is_empty() {
            return;
        }
        field.subtypes.to_mut().push(subtype.clone());
        if let (Shape::Scalar(kept), Shape::Scalar(other)) = (&mut field.shape, &new.field.shape)
            && kept.rich != other.rich
        {
            kept.rich = xsdgen_plan::Kind::String;
        }
    }
}

/// Loosens a field so that it also takes the elements of another declaration, which may be nil or empty.
fn admit(field: &mut Field, nillable: bool, default: &str) {
    field.nillable |= nillable;
    field.required &= !nillable && (default.is_empty() || !field.default.is_empty());
}

/// What a field costs to make, in bytes.
fn size(field: &Field) -> usize {
    let texts = [&field.name, &field.xml.local, &field.xml.namespace, &field.default, &field.doc];
    2 * (size_of::<Member>() + texts.iter().map(|text| text.len()).sum::<usize>())
}
