//! Doc comments in which a schema's text stays text: it makes no link, list, HTML or doctest.

use proc_macro2::TokenStream;
use quote::quote;

const WIDTH: usize = 84;

/// A doc comment of `text`, as plain words; of the Markdown `otherwise` if `text` has none.
pub(crate) fn plain_or(text: &str, otherwise: &str) -> TokenStream {
    let lines = wrap(&visible(text));
    if lines.is_empty() { markdown(otherwise) } else { markdown(&lines.join("\n")) }
}

/// A doc comment of our own words.
pub(crate) fn markdown(text: &str) -> TokenStream {
    let lines = text.lines().map(|line| format!(" {line}"));
    quote!(#(#[doc = #lines])*)
}

/// `text` as a code span.
pub(crate) fn code(text: &str) -> String {
    match visible(text).replace('`', "'").trim() {
        "" => format!("`{text:?}`"),
        shown => format!("`{shown}`"),
    }
}

/// `text` with plain spaces, and without the controls that rustc refuses in a comment: the ones that
/// turn the direction of writing could make code look like a comment.
fn visible(text: &str) -> String {
    let hidden = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).filter(|&c| !hidden(c)).collect()
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace().map(inline) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(line_start(word)),
        }
    }
    lines
}

/// Escapes what has a meaning anywhere in a line.
fn inline(word: &str) -> String {
    // rustdoc warns of a bare URL.
    if word.contains("://") {
        return code(word);
    }
    let special = |c: &char| r"\`*_[]<>|~&".contains(*c);
    word.chars().flat_map(|c| Some(c).filter(special).map(|_| '\\').into_iter().chain([c])).collect()
}

/// Escapes what begins a heading, a list or a rule.
fn line_start(mut word: String) -> String {
    let digits = word.len() - word.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    if word.starts_with(['#', '+', '-', '=', ':']) || (digits > 0 && matches!(&word[digits..], "." | ")")) {
        word.insert(digits, '\\');
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_documentation_is_escaped() {
        for (text, line) in [
            ("``` rust", r"\`\`\` rust"),
            ("see [Foo] or <b>", r"see \[Foo\] or \<b\>"),
            ("1. first", r"1\. first"),
            ("1.5 litres", "1.5 litres"),
            ("# Safety", r"\# Safety"),
            ("at https://example.org/`a`", "at `https://example.org/'a'`"),
            ("a\u{202e}b\u{2028}c\0", "ab c"),
        ] {
            assert_eq!(wrap(&visible(text)), [line]);
        }
    }

    #[test]
    fn a_wrapped_line_does_not_become_a_list() {
        let long = "x".repeat(WIDTH);
        assert_eq!(wrap(&format!("{long} - y")), [&long, r"\- y"]);
    }
}
