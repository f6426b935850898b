//! An element as the one value of a column: its text, its JSON or its XML.

use std::{borrow::Cow, collections::BTreeMap};

use xsdgen_plan::{Kind, Scalar};
use xsdgen_read::{
    Fault,
    walk::text::{keeps_blanks, significant},
    xml::{Cursor, QName, Token, normalize_line_ends},
};

use super::{exclude::Exclusions, tree::Take};

/// How elements are taken.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    /// Whether the keys of JSON are local names.
    pub strips_prefixes: bool,
}

impl Capture {
    /// Reads to the end of the element that has just started and gives its value, unless that is null.
    pub fn take<'a>(
        self,
        cursor: &mut Cursor<'a>,
        take: &Take,
        excluded: &Exclusions,
    ) -> Result<Option<Cow<'a, str>>, Fault> {
        match take {
            Take::Xml => Ok(Some(normalize_line_ends(&excluded.cut(cursor)?).into_owned().into())),
            Take::Json => Ok(without(excluded, cursor, |cursor| self.json(cursor))?.map(Cow::from)),
            Take::Text { scalar, default } => {
                let (name, is_nil) = (cursor.name().local, cursor.is_nil());
                let content = match scalar.kind {
                    Kind::Markup => without(excluded, cursor, |cursor| cursor.mixed_content())?.into(),
                    _ => cursor.plain_text().map_or_else(|| cursor.text(), |plain| Ok(plain.into()))?,
                };
                if is_nil && !content.trim_ascii().is_empty() {
                    cursor.lose(&format!("{name}/#text"))?;
                }
                Ok(if is_nil { None } else { text(cursor, content, scalar, default) })
            }
        }
    }

    /// The content of the element as compact JSON; `None` if it is nil and has nothing.
    fn json(self, cursor: &mut Cursor<'_>) -> Result<Option<String>, Fault> {
        // Each key with its rank by first appearance, and its values.
        let mut members: BTreeMap<Cow<'_, str>, (usize, Vec<String>)> = BTreeMap::new();
        let mut add = |key, value| {
            let rank = members.len();
            members.entry(key).or_insert((rank, Vec::new())).1.push(value);
        };
        for attribute in cursor.attributes() {
            let value = significant(cursor, &Scalar::STRING, &attribute.value);
            add(format!("@{}", self.key(attribute.name)).into(), quoted(value));
        }
        let (is_nil, mut content, mut has_children) = (cursor.is_nil(), String::new(), false);
        loop {
            match cursor.token()? {
                Token::Start(name) => {
                    has_children = true;
                    add(self.key(name).into(), self.json(cursor)?.unwrap_or_else(|| "null".to_owned()));
                }
                Token::Text(piece) => content.push_str(&piece),
                Token::End => break,
            }
        }
        let is_layout = has_children && content.trim_ascii().is_empty();
        let content = if is_layout { "" } else { significant(cursor, &Scalar::STRING, &content) };
        if members.is_empty() {
            return Ok((!is_nil || !content.is_empty()).then(|| quoted(content)));
        }
        let mut members: Vec<_> = members.into_iter().map(|(key, (rank, values))| (rank, key, values)).collect();
        members.sort_unstable_by_key(|&(rank, ..)| rank);
        members.extend((!content.is_empty()).then(|| (0, "#text".into(), vec![quoted(content)])));
        let member = |(_, key, values): (_, Cow<'_, str>, Vec<String>)| match &values[..] {
            [one] => format!("{}:{one}", quoted(&key)),
            several => format!("{}:[{}]", quoted(&key), several.join(",")),
        };
        Ok(Some(format!("{{{}}}", members.into_iter().map(member).collect::<Vec<_>>().join(","))))
    }

    fn key<'n>(self, name: QName<'n>) -> &'n str {
        if self.strips_prefixes { name.local } else { name.full }
    }
}

/// Has `read` take the element as it would be without what is `excluded` from it.
fn without<T>(
    excluded: &Exclusions,
    cursor: &mut Cursor<'_>,
    read: impl FnOnce(&mut Cursor<'_>) -> Result<T, Fault>,
) -> Result<T, Fault> {
    if excluded.is_empty() {
        return read(cursor);
    }
    let xml = excluded.cut(cursor)?;
    read(&mut Cursor::enter(&xml, cursor.scope(), cursor.options())?)
}

fn text<'a>(cursor: &Cursor<'_>, content: Cow<'a, str>, scalar: &Scalar, default: &str) -> Option<Cow<'a, str>> {
    let value = match content {
        Cow::Borrowed(content) => Cow::from(significant(cursor, scalar, content)),
        Cow::Owned(content) => significant(cursor, scalar, &content).to_owned().into(),
    };
    match &*value {
        "" if !default.is_empty() => Some(significant(cursor, scalar, default).to_owned().into()),
        "" if scalar.kind != Kind::Marker && !keeps_blanks(cursor, scalar) => None,
        _ => Some(value),
    }
}

/// `text` as a JSON string.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
