//! Small inputs stay cheap.
