//! Text that reads back as it was.

use std::fmt::Write;

use xsdgen_read::xml::is_char;

use super::Written;
use crate::error::WriteError;

/// A literal CR would be read as LF.
pub(super) fn text(text: &str, out: &mut String) -> Written {
    escape(text, out, |c| matches!(c, '&' | '<' | '>' | '\r'))
}

/// Appends `="value"`. A literal tab or line end would be read as a space.
pub(super) fn value(value: &str, out: &mut String) -> Written {
    out.push_str("=\"");
    escape(value, out, |c| matches!(c, '&' | '<' | '"' | '\t' | '\n' | '\r'))?;
    out.push('"');
    Ok(())
}

fn escape(mut text: &str, out: &mut String, is_special: impl Fn(char) -> bool) -> Written {
    while let Some((at, c)) = text.char_indices().find(|&(_, c)| is_special(c) || !is_char(c)) {
        out.push_str(&text[..at]);
        match c {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '"' => out.push_str("&quot;"),
            '\t' | '\n' | '\r' => _ = write!(out, "&#{};", c as u32),
            _ => return Err(WriteError::invalid(format_args!("U+{:04X} is not a character of XML", c as u32))),
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
    Ok(())
}
