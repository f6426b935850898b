//! Arrays with no value, which all columns of a type share. Most columns of a wide table have none in most batches.

use std::cell::RefCell;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field};

thread_local! {
    /// The longest so far of each type, with whether it is nullable.
    static BLANKS: RefCell<Vec<(bool, ArrayRef)>> = const { RefCell::new(Vec::new()) };
}

/// Whether a type is one of the few that are shared: a leaf, or a list of one.
pub(crate) fn is_shared(data_type: &DataType) -> bool {
    match data_type {
        DataType::List(item) => !item.data_type().is_nested(),
        other => !other.is_nested(),
    }
}

/// A blank array for `field` of at least `len` rows. Unless there is one, `make` gives it.
pub(crate) fn shared(field: &Field, len: usize, make: impl FnOnce() -> ArrayRef) -> ArrayRef {
    let is_alike = |(nullable, blank): &(bool, ArrayRef)| {
        *nullable == field.is_nullable() && blank.data_type() == field.data_type()
    };
    let known = BLANKS.with_borrow(|blanks| blanks.iter().find(|it| is_alike(it) && it.1.len() >= len).cloned());
    known.map(|(_, blank)| blank).unwrap_or_else(|| {
        let blank = make();
        BLANKS.with_borrow_mut(|blanks| {
            blanks.retain(|it| !is_alike(it));
            blanks.push((field.is_nullable(), blank.clone()));
        });
        blank
    })
}
