//! Generates `catalog.rs` in `OUT_DIR`.

use xsdgen::{BuildError, Builder, Selection};

fn main() -> Result<(), BuildError> {
    Builder::new("../../samples/catalog/catalog.xsd").select(Selection::tag("book", "books")).build()
}
