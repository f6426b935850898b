//! `xmltoarrow infer`, and loads without an XSD.

use serde_json::{Value, json};

use crate::support::{Done, Sandbox};

const XSI: &str = "xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance'";

fn load(sandbox: &Sandbox, flags: &str) -> Done {
    sandbox.run(&format!("xmltoarrow --dataset-name d -o out --naming xsd {flags}"))
}

/// The rows of `<i>`, which must be the same by the printed XSD and by none.
#[track_caller]
fn rows(xml: &str) -> Value {
    let [printed, implied] = ["--xsd-file in.xsd", ""].map(|schema| {
        let sandbox = Sandbox::new();
        sandbox.write("in.xml", xml);
        sandbox.write("in.xsd", sandbox.run("xmltoarrow infer in.xml").exits(0).stdout);
        load(&sandbox, &format!("-i in.xml --xml-tag i --table-name t --strict {schema}")).exits(0);
        sandbox.rows("out/d/t")
    });
    assert_eq!(printed, implied);
    printed.into()
}

#[test]
fn the_xsd_is_readable() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.xml",
        "<r><i id='1'><a>x</a><c u='g'>0.5</c></i><i id='2'><a>y</a><b>true</b><c>1</c><c>2</c></i></r>",
    );
    let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="r" type="rType"/>

  <xs:complexType name="rType">
    <xs:sequence>
      <xs:element name="i" type="iType" maxOccurs="unbounded"/>
    </xs:sequence>
  </xs:complexType>

  <xs:complexType name="iType">
    <xs:sequence>
      <xs:element name="a" type="xs:string"/>
      <xs:element name="b" type="xs:boolean" minOccurs="0"/>
      <xs:element name="c" type="cType" maxOccurs="unbounded"/>
    </xs:sequence>
    <xs:attribute name="id" type="xs:long" use="required"/>
  </xs:complexType>

  <xs:complexType name="cType">
    <xs:simpleContent>
      <xs:extension base="xs:double">
        <xs:attribute name="u" type="xs:string"/>
      </xs:extension>
    </xs:simpleContent>
  </xs:complexType>
</xs:schema>
"#;
    assert_eq!(sandbox.run("xmltoarrow infer in.xml").exits(0).stdout, expected);
}

#[test]
fn a_simple_type_belongs_to_its_place_and_a_tag_has_one_type_wherever_it_stands() {
    let xml = "<r><i><p><id>7</id></p><q><id>007</id></q></i><deeper><i n='1.50'/><i/></deeper></r>";
    assert_eq!(rows(xml), json!([{"p": {"id": 7}, "q": {"id": "007"}}, {"_n": "1.50"}, {}]));
}

#[test]
fn children_in_varying_order_stay_single() {
    let xml = "<r><i><a>1</a><b>2</b></i><i><b>3</b><a>4</a></i></r>";
    assert_eq!(rows(xml), json!([{"a": 1, "b": 2}, {"a": 4, "b": 3}]));
    let xml = "<r><i><a>1</a><b>2</b><t>5</t><t>6</t></i><i><b>3</b><a>4</a></i></r>";
    assert_eq!(rows(xml), json!([{"a": 1, "b": 2, "t": [5, 6]}, {"a": 4, "b": 3}]));
}

#[test]
fn mixed_empty_nil_typed_and_recursive_content_loses_nothing() {
    let xml = format!(
        "<r {XSI}><i xml:lang='en'><p>a <b>b</b></p><n>1</n><e>2</e><flag/><s xsi:type='Circle' r='2'/>\
         <i><i><e>deep</e></i></i><i/></i><i><n xsi:nil='true'/><e/></i></r>"
    );
    let first = json!({"_lang": "en", "p": "a <b>b</b>", "n": 1, "e": "2", "flag": "",
        "s": {"#type": "Circle", "_r": 2}, "i": [{"i": ["{\"e\": \"deep\"}"]}, null]});
    assert_eq!(rows(&xml), json!([first, {}]));
}

#[test]
fn elements_of_several_namespaces_are_columns() {
    let xml = "<r xmlns='urn:r' xmlns:c='urn:c'><i><t>own</t><c:t>other</c:t><c:n>1</c:n></i></r>";
    assert_eq!(rows(xml), json!([{"t": "own", "t_2": "other", "n": 1}]));
}

#[test]
fn a_wrapper_that_is_too_long_to_hold_gives_the_schema_of_a_short_one() {
    let [short, long] = [2, 20_000].map(|records| {
        let sandbox = Sandbox::new();
        let records = "<i a='1'><b>2</b></i>".repeat(records);
        sandbox.write("in.xml", format!("<r {XSI} xsi:schemaLocation='x'><w v='1'>{records}</w></r>"));
        sandbox.run("xmltoarrow infer in.xml").exits(0).stdout
    });
    assert_eq!(short, long);
}

#[test]
fn bad_records_and_files_neither_stop_a_load_nor_shape_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><i><n>1</n></i><i><n>x<odd></n></i></r>");
    sandbox.write("in/b.xml", "<r><i><n>2</n></i><i><n>cu");
    sandbox.write("in/c.xml", "not XML");
    sandbox.write("in/d.xml", "<html><body/></html>");
    load(&sandbox, "-i in --xml-tag i --table-name t").exits(3).says("inferred");
    assert_eq!(sandbox.rows("out/d/t"), [json!({"n": 1})]);
    assert_eq!(sandbox.column("out/d/_rejected", "/source_file"), json!(["a.xml", "b.xml", "c.xml", "d.xml"]));

    let done = sandbox.run("xmltoarrow infer in/a.xml").exits(3).says("a.xml: the record at line 1");
    assert!(done.stdout.contains(r#"name="n" type="xs:long""#));
    sandbox.run("xmltoarrow infer in/c.xml").exits(2).says("no sample could be read");
}

#[test]
fn a_later_load_may_add_tables_and_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><w><i a='1'/></w></r>");
    load(&sandbox, "-i in --xml-level 2").exits(0);
    sandbox.write("in/b.xml", "<r><v><i b='2'/><j>x</j></v></r>");
    load(&sandbox, "-i in --xml-level 2").exits(0);
    assert_eq!(sandbox.rows("out/d/i"), [json!({"_a": 1}), json!({"_b": 2})]);
    assert_eq!(sandbox.rows("out/d/j"), [json!({"#text": "x"})]);
}

#[test]
fn a_load_that_cannot_infer_is_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("in.xml", "<r><item a='1'/></r>");
    load(&sandbox, "-i - --xml-level 1").exits(2).says("standard input can be read only once");
    load(&sandbox, "-i in.xml").exits(2).says("--xsd-file");
    load(&sandbox, "-i in.xml --xml-tag itme --table-name t").exits(2).says("E3").says("nearest are item");
    load(&sandbox, "-i in.xml --xml-level 1 --root-tag s").exits(2).says("E3");
}

#[test]
fn hostile_samples_are_refused_with_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.xml", "<a>".repeat(1000) + &"</a>".repeat(1000));
    sandbox.run("xmltoarrow infer deep.xml").exits(2).says("limit of 256 levels");
    sandbox.write("wide.xml", format!("<r><i>{}</i></r>", String::from_iter((0..100_001).map(|n| format!("<n{n}/>")))));
    load(&sandbox, "-i wide.xml --xml-level 1").exits(2).says("wide.xml").says("limit of 100000 distinct");
}
