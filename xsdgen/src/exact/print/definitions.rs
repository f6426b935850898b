//! Each item's definition, followed by its `impl`s.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Printer, doc, names};
use crate::emit::{allow_acronyms, docs};
use crate::exact::items::{Field, ItemId, Kind};

impl Printer<'_> {
    pub(super) fn item(&self, id: ItemId) -> Vec<TokenStream> {
        let (item, name) = (&self.items[id], self.names.item(id));
        let (doc, acronym) = (doc(&item.doc), allow_acronyms([name]));
        match &item.kind {
            Kind::Alias(ty) => {
                let ty = self.ty(ty);
                vec![quote!(#doc #acronym pub type #name = #ty;)]
            }
            Kind::Struct(fields) => {
                let idents = names::fields(fields);
                let (docs, types) =
                    (fields.iter().map(|it| super::doc(&it.doc)), fields.iter().map(|it| self.field_type(it)));
                let default = (!fields.iter().any(Field::is_required)).then(|| quote!(Default,));
                let definition = quote! {
                    #doc
                    #[derive(Debug, Clone, #default PartialEq)]
                    #acronym
                    pub struct #name { #(#docs pub #idents: #types,)* }
                };
                let [read, write] =
                    self.impls(id, self.read_struct(fields, &idents), self.write_struct(fields, &idents));
                vec![definition, self.methods(name, fields, &idents), read, write]
            }
            Kind::Enum(fields) => {
                let idents = names::variants(fields.iter().map(|it| &it.name));
                let (docs, types) =
                    (fields.iter().map(|it| super::doc(&it.doc)), fields.iter().map(|it| self.field_type(it)));
                let lints = enum_lints(name, &idents);
                let definition = quote! {
                    #doc
                    #[derive(Debug, Clone, PartialEq)]
                    #lints
                    pub enum #name { #(#docs #idents(#types),)* }
                };
                let [read, write] = self.impls(id, self.read_enum(fields, &idents), self.write_enum(fields, &idents));
                vec![definition, read, write]
            }
            Kind::Enumeration(values) => {
                let (idents, texts) = (names::variants(values.iter().map(|it| &it.0)), values.iter().map(|it| &it.0));
                let docs = values.iter().map(|(value, doc)| docs::plain_or(doc, &docs::code(value)));
                let lints = enum_lints(name, &idents);
                let definition = quote! {
                    #doc
                    #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
                    #lints
                    pub enum #name { #(#docs #idents,)* }
                };
                let values = quote! {
                    impl #name {
                        #[doc = " Each value, with its text."]
                        pub const VALUES: &[(Self, &str)] = &[#((Self::#idents, #texts)),*];
                    }
                };
                vec![definition, values, quote!(xml::enumeration!(#name);)]
            }
            Kind::Union(members) => {
                let idents = names::variants(members.iter().map(|it| &it.0));
                let types: Vec<_> = members.iter().map(|(_, ty)| self.ty(ty)).collect();
                let docs = members.iter().map(|(name, _)| docs::markdown(&format!("The member {}.", docs::code(name))));
                let lints = enum_lints(name, &idents);
                let definition = quote! {
                    #doc
                    #[derive(Debug, Clone, PartialEq)]
                    #lints
                    pub enum #name { #(#docs #idents(#types),)* }
                };
                let members = members.iter().map(|(name, _)| name);
                vec![definition, quote!(xml::union!(#name, #(#idents(#types) = #members),*);)]
            }
        }
    }

    /// `FromXml` and `ToXml`, from the bodies of their functions.
    fn impls(&self, id: ItemId, read: TokenStream, write: TokenStream) -> [TokenStream; 2] {
        let (item, name) = (&self.items[id], self.names.item(id));
        let types = &item.types;
        let types = (!types.is_empty()).then(|| quote!(const TYPES: &[&str] = &[#(#types),*];));
        let (r, w) = if item.kind.fields().is_empty() { (quote!(_), quote!(_)) } else { (quote!(r), quote!(w)) };
        [
            quote!(impl xml::FromXml for #name { #types fn read(#r: &mut xml::Reader) -> xml::Parsed<Self> { #read } }),
            quote!(impl xml::ToXml for #name { fn write(&self, #w: &mut xml::Writer) -> xml::Written { #write } }),
        ]
    }
}

/// The schema chooses the names, which may well share a word.
fn enum_lints(name: &Ident, variants: &[Ident]) -> TokenStream {
    let alike = (variants.len() > 2).then(|| quote!(#[allow(clippy::enum_variant_names)]));
    let acronyms = allow_acronyms(variants.iter().chain([name]));
    quote!(#alike #acronyms)
}
