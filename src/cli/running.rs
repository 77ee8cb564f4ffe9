//! What `grade` and `bench` share: showing a run's progress, and then its results.

use std::io;
use std::time::Duration;

use super::output::{self, fact, notice, say};
use super::progress::Progress;
use super::run_flags::RunFlags;
use super::{CommandResult, Context, Status, status};
use crate::Error;
use crate::game::Verdict;
use crate::process::Interrupt;
use crate::report::{
    Audience, Complaint, Format, PAGE, Report, complaint, match_line, save_page, summary,
};
use crate::run::runner::play_to_end;
use crate::run::slurm::News;
use crate::run::{Filter, MatchResult, Run, RunOptions, Session};
use crate::score::{Race, next_round};
use crate::text::plural;

/// After Ctrl-C, a run gets this long to set doubtful results aside and to write its page.
const STOP_GRACE: Duration = Duration::from_secs(5);
/// After Ctrl-C, Slurm gets this long to end the array's tasks.
const SLURM_STOP_GRACE: Duration = Duration::from_secs(30);

/// What stdout gets once a run is played.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Printing {
    Table,
    Json,
    Nothing,
}

/// Plays the session that `open` makes, as the flags of a run say.
pub(super) fn run(
    flags: &RunFlags,
    context: &Context,
    open: impl FnOnce(&RunOptions, &Interrupt) -> Result<Session, Error>,
) -> CommandResult {
    let (options, slurm) = flags.options()?;
    let interrupt = status::interruptible()?;
    let mut session = open(&options, &interrupt)?;
    status::extend_grace(if slurm.is_some() { SLURM_STOP_GRACE } else { STOP_GRACE });
    let advice = advice_after_interrupt(&session, &options);
    let (prints_lines, folder) = (flags.json_lines, session.run.path.clone());
    if prints_lines {
        for played in session.settled(&options.scope()) {
            output::say_json(&match_line(&played?, &folder, true))?;
        }
    }
    let mut printed = Ok(());
    let stop_rule = Race::stop_rule(&session.run);
    let may_stop_early = stop_rule.map(|rule| session.stop_when(rule)).is_some();
    let mut progress = Progress::new((session.left().len() + unchosen(&session.run)) as u64);
    progress.may_stop_early = may_stop_early || session.run.plan.event.is_some();
    let played = match slurm {
        Some(slurm) => slurm.play(session, &interrupt, |news| match news {
            News::Notice(text) => progress.aside(|| notice(text)),
            News::Played { done, failed } => {
                progress.add(done, failed);
                progress.draw();
            }
        }),
        None => play_all_rounds(session, options.jobs, &interrupt, |played| match played {
            Some(played) => {
                progress.add(1, (played.result.outcome().verdict != Verdict::Accepted).into());
                if prints_lines && printed.is_ok() {
                    progress
                        .aside(|| printed = output::say_json(&match_line(&played, &folder, false)));
                }
            }
            None => progress.draw(),
        })
        .map_err(Error::from),
    };
    // Closing runs a package's graders, which Ctrl-C can stop as it does a match.
    let closed = played.and_then(|session| Ok(session.close(&interrupt)?));
    if matches!(&closed, Err(Error::Referee(error)) if error.kind() == io::ErrorKind::Interrupted) {
        progress.aside(|| notice(advice));
        if options.part_of.is_none() {
            // The old page would show ranks that no longer hold.
            let _ = std::fs::remove_file(folder.join(PAGE));
            save_page(&Report::new(&Run::open(&folder)?, Audience::Host)?, &context.games)?;
        }
    }
    let run = closed?;
    progress.finish();
    printed?;
    if unchosen(&run) > 0 && !run.holds(0).is_any_held() {
        let matches = plural(unchosen(&run), "match");
        notice(format!(
            "the league is {matches} short, since close rivals have met on every case; add cases"
        ));
    }
    let printing = match (flags.json, prints_lines) {
        (true, _) => Printing::Json,
        (false, true) => Printing::Nothing,
        (false, false) => Printing::Table,
    };
    match options.part_of {
        Some(_) => Ok(Status::Done),
        None => conclude(&run, options.scope(), printing, context),
    }
}

/// A league chooses each round once the last has ended, so that `--jobs` has no say in the choice.
/// Any other run is one round.
fn play_all_rounds(
    mut session: Session,
    jobs: usize,
    interrupt: &Interrupt,
    mut observe: impl FnMut(Option<MatchResult>),
) -> io::Result<Session> {
    loop {
        session = play_to_end(session, jobs, interrupt, &mut observe)?;
        match next_round(&session.run) {
            tables if tables.is_empty() => return Ok(session),
            tables => session.add_round(tables)?,
        }
    }
}

fn unchosen(run: &Run) -> usize {
    run.plan.tasks.iter().map(|task| task.unchosen_matches()).sum()
}

fn advice_after_interrupt(session: &Session, options: &RunOptions) -> String {
    let change = match (options.is_fresh, session.has_command_lines() && !options.resumes) {
        (true, true) => ", with --resume and without --fresh,",
        (true, false) => " without --fresh",
        (false, true) => " with --resume",
        (false, false) => "",
    };
    let folder = session.run.path.display();
    format!("interrupted; the results so far are in {folder}, and the same command{change} goes on")
}

/// Writes the run's page, prints its results, and gives the status that they call for.
pub(super) fn conclude(
    run: &Run,
    filter: Filter,
    printing: Printing,
    context: &Context,
) -> CommandResult {
    let report = Report::new(run, Audience::Host)?;
    // The results are safe in the journal, so they are worth printing without a page.
    let page = save_page(&report, &context.games).map_err(notice).ok();
    let report = report.narrowed(filter);
    if printing == Printing::Json {
        let mut summary = summary(&report)?;
        summary["page"] = page.as_ref().map(|page| page.to_string_lossy()).into();
        output::say_json(&summary)?;
    } else if printing == Printing::Table {
        match (run.plan.shard, run.plan.shard.map(|_| run.unplayed())) {
            (Some(shard), Some(left @ 1..)) => {
                say(format!("shard {shard} has {} left to play", plural(left, "match")))?
            }
            (Some(shard), _) => say(format!(
                "shard {shard} is done; `{} merge` joins it to the others",
                context.name
            ))?,
            (None, _) => {
                Format::Table.write(&mut output::coloured_stdout(), &report, &context.games)?;
                say("")?
            }
        }
        fact("matches", format!("{} played, {} reused", run.plan.played, run.plan.reused))?;
        fact("seed", &run.plan.seed)?;
        fact("run", run.path.display())?;
        page.map(|page| fact("page", page.display())).transpose()?;
    }
    run.seed_notices().for_each(notice);
    // The reason is said last, since it is easily lost among 200 entries.
    let (status, reason) = match complaint(&report) {
        None => return Ok(Status::Done),
        Some(Complaint::Referee(reason)) => (Status::RefereeFailed, reason),
        Some(Complaint::Wanting(reason)) => (Status::Wanting, reason),
    };
    notice(reason);
    Ok(status)
}
