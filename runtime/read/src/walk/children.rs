//! The rules for an element's children.

use xsdgen_plan::Shape;

use super::{Element, Reading, Sink, added::Added, predicted};
use crate::{
    Fault, Value,
    leaf::{self, Site},
    xml::{Cursor, Extent, Token},
};

impl<S: Sink> Reading<'_, S> {
    #[inline(always)]
    pub(super) fn children(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let Self { walker, ty, field, .. } = *self;
        let (name, mut stray, mut added) = (cursor.innermost(), String::new(), Added::default());
        loop {
            let is_closed = cursor.options().predict
                && walker.predicted_children(ty, cursor, field, self.sink, &mut self.marks.near)?;
            if is_closed || !self.token(cursor, &mut stray, &mut added)? {
                if let Some(index) = ty.child_attributes.filter(|_| !added.entries.is_empty()) {
                    self.marks.set(index);
                    if self.sink.wants(index) {
                        self.sink.put(index, Value::Map(added.entries));
                    }
                }
                return if stray.is_empty() { Ok(()) } else { self.loose_text(cursor, name, &stray) };
            }
        }
    }

    /// Reads one child or one piece of stray text, and says whether the element goes on.
    #[inline(never)]
    fn token(&mut self, cursor: &mut Cursor<'_>, stray: &mut String, added: &mut Added) -> Result<bool, Fault> {
        match cursor.child()? {
            Token::End => return Ok(false),
            Token::Start(name) => {
                let found = self.ty.child(cursor, name, self.xsi_type);
                match found.filter(|&index| self.marks.see(index) || self.fields[index].repeated) {
                    Some(index) => self.child(cursor, index, added)?,
                    None => self.other_child(cursor)?,
                }
            }
            Token::Text(text) if text.trim_ascii().is_empty() => {}
            Token::Text(text) => {
                if stray.is_empty() && self.ty.loose_text.is_none() {
                    cursor.lose("#text")?;
                }
                stray.extend([if stray.is_empty() { "" } else { " " }, text.trim_ascii()]);
            }
        }
        Ok(true)
    }

    /// Stores the text that stood between the children of the element `name`, if there is a field for it.
    #[cold]
    fn loose_text(&mut self, cursor: &Cursor<'_>, name: Extent, text: &str) -> Result<(), Fault> {
        let Some(index) = self.ty.loose_text else { return Ok(()) };
        self.marks.set(index);
        if self.sink.wants(index) {
            self.put_scalar(cursor, index, text, Site::Element(cursor.name_at(name)))
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn child(&mut self, cursor: &mut Cursor<'_>, index: usize, added: &mut Added) -> Result<(), Fault> {
        let field = &self.fields[index];
        if self.ty.child_attributes.is_some() && matches!(field.shape, Shape::Scalar(_)) {
            added.take(cursor, index, field)?;
        }
        let nullable = field.repeated || !field.required || self.field.nillable;
        let is_set = match field.shape {
            _ if !self.sink.wants(index) => self.pass_over(cursor).map(|()| field.repeated || !nullable)?,
            Shape::Struct(id) => self.sink.nested(index, self.walker, cursor, Element { id, field, nullable })?,
            Shape::Scalar(_) => self.leaf(cursor, index, nullable)?,
        };
        if is_set || field.repeated {
            self.marks.set(index);
        }
        self.put_order(index);
        Ok(())
    }

    #[inline(never)]
    fn other_child(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let Some(index) = self.special(self.ty.any) else { return cursor.lose_element() };
        if self.sink.wants(index) {
            let name = cursor.name();
            let xml = cursor.outer_xml()?;
            leaf::admit_text(cursor, &xml, Site::Element(name))?;
            self.sink.put_text(index, &xml);
        } else {
            cursor.pass_over()?;
        }
        self.marks.set(index);
        self.put_order(index);
        Ok(())
    }

    #[inline(always)]
    fn put_order(&mut self, child: usize) {
        predicted::put_order(self.ty, self.sink, &mut self.marks.near, child);
    }
}
