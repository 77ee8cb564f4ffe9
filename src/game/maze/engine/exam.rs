//! One engine on one map. The referee keeps every start that explains the dialogue so far.

use super::picture;
use super::tour::{Guess, Move, Tour};
use super::view::{MAX_VIEW_SIDE, View};
use super::walkthrough::Walkthrough;
use crate::game::maze::grid::{Direction, FLOOR, Grid};
use crate::game::maze::play::{self, Walker, default_max_moves};
use crate::game::maze::route::Goals;
use crate::game::{Frame, Map, Mark, Opening, Outcome, Rules, State, Verdict};
use crate::text::{plural, quote};

const MAP_FILE: &str = "maze.txt";

/// What the engine's next line may be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Due {
    Reply,
    RestOfView,
    Count,
}

pub(super) struct Exam {
    grid: Grid,
    tour: Tour,
    map_on_stdin: bool,
    short_commands: bool,
    max_steps: u64,
    /// This list is never empty, since a line that would rule out the last guess is rejected
    /// instead.
    guesses: Vec<Guess>,
    due: Due,
    rows: Vec<Vec<u8>>,
    steps: u64,
    last_move: Option<Move>,
    /// The latest accepted view, and the greatest width and height of all accepted views.
    seen: Option<(View, usize, usize)>,
    /// Where the player was for that view, or at the finish.
    frame: Option<(usize, Option<Mark>)>,
    mark: Option<Mark>,
    /// Every command so far, for a replay.
    commands: Vec<Option<Direction>>,
    /// The start from which a rejected view is explained.
    blamed_start: Option<usize>,
}

impl Exam {
    pub(super) fn new(grid: Grid, goals: Goals, rules: &Rules) -> Self {
        let guess = |start| Guess {
            start,
            walker: Walker::new(start),
            has_tried_to_leave: false,
            saw_hidden_cells: false,
        };
        Self {
            guesses: grid.all().filter(|&cell| grid.cells[cell] == FLOOR).map(guess).collect(),
            tour: Tour::new(&grid, goals, rules),
            map_on_stdin: rules.text("input") == Some("stdin"),
            short_commands: rules.is_on("short-commands"),
            // This is well within the number of moves that an engine like the built-in one allows a
            // player.
            max_steps: default_max_moves(&grid) / 2,
            grid,
            due: Due::Reply,
            rows: Vec::new(),
            steps: 0,
            last_move: None,
            seen: None,
            frame: None,
            mark: None,
            commands: Vec::new(),
            blamed_start: None,
        }
    }

    fn lead(&self) -> Guess {
        self.tour.lead(&self.guesses)
    }

    /// Keeps the guesses that pass the test, unless none of them does.
    fn narrow(&mut self, passes: impl Fn(&Grid, &Guess) -> bool) -> bool {
        let Some(first) = self.guesses.iter().position(|guess| passes(&self.grid, guess)) else {
            return false;
        };
        self.guesses.drain(..first);
        self.guesses.retain(|guess| passes(&self.grid, guess));
        true
    }

    fn reject(&self, verdict: Verdict, cause: &str) -> Outcome {
        let when = match self.last_move {
            Some(last) => format!("step {} ({})", self.steps, last.line(self.short_commands)),
            None => "before the first step".to_owned(),
        };
        Outcome::new(verdict, format!("{when}: {cause}"))
    }

    fn take(&mut self, line: &[u8], send: &mut Vec<u8>) -> Option<Outcome> {
        match (self.due, line.trim_ascii()) {
            (Due::Count, count) => return Some(self.judge_count(count)),
            (Due::Reply, b"finished") => return self.judge_finish(),
            (Due::Reply, b"continue") => {}
            (_, b".") => return self.judge_view().or_else(|| self.make_move(send)),
            _ if !line.iter().all(|character| b"+-| #@?".contains(character)) => {
                let cause = format!(
                    "{} is no row of a view, which has only +-|#@? and spaces",
                    quote(line)
                );
                return Some(self.reject(Verdict::BadOutput, &cause));
            }
            _ if line.len() > MAX_VIEW_SIDE || self.rows.len() == MAX_VIEW_SIDE => {
                let cause = format!("the view is over {MAX_VIEW_SIDE} rows or columns");
                return Some(self.reject(Verdict::OutputLimit, &cause));
            }
            _ => self.rows.push(line.to_vec()),
        }
        self.due = Due::RestOfView;
        None
    }

    fn judge_view(&mut self) -> Option<Outcome> {
        let rows = std::mem::take(&mut self.rows);
        let view = match View::new(&rows) {
            Ok(view) => view,
            Err(cause) => {
                return Some(self.reject(Verdict::WrongAnswer, &(cause + &picture::alone(&rows))));
            }
        };
        let fits = |grid: &Grid, guess: &Guess| {
            !guess.walker.has_won(grid) && view.faults(grid, guess.walker).next().is_none()
        };
        if !self.narrow(fits) {
            let (start, nearest) = self.nearest(&view);
            self.blamed_start = Some(start);
            return Some(self.reject(Verdict::WrongAnswer, &self.explain(&rows, &view, nearest)));
        }
        for guess in self.guesses.iter_mut().filter(|guess| !guess.saw_hidden_cells) {
            guess.saw_hidden_cells = view.hides_cells(&self.grid, guess.walker.cell);
        }
        let (width, height) = self.seen.as_ref().map_or((0, 0), |seen| (seen.1, seen.2));
        let (width, height) = (width.max(view.width), height.max(view.height));
        self.seen = Some((view, width, height));
        self.frame = Some((self.lead().walker.cell, self.mark));
        None
    }

    /// The start that comes nearest to explaining a view, and where its player now is.
    fn nearest(&self, view: &View) -> (usize, Walker) {
        /// Counting stops here, since a place with this many faults is not the one that was meant.
        const MANY: usize = 100;
        let grid = &self.grid;
        let treasures = grid.all().filter(|&cell| self.steps == 0 && grid.is_treasure(cell));
        let guesses = self.guesses.iter().map(|guess| (guess.start, guess.walker));
        guesses
            .chain(treasures.map(|cell| (cell, Walker::new(cell))))
            .min_by_key(|&(_, walker)| view.faults(grid, walker).take(MANY).count())
            .unwrap_or((self.lead().start, self.lead().walker))
    }

    /// Says why no start explains a view, by the faults of the start that fits it best.
    fn explain(&self, rows: &[Vec<u8>], view: &View, nearest: Walker) -> String {
        let grid = &self.grid;
        let place = grid.name(nearest.cell);
        let cause = match view.faults(grid, nearest).next() {
            _ if nearest.has_won(grid) => {
                format!(
                    "the player has the treasure and is on the exit at {place}, so \"finished\" is due, not a view"
                )
            }
            Some(at) if self.steps == 0 => {
                let fault = picture::fault(grid, nearest.cell, rows, view, at);
                return format!("no start fits; at best, {fault}");
            }
            Some(at) => return picture::fault(grid, nearest.cell, rows, view, at),
            None => format!("the player starts at {place}, but a start is never a treasure"),
        };
        cause + &picture::beside_map(grid, nearest.cell, rows, view, (0, 0))
    }

    fn make_move(&mut self, send: &mut Vec<u8>) -> Option<Outcome> {
        let lead = self.lead();
        let next = self.tour.next(&self.grid, &lead, self.steps);
        let Some(next) = next.filter(|_| self.steps < self.max_steps) else {
            let why = if next.is_some() { "the referee stops" } else { "no win is possible" };
            let (steps, start) = (plural(self.steps, "step"), self.grid.name(lead.start));
            let message = format!("a start at {start} explains all {steps}; {why} from there");
            return Some(Outcome::new(Verdict::Accepted, message));
        };
        let direction = if let Move::Go(direction) = next { Some(direction) } else { None };
        self.commands.push(direction);
        self.mark = { lead.walker }.walk(&self.grid, direction);
        for guess in &mut self.guesses {
            guess.has_tried_to_leave |=
                direction.is_some_and(|way| self.grid.beside(guess.walker.cell, way).is_none());
            guess.walker.walk(&self.grid, direction);
        }
        send.extend_from_slice(next.line(self.short_commands).as_bytes());
        send.push(b'\n');
        (self.steps, self.last_move, self.due) = (self.steps + 1, Some(next), Due::Reply);
        None
    }

    fn judge_finish(&mut self) -> Option<Outcome> {
        if self.narrow(|grid, guess| guess.walker.has_won(grid)) {
            self.due = Due::Count;
            self.frame = Some((self.lead().walker.cell, self.mark));
            return None;
        }
        let walker = self.lead().walker;
        let place = self.grid.name(walker.cell);
        let cause = match walker.has_treasure {
            _ if self.steps == 0 => "the player has not moved".to_owned(),
            true => format!("the player, at {place}, is not on an exit"),
            false => format!("the player, at {place}, has not been on the treasure"),
        };
        Some(self.reject(Verdict::WrongAnswer, &format!("\"finished\" comes too soon: {cause}")))
    }

    fn judge_count(&self, line: &[u8]) -> Outcome {
        let steps = self.steps;
        match str::from_utf8(line).ok().and_then(|text| text.parse::<i128>().ok()) {
            Some(count) if count == steps.into() => {
                let (steps, start) = (plural(steps, "step"), self.grid.name(self.lead().start));
                Outcome::new(Verdict::Accepted, format!("a start at {start} explains all {steps}"))
            }
            Some(count) => {
                let cause =
                    format!("the count is {count}, not {steps}; bumps and nonsense count too");
                self.reject(Verdict::WrongAnswer, &cause)
            }
            None => {
                let cause =
                    format!("the number of steps is due after \"finished\", not {}", quote(line));
                self.reject(Verdict::BadOutput, &cause)
            }
        }
    }
}

impl State for Exam {
    fn open(&mut self) -> Opening {
        let map = self.grid.text(None);
        if self.map_on_stdin {
            return Opening::input(map + ".\n");
        }
        let (arguments, files) = (vec![MAP_FILE.to_owned()], vec![(MAP_FILE.to_owned(), map)]);
        Opening { arguments, files, ..Opening::default() }
    }

    fn receive(&mut self, written: &[u8], send: &mut Vec<u8>) -> Option<Outcome> {
        let outcome = self.take(written.strip_suffix(b"\r").unwrap_or(written), send)?;
        Some(self.describe(outcome))
    }

    fn describe(&self, outcome: Outcome) -> Outcome {
        let outcome = outcome.detail("steps", self.steps);
        let Some((_, width, height)) = self.seen else { return outcome };
        let outcome = outcome
            .detail("view", format!("{width}x{height}"))
            .detail("hides_cells", self.guesses.iter().all(|guess| guess.saw_hidden_cells));
        if self.guesses.len() > 1 && outcome.verdict != Verdict::Accepted {
            return outcome;
        }
        let (row, column) = self.grid.position(self.lead().start);
        outcome.detail("start", format!("{},{}", row + 1, column + 1))
    }

    fn map(&self) -> Option<Map> {
        Some(Map { is_walked_by_game: true, ..play::map(&self.grid, &[]) })
    }

    fn with_hindsight(&self) -> Option<Box<dyn State>> {
        // Without a view, nothing is known of the start.
        let start = self.blamed_start.or(self.seen.as_ref().map(|_| self.lead().start))?;
        Some(Box::new(Walkthrough::new(self.grid.clone(), start, self.commands.clone())))
    }

    fn frame(&self) -> Option<Frame> {
        let ((cell, mark), (view, ..)) = self.frame.zip(self.seen.as_ref())?;
        let cells = view.cells(&self.grid, cell).filter(|_| self.due != Due::Count);
        let visible = cells.map(|cell| self.grid.position(cell)).collect();
        Some(Frame { position: self.grid.position(cell), visible, mark })
    }
}
