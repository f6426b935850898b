//! The characters of a DTD, with its parameter entities expanded.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::Error;
use crate::finder::Finder;
use crate::model::{MAX_DEPTH, MissingFile, Model};
use crate::source::{BLANKS, Position};

/// The most text that parameter entities may stand for in all.
const MAX_EXPANSION: usize = 32 << 20;

/// What a reference, or a name that comes out of one, is charged beyond its text: it takes time and memory.
const TOKEN_COST: usize = 32;

/// What a parameter entity stands for.
#[derive(Clone)]
pub(super) enum Parameter {
    Text(Arc<str>),
    /// A module, by the system identifier that the source `from` gives it.
    File {
        location: String,
        from: usize,
    },
}

/// A file or a replacement text that is being read.
struct Frame {
    /// The entity that it belongs to; empty for the DTD itself.
    entity: String,
    text: Arc<str>,
    offset: usize,
    /// `None` for a replacement text.
    source: Option<usize>,
}

/// A cursor over a DTD. It owns the model, which has the sources.
pub(super) struct Input {
    pub model: Model,
    pub parameters: HashMap<String, Parameter>,
    finder: Finder,
    /// What is being read, and what it is nested in.
    frame: Frame,
    outer: Vec<Frame>,
    expansion: usize,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut model = Model::new();
        let source = model.sources.read(path)?;
        let frame = Frame { entity: String::new(), text: model.sources.text(source), offset: 0, source: Some(source) };
        let finder = Finder::new(path);
        Ok(Self { model, parameters: HashMap::new(), finder, frame, outer: Vec::new(), expansion: 0 })
    }

    /// What is left of the current file or entity. After [`Self::skip_space`], it is empty only at the very end.
    pub fn rest(&self) -> &str {
        &self.frame.text[self.frame.offset..]
    }

    pub fn advance(&mut self, bytes: usize) {
        self.frame.offset += bytes;
    }

    /// The place in the innermost file.
    pub fn position(&self) -> Position {
        let in_file = |frame: &Frame| Some(Position { source: frame.source?, offset: frame.offset });
        std::iter::once(&self.frame).chain(self.outer.iter().rev()).find_map(in_file).unwrap_or_default()
    }

    pub fn invalid(&self, reason: impl Into<String>) -> Error {
        self.model.sources.invalid(self.position(), reason)
    }

    pub fn expected(&self, what: &str) -> Error {
        match self.rest().split(BLANKS).next().unwrap_or_default() {
            "" => self.invalid(format!("expected {what}, found the end of the text")),
            found => self.invalid(format!("expected {what}, found `{found:.30}`")),
        }
    }

    /// Goes to the next token, into and out of parameter entities.
    pub fn skip_space(&mut self) -> Result<(), Error> {
        loop {
            self.advance(self.rest().len() - self.rest().trim_start_matches(BLANKS).len());
            let moved = if self.rest().is_empty() { self.leave() } else { self.enter_reference()? };
            if !moved {
                return Ok(());
            }
        }
    }

    /// Takes `token` if it is the very next text.
    pub fn eat_here(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.advance(if found { token.len() } else { 0 });
        found
    }

    /// Takes `token` if it is the next token.
    pub fn eat(&mut self, token: &str) -> Result<bool, Error> {
        self.skip_space()?;
        Ok(self.eat_here(token))
    }

    pub fn expect(&mut self, token: &str) -> Result<(), Error> {
        if self.eat(token)? { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// A name, a keyword or a name token.
    pub fn name(&mut self) -> Result<String, Error> {
        self.skip_space()?;
        let name = leading_name(self.rest()).to_owned();
        self.advance(name.len());
        if !self.outer.is_empty() {
            self.expand(0)?;
        }
        if name.is_empty() { Err(self.expected("a name")) } else { Ok(name) }
    }

    /// The text up to `end`, which is taken too.
    pub fn until(&mut self, end: &str) -> Result<String, Error> {
        let (text, _) = self.rest().split_once(end).ok_or_else(|| self.invalid(format!("no `{end}` closes this")))?;
        let text = text.to_owned();
        self.advance(text.len() + end.len());
        Ok(text)
    }

    /// The next token if it is quoted, as it is written.
    pub fn literal(&mut self) -> Result<Option<String>, Error> {
        self.opening_quote()?.map(|quote| self.until(quote)).transpose()
    }

    /// The next token if it is quoted, as the replacement text of an entity: parameter entities and character
    /// references are expanded, and general entities are not (XML 1.0, 4.5).
    pub fn entity_value(&mut self) -> Result<Option<String>, Error> {
        let Some(quote) = self.opening_quote()? else { return Ok(None) };
        let (start, depth, mut value) = (self.position(), self.outer.len(), String::new());
        // A quote that comes out of an entity does not end the literal.
        while !(self.outer.len() == depth && self.eat_here(quote)) {
            match self.rest().chars().next() {
                None if self.outer.len() > depth && self.leave() => {}
                None => return Err(self.model.sources.invalid(start, format!("no `{quote}` closes this"))),
                Some('%') if self.enter_reference()? => {}
                Some('&') if self.eat_here("&#") => value.push(self.character()?),
                Some(first) => {
                    let rest = self.rest();
                    let plain = rest.bytes().position(|byte| b"%&\"'".contains(&byte)).unwrap_or(rest.len());
                    let end = plain.max(first.len_utf8());
                    value.push_str(&rest[..end]);
                    self.advance(end);
                }
            }
        }
        Ok(Some(value))
    }

    fn opening_quote(&mut self) -> Result<Option<&'static str>, Error> {
        self.skip_space()?;
        Ok(["\"", "'"].into_iter().find(|quote| self.eat_here(quote)))
    }

    /// The rest of a character reference, after its `&#`.
    fn character(&mut self) -> Result<char, Error> {
        let radix = if self.eat_here("x") { 16 } else { 10 };
        let digits = self.until(";")?;
        let character = u32::from_str_radix(&digits, radix).ok().and_then(char::from_u32).filter(|&c| c != '\0');
        character.ok_or_else(|| self.invalid(format!("`{digits:.30}` is not the number of a character")))
    }

    /// Goes into the parameter entity that is referred to here, if one is.
    fn enter_reference(&mut self) -> Result<bool, Error> {
        let Some(after) = self.rest().strip_prefix('%') else { return Ok(false) };
        let entity = leading_name(after).to_owned();
        if entity.is_empty() || !after[entity.len()..].starts_with(';') {
            return Ok(false);
        }
        let (text, source) = self.replacement(&entity)?;
        self.expand(text.len())?;
        if self.frame.entity == entity || self.outer.iter().any(|frame| frame.entity == entity) {
            return Err(self.invalid(format!("parameter entity `%{entity};` refers to itself")));
        }
        if self.outer.len() == MAX_DEPTH {
            return Err(self.invalid(format!("parameter entities are nested more than {MAX_DEPTH} deep")));
        }
        self.advance(entity.len() + "%;".len());
        // A module's text declaration is no part of its replacement text.
        let offset = source.and(text.strip_prefix("<?xml ")).and_then(|_| text.find("?>")).map_or(0, |end| end + 2);
        self.outer.push(std::mem::replace(&mut self.frame, Frame { entity, text, offset, source }));
        Ok(true)
    }

    fn expand(&mut self, bytes: usize) -> Result<(), Error> {
        self.expansion += bytes + TOKEN_COST;
        if self.expansion > MAX_EXPANSION {
            return Err(self.invalid(format!("parameter entities expand to more than {} MiB", MAX_EXPANSION >> 20)));
        }
        Ok(())
    }

    /// The text of a parameter entity, and its source if it is a file. A module that is missing is empty.
    fn replacement(&mut self, entity: &str) -> Result<(Arc<str>, Option<usize>), Error> {
        let (location, from) = match self.parameters.get(entity).cloned() {
            Some(Parameter::Text(text)) => return Ok((text, None)),
            Some(Parameter::File { location, from }) => (location, from),
            None => {
                let hint = MissingFile::hint(&self.model.missing_files).unwrap_or_default();
                return Err(self.invalid(format!("parameter entity `%{entity};` is not declared{hint}")));
            }
        };
        let Some(path) = self.finder.find(self.model.sources.path(from), &location) else {
            self.model.missing_files.push(MissingFile { location, namespace: None });
            self.parameters.insert(entity.to_owned(), Parameter::Text("".into()));
            return self.replacement(entity);
        };
        let source = self.model.sources.read(&path)?;
        Ok((self.model.sources.text(source), Some(source)))
    }

    /// Goes back to where the current entity was referred to. False in the DTD itself.
    fn leave(&mut self) -> bool {
        self.outer.pop().map(|frame| self.frame = frame).is_some()
    }
}

fn leading_name(text: &str) -> &str {
    let end = text.find(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"_-.:".contains(c));
    &text[..end.unwrap_or(text.len())]
}
