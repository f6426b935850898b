//! Short ways to write a schema and to look at its plan.

use std::fs;

use tempfile::TempDir;
use xsdgen::plan::{Field, Layout, LayoutOptions, Plan, Shape};
use xsdgen::{Error, Schema, Selection};

/// A schema document with these attributes on its root. `body` starts on line 2.
pub fn document(attributes: &str, body: &str) -> String {
    format!("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema' {attributes}>\n{body}\n</xs:schema>")
}

pub fn try_plan(body: &str, selection: &Selection) -> Result<Plan, Error> {
    Schema::parse("test.xsd", &document("", body))?.plan(selection)
}

/// The element `row`.
pub fn row() -> Selection {
    Selection::tag("row", "rows")
}

/// The plan of a schema whose records are `row`, of the type `Row`.
pub fn plan(body: &str) -> Plan {
    try_plan(&format!("{body}<xs:element name='row' type='Row'/>"), &row()).unwrap()
}

/// The plan of a `Row` that has `content`, beside the definitions `others`.
pub fn plan_of(content: &str, others: &str) -> Plan {
    plan(&format!("<xs:complexType name='Row'>{content}</xs:complexType>{others}"))
}

/// The lines of the first table's tree.
pub fn columns(plan: &Plan) -> Vec<String> {
    Layout::new(plan, &plan.tables[0], &LayoutOptions::default()).to_string().lines().map(str::to_owned).collect()
}

/// A field of the first table's records.
pub fn field<'p>(plan: &'p Plan, name: &str) -> &'p Field {
    let Shape::Struct(record) = plan.tables[0].record.shape else { panic!("a record is a struct") };
    plan.structs[record].fields.iter().find(|field| field.name == name).unwrap()
}

pub fn table_names(plan: &Plan) -> Vec<&str> {
    plan.tables.iter().map(|table| table.name()).collect()
}

/// A named type that extends or restricts `base`.
pub fn derived(name: &str, how: &str, base: &str, content: &str) -> String {
    let derivation = format!("<xs:complexContent><xs:{how} base='{base}'>{content}</xs:{how}></xs:complexContent>");
    format!("<xs:complexType name='{name}'>{derivation}</xs:complexType>")
}

/// A sequence of one element.
pub fn one(name: &str, type_name: &str) -> String {
    format!("<xs:sequence><xs:element name='{name}' type='{type_name}'/></xs:sequence>")
}

pub fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

/// The plan of the first of `files`.
pub fn plan_files(files: &[(&str, impl AsRef<[u8]>)], selection: &Selection) -> Result<Plan, Error> {
    Schema::read(folder(files).path().join(files[0].0))?.plan(selection)
}

#[track_caller]
pub fn assert_refused(result: Result<Plan, Error>, code: &str, words: &str) {
    let error = result.map(drop).expect_err("it should be refused");
    let message = error.to_string();
    assert_eq!(error.code(), code, "{message}");
    assert!(message.starts_with(code) && message.contains(words), "`{words}` is not in: {message}");
}
