//! Passes over an element that nobody asked for, checking only that its tags are balanced.

use super::{
    Cursor,
    scan::{self, Block},
};
use crate::Fault;

impl Cursor<'_> {
    /// Reads to the end of the element without a look at any value.
    pub fn pass_over(&mut self) -> Result<(), Fault> {
        let depth = self.open.len();
        while self.open.len() >= depth {
            if self.options.predict && !self.empty {
                self.pass_usual_tags(depth);
            }
            self.pass_token()?;
        }
        Ok(())
    }

    /// Passes text and usual tags, up to a surprise or to the end tag of the element at `depth`.
    fn pass_usual_tags(&mut self, depth: usize) {
        let (text, bytes, limit) = (self.text, self.text.as_bytes(), self.options.depth_limit());
        for base in (self.at..bytes.len()).step_by(64) {
            let mask = |at: usize| u64::from(Block::at(bytes, base + at).is(b'<').to_bitmask() as u16) << at;
            let mut brackets = mask(0) | mask(16) | mask(32) | mask(48);
            while brackets != 0 {
                let at = base + brackets.trailing_zeros() as usize;
                brackets &= brackets - 1;
                self.at = at;
                if bytes.get(at + 1) == Some(&b'/') {
                    if self.open.len() <= depth || !self.predicted_end(at) {
                        return;
                    }
                    continue;
                }
                match loose_tag(text, at) {
                    Some(_) if self.open.len() >= limit => return,
                    Some((name, false, _)) => self.open.push(name),
                    Some((_, true, _)) => {}
                    None => return,
                }
            }
        }
        self.at = bytes.len();
    }

    /// Passes any text, and the one piece of markup after it.
    fn pass_token(&mut self) -> Result<(), Fault> {
        if self.empty {
            return self.token().map(drop);
        }
        let rest = &self.text.as_bytes()[self.at..];
        self.at += memchr::memchr(b'<', rest).unwrap_or(rest.len());
        if self.options.predict && self.predicted_end(self.at) {
            return Ok(());
        }
        match loose_tag(self.text, self.at) {
            Some((name, empty, end)) if self.open.len() < self.options.depth_limit() => {
                self.open.extend((!empty).then_some(name));
                self.at = end;
                Ok(())
            }
            _ => self.general_markup(&self.text[self.at..]).map(drop),
        }
    }
}

/// The name of the start tag at `at`, whether it closes itself, and its end; attributes go unread.
#[inline(always)]
fn loose_tag(text: &str, at: usize) -> Option<(&str, bool, usize)> {
    let bytes = text.as_bytes();
    let name_end = scan::loose_name_end(bytes, at + 1);
    let name = text.get(at + 1..name_end).filter(|name| !name.is_empty())?;
    let end = if bytes.get(name_end) == Some(&b'>') { name_end } else { scan::tag_close(bytes, name_end)? };
    Some((name, bytes[end - 1] == b'/', end + 1))
}
