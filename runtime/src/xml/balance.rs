//! Passes over an element that nobody asked for, checking only that its tags are balanced.

use super::{
    Cursor,
    predict::Extent,
    scan::{self, Block},
};
use crate::Fault;

impl Cursor<'_> {
    /// Reads to the end of the element without a look at any value.
    pub fn pass_over(&mut self) -> Result<(), Fault> {
        let depth = self.open.len();
        while self.open.len() >= depth {
            if self.options.predict && !self.empty {
                self.at = self.pass_usual_tags(depth);
            }
            self.pass_token()?;
        }
        Ok(())
    }

    /// The place of the first surprise, or of the end tag of the element at `depth`.
    ///
    /// The tags are found 64 bytes at a time, so that no tag waits for the one before it.
    fn pass_usual_tags(&mut self, depth: usize) -> usize {
        let bytes = self.text.as_bytes();
        for base in (self.at..bytes.len()).step_by(64) {
            let mask = |at: usize| u64::from(Block::at(bytes, base + at).is(b'<').to_bitmask()) << at;
            let mut brackets = mask(0) | mask(16) | mask(32) | mask(48);
            while brackets != 0 {
                let at = base + brackets.trailing_zeros() as usize;
                brackets &= brackets - 1;
                let passed = match bytes.get(at + 1) {
                    Some(b'/') if self.open.len() <= depth => false,
                    Some(b'/') => self.innermost().closed_at(bytes, at).and_then(|_| self.open.pop()).is_some(),
                    _ => self.pass_start_tag(at).is_some(),
                };
                if !passed {
                    return at;
                }
            }
        }
        bytes.len()
    }

    /// Passes any text, and the one piece of markup after it.
    fn pass_token(&mut self) -> Result<(), Fault> {
        if self.leave_if_empty() {
            return Ok(());
        }
        let rest = &self.text.as_bytes()[self.at..];
        self.at += if rest.starts_with(b"<") { 0 } else { memchr::memchr(b'<', rest).unwrap_or(rest.len()) };
        if self.options.predict && self.predicted_end(self.at) {
            return Ok(());
        }
        match self.pass_start_tag(self.at) {
            Some(end) => self.at = end,
            None => drop(self.general_markup(&self.text[self.at..])?),
        }
        Ok(())
    }

    /// Opens the start tag at `at`, if one is there, with its attributes unread. Gives its end.
    #[inline(always)]
    fn pass_start_tag(&mut self, at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let name = Extent::between(at + 1, scan::loose_name_end(bytes, at + 1));
        if name.len == 0 || self.open.len() >= self.depth_limit {
            return None;
        }
        let close = if bytes.get(name.end()) == Some(&b'>') { name.end() } else { scan::tag_close(bytes, name.end())? };
        if bytes[close - 1] != b'/' {
            self.open.push(name);
        }
        Some(close + 1)
    }
}
