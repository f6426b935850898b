//! `xs:all`: children that come in any order.

use std::ops::RangeBounds;

use super::{FromXml, Next, Reader, Result, Stop};
use crate::{
    order::Order,
    term::{Term, limits},
};

/// Gathers one term of an `xs:all`.
pub struct Slot<T> {
    term: Term,
    limits: (u64, u64),
    items: Vec<T>,
}

impl<T> Slot<T> {
    /// A slot for `term`, which is there as often as `occurs` says.
    pub fn new(term: impl Into<Term>, occurs: impl RangeBounds<u64>) -> Self {
        Self { term: term.into(), limits: limits(occurs), items: Vec::new() }
    }

    /// What a required term gave.
    pub fn one(self) -> Result<T> {
        self.optional().ok_or(Stop(None))
    }

    /// What an optional term gave.
    pub fn optional(mut self) -> Option<T> {
        self.items.pop()
    }

    /// What a repeated term gave.
    pub fn many(self) -> Vec<T> {
        self.items
    }
}

/// A [`Slot`] of any type.
pub trait Fill {
    /// Takes the next child if it belongs here and there is room for it.
    fn fill(&mut self, reader: &mut Reader<'_>) -> Result<bool>;
    /// Whether it has as many as it must.
    fn is_satisfied(&self) -> bool;
}

impl<T: FromXml> Fill for Slot<T> {
    fn fill(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        let before = self.items.len();
        if (before as u64) < self.limits.1 {
            self.items.extend(reader.optional(self.term)?);
        }
        Ok(self.items.len() > before)
    }

    fn is_satisfied(&self) -> bool {
        self.items.len() as u64 >= self.limits.0
    }
}

impl Reader<'_> {
    /// Fills `slots` from the children, for as long as one of them takes the next.
    pub fn all(&mut self, slots: &mut [&mut dyn Fill]) -> Result<Order> {
        let mut order = Vec::new();
        while let Next::Start(name) = self.peek()? {
            let name = self.expand(name);
            if !self.fill_one(slots)? {
                break;
            }
            order.push(name);
        }
        let Some(lacking) = slots.iter_mut().find(|slot| !slot.is_satisfied()) else { return Ok(Order(order)) };
        if matches!(self.next, Next::End) {
            // Of all that could stand here, the message should name what must.
            self.tried.clear();
            lacking.fill(self)?;
        }
        Err(Stop((!order.is_empty()).then(|| self.unexpected(false))))
    }

    fn fill_one(&mut self, slots: &mut [&mut dyn Fill]) -> Result<bool> {
        for slot in slots {
            if slot.fill(self)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
