//! Ends a record that lacks its end tag where the next one starts, if the schema allows no record inside a record.

use super::{Cutter, input::Source, scanner::End};
use crate::{FileError, QName, syntax::is_blank};

/// A well-formed record may hold another of its name, against the schema. Its end is looked for this far past that one.
const LOOKAHEAD: usize = 4 << 20;

impl Cutter<dyn Source + '_> {
    /// The end of the record whose start tag ends at `tag_end`. One that is never closed ends before what follows it.
    pub(super) fn record_end(&mut self, kind: usize, tag_end: usize) -> Result<usize, FileError> {
        if !self.matcher.is_bounded(kind) {
            return self.scanner.element_end(&self.finder, tag_end);
        }
        let damage = match self.scanner.search(&self.finder, tag_end, 1) {
            Ok(End::At(end)) => return Ok(end),
            Ok(End::Namesake(at)) => match self.end_past_namesake(tag_end, at)? {
                Some(end) => return Ok(end),
                None => None,
            },
            Err(damage @ (FileError::Truncated { .. } | FileError::Limit { .. })) => Some(damage),
            Err(other) => return Err(other),
        };
        match (self.next_outside(kind, tag_end), damage) {
            (Ok(Some(next)), _) => Ok(self.scanner.trimmed(next)),
            (_, Some(damage)) | (Err(damage), None) => Err(damage),
            (Ok(None), None) => self.scanner.element_end(&self.finder, tag_end),
        }
    }

    fn end_past_namesake(&mut self, tag_end: usize, namesake: usize) -> Result<Option<usize>, FileError> {
        // A search that has failed is not repeated over the same bytes, so that many such records take linear time.
        if self.scanner.passed(namesake) < self.searched_to {
            return Ok(None);
        }
        let end = self.scanner.near_element_end(&self.finder, tag_end, namesake - self.at + LOOKAHEAD)?;
        if end.is_none() {
            self.searched_to = self.scanner.passed(namesake + LOOKAHEAD);
        }
        Ok(end)
    }

    /// The first tag from `at` on that is no part of the open record: the next record's, or the end tag of its parent.
    ///
    /// It is `None` if the file ends first, or if the parent starts again, for then more than a record is missing.
    fn next_outside(&mut self, kind: usize, mut at: usize) -> Result<Option<usize>, FileError> {
        let mut parents = 0usize;
        loop {
            at = self.scanner.text_end(at)?;
            if self.scanner.peek(at, 1)?.is_empty() {
                return Ok(None);
            }
            if let Some(end) = self.scanner.opaque_end(at)? {
                at = end;
                continue;
            }
            let end = self.scanner.tag_end(at)?;
            let tag = self.scanner.bytes(at + 1..end);
            let inside = tag.strip_prefix(b"/").unwrap_or(tag);
            let name = inside.split(|&byte| is_blank(byte) || b"/>".contains(&byte)).next().unwrap_or_default();
            let name = QName::new(str::from_utf8(name).unwrap_or_default());
            let is_parent = !self.open.is_empty() && name == self.scope.name();
            match tag.starts_with(b"/") {
                true if is_parent && parents == 0 => return Ok(Some(at)),
                true => parents -= usize::from(is_parent),
                false if self.matcher.follows(kind, name.local) => return Ok((parents == 0).then_some(at)),
                false => parents += usize::from(is_parent && !tag.ends_with(b"/>")),
            }
            at = end;
        }
    }
}
