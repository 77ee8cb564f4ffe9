//! Keeps the list of every version of each entry. Their results stay in the journal under their keys.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use super::key::Key;
use super::plan::Version;
use super::{Plan, Run, Summary};

impl Version {
    /// What commands and reports call the version that has this number.
    pub(crate) fn label(&self, number: usize) -> String {
        format!("{}@{number}", self.name)
    }

    /// A version that has come back in keeps its old note too. For one that stayed, a note is a correction.
    fn add_note(&mut self, note: &str, has_come_in: bool) {
        self.note = Some(match self.note.take() {
            Some(old) if old == note || old.ends_with(&format!("; {note}")) => old,
            Some(old) if has_come_in => format!("{old}; {note}"),
            _ => note.to_owned(),
        });
    }

    /// The keys of its results under these terms.
    pub(crate) fn keys(&self, terms: Option<Key>) -> impl Iterator<Item = Key> {
        let all = [(self.key, self.terms)].into_iter().chain(self.returns.iter().copied());
        all.filter(move |(_, own)| *own == terms).map(|(key, _)| key)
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
            let own = task.entries.iter().filter(|one| !one.is_baseline && !one.is_earlier_version);
            for entry in own.filter(|one| one.submission.is_none()) {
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
                        given: String::new(),
                        hash: String::new(),
                        returns: Vec::new(),
                    });
                    history.len() - 1
                });
                if latest.get(&(task.name.clone(), entry.name.clone())) != Some(&history[at].turn) {
                    history[at].turn = turn;
                }
                (history[at].given, history[at].hash) = (entry.given.clone(), entry.hash.clone());
                playing.push(at);
            }
        }
        if playing.iter().any(|&at| history[at].turn == turn) {
            playing.retain(|&at| history[at].turn == turn);
        }
        // A note is about the author's own work, if any of that plays.
        let is_own = |at: &usize| !history[*at].given.starts_with("builtin:");
        if playing.iter().any(is_own) {
            playing.retain(is_own);
        }
        if let Some(note) = note {
            for at in playing {
                let has_come_in = history[at].turn == turn;
                history[at].add_note(note, has_come_in);
            }
        }
        self.history = history;
        self.note_returns();
    }

    /// An earlier version plays under today's judge and limits, so it may have another key than it had.
    fn note_returns(&mut self) {
        let (task, mut counts) = (&self.tasks[0], HashMap::<String, usize>::new());
        let returning =
            task.entries.iter().filter(|one| one.is_earlier_version && !one.is_baseline);
        let mut keys: HashMap<_, _> = returning.map(|entry| (&entry.name, entry.key)).collect();
        keys.retain(|_, key| self.history.iter().all(|version| version.key != *key));
        for version in self.history.iter_mut().filter(|version| version.task == task.name) {
            let number =
                counts.entry(version.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let again = keys.get(&version.label(*number)).map(|key| (*key, task.terms));
            version.returns.extend(again.filter(|again| !version.returns.contains(again)));
        }
    }
}

/// The commit that is checked out here, if this is a repository, with `-dirty` if a tracked file differs.
fn git_commit() -> Option<String> {
    std::env::current_dir().ok()?.ancestors().find(|folder| folder.join(".git").exists())?;
    let commit = git(&["rev-parse", "--short", "HEAD"])?;
    // The repository may be an entrant's, and `status` would run its filters outside the sandbox.
    let keys = git(&["config", "--show-scope", "--name-only", "--list"]);
    let is_users = |line: &str| line.starts_with("global") || line.starts_with("system");
    let is_harmless = |line: &str| is_users(line) || !line.contains("\tfilter.");
    let is_dirty = keys.is_some_and(|keys| keys.lines().all(is_harmless))
        && git(&["status", "--porcelain", "--untracked-files=no", "--ignore-submodules"])
            .is_some_and(|changes| !changes.is_empty());
    Some(if is_dirty { commit + "-dirty" } else { commit })
}

/// What git prints, if it succeeds. It writes nothing, fetches nothing and starts no file monitor.
fn git(arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor="]).env("GIT_ALLOW_PROTOCOL", "none");
    let output = git.args(arguments).stdin(Stdio::null()).output().ok()?;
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
        let task = &self.plan.tasks[task];
        version.keys(task.terms).find_map(|key| self.journal.current(key.with(task.case_key(case))))
    }
}
