//! Has xsd-parser generate its two kinds of reader for UniProt's schema.

use std::{env, error::Error, fs, path::Path};

use xsd_parser::config::{GeneratorFlags, NamespaceIdent, OptimizerFlags, Schema};
use xsd_parser::{Config, IdentType, generate};

const SCHEMA: &str = "../../specs/uniprot.xsd";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SCHEMA}");
    let config = || {
        let config = Config::default().with_schema(Schema::File(SCHEMA.into()));
        let entry = (IdentType::Element, NamespaceIdent::namespace(b"http://uniprot.org/uniprot"), "entry");
        config.with_generate([entry]).with_generator_flags(GeneratorFlags::FLATTEN_CONTENT)
    };
    let out = env::var("OUT_DIR")?;
    let own = generate(config().with_quick_xml_deserialize())?;
    fs::write(Path::new(&out).join("own.rs"), own.to_string())?;
    let for_serde = generate(config().with_optimizer_flags(OptimizerFlags::SERDE).with_serde_quick_xml())?;
    Ok(fs::write(Path::new(&out).join("for_serde.rs"), for_serde.to_string())?)
}
