use serde::de::DeserializeOwned;

use super::InputError;

/// Reads TOML, with the line and column of any fault.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    toml::from_str(text).map_err(|error| {
        InputError::at_offset(text, error.span().map_or(0, |span| span.start), error.message())
    })
}
