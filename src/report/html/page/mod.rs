//! What both pages are made of.

use std::io::{self, Write};

use serde::Serialize;

use crate::text::visible;

/// The files of one part of a page.
pub(super) struct Part {
    pub markup: &'static str,
    pub styles: &'static [&'static str],
    /// JavaScript modules, each after those that it imports. They end up sharing one scope.
    pub scripts: &'static [&'static str],
}

const BASE: Part = Part {
    markup: include_str!("banner.html"),
    styles: &[include_str!("base.css")],
    scripts: &[
        include_str!("dom.js"),
        include_str!("format.js"),
        include_str!("storage.js"),
        include_str!("theme.js"),
    ],
};

/// What a page's policy lets it fetch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Requests {
    None,
    ToItsServer,
}

/// A page that is being written.
pub(super) struct Page<'a> {
    out: &'a mut dyn Write,
    parts: &'a [Part],
}

impl<'a> Page<'a> {
    pub(super) fn begin(
        out: &'a mut dyn Write,
        title: &str,
        parts: &'a [Part],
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
        Ok(Self { out, parts })
    }

    /// Adds a value that the script reads with `pageData(id)`.
    pub(super) fn data(&mut self, id: &str, value: &impl Serialize) -> io::Result<()> {
        // Without a `<`, nothing in it can end its element or open a comment.
        let json = serde_json::to_string(value)?.replace('<', "\\u003c");
        writeln!(self.out, r#"<script type="application/json" id="{id}">{json}</script>"#)
    }

    pub(super) fn end(self) -> io::Result<()> {
        writeln!(self.out, r#"<script type="module">"#)?;
        let scripts = [&BASE].into_iter().chain(self.parts).flat_map(|part| part.scripts);
        let mut is_import = false;
        for line in scripts.flat_map(|script| script.lines()) {
            is_import |= line.starts_with("import ");
            if !is_import {
                writeln!(self.out, "{line}")?;
            }
            is_import &= !line.ends_with(';');
        }
        writeln!(self.out, "</script>\n</body>\n</html>")
    }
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
        page.end().unwrap();
        let html = String::from_utf8(out).unwrap();
        assert!(html.contains(r"<title>&lt;/title>&lt;/script>&lt;!--&lt;b>&amp;lt;\x1b</title>"));
        let json = html.split_once(r#"id="text">"#).unwrap().1.split_once('<').unwrap().0;
        assert_eq!(serde_json::from_str::<String>(json).unwrap(), text);
    }
}
