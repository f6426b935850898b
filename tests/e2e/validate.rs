//! `--validate`, through the commands.
