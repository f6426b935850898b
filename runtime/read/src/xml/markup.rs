//! The content of an element as one string: its characters, its inner markup, or its own XML.

use std::{borrow::Cow, collections::BTreeSet};

use super::{Cursor, Token, syntax};
use crate::{Fault, MixedContent};

/// Room for most mixed content, in the largest size that allocators still hand out from a cache.
const USUAL_BYTES: usize = 1024;

impl<'a> Cursor<'a> {
    /// Reads to the end of the element and gives its own text. Child elements are lost.
    pub fn text(&mut self) -> Result<Cow<'a, str>, Fault> {
        let mut text = Cow::Borrowed("");
        loop {
            match self.token()? {
                Token::Text(piece) if text.is_empty() => text = piece,
                Token::Text(piece) => text.to_mut().push_str(&piece),
                Token::Start(_) => self.lose_element()?,
                Token::End => return Ok(text),
            }
        }
    }

    /// Reads to the end of an element that has no place, and counts it.
    pub fn lose_element(&mut self) -> Result<(), Fault> {
        self.lose("")?;
        self.skip()
    }

    /// Reads to the end of the element and gives its mixed content, the same however it is spelt.
    pub fn mixed_content(&mut self) -> Result<String, Fault> {
        let keep_tags = self.options.mixed_content == MixedContent::Markup;
        let depth = self.open.len();
        let mut out = String::with_capacity(USUAL_BYTES);
        // The length of `out` just after the last start tag, to tell that an element is empty.
        let mut after_start = None;
        loop {
            let innermost = self.innermost();
            match self.token()? {
                Token::End if self.open.len() < depth => return Ok(out),
                Token::Text(text) if keep_tags => escape(&mut out, &text, false),
                Token::Text(text) => out.push_str(&text),
                _ if !keep_tags => {}
                Token::Start(name) => {
                    out.extend(["<", name.local]);
                    for attribute in self.attributes() {
                        push_attribute(&mut out, attribute.name.local, &attribute.value);
                    }
                    out.push('>');
                    after_start = Some(out.len());
                }
                Token::End if after_start == Some(out.len()) => out.insert(out.len() - 1, '/'),
                Token::End => out.extend(["</", self.name_at(innermost).local, ">"]),
            }
        }
    }

    /// Reads to the end of the element that has just started and gives its XML as in the file,
    /// with LF for each line end and with the declarations that it needs from around it.
    pub fn outer_xml(&mut self) -> Result<String, Fault> {
        let (start, name, depth) = (self.tag_start, self.name(), self.open.len());
        let own: Vec<_> = self.bindings.iter().filter(|it| it.depth + 1 == depth).map(|it| it.prefix).collect();
        let mut uses_default = !name.is_prefixed();
        while self.open.len() >= depth {
            uses_default |= matches!(self.child()?, Token::Start(inner) if !inner.is_prefixed());
        }
        let raw = &self.text[start..self.at];
        let used: BTreeSet<_> = syntax::prefixes(raw).chain(uses_default.then_some("")).collect();

        let (head, tail) = raw.split_at(1 + name.full.len());
        let mut out = head.to_owned();
        for prefix in used.into_iter().filter(|prefix| !matches!(*prefix, "xml" | "xmlns") && !own.contains(prefix)) {
            let uri = self.namespace(prefix);
            if !uri.is_empty() {
                let colon = if prefix.is_empty() { "" } else { ":" };
                push_attribute(&mut out, &format!("xmlns{colon}{prefix}"), uri);
            }
        }
        out.push_str(&syntax::normalize_line_ends(tail));
        Ok(out)
    }
}

fn push_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escape(out, value, true);
    out.push('"');
}

fn escape(out: &mut String, text: &str, in_attribute: bool) {
    out.reserve(text.len());
    let mut done = 0;
    let mut push_plain = |out: &mut String, end: usize| {
        let plain = &text[done..end];
        out.push_str(&if in_attribute { plain.replace('"', "&quot;").into() } else { Cow::from(plain) });
        done = end + 1;
    };
    for at in memchr::memchr3_iter(b'&', b'<', b'>', text.as_bytes()) {
        push_plain(out, at);
        out.push_str(match text.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            _ => "&gt;",
        });
    }
    push_plain(out, text.len());
}
