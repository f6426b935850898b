//! `generated/` is what xsdgen makes of `specs/`.
//!
//! `UPDATE_GOLDEN=1 cargo test -p xsdgen --test generated` refreshes it, even while it does not compile.

use std::{env, fs};

use xsdgen::{Builder, Selection};

#[test]
fn the_presets_readers_are_up_to_date() {
    for (name, records) in [
        ("pubmed", Selection::level(1).under("PubmedArticleSet")),
        ("uniprot", Selection::tag("entry", "entry")),
        ("uniref", Selection::tag("entry", "entry")),
        ("marcxml", Selection::tag("record", "record")),
    ] {
        let source = Builder::new(format!("../specs/{name}.xsd")).select(records).source().unwrap();
        let path = format!("../generated/{name}.rs");
        if env::var_os("UPDATE_GOLDEN").is_some() {
            fs::write(&path, &source).unwrap();
        }
        let refresh = "UPDATE_GOLDEN=1 cargo test -p xsdgen --test generated";
        assert!(fs::read_to_string(&path).unwrap() == source, "generated/{name}.rs is stale; run: {refresh}");
    }
}
