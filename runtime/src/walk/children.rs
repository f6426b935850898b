//! The rules for an element's children.

use xsdgen_plan::{Kind, Shape};

use super::{Element, Reading, Sink, admit, attributes::lose_attributes, text::nil_content};
use crate::{
    Fault, Value,
    xml::{Cursor, Token},
};

impl<S: Sink> Reading<'_, S> {
    #[inline(always)]
    pub(super) fn children(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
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
    pub(super) fn is_nullable(&self, repeated: bool, required: bool) -> bool {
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

    #[inline(always)]
    pub(super) fn put_order(&mut self, child: usize) {
        if let Some(order) = self.ty.order {
            self.put_special(order, &self.fields[child].name);
        }
    }
}
