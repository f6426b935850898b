//! `--carry`: the values from around the records, as the splitter passes them.
//!
//! A value holds for the records after it. It lapses when an element that holds both it and records ends, and when a
//! namesake of one of its ancestors starts in that ancestor's place.

use std::sync::Arc;

use memchr::memmem::Finder;

use super::{Cutter, input::Source};
use crate::{Chunk, Cursor, Fault, FileError, Scope, Token};

/// The longest element whose text can be carried. Every row gets a copy.
const MAX_BYTES: usize = 64 << 10;

/// The value of each carried path that holds now.
#[derive(Default)]
pub(super) struct Carried {
    pub values: Option<Arc<Vec<Option<String>>>>,
    /// For each value, the element that it was read from.
    origins: Vec<Option<Origin>>,
}

#[derive(Clone)]
struct Origin {
    element: Scope,
    /// How many elements, from the root down, have been open ever since.
    open_depth: usize,
}

impl Carried {
    pub fn new(paths: usize) -> Self {
        Self { values: (paths > 0).then(|| Arc::new(vec![None; paths])), origins: vec![None; paths] }
    }

    /// The bytes that each record gains.
    pub fn bytes(&self) -> usize {
        self.values.as_ref().map_or(0, |values| values.iter().flatten().map(String::len).sum())
    }

    /// Notes that the element at `depth` ends.
    pub fn leave(&mut self, depth: usize, had_records: bool) {
        self.drop_where(|origin| origin.open_depth >= depth && (had_records || depth == 1));
        self.origins.iter_mut().flatten().for_each(|origin| origin.open_depth = origin.open_depth.min(depth - 1));
    }

    fn enter(&mut self, element: &Scope) {
        let is_replaced = |old: &Scope| old.depth == element.depth && old.name().local == element.name().local;
        self.drop_where(|origin| origin.open_depth + 1 == element.depth && origin.element.elements().any(is_replaced));
    }

    fn drop_where(&mut self, has_lapsed: impl Fn(&Origin) -> bool) {
        for index in 0..self.origins.len() {
            if self.origins[index].take_if(|origin| has_lapsed(origin)).is_some() {
                self.set(index, None);
            }
        }
    }

    fn set(&mut self, index: usize, value: Option<&str>) {
        if let Some(values) = &mut self.values {
            Arc::make_mut(values)[index] = value.map(str::trim_ascii).filter(|it| !it.is_empty()).map(str::to_owned);
        }
    }
}

impl Cutter<dyn Source + '_> {
    /// Takes what is carried of `element`, whose start tag ends at `tag_end` and has not been passed yet.
    pub(super) fn carry(&mut self, element: &Scope, tag_end: usize, empty: bool) -> Result<(), FileError> {
        self.carried.enter(element);
        for index in 0..self.matcher.carried.len() {
            let path = &self.matcher.carried[index];
            let value = match &path.attribute {
                _ if !element.is_at(&path.steps, path.is_absolute) => continue,
                Some(wanted) => {
                    let mut attributes = element.attributes().filter(|(name, _)| name.local == wanted.local);
                    let found = attributes.find(|(name, _)| wanted.accepts(element.attribute_namespace(*name)));
                    let Some((_, value)) = found else { continue };
                    value
                }
                None if empty => String::new(),
                None => self.text_of(element, tag_end)?,
            };
            self.carried.set(index, Some(&value));
            self.carried.origins[index] = Some(Origin { element: element.clone(), open_depth: element.depth });
        }
        Ok(())
    }

    fn text_of(&mut self, element: &Scope, tag_end: usize) -> Result<String, FileError> {
        let Some(end) = self.scanner.near_element_end(&Finder::new(element.name().full), tag_end, MAX_BYTES)? else {
            return Err(self.scanner.limit("bytes in an element that TableOptions::carry names", MAX_BYTES as u64));
        };
        let (position, encoding, mut text) =
            (self.scanner.position(), self.scanner.input.encoding.name(), String::new());
        let bytes = self.scanner.bytes(self.at..end);
        let read = |cursor: &mut Cursor<'_>| all_text(cursor).map(|all| text = all);
        match Chunk::read_other(bytes, position, encoding, &self.scope, &self.options, read) {
            Ok(_) => Ok(text),
            Err(fault) => Err(self.scanner.ill_formed(format!("TableOptions::carry cannot read {fault}"))),
        }
    }
}

/// The characters in the element that has just started, at every depth.
fn all_text(cursor: &mut Cursor<'_>) -> Result<String, Fault> {
    let (mut all, mut depth) = (String::new(), 1);
    while depth > 0 {
        match cursor.token()? {
            Token::Start(_) => depth += 1,
            Token::Text(text) => all.push_str(&text),
            Token::End => depth -= 1,
        }
    }
    Ok(all)
}
