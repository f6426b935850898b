//! Times three readers that make structs of UniProt's entries, from XML in memory.
//!
//! ```sh
//! zcat uniprot.xml.gz | cargo run --release --manifest-path benches/typed/Cargo.toml
//! ```
//!
//! Only the entries that all three can read count.

use std::{error::Error, hint::black_box, io, time::Instant};

use xsd_parser_types::quick_xml::{DeserializeSync, SliceReader};

#[allow(warnings, clippy::all, reason = "another project generates it")]
mod own {
    include!(concat!(env!("OUT_DIR"), "/own.rs"));
}

#[allow(warnings, clippy::all, reason = "another project generates it")]
mod for_serde {
    include!(concat!(env!("OUT_DIR"), "/for_serde.rs"));
}

const NAMESPACE: &str = r#" xmlns="http://uniprot.org/uniprot""#;

fn by_xsd_parser(entry: &str) -> bool {
    black_box(own::Entry::deserialize(&mut SliceReader::new(entry))).is_ok()
}

fn by_serde(entry: &str) -> bool {
    black_box(quick_xml::de::from_str::<for_serde::Entry>(entry)).is_ok()
}

fn main() -> Result<(), Box<dyn Error>> {
    let xml = io::read_to_string(io::stdin())?;
    let written = xml.split_inclusive("</entry>").filter_map(|piece| Some(piece.split_once("<entry ")?.1));
    // The peers read one entry at a time, so each declares the namespace.
    let declared = |rest: &str| format!("<entry{NAMESPACE} {}", rest.replace(NAMESPACE, ""));
    let all = Vec::from_iter(written.map(declared));
    let entries = Vec::from_iter(all.iter().map(String::as_str).filter(|it| by_xsd_parser(it) && by_serde(it)));
    if entries.is_empty() {
        return Err("standard input has no entry that the peers can read".into());
    }
    let document = format!("<uniprot{NAMESPACE}>{}</uniprot>", entries.concat());
    let megabytes = document.len() as f64 / 1e6;
    println!("{} of {} entries, {megabytes:.0} MB", entries.len(), all.len());

    let readers: [(&str, &dyn Fn() -> usize); 3] = [
        ("xsd-parser", &|| entries.iter().filter(|entry| by_xsd_parser(entry)).count()),
        ("quick-xml with serde", &|| entries.iter().filter(|entry| by_serde(entry)).count()),
        ("xsdgen", &|| xmltoarrow::uniprot::records(document.as_bytes()).map(black_box).filter(Result::is_ok).count()),
    ];
    let mut best = [f64::INFINITY; 3];
    for _ in 0..3 {
        for ((name, read), best) in readers.iter().zip(&mut best) {
            let started = Instant::now();
            assert_eq!(read(), entries.len(), "{name}");
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    for ((name, _), seconds) in readers.iter().zip(best) {
        println!("{name:22}{:5.0} MB/s {:5.1} times serde", megabytes / seconds, best[1] / seconds);
    }
    Ok(())
}
