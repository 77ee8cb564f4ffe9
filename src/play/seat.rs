//! One player in a match: its process, its clock and its lines.

use std::io;
use std::time::{Duration, Instant};

use super::Player;
use super::blame::{Decision, Finish};
use crate::game::{Opening, Verdict};
use crate::process::{Breach, Exit, Isolation, Launcher, Limits, Process};
use crate::program::{ANSWER_FILE_VARIABLE, Program, SEED_VARIABLE, Unready};
use crate::text::quote;
use crate::transcript::Writer;

/// How long a program may take to end by itself once its game is over.
const GRACE: Duration = Duration::from_millis(100);
/// How much unread output a transcript keeps. The start is enough to show what a flood was.
const UNREAD_KEPT: usize = 1 << 20;

/// What a player gave when it was asked, or how it failed.
pub(super) type Asked<T> = io::Result<Result<T, Decision>>;
/// Called at each tick of a wait, so that the other seats can be measured too.
pub(super) type OnTick<'t> = &'t mut dyn FnMut(&mut Writer<'_>) -> io::Result<()>;

pub(super) struct Seat<'a> {
    pub number: usize,
    pub player: &'a Player<'a>,
    pub isolation: Isolation,
    /// What is needed to start the program. It starts at its first turn, so that its start-up is on the
    /// clock.
    unstarted: Option<(&'a Program, &'a mut Launcher)>,
    pub process: Option<Process<'a>>,
    /// What the game has sent to the seat. It is handed over at the seat's turn, so that only one seat
    /// is on the clock at a time.
    pub input: Vec<u8>,
    pub finish: Finish,
    /// How many bytes the game has taken from the program so far.
    written: u64,
    /// The program's own time in the current move, as of its last line.
    move_time: Duration,
    /// When the program began to wait for its next turn. Its sleep since then is not charged.
    waiting_since: Option<Instant>,
    /// A limit that the program broke out of turn, which counts when its next line is due.
    broken: Option<Breach>,
    /// A resource that ran out in the program's turn, and ended it. Its whole lines until then count.
    exhausted: Option<Breach>,
}

impl<'a> Seat<'a> {
    pub(super) fn new(
        number: usize,
        player: &'a Player<'a>,
        program: Result<&'a Program, Unready>,
        launcher: &'a mut Launcher,
    ) -> io::Result<Self> {
        let isolation = launcher.isolation_under(&player.settings.limits);
        let (unstarted, failure) = match program {
            Ok(program) => (Some((program, launcher)), None),
            Err(unready) => (None, Some(Decision::of_unready(unready)?)),
        };
        Ok(Self {
            number,
            player,
            isolation,
            unstarted,
            process: None,
            input: Vec::new(),
            finish: Finish { failure, ..Finish::default() },
            written: 0,
            move_time: Duration::ZERO,
            waiting_since: None,
            broken: None,
            exhausted: None,
        })
    }

    pub(super) fn limits(&self) -> &'a Limits {
        &self.player.settings.limits
    }

    /// Gives the program a core of its own, as far as the machine has one for each seat.
    pub(super) fn move_apart(&mut self) -> io::Result<()> {
        let cores = self.limits().cores;
        let offset = 1 + self.number * cores as usize;
        self.unstarted.iter_mut().try_for_each(|(_, launcher)| launcher.move_apart(offset, cores))
    }

    /// Starts the program in a fresh working folder, unless it has been started. A `case_file` becomes
    /// its stdin as a real file, since solutions that were written for other judges ask for the size of
    /// their input.
    pub(super) fn start(&mut self, opening: &Opening, case_file: Option<&[u8]>) -> Asked<()> {
        match self.unstarted {
            Some(_) => self.start_beside(None, opening, case_file),
            None => Ok(Ok(())),
        }
    }

    /// Like [`start`](Self::start). Beside a `judge`, the program starts with no input, and one wait
    /// then watches both processes.
    pub(super) fn start_beside(
        &mut self,
        judge: Option<&Process<'_>>,
        opening: &Opening,
        case_file: Option<&[u8]>,
    ) -> Asked<()> {
        let Some((program, launcher)) = self.unstarted.take() else { return Ok(Ok(())) };
        let limits = self.limits();
        let workdir = launcher.fresh_workdir(limits.output)?;
        for (name, contents) in &opening.files {
            workdir.write(name, contents.as_bytes())?;
        }
        if let Some((name, case)) = opening.input_file.as_ref().zip(case_file) {
            // The program must not be blamed for a working folder that its case has filled.
            if case.len() as u64 > limits.output / 2 {
                let cause =
                    "the case would fill over half of the working folder; raise --output-limit";
                return Err(io::Error::other(cause));
            }
            workdir.write(name, case)?;
        }
        let answer_file = opening.answer_file.as_deref();
        program.workdir_files.place(&workdir.path(), limits.output, answer_file)?;
        let mut launch = program.launch_for(limits);
        launch.stdin_is_file = case_file.is_some();
        launch.arguments.extend(opening.arguments.iter().map(Into::into));
        launch.environment.push((SEED_VARIABLE.to_owned(), self.player.seed.to_string().into()));
        launch
            .environment
            .extend(answer_file.map(|name| (ANSWER_FILE_VARIABLE.into(), name.into())));
        let input = std::mem::take(&mut self.input);
        let started = match judge {
            Some(judge) => judge.start_beside(launcher, &launch, limits),
            None => Process::start(launcher, &launch, limits, case_file.unwrap_or(&input)),
        };
        match started {
            Ok(process) => self.process = Some(process),
            Err(error) => {
                let unready = self.player.program.entry.blame_start(&launch.executable, &error);
                return Decision::of_unready(unready).map(Err);
            }
        }
        Ok(Ok(()))
    }

    /// Waits for the program's next line, and gives the line with its `\n` if it has one.
    pub(super) fn next_line(
        &mut self,
        writer: &mut Writer<'_>,
        on_tick: OnTick<'_>,
    ) -> Asked<&[u8]> {
        let process = self.process.as_mut().ok_or_else(not_started)?;
        let Limits { line: longest_line, output: most_output, .. } = process.watch().limits;
        if let Some(breach) = self.broken.take() {
            return Ok(Err(Decision::Limit(breach)));
        } else if self.written == 0 {
            process.begin_move();
        } else if let Some(since) = self.waiting_since.take() {
            process.waited_for_turn(since.elapsed());
        }
        if !self.input.is_empty() {
            process.send(&self.input)?;
            self.input.clear();
        }
        let mut has_waited = false;
        let whole = loop {
            let pending = process.stdout.pending();
            let newline = memchr::memchr(b'\n', pending);
            let length = newline.unwrap_or(pending.len());
            let whole = length + usize::from(newline.is_some());
            let is_last = length > 0
                && (process.stdout.is_closed() || process.exit().is_some())
                && self.exhausted.is_none();
            let breach = if length as u64 > longest_line {
                Breach::Line { bytes: length as u64 }
            } else if self.written + whole as u64 > most_output {
                Breach::Answer { bytes: self.written + whole as u64 }
            } else if newline.is_some() || is_last {
                break whole;
            } else if let Some(breach) = self.exhausted.take() {
                breach
            } else if process.exit().is_some() {
                return Ok(Err(process.check_resources()?.map_or(Decision::Exit, Decision::Limit)));
            } else {
                let is_tick = process.wait()?;
                has_waited = true;
                writer.stderr(self.number, process.stderr.take_all())?;
                if !is_tick {
                    continue;
                }
                let mut breach = process.check_move()?;
                self.exhausted = end_if_exhausted(process, &mut breach)?;
                on_tick(writer)?;
                let Some(breach) = breach else { continue };
                breach
            };
            return Ok(Err(Decision::Limit(breach)));
        };
        // A line that was written ahead took no time, whatever the program has done since.
        if has_waited {
            match process.time_of_move() {
                Ok(time) => self.move_time = time,
                Err(breach) => return Ok(Err(Decision::Limit(breach))),
            }
        } else if self.exhausted.is_none() && process.is_check_due() {
            // Ticks come only during a wait, so thousands of such lines would put off every check.
            let mut breach = process.check()?;
            self.exhausted = end_if_exhausted(process, &mut breach)?;
            on_tick(writer)?;
        }
        self.written += whole as u64;
        let line = process.stdout.take(whole);
        writer.received(self.number, line, self.move_time)?;
        Ok(Ok(line))
    }

    /// Runs the program to its end, and gives all that it wrote as one answer.
    pub(super) fn whole_answer(
        &mut self,
        opening: &Opening,
        writer: &mut Writer<'_>,
    ) -> Asked<Vec<u8>> {
        let limits = self.limits();
        let process = self.process.as_mut().ok_or_else(not_started)?;
        process.close_stdin()?;
        let mut breach = None;
        while breach.is_none() && process.exit().is_none() {
            let is_tick = process.wait()?;
            writer.stderr(self.number, process.stderr.take_all())?;
            let bytes = process.stdout.pending().len() as u64;
            breach = (bytes > limits.output).then_some(Breach::Answer { bytes });
            if is_tick && breach.is_none() {
                breach = process.check()?;
                writer.flush()?;
            }
        }
        if breach.is_none() {
            breach = process.check_resources()?;
        }
        self.move_time = match breach.map_or_else(|| process.time_of_move(), Err) {
            Ok(time) => time,
            Err(breach) => return Ok(Err(Decision::Limit(breach))),
        };
        self.finish.moves.add(self.move_time);
        if process.exit() != Some(Exit::SUCCESS) && !limits.ignore_exit_code {
            return Ok(Err(Decision::Exit));
        }
        let answer = match &opening.answer_file {
            None => process.stdout.take_all().to_vec(),
            Some(name) => match process.launcher().workdir()?.read(name, limits.output)? {
                Some(answer) => answer,
                None => return Ok(Err(Decision::NoAnswerFile(name.clone()))),
            },
        };
        self.stop(writer)?;
        writer.received(self.number, &answer, self.move_time)?;
        Ok(Ok(answer))
    }

    /// Notes that the move is complete. All CPU time from now on is charged to the next move.
    pub(super) fn end_move(&mut self, must_wait: bool) {
        if let Some(process) = &mut self.process {
            self.finish.moves.add(std::mem::take(&mut self.move_time));
            self.waiting_since = Some(process.begin_move()).filter(|_| must_wait);
        }
    }

    /// Measures the program while another seat has the turn, and ends it if it has broken a limit.
    pub(super) fn check_out_of_turn(&mut self) -> io::Result<()> {
        let (Some(process), Some(since)) = (&mut self.process, &mut self.waiting_since) else {
            return Ok(());
        };
        let now = Instant::now();
        process.excuse_turn(now - std::mem::replace(since, now));
        if process.is_check_due()
            && let Some(breach) = process.check()?
        {
            (self.broken, self.waiting_since) = (Some(breach), None);
            process.finish()?;
        }
        Ok(())
    }

    /// Checks the program's resources for the last time, when the game is decided.
    pub(super) fn last_check(&mut self) -> io::Result<Option<Breach>> {
        match (self.exhausted.take().or(self.broken.take()), &mut self.process) {
            // No further line was due, so none was late.
            (Some(breach), _) => Ok(Some(breach).filter(|breach| !is_late(breach))),
            (None, Some(process)) => process.check_resources(),
            (None, None) => Ok(None),
        }
    }

    /// Hands over the game's last words, and closes the program's stdin.
    pub(super) fn dismiss(&mut self) -> io::Result<()> {
        let Some(process) = &mut self.process else { return Ok(()) };
        process.send(&self.input)?;
        process.close_stdin()
    }

    /// Gives the program a moment to end by itself, then ends it.
    pub(super) fn let_go(&mut self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.process.iter_mut().try_for_each(|process| process.let_go(GRACE))?;
        self.stop(writer)
    }

    /// Ends the program, and records what it wrote that the game never took.
    pub(super) fn stop(&mut self, writer: &mut Writer<'_>) -> io::Result<()> {
        let Some(mut process) = self.process.take() else { return Ok(()) };
        self.finish.ending = Some(process.finish()?);
        self.finish.own_time = process.watch().own_time();
        writer.stderr(self.number, process.stderr.take_all())?;
        let unread = process.stdout.take_all();
        let unread = &unread[..unread.len().min(UNREAD_KEPT)];
        self.finish.unread = quote(unread);
        writer.unread(self.number, unread)
    }

    /// Ends the program for a failure in the move that is due, and gives the verdict.
    pub(super) fn fail(
        &mut self,
        failure: Decision,
        writer: &mut Writer<'_>,
    ) -> io::Result<Verdict> {
        self.finish.failed_move_time = self
            .process
            .as_mut()
            .map(|process| process.time_of_move().unwrap_or(process.watch().move_time()));
        self.stop(writer)?;
        Ok(self.finish.note_failure(
            failure,
            &self.player.program.entry,
            &writer.stderr_end(self.number),
        ))
    }
}

/// Whether a breach is about a line that did not come in time.
fn is_late(breach: &Breach) -> bool {
    matches!(breach, Breach::Time { .. } | Breach::Stalled)
}

/// Takes a breach that is about a resource, and ends the program before it can use any more.
#[cold]
fn end_if_exhausted(
    process: &mut Process<'_>,
    breach: &mut Option<Breach>,
) -> io::Result<Option<Breach>> {
    let exhausted = breach.take_if(|breach| !is_late(breach));
    exhausted.map(|breach| process.finish().map(|_| breach)).transpose()
}

fn not_started() -> io::Error {
    io::Error::other("the game asked a seat that has already given its answer")
}
