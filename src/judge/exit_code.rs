//! What ICPC validators and testlib judges share: the exit code is the verdict.

use std::io;

use super::ruling::{Checked, OUTPUT, Ruled, or_broken};
use super::{Call, Listing, Role, score};
use crate::game::{Outcome, Verdict};
use crate::process::{Breach, Excerpt, Exit, Launcher, capture};
use crate::text::last_words;
use crate::transcript::{Ruling, trace_lines};

pub(crate) trait RulesByExitCode {
    /// Says which exit codes are rulings, for a judge that has used another.
    fn codes(&self) -> &'static str;

    /// The files whose paths are the judge's first arguments.
    fn files(&self, call: &Call<'_>, role: Role<'_>) -> &'static [&'static str];

    /// What a checker of this output gets on its stdin.
    fn stdin<'a>(&self, output: &'a [u8]) -> &'a [u8];

    /// Adds the judge's message and score to the verdict that its exit code has given.
    fn ruling(
        &self,
        verdict: Verdict,
        code: i32,
        stderr: &str,
        launcher: &Launcher,
    ) -> io::Result<Ruled>;

    /// What a judge that gave no ruling had to say.
    fn complaint(&self, stderr: &str, _: &Launcher) -> String {
        last_words(stderr)
    }

    /// Runs a checker on an output, to its end.
    fn check(&self, call: Call<'_>, launcher: &mut Launcher, output: &[u8]) -> io::Result<Checked> {
        let role = Role::Checker(output);
        let launch = call.set_up(launcher, self.files(&call, role), role)?;
        let listing = Listing::of(launcher)?;
        let run = capture(launcher, &launch, &call.judge.limits, self.stdin(output))?;
        trace_lines(None, "the judge wrote", run.stdout.text().as_bytes());
        trace_lines(None, "the judge's stderr", run.stderr.text().as_bytes());
        let mut outcome = self.outcome(call, launcher, run.exit, run.breach, &run.stderr.text())?;
        if run.exit == Exit::SUCCESS {
            let streams = [&run.stdout, &run.stderr].map(Excerpt::text);
            outcome.message +=
                score::suggestion(call.rules.text("score-pattern"), &streams.join("\n"))?;
        }
        let files = listing.files_left(launcher)?;
        Ok(Checked { outcome, ruling: Some(Ruling::of_exit(run.exit)), files })
    }

    /// Runs a checker on what the interactor that has just ended wrote for it.
    fn check_interactor(&self, checker: Call<'_>, launcher: &mut Launcher) -> io::Result<Checked> {
        let output = launcher.workdir()?.read(OUTPUT, checker.judge.limits.output)?;
        self.check(checker, launcher, &output.unwrap_or_default())
    }

    /// The outcome that a judge has given by ending. A broken judge gives `referee-error`.
    fn outcome(
        &self,
        call: Call<'_>,
        launcher: &Launcher,
        exit: Exit,
        breach: Option<Breach>,
        stderr: &str,
    ) -> io::Result<Outcome> {
        tracing::trace!("the judge {exit}");
        let verdict = |code| call.judge.kind.verdict_of_exit(code);
        let ruled = match (breach, exit) {
            (Some(breach), _) => Err(call.describe(&breach)),
            (None, Exit::Code(code)) if verdict(code) != Verdict::RefereeError => {
                self.ruling(verdict(code), code, stderr, launcher)?
            }
            _ => Err(format!("{exit} ({})", self.codes())),
        };
        Ok(or_broken(ruled.map_err(|how| how + &self.complaint(stderr, launcher))))
    }
}
