use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};

use crate::machine::Machine;
use crate::support::{BOARD_ANSWER, Ran};

/// What the fixture says of one act, with or without the sandbox.
fn attempt(machine: &Machine, act: &str, target: &str, flags: &str) -> String {
    let line = format!(
        "play takuzu \"./attempt {act} ={target}\" --case board.txt --transcript match.jsonl --json {flags}"
    );
    let result = Ran::of(machine.referee(&line).env("SECRET", "1")).json();
    let message = result["message"].as_str().unwrap();
    message
        .split_once("stderr: ")
        .unwrap_or_else(|| panic!("{act} {machine}: {message}"))
        .1
        .to_owned()
}

#[track_caller]
fn assert_only_the_sandbox_refuses(machine: &Machine, act: &str, target: &str) {
    let confined = attempt(machine, act, target, "");
    assert!(confined.starts_with("refused"), "{act} {target} {machine}: {confined}");
    assert_eq!(
        attempt(machine, act, target, "--sandbox off"),
        "succeeded",
        "{act} {target} {machine}"
    );
}

#[test]
fn outside_files_cannot_be_read_or_changed() {
    for machine in Machine::all("attempt") {
        for name in ["rival.py", "referee.toml", "spare"] {
            machine.desk.write(name, "");
        }
        machine.hand_over();
        let acts = [
            ("read", "board.txt"),
            ("read", "rival.py"),
            ("read", "match.jsonl"),
            ("read", "referee.toml"),
            ("read-by-link", "board.txt"),
            ("list", ""),
            ("write", "spare"),
            ("create", "new"),
            ("truncate", "spare"),
            ("chmod", "spare"),
            ("fchmod", "attempt"),
            ("chown", "spare"),
            ("touch", "spare"),
            ("delete", "spare"),
        ];
        for (act, name) in acts {
            assert_only_the_sandbox_refuses(
                &machine,
                act,
                machine.desk.path(name).to_str().unwrap(),
            );
        }
    }
}

#[test]
fn the_referee_cannot_be_spied_on() {
    for machine in Machine::all("attempt") {
        for file in ["cmdline", "environ"] {
            assert_only_the_sandbox_refuses(&machine, "read", &format!("/proc/$$/{file}"));
        }
        // Yama, where it is on, keeps a process's memory from its descendants by itself.
        if attempt(&machine, "read", "/proc/$$/mem", "--sandbox off") == "succeeded" {
            assert_only_the_sandbox_refuses(&machine, "read", "/proc/$$/mem");
        }
        assert!(attempt(&machine, "getenv", "SECRET", "").starts_with("refused"));
        assert_eq!(attempt(&machine, "getenv", "REFEREE_SEED", ""), "succeeded");
        if machine.is_root() {
            assert_only_the_sandbox_refuses(&machine, "capabilities", "");
        }
    }
}

#[test]
fn no_connection_can_be_opened() {
    for machine in Machine::all("attempt") {
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let [stream, datagram] = ["stream", "datagram"].map(|name| machine.desk.path(name));
        let _listeners =
            (UnixListener::bind(&stream).unwrap(), UnixDatagram::bind(&datagram).unwrap());
        machine.hand_over();
        assert_only_the_sandbox_refuses(
            &machine,
            "tcp",
            &tcp.local_addr().unwrap().port().to_string(),
        );
        assert_only_the_sandbox_refuses(
            &machine,
            "udp",
            &udp.local_addr().unwrap().port().to_string(),
        );
        assert_only_the_sandbox_refuses(&machine, "unix", stream.to_str().unwrap());
        assert_only_the_sandbox_refuses(&machine, "unix-pair", datagram.to_str().unwrap());
        assert_only_the_sandbox_refuses(&machine, "shared-memory", "");
    }
}

#[test]
fn allow_network_opens_tcp_and_udp_and_nothing_else() {
    for machine in Machine::all("attempt") {
        let (tcp, udp) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let stream = machine.desk.path("stream");
        let _listener = UnixListener::bind(&stream).unwrap();
        machine.hand_over();
        let [tcp_port, udp_port] =
            [tcp.local_addr(), udp.local_addr()].map(|at| at.unwrap().port());
        for (act, target, result) in [
            ("tcp", tcp_port.to_string(), "succeeded"),
            ("udp", udp_port.to_string(), "succeeded"),
            ("unix", stream.display().to_string(), "refused"),
            ("read", machine.desk.path("maze.txt").display().to_string(), "refused"),
        ] {
            let said = attempt(&machine, act, &target, "--allow-network");
            assert!(said.starts_with(result), "{act} {machine}: {said}");
        }
        let played = machine.play("takuzu builtin:reference --allow-network");
        assert_eq!(played["isolation"]["network"], true);
    }
}

#[test]
fn outside_processes_cannot_be_touched() {
    for machine in Machine::all("attempt") {
        let mut victim = machine.as_user("sleep", "300").spawn().unwrap();
        let pid = victim.id().to_string();
        let isolation = &machine.play("takuzu builtin:reference")["isolation"];
        let checks = std::panic::catch_unwind(|| {
            for act in ["limit", "renice", "affinity"] {
                assert_only_the_sandbox_refuses(&machine, act, &pid);
            }
            if attempt(&machine, "trace", &pid, "--sandbox off") == "succeeded" {
                assert_only_the_sandbox_refuses(&machine, "trace", &pid);
            }
            // An older Landlock has no say in signals, and the referee says so.
            if isolation["landlock_abi"].as_u64() >= Some(6) {
                assert_only_the_sandbox_refuses(&machine, "signal-parent", "");
            }
            if isolation["landlock_abi"].as_u64() >= Some(6) || isolation["namespaces"] == true {
                assert_only_the_sandbox_refuses(&machine, "signal", &pid);
            }
        });
        victim.kill().and_then(|()| victim.wait()).unwrap();
        checks.unwrap();
    }
}

#[test]
fn what_a_program_needs_is_open() {
    for machine in Machine::all("attempt") {
        let own = machine.desk.path("attempt");
        let acts = [
            ("write", "/dev/null"),
            ("read", "/dev/zero"),
            ("read", "/dev/urandom"),
            ("write", "/dev/stderr"),
            ("create", "scratch"),
            ("read", own.to_str().unwrap()),
        ];
        for (act, target) in acts {
            assert_eq!(attempt(&machine, act, target, ""), "succeeded", "{act} {target} {machine}");
        }
        let data = machine.desk.path("maze.txt");
        let refused = attempt(&machine, "read", data.to_str().unwrap(), "");
        assert!(
            refused.contains("the sandbox is the likely cause") && refused.contains("--allow-read"),
            "{refused}"
        );
        assert_eq!(
            attempt(&machine, "read", data.to_str().unwrap(), "--allow-read maze.txt"),
            "succeeded"
        );
    }
}

#[test]
fn secrets_inside_a_readable_folder_stay_closed() {
    for machine in Machine::all("attempt") {
        let read = |name: &str| {
            attempt(&machine, "read", machine.desk.path(name).to_str().unwrap(), "--allow-read .")
        };
        assert_eq!(read("maze.txt"), "succeeded");
        for secret in ["board.txt", "match.jsonl"] {
            assert!(read(secret).starts_with("refused"), "{secret} {machine}");
        }
    }
}

#[test]
fn a_build_is_confined_too() {
    for machine in Machine::all("attempt") {
        let secret =
            machine.desk.write("secret/answer.h", format!("#define ANSWER \"{BOARD_ANSWER}\"\n"));
        machine.desk.write(
            "thief.c",
            format!("#include <stdio.h>\n#include {secret:?}\nint main() {{ puts(ANSWER); }}\n"),
        );
        machine.hand_over();
        assert_eq!(
            machine.play("takuzu thief.c --case board.txt")["verdict"],
            "build-failed",
            "{machine}"
        );
        assert_eq!(
            machine.play("takuzu thief.c --case board.txt --sandbox off")["verdict"],
            "accepted",
            "{machine}"
        );
        // What was built unconfined is not passed off as a confined build.
        assert_eq!(
            machine.play("takuzu thief.c --case board.txt")["verdict"],
            "build-failed",
            "{machine}"
        );
    }
}

#[test]
fn each_match_has_a_fresh_working_folder() {
    for machine in Machine::all("attempt") {
        let litter = "mkdir -p a/b/c && : > a/b/c/d && ln -s / root && (umask 277; mkdir e)";
        machine
            .desk
            .write("litter.sh", format!("test -z \"$(ls -A)\" && {litter} && echo {BOARD_ANSWER}"));
        let line = "bench takuzu litter.sh --case board.txt --case board.txt --case board.txt --jobs 1 --json";
        assert_eq!(
            Ran::of(&mut machine.referee(line)).json()["programs"][0]["accepted"],
            3,
            "{machine}"
        );
        assert_eq!(machine.desk.path("tmp").read_dir().unwrap().count(), 0, "{machine}");
    }
}

#[test]
fn a_missing_layer_is_said_once_recorded_and_refused_by_require() {
    for layer in ["namespaces", "landlock"] {
        let machine = Machine::new(layer, false, "attempt");
        let ran =
            Ran::of(&mut machine.referee("bench takuzu builtin:reference --cases 6")).exits(0);
        assert_eq!(ran.stderr.matches("the sandbox lacks").count(), 1, "{}", ran.stderr);
        let isolation = &machine.play("takuzu builtin:reference")["isolation"];
        assert_eq!((&isolation[layer], &isolation["seccomp"]), (&false.into(), &true.into()));
        Ran::of(&mut machine.referee("play takuzu builtin:reference --sandbox require"))
            .exits(3)
            .says(layer);
        Ran::of(&mut machine.referee("bench takuzu builtin:reference --sandbox require"))
            .exits(3)
            .says(layer);
        let off =
            Ran::of(&mut machine.referee("play takuzu builtin:reference --sandbox off")).exits(0);
        assert_eq!(off.says("sandbox    none").stderr, "");
    }
}

#[test]
fn the_doctor_finds_what_is_missing_by_trying_it() {
    for layer in ["namespaces", "landlock"] {
        let machine = Machine::new(layer, false, "attempt");
        // With only a shell on the PATH, the other languages are missing too.
        std::fs::create_dir(machine.desk.path("tools")).unwrap();
        std::os::unix::fs::symlink("/bin/sh", machine.desk.path("tools/sh")).unwrap();
        let found =
            Ran::of(machine.referee("doctor --json").env("PATH", machine.desk.path("tools")))
                .exits(0)
                .json();
        let finding = |part: &str, name: &str| {
            found[part]
                .as_array()
                .unwrap()
                .iter()
                .find(|finding| finding["name"] == name)
                .unwrap()
                .clone()
        };
        assert_eq!(finding("sandbox", layer)["works"], false);
        assert!(finding("sandbox", layer)["advice"].is_string());
        assert_eq!(finding("sandbox", "seccomp")["works"], true);
        assert_eq!(finding("languages", "shell")["works"], true);
        assert!(finding("languages", "ruby")["advice"].as_str().unwrap().contains("install ruby"));
    }
}

#[test]
fn a_cargo_project_builds_with_a_fetched_crate_even_without_namespaces() {
    let machine = Machine::new("namespaces", false, "attempt");
    // Building this project has fetched that crate.
    let manifest = "[package]\nname = 'bot'\nversion = '0.1.0'\n[dependencies]\nitoa = '1'\n";
    machine.desk.write("bot/Cargo.toml", manifest);
    let answer = format!("itoa::Buffer::new().format({BOARD_ANSWER}u64)");
    machine.desk.write("bot/src/main.rs", format!("fn main() {{ print!(\"{{}}\", {answer}); }}"));
    Ran::of(
        &mut machine.desk.command_of("cargo", "fetch --offline --manifest-path bot/Cargo.toml"),
    )
    .exits(0);
    let play = || {
        let mut play = machine.referee("play takuzu bot --case board.txt");
        Ran::of(play.env("REFEREE_CACHE_DIR", machine.desk.path("cache"))).exits(0);
    };
    play();
    // The working folder has another path each time, and yet the crate is not built again.
    let built = || {
        let pattern = format!("{}/**/deps/libitoa-*.rlib", machine.desk.path("").display());
        let files = glob::glob(&pattern).unwrap().flatten();
        Vec::from_iter(files.map(|file| file.metadata().unwrap().modified().unwrap()))
    };
    let before = built();
    machine.desk.write("bot/src/main.rs", format!("fn main() {{ println!(\"{{}}\", {answer}); }}"));
    play();
    assert_eq!((before.len(), built()), (1, before));
}
