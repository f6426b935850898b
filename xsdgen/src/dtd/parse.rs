//! The declarations of a DTD, as it states them.

use std::collections::HashSet;

use super::input::{Input, Parameter};
use crate::Error;
use crate::model::{Bounds, MAX_DEPTH};
use crate::source::Position;

/// Names are still as they are written, since a later declaration may bind their prefixes.
#[derive(Default)]
pub(super) struct Declarations {
    pub elements: Vec<ElementDeclaration>,
    pub attributes: Vec<AttributeDeclaration>,
    /// The internal general entities, in order.
    pub entities: Vec<(String, String)>,
}

pub(super) struct ElementDeclaration {
    pub name: String,
    pub at: Position,
    /// Whether it may hold text.
    pub has_text: bool,
    /// `None` for `EMPTY` and for text alone.
    pub children: Option<ContentParticle>,
}

pub(super) struct ContentParticle {
    pub content: Content,
    pub bounds: Bounds,
    pub at: Position,
}

pub(super) enum Content {
    Name(String),
    /// Any element that is declared.
    Any,
    Group {
        is_choice: bool,
        particles: Vec<ContentParticle>,
    },
}

pub(super) struct AttributeDeclaration {
    pub element: String,
    pub name: String,
    pub at: Position,
    /// Its type, such as `CDATA`; empty for an enumeration.
    pub keyword: String,
    /// The values of an enumerated type.
    pub values: Vec<String>,
    pub required: bool,
    pub fixed: bool,
    pub default: Option<String>,
}

pub(super) fn parse(input: &mut Input) -> Result<Declarations, Error> {
    let known_entities = ["lt", "gt", "amp", "apos", "quot"].map(str::to_owned).into();
    let mut parser = Parser { input, found: Declarations::default(), known_entities, open_sections: Vec::new() };
    while parser.declaration()? {}
    match parser.open_sections.pop() {
        Some(at) => Err(parser.input.model.sources.invalid(at, "no `]]>` closes this")),
        None => Ok(parser.found),
    }
}

struct Parser<'i> {
    input: &'i mut Input,
    found: Declarations,
    /// The first declaration of a general entity holds.
    known_entities: HashSet<String>,
    /// Where each `INCLUDE` section that is still open starts.
    open_sections: Vec<Position>,
}

impl Parser<'_> {
    /// Reads the next piece of markup. False at the end.
    fn declaration(&mut self) -> Result<bool, Error> {
        self.input.skip_space()?;
        let at = self.input.position();
        let starts = ["<!--", "<?", "<![", "<!ELEMENT", "<!ATTLIST", "<!ENTITY", "<!NOTATION"];
        match starts.into_iter().find(|start| self.input.eat_here(start)) {
            Some("<!--") => drop(self.input.until("-->")?),
            Some("<?") => drop(self.input.until("?>")?),
            Some("<![") => self.section(at)?,
            Some("<!ELEMENT") => self.element(at)?,
            Some("<!ATTLIST") => self.attribute_list(at)?,
            Some("<!ENTITY") => self.entity(at)?,
            Some(_) => self.skip_declaration()?,
            None if self.input.rest().is_empty() => return Ok(false),
            None if !self.open_sections.is_empty() && self.input.eat_here("]]>") => drop(self.open_sections.pop()),
            None => return Err(self.input.expected("a declaration of a DTD")),
        }
        Ok(true)
    }

    fn section(&mut self, at: Position) -> Result<(), Error> {
        if self.input.eat("INCLUDE")? {
            self.open_sections.push(at);
            return self.input.expect("[");
        }
        if !self.input.eat("IGNORE")? {
            return Err(self.input.expected("`INCLUDE` or `IGNORE`"));
        }
        self.input.expect("[")?;
        let mut open = 1;
        while open > 0 {
            open = open + self.input.until("]]>")?.matches("<![").count() - 1;
        }
        Ok(())
    }

    fn element(&mut self, at: Position) -> Result<(), Error> {
        let mut element = ElementDeclaration { name: self.input.name()?, at, has_text: false, children: None };
        if self.input.eat("ANY")? {
            element.has_text = true;
            element.children = Some(ContentParticle { content: Content::Any, bounds: Bounds::ANY_NUMBER, at });
        } else if !self.input.eat("EMPTY")? {
            if !self.input.rest().starts_with('(') {
                return Err(self.input.expected("`EMPTY`, `ANY` or `(`"));
            }
            element.children = self.particle(&mut element.has_text, 0)?;
        }
        self.found.elements.push(element);
        self.input.expect(">")
    }

    /// `None` if it allows no element.
    fn particle(&mut self, has_text: &mut bool, depth: usize) -> Result<Option<ContentParticle>, Error> {
        if self.input.eat("#PCDATA")? {
            *has_text = true;
            return Ok(None);
        }
        let at = self.input.position();
        let content = if self.input.eat_here("(") {
            self.group(has_text, depth)?
        } else {
            Some(Content::Name(self.input.name()?))
        };
        self.input.skip_space()?;
        let bounds = self.bounds();
        Ok(content.map(|content| ContentParticle { content, bounds, at }))
    }

    fn group(&mut self, has_text: &mut bool, depth: usize) -> Result<Option<Content>, Error> {
        if depth == MAX_DEPTH {
            return Err(self.input.invalid(format!("groups are nested more than {MAX_DEPTH} deep")));
        }
        let mut particles = Vec::from_iter(self.particle(has_text, depth + 1)?);
        self.input.skip_space()?;
        let is_choice = self.input.rest().starts_with('|');
        while self.input.eat(if is_choice { "|" } else { "," })? {
            particles.extend(self.particle(has_text, depth + 1)?);
        }
        self.input.expect(")")?;
        Ok((!particles.is_empty()).then_some(Content::Group { is_choice, particles }))
    }

    fn bounds(&mut self) -> Bounds {
        match ["?", "*", "+"].into_iter().find(|sign| self.input.eat_here(sign)) {
            Some("?") => Bounds { min: 0, max: Some(1) },
            Some("*") => Bounds::ANY_NUMBER,
            Some(_) => Bounds { min: 1, max: None },
            None => Bounds::ONCE,
        }
    }

    fn attribute_list(&mut self, at: Position) -> Result<(), Error> {
        let element = self.input.name()?;
        while !self.input.eat(">")? {
            let (name, (keyword, values)) = (self.input.name()?, self.attribute_type()?);
            let required = self.input.eat("#REQUIRED")?;
            let (mut default, mut fixed) = (None, false);
            if !required && !self.input.eat("#IMPLIED")? {
                fixed = self.input.eat("#FIXED")?;
                default = Some(self.input.literal()?.ok_or_else(|| self.input.expected("the attribute's default"))?);
            }
            self.found.attributes.push(AttributeDeclaration {
                element: element.clone(),
                name,
                at,
                keyword,
                values,
                required,
                fixed,
                default,
            });
        }
        Ok(())
    }

    /// Its keyword, or else the values that it lists.
    fn attribute_type(&mut self) -> Result<(String, Vec<String>), Error> {
        self.input.eat("NOTATION")?;
        if !self.input.eat("(")? {
            return Ok((self.input.name()?, Vec::new()));
        }
        let mut values = vec![self.input.name()?];
        while self.input.eat("|")? {
            values.push(self.input.name()?);
        }
        self.input.expect(")")?;
        Ok((String::new(), values))
    }

    fn entity(&mut self, at: Position) -> Result<(), Error> {
        let (is_parameter, name) = (self.input.eat("%")?, self.input.name()?);
        let entity = match self.input.entity_value()? {
            Some(text) => Parameter::Text(text.into()),
            None => Parameter::File { location: self.system_identifier()?, from: at.source },
        };
        if self.input.eat("NDATA")? {
            self.input.name()?;
        }
        if is_parameter {
            self.input.parameters.entry(name).or_insert(entity);
        } else if let (true, Parameter::Text(text)) = (self.known_entities.insert(name.clone()), entity) {
            // An external one stays unknown: no file is opened because a document refers to it.
            self.found.entities.push((name, text.to_string()));
        }
        self.input.expect(">")
    }

    fn system_identifier(&mut self) -> Result<String, Error> {
        if self.input.eat("PUBLIC")? {
            self.input.literal()?;
        } else if !self.input.eat("SYSTEM")? {
            return Err(self.input.expected("a quoted value, `SYSTEM` or `PUBLIC`"));
        }
        self.input.literal()?.ok_or_else(|| self.input.expected("a quoted file name"))
    }

    fn skip_declaration(&mut self) -> Result<(), Error> {
        while !self.input.eat(">")? {
            if self.input.literal()?.is_none() {
                self.input.name()?;
            }
        }
        Ok(())
    }
}
