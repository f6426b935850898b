//! Where the walker puts the values of one element.

use super::{Element, Walker, lookup::Expected};
use crate::xml::{Cursor, ShortValue};
use crate::{Decimal, Fault, Record, Value};

/// An element that the fast lane is about to read.
pub struct Child<'c, 'a> {
    pub(super) walker: &'c Walker,
    pub(super) cursor: &'c mut Cursor<'a>,
    pub(super) expected: &'c Expected,
    /// Where its start tag begins.
    pub(super) at: usize,
}

/// The fields of one struct, by their place in the plan. A put to a repeated field adds an item.
pub trait Sink {
    /// Whether the field is to be read at all.
    fn wants(&self, index: usize) -> bool;

    /// Stores a value.
    fn put(&mut self, index: usize, value: Value);

    /// Stores a string.
    fn put_text(&mut self, index: usize, text: &str);

    /// Stores a short string, and says whether it has. If not, a string that is wanted is offered again.
    #[inline(always)]
    fn put_short(&mut self, index: usize, text: ShortValue<'_>) -> bool {
        self.wants(index).then(|| self.put_text(index, text.as_str())).is_some()
    }

    /// Stores an integer, or a list of that one, if the sink can do so with no [`Value`] in between.
    #[inline(always)]
    fn put_integer(&mut self, _index: usize, _value: i128) -> bool {
        false
    }

    /// Stores a decimal, which has the scale of its field.
    #[inline(always)]
    fn put_decimal(&mut self, index: usize, value: Decimal) {
        self.put(index, Value::Decimal(value));
    }

    /// Begins a struct and gives the sink for its fields, if that is all that [`nested`](Self::nested) would do first.
    #[inline(always)]
    fn enter(&mut self, _index: usize) -> Option<impl Sink> {
        None::<Record>
    }

    /// Reads all of the struct that was entered to give this sink, if the sink keeps a track for that, or else nothing.
    #[doc(hidden)]
    #[inline(always)]
    fn by_track(&mut self, _child: Child<'_, '_>) -> bool {
        false
    }

    /// Makes the struct that was last entered null.
    fn take_back(&mut self, _index: usize) {}

    /// Has `walker` read a struct. It stores that, null or not, and says whether it is not null.
    fn nested(
        &mut self,
        index: usize,
        walker: &Walker,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
    ) -> Result<bool, Fault>;
}

impl Sink for Record {
    fn wants(&self, _: usize) -> bool {
        true
    }

    #[inline]
    fn put(&mut self, index: usize, value: Value) {
        match (&mut self.values[index], self.owner.fields[index].repeated) {
            (Value::List(items), true) => items.push(value),
            (place, true) => *place = Value::List(vec![value]),
            (place, false) => *place = value,
        }
    }

    #[inline]
    fn put_text(&mut self, index: usize, text: &str) {
        self.put(index, Value::String(text.to_owned()));
    }

    fn nested(
        &mut self,
        index: usize,
        walker: &Walker,
        cursor: &mut Cursor<'_>,
        element: Element<'_>,
    ) -> Result<bool, Fault> {
        let (record, is_set) = walker.dynamic(cursor, element)?;
        self.put(index, if is_set { Value::Record(record) } else { Value::Null });
        Ok(is_set)
    }
}
