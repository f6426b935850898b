//! The components of a schema, in XSD's own terms. An XSD and a DTD are both read into them.

mod built_in;
mod check;
mod registry;

use xsdgen_plan::Name;

use crate::Error;
use crate::source::{Position, Sources};
pub(crate) use built_in::{XML, XS, XSI};
pub(crate) use check::MAX_DEPTH;
pub(crate) use registry::{Component, Id, Registry};

/// A whole schema. After [`Model::check`], following its definitions ends within [`MAX_DEPTH`] steps.
#[derive(Debug, Default)]
pub(crate) struct Model {
    pub sources: Sources,
    pub elements: Registry<Element>,
    pub attributes: Registry<Attribute>,
    pub types: Registry<Type>,
    pub groups: Registry<Group>,
    pub attribute_groups: Registry<AttributeGroup>,
    /// The elements that a DTD's documents are taken to start with. It has no local elements to rule out the rest.
    pub document_elements: Option<Vec<Id<Element>>>,
    /// The general entities of a DTD.
    pub entities: Vec<(String, String)>,
    /// What is not declared may be in one of these.
    pub missing_files: Vec<MissingFile>,
}

/// A file that the schema names and that was not found.
#[derive(Debug)]
pub(crate) struct MissingFile {
    pub location: String,
    /// The namespace that it would declare things in; `None` for any.
    pub namespace: Option<String>,
}

impl MissingFile {
    /// The end of a message about something that one of `files` may declare.
    pub fn hint<'a>(files: impl IntoIterator<Item = &'a Self>) -> Option<String> {
        let mut locations: Vec<&str> = files.into_iter().map(|file| &*file.location).collect();
        locations.sort_unstable();
        locations.dedup();
        (!locations.is_empty()).then(|| format!("; no local file was found for {}", locations.join(", ")))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Element {
    /// `None` stands for the type of its head, or else for `xs:anyType`.
    pub declared_type: Option<Id<Type>>,
    /// The heads of the substitution groups that it is a member of.
    pub heads: Vec<Id<Element>>,
    pub is_abstract: bool,
    pub blocks_substitution: bool,
    pub nillable: bool,
    /// Its `fixed` or `default` value.
    pub default: String,
    pub doc: String,
}

#[derive(Debug)]
pub(crate) struct Attribute {
    pub declared_type: Id<Type>,
    pub doc: String,
}

#[derive(Debug)]
pub(crate) struct Type {
    pub definition: Definition,
    pub doc: String,
}

#[derive(Debug)]
pub(crate) enum Definition {
    /// A simple type of XSD itself, by its local name.
    BuiltIn(&'static str),
    Restriction {
        base: Id<Type>,
        facets: Facets,
    },
    List {
        item: Id<Type>,
    },
    Union {
        members: Vec<Id<Type>>,
    },
    Complex(Complex),
}

/// The facets that bear on a plan.
#[derive(Debug, Default)]
pub(crate) struct Facets {
    /// Each value with its documentation.
    pub enumeration: Vec<(String, String)>,
    pub total_digits: Option<u8>,
    pub fraction_digits: Option<u8>,
}

/// What a complex type says itself, without what it inherits.
#[derive(Debug, Default)]
pub(crate) struct Complex {
    pub base: Option<Id<Type>>,
    /// Whether it extends its base; else it restricts it.
    pub extends: bool,
    pub is_abstract: bool,
    pub mixed: bool,
    pub simple_content: Option<Id<Type>>,
    pub particle: Option<Particle>,
    pub attributes: Vec<AttributeUse>,
}

#[derive(Debug)]
pub(crate) enum AttributeUse {
    /// `doc` is that of a reference to the attribute.
    Allowed {
        attribute: Id<Attribute>,
        required: bool,
        doc: String,
    },
    Prohibited(Name),
    Group(Id<AttributeGroup>),
    Wildcard,
}

#[derive(Debug)]
pub(crate) struct AttributeGroup {
    pub uses: Vec<AttributeUse>,
}

#[derive(Debug)]
pub(crate) struct Particle {
    pub term: Term,
    pub occurs: Occurs,
}

#[derive(Debug)]
pub(crate) enum Term {
    /// `doc` is that of a reference to the element.
    Element {
        element: Id<Element>,
        doc: String,
    },
    Group(Id<Group>),
    Wildcard,
}

/// A choice, or else a sequence or an `xs:all`: tables do not tell those two apart.
#[derive(Debug)]
pub(crate) struct Group {
    pub is_choice: bool,
    pub particles: Vec<Particle>,
}

/// How often something occurs, as far as a table cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Occurs {
    pub required: bool,
    pub most: Count,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Count {
    Zero,
    One,
    Many,
}

impl Model {
    /// A component, or E2 if it would have been in a file that is missing.
    pub fn get<T: Component>(&self, id: Id<T>) -> Result<&T, Error> {
        T::registry(self).get(id).ok_or_else(|| self.undeclared(id))
    }

    /// An anonymous type has the name of its declaration.
    pub fn name<T: Component>(&self, id: Id<T>) -> &Name {
        T::registry(self).name(id)
    }

    /// E2 at a component.
    pub fn invalid<T: Component>(&self, id: Id<T>, predicate: &str) -> Error {
        let subject = match self.name(id) {
            name if name.local.is_empty() => format!("this {}", T::NOUN),
            name => format!("{} `{name}`", T::NOUN),
        };
        self.sources.invalid(T::registry(self).position(id), format!("{subject} {predicate}"))
    }

    /// Adds a component that nothing can refer to by name.
    pub fn add<T: Component>(&mut self, name: Name, at: Position, component: T) -> Id<T> {
        let registry = T::registry_mut(self);
        let id = registry.reserve(name, at);
        registry.fill(id, component);
        id
    }

    pub fn type_of(&self, element: Id<Element>) -> Result<Id<Type>, Error> {
        match self.get(element)? {
            Element { declared_type: Some(id), .. } => Ok(*id),
            Element { heads, .. } => heads.first().map_or(Ok(Id::ANY_TYPE), |&head| self.type_of(head)),
        }
    }

    /// `None` for a simple type.
    pub fn complex(&self, id: Id<Type>) -> Result<Option<&Complex>, Error> {
        Ok(match &self.get(id)?.definition {
            Definition::Complex(complex) => Some(complex),
            _ => None,
        })
    }
}

impl From<Definition> for Type {
    fn from(definition: Definition) -> Self {
        Self { definition, doc: String::new() }
    }
}
