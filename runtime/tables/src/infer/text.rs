//! Whether an element that has had both text and children is a text with markup, or a structure with stray text.
//!
//! The answer rests on what has ever been seen, and not on how often. So it does not depend on the order of the files,
//! nor on how they are divided among runs.

use serde::{Deserialize, Serialize};

/// Among this many children for each run of text, the text is stray.
const CHILDREN_PER_RUN: u64 = 10;
/// So many children of different names, with no text among them, are fields. In a record, two are enough.
const FIELDS: u64 = 3;

/// The content of one element.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Occurrence {
    children: u64,
    /// How many different names the children have.
    names: u64,
    /// The runs of text between the children that are more than white space.
    runs: u64,
    is_in_run: bool,
    /// Whether some text has a letter, a digit or a sign.
    has_words: bool,
    /// Whether some text has a letter or a digit.
    has_letters: bool,
    /// Whether some text is a separator with a space, as in `<a/>, <b/>`.
    has_pause: bool,
    /// Whether white space comes before the first child, which shows that it only lays the children out.
    pub is_padded: bool,
    /// The number of children before the first space that follows a child and has no line break.
    first_gap: Option<u64>,
}

impl Occurrence {
    pub fn add_child(&mut self, is_new_name: bool) {
        (self.children, self.is_in_run) = (self.children + 1, false);
        self.names += u64::from(is_new_name);
    }

    pub fn add_text(&mut self, text: &str) {
        let is_spaced = || text.contains(' ') && !text.contains('\n');
        if !text.trim_ascii().is_empty() {
            self.runs += u64::from(!std::mem::replace(&mut self.is_in_run, true));
            self.has_letters = self.has_letters || text.chars().any(char::is_alphanumeric);
            self.has_words = self.has_words || !text.chars().all(is_separator);
            self.has_pause |= !self.has_words && is_spaced();
        } else if self.children == 0 {
            self.is_padded |= !text.is_empty();
        } else if self.first_gap.is_none() && !self.is_padded && is_spaced() {
            self.first_gap = Some(self.children);
        }
    }

    pub fn has_children(self) -> bool {
        self.children > 0
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '|' | '\u{200b}' | '\u{feff}')
}

/// What the text at one place has been like.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Text {
    has_text: bool,
    /// Whether any of it was more than separators between children.
    has_words: bool,
    /// What the element has to stay, as its stored rows could not follow a change.
    settled: Option<Form>,
    has_children: bool,
    /// Whether it has had text on both sides of a child or, unless it is a record, letters beside one.
    was_sentence: bool,
    /// Whether it has had text alone, one run of text beside its children, or a space between them.
    was_phrase: bool,
    /// Whether it has had several fields, and no text.
    was_fields: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Form {
    Text,
    Structure,
}

impl Text {
    /// A record that became a text would cost its table every column, so spaces and separators do not count in one.
    pub(super) fn add(&mut self, content: Occurrence, is_record: bool) {
        let Occurrence { children, names, runs, has_words, has_letters, has_pause, first_gap, .. } = content;
        let is_text = has_words || (children == 0 && runs > 0) || (has_pause && !is_record);
        self.has_text |= runs > 0;
        self.has_words |= is_text;
        self.has_children |= children > 0;
        if is_text && children < runs * CHILDREN_PER_RUN {
            self.was_phrase = true;
            self.was_sentence |= runs > 1 || (has_letters && children > 0 && !is_record);
        } else if names >= FIELDS - u64::from(is_record) {
            self.was_fields = true;
        } else {
            self.was_phrase |= !is_record && first_gap.is_some_and(|before| before < children);
        }
    }

    /// Whether [`add`](Self::add) would change nothing.
    #[inline]
    pub(super) fn has_had(self, content: Occurrence, is_record: bool) -> bool {
        let mut after = self;
        after.add(content, is_record);
        after == self
    }

    /// `None` if it has always been empty.
    fn form(&self) -> Option<Form> {
        let is_text = self.was_sentence || (self.was_phrase && !self.was_fields);
        self.settled.or(if is_text { Some(Form::Text) } else { self.has_children.then_some(Form::Structure) })
    }

    /// Whether the element's content is a value, with any children as its markup.
    pub fn is_value(&self) -> bool {
        self.form() == Some(Form::Text)
    }

    /// Whether it is a value, whatever else may be seen of it.
    pub(super) fn is_prose(&self) -> bool {
        self.was_sentence && self.is_value()
    }

    /// Whether the element is a structure, and has had text all the same.
    pub fn is_loose(&self) -> bool {
        self.has_text && self.form() == Some(Form::Structure)
    }

    /// Whether that text is worth a column.
    pub fn has_loose_words(&self) -> bool {
        self.is_loose() && self.has_words
    }

    /// Whether it has had both text and children, and could still be taken for either.
    pub(super) fn is_open(&self) -> bool {
        self.settled.is_none() && (self.has_text || self.was_phrase) && self.has_children
    }

    pub(super) fn settle(&mut self, form: Form) {
        self.settled = Some(form);
    }

    /// The same, but bound to stay what it is now.
    pub(super) fn settled(&self) -> Self {
        Self { has_text: self.has_text, has_words: self.has_words, settled: self.form(), ..Self::default() }
    }
}
