//! A leaf has the same value in a flat table as in a nested one, whatever its type, its spelling and the options.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use xsdgen_runtime::flatten::{Flatten, Options};
use xsdgen_runtime::{BatchReader, Counts, MixedContent, ReadOptions, Schema, TableOptions, Tables, TextMode};

use crate::spelling::pick;
use crate::support::{row_plan, row_xsd, rows_of, with};
use crate::values::with_unit;

const STRINGS: &[&str] = &["R&amp;D", "a\n  b", "&#x20;x", "&#14;", "1 &lt; 2"];
/// Each type with some texts. The first can be a default.
const TYPES: &[(&str, &[&str])] = &[
    ("string", STRINGS),
    ("token", STRINGS),
    ("normalizedString", STRINGS),
    ("int", &["7", "+08"]),
    ("boolean", &["true", "False"]),
    ("decimal", &["0.10", "12345678901234567.89"]),
    ("date", &["2024-03-01", "2024-03-01+09:00", "2024-03-01+0900"]),
    ("dateTime", &["2024-03-01T09:30:00Z", "2024-03-01T09:30:00"]),
    ("hexBinary", &["4869"]),
];
const MIXED: &str = "<xs:complexType mixed='true'><xs:sequence><xs:any minOccurs='0'/></xs:sequence></xs:complexType>";

fn text(rng: &mut Rng, texts: &[&str]) -> String {
    let text = if rng.u8(..3) == 0 { "" } else { texts[rng.usize(..texts.len())] };
    format!("{}{text}{}", pick(rng, &["", "", " "]), pick(rng, &["", "", "\n"]))
}

/// The type of a `<row>` with an attribute `a` and a child `e`, and a document that has such a row twice. A track can
/// read the second.
fn case(rng: &mut Rng) -> (String, String) {
    let [(a_type, a_texts), (e_type, e_texts)] = [(); 2].map(|()| TYPES[rng.usize(..TYPES.len())]);
    let is_mixed = rng.u8(..4) == 0;
    let e_texts = if is_mixed { &["R&amp;D", "H<sub>2</sub>O"] } else { e_texts };
    let [a_default, e_default] =
        [a_texts, e_texts].map(|texts| if rng.bool() { format!("default='{}'", texts[0]) } else { String::new() });
    let e_type = if is_mixed { format!(">{MIXED}</xs:element>") } else { format!("type='xs:{e_type}'/>") };
    let content = format!(
        "<xs:sequence><xs:element name='e' minOccurs='0' nillable='true' {e_default} {e_type}</xs:sequence>
        <xs:attribute name='a' type='xs:{a_type}' {a_default}/>"
    );
    let a = if rng.bool() { format!(" a='{}'", text(rng, a_texts)) } else { String::new() };
    let (space, nil) = (pick(rng, &["", "", " xml:space='preserve'"]), pick(rng, &["", "", "", " xsi:nil='true'"]));
    let row = format!("<row{a}><e{nil}>{}</e>{:40}</row>", text(rng, e_texts), "");
    (content, format!("<rows{space}>{row}{row}{:80}</rows>", ""))
}

/// The two leaves, or the fault; and the counts.
fn leaves(mut batches: BatchReader<&[u8]>, names: [&str; 2]) -> (Json, Counts) {
    let outcome = batches.by_ref().map(|batch| match batch {
        Ok(batch) => json!(names.map(|name| rows_of(batch.clone())[1][name].clone())),
        Err(fault) => json!(fault.to_string()),
    });
    (outcome.collect(), batches.counts().clone())
}

#[test]
fn each_leaf_is_the_same_flat_and_nested() {
    let config = r#"{"row_xpath": "/rows/row", "include_attributes": true}"#.parse().unwrap();
    let mut values = 0;
    for seed in 0..1000 {
        let rng = &mut Rng::with_seed(seed);
        let ((content, xml), is_rich) = (case(rng), rng.bool());
        let read = with(|it: &mut ReadOptions| {
            (it.lenient, it.keep_empty, it.fill_defaults) = (rng.bool(), rng.bool(), rng.bool());
            it.text = pick(rng, &[TextMode::Trim, TextMode::Exact]);
            it.mixed_content = pick(rng, &[MixedContent::Markup, MixedContent::Text]);
        });
        let plan = if is_rich { row_plan(&content).with_rich_types() } else { row_plan(&content) };
        let nested = Tables::with_options(&plan, read.clone(), TableOptions::default()).unwrap();
        let nested = leaves(nested.batches("row", xml.as_bytes()).unwrap(), ["_a", "e"]);

        let options = with(|it: &mut Options| (it.read, it.rich_types) = (read.clone(), is_rich));
        let schema = Schema::parse("test.xsd", &row_xsd(&content)).unwrap();
        let flat = Flatten::with_schema(&config, "row", &schema, [xml.as_bytes()], &options).unwrap();
        let flat = leaves(flat.batches(xml.as_bytes()), ["rows_row_attr_a", "rows_row_e"]);
        assert_eq!(flat, nested, "seed {seed}\n{content}\n{xml}\n{read:?}");
        values += usize::from(!flat.0[0][1].is_null());
    }
    assert!(values > 400, "{values}");
}

#[test]
fn an_amount_with_only_a_unit_is_rejected_in_a_flat_table_too() {
    let config = r#"{"row_xpath": "/rows/row"}"#.parse().unwrap();
    let schema = Schema::parse("test.xsd", &row_xsd(&with_unit("decimal", ""))).unwrap();
    let xml = "<rows><row><v unit='EUR'/></row></rows>".as_bytes();
    let flat = Flatten::with_schema(&config, "row", &schema, [xml], &Options::default()).unwrap();
    let fault = flat.batches(xml).next().unwrap().unwrap_err().to_string();
    assert!(fault.contains("row/v: '' is not a valid xs:decimal"), "{fault}");
}
