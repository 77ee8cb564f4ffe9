//! A served event, and the parties that talk to it.

// The event's tests and the standing tests each use their own part of this.
#![allow(dead_code)]

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::client::{Reply, Server, form};
use crate::support::{Desk, wait_until};

pub const API: &str = "/api/contests/contest";
pub const RIGHT: &str = "read a b; echo $((a + b))\n";
/// Passes the sample, and fails the first hidden case.
pub const WRONG: &str = "echo 3\n";
pub const SUM: &str =
    "game = 'external'\nsample-files = ['cases/1.in']\ncase-files = ['cases/2.in', 'cases/3.in']\n";

/// A time this many minutes from now, as a contest file or `--at` takes it.
pub fn minutes_from_now(minutes: i64) -> String {
    let (now, gap) = (SystemTime::now(), Duration::from_secs(60 * minutes.unsigned_abs()));
    humantime::format_rfc3339_seconds(if minutes < 0 { now - gap } else { now + gap }).to_string()
}

/// A desk with the cases of `SUM`, and an event with these keys and tasks.
pub fn event(keys: &str, tasks: &str) -> Desk {
    let desk = Desk::new();
    for (name, case, answer) in [(1, "1 2\n", "3\n"), (2, "20 22\n", "42\n"), (3, "5 6\n", "11\n")]
    {
        desk.write(&format!("cases/{name}.in"), case);
        desk.write(&format!("cases/{name}.ans"), answer);
    }
    set_event(&desk, keys, tasks);
    desk
}

/// Replaces the contest file at one stroke, so that a server never reads half of it.
pub fn set_event(desk: &Desk, keys: &str, tasks: &str) {
    let interval = if keys.contains("interval") { "" } else { "interval = '0s'" };
    let next = desk.write("next.toml", format!("seed = 1\n[event]\n{interval}\n{keys}\n{tasks}"));
    std::fs::rename(next, desk.path("referee.toml")).unwrap();
}

pub fn task(name: &str, keys: &str) -> String {
    format!("[[task]]\nname = '{name}'\n{keys}\n")
}

/// A bot for light cycles that rides in one direction, and says something on stderr.
pub fn rider(direction: &str, words: &str) -> String {
    format!(
        "echo {words} >&2\nwhile read line; do case $line in .) echo {direction};; finished*) exit;; esac; done\n"
    )
}

/// What a party's requests begin with, and the headers that they carry.
#[derive(Clone, Default)]
pub struct Party {
    pub prefix: String,
    pub headers: String,
}

pub struct Entrant {
    pub username: String,
    pub password: String,
    pub by_link: Party,
}

impl Party {
    pub fn with_password(username: &str, password: &str) -> Self {
        use base64::Engine;
        let pair = base64::prelude::BASE64_STANDARD.encode(format!("{username}:{password}"));
        Self { prefix: String::new(), headers: format!("Authorization: Basic {pair}\r\n") }
    }
}

pub fn invite<const N: usize>(desk: &Desk, names: [&str; N]) -> [Entrant; N] {
    let invited =
        desk.run(&format!("event invite --json {}", shell_words::join(names))).exits(0).json();
    std::array::from_fn(|at| {
        let text = |key: &str| invited["entrants"][at][key].as_str().unwrap().to_owned();
        let prefix = format!("/{}", text("link").rsplit('/').nth(1).unwrap());
        Entrant {
            username: text("username"),
            password: text("password"),
            by_link: Party { prefix, ..Party::default() },
        }
    })
}

pub struct Hall {
    pub server: Server,
    pub host: Party,
}

impl Hall {
    pub fn open(desk: &Desk) -> Self {
        Self::with_flags(desk, "--jobs 2")
    }

    pub fn with_flags(desk: &Desk, flags: &str) -> Self {
        let log = File::create(desk.path("serve.log")).unwrap();
        let server = Server::start(desk.command(&format!("serve --grade {flags}")).stderr(log));
        Self { host: Party { prefix: server.prefix.clone(), ..Party::default() }, server }
    }

    pub fn get(&self, party: &Party, path: &str) -> Reply {
        let reply = self.server.connect_as(&party.prefix).get(path, &party.headers);
        keep_for_schemas(path, &reply);
        reply
    }

    #[track_caller]
    pub fn json(&self, party: &Party, path: &str) -> Value {
        self.get(party, path).json(200)
    }

    pub fn post(&self, party: &Party, path: &str, body: Value) -> Reply {
        self.server.connect_as(&party.prefix).post(
            path,
            &party.headers,
            "application/json",
            &body.to_string(),
        )
    }

    pub fn post_form(
        &self,
        party: &Party,
        fields: &[(&str, &str)],
        files: &[(&str, &str)],
    ) -> Reply {
        let (kind, body) = form(fields, files);
        self.server.connect_as(&party.prefix).post(
            &format!("{API}/submissions"),
            &party.headers,
            kind,
            &body,
        )
    }

    /// Submits a shell script, and returns its id.
    #[track_caller]
    pub fn submit(&self, entrant: &Entrant, task: &str, source: &str) -> u64 {
        id_of(&self.post_form(&entrant.by_link, &[("problem", task)], &[("main.sh", source)]))
    }

    /// Has the host enter a file with a time.
    #[track_caller]
    pub fn enter(&self, username: &str, task: &str, time: &str, file: (&str, &str)) -> u64 {
        id_of(&self.post_form(
            &self.host,
            &[("problem", task), ("team_id", username), ("time", time)],
            &[file],
        ))
    }

    /// Waits until every submission has been dealt with and is in the table. Returns the host's rows of them.
    pub fn settle(&self) -> Vec<Value> {
        let mut rows = Vec::new();
        wait_until("all submissions are judged", || {
            rows = self.json(&self.host, "/own")["submissions"].as_array().unwrap().clone();
            rows.iter()
                .all(|row| ["judged", "held", "left-out"].contains(&row["state"].as_str().unwrap()))
                // In a freeze, the public's table counts other matches than the host's does.
                && [&self.host, &Party::default()]
                    .iter()
                    .all(|party| self.json(party, "/table")["isProvisional"] == false)
        });
        rows
    }

    /// Waits until what a party is told at a path passes a test, and returns it.
    pub fn wait_for(&self, party: &Party, path: &str, passes: impl Fn(&Value) -> bool) -> Value {
        let mut told = Value::Null;
        wait_until(&format!("{path} has changed"), || {
            told = self.json(party, path);
            passes(&told)
        });
        told
    }

    pub fn order(&self, action: &str, body: Value) -> Value {
        self.post(&self.host, &format!("/host/{action}"), body).json(200)
    }

    /// Each row of a party's scoreboard as its rank, its team and its score.
    pub fn scoreboard(&self, party: &Party) -> Vec<Value> {
        let rows =
            self.json(party, &format!("{API}/scoreboard"))["rows"].as_array().unwrap().clone();
        rows.iter().map(|row| json!([row["rank"], row["team_id"], row["score"]])).collect()
    }
}

#[track_caller]
pub fn id_of(reply: &Reply) -> u64 {
    reply.json(201)["id"].as_str().unwrap().parse().unwrap()
}

/// The results in a run's journal, in the order in which they came.
pub fn journal(desk: &Desk) -> Vec<Value> {
    let text = desk.read("runs/referee/journal.jsonl");
    let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    lines.filter_map(|line| line.get("match").cloned()).collect()
}

/// If `REFEREE_API_ANSWERS` names a folder, keeps each answer of the API there for `schemas.py`.
fn keep_for_schemas(path: &str, reply: &Reply) {
    if let Some(folder) = std::env::var_os("REFEREE_API_ANSWERS")
        .filter(|_| path.starts_with("/api") && reply.status == 200)
    {
        let answer = json!({ "path": path, "body": reply.text() }).to_string();
        let name = format!("{}.json", blake3::hash(answer.as_bytes()));
        std::fs::write(std::path::Path::new(&folder).join(name), answer).unwrap();
    }
}
