//! `referee serve`, as an HTTP client sees it. `tests/browser/serve.test.js` has its page.

mod client;
mod following;
#[path = "../support/mod.rs"]
mod support;

use std::fs::File;
use std::time::Duration;

use client::Server;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use support::{Desk, wait_until};

const CONTEST: &str = r#"seed = "secret-seed"
[[task]]
name = "echo"
game = "external"
entries = ["entries/*"]
sample-files = ["sample.in"]
case-files = ["secret-name.in"]
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("referee.toml", CONTEST);
    for (name, text) in [("sample", "open\n"), ("secret-name", "secret-text\n")] {
        desk.write(&format!("{name}.in"), text);
        desk.write(&format!("{name}.ans"), text);
    }
    desk.write("entries/right.sh", "cat\n");
    desk.write("entries/wrong.sh", "read a; echo \"$a\" >&2; echo \"not $a\"\n");
    desk
}

fn serve(desk: &Desk, flags: &str) -> Server {
    let log = File::create(desk.path("serve.log")).unwrap();
    Server::start(desk.command(&format!("serve {flags}")).stderr(log))
}

fn wait_for_scores(server: &Server, wanted: &[(&str, f64)]) -> Value {
    let mut results = Value::Null;
    wait_until(&format!("the scores are {wanted:?}"), || {
        results = server.json("/results");
        let entries = results["tasks"][0]["entries"].as_array().into_iter().flatten();
        let scores = entries.map(|entry| (entry["name"].as_str(), entry["score"].as_f64()));
        scores.eq(wanted.iter().map(|&(name, score)| (Some(name), Some(score))))
    });
    results
}

fn wait_for_problem(server: &Server, holds: impl Fn(Option<&str>) -> bool) {
    wait_until("the problem changes", || {
        holds(server.json("/results")["status"]["problem"].as_str())
    });
}

#[test]
fn without_grade_it_plays_nothing_and_follows_another_referee() {
    let desk = desk();
    let server = serve(&desk, "");
    let mut events = server.connect();
    assert_eq!(events.get("/events", "").status, 200);
    assert!(events.next_event());
    assert!(server.json("/results")["contest"].is_null() && !desk.path("runs").exists());
    desk.run("grade").exits(0);
    assert!(events.next_event());
    wait_for_scores(&server, &[("right", 1.0), ("wrong", 0.0)]);
    std::fs::remove_dir_all(desk.path("runs")).unwrap();
    wait_until("the run has gone", || server.json("/results")["contest"].is_null());
}

#[test]
fn it_grades_edits_and_late_entries_and_outlives_a_broken_contest() {
    let desk = desk();
    let mut server = serve(&desk, "--grade");
    wait_for_scores(&server, &[("right", 1.0), ("wrong", 0.0)]);
    desk.write("entries/wrong.sh", "echo open\n");
    wait_for_scores(&server, &[("right", 1.0), ("wrong", 0.5)]);

    desk.write("referee.toml", CONTEST.replace("game", "gamme"));
    wait_for_problem(&server, |problem| problem.is_some_and(|text| text.contains("line 4")));
    wait_for_scores(&server, &[("right", 1.0), ("wrong", 0.5)]);
    desk.write("entries/late.sh", "cat -\n");
    desk.write("referee.toml", CONTEST);
    let results = wait_for_scores(&server, &[("late", 1.0), ("right", 1.0), ("wrong", 0.5)]);
    assert!(results["status"]["problem"].is_null());

    desk.write("sample.ans", "other\n");
    wait_for_scores(&server, &[("late", 0.5), ("right", 0.5), ("wrong", 0.0)]);
    kill_process(Pid::from_child(&server.child), Signal::INT).unwrap();
    assert_eq!(server.child.wait().unwrap().code(), Some(130));
    let journal = desk.read("runs/referee/journal.jsonl");
    assert_eq!(journal.matches(r#""entry":"right","case":"secret-name.in""#).count(), 1);
    desk.run("replay runs/referee --verify").exits(0);
}

#[test]
fn a_task_without_entries_is_served_beside_the_others() {
    let desk = desk();
    let empty = "[[task]]\ngame = 'takuzu'\nentries = ['later/{entry}.sh']\ncases = 1";
    desk.write("referee.toml", format!("{CONTEST}{empty}"));
    desk.run("grade").exits(0);
    let results = wait_for_scores(&serve(&desk, "runs/referee"), &[("right", 1.0), ("wrong", 0.0)]);
    assert_eq!(results["tasks"][1]["entries"], serde_json::json!([]));
}

#[test]
fn an_edit_ends_the_match_of_the_version_before() {
    let desk = desk();
    desk.write("referee.toml", format!("{CONTEST}[limits]\ntime = \"10m\"\n"));
    desk.write("entries/wrong.sh", "sleep 300\n");
    let server = serve(&desk, "--grade");
    wait_until("it grades", || server.json("/results")["status"]["isGrading"] == true);
    desk.write("entries/wrong.sh", "cat -\n");
    wait_for_scores(&server, &[("right", 1.0), ("wrong", 1.0)]);
}

#[test]
fn with_public_no_route_gives_a_secret() {
    let desk = desk();
    let public = serve(&desk, "--grade --public");
    let results = wait_for_scores(&public, &[("right", 1.0), ("wrong", 0.0)]);
    let private = serve(&desk, "runs/referee");
    let cases = results["tasks"][0]["cases"].as_array().unwrap();
    let ids = cases.iter().map(|case| format!("on={}", case["id"].as_str().unwrap()));
    let links = ids.chain(["on=secret-name.in".to_owned()]);
    let mut paths: Vec<_> =
        links.map(|link| format!("/match?task=echo&{link}&entry=wrong&with=right")).collect();
    paths.extend(["/", "/results", "/results?task=echo&from=1"].map(String::from));
    let all =
        |server: &Server| paths.iter().map(|path| server.get(path).text()).collect::<String>();
    for secret in ["secret-text", "secret-name", ".jsonl", "desk-"] {
        assert!(all(&private).contains(secret) && !all(&public).contains(secret), "{secret}");
    }
    assert!(all(&public).contains("not open"));

    desk.write("referee.toml", CONTEST.replace("\"secret-seed\"", "secret-seed"));
    wait_for_problem(&public, |problem| problem.is_some());
    assert!(!all(&public).contains("secret-"));
}

#[test]
fn with_public_or_anonymous_no_route_or_problem_gives_a_path_of_the_host() {
    let desk = desk();
    let sample = format!("{:?}", desk.path("sample.in"));
    desk.write("referee.toml", CONTEST.replace("\"sample.in\"", &sample));
    desk.write("entries/wrong.sh", "echo \"I am $0\" >&2; exit 1");
    desk.run("grade").exits(0);
    let all = |server: &Server| {
        let results = server.json("/results");
        let task = &results["tasks"][0];
        let id = task["cases"][0]["id"].as_str().unwrap();
        let id: String = id.bytes().map(|byte| format!("%{byte:02x}")).collect();
        let names = task["entries"].as_array().unwrap().iter().map(|entry| &entry["name"]);
        let link = |name: &Value| {
            format!("/match?task=echo&on={id}&entry={}", name.as_str().unwrap().replace(' ', "+"))
        };
        let matches: String = names.map(|name| server.json(&link(name)).to_string()).collect();
        format!("{results}{matches}")
    };
    assert!(all(&serve(&desk, "runs/referee")).contains("desk-"));
    let public = all(&serve(&desk, "runs/referee --public"));
    assert!(public.contains("exited with code 1") && !public.contains("desk-"), "{public}");
    let servers = ["--public", "--anonymous"].map(|flag| serve(&desk, flag));
    desk.write(
        "referee.toml",
        CONTEST.replace("\"secret-name.in\"", &sample.replace("sample", "gone")),
    );
    for server in servers {
        wait_for_problem(&server, |problem| problem.is_some());
        assert!(!all(&server).contains("desk-"), "{}", all(&server));
    }
}

#[test]
fn without_public_nothing_is_served_without_the_drawn_secret() {
    let desk = desk();
    desk.run("grade").exits(0);
    let [server, other] = [(); 2].map(|()| serve(&desk, "runs/referee"));
    assert!(server.prefix.len() > 32 && server.prefix != other.prefix, "{}", server.prefix);
    let ask =
        |line: &str| server.connect().send(&format!("{line} HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    let (prefix, refusal) = (&server.prefix, ask("GET /").text());
    let wrong = [
        "",
        &other.prefix,
        &prefix[..prefix.len() - 1],
        &format!("{prefix}0"),
        &format!("/x/..{prefix}"),
    ];
    for route in ["/", "/results", "/events", "/match?task=echo&on=sample.in", "/pair", "/nothing"]
    {
        for start in wrong {
            for method in ["GET", "POST"] {
                let reply = ask(&format!("{method} {start}{route}"));
                assert_eq!((reply.status, reply.text()), (403, refusal.clone()), "{start}{route}");
                assert!(!reply.head.concat().contains("allow:"), "{:?}", reply.head);
            }
        }
        let head = server.get(route).head;
        assert!(head.contains(&"referrer-policy: no-referrer".to_owned()), "{route}: {head:?}");
        assert!(!head.concat().contains("cookie"), "{route}: {head:?}");
    }
    assert!(
        !refusal.contains(&prefix[1..]) && !server.get("/results").text().contains(&prefix[1..])
    );
    assert!(server.get("").head.contains(&format!("location: {prefix}/")));
    assert_eq!(serve(&desk, "runs/referee --public").prefix, "");
}

#[test]
fn with_anonymous_no_route_gives_a_name() {
    let desk = desk();
    desk.run("grade").exits(0);
    let report = desk.run("report runs/referee --anonymous --json").json();
    let alias = report["overall"][0]["entry"].as_str().unwrap();
    let server = serve(&desk, "runs/referee --anonymous");
    let results = server.get("/results").text();
    assert!(results.contains(alias) && !results.contains("\"right\""), "{results}");
    let case = server.json("/results")["tasks"][0]["cases"][0]["id"].clone();
    let link = format!("/match?task=echo&on={}", case.as_str().unwrap());
    let ask = |name: &str| server.json(&format!("{link}&entry={name}")).to_string();
    assert_eq!(ask("right"), ask("nobody"));
    assert!(!ask(alias).contains("right"));
}

#[test]
fn it_only_reads_serves_no_file_and_refuses_a_foreign_host() {
    let desk = desk();
    desk.run("grade").exits(0);
    let server = serve(&desk, "runs/referee");
    for path in
        ["/plan.json", "/../../referee.toml", "/%2e%2e/sample.in", "//etc/passwd", "/match/1"]
    {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    for (query, status) in [
        ("/match?task=echo&on=../plan.json&entry=right", 404),
        ("/match?task=echo&on=0", 404),
        ("/pair?task=echo&entry=right", 400),
        ("/pair?task=echo&entry=right&against=right", 404),
        ("/pair?task=echo&entry=right&against=nobody", 404),
        ("/match?task=echo&case=1", 400),
        ("/match?task=%ff&on=sample.in", 404),
        ("/match", 400),
        ("/results?task=echo&from=18446744073709551615", 200),
        ("/results?from=x", 400),
    ] {
        assert_eq!(server.get(query).status, status, "{query}");
    }
    let long = format!("GET / HTTP/1.1\r\nHost: localhost\r\nX: {}", "x".repeat(17_000));
    for (request, status) in [
        ("GET / HTTP/1.1\r\nHost: LOCALHOST:1", 200),
        ("GET / HTTP/1.1\r\nHost: [::1]:1", 200),
        ("GET /results HTTP/1.1\r\nHost: rebound.example", 403),
        ("GET /results HTTP/1.1\r\nHost: localhost.example", 403),
        ("GET /results HTTP/1.1\r\nHost: 127.0.0.1.example", 403),
        ("GET /results HTTP/1.1\r\nHost: localhost\r\nHost: rebound.example", 403),
        ("GET http://rebound.example/results HTTP/1.1\r\nHost: localhost", 403),
        ("GET /results HTTP/1.0", 403),
        ("POST /results HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999", 405),
        ("PUT / HTTP/1.1\r\nHost: localhost", 405),
        (&long, 431),
    ] {
        let request = request.replacen(" /", &format!(" {}/", server.prefix), 1);
        let request = request.replace("example/", &format!("example{}/", server.prefix));
        let reply = server.connect().send(&format!("{request}\r\n\r\n"));
        assert_eq!(reply.status, status, "{request:.70}");
    }
}

#[test]
fn a_crowd_of_viewers_leaves_room_for_requests_and_further_clients_wait() {
    let desk = desk();
    let server = serve(&desk, "");
    let mut viewers: Vec<_> = (0..400).map(|_| server.connect()).collect();
    assert!(viewers.iter_mut().all(|viewer| viewer.get("/events", "").status == 200));
    assert_eq!([server.get("/events").status, server.get("/results").status], [503, 200]);

    let fill_and_wait = |_| {
        let mut others: Vec<_> = (400..700).map(|_| server.connect()).collect();
        assert!(others.iter_mut().all(|other| other.get("/nothing", "").status == 404));
        let mut late = server.connect();
        late.stream.get_ref().set_read_timeout(Some(Duration::from_millis(300))).unwrap();
        if late.get("/nothing", "").status == 0 {
            return Some((others, late));
        }
        // On a slow machine an idle connection may have lost its place. Then the test tries again.
        let has_lost_one = others.iter_mut().any(|other| other.get("/nothing", "").status == 0);
        assert!(has_lost_one, "a client was answered while 700 others held their places");
        None
    };
    let (others, mut late) = (0..5).find_map(fill_and_wait).expect("no client ever had to wait");
    drop(others);
    late.stream.get_ref().set_read_timeout(None).unwrap();
    assert_eq!(late.get("/nothing", "").status, 404);

    viewers.pop();
    wait_until("its place is free", || server.get("/events").status == 200);
}

#[test]
fn what_cannot_be_served_is_exit_2() {
    let desk = desk();
    desk.run("grade").exits(0);
    let server = serve(&desk, "");
    let port = server.address.rsplit(':').next().unwrap();
    desk.run(&format!("serve --port {port}")).exits(2).says("choose another --port");
    desk.run("serve --listen 0.0.0.0").exits(2).says("add --public");
    desk.run("serve --listen somewhere").exits(2).says("write an IP address");
    desk.run("serve nothing.toml").exits(2).says("there is no contest or run here");
    desk.run("serve runs/referee --grade").exits(2).says("go with a contest");
}
