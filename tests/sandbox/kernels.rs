//! Older and stricter machines: what they lack is worked around, or named.

use serde_json::Value;

use crate::machine::Machine;
use crate::support::Ran;

fn message(result: &Value) -> &str {
    result["message"].as_str().unwrap()
}

fn doctor_finds_lacking(machine: &Machine, name: &str) -> bool {
    // With only a shell on the PATH, no language has to be tried.
    std::fs::create_dir(machine.desk.path("tools")).unwrap();
    std::os::unix::fs::symlink("/bin/sh", machine.desk.path("tools/sh")).unwrap();
    let found =
        Ran::of(machine.referee("doctor --json").env("PATH", machine.desk.path("tools"))).json();
    let mut findings = found["sandbox"].as_array().unwrap().iter();
    findings.find(|finding| finding["name"] == name).unwrap()["works"] == false
}

#[test]
fn the_first_landlock_is_named_when_a_program_fails_under_it() {
    let machine = Machine::new("new-landlock", false, "greedy");
    machine.desk.write("links.sh", "mkdir a; : > a/b; ln a/b c 2> /dev/null && echo ok; exit 0");
    let result = machine.play_ok("links.sh --transcript match.jsonl");
    assert!(message(&result).contains("Landlock (version 1)"), "{result:#}");
    Ran::of(&mut machine.referee("replay --verify match.jsonl")).exits(0);
    assert_eq!(machine.play_ok("links.sh --sandbox off")["verdict"], "accepted");
    assert!(doctor_finds_lacking(&machine, "renames"));
}

#[test]
fn a_stall_is_seen_without_the_system_call_file() {
    let machine = Machine::new("syscall-file", false, "greedy");
    machine.desk.write("judge.sh", "echo go; read reply; cat > /dev/null; exit 42");
    machine.desk.write("waits.sh", "read a; read b");
    machine.desk.write("replies.sh", "read a; echo ok");
    let play =
        |bot| machine.play_ok(&format!("{bot} --judge judge.sh --interactive --judge-time 5s"));
    assert_eq!(play("waits.sh")["verdict"], "stalled");
    assert_eq!(play("replies.sh")["verdict"], "accepted");
    assert!(doctor_finds_lacking(&machine, "waits"));
}

#[test]
fn a_build_may_set_modes_even_where_nobody_can_answer_for_it() {
    let machine = Machine::new("namespaces,listener", false, "greedy");
    let build = "printf '#!/bin/sh\\necho ok\\n' > made && chmod +x made";
    machine.desk.write("bot/make.sh", format!("{build} # {}", machine.desk.path("").display()));
    machine.desk.write("bot/entry.toml", "build = 'sh make.sh'\nrun = './made'");
    let result = machine.play_ok("bot");
    assert_eq!(result["verdict"], "accepted", "{result:#}");
}

#[test]
fn a_stack_that_the_machine_cuts_is_reported_and_convicts_nobody() {
    // Root may lift the limit again, so under root this runs as `nobody`.
    let machine = Machine::all("greedy").into_iter().rfind(|machine| machine.lacks == "nothing");
    let machine = machine.unwrap();
    machine.desk.write("deep.sh", "kill -SEGV $$");
    let line = "ulimit -s 4096; exec ./referee play takuzu deep.sh --stack 64MiB --json";
    let ran = Ran::of(machine.as_user("sh", "-c").arg(line));
    assert_eq!(ran.json()["verdict"], "referee-error");
    assert!(message(&ran.json()).contains("cuts the stack to 4MiB of --stack 64MiB"), "{ran:?}");
}
