//! Reads one record, token by token.
//!
//! Most of a data file is a few spellings over and over: indentation, `<name a="b">`, plain text,
//! and the end tag of the element that is open. The cursor reads those in place, and on a surprise
//! hands that one token to quick-xml. Whatever is ill-formed is a surprise, so only one path decides
//! what is an error. A caller that knows which name comes next has a quicker way in `predict`.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    mem,
};

use quick_xml::{Reader, events::Event};

use super::{
    Attribute, Extent, QName, Scope, scan,
    scope::Binding,
    syntax,
    tag::{self, Tag},
};
use crate::{Counts, Fault, ReadOptions, Reason, error::excerpt, stock::Stock};

/// In a longer record, the sum of the values' sizes needs watching, which the fast lane does not do.
const FAST_RECORD_BYTES: usize = 256 << 20;
const CLOSED_EARLY: &str = "an entity closes the record";

/// What a [`Cursor`] meets. Comments and processing instructions are passed over.
#[derive(Debug)]
pub enum Token<'a> {
    /// An element starts. The cursor has its attributes until the next one does.
    Start(QName<'a>),
    /// The innermost element ends, also one that closed itself.
    End,
    /// Characters. One text may come in several pieces.
    Text(Cow<'a, str>),
}

/// A place in one record, which is known to hold only legal characters.
#[derive(Clone)]
pub struct Cursor<'a> {
    pub(super) text: &'a str,
    /// The text, and perhaps some bytes after it, which the fast lane may look at but never takes.
    pub(super) in_sight: &'a [u8],
    pub(super) at: usize,
    /// Where the last start tag began.
    pub(super) tag_start: usize,
    /// The names of the open elements, with their prefixes.
    pub(super) open: Vec<Extent>,
    pub(super) depth_limit: usize,
    /// The same for the fast lane; 0 where an element can have attributes that its tag does not show.
    pub(super) lane_depth_limit: usize,
    /// The longest value that the fast lane may take. It does not add to `value_bytes`.
    pub(crate) longest_plain: usize,
    /// The prefix, with its colon, that the next tag is expected to have.
    pub(crate) prefix: Extent,
    /// Whether the fast lane has stopped inside the last start tag.
    pub(super) in_tag: bool,
    /// Whether the innermost element closed itself, so that its end is the next token.
    pub(super) empty: bool,
    pub(super) attributes: Vec<Attribute<'a>>,
    pub(super) schema_hints: Vec<Attribute<'a>>,
    /// Where the tag starts that those are of.
    pub(super) hinted_at: usize,
    pub(super) nil: bool,
    pub(super) xsi_type: Option<String>,
    pub(super) bindings: Vec<Binding<'a>>,
    pub(super) scope: &'a Scope,
    pub(super) options: &'a ReadOptions,
    /// Whether the `xsi:` attributes stay among the others.
    pub(super) keeps_xsi: bool,
    pub(super) counts: RefCell<Counts>,
    /// Empty unless a reader of typed records lends its own.
    pub(crate) stock: Stock,
    value_bytes: Cell<usize>,
}

impl<'a> Cursor<'a> {
    /// A cursor just inside the start tag with which `text` begins.
    pub fn enter(text: &'a str, scope: &'a Scope, options: &'a ReadOptions) -> Result<Self, Fault> {
        Self::new(text, scope, options).into_element()
    }

    /// A cursor that reads again the element that has just ended, whose start tag had `name`.
    pub(crate) fn revisit(&self, name: Extent) -> Result<Self, Fault> {
        self.in_place(&self.text[name.start - 1..self.at])
    }

    /// A cursor that reads `element` as if it stood in place of the one that has just ended. What it counts is dropped.
    #[doc(hidden)]
    pub fn in_place(&self, element: &'a str) -> Result<Self, Fault> {
        let bindings = self.bindings.iter().map(|binding| Binding { depth: 0, ..binding.clone() }).collect();
        Self { bindings, ..Self::new(element, self.scope, self.options) }.into_element()
    }

    /// A cursor at the start of the same record, whose attributes include the `xsi:` ones.
    #[doc(hidden)]
    pub fn with_xsi(&self) -> Result<Self, Fault> {
        Self { keeps_xsi: true, ..Self::new(self.text, self.scope, self.options) }.into_element()
    }

    fn new(text: &'a str, scope: &'a Scope, options: &'a ReadOptions) -> Self {
        Self {
            text,
            in_sight: if text.len() > FAST_RECORD_BYTES { &[] } else { text.as_bytes() },
            at: 0,
            tag_start: 0,
            open: Vec::with_capacity(16),
            depth_limit: options.depth_limit(),
            lane_depth_limit: if options.fill_defaults || !scope.prolog.attlists.is_empty() {
                0
            } else {
                options.depth_limit()
            },
            longest_plain: options.max_field_bytes.unwrap_or(usize::MAX),
            prefix: Extent::default(),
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
            stock: Stock::default(),
            counts: RefCell::default(),
            value_bytes: Cell::new(0),
        }
    }

    fn into_element(mut self) -> Result<Self, Fault> {
        match self.token()? {
            Token::Start(_) if self.empty && self.at < self.text.len() => Err(self.ill_formed(CLOSED_EARLY)),
            Token::Start(_) => Ok(self),
            _ => Err(self.ill_formed("a record must begin with a start tag")),
        }
    }

    /// The options that the record is read with.
    pub fn options(&self) -> &'a ReadOptions {
        self.options
    }

    /// The name of the innermost open element.
    pub fn name(&self) -> QName<'a> {
        self.name_at(self.innermost())
    }

    /// Where that name is, for a message that may be needed once the element is closed.
    #[inline(always)]
    pub(crate) fn innermost(&self) -> Extent {
        self.open.last().copied().unwrap_or_default()
    }

    pub(crate) fn name_at(&self, name: Extent) -> QName<'a> {
        QName::new(name.of(self.text))
    }

    pub(super) fn record_name(&self) -> QName<'a> {
        self.name_at(self.open.first().copied().unwrap_or_default())
    }

    /// Adds to the bytes of the record's values, and gives their sum.
    #[inline(always)]
    pub(crate) fn add_value_bytes(&self, len: usize) -> usize {
        self.value_bytes.update(|sum| sum + len);
        self.value_bytes.get()
    }

    /// The bytes of the record's values so far, but for those that the fast lane has copied.
    #[doc(hidden)]
    #[inline]
    pub fn value_bytes(&self) -> usize {
        self.value_bytes.get()
    }

    /// The attributes of the last start tag, without `xmlns` and `xsi:*`.
    #[inline]
    pub fn attributes(&self) -> &[Attribute<'a>] {
        &self.attributes
    }

    /// The same, for a caller that has a place for them, so that no other counts them as lost.
    pub(crate) fn take_attributes(&mut self) -> Vec<Attribute<'a>> {
        mem::take(&mut self.attributes)
    }

    /// The next token.
    pub fn token(&mut self) -> Result<Token<'a>, Fault> {
        if self.leave_if_empty() {
            return Ok(Token::End);
        }
        if self.options.predict && self.text.as_bytes().get(self.at) == Some(&b'<') {
            if self.text.as_bytes().get(self.at + 1) == Some(&b'/') {
                if self.predicted_end(self.at) {
                    return Ok(Token::End);
                }
            } else {
                self.forget_attributes();
                if let Some(tag) = Tag::predicted(self.text, self.at, &mut self.attributes) {
                    return self.start(tag);
                }
            }
        }
        self.unexpected_token()
    }

    /// The next token where only elements belong, so that white space means nothing.
    #[inline]
    pub fn child(&mut self) -> Result<Token<'a>, Fault> {
        if !self.empty {
            self.at = scan::blanks_end(self.text.as_bytes(), self.at);
        }
        self.token()
    }

    /// Reads to the end of the element, checking all of it and keeping none.
    pub fn skip(&mut self) -> Result<(), Fault> {
        let depth = self.open.len();
        while self.open.len() >= depth {
            self.child()?;
        }
        Ok(())
    }

    /// Reads to the end of the element if all that is left in it is text that needs no decoding.
    #[doc(hidden)]
    pub fn plain_text(&mut self) -> Option<&'a str> {
        if self.leave_if_empty() {
            return Some("");
        }
        let end = scan::plain_text_end(self.text.as_bytes(), self.at);
        let text = self.text.get(self.at..end)?;
        (self.options.predict && self.predicted_end(end)).then_some(text)
    }

    /// Closes the innermost element if its end tag is at `at`, spelt as usual. That of the record
    /// itself must also end the text.
    pub(super) fn predicted_end(&mut self, at: usize) -> bool {
        let (bytes, name) = (self.text.as_bytes(), self.innermost());
        let end = at + name.len + 3;
        let is_it = |inside: &[u8]| name.len > 0 && *inside == bytes[name.start..name.end()];
        let found = matches!(bytes.get(at..end), Some([b'<', b'/', inside @ .., b'>']) if is_it(inside))
            && (self.is_nested() || end == bytes.len());
        if found {
            self.at = end;
            self.close();
        }
        found
    }

    /// Whether the innermost element is not the record itself.
    #[inline(always)]
    pub(crate) fn is_nested(&self) -> bool {
        self.open.len() > 1
    }

    #[inline(never)]
    fn unexpected_token(&mut self) -> Result<Token<'a>, Fault> {
        loop {
            let rest = &self.text[self.at..];
            if !rest.is_empty() && !rest.starts_with('<') {
                let raw = &rest[..memchr::memchr(b'<', rest.as_bytes()).unwrap_or(rest.len())];
                let text = self.decode(raw, syntax::decode_text, String::new)?;
                self.at += raw.len();
                return Ok(Token::Text(text));
            }
            if let Some(token) = self.general_markup(rest)? {
                return Ok(token);
            }
        }
    }

    /// Has quick-xml read the markup with which `rest` begins. `None` is a comment or instruction.
    pub(super) fn general_markup(&mut self, rest: &'a str) -> Result<Option<Token<'a>>, Fault> {
        if rest.strip_prefix('<').is_some_and(syntax::starts_no_markup) {
            return Err(self.ill_formed("a bare '<'; write it as &lt;"));
        }
        let mut reader = Reader::from_str(rest);
        reader.config_mut().allow_unmatched_ends = true;
        let event = reader.read_event().map_err(|error| self.ill_formed(error))?;
        let end = self.at + reader.buffer_position() as usize;
        let token = match event {
            Event::Start(ref tag) | Event::Empty(ref tag) => {
                self.forget_attributes();
                let name = Tag::general(&rest[1..=tag.len()], &mut self.attributes);
                let name = name.map_err(|reason| self.fault_at(self.at, "", reason))?;
                self.decode_attributes(name)?;
                return self.start(Tag { name, end, empty: matches!(event, Event::Empty(_)) }).map(Some);
            }
            Event::End(tag) if !self.open.is_empty() && *self.name().full == *tag => {
                if self.open.len() == 1 && end < self.text.len() {
                    return Err(self.ill_formed(CLOSED_EARLY));
                }
                self.close();
                Some(Token::End)
            }
            Event::End(tag) => {
                return Err(self.ill_formed(format_args!("expected </{}>, found </{}>", self.name(), excerpt(&tag))));
            }
            Event::CData(data) => Some(Token::Text(data.xml10_content())),
            Event::Comment(_) | Event::PI(_) => None,
            Event::Eof => return Err(self.ill_formed(format_args!("<{}> is never closed", self.name()))),
            _ => return Err(self.ill_formed("a declaration inside an element")),
        };
        self.at = end;
        Ok(token)
    }

    #[inline(always)]
    fn start(&mut self, tag: Tag<'a>) -> Result<Token<'a>, Fault> {
        if self.open.len() >= self.depth_limit {
            let limit = Reason::Limit { what: "levels of elements (--max-depth)", limit: self.depth_limit };
            return Err(Fault::new(self.record_name().local, limit).at(self.at));
        }
        self.open.push(Extent { start: self.at + 1, len: tag.name.full.len() });
        self.learn_prefix(tag.name);
        (self.tag_start, self.at, self.empty) = (self.at, tag.end, tag.empty);
        if let Some(twice) = tag::repeated(&self.attributes, |attribute| attribute.name.full) {
            return Err(self.repeated(twice));
        }
        if !self.scope.prolog.attlists.is_empty() {
            let completed = self.scope.prolog.attlists.complete(tag.name, &mut self.attributes);
            completed.map_err(|reason| self.fault("", reason))?;
        }
        if self.attributes.iter().any(|attribute| attribute.name.is_prefixed() || attribute.name.full == "xmlns") {
            self.qualify()?;
        }
        Ok(Token::Start(tag.name))
    }

    #[inline(always)]
    pub(super) fn forget_attributes(&mut self) {
        self.attributes.clear();
        (self.nil, self.xsi_type) = (false, None);
    }

    /// Closes the innermost element if it closed itself.
    #[inline(always)]
    pub(super) fn leave_if_empty(&mut self) -> bool {
        let empty = mem::take(&mut self.empty);
        if empty {
            self.close();
        }
        empty
    }

    #[inline(always)]
    pub(super) fn close(&mut self) {
        self.open.pop();
        if self.bindings.last().is_some_and(|binding| binding.depth >= self.open.len()) {
            self.bindings.retain(|binding| binding.depth < self.open.len());
        }
    }

    #[cold]
    pub(super) fn repeated(&self, attribute: &Attribute<'_>) -> Fault {
        self.fault("", Reason::ill_formed(format_args!("the attribute {} is repeated", excerpt(attribute.name.full))))
    }
}
