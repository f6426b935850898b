//! End-to-end tests: the real commands and the public API, each test in a fresh folder.

mod after_load;
mod checksums;
mod current;
mod flags;
mod formats;
mod hooks;
mod inputs;
mod ledger;
mod presets;
#[cfg(unix)]
mod processes;
mod support;
