//! `--flatten`: flat tables, by paths.

mod lists;
mod paths;

use serde_json::{Value, json};
use xsdgen_runtime::flatten::{Config, Flatten, Options};

use crate::support::{Done, Sandbox};

const SHOP: &str = "<shop city='Oslo'><name>Nord</name>
<order id='A'><line sku='s1'><part>p</part><part>q</part></line><line sku='s2'/><tag>x</tag><tag>y</tag></order>
<order id='B'><tag>z</tag></order>
<name>late</name></shop>";

const XSD: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="r"><xs:complexType><xs:sequence><xs:element ref="i" maxOccurs="unbounded"/></xs:sequence>
    <xs:attribute name="v" type="xs:int"/></xs:complexType></xs:element>
  <xs:element name="i"><xs:complexType><xs:sequence>
    <xs:element name="day" type="xs:date" minOccurs="0"/>
    <xs:element name="unit" type="xs:string" default="kg" minOccurs="0"/>
    <xs:element name="n" type="xs:int" minOccurs="0" maxOccurs="unbounded"/>
  </xs:sequence></xs:complexType></xs:element>
</xs:schema>"#;

fn flatten(xml: &str, config: &Value, flags: &str) -> (Sandbox, Done) {
    let sandbox = Sandbox::new();
    sandbox.write("in.xml", xml);
    sandbox.write("in.xsd", XSD);
    sandbox.write("c.json", config.to_string());
    let done = load(&sandbox, flags);
    (sandbox, done)
}

fn load(sandbox: &Sandbox, flags: &str) -> Done {
    sandbox.run(&format!("xmltoarrow --flatten c.json --table-name t --dataset-name d -i in.xml -o out {flags}"))
}

/// The rows, each as an array of its columns in order, and the report's counts.
#[track_caller]
fn table(xml: &str, config: Value, flags: &str) -> (Value, Value) {
    let (sandbox, done) = flatten(xml, &config, flags);
    done.exits(0);
    let columns = columns(&sandbox);
    let row = |row: &Value| Value::from_iter(columns.iter().map(|name| row[name].clone()));
    (sandbox.rows("out/d/t").iter().map(row).collect(), sandbox.report()["skipped_content"].clone())
}

fn columns(sandbox: &Sandbox) -> Vec<String> {
    let batches = sandbox.batches(&format!("out/d/t/{}", sandbox.names("out/d/t")[0]));
    batches[0].schema().fields().iter().map(|field| field.name().clone()).collect()
}

fn below(parent: &str, paths: &str) -> Vec<String> {
    paths.split(' ').map(|path| format!("{parent}/{path}")).collect()
}

#[test]
fn nested_explosions_chain_and_siblings_multiply() {
    let mut config = json!({"row_xpath": "//order", "explode_paths": below("/shop/order", "line/part tag"),
        "include_paths": below("/shop/order", "@id line/@sku line/part tag")});
    let full = [["A", "s1", "p", "x"], ["A", "s1", "p", "y"], ["A", "s1", "q", "x"], ["A", "s1", "q", "y"]];
    let counts = json!({"order (no line)": 1, "order/line (no part)": 1});
    assert_eq!(table(SHOP, config.clone(), "--strict"), (json!(full), counts));

    config["keep_empty"] = json!(true);
    let (rows, counts) = table(SHOP, config, "");
    let kept = json!([["A", "s2", null, "x"], ["A", "s2", null, "y"], ["B", null, null, "z"]]);
    assert_eq!((&rows.as_array().unwrap()[4..], counts), (&kept.as_array().unwrap()[..], json!({})));
}

#[test]
fn a_row_has_its_ancestors_attributes_and_earlier_children() {
    let config = json!({"row_xpath": "/shop/order", "include_paths": below("/shop", "@city name order/@id"),
        "default_repeat_handling": "first"});
    let rows = json!([["Oslo", "Nord", "A"], ["Oslo", "Nord", "B"]]);
    assert_eq!(table(SHOP, config, ""), (rows, json!({"shop/name": 1})));

    let groups = ["a", "b"].map(|name| format!("<g><h>{name}</h>{}</g>", "<i/>".repeat(9000))).concat();
    let config = json!({"row_xpath": "//i", "include_paths": ["/r/g/h"]});
    let expected = [vec![["a"]; 9000], vec![["b"]; 9000]].concat();
    assert_eq!(table(&format!("<r>{groups}</r>"), config, "--threads 3").0, json!(expected));
}

#[test]
fn a_path_that_repeats_in_any_row_is_handled_in_every_row() {
    let xml = "<r><i><a><b>1</b><c>x</c></a><a><b/></a></i><i><a><b>2</b></a></i><i/></r>";
    for (handling, b) in [
        ("to_json", json!(["[\"1\",\"\"]", "[\"2\"]", null])),
        ("count", json!([2, 1, 0])),
        ("join_comma", json!(["1,", "2", null])),
        ("first", json!(["1", "2", null])),
    ] {
        let config = json!({"row_xpath": "//i", "default_repeat_handling": handling});
        assert_eq!(table(xml, config, "").0, json!([[b[0], "x"], [b[1], null], [b[2], null]]));
    }
    let config = json!({"row_xpath": "//i", "include_paths": ["/r/i/a"]});
    assert_eq!(table(xml, config, "").0[0], json!([r#"[{"b":"1","c":"x"},{"b":""}]"#]));
}

#[test]
fn names_are_whole_paths_and_prefixes_go_by_their_uri() {
    let xml = "<r xmlns:x='urn:dc'><i><pubDate>1</pubDate><t a-b='2'>3</t><x:t>4</x:t><deep><er><est>5</est></er></deep></i></r>";
    let mut config = json!({"row_xpath": "//i", "include_attributes": true, "max_depth": 2, "namespaces": {"dc": "urn:dc"},
        "file_metadata": {"columns": ["df_row_number", "df_file_name"]}});
    let (sandbox, _) = flatten(xml, &config, "");
    let names = "r_i_pubdate r_i_t r_i_t_attr_a_b r_i_t_2 r_i_deep_er df_row_number df_file_name";
    assert_eq!(columns(&sandbox).join(" "), names);
    assert_eq!(table(xml, config.clone(), "").0, json!([["1", "3", "2", "4", r#"{"est":"5"}"#, 1, "in.xml"]]));

    config["include_paths"] = json!(below("/r/i", "dc:t t"));
    config["strip_namespace_prefixes"] = json!(false);
    config["column_mappings"] = json!({"/r/i/t": "Title"});
    let (sandbox, _) = flatten(xml, &config, "--source-columns -f jsonl");
    let row = &sandbox.rows("out/d/t")[0];
    assert_eq!([&row["r_i_dc_t"], &row["Title"], &row["_source_line"]], [&json!("4"), &json!("3"), &json!(1)]);
}

#[test]
fn documents_of_two_namespaces_fill_the_same_columns_unless_a_prefix_names_one() {
    let xml = "<r xmlns='urn:1'><i><a>1</a></i></r><p:r xmlns:p='urn:2'><p:i><p:a>2</p:a></p:i></p:r>";
    assert_eq!(table(xml, json!({"row_xpath": "/r/i"}), "").0, json!([["1"], ["2"]]));
    let config = json!({"row_xpath": "//v:i", "include_paths": ["/v:r/v:i/v:a"], "namespaces": {"v": "urn:2"}});
    assert_eq!(table(xml, config.clone(), "").0, json!([["2"]]));
    assert_eq!(table(xml, config, "--ignore-namespaces").0, json!([["1"], ["2"]]));
}

#[test]
fn what_is_excluded_is_in_no_capture_and_no_reject() {
    let xml = "<r><i><s k='secret' j='1'>a<x>secret</x><y><x>b</x></y></s><p>c<x>secret</x><b>d</b></p></i>\
               <i><s><y><x>secret</x></s></i><i><s k='secret'>&</s></i></r>";
    for (format, captured) in
        [("json", r##"{"@j":"1","y":{"x":"b"},"#text":"a"}"##), ("xml", "<s j='1'>a<y><x>b</x></y></s>")]
    {
        let config = json!({"row_xpath": "//i", "exclude_paths": below("/r/i", "s/x s/@k p/x"), "xml_paths": ["/r/i/s"],
            "nested_output_format": format, "preserve_original": true});
        let (sandbox, done) = flatten(xml, &config, "");
        assert!(!done.exits(3).stderr.contains("secret"));
        let (rows, rejected) = (json!(sandbox.rows("out/d/t")), sandbox.column("out/d/_rejected", "/raw_record"));
        assert_eq!([&rows[0]["r_i_s"], &rows[0]["r_i_p"]], [captured, "c<b>d</b>"]);
        assert!(rows[0]["original_xml"].is_string() && !rows.to_string().contains("secret"));
        assert_eq!(rejected, json!(["<i><s><y></s></i>", "<i><s >&</s></i>"]));
    }
}

#[test]
fn with_an_xsd_columns_are_typed_and_a_bad_value_rejects_its_record_alone() {
    let xml =
        "<r v='7'><i><n>1</n><n>2</n></i><i><day>2024-01-02</day><n>3</n><n>x</n></i><i><unit/><n>4</n><new/></i></r>";
    let config =
        json!({"row_xpath": "//i", "explode_paths": ["/r/i/n"], "include_paths": below("/r", "@v i/day i/unit i/n")});
    let (sandbox, done) = flatten(xml, &config, "--xsd-file in.xsd");
    done.exits(3).says("i/n: 'x' is not a valid xs:int");
    let row = |n| json!({"r_attr_v": 7, "r_i_n": n});
    assert_eq!(sandbox.rows("out/d/t"), [row(1), row(2), json!({"r_attr_v": 7, "r_i_unit": "kg", "r_i_n": 4})]);
    assert_eq!(sandbox.report()["skipped_content"], json!({"i/new": 1}));
    assert_eq!(flatten(xml, &config, "--xsd-file in.xsd --strict").0.rows("out/d/t").len(), 2);
}

#[test]
fn with_an_xsd_the_input_says_where_floating_rows_stand() {
    let (config, xml) = (json!({"row_xpath": "//i"}), "<i><day>2024-01-02</day><n>1</n></i>");
    let (sandbox, _) = flatten(xml, &config, "--xsd-file in.xsd");
    assert_eq!(columns(&sandbox), ["i_day", "i_unit", "i_n"]);
    assert_eq!(sandbox.rows("out/d/t"), [json!({"i_day": "2024-01-02", "i_n": "[1]"})]);
}

#[test]
fn what_the_sample_missed_is_counted_or_rejected() {
    let xml = "<r><i><a> 1 </a></i><i><a>2</a><a>3</a><b>4</b></i><w><i><a>5</a></i></w></r>";
    let config = json!({"row_xpath": "//i", "infer_schema_rows": 1});
    let counts = json!({"i/a": 1, "i/b": 1, "r/w/i": 1});
    assert_eq!(table(xml, config.clone(), "--text exact"), (json!([[" 1 "], ["2"], [null]]), counts));
    let (sandbox, done) = flatten(xml, &config, "--strict");
    done.exits(3);
    assert_eq!(sandbox.rows("out/d/t"), [json!({"r_i_a": "1"})]);
}

#[test]
fn a_path_that_matches_nothing_is_reported_with_the_nearest() {
    let (xml, config) = ("<r><i><unit>g</unit></i></r>", json!({"row_xpath": "//i", "include_paths": ["/r/i/unti"]}));
    flatten(xml, &config, "").1.exits(0).says("'/r/i/unti' matches nothing").says("nearest are /r/i/unit");
    flatten(xml, &config, "--xsd-file in.xsd").1.exits(2).says("E3").says("nearest are /r/i/unit");
    flatten(xml, &json!({"row_xpath": "/r/j"}), "").1.exits(2).says("E3").says("nearest are /r/i");
}

#[test]
fn a_bad_configuration_or_flag_is_refused_by_name() {
    for (config, flags, said) in [
        (json!({"row_xpath": "//order", "include_path": []}), "", "`include_path`"),
        (json!({"row_xpath": "//order", "file_metadata": {"columns": ["df_size"]}}), "", "`df_size`"),
        (json!({}), "", "row_xpath is missing"),
        (json!({"row_xpath": "//order[tag]"}), "", "a test is"),
        (json!({"row_xpath": "//p:order"}), "", "prefix p"),
        (json!({"row_xpath": "//order", "explode_paths": ["/shop/name"]}), "", "not inside the rows"),
        (json!({"row_xpath": "//order", "include_paths": ["/shop"]}), "", "holds the rows"),
        (json!({"row_xpath": "//order"}), "--select tag", "--select"),
        (json!({"row_xpath": "//order"}), "--types rich", "--types"),
        (json!({"row_xpath": "//order"}), "--xml-level 1", "--xml-level"),
    ] {
        flatten(SHOP, &config, flags).1.exits(2).says(said);
    }
    assert!("{\"row_xpath\": \"//a\",}".parse::<Config>().unwrap_err().to_string().starts_with("not valid JSON"));
}

#[test]
fn a_configuration_is_read_however_it_was_saved() {
    let text = "\u{FEFF}{\r\n\"row_xpath\": \"//order\",\r\n\"include_paths\": [\"/shop/order/@id\"]\r\n}\r\n";
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let sandbox = Sandbox::new();
        sandbox.write("in.xml", SHOP);
        sandbox.write("c.json", bytes);
        load(&sandbox, "").exits(0);
        assert_eq!(sandbox.column("out/d/t", "/shop_order_attr_id"), json!(["A", "B"]));
    }
}

#[test]
fn limits_hold() {
    let (xml, config) =
        ("<r><i><a>12</a><a>34</a><b><c>5</c><d>6</d></b></i><i><a>7</a></i></r>", json!({"row_xpath": "//i"}));
    let (sandbox, done) = flatten(xml, &config, "--max-field-bytes 8");
    done.exits(3).says("--max-field-bytes");
    assert_eq!(sandbox.rows("out/d/t"), [json!({"r_i_a": "[\"7\"]"})]);
    let (sandbox, done) = flatten(xml, &config, "--max-columns 2");
    done.exits(0).says("captured whole");
    assert_eq!(columns(&sandbox), ["r_i_a", "r_i_b"]);
}

#[test]
fn siblings_that_multiply_come_in_bounded_batches_up_to_a_limit() {
    let config = json!({"row_xpath": "/i", "explode_paths": below("/i", "a b c")}).to_string().parse().unwrap();
    let first_batch = |each: usize| {
        let children = ["<a>1</a>", "<b>2</b>", "<c>3</c>"].map(|child| child.repeat(each)).concat();
        let xml = format!("<i><big>{}</big>{children}</i>", "x".repeat(1 << 20));
        let flatten = Flatten::infer(&config, "t", [xml.as_bytes()], &Options::default()).unwrap();
        flatten.batches(xml.as_bytes()).next().unwrap()
    };
    let batch = first_batch(1000).unwrap();
    assert!(batch.num_rows() > 0 && batch.get_array_memory_size() < 32 << 20);
    assert!(first_batch(1001).unwrap_err().to_string().contains("limit of 1000000000 rows"));
}

#[test]
fn a_later_run_keeps_each_name_and_each_repeat() {
    let first = "<r><i><a_b>old</a_b><n>1</n><n>2</n></i></r>";
    let (sandbox, done) = flatten(first, &json!({"row_xpath": "/r/i"}), "--after-load discard");
    done.exits(0);
    sandbox.write("later.xml", "<r><i><a><b>new</b></a><a_b>old</a_b><n>3</n></i></r>");
    sandbox.run("xmltoarrow --flatten c.json --table-name t --dataset-name d -i later.xml -o out").exits(0);
    assert_eq!(sandbox.rows("out/d/t")[1], json!({"r_i_a_b": "old", "r_i_a_b_2": "new", "r_i_n": "[\"3\"]"}));
}

#[test]
fn as_text_names_a_column_by_its_name_or_by_the_end_of_its_path() {
    let (xml, config) = (
        "<r v='07'><i><day>2024-02-29Z</day></i></r>",
        json!({"row_xpath": "/r/i", "include_paths": ["/r/@v", "/r/i/day"]}),
    );
    for paths in ["r_attr_v,r_i_day", "@v,day", "/r/@v,i/day", "r._v,i.day"] {
        let (sandbox, done) = flatten(xml, &config, &format!("--xsd-file in.xsd --as-text {paths}"));
        done.exits(0);
        assert_eq!(sandbox.rows("out/d/t"), [json!({"r_attr_v": "07", "r_i_day": "2024-02-29Z"})], "{paths}");
    }
    flatten(xml, &config, "--xsd-file in.xsd --as-text ay").1.exits(2).says("--as-text 'ay' matches nothing");
}

#[test]
fn with_an_xsd_the_paths_of_the_rows_outlast_their_files() {
    let sandbox = Sandbox::new();
    let xml = "<r><a><i><n>1</n></i></a><b><i><n>2</n></i></b></r>";
    sandbox.write("in/both.xml", xml);
    sandbox.write("in.xsd", sandbox.run("xmltoarrow infer in").exits(0).stdout);
    sandbox.write("c.json", r#"{"row_xpath": "//i"}"#);
    let load = "xmltoarrow --flatten c.json --xsd-file in.xsd --table-name t --dataset-name d -i in -o out --after-load discard";
    sandbox.run(load).exits(0);
    sandbox.write("in/one.xml", "<r><b><i><n>3</n></i></b></r>");
    sandbox.run(load).exits(0);
    assert_eq!(sandbox.column("out/d/t", "/r_b_i_n"), json!([null, 2, 3]));
}
