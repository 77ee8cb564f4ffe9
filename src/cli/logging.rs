//! The log on stderr that `-v`, `-vv` and `RUST_LOG` ask for.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::{format, time};
use tracing_subscriber::prelude::*;

use crate::text::visible;

pub(super) fn start(verbosity: u8) {
    let targets = match (verbosity, std::env::var("RUST_LOG")) {
        (0, Ok(filter)) => filter.parse().unwrap_or_default(),
        (0, Err(_)) => return,
        (1, _) => Targets::new().with_default(Level::DEBUG),
        _ => Targets::new().with_default(Level::TRACE),
    };
    // Every field passes through here, so no event can put a stranger's escape codes on the terminal.
    let fields = format::debug_fn(|out, field, value| {
        let text = visible(format!("{value:?}"));
        if field.name() == "message" { out.write_str(&text) } else { write!(out, "{field}={text}") }
    });
    let has_colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_ansi(has_colour)
        .with_target(false)
        .with_timer(time::uptime())
        .fmt_fields(fields.delimited(" "));
    let _ = tracing_subscriber::registry().with(lines).with(targets).try_init();
}
