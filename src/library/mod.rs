//! What a crate can do from Rust. Each type is a thin door to the code that the commands use.

mod one_match;

pub use one_match::{Match, Played};
