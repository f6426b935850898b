//! Which fields hold their struct in a `Box`.

use std::collections::HashSet;

use xsdgen_plan::{Field, Plan};

use super::struct_of;

/// The most fields that a struct may have, counting those of the structs inside it, and still be
/// held inline. Sizes multiply along a path: without a bound, a UBL invoice would overflow the stack.
const MAX_INLINE_FIELDS: usize = 200;

/// The pairs of an outer and an inner struct between which there is a `Box`.
pub(super) struct Boxing(HashSet<(usize, usize)>);

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Closed { fields: usize },
}

impl Boxing {
    /// Searches depth first, and boxes each field that leads back to a struct that is still open.
    pub(super) fn new(plan: &Plan) -> Self {
        let inner = |id: usize| plan.structs[id].fields.iter().filter_map(held_inline);
        let mut visits = vec![Visit::Unseen; plan.structs.len()];
        let mut boxed = HashSet::new();
        // A schema decides the depth, so the stack is explicit.
        let mut stack: Vec<usize> = (0..plan.structs.len()).rev().collect();
        while let Some(&id) = stack.last() {
            if let Visit::Closed { .. } = visits[id] {
                stack.pop();
                continue;
            }
            visits[id] = Visit::Open;
            if let Some(unseen) = inner(id).find(|&inner| visits[inner] == Visit::Unseen) {
                stack.push(unseen);
                continue;
            }
            let mut total = plan.structs[id].fields.len();
            for inner in inner(id) {
                match visits[inner] {
                    Visit::Closed { fields } if fields <= MAX_INLINE_FIELDS => total += fields,
                    _ => _ = boxed.insert((id, inner)),
                }
            }
            visits[id] = Visit::Closed { fields: total };
        }
        Self(boxed)
    }

    /// Whether `field` of the struct `owner` is boxed.
    pub(super) fn boxes(&self, owner: usize, field: &Field) -> bool {
        held_inline(field).is_some_and(|inner| self.0.contains(&(owner, inner)))
    }
}

/// The field's struct, unless a `Vec` already keeps it on the heap.
fn held_inline(field: &Field) -> Option<usize> {
    struct_of(field).filter(|_| !field.repeated)
}

#[cfg(test)]
mod tests {
    use xsdgen_plan::{Name, Scalar, Shape, Struct, Target};

    use super::*;

    fn child(id: usize) -> Field {
        Field::child("child", Name::local("child"), Shape::Struct(id))
    }

    fn boxed(structs: Vec<Vec<Field>>) -> HashSet<(usize, usize)> {
        let mut plan = Plan::new(Target::Tag, &[], &[]);
        plan.structs = structs.into_iter().map(|fields| Struct::new("Type", fields.leak())).collect();
        Boxing::new(&plan).0
    }

    #[test]
    fn one_box_breaks_a_cycle_and_a_list_needs_none() {
        let cycles = vec![vec![child(1), child(0).repeated()], vec![child(2)], vec![child(1), child(2)]];
        assert_eq!(boxed(cycles), HashSet::from([(2, 1), (2, 2)]));
    }

    #[test]
    fn a_struct_too_large_for_the_stack_is_boxed() {
        let leaves = |count| vec![Field::text(Scalar::STRING); count];
        let structs = vec![vec![child(1), child(2)], vec![child(2), child(2)], leaves(MAX_INLINE_FIELDS)];
        assert_eq!(boxed(structs), HashSet::from([(0, 1)]));
    }
}
