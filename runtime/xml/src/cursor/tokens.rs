//! Reads a record token by token.
//!
//! Most of a data file is a few spellings over and over: indentation, `<name a="b">`, plain text, and the end tag of
//! the open element. The cursor reads those itself, and hands any other token to quick-xml. Ill-formed XML always
//! goes to quick-xml, so only one path decides what is an error.

use std::{borrow::Cow, mem};

use quick_xml::{Reader, events::Event};

use super::{CLOSED_EARLY, Cursor, Extent};
use crate::error::excerpt;
use crate::syntax::{self, References};
use crate::tag::{self, Tag};
use crate::{Attribute, Fault, QName, Reason, simd};

type Decoder = fn(&str, References) -> Result<Cow<'_, str>, Reason>;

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

impl<'a> Cursor<'a> {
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
            self.at = simd::blanks_end(self.text.as_bytes(), self.at);
        }
        self.token()
    }

    /// Reads to the end of the element if all that is left in it is text that needs no decoding.
    #[inline]
    pub fn plain_text(&mut self) -> Option<&'a str> {
        if self.leave_if_empty() {
            return Some("");
        }
        let end = simd::plain_text_end(self.text.as_bytes(), self.at);
        let text = self.text.get(self.at..end)?;
        (self.options.predict && self.predicted_end(end)).then_some(text)
    }

    /// Closes the innermost element if its end tag is at `at`, spelt as usual. That of the record
    /// itself must also end the text.
    #[inline]
    pub(super) fn predicted_end(&mut self, at: usize) -> bool {
        let (bytes, name) = (self.text.as_bytes(), self.innermost());
        let end = at + name.len + 3;
        let is_it = |inside: &[u8]| name.len > 0 && *inside == bytes[name.start..name.end()];
        let found = match self.nested_tag().zip(self.lookahead(at)) {
            Some((start_tag, tag)) => tag.end_tag(start_tag).is_some(),
            None => {
                matches!(bytes.get(at..end), Some([b'<', b'/', inside @ .., b'>']) if is_it(inside))
                    && (self.is_nested() || end == bytes.len())
            }
        };
        if found {
            self.at = end;
            self.close_named();
        }
        found
    }

    /// Whether the innermost element is not the record itself.
    #[inline(always)]
    pub fn is_nested(&self) -> bool {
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
                self.close_named();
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
            let limit = Reason::Limit { what: "levels of elements (ReadOptions::max_depth)", limit: self.depth_limit };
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
            self.close_named();
        }
        empty
    }

    /// Closes the innermost element, whose end tag has been read.
    #[inline(always)]
    pub fn close_named(&mut self) {
        self.open.pop();
        if self.bindings.last().is_some_and(|binding| binding.depth >= self.open.len()) {
            self.bindings.retain(|binding| binding.depth < self.open.len());
            self.prefix_namespace = 0;
        }
    }

    #[cold]
    pub(super) fn repeated(&self, attribute: &Attribute<'_>) -> Fault {
        self.fault("", Reason::ill_formed(format_args!("the attribute {} is repeated", excerpt(attribute.name.full))))
    }

    /// The characters that `raw` means, which is a part of the record at `step` below the open elements.
    #[inline]
    fn decode<'t>(&self, raw: &'t str, decoder: Decoder, step: impl Fn() -> String) -> Result<Cow<'t, str>, Fault> {
        let allowed = self.scope.prolog.references;
        decoder(raw, allowed).or_else(|reason| {
            let start = self.offset_of(raw).unwrap_or(self.at);
            let fault = |references, reason| self.fault_at(start + syntax::flaw(raw, references), &step(), reason);
            match decoder(raw, References::Lenient) {
                Ok(text) => self.tolerate(fault(allowed, reason)).map(|()| text),
                Err(reason) => Err(fault(References::Lenient, reason)),
            }
        })
    }

    /// Decodes the values in the start tag of `element`, which is not open yet.
    fn decode_attributes(&mut self, element: QName<'_>) -> Result<(), Fault> {
        for at in 0..self.attributes.len() {
            let attribute = &self.attributes[at];
            let step = || format!("{}/@{}", element.local, attribute.name.local);
            if let Cow::Owned(value) = self.decode(&attribute.value, syntax::decode_value, step)? {
                self.attributes[at].value = value.into();
            }
        }
        Ok(())
    }
}
