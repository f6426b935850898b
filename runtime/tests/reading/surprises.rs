//! A record that is spelt nearly as expected reads as it would with no prediction.

use xsdgen_runtime::{ReadOptions, TableOptions, TextMode};

use crate::support::{BY_TAG, columns, with};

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

fn variants() -> Vec<String> {
    let is_edge = |at: usize| CHILDREN[at - 1..=at].contains(['>', '"']) || CHILDREN[at..].starts_with('<');
    let edges = Vec::from_iter((1..CHILDREN.len()).filter(|&at| is_edge(at)));
    let spliced = |from: usize, to: usize, text: &str| [&CHILDREN[..from], text, &CHILDREN[to..]].concat();
    let longer = edges.iter().flat_map(|&at| SURPRISES.iter().map(move |text| spliced(at, at, text)));
    let shorter = (1..8).flat_map(|parts| edges.windows(parts + 1).map(move |run| spliced(run[0], run[parts], "")));
    longer.chain(shorter).collect()
}

fn agrees(change: fn(&mut ReadOptions)) {
    let records = String::from_iter(variants().iter().map(|children| format!("<row id=\"r\">{children}</row>\n")));
    let xml = format!("<rows xmlns=\"https://example.org/rows\">{records}</rows>");
    let [predicted, general] = [true, false].map(|predict| {
        let mut options = with(change);
        options.predict = predict;
        columns(&BY_TAG, xml.as_bytes(), options, TableOptions::default())
    });
    assert_eq!((&general.damage, general.rows.len() + general.rejected.len()), (&None, variants().len()));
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
