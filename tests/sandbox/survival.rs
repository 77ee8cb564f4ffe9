use std::process::Command;

use crate::machine::Machine;
use crate::support::{BOARD_ANSWER, wait_until};

/// How many processes are running this machine's fixture.
fn living(machine: &Machine) -> usize {
    let fixture = machine.desk.path("greedy").canonicalize().unwrap();
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let commands =
        processes.filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
    commands.filter(|command| command.starts_with(fixture.to_str().unwrap().as_bytes())).count()
}

#[test]
fn nothing_survives_a_verdict() {
    for machine in Machine::all("greedy") {
        for sandbox in ["auto", "off"] {
            let program = format!("'./greedy escapee 0 {BOARD_ANSWER}'");
            let result = machine.play(&format!(
                "takuzu {program} --case board.txt --sandbox {sandbox} --transcript match.jsonl"
            ));
            assert_eq!(result["verdict"], "accepted");
            assert!(machine.desk.read("match.jsonl").contains("escaped"));
            assert_eq!(living(&machine), 0, "{machine}, sandbox {sandbox}");
        }
    }
}

#[test]
fn nothing_survives_the_referee() {
    for machine in Machine::all("greedy") {
        for (signal, code) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
            for sandbox in ["auto", "off"] {
                let transcript = format!("{signal}-{sandbox}.jsonl");
                let flags = format!(
                    "--case maze.txt --no-time-limits --sandbox {sandbox} --transcript {transcript}"
                );
                let mut referee = machine
                    .referee(&format!("play maze './greedy escapee 0' {flags}"))
                    .spawn()
                    .unwrap();
                let has_escaped = || {
                    machine.desk.path(&transcript).exists()
                        && machine.desk.read(&transcript).contains("escaped")
                };
                wait_until("the streamed transcript shows the escape", has_escaped);
                assert_eq!(living(&machine), 2);
                let kill = format!("kill -{signal} {}", referee.id());
                assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
                assert_eq!(referee.wait().unwrap().code(), code, "{signal} {machine}");
                wait_until("the program is gone", || living(&machine) == 0);
                wait_until("its folder is gone", || {
                    machine.desk.path("tmp").read_dir().unwrap().count() == 0
                });
            }
        }
    }
}
