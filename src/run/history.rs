//! Keeps the list of every version of each entry. Their results stay in the journal under their keys.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use super::plan::Version;
use super::{Plan, Run, Summary};

impl Version {
    /// What commands and reports call the version that has this number.
    pub(crate) fn label(&self, number: usize) -> String {
        format!("{}@{number}", self.name)
    }
}

impl Plan {
    /// A task's versions, oldest first, each with its number from 1 among those of its name.
    pub(crate) fn versions(&self, task: usize) -> impl Iterator<Item = (&Version, usize)> {
        let mut counts = HashMap::<&str, usize>::new();
        let own = self.history.iter().filter(move |version| version.task == self.tasks[task].name);
        own.map(move |version| {
            (version, *counts.entry(&version.name).and_modify(|count| *count += 1).or_insert(1))
        })
    }

    /// Adds this plan's entries to an earlier plan's history. The note goes to the versions that are
    /// new, or to all present versions if none is new.
    pub(super) fn continue_history(&mut self, mut history: Vec<Version>, note: Option<&str>) {
        let turn = history.iter().map(|version| version.turn).max().unwrap_or(0) + 1;
        let known: HashMap<_, _> =
            history.iter().enumerate().map(|(at, one)| (one.key, at)).collect();
        let mut latest: HashMap<(String, String), u64> = HashMap::new();
        for version in &history {
            let last = latest.entry((version.task.clone(), version.name.clone())).or_default();
            *last = version.turn.max(*last);
        }
        let (date, commit) = (
            humantime::format_rfc3339_seconds(SystemTime::now()),
            std::cell::LazyCell::new(git_commit),
        );
        let mut playing = Vec::new();
        for task in &self.tasks {
            for entry in task.entries.iter().filter(|entry| !entry.is_baseline) {
                let at = known.get(&entry.key).copied().unwrap_or_else(|| {
                    history.push(Version {
                        task: task.name.clone(),
                        name: entry.name.clone(),
                        key: entry.key,
                        terms: task.terms,
                        date: date.to_string(),
                        note: None,
                        commit: commit.clone(),
                        turn,
                        is_warm: entry.is_warm,
                    });
                    history.len() - 1
                });
                if latest.get(&(task.name.clone(), entry.name.clone())) != Some(&history[at].turn) {
                    history[at].turn = turn;
                }
                playing.push(at);
            }
        }
        if playing.iter().any(|&at| history[at].turn == turn) {
            playing.retain(|&at| history[at].turn == turn);
        }
        for at in playing.into_iter().filter(|_| note.is_some()) {
            history[at].note = note.map(str::to_owned);
        }
        self.history = history;
    }
}

/// The commit that is checked out here, if this is a repository.
fn git_commit() -> Option<String> {
    std::env::current_dir().ok()?.ancestors().find(|folder| folder.join(".git").exists())?;
    let mut git = Command::new("git");
    let output = git.args(["rev-parse", "--short", "HEAD"]).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

impl Run {
    /// A version's result on one of the task's present cases, unless it had another judge or rules.
    pub(crate) fn result_of_version(
        &self,
        version: &Version,
        task: usize,
        case: usize,
    ) -> Option<&Summary> {
        let task = Some(&self.plan.tasks[task]).filter(|task| task.terms == version.terms)?;
        self.journal.current(version.key.with(task.case_key(case)))
    }
}
