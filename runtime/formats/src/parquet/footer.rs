//! Keeps the footer to what older readers know.
//!
//! The `parquet` crate declares the IEEE 754 order for each column of floats, and has no setting
//! for that. Polars up to 1.42 and DataFusion 50 refuse such a file, so the order is changed as it is written.

use std::io::{self, Write};
use std::mem;

const BUFFER_BYTES: usize = 256 << 10;

/// The two orders in Thrift's compact protocol: a union's first or second field, which is an empty struct.
const TYPE_ORDER: [u8; 3] = [0x1c, 0, 0];
const IEEE_754_ORDER: [u8; 3] = [0x2c, 0, 0];
/// What follows the orders: the end of the footer's struct, its length, and `PAR1`.
const AFTER_ORDERS: usize = 1 + 4 + 4;

/// A buffered file whose last bytes can be held back and amended. After a flush its buffer takes no memory.
pub(super) struct Amended<W> {
    file: W,
    buffer: Vec<u8>,
    leaves: usize,
    is_at_footer: bool,
}

impl<W: Write> Amended<W> {
    pub fn new(file: W, leaves: usize) -> Self {
        Self { file, buffer: Vec::new(), leaves, is_at_footer: false }
    }

    /// Says that the footer comes next.
    pub fn hold(&mut self) {
        self.is_at_footer = true;
    }

    /// Writes the footer with each column in the order of its type. Floats have no bounds, which that could falsify.
    pub fn finish(mut self) -> io::Result<W> {
        let orders_end = self.buffer.len().saturating_sub(AFTER_ORDERS);
        let orders = self.buffer[..orders_end].as_rchunks_mut().1.iter_mut().rev().take(self.leaves);
        orders.filter(|order| **order == IEEE_754_ORDER).for_each(|order| *order = TYPE_ORDER);
        self.file.write_all(&self.buffer).map(|()| self.file)
    }
}

impl<W: Write> Write for Amended<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() + bytes.len() > BUFFER_BYTES && !self.is_at_footer {
            self.file.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        self.buffer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.is_at_footer {
            Ok(())
        } else {
            self.file.write_all(&mem::take(&mut self.buffer)).and_then(|()| self.file.flush())
        }
    }
}
