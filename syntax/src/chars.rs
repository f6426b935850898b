//! Which characters XML allows, and what a reference stands for.

use xsdgen_datatypes::continues_name;

/// Whether XML 1.0 has this character.
#[inline]
pub fn is_char(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

/// What stands between `&` and `;` at the start of `text`, if that is a reference.
#[inline]
pub fn reference(text: &str) -> Option<&str> {
    let body = text.strip_prefix('&')?;
    let (name, rest) =
        body.split_at(body.find(|c: char| !c.is_ascii_alphanumeric() && c != '#' && (c == ';' || !continues_name(c)))?);
    (rest.starts_with(';') && !name.is_empty()).then_some(name)
}

/// The character of a predefined entity, or of a character reference that XML 1.0 allows.
#[inline]
pub fn character(name: &str) -> Option<char> {
    char::from_u32(code(name)?).filter(|&c| is_char(c))
}

/// The code point of a predefined entity or a character reference, such as `lt` or `#x3C`, whether XML allows it or not.
#[inline]
pub fn code(name: &str) -> Option<u32> {
    let (digits, radix) = match name {
        "lt" => return Some('<'.into()),
        "gt" => return Some('>'.into()),
        "amp" => return Some('&'.into()),
        "quot" => return Some('"'.into()),
        "apos" => return Some('\''.into()),
        _ => name.strip_prefix("#x").map_or((name.strip_prefix('#')?, 10), |digits| (digits, 16)),
    };
    u32::from_str_radix(digits, radix).ok()
}
