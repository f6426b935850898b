//! Finds the field that an attribute or a child belongs to.

use std::sync::Arc;

use xsdgen_plan::{Field, Kind, Name, Plan, Scalar, Shape, Source, Spelling, Struct, WhiteSpace};

use super::{Element, marks, namespaces::NamespaceNumbers};
use crate::scalar;
use crate::xml::{Cursor, Literal, QName, namespace_or_stand_in};

/// The most names that are searched one by one.
const MAX_UNSORTED: usize = 32;

/// A struct of the plan, with its fields sorted by their source.
#[derive(Debug)]
pub(super) struct Type {
    pub owner: Arc<Struct>,
    /// Those of `owner`, one step nearer.
    pub fields: Box<[Field]>,
    pub attributes: Names,
    pub children: Names,
    /// Several only where subtypes differ in their content.
    texts: Vec<Expected>,
    /// The one of an element with no `xsi:type`.
    pub own_text: Option<Expected>,
    /// A `#text` beside children, which takes the text between them. Only an inferred struct has one.
    pub loose_text: Option<usize>,
    pub xsi_type: Option<usize>,
    pub any_attribute: Option<usize>,
    pub any: Option<usize>,
    pub child_attributes: Option<usize>,
    pub order: Option<usize>,
    /// The bits of the required fields; all bits if one has none.
    pub required: u64,
    /// The same for the attributes that have a default.
    defaults: u64,
    /// The bits of the fields that children go to.
    pub child_bits: u64,
}

/// The attributes or the children of a struct, in the order in which they are expected.
#[derive(Debug)]
pub(super) struct Names {
    /// Each local name with the place of its field. More than [`MAX_UNSORTED`] are sorted by name.
    entries: Vec<(Box<str>, usize)>,
    /// Whether a local name is all it takes: none repeats, and there is no wildcard or subtype.
    by_local_name: bool,
    /// Those that the fast lane may take: a few, as it tries them one by one.
    pub expected: Vec<Expected>,
    /// The later ones of a wide struct, which have no bit. Only a track takes them.
    later: Vec<Expected>,
}

/// What the fast lane needs to know of a field.
#[derive(Debug, Clone)]
pub(super) struct Expected {
    /// A child's local name, or an attribute's with its `=`.
    pub name: Literal,
    pub field: Arc<Field>,
    pub index: usize,
    /// Its bit among the fields that were seen.
    pub bit: u64,
    /// The bits of the fields that it may not follow: its own, unless it may occur again, and those of later children,
    /// unless `#order` tells their order.
    pub once: u64,
    /// The number of the namespace that it is declared in.
    pub namespace: u32,
    /// The place, among the expected ones, of the first that may follow it in the schema's order.
    pub next: usize,
    pub lane: Lane,
    pub repeated: bool,
    /// Whether an occurrence with no value is null, even in a parent that is not nillable.
    pub nullable: bool,
}

#[derive(Debug, Clone, Copy)]
#[repr(u8)]
pub(super) enum Lane {
    /// A string, which is stored as it stands.
    Text,
    /// A string in which white space is normalised, and which is stored as it stands if it has none.
    Word,
    /// An integer, or a list of them, with the bounds of those that are not negative.
    Integer { least: u8, most: u64 },
    /// A decimal, with the fewest digits after its point with which it comes back well.
    Decimal { precision: u8, scale: u8, fewest_places: u8 },
    /// Any other scalar.
    Parsed,
    /// An element of the struct at this place in the plan.
    Struct(usize),
}

/// Whether `--fill-defaults` gives `field` a value where it is absent.
pub(super) fn has_default(field: &Field) -> bool {
    field.has_default && field.source == Source::Attribute
}

impl Expected {
    pub fn new((index, field): (usize, &Field)) -> Option<Self> {
        let lane = match &field.shape {
            Shape::Scalar(scalar) if let Some((min, max @ 0..)) = scalar::bounds(scalar) => {
                Lane::Integer { least: min.max(0) as u8, most: max as u64 }
            }
            Shape::Scalar(scalar) if !scalar.list && matches!(scalar.kind, Kind::String | Kind::Markup) => {
                if scalar.white_space == WhiteSpace::Preserve { Lane::Text } else { Lane::Word }
            }
            &Shape::Scalar(Scalar { kind: Kind::Decimal { precision, scale }, list: false, spelling, .. }) => {
                Lane::Decimal { precision, scale, fewest_places: if spelling == Spelling::Any { 0 } else { scale } }
            }
            Shape::Scalar(_) => Lane::Parsed,
            &Shape::Struct(id) => Lane::Struct(id),
        };
        let name = match field.source {
            Source::Attribute => Literal::new(&format!("{}=", field.xml.local))?,
            _ => Literal::new(&field.xml.local)?,
        };
        let Field { repeated, required, .. } = *field;
        let (field, bit) = (field.clone().into(), marks::bit(index));
        let once = if repeated { 0 } else { bit };
        let nullable = repeated || !required;
        Some(Self { name, field, index, bit, once, namespace: 0, next: 0, lane, repeated, nullable })
    }

    /// An occurrence of it in `parent`.
    #[inline(always)]
    pub fn element(&self, parent: &Field) -> Element<'_> {
        Element { nullable: self.nullable | parent.nillable, ..Element::record(&self.field) }
    }
}

impl Names {
    fn new(plan: &Plan, owner: &Struct, source: Source, wildcard: Source) -> Self {
        let fields = || owner.fields.iter().enumerate().filter(|(_, field)| field.source == source);
        let mut sorted: Vec<_> = fields().map(|(_, field)| &field.xml.local).collect();
        sorted.sort_unstable();
        let by_local_name = owner.position(wildcard).is_none()
            && sorted.array_windows().all(|[a, b]| a != b)
            && fields().all(|(_, field)| field.subtypes.is_empty());
        let is_predictable = |field: &Field| match field.shape {
            // An attribute without a prefix has no namespace, whatever else its tag declares.
            _ if source == Source::Attribute => field.subtypes.is_empty() && field.xml.namespace.is_empty(),
            // `xsi:type` decides where a struct goes, so it must be known before the struct is begun.
            Shape::Struct(id) => by_local_name && plan.structs[id].position(Source::Type).is_none(),
            // The general path numbers the scalars that may have attributes.
            Shape::Scalar(_) => by_local_name && owner.position(Source::ChildAttributes).is_none(),
        };
        let mut entries: Vec<_> = fields().map(|(index, field)| (Box::from(&*field.xml.local), index)).collect();
        if entries.len() > MAX_UNSORTED {
            entries.sort_unstable();
        }
        let (expected, later) = (fields().filter(|(_, field)| is_predictable(field)).filter_map(Expected::new))
            .enumerate()
            .map(|(place, one)| Expected { next: place + usize::from(!one.repeated), ..one })
            .partition(|one| one.bit != 0);
        Self { entries, by_local_name, expected, later }
    }

    /// The field whose name `fits`, however wide its struct is.
    pub fn search(&self, fits: impl Fn(&Literal) -> bool) -> Option<&Expected> {
        self.expected.iter().chain(&self.later).find(|expected| fits(&expected.name))
    }

    /// The field whose name `fits`. They are tried in turn, from the place `next` on.
    #[inline(always)]
    pub fn predict(&self, mut next: usize, fits: impl Fn(&Literal) -> bool) -> Option<&Expected> {
        while let Some(expected) = self.expected.get(next) {
            if fits(&expected.name) {
                return Some(expected);
            }
            next += 1;
        }
        std::hint::cold_path();
        self.expected.iter().find(|expected| fits(&expected.name))
    }

    /// A short run of the entries that has all those of this local name.
    #[inline]
    fn near(&self, local: &str) -> &[(Box<str>, usize)] {
        if self.entries.len() <= MAX_UNSORTED {
            return &self.entries;
        }
        let rest = &self.entries[self.entries.partition_point(|(name, _)| **name < *local)..];
        &rest[..rest.iter().take_while(|(name, _)| **name == *local).count()]
    }

    fn find(&self, local: &str) -> Option<usize> {
        self.near(local).iter().find(|(name, _)| **name == *local).map(|&(_, index)| index)
    }
}

impl Type {
    pub fn new(plan: &Plan, owner: &Struct, namespaces: &NamespaceNumbers) -> Self {
        let fields = &owner.fields;
        let own = |source| fields.iter().position(|field| field.source == source && field.subtypes.is_empty());
        let loose_text = own(Source::Child).and(own(Source::Text));
        let is_text = |(_, field): &(_, &Field)| field.source == Source::Text && loose_text.is_none();
        let texts = || fields.iter().enumerate().filter(is_text).filter_map(Expected::new);
        let is_child = |&index: &usize| matches!(fields[index].source, Source::Child | Source::Any);
        let bits = |test: fn(&Field) -> bool| {
            let chosen = (0..fields.len()).filter(|&index| test(&fields[index])).map(marks::bit);
            chosen.fold(0, |all, bit| if bit == 0 { u64::MAX } else { all | bit })
        };
        let mut ty = Self {
            child_bits: (0..fields.len()).filter(is_child).fold(0, |all, index| all | marks::bit(index)),
            owner: Arc::new(owner.clone()),
            fields: fields.to_vec().into(),
            attributes: Names::new(plan, owner, Source::Attribute, Source::AnyAttribute),
            children: Names::new(plan, owner, Source::Child, Source::Any),
            texts: texts().collect(),
            own_text: texts().find(|text| text.field.subtypes.is_empty()),
            loose_text,
            xsi_type: owner.position(Source::Type),
            any_attribute: owner.position(Source::AnyAttribute),
            any: owner.position(Source::Any),
            child_attributes: owner.position(Source::ChildAttributes),
            order: owner.position(Source::Order),
            required: bits(|field| field.required),
            defaults: bits(has_default),
        };
        for place in 0..ty.children.expected.len() {
            let later = ty.later_children(ty.children.expected[place].index);
            let child = &mut ty.children.expected[place];
            (child.once, child.namespace) = (child.once | later, namespaces.of(&child.field.xml.namespace));
        }
        for child in &mut ty.children.later {
            child.namespace = namespaces.of(&child.field.xml.namespace);
        }
        ty
    }

    /// Whether `--fill-defaults` adds an attribute to a tag that has those with the bits in `found`.
    #[inline(always)]
    pub fn lacks_default(&self, cursor: &Cursor<'_>, found: u64) -> bool {
        self.defaults & !found != 0 && cursor.options().fill_defaults
    }

    /// The bits of the children that come back after those of the field `index`, wherever they were written.
    #[inline]
    pub fn later_children(&self, index: usize) -> u64 {
        let up_to = (marks::bit(index) << 1).wrapping_sub(1);
        if self.order.is_some() { 0 } else { self.child_bits & !up_to }
    }

    /// The `#text` of an element with this `xsi:type`.
    #[inline(always)]
    pub fn text(&self, xsi_type: Option<&str>) -> Option<&Expected> {
        match self.xsi_type {
            None => self.texts.first(),
            Some(_) => self.texts.iter().find(|text| text.field.applies_to(xsi_type)),
        }
    }

    /// The field that is declared for an attribute of the last start tag.
    #[inline(always)]
    pub fn attribute(&self, cursor: &Cursor<'_>, name: QName<'_>, xsi_type: Option<&str>) -> Option<usize> {
        if self.attributes.by_local_name && !name.is_prefixed() {
            return self.attributes.find(name.local);
        }
        self.choose(&self.attributes, name, cursor.attribute_namespace(name), xsi_type, |_| false)
    }

    /// A field with the attribute's local name, in whichever namespace.
    pub fn namesake(&self, cursor: &Cursor<'_>, name: QName<'_>, xsi_type: Option<&str>) -> Option<usize> {
        self.choose(&self.attributes, name, cursor.attribute_namespace(name), xsi_type, |_| true)
    }

    /// The field of the child that has just started.
    #[inline(always)]
    pub fn child(&self, cursor: &Cursor<'_>, name: QName<'_>, xsi_type: Option<&str>) -> Option<usize> {
        if self.children.by_local_name {
            return self.children.find(name.local);
        }
        let namespace = cursor.namespace(name.prefix());
        // The record's own namespace stands for one that the schema or the document leaves out or, where namespaces
        // are ignored, for any. An element from elsewhere is what a wildcard is for.
        let is_meant = |declared: &Name| match namespace == cursor.record_namespace() {
            true => declared.accepts(namespace) || cursor.options().ignore_namespaces,
            false => declared.accepts(namespace) && !declared.namespace.is_empty() && !namespace.is_empty(),
        };
        let accepts = |declared: &Name| !self.has(self.any, xsi_type) || is_meant(declared);
        self.choose(&self.children, name, namespace, xsi_type, accepts)
    }

    /// Of the fields with this local name: the one in the same namespace, else one in a near spelling
    /// of it, else the first. Any but the same must be one that `accepts`.
    #[inline(never)]
    fn choose(
        &self,
        names: &Names,
        name: QName<'_>,
        namespace: &str,
        xsi_type: Option<&str>,
        accepts: impl Fn(&Name) -> bool,
    ) -> Option<usize> {
        let (local, own) = (name.local, namespace_or_stand_in(name, namespace));
        let alike = names.near(local).iter().filter(|(name, _)| **name == *local).map(|&(_, index)| index);
        let applying = alike.filter(|&index| self.fields[index].applies_to(xsi_type));
        let ranked = applying.filter_map(|index| match &self.fields[index].xml {
            same if same.namespace == own => Some((0, index)),
            // An undeclared prefix stands for no namespace, unless inference has given it a field.
            same if same.namespace == namespace => Some((1, index)),
            other => accepts(other).then(|| (if other.accepts(namespace) { 2 } else { 3 }, index)),
        });
        ranked.min().map(|(_, index)| index)
    }

    fn has(&self, wildcard: Option<usize>, xsi_type: Option<&str>) -> bool {
        wildcard.is_some_and(|index| self.owner.fields[index].applies_to(xsi_type))
    }
}
