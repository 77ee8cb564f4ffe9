//! An entry's name and words stay text in every format, as real parsers read it.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::Desk;
use crate::{ONE_BOARD, RUN, contest, list};

/// Each name, and how it is shown.
const NAMES: [(&str, &str); 9] = [
    ("=1+1", "=1+1"),
    ("@all;-2", "@all;-2"),
    ("a,\"b\"|c", "a,\"b\"|c"),
    ("<b>&amp;]]>", "<b>&amp;]]>"),
    ("*a* _b_ `c` ~~d~~ [e](f) $g$ \\", "*a* _b_ `c` ~~d~~ [e](f) $g$ \\"),
    ("two\nlines\r", "two\\nlines\\r"),
    ("\x1b[2J\x07", "\\x1b[2J\\x07"),
    ("\u{9b}\u{202e}\u{ffff}", "\\u{9b}\\u{202e}\\u{ffff}"),
    ("漢字", "漢字"),
];
const STDERR: &str = r"\033]0;x\007\377\000</failure><script>|\n---\n1. a\n- b\n# c\n=SUM(A1)\n";

fn graded() -> Desk {
    let desk = contest(ONE_BOARD);
    for (name, _) in NAMES {
        desk.write(&format!("bots/{name}.sh"), format!("printf '{STDERR}' >&2; exit 1"));
    }
    assert_inert(&desk.run("grade").exits(0).stdout);
    desk
}

#[track_caller]
fn assert_inert(text: &str) {
    assert!(
        !text.contains(|character: char| character.is_control() && character != '\n'),
        "{text:?}"
    );
}

#[track_caller]
fn report(desk: &Desk, format: &str) -> String {
    let text = desk.run(&format!("report {RUN} --format {format}")).exits(0).stdout;
    assert_inert(&text);
    text
}

#[track_caller]
fn assert_all_shown(found: &BTreeSet<String>) {
    for (_, shown) in NAMES {
        assert!(found.contains(shown), "{shown:?} is not in {found:?}");
    }
}

#[test]
fn a_table_lines_up_and_json_keeps_each_name() {
    let desk = graded();
    let table = report(&desk, "table");
    let rows = table.lines().filter_map(|line| Some(line.split_once("0/1")?.0));
    let widths: Vec<usize> = rows.map(unicode_width::UnicodeWidthStr::width).collect();
    assert_eq!(widths, [widths[0]; NAMES.len() + 1]);
    // With colour forced, no stream strips what the report lets through.
    let mut coloured = desk.command(&format!("report {RUN} --verdict crashed"));
    let coloured = crate::support::Ran::of(coloured.env("CLICOLOR_FORCE", "1")).stdout;
    assert!(
        coloured.contains("\x1b[0m")
            && !coloured.contains("\x1b[2J")
            && !coloured.contains("\x1b]")
    );

    let json: serde_json::Value = serde_json::from_str(&report(&desk, "json")).unwrap();
    for (name, _) in NAMES {
        assert!(list(&json["matches"]).iter().any(|played| played["entry"] == name), "{name:?}");
    }
    desk.run(&format!("replay --verify {RUN}")).exits(0);
}

#[test]
fn no_cell_is_a_formula() {
    let desk = graded();
    for format in ["csv", "standings-csv", "overall-csv"] {
        let text = report(&desk, format);
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
        assert_eq!(rows.len(), NAMES.len() + 2);
        for part in rows.iter().flatten().flat_map(|cell| cell.split(';')) {
            assert!(!part.trim_start().starts_with(['=', '+', '-', '@']), "{part}");
        }
        assert_all_shown(&rows.iter().flatten().map(|cell| cell.replace('\'', "")).collect());
    }
}

#[test]
fn junit_is_xml_with_nothing_but_its_own_elements() {
    let text = report(&graded(), "junit");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let named = |name| xml.descendants().filter(move |node| node.has_tag_name(name));
    let count = NAMES.len() + 2;
    assert_eq!(
        ["testsuite", "testcase", "failure"].map(|name| named(name).count()),
        [count, count, count - 1]
    );
    assert_eq!(xml.descendants().filter(roxmltree::Node::is_element).count(), 3 * count);
    assert_all_shown(
        &named("testsuite")
            .map(|suite| suite.attribute("name").unwrap().replacen("takuzu.", "", 1))
            .collect(),
    );
    assert!(named("failure").any(|failure| failure.text().unwrap().contains("</failure><script>")));
}

/// The text of each cell of a page that must have no markup but the report's own.
fn markdown_cells(text: &str) -> BTreeSet<String> {
    let (mut cells, mut cell, mut depth) = (BTreeSet::new(), String::new(), 0);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    for event in Parser::new_ext(text, options) {
        use pulldown_cmark::TagEnd;
        match event {
            Event::Start(Tag::TableCell) => cell.clear(),
            Event::End(TagEnd::TableCell) => drop(cells.insert(cell.clone())),
            Event::Text(text) => cell += &text,
            Event::Start(Tag::List(None)) if depth < 2 => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Heading { .. }) if depth == 0 => {}
            Event::Start(
                Tag::Table(_)
                | Tag::TableHead
                | Tag::TableRow
                | Tag::Item
                | Tag::Strong
                | Tag::Paragraph,
            )
            | Event::End(_) => {}
            other => panic!("{other:?} in\n{text}"),
        }
    }
    cells
}

#[test]
fn markdown_has_no_markup_from_an_entry_and_each_entrant_has_a_file() {
    let desk = graded();
    assert_all_shown(&markdown_cells(&report(&desk, "markdown")));
    desk.run(&format!("report {RUN} --per-entry each --show-hidden")).exits(0);
    let pages = desk.read_all("each/*.md");
    assert_eq!(pages.len(), NAMES.len() + 2);
    assert!(pages.iter().any(|page| page.contains("=SUM(A1)")));
    assert_all_shown(&pages.iter().flat_map(|page| markdown_cells(page)).collect());
}
