//! Every route, for every party, before the start, while the event runs, during the freeze and after the thaw.
//!
//! Besides looking for marked words, this plays two events that differ only in what one entrant submits
//! during the freeze. Until the thaw, everyone else must be told exactly the same in both.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Cursor, Read};

use regex::Regex;
use serde_json::{Value, json};

use super::assert_agreement;
use crate::hall::{
    API, Entrant, Hall, Party, RIGHT, event, invite, minutes_from_now, rider, set_event,
};
use crate::support::{Desk, project};
use crate::{list, word};

const TASKS: &str = "
[[task]]
name = 'task-sum'
game = 'external'
statement = 'statement.md'
sample-files = ['cases/1.in']
case-files = ['secret-name.in']
scoring = 'solved'
[[task]]
name = 'task-score'
game = 'external'
statement = 'statement.pdf'
judge = 'judge.sh'
sample-files = ['cases/1.in']
case-files = ['secret-name.in']
scoring = 'relative'
[[task]]
name = 'task-cycles'
game = 'light-cycles'
cases = 1
public-cases = true
";
const TASK_NAMES: [&str; 3] = ["task-sum", "task-score", "task-cycles"];
const KINDS: [&str; 10] = [
    "access",
    "state",
    "judgement-types",
    "languages",
    "problems",
    "teams",
    "submissions",
    "judgements",
    "clarifications",
    "scoreboard",
];
/// Each route as the source has it. All but the host's orders and `/sign-in` are fetched by `everything`.
const ROUTES: &str = "/ /table /own /news /sign-in /statement /submission /replay /download/statement /download/samples \
    /download/starter /download/kit /host/rejudge /host/leave-out /host/reveal /host/thaw /team/submission/{id} /api /api/ \
    /api/contests /api/contests/{contest} /api/contests/{contest}/event-feed /api/contests/{contest}/{kind} \
    /api/contests/{contest}/{kind}/{id} /api/contests/{contest}/submissions/{id}/files";

struct World {
    desk: Desk,
    hall: Hall,
    entrants: [Entrant; 3],
}

/// What a party is told at each path, with archives unpacked.
type Answers = BTreeMap<String, String>;

impl World {
    fn new(rules: &str) -> Self {
        let desk = event(rules, TASKS);
        desk.write("secret-name.in", "20 22 secret-case\n");
        desk.write("secret-name.ans", "42\n");
        desk.write("statement.md", "statement-text");
        desk.write("statement.pdf", "statement-text");
        desk.write("judge.sh", "read score || exit 43; echo $score > $3/score.txt; cat $1 > $3/judgemessage.txt; exit 42");
        Self { entrants: invite(&desk, ["ada", "bob", "cy"]), hall: Hall::open(&desk), desk }
    }

    /// Enters a program for each task. Each says on stderr whose it is, and copies its input there.
    fn enter(&self, name: &str, time: &str, [sum, score, direction]: [&str; 3]) {
        let telling = |answer: &str| format!("echo stderr-of-{name} >&2; cat >&2; echo {answer}");
        let sum = if sum == "right" { RIGHT.replace("a b", "a b rest") } else { telling("3") };
        for (task, source) in TASK_NAMES.iter().zip([
            sum,
            telling(score),
            rider(direction, &format!("stderr-of-{name}")),
        ]) {
            self.hall.enter(
                name,
                task,
                time,
                ("main.sh", &format!("# source-of-{name}\n{source}")),
            );
        }
        self.hall.settle();
    }

    fn everything(&self, party: &Party) -> Answers {
        let hall = &self.hall;
        let mut paths = Vec::from(
            ["/", "/table", "/own", "/download/kit", "/api", "/api/", "/api/contests", API]
                .map(String::from),
        );
        paths.extend(KINDS.map(|kind| format!("{API}/{kind}")));
        paths.push(format!("{API}/event-feed?stream=false"));
        for task in TASK_NAMES {
            paths.extend(
                ["statement", "download/statement", "download/samples", "download/starter"]
                    .map(|route| format!("/{route}?task={task}")),
            );
            paths.push(format!("{API}/problems/{task}"));
        }
        for id in 1..=list(&hall.json(&hall.host, "/own")["submissions"]).len() {
            paths.extend(
                ["submissions", "judgements", "clarifications"]
                    .map(|kind| format!("{API}/{kind}/{id}")),
            );
            paths.extend([
                format!("{API}/submissions/{id}/files"),
                format!("/submission?id={id}"),
                format!("/team/submission/{id}"),
            ]);
            // The host's ids of the matches lead to all that anyone could ask for.
            let matches = hall.json(&hall.host, &format!("/submission?id={id}"))["matches"].clone();
            let own = serde_json::from_slice::<Value>(
                &hall.get(party, &format!("/submission?id={id}")).body,
            )
            .unwrap();
            let all = list(&matches).iter().chain(own["matches"].as_array().into_iter().flatten());
            paths.extend(all.map(|one| format!("/replay?id={id}&match={}", word(&one["id"]))));
        }
        let mut answers = Answers::from_iter(paths.into_iter().map(|path| {
            let reply = hall.get(party, &path);
            assert!(reply.status < 500, "{path}: {}", reply.text());
            (path, format!("{} {}", reply.status, unpacked(reply.body)))
        }));
        for (path, start) in
            [("/news", "data:"), (&format!("{API}/event-feed"), r#"{"type":"state""#)]
        {
            let mut stream = hall.server.connect_as(&party.prefix);
            stream.get(path, "");
            let lines = stream
                .stream
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.starts_with(start));
            answers.insert(path.to_owned(), lines.filter(|line| line.starts_with('{')).collect());
        }
        answers
    }

    /// Asserts that no entrant and no stranger is told a secret, and that none can do the host's work.
    fn assert_secrets_kept(&self, also_secret: &[&str]) {
        let top = self.desk.path("").display().to_string();
        let parties = self
            .entrants
            .iter()
            .map(|one| (&*one.username, one.by_link.clone()))
            .chain([("", Party::default())]);
        for (name, party) in parties {
            let others = ["ada", "bob", "cy"].into_iter().filter(|other| *other != name);
            let mut secrets = Vec::from_iter(others.flat_map(|other| {
                ["source", "stderr", "question"].map(|kind| format!("{kind}-of-{other}"))
            }));
            secrets.extend(
                ["secret-case", "secret-name", &top, &self.hall.host.prefix[1..]]
                    .iter()
                    .chain(also_secret)
                    .map(|word| word.to_string()),
            );
            secrets.extend(name.is_empty().then(|| "statement-text".to_owned()));
            for (path, answer) in self.everything(&party) {
                assert_eq!(
                    secrets.iter().find(|secret| answer.contains(*secret)),
                    None,
                    "{name} at {path}: {answer}"
                );
            }
            for order in ["rejudge", "leave-out", "reveal", "thaw"] {
                let status = self.hall.post(&party, &format!("/host/{order}"), json!({})).status;
                assert_eq!(status, if name.is_empty() { 401 } else { 403 });
            }
        }
    }
}

fn unpacked(body: Vec<u8>) -> String {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(&body)) else {
        return String::from_utf8_lossy(&body).into();
    };
    let mut text = String::new();
    for index in 0..archive.len() {
        let mut file = archive.by_index(index).unwrap();
        text += &format!("{:?}\n", file.enclosed_name());
        file.read_to_string(&mut text).unwrap();
    }
    text
}

/// The answers that were given, without the clock's and the stopwatch's readings. Replays are full of those,
/// so of them only the paths are kept.
fn comparable(mut answers: Answers) -> Answers {
    let readings =
        Regex::new(r#""(cpuMs|edition|\w*time|thawed|finalized)":("[^"]*"|\d+)"#).unwrap();
    answers.retain(|_, answer| answer.starts_with(['2', '{']));
    let cleaned = |(path, answer): (String, String)| {
        let answer = if path.starts_with("/replay") {
            String::new()
        } else {
            readings.replace_all(&answer, "").into()
        };
        (path, answer)
    };
    answers.into_iter().map(cleaned).collect()
}

#[test]
fn the_list_of_routes_is_whole() {
    let route = Regex::new(r#"\.route\(\s*"([^"]+)""#).unwrap();
    let files = glob::glob(&project("src/serve/event/**/*.rs")).unwrap().flatten();
    let source = String::from_iter(files.map(|file| std::fs::read_to_string(file).unwrap()));
    let served = BTreeSet::from_iter(
        route.captures_iter(&source).map(|found| found.get(1).unwrap().as_str()),
    );
    assert_eq!(served, ROUTES.split_whitespace().collect());
}

#[test]
fn no_route_names_a_task_before_the_start() {
    let world = World::new(&format!("start = {}", minutes_from_now(60)));
    world.enter("ada", &minutes_from_now(70), ["right", "5", "north"]);
    world
        .hall
        .post(
            &world.hall.host,
            &format!("{API}/clarifications"),
            json!({ "text": "a hint", "problem_id": "task-sum" }),
        )
        .json(201);
    world.assert_secrets_kept(&[
        "task-sum",
        "task-score",
        "task-cycles",
        "statement-text",
        "a hint",
    ]);
    let refusal = world.hall.post_form(
        &world.entrants[0].by_link,
        &[("problem", "task-su")],
        &[("a.sh", RIGHT)],
    );
    assert!(refusal.status == 403 && !refusal.text().contains("task-sum"));
}

#[test]
fn no_route_shows_a_hidden_case_anothers_work_or_a_frozen_result() {
    let [start, early, late, end] = [-120, -100, -10, 30].map(minutes_from_now);
    let hours = format!("start = {start}\nend = {end}");
    let worlds = [["right", "9", "west"], ["wrong", "1", "no"]].map(|frozen_work| {
        let world = World::new(&hours);
        let (hall, ada) = (&world.hall, &world.entrants[0].by_link);
        world.enter("ada", &early, ["wrong", "5", "north"]);
        world.enter("bob", &early, ["wrong", "2", "east"]);
        hall.post(ada, &format!("{API}/clarifications"), json!({ "text": "question-of-ada" }))
            .json(201);
        set_event(&world.desk, &format!("{hours}\nfreeze = '1h'"), TASKS);
        hall.wait_for(ada, "/own", |own| own["clock"]["freeze"].is_number());
        // Ada's own new work must be scored and matched without any regard to the others'.
        world.enter("ada", &late, ["right", "4", "south"]);
        ["bob", "cy"].iter().for_each(|name| world.enter(name, &late, frozen_work));
        // Ada's bot also plays the frozen lineup, for which no table waits.
        hall.wait_for(ada, "/submission?id=9", |details| list(&details["matches"]).len() == 3);
        world
    });
    let [first, second] = &worlds;
    let told = |world: &World| {
        [world.everything(&world.entrants[0].by_link), world.everything(&Party::default())]
            .map(comparable)
    };
    for (one, other) in told(first).into_iter().zip(told(second)) {
        assert!(one.keys().eq(other.keys()), "{:?}\n{:?}", one.keys(), other.keys());
        one.iter().for_each(|(path, answer)| assert_eq!(answer, &other[path], "{path}"));
    }
    assert_eq!(
        first.desk.report("--public --format overall-csv"),
        second.desk.report("--public --format overall-csv")
    );
    let (hall, ada) = (&first.hall, &first.entrants[0].by_link);
    let [own, hosts] =
        [ada, &hall.host].map(|party| String::from_iter(first.everything(party).into_values()));
    assert!(
        ["source-of-ada", "stderr-of-ada", "question-of-ada", "statement-text"]
            .iter()
            .all(|word| own.contains(word))
    );
    assert!(
        ["secret-case", "secret-name", "source-of-bob", "stderr-of-bob"]
            .iter()
            .all(|word| hosts.contains(word))
    );
    let assert_all = || {
        first.assert_secrets_kept(&[]);
        assert_agreement(&first.desk, hall, &hall.host, "");
        [ada, &Party::default()]
            .iter()
            .for_each(|party| assert_agreement(&first.desk, hall, party, "--public"));
    };
    assert_all();

    let frozen = hall.json(ada, "/table");
    worlds.iter().for_each(|world| drop(world.hall.order("thaw", json!({}))));
    let [thawed, other] = [first, second]
        .map(|world| world.hall.wait_for(&Party::default(), "/table", |table| *table != frozen));
    assert!(thawed != other && thawed == hall.json(&hall.host, "/table"));
    assert_all();
}

#[test]
fn no_route_shows_a_hidden_case_or_anothers_work_before_the_freeze() {
    let world = World::new(&format!("end = {}\nfreeze = '1h'", minutes_from_now(120)));
    ["ada", "bob"]
        .iter()
        .for_each(|name| world.enter(name, &minutes_from_now(0), ["wrong", "5", "north"]));
    world.assert_secrets_kept(&[]);
    assert_agreement(&world.desk, &world.hall, &world.entrants[0].by_link, "--public");
}
