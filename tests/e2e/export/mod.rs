//! `_rescued` holds what the rows do not, and `xmltoarrow export` gives the XML back from the output folder alone.

mod content;
mod random;

use std::fs;

use serde_json::json;

use crate::support::{Done, Sandbox, document, gzipped, tar_of};

/// A document of `rows.xsd` with much that its table has no place for, and a record that is rejected.
const SURPRISING: &str = r#"<rows year="2024"><head>Ponds</head>
<row id="1" new="yes"><Note> padded </Note><fauna>newt</fauna></row>
<row id="x"/>
<row id="3"><Note/></row><foot/></rows>"#;

/// Asserts that two documents have the same content, and shows where they first differ.
#[track_caller]
fn assert_same(written: &str, exported: &str, case: &str) {
    let (old, new) = (content::of(written), content::of(exported));
    let place = old.iter().zip(&new).position(|(old, new)| old != new).unwrap_or(old.len().min(new.len()));
    let around = |lines: &[String]| lines[place.saturating_sub(8)..lines.len().min(place + 4)].join("\n");
    assert!(old == new, "{case}\nwritten:\n{}\nexported:\n{}", around(&old), around(&new));
}

fn export(sandbox: &Sandbox, flags: &str) -> Done {
    sandbox.run(&format!("xmltoarrow export out/d {flags}"))
}

#[test]
fn what_no_row_holds_is_rescued_with_its_record_path_and_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", SURPRISING);
    sandbox.load("-i in").exits(3).says("_rescued");
    let rows = sandbox.rows("out/d/_rescued");
    let at = |path: &str| {
        let row = rows.iter().find(|row| row["path"] == path).unwrap_or_else(|| panic!("no {path} in {rows:#?}"));
        json!([row["source_file"], row["source_row"], row["reason"], row["value"]])
    };
    assert_eq!(at("row/@new"), json!(["a.xml", 1, "undeclared", "yes"]));
    assert_eq!(at("row/Note"), json!(["a.xml", 1, "trimmed", " padded "]));
    assert_eq!(at("row/fauna"), json!(["a.xml", 1, "undeclared", "<fauna>newt</fauna>"]));
    assert_eq!(at("rows/head"), json!(["a.xml", null, "outside", "<head>Ponds</head>"]));
}

#[test]
fn of_a_long_text_only_the_white_space_around_it_is_rescued() {
    let (sandbox, long) = (Sandbox::new(), "Moss &amp; owls. ".repeat(10) + "End");
    let rows =
        [format!("<row a='{long}&#10;'/>"), format!("<row a=' {long}'><t> {long}  </t><u p:a='{long} '/></row>")];
    let xml = format!("<rows>{}{:80}</rows>", rows.concat().repeat(2), "");
    sandbox.write("a.xml", &xml);
    sandbox.run("xmltoarrow a.xml --xml-tag row --table-name t --dataset-name d -o out").exits(0);
    let rescued = sandbox.rows("out/d/_rescued");
    let padded = rescued.iter().filter(|row| row["reason"] == "padded");
    let padded = Vec::from_iter(padded.map(|row| json!([row["path"], row["space_before"], row["value"]])));
    let first = [json!(["row/@a", null, "\n"]), json!(["row/@a", " ", ""]), json!(["row/t", " ", "  "])];
    let expected = [&first[..], &[json!(["row/u/@p:a", null, " "])]].concat();
    assert_eq!(padded, [&expected[..], &expected].concat());
    export(&sandbox, "--compare a.xml").exits(0);
    export(&sandbox, "-o back").exits(0);
    assert_eq!(sandbox.read("back/a.xml").matches(&format!("\"{long} \"")).count(), 2);
}

#[test]
fn a_deleted_file_comes_back_in_every_format_and_layout() {
    for flags in ["", "-f jsonl", "-f arrow", "--layout relational", "--bundle", "--naming portable --source-columns"] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.xml.gz", gzipped(SURPRISING, 0));
        sandbox.write("in/b.xml", document([4, 5]));
        sandbox.load(&format!("-i in --after-load delete {flags}")).exits(3);
        assert_eq!(sandbox.names("in"), [""; 0], "{flags}");
        fs::remove_file(sandbox.path("rows.xsd")).unwrap();
        export(&sandbox, "-o back").exits(0);
        assert_eq!(sandbox.names("back"), ["a.xml", "b.xml"]);
        assert_same(SURPRISING, &sandbox.read("back/a.xml"), flags);
        assert_same(&document([4, 5]), &sandbox.read("back/b.xml"), flags);
    }
}

#[test]
fn the_samples_of_the_presets_come_back() {
    for (command, name) in
        [("pubmed", "pubmed-update/update"), ("uniprot", "uniprot/sample"), ("marcxml", "marcxml/sample")]
    {
        let (sandbox, written) = (Sandbox::new(), fs::read_to_string(format!("samples/{name}.xml")).unwrap());
        sandbox.write("a.xml", &written);
        sandbox.run(&format!("{command} -i a.xml -o out --verify off")).exits(0);
        assert_same(&written, &sandbox.run(&format!("xmltoarrow export out/{command} -o -")).exits(0).stdout, command);
    }
}

#[test]
fn what_was_rescued_is_replaced_and_pruned_with_its_file() {
    for flags in ["", "--bundle"] {
        let sandbox = Sandbox::new();
        let with_extra = |text: &str| format!("<rows><row id='1'><extra>{text}</extra></row></rows>");
        let undeclared = || {
            let rows = sandbox.rows("out/d/_rescued").into_iter().filter(|row| row["reason"] == "undeclared");
            let mut values = Vec::from_iter(rows.map(|row| row["value"].as_str().unwrap().to_owned()));
            values.sort();
            values
        };
        ["a", "b", "c"].iter().for_each(|name| sandbox.write(format!("in/{name}.xml"), with_extra(name)));
        sandbox.load(&format!("-i in {flags}")).exits(0);
        sandbox.write("in/a.xml", with_extra("newer"));
        fs::remove_file(sandbox.path("in/b.xml")).unwrap();
        sandbox.load(&format!("-i in --prune {flags}")).exits(0);
        assert_eq!(undeclared(), ["<extra>c</extra>", "<extra>newer</extra>"], "{flags}");
        assert_eq!(export(&sandbox, "--compare in").exits(0).stdout, "equal a.xml\nequal c.xml\n");
    }
}

#[test]
fn members_come_back_inside_the_folder_and_no_file_is_replaced() {
    let sandbox = Sandbox::new();
    let mut archive = tar_of(&[("up/xx/a.xml", SURPRISING.as_bytes())]);
    // The library writes no name that leads upwards.
    let mut header = tar::Header::from_byte_slice(&archive[..512]).clone();
    header.as_old_mut().name[..5].copy_from_slice(b"../..");
    header.set_cksum();
    archive[..512].copy_from_slice(header.as_bytes());
    sandbox.write("in/all.tar", archive);
    sandbox.load("-i in/all.tar").exits(3);
    export(&sandbox, "-o deep/back").exits(0);
    assert_eq!(sandbox.names("deep"), ["back"]);
    assert_same(SURPRISING, &sandbox.read("deep/back/all.tar/__/__/a.xml"), "a member");

    sandbox.write("deep/back/all.tar/__/__/a.xml", "mine");
    export(&sandbox, "-o deep/back").exits(3).says("replaces none");
    assert_eq!(sandbox.read("deep/back/all.tar/__/__/a.xml"), "mine");
}

#[test]
fn a_glob_picks_the_files() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", document([1]));
    sandbox.write("in/b.xml", document([2]));
    sandbox.load("-i in --bundle").exits(0);
    assert_same(&document([2]), &export(&sandbox, "--file b.* -o -").exits(0).stdout, "b.xml");
    export(&sandbox, "--file c.* -o -").exits(2).says("no loaded file matches");
}

#[test]
fn a_comparison_says_where_an_input_first_differs() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", SURPRISING);
    sandbox.load("-i in").exits(3);
    for (old, new, place) in [
        ("newt", "frog", "fauna"),
        (" padded ", "padded", "Note"),
        ("2024", "2025", "year"),
        ("<Note/>", "", "row"),
        ("<foot/>", "<foot xmlns='urn:other'/>", "foot"),
    ] {
        sandbox.write("in/a.xml", SURPRISING.replace(old, new));
        let said = export(&sandbox, "--compare in").exits(3).stdout;
        assert!(said.starts_with("differs a.xml: ") && said.contains(place), "{said}");
    }
    sandbox.write("in/a.xml", SURPRISING.replace("newt", "<![CDATA[ne]]><!-- a comment -->&#119;t"));
    sandbox.write("in/unloaded.xml", document([1]));
    let said = export(&sandbox, "--compare in").exits(3).stdout;
    assert!(said.starts_with("equal a.xml\ndiffers unloaded.xml: "), "{said}");
}

#[test]
fn a_file_that_is_not_whole_is_written_as_far_as_it_is_stored_and_named() {
    for (flags, reason) in [("--select _id", "--select"), ("--rescue=false", "_rescued")] {
        let sandbox = Sandbox::new();
        sandbox.write("in/a.xml", "<rows><row id='1'><fauna>newt</fauna></row></rows>");
        sandbox.load(&format!("-i in {flags}")).exits(0);
        let done = export(&sandbox, "-o -").exits(3).says("a.xml is not whole").says(reason);
        assert!(done.stdout.contains(r#"<row id="1""#), "{}", done.stdout);
    }
}

#[test]
fn a_file_that_an_earlier_release_loaded_is_written_and_named() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/ledger-v2", "out");
    let done = export(&sandbox, "--file b.xml -o -").exits(3).says("an earlier release");
    assert!(done.stdout.contains(r#" id="22""#), "{}", done.stdout);
}

/// The fixture is never regenerated. It has [`SURPRISING`] as `a.xml`, and `b.xml`, both loaded with `--text exact`.
#[test]
fn a_folder_of_version_3_opens_and_gives_its_files_back() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/ledger-v3", "out");
    sandbox.write("in/b.xml", document([4]));
    sandbox.write("in/c.xml", "<rows><row id='5'><Note> new </Note></row></rows>");
    sandbox.load("-i in -f jsonl").exits(0);
    assert_eq!(sandbox.report()["skipped_files"], json!(["b.xml"]));
    assert_eq!(sandbox.column("out/d/t", "/note/0/#text"), json!([" padded ", "", null, " new "]));
    assert_same(SURPRISING, &export(&sandbox, "--file a.xml -o -").exits(0).stdout, "a.xml");
}

#[test]
fn a_damaged_folder_is_named_and_gives_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.xml", document([1, 2]));
    sandbox.load("-i in -f jsonl").exits(0);
    let part = format!("out/d/t/{}", sandbox.names("out/d/t")[0]);
    sandbox.write(&part, sandbox.read(&part).lines().next().unwrap());
    export(&sandbox, "-o back").exits(3).says("a.xml is not written");
    assert_eq!(sandbox.names("back"), [""; 0]);
}
