//! The rules for an element's children.

use xsdgen_plan::Shape;

use super::{Element, Reading, Sink, predicted};
use crate::{
    Fault,
    leaf::{self, Site},
    xml::{Cursor, Token},
};

impl<S: Sink> Reading<'_, S> {
    #[inline(always)]
    pub(super) fn children(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
        let Self { walker, ty, nillable, .. } = *self;
        let mut lost_text = false;
        loop {
            let is_closed = cursor.options().predict
                && walker.predicted_children(ty, cursor, nillable, self.sink, &mut self.marks.near)?;
            if is_closed || !self.token(cursor, &mut lost_text)? {
                return Ok(());
            }
        }
    }

    /// Reads one child or one piece of stray text, and says whether the element goes on.
    #[inline(never)]
    fn token(&mut self, cursor: &mut Cursor<'_>, lost_text: &mut bool) -> Result<bool, Fault> {
        match cursor.child()? {
            Token::End => return Ok(false),
            Token::Start(name) => {
                let found = self.ty.child(cursor, name, self.xsi_type);
                match found.filter(|&index| self.marks.see(index) || self.fields[index].repeated) {
                    Some(index) => self.child(cursor, index)?,
                    None => self.other_child(cursor)?,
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

    #[inline(always)]
    fn child(&mut self, cursor: &mut Cursor<'_>, index: usize) -> Result<(), Fault> {
        let field = &self.fields[index];
        let nullable = field.repeated || !field.required || self.nillable;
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
        if let Some(order) = self.ty.order {
            predicted::put_order(self.ty, self.sink, &mut self.marks.near, order, child);
        }
    }
}
