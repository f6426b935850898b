//! Rules as text. Generated readers keep such a text, so a change here needs a new [`FORMAT`] beside the old.

use super::built_in;
use super::data::*;
use super::test::{Cast, Comparison, Operand, Test};
use super::words::{Reader, Words, Writer, enums, structs};

/// The first word of rules.
const FORMAT: &str = "rules/1";
/// The first word of the reason why a schema has none.
const REFUSAL: &str = "unknown";

impl Rules {
    /// The text of a schema's rules, or of the reason why it has none.
    pub fn to_text(rules: Result<Self, String>) -> String {
        let mut writer = Writer::default();
        match rules {
            Ok(mut rules) => {
                rules.types.drain(..built_in::COUNT);
                writer.word(FORMAT);
                rules.write(&mut writer);
            }
            Err(reason) => {
                writer.word(REFUSAL);
                reason.write(&mut writer);
            }
        }
        writer.text
    }

    /// The reverse of [`to_text`](Self::to_text).
    pub fn from_text(text: &str) -> Result<Self, String> {
        let mut reader = text.split_ascii_whitespace();
        let read = match reader.next() {
            Some(FORMAT) => Self::read(&mut reader).map(Ok),
            Some(REFUSAL) => String::read(&mut reader).map(Err),
            _ => None,
        };
        let mut rules = read.ok_or("the plan has no rules that this runtime knows; generate its reader again")??;
        rules.types.splice(..0, Self::new().types);
        Ok(rules)
    }
}

impl Test {
    /// As a [`Field`](crate::Field) keeps it.
    pub fn to_text(&self) -> String {
        let mut writer = Writer::default();
        self.write(&mut writer);
        writer.text
    }

    pub fn from_text(text: &str) -> Option<Self> {
        Self::read(&mut text.split_ascii_whitespace())
    }
}

structs! {
    Rules { namespaces, local_names_only, records, elements, attributes, types, groups, wildcards, classes, identities }
    Name { namespace, local }
    Literal { text, prefixes }
    Preset { value, fixed }
    Block { extension, restriction }
    Element { name, declared_type, is_global, is_abstract, nillable, block, preset, alternatives, identities }
    Attribute { name, declared_type, required, preset }
    Type { name, base, extends, body }
    Complex { is_abstract, block, attributes, any_attribute, text, mixed, particle, open }
    Particle { term, min, max }
    Group { compositor, particles }
    Wildcard { only, namespaces, process, not_names, not_defined, not_siblings }
    Identity { name, kind, selector, fields }
    Path { anywhere, steps, attribute }
    Comparison { less, equal, greater }
}

enums! {
    Body {
        "builtIn" BuiltIn, "restriction" Restriction(facets), "list" List(item), "union" Union(members),
        "complex" Complex(complex), "unknown" Unknown(reason)
    }
    Facet {
        "length" Length(limit), "minLength" MinLength(limit), "maxLength" MaxLength(limit),
        "pattern" Pattern(source, particle), "enumeration" Enumeration(values), "whiteSpace" WhiteSpace(mode),
        ">=" MinInclusive(bound), ">" MinExclusive(bound), "<=" MaxInclusive(bound), "<" MaxExclusive(bound),
        "totalDigits" TotalDigits(limit), "fractionDigits" FractionDigits(limit), "zone" ExplicitTimezone(required)
    }
    WhiteSpace { "preserve" Preserve, "replace" Replace, "collapse" Collapse }
    Term { "e" Element(place), "w" Wildcard(place), "c" Class(place), "g" Group(place) }
    Compositor { "seq" Sequence, "choice" Choice, "all" All }
    Process { "strict" Strict, "lax" Lax, "skip" Skip }
    IdentityKind { "unique" Unique, "key" Key, "keyref" KeyRef(key) }
    Test {
        "and" All(tests), "or" Any(tests), "not" Not(test), "holds" Holds(operand),
        "compare" Compare(left, comparison, right)
    }
    Operand { "@" Attribute(namespace, local), "text" Text(text), "cast" Cast(operand, cast) }
    Cast { "string" String, "boolean" Boolean, "integer" Integer, "number" Number }
}

/// It starts with a word of its own, since one that started with an absent namespace would read as absent itself.
impl Words for NameTest {
    fn write(&self, writer: &mut Writer) {
        writer.word('/');
        self.namespace.write(writer);
        self.local.write(writer);
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        reader.next()?;
        Some(Self { namespace: Words::read(reader)?, local: Words::read(reader)? })
    }
}
