//! The lines above and below the panes: who played and how it ended; where the replay stands.

use ratatui::text::{Line, Span};

use super::controls::{Controls, Mode};
use super::help::is_of_use;
use super::rows::{self, start_of, wrap};
use super::theme::{self, BAD, BOLD, DIM, NOTABLE, PLAIN, PLAYER, TRAIL};
use crate::game::Mark;
use crate::report::style;
use crate::text::visible;
use crate::transcript::Timeline;

pub(super) fn title(timeline: &Timeline, controls: &Controls) -> Line<'static> {
    let [program, game, case] = rows::title(timeline);
    if timeline.seats.len() > 1 {
        let seats = timeline.seats.iter().enumerate().flat_map(|(seat, track)| {
            let label = track.label().map(|label| start_of(&label, 16).to_owned());
            let facts = label.into_iter().chain(track.rank.map(|rank| format!("rank {rank}")));
            let facts = facts.reduce(|label, rank| format!("{label}, {rank}"));
            let facts = facts.map(|facts| format!(" ({facts})")).unwrap_or_default();
            let name = visible(start_of(&track.name, 48 / timeline.seats.len()));
            let style = theme::seat(seat).bold();
            let style = if seat == controls.seat { style.reversed() } else { style };
            [Span::styled(format!("{} {name}{facts}", seat + 1), style), Span::from(" · ")]
        });
        return Line::from_iter(seats.chain([Span::from(game + " · "), Span::styled(case, DIM)]));
    }
    let score = timeline.record.as_ref().map(|record| style::score(record.outcome().score));
    let score = score.map(|score| format!(" · score {score}")).unwrap_or_default();
    Line::from_iter([
        Span::styled(program, BOLD),
        Span::from(format!(" · {game}{score} · ")),
        Span::styled(case, DIM),
    ])
}

/// Who won a match of several, and how.
pub(super) fn result(timeline: &Timeline, width: usize) -> Vec<Line<'static>> {
    let Some(result) = timeline.result() else { return Vec::new() };
    let pieces = wrap(start_of(&result, 2000), width, true).into_iter();
    pieces.map(|piece| Line::styled(piece.to_owned(), BOLD)).collect()
}

/// How the seat's match ended and why. This is shown at every step, since users look for it first.
pub(super) fn verdict(
    timeline: &Timeline,
    controls: &Controls,
    width: usize,
) -> Vec<Line<'static>> {
    let (word, style, reason) =
        match (&controls.track(timeline).record, &timeline.cut, controls.mode) {
            (Some(record), ..) => {
                let outcome = &record.outcome;
                let reason = start_of(&outcome.message, 2000).lines().next().unwrap_or_default();
                (outcome.verdict.name(), theme::verdict(outcome.verdict), reason.to_owned())
            }
            (_, Some(cut), _) => ("no verdict", NOTABLE, cut.to_string()),
            (.., Mode::Live) => ("live", NOTABLE, "the match is being played".to_owned()),
            (.., Mode::Replay) => {
                ("reading", NOTABLE, "the transcript's end is yet to come".to_owned())
            }
            (.., Mode::Playing) => return Vec::new(),
        };
    let text = format!("{word}: {}", visible(start_of(&reason, 2000)));
    let line = |(index, piece): (usize, &str)| match piece.strip_prefix(word).filter(|_| index == 0)
    {
        Some(rest) => Line::from_iter([Span::styled(word, style), Span::from(rest.to_owned())]),
        None => Line::from(piece.to_owned()),
    };
    wrap(&text, width, true).into_iter().enumerate().map(line).collect()
}

/// The step and the speed, then a timeline with its marks.
pub(super) fn status(timeline: &Timeline, controls: &Controls, width: usize) -> Line<'static> {
    let (step, last) = (controls.step(timeline), timeline.last());
    if controls.mode == Mode::Playing {
        let collected = controls.track(timeline).walk.first(Mark::Treasure);
        let treasure = collected.map_or("", |_| " · you have the treasure");
        return Line::from_iter([
            Span::styled(format!("step {step}"), BOLD),
            Span::styled(treasure, NOTABLE),
        ]);
    } else if !controls.typed.is_empty() {
        return Line::styled(format!("go to step {}_ (Enter)", controls.typed), NOTABLE);
    }
    let state = match () {
        _ if controls.is_playing => "playing",
        _ if controls.follows_end(timeline) => "latest",
        _ if step == last && timeline.has_ended() => "end",
        _ => "paused",
    };
    let counter = format!("step {step}/{last}");
    let room = 2 * last.to_string().len() + 6;
    let mut line = Line::from_iter([
        Span::styled(format!("{counter:room$} "), BOLD),
        Span::from(format!("{state:7} {:>3}/s ", controls.speed())),
    ]);
    let length = width.saturating_sub(line.width());
    line.extend(timeline_cells(timeline, controls, length));
    line
}

fn timeline_cells(timeline: &Timeline, controls: &Controls, length: usize) -> Vec<Span<'static>> {
    let (track, step, last) = (controls.track(timeline), controls.step(timeline), timeline.last());
    let column_of = |step: usize| step * length.saturating_sub(1) / last.max(1);
    let mut cells = vec![Span::styled("━", TRAIL); column_of(step)];
    cells.resize(length, Span::styled("─", DIM));
    let marks = track.walk.marks.iter().map(|&(step, _)| (step, "x", BAD));
    let treasure = track.walk.first(Mark::Treasure).map(|step| (step, "#", NOTABLE));
    let failure = track.failure.as_ref().map(|failure| (failure.step, "!", BAD));
    // Where several signs share a column, the last one in this list is drawn.
    for (step, sign, style) in marks.chain(treasure).chain(failure).chain([(step, "●", PLAYER)]) {
        if let Some(cell) = cells.get_mut(column_of(step)) {
            *cell = Span::styled(sign, style);
        }
    }
    // Each seat's number marks its end, in the nearest column that no other seat or the step takes.
    let mut taken = vec![column_of(step)];
    for (seat, track) in timeline.seats.iter().enumerate().filter(|_| timeline.seats.len() > 1) {
        let Some(end) = timeline.end_of(track) else { continue };
        let free = (0..length).filter(|column| !taken.contains(column));
        let Some(column) = free.min_by_key(|column| column.abs_diff(column_of(end))) else { break };
        let style = if track.failure.is_some() { BAD.reversed() } else { theme::seat(seat).bold() };
        cells[column] = Span::styled((seat + 1).to_string(), style);
        taken.push(column);
    }
    cells
}

/// As many of the most useful keys as fit.
pub(super) fn keys(mode: Mode, timeline: &Timeline, width: usize) -> Line<'static> {
    let keys: &[_] = match mode {
        Mode::Playing => &[("←↑↓→", "move"), ("q", "give up")],
        _ => &[
            ("q", "quit"),
            ("?", "help"),
            ("space", "play"),
            ("←→", "step"),
            ("c", "seat"),
            ("End", "ending"),
            ("+-", "speed"),
            ("n", "next mark"),
            ("z", "zoom"),
            ("↑↓", "scroll"),
            ("v", "seen only"),
            ("o", "best route"),
        ],
    };
    let mut line = Line::default();
    for (key, action) in keys.iter().filter(|(key, _)| is_of_use(key, timeline)) {
        let spans = [Span::styled(*key, PLAIN), Span::styled(format!(" {action}  "), DIM)];
        if line.width() + spans[0].width() + spans[1].width() > width + 2 {
            break;
        }
        line.extend(spans);
    }
    line
}
