//! Checks one record, element by element.
//!
//! The check recurses once for each level of elements, so code that only a fault needs is kept out of line.

mod attributes;
mod children;
mod output;
mod values;

use std::{fmt::Display, mem};

use xsdgen_datatypes::{BuiltIn, Syntax};
use xsdgen_plan::rules::{ANY_TYPE, Body, Complex, Element, Rules, ValueConstraint};
use xsdgen_xml::{Cursor, Fault, QName, Token, error::excerpt};

pub use self::output::OutputChecker;
use self::{children::Parent, values::SeenValues};
use crate::{identity::FieldValue, message, names::FoundName, schema::Schema, tolerance::Tolerance};

pub(crate) struct RecordChecker<'s, 'a> {
    schema: &'s Schema,
    rules: &'s Rules,
    cursor: Cursor<'a>,
    ignores_namespaces: bool,
    tolerance: Tolerance,
    /// Whether the record is the root of a document that is being written.
    is_written_root: bool,
    /// The namespace of the last element, with its index in the rules. The next element usually has the same one.
    last_namespace: (String, usize),
    seen: SeenValues<'s, 'a>,
}

impl<'s, 'a> RecordChecker<'s, 'a> {
    /// Checks the record whose start tag `record` has just read against `declaration`. The cursor stays where it is.
    pub fn check(schema: &'s Schema, record: &Cursor<'a>, declaration: &'s Element) -> Result<(), Fault> {
        let mut checker = Self::new(schema, record, Tolerance::Nothing)?;
        let name = checker.own_name(declaration)?;
        checker.element(name, Some(declaration))?;
        checker.id_references(name)
    }

    fn new(schema: &'s Schema, record: &Cursor<'a>, tolerance: Tolerance) -> Result<Self, Fault> {
        Ok(Self {
            schema,
            rules: &schema.rules,
            cursor: record.with_xsi()?,
            ignores_namespaces: schema.ignores_namespaces(record.options()),
            tolerance,
            is_written_root: false,
            last_namespace: (String::new(), 0),
            seen: SeenValues::new(tolerance),
        })
    }

    /// The name of the record, which must be in the namespace of its `declaration`.
    fn own_name(&mut self, declaration: &Element) -> Result<FoundName<'a>, Fault> {
        let name = self.element_name(self.cursor.name())?;
        if name.is(&declaration.name) { Ok(name) } else { self.wrong_namespace(declaration.name.namespace) }
    }

    /// Checks, at the end of the record `name`, that each IDREF has found its ID.
    fn id_references(&self, name: FoundName) -> Result<(), Fault> {
        self.seen.check_id_references().or_else(|why| self.fail(name.local, why))
    }

    /// Moves to the end of the element that has just started, and checks nothing in it.
    #[cold]
    fn pass_unchecked(&mut self) -> Result<(), Fault> {
        self.seen.note_gap();
        self.cursor.skip()
    }

    /// Rejects the record for a fault at `step` below the open elements. An empty step is the innermost element.
    #[cold]
    fn fail<T>(&self, step: &str, why: impl Display) -> Result<T, Fault> {
        Err(self.cursor.fault(step, message::invalid(why.to_string())))
    }

    #[inline]
    fn element_name(&mut self, name: QName<'a>) -> Result<FoundName<'a>, Fault> {
        // The cursor forgets this mark whenever the prefix or its meaning changes.
        if mem::replace(&mut self.cursor.prefix_namespace, 1) != 0 {
            return Ok(self.found(self.last_namespace.1, name.local));
        }
        let uri = self.cursor.namespace(name.prefix());
        if uri.is_empty() && name.is_prefixed() && !self.ignores_namespaces {
            return self.fail("", format_args!("the prefix {} is not declared", excerpt(name.prefix())));
        }
        if uri != self.last_namespace.0 {
            uri.clone_into(&mut self.last_namespace.0);
            self.last_namespace.1 = self.schema.namespace(uri);
        }
        Ok(self.found(self.last_namespace.1, name.local))
    }

    #[inline]
    fn found<'n>(&self, namespace: usize, local: &'n str) -> FoundName<'n> {
        FoundName { namespace, local, ignores_namespace: self.ignores_namespaces }
    }

    /// Rejects the element that has just started, which would be right in the namespace at the index `expected`.
    #[cold]
    fn wrong_namespace<T>(&self, expected: usize) -> Result<T, Fault> {
        let found = self.cursor.namespace(self.cursor.name().prefix());
        self.fail("", message::wrong_namespace(found, &self.rules.namespaces[expected]))
    }

    /// Reads the element that has just started, to its end. Only a wildcard allows an element without a declaration.
    fn element(&mut self, name: FoundName<'a>, declaration: Option<&'s Element>) -> Result<(), Fault> {
        let Some((type_index, is_nil)) = self.start_tag(name, declaration)? else { return self.pass_unchecked() };
        let constraint = declaration.and_then(|declared| declared.constraint.as_ref());
        match &self.rules.types[type_index].body {
            Body::Complex(complex @ Complex { text: None, .. }) => {
                self.offer_to_fields(FieldValue::NotSimple)?;
                match constraint {
                    _ if is_nil => self.nil_content(name)?,
                    Some(ValueConstraint { value, fixed: true }) if complex.mixed => {
                        self.fixed_text(name, &value.text)?
                    }
                    _ => {
                        let mut parent = Parent::new(self.schema, name.local, type_index, complex);
                        self.children(&mut parent)?;
                        parent.check_end(self.rules).or_else(|why| self.fail(name.local, why))?;
                    }
                }
            }
            _ if is_nil => self.offer_to_fields(FieldValue::Nil).and_then(|()| self.nil_content(name))?,
            &Body::Complex(Complex { text: Some(text_type), .. }) => {
                self.simple_content(name, (text_type, constraint))?
            }
            _ => self.simple_content(name, (type_index, constraint))?,
        }
        self.seen.identities.leave().or_else(|why| self.fail(name.local, why))
    }

    /// Checks the attributes, and gives the index of the element's type and whether the element is nil. It gives
    /// `None` if the rules lack that type and the tolerance lets the element pass.
    fn start_tag(
        &mut self,
        name: FoundName<'a>,
        declaration: Option<&'s Element>,
    ) -> Result<Option<(usize, bool)>, Fault> {
        let (mut type_index, mut is_nil) = (declaration.map_or(Ok(ANY_TYPE), |it| self.declared_type(it))?, false);
        if self.cursor.attributes().iter().any(|attribute| attribute.name.is_prefixed()) {
            if self.has_tolerated_type(type_index) {
                return Ok(None);
            }
            (type_index, is_nil) = self.xsi_attributes(declaration, type_index)?;
        }
        self.seen.enter(name, declaration, self.rules);
        match &self.rules.types[type_index].body {
            Body::Unknown(_) | Body::Complex(Complex { assertion: Some(_), .. })
                if self.tolerance == Tolerance::Nothing =>
            {
                return Err(self.cursor.fault("", message::unknown(self.rules, type_index)));
            }
            Body::Unknown(_) => return Ok(None),
            Body::Complex(Complex { is_abstract: true, .. }) => {
                return self.fail("", message::abstract_type(self.rules, type_index));
            }
            Body::Complex(complex) => self.attributes(complex, self.schema.complex_type(type_index, complex))?,
            _ => self.no_attributes()?,
        }
        Ok(Some((type_index, is_nil)))
    }

    /// The type that `declaration` gives to the element that has just started. Its attributes may choose an alternative.
    fn declared_type(&self, declaration: &Element) -> Result<usize, Fault> {
        if declaration.is_abstract {
            return self.fail("", "this element is abstract; expected one that stands in for it");
        }
        let mut alternatives = declaration.alternatives.iter();
        match alternatives.find(|(test, _)| test.passes(&|uri, local| self.cursor.attribute(uri, local))) {
            Some(&(_, chosen)) if BuiltIn::at(chosen).is_some_and(|it| it.syntax() == Syntax::Error) => {
                self.fail("", "its attributes choose the type xs:error; expected another alternative")
            }
            chosen => Ok(chosen.map_or(declaration.declared_type, |&(_, chosen)| chosen)),
        }
    }

    fn nil_content(&mut self, name: FoundName) -> Result<(), Fault> {
        loop {
            let found = match self.cursor.token()? {
                Token::End => return Ok(()),
                Token::Text(text) if text.is_empty() => continue,
                Token::Text(text) => format!("the text '{}'", excerpt(&text)),
                Token::Start(_) => "an element".to_owned(),
            };
            return self.fail("", format_args!("{found} is in <{}>, which is nil; expected no content", name.local));
        }
    }

    /// Gives the innermost element, which has no simple value, to the fields of identity constraints that select it.
    #[inline]
    fn offer_to_fields(&mut self, value: FieldValue) -> Result<(), Fault> {
        self.seen.identities.offer(None, || value.clone()).or_else(|why| self.fail("", why))
    }
}
