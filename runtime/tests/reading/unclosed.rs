//! A record that is never closed costs only itself, unless it could hold the records after it.

use serde_json::json;
use xsdgen_runtime::{ReadOptions, Selection};

use crate::support::{Outcome, columns, plan, read_by, row_plan, row_xsd};

const A: &str = "<xs:sequence><xs:element name='a' type='xs:string'/></xs:sequence>";

fn read(xml: &str) -> Outcome {
    read_by(&row_plan(A), xml, &ReadOptions::default())
}

fn raws(outcome: &Outcome) -> Vec<&str> {
    outcome.rejected.iter().map(|rejected| &*rejected.raw).collect()
}

#[test]
fn it_ends_before_the_next_record_or_the_end_of_its_parent() {
    let (good, rows) = ("<row><a>x</a></row>", vec![json!({"a": "x"}); 2]);
    for bad in ["<row><a>y</a>", "<row>", "<row><a>y", "<row><a>y</a></rwo>", "<row><!-- <row> --><a/>"] {
        for xml in [
            format!("<rows>{good}\n{bad}\n{good}</rows>"),
            format!("<rows>{good}{good}\n{bad}\n</rows>"),
            format!("<rows><g>{good}\n{bad}</g><h>{good}</h></rows>"),
            format!("{good}\n{bad}\n{good}"),
        ] {
            let outcome = read(&xml);
            assert_eq!((&outcome.rows, raws(&outcome), &outcome.damage), (&rows, vec![bad], &None), "{xml}");
            assert_eq!(outcome.rejected[0].line, 2);
        }
    }
}

#[test]
fn it_ends_before_a_record_of_another_table() {
    let xsd = row_xsd(A).replacen("</xs:element>\n", "</xs:element><xs:element name='note' type='xs:string'/>", 1);
    let xml = "<rows><row><a>y</a><note>n</note><row><a>x</a></row></rows>";
    let outcome = read_by(&plan(&xsd, &Selection::level(1)), xml, &ReadOptions::default());
    assert_eq!((raws(&outcome), &outcome.rows), (vec!["<row><a>y</a>"], &vec![json!({"a": "x"})]));
}

#[test]
fn a_file_in_which_no_record_is_closed_rejects_each() {
    let xml = format!("<rows>{}</rows>", "<row><a>y</a>".repeat(20_000));
    let outcome = columns(&row_plan(A), xml.as_bytes(), ReadOptions::default(), Default::default());
    assert_eq!((outcome.rejected.len(), outcome.damage), (20_000, None));
}

#[test]
fn a_well_formed_record_that_holds_its_like_stays_whole() {
    let outcome = read("<rows><row><a>x</a><row><a>inner</a></row></row></rows>");
    assert_eq!((outcome.rows, json!(outcome.skipped)), (vec![json!({"a": "x"})], json!({"row/row": 1})));
}

#[test]
fn a_cut_file_is_still_damaged() {
    for xml in ["<rows><row><a>y", "<rows><row><a>y<row><a>x</a></row>", "<rows><row><a><rows><row><a/></row></rows>"] {
        assert!(read(xml).damage.is_some(), "{xml}");
    }
}

#[test]
fn a_record_with_a_wildcard_is_not_cut() {
    let open = row_plan("<xs:sequence><xs:any/></xs:sequence>");
    let outcome = read_by(&open, "<rows><row><row/></rows>", &ReadOptions::default());
    assert!(outcome.rows.is_empty() && outcome.damage.unwrap().contains("never closed"));
}
