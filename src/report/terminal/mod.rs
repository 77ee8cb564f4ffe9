//! Watching a match in a terminal, and printing one where there is none.

mod bars;
mod controls;
mod help;
mod keys;
mod layout;
mod map;
mod panes;
mod picture;
mod plain;
mod rows;
mod screen;
mod tables;
mod theme;

use std::io;
use std::time::Instant;

pub(crate) use plain::write_plain;

use self::controls::{Controls, Mode, Opening};
use self::keys::Key;
use self::screen::Screen;
use crate::process::Terminal;
use crate::transcript::{Loading, Timeline};

/// How the viewer opens.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start {
    /// Where a seat failed. Without a failure: playing from the start if there is a map to walk on,
    /// else at the end.
    Recorded,
    /// Like `Recorded`, for a match that is still being played. A walk is never interrupted.
    Live,
    /// Paused at a step.
    At(usize),
}

/// Shows a match until the user leaves, or a signal comes. Without a `seat`, it shows the one that failed.
pub(crate) fn view(
    terminal: Terminal,
    timeline: &Loading,
    start: Start,
    seat: Option<usize>,
) -> io::Result<()> {
    let mode = if matches!(start, Start::Live) { Mode::Live } else { Mode::Replay };
    let mut controls = Controls::new(mode, seat.unwrap_or(0));
    let has_walk = {
        let timeline = timeline.lock();
        timeline.map.is_some() && timeline.is_dialogue()
    };
    match start {
        Start::At(step) => controls.seek(step),
        _ if has_walk => controls.is_playing = true,
        _ => controls.seek(usize::MAX),
    }
    controls.opening = Some(Opening { seat, keeps_step: matches!(start, Start::At(_)) })
        .filter(|_| !(has_walk && mode == Mode::Live));
    browse(&mut Screen::take(terminal)?, &mut controls, || timeline.lock());
    Ok(())
}

fn browse<R: std::ops::Deref<Target = Timeline>>(
    screen: &mut Screen,
    controls: &mut Controls,
    timeline: impl Fn() -> R,
) {
    let (mut key, mut drawn, mut clock) = (None, None, Instant::now());
    loop {
        let timeline = timeline();
        let passed = std::mem::replace(&mut clock, Instant::now()).elapsed();
        controls.open_on_failure(&timeline);
        controls.advance(passed, &timeline);
        if key.is_some_and(|key| !controls.press(key, &timeline)) {
            return;
        }
        let moment = (timeline.revision, controls.step(&timeline), controls.is_playing);
        let is_stale = drawn.replace(moment) != Some(moment) || key.is_some();
        screen.draw(is_stale, |buffer| layout::draw(buffer, &timeline, controls));
        drop(timeline);
        key = screen.next_key();
    }
}

/// The screen of a person who is playing.
pub(crate) struct PersonScreen {
    screen: Screen,
    controls: Controls,
}

impl PersonScreen {
    pub(crate) fn take(terminal: Terminal, seat: usize) -> io::Result<Self> {
        let mut controls = Controls::new(Mode::Playing, seat);
        controls.seek(usize::MAX);
        Ok(Self { screen: Screen::take(terminal)?, controls })
    }

    /// Shows what the person has seen until they press up, down, left or right (0 to 3). `None` means
    /// that they have left, or that the match is over.
    pub(crate) fn next_arrow(&mut self, timeline: &Loading) -> Option<usize> {
        let mut drawn = None;
        loop {
            let timeline = timeline.lock();
            if timeline.has_ended() {
                return None;
            }
            let is_stale = drawn.replace(timeline.revision) != Some(timeline.revision);
            self.screen
                .draw(is_stale, |buffer| layout::draw(buffer, &timeline, &mut self.controls));
            drop(timeline);
            match self.screen.next_key() {
                Some(Key::Leave | Key::Char('q')) => return None,
                Some(key) if arrow_of(key).is_some() => return arrow_of(key),
                _ => {}
            }
        }
    }

    /// Shows the finished match with its whole map, until the person leaves.
    pub(crate) fn review(mut self, timeline: &Timeline) {
        self.controls.mode = Mode::Replay;
        browse(&mut self.screen, &mut self.controls, || timeline);
    }
}

fn arrow_of(key: Key) -> Option<usize> {
    match key {
        Key::Up | Key::Char('w' | 'k') => Some(0),
        Key::Down | Key::Char('s' | 'j') => Some(1),
        Key::Left | Key::Char('a' | 'h') => Some(2),
        Key::Right | Key::Char('d' | 'l') => Some(3),
        _ => None,
    }
}
