//! The roster's cells as the gradebook writes them. The file is both uploaded and opened in spreadsheets.

use crate::contest::read_number;
use crate::report::csv::without_formulas;
use crate::text::{visible, visible_lines};

/// A cell that no spreadsheet runs and no terminal obeys. Importers need numbers and `-` as they are.
pub(super) fn inert(cell: &str) -> String {
    if cell.trim() == "-" || read_number(cell.trim_end_matches('%')).is_some() {
        return visible_lines(cell);
    }
    without_formulas(&visible_lines(cell.replace("\r\n", "\n")))
}

/// A comment as Moodle takes it, which is as HTML. It can quote what a program wrote.
pub(super) fn as_html(comment: &str) -> String {
    visible(comment).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Like [`inert`] for a comment. As an entity, the start of a formula needs no `'` that a student would see.
pub(super) fn inert_html(comment: &str) -> String {
    let (mut html, mut may_start_cell) = (String::new(), true);
    for next in visible_lines(comment.replace("\r\n", "\n")).chars() {
        match next {
            '=' | '+' | '-' | '@' if may_start_cell && comment != "-" => {
                html += &format!("&#{};", next as u32)
            }
            _ => html.push(next),
        }
        may_start_cell =
            html.ends_with([';', '\t', '\n']) || may_start_cell && [' ', '"'].contains(&next);
    }
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_disarmed_and_numbers_stay() {
        for same in ["-", "-1.5", "+3", "-7,5", "-10%", "a-b", "two\nlines"] {
            assert_eq!(inert(same), same);
        }
        assert_eq!(
            ["=1+1\x1b", "-2+3", "a;@b", "a\r\n=b"].map(inert),
            ["'=1+1\\x1b", "'-2+3", "a;'@b", "a\n'=b"]
        );
    }

    #[test]
    fn a_comment_holds_no_markup_and_needs_no_guard() {
        let html = inert_html(&as_html("-x <=-1; +2 & 3-4"));
        assert_eq!(html, "&#45;x &lt;&#61;&#45;1; &#43;2 &amp; 3-4");
        assert_eq!(inert(&html), html);
    }
}
