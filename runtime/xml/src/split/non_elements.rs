//! What the splitter does with declarations, comments and text between the records.

use std::{mem, ops::Range};

use xsdgen_syntax::encoding;

use super::{Cutter, input::Source, scanner::BOM, surroundings::Passed};
use crate::chunk::Piece;
use crate::doctype::Prolog;
use crate::doctype::entities::declared_references;
use crate::error::{TOLERABLE, excerpt};
use crate::syntax::{References, is_blank};
use crate::{FileError, Scope, Surplus};

impl Cutter<dyn Source + '_> {
    /// Markup that starts with `<!` or `<?`.
    pub(super) fn declaration(&mut self) -> Result<(), FileError> {
        self.repeating_kind = None;
        let Some(end) = self.scanner.opaque_end(self.at)? else { return self.doctype() };
        let range = self.pass(end)?;
        let markup = self.scanner.bytes(range.clone());
        if let Some(data) = markup.strip_prefix(b"<![CDATA[") {
            if data.trim_ascii() != b"]]>" {
                return self.stray_text(range);
            }
            if let Some(surroundings) = &mut self.surroundings {
                surroundings.add_space(&data[..data.len() - "]]>".len()], &mut self.pieces);
            }
            return Ok(());
        }
        if !markup.starts_with(b"<?xml") || !is_blank(markup[5]) {
            return Ok(());
        }
        if let Some(open) = self.open.last() {
            let detail = format!("a new document starts, but <{}> from line {} is open", self.scope.name(), open.line);
            return Err(self.scanner.ill_formed(detail));
        }
        self.scope = Scope::document(Prolog::new(markup, &self.matcher.entities));
        if let Some(surroundings) = &mut self.surroundings {
            // Whatever the file's encoding was, what is rescued is UTF-8.
            let version = if self.scope.prolog.references == References::Xml11 { "1.1" } else { "1.0" };
            let declaration = format!(r#"<?xml version="{version}" encoding="UTF-8"?>"#);
            surroundings.add(Passed::Prolog, declaration.as_bytes(), &self.scope, &mut self.pieces);
        }
        if self.scanner.input.is_settled {
            return Ok(());
        }
        let first = self.scanner.input.encoding;
        match encoding::declared(markup)? {
            Some(this) if this != first => {
                Err(self.scanner.ill_formed(format!("this document is in {this}, but the file began in {first}")))
            }
            _ => Ok(()),
        }
    }

    fn doctype(&mut self) -> Result<(), FileError> {
        const OPENER: &[u8] = b"<!DOCTYPE";
        let opener = self.scanner.peek(self.at, OPENER.len())?.get(..OPENER.len());
        if !self.open.is_empty() || !opener.is_some_and(|opener| opener.eq_ignore_ascii_case(OPENER)) {
            return Err(self.scanner.ill_formed("'<!' starts no comment, CDATA section or DOCTYPE that belongs here"));
        }
        if self.options.no_doctype {
            return Err(FileError::Doctype { line: self.scanner.line() });
        }
        let mut wanted = 0;
        loop {
            let bytes = self.scanner.peek(self.at, wanted)?;
            if let Some((prolog, len)) = self.scope.prolog.with_doctype(bytes, &self.matcher.entities) {
                let range = self.pass(self.at + len)?;
                let mut words = self.scanner.bytes(range.clone()).split(|&byte| is_blank(byte) || byte == b'>');
                self.check_for_web_page(words.nth(1).unwrap_or_default())?;
                self.rescue(Passed::Prolog, range);
                self.scope = Scope::document(prolog);
                return Ok(());
            }
            if bytes.len() < wanted {
                return Err(self.scanner.truncated());
            }
            // Doubling keeps the repeated attempts linear.
            wanted = (2 * bytes.len()).min(self.options.max_record_bytes).max(bytes.len() + 1);
        }
    }

    /// Passes the white space at hand, or a whole run of other text.
    pub(super) fn text(&mut self) -> Result<(), FileError> {
        let bytes = self.scanner.peek(self.at, BOM.len())?;
        let blanks = match bytes.iter().take_while(|&&byte| is_blank(byte)).count() {
            0 if self.open.is_empty() && bytes.starts_with(BOM) => BOM.len(),
            // The last one waits if it could be the CR of a CR LF.
            blanks if blanks > 1 && blanks == bytes.len() => blanks - 1,
            blanks => blanks,
        };
        if blanks > 0 {
            if let Some(surroundings) = &mut self.surroundings {
                surroundings.add_space(&bytes[..blanks], &mut self.pieces);
            }
            self.at += blanks;
            self.text_len += blanks;
            return self.scanner.check_size(self.text_len);
        }
        if self.open.is_empty() {
            const SHOWN: usize = 24;
            let end = self.at + self.scanner.peek(self.at, SHOWN)?.len().min(SHOWN);
            let detail = self.outside_root(self.at..end);
            let end = if self.options.lenient { self.scanner.text_end(self.at + 1)? } else { end };
            return self.misplaced(end, detail);
        }
        let end = self.scanner.text_end(self.at)?;
        let range = self.pass(end)?;
        self.check_references(range.clone())?;
        self.stray_text(range)
    }

    fn outside_root(&self, text: Range<usize>) -> String {
        let doubt = if self.is_after_root() { "" } else { "; is this XML?" };
        format!("text outside the root element, {:?}{doubt}", excerpt(&self.scanner.text(text)))
    }

    fn is_after_root(&self) -> bool {
        self.open.is_empty() && (self.has_root || self.records > 0)
    }

    /// What stands up to `end` is ill-formed as `detail` says. Outside the root, a lenient reader passes it.
    pub(super) fn misplaced(&mut self, end: usize, detail: String) -> Result<(), FileError> {
        if !self.open.is_empty() {
            return Err(self.scanner.ill_formed(detail));
        }
        let (surplus, advice) = match self.is_after_root() {
            true => (Surplus::AfterRoot, format!("; {TOLERABLE}")),
            false => (Surplus::BeforeRoot, " (ReadOptions::lenient passes over a banner before the root)".to_owned()),
        };
        if !self.options.lenient {
            return Err(self.scanner.ill_formed(detail + &advice));
        }
        if !mem::replace(&mut self.has_surplus, true) {
            self.pieces.push(Piece::Tolerated(surplus));
            if !self.is_after_root() {
                // Unless a root follows, it was no banner.
                self.without_records = Err(self.scanner.ill_formed(detail));
            }
        }
        self.pass(end).map(|range| self.rescue(Passed::Text, range))
    }

    /// An entity between records could stand for records, which the search would never see.
    fn check_references(&mut self, range: Range<usize>) -> Result<(), FileError> {
        let text = String::from_utf8_lossy(self.scanner.bytes(range));
        let Some((_, name)) = declared_references(&text).next() else { return Ok(()) };
        let detail = match self.scope.prolog.entities.expand(&text) {
            Ok(expanded) if !expanded.contains('<') => return Ok(()),
            Ok(_) => format!("an entity such as &{}; holds elements outside any record", excerpt(name)),
            Err(reason) => reason.to_string(),
        };
        Err(self.scanner.ill_formed(detail))
    }

    fn stray_text(&mut self, range: Range<usize>) -> Result<(), FileError> {
        if self.open.is_empty() {
            let detail = self.outside_root(range.clone());
            return self.misplaced(range.end, detail);
        }
        self.rescue(Passed::Text, range.clone());
        self.outline(|_| Piece::Text(range.clone()));
        if self.matcher.holds_only_records(&self.scope) {
            let span = self.span(range);
            self.pieces.push(Piece::Undeclared { path: self.scope.path("#text"), span });
        }
        Ok(())
    }
}
