//! `--tidy`, through the commands.
