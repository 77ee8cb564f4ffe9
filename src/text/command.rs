//! The name of the running command, for advice that is given far from the command line.

use std::sync::OnceLock;

static NAME: OnceLock<String> = OnceLock::new();

pub(crate) fn set_command_name(name: &str) {
    NAME.get_or_init(|| name.to_owned());
}

pub(crate) fn command_name() -> &'static str {
    NAME.get().map_or("referee", String::as_str)
}

/// The command that checks this machine, between backquotes.
pub(crate) fn doctor_command() -> String {
    format!("`{} doctor`", command_name())
}
