//! Simple types and their facets.

use xsdgen_plan::rules::{self, ANY_SIMPLE_TYPE, Body, Compositor, Facet, WhiteSpace};

use super::{Builder, STEP};
use crate::Error;
use crate::model::{self, Definition, FacetKind, Facets, Id, Literal, Type};

/// The most types that one value may be tried against, as unions of unions multiply them.
const MAX_MEMBERS: usize = 10_000;

/// What a simple type is made of.
#[derive(Clone, Copy, Default)]
pub(super) struct Variety {
    /// The atomic types in it.
    members: usize,
    /// Whether the meaning of a value may depend on prefixes.
    has_names: bool,
}

impl Builder<'_> {
    pub(super) fn simple(&mut self, id: Id<Type>, place: usize) -> Result<Body, Error> {
        if self.variety(id).members > MAX_MEMBERS {
            return Err(self.model.invalid(id, &format!("is a union of more than {MAX_MEMBERS} types")));
        }
        self.rules.types[place].base = ANY_SIMPLE_TYPE;
        Ok(match &self.model.get(id)?.definition {
            Definition::Restriction { base, facets } => {
                self.rules.types[place].base = self.simple_place(*base)?;
                Body::Restriction(self.facets(id, facets)?)
            }
            Definition::List { item } => Body::List(self.simple_place(*item)?),
            Definition::Union { members } => {
                Body::Union(members.iter().map(|&member| self.simple_place(member)).collect::<Result<_, _>>()?)
            }
            Definition::BuiltIn(_) | Definition::Complex(_) => Body::Restriction(Vec::new()),
        })
    }

    fn simple_place(&mut self, id: Id<Type>) -> Result<usize, Error> {
        Ok(self.text_type(id)?.map_or(ANY_SIMPLE_TYPE, |text| self.type_place(text)))
    }

    /// A simple type itself, or that of a complex type's simple content.
    pub(super) fn text_type(&self, id: Id<Type>) -> Result<Option<Id<Type>>, Error> {
        let Some(text) = self.model.simple_content(id)? else { return Ok(None) };
        match &self.model.get(text)?.definition {
            // Simple content that adds no facet is its base's.
            Definition::Restriction { base, facets } if text != id && facets.all.is_empty() => {
                Ok(self.text_type(*base)?.or(Some(Id::ANY_SIMPLE_TYPE)))
            }
            _ => Ok(Some(text)),
        }
    }

    fn variety(&mut self, id: Id<Type>) -> Variety {
        if let Some(&known) = self.varieties.get(&id) {
            return known;
        }
        let variety = match self.model.types.get(id).map(|defined| &defined.definition) {
            Some(Definition::BuiltIn(name)) => Variety { members: 1, has_names: matches!(*name, "QName" | "NOTATION") },
            Some(Definition::Restriction { base: part, .. } | Definition::List { item: part }) => self.variety(*part),
            Some(Definition::Union { members }) => {
                members.iter().fold(Variety { members: 1, has_names: false }, |sum, &id| {
                    let Variety { members, has_names } = self.variety(id);
                    Variety { members: sum.members.saturating_add(members), has_names: sum.has_names || has_names }
                })
            }
            Some(Definition::Complex(complex)) => {
                complex.simple_content.or(complex.base).map(|part| self.variety(part)).unwrap_or_default()
            }
            None => Variety::default(),
        };
        self.varieties.insert(id, variety);
        variety
    }

    /// A value of the type `of`.
    pub(super) fn literal(&mut self, literal: &Literal, of: Id<Type>) -> rules::Literal {
        let used = if self.variety(of).has_names { &literal.prefixes[..] } else { &[] };
        let prefixes = used.iter().map(|(prefix, uri)| (prefix.clone(), self.namespace(uri))).collect();
        rules::Literal { text: literal.text.clone(), prefixes }
    }

    fn facets(&mut self, id: Id<Type>, facets: &Facets) -> Result<Vec<Facet>, Error> {
        let mut all = Vec::new();
        for facet in &facets.all {
            all.extend(self.single_facet(facet)?);
        }
        let values: Vec<_> = facets.of(FacetKind::Enumeration).map(|facet| self.literal(&facet.value, id)).collect();
        all.extend((!values.is_empty()).then_some(Facet::Enumeration(values)));
        let (mut sources, mut patterns) = (Vec::new(), Vec::new());
        for model::Facet { value, .. } in facets.of(FacetKind::Pattern) {
            sources.push(&*value.text);
            patterns.push(self.pattern(value)?);
        }
        if !patterns.is_empty() {
            let choice = self.group(Compositor::Choice, patterns);
            if self.is_too_large(choice) {
                return Err(self.model.invalid(id, &format!("has a pattern that {}", super::content::too_large())));
            }
            all.push(Facet::Pattern(sources.join("|"), choice));
        }
        self.spend(id, STEP * facets.all.len())?;
        Ok(all)
    }

    /// `None` for one that is listed with others of its kind, or that rules nothing out.
    fn single_facet(&self, facet: &model::Facet) -> Result<Option<Facet>, Error> {
        let (sources, at, text) = (&self.model.sources, facet.value.at, facet.value.text.trim_ascii());
        let wrong = |expected| sources.invalid(at, format!("`{text}` is not {expected}"));
        let count = || match text.parse::<u64>() {
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => Ok(u64::MAX),
            count => count.map_err(|_| wrong("a count")),
        };
        Ok(Some(match (facet.kind, text) {
            (FacetKind::Length, _) => Facet::Length(count()?),
            (FacetKind::MinLength, _) => Facet::MinLength(count()?),
            (FacetKind::MaxLength, _) => Facet::MaxLength(count()?),
            (FacetKind::TotalDigits, _) => Facet::TotalDigits(count()?),
            (FacetKind::FractionDigits, _) => Facet::FractionDigits(count()?),
            (FacetKind::MinInclusive, _) => Facet::MinInclusive(text.to_owned()),
            (FacetKind::MinExclusive, _) => Facet::MinExclusive(text.to_owned()),
            (FacetKind::MaxInclusive, _) => Facet::MaxInclusive(text.to_owned()),
            (FacetKind::MaxExclusive, _) => Facet::MaxExclusive(text.to_owned()),
            (FacetKind::WhiteSpace, "preserve") => Facet::WhiteSpace(WhiteSpace::Preserve),
            (FacetKind::WhiteSpace, "replace") => Facet::WhiteSpace(WhiteSpace::Replace),
            (FacetKind::WhiteSpace, "collapse") => Facet::WhiteSpace(WhiteSpace::Collapse),
            (FacetKind::WhiteSpace, _) => return Err(wrong("`preserve`, `replace` or `collapse`")),
            (FacetKind::ExplicitTimezone, "required" | "prohibited") => Facet::ExplicitTimezone(text == "required"),
            (FacetKind::ExplicitTimezone, "optional") | (FacetKind::Enumeration | FacetKind::Pattern, _) => {
                return Ok(None);
            }
            (FacetKind::ExplicitTimezone, _) => return Err(wrong("`required`, `prohibited` or `optional`")),
            (FacetKind::Assertion, _) => return Err(sources.unsupported(at, "xs:assertion")),
        }))
    }
}
