//! The content of an element as one string: its characters, its inner markup, or its own XML.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::{Cursor, Token};
use crate::scope::Binding;
use crate::syntax::{self, References};
use crate::{Fault, MixedContent, QName, TextMode, ValueEnd, escape, tag};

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
        let trims = keep_tags && self.options.text == TextMode::Trim && !self.preserves_space();
        let (element, depth, bindings) = (self.innermost(), self.open.len(), self.bindings.len());
        let mut out = String::with_capacity(USUAL_BYTES);
        // The length of `out` just after the last start tag, to tell that an element is empty.
        let mut after_start = None;
        loop {
            let innermost = self.innermost();
            match self.token()? {
                Token::End if self.open.len() < depth => {
                    let kept = if trims { trimmed(&out) } else { &out };
                    if kept.len() == out.len() {
                        return Ok(out);
                    }
                    if kept != syntax::without_layout(&out, true, true) {
                        self.doubt_ended(element);
                    }
                    return Ok(kept.to_owned());
                }
                Token::Text(text) if keep_tags => escape::push_text(&mut out, &text),
                Token::Text(text) => out.push_str(&text),
                _ if !keep_tags => {}
                Token::Start(name) => {
                    // Inner markup has no namespaces, so its tags come back in that of the element.
                    let names = self.attributes.iter().map(|attribute| attribute.name);
                    let has_prefix = names.chain([name, self.name_at(element)]).any(|name| name.is_prefixed());
                    if has_prefix || self.bindings.len() > bindings {
                        self.doubt();
                    }
                    self.push_inner_tag(&mut out, name);
                    after_start = Some(out.len());
                }
                Token::End if after_start == Some(out.len()) => out.insert(out.len() - 1, '/'),
                Token::End => {
                    let name = self.name_at(innermost);
                    out.extend(["</", if can_drop_prefix(name) { name.local } else { name.full }, ">"]);
                }
            }
        }
    }

    /// Appends the start tag that was just read, as inner markup spells it: with local names, wherever those are enough
    /// for a well-formed tag. A prefix that has to stay is declared in the tag.
    fn push_inner_tag(&self, out: &mut String, element: QName<'a>) {
        let mut kept_prefixes = BTreeSet::new();
        let mut spell = |name: QName<'a>, is_ambiguous: bool| {
            if can_drop_prefix(name) && !is_ambiguous {
                return name.local;
            }
            kept_prefixes.insert(name.prefix());
            name.full
        };
        out.extend(["<", spell(element, false)]);
        let is_ambiguous = tag::repeated(&self.attributes, |attribute| attribute.name.local).is_some();
        for attribute in &self.attributes {
            escape::push_attribute(out, spell(attribute.name, is_ambiguous), &attribute.value);
        }
        for prefix in kept_prefixes.into_iter().filter(|prefix| !matches!(*prefix, "" | "xml")) {
            if !self.namespace(prefix).is_empty() {
                escape::push_namespace(out, prefix, self.namespace(prefix));
            }
        }
        out.push('>');
    }

    /// For the fast path: appends the value at `at` to `out` and gives its end, if it needs no decoding except for
    /// character references and, where it `is_mixed`, one level of tags without attributes. The value is never longer
    /// than its spelling. The caller must check that it really ends there.
    pub fn nearly_plain(&self, mut at: usize, closer: &ValueEnd, is_mixed: bool, out: &mut String) -> Option<usize> {
        let keep_tags = is_mixed && self.options.mixed_content == MixedContent::Markup;
        let mut open = None;
        loop {
            let plain = self.plain(at, closer)?.extent();
            out.push_str(self.text_at(plain)?);
            let (next, rest) = (self.lookahead(plain.end())?, &self.text[plain.end()..]);
            let mut tag = |len| {
                out.push_str(if keep_tags { &rest[..len] } else { "" });
                len
            };
            at = next.at();
            at += match (rest.as_bytes(), open) {
                (_, None) if !next.continues_value() => return Some(at),
                ([b'&', ..], _) => {
                    let (c, len) = syntax::referred(rest, References::Xml10).ok()?;
                    match c {
                        // Whether a CR is trimmed or escaped depends on what follows it.
                        '\r' if keep_tags => return None,
                        '&' | '<' | '>' if keep_tags => escape::push_text(out, c.encode_utf8(&mut [0; 4])),
                        _ => out.push(c),
                    }
                    len
                }
                ([b'<', ..], None) if is_mixed && self.prefix.len == 0 => {
                    tag(open.insert(next.bare_name()?).len() + "<>".len())
                }
                ([b'<', b'/', end @ ..], Some(name)) if end.strip_prefix(name)?.starts_with(b">") => {
                    tag(open.take()?.len() + "</>".len())
                }
                _ => return None,
            };
        }
    }

    /// Reads to the end of the element that has just started and gives its XML as in the file,
    /// with LF for each line end and with the declarations that it needs from around it.
    pub fn outer_xml(&mut self) -> Result<String, Fault> {
        let (start, name, depth) = (self.tag_start, self.name(), self.open.len());
        let is_written = |binding: &&Binding<'_>| binding.prefix.is_empty() || self.offset_of(binding.prefix).is_some();
        let own = self.bindings.iter().filter(|binding| binding.depth + 1 == depth).filter(is_written);
        let own: Vec<_> = own.map(|binding| binding.prefix).collect();
        // The DOCTYPE can give a tag declarations that the text does not show.
        let mut implied = BTreeMap::new();
        let mut uses_default = !name.is_prefixed();
        while self.open.len() >= depth {
            let innermost = self.bindings.iter().rev().take_while(|binding| binding.depth + 1 == self.open.len());
            for binding in innermost.filter(|it| !it.prefix.is_empty() && self.offset_of(it.prefix).is_none()) {
                implied.entry(binding.prefix).or_insert_with(|| binding.uri.clone());
            }
            uses_default |= matches!(self.child()?, Token::Start(inner) if !inner.is_prefixed());
        }
        let raw = &self.text[start..self.at];
        let used: BTreeSet<_> = syntax::prefixes(raw).chain(uses_default.then_some("")).collect();

        let (head, tail) = raw.split_at(1 + name.full.len());
        let mut out = head.to_owned();
        for prefix in used.into_iter().filter(|prefix| !matches!(*prefix, "xml" | "xmlns") && !own.contains(prefix)) {
            let uri = implied.get(prefix).map_or(self.namespace(prefix), Cow::as_ref);
            if !uri.is_empty() {
                escape::push_namespace(&mut out, prefix, uri);
            }
        }
        out.push_str(&syntax::normalize_line_ends(tail));
        Ok(out)
    }
}

/// Whether the local part of `name` is a name by itself, unlike that of `a:1` or `a:b:c`, and declares no namespace.
fn can_drop_prefix(name: QName<'_>) -> bool {
    !name.is_prefixed() || (syntax::is_name(name.local) && !name.local.contains(':') && name.local != "xmlns")
}

/// `markup` without the white space around it, where a CR is spelt `&#13;`.
fn trimmed(markup: &str) -> &str {
    let mut rest = markup;
    while let Some(shorter) = (rest.trim_ascii().strip_prefix("&#13;")).or(rest.trim_ascii().strip_suffix("&#13;")) {
        rest = shorter;
    }
    if rest.len() == markup.len() { markup } else { rest.trim_ascii() }
}
