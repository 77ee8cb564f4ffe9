//! The output validators of the ICPC and Kattis problem package format.

use std::path::Path;
use std::{fs, io};

use super::ruling::{ANSWER, INPUT, Ruled, outcome, read_text};
use super::{Call, LoadedCase, Role, RulesByExitCode};
use crate::game::external::Icpc;
use crate::game::{Outcome, Verdict};
use crate::process::{Launcher, Workdir};
use crate::program::list_files;
use crate::transcript::Bytes;

/// The folder in which the judge leaves its message and score.
pub(super) const FEEDBACK: &str = "feedback/";
const NEXT_PASS: &str = "nextpass.in";
pub(crate) const SCORE_FILE: &str = "score.txt";
pub(crate) const MULTIPLIER_FILE: &str = "score_multiplier.txt";
/// The detail of a scoring problem's outcome that names the files with a score.
pub(crate) const SCORE_FILES_DETAIL: &str = "score_files";

impl RulesByExitCode for Icpc {
    fn codes(&self) -> &'static str {
        "under --convention icpc, 42 accepts and 43 rejects"
    }

    fn files(&self, _: &Call<'_>, _: Role<'_>) -> &'static [&'static str] {
        &[INPUT, ANSWER, FEEDBACK]
    }

    fn stdin<'a>(&self, output: &'a [u8]) -> &'a [u8] {
        output
    }

    fn ruling(
        &self,
        verdict: Verdict,
        _: i32,
        stderr: &str,
        launcher: &Launcher,
    ) -> io::Result<Ruled> {
        let terms = self.package.unwrap_or_default();
        let is_empty = launcher.workdir()?.has_nothing_in(FEEDBACK);
        let read = |name: &str| match is_empty {
            true => Ok(None),
            false => read_text(launcher, &format!("{FEEDBACK}{name}")),
        };
        match (read(NEXT_PASS)?, terms.passes) {
            (Some(_), None) => {
                return Ok(Err(format!(
                    "wrote {NEXT_PASS}, which needs a package of `type: multi-pass`"
                )));
            }
            (Some(_), _) if verdict != Verdict::Accepted => {
                return Ok(Err(format!("rejected the output, yet wrote {NEXT_PASS}")));
            }
            _ => {}
        }
        let messages = [read("judgemessage.txt")?, read("teammessage.txt")?];
        let message = messages.iter().flatten().find(|message| !message.is_empty());
        let scores = [(SCORE_FILE, read(SCORE_FILE)?), (MULTIPLIER_FILE, read(MULTIPLIER_FILE)?)];
        let written = scores.iter().filter_map(|(name, text)| Some((*name, text.as_deref()?)));
        let (files, texts): (Vec<&str>, Vec<&str>) = written.unzip();
        // A legacy package's scores may be negative.
        let is_negative = |text: &str| text.parse().is_ok_and(|score: f64| score < 0.0);
        let is_negative = terms.is_scoring && texts.first().is_some_and(|text| is_negative(text));
        let points = texts.first().map(|text| if is_negative { &text[1..] } else { text });
        let ruled = outcome(verdict, message.map_or(stderr, String::as_str), points);
        let for_team = messages[1].as_deref().and_then(|text| outcome(verdict, text, None).ok());
        Ok(ruled.map(|mut ruled| {
            if is_negative && ruled.score > 0.0 {
                ruled.score = -ruled.score;
            }
            if terms.is_scoring && !files.is_empty() {
                ruled = ruled.detail(SCORE_FILES_DETAIL, files.join(" and "));
            }
            let team_message =
                for_team.map(|team| team.message).filter(|text| *text != ruled.message);
            Outcome { team_message, ..ruled }
        }))
    }
}

/// The case of the next pass, if the validator that has just ended asks for one.
pub(crate) fn next_pass(
    launcher: &Launcher,
    case: &LoadedCase,
    most_bytes: u64,
) -> io::Result<Option<LoadedCase>> {
    let workdir = launcher.workdir()?;
    let read = |name: &str| workdir.read(&format!("{FEEDBACK}{name}"), most_bytes);
    let Some(input) = read(NEXT_PASS)? else { return Ok(None) };
    let mut feedback = Vec::new();
    for name in list_files(&workdir.path().join(FEEDBACK), &|name| name == Path::new(NEXT_PASS))? {
        feedback.extend(read(&name.to_string_lossy())?.map(|bytes| (name, bytes)));
    }
    Ok(Some(LoadedCase { text: Bytes(input), feedback, stored: None, ..case.clone() }))
}

/// Makes the feedback folder, with what the earlier passes left in it.
pub(super) fn make_feedback(workdir: &Workdir, case: &LoadedCase) -> io::Result<()> {
    workdir.make_folder(FEEDBACK)?;
    case.feedback.iter().try_for_each(|(name, bytes)| {
        let path = workdir.path().join(FEEDBACK).join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)
    })
}
