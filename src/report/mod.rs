mod json;
pub(crate) mod style;
pub(crate) use json::write_json;
pub(crate) mod html;
pub(crate) mod terminal;
