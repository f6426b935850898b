//! The flag, beside each way to get a schema.

use serde_json::json;

use super::{row, schema};
use crate::support::Sandbox;

const ROWS: &str = "<rows>\n<row id='1'/>\n<row id='2' extra='x'/>\n<row id='3'><Note>n</Note></row>\n</rows>";

#[test]
fn only_the_invalid_records_are_rejected_and_only_with_the_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", ROWS);
    sandbox.load("-i a.xml --validate").exits(3).says("row/@extra: extra='x' is not allowed here; expected @id");
    assert_eq!(sandbox.ids(), [1, 3]);
    assert_eq!(sandbox.column("out/d/_rejected", "/line_no"), json!([3]));

    let sandbox = Sandbox::new();
    sandbox.write("a.xml", ROWS);
    sandbox.load("-i a.xml").exits(0);
    assert_eq!(sandbox.ids(), [1, 2, 3]);
}

#[test]
fn what_select_leaves_out_is_validated_too() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", "<rows><row id='1'><Note><b/></Note></row></rows>");
    sandbox.load("-i a.xml --validate --select _id").exits(3).says("row/Note/b");
}

#[test]
fn a_preset_validates_with_no_schema_at_hand() {
    let sandbox = Sandbox::new();
    let record = "<record type='Poem'><leader>00000nam a2200000 a 4500</leader></record>";
    sandbox.write("a.xml", format!("<collection xmlns='http://www.loc.gov/MARC21/slim'>{record}</collection>"));
    sandbox
        .run("marcxml -i a.xml -o out --validate")
        .exits(3)
        .says("record/@type: 'Poem' breaks the facet enumeration");
}

#[test]
fn a_dtd_gives_rules_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.dtd",
        "<!ELEMENT rows (row*)> <!ELEMENT row (a, (b | c)+)> <!ELEMENT a EMPTY>
        <!ELEMENT b (#PCDATA | a)*> <!ELEMENT c ANY>
        <!ATTLIST row id CDATA #REQUIRED kind (x | y) 'x' v CDATA #FIXED '1' tags NMTOKENS #IMPLIED>",
    );
    let rows = [
        ("kind=' y ' v='1' tags='1 a'", "<a/><b>t<a/></b><c>t<b/></c>"),
        ("", "<b/><a/>"),
        ("kind='z'", "<a/><b/>"),
        ("v='2'", "<a/><b/>"),
        ("tags='a,b'", "<a/><b/>"),
        ("", "<a/><c><d/></c>"),
    ];
    let rows: String =
        rows.iter().map(|(attributes, content)| format!("\n<row id='r' {attributes}>{content}</row>")).collect();
    sandbox.write("a.xml", format!("<rows xmlns='urn:any'>{rows}</rows>"));
    sandbox
        .run("xmltoarrow --xsd-file a.dtd --xml-tag row --table-name t --dataset-name d -i a.xml -o out --validate")
        .exits(3);
    assert_eq!(sandbox.column("out/d/_rejected", "/line_no"), json!([3, 4, 5, 6, 7]));
}

#[test]
fn a_flat_table_is_validated_by_its_xsd() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", ROWS);
    sandbox.write("flat.json", r#"{"row_xpath": "/rows/row", "include_attributes": true}"#);
    let line = "xmltoarrow --flatten flat.json --table-name t --dataset-name d -i a.xml -o out --validate";
    sandbox.run(line).exits(2).says("--validate cannot be used with --flatten without --xsd-file");
    sandbox.run(&format!("{line} --xsd-file rows.xsd")).exits(3).says("rejected 1 of 3 records").says("row/@extra");
}

#[test]
fn without_rules_the_flag_is_refused_before_anything_is_loaded() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", ROWS);
    let line = "xmltoarrow --table-name t --dataset-name d -i a.xml -o out --validate";
    sandbox.run(&format!("{line} --xml-tag row")).exits(2).says("--validate cannot be used with an inferred schema");
    sandbox.run(&format!("{line} --node-path /rows/row")).exits(2).says("--validate cannot be used with --node-path");
    sandbox.write("rows.xsd", schema("", &row("<xs:attribute name='id'/><xs:assert test='@id'/>")));
    sandbox.load("-i a.xml --validate").exits(2).says("xs:assert of XSD 1.1 is not supported (rows.xsd, line 2)");
    assert!(sandbox.names("out/d").is_empty());
}
