//! Reads a catalog twice: as typed records, and as Arrow batches.
//!
//! ```text
//! cargo run -p downstream -- samples/catalog/catalog.xml
//! ```

use std::{env, error::Error, fs::File};

mod catalog {
    include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args_os().nth(1).ok_or("name a catalog to read")?;

    for book in catalog::records(File::open(&path)?) {
        let book = book?;
        let delivery = if book.format == Some(catalog::Format::EBook) { "download" } else { "post" };
        println!("{}: {}, by {delivery}", book.id, book.title);
    }

    for batch in catalog::BOOKS.batches(File::open(&path)?) {
        let batch = batch?;
        println!("{} rows of {} columns", batch.num_rows(), batch.num_columns());
    }
    Ok(())
}
