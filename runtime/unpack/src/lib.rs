//! A download as it is published: packings and archives.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.
