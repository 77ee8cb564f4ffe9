//! Judges an answer from a file, without playing a program.

use std::io;
use std::path::{Path, PathBuf};

use super::Notify;
use super::single::{CaseChoice, Input, MatchRequest, no_expected_answer};
use crate::Error;
use crate::contest::{Assignment, Purpose, TypedTask};
use crate::game::{
    Arbiter, Game, Games, InputError, Outcome, Rules, Seed, Style, Verdict, has_own_rules,
    style_under,
};
use crate::judge::LoadedCase;
use crate::play::{Worker, check_output};
use crate::process::Interrupt;
use crate::text::{plural, read_file, tidy};

pub(crate) struct Check {
    /// It has no program.
    pub typed: TypedTask,
    pub case: PathBuf,
    pub answer: PathBuf,
    pub expected: Option<PathBuf>,
    /// Without one, a seed is drawn.
    pub seed: Option<Seed>,
}

impl Check {
    /// `interrupt` is asked for only if a judge's program may have to be ended.
    pub(crate) fn judge(
        &self,
        games: &Games,
        interrupt: fn() -> io::Result<Interrupt>,
        notify: Notify<'_>,
    ) -> Result<Outcome, Error> {
        let game = games.get(self.typed.game.as_deref().unwrap_or_default())?;
        let rules = Assignment::rules(&*game, &self.typed.assignments)?;
        let files = [&self.case, &self.answer].into_iter().chain(&self.expected);
        if files.filter(|file| *file == Path::new("-")).count() > 1 {
            return Err(InputError::new("only one of CASE and ANSWER can come from stdin").into());
        } else if !has_own_rules(&*game) {
            if style_under(&*game, &rules) == Style::Dialogue {
                return Err(
                    InputError::new("an interactive judge needs a program; use play").into()
                );
            }
            return self.ask_judge(games, &rules, &interrupt()?, notify);
        } else if self.expected.is_some() {
            return Err(no_expected_answer(game.name()).into());
        }
        let read = |seed: &Seed| LoadedCase::read(&*game, &rules, seed, &self.case);
        let case = LoadedCase::announced(self.seed.clone(), notify, read)?;
        ask_rules(&*game, &rules, &case, &self.answer)
    }

    fn ask_judge(
        &self,
        games: &Games,
        rules: &Rules,
        interrupt: &Interrupt,
        notify: Notify<'_>,
    ) -> Result<Outcome, Error> {
        let request = MatchRequest {
            case: CaseChoice::Given(Input::File(self.case.clone())),
            expected: self.expected.clone().map(Input::File),
            seed: self.seed.clone(),
            ..MatchRequest::default()
        };
        let single = request.open(self.typed.describe(games, Purpose::OneMatch)?, notify)?;
        let (judge, case, answer) =
            (&single.task().judge, &single.case.loaded, read_file(&self.answer)?);
        if self.seed.is_none() && case.is_seeded {
            notify(format!("drew --seed {}", single.seed));
        }
        let mut worker = match judge.programs.is_empty() {
            true => Worker::new(single.contest.builder.clone(), interrupt.clone()),
            false => single.worker(judge.sandbox, interrupt, notify),
        };
        Ok(check_output(&mut worker, judge, (case, rules), &answer)?)
    }
}

fn ask_rules(
    game: &dyn Game,
    rules: &Rules,
    case: &LoadedCase,
    answer: &Path,
) -> Result<Outcome, Error> {
    let start = || {
        let arbiter = Arbiter::start(game, &case.as_text(), rules, 1);
        arbiter.map_err(|error| error.in_file(&case.name))
    };
    let mut arbiter = start()?;
    let answer = read_file(answer)?;
    if game.style() != Style::Dialogue {
        arbiter.receive(&answer);
        let outcome = arbiter.outcome(0);
        return Ok(outcome.ok_or_else(|| io::Error::other("the puzzle gave no outcome"))?);
    }
    let text = tidy(&answer).unwrap_or_else(|_| String::from_utf8_lossy(&answer));
    let lines = text.trim_end().lines();
    // Blank lines at the top are the editor's, unless the dialogue holds only with them.
    let outcome = play_lines(arbiter, lines.clone().skip_while(|line| line.trim().is_empty()));
    if outcome.verdict == Verdict::Accepted {
        return Ok(outcome);
    }
    let whole = play_lines(start()?, lines);
    Ok(if whole.verdict == Verdict::Accepted { whole } else { outcome })
}

fn play_lines<'a>(mut arbiter: Arbiter, lines: impl Iterator<Item = &'a str>) -> Outcome {
    let mut count = 0u64;
    for line in lines {
        count += 1;
        arbiter.outboxes[0].clear();
        arbiter.receive(line.as_bytes());
        if let Some(outcome) = arbiter.outcome(0) {
            return outcome;
        }
    }
    let message = format!("the answer ends after {}, before the game's end", plural(count, "line"));
    arbiter.describe(0, Outcome::new(Verdict::Quit, message))
}
