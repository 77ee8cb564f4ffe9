//! Watching a match in a terminal.
