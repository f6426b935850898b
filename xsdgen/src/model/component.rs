//! The kinds of component, and where a model keeps each.

use super::{Attribute, AttributeGroup, Element, Group, Identity, Model, Registry, Type};

/// A kind of component. Each has a symbol space of its own.
pub(crate) trait Component: Sized + 'static {
    /// What messages call it.
    const NOUN: &str;
    fn registry(model: &Model) -> &Registry<Self>;
    fn registry_mut(model: &mut Model) -> &mut Registry<Self>;
}

macro_rules! components {
    ($($kind:ty: $field:ident, $noun:literal;)*) => {$(
        impl Component for $kind {
            const NOUN: &str = $noun;
            fn registry(model: &Model) -> &Registry<Self> {
                &model.$field
            }
            fn registry_mut(model: &mut Model) -> &mut Registry<Self> {
                &mut model.$field
            }
        }
    )*};
}

components! {
    Element: elements, "element";
    Attribute: attributes, "attribute";
    Type: types, "type";
    Group: groups, "group";
    AttributeGroup: attribute_groups, "attribute group";
    Identity: identities, "identity constraint";
}
