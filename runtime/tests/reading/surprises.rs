//! A record that is spelt nearly as expected reads as it would with no prediction.

use xsdgen_runtime::{ReadOptions, Selection, TableOptions, TextMode};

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
  <xs:complexType name="At"><xs:attribute name="n" type="xs:byte"/></xs:complexType>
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
