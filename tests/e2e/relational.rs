//! `--layout relational`, through the commands.
