//! `--after-load`: files are taken away, and never lost.

use std::fs::{self, File};
use std::io::read_to_string;

use serde_json::json;

use crate::support::{Sandbox, document};

const MOVE: &str = "-i in --verify off --after-load move --target-folder in/done";

fn inbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/day/a.xml", document([1]));
    sandbox.write("in/day/a.xml.md5", "its sidecar");
    sandbox.write("in/bad.xml", "<rows>");
    sandbox
}

#[test]
fn each_new_file_at_a_path_that_was_taken_adds_its_rows_for_good() {
    let sandbox = Sandbox::new();
    for id in [1, 2, 2, 3] {
        sandbox.write("in/feed.xml", document([id]));
        sandbox.load("-i in --after-load delete --prune").exits(0);
        assert_eq!(sandbox.names("in"), [""; 0]);
    }
    assert_eq!(sandbox.ids(), [1, 2, 3], "the same bytes are the same file");
}

#[test]
fn a_loaded_file_moves_with_its_sidecar_and_a_rejected_one_stays() {
    let sandbox = inbox();
    for _ in 0..2 {
        sandbox.load(MOVE).exits(3);
        assert_eq!(sandbox.report()["skipped_files"], json!([]));
    }
    assert_eq!(sandbox.names("in/done/day"), ["a.xml", "a.xml.md5"]);
    assert_eq!(sandbox.names("in/day"), [""; 0]);
    assert!(sandbox.path("in/bad.xml").exists());

    sandbox.load("-i in/done --verify off").exits(0);
    assert_eq!(sandbox.ids(), [1]);
}

#[test]
fn a_file_that_was_loaded_before_is_taken_too() {
    let sandbox = inbox();
    sandbox.load("-i in/day --verify off").exits(0);
    sandbox.load("-i in/day --after-load archive --target-folder old").exits(0);
    assert_eq!(sandbox.names("in/day"), [""; 0]);
    assert_eq!(sandbox.names("old"), ["a.xml.zip"]);
    let mut zip = zip::ZipArchive::new(File::open(sandbox.path("old/a.xml.zip")).unwrap()).unwrap();
    assert_eq!(read_to_string(zip.by_name("a.xml").unwrap()).unwrap(), document([1]));
    assert_eq!(read_to_string(zip.by_name("a.xml.md5").unwrap()).unwrap(), "its sidecar");
}

#[test]
fn nothing_moves_over_another_file() {
    for (action, existing) in [("move", "a.xml"), ("move", "a.xml.md5"), ("archive", "a.xml.zip")] {
        let (sandbox, existing) = (inbox(), format!("old/{existing}"));
        sandbox.write(&existing, "Mine");
        let flags = format!("-i in/day --verify off --after-load {action} --target-folder old");
        sandbox.load(&flags).exits(3).says("exists already");
        assert_eq!(sandbox.read(&existing), "Mine");
        assert_eq!(sandbox.names("in/day"), ["a.xml", "a.xml.md5"]);
        assert_eq!(sandbox.ids(), [1]);
    }
}

#[test]
fn a_file_does_not_move_onto_itself() {
    let sandbox = inbox();
    sandbox.load("-i in/day/a.xml --verify off --after-load move --target-folder in/day").exits(3);
    assert_eq!(sandbox.names("in/day"), ["a.xml", "a.xml.md5"]);
}

#[test]
fn a_departure_that_was_stopped_before_the_removal_is_finished() {
    for action in ["move", "archive"] {
        let sandbox = inbox();
        fs::remove_file(sandbox.path("in/bad.xml")).unwrap();
        sandbox.load(&format!("{MOVE} --after-load {action}")).exits(0);
        sandbox.write("in/day/a.xml", document([1]));
        sandbox.load(&format!("{MOVE} --after-load {action}")).exits(0);
        assert_eq!(sandbox.names("in/day"), [""; 0]);
        assert_eq!(sandbox.ids(), [1]);
    }
}

#[test]
fn of_two_files_for_one_place_the_first_moves_and_the_second_stays() {
    let sandbox = Sandbox::new();
    (1..=3).for_each(|n| sandbox.write(format!("in{n}/a.xml"), document([n])));
    sandbox.load("-i in1 in2 in3 --after-load move --target-folder old --threads 3").exits(3);
    assert_eq!(
        ["old/a.xml", "in2/a.xml", "in3/a.xml"].map(|name| sandbox.read(name)),
        [1, 2, 3].map(|n| document([n]))
    );
}

#[test]
fn a_file_that_could_not_be_taken_is_still_followed() {
    let sandbox = inbox();
    sandbox.write("old", "a file where a folder belongs");
    sandbox.load("-i in/day --verify off --after-load move --target-folder old").exits(3).says("leaves it in place");
    sandbox.write("in/day/a.xml", document([22]));
    sandbox.load("-i in/day --verify off").exits(0);
    assert_eq!(sandbox.ids(), [22]);
}

#[test]
fn a_shard_may_find_that_the_other_has_taken_every_file() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a", document([1]));
    sandbox.load("-i in -g *.typo --after-load delete --shard 1/2").exits(2);
    for shard in ["2/2", "1/2"] {
        sandbox.load(&format!("-i in -g * --after-load delete --shard {shard}")).exits(0);
        assert_eq!(sandbox.names("in"), [""; 0]);
    }
    assert_eq!(sandbox.ids(), [1]);
}
