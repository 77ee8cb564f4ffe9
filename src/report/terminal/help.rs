//! The page of keys and symbols.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Widget};

use super::theme::{self, BOLD};
use crate::game::Mark;
use crate::transcript::Timeline;

const HELP: [(&str, &str); 22] = [
    ("space", "play or pause"),
    ("← →", "one step back or on"),
    ("PgUp PgDn", "a twentieth of the match back or on"),
    ("Home End", "the start, the ending"),
    ("123 Enter", "go to step 123"),
    ("n p", "next or previous mark, seat's end, pass or stderr"),
    ("t", "the step that takes the treasure"),
    ("+ -", "faster, slower"),
    ("↑ ↓ Tab", "scroll; choose the dialogue or stderr"),
    ("w a s d", "move a board that is larger than its pane"),
    ("c", "the next seat, in a match of several"),
    ("v", "only what the player has seen"),
    ("o", "the best route"),
    ("z", "zoom: the board alone, the text alone, both"),
    ("q", "quit"),
    ("", ""),
    ("@ S # E", "the player, its start, the treasure, an exit"),
    ("1 2 X", "seats and their trails; a seat that is out"),
    ("█ ▓ ░", "wall: in sight, seen earlier, never seen"),
    ("· • → o", "floor: seen, walked on, just left, on the best route"),
    ("# x !", "on the timeline: treasure, invalid move, failure"),
    ("1 2", "on the timeline: the end of each seat"),
];

/// Whether these keys or symbols mean anything in this match.
pub(super) fn is_of_use(keys: &str, timeline: &Timeline) -> bool {
    let (has_map, has_seats) = (timeline.map.is_some(), timeline.seats.len() > 1);
    match keys {
        "c" | "1 2" => has_seats,
        "v" => timeline.layers().view,
        "o" => timeline.layers().route,
        "t" => timeline.seats.iter().any(|track| track.walk.first(Mark::Treasure).is_some()),
        "@ S # E" => has_map && !has_seats,
        "1 2 X" => has_map && has_seats,
        "█ ▓ ░" | "· • → o" => has_map,
        _ => true,
    }
}

pub(super) fn render(buffer: &mut Buffer, timeline: &Timeline) {
    let help = Vec::from_iter(HELP.into_iter().filter(|(keys, _)| is_of_use(keys, timeline)));
    let area =
        buffer.area.centered(Constraint::Length(68), Constraint::Length(help.len() as u16 + 2));
    Clear.render(area, buffer);
    let inside = theme::frame(buffer, area, "keys and symbols", false);
    let line = |(keys, meaning)| {
        Line::from_iter([Span::styled(format!(" {keys:11}"), BOLD), Span::from(meaning)])
    };
    Paragraph::new(Vec::from_iter(help.into_iter().map(line))).render(inside, buffer);
}
