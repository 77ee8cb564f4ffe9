//! Gives a scoring problem's groups the results of a run, and the answers of the package's grader.
//!
//! Reports run no program. So the grader is asked when a session ends, and its answers are kept.

use std::collections::BTreeMap;
use std::{fs, io};

use super::key::Key;
use super::{Place, Run};
use crate::contest::Contest;
use crate::contest::groups::{AskGrader, CaseResult, Graded, Points, VERDICT_CODES};
use crate::game::Verdict;
use crate::judge::SCORE_FILES_DETAIL;
use crate::play::Worker;
use crate::process::{Exit, Interrupt, Limits, capture};
use crate::program::{LazyProgram, Settings};
use crate::text::{last_words, quote};

const ANSWERS: &str = "grades.json";
pub(crate) const AWAITS_GRADER: &str =
    "the grader has yet to run; grade the package with this --run-dir";

/// The grader's answers, by a hash of the grader, its flags and its input.
type Answers = BTreeMap<String, Result<Points, String>>;
/// The points of each group and then of the whole problem, or the judge's error.
pub(crate) type GroupPoints = Result<Vec<(String, Points)>, String>;

fn question(rule: &Graded, input: &str) -> String {
    Key::of(&(&rule.grader, &rule.flags, input)).to_string()
}

impl Run {
    /// An entry's points in a scoring problem, once it has built and every case is judged.
    pub(crate) fn group_points(
        &self,
        task: usize,
        entry: usize,
    ) -> io::Result<Option<GroupPoints>> {
        let mut answers = None;
        self.tally(task, entry, &mut |rule, input| {
            let known = answers.get_or_insert_with(|| self.answers()).get(&question(rule, input));
            known.cloned().unwrap_or_else(|| Err(AWAITS_GRADER.to_owned()))
        })
    }

    fn tally(
        &self,
        task: usize,
        entry: usize,
        ask: AskGrader<'_>,
    ) -> io::Result<Option<GroupPoints>> {
        let plan = &self.plan.tasks[task];
        let Some(root) = &plan.groups else { return Ok(None) };
        let mut cases = Vec::new();
        for case in 0..plan.cases() {
            let summary = self.result(Place { task, entry, case });
            let Some(summary) = summary
                .filter(|one| !matches!(one.verdict, Verdict::RefereeError | Verdict::BuildFailed))
            else {
                return Ok(None);
            };
            let files =
                self.played(summary)?.result.outcome().details.get(SCORE_FILES_DETAIL).cloned();
            cases.push(CaseResult {
                name: plan.case_name(case),
                verdict: summary.verdict,
                score: summary.score,
                score_files: files.map(|files| files.to_string()).unwrap_or_default(),
            });
        }
        Ok(Some(root.points(&cases, ask)))
    }

    /// Reads the kept answers. If their file is lost or damaged, the grader is just asked again.
    fn answers(&self) -> Answers {
        let bytes = fs::read(self.path.join(ANSWERS)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Asks each package's grader every question that has no answer yet, for each task and entry that `is_due`.
    pub(super) fn consult_graders(
        &self,
        contest: &Contest,
        is_due: impl Fn(usize, usize) -> bool,
        interrupt: &Interrupt,
    ) -> io::Result<()> {
        for (index, task) in contest.tasks.iter().enumerate() {
            let Some(grader) = task.grading.as_ref().and_then(|own| own.grader.as_ref()) else {
                continue;
            };
            let mut worker = Worker::new(contest.builder.clone(), interrupt.clone());
            let mut answers = self.answers();
            answers.retain(|_, answer| answer.is_ok());
            for entry in (0..self.plan.tasks[index].entries.len()).filter(|&one| is_due(index, one))
            {
                let entered = task.entry(entry);
                self.tally(index, entry, &mut |rule, input| {
                    let ask = || ask(&mut worker, grader, &entered.settings, rule, input);
                    answers.entry(question(rule, input)).or_insert_with(ask).clone()
                })?;
                interrupt.check()?;
            }
            let next = self.path.join(ANSWERS).with_extension("next");
            fs::write(&next, serde_json::to_vec(&answers)?)?;
            fs::rename(next, self.path.join(ANSWERS))?;
        }
        Ok(())
    }
}

fn ask(
    worker: &mut Worker,
    grader: &LazyProgram,
    settings: &Settings,
    rule: &Graded,
    input: &str,
) -> Result<Points, String> {
    let limits = Limits { time: settings.judge_time, memory: 2 << 30, ..Limits::default() };
    let program = worker.build(grader, settings.sandbox);
    let program = program.map_err(|why| format!("the grader is not ready: {why}"))?;
    let mut run = || {
        let launcher = worker.launcher(settings.sandbox)?;
        let workdir = launcher.fresh_workdir(limits.output)?;
        program.workdir_files.place(&workdir.path(), limits.output, None)?;
        let mut launch = program.launch_for(&limits);
        launch.arguments.extend(rule.flags.iter().map(Into::into));
        capture(launcher, &launch, &limits, input.as_bytes())
    };
    let run = run().map_err(|error| format!("the grader cannot be run: {error}"))?;
    let said = run.stdout.text();
    let how = match (run.breach, read_answer(&said)) {
        (Some(breach), _) => breach.describe_for_judge(&limits),
        _ if run.exit != Exit::SUCCESS => run.exit.to_string(),
        (None, Some(points)) => return Ok(points),
        (None, None) => format!("wrote {}, not AC, WA, TLE or RTE and a score", quote(said.trim())),
    };
    Err(format!("the grader {how}{}", last_words(&run.stderr.text())))
}

fn read_answer(said: &str) -> Option<Points> {
    let [code, score] = Vec::from_iter(said.split_whitespace())[..] else { return None };
    let code = if ["MLE", "OLE"].contains(&code) { "RTE" } else { code };
    let (_, verdict) = VERDICT_CODES.into_iter().find(|(known, _)| *known == code)?;
    Some(Points { verdict, score: score.parse().ok().filter(|score: &f64| score.is_finite())? })
}
