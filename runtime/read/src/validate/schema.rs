//! The rules, ready to look things up in. A type is prepared when a record first has it.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use xsdgen_plan::rules::{ANY_TYPE, Block, Body, Complex, Rules, Term, Wildcard};

use super::{
    automaton::{Automaton, Run, State, Stuck},
    names::{FOREIGN, Found, Names},
    simple::Simples,
    tree::Tree,
};
use crate::ReadOptions;

/// With more wildcards than this in a content model, its steps are not remembered.
const MAX_REMEMBERED_WILDCARDS: usize = 6;

#[derive(Debug)]
pub(super) struct Schema {
    pub rules: Arc<Rules>,
    pub simples: Simples,
    namespaces: HashMap<String, usize>,
    // The global components.
    pub elements: Names,
    pub attributes: Names,
    pub types: Names,
    prepared: Box<[OnceLock<Box<Prepared>>]>,
}

/// What it takes to check elements of one complex type.
#[derive(Debug)]
pub(super) struct Prepared {
    pub attributes: Names,
    pub required: usize,
    /// The names that the content model declares, numbered from 0.
    pub children: Names,
    /// The declarations of each of those names.
    pub declarations: Vec<Vec<usize>>,
    /// Those of its distinct wildcards.
    wildcards: Vec<usize>,
    /// `None` if there is no particle.
    pub automaton: Option<Automaton>,
}

impl Schema {
    pub fn new(rules: Rules) -> Self {
        let rules = Arc::new(rules);
        let globals = rules.elements.iter().enumerate().filter(|(_, element)| element.is_global);
        Self {
            simples: Simples::new(Arc::clone(&rules)),
            namespaces: rules.namespaces.iter().cloned().zip(0..).collect(),
            elements: globals.map(|(place, element)| (place, &element.name)).collect(),
            attributes: rules.attributes.iter().map(|attribute| &attribute.name).enumerate().collect(),
            types: rules.types.iter().enumerate().filter_map(|(place, it)| Some((place, it.name.as_ref()?))).collect(),
            prepared: rules.types.iter().map(|_| OnceLock::new()).collect(),
            rules,
        }
    }

    /// The place of a document's namespace, which may be spelt as publishers' releases vary it.
    pub fn namespace(&self, uri: &str) -> usize {
        self.namespaces.get(uri).copied().unwrap_or_else(|| {
            let found = xsdgen_plan::Name { namespace: uri.to_owned().into(), ..Default::default() };
            self.rules.namespaces.iter().position(|known| !known.is_empty() && found.accepts(known)).unwrap_or(FOREIGN)
        })
    }

    pub fn found<'a>(&self, local: &'a str, uri: &str, is_loose: bool) -> Found<'a> {
        Found { namespace: self.namespace(uri), local, is_loose }
    }

    /// Whether namespaces are ignored.
    pub fn is_loose(&self, options: &ReadOptions) -> bool {
        self.rules.local_names_only || options.ignore_namespaces
    }

    /// `complex` is the type at `place`.
    #[inline]
    pub fn prepared(&self, place: usize, complex: &Complex) -> &Prepared {
        self.prepared[place].get_or_init(|| Prepared::new(&self.rules, complex).into())
    }

    /// Whether a wildcard allows a name. `globals` are the declarations of its kind.
    pub fn allows(wildcard: &Wildcard, name: Found, globals: &Names, is_sibling: bool) -> bool {
        (name.is_loose || wildcard.namespaces.contains(&name.namespace) == wildcard.only)
            && !wildcard.not_names.iter().any(|barred| name.is(barred))
            && !(wildcard.not_defined && globals.get(name).is_some())
            && !(wildcard.not_siblings && is_sibling)
    }

    /// Takes a child through the content model of `prepared`, which is `automaton`.
    #[inline]
    pub fn step<'s>(
        &self,
        prepared: &Prepared,
        automaton: &'s Automaton,
        from: &State,
        child: Found,
    ) -> Result<Run<'s>, Stuck> {
        let declared = prepared.children.get(child);
        let allows =
            |place: usize| Self::allows(&self.rules.wildcards[place], child, &self.elements, declared.is_some());
        // The name's number, whether it is loose, and a bit for each wildcard say all about what it matches.
        let number = declared.map_or(0, |number| number + 1) * 2 + usize::from(child.is_loose);
        let symbol = match &prepared.wildcards[..] {
            few if few.len() <= MAX_REMEMBERED_WILDCARDS => {
                few.iter().fold(number, |bits, &it| bits * 2 + usize::from(allows(it)))
            }
            _ => usize::MAX,
        };
        automaton.step(from, symbol, |leaf| match leaf {
            Term::Element(element) => child.is(&self.rules.elements[element].name),
            Term::Wildcard(wildcard) => allows(wildcard),
            Term::Class(_) | Term::Group(_) => false,
        })
    }

    /// Whether the type at `place` is derived from `base` in no way that `block` rules out.
    pub fn derives(&self, place: usize, base: usize, block: Block) -> bool {
        let types = &self.rules.types;
        let is_blocked = |step: usize| if types[step].extends { block.extension } else { block.restriction };
        let above = |&step: &usize| (step != ANY_TYPE && !is_blocked(step)).then(|| types[step].base);
        std::iter::successors(Some(place), above).any(|step| step == base)
            || !block.restriction && self.members(base).iter().any(|&member| self.derives(place, member, block))
    }

    /// The types that may stand for a union that has no facets.
    fn members(&self, place: usize) -> &[usize] {
        match &self.rules.types[place].body {
            Body::Union(members) => members,
            Body::Restriction(facets) if facets.is_empty() => self.members(self.rules.types[place].base),
            _ => &[],
        }
    }
}

impl Prepared {
    fn new(rules: &Rules, complex: &Complex) -> Self {
        let tree = complex.particle.map(|particle| Tree::new(rules, particle));
        let (mut children, mut declarations, mut wildcards) = (Names::default(), Vec::<Vec<_>>::new(), Vec::new());
        for leaf in tree.iter().flat_map(Tree::leaves) {
            match leaf {
                Term::Element(element) => {
                    let number = children.add(&rules.elements[element].name, declarations.len());
                    match declarations.get_mut(number) {
                        Some(namesakes) => namesakes.push(element),
                        None => declarations.push(vec![element]),
                    }
                }
                Term::Wildcard(wildcard) => wildcards.push(wildcard),
                Term::Class(_) | Term::Group(_) => {}
            }
        }
        for places in declarations.iter_mut().chain([&mut wildcards]) {
            places.sort_unstable();
            places.dedup();
        }
        let symbols = if wildcards.len() <= MAX_REMEMBERED_WILDCARDS {
            ((declarations.len() + 1) * 2) << wildcards.len()
        } else {
            0
        };
        Self {
            attributes: complex.attributes.iter().map(|attribute| &attribute.name).enumerate().collect(),
            required: complex.attributes.iter().filter(|attribute| attribute.required).count(),
            children,
            declarations,
            wildcards,
            automaton: tree.map(|tree| Automaton::new(tree, symbols)),
        }
    }
}
