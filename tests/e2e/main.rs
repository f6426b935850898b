//! End-to-end tests: the real commands and the public API, each test in a fresh folder.

mod after_load;
mod agreement;
mod bounds;
mod checksums;
mod current;
mod dirty;
mod exact;
mod flags;
mod flatten;
mod formats;
mod generated;
mod hooks;
mod infer;
mod inputs;
mod ledger;
mod marcxml;
mod nodes;
mod packed;
mod presets;
#[cfg(unix)]
mod processes;
mod relational;
mod schemas;
mod support;
mod tidy;
mod transforms;
mod validate;
