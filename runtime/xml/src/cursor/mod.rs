//! The [`Cursor`], which reads one record. This file has its state, and each of the others one kind of reading.
//!
//! | File | What it reads or gives |
//! |---|---|
//! | `tokens` | The next start tag, text or end tag. The other files build on it. |
//! | `namespaces` | The namespaces in scope, and the `xsi:` attributes |
//! | `start_tag` | The name and the attributes that a step of a path tests |
//! | `content` | All of an element as one string: its text, its inner markup or its XML |
//! | `skip` | Nothing: it moves past an element |
//! | `faults` | Faults and counts, with the path and the position of the cursor |
//! | `doubts` | Which elements may not come back from the record's row |
//! | `fast_path` | The tag that the caller expects next, by comparing the bytes of a [`Lookahead`] |

#![expect(clippy::len_without_is_empty, reason = "the fast path needs lengths only to move on")]

mod content;
mod doubts;
mod fast_path;
mod faults;
mod namespaces;
mod skip;
mod start_tag;
mod string_pool;
mod tokens;

use std::cell::{Cell, RefCell};
use std::mem;

pub use xsdgen_simd::{Extent, KnownMarkup, Literal, Lookahead, StartTag};

pub use self::{
    doubts::Doubts,
    fast_path::{PlainValue, ShortValue, is_trimmed},
    namespaces::{namespace_or_stand_in, undeclared_prefix},
    string_pool::StringPool,
    tokens::Token,
};
use crate::{Attribute, Counts, Fault, QName, ReadOptions, Scope, scope::Binding};

/// The most bytes in all the values of a record. Arrow's offsets are 32 bits wide, and must also have room for what
/// the fast path copies and for the other records of a chunk.
pub const MAX_VALUE_BYTES: usize = 3 << 29;
/// How much the fast path may copy without counting it. It never copies more than the record's length.
const UNCOUNTED_BYTES: usize = 256 << 20;
const USUAL_DEPTH: usize = 16;
const CLOSED_EARLY: &str = "an entity closes the record";

/// A place in one record, which is known to hold only legal characters.
#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    /// The text and perhaps some bytes after it, which the fast path may look at but never takes. Empty if it is off.
    visible: &'a [u8],
    at: usize,
    /// Where the last start tag began.
    tag_start: usize,
    /// The names of the open elements, with their prefixes.
    open: Vec<Extent>,
    depth_limit: usize,
    /// The depth limit of the fast path; 0 where an element can have attributes that its tag does not show.
    fast_depth_limit: usize,
    /// The longest value that the fast path may take. It does not add to `value_bytes`.
    pub longest_plain: usize,
    /// The prefix, with its colon, that the next tag is expected to have.
    pub prefix: Extent,
    /// The walker's number for the namespace of the fields that tags with that prefix may fill. The cursor sets it to 0,
    /// which no field has, whenever the prefix or its meaning changes.
    pub prefix_namespace: u32,
    /// The walker's number for the namespace that the record is declared in.
    pub record_declared_in: u32,
    /// Whether the fast path has stopped inside the last start tag.
    in_tag: bool,
    /// Whether the innermost element closed itself, so that its end is the next token.
    empty: bool,
    attributes: Vec<Attribute<'a>>,
    schema_hints: Vec<Attribute<'a>>,
    /// Where the tag starts that has `schema_hints`.
    hinted_at: usize,
    nil: bool,
    xsi_type: Option<String>,
    bindings: Vec<Binding<'a>>,
    scope: &'a Scope,
    pub(crate) options: &'a ReadOptions,
    /// Whether the `xsi:` attributes stay among the others.
    keeps_xsi: bool,
    pub(crate) counts: RefCell<Counts>,
    doubts: RefCell<Doubts>,
    /// Whether entities were expanded to give `text`.
    pub(crate) is_expanded: bool,
    /// Short strings for a typed record. It is empty unless a reader of typed records lends its own.
    pub pool: StringPool,
    value_bytes: Cell<usize>,
}

impl<'a> Cursor<'a> {
    /// A cursor just inside the start tag with which `text` begins.
    pub fn enter(text: &'a str, scope: &'a Scope, options: &'a ReadOptions) -> Result<Self, Fault> {
        Self::new(text, scope, options).into_element()
    }

    /// A cursor that reads again the element that has just ended, whose start tag had `name`.
    pub fn revisit(&self, name: Extent) -> Result<Self, Fault> {
        self.in_place(&self.text[name.start - 1..self.at])
    }

    /// A cursor that reads `element` as if it stood in place of the one that has just ended. What it counts is dropped.
    pub fn in_place(&self, element: &'a str) -> Result<Self, Fault> {
        let bindings = self.bindings.iter().map(|binding| Binding { depth: 0, ..binding.clone() }).collect();
        Self { bindings, ..Self::new(element, self.scope, self.options) }.into_element()
    }

    /// A cursor at the start of the same record, whose attributes include the `xsi:` ones.
    pub fn with_xsi(&self) -> Result<Self, Fault> {
        Self { keeps_xsi: true, ..Self::new(self.text, self.scope, self.options) }.into_element()
    }

    /// A cursor before the start tag with which `text` begins.
    #[inline]
    pub(crate) fn new(text: &'a str, scope: &'a Scope, options: &'a ReadOptions) -> Self {
        let attlists = &scope.prolog.attlists;
        let may_add_attributes = !attlists.is_empty() && attlists.may_apply_to(text.as_bytes());
        Self {
            text,
            visible: if text.len() > UNCOUNTED_BYTES { &[] } else { text.as_bytes() },
            at: 0,
            tag_start: 0,
            open: Vec::new(),
            depth_limit: options.depth_limit(),
            fast_depth_limit: if may_add_attributes { 0 } else { options.depth_limit() },
            longest_plain: options.max_field_bytes.unwrap_or(usize::MAX),
            prefix: Extent::default(),
            prefix_namespace: 0,
            record_declared_in: 0,
            in_tag: false,
            empty: false,
            attributes: Vec::new(),
            schema_hints: Vec::new(),
            hinted_at: 0,
            nil: false,
            xsi_type: None,
            bindings: Vec::new(),
            scope,
            options,
            keeps_xsi: false,
            pool: StringPool::default(),
            counts: RefCell::default(),
            doubts: RefCell::default(),
            is_expanded: false,
            value_bytes: Cell::new(0),
        }
    }

    fn into_element(mut self) -> Result<Self, Fault> {
        self.enter_record().map(|()| self)
    }

    /// Reads the record's start tag, with a cursor that is still before it.
    pub fn enter_record(&mut self) -> Result<(), Fault> {
        self.open.reserve(USUAL_DEPTH);
        match self.token()? {
            Token::Start(_) if self.empty && self.at < self.text.len() => Err(self.ill_formed(CLOSED_EARLY)),
            Token::Start(_) => Ok(()),
            _ => Err(self.ill_formed("a record must begin with a start tag")),
        }
    }

    /// The options that the record is read with.
    #[inline]
    pub fn options(&self) -> &'a ReadOptions {
        self.options
    }

    /// The name of the innermost open element.
    #[inline]
    pub fn name(&self) -> QName<'a> {
        self.name_at(self.innermost())
    }

    /// Where the name of the innermost open element is, for a message that may be needed once the element is closed.
    #[inline(always)]
    pub fn innermost(&self) -> Extent {
        self.open.last().copied().unwrap_or_default()
    }

    /// The name that stands at this place in the record.
    #[inline]
    pub fn name_at(&self, name: Extent) -> QName<'a> {
        QName::new(name.of(self.text))
    }

    /// The name of the record.
    pub fn record_name(&self) -> QName<'a> {
        self.name_at(self.open.first().copied().unwrap_or_default())
    }

    /// Adds to the bytes of the record's values, and gives their sum.
    #[inline(always)]
    pub fn add_value_bytes(&self, len: usize) -> usize {
        self.value_bytes.update(|sum| sum + len);
        self.value_bytes.get()
    }

    /// Opens the fast path to a record that is too long for it, by counting in advance all that the fast path could
    /// copy past [`UNCOUNTED_BYTES`]. Says whether it has done so, after which the count may be too high.
    pub(crate) fn estimate_value_bytes(&mut self) -> bool {
        let is_long = (UNCOUNTED_BYTES + 1..=MAX_VALUE_BYTES).contains(&self.text.len());
        if is_long {
            self.visible = self.text.as_bytes();
            self.add_value_bytes(self.text.len() - UNCOUNTED_BYTES);
        }
        is_long
    }

    /// The bytes of the record's values so far, but for those that the fast path has copied.
    #[inline]
    pub fn value_bytes(&self) -> usize {
        self.value_bytes.get()
    }

    /// The attributes of the last start tag, without `xmlns` and `xsi:*`.
    #[inline]
    pub fn attributes(&self) -> &[Attribute<'a>] {
        &self.attributes
    }

    /// Takes the attributes of the last start tag, so that no later reader counts them as lost.
    #[inline]
    pub fn take_attributes(&mut self) -> Vec<Attribute<'a>> {
        mem::take(&mut self.attributes)
    }

    /// Adds what it has counted to `totals`.
    #[inline]
    pub(crate) fn hand_counts_to(&mut self, totals: &mut Counts) {
        if !self.counts.get_mut().is_empty() {
            totals.merge(self.counts.take());
        }
    }

    /// A second cursor at the same place. What the second cursor counts is dropped.
    pub fn fork(&mut self) -> Self {
        let (counts, doubts) = (self.counts.take(), self.doubts.take());
        let fork = self.clone();
        (self.counts, self.doubts) = (counts.into(), doubts.into());
        fork
    }

    /// Calls `read` with a [fork](Self::fork). This cursor keeps what the fork counts, except for skipped content,
    /// which it will still meet itself.
    pub fn ahead<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        self.aside(|fork| {
            let read = read(fork);
            fork.counts.get_mut().skipped.clear();
            read
        })
    }

    /// Calls `read` with a [fork](Self::fork). This cursor stays where it is, and keeps all that the fork counts.
    pub fn aside<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut fork = self.fork();
        let read = read(&mut fork);
        self.value_bytes.set(fork.value_bytes());
        self.counts.get_mut().merge(fork.counts.into_inner());
        read
    }

    /// Calls `read` for the attributes of `scope`, an element around the record. Paths then start at the root.
    pub fn around<T>(&mut self, scope: &Scope, read: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T, Fault> {
        let (open, counts) = (std::mem::take(&mut self.open), self.counts.take());
        let read = read(self);
        self.open = open;
        let outer = self.counts.replace(counts);
        self.counts.get_mut().merge_as(outer, |step| scope.path(&step));
        read.map_err(|fault| fault.moved_to(|step| scope.path(step)))
    }

    /// The whole record, with its declared entities expanded.
    pub fn source(&self) -> &'a str {
        self.text
    }

    /// Where in the [source](Self::source) the last start tag begins.
    #[inline]
    pub fn tag_start(&self) -> usize {
        self.tag_start
    }

    /// How much of the [source](Self::source) has been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    /// The element around the record.
    pub fn scope(&self) -> &'a Scope {
        self.scope
    }

    /// The local name and the namespace of the innermost open element.
    #[inline]
    pub fn expanded_name(&self) -> (&'a str, &str) {
        (self.name().local, self.namespace(self.name().prefix()))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::doctype::Prolog;

    #[test]
    fn a_long_record_has_the_fast_path_once_its_values_are_estimated() {
        let (scope, options) = (Scope::document(Prolog::new(b"", &Arc::default())), ReadOptions::default());
        let text = format!("<row>{}</row>", " ".repeat(UNCOUNTED_BYTES));
        let mut cursor = Cursor::enter(&text, &scope, &options).unwrap();
        assert!(cursor.lookahead(0).is_none());
        assert!(cursor.estimate_value_bytes() && cursor.lookahead(0).is_some());
        assert_eq!(cursor.value_bytes(), "<row></row>".len());
    }
}
