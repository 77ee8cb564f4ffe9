//! Watches a contest, and grades it again whenever it has changed.

use std::io;
use std::path::PathBuf;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::scoreboard::{Handle, TICK};
use crate::Error;
use crate::game::Games;
use crate::process::Interrupt;
use crate::report::{View, save_page};
use crate::run::runner::play_to_end;
use crate::run::{Filter, Grade, RunOptions};

/// The contest is read no more often than this, nor for more than a fortieth of the time.
const LEAST_PAUSE: Duration = Duration::from_millis(300);
const PAUSE_PER_WORK: u32 = 40;
/// After a failure that may pass, such as another referee's hold on the run.
const RETRY: Duration = Duration::from_secs(5);

pub(super) struct Grader<'a> {
    pub grade: Grade,
    pub folder: PathBuf,
    /// `None` if nothing is to be played, and only faults in the contest are looked for.
    pub options: Option<RunOptions>,
    pub games: &'a Games,
    pub scoreboard: Handle,
    pub notify: &'a (dyn Fn(String) + Sync),
}

/// One pass over the contest as it was at one moment.
struct Pass<'scope> {
    interrupt: Interrupt,
    /// It says whether it has failed.
    thread: ScopedJoinHandle<'scope, bool>,
}

impl Pass<'_> {
    fn end(self) -> bool {
        self.interrupt.raise();
        self.thread.join().unwrap_or(true)
    }
}

impl Grader<'_> {
    pub(super) fn run(&self, stop: &Interrupt) {
        thread::scope(|scope| {
            let (mut pass, mut retry_at) = (None::<Pass<'_>>, None);
            let (mut seen, mut graded, mut is_first) = (None, None, true);
            while !stop.is_raised() {
                let began = Instant::now();
                let state = self.grade.fingerprint(self.games, &self.folder);
                let state = Some(state.map_err(|error| error.to_string()));
                let next = Instant::now() + LEAST_PAUSE.max(began.elapsed() * PAUSE_PER_WORK);
                if pass.take_if(|pass| pass.thread.is_finished()).is_some_and(Pass::end) {
                    retry_at = Some(began + RETRY);
                }
                // A file that is being saved or copied is given time to become whole.
                let is_steady = seen.is_none() || seen == state;
                let is_due = state != graded || retry_at.is_some_and(|at| at <= began);
                if is_steady && is_due {
                    if state != graded {
                        self.report(state.clone().and_then(Result::err));
                    }
                    // A broken contest leaves the matches of the last sound one to go on.
                    if let (Some(Ok(_)), Some(options)) = (&state, &self.options) {
                        pass.take().map(Pass::end);
                        // A command line has no hash to show a change, so it is played only once.
                        let resumes = !std::mem::take(&mut is_first);
                        let options = RunOptions { resumes, ..options.clone() };
                        let interrupt = Interrupt::default();
                        let own = interrupt.clone();
                        let thread = thread::Builder::new().stack_size(8 << 20);
                        let thread = thread.spawn_scoped(scope, move || self.pass(&options, &own));
                        pass = thread.ok().map(|thread| Pass { interrupt, thread });
                    }
                    (graded, retry_at) = (state.clone(), None);
                }
                seen = state;
                while Instant::now() < next && !stop.is_raised() {
                    thread::sleep(TICK);
                }
            }
            pass.map(Pass::end);
        });
    }

    /// Plays what the run lacks, and says whether that failed.
    fn pass(&self, options: &RunOptions, interrupt: &Interrupt) -> bool {
        let grade = || -> Result<(), Error> {
            let session = self.grade.open(self.games, options, interrupt, self.notify)?;
            self.report(None);
            self.scoreboard.change_status(|status| status.is_grading = true);
            let run = play_to_end(session, options.jobs, interrupt, drop)?.close(interrupt)?;
            Ok(save_page(&View::new(&run, Filter::default(), false)?, self.games).map(drop)?)
        };
        let graded = grade();
        self.scoreboard.change_status(|status| status.is_grading = false);
        match graded {
            Err(Error::Referee(error)) if error.kind() == io::ErrorKind::Interrupted => false,
            Err(error) => {
                self.report(Some(error.to_string()));
                true
            }
            Ok(()) => false,
        }
    }

    /// Shows a problem on the page, and once in the terminal.
    fn report(&self, problem: Option<String>) {
        let earlier = self
            .scoreboard
            .change_status(|status| std::mem::replace(&mut status.problem, problem.clone()));
        problem.into_iter().filter(|new| Some(new) != earlier.as_ref()).for_each(self.notify);
    }
}
