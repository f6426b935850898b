//! XML's rules for characters, names and references.

use std::borrow::Cow;

use crate::{Reason, error::excerpt};

#[inline(always)]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// Whether XML 1.0 has this character.
pub fn is_char(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

fn starts_name(c: char) -> bool {
    matches!(c,
        ':' | 'A'..='Z' | '_' | 'a'..='z' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}' | '\u{2070}'..='\u{218F}'
        | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
        | '\u{10000}'..='\u{EFFFF}')
}

#[inline]
fn continues_name(c: char) -> bool {
    starts_name(c) || matches!(c, '-' | '.' | '0'..='9' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
}

/// Whether `text` can be the name of an element.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name)
}

/// Whether the `<` before `text` was plainly meant as a character.
pub(super) fn starts_no_markup(text: &str) -> bool {
    let is_declaration = text.strip_prefix('!').is_some_and(|rest| rest.starts_with(|c| continues_name(c) || c == '['));
    !is_declaration && !text.starts_with(|c| continues_name(c) || c == '/' || c == '?')
}

/// Whatever looks like a prefix in `xml`. A value may use one too, as in `xsi:type="p:T"`.
pub fn prefixes(xml: &str) -> impl Iterator<Item = &str> {
    let word = |before| str::rsplit(before, |c| !continues_name(c)).next();
    let words = xml.rsplit(':').skip(1).filter_map(word);
    words.map(|word| word.trim_start_matches(|c| !starts_name(c))).filter(|prefix| !prefix.is_empty())
}

/// What stands between `&` and `;` at the start of `text`, if that is a reference.
pub(super) fn reference(text: &str) -> Option<&str> {
    let body = text.strip_prefix('&')?;
    let (name, rest) = body.split_at(body.find(|c| !continues_name(c) && c != '#')?);
    (rest.starts_with(';') && !name.is_empty()).then_some(name)
}

/// Whether a reference stands for one character, and so needs no declaration.
pub(super) fn is_built_in(name: &str) -> bool {
    name.starts_with('#') || character(name).is_some()
}

/// The character of a predefined entity, or of a legal character reference.
pub(super) fn character(name: &str) -> Option<char> {
    let (digits, radix) = match name {
        "lt" => return Some('<'),
        "gt" => return Some('>'),
        "amp" => return Some('&'),
        "quot" => return Some('"'),
        "apos" => return Some('\''),
        _ => name.strip_prefix("#x").map_or((name.strip_prefix('#')?, 10), |digits| (digits, 16)),
    };
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|&c| is_char(c))
}

/// CR LF and a lone CR both mean LF.
pub fn normalize_line_ends(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The characters that a run of text means.
pub(super) fn decode_text(raw: &str) -> Result<Cow<'_, str>, Reason> {
    if memchr::memchr_iter(b'>', raw.as_bytes()).any(|at| raw[..at].ends_with("]]")) {
        return Err(Reason::ill_formed("']]>' outside a CDATA section"));
    }
    resolve(normalize_line_ends(raw))
}

/// The characters that an attribute's value means: a literal tab or line end is a space.
pub(super) fn decode_value(raw: &str) -> Result<Cow<'_, str>, Reason> {
    if raw.contains('<') {
        return Err(Reason::ill_formed("'<' in the value of an attribute"));
    }
    let breaks = ['\t', '\n', '\r'];
    resolve(if raw.contains(breaks) { raw.replace("\r\n", " ").replace(breaks, " ").into() } else { raw.into() })
}

fn resolve(text: Cow<'_, str>) -> Result<Cow<'_, str>, Reason> {
    let mut out = String::new();
    let mut done = 0;
    for at in memchr::memchr_iter(b'&', text.as_bytes()) {
        let name = reference(&text[at..]).ok_or_else(|| Reason::ill_formed("a bare '&'; write it as &amp;"))?;
        out.reserve(text.len() - done);
        out.push_str(&text[done..at]);
        out.push(character(name).ok_or_else(|| unresolved(name))?);
        done = at + name.len() + 2;
    }
    Ok(if done == 0 { text } else { (out + &text[done..]).into() })
}

fn unresolved(name: &str) -> Reason {
    match excerpt(name) {
        name if name.starts_with('#') => Reason::ill_formed(format_args!("&{name}; is not a character of XML")),
        name => Reason::UnknownEntity { name },
    }
}
