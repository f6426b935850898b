//! Input as people really have it, in each way of reading.
