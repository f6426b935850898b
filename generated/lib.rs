//! The presets.

pub mod commands;
