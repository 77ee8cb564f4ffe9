//! Calls a judge program on one case, by its convention.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::ruling::{ANSWER, INPUT, OUTPUT};
use super::{JudgeProgram, LoadedCase, icpc, score, testlib};
use crate::game::external::{Convention, judge_arguments};
use crate::game::{Outcome, Rules, Verdict};
use crate::process::{Breach, Excerpt, Exit, Launch, Launcher, LimitNames, capture};
use crate::program::{Entry, Program, fill_command};
use crate::text::last_words;
use crate::transcript::Ruling;

/// The variable that holds the case's seed, for a judge that takes one.
const CASE_SEED_VARIABLE: &str = "REFEREE_CASE_SEED";

#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    /// Judges this output.
    Checker(&'a [u8]),
    /// Talks with the programs while they run.
    Interactor,
    /// Starts a stub for each of the programs.
    Host { seats: usize },
}

#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub judge: &'a JudgeProgram,
    /// The judge's own program, or its checker.
    pub program: &'a Program,
    pub case: &'a LoadedCase,
    pub rules: &'a Rules,
    /// The entry that is judged, if the judge may read its files.
    pub submission: Option<&'a Entry>,
}

impl Call<'_> {
    /// Puts the judge's files in a fresh working folder, and returns its command.
    pub(crate) fn set_up(&self, launcher: &mut Launcher, role: Role<'_>) -> io::Result<Launch> {
        let (case, limits) = (self.case, &self.judge.limits);
        let inside = launcher.inner_path();
        let (words, is_checker) = (judge_arguments(self.rules), matches!(role, Role::Checker(_)));
        let files = match self.judge.convention {
            Convention::Icpc => icpc::FILES,
            Convention::Testlib => testlib::files(&words, is_checker, case.expected.is_some()),
            Convention::Seats if case.is_only_a_seed() => &[],
            Convention::Seats => &[INPUT],
            Convention::Score if is_checker => &[INPUT, OUTPUT],
            Convention::Score | Convention::Host => &[],
        };
        let mut launch = self.program.launch_for(limits);
        let names = |placeholder: &str| {
            let own = launch.arguments.iter().filter_map(|word| word.to_str());
            own.chain(words.iter().map(String::as_str)).any(|word| word.contains(placeholder))
        };
        let named = [(INPUT, names("{case}")), (OUTPUT, names("{output}"))];
        let named = Vec::from_iter(named.into_iter().filter(|file| file.1).map(|file| file.0));
        let names_players = names("{player");
        let mut written = Vec::from_iter(
            files.iter().chain(named.iter().filter(|name| !files.contains(name))).copied(),
        );
        let contents = |name: &str| match (name, role) {
            (INPUT, _) => Some(&case.text[..]),
            (ANSWER, _) => Some(case.expected.as_deref().unwrap_or_default()),
            (OUTPUT, Role::Checker(output)) => Some(output),
            _ => None,
        };
        written.retain(|name| contents(name).is_some() || *name == icpc::FEEDBACK);
        let workdir = launcher.emptied_workdir(limits.output, &written)?;
        for name in written {
            match contents(name) {
                Some(bytes) => workdir.write(name, bytes)?,
                None => icpc::make_feedback(workdir, case)?,
            }
        }
        self.program.workdir_files.place(&workdir.path(), limits.output, Some(OUTPUT))?;
        self.submission.iter().try_for_each(|entry| entry.add_sources_to(&workdir.path()))?;
        launch.stdin_is_file = !matches!(role, Role::Interactor);
        let is_placed = |name| self.judge.convention == Convention::Score && named.contains(name);
        let files = files.iter().filter(|name| !is_placed(*name));
        launch.arguments.extend(files.map(|name| inside.join(name).into()));
        launch.arguments.extend(words.into_iter().map(Into::into));
        let seats = if let Role::Host { seats } = role { seats } else { 0 };
        if seats > 0 && !names_players {
            launch.arguments.push("{players}".into());
        }
        self.fill_placeholders(&mut launch.arguments, &inside, seats);
        if Convention::takes_seeds(self.rules) {
            let seed = case.seed_for_judge().to_string();
            launch.environment.push((CASE_SEED_VARIABLE.to_owned(), seed.into()));
        }
        Ok(launch)
    }

    /// The name of a seat's stub, in a host's working folder.
    pub(crate) fn stub_name(seat: usize) -> String {
        format!("referee-player{}", seat + 1)
    }

    fn fill_placeholders(&self, arguments: &mut Vec<OsString>, inside: &Path, seats: usize) {
        // Hosts split a command at spaces, or hand it to a shell.
        let is_plain = |path: &str| shell_words::quote(path) == path;
        let folder = if inside.to_str().is_some_and(is_plain) { inside } else { Path::new(".") };
        let path = |name: &str| OsString::from(folder.join(name));
        let stubs = Vec::from_iter((0..seats).map(|seat| path(&Self::stub_name(seat))));
        let names = Vec::from_iter((1..=seats).map(|number| format!("player{number}")));
        let mut values = vec![
            ("case", vec![path(INPUT)]),
            ("output", vec![path(OUTPUT)]),
            ("seed", vec![self.case.seed_for_judge().to_string().into()]),
            ("players", stubs.clone()),
        ];
        values.extend(names.iter().zip(stubs).map(|(name, stub)| (name.as_str(), vec![stub])));
        // The name of the judge's own file need not be UTF-8.
        let start = arguments.iter().rposition(|word| word.to_str().is_none()).unwrap_or(0) + 1;
        let words = Vec::from_iter(arguments.drain(start..).flat_map(OsString::into_string));
        arguments.extend(fill_command(&words, &values));
    }

    /// Runs a checker on an output, to its end.
    pub(crate) fn check(
        &self,
        launcher: &mut Launcher,
        output: &[u8],
    ) -> io::Result<(Outcome, Ruling)> {
        let launch = self.set_up(launcher, Role::Checker(output))?;
        let stdin = if self.judge.convention == Convention::Icpc { output } else { &[] };
        let run = capture(launcher, &launch, &self.judge.limits, stdin)?;
        let mut outcome = self.outcome(launcher, run.exit, run.breach, &run.stderr.text())?;
        if run.exit == Exit::SUCCESS {
            let streams = [&run.stdout, &run.stderr].map(Excerpt::text);
            outcome.message += score::suggestion(self.rules, [&streams[0], &streams[1]])?;
        }
        Ok((outcome, Ruling { exit: run.exit, saw_end: false }))
    }

    /// Runs a checker on what the interactor that has just ended wrote for it.
    pub(crate) fn check_interactor(
        &self,
        launcher: &mut Launcher,
    ) -> io::Result<(Outcome, Ruling)> {
        let output = launcher.workdir()?.read(OUTPUT, self.judge.limits.output)?;
        self.check(launcher, &output.unwrap_or_default())
    }

    /// What a judge that has ended has ruled by its exit. A broken one gives `referee-error`.
    pub(crate) fn outcome(
        &self,
        launcher: &Launcher,
        exit: Exit,
        breach: Option<Breach>,
        stderr: &str,
    ) -> io::Result<Outcome> {
        let convention = self.judge.convention;
        let is_testlib = convention == Convention::Testlib;
        let ruled = match (breach, exit) {
            (Some(breach), _) => Err(self.describe(&breach)),
            (None, Exit::Code(code)) if convention.verdict(code) != Verdict::RefereeError => {
                match is_testlib {
                    true => testlib::ruling(code, stderr, launcher)?,
                    false => icpc::ruling(code, stderr, launcher, self.judge.terms)?,
                }
            }
            _ => Err(format!("{exit} ({})", if is_testlib { testlib::CODES } else { icpc::CODES })),
        };
        Ok(ruled.unwrap_or_else(|how| {
            let words =
                if is_testlib { testlib::complaint(stderr, launcher) } else { last_words(stderr) };
            Outcome::new(Verdict::RefereeError, format!("the judge {how}{words}"))
        }))
    }

    /// What the judge did to break a limit, to follow the words "the judge".
    pub(crate) fn describe(&self, breach: &Breach) -> String {
        breach.describe_with(&self.judge.limits, LimitNames::JUDGE)
    }
}
