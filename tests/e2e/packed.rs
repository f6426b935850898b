//! Packings and archives, through the commands.
