//! Sets a judge program up for one case: its working folder, its arguments and its variables.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::ruling::{ANSWER, INPUT, OUTPUT};
use super::{LoadedCase, TaskJudge, icpc};
use crate::game::Rules;
use crate::game::external::judge_arguments;
use crate::process::{Breach, Launch, Launcher};
use crate::program::{Entry, Program, fill_command};

/// The files that a judge's command can ask for by a placeholder.
const PLACEHOLDERS: [(&str, &str); 2] = [(INPUT, "{case}"), (OUTPUT, "{output}")];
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
    pub judge: &'a TaskJudge,
    /// The judge's own program, or its checker.
    pub program: &'a Program,
    pub case: &'a LoadedCase,
    /// The case's own rules, whose `judge-args` a package sets group by group.
    pub rules: &'a Rules,
    /// The entry that is judged, if the judge may read its files.
    pub submission: Option<&'a Entry>,
}

impl Call<'_> {
    /// Whether the judge's command or its arguments hold this text.
    fn mentions(&self, text: &str) -> bool {
        let own = self.program.launch.arguments.iter().filter_map(|word| word.to_str());
        own.chain(self.rules.text("judge-args")).any(|word| word.contains(text))
    }

    /// Whether a placeholder says where among the arguments this file goes.
    pub(super) fn places(&self, file: &str) -> bool {
        PLACEHOLDERS.iter().any(|&(name, placeholder)| name == file && self.mentions(placeholder))
    }

    /// Puts the judge's files in a fresh working folder, and returns its command. The paths of
    /// `files` come before the user's own arguments.
    pub(crate) fn set_up(
        &self,
        launcher: &mut Launcher,
        files: &[&'static str],
        role: Role<'_>,
    ) -> io::Result<Launch> {
        let (case, limits) = (self.case, &self.judge.limits);
        let inside = launcher.inner_path();
        let placed =
            [INPUT, OUTPUT].into_iter().filter(|name| !files.contains(name) && self.places(name));
        let mut written = Vec::from_iter(files.iter().copied().chain(placed));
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
        let mut launch = self.program.launch_for(limits);
        launch.stdin_is_file = !matches!(role, Role::Interactor);
        launch.arguments.extend(files.iter().map(|name| inside.join(name).into()));
        launch.arguments.extend(judge_arguments(self.rules).into_iter().map(Into::into));
        let seats = if let Role::Host { seats } = role { seats } else { 0 };
        if seats > 0 && !self.mentions("{player") {
            launch.arguments.push("{players}".into());
        }
        if launch.arguments.iter().any(|word| word.as_encoded_bytes().contains(&b'{')) {
            self.fill_placeholders(&mut launch.arguments, &inside, seats);
        }
        if self.judge.kind.always_takes_seeds() || self.mentions("{seed}") {
            let seed = case.seed_for_judge().to_string();
            launch.environment.push((CASE_SEED_VARIABLE.to_owned(), seed.into()));
        }
        tracing::trace!(command = ?launch.arguments, "the judge is called");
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

    /// What the judge did to break a limit, to follow the words "the judge".
    pub(crate) fn describe(&self, breach: &Breach) -> String {
        breach.describe_for_judge(&self.judge.limits)
    }
}
