//! What the keys do: the step, the speed, and what each pane shows.

use std::time::Duration;

use super::keys::Key;
use crate::game::Mark;
use crate::transcript::{Timeline, Track};

/// Steps a second.
const SPEEDS: [u32; 12] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1_000, 10_000, 100_000];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mode {
    #[default]
    Replay,
    Live,
    /// A person is the player, and must learn nothing that the game has not shown.
    Playing,
}

/// Which panes have the window.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Zoom {
    #[default]
    All,
    Board,
    Text,
}

/// What the command line has said about where the viewer opens.
#[derive(Debug, Clone, Copy)]
pub(super) struct Opening {
    pub seat: Option<usize>,
    pub keeps_step: bool,
}

#[derive(Default)]
pub(super) struct Controls {
    pub mode: Mode,
    /// Only the transcript's end tells who failed. This waits for it, until the user presses a key.
    pub opening: Option<Opening>,
    /// The seat whose view, dialogue and stderr are shown, from 0.
    pub seat: usize,
    /// The step to show. A step past the last one that has been read makes the viewer follow the end.
    wanted: usize,
    pub is_playing: bool,
    speed: usize,
    /// The part of a step that has been played.
    progress: f64,
    /// The digits of a step to go to.
    pub typed: String,
    pub zoom: Zoom,
    pub hides_unseen: bool,
    pub shows_route: bool,
    pub shows_help: bool,
    pub scrolls_stderr: bool,
    /// How many lines the user has scrolled the dialogue and the stderr.
    pub scroll: [isize; 2],
    /// The row and column at the top left of the board, once it has been drawn.
    pub corner: Option<[isize; 2]>,
    /// Whether the user has moved the board since the last step.
    pub is_panned: bool,
    /// Whether the top of the window has room for the first line of the verdict's message.
    pub is_reason_whole: bool,
}

impl Controls {
    pub(super) fn new(mode: Mode, seat: usize) -> Self {
        Self { mode, seat, speed: 3, ..Self::default() }
    }

    pub(super) fn step(&self, timeline: &Timeline) -> usize {
        self.wanted.min(timeline.last())
    }

    pub(super) fn track<'a>(&self, timeline: &'a Timeline) -> &'a Track {
        &timeline.seats[self.seat]
    }

    pub(super) fn speed(&self) -> u32 {
        SPEEDS[self.speed]
    }

    pub(super) fn follows_end(&self, timeline: &Timeline) -> bool {
        self.wanted > timeline.last() && !timeline.has_ended()
    }

    pub(super) fn seek(&mut self, step: usize) {
        self.go_to(step);
        self.is_playing = false;
    }

    fn go_to(&mut self, step: usize) {
        (self.wanted, self.scroll, self.is_panned) = (step, [0; 2], false);
    }

    /// Goes to where the match went wrong, as soon as that is known.
    pub(super) fn open_on_failure(&mut self, timeline: &Timeline) {
        let Some(opening) = self.opening.take_if(|_| timeline.has_ended()) else { return };
        let step;
        (self.seat, step) = timeline.opening_place(opening.seat);
        if timeline.failed_seat().is_some() && !opening.keeps_step {
            self.seek(step);
        }
    }

    /// Plays on by the time that has passed.
    pub(super) fn advance(&mut self, passed: Duration, timeline: &Timeline) {
        if !self.is_playing {
            return;
        }
        // A longer gap means that the command was suspended.
        self.progress += passed.as_secs_f64().min(0.5) * f64::from(self.speed());
        let step = (self.step(timeline) + self.progress as usize).min(timeline.last());
        self.progress = self.progress.fract();
        if step != self.wanted {
            self.go_to(step);
        }
        self.is_playing = step < timeline.last() || !timeline.has_ended();
    }

    /// Obeys a key, and returns whether the viewer stays open.
    pub(super) fn press(&mut self, key: Key, timeline: &Timeline) -> bool {
        self.opening = None;
        if std::mem::take(&mut self.shows_help) && key != Key::Leave {
            return true;
        }
        let (step, last) = (self.step(timeline), timeline.last());
        let track = self.track(timeline);
        let mut typed = std::mem::take(&mut self.typed);
        match key {
            Key::Leave | Key::Char('q') => return false,
            Key::Char(digit @ '0'..='9') => self.typed = format!("{typed:.11}{digit}"),
            Key::Backspace => self.typed = typed.pop().map(|_| typed).unwrap_or_default(),
            Key::Enter | Key::Char('g' | 'G') if !typed.is_empty() => {
                self.seek(typed.parse().unwrap_or(last))
            }
            Key::Char(' ') if self.is_playing || self.follows_end(timeline) => self.seek(step),
            Key::Char(' ') => {
                self.go_to(if step == last && timeline.has_ended() { 0 } else { step });
                self.is_playing = true;
            }
            Key::Right | Key::Char('l') => self.seek((step + 1).min(last)),
            Key::Left | Key::Char('h') => self.seek(step.saturating_sub(1)),
            Key::PageDown | Key::Char(']') => self.seek((step + last.div_ceil(20)).min(last)),
            Key::PageUp | Key::Char('[') => self.seek(step.saturating_sub(last.div_ceil(20))),
            Key::Home | Key::Char('g') => self.seek(0),
            Key::End | Key::Char('G') => self.seek(usize::MAX),
            Key::Char('n') => {
                self.seek(marked(timeline, track).filter(|&at| at > step).min().unwrap_or(last))
            }
            Key::Char('p') => {
                self.seek(marked(timeline, track).filter(|&at| at < step).max().unwrap_or(0))
            }
            Key::Char('t') => {
                track.walk.first(Mark::Treasure).into_iter().for_each(|at| self.seek(at))
            }
            Key::Char('c') => {
                self.seat = (self.seat + 1) % timeline.seats.len();
                self.go_to(self.wanted);
            }
            Key::Char('+' | '=') => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Key::Char('-') => self.speed = self.speed.saturating_sub(1),
            Key::Char('v') => self.hides_unseen ^= timeline.layers().view,
            Key::Char('o') => self.shows_route ^= timeline.layers().route,
            _ => self.change_view(key),
        }
        true
    }

    fn change_view(&mut self, key: Key) {
        match key {
            Key::Up | Key::Char('k') => self.scroll[usize::from(self.scrolls_stderr)] -= 3,
            Key::Down | Key::Char('j') => self.scroll[usize::from(self.scrolls_stderr)] += 3,
            Key::Tab => self.scrolls_stderr ^= true,
            Key::Char('w') => self.pan(0, -4),
            Key::Char('s') => self.pan(0, 4),
            Key::Char('a') => self.pan(1, -8),
            Key::Char('d') => self.pan(1, 8),
            Key::Char('?') => self.shows_help = true,
            Key::Char('z') => {
                self.zoom = match self.zoom {
                    Zoom::All => Zoom::Board,
                    Zoom::Board => Zoom::Text,
                    Zoom::Text => Zoom::All,
                }
            }
            _ => {}
        }
    }

    fn pan(&mut self, axis: usize, by: isize) {
        self.corner.iter_mut().for_each(|corner| corner[axis] += by);
        self.is_panned = true;
    }

    /// Places a `window` on a board of `size`, so that it keeps `focus` well inside, and returns
    /// its corner. All are rows, then columns. A board that fits is centred.
    pub(super) fn follow(
        &mut self,
        focus: [usize; 2],
        size: [usize; 2],
        window: [usize; 2],
    ) -> [isize; 2] {
        let corner = [0, 1].map(|axis| {
            let [focus, size, window] = [focus, size, window].map(|pair| pair[axis] as isize);
            let centred = focus - window / 2;
            let slack = if self.is_panned { size } else { window / 5 };
            let corner = self.corner.map_or(centred, |corner| corner[axis]);
            match size - window {
                // Stopping at the edge of the map would show a player where that edge is.
                _ if self.mode == Mode::Playing => corner.clamp(centred - slack, centred + slack),
                spare @ ..=0 => spare / 2,
                spare => corner.clamp(centred - slack, centred + slack).clamp(0, spare),
            }
        });
        *self.corner.insert(corner)
    }
}

/// The steps with a mark or stderr of this seat, any seat's end, or a new pass, in no order.
fn marked(timeline: &Timeline, track: &Track) -> impl Iterator<Item = usize> {
    let marks = track.walk.marks.iter().map(|&(step, _)| step);
    let ends = timeline.seats.iter().filter_map(|track| timeline.end_of(track));
    marks.chain(ends).chain(track.steps_with_stderr()).chain(timeline.passes.iter().copied())
}
