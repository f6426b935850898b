//! Generates `transfer.rs` in `OUT_DIR`.

use xsdgen::{BuildError, Builder, Model};

fn main() -> Result<(), BuildError> {
    Builder::new("transfer.xsd").model(Model::Exact).build()
}
