//! The types of `--model exact`: read, changed and written.
