//! The fast lane one step at a time, for code that knows a struct's fields and so compares their names itself.
//!
//! It takes no more than [`predicted`](super::predicted) does, and likewise decides nothing: at a
//! surprise, the general path takes the element over.

use xsdgen_plan::{Field, Plan};

use super::lookup::{Expected, Lane, Type};
use super::marks::Marks;
use super::store::put_parsed;
use super::{Element, Sink, Stage, Walker};
use crate::Fault;
use crate::xml::{Cursor, Lookahead, PlainValue, StartTag, StringPool, is_trimmed};

/// The first bytes of the name that comes next, and whatever follows it.
pub(crate) type Upcoming = [u8; 32];

/// What stands for the name when no field is next.
pub(crate) const NOTHING: &Upcoming = &[0; _];
/// What stands for it when the element's text is next.
const TEXT: &Upcoming = b"#text\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";

/// Which fields of a struct a step may take, and how: a bit for each.
#[derive(Debug)]
struct Route {
    attributes: u64,
    /// `None` unless the content is text.
    text: Option<u64>,
    children: u64,
    /// The strings that are stored as they stand.
    verbatim: u64,
    repeated: u64,
    nullable: u64,
    required: u64,
}

impl Route {
    fn new(ty: &Type) -> Self {
        // The caller knows a field by its name in the table, which must therefore be the one in the document.
        let named = |expected: &[Expected], lead: &str| {
            let is_named = |one: &&Expected| one.field.name.strip_prefix(lead) == Some(&one.field.xml.local);
            expected.iter().filter(is_named).fold(0, |bits, one| bits | one.bit)
        };
        let all = |test: fn(&Expected) -> bool| {
            let expected = ty.attributes.expected.iter().chain(ty.text(None)).chain(&ty.children.expected);
            expected.filter(|one| test(one)).fold(0, |bits, one| bits | one.bit)
        };
        Self {
            attributes: named(&ty.attributes.expected, "_"),
            text: ty.text(None).map(|text| text.bit),
            children: if ty.order.is_none() { named(&ty.children.expected, "") } else { 0 },
            verbatim: all(|one| matches!(one.lane, Lane::Text)),
            repeated: all(|one| one.repeated),
            nullable: all(|one| one.nullable),
            required: ty.required,
        }
    }
}

/// A plan's structs, ready for generated code to read by.
#[derive(Debug)]
pub(crate) struct Guide {
    pub walker: Walker,
    /// A step knows a field by its place, so there are no routes for code that may be from another plan.
    routes: Vec<Route>,
}

impl Guide {
    /// For any types, which are filled by the names of their fields.
    pub fn by_name(plan: &Plan) -> Self {
        Self { walker: Walker::new(plan), routes: Vec::new() }
    }

    /// For the types that were generated with `plan`.
    pub fn by_place(plan: &Plan) -> Self {
        let walker = Walker::new(plan);
        Self { routes: walker.types.iter().map(Route::new).collect(), walker }
    }
}

/// What the plan says of an element.
pub(crate) struct Declared<'p> {
    pub guide: &'p Guide,
    pub element: Element<'p>,
}

impl<'p> Declared<'p> {
    /// The fields of its struct.
    #[inline(always)]
    pub fn fields(&self) -> &'p [Field] {
        &self.ty().fields
    }

    #[inline(always)]
    fn ty(&self) -> &'p Type {
        &self.guide.walker.types[self.element.id]
    }
}

/// Where in its element the cursor is.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Tag,
    /// After the start tag. The element is not opened for text that needs no decoding.
    Text,
    Content,
    Closed,
}

/// One element, while it is read step by step.
///
/// A step is given the bit of a field that repeats or has no value yet, and the length of its name, with
/// which what is upcoming begins. It says whether it has read anything.
pub(crate) struct Steps<'s, 'a> {
    pub declared: &'s Declared<'s>,
    pub upcoming: &'a Upcoming,
    /// The upcoming attribute or child.
    sight: Lookahead<'a>,
    cursor: &'s mut Cursor<'a>,
    route: &'s Route,
    name: StartTag<'a>,
    part: Part,
    /// The fields that may come next.
    allowed: u64,
    marks: Marks,
}

impl<'s, 'a> Steps<'s, 'a> {
    /// Gives the cursor back unless the fast lane has left it inside the element's start tag.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(declared: &'s Declared<'s>, cursor: &'s mut Cursor<'a>) -> Result<Self, &'s mut Cursor<'a>> {
        let (Some(route), Some((name, sight))) = (declared.guide.routes.get(declared.element.id), cursor.entered_tag())
        else {
            return Err(cursor);
        };
        cursor.take_tag();
        let (allowed, marks) = (route.attributes, Marks::default());
        let mut steps =
            Self { declared, upcoming: NOTHING, sight, cursor, route, name, part: Part::Tag, allowed, marks };
        steps.next_in_tag(sight);
        Ok(steps)
    }

    /// How far the record has been read.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.cursor.position()
    }

    #[inline(always)]
    pub fn pool(&mut self) -> &mut StringPool {
        &mut self.cursor.pool
    }

    /// Whether the field is a string that is stored as it stands, and may come here.
    #[inline(always)]
    pub fn is_verbatim(&self, bit: u64) -> bool {
        self.route.verbatim & self.allowed & bit != 0
    }

    /// Passes such an attribute, and gives its value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn attribute(&mut self, bit: u64, len: usize) -> Option<&'a str> {
        let (plain, next) = self.cursor.quoted(self.sight, len)?;
        let text = self.accepted(plain)?;
        self.marks.set(bit);
        self.next_in_tag(next);
        Some(text)
    }

    /// Passes such a text, and gives it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text(&mut self, bit: u64) -> Option<&'a str> {
        let (plain, end) = self.cursor.text_and_end(self.position(), self.name)?;
        let text = self.accepted(plain)?;
        self.after_text(bit, end);
        Some(text)
    }

    /// Passes such a child, and gives its text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn child(&mut self, bit: u64, len: usize) -> Option<&'a str> {
        let (plain, end) = self.child_text(len)?;
        let text = self.accepted(plain)?;
        self.after_child(bit, end);
        Some(text)
    }

    /// Reads any other scalar into `sink`.
    pub fn parsed(&mut self, bit: u64, len: usize, sink: &mut impl Sink) -> bool {
        let index = bit.trailing_zeros() as usize;
        let found = match self.part {
            _ if self.allowed & bit == 0 => None,
            Part::Tag => self.cursor.quoted(self.sight, len).map(|(plain, next)| (plain, next.at())),
            Part::Text => self.cursor.text_and_end(self.position(), self.name),
            Part::Content | Part::Closed => self.child_text(len),
        };
        let Some(field) = self.declared.fields().get(index) else { return false };
        let is_stored = |&(plain, _): &_| self.accepted(plain).is_some_and(|text| put_parsed(field, sink, index, text));
        let Some((_, end)) = found.filter(is_stored) else { return false };
        match self.part {
            Part::Tag => self.after_attribute(bit, end),
            Part::Text => self.after_text(bit, end),
            Part::Content | Part::Closed => self.after_child(bit, end),
        }
        true
    }

    /// Has `sink` read a child that is a struct. After a fault, nothing is upcoming.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn nested(&mut self, bit: u64, len: usize, sink: &mut impl Sink) -> Result<bool, Fault> {
        let name = self.cursor.named(self.sight, len).filter(|name| self.allowed & bit != 0 && name.is_whole());
        let Some(name) = name else { return Ok(false) };
        self.cursor.enter_tag(name.extent());
        self.upcoming = NOTHING;
        let index = bit.trailing_zeros() as usize;
        let nullable = (self.route.nullable & bit != 0) | self.declared.element.field.nillable;
        let child = Element { nullable, ..Element::record(&self.declared.fields()[index]) };
        if sink.nested(index, &self.declared.guide.walker, self.cursor, child)? || self.route.repeated & bit != 0 {
            self.marks.set(bit);
        } else {
            self.marks.see(bit, false);
            self.allowed &= !bit;
        }
        self.next_child(self.position());
        Ok(true)
    }

    /// Whether the element is over, and plainly neither null nor short of a required field.
    #[inline(always)]
    pub fn is_complete(&self) -> bool {
        self.part == Part::Closed && self.marks.is_complete(self.route.required)
    }

    /// Has the general path do what is left to do, and says whether the element is not null.
    pub fn hand_over(&mut self, sink: &mut impl Sink) -> Result<bool, Fault> {
        let stage = match self.part {
            Part::Tag => Stage::InTag(self.marks.seen().count_ones() as usize),
            Part::Text => {
                self.cursor.open_named(self.name.extent(), false);
                Stage::Content
            }
            Part::Content => Stage::Content,
            Part::Closed => Stage::Closed,
        };
        let Declared { guide, element } = *self.declared;
        guide.walker.read_from(stage, self.name.extent(), self.marks, self.cursor, element, sink)
    }

    #[inline(always)]
    fn child_text(&self, len: usize) -> Option<(PlainValue<'a>, usize)> {
        let name = self.cursor.named(self.sight, len)?;
        self.cursor.text_and_end(name.content()?, name)
    }

    /// The value, if no rule about white space or size applies to it.
    #[inline(always)]
    fn accepted(&self, plain: PlainValue<'a>) -> Option<&'a str> {
        let text = self.cursor.text_at(plain.extent())?;
        (text.len() <= self.cursor.longest_plain && is_trimmed(text.as_bytes())).then_some(text)
    }

    #[inline(always)]
    fn after_attribute(&mut self, bit: u64, end: usize) {
        self.marks.set(bit);
        match self.cursor.lookahead(end) {
            Some(sight) => self.next_in_tag(sight),
            None => self.stop(Part::Tag, end),
        }
    }

    #[inline(always)]
    fn after_text(&mut self, bit: u64, end: usize) {
        self.marks.set(bit);
        self.stop(Part::Closed, end);
    }

    #[inline(always)]
    fn after_child(&mut self, bit: u64, end: usize) {
        self.marks.set(bit);
        self.next_child(end);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_in_tag(&mut self, sight: Lookahead<'a>) {
        match (sight.tag_end(), self.route.text) {
            (None, _) => self.look_at(sight, sight.attribute_name()),
            _ if self.lacks_default() => self.stop(Part::Tag, sight.at()),
            (Some((end, true)), None) => self.stop(Part::Closed, end),
            (Some((end, true)), Some(_)) => {
                self.cursor.open_named(self.name.extent(), true);
                self.stop(Part::Content, end);
            }
            (Some((content, false)), Some(text)) => {
                self.cursor.move_to(content);
                (self.part, self.allowed, self.upcoming) = (Part::Text, text, TEXT);
            }
            (Some((content, false)), None) => {
                self.cursor.open_named(self.name.extent(), false);
                (self.part, self.allowed) = (Part::Content, self.route.children);
                if self.cursor.takes_children() { self.next_child(content) } else { self.stop(Part::Content, content) }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn next_child(&mut self, at: usize) {
        match self.cursor.tag_from(at) {
            Some(tag) if !tag.is_end() => self.look_at(tag, self.cursor.local_name(tag)),
            Some(tag) if let Some(end) = tag.end_tag(self.name) => {
                self.cursor.close_named();
                self.stop(Part::Closed, end);
            }
            _ => self.stop(Part::Content, at),
        }
    }

    #[inline(always)]
    fn lacks_default(&self) -> bool {
        self.cursor.options().fill_defaults && self.declared.ty().lacks_default(self.cursor, self.marks.seen())
    }

    #[inline(always)]
    fn look_at(&mut self, sight: Lookahead<'a>, name: Option<&'a Upcoming>) {
        self.cursor.move_to(sight.at());
        (self.sight, self.upcoming) = (sight, name.unwrap_or(NOTHING));
    }

    /// Leaves the cursor at `at`, from where no step goes on.
    #[inline(always)]
    fn stop(&mut self, part: Part, at: usize) {
        self.cursor.move_to(at);
        (self.part, self.upcoming) = (part, NOTHING);
    }
}
