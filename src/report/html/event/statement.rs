//! A task's statement as a tree of a few known elements, so that the page never parses markup.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::Serialize;

use super::tex;
use crate::text::{InputError, read_file, tidy, visible_lines};

/// The pictures of one statement may take this many bytes together.
const PICTURE_BYTES: u64 = 8 << 20;
const LARGEST_TEXT: usize = 1 << 20;
pub(super) const DEEPEST_NESTING: usize = 40;
const PICTURES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Statement {
    text: Vec<Markup>,
    /// The statement is a PDF, which the page links to.
    is_document: bool,
    pub samples: Vec<Sample>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Sample {
    pub input: String,
    pub answer: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub(crate) enum Markup {
    Text(String),
    /// `address` is a link's target or a picture's data.
    Element {
        tag: &'static str,
        address: Option<String>,
        children: Vec<Markup>,
    },
}

impl Statement {
    pub(crate) fn is_document(path: &Path) -> bool {
        has_extension(path, "pdf")
    }

    /// For a task that has no statement.
    pub(crate) fn of_summary(summary: &str) -> Self {
        Self { text: vec![element("p", vec![Markup::Text(summary.to_owned())])], ..Self::default() }
    }

    /// Markdown and LaTeX are formatted, and any other text is shown as it is.
    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        if Self::is_document(path) {
            return Ok(Self { is_document: true, ..Self::default() });
        }
        let read = || match read_file(path)? {
            bytes if bytes.len() > LARGEST_TEXT => {
                Err(InputError::new("a statement's text is at most 1 MiB"))
            }
            bytes => Ok(visible_lines(&*tidy(&bytes)?)),
        };
        let text = read().map_err(|error| error.in_file(path.display()))?;
        let pictures = &mut Pictures::beside(path);
        let text = match has_extension(path, "md") || has_extension(path, "markdown") {
            true => markdown(&text, pictures),
            false if has_extension(path, "tex") => tex::document(&text, pictures),
            false => vec![element("pre", vec![Markup::Text(text)])],
        };
        Ok(Self { text, ..Self::default() })
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(super) fn element(tag: &'static str, children: Vec<Markup>) -> Markup {
    Markup::Element { tag, address: None, children }
}

/// Raw HTML stays text.
fn markdown(text: &str, pictures: &mut Pictures) -> Vec<Markup> {
    let (mut open, mut children) = (Vec::new(), Vec::new());
    for event in Parser::new_ext(
        text,
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH,
    ) {
        match event {
            Event::Start(tag) => {
                let is_in_head = open.last().is_some_and(|(_, outer, _)| *outer == Tag::TableHead);
                open.push((tag_of(&tag, is_in_head, pictures), tag, std::mem::take(&mut children)));
            }
            Event::End(_) => {
                let Some(((tag, address), _, outer)) = open.pop() else { continue };
                let inner = std::mem::replace(&mut children, outer);
                match open.len() < DEEPEST_NESTING {
                    true => children.push(Markup::Element { tag, address, children: inner }),
                    false => children.extend(inner),
                }
            }
            Event::Code(code) => {
                children.push(element("code", vec![Markup::Text(code.to_string())]))
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                children.push(Markup::Text(text.to_string()))
            }
            Event::InlineMath(text) => children.push(tex::formula(&text, pictures)),
            Event::DisplayMath(text) => {
                children.push(element("div", vec![tex::formula(&text, pictures)]))
            }
            Event::SoftBreak => children.push(Markup::Text("\n".to_owned())),
            Event::HardBreak => children.push(element("br", Vec::new())),
            Event::Rule => children.push(element("hr", Vec::new())),
            _ => {}
        }
    }
    children
}

fn tag_of(
    tag: &Tag<'_>,
    is_in_head: bool,
    pictures: &mut Pictures,
) -> (&'static str, Option<String>) {
    let plain = match tag {
        Tag::Link { dest_url, .. }
            if ["https://", "http://", "mailto:"]
                .iter()
                .any(|start| dest_url.starts_with(start)) =>
        {
            return ("a", Some(dest_url.to_string()));
        }
        Tag::Image { dest_url, .. } => {
            return pictures.address(dest_url).map_or(("em", None), |data| ("img", Some(data)));
        }
        Tag::Heading { level, .. } => ["h2", "h3", "h4", "h5", "h6", "h6"][*level as usize - 1],
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(first) => first.map_or("ul", |_| "ol"),
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell if is_in_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => "span",
    };
    (plain, None)
}

/// The pictures in a statement's own folder or below it.
pub(super) struct Pictures {
    folder: Option<PathBuf>,
    /// How many more bytes they may take.
    room: u64,
}

impl Pictures {
    pub(super) fn beside(statement: &Path) -> Self {
        Self { folder: statement.with_file_name(".").canonicalize().ok(), room: PICTURE_BYTES }
    }

    /// A picture as a `data:` address.
    pub(super) fn address(&mut self, name: &str) -> Option<String> {
        let folder = self.folder.as_ref()?;
        let path = folder.join(name).canonicalize().ok().filter(|path| path.starts_with(folder))?;
        let (_, kind) = PICTURES.iter().find(|(extension, _)| has_extension(&path, extension))?;
        self.room = self.room.checked_sub(path.metadata().ok()?.len())?;
        Some(format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(read_file(&path).ok()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_holds_no_markup_no_script_and_no_file_from_elsewhere() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("task")).unwrap();
        for name in ["outside.png", "task/inside.png", "task/case.in"] {
            std::fs::write(top.path().join(name), "abc").unwrap();
        }
        let text = "<script>x</script>\n\n[a](javascript:x) ![b](../outside.png) ![c](case.in) ![d](inside.png)";
        let json = serde_json::to_string(&markdown(
            text,
            &mut Pictures::beside(&top.path().join("task/a.md")),
        ))
        .unwrap();
        assert!(json.contains(r#"["<script>x</script>\n"]"#), "{json}");
        assert_eq!(json.matches(r#""address":""#).count(), 1, "{json}");
        assert!(json.contains(r#""address":"data:image/png;base64,YWJj""#), "{json}");
    }
}
