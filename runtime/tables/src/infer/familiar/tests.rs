//! An outline that passes over familiar records ends just as one that learns from every record.

use fastrand::Rng;
use xsdgen_columns::Held;
use xsdgen_read::TextMode;
use xsdgen_read::xml::{Matcher, Place};

use crate::infer::outline::{DOCUMENT, Sharing};
use crate::infer::{Around, Options, Recollection, Survey};

/// One of these is in most places of a record, and each of the others in a few.
const USUAL: [&str; 5] = [
    r#"<r id="1" k='a &amp; b'>|<a>1</a>|<b n="2.50">x</b>|<c>|<d>1.5</d>|<d>2.5</d>|</c>|<e/>|</r>"#,
    "<r>|\n <a>1</a>|\n <c>|\n  <d>true</d>|\n </c>|\n</r>",
    "<p:r xmlns:p='p' p:id='1'>|<p:a>2024-01-01</p:a>|<a xsi:nil='true'/>|<b xsi:type='T'>1</b>|</p:r>",
    "<r>|<t>a <i>b</i> c<i><i>d</i></i></t>|<a>1</a>|</r>",
    "<r id='1'| lat='47.1234500'| t='2024-01-01T00:00:00Z'|/>",
];
const ODD: &str = "| |\n|x|, |0|007|-1|1.0|1.25|1234567890123456789|&amp;|&no;|&#32;|<!---->|<![CDATA[ ]]>|<a/>|<a> </a>|<a>1</a>|\
    <a>x</a>|<a>1<!---->2</a>|<a>0.10</a>|<a xsi:nil='true'/>|<a xmlns='u'>1</a>|<q:a>1</q:a>|<b>x</b>|<b n='1'>x</b>|\
    <b n='2.50' n='2.50'>x</b>|<b n='&no;'>x</b>|<b xsi:type='U'>1</b>|<c/>|<c><d>1.5</d></c>|<d>1.5</d>|<e/>|<e>1</e>|<i>|\
    <i>b</i>|</a>|<t>a</t>| id='x'| z=''";

fn document(rng: &mut Rng) -> String {
    let (usual, odd) = (Vec::from_iter(USUAL[rng.usize(..USUAL.len())].split('|')), Vec::from_iter(ODD.split('|')));
    // Few kinds of change, so that each is met again after it has been learnt.
    let changes = [(); 3].map(|()| (rng.usize(1..usual.len()), rng.bool(), odd[rng.usize(..odd.len())]));
    let record = |number: usize| {
        let mut parts = usual.clone();
        for &(place, replaces, text) in changes.iter().filter(|_| number > 20 && rng.u8(..20) == 0) {
            let is_inside = place + 1 < usual.len() && !usual[place].ends_with("c>");
            parts.splice(place..place + usize::from(replaces && is_inside), [text]);
        }
        parts.concat() + if number % 50 == 49 { "</g><g>" } else { "\n" }
    };
    format!("<all><g>{}</g></all>", String::from_iter((0..120).map(record)))
}

/// What a catalog would keep, the number of faults, and how many elements the outline has counted in the records.
fn survey(documents: &[String], learns_around: bool, options: &Options) -> (String, u64, u64) {
    let around = if learns_around { Around::Everything } else { Around::Names { root: None } };
    let matcher = Matcher::new(Place::Depth(2), vec![Default::default()]);
    let mut survey = Survey::new(matcher, around, Sharing::Sparingly, options);
    let recollection = Recollection::resume(&mut survey, &Held::default(), String::new()).unwrap();
    survey.read_all(documents.iter().map(String::as_bytes)).unwrap();
    let counted = survey.outline.nodes[DOCUMENT + 1..].iter().map(|node| node.count).sum();
    (recollection.into_memory(&survey).after, survey.faults, counted)
}

#[test]
fn passing_over_familiar_records_changes_nothing() {
    let (mut learnt, mut all) = (0, 0);
    for seed in 0..std::env::var("READING_SEEDS").map_or(400, |count| count.parse().unwrap()) {
        let rng = &mut Rng::with_seed(seed);
        let (documents, learns_around) = (Vec::from_iter((0..rng.u8(1..3)).map(|_| document(rng))), rng.bool());
        let mut options = Options::default();
        (options.read.chunk_bytes, options.threads) = (rng.usize(300..3000), rng.usize(1..4));
        options.read.text = if rng.u8(..4) == 0 { TextMode::Exact } else { TextMode::Trim };
        let quick = survey(&documents, learns_around, &options);
        options.read.predict = false;
        let full = survey(&documents, learns_around, &options);
        assert_eq!((&quick.0, quick.1), (&full.0, full.1), "seed {seed}\n{}", documents.concat());
        (learnt, all) = (learnt + quick.2, all + full.2);
    }
    assert!(learnt * 3 < all, "{learnt} of {all} elements were learnt from");
}
