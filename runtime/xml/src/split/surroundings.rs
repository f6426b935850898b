//! Rescues all that stands around the records, so that a file can be put together again from its rows.
//!
//! Each element that holds no record becomes one piece, and each that holds some becomes a start tag and an end tag.
//! The records themselves are announced once, and again only when their table, namespace or indentation changes.

use std::{borrow::Cow, collections::HashMap, mem};

use crate::{QName, RescueReason, Rescued, Scope, chunk::Piece, error::excerpt, escape, rescued::PROLOG};

/// The most bytes of pieces that wait to be joined into one element, and the most white space in one piece.
const WAITING_BYTES: usize = 1 << 20;
/// The most names of children that are numbered in one element's paths.
const NUMBERED_NAMES: usize = 1024;

/// What the splitter has passed outside the records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passed {
    StartTag,
    /// An end tag. It has no bytes where the start tag closed itself.
    EndTag,
    /// An element with all that is in it.
    Element,
    Text,
    /// The DOCTYPE, or the XML declaration.
    Prolog,
}

/// The start tag of a record.
pub(super) struct RecordTag<'t> {
    pub table: &'t str,
    pub name: QName<'t>,
    pub namespace: Cow<'t, str>,
    /// The prefixes and URIs that the tag itself declares.
    pub declarations: &'t [(String, String)],
}

/// What the records since the last announcement have in common.
#[derive(Default)]
struct Announced {
    table: String,
    name: String,
    namespace: String,
    declarations: Vec<(String, String)>,
    space_before: String,
}

/// An open element.
struct Around {
    path: String,
    /// How many children of each local name it has had.
    children: HashMap<String, u64>,
    /// Where its start tag is among the waiting pieces, if it is still there.
    waits_at: Option<usize>,
    is_left_out: bool,
}

/// Turns what stands around the records of one file into pieces of its chunks.
pub(super) struct Surroundings {
    /// The white space since the last piece or record.
    space: String,
    open: Vec<Around>,
    /// The pieces since the last record.
    waiting: Vec<Rescued>,
    waiting_bytes: usize,
    announced: Announced,
    records: u64,
    /// The most bytes of XML that are kept of one document, and how many the current one has had.
    limit: usize,
    passed_bytes: usize,
}

impl Surroundings {
    pub fn new(limit: usize) -> Self {
        let (space, open, waiting, announced) = Default::default();
        Self { space, open, waiting, waiting_bytes: 0, announced, records: 0, limit, passed_bytes: 0 }
    }

    /// Adds white space, or a byte order mark, which is no content.
    #[inline]
    pub fn add_space(&mut self, bytes: &[u8], pieces: &mut Vec<Piece>) {
        self.space.extend(bytes.iter().filter(|byte| byte.is_ascii()).map(|&byte| char::from(byte)));
        if self.space.len() > WAITING_BYTES {
            self.keep(Passed::Text, self.path_to("#text"), "", pieces);
        }
    }

    /// Adds `bytes`, which stand in `scope`. The entities that its document declares are expanded.
    pub fn add(&mut self, passed: Passed, bytes: &[u8], scope: &Scope, pieces: &mut Vec<Piece>) {
        let written = String::from_utf8_lossy(bytes);
        let expanded = (passed != Passed::Prolog).then(|| scope.prolog.entities.expand(&written).ok()).flatten();
        let xml = expanded.as_deref().unwrap_or(&written);
        if matches!(written, Cow::Owned(_)) && passed != Passed::Prolog {
            pieces.push(Piece::LeftOut { path: scope.path("(bad bytes)") });
        }
        match passed {
            Passed::StartTag | Passed::Element => self.add_element(passed, xml, scope, pieces),
            Passed::EndTag => self.add_end_tag(xml, pieces),
            Passed::Text if self.has_room_for(xml) => self.keep(passed, self.path_to("#text"), xml, pieces),
            Passed::Text => self.leave_out("#text", scope, pieces),
            Passed::Prolog => {
                // Nothing may stand before an XML declaration.
                self.space.truncate(if xml.starts_with("<?") { 0 } else { usize::MAX });
                self.keep(passed, PROLOG.to_owned(), xml, pieces);
            }
        }
    }

    /// Notes that a record starts.
    #[inline]
    pub fn add_record(&mut self, tag: &RecordTag<'_>, pieces: &mut Vec<Piece>) {
        let Announced { table, name, namespace, declarations, space_before } = &self.announced;
        let is_announced = *space_before == self.space
            && name == tag.name.full
            && table == tag.table
            && *namespace == tag.namespace
            && declarations == tag.declarations;
        if !is_announced {
            self.announce(tag);
        }
        if !self.waiting.is_empty() {
            self.hand_over(pieces);
        }
        self.space.clear();
        self.records += 1;
    }

    /// Notes that a record starts whose tag is like that of the last one, unless more than the usual white space is
    /// between them. Says whether it has.
    #[inline]
    pub fn add_record_like_last(&mut self) -> bool {
        let is_usual = self.waiting.is_empty() && self.space == self.announced.space_before;
        if is_usual {
            self.space.clear();
            self.records += 1;
        }
        is_usual
    }

    /// Notes that the file ends.
    pub fn finish(&mut self, pieces: &mut Vec<Piece>) {
        self.push(Rescued::new(RescueReason::End, ""));
        self.hand_over(pieces);
    }

    #[cold]
    fn announce(&mut self, &RecordTag { table, name, ref namespace, declarations }: &RecordTag<'_>) {
        let mut start_tag = format!("<{name}");
        declarations.iter().for_each(|(prefix, uri)| escape::push_namespace(&mut start_tag, prefix, uri));
        self.announced = Announced {
            table: table.to_owned(),
            name: name.full.to_owned(),
            namespace: namespace.to_string(),
            declarations: declarations.to_vec(),
            space_before: self.space.clone(),
        };
        self.push(Rescued {
            table: Some(table.to_owned()),
            value: Some(start_tag + ">"),
            namespace: (!namespace.is_empty()).then(|| namespace.to_string()),
            ..Rescued::new(RescueReason::Records, self.path_to(&excerpt(name.local)))
        });
    }

    fn add_element(&mut self, passed: Passed, xml: &str, scope: &Scope, pieces: &mut Vec<Piece>) {
        let local = QName::new(xml[1..].split([' ', '\t', '\r', '\n', '/', '>']).next().unwrap_or_default()).local;
        if self.open.is_empty() {
            self.passed_bytes = 0;
        }
        let is_left_out = !self.has_room_for(xml) && !self.open.is_empty();
        let path = if is_left_out { String::new() } else { self.numbered_path_to(local) };
        if is_left_out {
            self.leave_out(local, scope, pieces);
        }
        if passed == Passed::StartTag {
            let waits_at = (!is_left_out).then_some(self.waiting.len());
            self.open.push(Around { path: path.clone(), children: HashMap::new(), waits_at, is_left_out });
        }
        if !is_left_out {
            self.keep(passed, path, xml, pieces);
        }
    }

    fn add_end_tag(&mut self, xml: &str, pieces: &mut Vec<Piece>) {
        let Some(Around { path, waits_at, is_left_out, .. }) = self.open.pop() else { return };
        self.passed_bytes = self.passed_bytes.saturating_add(self.space.len() + xml.len());
        match waits_at {
            _ if is_left_out => self.space.clear(),
            Some(start) => {
                let inside = self.waiting.split_off(start + 1);
                let element = self.waiting[start].value.get_or_insert_default();
                for piece in &inside {
                    element.extend([&piece.space_before, piece.value.as_deref().unwrap_or_default()]);
                }
                element.extend([&mem::take(&mut self.space), xml]);
                self.hand_over_if_long(pieces);
            }
            None if xml.is_empty() => {}
            None => self.keep(Passed::EndTag, path, xml, pieces),
        }
    }

    /// Counts `xml` against the document's limit, and says whether that is kept to.
    fn has_room_for(&mut self, xml: &str) -> bool {
        self.passed_bytes = self.passed_bytes.saturating_add(self.space.len() + xml.len());
        self.passed_bytes <= self.limit
    }

    /// Counts the child `step` of `scope` as left out, unless an element around it was.
    fn leave_out(&mut self, step: &str, scope: &Scope, pieces: &mut Vec<Piece>) {
        self.space.clear();
        if !self.open.last().is_some_and(|parent| parent.is_left_out) {
            pieces.push(Piece::LeftOut { path: scope.path(step) });
        }
    }

    fn keep(&mut self, passed: Passed, path: String, xml: &str, pieces: &mut Vec<Piece>) {
        self.push(Rescued { value: Some(xml.to_owned()), ..Rescued::new(RescueReason::Outside, path) });
        if passed != Passed::StartTag {
            self.hand_over_if_long(pieces);
        }
    }

    fn push(&mut self, piece: Rescued) {
        let piece = Rescued { ordinal: self.records, space_before: mem::take(&mut self.space), ..piece };
        self.waiting_bytes += piece.memory();
        self.waiting.push(piece);
    }

    fn hand_over_if_long(&mut self, pieces: &mut Vec<Piece>) {
        if self.waiting_bytes > WAITING_BYTES {
            self.hand_over(pieces);
        }
    }

    fn hand_over(&mut self, pieces: &mut Vec<Piece>) {
        pieces.extend(self.waiting.drain(..).map(|piece| Piece::Outside(Box::new(piece))));
        self.waiting_bytes = 0;
        self.open.iter_mut().for_each(|around| around.waits_at = None);
    }

    fn path_to(&self, step: &str) -> String {
        match self.open.last() {
            Some(parent) if !parent.is_left_out => format!("{}/{step}", parent.path),
            _ => step.to_owned(),
        }
    }

    /// The path of the next child that is named `local`, with its position unless it is the first.
    fn numbered_path_to(&mut self, local: &str) -> String {
        let step = excerpt(local);
        let counts = self.open.last_mut().map(|parent| &mut parent.children);
        let counts = counts.filter(|counts| counts.len() < NUMBERED_NAMES || counts.contains_key(&step));
        match counts.map(|counts| *counts.entry(step.clone()).and_modify(|count| *count += 1).or_insert(1)) {
            Some(position @ 2..) => self.path_to(&format!("{step}[{position}]")),
            _ => self.path_to(&step),
        }
    }
}
