//! A place between two values of an element, and the markup that may follow there.
//!
//! It takes no more than [`predicted`](crate::walk::predicted) does, and no element that could be null.

use std::{collections::BTreeSet, mem};

use xsdgen_plan::{Field, Source};

use super::{DEEPEST, OrderItem, Target, Turn};
use crate::walk::Walker;
use crate::walk::lookup::{Expected, Lane, Type, has_default};
use crate::xml::{Cursor, Literal, Lookahead, StartTag, ValueEnd};

/// All that decides what the markup after a value means.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Place {
    /// The structs that are open, from the outermost.
    open: Vec<Open>,
    part: Part,
    /// The namespace prefix that every tag of the element has.
    prefix: Box<str>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Open {
    id: usize,
    /// Its field's place in its parent.
    index: u16,
    name: Literal,
    /// The places of the fields that have occurred, as far as that still matters. The fewer they are, the more
    /// elements share their places, whichever optional fields they have had.
    found: BTreeSet<usize>,
    has_value: bool,
    has_children: bool,
}

/// Where that is in the innermost struct.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
enum Part {
    #[default]
    Content,
    Tag,
    /// After the value of an attribute that is in this quote.
    Quoted(u8),
    /// After its own text.
    Text,
    /// After the text of a child with this name.
    Scalar(Literal),
}

/// What a piece of markup leads to.
enum Next<'w> {
    /// More markup, at this place.
    Markup(usize),
    Value(usize, &'w Expected, Option<u8>),
}

impl Open {
    /// Notes an occurrence of a field of `ty`, unless that is one too many or would come back before an earlier one.
    fn see(&mut self, ty: &Type, field: &Expected) -> Option<()> {
        let is_child = field.field.source == Source::Child;
        if is_child && ty.order.is_none() {
            let is_later = |&index: &usize| ty.fields[index].source == Source::Child && index > field.index;
            (!self.found.iter().any(is_later)).then_some(())?;
            self.found.retain(|&index| index == field.index || ty.fields[index].required);
        }
        (self.has_value, self.has_children) = (true, self.has_children || is_child);
        (self.found.insert(field.index) || field.repeated).then_some(())
    }

    /// Whether each field of `ty` that passes `test` has occurred.
    fn has_all(&self, ty: &Type, test: impl Fn(&Field) -> bool) -> bool {
        ty.fields.iter().enumerate().all(|(index, field)| !test(field) || self.found.contains(&index))
    }
}

impl Place {
    /// Moves over the markup at `at` and the value after it. Gives where the markup ends, and the target of that
    /// value. There is none after the end of `top`.
    pub fn advance(
        &mut self,
        walker: &Walker,
        cursor: &Cursor<'_>,
        top: &Expected,
        mut at: usize,
    ) -> Option<(usize, Option<Target>)> {
        if self.open.is_empty() {
            self.prefix = cursor.expected_prefix().into();
            at = self.enter(top, cursor, cursor.lookahead(at)?)?;
        }
        // So many of the open structs go on from before. None ends in the markup in which it begins.
        let (mut old, mut order) = (self.open.len(), Vec::new());
        while !self.open.is_empty() {
            old = old.min(self.open.len());
            match self.pass(walker, cursor, cursor.lookahead(at)?, &mut order)? {
                Next::Markup(next) => at = next,
                Next::Value(start, expected, quote) => {
                    let open = self.open.last_mut()?;
                    open.see(&walker.types[open.id], expected)?;
                    let turn = |(level, open): (_, &Open)| Turn { index: open.index, is_new: level >= old };
                    let path = self.open.iter().enumerate().skip(1).map(turn).collect();
                    // A cursor is at 0 only while a track reads the record itself.
                    let is_of_record = quote.is_some() && self.open.len() == 1 && cursor.position() == 0;
                    let rescued_as =
                        is_of_record.then(|| format!("{}/@{}", top.field.xml.local, expected.field.xml.local).into());
                    let (closer, expected) = (ValueEnd::new(quote), expected.clone());
                    return Some((start, Some(Target { closer, path, expected, order: order.into(), rescued_as })));
                }
            }
        }
        Some((at, None))
    }

    /// Moves over the name of an attribute or of a child, the end of a start tag, or an end tag.
    fn pass<'w>(
        &mut self,
        walker: &'w Walker,
        cursor: &Cursor<'_>,
        sight: Lookahead<'_>,
        order: &mut Vec<OrderItem>,
    ) -> Option<Next<'w>> {
        let open = self.open.last_mut()?;
        let ty = &walker.types[open.id];
        let end = match (mem::take(&mut self.part), sight.tag_end(), &ty.own_text) {
            (Part::Tag, None, _) => {
                let name = sight.attribute_name()?;
                let attribute = ty.attributes.search(|it| it.starts(name))?;
                let (quote, start) = sight.opening_quote(attribute.name.len() - 1)?;
                self.part = Part::Quoted(quote);
                return Some(Next::Value(start, attribute, Some(quote)));
            }
            (Part::Tag, Some(_), _) if cursor.options().fill_defaults && !open.has_all(ty, has_default) => return None,
            (Part::Tag, Some((content, false)), text) => {
                open.found.retain(|&index| ty.fields[index].required);
                let Some(text) = text else { return Some(Next::Markup(content)) };
                self.part = Part::Text;
                return Some(Next::Value(content, text, None));
            }
            (Part::Tag, Some((end, true)), text) => text.is_none().then_some(end)?,
            (Part::Quoted(quote), ..) => {
                self.part = Part::Tag;
                return sight.past(quote).map(Next::Markup);
            }
            (Part::Text, ..) => cursor.end_tag_of(sight, &open.name)?,
            (Part::Scalar(name), ..) => return cursor.end_tag_of(sight, &name).map(Next::Markup),
            (Part::Content, ..) => match cursor.tag_from(sight.at())? {
                tag if !tag.is_end() => return self.child(ty, cursor, tag, order),
                // White space in an element without children is its text.
                tag if tag.at() != sight.at() && !open.has_children => return None,
                tag => cursor.end_tag_of(tag, &open.name)?,
            },
        };
        let is_complete = open.has_value && open.has_all(ty, |field| field.required);
        self.open.pop().filter(|_| is_complete).map(|_| Next::Markup(end))
    }

    fn child<'w>(
        &mut self,
        parent: &'w Type,
        cursor: &Cursor<'_>,
        tag: Lookahead<'_>,
        order: &mut Vec<OrderItem>,
    ) -> Option<Next<'w>> {
        let local = cursor.local_name(tag)?;
        let child = parent.children.search(|name| name.names(local));
        let child = child.filter(|child| child.namespace == cursor.prefix_namespace)?;
        if let Some(index) = parent.order {
            let path = self.open.iter().skip(1).map(|open| Turn { index: open.index, is_new: false }).collect();
            order.push(OrderItem { path, index, child: child.field.name.clone() });
        }
        if matches!(child.lane, Lane::Struct(_)) {
            self.open.last_mut()?.see(parent, child)?;
            return self.enter(child, cursor, tag).map(Next::Markup);
        }
        self.part = Part::Scalar(child.name.clone());
        Some(Next::Value(cursor.named(tag, child.name.len())?.content()?, child, None))
    }

    /// Opens the struct that starts with `tag`, and gives the end of its name.
    fn enter(&mut self, field: &Expected, cursor: &Cursor<'_>, tag: Lookahead<'_>) -> Option<usize> {
        let (Lane::Struct(id), true) = (field.lane, self.open.len() < DEEPEST) else { return None };
        let (index, name) = (field.index.try_into().ok()?, field.name.clone());
        self.open.push(Open { id, index, name, found: BTreeSet::new(), has_value: false, has_children: false });
        self.part = Part::Tag;
        cursor.named(tag, field.name.len()).map(StartTag::end)
    }
}
