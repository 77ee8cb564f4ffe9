//! Watches a contest, and grades it again whenever it has changed.
//!
//! A "look" reads the sizes and times of the files, and is taken several times a second. The contest
//! itself is read again only when a look differs from the one before.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use super::event::Event;
use super::scoreboard::TICK;
use super::status::Status;
use crate::Error;
use crate::game::Games;
use crate::process::{Interrupt, THREAD_STACK};
use crate::report::{Audience, Report, save_page};
use crate::run::runner::play_to_end;
use crate::run::{Grade, Inputs, Look, RunOptions};

/// The pause between looks is at least this, and long enough that looking takes a tenth of the time.
const LEAST_PAUSE: Duration = Duration::from_millis(150);
const PAUSE_PER_WORK: u32 = 9;
/// A file that is being saved or copied gets this long between two looks to show that it is whole.
const SETTLING: Duration = Duration::from_millis(50);
/// Files that never come to rest are graded as they are after this long, if nothing is in play.
const LONGEST_UNREST: Duration = Duration::from_secs(1);
/// If a change takes longer than this to be seen, its result is late and the page says so.
const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// A broken contest may lack a file that no look covers, so it is read again after this long.
const REREAD: Duration = Duration::from_millis(500);
/// How long to wait after a failure that may be temporary, such as another referee's lock on the run.
const RETRY: Duration = Duration::from_secs(5);

pub(super) struct Grader<'a> {
    pub grade: Grade,
    pub folder: PathBuf,
    /// `None` if nothing is to be played, and only faults in the contest are looked for.
    pub options: Option<RunOptions>,
    pub games: &'a Games,
    pub status: Status<'a>,
    /// For an event, a pass goes on until the contest changes.
    pub event: Option<&'a Event>,
}

/// One pass over the contest as it was at one moment.
struct Pass<'scope> {
    interrupt: Interrupt,
    /// The thread returns whether the pass has failed.
    thread: Option<ScopedJoinHandle<'scope, bool>>,
}

impl Pass<'_> {
    fn is_finished(&self) -> bool {
        self.thread.as_ref().is_none_or(ScopedJoinHandle::is_finished)
    }

    /// Stops the pass, and returns whether it has failed.
    fn end(&mut self) -> bool {
        self.interrupt.raise();
        self.thread.take().is_none_or(|thread| thread.join().unwrap_or(true))
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.end();
    }
}

/// What the watcher keeps from one look to the next.
#[derive(Default)]
struct Watch<'scope> {
    pass: Option<Pass<'scope>>,
    /// The look that was taken just before the contest was last read.
    read: Option<Look>,
    /// When the contest is read again, though no look has differed.
    reread_at: Option<Instant>,
    /// The contents that the last pass began with, unless that pass has failed.
    graded: Option<u64>,
    has_begun: bool,
}

impl Grader<'_> {
    pub(super) fn run(&self, stop: &Interrupt) {
        let watch = || thread::scope(|scope| self.watch(scope, stop));
        if catch_unwind(AssertUnwindSafe(watch)).is_err() {
            let words = "changes are no longer followed; start the server again";
            self.status.change(|parts| parts.contest_fault = Some(words.to_owned()));
        }
    }

    fn watch<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, stop: &Interrupt) {
        let (mut inputs, mut watch) = (Inputs::new(&self.grade, &self.folder), Watch::default());
        let (mut last_look, mut restless_since, mut last_cost) = (None, None, Duration::ZERO);
        while !stop.is_raised() {
            let began = Instant::now();
            let look = inputs.look();
            // One slow look is more likely the machine's load than the contest's size.
            let cost = began.elapsed();
            let pause = LEAST_PAUSE.max(cost.min(last_cost) * PAUSE_PER_WORK);
            last_cost = cost;
            let is_steady = last_look.replace(look).is_none_or(|last| last == look);
            restless_since = (!is_steady).then(|| restless_since.unwrap_or(began));
            let unrest = restless_since.map_or(Duration::ZERO, |since| since.elapsed());

            if watch.pass.take_if(|pass| pass.is_finished()).is_some_and(|mut pass| pass.end()) {
                (watch.graded, watch.reread_at) = (None, Some(began + RETRY));
            }
            let is_due = watch.read != Some(look) || watch.reread_at.is_some_and(|at| at <= began);
            if is_due && (is_steady || unrest >= LONGEST_UNREST && watch.pass.is_none()) {
                self.read_and_grade(scope, &mut inputs, look, &mut watch);
            }
            let lag = lag(look, pause, unrest).filter(|_| self.options.is_some());
            self.status.change(|parts| parts.lag = lag);

            let is_settling = !is_steady && unrest < LONGEST_UNREST;
            let next = Instant::now() + if is_settling { SETTLING } else { pause };
            while Instant::now() < next && !stop.is_raised() {
                thread::sleep(TICK);
            }
        }
    }

    /// Reads the contest, and begins a new pass if what it grades has changed.
    fn read_and_grade<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        inputs: &mut Inputs<'_>,
        look: Look,
        watch: &mut Watch<'scope>,
    ) {
        let has_changed = watch.read.is_none_or(|read| read.contents != look.contents);
        self.status.change(|parts| parts.is_change_pending = has_changed && self.options.is_some());
        let began = Instant::now();
        let fault = inputs.read(self.games).err().map(|error| error.to_string());
        let pause = REREAD.max(began.elapsed() * PAUSE_PER_WORK);
        // If the contest now names other files, the next look differs and the contest is read once more.
        watch.read = Some(look);
        watch.reread_at = fault.is_some().then(|| Instant::now() + pause);
        // While the contest is broken, the matches of its last valid version go on.
        if let (None, Some(options)) = (&fault, &self.options) {
            let contents = Some(inputs.look().contents);
            if std::mem::replace(&mut watch.graded, contents) != contents {
                watch.pass = None;
                // No hash shows whether a command line has changed, so only the first pass plays it.
                let resumes = std::mem::replace(&mut watch.has_begun, true);
                watch.pass = Some(self.begin(scope, RunOptions { resumes, ..options.clone() }));
            }
        }
        self.status.change(|parts| (parts.contest_fault, parts.is_change_pending) = (fault, false));
    }

    fn begin<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        options: RunOptions,
    ) -> Pass<'scope> {
        let interrupt = Interrupt::default();
        let own = interrupt.clone();
        self.status.change(|parts| parts.is_playing = true);
        let thread =
            thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, move || {
                let played = catch_unwind(AssertUnwindSafe(|| self.play(&options, &own)));
                self.finish(
                    played.unwrap_or_else(|_| Err(io::Error::other("grading broke off").into())),
                )
            });
        let thread = thread.map_err(|error| self.finish(Err(error.into()))).ok();
        Pass { interrupt, thread }
    }

    /// Plays what the run lacks.
    fn play(&self, options: &RunOptions, interrupt: &Interrupt) -> Result<(), Error> {
        self.event.map(Event::reread).transpose()?;
        let session = self.grade.open(self.games, options, interrupt, self.status.notify)?;
        self.event.into_iter().for_each(|event| event.learn_time_limits(&session.contest));
        self.status.change(|parts| parts.pass_fault = None);
        let run = play_to_end(session, options.jobs, interrupt, drop)?.close(interrupt)?;
        Ok(save_page(&Report::new(&run, Audience::Host)?, self.games).map(drop)?)
    }

    /// Shows how a pass has ended, and says whether it has failed.
    fn finish(&self, played: Result<(), Error>) -> bool {
        let fault = match played {
            Err(Error::Referee(error)) if error.kind() == io::ErrorKind::Interrupted => None,
            other => other.err().map(|error| error.to_string()),
        };
        let has_failed = fault.is_some();
        self.status.change(|parts| (parts.is_playing, parts.pass_fault) = (false, fault));
        has_failed
    }
}

/// Why a change would be seen late or never, if it would.
fn lag(look: Look, pause: Duration, unrest: Duration) -> Option<String> {
    let words = if !look.is_whole {
        "a folder that the contest names has too many files to follow; name a smaller one"
    } else if unrest > LONGEST_UNREST + LONGEST_DELAY {
        "the contest's files keep changing, so the results lag behind them"
    } else if pause > LONGEST_DELAY {
        "the contest's files are slow to look at, so a change shows late"
    } else {
        return None;
    };
    Some(words.to_owned())
}
