//! Writes a tree of elements in any of the spellings that XML says mean the same.

use std::fmt::Write;

use fastrand::Rng;

const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

/// What a document means.
#[derive(Debug, Clone)]
pub enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Clone, Default)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub content: Vec<Node>,
    pub nil: bool,
    /// Whether its attributes keep their order, as in inner markup.
    pub ordered: bool,
}

/// A text with no white space around it, of characters that each need some care.
pub fn text(rng: &mut Rng) -> String {
    const PARTS: &[&str] = &[
        "a",
        "row",
        "0123456789 abcdefghij",
        " ",
        "\n",
        "\t",
        "\r",
        "&",
        "<",
        ">",
        "\"",
        "'",
        "]]",
        "%",
        "é",
        "€",
        "😀",
        "&amp;",
        "</row>",
        "<!--",
        "?>",
        "\\",
    ];
    let inner: String = (0..rng.usize(..6)).map(|_| pick(rng, PARTS)).collect();
    format!("{}{inner}{}", pick(rng, &["a", "<", "é", "]"]), pick(rng, &["z", ">", "\u{A0}", "]"]))
}

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
    Latin1,
    Windows1252,
}

impl Encoding {
    pub const ALL: [Self; 6] =
        [Self::Utf8, Self::Utf8Bom, Self::Utf16Le, Self::Utf16Be, Self::Latin1, Self::Windows1252];

    fn holds(self, c: char) -> bool {
        !matches!(self, Self::Latin1 | Self::Windows1252) || c <= 'ÿ' || (c == '€' && self == Self::Windows1252)
    }

    fn label(self) -> &'static str {
        match self {
            Self::Utf8 | Self::Utf8Bom => "utf-8",
            Self::Utf16Le | Self::Utf16Be => "UTF-16",
            Self::Latin1 => "ISO-8859-1",
            Self::Windows1252 => "Windows-1252",
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{FEFF}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8Bom => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Latin1 | Self::Windows1252 => text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect(),
        }
    }
}

/// How one document is written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    pub encoding: Encoding,
    pub line_end: &'static str,
    /// In how many of a hundred choices the unusual spelling is taken.
    pub oddity: u8,
}

impl Style {
    pub fn random(rng: &mut Rng) -> Self {
        let (encoding, line_end) = (pick(rng, &Encoding::ALL), pick(rng, &["\n", "\r\n", "\r"]));
        Self { encoding, line_end, oddity: pick(rng, &[0, 5, 30]) }
    }

    /// The document of `records` under `root`, and the line on which each of them starts.
    pub fn write(self, rng: &mut Rng, namespace: &str, root: &str, records: &[Element]) -> (Vec<u8>, Vec<usize>) {
        let mut writer = Writer { rng, style: self, namespace, entities: Vec::new() };
        let xmlns = if namespace.is_empty() { String::new() } else { format!(" xmlns:p=\"{namespace}\"") };
        let mut body = format!("<{root} xmlns=\"{namespace}\"{xmlns} xmlns:i=\"{XSI}\">");
        let mut starts = Vec::new();
        for record in records {
            body += &writer.filler();
            starts.push(body.matches('\n').count());
            body += &writer.element(record);
        }
        let mut head = format!("<?xml version=\"1.0\" encoding=\"{}\"?>\n", self.encoding.label());
        if !writer.entities.is_empty() {
            writeln!(head, "<!DOCTYPE {root} [{}]>", writer.entities.concat()).unwrap();
        }
        let first = 1 + head.matches('\n').count();
        let text = format!("{head}{body}</{root}>\n").replace('\n', self.line_end);
        (self.encoding.encode(&text), starts.iter().map(|start| first + start).collect())
    }
}

struct Writer<'w> {
    rng: &'w mut Rng,
    style: Style,
    namespace: &'w str,
    entities: Vec<String>,
}

impl Writer<'_> {
    fn odd(&mut self) -> bool {
        self.rng.u8(..100) < self.style.oddity
    }

    fn either(&mut self, usual: &'static str, others: &[&'static str]) -> &'static str {
        if self.odd() { pick(self.rng, others) } else { usual }
    }

    fn blank(&mut self, usual: &'static str) -> &'static str {
        self.either(usual, &[" ", "\n", "\t", " \n  "])
    }

    fn aside(&mut self) -> &'static str {
        self.either("", &["<!---->", "<!-- </row> & ' ]]> \n-->", "<?note <row> \"?>"])
    }

    fn filler(&mut self) -> String {
        [self.either("\n  ", &["", "\t", "\n\n"]), self.aside()].concat()
    }

    fn element(&mut self, element: &Element) -> String {
        let mut attributes = element.attributes.clone();
        let prefix = if self.namespace.is_empty() { "" } else { self.either("", &["p:", "é:"]) };
        attributes.extend((prefix == "é:").then(|| ("xmlns:é".into(), self.namespace.into())));
        attributes.extend(element.nil.then(|| ("i:nil".into(), self.either("true", &["1"]).into())));
        if !element.ordered && self.odd() {
            self.rng.shuffle(&mut attributes);
        }
        let mut out = format!("<{prefix}{}", element.name);
        for (name, value) in &attributes {
            let quote = self.either("\"", &["'"]);
            let value = self.characters(value, quote.chars().next());
            out.extend([self.blank(" "), name, self.blank(""), "=", self.blank(""), quote, &value, quote]);
        }
        out += self.blank("");
        if element.content.is_empty() && !self.odd() {
            return out + "/>";
        }
        let content = self.content(&element.content, element.ordered);
        format!("{out}>{content}</{prefix}{}{}>", element.name, self.blank(""))
    }

    fn content(&mut self, nodes: &[Node], is_inline: bool) -> String {
        let has_text = is_inline || nodes.iter().any(|node| matches!(node, Node::Text(_)));
        let mut out = String::from(self.aside());
        for node in nodes {
            let spelt = match node {
                Node::Text(text) => self.characters(text, None),
                Node::Element(element) if has_text => self.element(element),
                Node::Element(element) => self.filler() + &self.element(element),
            };
            out += &self.perhaps_as_entity(spelt);
        }
        out
    }

    fn perhaps_as_entity(&mut self, xml: String) -> String {
        if !(self.odd() && self.rng.bool()) {
            return xml;
        }
        let literal = xml.replace('&', "&#38;").replace('%', "&#37;").replace('"', "&#34;");
        self.entities.push(format!("<!ENTITY e{} \"{literal}\">", self.entities.len()));
        format!("&e{};", self.entities.len() - 1)
    }

    /// `text` as content, or as a value between `quote`s.
    fn characters(&mut self, text: &str, quote: Option<char>) -> String {
        let mut out = String::new();
        for c in text.chars() {
            let can_stand = c != '\r' && self.style.encoding.holds(c) && !(quote.is_some() && matches!(c, '\n' | '\t'));
            let is_markup = matches!(c, '&' | '<') || Some(c) == quote || (c == '>' && out.ends_with("]]"));
            let spelt = match (c, if self.odd() { self.rng.u8(1..4) } else { 0 }) {
                (_, 1) if can_stand && quote.is_none() => format!("{}<![CDATA[{c}]]>", self.aside()),
                (_, 2) => format!("&#x{:X};", u32::from(c)),
                (_, 0 | 1) if can_stand && !is_markup => c.into(),
                ('&', 0) => "&amp;".into(),
                ('<', 0) => "&lt;".into(),
                _ => format!("&#{};", u32::from(c)),
            };
            out += &self.perhaps_as_entity(spelt);
        }
        out
    }
}
