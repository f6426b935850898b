//! The rules in generated code.

use proc_macro2::TokenStream;

/// The text of rules as a string literal that keeps its lines. No character of that text needs escaping.
pub(crate) fn literal(rules: &str) -> TokenStream {
    format!("\"\\\n{rules}\"").parse().expect("the text of rules has no quote and no backslash")
}
