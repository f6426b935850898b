//! The fields that complex types map to.

use std::rc::Rc;

use xsdgen_plan::{Field, Scalar, Shape, Source, Text};

use super::Mapper;
use super::children::{Child, Count};
use crate::Error;
use crate::model::{Id, Type, ValueConstraint};

/// A field whose shape may not be known yet, as types refer to each other in cycles.
#[derive(Clone)]
pub(super) struct Member {
    pub field: Field,
    /// The types of a child's declarations; at least one. Any other field has none, and has its shape.
    pub types: Vec<Id<Type>>,
}

#[derive(Clone, Default)]
pub(super) struct Members {
    pub list: Vec<Member>,
    pub interleaved: bool,
}

impl From<Field> for Member {
    fn from(field: Field) -> Self {
        Self { field, types: Vec::new() }
    }
}

impl Mapper<'_> {
    /// The scalar that an element of this type maps to, or `None` for a struct.
    pub fn leaf(&mut self, id: Id<Type>) -> Result<Option<Scalar>, Error> {
        if self.model.complex(id)?.is_none() {
            return self.scalar(id).map(Some);
        }
        let members = self.members(id)?;
        Ok(match &members.list[..] {
            [] => Some(Scalar::MARKER),
            [only] if only.field.source == Source::Text => only.scalar().cloned(),
            _ => None,
        })
    }

    /// The fields that a complex type declares or inherits. Their names may still clash.
    pub fn own_members(&mut self, id: Id<Type>) -> Result<Rc<Members>, Error> {
        if let Some(known) = self.own_members.get(&id) {
            return Ok(Rc::clone(known));
        }
        let mut members = Members::default();
        members.list.extend(self.attribute_fields(id)?.into_iter().map(Member::from));
        if let Some(text) = self.model.simple_content(id)? {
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
        let members = Rc::new(members);
        self.own_members.insert(id, Rc::clone(&members));
        Ok(members)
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
        set_default(&mut field, element.value.as_ref().filter(|it| !it.value.text.is_empty()));
        field.alternatives = model.alternatives(child.element)?;
        field.doc = self.comment([child.doc, &element.doc], model.type_of(child.element)?)?;
        let mut types = Vec::new();
        for id in child.declarations() {
            let declared = model.get(id)?;
            admit(&mut field, declared.nillable, declared.value.as_ref().map_or("", |it| &it.value.text));
            types.push(model.type_of(id)?);
        }
        self.spend(child.element, size(&field) + size_of_val(&types[..]))?;
        Ok(Member { field, types })
    }

    /// The first documentation there is: of a reference, of a declaration, or of its type.
    pub fn comment(&self, nearer: [&str; 2], declared_type: Id<Type>) -> Result<Text, Error> {
        let of_type = &self.model.get(declared_type)?.doc;
        Ok(nearer.into_iter().find(|doc| !doc.is_empty()).unwrap_or(of_type).to_owned().into())
    }
}

impl Member {
    /// The scalar of an attribute or of text.
    pub fn scalar(&self) -> Option<&Scalar> {
        match &self.field.shape {
            Shape::Scalar(scalar) if self.types.is_empty() => Some(scalar),
            _ => None,
        }
    }
}

pub(super) fn set_default(field: &mut Field, constraint: Option<&ValueConstraint>) {
    field.default = constraint.map(|it| it.value.text.clone()).unwrap_or_default().into();
    field.has_default = constraint.is_some();
}

/// Loosens a field so that it also takes the elements of another declaration, which may be nil or empty.
pub(super) fn admit(field: &mut Field, nillable: bool, default: &str) {
    field.nillable |= nillable;
    field.required &= !nillable && (default.is_empty() || !field.default.is_empty());
}

/// The bytes that a field takes.
pub(super) fn size(field: &Field) -> usize {
    let texts = [&field.name, &field.xml.local, &field.xml.namespace, &field.default, &field.doc];
    size_of::<Member>() + texts.iter().map(|text| text.len()).sum::<usize>()
}
