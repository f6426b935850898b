//! Values that are read from text.

use std::{borrow::Cow, fmt};

use crate::Text;

/// How a text is read, and the Arrow type that it gets. It is displayed as that type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The characters themselves.
    String,
    /// Mixed content, as a string with its inline tags.
    Markup,
    /// An element that can hold nothing: the empty string where it is present.
    Marker,
    /// `true`, `false`, `1` or `0`.
    Boolean,
    /// `xs:byte`.
    Int8,
    /// `xs:short`.
    Int16,
    /// `xs:int`.
    Int32,
    /// `xs:long`, and `xs:integer` with its signed kinds.
    Int64,
    /// `xs:unsignedByte`.
    UInt8,
    /// `xs:unsignedShort`.
    UInt16,
    /// `xs:unsignedInt`.
    UInt32,
    /// `xs:unsignedLong`.
    UInt64,
    /// `xs:float`, `xs:double` and `xs:decimal`.
    Float64,
    /// An exact `xs:decimal`.
    Decimal {
        /// The most digits in all; at most 38.
        precision: u8,
        /// The digits after the point.
        scale: u8,
    },
    /// `xs:date`; a zone is dropped.
    Date,
    /// `xs:dateTime`, in microseconds and UTC.
    Timestamp,
    /// `xs:hexBinary`.
    Hex,
    /// `xs:base64Binary`.
    Base64,
}

impl Kind {
    /// Whether the values are strings.
    pub const fn is_text(self) -> bool {
        matches!(self, Self::String | Self::Markup | Self::Marker)
    }

    /// Whether the values are bytes.
    pub const fn is_binary(self) -> bool {
        matches!(self, Self::Hex | Self::Base64)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::String | Self::Markup | Self::Marker => f.write_str("Utf8"),
            Self::Hex | Self::Base64 => f.write_str("Binary"),
            Self::Date => f.write_str("Date32"),
            Self::Timestamp => f.write_str("Timestamp(µs, UTC)"),
            Self::Decimal { precision, scale } => write!(f, "Decimal128({precision}, {scale})"),
            named_as_in_arrow => write!(f, "{named_as_in_arrow:?}"),
        }
    }
}

/// XSD's `whiteSpace` facet: what becomes of the white space inside a string.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WhiteSpace {
    /// It stays.
    Preserve,
    /// Each tab and line end is a space.
    Replace,
    /// Each run of it is one space.
    Collapse,
}

impl WhiteSpace {
    /// That of a [built-in type](Scalar::xsd_type). A union has none.
    pub const fn of(xsd_type: &str) -> Self {
        let mut rest = xsd_type.as_bytes();
        match rest {
            b"" | b"xs:string" | b"xs:anySimpleType" | b"xs:anyAtomicType" => return Self::Preserve,
            b"xs:normalizedString" => return Self::Replace,
            _ => {}
        }
        while let [first, later @ ..] = rest {
            if *first == b'|' {
                return Self::Preserve;
            }
            rest = later;
        }
        Self::Collapse
    }

    /// What it makes of `text`, which is borrowed if it stays as it is.
    #[inline]
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        const BLANKS: [char; 4] = [' ', '\t', '\n', '\r'];
        let has_breaks = || text.bytes().any(|byte| matches!(byte, b'\t' | b'\n' | b'\r'));
        match self {
            Self::Replace if has_breaks() => text.replace(BLANKS, " ").into(),
            Self::Collapse if has_breaks() || text.starts_with(' ') || text.ends_with(' ') || text.contains("  ") => {
                text.split(BLANKS).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into()
            }
            _ => text.into(),
        }
    }
}

/// A simple type: one value, or a list of them separated by white space.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Scalar {
    /// What each value is.
    pub kind: Kind,
    /// What each value is after [`Plan::with_rich_types`](crate::Plan::with_rich_types).
    pub rich: Kind,
    /// Whether it is an `xs:list`.
    pub list: bool,
    /// The built-in type behind it, such as `xs:int` or `xs:date | xs:gYear`; empty for none.
    pub xsd_type: Text,
    /// Its place in [`Plan::enumerations`](crate::Plan::enumerations), if it lists its values.
    pub enumeration: Option<usize>,
    /// What becomes of the white space inside a string.
    pub white_space: WhiteSpace,
}

impl Scalar {
    /// `xs:string`.
    pub const STRING: Self = Self::new(Kind::String, "xs:string");
    /// Mixed content.
    pub const MARKUP: Self = Self::new(Kind::Markup, "xs:string");
    /// An element with no content and no attribute.
    pub const MARKER: Self = Self::new(Kind::Marker, "");
    /// A string that no XSD type stands behind: JSON, a type's name, a wildcard's XML.
    pub const UNTYPED: Self = Self::new(Kind::String, "");

    /// One value of `kind`, declared as `xsd_type`.
    pub const fn new(kind: Kind, xsd_type: &'static str) -> Self {
        let white_space = WhiteSpace::of(xsd_type);
        Self { kind, rich: kind, list: false, xsd_type: Text::Borrowed(xsd_type), enumeration: None, white_space }
    }

    /// A list of such values.
    pub const fn list(mut self) -> Self {
        self.list = true;
        self
    }

    /// Sets what the values are with rich types.
    pub const fn rich(mut self, kind: Kind) -> Self {
        self.rich = kind;
        self
    }

    /// Sets its `whiteSpace` facet to `preserve`.
    pub const fn preserving(mut self) -> Self {
        self.white_space = WhiteSpace::Preserve;
        self
    }

    /// Sets it to `replace`.
    pub const fn replacing(mut self) -> Self {
        self.white_space = WhiteSpace::Replace;
        self
    }

    /// Sets it to `collapse`.
    pub const fn collapsing(mut self) -> Self {
        self.white_space = WhiteSpace::Collapse;
        self
    }

    /// Makes each value the string that it is written as.
    #[doc(hidden)]
    pub fn keep_as_text(&mut self) {
        if !self.kind.is_text() {
            self.kind = Kind::String;
        }
        (self.rich, self.enumeration, self.white_space) = (self.kind, None, WhiteSpace::Preserve);
    }
}
