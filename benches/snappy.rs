//! Our Snappy beside the `snap` crate, on the pages of real parts: `cargo bench --bench snappy -- PART...`.

use std::{env, fs::File, time::Instant};

use parquet::errors::Result;
use parquet::file::reader::{FileReader, SerializedFileReader};

fn main() -> Result<()> {
    let mut encoder = snap::raw::Encoder::new();
    let mut room = Vec::new();
    // Cargo adds `--bench` to the arguments.
    for part in env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let pages = pages(&part)?;
        room.resize(snap::raw::max_compress_len(pages.iter().map(Vec::len).max().unwrap_or(0)), 0);
        let (mut ours, mut theirs) = ((f64::INFINITY, 0), (f64::INFINITY, 0));
        for _ in 0..7 {
            improve(&mut ours, &pages, |page| xsdgen_formats::snappy([&[], page]));
            improve(&mut theirs, &pages, |page| {
                let len = encoder.compress(page, &mut room).expect("there is room");
                room[..len].to_vec()
            });
        }
        let (rate, size) = (theirs.0 / ours.0, ours.1 as f64 / theirs.1 as f64);
        println!("{part}: {:.0} ms, {rate:.2} times the rate of snap, {size:.2} times its size", ours.0 * 1e3);
    }
    Ok(())
}

/// Every page of a Parquet file, unpacked.
fn pages(part: &str) -> Result<Vec<Vec<u8>>> {
    let (file, mut pages) = (SerializedFileReader::new(File::open(part)?)?, Vec::new());
    for group in 0..file.num_row_groups() {
        let group = file.get_row_group(group)?;
        for column in 0..group.num_columns() {
            for page in group.get_column_page_reader(column)? {
                pages.push(page?.buffer().to_vec());
            }
        }
    }
    Ok(pages)
}

/// Compresses all `pages` once, and keeps the least seconds so far with the bytes that it gave.
fn improve(best: &mut (f64, usize), pages: &[Vec<u8>], mut compress: impl FnMut(&[u8]) -> Vec<u8>) {
    let started = Instant::now();
    let bytes = pages.iter().map(|page| compress(page).len()).sum();
    *best = (best.0.min(started.elapsed().as_secs_f64()), bytes);
}
