//! `serve --grade` follows each kind of change, or says that it cannot.

use std::fs;

use crate::client::Server;
use crate::support::archives::zip;
use crate::support::{Desk, wait_until};
use crate::{serve, wait_for_problem, wait_for_scores};

fn desk_with(top: &str, task: &str) -> Desk {
    let desk = Desk::new();
    desk.write("referee.toml", format!("{top}\n[[task]]\ngame = 'external'\n{task}"));
    desk.write("cases/1.in", "1\n");
    desk.write("cases/1.ans", "ok\n");
    desk
}

fn write_zip(desk: &Desk, name: &str, member: &str, text: &str) {
    desk.write(name, zip([(member, text)]));
}

fn wait_until_live(server: &Server) {
    let idle = serde_json::json!({"isGrading": false, "problem": null});
    wait_until("it is live", || server.json("/results")["status"] == idle);
}

#[test]
fn archives_folders_and_cases_are_followed_as_they_come_change_and_go() {
    let desk = desk_with("", "entries = ['e/{entry}/*']\ncase-files = ['cases/*.in']");
    desk.write("e/ann/a.sh", "echo ok");
    let server = serve(&desk, "--grade");
    wait_for_scores(&server, &[("ann", 1.0)]);
    fs::create_dir(desk.path("e/ben")).unwrap();
    wait_until_live(&server);
    write_zip(&desk, "e/ben/work.zip", "b.sh", "echo no");
    wait_for_scores(&server, &[("ann", 1.0), ("ben", 0.0)]);
    write_zip(&desk, "e/ben/work.zip", "b.sh", "echo ok");
    wait_for_scores(&server, &[("ann", 1.0), ("ben", 1.0)]);

    desk.write("e/cy/bot/main.sh", "cat data/deep/word");
    wait_for_scores(&server, &[("ann", 1.0), ("ben", 1.0), ("cy", 0.0)]);
    desk.write("e/cy/bot/data/deep/word", "ok");
    wait_for_scores(&server, &[("ann", 1.0), ("ben", 1.0), ("cy", 1.0)]);
    fs::remove_dir_all(desk.path("e/ann")).unwrap();
    wait_for_scores(&server, &[("ben", 1.0), ("cy", 1.0)]);

    desk.write("cases/2.in", "2\n");
    wait_for_problem(&server, |problem| problem.is_some());
    desk.write("cases/2.ans", "other\n");
    wait_for_scores(&server, &[("ben", 0.5), ("cy", 0.5)]);
    fs::remove_file(desk.path("cases/1.in")).unwrap();
    wait_for_scores(&server, &[("ben", 0.0), ("cy", 0.0)]);
    wait_until_live(&server);
}

#[test]
fn an_export_a_roster_in_a_subfolder_and_a_judge_are_followed() {
    let task = "submissions = 'in/all.zip'\ncase-files = ['cases']\nrules = { judge = 'judge' }";
    let desk = desk_with("roster = 'lists/class.csv'", task);
    desk.write("lists/class.csv", "name\nann\n");
    desk.write("judge/main.sh", "grep -q ok && exit 42 || exit 43");
    write_zip(&desk, "in/all.zip", "ann.sh", "echo no");
    let server = serve(&desk, "--grade");
    wait_for_scores(&server, &[("ann", 0.0)]);
    write_zip(&desk, "in/all.zip", "ann.sh", "echo ok");
    wait_for_scores(&server, &[("ann", 1.0)]);
    desk.write("judge/main.sh", "exit 43");
    wait_for_scores(&server, &[("ann", 0.0)]);
    desk.write("lists/class.csv", "name\nann\nzebedee\n");
    let gradebook = || desk.run("report runs/referee --format gradebook").stdout;
    wait_until("the gradebook has the new row", || gradebook().contains("zebedee"));
    wait_until_live(&server);
}

#[test]
fn a_package_is_followed_as_a_folder_and_as_an_archive() {
    let files = |answer| {
        [
            ("problem.yaml", "name: Echo\n"),
            ("data/secret/1.in", "1\n"),
            ("data/secret/1.ans", answer),
            ("submissions/accepted/a.sh", "echo ok"),
        ]
    };
    for source in ["echo", "echo.zip"] {
        let desk = Desk::new();
        let write = |answer| match source {
            "echo" => files(answer)
                .iter()
                .for_each(|file| drop(desk.write(&format!("echo/{}", file.0), file.1))),
            _ => drop(desk.write(source, zip(files(answer)))),
        };
        write("ok\n");
        let server = serve(&desk, &format!("{source} --grade"));
        let score = || server.json("/results")["tasks"][0]["entries"][0]["score"].as_f64();
        wait_until("it is accepted", || score() == Some(1.0));
        write("other\n");
        wait_until("it is wrong", || score() == Some(0.0));
    }
}

#[test]
fn a_shim_is_asked_once_however_often_the_contest_changes() {
    let desk = desk_with("", "entries = ['e/*']\ncase-files = ['cases']");
    let asked = desk.path("asked");
    desk.write("shims/python3", format!("#!/bin/sh\necho >> {asked:?}; echo /bin/sh"));
    desk.chmod("shims/python3", 0o755);
    desk.write("e/ann.py", "#!/usr/bin/env python3\necho no");
    let path = format!("{}:/usr/bin:/bin", desk.path("shims").display());
    let server = Server::start(desk.command("serve --grade").env("PATH", path));
    wait_for_scores(&server, &[("ann", 0.0)]);
    desk.write("e/ann.py", "#!/usr/bin/env python3\necho ok");
    wait_for_scores(&server, &[("ann", 1.0)]);
    assert_eq!(desk.read("asked"), "\n");
}

#[test]
fn a_folder_that_is_too_large_to_follow_is_said_and_the_rest_is_followed() {
    let task = "entries = ['e/*']\ncase-files = ['cases']\nlimits = { allow-read = ['data'] }";
    let desk = desk_with("", task);
    desk.write("e/ann.sh", "echo no");
    let first = desk.write("data/first", "");
    let server = serve(&desk, "--grade");
    wait_for_scores(&server, &[("ann", 0.0)]);
    // It is filled elsewhere, so that the server sees one change.
    let filled = desk.path("many");
    fs::create_dir(&filled).unwrap();
    (0..50_000).for_each(|name| fs::hard_link(&first, filled.join(name.to_string())).unwrap());
    fs::rename(&filled, desk.path("data/many")).unwrap();
    wait_for_problem(&server, |problem| {
        problem.is_some_and(|text| text.contains("too many files"))
    });
    desk.write("e/ann.sh", "echo ok");
    wait_for_scores(&server, &[("ann", 1.0)]);
    fs::rename(desk.path("data/many"), filled).unwrap();
    wait_until_live(&server);
}
