//! Declared entities: read from a DOCTYPE, and expanded in a record before the cursor sees it.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use super::{scan, syntax};
use crate::{Reason, error::excerpt};

/// Expansion may add this many bytes to a record, and [`GROWTH`] times the record's own size.
const ALLOWANCE: usize = 1 << 20;
const GROWTH: usize = 10;
/// How deep entities may refer to each other. One that refers to itself ends here.
const MAX_NESTING: usize = 32;

/// The general entities that a document knows.
#[derive(Debug, Default)]
pub(super) struct Entities {
    /// Each name with its replacement text, or with none if it is external.
    own: HashMap<String, Option<String>>,
    /// Those of the DTD that the user named. The document's own come first.
    inherited: Option<Arc<Entities>>,
    /// Whether a few bytes of a record can expand to very many.
    may_be_long: bool,
}

impl Entities {
    pub fn new<'t>(declared: impl Iterator<Item = (&'t str, &'t str)>) -> Self {
        let mut entities = Self::default();
        declared.for_each(|(name, text)| entities.declare(name, Some(text.to_owned())));
        entities
    }

    /// Reads the DOCTYPE with which `bytes` begin, and gives its length; `None` if it is incomplete.
    pub fn of_doctype(bytes: &[u8], inherited: &Arc<Self>) -> Option<(Self, usize)> {
        let entities =
            Self { own: HashMap::new(), inherited: Some(Arc::clone(inherited)), may_be_long: inherited.may_be_long };
        let mut doctype = Doctype { entities, parameters: HashMap::new() };
        let len = "<!".len() + doctype.read(bytes.get("<!".len()..)?, 0)?;
        Some((doctype.entities, len))
    }

    fn declare(&mut self, name: &str, text: Option<String>) {
        let text = text.map(|text| if text.contains('<') { text } else { without_delimiters(text) });
        self.may_be_long |=
            text.as_ref().is_some_and(|text| text.len() > 64 || declared_references(text).next().is_some());
        // The first declaration of a name binds.
        self.own.entry(name.to_owned()).or_insert(text);
    }

    /// How many bytes expanding `xml` adds, or has added when it fails. Entities that are all short
    /// cannot add many, and count as none.
    pub fn growth(&self, xml: &[u8]) -> usize {
        if !self.may_be_long {
            return 0;
        }
        let xml = String::from_utf8_lossy(xml);
        let mut expansion = Expansion::new(self, &xml);
        // Whoever reads the text reports the fault.
        expansion.push(&xml, 0).ok();
        expansion.added
    }

    /// The part of `xml` that comes before `at` in its expansion: up to a reference if `at` is in its text, or if
    /// the expansion fails there.
    #[cold]
    pub fn written_before(&self, xml: &str, at: usize) -> Vec<u8> {
        let is_expanded = !self.is_empty() && declared_references(xml).next().is_some();
        let xml = if is_expanded { syntax::normalize_line_ends(xml) } else { xml.into() };
        let (mut expansion, mut done) = (Expansion::new(self, &xml), 0);
        let mut left = at;
        for (start, name) in declared_references(&xml).filter(|_| is_expanded) {
            if left <= start - done {
                break;
            }
            let end = start + name.len() + 2;
            expansion.out.clear();
            if expansion.push(&xml[done..end], 0).is_err() || left < expansion.out.len() {
                return xml[..start].into();
            }
            (done, left) = (end, left - expansion.out.len());
        }
        xml.as_bytes()[..xml.len().min(done.saturating_add(left))].into()
    }

    fn is_empty(&self) -> bool {
        self.own.is_empty() && self.inherited.as_deref().is_none_or(Self::is_empty)
    }

    fn get(&self, name: &str) -> Result<&str, Reason> {
        match (self.own.get(name), &self.inherited) {
            (Some(Some(text)), _) => Ok(text),
            (Some(None), _) => Err(Reason::ExternalEntity { name: excerpt(name) }),
            (None, Some(inherited)) => inherited.get(name),
            (None, None) => Err(Reason::UnknownEntity { name: excerpt(name) }),
        }
    }

    /// `xml` with each declared entity replaced by its text, which may hold markup.
    pub fn expand<'x>(&self, xml: &'x str) -> Result<Cow<'x, str>, Reason> {
        if self.is_empty() || declared_references(xml).next().is_none() {
            return Ok(xml.into());
        }
        let mut expansion = Expansion::new(self, xml);
        // A CR before a reference and an LF in its text are two line ends.
        expansion.push(&syntax::normalize_line_ends(xml), 0)?;
        match scan::first_illegal(&expansion.out) {
            Some((_, c)) => {
                Err(Reason::ill_formed(format_args!("U+{:04X} in an entity is not a character of XML", c as u32)))
            }
            None => Ok(expansion.out.into()),
        }
    }
}

/// A DOCTYPE that is being read.
struct Doctype {
    entities: Entities,
    /// The text of each parameter entity, until its first use. A second could declare nothing new.
    parameters: HashMap<Vec<u8>, Option<String>>,
}

impl Doctype {
    /// Reads up to the DOCTYPE's `>`, and gives that length. `bytes` are `nesting` parameter entities deep.
    fn read(&mut self, bytes: &[u8], nesting: usize) -> Option<usize> {
        let (mut at, mut in_subset) = (0, nesting > 0);
        loop {
            let rest = bytes.get(at..)?;
            at += match rest.first()? {
                b'<' if rest.starts_with(b"<!ENTITY") => self.read_declaration(rest)?,
                b'<' => opaque_len(rest)?,
                &quote @ (b'"' | b'\'') => 2 + memchr::memchr(quote, &rest[1..])?,
                b'>' if !in_subset => return Some(at + 1),
                bracket @ (b'[' | b']') => {
                    in_subset = *bracket == b'[';
                    1
                }
                b'%' if nesting < MAX_NESTING => {
                    let name = rest[1..].split(|byte| b";%".contains(byte)).next()?;
                    if let Some(text) = self.parameters.get_mut(name).and_then(Option::take) {
                        self.read(text.as_bytes(), nesting + 1);
                    }
                    1
                }
                _ => 1,
            };
        }
    }

    /// Reads `<!ENTITY name "text"` or `<!ENTITY name SYSTEM "uri"`, and gives its length.
    fn read_declaration(&mut self, bytes: &[u8]) -> Option<usize> {
        let open = memchr::memchr2(b'"', b'\'', bytes)?;
        let close = open + 1 + memchr::memchr(bytes[open], &bytes[open + 1..])?;
        let words = String::from_utf8_lossy(&bytes[..open]);
        match (&words.split_ascii_whitespace().collect::<Vec<_>>()[..], str::from_utf8(&bytes[open + 1..close])) {
            (&[_, "%", name], Ok(literal)) => {
                self.parameters.entry(name.into()).or_insert_with(|| Some(replacement_text(literal)));
            }
            ([_, "%", ..], _) => {}
            ([_, name], Ok(literal)) => self.entities.declare(name, Some(replacement_text(literal))),
            ([_, name, _], _) => self.entities.declare(name, None),
            _ => {}
        }
        Some(close + 1)
    }
}

struct Expansion<'e> {
    entities: &'e Entities,
    out: String,
    added: usize,
    limit: usize,
}

impl<'e> Expansion<'e> {
    fn new(entities: &'e Entities, xml: &str) -> Self {
        let limit = xml.len().saturating_mul(GROWTH).saturating_add(ALLOWANCE);
        Self { entities, out: String::with_capacity(xml.len()), added: 0, limit }
    }

    fn push(&mut self, xml: &str, nesting: usize) -> Result<(), Reason> {
        if nesting > MAX_NESTING {
            return Err(Reason::Limit { what: "levels of entities; does one refer to itself?", limit: MAX_NESTING });
        }
        let mut done = 0;
        for (at, name) in declared_references(xml) {
            let text = self.entities.get(name)?;
            self.added += text.len();
            if self.added > self.limit {
                return Err(Reason::Limit { what: "bytes of entity expansion in this record", limit: self.limit });
            }
            self.out.push_str(&xml[done..at]);
            self.push(text, nesting + 1)?;
            done = at + name.len() + 2;
        }
        self.out.push_str(&xml[done..]);
        Ok(())
    }
}

/// `text`, which has no markup, spelt so that it cannot close an attribute's value or help to form `]]>`.
fn without_delimiters(text: String) -> String {
    let escapes = [('"', "&quot;"), ('\'', "&apos;"), ('>', "&gt;"), (']', "&#93;")];
    escapes.into_iter().fold(text, |text, (from, to)| text.replace(from, to))
}

/// The place and name of each reference in `xml` that needs a declaration.
pub(super) fn declared_references(xml: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut opaque_end = 0;
    memchr::memchr3_iter(b'&', b'!', b'?', xml.as_bytes()).filter_map(move |at| {
        if at > opaque_end && xml.as_bytes()[at - 1] == b'<' && xml.as_bytes()[at] != b'&' {
            opaque_end = opaque_len(&xml.as_bytes()[at - 1..]).map_or(xml.len(), |len| at - 1 + len);
        }
        let name = if at < opaque_end { None } else { syntax::reference(&xml[at..]) }?;
        (!syntax::is_built_in(name)).then_some((at, name))
    })
}

/// How the comment, CDATA section or processing instruction at the start of `bytes` opens and closes.
pub(super) fn opaque_brackets(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    let kinds = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    kinds.into_iter().find(|(open, _)| bytes.starts_with(open.as_bytes()))
}

/// The length of the markup at the start of `bytes` in which nothing counts: 1 if there is no
/// such markup, and `None` if it never ends.
fn opaque_len(bytes: &[u8]) -> Option<usize> {
    let Some((open, close)) = opaque_brackets(bytes) else { return Some(1) };
    Some(open.len() + memchr::memmem::find(&bytes[open.len()..], close.as_bytes())? + close.len())
}

/// An entity's literal with its character references resolved. Others wait until it is used.
fn replacement_text(literal: &str) -> String {
    let literal = syntax::normalize_line_ends(literal);
    let (mut out, mut done) = (String::new(), 0);
    for (at, _) in literal.match_indices("&#") {
        if let Some(name) = syntax::reference(&literal[at..])
            && let Some(character) = syntax::character(name)
        {
            out.push_str(&literal[done..at]);
            out.push(character);
            done = at + name.len() + 2;
        }
    }
    out + &literal[done..]
}
