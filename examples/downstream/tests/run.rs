//! The example, run on the sample.

use std::process::Command;

#[test]
fn it_reads_the_sample_catalog() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_downstream")).arg("../../samples/catalog/catalog.xml").output().unwrap();
    let expected = "\
1: Moss & Mortar, by post
2: Winding an Owl, by download
3: A Field Guide to Imaginary Roofs, by post
3 rows of 6 columns
";
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success());
}
