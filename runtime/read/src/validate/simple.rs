//! Simple types: a text against its type's facets.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use foldhash::HashSet;
use xsdgen_plan::rules::{Body, Facet, Literal, Rules, WhiteSpace};

use super::{
    atom::{Atom, Prefixes},
    automaton::Stuck,
    facets::{Reading, normalized},
    pattern::Pattern,
};

/// The simple types of some rules, each prepared when it is first used.
#[derive(Debug)]
pub(super) struct Simples {
    rules: Arc<Rules>,
    prepared: Box<[OnceLock<Simple>]>,
}

#[derive(Debug, Clone)]
struct Simple {
    variety: Variety,
    white_space: WhiteSpace,
    /// Whether the meaning of a value may depend on prefixes.
    has_names: bool,
    /// Its own facets, then those of its bases.
    checks: Vec<Arc<Check>>,
}

/// Each holds the place of a type.
#[derive(Debug, Clone, Copy)]
enum Variety {
    Atomic(Atom, usize),
    ListOf(usize),
    Union(usize),
    Unknown(usize),
}

#[derive(Debug)]
struct Check {
    facet: Facet,
    pattern: Option<Pattern>,
    /// The spellings that an enumeration lists, and the keys of their values.
    spellings: HashSet<String>,
    keys: HashSet<String>,
}

/// What is wrong with a value. It is cheap to make, as a union tries its members in turn.
pub(super) enum Breach<'r> {
    /// It is no value of the built-in type or the union at this place.
    NotOf(usize),
    Facet(&'r Facet),
    /// This item of a list is at fault.
    Item(String, Box<Breach<'r>>),
    /// The rules of the type at this place are not known.
    Unknown(usize),
    Ambiguous,
}

/// What checking a value finds out about it.
#[derive(Default)]
pub(super) struct Notes {
    /// If there is one, the value's key is added to it.
    pub key: Option<String>,
    /// Each `xs:ID` and `xs:IDREF` in it.
    pub ids: Vec<(Atom, String)>,
}

impl Notes {
    fn with_key() -> Self {
        Self { key: Some(String::new()), ids: Vec::new() }
    }
}

impl Simples {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { prepared: rules.types.iter().map(|_| OnceLock::new()).collect(), rules }
    }

    /// Checks `raw` against the type at `place`, and says how its white space was treated.
    #[inline]
    pub fn check(
        &self,
        place: usize,
        raw: &str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Result<WhiteSpace, Breach<'_>> {
        let simple = self.get(place);
        let takes_anything =
            matches!(simple.variety, Variety::Atomic(Atom::String | Atom::Uri, _)) && simple.checks.is_empty();
        if takes_anything && notes.key.is_none() {
            Ok(simple.white_space)
        } else {
            self.apply(simple, raw, prefixes, notes)
        }
    }

    #[inline]
    pub fn has_names(&self, place: usize) -> bool {
        self.get(place).has_names
    }

    /// A text that is the same for equal values only; `None` if `raw` is not valid.
    pub fn key(&self, place: usize, raw: &str, prefixes: Prefixes) -> Option<String> {
        let mut notes = Notes::with_key();
        self.check(place, raw, prefixes, &mut notes).ok().and(notes.key)
    }

    /// The prefixes where the schema has a value.
    pub fn prefixes_of(&self, literal: &Literal) -> impl Fn(&str) -> Option<String> {
        |prefix| match literal.prefixes.iter().find(|(known, _)| known == prefix) {
            Some(&(_, namespace)) => Some(self.rules.namespaces[namespace].clone()),
            None if prefix == "xml" => Some(crate::xml::XML.to_owned()),
            None => prefix.is_empty().then(String::new),
        }
    }

    fn apply<'s>(
        &'s self,
        simple: &'s Simple,
        raw: &str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Result<WhiteSpace, Breach<'s>> {
        let text = normalized(raw, simple.white_space);
        let reading = self.read(simple, &text, prefixes, notes)?;
        let is_as_read = reading.white_space == simple.white_space || simple.checks.is_empty();
        let text = if is_as_read { Cow::Borrowed(&*text) } else { normalized(raw, reading.white_space) };
        for check in &simple.checks {
            let holds = match (&check.facet, &check.pattern) {
                (_, Some(pattern)) => match pattern.check(&self.rules, &text) {
                    Err(Stuck::Ambiguous) => return Err(Breach::Ambiguous),
                    outcome => outcome.is_ok(),
                },
                (Facet::Enumeration(_), _) => {
                    check.spellings.contains(&*text)
                        || self.unchecked_key(simple, raw, prefixes).is_some_and(|key| check.keys.contains(&key))
                }
                (facet, _) => reading.satisfies(facet),
            };
            if !holds {
                return Err(Breach::Facet(&check.facet));
            }
        }
        Ok(reading.white_space)
    }

    fn read<'t>(
        &self,
        simple: &Simple,
        text: &'t str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Result<Reading<'t>, Breach<'_>> {
        let mut reading = Reading { value: None, items: None, white_space: simple.white_space };
        match simple.variety {
            Variety::Atomic(atom, built_in) => {
                let (_, value) =
                    reading.value.insert((atom, atom.parse(text, prefixes).ok_or(Breach::NotOf(built_in))?));
                notes.key.iter_mut().for_each(|key| value.write_key(key));
                notes.ids.extend(matches!(atom, Atom::Id | Atom::IdRef).then(|| (atom, text.to_owned())));
            }
            Variety::ListOf(item_type) => {
                let count = reading.items.insert(0);
                for item in text.split_ascii_whitespace() {
                    self.check(item_type, item, prefixes, notes)
                        .map_err(|why| Breach::Item(item.into(), why.into()))?;
                    *count += 1;
                }
            }
            Variety::Union(place) => reading.white_space = self.first_member(place, text, prefixes, notes)?,
            Variety::Unknown(place) => return Err(Breach::Unknown(place)),
        }
        Ok(reading)
    }

    fn first_member(
        &self,
        union: usize,
        text: &str,
        prefixes: Prefixes,
        notes: &mut Notes,
    ) -> Result<WhiteSpace, Breach<'_>> {
        let Body::Union(members) = &self.rules.types[union].body else { return Err(Breach::NotOf(union)) };
        let (key_len, ids) = (notes.key.as_ref().map_or(0, String::len), notes.ids.len());
        for &member in members {
            match self.check(member, text, prefixes, notes) {
                Err(Breach::NotOf(_) | Breach::Facet(_) | Breach::Item(..)) => {}
                outcome => return outcome,
            }
            notes.key.iter_mut().for_each(|key| key.truncate(key_len));
            notes.ids.truncate(ids);
        }
        Err(Breach::NotOf(union))
    }

    /// The key of a value, whatever the facets of `simple` say of it.
    fn unchecked_key(&self, simple: &Simple, raw: &str, prefixes: Prefixes) -> Option<String> {
        let mut notes = Notes::with_key();
        self.read(simple, &normalized(raw, simple.white_space), prefixes, &mut notes).ok().and(notes.key)
    }

    #[inline]
    fn get(&self, place: usize) -> &Simple {
        self.prepared[place].get_or_init(|| self.prepare(place))
    }

    fn prepare(&self, place: usize) -> Simple {
        let defined = &self.rules.types[place];
        let has_names = match &defined.body {
            Body::List(item) => self.has_names(*item),
            Body::Union(members) => members.iter().any(|&member| self.has_names(member)),
            Body::BuiltIn => defined.name.as_ref().is_some_and(|name| Atom::named(&name.local) == Atom::QName),
            _ => false,
        };
        let plain = |variety, white_space| Simple { variety, white_space, has_names, checks: Vec::new() };
        match &defined.body {
            Body::Restriction(facets) => self.restricted(self.get(defined.base).clone(), facets),
            Body::List(item) if Rules::is_built_in(place) => {
                self.restricted(plain(Variety::ListOf(*item), WhiteSpace::Collapse), &[Facet::MinLength(1)])
            }
            Body::List(item) => plain(Variety::ListOf(*item), WhiteSpace::Collapse),
            Body::Union(_) => plain(Variety::Union(place), WhiteSpace::Preserve),
            Body::Unknown(_) => plain(Variety::Unknown(place), WhiteSpace::Preserve),
            Body::BuiltIn | Body::Complex(_) => {
                let name =
                    defined.name.as_ref().filter(|_| Rules::is_built_in(place)).map_or("string", |name| &name.local);
                let white_space = match name {
                    "string" | "anySimpleType" | "anyAtomicType" => WhiteSpace::Preserve,
                    "normalizedString" => WhiteSpace::Replace,
                    _ => WhiteSpace::Collapse,
                };
                plain(Variety::Atomic(Atom::named(name), place), white_space)
            }
        }
    }

    fn restricted(&self, mut simple: Simple, facets: &[Facet]) -> Simple {
        let stated =
            facets.iter().find_map(|facet| if let Facet::WhiteSpace(mode) = facet { Some(*mode) } else { None });
        simple.white_space = stated.unwrap_or(simple.white_space);
        let own = facets.iter().filter(|facet| !matches!(facet, Facet::WhiteSpace(_)));
        let own: Vec<_> = own.map(|facet| self.prepare_check(&simple, facet).into()).collect();
        simple.checks.splice(..0, own);
        simple
    }

    fn prepare_check(&self, simple: &Simple, facet: &Facet) -> Check {
        let mut check =
            Check { facet: facet.clone(), pattern: None, spellings: HashSet::default(), keys: HashSet::default() };
        match facet {
            Facet::Pattern(_, particle) => check.pattern = Some(Pattern::new(&self.rules, *particle)),
            Facet::Enumeration(values) => {
                for value in values {
                    let key = self.unchecked_key(simple, &value.text, &self.prefixes_of(value));
                    // A QName's spelling means something else where other prefixes are declared.
                    if !simple.has_names {
                        check.spellings.insert(normalized(&value.text, simple.white_space).into_owned());
                    }
                    check.keys.extend(key);
                }
            }
            _ => {}
        }
        check
    }
}
