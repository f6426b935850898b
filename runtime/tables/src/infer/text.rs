//! Whether an element that has had both text and children is a text with markup, or a structure with stray text.

use serde::{Deserialize, Serialize};

/// Among this many children for each run of words, the words are stray.
const CHILDREN_PER_RUN: u64 = 5;

/// The content of one element.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Occurrence {
    children: u64,
    has_text: bool,
    /// The runs of text that have a letter or a digit.
    words: u64,
}

impl Occurrence {
    pub fn add_child(&mut self) {
        self.children += 1;
    }

    /// Adds text that is more than white space.
    pub fn add_text(&mut self, text: &str) {
        self.has_text = true;
        self.words += u64::from(text.chars().any(char::is_alphanumeric));
    }

    pub fn has_children(self) -> bool {
        self.children > 0
    }
}

/// What the text at one place has been like. Only what has been settled outlasts a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Text {
    has_text: bool,
    /// Whether any of it was more than punctuation between children.
    has_words: bool,
    /// What an earlier run made of it, which its column has to stay.
    settled: Option<Form>,
    /// The occurrences that were children with at most stray text, text alone, and text with markup.
    #[serde(skip)]
    structured: u64,
    #[serde(skip)]
    plain: u64,
    #[serde(skip)]
    mixed: u64,
    /// Whether one of the structured ones had several children.
    #[serde(skip)]
    has_several: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Form {
    Text,
    Structure,
}

impl Text {
    pub(super) fn add(&mut self, Occurrence { children, has_text, words }: Occurrence) {
        self.has_text |= has_text;
        self.has_words |= words > 0 || (has_text && children == 0);
        match children {
            0 => self.plain += u64::from(has_text),
            _ if children < words * CHILDREN_PER_RUN => self.mixed += 1,
            _ => (self.structured, self.has_several) = (self.structured + 1, self.has_several || children > 1),
        }
    }

    /// What most occurrences were; `None` if all were empty.
    fn form(&self) -> Option<Form> {
        // One child alone may be a sentence that is all in italics.
        let wins_tie = self.mixed == 0 || self.has_several;
        self.settled.or(match (self.structured, self.plain + self.mixed) {
            (0, 0) => None,
            (structured, others) if structured + u64::from(wins_tie) > others => Some(Form::Structure),
            _ => Some(Form::Text),
        })
    }

    /// Whether the element's content is a value, with any children as its markup.
    pub fn is_value(&self) -> bool {
        self.has_text && self.form() == Some(Form::Text)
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
        self.settled.is_none() && self.has_text && self.structured + self.mixed > 0
    }

    pub(super) fn settle(&mut self, form: Form) {
        self.settled = Some(form);
    }

    /// What the next run is to know.
    pub(super) fn kept(&self) -> Self {
        Self { has_text: self.has_text, has_words: self.has_words, settled: self.form(), ..Self::default() }
    }
}
