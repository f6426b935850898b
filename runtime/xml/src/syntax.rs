//! From a text as it is written to the characters that it means: line ends and references.

use std::borrow::Cow;

pub use xsdgen_datatypes::is_name;
use xsdgen_datatypes::{continues_name, starts_name};
use xsdgen_syntax::chars::{character, code};
pub use xsdgen_syntax::chars::{is_char, reference};

use crate::{Reason, error::excerpt};

/// Whether XML counts this byte as white space.
#[inline(always)]
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// Whether the `<` before `text` was plainly meant as a character.
pub(crate) fn starts_no_markup(text: &str) -> bool {
    let is_declaration = text.strip_prefix('!').is_some_and(|rest| rest.starts_with(|c| continues_name(c) || c == '['));
    !is_declaration && !text.starts_with(|c| continues_name(c) || c == '/' || c == '?')
}

/// Whatever looks like a prefix in `xml`. A value may use one too, as in `xsi:type="p:T"`.
pub fn prefixes(xml: &str) -> impl Iterator<Item = &str> {
    let word = |before| str::rsplit(before, |c| !continues_name(c)).next();
    let words = xml.rsplit(':').skip(1).filter_map(word);
    words.map(|word| word.trim_start_matches(|c| !starts_name(c))).filter(|prefix| !prefix.is_empty())
}

/// Whether a reference stands for one character, and so needs no declaration.
pub(crate) fn is_built_in(name: &str) -> bool {
    name.starts_with('#') || character(name).is_some()
}

/// Which characters a reference may stand for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum References {
    #[default]
    Xml10,
    /// Also the control characters, but for NUL.
    Xml11,
    /// Any at all, and the two halves of a surrogate pair for one.
    Lenient,
}

/// The character that `text` begins by referring to, and the length of its reference.
#[inline(always)]
pub(crate) fn referred(text: &str, references: References) -> Result<(char, usize), Reason> {
    // Text that holds HTML has one of these for every few words.
    match text.as_bytes() {
        [b'&', b'l', b't', b';', ..] => Ok(('<', 4)),
        [b'&', b'g', b't', b';', ..] => Ok(('>', 4)),
        [b'&', b'a', b'm', b'p', b';', ..] => Ok(('&', 5)),
        [b'&', b'q', b'u', b'o', b't', b';', ..] => Ok(('"', 6)),
        [b'&', b'#', b'1', b'0', b';', ..] | [b'&', b'#', b'x', b'A', b';', ..] => Ok(('\n', 5)),
        _ => referred_otherwise(text, references),
    }
}

fn referred_otherwise(text: &str, references: References) -> Result<(char, usize), Reason> {
    let name = reference(text).ok_or_else(|| Reason::ill_formed("a bare '&'; write it as &amp;"))?;
    let len = name.len() + 2;
    let unusual = || match (code(name)?, references) {
        (control @ 1..0x20, References::Xml11) | (control @ 0..0x20, References::Lenient) => {
            Some((char::from_u32(control)?, len))
        }
        (high @ 0xD800..0xDC00, References::Lenient) => {
            let low = reference(&text[len..])?;
            let halves = [high as u16, u16::try_from(code(low)?).ok()?];
            Some((char::decode_utf16(halves).next()?.ok()?, len + low.len() + 2))
        }
        _ => None,
    };
    character(name).map(|c| (c, len)).or_else(unusual).ok_or_else(|| unresolved(name))
}

/// Where in a text or a value the first thing is that cannot be decoded.
pub(crate) fn flaw(raw: &str, references: References) -> usize {
    let mut at = 0;
    while let Some(found) = raw[at..].find(['&', '<', ']']) {
        at += found;
        at += match raw.as_bytes()[at] {
            b']' if !raw[at..].starts_with("]]>") => 1,
            _ if let Ok((_, len)) = referred(&raw[at..], references) => len,
            _ => return at,
        };
    }
    0
}

/// CR LF and a lone CR both mean LF.
pub fn normalize_line_ends(text: &str) -> Cow<'_, str> {
    let has_return = memchr::memchr(b'\r', text.as_bytes()).is_some();
    if has_return { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// `text` without the blanks around a line break at its start, if it `is_first` in its element, and at its end, if it
/// `is_last`. Such blanks only lay the document out.
pub fn without_layout(text: &str, is_first: bool, is_last: bool) -> &str {
    const BLANKS: [char; 3] = [' ', '\t', '\n'];
    let rest = text.trim_start_matches(BLANKS);
    let text = if is_first && text[..text.len() - rest.len()].contains('\n') { rest } else { text };
    let rest = text.trim_end_matches(BLANKS);
    if is_last && text[rest.len()..].contains('\n') { rest } else { text }
}

/// The characters that a run of text means.
pub(crate) fn decode_text(raw: &str, references: References) -> Result<Cow<'_, str>, Reason> {
    if memchr::memchr_iter(b'>', raw.as_bytes()).any(|at| raw[..at].ends_with("]]")) {
        return Err(Reason::ill_formed("']]>' outside a CDATA section"));
    }
    resolve(normalize_line_ends(raw), references)
}

/// The characters that an attribute's value means: a literal tab or line end is a space.
pub(crate) fn decode_value(raw: &str, references: References) -> Result<Cow<'_, str>, Reason> {
    if memchr::memchr(b'<', raw.as_bytes()).is_some() {
        return Err(Reason::ill_formed("'<' in the value of an attribute"));
    }
    let has_breaks = memchr::memchr3(b'\t', b'\n', b'\r', raw.as_bytes()).is_some();
    let spaced = if has_breaks { raw.replace("\r\n", " ").replace(['\t', '\n', '\r'], " ").into() } else { raw.into() };
    resolve(spaced, references)
}

fn resolve(text: Cow<'_, str>, references: References) -> Result<Cow<'_, str>, Reason> {
    let mut out = String::new();
    let mut done = 0;
    while let Some(at) = memchr::memchr(b'&', &text.as_bytes()[done..]).map(|found| done + found) {
        let (character, len) = referred(&text[at..], references)?;
        out.reserve(text.len() - done);
        out.push_str(&text[done..at]);
        out.push(character);
        done = at + len;
    }
    Ok(if done == 0 { text } else { (out + &text[done..]).into() })
}

fn unresolved(name: &str) -> Reason {
    match excerpt(name) {
        name if name.starts_with('#') => Reason::ill_formed(format_args!("&{name}; is not a character of XML")),
        name => Reason::UnknownEntity { name },
    }
}
