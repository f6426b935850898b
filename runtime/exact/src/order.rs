//! The order of the children of an `xs:all`.

use std::fmt;

use xsdgen_plan::Name;

/// The order in which the children of an `xs:all` were read, so that they are written in it too.
///
/// Children that it does not know come last, in the schema's order. As the order means nothing, any two are equal.
#[derive(Clone, Default, Eq)]
pub struct Order(pub(crate) Vec<Name>);

impl PartialEq for Order {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|name| &name.local)).finish()
    }
}
