//! Puts the columns of a flat table in order, and names them.

use std::sync::Arc;

use xsdgen_plan::UniqueNames;

use super::{config::Config, tree::Tree};
use crate::infer::{Candidate, Namer};

/// A column before the columns are put in order and their names made unique.
pub(super) struct Draft {
    pub order: (usize, usize),
    pub wanted: Candidate,
    pub is_mapped: bool,
}

/// A name that the user chose is numbered last, and means what the user says, whatever it meant before.
pub(super) fn name_columns(tree: &mut Tree, drafts: &[Draft], config: &Config, mut namer: Namer<'_>) {
    tree.order = (0..drafts.len()).collect();
    tree.order.sort_by_key(|&id| drafts[id].order);
    let (mapped, generated): (Vec<usize>, Vec<usize>) = tree.order.iter().partition(|&&id| drafts[id].is_mapped);

    let mut unique = UniqueNames::default();
    let metadata: Vec<_> = config.keys.file_metadata.columns.iter().map(|it| unique.claim(it.column().0)).collect();
    let chosen: Vec<_> = mapped.iter().map(|&id| unique.claim(&drafts[id].wanted.name)).collect();
    namer.pins.forget("", &chosen);
    let wanted: Vec<_> = generated.iter().map(|&id| drafts[id].wanted.clone()).collect();
    let given = namer.name("", &wanted, &[&metadata[..], &chosen].concat());
    for (id, name) in mapped.into_iter().zip(chosen).chain(generated.into_iter().zip(given)) {
        Arc::make_mut(&mut tree.columns[id].field).set_name(name);
    }
}
