//! Text that comes from outside: reading files as people save them, and showing it safely.

mod command;
mod create;
mod decode;
mod error;
mod last_words;
mod show;
mod toml;

pub(crate) use command::{command_name, doctor_command, set_command_name};
pub(crate) use create::{
    create, create_numbered, is_same_file, refuse_filled_folder, refuse_to_overwrite, unwritable,
};
pub(crate) use decode::{
    BYTE_ORDER_MARK, Encoding, MAX_FILE_BYTES, as_saved, has_utf16_mark, read_file, tidy,
};
pub use error::InputError;
pub(crate) use last_words::last_words;
pub use show::quote;
pub(crate) use show::{did_you_mean, file_name, plural, visible, visible_lines};
pub(crate) use toml::parse_toml;
