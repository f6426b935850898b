//! A record that is spelt nearly as expected reads as it would with no prediction.

use serde_json::json;
use xsdgen_runtime::{MixedContent, ReadOptions, Selection, TableOptions, TextMode};

use crate::support::{BY_TAG, columns, plan, with};

/// Each kind of value that the fast lane takes.
const CHILDREN: &str = r#"
  <s/>
  <n>12</n><f>1.5</f><day>2020-02-29</day>
  <ns>1 2</ns><seven>8</seven><many>1</many><many>2</many>
  <p>A text that is longer than two blocks, &amp; has <i>markup</i></p>
  <size unit="cm">4</size>
  <need n="5">
    <s>a</s><ns>3</ns><opt />
  </need>
  <open id="a &lt; b"/>
"#;

const SURPRISES: &[&str] =
    &[" ", "x", "/", "\t", "&#13;", "&no;", " k='1'", "<!---->", "<s/>", "<s>b</s>", "<seven/>", "<z/>"];

fn variants(usual: &str) -> Vec<String> {
    let is_edge = |at: usize| usual[at - 1..=at].contains(['>', '"']) || usual[at..].starts_with('<');
    let edges = Vec::from_iter((1..usual.len()).filter(|&at| is_edge(at)));
    let spliced = |from: usize, to: usize, text: &str| [&usual[..from], text, &usual[to..]].concat();
    let longer = edges.iter().flat_map(|&at| SURPRISES.iter().map(move |text| spliced(at, at, text)));
    let shorter = (1..8).flat_map(|parts| edges.windows(parts + 1).map(move |run| spliced(run[0], run[parts], "")));
    longer.chain(shorter).collect()
}

fn agrees(change: fn(&mut ReadOptions)) {
    let records =
        String::from_iter(variants(CHILDREN).iter().map(|children| format!("<row id=\"r\">{children}</row>\n")));
    let xml = format!("<rows xmlns=\"https://example.org/rows\">{records}</rows>");
    let [predicted, general] = [true, false].map(|predict| {
        let mut options = with(change);
        options.predict = predict;
        columns(&BY_TAG, xml.as_bytes(), options, TableOptions::default())
    });
    assert_eq!((&general.damage, general.rows.len() + general.rejected.len()), (&None, variants(CHILDREN).len()));
    assert!(!general.rows.is_empty() && !general.rejected.is_empty());
    predicted.rows.iter().zip(&general.rows).for_each(|(predicted, general)| assert_eq!(predicted, general));
    assert!(predicted == general);
}

#[test]
fn a_surprise_anywhere_changes_nothing() {
    agrees(|_| {});
}

#[test]
fn nor_where_empty_elements_and_white_space_are_kept() {
    agrees(|it| (it.keep_empty, it.text, it.lenient) = (true, TextMode::Exact, true));
}

/// An element of which nothing is a surprise, so that the next of its kind is read by its markup.
const NEST: &str = r#"<a k="1" id='x'>
  <s>one</s><many>1</many><many>2</many>
  <size unit="cm">A text that is longer than two blocks</size>
  <a k="2"><s>two</s><a k="3"><s>three</s><at n="4"/></a></a><a k="5"><s>five</s></a>
  <at n="6" />
</a>"#;

const NESTS: &str = r#"<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">
  <xs:element name="row">
    <xs:complexType><xs:sequence><xs:element name="a" type="A" maxOccurs="unbounded"/></xs:sequence></xs:complexType>
  </xs:element>
  <xs:complexType name="A">
    <xs:sequence>
      <xs:element name="s" type="xs:string"/>
      <xs:element name="many" type="xs:int" minOccurs="0" maxOccurs="unbounded"/>
      <xs:element name="size" minOccurs="0">
        <xs:complexType>
          <xs:simpleContent>
            <xs:extension base="xs:string"><xs:attribute name="unit" type="xs:string"/></xs:extension>
          </xs:simpleContent>
        </xs:complexType>
      </xs:element>
      <xs:element name="a" type="B" minOccurs="0" maxOccurs="unbounded"/>
      <xs:element name="at" type="At" minOccurs="0"/>
      <xs:element name="p" type="P" minOccurs="0"/>
    </xs:sequence>
    <xs:attribute name="k" type="xs:int" use="required"/>
    <xs:attribute name="id" type="xs:string"/>
  </xs:complexType>
  <xs:complexType name="B">
    <xs:sequence><xs:element name="s" type="xs:string"/><xs:element name="a" type="C" minOccurs="0"/></xs:sequence>
    <xs:attribute name="k" type="xs:int"/>
  </xs:complexType>
  <xs:complexType name="C">
    <xs:sequence><xs:element name="s" type="xs:string"/><xs:element name="at" type="At" minOccurs="0"/></xs:sequence>
    <xs:attribute name="k" type="xs:int"/>
  </xs:complexType>
  <xs:complexType name="P" mixed="true">
    <xs:sequence><xs:any minOccurs="0" maxOccurs="unbounded"/></xs:sequence>
  </xs:complexType>
  <xs:complexType name="At">
    <xs:sequence><xs:element name="p" type="P" minOccurs="0"/></xs:sequence>
    <xs:attribute name="n" type="xs:byte"/>
  </xs:complexType>
</xs:schema>"#;

/// Reads each of the `rows` after `usual` has been read, and before it is read again.
fn agrees_among(usual: &str, rows: &[String], change: impl Fn(&mut ReadOptions)) {
    let (plan, mut rejects) = (plan(NESTS, &Selection::tag("row", "row")), 0);
    for row in rows {
        let xml = format!("<rows xmlns:p='p' xmlns:q='q'><row>{usual}</row><row>{row}</row><row>{usual}</row></rows>");
        let [predicted, general] = [true, false].map(|predict| {
            let mut options = with(&change);
            options.predict = predict;
            columns(&plan, xml.as_bytes(), options, TableOptions::default())
        });
        assert_eq!(predicted, general, "{row}");
        rejects += general.rejected.len();
    }
    assert!((1..3 * rows.len()).contains(&rejects));
}

fn prefixed(prefix: &str) -> String {
    NEST.replace('<', &format!("<{prefix}:")).replace(&format!("<{prefix}:/"), &format!("</{prefix}:"))
}

#[test]
fn nor_in_markup_that_is_known() {
    agrees_among(NEST, &variants(NEST), |_| {});
}

#[test]
fn known_markup_holds_for_its_own_prefix_alone() {
    let [p, q] = ["p", "q"].map(prefixed);
    let mixed = |(at, _)| format!("{q}{q}{}{}{p}{p}{}{}", &q[..at], &p[at..], &p[..at], &q[at..]);
    let rows = Vec::from_iter(p.match_indices('<').map(mixed));
    agrees_among(&p.repeat(2), &rows, |it| it.ignore_namespaces = true);
}

#[test]
fn known_markup_keeps_to_the_limits() {
    let short = r#"<a k="1"><s>one</s></a>"#;
    let rows = [NEST.to_owned(), NEST.replace("than two blocks", "")];
    agrees_among(short, &rows, |it| it.max_field_bytes = Some(4));
    agrees_among(short, &rows, |it| it.max_field_bytes = Some(36));
    agrees_among(short, &rows, |it| it.max_depth = 4);
}

/// An element with `text` in an attribute, in a string and in mixed content, each in turn.
fn with_text(text: &str) -> [String; 3] {
    [(text, "s", "p"), ("id", text, "p"), ("id", "s", text)]
        .map(|(id, s, p)| format!(r#"<a k="1" id="{id}"><s>{s}</s><p>{p}</p></a>"#))
}

#[test]
fn a_track_decodes_references_and_keeps_inner_tags() {
    let rows = with_text("&#xe9; &amp;&#60;&quot;").concat() + &with_text("<i>a</i> &gt; <sup>&#50;</sup>")[2];
    let xml = format!("<rows><row>{rows}</row><row>{rows}</row></rows>");
    let read = |mixed_content| {
        let options = with(|it: &mut ReadOptions| it.mixed_content = mixed_content);
        let row =
            columns(&plan(NESTS, &Selection::tag("row", "row")), xml.as_bytes(), options, TableOptions::default());
        let a = &row.clean()[0]["a"];
        json!([a[0]["_id"], a[1]["s"], a[2]["p"], a[3]["p"]])
    };
    let plain = "é &<\"";
    assert_eq!(read(MixedContent::Markup), json!([plain, plain, "é &amp;&lt;\"", "<i>a</i> &gt; <sup>2</sup>"]));
    assert_eq!(read(MixedContent::Text), json!([plain, plain, plain, "a > 2"]));
}

#[test]
fn nor_in_a_value_with_references_and_tags() {
    let parts = "x|é| |\n|\r\n|>|]]|&amp;|&lt;|&#62;|&#32;|&#10;|&#1;|&no;|&|<i>|</i>|</i >|<ii>|</ii>|<i/>|<i k='1'>|<p:i>|</p:i>|<!---->";
    let parts = Vec::from_iter(parts.split('|'));
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = |most| String::from_iter((0..random.usize(..=most)).map(|_| parts[random.usize(..parts.len())]));
    let texts = (0..400).flat_map(|_| [text(4), format!("{}<i>{}</i>{}", text(1), text(2), text(1))]);
    let (usual, rows) = (with_text("x").concat(), Vec::from_iter(texts.flat_map(|text| with_text(&text))));
    agrees_among(&usual, &rows, |_| {});
    agrees_among(&usual, &rows, |it| (it.mixed_content, it.max_field_bytes) = (MixedContent::Text, Some(3)));
}

#[test]
fn an_inner_tag_counts_as_a_level() {
    let row = r#"<a k="1"><s>1</s><a><s>2</s><a><s>3</s><at><p>a <i>b</i></p></at></a></a></a>"#;
    agrees_among(&with_text("x")[0], &[row.to_owned()], |it| it.max_depth = 6);
}
