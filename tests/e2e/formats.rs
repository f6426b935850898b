//! Each format, codec and naming holds the same values.

use serde_json::json;

use crate::support::{Sandbox, document};

#[test]
fn every_format_and_codec_gives_the_rows_under_each_naming() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.xml",
        "<rows><row id='1'><Note Lang='fr'>été</Note></row><row id='2'><Note Lang='en'>a</Note></row></rows>",
    );
    let outputs = ["-f jsonl", "-f arrow", "--compression gzip", "--compression lz4", "--compression none"];
    for (naming, last) in [
        ("snake", json!({"_id": 2, "note": [{"_Lang": "en", "#text": "a"}]})),
        ("xsd", json!({"_id": 2, "Note": [{"_Lang": "en", "#text": "a"}]})),
        ("portable", json!({"id": 2, "note": [{"lang": "en", "text": "a"}]})),
    ] {
        for (n, output) in outputs.iter().enumerate() {
            sandbox
                .load(&format!("-i a.xml --buffer-size 1 --naming {naming} --dataset-name {naming}{n} {output}"))
                .exits(0);
            assert_eq!(sandbox.rows(&format!("out/{naming}{n}/t"))[1..], *std::slice::from_ref(&last), "{output}");
        }
    }
}

#[test]
fn no_batch_has_more_rows_than_the_buffer_size() {
    let sandbox = Sandbox::new();
    sandbox.write("a.xml", document(0..41));
    sandbox.load("-i a.xml -f arrow --buffer-size 2").exits(0);
    let sizes: Vec<_> =
        sandbox.batches("out/d/t/a.xml-00001-00000.arrow").iter().map(|batch| batch.num_rows()).collect();
    assert_eq!(sizes, [&[2; 20][..], &[1]].concat());
    assert_eq!(sandbox.ids(), Vec::from_iter(0..41));
}

#[test]
fn tables_whose_written_names_clash_are_numbered() {
    let sandbox = Sandbox::new();
    let elements = ["AB", "Ab", "_rejected"].map(|name| format!("<element name='{name}' type='int'/>")).concat();
    let root = format!("<element name='r'><complexType><sequence>{elements}</sequence></complexType></element>");
    sandbox.write("clash.xsd", format!("<schema xmlns='http://www.w3.org/2001/XMLSchema'>{root}</schema>"));
    sandbox.write("a.xml", "<r><AB>1</AB><Ab>x</Ab><_rejected>3</_rejected></r>");
    sandbox.run("xmltoarrow --xsd-file clash.xsd --xml-level 1 --dataset-name d -i a.xml -o out").exits(3);
    assert_eq!(sandbox.report()["tables"], json!({"ab": 1, "ab_2": 0, "_rejected_2": 1}));
    assert_eq!(sandbox.column("out/d/_rejected", "/table_name"), json!(["ab_2"]));
}
