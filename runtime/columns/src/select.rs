//! `--select`: the part of a layout that some paths name.

use xsdgen_plan::{Column, Content, Naming};

/// Whether `path` names a field among or below `columns`.
pub(crate) fn resolves(columns: &[Column<'_>], path: &str) -> bool {
    columns.iter().any(|column| match (below(columns, column, path), &column.content) {
        (Some(""), _) => true,
        (Some(rest), Content::Struct(inner)) => resolves(inner, rest),
        _ => false,
    })
}

/// Drops the columns that are on none of `paths` and below none.
pub(crate) fn prune(columns: &mut Vec<Column<'_>>, paths: &[&str]) {
    let rests: Vec<Vec<_>> =
        columns.iter().map(|column| paths.iter().filter_map(|path| below(columns, column, path)).collect()).collect();
    let mut rests = rests.into_iter();
    columns.retain_mut(|column| match (rests.next().unwrap_or_default(), &mut column.content) {
        (rests, _) if rests.contains(&"") => true,
        (rests, Content::Struct(inner)) if !rests.is_empty() => {
            prune(inner, &rests);
            !inner.is_empty()
        }
        _ => false,
    });
}

/// What is left of `path` after the name of `column`, if it starts with that. A name may itself hold
/// dots, and may be spelt as in a written file where no sibling is really called so.
fn below<'p>(siblings: &[Column<'_>], column: &Column<'_>, path: &'p str) -> Option<&'p str> {
    let after = |name: &str| match path.strip_prefix(name)? {
        "" => Some(""),
        rest => rest.strip_prefix('.').filter(|rest| !rest.is_empty()),
    };
    after(&column.field.name).or_else(|| {
        let written = [Naming::Snake, Naming::Portable].map(|naming| naming.outer(&column.field.name));
        let rest = written.iter().find_map(|name| after(name))?;
        siblings.iter().all(|sibling| after(&sibling.field.name).is_none()).then_some(rest)
    })
}

/// The path of every field.
pub(crate) fn paths(columns: &[Column<'_>]) -> Vec<String> {
    let with_inner = |column: &Column<'_>| {
        let inner = if let Content::Struct(inner) = &column.content { paths(inner) } else { Vec::new() };
        let name = &column.field.name;
        [name.to_string()].into_iter().chain(inner.iter().map(|path| format!("{name}.{path}"))).collect::<Vec<_>>()
    };
    columns.iter().flat_map(with_inner).collect()
}
