//! Tells whether a record is *familiar*: well-formed, and with nothing for the outline to learn.
//!
//! Nearly every record of a large file is. The check changes nothing, so it needs no look ahead for faults, can use the
//! cursor's fast path, and runs on any thread. It is the mirror of the outline's learning, and a test compares the two.
//! Calling a familiar record unfamiliar costs only time.

mod known;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use xsdgen_read::ReadOptions;
use xsdgen_read::xml::{
    Chunk, Cursor, Lookahead, PlainValue, QName, Span, StartTag, Token, ValueEnd, is_trimmed, namespace_or_stand_in,
};

pub(super) use self::known::Known;
use self::known::{KnownLink, KnownNode, MAX_LINKS};
use super::outline::{Parent, owned, significant};
use super::text::Occurrence;
use super::values::SHORT_LEN;

/// The check recurses, so it leaves a record with more levels than this to the outline.
const DEEPEST: usize = 64;

/// Checks one record after another against what is [`Known`].
#[derive(Default)]
pub(super) struct Checker {
    /// For each node, the time at which it was last met. Time counts the bytes that have been checked, twice each, so
    /// that an attribute can come just after its element.
    last_met: Vec<u64>,
    /// The time at which the record starts, and at which each of its open elements does.
    start: u64,
    open: Vec<u64>,
    /// The depth of the record's parent.
    outer_depth: usize,
    /// Room for a value while its references are checked.
    decoded: String,
}

/// What has been met so far in one element.
#[derive(Default)]
struct Met {
    links: [u64; MAX_LINKS / 64],
    last_link: Option<usize>,
    required: usize,
    content: Occurrence,
    is_nil: bool,
}

/// What the fast path says of an element.
enum Verdict {
    Familiar,
    Unfamiliar,
    /// Its start tag is not as predicted, and nothing of it has been read.
    Surprise,
}

impl Verdict {
    fn of(is_familiar: bool) -> Self {
        if is_familiar { Self::Familiar } else { Self::Unfamiliar }
    }
}

/// The check of one record. Its functions give `None` at the first thing that is not familiar.
struct Check<'c, 'a> {
    known: &'c Known,
    checker: &'c mut Checker,
    cursor: Cursor<'a>,
}

impl Checker {
    /// The place of the record at `span` among the links of `parent`, if the record is familiar.
    ///
    /// The outline knows it by any `other_name`.
    pub fn place_of(
        &mut self,
        known: &Known,
        parent: Parent,
        (chunk, span): (&Chunk, &Span),
        other_name: Option<&str>,
        options: &ReadOptions,
    ) -> Option<usize> {
        let cursor = chunk.peek(span, options)?;
        let len = cursor.source().len();
        self.last_met.resize(known.nodes.len(), 0);
        self.open.clear();
        self.outer_depth = parent.depth;
        let mut check = Check { known, checker: self, cursor };
        let place = known.nodes.get(parent.node).and_then(|parent| check.record(parent, other_name.map(QName::new)));
        let place = place.filter(|_| check.cursor.position() == len);
        self.start += 2 * len as u64;
        place
    }

    /// Notes that the node `id` is met at `time`, unless it repeats within a deeper element than ever before.
    #[inline(always)]
    fn meet(&mut self, known: &Known, id: usize, time: u64) -> Option<()> {
        let deeper = self.open.get(known.nodes[id].repeats_within.checked_sub(self.outer_depth)?);
        // A tag that was a surprise to the fast path is met a second time.
        let last = &mut self.last_met[id];
        deeper.is_none_or(|&start| *last <= start || *last == time).then(|| *last = time)
    }
}

impl Met {
    /// Notes the link at `place` of `node`, unless that is news.
    #[inline(always)]
    fn add(&mut self, node: &KnownNode, place: usize) -> Option<()> {
        let (link, word, bit) = (&node.links[place], &mut self.links[place % MAX_LINKS / 64], 1 << (place % 64));
        let is_first = *word & bit == 0;
        *word |= bit;
        self.required += usize::from(is_first & link.is_required);
        if !link.is_attribute {
            self.content.add_child(is_first);
        }
        let follows =
            |last: usize| last == place || node.links[last].next == place || node.pairs.contains(&(last, place));
        ((is_first || link.repeats) && self.last_link.replace(place).is_none_or(follows)).then_some(())
    }
}

impl<'a> Check<'_, 'a> {
    fn record(&mut self, parent: &KnownNode, other_name: Option<QName<'_>>) -> Option<usize> {
        if let Some(tag) = self.cursor.record_tag()
            && let Some(name) = self.cursor.record_name_in(tag)
            && let Some(place) = self.link_named(parent, None, other_name.unwrap_or(name), name)
            && let Some(name) = self.cursor.named(tag, name.local.len())
        {
            match self.predicted_element(&parent.links[place], name) {
                Verdict::Familiar => return Some(place),
                Verdict::Unfamiliar => return None,
                Verdict::Surprise => {}
            }
        }
        self.cursor.enter_record().ok()?;
        let name = self.cursor.name();
        let place = self.link_named(parent, None, other_name.unwrap_or(name), name)?;
        self.started_element(&parent.links[place]).map(|()| place)
    }

    /// The place among the links of `parent` of the element that is spelt `written`, and known by `name`.
    fn link_named(
        &mut self,
        parent: &KnownNode,
        last: Option<usize>,
        name: QName<'_>,
        written: QName<'_>,
    ) -> Option<usize> {
        let namespace = namespace_or_stand_in(name, self.cursor.namespace(written.prefix()));
        let place = parent.find(last, |link| self.is_named(link, false, name.local, &namespace))?;
        // The fast path goes on with this prefix, and then compares only the number.
        self.cursor.prefix_namespace =
            if name.prefix() == written.prefix() { parent.links[place].namespace } else { 0 };
        Some(place)
    }

    fn is_named(&self, link: &KnownLink, is_attribute: bool, local: &str, namespace: &str) -> bool {
        *link.local == *local
            && link.is_attribute == is_attribute
            && self.known.namespaces[link.namespace as usize] == namespace
    }

    /// Checks the element that starts with `name`.
    #[inline(always)]
    fn predicted_element(&mut self, link: &KnownLink, name: StartTag<'a>) -> Verdict {
        let (node, mut met) = (&self.known.nodes[link.node], Met::default());
        let time = self.checker.start + 2 * name.start() as u64 + 1;
        let mut next = self.cursor.lookahead(name.end());
        let (content, is_empty) = loop {
            let Some(sight) = next else { return Verdict::Surprise };
            match sight.tag_end() {
                Some(end) => break end,
                None => next = self.predicted_attribute(node, &mut met, sight, time),
            }
        };
        if !node.was_untyped || self.checker.meet(self.known, link.node, time).is_none() {
            return Verdict::Unfamiliar;
        }
        if node.was_word
            && !is_empty
            && let Some((plain, end)) = self.cursor.text_and_end(content, name)
            && self.cursor.text_at(plain.extent()).is_some_and(|text| is_trimmed(text.as_bytes()))
        {
            self.cursor.move_to(end);
            let is_whole = met.required == node.required_attributes + node.required_children;
            return Verdict::of(is_whole && self.has_had(node, plain));
        }
        self.cursor.open_named(name.extent(), is_empty);
        self.cursor.move_to(content);
        Verdict::of(self.content(node, &mut met, time).is_some())
    }

    /// Checks the attribute at `sight`, of the element that starts at `time`, and gives what follows it.
    #[inline(always)]
    fn predicted_attribute(
        &mut self,
        node: &KnownNode,
        met: &mut Met,
        sight: Lookahead<'a>,
        time: u64,
    ) -> Option<Lookahead<'a>> {
        let name = sight.attribute_name()?;
        let place =
            node.find(met.last_link, |it| it.is_attribute && it.spelling.as_ref().is_some_and(|it| it.starts(name)))?;
        let (link, known) = (&node.links[place], self.known);
        let attribute = &known.nodes[link.node];
        met.add(node, place)?;
        self.checker.meet(known, link.node, time + 1)?;
        match self.cursor.quoted(sight, link.local.len()) {
            Some((plain, after)) => self.has_had(attribute, plain).then_some(after),
            None if attribute.values.are_strings() => self.pass_references(sight, link.local.len()),
            None => None,
        }
    }

    /// Whether `node` has nothing to learn from a value.
    #[inline(always)]
    fn has_had(&self, node: &KnownNode, plain: PlainValue<'_>) -> bool {
        let text = || self.cursor.text_at(plain.extent()).map(|text| significant(self.known.text_mode, text));
        node.values.are_strings()
            || node.was_integer && plain.len() <= SHORT_LEN && plain.digits().is_some()
            || text().is_some_and(|text| node.values.has_had(text))
    }

    /// Gives what follows the attribute at `sight`, whose name has `len` bytes, if it has only sound references.
    #[inline(never)]
    fn pass_references(&mut self, sight: Lookahead<'a>, len: usize) -> Option<Lookahead<'a>> {
        let (quote, start) = sight.opening_quote(len)?;
        self.checker.decoded.clear();
        let end = self.cursor.nearly_plain(start, &ValueEnd::new(Some(quote)), false, &mut self.checker.decoded)?;
        self.cursor.lookahead(self.cursor.lookahead(end)?.past(quote)?)
    }

    /// Checks the element whose start tag the cursor has just read.
    #[inline(never)]
    fn started_element(&mut self, link: &KnownLink) -> Option<()> {
        let (node, mut met) = (&self.known.nodes[link.node], Met { is_nil: self.cursor.is_nil(), ..Met::default() });
        let time = self.checker.start + 2 * self.cursor.tag_start() as u64 + 1;
        for attribute in self.cursor.attributes() {
            let namespace = namespace_or_stand_in(attribute.name, self.cursor.attribute_namespace(attribute.name));
            let place = node.find(met.last_link, |link| self.is_named(link, true, attribute.name.local, &namespace))?;
            let id = node.links[place].node;
            met.add(node, place)?;
            self.checker.meet(self.known, id, time + 1)?;
            self.known.nodes[id].values.has_had(significant(self.known.text_mode, &attribute.value)).then_some(())?;
        }
        let has_had_type = match self.cursor.qualified_xsi_type() {
            Some(name) => node.xsi_types.contains(&owned(name.local, self.cursor.namespace(name.prefix()))),
            None => node.was_untyped,
        };
        (has_had_type && (node.was_nil || !met.is_nil)).then_some(())?;
        self.checker.meet(self.known, link.node, time)?;
        self.content(node, &mut met, time)
    }

    /// Checks the content of the element that is open since `time`, and reads to its end.
    #[inline(never)]
    fn content(&mut self, node: &KnownNode, met: &mut Met, time: u64) -> Option<()> {
        (self.checker.open.len() < DEEPEST).then_some(())?;
        self.checker.open.push(time);
        let mut text = Cow::Borrowed("");
        while !self.predicted_children(node, met)? {
            match self.cursor.token().ok()? {
                Token::Start(name) => {
                    let place = self.link_named(node, met.last_link, name, name)?;
                    met.add(node, place)?;
                    self.started_element(&node.links[place])?;
                }
                Token::Text(piece) => {
                    (node.has_blanks || piece.is_empty() || !piece.trim_ascii().is_empty()).then_some(())?;
                    met.content.add_text(&piece);
                    match (met.content.has_children() || node.values.are_strings(), text.is_empty()) {
                        (true, _) => {}
                        (false, true) => text = piece,
                        (false, false) => text.to_mut().push_str(&piece),
                    }
                }
                Token::End => break,
            }
        }
        let is_record = self.checker.outer_depth + self.checker.open.len() <= self.known.record_depth;
        self.checker.open.pop();
        let has_children = met.content.has_children();
        let is_familiar = match met.is_nil {
            true => !has_children && met.required == node.required_attributes,
            false => {
                let value = if has_children { "" } else { significant(self.known.text_mode, &text) };
                met.required == node.required_attributes + node.required_children && node.values.has_had(value)
            }
        };
        (is_familiar && node.text.has_had(met.content, is_record)).then_some(())
    }

    /// Checks children up to a surprise, and says whether it has come to the end of their parent instead.
    #[inline(always)]
    fn predicted_children(&mut self, node: &KnownNode, met: &mut Met) -> Option<bool> {
        while self.cursor.takes_children()
            && let Some(tag) = self.cursor.tag_from(self.cursor.position())
        {
            // White space tells nothing in an element that has had some before its first child.
            let is_indented = tag.at() != self.cursor.position();
            let is_first = !met.content.has_children();
            if is_indented && !(node.has_blanks && if is_first { !tag.is_end() } else { met.content.is_padded }) {
                break;
            }
            if tag.is_end() {
                let Some(end) = self.cursor.nested_tag().and_then(|name| tag.end_tag(name)) else { break };
                self.cursor.move_to(end);
                self.cursor.close_named();
                return Some(true);
            }
            let Some(local) = self.cursor.local_name(tag) else { break };
            let namespace = self.cursor.prefix_namespace;
            let is_it = |it: &KnownLink| {
                it.spelling.as_ref().is_some_and(|it| it.names(local)) && !it.is_attribute && it.namespace == namespace
            };
            let Some(place) = node.find(met.last_link, is_it) else { break };
            let link = &node.links[place];
            let Some(name) = self.cursor.named(tag, link.local.len()) else { break };
            match self.predicted_element(link, name) {
                Verdict::Familiar => met.content.is_padded |= is_indented,
                Verdict::Unfamiliar => return None,
                Verdict::Surprise => break,
            }
            met.add(node, place)?;
        }
        Some(false)
    }
}
