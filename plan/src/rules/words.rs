//! Plain data as words of ASCII that need no escaping in Rust source.

use std::fmt::{Display, Write};
use std::str::SplitAsciiWhitespace;

const LINE_WIDTH: usize = 116;

#[derive(Default)]
pub(super) struct Writer {
    pub text: String,
    line_start: usize,
}

impl Writer {
    pub fn word(&mut self, word: impl Display) {
        let space = self.text.len();
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{}{word}", if space == 0 { "" } else { " " });
        if space > 0 && self.text.len() - self.line_start > LINE_WIDTH {
            self.text.replace_range(space..=space, "\n");
            self.line_start = space + 1;
        }
    }
}

pub(super) type Reader<'t> = SplitAsciiWhitespace<'t>;

pub(super) trait Words: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader) -> Option<Self>;
}

/// Implements [`Words`] for structs, as their fields in the order given.
macro_rules! structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Words for $name {
            fn write(&self, writer: &mut Writer) {
                $(self.$field.write(writer);)*
            }
            fn read(reader: &mut Reader) -> Option<Self> {
                Some(Self { $($field: Words::read(reader)?),* })
            }
        }
    )*};
}

/// Implements [`Words`] for enums, as a variant's word and then its fields.
macro_rules! enums {
    ($($name:ident { $($word:literal $variant:ident $(($($field:ident),*))?),* })*) => {$(
        impl Words for $name {
            fn write(&self, writer: &mut Writer) {
                match self {$(
                    Self::$variant $(($($field),*))? => {
                        writer.word($word);
                        $($($field.write(writer);)*)?
                    }
                )*}
            }
            fn read(reader: &mut Reader) -> Option<Self> {
                match reader.next()? {
                    $($word => {
                        $($(let $field = Words::read(reader)?;)*)?
                        Some(Self::$variant $(($($field),*))?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

pub(super) use {enums, structs};

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Words for $number {
            fn write(&self, writer: &mut Writer) {
                writer.word(self);
            }
            fn read(reader: &mut Reader) -> Option<Self> {
                reader.next()?.parse().ok()
            }
        }
    )*};
}

numbers!(u32, u64, usize);

impl Words for bool {
    fn write(&self, writer: &mut Writer) {
        writer.word(if *self { 'y' } else { 'n' });
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        Some(reader.next()? == "y")
    }
}

/// A string starts with a backtick, and spells an awkward character as `%`, its code in hex, and `;`.
impl Words for String {
    fn write(&self, writer: &mut Writer) {
        let is_plain = |c: char| c.is_ascii_graphic() && !"%\"\\".contains(c);
        let spell = |f: &mut std::fmt::Formatter| {
            f.write_char('`')?;
            self.chars().try_for_each(|c| if is_plain(c) { f.write_char(c) } else { write!(f, "%{:x};", c as u32) })
        };
        writer.word(std::fmt::from_fn(spell));
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        let mut pieces = reader.next()?.strip_prefix('`')?.split('%');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (code, rest) = piece.split_once(';')?;
            text.push(char::from_u32(u32::from_str_radix(code, 16).ok()?)?);
            text.push_str(rest);
        }
        Some(text)
    }
}

impl<T: Words> Words for Option<T> {
    fn write(&self, writer: &mut Writer) {
        match self {
            Some(value) => value.write(writer),
            None => writer.word('-'),
        }
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        if reader.clone().next()? == "-" { reader.next().map(|_| None) } else { T::read(reader).map(Some) }
    }
}

impl<T: Words> Words for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.word(self.len());
        self.iter().for_each(|item| item.write(writer));
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        (0..usize::read(reader)?).map(|_| T::read(reader)).collect()
    }
}

impl<T: Words> Words for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        T::read(reader).map(Box::new)
    }
}

impl<A: Words, B: Words> Words for (A, B) {
    fn write(&self, writer: &mut Writer) {
        self.0.write(writer);
        self.1.write(writer);
    }
    fn read(reader: &mut Reader) -> Option<Self> {
        Some((A::read(reader)?, B::read(reader)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_string_comes_back_from_words_that_are_safe_in_a_literal() {
        let odd =
            ["", "-", "a b\r\n", "\"#\\", "%41;", "é\u{202e}😀", &"long".repeat(50)].map(|text| Some(text.into()));
        let (strings, mut writer): (Vec<Option<String>>, _) = ([&odd[..], &[None]].concat(), Writer::default());
        strings.write(&mut writer);
        assert!(writer.text.is_ascii() && !writer.text.contains(['"', '\\', '\r']), "{}", writer.text);
        assert_eq!(Words::read(&mut writer.text.split_ascii_whitespace()), Some(strings));
    }
}
