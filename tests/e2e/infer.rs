//! `xmltoarrow infer`, and loads without an XSD.

use std::{io::Write, process::Stdio};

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
fn a_type_belongs_to_its_path_and_only_equal_types_are_shared() {
    let xml = "<r><i><p><n><id>7</id></n></p><q><n><id>007</id><x/></n></q><s><n><id>8</id></n></s></i></r>";
    let row = json!({"p": {"n": {"id": 7}}, "q": {"n": {"id": "007", "x": ""}}, "s": {"n": {"id": 8}}});
    assert_eq!(rows(xml), json!([row]));
    let sandbox = Sandbox::new();
    sandbox.write("in.xml", xml);
    let xsd = sandbox.run("xmltoarrow infer in.xml").exits(0).stdout;
    assert_eq!([r#"type="nType""#, r#"name="nType"#].map(|it| xsd.matches(it).count()), [2, 2]);
    load(&sandbox, "-i in.xml --xml-level 1 -f jsonl").exits(0);
    assert_eq!(sandbox.rows("out/d/i"), [row]);
}

#[test]
fn numbers_with_a_fixed_count_of_decimals_are_decimals() {
    let xml = "<r><i a='2.50' b='0.5' c='02.50'/><i a='-0.00' b='0.25' c='1.00'/></r>";
    assert_eq!(rows(xml), json!([{"_a": 2.5, "_b": 0.5, "_c": "02.50"}, {"_a": 0.0, "_b": 0.25, "_c": "1.00"}]));
    let sandbox = Sandbox::new();
    sandbox.write("in.xml", xml);
    load(&sandbox, "-i in.xml --xml-level 1 --types rich").exits(0);
    let batches = sandbox.batches(&format!("out/d/i/{}", sandbox.names("out/d/i")[0]));
    assert_eq!(batches[0]["_a"].data_type().to_string(), "Decimal128(38, 2)");
    sandbox.run("xmltoarrow export out/d --compare in.xml").exits(0);
}

#[test]
fn prose_is_not_torn_however_many_other_values_have_only_tags() {
    let only_tags = "<i><t><a>x</a></t></i>".repeat(20);
    for prose in ["of <a>y</a>", "-<a>5</a>", "<a>7</a>%", "<a>y</a>, <a>z</a>", "<a>y</a> <a>z</a>", "plain"] {
        let rows = rows(&format!("<r>{only_tags}<i><t>{prose}</t></i></r>"));
        assert_eq!([&rows[0]["t"], &rows[20]["t"]], ["<a>x</a>", prose]);
    }
    let fields = "<i><t><a>x</a><b/><c/></t></i>";
    assert_eq!(rows(&format!("<r>{fields}<i><t>of <a>y</a></t></i></r>"))[1]["t"], "of <a>y</a>");
}

#[test]
fn elements_that_nest_freely_do_not_pass_the_limit_on_names() {
    fn tree(depth: usize) -> String {
        let inner = if depth == 0 { String::new() } else { tree(depth - 1) };
        format!("<a>{inner}</a><b>{inner}</b>")
    }
    let sandbox = Sandbox::new();
    sandbox.write("in.xml", format!("<r><i>{}</i></r>", tree(15)));
    load(&sandbox, "-i in.xml --xml-level 1 --max-columns 50").exits(0);
    assert_eq!(sandbox.rows("out/d/i").len(), 1);
}

#[test]
fn children_in_varying_order_stay_single() {
    let xml = "<r><i><a>1</a><b>2</b></i><i><b>3</b><a>4</a></i></r>";
    assert_eq!(rows(xml), json!([{"a": 1, "b": 2, "#order": ["a", "b"]}, {"a": 4, "b": 3, "#order": ["b", "a"]}]));
    let xml = "<r><i><a>1</a><b>2</b><t>5</t><t>6</t></i><i><b>3</b><a>4</a></i></r>";
    let first = json!({"a": 1, "b": 2, "t": [5, 6], "#order": ["a", "b", "t", "t"]});
    assert_eq!(rows(xml), json!([first, {"a": 4, "b": 3, "#order": ["b", "a"]}]));
}

#[test]
fn mixed_empty_nil_typed_and_recursive_content_loses_nothing() {
    let xml = format!(
        "<r {XSI}><i xml:lang='en'><p>a <b>b</b></p><n>1</n><e>2</e><flag/><s xsi:type='Circle' r='2'/>\
         <i><i><e>deep</e></i></i><i/></i><i><n xsi:nil='true'/><e/></i></r>"
    );
    let first = json!({"_lang": "en", "p": "a <b>b</b>", "n": 1, "e": "2", "flag": "",
        "s": {"#type": "Circle", "_r": 2}, "i": [{"i": {"e": "deep"}}, {}]});
    assert_eq!(rows(&xml), json!([first, {"e": ""}]));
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
    load(&sandbox, "-i - --xml-level 1").exits(2).says("stdin").says("the file is empty");
    load(&sandbox, "-i in.xml --xml-tag itme --table-name t").exits(2).says("E3").says("nearest are item");
    load(&sandbox, "-i in.xml --xml-level 1 --root-tag s").exits(2).says("E3");
}

#[test]
fn a_pipe_gives_the_tables_of_a_file() {
    let rows = String::from_iter((0..30_000).map(|n| format!("<i n='{n}'><v>{n}</v></i>\n")));
    let xml = format!("<r>{rows}<i n='last'><v>1</v><v>2</v></i></r>");
    let flat = r#"--table-name i --flatten {"row_xpath":"/r/i","include_attributes":true}"#;
    for flags in ["", "--xml-level 1 --threads 3", flat] {
        let [from_file, from_pipe] = ["in.xml", "-"].map(|input| {
            let sandbox = Sandbox::new();
            sandbox.write("in.xml", &xml);
            let mut command = sandbox.command(&format!("xmltoarrow --dataset-name d -o out -i {input} {flags}"));
            let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
            child.stdin.take().unwrap().write_all(if input == "-" { xml.as_bytes() } else { b"" }).unwrap();
            assert!(child.wait_with_output().unwrap().status.success(), "{flags}");
            assert_eq!(sandbox.names("."), ["in.xml", "out", "rows.xsd"]);
            sandbox.rows("out/d/i")
        });
        assert_eq!(from_file.len(), 30_001);
        assert!(from_pipe == from_file, "{flags}");
    }
}

#[test]
fn hostile_samples_are_refused_with_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("deep.xml", "<a>".repeat(1000) + &"</a>".repeat(1000));
    sandbox.run("xmltoarrow infer deep.xml").exits(2).says("limit of 256 levels");
    sandbox.write("wide.xml", format!("<r><i>{}</i></r>", String::from_iter((0..100_001).map(|n| format!("<n{n}/>")))));
    load(&sandbox, "-i wide.xml --xml-level 1 --max-columns 200000")
        .exits(2)
        .says("wide.xml")
        .says("limit of 100000 distinct");
}

const ROWS: &str = "xmltoarrow --dataset-name d -o out --xml-tag i --table-name t -i in";

/// Loads each of `files` in a run of its own that deletes it, and gives the rows.
#[track_caller]
fn one_by_one(flags: &str, files: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    for (n, records) in files.iter().enumerate() {
        sandbox.write(format!("in/{n}.xml"), format!("<r xmlns:dc='urn:dc'>{records}</r>"));
        sandbox.run(&format!("{ROWS} --after-load delete {flags}")).exits(0);
    }
    sandbox.rows("out/d/t").into()
}

/// Makes the catalog as it was before it kept what inference has learnt.
fn forget(sandbox: &Sandbox) {
    const CATALOG: &str = "out/.xsdgen/datasets/d/catalog.json";
    let mut catalog: Value = serde_json::from_str(&sandbox.read(CATALOG)).unwrap();
    catalog.as_object_mut().unwrap().remove("learnt").unwrap();
    sandbox.write(CATALOG, catalog.to_string());
}

#[test]
fn a_column_keeps_its_meaning_when_a_namesake_comes_before_it() {
    for (flags, old, new, [kept, added]) in [
        ("", "title", "dc:title", ["title", "title_2"]),
        ("", "dc:title", "title", ["title", "title_2"]),
        ("", "name", "Name", ["name", "name_2"]),
        ("--naming xsd", "Name", "name", ["Name", "name_2"]),
        ("", "a_b", "a-b", ["a_b", "a_b_2"]),
        ("--naming portable", "aB", "a.b", ["a_b", "a_b_2"]),
    ] {
        let (first, both) = (format!("<{old}>old</{old}>"), format!("<{new}>new</{new}><{old}>old</{old}>"));
        let rows = one_by_one(flags, &[&format!("<i>{first}</i>"), &format!("<i>{both}</i>")]);
        assert_eq!(rows, json!([{kept: "old"}, {kept: "old", added: "new"}]), "{old} and {new}");
    }
    let files = ["<i><p><id>x</id></p></i>", "<i><p id='attribute'><id>y</id></p></i>"];
    assert_eq!(
        one_by_one("--naming portable", &files),
        json!([{"p": {"id": "x"}}, {"p": {"id": "y", "id_2": "attribute"}}])
    );
}

#[test]
fn a_table_keeps_its_meaning_too() {
    let sandbox = Sandbox::new();
    for (file, xml) in [("m", "<r><a_b>old</a_b></r>"), ("a", "<r><a-b>new</a-b></r>")] {
        sandbox.write(format!("in/{file}.xml"), xml);
        sandbox.run("xmltoarrow --dataset-name d -o out --xml-level 1 -i in").exits(0);
    }
    assert_eq!(
        ["a_b", "a_b_2"].map(|it| sandbox.column(&format!("out/d/{it}"), "/_text")),
        [json!(["old"]), json!(["new"])]
    );
}

#[test]
fn the_files_that_are_left_give_the_rows_of_one_run() {
    let files = [
        "<i n='0.25'><c>A7</c><l>1</l><l>2</l><p u='g'>1</p><m>a <b>b</b></m><s><x>1</x></s></i>",
        "<i n='2'><c>12</c><l>3</l><p>2</p><m><b>c</b></m><s>none</s></i>",
    ];
    let first =
        json!({"_n": 0.25, "c": "A7", "l": [1, 2], "p": {"_u": "g", "#text": 1}, "m": "a <b>b</b>", "s": "<x>1</x>"});
    let second = json!({"_n": 2.0, "c": "12", "l": [3], "p": {"#text": 2}, "m": "<b>c</b>", "s": "none"});
    assert_eq!(one_by_one("", &files), json!([first, second]));
    assert_eq!(one_by_one("", &[&files.concat()]), json!([first, second]));
}

#[test]
fn a_repeated_run_leaves_the_catalog_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/a.xml",
        format!("<r {XSI}><i a='1'><n>1</n><t>x</t></i><i><t><u/></t><n xsi:nil='true' b='2'/><i/></i></r>"),
    );
    let [first, second] = [(); 2].map(|()| {
        sandbox.run(ROWS).exits(0);
        sandbox.read("out/.xsdgen/datasets/d/catalog.json")
    });
    assert_eq!(first, second);
    sandbox.write(
        "out/.xsdgen/datasets/d/catalog.json",
        first.replace("\"parent\": 1", "\"parent\": 99").replace("\"parent\":1", "\"parent\":99"),
    );
    sandbox.run(ROWS).exits(2).says("catalog is damaged");
}

#[test]
fn a_catalog_without_pins_lends_its_names_and_types() {
    let sandbox = Sandbox::new();
    let (load, record) =
        (format!("{ROWS} --after-load delete"), |content| format!("<i xmlns:dc='urn:dc'>{content}</i>"));
    sandbox.write("in/a.xml", record("<title>a</title><n>0.5</n><l>x</l><l>y</l><p u='g'>1</p><m><b>b</b> and</m>"));
    sandbox.run(&load).exits(0);
    forget(&sandbox);
    sandbox
        .write("in/b.xml", record("<dc:title>dc</dc:title><title>7</title><n>1</n><l>2</l><p>2</p><m><b>c</b>;</m>"));
    sandbox.run(&load).exits(0).says("taken to be title, and not {urn:dc}title");
    let second = json!({"title_2": "dc", "title": "7", "n": 1.0, "l": ["2"], "p": {"#text": 2}, "m": "<b>c</b>;"});
    assert_eq!(sandbox.rows("out/d/t")[1], second);
}

#[test]
fn a_column_can_be_a_string_from_the_first_run_on() {
    let files = ["<i><p><code>12</code></p></i>", "<i><p><code>A7</code></p></i>"];
    assert_eq!(one_by_one("--as-text p.code", &files), json!([{"p": {"code": "12"}}, {"p": {"code": "A7"}}]));
}

#[test]
fn stray_text_leaves_a_structure_its_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><i><a>x</a>\u{a0}<b>1</b></i>;<i><a>y</a>,<b>2</b></i></r>");
    let printed = sandbox.run("xmltoarrow infer in").exits(0).says("the children of <i>, <r>, and not the text");
    sandbox.write("in.xsd", printed.stdout);
    for schema in ["--dataset-name d", "--dataset-name e --xsd-file in.xsd"] {
        sandbox.run(&format!("xmltoarrow -i in -o out --xml-level 1 {schema}")).exits(0);
        assert_eq!(sandbox.report()["skipped_content"], json!({"i/#text": 2, "r/#text": 1}));
    }
    for table in ["out/d/i", "out/e/i"] {
        assert_eq!(sandbox.rows(table), [json!({"a": "x", "b": 1}), json!({"a": "y", "b": 2})]);
    }
}

#[test]
fn words_in_a_structure_are_kept_and_a_text_keeps_its_markup() {
    let records = "<i><a><c>x</c><d/><e/></a>oops<t>One</t></i><i><a>unknown</a><t>Two</t></i><i><a><c>y</c></a><t><em>Three</em></t></i>";
    let rows = json!([
        {"a": {"c": "x", "d": "", "e": ""}, "t": "One", "#text": "oops"},
        {"a": {"#text": "unknown"}, "t": "Two"},
        {"a": {"c": "y"}, "t": "<em>Three</em>"},
    ]);
    assert_eq!(one_by_one("--naming xsd --strict", &[records]), rows);
}

#[test]
fn children_that_change_places_have_an_order() {
    let rows = one_by_one("--keep-order", &["<i><a>1</a><b><c>2</c><d>3</d></b></i><i><b><c>4</c></b><a>5</a></i>"]);
    let first = json!({"a": 1, "b": {"c": 2, "d": 3}, "_order": ["a", "b"]});
    assert_eq!(rows, json!([first, {"a": 5, "b": {"c": 4}, "_order": ["b", "a"]}]));
}

#[test]
fn a_bad_record_that_is_alone_in_its_name_is_rejected() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><i>1</i><x:j xmlns:x='urn:x'><text>&fen;</text></x:j></r>");
    load(&sandbox, "-i in --xml-level 1").exits(3);
    assert_eq!(sandbox.column("out/d/_rejected", "/table_name"), json!(["j"]));
    sandbox.write("in/b.xml", "<r><j><text>o</text></j></r>");
    load(&sandbox, "-i in --xml-level 1 --exit-zero").exits(0);
    assert_eq!(sandbox.rows("out/d/j"), [json!({"text": "o"})]);
}

#[test]
fn records_that_cannot_be_read_are_not_said_to_be_absent() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r/>");
    sandbox.write("in/b.xml", "<r><i><a>long enough to be past the limit</a></i></r>");
    let done = sandbox.run(&format!("{ROWS} --max-record-bytes 20")).exits(2).says("b.xml").says("--max-record-bytes");
    assert!(!done.stderr.contains("E3"), "{}", done.stderr);
    sandbox.run(&format!("{ROWS} --timeout 0.000000001")).exits(2).says("no record could be read").says("--timeout");
}

#[test]
fn the_first_pass_leaves_a_file_with_too_many_rejects() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><i>&a;</i><i>&b;</i><i><n>word</n></i></r>");
    sandbox.write("in/b.xml", "<r><i><n>1</n></i></r>");
    sandbox.run(&format!("{ROWS} --max-rejects 1")).exits(3);
    assert_eq!(sandbox.rows("out/d/t"), [json!({"n": 1})]);
}

#[test]
fn a_day_with_no_file_left_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", "<r><i><n>1</n></i></r>");
    for _ in 0..2 {
        sandbox.run(&format!("{ROWS} --after-load delete")).exits(0);
    }
    assert_eq!(sandbox.rows("out/d/t"), [json!({"n": 1})]);
}
