//! What a user of a generated file calls: `records`, and a handle for each table.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::{Emitter, allow_acronyms, docs, names, struct_of};

impl Emitter<'_> {
    /// The compiler counts all that an item with `allow(dead_code)` reaches as used. So these alone
    /// need it, however little of the file a crate calls.
    pub(super) fn entry_points(&self) -> Vec<TokenStream> {
        let types: Vec<&Ident> =
            self.plan.tables.iter().filter_map(|table| Some(&self.names.structs[struct_of(&table.record)?])).collect();
        let record = self.names.any_record.as_ref().unwrap_or_else(|| types[0]);

        // A glob, because the schema's own types must be free to take any of these names.
        let mut items = vec![quote! { use xsdgen_runtime::prelude::*; }, self.records_function(record)];
        items.extend(types.iter().enumerate().map(|(index, record)| self.table_handle(index, record)));
        items.extend(self.names.any_record.iter().flat_map(|name| self.record_enum(name, &types)));
        items
    }

    fn records_function(&self, record: &Ident) -> TokenStream {
        let records = self.names.prelude("Records");
        // A parameter named like the record's type would hide it.
        let input = if record == "R" { quote!(Input) } else { quote!(R) };
        quote! {
            #[doc = " Streams the records of a document, plain or gzipped."]
            #[allow(dead_code)]
            pub fn records<#input: std::io::Read>(input: #input) -> #records<#input, #record> {
                #records::new(&PLAN, input)
            }
        }
    }

    fn table_handle(&self, index: usize, record: &Ident) -> TokenStream {
        let table = &self.plan.tables[index];
        let (name, element) = (docs::code(table.name()), docs::code(&table.record.xml.local));
        let doc = docs::markdown(&format!("The table {name}, with a row for each {element}."));
        let (handle, ident) = (self.names.prelude("TypedTable"), &self.names.tables[index]);
        let index = Literal::usize_unsuffixed(index);
        quote! {
            #doc
            #[allow(dead_code)]
            pub static #ident: #handle<#record> = #handle::new(&PLAN, #index);
        }
    }

    fn record_enum(&self, name: &Ident, types: &[&Ident]) -> [TokenStream; 2] {
        let [from_record, record, result, mismatch] =
            ["FromRecord", "Record", "Result", "Mismatch"].map(|name| self.names.prelude(name));
        let tables = || self.plan.tables.iter();
        let variants = names::variants(tables().map(|table| table.name()), &[]);
        let docs = tables().map(|table| {
            docs::plain_or(&table.record.doc, &format!("The element {}.", docs::code(&table.record.xml.local)))
        });
        let keys = tables().map(|table| table.name());
        let places = (0..types.len()).map(Literal::usize_unsuffixed);
        let lints = allow_acronyms(variants.iter().chain([name]));
        let definition = quote! {
            #[doc = " A record of any of the tables."]
            #[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
            #[serde(crate = "xsdgen_runtime::serde")]
            #[non_exhaustive]
            #[allow(clippy::enum_variant_names, clippy::large_enum_variant)]
            #lints
            pub enum #name { #(#docs #[serde(rename = #keys)] #variants(#types),)* }
        };
        let read = quote! {
            impl #from_record for #name {
                fn from_record(table: usize, record: #record) -> #result<Self, #mismatch> {
                    match table {
                        #(#places => #types::from_record(table, record).map(Self::#variants),)*
                        _ => Err(#mismatch::unknown_table(table)),
                    }
                }
            }
        };
        [definition, read]
    }
}
