//! Cuts a batch into slices that are small when they are spelt out.
//!
//! Columns without values share their memory, so a batch can be far smaller than its JSON or its IPC message.

use arrow_array::{Array, RecordBatch};

/// No ordinary batch is as large.
const SLICE_BYTES: usize = 32 << 20;

/// `batch` in slices of equally many rows.
pub(crate) fn of(batch: &RecordBatch) -> impl Iterator<Item = RecordBatch> {
    let len = batch.num_rows();
    let rows = len.div_ceil(size(batch).div_ceil(SLICE_BYTES).max(1)).max(1);
    (0..len).step_by(rows).map(move |start| batch.slice(start, rows.min(len - start)))
}

/// Whether `batch` is more than one slice.
pub(crate) fn is_large(batch: &RecordBatch) -> bool {
    size(batch) > SLICE_BYTES
}

/// A shared buffer counts for each array that has it.
fn size(batch: &RecordBatch) -> usize {
    batch.columns().iter().map(|column| column.get_buffer_memory_size()).sum()
}
