//! No two modules of one parent import each other, directly or in a ring. Between crates, Cargo sees to that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::{Item, UseTree};

/// The steps from a crate's root.
type Steps = Vec<String>;
/// For each module, the name and the target of each of its imports.
type Imports = BTreeMap<Steps, Vec<(String, Steps)>>;

/// The `use` and `mod` statements at the margin of a formatted file.
fn declarations(source: &str) -> String {
    let starts = source.match_indices('\n').map(|(at, _)| at + 1).chain([0]).map(|at| &source[at..]);
    let words = starts
        .map(|rest| ["pub ", "pub(crate) ", "pub(super) "].iter().find_map(|it| rest.strip_prefix(it)).unwrap_or(rest));
    let statements = words.filter_map(|rest| rest.split_inclusive(';').next());
    statements.filter(|it| it.starts_with("use ") || (it.starts_with("mod ") && !it.contains('{'))).collect()
}

/// Adds the module in `file`, whose own modules are in `folder`, and those.
fn read(file: &Path, folder: &Path, module: &Steps, imports: &mut Imports) {
    let items = syn::parse_file(&declarations(&fs::read_to_string(file).unwrap())).unwrap().items;
    let mut own = Vec::new();
    for item in &items {
        match item {
            Item::Use(item) => flatten(&item.tree, module.clone(), &mut own),
            Item::Mod(child) if child.content.is_none() && child.ident != "tests" => {
                let folder = folder.join(child.ident.to_string());
                let file =
                    if folder.join("mod.rs").exists() { folder.join("mod.rs") } else { folder.with_extension("rs") };
                read(&file, &folder, &[&module[..], &[child.ident.to_string()]].concat(), imports);
            }
            _ => {}
        }
    }
    imports.insert(module.clone(), own);
}

/// What is imported from another crate becomes a path below the module itself, which leads nowhere.
fn flatten(tree: &UseTree, mut steps: Steps, found: &mut Vec<(String, Steps)>) {
    let mut leaf = |ident: &syn::Ident, name: &syn::Ident| {
        found.push((name.to_string(), [&steps[..], &[ident.to_string()]].concat()))
    };
    match tree {
        UseTree::Name(it) => leaf(&it.ident, &it.ident),
        UseTree::Rename(it) => leaf(&it.ident, &it.rename),
        UseTree::Glob(_) => found.push((String::new(), steps)),
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, steps.clone(), found)),
        UseTree::Path(path) => {
            match &*path.ident.to_string() {
                "crate" => steps.clear(),
                "super" => drop(steps.pop()),
                "self" => {}
                step => steps.push(step.to_owned()),
            }
            flatten(&path.tree, steps, found);
        }
    }
}

/// The module that defines what `path` names, through any re-export.
fn home(imports: &Imports, path: &[String]) -> Steps {
    let depth = (0..=path.len()).rfind(|&depth| imports.contains_key(&path[..depth])).unwrap();
    let passed_on =
        imports[&path[..depth]].iter().find(|(name, target)| Some(name) == path.get(depth) && target != path);
    passed_on.map_or(path[..depth].to_vec(), |(_, target)| home(imports, target))
}

/// The imports between siblings that are part of a ring.
fn rings(imports: &Imports) -> BTreeSet<[String; 2]> {
    let mut edges = BTreeSet::new();
    for (from, to) in
        imports.iter().flat_map(|(from, all)| all.iter().map(move |(_, path)| (from, home(imports, path))))
    {
        let parting = from.iter().zip(&to).position(|(a, b)| a != b);
        edges.extend(parting.map(|at| [from[..=at].join("::"), to[..=at].join("::")]));
    }
    loop {
        let before = edges.clone();
        edges.retain(|[from, to]| before.iter().any(|[_, it]| it == from) && before.iter().any(|[it, _]| it == to));
        if edges == before {
            return edges;
        }
    }
}

fn rings_in(folder: &Path) -> BTreeSet<[String; 2]> {
    let mut imports = Imports::new();
    read(&folder.join("lib.rs"), folder, &Steps::new(), &mut imports);
    rings(&imports)
}

#[test]
fn no_modules_form_a_ring() {
    let parts =
        fs::read_dir("runtime").unwrap().map(|entry| entry.unwrap().path().join("src")).filter(|it| it.exists());
    let crates =
        ["presets", "plan/src", "xsdgen/src", "runtime/src", "python/src"].map(Into::into).into_iter().chain(parts);
    let found = crates.flat_map(|folder| {
        rings_in(&folder).into_iter().map(move |[a, b]| format!("{}: {a} -> {b}\n", folder.display()))
    });
    let found: String = found.collect();
    assert!(found.is_empty(), "{found}");
}

#[test]
fn a_ring_is_found_through_a_re_export() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib", "mod a;\nmod b;\nmod c;\npub use a::A;"),
        ("a", "use super::b::B;"),
        ("b", "use crate::A;"),
        ("c", "use crate::A;"),
    ] {
        fs::write(folder.path().join(file).with_extension("rs"), text).unwrap();
    }
    assert_eq!(Vec::from_iter(rings_in(folder.path())), [["a", "b"], ["b", "a"]]);
}
