mod json;
pub(crate) mod style;
pub(crate) use json::write_json;
