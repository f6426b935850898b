//! Reading and writing the types that `xsdgen --model exact` generates.
//!
//! This is a part of `xsdgen-runtime`, whose paths are the API. The paths here change without notice.
