//! What the rules of every schema start with.

use super::data::{Body, Complex, Name, Particle, Rules, Term, Type, Wildcard};

pub const ANY_TYPE: usize = 0;
pub const ANY_SIMPLE_TYPE: usize = 1;

/// Each base with the types that restrict it. Texts that were written earlier depend on this order.
const DERIVATIONS: [(&str, &str); 21] = [
    ("anyType", "anySimpleType"),
    ("anySimpleType", "anyAtomicType NMTOKENS IDREFS ENTITIES error"),
    ("anyAtomicType", "string boolean decimal float double hexBinary base64Binary anyURI QName NOTATION"),
    ("anyAtomicType", "duration dateTime time date gYearMonth gYear gMonthDay gDay gMonth"),
    ("string", "normalizedString"),
    ("normalizedString", "token"),
    ("token", "language NMTOKEN Name"),
    ("Name", "NCName"),
    ("NCName", "ID IDREF ENTITY"),
    ("decimal", "integer"),
    ("integer", "nonPositiveInteger nonNegativeInteger long"),
    ("nonPositiveInteger", "negativeInteger"),
    ("nonNegativeInteger", "positiveInteger unsignedLong"),
    ("long", "int"),
    ("int", "short"),
    ("short", "byte"),
    ("unsignedLong", "unsignedInt"),
    ("unsignedInt", "unsignedShort"),
    ("unsignedShort", "unsignedByte"),
    ("duration", "dayTimeDuration yearMonthDuration"),
    ("dateTime", "dateTimeStamp"),
];

impl Rules {
    /// The built-in types alone.
    pub fn new() -> Self {
        let name = |local: &str| Some(Name { namespace: 1, local: local.to_owned() });
        let particle = Some(Particle { term: Term::Wildcard(0), min: 0, max: None });
        let any = Complex { any_attribute: Some(0), mixed: true, particle, ..Complex::default() };
        let mut rules = Self {
            namespaces: vec![String::new(), "http://www.w3.org/2001/XMLSchema".to_owned()],
            wildcards: vec![Wildcard::default()],
            types: vec![Type { name: name("anyType"), body: Body::Complex(any), ..Type::default() }],
            ..Self::default()
        };
        for (base, derived) in DERIVATIONS {
            let base = rules.built_in(base).unwrap_or_default();
            rules.types.extend(derived.split(' ').map(|local| Type { name: name(local), base, ..Type::default() }));
        }
        for (list, item) in [("NMTOKENS", "NMTOKEN"), ("IDREFS", "IDREF"), ("ENTITIES", "ENTITY")] {
            if let Some((list, item)) = rules.built_in(list).zip(rules.built_in(item)) {
                rules.types[list].body = Body::List(item);
            }
        }
        rules
    }

    /// The place of the built-in type of this name.
    pub fn built_in(&self, local: &str) -> Option<usize> {
        let is_it = |defined: &Type| defined.name.as_ref().is_some_and(|name| name.local == local);
        self.types.iter().take(COUNT).position(is_it)
    }

    /// Whether the type at this place is one of XSD's own.
    pub fn is_built_in(place: usize) -> bool {
        place < COUNT
    }
}

/// How many types are built in.
pub(super) const COUNT: usize = 51;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_type_comes_after_its_base() {
        let rules = Rules::new();
        assert_eq!(rules.types.len(), COUNT);
        assert_eq!(rules.built_in("anySimpleType"), Some(ANY_SIMPLE_TYPE));
        assert!(rules.types.iter().enumerate().skip(2).all(|(place, defined)| (1..place).contains(&defined.base)));
    }
}
