//! Reads an element by the markup that others of its kind have had.
//!
//! Between two values stands markup such as `"/></a><b c="`, and a file has few kinds of that. So what the fast lane
//! would do there is worked out once, as a step. Taking the step again is one comparison, however many tags it has.

mod decoded;
mod place;
mod record;

use std::{cmp::Reverse, hint::cold_path};

use foldhash::HashMap;
use xsdgen_plan::Text;

pub use self::record::RecordTrack;
use self::{decoded::put_decoded, place::Place};
use super::lookup::Expected;
use super::store::put;
use super::{Child, Sink, Walker};
use crate::Rescued;
use crate::xml::{Cursor, KnownMarkup, ValueEnd};

/// The most levels of structs in an element, since the way to each value starts at its top.
const DEEPEST: usize = 8;
/// The most steps that are tried in one place, and the most steps of a track.
const MOST_TRIED: usize = 32;
const MOST_STEPS: usize = 4096;
/// The numbers of the places before and after the element.
const START: usize = 0;
const END: usize = usize::MAX;

/// An element with a surprise is read twice, so a track then rests. Each surprise doubles the next rest, up to
/// [`LONGEST_REST`] elements, and so many elements without one halve it.
const FORGIVEN_AFTER: u32 = 12;
const LONGEST_REST: u32 = 128;
/// After so many elements, the steps of each place are put in the order of their use.
const SORTED_AFTER: u32 = 512;

/// The steps that the occurrences of one field have taken.
#[derive(Debug)]
pub struct Track {
    places: Vec<Place>,
    numbers: HashMap<Place, usize>,
    step_count: usize,
    /// For each place, the steps from it.
    steps: Vec<Vec<Step>>,
    /// The elements that it has read, and that it is still to leave alone.
    read: u32,
    rest: u32,
    /// What the surprises have added up to, in elements.
    doubt: u32,
    spare: Spare,
}

/// What a track keeps beside the values that it stores.
#[derive(Debug, Default)]
struct Spare {
    /// Room for a value while it is decoded.
    text: String,
    /// The record's own attributes that were trimmed.
    trimmed: Vec<Rescued>,
}

#[derive(Debug)]
struct Step {
    markup: KnownMarkup,
    /// `None` at the element's end.
    value: Option<Target>,
    /// The place after that value.
    next: usize,
    uses: u64,
}

/// Where a value ends, and where it goes.
#[derive(Debug)]
struct Target {
    closer: ValueEnd,
    path: Box<[Turn]>,
    expected: Expected,
    /// For an attribute of the record itself: its path in `_rescued`. That of any other value has positions, which a
    /// track does not count.
    rescued_as: Option<Box<str>>,
    /// What the markup before the value adds to `#order` lists.
    order: Box<[OrderItem]>,
}

/// A child that has begun in a struct with `#order`.
#[derive(Debug)]
struct OrderItem {
    /// The way to that struct, once the value is stored.
    path: Box<[Turn]>,
    /// The place of `#order` among its fields.
    index: usize,
    child: Text,
}

/// From a struct into one of its fields, which is a struct or a list of them.
#[derive(Debug, Clone, Copy)]
pub struct Turn {
    /// The field's place in the plan.
    pub index: u16,
    /// Whether an occurrence of it begins. If not, the last one goes on.
    pub is_new: bool,
}

/// A sink that can go back into the structs that it has begun.
pub trait Tree {
    /// The sink for the fields of the struct at the end of `path`.
    fn inner(&mut self, path: &[Turn]) -> Option<impl Sink>;

    /// Takes back all that it has been given.
    fn clear(&mut self);
}

impl Default for Track {
    fn default() -> Self {
        let (places, steps) = (vec![Place::default()], vec![Vec::new()]);
        Self {
            places,
            numbers: HashMap::default(),
            step_count: 0,
            steps,
            read: 0,
            rest: 0,
            doubt: 0,
            spare: Spare::default(),
        }
    }
}

impl Track {
    /// Reads all of `child` into `tree` or else nothing, and says which. If it has, the child is not null.
    #[inline(always)]
    pub fn read(&mut self, child: Child<'_, '_>, tree: &mut impl Tree) -> bool {
        if self.rest > 0 {
            self.rest -= 1;
            return false;
        }
        let Child { walker, cursor, expected, at } = child;
        let Some(end) = self.follow(walker, cursor, expected, at, tree) else {
            cold_path();
            self.rest = (1 << (self.doubt / FORGIVEN_AFTER)) / 2;
            self.doubt = (self.doubt + FORGIVEN_AFTER).min(FORGIVEN_AFTER * (LONGEST_REST.ilog2() + 1));
            tree.clear();
            return false;
        };
        (self.read, self.doubt) = (self.read.wrapping_add(1), self.doubt.saturating_sub(1));
        if self.read.is_multiple_of(SORTED_AFTER) {
            self.sort();
        }
        cursor.move_to(end);
        true
    }

    #[cold]
    fn sort(&mut self) {
        self.steps.iter_mut().for_each(|steps| steps.sort_by_key(|step| Reverse(step.uses)));
        self.steps.iter_mut().flatten().for_each(|step| step.uses /= 2);
    }

    /// Gives the end of the element that starts at `at`.
    #[inline(always)]
    fn follow(
        &mut self,
        walker: &Walker,
        cursor: &Cursor<'_>,
        top: &Expected,
        at: usize,
        tree: &mut impl Tree,
    ) -> Option<usize> {
        // The deepest struct may have a child with a tag in its text.
        cursor.has_room_for(DEEPEST + 2).then_some(())?;
        let (mut place, mut at) = take_steps(&mut self.steps, &mut self.spare, cursor, START, at, tree)?;
        while place != END {
            cold_path();
            self.learn(walker, cursor, top, place, at)?;
            (place, at) = take_steps(&mut self.steps, &mut self.spare, cursor, place, at, tree)?;
        }
        cursor.may_end_element_at(at).then_some(at)
    }

    /// Adds the step that the markup at `at` is, from `place`.
    #[inline(never)]
    fn learn(&mut self, walker: &Walker, cursor: &Cursor<'_>, top: &Expected, place: usize, at: usize) -> Option<()> {
        (self.steps[place].len() < MOST_TRIED && self.step_count < MOST_STEPS).then_some(())?;
        let mut after = self.places[place].clone();
        let (end, value) = after.advance(walker, cursor, top, at)?;
        let markup = cursor.markup(at..end)?;
        let next = *self.numbers.entry(after).or_insert_with_key(|after| {
            self.places.push(after.clone());
            self.steps.push(Vec::new());
            self.places.len() - 1
        });
        self.step_count += 1;
        self.steps[place].push(Step { markup, value, next, uses: 0 });
        Some(())
    }
}

/// Goes on from `place`, which is at `at`, to the element's end or to markup for which there is no step.
#[inline(never)]
fn take_steps(
    steps: &mut [Vec<Step>],
    spare: &mut Spare,
    cursor: &Cursor<'_>,
    mut place: usize,
    at: usize,
    tree: &mut impl Tree,
) -> Option<(usize, usize)> {
    let mut sight = cursor.lookahead(at)?;
    loop {
        let Some(step) = steps.get_mut(place)?.iter_mut().find(|step| cursor.has(&step.markup, sight)) else {
            return Some((place, sight.at()));
        };
        step.uses += 1;
        let start = sight.at() + step.markup.len();
        let Some(target @ Target { closer, path, expected, order, .. }) = &step.value else {
            return Some((END, start));
        };
        let (plain, mut sink) = (cursor.plain(start, closer)?, tree.inner(path)?);
        (place, sight) = (step.next, cursor.lookahead(plain.extent().end())?);
        if sight.continues_value() || !put(cursor, &mut sink, expected, plain) {
            cold_path();
            sight = cursor.lookahead(put_decoded(cursor, &mut sink, target, start, spare)?)?;
        }
        drop(sink);
        if !order.is_empty() {
            put_order(order, tree)?;
        }
    }
}

#[inline(never)]
fn put_order(items: &[OrderItem], tree: &mut impl Tree) -> Option<()> {
    items.iter().try_for_each(|OrderItem { path, index, child }| {
        let mut sink = tree.inner(path)?;
        if sink.wants(*index) {
            sink.put_text(*index, child);
        }
        Some(())
    })
}
