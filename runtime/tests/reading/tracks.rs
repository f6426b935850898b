//! A record that a track reads from its start tag on gives the rows and the rescued pieces of the general path.

use std::sync::mpsc;

use fastrand::Rng;
use serde_json::{Value as Json, json};
use xsdgen_runtime::{ReadOptions, Rescued, TableOptions, Tables, TextMode, plan::Plan};

use crate::spelling::pick;
use crate::support::{read_by, row_plan, rows_of, with};

/// Each batch's rows and each reject's message, and all that is rescued.
fn read(plan: &Plan, xml: &str, options: ReadOptions) -> (Vec<Json>, Vec<Rescued>) {
    let (sender, rescued) = mpsc::channel();
    let tables = Tables::with_options(plan, options, TableOptions::default()).unwrap();
    let batches = tables.batches("row", xml.as_bytes()).unwrap().on_rescued(move |piece| sender.send(piece).unwrap());
    let rows = batches.flat_map(|batch| batch.map_or_else(|fault| vec![json!(fault.to_string())], rows_of)).collect();
    (rows, rescued.try_iter().collect())
}

/// Each of `rows` follows some that are `usual`, so that the track is never at rest.
#[track_caller]
fn agrees(plan: &Plan, usual: &str, rows: &[String], change: impl Fn(&mut ReadOptions)) {
    let records = String::from_iter(rows.iter().map(|row| usual.repeat(14) + row));
    let xml = format!("<rows xmlns:p='p'>{records}{usual}</rows>");
    let [predicted, general] = [true, false].map(|predict| {
        let mut options = with(&change);
        options.predict = predict;
        read(plan, &xml, options)
    });
    assert!(general.0.len() > 14 * rows.len());
    predicted.0.iter().zip(&general.0).for_each(|(predicted, general)| assert_eq!(predicted, general));
    predicted.1.iter().zip(&general.1).for_each(|(predicted, general)| assert_eq!(predicted, general));
    assert!(predicted == general);
}

const ATTRIBUTES: &str = "<xs:attribute name='s' type='xs:string'/><xs:attribute name='w' type='xs:token'/>
    <xs:attribute name='n' type='xs:long' default='4'/><xs:attribute name='u' type='xs:unsignedByte'/>
    <xs:attribute name='d'><xs:simpleType><xs:restriction base='xs:decimal'>
      <xs:totalDigits value='9'/><xs:fractionDigits value='3'/>
    </xs:restriction></xs:simpleType></xs:attribute>";
const USUAL: &str = "<row s='a' w='b' n='1' u='2' d='3.125'/>\n";

#[test]
fn any_value_of_an_attribute_reads_alike() {
    let long = "long ".repeat(30) + "text";
    let values = format!(
        "| |a| a|a  b|a&#10;|&#32;|a\tb|a&lt;b&amp;|&no;|<|{long}|{long}&#10;| {long}|0|00|07|255|256|-0|-7|+7|12345678|\
        123456789|1234567890123456|12345678901234567|1234567a|a2345678901|9223372036854775808|0.0|-0.0|0.5|-0.5|00.5|\
        1.|.5|-.5|1.5|1.500|1.5000|1.2345|123456.789|1234567.89|1.2.3|1.a|-|1e3|12345678.12345678"
    );
    let rows =
        values.split('|').flat_map(|value| ["s", "w", "n", "u", "d"].map(|name| format!("<row {name}='{value}'/>")));
    let (plan, rows) = (row_plan(ATTRIBUTES), Vec::from_iter(rows));
    agrees(&plan, USUAL, &rows, |_| {});
    agrees(&plan, USUAL, &rows, |it| (it.text, it.fill_defaults) = (TextMode::Exact, true));
    agrees(&plan, USUAL, &rows, |it| (it.lenient, it.max_field_bytes) = (true, Some(5)));
}

#[test]
fn any_start_tag_reads_alike() {
    let rows = "<row/>|<row s='a' s='b'/>|<row s='a'w='b'/>|<row s='a' x='b'/>|<row s='a'></row>|<row s='a'> </row>|\
        <p:row s='a'/>|<q:row s='a'/>|<row xmlns='u' s='a'/>|<row s='a' xsi:nil='true'/>|<row\ns=\"a\" />|<rows/>|\
        <row s=' a' x='b'/>|<row s='a'><row/></row>|text<row s='a'/>|<!----><row s='a'/>|<g><row s='a'/></g>";
    let rows = Vec::from_iter(rows.split('|').map(str::to_owned));
    agrees(&row_plan(ATTRIBUTES), USUAL, &rows, |it| it.ignore_namespaces = true);
}

#[test]
fn an_attribute_list_applies_to_its_own_element_alone() {
    let plan = row_plan("<xs:sequence><xs:element name='e' type='xs:string'/></xs:sequence><xs:attribute name='s'/>");
    let read = |element: &str| {
        let rows = "<row><e>1</e></row>".repeat(3);
        let xml = format!("<!DOCTYPE rows [<!ATTLIST {element} s CDATA 'given'>]><rows>{rows}{:80}</rows>", "");
        let outcome = read_by(&plan, xml, &ReadOptions::default());
        (outcome.rows[2].clone(), outcome.skipped.into_iter().collect::<Vec<_>>())
    };
    assert_eq!(read("ro"), (json!({"e": "1"}), vec![]));
    assert_eq!(read("row"), (json!({"_s": "given", "e": "1"}), vec![]));
    assert_eq!(read("e"), (json!({"e": "1"}), vec![("row/e/@s".to_owned(), 3)]));
}

#[test]
fn a_wide_struct_reads_alike_whichever_fields_it_has() {
    let child = |n| format!("<xs:element name='e{n}' type='xs:int' minOccurs='{}'/>", usize::from(n == 90));
    let attribute = |n| format!("<xs:attribute name='a{n}' type='xs:int' default='0'/>");
    let (children, attributes) = (String::from_iter((0..100).map(child)), String::from_iter((0..70).map(attribute)));
    let plan = row_plan(&format!("<xs:sequence>{children}</xs:sequence>{attributes}"));
    let rng = &mut Rng::with_seed(1);
    let row = |_| {
        let mut numbers = [3, 40, 65, 66, 69, 90].to_vec();
        match pick(rng, &["drop", "swap", "repeat"]) {
            "drop" => _ = numbers.remove(rng.usize(..6)),
            "swap" => numbers.swap(rng.usize(..6), rng.usize(..6)),
            _ => numbers.insert(rng.usize(..6), numbers[rng.usize(..6)]),
        }
        match rng.bool() {
            true => format!("<row>{}</row>", String::from_iter(numbers.iter().map(|n| format!("<e{n}>1</e{n}>")))),
            false => {
                format!("<row{}><e90>1</e90></row>", String::from_iter(numbers.iter().map(|n| format!(" a{n}='1'"))))
            }
        }
    };
    let rows = Vec::from_iter((0..60).map(row));
    agrees(&plan, "<row a69='2'><e90>1</e90></row>", &rows, |_| {});
    agrees(&plan, "<row a69='2'><e90>1</e90></row>", &rows[..5], |it| it.fill_defaults = true);
}
