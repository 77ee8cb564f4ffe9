//! A run that is killed, interrupted or disturbed loses nothing and keeps nothing false.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use referee::game::Rng;
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::{Value, json};

use crate::support::{Desk, wait_until};
use crate::{JOURNAL, ONE_BOARD, RUN, WRONG, contest, right, rows, varied_contest};

#[test]
fn fifty_kills_and_torn_lines_change_no_result() {
    let desk = varied_contest(50);
    desk.run("grade --run-dir unbroken").exits(0);
    let unbroken = desk.results("unbroken");
    let mut rng = Rng::new("kills");
    let (mut kills, mut tears) = (0, 0);
    let length = || fs::metadata(desk.path(JOURNAL)).map_or(0, |journal| journal.len());
    while kills < 50 {
        // With no growth to wait for, the kill falls in start-up.
        let target = length() + (rng.below(4) * 700) as u64;
        let mut grade = desk.command("grade --jobs 3");
        let mut grade = grade.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the journal grows", || {
            length() >= target || grade.try_wait().unwrap().is_some()
        });
        std::thread::sleep(Duration::from_micros(rng.below(12_000) as u64));
        grade.kill().unwrap();
        let status = grade.wait().unwrap();
        if status.signal().is_none() {
            assert!(status.success(), "{status}");
            assert_eq!(desk.results(RUN), unbroken);
            fs::remove_dir_all(desk.path(RUN)).unwrap();
            continue;
        }
        kills += 1;
        if kills % 3 == 0 && length() > 0 {
            let journal = fs::File::options().write(true).open(desk.path(JOURNAL)).unwrap();
            journal.set_len(length().saturating_sub(1 + rng.below(300) as u64)).unwrap();
            tears += 1;
        }
    }
    assert!(tears > 0);
    let kept = desk.journal().len() as u64;
    assert_eq!(desk.counts("grade"), [200 - kept, kept]);
    assert_eq!(desk.results(RUN), unbroken);
    assert_eq!(desk.journal().len(), 200);
    assert_eq!(desk.json(&format!("replay --verify {RUN}"))["checked"], 200);
}

#[test]
fn one_job_and_eight_agree() {
    let desk = varied_contest(12);
    desk.run("grade --jobs 1 --run-dir one").exits(0);
    desk.run("grade --jobs 8 --run-dir eight").exits(0);
    let results = desk.results("one");
    assert_eq!(results, desk.results("eight"));
    for verdict in ["accepted", "wrong-answer", "crashed", "move-limit"] {
        assert!(results.iter().any(|result| result.contains(verdict)), "no {verdict}");
    }
}

/// Starts a run that has played `right` and `wrong`, and whose last entry waits for `gate/open`.
/// That is a folder, since a new file behind `allow-read` would play every entry again.
fn held_run(flags: &str) -> (Desk, Child) {
    let desk = contest(&format!("{ONE_BOARD}allow-read = 'gate'\ntime = '2m'"));
    let gate = desk.write("gate/closed", "").with_file_name("open");
    let wait = format!("until [ -e '{}' ]; do sleep 0.02; done\n", gate.display());
    desk.write("bots/z-held.sh", wait + &right());
    let grade = desk.command(&format!("grade --jobs 1 {flags}")).process_group(0).spawn().unwrap();
    wait_until("two matches are played", || desk.journal().len() == 2);
    (desk, grade)
}

#[track_caller]
fn assert_ctrl_c_advises(grade: Child, advice: &str) {
    kill_process_group(Pid::from_child(&grade), Signal::INT).unwrap();
    let output = grade.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains(advice), "{output:?}");
}

#[test]
fn ctrl_c_keeps_what_is_done_and_says_how_to_go_on() {
    for (flags, advice) in [("", "same command goes on"), ("--fresh", "without --fresh goes on")] {
        let (desk, grade) = held_run(flags);
        assert_ctrl_c_advises(grade, advice);
        assert!(desk.read("runs/referee/report.html").contains("The run is not finished"));
        desk.run(&format!("report {RUN}")).exits(0).says("1 match not played yet");
        fs::create_dir(desk.path("gate/open")).unwrap();
        assert_eq!(desk.counts("grade"), [1, 2]);
    }
}

#[test]
fn sigterm_ends_a_run_as_ctrl_c_does() {
    let (desk, grade) = held_run("");
    kill_process(Pid::from_child(&grade), Signal::TERM).unwrap();
    assert_eq!(grade.wait_with_output().unwrap().status.code(), Some(143));
    assert_eq!(rows(&desk.journal().into(), &["entry"]), ["right", "wrong"]);
}

/// A process's descendants, each after its own.
fn descendants(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children")));
    let lists = lists.collect::<Vec<_>>().join(" ");
    let children = lists.split_whitespace().map(|child| child.parse().unwrap());
    children.flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}

fn terminate(pid: u32) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::TERM).unwrap();
}

fn sleeper_under(grade: &Child) -> Option<u32> {
    let name = |pid: &u32| fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
    descendants(grade.id()).into_iter().find(|pid| name(pid) == "sleep\n")
}

#[test]
fn ctrl_c_stops_a_grader_and_leaves_no_stale_page() {
    let desk = Desk::new();
    desk.write("echo/problem.yaml", "type: scoring\nlimits:\n  time_limit: 5\n");
    desk.write("echo/data/secret/testdata.yaml", "grading: custom\n");
    desk.write("echo/data/secret/1.in", "1\n");
    desk.write("echo/data/secret/1.ans", "1\n");
    desk.write("echo/submissions/accepted/cat.sh", "cat\n");
    desk.write("echo/graders/grader.sh", "echo AC 7\n");
    desk.run("grade echo").exits(0);
    let old_page = desk.read("runs/echo/report.html");

    desk.write("echo/graders/grader.sh", "sleep 100\n");
    let grade = desk.command("grade echo").process_group(0).spawn().unwrap();
    wait_until("the grader sleeps", || sleeper_under(&grade).is_some());
    assert_ctrl_c_advises(grade, "same command goes on");
    assert!(desk.read("runs/echo/report.html") != old_page);

    desk.write("echo/graders/grader.sh", "echo AC 9\n");
    assert_eq!(desk.json("grade echo")["tasks"][0]["standings"][0]["score"], 9.0);
}

/// Ends a script's child, so that the script answers wrongly, and has `go_on` signal the other
/// processes. Gives the matches that the run then reports.
fn matches_after_a_sweep(flags: &str, go_on: impl Fn(&Child)) -> Value {
    let mut matches = Value::Null;
    // Only the last second is in doubt, so a trial that a busy machine drew out shows nothing.
    wait_until("a trial takes less than a second", || {
        let desk = contest(&format!("{ONE_BOARD}time = '2m'"));
        for name in ["first", "held"] {
            desk.write(&format!("bots/{name}.sh"), format!("sleep 100 || {WRONG}"));
        }
        desk.run("grade --run-dir whole --entry right").exits(0);
        let grade = desk.command(&format!("grade --jobs 1 --run-dir run {flags}")).spawn().unwrap();
        wait_until("the first entry sleeps", || sleeper_under(&grade).is_some());
        let began = Instant::now();
        terminate(sleeper_under(&grade).unwrap());
        let journal = || fs::read_to_string(desk.path("run/journal.jsonl")).unwrap();
        wait_until("it has answered", || journal().contains("wrong-answer"));
        go_on(&grade);
        terminate(grade.id());
        grade.wait_with_output().unwrap();
        let is_in_time = began.elapsed() < Duration::from_secs(1);
        matches = desk.json("report run")["matches"].take();
        is_in_time
    });
    matches
}

#[test]
fn a_signal_that_reaches_the_programs_first_leaves_no_false_verdict() {
    let matches = matches_after_a_sweep("", |grade| {
        wait_until("the next entry sleeps", || sleeper_under(grade).is_some());
        // The first two are that entry's own processes, without which the run would go on.
        descendants(grade.id()).into_iter().skip(2).for_each(terminate);
    });
    assert_eq!(matches, json!([]));
}

#[test]
fn a_signal_that_reaches_a_slurm_task_after_its_last_match_leaves_no_false_verdict() {
    let matches = matches_after_a_sweep("--entry first --shard 1/1 --part-of whole", |_| {});
    assert_eq!(matches, json!([]));
}

#[test]
fn a_second_writer_is_refused_and_a_reader_is_not() {
    let (desk, grade) = held_run("");
    let plan = desk.read("runs/referee/plan.json");
    desk.run("grade --seed other").exits(2).says("another referee is writing this run");
    assert_eq!(desk.read("runs/referee/plan.json"), plan);
    assert_eq!(
        rows(&desk.json(&format!("report {RUN}"))["matches"], &["entry"]),
        ["right", "wrong"]
    );
    fs::create_dir(desk.path("gate/open")).unwrap();
    assert!(grade.wait_with_output().unwrap().status.success());
    assert_eq!(desk.counts("grade"), [0, 3]);
}

#[test]
fn a_source_that_is_edited_after_its_matches_keeps_their_results() {
    let (desk, grade) = held_run("");
    desk.write("bots/right.sh", "echo edited\n");
    fs::create_dir(desk.path("gate/open")).unwrap();
    assert!(grade.wait_with_output().unwrap().status.success());
    assert_eq!(desk.counts("grade"), [1, 2]);
    desk.write("bots/right.sh", right());
    assert_eq!(desk.counts("grade"), [0, 3]);
}
