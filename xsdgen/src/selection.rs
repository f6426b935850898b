//! Which elements of a document are the records.

use crate::Error;

/// Which elements are the records.
///
/// The default is level 1 under the global elements that nothing refers to.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    mode: Mode,
    root: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Default,
    Tag {
        tag: String,
        table_name: String,
    },
    Level(usize),
    Documents,
}

/// A selection that does not contradict itself.
pub(crate) enum Records<'s> {
    Tag { tag: &'s str, table_name: &'s str },
    Level { level: usize, roots: Roots<'s> },
}

/// The global elements that levels are counted from.
#[derive(Clone, Copy)]
pub(crate) enum Roots<'s> {
    Named(&'s str),
    Unreferenced,
    All,
}

impl Selection {
    /// Every outermost element named `tag`, which is a local name or `{namespace}local`, as one table.
    pub fn tag(tag: impl Into<String>, table_name: impl Into<String>) -> Self {
        Self { mode: Mode::Tag { tag: tag.into(), table_name: table_name.into() }, root: None }
    }

    /// Every element `level` levels below the root, with a table for each name; at 0, the root itself.
    pub fn level(level: usize) -> Self {
        Self { mode: Mode::Level(level), root: None }
    }

    /// The roots themselves, with a table for each.
    #[doc(hidden)]
    pub fn documents() -> Self {
        Self { mode: Mode::Documents, root: None }
    }

    /// The tag and the table, if the records are chosen by tag.
    #[doc(hidden)]
    pub fn chosen_tag(&self) -> Option<(&str, &str)> {
        if let Mode::Tag { tag, table_name } = &self.mode { Some((tag, table_name)) } else { None }
    }

    /// The level and the root, if the records are chosen by them; E1 if the selection contradicts itself.
    #[doc(hidden)]
    pub fn chosen_level(&self) -> Result<Option<(usize, Option<&str>)>, Error> {
        Ok(if let Records::Level { level, .. } = self.records()? { Some((level, self.root.as_deref())) } else { None })
    }

    /// Counts levels from this global element only.
    pub fn under(self, root: impl Into<String>) -> Self {
        Self { root: Some(root.into()), ..self }
    }

    /// What `--xml-tag`, `--table-name`, `--xml-level` and `--root-tag` select; `None` if none is given.
    ///
    /// # Errors
    ///
    /// E1 if they do not go together.
    pub fn from_flags(
        xml_tag: Option<&str>,
        table_name: Option<&str>,
        xml_level: Option<usize>,
        root_tag: Option<&str>,
    ) -> Result<Option<Self>, Error> {
        let selection = match (xml_tag, table_name, xml_level) {
            (Some(tag), Some(table_name), None) => Self::tag(tag, table_name),
            (None, None, Some(level)) => Self::level(level),
            (None, None, None) => return if root_tag.is_some() { refuse(ROOT_WITHOUT_LEVEL) } else { Ok(None) },
            (_, _, Some(_)) => return refuse("--xml-level cannot be combined with --xml-tag or --table-name"),
            (Some(_), None, None) => return refuse("--xml-tag needs --table-name"),
            (None, Some(_), None) => return refuse("--table-name needs --xml-tag"),
        };
        let selection = Self { root: root_tag.map(str::to_owned), ..selection };
        selection.records()?;
        Ok(Some(selection))
    }

    pub(crate) fn records(&self) -> Result<Records<'_>, Error> {
        let root = self.root.as_deref().map(Roots::Named);
        match &self.mode {
            Mode::Default => Ok(Records::Level { level: 1, roots: root.unwrap_or(Roots::Unreferenced) }),
            Mode::Documents => Ok(Records::Level { level: 0, roots: root.unwrap_or(Roots::Unreferenced) }),
            Mode::Tag { .. } if root.is_some() => refuse(ROOT_WITHOUT_LEVEL),
            Mode::Tag { tag, table_name } => Ok(Records::Tag { tag, table_name }),
            &Mode::Level(level) => Ok(Records::Level { level, roots: root.unwrap_or(Roots::All) }),
        }
    }
}

const ROOT_WITHOUT_LEVEL: &str = "--root-tag needs --xml-level";

fn refuse<T>(reason: &'static str) -> Result<T, Error> {
    Err(Error::InvalidSelection { reason })
}
