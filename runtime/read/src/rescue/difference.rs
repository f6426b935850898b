//! Compares a record with the element that its row gives back, and lists what it takes to get from that to the record.
//!
//! The pieces of one element come in the order in which the export needs them: its namespace, its attributes, the
//! order of its children, its texts, and then those of each child in turn.

use std::borrow::Cow;

use foldhash::HashMap;
use xsdgen_plan::{Field, Kind, Source};

use super::matching::Matching;
use super::stored::{Content, Namespaces, StoredElement, StoredText};
use super::{TEXT_STEP, changed_text, push_step, spelling};
use crate::Fault;
use crate::xml::{
    Attribute, Cursor, Doubts, QName, RescueReason, Rescued, Span, Token, XSI, namespace_or_stand_in, without_layout,
};

/// The pieces of a record may take this much memory, and [`GROWTH`] times its size. Past that it is rescued whole.
const ALLOWANCE: usize = 4 << 10;
const GROWTH: usize = 32;

/// What the record of `cursor` has and `stored` lacks, among the elements that are in doubt.
///
/// The cursor has just started the record, which is at `span`. `record` declares it, and has the name of its table.
pub fn difference(
    cursor: &Cursor<'_>,
    span: &Span,
    record: &Field,
    stored: &StoredElement<'_>,
    doubts: &Doubts,
) -> Vec<Rescued> {
    let name = cursor.record_name();
    let compared = cursor.with_xsi().map_err(Stop::from).and_then(|cursor| {
        let real = cursor.element_namespace(name).into_owned();
        let room = ALLOWANCE.saturating_add(GROWTH.saturating_mul(cursor.source().len()));
        let mut comparison = Comparison { cursor, path: name.local.to_owned(), pieces: Vec::new(), room };
        comparison
            .element(stored, Namespaces::of_record(&record.xml.namespace, &real), doubts)
            .map(|()| comparison.pieces)
    });
    let mut pieces = compared.unwrap_or_else(|Stop| {
        let mut whole = Rescued::new(RescueReason::Whole, name.local);
        whole.value = Some(cursor.source().to_owned());
        vec![whole]
    });
    for piece in &mut pieces {
        (piece.table, piece.ordinal) = (Some(record.name.to_string()), span.ordinal);
    }
    pieces
}

/// The pieces are too many. No fault is expected, as the record has been read before.
struct Stop;

impl From<Fault> for Stop {
    fn from(_: Fault) -> Self {
        Self
    }
}

struct Comparison<'a> {
    cursor: Cursor<'a>,
    /// The path of the element that is being compared.
    path: String,
    pieces: Vec<Rescued>,
    /// The bytes that more pieces may take.
    room: usize,
}

impl<'a> Comparison<'a> {
    /// Compares the element that has just started, and reads to its end.
    fn element(&mut self, stored: &StoredElement<'_>, namespaces: Namespaces<'_>, doubts: &Doubts) -> Result<(), Stop> {
        self.attributes(stored, namespaces)?;
        // `--mixed-content text` is a choice to keep the characters alone.
        if stored.texts.first().and_then(|text| text.scalar).is_some_and(|scalar| scalar.kind == Kind::Markup) {
            return Ok(self.cursor.pass_over()?);
        }
        let (start, is_preserved) = (self.cursor.tag_start(), self.cursor.preserves_space());
        let declared = self.cursor.declared_prefixes().filter(|_| self.cursor.is_nested());
        let declared: Vec<_> = declared.map(|(prefix, uri)| (prefix, uri.to_owned())).collect();
        let (first_of_children, mut matching) = (self.pieces.len(), Matching::new(stored, namespaces));
        let doubts = if matching.has_namesakes { &Doubts::TOTAL } else { doubts };
        let (mut texts, mut text, mut counts) = (Vec::new(), Cow::Borrowed(""), HashMap::<&str, usize>::default());
        loop {
            match self.cursor.token()? {
                Token::Text(piece) if text.is_empty() => text = piece,
                Token::Text(piece) => text.to_mut().push_str(&piece),
                Token::Start(name) => {
                    texts.push(std::mem::take(&mut text));
                    let count = *counts.entry(name.local).and_modify(|count| *count += 1).or_insert(1);
                    let child = Child { name, count, position: texts.len() };
                    self.child(&child, stored, &mut matching, namespaces, doubts)?;
                }
                Token::End => break,
            }
        }
        texts.push(text);

        let of_children = self.pieces.split_off(first_of_children);
        let xml = &self.cursor.source()[start..self.cursor.position()];
        for (prefix, uri) in declared.into_iter().filter(|(prefix, _)| may_be_in_a_value(prefix, xml)) {
            self.add(RescueReason::Namespace, &format!("@xmlns:{prefix}"), Some(uri))?;
        }
        if let Some(order) = matching.order() {
            self.add(RescueReason::Order, "", Some(order))?;
        }
        self.texts(&texts, &stored.texts, is_preserved)?;
        self.pieces.extend(of_children);
        Ok(())
    }

    /// Compares the child that has just started, and reads to its end.
    fn child<'s>(
        &mut self,
        child: &Child<'a>,
        parent: &'s StoredElement<'s>,
        matching: &mut Matching<'s>,
        namespaces: Namespaces<'s>,
        doubts: &Doubts,
    ) -> Result<(), Stop>
    where
        'a: 's,
    {
        let real = self.cursor.element_namespace(child.name);
        let place = matching.find(child.name.local, &real);
        if let Some(place) = place.filter(|_| !doubts.covers(self.cursor.innermost())) {
            matching.take(place);
            return Ok(self.cursor.pass_over()?);
        }
        let (real, parent_len) = (real.into_owned(), self.path.len());
        self.path.push('/');
        push_step(&mut self.path, child.name.local, child.count);
        match place.map(|place| (place, &parent.children[place])) {
            Some((place, stored)) if !matches!(stored.content, Content::Xml(_)) => {
                matching.take(place);
                if real != namespaces.expected(stored.declared_in) {
                    self.add(RescueReason::Namespace, "", Some(real.clone()))?;
                }
                // The walker does not look into inner markup, whose tags are declared nowhere.
                let doubts = if stored.declared_in.is_none() { &Doubts::TOTAL } else { doubts };
                let namespaces = namespaces.of_child(stored.declared_in, &real);
                stored.content.visit(|stored| self.element(stored, namespaces, doubts))?;
            }
            wildcard => {
                let reason = self.why_unstored(child, parent);
                let xml = self.cursor.outer_xml()?;
                match wildcard.filter(|(_, stored)| matches!(&stored.content, Content::Xml(kept) if *kept == xml)) {
                    Some((place, _)) => matching.take(place),
                    None => self.add(reason, "", Some(xml))?.position = Some(child.position as u64),
                }
            }
        }
        self.path.truncate(parent_len);
        Ok(())
    }

    /// Why the row has nothing for the child that has just started.
    fn why_unstored(&self, child: &Child<'_>, parent: &StoredElement<'_>) -> RescueReason {
        let mut children = parent.fields.iter().filter(|field| field.source == Source::Child);
        match child.count == 1 && children.any(|field| field.xml.local == child.name.local) {
            true if self.cursor.is_nil() => RescueReason::Nil,
            true => RescueReason::Empty,
            false => RescueReason::Undeclared,
        }
    }

    /// Compares the attributes of the last start tag.
    fn attributes(&mut self, stored: &StoredElement<'_>, namespaces: Namespaces<'_>) -> Result<(), Stop> {
        let mut unmatched: HashMap<_, _> = (stored.attributes.iter().enumerate())
            .map(|(place, attribute)| ((Cow::from(&*attribute.namespace), &*attribute.name), place))
            .collect();
        let path = |name: &str| format!("{}/@{name}", self.path);
        let mut differing = Vec::new();
        for Attribute { name, value } in self.cursor.attributes() {
            let namespace = self.cursor.attribute_namespace(*name);
            let key = (namespace.into(), if namespace.is_empty() { name.full } else { name.local });
            // A field has the stand-in for an undeclared prefix, and a wildcard has the prefix itself.
            let field_key = || (namespace_or_stand_in(*name, namespace), name.local);
            let place = unmatched.remove(&key).or_else(|| unmatched.remove(&field_key()));
            let counterpart = place.map(|place| &stored.attributes[place].value);
            let (reason, value) = match (namespace, name.local, counterpart) {
                (XSI, "schemaLocation" | "noNamespaceSchemaLocation", _) => continue,
                (XSI, "type", _) => {
                    let name = QName::new(value.trim_ascii());
                    let namespace = self.cursor.element_namespace(name);
                    if counterpart.is_some_and(|it| namespaces.type_name(&it.text) == (&namespace, name.local)) {
                        continue;
                    }
                    (RescueReason::Type, format!("{{{namespace}}}{}", name.local))
                }
                (_, _, Some(counterpart)) if is_same(value, counterpart) => continue,
                (_, _, Some(counterpart)) => {
                    differing.push((changed_text(path(name.full), value, &counterpart.text), namespace.to_owned()));
                    continue;
                }
                (XSI, "nil", None) => (RescueReason::Nil, value.to_string()),
                (_, local, None) => (why_unstored_attribute(local, value, stored), value.to_string()),
            };
            let mut piece = Rescued::new(reason, path(name.full));
            piece.value = Some(value);
            differing.push((piece, namespace.to_owned()));
        }
        let mut absent: Vec<_> = unmatched.into_values().collect();
        absent.sort_unstable();
        for attribute in absent.into_iter().map(|place| &stored.attributes[place]) {
            differing
                .push((Rescued::new(RescueReason::Absent, path(&attribute.name)), attribute.namespace.to_string()));
        }
        for (mut piece, namespace) in differing {
            piece.namespace = Some(namespace).filter(|uri| !uri.is_empty());
            self.push(piece)?;
        }
        Ok(())
    }

    /// Compares the text before each child of an element, and that after the last.
    fn texts(&mut self, texts: &[Cow<'_, str>], stored: &[StoredText<'_>], is_preserved: bool) -> Result<(), Stop> {
        let is_blank = |text: &str| text.trim_matches([' ', '\t', '\n', '\r']).is_empty();
        let last = texts.len() - 1;
        if last > 0 && texts.iter().all(|text| is_blank(text)) && stored.iter().all(|it| is_blank(&it.text)) {
            return Ok(());
        }
        let nothing = StoredText::default();
        for (place, text) in texts.iter().enumerate() {
            let counterpart = stored.get(place).unwrap_or(&nothing);
            let content = |text| without_layout(text, !is_preserved && place == 0, !is_preserved && place == last);
            if content(text) == content(&counterpart.text) || (last == 0 && is_same(text, counterpart)) {
                continue;
            }
            let mut piece = changed_text(self.path_to(if last == 0 { "" } else { TEXT_STEP }), text, &counterpart.text);
            piece.position = (last > 0).then_some(place as u64 + 1);
            self.push(piece)?;
        }
        Ok(())
    }

    /// Adds a piece at `step` below the element that is being compared, or at that element if the step is empty.
    fn add(&mut self, reason: RescueReason, step: &str, value: Option<String>) -> Result<&mut Rescued, Stop> {
        let mut piece = Rescued::new(reason, self.path_to(step));
        piece.value = value;
        self.push(piece)
    }

    fn path_to(&self, step: &str) -> String {
        [&*self.path, if step.is_empty() { "" } else { "/" }, step].concat()
    }

    fn push(&mut self, piece: Rescued) -> Result<&mut Rescued, Stop> {
        self.room = self.room.checked_sub(piece.memory()).ok_or(Stop)?;
        Ok(self.pieces.push_mut(piece))
    }
}

/// A child in the document.
struct Child<'a> {
    name: QName<'a>,
    /// Its place among the children of its local name, and among all children, from 1.
    count: usize,
    position: usize,
}

fn is_same(written: &str, stored: &StoredText<'_>) -> bool {
    written == stored.text || stored.scalar.is_some_and(|it| spelling::is_same_value(it, written, &stored.text))
}

fn why_unstored_attribute(local: &str, value: &str, element: &StoredElement<'_>) -> RescueReason {
    let mut attributes = element.fields.iter().filter(|field| field.source == Source::Attribute);
    if value.trim_ascii().is_empty() && attributes.any(|field| field.xml.local == local) {
        RescueReason::Empty
    } else if element.attributes.iter().any(|stored| stored.name == local && stored.value.text == value) {
        RescueReason::Namespace
    } else {
        RescueReason::Undeclared
    }
}

/// Whether `xml` has `prefix` and a colon anywhere but at the start of a tag, as a value of the type `xs:QName` would.
fn may_be_in_a_value(prefix: &str, xml: &str) -> bool {
    xml.match_indices(&format!("{prefix}:")).any(|(at, _)| !xml[..at].ends_with('<') && !xml[..at].ends_with("</"))
}
