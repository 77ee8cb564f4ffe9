//! Sets a report as GitHub-flavoured Markdown.

use std::io::{self, Write};

use super::document::Block;
use crate::text::visible;

pub(super) fn write(out: &mut dyn Write, blocks: &[Block]) -> io::Result<()> {
    for (index, block) in blocks.iter().enumerate() {
        if index > 0
            && !matches!((&blocks[index - 1], block), (Block::Item { .. }, Block::Item { .. }))
        {
            writeln!(out)?;
        }
        match block {
            Block::Title(text) => writeln!(out, "# {}", escape(text))?,
            Block::Heading(text) => writeln!(out, "## {}", escape(text))?,
            Block::Paragraph(text) => writeln!(out, "{}", escape(text))?,
            Block::Item { lead, text, more, is_code: true, .. } if !more.is_empty() => {
                // No line can close a fence that is longer than all of its backquotes.
                let runs = more.iter().flat_map(|line| line.split(|next| next != '`'));
                let fence = "`".repeat(runs.map(str::len).max().unwrap_or(0).max(2) + 1);
                writeln!(out, "- **{}**: {}\n\n  {fence}", escape(lead.trim()), escape(text))?;
                more.iter().try_for_each(|line| writeln!(out, "  {}", visible(line)))?;
                writeln!(out, "  {fence}")?;
            }
            Block::Item { lead, text, more, .. } => {
                writeln!(out, "- **{}**: {}", escape(lead.trim()), escape(text))?;
                let mut lines = more.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
                lines.try_for_each(|line| writeln!(out, "  - {}", escape(line)))?;
            }
            Block::Table(table) => {
                let mut row = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
                row(table.columns.iter().map(|column| escape(&column.title)).collect())?;
                row(table
                    .columns
                    .iter()
                    .map(|column| if column.is_numeric { "---:" } else { "---" }.to_owned())
                    .collect())?;
                table.rows.iter().try_for_each(|cells| {
                    row(cells.iter().map(|cell| escape(&cell.text)).collect())
                })?;
            }
        }
    }
    Ok(())
}

/// Text that makes no markup, no link and no mention.
fn escape(text: &str) -> String {
    let text = visible(text);
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_inside_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match character {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '|' => escaped += "&#124;",
            '_' if is_inside_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '#' | '@' | '$' => {
                escaped.extend(['\\', character])
            }
            // At the start of a line, these characters make a list or a rule.
            '-' | '+'
                if before.is_empty()
                    && !after.starts_with(|next: char| next.is_ascii_digit())
                    && !after.is_empty() =>
            {
                escaped.extend(['\\', character])
            }
            '.' | ')'
                if !before.is_empty()
                    && before.bytes().all(|byte| byte.is_ascii_digit())
                    && (after.is_empty() || after.starts_with(' ')) =>
            {
                escaped.extend(['\\', character])
            }
            ':' if after.starts_with("//") => escaped += "\\:",
            '.' if before.ends_with("www") => escaped += "\\.",
            _ => escaped.push(character),
        }
    }
    escaped
}
