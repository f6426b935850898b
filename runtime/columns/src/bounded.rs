//! Keeps the memory of a chunk near its size, whatever it becomes.
//!
//! A few bytes of XML can become many: each item of a list takes room in every column of its struct, and
//! each element may repeat a long default or a namespace's URI. Such a chunk is converted piece by piece.

use xsdgen_read::xml::{Chunk, Cursor, Span, Tally};
use xsdgen_read::{Fault, Reason};

use crate::{BATCH_BYTES, Converted, Converter};

/// What a chunk may become. An ordinary one stays far below it, and so is read only once.
pub const CHUNK_BYTES: usize = 64 << 20;
/// What the arrays of one record may take beside its texts.
pub const RECORD_BYTES: usize = 1 << 30;
const PIECES: usize = 8;

/// How much one attempt at some records may make of them.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    /// `None` for a single record, which cannot be split.
    bytes: Option<usize>,
}

impl Room {
    fn new(chunk: &Chunk, bytes: usize) -> Self {
        Self { bytes: chunk.spans().nth(1).map(|_| bytes) }
    }

    /// Does what [`Chunk::read_unentered_records`] does, but gives up once the values are too long.
    #[inline]
    pub fn read_records<'c>(
        self,
        chunk: &'c Chunk,
        converter: &impl Converter,
        mut read: impl FnMut(&'c Span, &mut Cursor<'_>) -> Result<(), Fault>,
    ) -> Option<Tally> {
        let (mut spent, mut is_whole) = (0, true);
        let tally = chunk.read_unentered_records(converter.matcher(), converter.options(), |span, cursor| {
            is_whole = self.holds(spent);
            if is_whole { read(span, cursor).map(|()| spent += cursor.value_bytes()) } else { Ok(()) }
        });
        is_whole.then_some(tally)
    }

    /// Whether the records may become arrays of so many [bytes](crate::Column::dense_bytes).
    pub fn holds(self, bytes: usize) -> bool {
        self.bytes.is_none_or(|room| bytes <= room)
    }

    /// Refuses a record that is too large even by itself.
    #[inline]
    pub fn admit(self, dense_bytes: impl FnOnce() -> usize) -> Result<(), Fault> {
        if self.bytes.is_none() && dense_bytes() > RECORD_BYTES {
            let what =
                "bytes in the columns of a record (TableOptions::select and LayoutOptions::max_columns give fewer)";
            return Err(Fault::new("", Reason::Limit { what, limit: RECORD_BYTES }));
        }
        Ok(())
    }
}

/// What `attempt` makes of `chunk`. It gives `None` if that does not fit the room, and is then given pieces.
///
/// Each piece is converted twice: for the tally, which is needed first, and when its batches are asked for.
pub fn bounded(chunk: &Chunk, attempt: impl Fn(&Chunk, Room) -> Option<Converted> + Send + 'static) -> Converted {
    if let Some(whole) = attempt(chunk, Room::new(chunk, CHUNK_BYTES)) {
        return whole;
    }
    let (mut tally, mut pieces) = (Tally::default(), Vec::new());
    let split = |chunk: &Chunk| Vec::from_iter(chunk.split(PIECES)).into_iter().rev();
    let mut open = Vec::from_iter(split(chunk));
    while let Some(piece) = open.pop() {
        match attempt(&piece, Room::new(&piece, BATCH_BYTES)) {
            Some(converted) => {
                tally.merge(converted.tally);
                pieces.push(piece);
            }
            None => open.extend(split(&piece)),
        }
    }
    let again = move |piece| attempt(&piece, Room::new(&piece, BATCH_BYTES)).expect("it has fitted before").batches;
    Converted::new(pieces.into_iter().flat_map(again), tally)
}
