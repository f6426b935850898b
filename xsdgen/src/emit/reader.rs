//! What a user of a generated file calls: `records`, and a handle for each table.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::{Emitter, allow_acronyms, docs, names};

impl Emitter<'_> {
    /// The compiler counts all that an item with `allow(dead_code)` reaches as used. So these alone
    /// need it, however little of the file a crate calls.
    pub(super) fn entry_points(&self) -> Vec<TokenStream> {
        let types: Vec<&Ident> =
            self.plan.tables.iter().filter_map(|table| Some(&self.names.structs[table.record.struct_id()?])).collect();
        let record = self.names.any_record.as_ref().unwrap_or_else(|| types[0]);

        // A glob, because the schema's own types must be free to take any of these names.
        let mut items = vec![quote! { use xsdgen_runtime::prelude::*; }];
        items.extend(self.records_functions(record));
        items.extend(types.iter().enumerate().map(|(index, record)| self.table_handle(index, record)));
        items.extend(self.names.any_record.iter().flat_map(|name| self.record_enum(name, &types)));
        items
    }

    fn records_functions(&self, record: &Ident) -> [TokenStream; 3] {
        let [records, reader_type] = ["Records", "Reader"].map(|name| self.names.prelude(name));
        let reader = &self.names.reader;
        // A parameter named like the record's type would hide it.
        let input = if record == "R" { quote!(Input) } else { quote!(R) };
        let from_bytes = quote! {
            #[doc = " Streams the records of a document, plain or gzipped."]
            #[allow(dead_code)]
            pub fn records<#input: std::io::Read>(input: #input) -> #records<#input, #record> {
                #reader.records(input)
            }
        };
        let from_text = quote! {
            #[doc = " Streams the records of a document that is already text, whatever encoding it declares."]
            #[allow(dead_code)]
            pub fn records_from_str(text: &str) -> #records<&[u8], #record> {
                #reader.records_from_str(text)
            }
        };
        [from_bytes, from_text, quote!(static #reader: #reader_type = #reader_type::new(&PLAN);)]
    }

    fn table_handle(&self, index: usize, record: &Ident) -> TokenStream {
        let table = &self.plan.tables[index];
        let (name, element) = (docs::code(table.name()), docs::code(&table.record.xml.local));
        let doc = docs::markdown(&format!("The table {name}, with a row for each {element}."));
        let (handle, ident) = (self.names.prelude("TypedTable"), &self.names.tables[index]);
        let (reader, index) = (&self.names.reader, Literal::usize_unsuffixed(index));
        quote! {
            #doc
            #[allow(dead_code)]
            pub static #ident: #handle<#record> = #handle::of(&#reader, #index);
        }
    }

    fn record_enum(&self, name: &Ident, types: &[&Ident]) -> [TokenStream; 2] {
        let [from_record, record, started, result, mismatch, unread] =
            ["FromRecord", "Record", "Started", "Result", "Mismatch", "Unread"].map(|name| self.names.prelude(name));
        let tables = || self.plan.tables.iter();
        let variants = names::records(self.plan);
        let docs = tables().map(|table| {
            docs::plain_or(&table.record.doc, &format!("The element {}.", docs::code(&table.record.xml.local)))
        });
        let keys = tables().map(|table| table.name());
        let places: Vec<_> = (0..types.len()).map(Literal::usize_unsuffixed).collect();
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
                #[inline]
                fn from_record(table: usize, record: #record) -> #result<Self, #mismatch> {
                    match table {
                        #(#places => #types::from_record(table, record).map(Self::#variants),)*
                        _ => Err(#mismatch::unknown_table(table)),
                    }
                }
                #[inline]
                fn read_record(table: usize, record: #started<'_, '_>) -> #result<Self, #unread> {
                    match table {
                        #(#places => record.read().map(Self::#variants),)*
                        _ => Err(#mismatch::unknown_table(table).into()),
                    }
                }
            }
        };
        [definition, read]
    }
}
