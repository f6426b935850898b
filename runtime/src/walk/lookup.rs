//! Finds the field that an attribute or a child belongs to.

use std::sync::Arc;

use xsdgen_plan::{Name, Source, Struct};

use crate::xml::{Cursor, QName};

/// A struct of the plan, with its fields sorted by their source.
#[derive(Debug)]
pub(super) struct Type {
    pub owner: Arc<Struct>,
    attributes: Names,
    children: Names,
    /// Several only where subtypes differ in their content.
    pub texts: Vec<usize>,
    pub xsi_type: Option<usize>,
    pub any_attribute: Option<usize>,
    pub any: Option<usize>,
    pub order: Option<usize>,
    /// The number of required fields.
    pub required: usize,
}

/// The attributes or the children of a struct, in the order in which they are expected.
#[derive(Debug)]
struct Names {
    /// Each local name with the place of its field.
    entries: Vec<(Box<str>, usize)>,
    /// Whether a local name is all it takes: none repeats, and there is no wildcard or subtype.
    by_local_name: bool,
}

impl Names {
    fn new(owner: &Struct, source: Source, wildcard: Source) -> Self {
        let fields = || owner.fields.iter().enumerate().filter(|(_, field)| field.source == source);
        let mut sorted: Vec<_> = fields().map(|(_, field)| &field.xml.local).collect();
        sorted.sort_unstable();
        let by_local_name = owner.position(wildcard).is_none()
            && sorted.array_windows().all(|[a, b]| a != b)
            && fields().all(|(_, field)| field.subtypes.is_empty());
        Self { entries: fields().map(|(index, field)| (Box::from(&*field.xml.local), index)).collect(), by_local_name }
    }

    /// Searches on from the entry that matched last, which in a valid document is a step or two.
    #[inline(always)]
    fn find(&self, local: &str, expected: &mut usize) -> Option<usize> {
        let is_it = |(name, _): &(Box<str>, usize)| **name == *local;
        let (before, from) = self.entries.split_at(*expected);
        *expected =
            from.iter().position(is_it).map(|at| at + before.len()).or_else(|| before.iter().position(is_it))?;
        Some(self.entries[*expected].1)
    }
}

impl Type {
    pub fn new(owner: &Struct) -> Self {
        let fields = &owner.fields;
        Self {
            owner: Arc::new(owner.clone()),
            attributes: Names::new(owner, Source::Attribute, Source::AnyAttribute),
            children: Names::new(owner, Source::Child, Source::Any),
            texts: (0..fields.len()).filter(|&index| fields[index].source == Source::Text).collect(),
            xsi_type: owner.position(Source::Type),
            any_attribute: owner.position(Source::AnyAttribute),
            any: owner.position(Source::Any),
            order: owner.position(Source::Order),
            required: fields.iter().filter(|field| field.required).count(),
        }
    }

    /// The field that is declared for an attribute of the last start tag.
    #[inline(always)]
    pub fn attribute(
        &self,
        cursor: &Cursor<'_>,
        name: QName<'_>,
        xsi_type: Option<&str>,
        expected: &mut usize,
    ) -> Option<usize> {
        if self.attributes.by_local_name && !name.is_prefixed() {
            return self.attributes.find(name.local, expected);
        }
        self.choose(&self.attributes, name.local, cursor.attribute_namespace(name), xsi_type, |_| false)
    }

    /// A field with the attribute's local name, in whichever namespace.
    pub fn namesake(&self, cursor: &Cursor<'_>, name: QName<'_>, xsi_type: Option<&str>) -> Option<usize> {
        self.choose(&self.attributes, name.local, cursor.attribute_namespace(name), xsi_type, |_| true)
    }

    /// The field of the child that has just started.
    #[inline(always)]
    pub fn child(
        &self,
        cursor: &Cursor<'_>,
        name: QName<'_>,
        xsi_type: Option<&str>,
        expected: &mut usize,
    ) -> Option<usize> {
        if self.children.by_local_name {
            return self.children.find(name.local, expected);
        }
        let namespace = cursor.namespace(name.prefix());
        // Where namespaces are ignored, the record's own stands for whichever the schema has.
        let is_ignored = || cursor.options().ignore_namespaces && namespace == cursor.record_namespace();
        let accepts = |declared: &Name| !self.has(self.any, xsi_type) || declared.accepts(namespace) || is_ignored();
        self.choose(&self.children, name.local, namespace, xsi_type, accepts)
    }

    /// Of the fields with this local name: the one in the same namespace, else one in a near spelling
    /// of it, else the first. Any but the same must be one that `accepts`.
    #[inline(never)]
    fn choose(
        &self,
        names: &Names,
        local: &str,
        namespace: &str,
        xsi_type: Option<&str>,
        accepts: impl Fn(&Name) -> bool,
    ) -> Option<usize> {
        let alike = names
            .entries
            .iter()
            .filter(|(name, _)| **name == *local)
            .map(|&(_, index)| (index, &self.owner.fields[index]));
        let ranked =
            alike.filter(|(_, field)| field.applies_to(xsi_type)).filter_map(|(index, field)| match &field.xml {
                same if same.namespace == namespace => Some((0, index)),
                other => accepts(other).then(|| (if other.accepts(namespace) { 1 } else { 2 }, index)),
            });
        ranked.min().map(|(_, index)| index)
    }

    fn has(&self, wildcard: Option<usize>, xsi_type: Option<&str>) -> bool {
        wildcard.is_some_and(|index| self.owner.fields[index].applies_to(xsi_type))
    }
}

/// The fields of one element that have occurred. It allocates only for a very wide struct.
#[derive(Default)]
pub(super) struct Seen {
    first: u64,
    rest: Vec<u64>,
    /// The required ones that have occurred, but are null.
    nulls: Vec<usize>,
}

impl Seen {
    /// Notes an occurrence, and says whether it is the first.
    #[inline(always)]
    pub fn insert(&mut self, index: usize) -> bool {
        let word = match index / 64 {
            0 => &mut self.first,
            word => {
                self.rest.resize(self.rest.len().max(word), 0);
                &mut self.rest[word - 1]
            }
        };
        let bit = 1 << (index % 64);
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn mark_null(&mut self, index: usize) {
        self.nulls.push(index);
    }

    /// Whether the field has occurred and is not null.
    pub fn is_set(&self, index: usize) -> bool {
        let word = (index / 64).checked_sub(1).map_or(Some(&self.first), |word| self.rest.get(word));
        word.is_some_and(|word| word >> (index % 64) & 1 == 1) && !self.nulls.contains(&index)
    }
}
