//! The zeros with which tapes and some servers fill a file up to a block's size.

use std::io::{self, BufRead};

/// Whether `source` has more than such zeros, which it passes.
pub(crate) fn has_more(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        let (len, zeros) = (bytes.len(), bytes.iter().take_while(|&&byte| byte == 0).count());
        source.consume(zeros);
        if zeros < len || len == 0 {
            return Ok(len > 0);
        }
    }
}
