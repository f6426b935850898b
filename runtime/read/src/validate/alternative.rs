//! `xs:alternative`: the type that an element's attributes choose.

use xsdgen_plan::{Text, rules::Test};

use crate::xml::Cursor;

impl Cursor<'_> {
    /// Gives the element that has just started the subtype of the first test that passes, as `xsi:type` would. An
    /// `xsi:type` of its own holds.
    #[doc(hidden)]
    pub fn choose_type(&mut self, alternatives: &[(Text, Text)]) {
        let passes = |(test, _): &&(Text, Text)| Test::from_text(test).is_some_and(|test| self.passes(&test));
        if let Some((_, subtype)) = alternatives.iter().find(passes).filter(|_| self.xsi_type().is_none()) {
            self.set_xsi_type(subtype);
        }
    }

    /// Whether the attributes of the last start tag pass `test`.
    #[doc(hidden)]
    pub fn passes(&self, test: &Test) -> bool {
        test.passes(&|namespace, local| {
            let mut namesakes = self.attributes().iter().filter(|attribute| attribute.name.local == local);
            namesakes.find(|it| self.attribute_namespace(it.name) == namespace).map(|attribute| &*attribute.value)
        })
    }
}
