//! What `-f delta` adds to a dataset: each table has a log, which says which of the parts in its folder count.
//!
//! A part that leaves a log stays in its folder, for the earlier versions, until the user vacuums.

use std::collections::BTreeMap;
use std::sync::Arc;

use xsdgen_columns::NamedTable;
use xsdgen_delta::Logs;
use xsdgen_formats::signed;
use xsdgen_storage::{self as storage, Announce, Store};

use crate::error::Error;
use crate::holdings::Listing;
use crate::names::Keys;

/// The logs of one dataset's tables.
#[derive(Clone)]
pub(crate) struct Lake {
    logs: Arc<dyn Logs>,
    keys: Keys,
}

impl Lake {
    #[cfg(feature = "cloud")]
    pub(crate) fn new(store: &Arc<dyn Store>, keys: &Keys) -> Result<Self, Error> {
        use crate::bookkeeping::LOAD_INFO;
        use crate::names::{Mark, id_of_part, split_id};

        // Nothing depends on where the rows of `_load_info` are.
        let may_hold = |table: &str, part: &str| {
            table.rsplit('/').next() == Some(LOAD_INFO)
                || Mark::Subset.is_on(part)
                || id_of_part(part).and_then(split_id).is_some()
        };
        Ok(Self { logs: Arc::new(xsdgen_delta::Lake::new(store.clone(), may_hold)), keys: keys.clone() })
    }

    #[cfg(not(feature = "cloud"))]
    pub(crate) fn new(_: &Arc<dyn Store>, _: &Keys) -> Result<Self, Error> {
        Err(Error::setting("--loader-file-format", format!("delta needs {}", storage::Kind::INSTALL)))
    }

    /// Refuses a table that Delta could not hold.
    pub(crate) fn check(&self, NamedTable { name, schema }: &NamedTable) -> Result<(), Error> {
        self.logs.check(&signed(schema)).map_err(|problem| {
            let advice = "--naming portable gives names that it can hold";
            Error::setting("--loader-file-format", format!("delta cannot hold the table {name}: {problem}. {advice}"))
        })
    }

    /// Makes a table one that can be queried, with or without rows.
    pub(crate) fn declare(&self, NamedTable { name, schema }: &NamedTable) -> Result<(), Error> {
        Ok(self.logs.declare(&self.keys.table(name), &signed(schema))?)
    }

    /// Leaves among the `files` of `table` those that count, and returns the names of the others.
    pub(crate) fn sift(&self, table: &str, files: &mut BTreeMap<String, u64>) -> Result<Vec<String>, storage::Error> {
        let parts = self.logs.parts(&self.keys.table(table))?;
        Ok(files.extract_if(.., |name, _| !parts.contains(name)).map(|(name, _)| name).collect())
    }

    /// Takes the parts that someone has deleted out of the logs, as no reader could get past them.
    pub(crate) fn mend(&self, listing: &Listing) -> Result<(), Error> {
        for (table, files) in listing {
            let (key, parts) = (self.keys.table(table), self.logs.parts(&self.keys.table(table))?);
            // Another engine may keep its files in folders of their own.
            let lost = parts.iter().filter(|part| !files.contains_key(*part) && !part.contains('/'));
            if let lost @ [_, ..] = &Vec::from_iter(lost.map(String::as_str))[..] {
                self.logs.change(&key, &[], lost)?;
            }
        }
        Ok(())
    }

    /// What makes one version of each table that gains or loses any of the parts with these keys.
    pub(crate) fn announcement(&self, added: Vec<String>, removed: Vec<String>) -> Announce {
        let logs = self.logs.clone();
        Box::new(move || {
            let mut tables: BTreeMap<_, [Vec<_>; 2]> = BTreeMap::new();
            for (side, keys) in [&added, &removed].into_iter().enumerate() {
                for (table, name) in keys.iter().filter_map(|key| key.rsplit_once('/')) {
                    tables.entry(table).or_default()[side].push(name);
                }
            }
            tables.iter().try_for_each(|(table, [added, removed])| logs.change(table, added, removed))
        })
    }
}
