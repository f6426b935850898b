//! Checks a text against a simple type and its facets.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use xsdgen_datatypes::{BuiltIn, Comparable, Prefixes, Syntax, WhiteSpace};
use xsdgen_plan::rules::{ANY_SIMPLE_TYPE, Body, Facet, Literal, Rules};

use crate::{automaton::StepError, pattern::Pattern};

/// The simple types of a schema, by their index in its rules. Each is prepared when it is first used.
#[derive(Debug)]
pub(crate) struct SimpleTypes {
    rules: Arc<Rules>,
    prepared: Box<[OnceLock<SimpleType>]>,
}

#[derive(Debug, Clone)]
struct SimpleType {
    /// The index of the built-in type, list or union that its chain of restrictions starts from.
    origin: usize,
    /// Which texts the origin takes, if it is atomic.
    syntax: Option<Syntax>,
    white_space: WhiteSpace,
    /// Whether a value may hold a QName, whose meaning depends on the prefixes around it.
    has_names: bool,
    /// Any text with one of these numbers of bytes is valid. Most strings are restricted only in their length.
    sure_lengths: Range<usize>,
    /// Its own facets, then those of its bases.
    facets: Vec<Arc<PreparedFacet>>,
}

#[derive(Debug)]
struct PreparedFacet {
    facet: Facet,
    pattern: Option<Pattern>,
    /// The spellings that an enumeration lists, which most valid texts are found among.
    spellings: HashSet<String>,
    /// The keys of the values that an enumeration lists.
    keys: HashSet<String>,
}

/// What a text is before any facet is applied.
enum Parsed<'t> {
    Atomic(Syntax, Comparable<'t>),
    /// A list of this many items.
    List(usize),
    /// A value of a union, whose member treats white space in this way.
    Member(WhiteSpace),
}

/// What is wrong with a value. It is cheap to make, as a union tries its members in turn.
pub(crate) enum Violation<'r> {
    /// It is no value of the built-in type or the union at this index.
    NotOf(usize),
    Facet(&'r Facet),
    /// This item of a list is at fault.
    Item(String, Box<Violation<'r>>),
    /// The rules of the type at this index are not known.
    Unknown(usize),
    /// A pattern matches it in too many ways at once.
    Ambiguous,
}

/// What checking a value finds out about it.
#[derive(Default)]
pub(crate) struct Notes {
    /// If this is set, the value's key is appended to it: a text that is the same for equal values only.
    pub key: Option<String>,
    /// Each `xs:ID` and `xs:IDREF` in the value.
    pub ids: Vec<(Syntax, String)>,
}

impl SimpleType {
    fn find_sure_lengths(&self) -> Range<usize> {
        let takes_any_text = matches!(self.syntax, Some(Syntax::Text(_) | Syntax::Uri));
        let all = 0..if takes_any_text { usize::MAX } else { 0 };
        self.facets.iter().fold(all, |sure, prepared| match prepared.facet {
            // A character has at least one byte, and collapsing white space may leave none.
            Facet::MaxLength(most) => sure.start..sure.end.min((most as usize).saturating_add(1)),
            Facet::MinLength(least @ ..=1) if self.white_space != WhiteSpace::Collapse => {
                sure.start.max(least as usize)..sure.end
            }
            _ => 0..0,
        })
    }
}

impl SimpleTypes {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { prepared: rules.types.iter().map(|_| OnceLock::new()).collect(), rules }
    }

    /// Checks `raw` against the type at `index`, and says how its white space was treated.
    #[inline]
    pub fn check(&self, index: usize, raw: &str, prefixes: Prefixes, notes: &mut Notes) -> Outcome<'_, WhiteSpace> {
        let simple = self.get(index);
        if simple.sure_lengths.contains(&raw.len()) && notes.key.is_none() {
            return Ok(simple.white_space);
        }
        self.check_facets(simple, raw, prefixes, notes)
    }

    #[inline]
    pub fn has_names(&self, index: usize) -> bool {
        self.get(index).has_names
    }

    /// A text that is the same for equal values of the type at `index` only, whatever its facets say of them.
    pub fn key(&self, index: usize, raw: &str, prefixes: Prefixes) -> Option<String> {
        self.key_of(self.get(index), raw, prefixes)
    }

    /// The prefixes that are declared where the schema has `literal`.
    pub fn prefixes_of(&self, literal: &Literal) -> impl Fn(&str) -> Option<String> {
        |prefix| match literal.prefixes.iter().find(|(known, _)| known == prefix) {
            Some(&(_, namespace)) => Some(self.rules.namespaces[namespace].clone()),
            None if prefix == "xml" => Some(xsdgen_xml::XML.to_owned()),
            None => prefix.is_empty().then(String::new),
        }
    }

    fn check_facets<'s>(
        &'s self,
        simple: &'s SimpleType,
        raw: &str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Outcome<'s, WhiteSpace> {
        let text = normalize(raw, simple.white_space);
        let parsed = self.parse(simple, &text, prefixes, notes)?;
        // A union's own facets see the text as the member that took it does.
        let (white_space, text) = match parsed {
            Parsed::Member(white_space) => (white_space, normalize(raw, white_space)),
            _ => (simple.white_space, Cow::Borrowed(&*text)),
        };
        for prepared in &simple.facets {
            let holds = match (&prepared.facet, &prepared.pattern) {
                (_, Some(pattern)) => match pattern.check(&self.rules, &text) {
                    Err(StepError::Ambiguous) => return Err(Violation::Ambiguous),
                    outcome => outcome.is_ok(),
                },
                (Facet::Enumeration(_), _) => {
                    prepared.spellings.contains(&*text)
                        || self.key_of(simple, raw, prefixes).is_some_and(|key| prepared.keys.contains(&key))
                }
                (facet, _) => parsed.satisfies(facet),
            };
            if !holds {
                return Err(Violation::Facet(&prepared.facet));
            }
        }
        Ok(white_space)
    }

    fn parse<'t>(
        &self,
        simple: &SimpleType,
        text: &'t str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Outcome<'_, Parsed<'t>> {
        match (simple.syntax, &self.rules.types[simple.origin].body) {
            (Some(syntax), _) => {
                let value = syntax.parse(text, prefixes).ok_or(Violation::NotOf(simple.origin))?;
                if let Some(key) = &mut notes.key {
                    value.write_key(key);
                }
                if matches!(syntax, Syntax::Id | Syntax::IdRef) {
                    notes.ids.push((syntax, text.to_owned()));
                }
                Ok(Parsed::Atomic(syntax, value))
            }
            (_, &Body::List(item_type)) => {
                let mut count = 0;
                for item in text.split_ascii_whitespace() {
                    self.check(item_type, item, prefixes, notes)
                        .map_err(|why| Violation::Item(item.into(), why.into()))?;
                    count += 1;
                }
                Ok(Parsed::List(count))
            }
            (_, Body::Union(members)) => {
                let (key_len, id_count) = (notes.key.as_ref().map_or(0, String::len), notes.ids.len());
                for &member in members {
                    match self.check(member, text, prefixes, notes) {
                        Err(Violation::NotOf(_) | Violation::Facet(_) | Violation::Item(..)) => {}
                        outcome => return outcome.map(Parsed::Member),
                    }
                    if let Some(key) = &mut notes.key {
                        key.truncate(key_len);
                    }
                    notes.ids.truncate(id_count);
                }
                Err(Violation::NotOf(simple.origin))
            }
            _ => Err(Violation::Unknown(simple.origin)),
        }
    }

    fn key_of(&self, simple: &SimpleType, raw: &str, prefixes: Prefixes) -> Option<String> {
        let mut notes = Notes { key: Some(String::new()), ids: Vec::new() };
        self.parse(simple, &normalize(raw, simple.white_space), prefixes, &mut notes).ok().and(notes.key)
    }

    #[inline]
    fn get(&self, index: usize) -> &SimpleType {
        self.prepared[index].get_or_init(|| {
            let simple = self.prepare(index);
            SimpleType { sure_lengths: simple.find_sure_lengths(), ..simple }
        })
    }

    fn prepare(&self, index: usize) -> SimpleType {
        let defined = &self.rules.types[index];
        let origin = |syntax, white_space, has_names| SimpleType {
            origin: index,
            syntax,
            white_space,
            has_names,
            sure_lengths: 0..0,
            facets: Vec::new(),
        };
        match &defined.body {
            Body::Restriction(facets) => self.restrict(self.get(defined.base).clone(), facets),
            Body::List(item) => {
                // A built-in list, such as `xs:IDREFS`, cannot be empty.
                let facets: &[_] = if Rules::is_built_in(index) { &[Facet::MinLength(1)] } else { &[] };
                self.restrict(origin(None, WhiteSpace::Collapse, self.has_names(*item)), facets)
            }
            Body::Union(members) => origin(None, WhiteSpace::Preserve, members.iter().any(|&it| self.has_names(it))),
            Body::BuiltIn if let Some(built_in) = BuiltIn::at(index) => {
                origin(Some(built_in.syntax()), built_in.white_space(), built_in.syntax() == Syntax::QName)
            }
            Body::Unknown(_) => origin(None, WhiteSpace::Preserve, false),
            Body::BuiltIn | Body::Complex(_) => self.get(ANY_SIMPLE_TYPE).clone(),
        }
    }

    fn restrict(&self, mut simple: SimpleType, facets: &[Facet]) -> SimpleType {
        // The values of an enumeration are read with the new white space.
        for facet in facets {
            if let Facet::WhiteSpace(white_space) = facet {
                simple.white_space = *white_space;
            }
        }
        let own: Vec<_> = facets.iter().map(|facet| self.prepare_facet(&simple, facet).into()).collect();
        simple.facets.splice(..0, own);
        simple
    }

    fn prepare_facet(&self, simple: &SimpleType, facet: &Facet) -> PreparedFacet {
        let listed = if let Facet::Enumeration(values) = facet { &values[..] } else { &[] };
        // A QName's spelling means something else where other prefixes are declared.
        let spelt = listed.iter().filter(|_| !simple.has_names);
        let particle = if let Facet::Pattern(_, particle) = facet { Some(*particle) } else { None };
        let key = |value: &Literal| self.key_of(simple, &value.text, &self.prefixes_of(value));
        PreparedFacet {
            facet: facet.clone(),
            pattern: particle.map(|particle| Pattern::new(&self.rules, particle)),
            spellings: spelt.map(|value| normalize(&value.text, simple.white_space).into_owned()).collect(),
            keys: listed.iter().filter_map(key).collect(),
        }
    }
}

type Outcome<'r, T> = Result<T, Violation<'r>>;

impl Parsed<'_> {
    /// Checks a facet of length, bounds, digits or time zone. One that does not apply to the value rules nothing out.
    fn satisfies(&self, facet: &Facet) -> bool {
        let length = || match self {
            Self::Atomic(_, value) => value.length().map(|length| length as u64),
            Self::List(count) => Some(*count as u64),
            Self::Member(_) => None,
        };
        let number = if let Self::Atomic(_, Comparable::Decimal(number)) = self { Some(number) } else { None };
        let compares = |holds: fn(Ordering) -> bool, bound: &str| {
            let Self::Atomic(syntax, value) = self else { return true };
            // An exclusive bound of an integer type may lie outside that type.
            let syntax = if number.is_some() { Syntax::Decimal } else { *syntax };
            syntax.parse(bound, &|_| None).and_then(|bound| value.compare(&bound)).is_some_and(holds)
        };
        match *facet {
            Facet::Length(limit) => length().is_none_or(|length| length == limit),
            Facet::MinLength(limit) => length().is_none_or(|length| length >= limit),
            Facet::MaxLength(limit) => length().is_none_or(|length| length <= limit),
            Facet::MinInclusive(ref bound) => compares(Ordering::is_ge, bound),
            Facet::MinExclusive(ref bound) => compares(Ordering::is_gt, bound),
            Facet::MaxInclusive(ref bound) => compares(Ordering::is_le, bound),
            Facet::MaxExclusive(ref bound) => compares(Ordering::is_lt, bound),
            Facet::TotalDigits(limit) => number.is_none_or(|number| number.digits() as u64 <= limit),
            Facet::FractionDigits(limit) => number.is_none_or(|number| number.fraction.len() as u64 <= limit),
            Facet::ExplicitTimezone(required) => {
                !matches!(self, Self::Atomic(_, value) if value.has_zone() == Some(!required))
            }
            Facet::Pattern(..) | Facet::Enumeration(_) | Facet::WhiteSpace(_) => true,
        }
    }
}

/// Applies the `whiteSpace` facet, without a copy for a text that only needs trimming.
fn normalize(text: &str, white_space: WhiteSpace) -> Cow<'_, str> {
    white_space.apply(if white_space == WhiteSpace::Collapse { text.trim_ascii() } else { text })
}
