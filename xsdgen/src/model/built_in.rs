//! The types that every schema has.

use xsdgen_plan::Name;

use super::{AttributeUse, Bounds, Complex, Definition, Id, Model, Particle, Process, Term, Type, Wildcard};
use crate::source::Position;

pub(crate) const XS: &str = "http://www.w3.org/2001/XMLSchema";
pub(crate) const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";
pub(crate) const XML: &str = "http://www.w3.org/XML/1998/namespace";

/// The first two have the ids below.
const ATOMIC_TYPES: &str = "anySimpleType string anyAtomicType normalizedString token language Name NCName ID IDREF \
    ENTITY NMTOKEN QName NOTATION anyURI boolean float double decimal integer nonPositiveInteger negativeInteger \
    nonNegativeInteger positiveInteger long int short byte unsignedLong unsignedInt unsignedShort unsignedByte \
    duration dayTimeDuration yearMonthDuration dateTime dateTimeStamp time date gYearMonth gYear gMonthDay gDay gMonth \
    hexBinary base64Binary error";

const LIST_TYPES: [(&str, &str); 3] = [("NMTOKENS", "NMTOKEN"), ("IDREFS", "IDREF"), ("ENTITIES", "ENTITY")];

impl Id<Type> {
    pub const ANY_TYPE: Self = Self::new(0);
    pub const ANY_SIMPLE_TYPE: Self = Self::new(1);
    pub const STRING: Self = Self::new(2);
}

impl Model {
    /// A model of the built-in types alone.
    pub fn new() -> Self {
        let mut model = Self::default();
        let any = Complex {
            mixed: true,
            particle: Some(Particle { term: Term::Wildcard(Wildcard::any(Process::Lax)), bounds: Bounds::ANY_NUMBER }),
            attributes: vec![AttributeUse::Wildcard(Wildcard::any(Process::Lax))],
            ..Complex::default()
        };
        model.build_in("anyType", Definition::Complex(any));
        for name in ATOMIC_TYPES.split(' ') {
            model.build_in(name, Definition::BuiltIn(name));
        }
        for (name, item) in LIST_TYPES {
            let item = model.types.refer(Name::new(XS, item), Position::default());
            model.build_in(name, Definition::List { item });
        }
        model
    }

    fn build_in(&mut self, name: &'static str, definition: Definition) {
        let id = self.types.refer(Name::new(XS, name), Position::default());
        self.types.fill(id, definition.into());
    }
}
