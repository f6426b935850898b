//! For each struct of the plan: its Rust type, its fields as a constant, and its read function.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};
use xsdgen_plan::{Field, Kind, Scalar, Shape, Source};

use super::claims::unraw;
use super::{Emitter, docs, names};

impl Emitter<'_> {
    pub(super) fn struct_items(&self, id: usize) -> [TokenStream; 3] {
        // A table packs the subtypes' fields into `#extension`. Here they are fields like any other.
        let fields: Vec<&Field> =
            self.plan.structs[id].fields.iter().filter(|field| field.source != Source::Extension).collect();
        let idents = names::fields(&fields);
        [self.definition(id, &fields, &idents), self.constants(id), self.read_function(id, &fields, &idents)]
    }

    fn definition(&self, id: usize, fields: &[&Field], idents: &[Ident]) -> TokenStream {
        let owner = &self.plan.structs[id];
        let doc = docs::plain_or(&owner.doc, &format!("The schema's {}.", docs::code(&owner.name)));
        let name = &self.names.structs[id];
        let lints = allow_acronyms([name]);
        let members = fields.iter().zip(idents).map(|(field, ident)| {
            let (doc, rust_type) = (field_doc(field), self.field_type(id, field));
            let serde = serde_options(field, ident, self.is_optional(id, field));
            quote!(#doc #serde pub #ident: #rust_type)
        });
        quote! {
            #doc
            #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
            #[serde(crate = "xsdgen_runtime::serde")]
            #[non_exhaustive]
            #lints
            pub struct #name { #(#members,)* }
        }
    }

    fn constants(&self, id: usize) -> TokenStream {
        let [shape, field] = ["Shape", "Field"].map(|name| self.names.prelude(name));
        let (name, place) = (&self.names.structs[id], Literal::usize_unsuffixed(id));
        let fields = self.plan.structs[id].fields.iter().map(|field| self.field(field));
        quote! {
            impl #name {
                const SHAPE: #shape = #shape::Struct(#place);
                const FIELDS: &[#field] = &[#(#fields),*];
            }
        }
    }

    /// A variable for each field, a list that fills them, and the struct made of them.
    fn read_function(&self, id: usize, fields: &[&Field], idents: &[Ident]) -> TokenStream {
        let [from_element, source, result, unread, vec] =
            ["FromElement", "Element", "Result", "Unread", "Vec"].map(|name| self.names.prelude(name));
        let name = &self.names.structs[id];
        let [xml, next] = ["xml", "next"].map(|name| names::beside(name, idents));
        let (mut variables, mut steps, mut members) = (Vec::new(), Vec::new(), Vec::new());
        for (field, ident) in fields.iter().zip(idents) {
            let key = &*field.name;
            let start = if field.repeated { quote!(#vec::new()) } else { quote!(None) };
            variables.push(quote!(let mut #ident = #start;));
            steps.push(match (field.source, key.strip_prefix('_')) {
                (Source::Attribute, Some(name)) => quote!(attribute(#name, &mut #ident)),
                (Source::Text, _) if key == "#text" => quote!(text(&mut #ident)),
                (Source::Child, _) if field.repeated => quote!(children(#key, &mut #ident)),
                (Source::Child, _) => quote!(child(#key, &mut #ident)),
                _ if field.repeated => quote!(values(#key, &mut #ident)),
                _ => quote!(value(#key, &mut #ident)),
            });
            members.push(match field {
                _ if field.repeated || self.is_optional(id, field) => quote!(#ident),
                _ if is_collection(field) => quote!(#ident: #ident.unwrap_or_default()),
                _ => quote!(#ident: #ident.required(#key)?),
            });
        }
        let is_placeholder = |ident: &Ident| ["foo", "baz", "quux"].iter().any(|name| ident == name);
        let lints = idents.iter().any(is_placeholder).then(|| quote!(#[allow(clippy::disallowed_names)]));
        // An `#[inline]` function is compiled only where it is called, so a program that reads no structs builds sooner.
        quote! {
            #lints
            impl #from_element for #name {
                #[inline]
                fn from_element(#xml: #source<'_, '_>) -> #result<Self, #unread> {
                    #(#variables)*
                    #xml.read(|mut #next| { #(#next.#steps;)* })?;
                    Ok(Self { #(#members),* })
                }
            }
        }
    }

    /// Whether the field is `None` where the element lacks it.
    fn is_optional(&self, owner: usize, field: &Field) -> bool {
        !is_collection(field) && (!field.required || self.nillable[owner])
    }

    fn field_type(&self, owner: usize, field: &Field) -> TokenStream {
        let one = match &field.shape {
            _ if field.source.is_map() => self.names.prelude("Attributes"),
            Shape::Scalar(scalar) if scalar.list => self.wrap("Vec", self.value_type(scalar)),
            Shape::Scalar(scalar) => self.value_type(scalar),
            Shape::Struct(id) if self.boxing.boxes(owner, field) => self.wrap("Box", &self.names.structs[*id]),
            Shape::Struct(id) => self.names.structs[*id].to_token_stream(),
        };
        match field {
            Field { repeated: true, nillable: true, .. } => self.wrap("Vec", self.wrap("Option", one)),
            Field { repeated: true, .. } => self.wrap("Vec", one),
            _ if self.is_optional(owner, field) => self.wrap("Option", one),
            _ => one,
        }
    }

    fn value_type(&self, scalar: &Scalar) -> TokenStream {
        match (scalar.kind, scalar.enumeration) {
            (Kind::String, Some(id)) => self.names.enums[id].to_token_stream(),
            (Kind::Boolean, _) => quote!(bool),
            (Kind::Int8, _) => quote!(i8),
            (Kind::Int16, _) => quote!(i16),
            (Kind::Int32, _) => quote!(i32),
            (Kind::Int64, _) => quote!(i64),
            (Kind::UInt8, _) => quote!(u8),
            (Kind::UInt16, _) => quote!(u16),
            (Kind::UInt32, _) => quote!(u32),
            (Kind::UInt64, _) => quote!(u64),
            (Kind::Float64, _) => quote!(f64),
            (Kind::Decimal { .. }, _) => self.names.prelude("Decimal"),
            (Kind::Date, _) => quote!(chrono::NaiveDate),
            (Kind::Timestamp, _) => quote!(chrono::DateTime<chrono::Utc>),
            (Kind::Hex | Kind::Base64, _) => self.wrap("Vec", quote!(u8)),
            _ => self.names.prelude("String"),
        }
    }

    /// The generic type `outer` of the prelude, with its one argument.
    fn wrap(&self, outer: &str, inner: impl ToTokens) -> TokenStream {
        let outer = self.names.prelude(outer);
        quote!(#outer<#inner>)
    }
}

/// Whether the field is empty, and not `None`, where the element lacks it.
fn is_collection(field: &Field) -> bool {
    field.repeated || field.source.is_map() || field.scalar().is_some_and(|scalar| scalar.list)
}

fn serde_options(field: &Field, ident: &Ident, is_optional: bool) -> Option<TokenStream> {
    let key = &*field.name;
    let rename = (unraw(ident) != key).then(|| quote!(rename = #key));
    // JSON has no number for `INF` or `NaN`.
    let is_float = field.scalar().is_some_and(|scalar| scalar.kind == Kind::Float64);
    let with = is_float.then(|| quote!(with = "xsdgen_runtime::prelude::floats"));
    let default = (is_collection(field) || is_float && is_optional).then(|| quote!(default));
    let options: Vec<_> = [rename, with, default].into_iter().flatten().collect();
    (!options.is_empty()).then(|| quote!(#[serde(#(#options),*)]))
}

fn field_doc(field: &Field) -> TokenStream {
    let name = docs::code(&field.xml.local);
    let origin = match (field.source, &field.shape) {
        (Source::Type, _) => "The local name that `xsi:type` gives.".to_owned(),
        (Source::Attribute, _) => format!("The attribute {name}."),
        (Source::AnyAttribute, _) => "The other attributes. A qualified name is `{namespace}local`.".to_owned(),
        (Source::Text, Shape::Scalar(Scalar { kind: Kind::Markup, .. })) => "The content, as inner markup.".to_owned(),
        (Source::Text, _) => "The text.".to_owned(),
        (Source::ChildAttributes, _) => "What `xsi:type` adds to children, by `child/@attribute`.".to_owned(),
        (Source::Any, _) => "The other children, each as XML.".to_owned(),
        (Source::Order, _) => "The children's field names, in document order.".to_owned(),
        _ if field.repeated => format!("Each child {name}."),
        _ => format!("The child {name}."),
    };
    let doc = docs::plain_or(&field.doc, &origin);
    let subtypes: Vec<String> = field.subtypes.iter().map(|name| docs::code(name)).collect();
    let only_in = (!subtypes.is_empty()).then(|| docs::markdown(&format!("\nOnly in {}.", subtypes.join(", "))));
    quote!(#doc #only_in)
}

/// Keeps clippy quiet about a name like `ABC`, which is what `a.b.c` gives.
pub(crate) fn allow_acronyms<'a>(names: impl IntoIterator<Item = &'a Ident>) -> Option<TokenStream> {
    let acronym = |name: String| name.len() > 2 && !name.contains(|c: char| c.is_ascii_lowercase());
    names.into_iter().map(Ident::to_string).any(acronym).then(|| quote!(#[allow(clippy::upper_case_acronyms)]))
}
