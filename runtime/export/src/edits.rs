//! What the rescued pieces of a record change in the elements that its row gives back.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use xsdgen_read::rescue::{StoredAttribute, StoredChild, StoredText, TEXT_STEP, split_step, written_text};
use xsdgen_read::xml::{QName, undeclared_prefix};
use xsdgen_read::{RescueReason, Rescued};

/// The pieces of a record that are still to be applied, in the order in which they were rescued.
pub(crate) struct Pieces<'p>(pub &'p [Rescued]);

/// What is changed in one element, apart from its children.
#[derive(Default)]
pub(crate) struct Edits<'p> {
    pub namespace: Option<&'p str>,
    /// The namespace and the name of each attribute that is set or, if its piece has no value, taken away.
    attributes: Vec<(&'p str, &'p str, &'p Rescued)>,
    order: Option<&'p str>,
    /// Each text that is replaced, by the position of the child after it.
    pub texts: HashMap<usize, &'p Rescued>,
}

impl<'p> Pieces<'p> {
    /// What follows `path` in the path of the next piece, if that is of the element at `path` or of one within it.
    pub fn next_within(&self, path: &str) -> Option<&'p str> {
        match self.0.first()?.path.strip_prefix(path)? {
            "" => Some(""),
            below => below.strip_prefix('/'),
        }
    }

    /// Takes the pieces that change the element at `path` itself.
    pub fn take_edits(&mut self, path: &str) -> Edits<'p> {
        let mut edits = Edits::default();
        while let (Some(step), [piece, later @ ..]) = (self.next_within(path), self.0) {
            let value = piece.value.as_deref();
            match (step, piece.reason, step.strip_prefix('@')) {
                ("", RescueReason::Namespace, _) => edits.namespace = value,
                ("", RescueReason::Order, _) => edits.order = value,
                ("" | TEXT_STEP, ..) => {
                    edits.texts.insert(piece.position.unwrap_or(1) as usize, piece);
                }
                (_, _, Some(name)) => edits.attributes.push(match piece.namespace.as_deref() {
                    Some(namespace) => (namespace, QName::new(name).local, piece),
                    None => ("", name, piece),
                }),
                _ => break,
            }
            self.0 = later;
        }
        edits
    }

    /// Takes the child of the element at `path` that has this `position`, if no row has it. Gives its name and its XML.
    pub fn take_child(&mut self, path: &str, position: usize) -> Option<(&'p str, &'p str)> {
        let step = self.next_within(path).filter(|step| !step.contains('/'))?;
        let piece = self.0.first().filter(|piece| piece.position == Some(position as u64))?;
        self.0 = &self.0[1..];
        Some((split_step(step).0, piece.value.as_deref().unwrap_or_default()))
    }
}

impl<'p> Edits<'p> {
    /// The attributes that the element really has.
    pub fn attributes<'a>(&self, stored: &'a [StoredAttribute<'a>]) -> Cow<'a, [StoredAttribute<'a>]>
    where
        'p: 'a,
    {
        if self.attributes.is_empty() {
            return stored.into();
        }
        // A piece names an attribute whose prefix nobody declared by that prefix.
        let key = |it: &'a StoredAttribute<'a>| match undeclared_prefix(&it.namespace) {
            Some(prefix) => ("", Cow::from(format!("{prefix}:{}", it.name))),
            None => (&*it.namespace, Cow::from(&*it.name)),
        };
        let texts: HashMap<_, _> = stored.iter().map(|it| (key(it), &*it.value.text)).collect();
        let edited: HashSet<_> = self.attributes.iter().map(|&(namespace, name, _)| (namespace, name.into())).collect();
        let kept = stored.iter().enumerate().filter(|(_, it)| !edited.contains(&key(it)));
        // In inner markup the order shows, so an attribute that gets its namespace back stays where it was.
        let places: HashMap<_, _> = stored.iter().enumerate().map(|(place, it)| (&*it.name, place)).collect();
        let set = self.attributes.iter().filter_map(|&(namespace, name, piece)| {
            let place = places.get(name).copied().unwrap_or(usize::MAX);
            let own = texts.get(&(namespace, name.into())).copied().unwrap_or_default();
            let value = StoredText::untyped(written_text(piece, own)?);
            Some((place, StoredAttribute { namespace: namespace.into(), name: name.into(), value }))
        });
        let mut all: Vec<_> = kept.map(|(place, it)| (place, it.clone())).chain(set).collect();
        all.sort_by_key(|&(place, _)| place);
        all.into_iter().map(|(_, attribute)| attribute).collect()
    }

    /// Those of the `stored` children that the element really has, in their real order. It is `None` if the rescued
    /// order names one that is not there.
    pub fn children<'c, 'r>(&self, stored: &'c [StoredChild<'r>]) -> Option<Vec<&'c StoredChild<'r>>> {
        let Some(order) = self.order else { return Some(stored.iter().collect()) };
        let mut by_name: HashMap<&str, (usize, Vec<_>)> = HashMap::default();
        stored.iter().for_each(|child| by_name.entry(&child.local).or_default().1.push(child));
        let child = |step| {
            let (local, number) = split_step(step);
            let (last, namesakes) = by_name.get_mut(local)?;
            *last = number.unwrap_or(*last + 1);
            namesakes.get(last.checked_sub(1)?).copied()
        };
        order.split_ascii_whitespace().map(child).collect()
    }
}
