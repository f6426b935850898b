//! Identity constraints, checked as the elements go by.

use std::collections::{HashMap, HashSet, hash_map::Entry};

use xsdgen_plan::rules::{Identity, IdentityKind, Path, Rules};

use super::names::Found;
use crate::error::excerpt;

/// A value that a field has selected.
#[derive(Clone)]
pub(super) struct Selected {
    /// The same for equal values only.
    pub key: String,
    pub text: String,
}

/// What a node has to give to a field.
#[derive(Clone)]
pub(super) enum Offer {
    Value(Selected),
    Nil,
    NotSimple,
}

/// Its methods fail with a message.
#[derive(Default)]
pub(super) struct Keys<'r, 'a> {
    /// The open elements, from the outermost that declares a constraint.
    path: Vec<Found<'a>>,
    scopes: Vec<Scope<'r>>,
    /// The open elements that a selector has chosen.
    rows: Vec<Row>,
    scopes_opened: u64,
}

/// A constraint on one open element.
struct Scope<'r> {
    place: usize,
    identity: &'r Identity,
    /// The length of the path to the element.
    depth: usize,
    ordinal: u64,
    /// The keys of its rows so far.
    seen: HashSet<String>,
    /// For a keyref: its rows, and each key that it may refer to.
    references: Vec<Selected>,
    targets: HashMap<String, Target>,
}

struct Target {
    /// The ordinal of the first scope that has this key.
    first: u64,
    /// Whether two scopes have it and none around both does.
    is_disputed: bool,
}

struct Row {
    scope: usize,
    depth: usize,
    fields: Vec<Option<Offer>>,
}

/// Whether one of `paths` leads from the element at `depth` to the last of `open`, or to its `attribute`.
fn selects(paths: &[Path], open: &[Found], depth: usize, attribute: Option<Found>) -> bool {
    let below = &open[depth..];
    paths.iter().any(|path| {
        let ends_right = match (&path.attribute, attribute) {
            (Some(test), Some(name)) => name.passes(test),
            (test, name) => test.is_none() && name.is_none(),
        };
        let is_long_enough = below.len() == path.steps.len() || path.anywhere && below.len() > path.steps.len();
        ends_right
            && is_long_enough
            && below.iter().rev().zip(path.steps.iter().rev()).all(|(name, test)| name.passes(test))
    })
}

fn title(identity: &Identity) -> String {
    let kind = match identity.kind {
        IdentityKind::Unique => "unique constraint",
        IdentityKind::Key => "key",
        IdentityKind::KeyRef(_) => "keyref",
    };
    format!("the {kind} {}", identity.name)
}

impl<'r, 'a> Keys<'r, 'a> {
    /// An element starts, whose declaration has the constraints at `declared`.
    #[inline]
    pub fn enter(&mut self, name: Found<'a>, declared: &[usize], rules: &'r Rules) {
        if self.scopes.is_empty() && declared.is_empty() {
            return;
        }
        self.path.push(name);
        let depth = self.path.len();
        self.scopes_opened += 1;
        self.scopes.extend(declared.iter().map(|&place| Scope {
            place,
            identity: &rules.identities[place],
            depth,
            ordinal: self.scopes_opened,
            seen: HashSet::new(),
            references: Vec::new(),
            targets: HashMap::new(),
        }));
        for (scope, Scope { identity, depth: from, .. }) in self.scopes.iter().enumerate() {
            if selects(&identity.selector, &self.path, *from, None) {
                self.rows.push(Row { scope, depth, fields: vec![None; identity.fields.len()] });
            }
        }
    }

    /// Whether any field may select something.
    #[inline]
    pub fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Gives the innermost element, or its `attribute`, to the fields that select it.
    pub fn offer(&mut self, attribute: Option<Found>, offer: impl Fn() -> Offer) -> Result<(), String> {
        for row in &mut self.rows {
            let identity = self.scopes[row.scope].identity;
            for ((field, paths), taken) in identity.fields.iter().zip(&mut row.fields) {
                if !selects(paths, &self.path, row.depth, attribute) {
                    continue;
                }
                let fault = match (taken.replace(offer()), &taken) {
                    (Some(_), _) => "a second node; expected at most one",
                    (_, Some(Offer::NotSimple)) => "this element; expected one of a simple type",
                    _ => continue,
                };
                return Err(format!("the field {field} of {} selects {fault}", title(identity)));
            }
        }
        Ok(())
    }

    /// The innermost element ends.
    #[inline]
    pub fn leave(&mut self) -> Result<(), String> {
        if self.scopes.is_empty() { Ok(()) } else { self.close() }
    }

    fn close(&mut self) -> Result<(), String> {
        let depth = self.path.len();
        while let Some(row) = self.rows.pop_if(|row| row.depth == depth) {
            self.scopes[row.scope].add(row.fields)?;
        }
        let closing = self.scopes.partition_point(|scope| scope.depth < depth);
        for at in closing..self.scopes.len() {
            let scope = &mut self.scopes[at];
            let (kind, ordinal, keys) =
                (IdentityKind::KeyRef(scope.place), scope.ordinal, std::mem::take(&mut scope.seen));
            for keyref in self.scopes.iter_mut().filter(|scope| scope.identity.kind == kind) {
                keys.iter().for_each(|key| keyref.add_target(key.clone(), ordinal));
            }
        }
        self.path.pop();
        self.scopes.drain(closing..).try_for_each(|scope| scope.check_references())
    }
}

impl Scope<'_> {
    fn add(&mut self, fields: Vec<Option<Offer>>) -> Result<(), String> {
        let mut row = Selected { key: String::new(), text: String::new() };
        for (taken, (field, _)) in fields.into_iter().zip(&self.identity.fields) {
            match taken {
                Some(Offer::Value(Selected { key, text })) => {
                    row.text.extend([if row.key.is_empty() { "'" } else { ", '" }, &excerpt(&text), "'"]);
                    // The key of a list has several parts, or none.
                    row.key.extend([&key, "\u{1}"]);
                }
                _ if self.identity.kind != IdentityKind::Key => return Ok(()),
                _ => return Err(format!("the field {field} of {} has no value", title(self.identity))),
            }
        }
        if let IdentityKind::KeyRef(_) = self.identity.kind {
            self.references.push(row);
        } else if !self.seen.insert(row.key) {
            return Err(format!("{} occurs twice; {} expects each value once", row.text, title(self.identity)));
        }
        Ok(())
    }

    /// Scopes close from the inside out, so one that started no later than `first` is around all that have the key.
    fn add_target(&mut self, key: String, ordinal: u64) {
        match self.targets.entry(key) {
            Entry::Vacant(entry) => _ = entry.insert(Target { first: ordinal, is_disputed: false }),
            Entry::Occupied(entry) => {
                let target = entry.into_mut();
                *target = Target { first: target.first.min(ordinal), is_disputed: target.first < ordinal };
            }
        }
    }

    fn check_references(&self) -> Result<(), String> {
        let dangles = |row: &&Selected| self.targets.get(&row.key).is_none_or(|target| target.is_disputed);
        self.references.iter().find(dangles).map_or(Ok(()), |row| {
            Err(format!("{} matches no single key; {} expects it to", row.text, title(self.identity)))
        })
    }
}
