//! `grade`, `bench`, `report`, `merge` and `init`, with real programs.

#[path = "../support/mod.rs"]
mod support;

mod baseline;
mod bench;
mod case_lines;
mod cases;
mod changes;
mod class;
mod contest_file;
mod disks;
mod edits;
mod encodings;
mod folders;
mod formats;
mod handed_in;
mod hostile;
mod init;
mod interruptions;
mod kit;
mod leagues;
mod logs;
mod marks;
mod one_word;
mod opened;
mod optimising;
mod owners;
mod publishing;
mod repeating;
mod reports;
mod rosters;
mod settings;
mod shards;
mod slurm;
mod standings;
mod store;
mod tasks;
mod templates;
mod tournaments;
mod verify;
mod versions;
mod warm;

use std::fs;

use serde_json::Value;
use support::{BOARD_ANSWER, Desk};

/// Where `grade` puts the run of `referee.toml`.
const RUN: &str = "runs/referee";
const JOURNAL: &str = "runs/referee/journal.jsonl";
const FORMATS: [&str; 8] =
    ["table", "json", "csv", "standings-csv", "overall-csv", "markdown", "junit", "html"];

/// The entries in `bots/`, on `board.txt` alone.
const ONE_BOARD: &str = r#"
[[task]]
game = "takuzu"
entries = ["bots/*"]
case-files = ["board.txt"]
"#;

/// A solver that is right on `board.txt`.
fn right() -> String {
    format!("echo {BOARD_ANSWER}\n")
}

const WRONG: &str = "echo 1111111111111111\n";

/// A desk with a `referee.toml`, and the entries `right` and `wrong` in `bots/`.
fn contest(text: &str) -> Desk {
    let desk = Desk::new();
    desk.write("referee.toml", text);
    desk.write("bots/right.sh", right());
    desk.write("bots/wrong.sh", WRONG);
    desk
}

/// Two tasks of `cases` made cases for two entries, with several verdicts and uneven scores.
fn varied_contest(cases: usize) -> Desk {
    let desk = contest(&format!(
        r#"seed = 7
[[task]]
game = "takuzu"
entries = ["bots/*"]
cases = {cases}
[[task]]
game = "maze"
entries = ["builtin:random", "builtin:explorer"]
cases = {cases}
rules = {{ size = "2x2", max-moves = 40 }}
[limits]
start-time = "2m"
move-time = "2m"
"#
    ));
    desk.write("bots/wrong.sh", format!("{WRONG}exit $((REFEREE_SEED % 2))\n"));
    desk
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// Some keys of each object of a list, as one line for each.
fn rows(objects: &Value, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |object: &Value| keys.iter().map(|key| word(&object[key])).collect::<Vec<_>>();
    list(objects).iter().map(|object| row(object).join(" ")).collect()
}

impl Desk {
    /// The JSON of a command that must succeed.
    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).exits(0).json()
    }

    /// How many matches a command played, and how many it reused.
    #[track_caller]
    fn counts(&self, line: &str) -> [u64; 2] {
        let json = self.json(line);
        ["played", "reused"].map(|key| json[key].as_u64().unwrap())
    }

    /// All of a run's results that do not depend on time.
    #[track_caller]
    fn results(&self, run: &str) -> Vec<String> {
        let report = self.json(&format!("report {run}"));
        let keys = ["task", "entry", "case", "verdict", "score", "message"];
        let mut results = rows(&report["matches"], &keys);
        results.extend(["overall", "comparisons"].map(|key| report[key].to_string()));
        results
    }

    /// The matches in the journal's whole lines.
    fn journal(&self) -> Vec<Value> {
        let text = fs::read(self.path(JOURNAL)).unwrap_or_default();
        let lines =
            text.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
        let lines = lines.map(|line| serde_json::from_slice::<Value>(line).unwrap());
        lines.filter_map(|line| line.get("match").cloned()).collect()
    }

    #[track_caller]
    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{old:?} is not in\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// The contents of the files that a glob finds, in order.
    fn read_all(&self, pattern: &str) -> Vec<String> {
        let paths = glob::glob(self.path(pattern).to_str().unwrap()).unwrap();
        paths.map(|path| self.read(path.unwrap())).collect()
    }
}
