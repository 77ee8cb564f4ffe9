//! A server that is killed again and again loses nothing, judges nothing twice, and ends with a clean run's table.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{from_command, from_page};
use crate::client::form;
use crate::hall::{
    API, Hall, Party, RIGHT, SUM, WRONG, event, invite, journal, minutes_from_now, rider, task,
};
use crate::word;

const KILLS: usize = 100;

#[test]
fn a_hundred_kills_lose_no_acknowledged_submission() {
    let tasks = task("sum", &format!("{SUM}scoring = 'solved'"))
        + &task("cycles", "game = 'light-cycles'\ncases = 1");
    let desk = event(&format!("end = {}\nfreeze = '2h'", minutes_from_now(60)), &tasks);
    let (entrants, mut rng) = (invite(&desk, ["ada", "bob", "cy"]), ChaCha8Rng::seed_from_u64(1));
    let mut acknowledged = BTreeMap::new();
    for kill in 0..KILLS {
        let hall = Hall::open(&desk);
        let mut connection = hall.server.connect_as(&entrants[kill % 3].by_link.prefix);
        let (server, life) = (
            Pid::from_child(&hall.server.child),
            Duration::from_micros(rng.random_range(0..120_000)),
        );
        let mut send = |number: usize| {
            let (task, source) = match rng.random_range(0..8) {
                0 => ("cycles", rider(["north", "east", "west"][kill % 3], "-")),
                choice => ("sum", [RIGHT, WRONG][choice % 2].to_owned()),
            };
            let source = format!("# {kill} {number}\n{source}");
            let (kind, body) = form(&[("problem", task)], &[("a.sh", &source)]);
            let reply = connection.post(&format!("{API}/submissions"), "", kind, &body);
            let stored =
                serde_json::from_slice::<Value>(&reply.body).ok().filter(|_| reply.status == 201);
            assert!(stored.is_none_or(|one| {
                acknowledged.insert(word(&one["id"]), (source, one["time"].clone())).is_none()
            }));
        };
        // In some rounds the kill comes only after an answer, so that a slow machine still stores something.
        (kill % 4 == 0).then(|| send(0));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(life);
                kill_process(server, Signal::KILL).unwrap();
            });
            (1..3).for_each(&mut send);
        });
    }
    let hall = Hall::open(&desk);
    assert!(
        hall.settle().iter().all(|row| row["state"] == "judged") && acknowledged.len() >= KILLS / 4
    );
    for (id, (source, time)) in &acknowledged {
        assert_eq!(
            hall.json(&hall.host, &format!("/submission?id={id}"))["files"][0]["text"],
            json!(source)
        );
        assert_eq!(&hall.json(&hall.host, &format!("{API}/submissions/{id}"))["time"], time);
    }
    // Only a result that load may have decided is played again.
    let (results, mut keys) = (journal(&desk), HashSet::new());
    let is_final = |one: &&Value| {
        one["result"]["verdict"] != "referee-error"
            && !one.to_string().contains(r#""starved":true"#)
    };
    assert!(results.iter().filter(is_final).all(|one| keys.insert(word(&one["key"]))));
    assert_eq!(from_page(&hall, &hall.host), from_command(&desk, "grade --run-dir clean"));
    assert_eq!(from_page(&hall, &Party::default()), from_command(&desk, "report clean --public"));
    drop(hall);
    desk.run("replay runs/referee --verify").exits(0);
}

#[test]
fn a_served_event_whose_run_is_deleted_is_judged_anew() {
    let desk = event("", &task("sum", SUM));
    let ([ada], hall) = (invite(&desk, ["ada"]), Hall::open(&desk));
    hall.submit(&ada, "sum", RIGHT);
    hall.settle();
    std::fs::rename(desk.path("runs"), desk.path("gone")).unwrap();
    hall.submit(&ada, "sum", WRONG);
    assert_eq!(
        Vec::from_iter(hall.settle().iter().map(|row| word(&row["verdict"]))),
        ["accepted", "wrong-answer"]
    );
    assert_eq!(journal(&desk).len(), 6);
}
