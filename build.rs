//! Generates the preset readers, as any other crate would.

use xsdgen::{BuildError, Builder, Selection};

fn main() -> Result<(), BuildError> {
    Builder::new("specs/pubmed.xsd").select(Selection::level(1).under("PubmedArticleSet")).build()?;
    Builder::new("specs/uniprot.xsd").select(Selection::tag("entry", "entry")).build()?;
    Builder::new("specs/uniref.xsd").select(Selection::tag("entry", "entry")).build()?;
    Builder::new("specs/marcxml.xsd").select(Selection::tag("record", "record")).build()
}
