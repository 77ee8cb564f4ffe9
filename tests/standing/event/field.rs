//! An entrant who misbehaves, in what they submit or in how they ask, leaves the others' results as they were.

use std::io::Write;

use serde_json::Value;

use crate::hall::{
    API, Hall, Party, RIGHT, SUM, WRONG, event, invite, minutes_from_now, rider, task,
};
use crate::list;

#[test]
fn one_entrant_spoils_nobody_elses_result_before_or_during_the_freeze() {
    let tasks = task("sum", &format!("{SUM}time = '300ms'\njudge = 'judge.sh'"))
        + &task("cycles", "game = 'light-cycles'\ncases = 1")
        + "[language.odd]\nextensions = ['odd']\nrun = 'no-such-tool {source}'";
    let results = [false, true].map(|is_spoiling| {
        let desk = event(&format!("end = {}\nfreeze = '1h'", minutes_from_now(30)), &tasks);
        desk.write("judge.sh", "read answer; [ \"$answer\" = break ] && exit 1; [ \"$answer\" = \"$(cat $2)\" ] && exit 42; exit 43");
        let ([_, _, mal], hall) = (invite(&desk, ["ada", "bob", "mal"]), Hall::open(&desk));
        let mut open = Vec::new();
        for time in [-60, -5].map(minutes_from_now).iter().filter(|_| is_spoiling) {
            for file in [("a.sh", "echo break"), ("a.sh", "while :; do :; done"), ("a.sh", "yes"), ("a.odd", "odd"), ("a.c", "#include \"/dev/null/x\"")] {
                hall.enter("mal", "sum", time, file);
            }
            [("a.odd", "odd"), ("a.c", "#error")].into_iter().for_each(|file| _ = hall.enter("mal", "cycles", time, file));
            // Streams, uploads that never end, and requests whose answers are never read.
            for (count, request) in [
                (8, "GET {}/news HTTP/1.1\r\nHost: localhost\r\n\r\n".to_owned()),
                (20, format!("POST {{}}{API}/submissions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 8000000\r\n\r\n{{")),
                (20, format!("GET {{}}{API}/event-feed HTTP/1.1\r\nHost: localhost\r\n\r\n")),
            ] {
                open.extend((0..count).map(|_| {
                    let mut connection = hall.server.connect_as("");
                    connection.stream.get_mut().write_all(request.replace("{}", &mal.by_link.prefix).as_bytes()).unwrap();
                    connection
                }));
            }
        }
        for (name, minute, sum, direction) in [("ada", -60, RIGHT, "north"), ("bob", -60, WRONG, "east"), ("bob", -5, RIGHT, "west")] {
            hall.enter(name, "sum", &minutes_from_now(minute), ("a.sh", sum));
            hall.enter(name, "cycles", &minutes_from_now(minute), ("a.sh", &rider(direction, "-")));
        }
        hall.settle();
        if is_spoiling {
            hall.wait_for(&Party::default(), "/table", |_| hall.get(&mal.by_link, "/own").status == 429);
        }
        [&hall.host, &Party::default()].map(|party| {
            let table = hall.json(party, "/table");
            let row = |row: &Value| (row["name"].clone(), row["rank"].clone(), row["points"].clone(), row["cells"][1]["tally"].clone());
            Vec::from_iter(list(&table["rows"]).iter().filter(|row| row["name"] != "mal").map(row))
        })
    });
    assert_eq!(results[0], results[1]);
    assert_ne!(results[0][0], results[0][1]);
}
