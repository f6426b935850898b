//! Reads whole records by a track, from the `<` of their start tag on.

use std::vec::Drain;

use xsdgen_plan::Field;

use super::{Track, Tree};
use crate::Rescued;
use crate::walk::lookup::Expected;
use crate::walk::{Child, Walker};
use crate::xml::Cursor;

/// The track of one kind of record.
#[derive(Debug, Default)]
pub struct RecordTrack {
    track: Track,
    /// `None` for records that no track can read.
    record: Option<Expected>,
}

impl RecordTrack {
    /// The track of the records that `record` declares, in the plan of `walker`.
    pub fn new(walker: &Walker, record: &Field) -> Self {
        let namespace = walker.namespaces.of(&record.xml.namespace);
        let record = Expected::new((0, record)).filter(|_| record.alternatives.is_empty());
        Self { track: Track::default(), record: record.map(|record| Expected { namespace, ..record }) }
    }

    /// Reads all of the record that `cursor` is still before into `tree`, or else nothing, and says which.
    #[inline(always)]
    pub fn read(&mut self, walker: &Walker, cursor: &mut Cursor<'_>, tree: &mut impl Tree) -> bool {
        self.track.spare.trimmed.clear();
        let Some(record) = &self.record else { return false };
        let name = cursor.record_tag().and_then(|tag| cursor.local_name(tag));
        // The record's namespace, whichever it is, stands for the one that the record is declared in.
        cursor.prefix_namespace = record.namespace;
        let is_read = name.is_some_and(|name| record.name.names(name))
            && self.track.read(Child { walker, cursor, expected: record, at: 0 }, tree);
        if !is_read {
            self.track.spare.trimmed.clear();
        }
        is_read
    }

    /// What is rescued of the record that has just been read: each of its own attributes that was trimmed. The caller
    /// gives the pieces their table and their ordinal.
    #[inline]
    pub fn rescued(&mut self) -> Drain<'_, Rescued> {
        self.track.spare.trimmed.drain(..)
    }
}
