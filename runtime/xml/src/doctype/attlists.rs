//! The attribute lists of the internal subset, whose defaults and types every reader of XML must apply.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use memchr::memmem::Finder;
use xsdgen_syntax::dtd::AttributeDeclaration;

use super::entities::Entities;
use crate::syntax::{self, References};
use crate::{Attribute, QName, Reason, simd};

/// The most bytes that entities may add to all the defaults of a document.
const MAX_EXPANSION: usize = 1 << 20;
/// Defaults of no more bytes than this in one tag cannot add many to a record, and count as none.
const FEW_BYTES: usize = 64;
/// The most elements whose names are searched for in each record. Each search takes about 1% of a load's time.
const MOST_SEARCHED: usize = 32;

/// For each element, by its name as it is spelt, what is declared of its attributes.
#[derive(Debug, Default)]
pub(crate) struct Attlists {
    lists: BTreeMap<String, Attlist>,
    may_be_long: bool,
    /// Finds the start of a tag of each of those elements, if they are few.
    finders: Option<Vec<Finder<'static>>>,
}

#[derive(Debug, Default)]
struct Attlist {
    /// For each attribute: whether it is `CDATA`, and the index of its default in `defaults`.
    declared: HashMap<String, (bool, Option<usize>)>,
    /// Names with their values. One that cannot be decoded is a fault only where it is needed.
    defaults: Vec<(String, Result<String, Reason>)>,
    /// The bytes that all the defaults would take in a tag.
    bytes: usize,
}

impl Attlists {
    /// Decodes each default, and leaves out the lists that change nothing. The first declaration of an attribute holds.
    pub fn new(attributes: Vec<AttributeDeclaration>, entities: &Entities, references: References) -> Self {
        let mut added = 0;
        let mut decode = |literal: &str, is_cdata: bool| {
            added += if added > MAX_EXPANSION { 0 } else { entities.growth(literal.as_bytes()) };
            if added > MAX_EXPANSION {
                return Err(Reason::Limit { what: "bytes of entity expansion in defaults", limit: MAX_EXPANSION });
            }
            // As a tag, the text is expanded by the rules for a value.
            let tag = format!("<{}>", literal.replace('>', "&gt;").replace('"', "&quot;").replace('\'', "&apos;"));
            let tag = entities.expand(&tag)?;
            let value = syntax::decode_value(&tag[1..tag.len() - 1], references)?;
            Ok(if is_cdata { value.into_owned() } else { tokens(&value) })
        };
        let mut lists = BTreeMap::<String, Attlist>::new();
        for AttributeDeclaration { element, name, keyword, default, .. } in attributes {
            let Attlist { declared, defaults, bytes } = lists.entry(element).or_default();
            let Entry::Vacant(entry) = declared.entry(name.clone()) else { continue };
            entry.insert((keyword == "CDATA", default.as_ref().map(|_| defaults.len())));
            if let Some(value) = default.map(|literal| decode(&literal, keyword == "CDATA")) {
                *bytes += name.len() + r#" ="""#.len() + value.as_ref().map_or(0, String::len);
                defaults.push((name, value));
            }
        }
        lists.retain(|_, list| !list.defaults.is_empty() || list.declared.values().any(|(is_cdata, _)| !is_cdata));
        let finder = |element: &String| Finder::new(&format!("<{element}")).into_owned();
        let finders = (lists.len() <= MOST_SEARCHED).then(|| lists.keys().map(finder).collect());
        Self { may_be_long: lists.values().any(|list| list.bytes > FEW_BYTES), lists, finders }
    }

    /// Whether `xml` may have a tag that a list changes.
    #[inline(never)]
    pub fn may_apply_to(&self, xml: &[u8]) -> bool {
        let is_used = |finder: &Finder<'_>| {
            let mut name_ends = finder.find_iter(xml).map(|at| at + finder.needle().len());
            name_ends.any(|end| simd::loose_name_end(xml, end) == end)
        };
        self.finders.as_ref().is_none_or(|finders| finders.iter().any(is_used))
    }

    /// Whether a list can change the tag of `element`, which is its name as it is spelt.
    pub fn has(&self, element: &[u8]) -> bool {
        str::from_utf8(element).is_ok_and(|element| self.lists.contains_key(element))
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Normalises the `attributes` of `element` by their types, and adds the defaults of those that it lacks.
    #[inline(never)]
    pub fn complete<'a>(&'a self, element: QName<'_>, attributes: &mut Vec<Attribute<'a>>) -> Result<(), Reason> {
        let Some(list) = self.lists.get(element.full) else { return Ok(()) };
        let mut is_absent = vec![true; list.defaults.len()];
        for Attribute { name, value } in &mut *attributes {
            let Some(&(is_cdata, default)) = list.declared.get(name.full) else { continue };
            if let Some(default) = default {
                is_absent[default] = false;
            }
            if !is_cdata && value.contains(' ') {
                *value = tokens(value).into();
            }
        }
        for ((name, value), _) in list.defaults.iter().zip(is_absent).filter(|&(_, is_absent)| is_absent) {
            let value = value.as_deref().map_err(Reason::clone)?;
            attributes.push(Attribute { name: QName::new(name), value: value.into() });
        }
        Ok(())
    }

    /// The most bytes that defaults add to `xml`.
    pub fn growth(&self, xml: &[u8]) -> usize {
        if !self.may_be_long {
            return 0;
        }
        let names = memchr::memchr_iter(b'<', xml).map(|at| &xml[at + 1..simd::loose_name_end(xml, at + 1)]);
        names.filter_map(|name| self.lists.get(str::from_utf8(name).ok()?)).map(|list| list.bytes).sum()
    }
}

/// The value of an attribute that is not `CDATA`. Only spaces count here: other white space came from a reference.
fn tokens(value: &str) -> String {
    value.split(' ').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(" ")
}
