//! Reads a record by its plan. Every rule about values is here, once.
//!
//! Trimming, nil, defaults, required fields and content that has no place are decided by the
//! [`Walker`], which hands each value to a [`Sink`]: Arrow columns, or a dynamic [`Record`].
//!
//! It recurses once for each level. A debug build gives every inlined function stack space of its
//! own, so the large ones are inlined only without debug assertions.

mod lookup;
mod predicted;
mod sink;

use std::{borrow::Cow, sync::Arc};

use xsdgen_plan::{Field, Kind, Plan, Scalar, Shape, Source, Struct};

use self::lookup::{Expected, Seen, Type};
pub use self::sink::Sink;
use crate::{
    Fault, MixedContent, Reason, Record, TextMode, Value, scalar,
    xml::{Attribute, Cursor, Extent, Plain, QName, Token},
};

/// Arrow's offsets are 32 bits wide, and the fast lane and the other records of a chunk need room too.
pub(crate) const MAX_VALUE_BYTES: usize = 3 << 29;

/// A plan's structs, ready to read by.
#[derive(Debug)]
pub struct Walker {
    types: Vec<Type>,
}

/// An element that is about to be read as a struct.
#[derive(Clone, Copy)]
pub struct Element<'p> {
    /// The place of its struct in the plan.
    pub id: usize,
    /// Its declaration.
    pub field: &'p Field,
    /// Whether it is null when it has no value.
    pub nullable: bool,
}

impl<'p> Element<'p> {
    /// The record that `field` declares.
    pub fn record(field: &'p Field) -> Self {
        let id = if let Shape::Struct(id) = field.shape { id } else { 0 };
        Self { id, field, nullable: false }
    }
}

impl Walker {
    /// Prepares to read by `plan`.
    pub fn new(plan: &Plan) -> Self {
        Self { types: plan.structs.iter().map(|owner| Type::new(plan, owner)).collect() }
    }

    /// Reads the element that has just started, which `field` declares as a struct.
    pub fn record(&self, cursor: &mut Cursor<'_>, field: &Field) -> Result<Record, Fault> {
        self.dynamic(cursor, Element::record(field)).map(|(record, _)| record)
    }

    /// Reads an element as a [`Record`], and says whether that is not null.
    pub(crate) fn dynamic(&self, cursor: &mut Cursor<'_>, element: Element<'_>) -> Result<(Record, bool), Fault> {
        let mut record = Record::empty(self.owner(element));
        let is_set = self.read(cursor, element, &mut record)?;
        Ok((record, is_set))
    }

    pub(crate) fn owner(&self, element: Element<'_>) -> &Arc<Struct> {
        &self.types[element.id].owner
    }

    /// Reads the element that has just started into `sink`, and says whether it is not null.
    #[inline(always)]
    pub fn read<S: Sink>(&self, cursor: &mut Cursor<'_>, element: Element<'_>, sink: &mut S) -> Result<bool, Fault> {
        match cursor.take_xsi_type() {
            None => self.read_as(cursor, element, sink, None),
            Some(name) => self.read_as(cursor, element, sink, Some(QName::new(&name).local)),
        }
    }

    fn read_as<S: Sink>(
        &self,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
        sink: &mut S,
        xsi_type: Option<&str>,
    ) -> Result<bool, Fault> {
        let ty = &self.types[element.id];
        let (name, start) = (cursor.innermost(), cursor.tag_start);
        let mut reading = Reading {
            walker: self,
            ty,
            fields: &ty.owner.fields,
            xsi_type,
            nillable: element.field.nillable,
            sink,
            seen: Seen::default(),
            is_set: false,
            passed_over: false,
            required: 0,
        };
        reading.content(cursor, element.field)?;
        if !reading.is_set && element.nullable && !(reading.passed_over && self.has_value(cursor, start, element)) {
            return Ok(false);
        }
        if reading.required < ty.required && !reading.nillable {
            reading.check_required(cursor, cursor.name_at(name).local)?;
        }
        Ok(true)
    }

    /// Whether the element that began at `start` has a value in a field that was passed over. So a
    /// struct is null in the same rows, whichever of its fields are selected.
    #[inline(never)]
    fn has_value(&self, cursor: &Cursor<'_>, start: usize, element: Element<'_>) -> bool {
        cursor.revisit(start).and_then(|mut again| self.dynamic(&mut again, element)).map_or(true, |(_, is_set)| is_set)
    }
}

/// One element, while it is read.
struct Reading<'r, S> {
    walker: &'r Walker,
    ty: &'r Type,
    fields: &'r [Field],
    xsi_type: Option<&'r str>,
    /// Whether all of the fields are nullable.
    nillable: bool,
    sink: &'r mut S,
    /// The fields that have occurred, null or not.
    seen: Seen,
    /// Whether any field is known not to be null.
    is_set: bool,
    /// Whether any content went unread.
    passed_over: bool,
    /// How many required fields are not null.
    required: usize,
}

impl<S: Sink> Reading<'_, S> {
    #[inline(always)]
    fn content(&mut self, cursor: &mut Cursor<'_>, declaration: &Field) -> Result<(), Fault> {
        if let (Some(name), Some(index)) = (self.xsi_type, self.ty.xsi_type) {
            self.put_special(index, name);
        }
        if !cursor.is_in_tag() {
            self.attributes(cursor, 0)?;
        } else if let Err(read) = self.predicted_attributes(cursor) {
            cursor.reread_tag()?;
            self.attributes(cursor, read)?;
        }
        if cursor.is_nil() {
            return nil_content(cursor);
        }
        match self.ty.text(self.xsi_type) {
            Some(text) => self.own_text(cursor, text, declaration),
            None => self.children(cursor),
        }
    }

    /// Reads the rest of the element into `#text`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn own_text(&mut self, cursor: &mut Cursor<'_>, text: &Expected, declaration: &Field) -> Result<(), Fault> {
        if !self.sink.wants(text.index) {
            return self.pass_over(cursor);
        }
        let name = cursor.innermost();
        self.is_set |= match cursor.plain_text() {
            Some(plain) if self.put_plain(cursor, text, plain) => true,
            plain => self.text(cursor, name, plain, text.index, true, &declaration.default)?,
        };
        Ok(())
    }

    /// Reads the attributes of the last start tag, of which the first few are `read` already.
    #[inline(never)]
    fn attributes(&mut self, cursor: &mut Cursor<'_>, read: usize) -> Result<(), Fault> {
        let mut others = Vec::new();
        for attribute @ Attribute { name, value } in cursor.attributes().iter().skip(read) {
            let found = self.ty.attribute(cursor, *name, self.xsi_type);
            match found.filter(|&index| self.seen.insert(index)) {
                Some(index) => self.attribute(cursor, index, value).map_err(|why| cursor.fault(&at(*name), why))?,
                None => others.push(attribute.clone()),
            }
        }
        if others.is_empty() { Ok(()) } else { self.other_attributes(cursor, &others) }
    }

    #[inline(always)]
    fn attribute(&mut self, cursor: &Cursor<'_>, index: usize, value: &str) -> Result<(), Reason> {
        let field = &self.fields[index];
        if let Shape::Scalar(scalar) = &field.shape {
            let text = significant(cursor, scalar, value);
            if text.is_empty() && !(scalar.list || scalar.kind.is_text() || scalar.kind.is_binary()) {
                self.mark_null(index);
                return Ok(());
            }
            if self.sink.wants(index) {
                self.put_scalar(cursor, index, scalar, text)?;
            }
        }
        self.count(field);
        Ok(())
    }

    /// The attributes that no field is declared for.
    #[inline(never)]
    fn other_attributes(&mut self, cursor: &mut Cursor<'_>, others: &[Attribute<'_>]) -> Result<(), Fault> {
        let Some(index) = self.special(self.ty.any_attribute) else {
            return others.iter().try_for_each(|attribute| self.foreign_attribute(cursor, attribute));
        };
        self.is_set = true;
        if self.sink.wants(index) {
            let entry = |Attribute { name, value }: &Attribute<'_>| {
                let (key, value) = (cursor.expanded_attribute(*name), trim(cursor, value).to_owned());
                admit(cursor, &value)
                    .and_then(|()| admit(cursor, &key))
                    .map_err(|why| cursor.fault(&at(*name), why))?;
                Ok((key, value))
            };
            self.sink.put(index, Value::Map(others.iter().map(entry).collect::<Result<_, Fault>>()?));
        }
        Ok(())
    }

    /// An attribute in another namespace takes the field of its local name, if that is still free.
    fn foreign_attribute(&mut self, cursor: &mut Cursor<'_>, attribute: &Attribute<'_>) -> Result<(), Fault> {
        let step = at(attribute.name);
        match self.ty.namesake(cursor, attribute.name, self.xsi_type).filter(|&index| self.seen.insert(index)) {
            Some(index) => self.attribute(cursor, index, &attribute.value).map_err(|why| cursor.fault(&step, why)),
            None => cursor.lose(&step),
        }
    }

    #[inline(always)]
    fn children(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let (mut next, mut lost_text) = (0, false);
        while !(cursor.options().predict && self.predicted_children(cursor, &mut next)?)
            && self.token(cursor, &mut lost_text)?
        {}
        Ok(())
    }

    /// Reads one child or one piece of stray text, and says whether the element goes on.
    #[inline(never)]
    fn token(&mut self, cursor: &mut Cursor<'_>, lost_text: &mut bool) -> Result<bool, Fault> {
        match cursor.child()? {
            Token::End => return Ok(false),
            Token::Start(name) => {
                match self.ty.child(cursor, name, self.xsi_type).map(|index| (index, self.seen.insert(index))) {
                    Some((index, is_first)) if is_first || self.fields[index].repeated => {
                        self.child(cursor, index, is_first)?
                    }
                    _ => self.other_child(cursor)?,
                }
            }
            Token::Text(text) if *lost_text || text.trim_ascii().is_empty() => {}
            Token::Text(_) => {
                cursor.lose("#text")?;
                *lost_text = true;
            }
        }
        Ok(true)
    }

    /// Whether an occurrence of a child is null when it has no value.
    #[inline(always)]
    fn is_nullable(&self, repeated: bool, required: bool) -> bool {
        repeated || !required || self.nillable
    }

    #[inline(always)]
    fn child(&mut self, cursor: &mut Cursor<'_>, index: usize, is_first: bool) -> Result<(), Fault> {
        let field = &self.fields[index];
        let nullable = self.is_nullable(field.repeated, field.required);
        let is_set = match field.shape {
            _ if !self.sink.wants(index) => self.pass_over(cursor).map(|()| field.repeated || !nullable)?,
            Shape::Struct(id) => self.sink.nested(index, self.walker, cursor, Element { id, field, nullable })?,
            Shape::Scalar(ref scalar) => {
                if !cursor.attributes().is_empty() {
                    lose_attributes(cursor)?;
                }
                let is_set = if cursor.is_nil() {
                    nil_content(cursor).map(|()| false)?
                } else {
                    let (name, plain) = (cursor.innermost(), cursor.plain_text());
                    self.text(cursor, name, plain, index, nullable && scalar.kind != Kind::Marker, &field.default)?
                };
                if !is_set {
                    self.sink.put(index, Value::Null);
                }
                is_set
            }
        };
        if !is_set && !field.repeated {
            self.mark_null(index);
        } else if is_first {
            self.count(field);
        }
        self.put_order(index);
        Ok(())
    }

    #[inline(never)]
    fn other_child(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let Some(index) = self.special(self.ty.any) else { return cursor.lose_element() };
        if self.sink.wants(index) {
            let name = cursor.name().local;
            let xml = cursor.outer_xml()?;
            admit(cursor, &xml).map_err(|why| cursor.fault(name, why))?;
            self.sink.put_text(index, &xml);
        } else {
            cursor.pass_over()?;
        }
        self.is_set = true;
        self.put_order(index);
        Ok(())
    }

    /// Reads the element `name` as the value of the field `index`, and says whether that is not null.
    /// `plain` is its content if the cursor could pass that in one step.
    #[inline(never)]
    fn text(
        &mut self,
        cursor: &mut Cursor<'_>,
        name: Extent,
        plain: Option<Plain<'_>>,
        index: usize,
        nullable: bool,
        default: &str,
    ) -> Result<bool, Fault> {
        let Shape::Scalar(scalar) = &self.fields[index].shape else { unreachable!("a struct has no text") };
        let content = match plain {
            Some(plain) => Cow::Borrowed(plain.as_str()),
            None if scalar.kind == Kind::Markup => cursor.mixed_content()?.into(),
            None => cursor.text()?,
        };
        let stored = match significant(cursor, scalar, &content) {
            "" if !default.is_empty() => self.put_default(cursor, index, scalar, default),
            "" if nullable && !keeps_blanks(cursor, scalar) => return Ok(false),
            text => self.put_scalar(cursor, index, scalar, text),
        };
        stored.map(|()| true).map_err(|why| cursor.fault(cursor.name_at(name).local, why))
    }

    #[inline(never)]
    fn put_default(&mut self, cursor: &Cursor<'_>, index: usize, scalar: &Scalar, default: &str) -> Result<(), Reason> {
        let is_markup = scalar.kind == Kind::Markup && cursor.options().mixed_content == MixedContent::Markup;
        let default = if is_markup { quick_xml::escape::partial_escape(default) } else { default.into() };
        self.put_scalar(cursor, index, scalar, significant(cursor, scalar, &default))
    }

    #[inline(always)]
    fn put_scalar(&mut self, cursor: &Cursor<'_>, index: usize, scalar: &Scalar, text: &str) -> Result<(), Reason> {
        admit(cursor, text)?;
        if scalar.kind.is_text() && !scalar.list {
            self.sink.put_text(index, text);
        } else {
            self.sink.put(index, scalar::parse(scalar, text)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn pass_over(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        self.passed_over = true;
        cursor.pass_over()
    }

    #[inline(always)]
    fn mark_null(&mut self, index: usize) {
        if self.fields[index].required {
            self.seen.mark_null(index);
        }
    }

    #[inline(always)]
    fn put_order(&mut self, child: usize) {
        if let Some(order) = self.ty.order {
            self.put_special(order, &self.fields[child].name);
        }
    }

    fn put_special(&mut self, index: usize, text: &str) {
        self.is_set = true;
        if self.sink.wants(index) {
            self.sink.put_text(index, text);
        }
    }

    /// A wildcard's field, unless it belongs to other subtypes.
    fn special(&self, index: Option<usize>) -> Option<usize> {
        index.filter(|&index| self.fields[index].applies_to(self.xsi_type))
    }

    #[inline(always)]
    fn count(&mut self, field: &Field) {
        self.is_set = true;
        self.required += usize::from(field.required);
    }

    #[inline(never)]
    fn check_required(&self, cursor: &Cursor<'_>, element: &str) -> Result<(), Fault> {
        let is_missing =
            |&(index, field): &(usize, &Field)| field.required && self.sink.wants(index) && !self.seen.is_set(index);
        let Some((_, field)) = self.fields.iter().enumerate().find(is_missing) else { return Ok(()) };
        let marker = if field.source == Source::Attribute { "@" } else { "" };
        Err(cursor.fault(&format!("{element}/{marker}{}", field.xml.local), Reason::Missing))
    }
}

/// Whether the white space around a value of this type is part of it.
#[inline(always)]
pub(crate) fn keeps_blanks(cursor: &Cursor<'_>, scalar: &Scalar) -> bool {
    cursor.options().text == TextMode::Exact && matches!(scalar.kind, Kind::String | Kind::Markup) && !scalar.list
}

/// `text` without the white space that is no part of the value. Form feed, which `trim_ascii` also
/// removes, is not a character of XML.
#[inline(always)]
pub(crate) fn significant<'t>(cursor: &Cursor<'_>, scalar: &Scalar, text: &'t str) -> &'t str {
    if keeps_blanks(cursor, scalar) { text } else { text.trim_ascii() }
}

fn trim<'t>(cursor: &Cursor<'_>, text: &'t str) -> &'t str {
    significant(cursor, &Scalar::STRING, text)
}

/// Checks a value against the limits on its size.
#[inline(always)]
pub fn admit(cursor: &Cursor<'_>, text: &str) -> Result<(), Reason> {
    if let Some(limit) = cursor.options().max_field_bytes.filter(|&limit| text.len() > limit) {
        return Err(Reason::Limit { what: "bytes in a value (--max-field-bytes)", limit });
    }
    admit_bytes(cursor, text.len())
}

/// Checks that a record's values, with `len` more bytes, still fit into Arrow arrays.
#[inline(always)]
pub(crate) fn admit_bytes(cursor: &Cursor<'_>, len: usize) -> Result<(), Reason> {
    match cursor.add_value_bytes(len) {
        ..=MAX_VALUE_BYTES => Ok(()),
        _ => Err(Reason::Limit { what: "bytes of values in a record", limit: MAX_VALUE_BYTES }),
    }
}

/// A nil element must be empty; whatever it holds all the same is counted.
#[inline(never)]
fn nil_content(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    let name = cursor.name().local;
    match cursor.text()?.trim_ascii() {
        "" => Ok(()),
        _ => cursor.lose(&format!("{name}/#text")),
    }
}

#[inline(never)]
fn lose_attributes(cursor: &mut Cursor<'_>) -> Result<(), Fault> {
    let steps: Vec<_> = cursor.attributes().iter().map(|attribute| at(attribute.name)).collect();
    steps.iter().try_for_each(|step| cursor.lose(step))
}

/// An attribute as a step of a path.
fn at(name: QName<'_>) -> String {
    format!("@{}", name.local)
}
