//! What the splitter does with the elements around and among the records.

use std::sync::Arc;

use super::{Cutter, input::Source};
use crate::{FileError, Scope, Span, chunk::Piece, error::excerpt, path::Progress, scope::Kept};

/// The longest element that counts as small. The search for its end is lost on each longer one.
const SMALL_BYTES: usize = 64 << 10;

impl Cutter<dyn Source + '_> {
    pub(super) fn outline(&mut self, piece: impl FnOnce(&Arc<Scope>) -> Piece) {
        if self.matcher.outlines {
            self.pieces.push(piece(&self.scope));
        }
    }

    /// Takes the element whose start tag ends at `tag_end` as a record, or enters it if it is long.
    pub(super) fn record_if_small(&mut self, tag_end: usize, empty: bool) -> Result<(), FileError> {
        let end =
            if empty { Some(tag_end) } else { self.scanner.near_element_end(&self.finder, tag_end, SMALL_BYTES)? };
        match end {
            Some(end) => self.record(0, end, true, Progress::default()),
            None => self.start_tag(true),
        }
    }

    /// No other file is ever opened, so the records that `include` stands for are missing.
    pub(super) fn xinclude(&mut self, include: &Scope, tag_end: usize, empty: bool) -> Result<(), FileError> {
        let href = include.attributes().find(|(name, _)| name.full == "href").map(|(_, href)| excerpt(&href));
        let href = href.unwrap_or_default();
        if self.options.strict {
            return Err(FileError::XInclude { href, line: self.scanner.line() });
        }
        self.element(tag_end, empty)?;
        self.pieces.push(Piece::PassedOver { path: self.scope.path(&format!("(XInclude of '{href}')")) });
        Ok(())
    }

    /// Passes an element that the records after it can refer to, and keeps a copy.
    pub(super) fn keep(&mut self, local: String, tag_end: usize, empty: bool) -> Result<(), FileError> {
        let is_late = self.is_late(&local);
        let span = self.element(tag_end, empty)?;
        self.copy(&local, span, is_late)?;
        self.share_kept();
        Ok(())
    }

    /// The same for an element that is a record, too.
    pub(super) fn keep_record(
        &mut self,
        local: String,
        kind: usize,
        tag_end: usize,
        empty: bool,
        progress: Progress,
    ) -> Result<(), FileError> {
        // A scope that a record holds is copied when it gains something, so a run of such records is shared at its end.
        if self.latest_of_kind[kind] < self.records {
            self.share_kept();
        }
        let is_late = self.is_late(&local);
        self.record(kind, tag_end, empty, progress)?;
        let Some(Piece::Record(span)) = self.pieces.last().cloned() else { return Ok(()) };
        self.copy(&local, span, is_late)
    }

    /// Whether the innermost element has had a record of each table that wants its child `local`.
    fn is_late(&self, local: &str) -> bool {
        let Some(parent) = self.open.last() else { return false };
        let has_come = |&kind: &usize| self.latest_of_kind[kind] > parent.records_before;
        self.matcher.kept_at(&self.scope, local).all(|kept| kept.wanted_by.iter().any(has_come))
    }

    /// Copies the element at `span` for its parent's scope, or counts it if it `is_late`.
    fn copy(&mut self, local: &str, span: Span, is_late: bool) -> Result<(), FileError> {
        if is_late {
            self.pieces.push(Piece::PassedOver { path: self.scope.path(local) });
            return Ok(());
        }
        let earlier = self.newly_kept.last().or(self.scope.kept.last());
        let total = earlier.map_or(0, |earlier| earlier.total) + span.range.len();
        self.scanner.check_size(total)?;
        let bytes = self.scanner.bytes(span.range.clone()).into();
        self.newly_kept.push(Kept { position: span.position(), bytes, encoding: span.encoding, total });
        Ok(())
    }

    /// Gives the scope the children that were kept since the last call, and says whether there were any.
    ///
    /// Earlier records go on holding the scope as it was.
    #[inline]
    pub(super) fn share_kept(&mut self) -> bool {
        let has_any = !self.newly_kept.is_empty();
        if has_any {
            Arc::make_mut(&mut self.scope).kept.append(&mut self.newly_kept);
        }
        has_any
    }
}
