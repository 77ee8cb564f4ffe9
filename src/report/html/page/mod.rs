//! What both pages are made of.

use std::io::{self, Write};

use serde::ser::{Error, Serialize, Serializer};
use serde_json::Value;

use crate::text::visible;

/// The markup and the style sheets of one part of a page.
pub(super) struct Part {
    pub markup: &'static str,
    pub styles: &'static [&'static str],
}

const BASE: Part =
    Part { markup: include_str!("banner.html"), styles: &[include_str!("base.css")] };

/// What a page's policy lets it fetch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requests {
    None,
    ToItsServer,
}

/// A page that is being written.
pub(super) struct Page<'a> {
    out: &'a mut dyn Write,
}

impl<'a> Page<'a> {
    pub(super) fn begin(
        out: &'a mut dyn Write,
        title: &str,
        parts: &[Part],
        requests: Requests,
    ) -> io::Result<Self> {
        let all = || [&BASE].into_iter().chain(parts);
        write!(
            out,
            include_str!("head.html"),
            title = visible(title).replace('&', "&amp;").replace('<', "&lt;"),
            requests = if requests == Requests::ToItsServer { "'self'" } else { "'none'" },
            style = all().flat_map(|part| part.styles).copied().collect::<String>(),
            markup = all().map(|part| part.markup).collect::<String>(),
        )?;
        Ok(Self { out })
    }

    /// Adds a value that the script reads with `pageData(id)`.
    pub(super) fn data(&mut self, id: &str, value: &impl Serialize) -> io::Result<()> {
        self.add(id, &Data::of(value)?)
    }

    pub(super) fn add(&mut self, id: &str, Data(json): &Data) -> io::Result<()> {
        writeln!(self.out, r#"<script type="application/json" id="{id}">{json}</script>"#)
    }

    /// `script` is the page's modules, which `build.rs` has joined into one.
    pub(super) fn end(self, script: &str) -> io::Result<()> {
        writeln!(self.out, "<script type=\"module\">\n{script}</script>\n</body>\n</html>")
    }
}

/// A value that is ready to go into a page.
pub(super) struct Data(String);

impl Data {
    pub(super) fn of(value: &impl Serialize) -> io::Result<Self> {
        // Without a `<`, nothing in the JSON can end its element or open a comment.
        Ok(Self(serde_json::to_string(value)?.replace('<', "\\u003c")))
    }
}

/// Serializes a part of the report with the control characters of all its texts escaped.
pub(super) fn with_visible_text<S: Serializer>(
    part: &impl Serialize,
    to: S,
) -> Result<S::Ok, S::Error> {
    fn escape(value: &mut Value) {
        match value {
            Value::String(text) => *text = visible(&text),
            Value::Array(values) => values.iter_mut().for_each(escape),
            Value::Object(values) => values.values_mut().for_each(escape),
            _ => {}
        }
    }
    let mut value = serde_json::to_value(part).map_err(S::Error::custom)?;
    escape(&mut value);
    value.serialize(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_title_nor_data_can_hold_markup() {
        let text = "</title></script><!--<b>&lt;\x1b";
        let mut out = Vec::new();
        let mut page = Page::begin(&mut out, text, &[], Requests::None).unwrap();
        page.data("text", &text).unwrap();
        page.end("").unwrap();
        let html = String::from_utf8(out).unwrap();
        assert!(html.contains(r"<title>&lt;/title>&lt;/script>&lt;!--&lt;b>&amp;lt;\x1b</title>"));
        let json = html.split_once(r#"id="text">"#).unwrap().1.split_once('<').unwrap().0;
        assert_eq!(serde_json::from_str::<String>(json).unwrap(), text);
    }
}
