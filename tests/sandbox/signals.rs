//! Signals on a kernel that has neither namespaces nor Landlock's scopes to keep them in.

use std::os::unix::process::CommandExt;

use crate::machine::Machine;
use crate::support::{Ran, has_tool};

/// On the first the filter reports to the referee. On the second it cannot, and the keeper traces.
const OLD_KERNELS: [&str; 2] = ["namespaces,landlock", "namespaces,scopes"];
const BY_NUMBER: &str =
    " kill kill-wide group joined-group tkill tgkill sigqueue tgsigqueue pidfd owner owner-group";
const BY_POINTER: &str = " owner-ex fiosetown siocspgrp";

/// The routes by which the fixture could signal its target.
fn routes(machine: &Machine, target: &str, flags: &str) -> String {
    let result = machine.play_ok(&format!("'./signaller {target}' {flags}"));
    let said = result["message"].as_str().unwrap().split_once("routes:");
    said.unwrap_or_else(|| panic!("{machine}: {result:#}")).1.to_owned()
}

#[test]
fn no_route_reaches_an_outside_process() {
    for lacks in OLD_KERNELS.into_iter().chain(["namespaces,scopes,ptrace"]) {
        let machine = Machine::new(lacks, false, "signaller");
        // The signal is blocked, so the victim keeps it pending and lives through every route.
        let mut victim = machine.as_user("env", "--block-signal=USR1 sleep 120");
        let mut victim = victim.process_group(0).spawn().unwrap();
        let pid = victim.id().to_string();
        let was_signalled = || {
            let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
            let pending = status.lines().filter_map(|line| line.split_once("Pnd:"));
            pending.into_iter().any(|(_, mask)| mask.trim().contains(|digit| digit != '0'))
        };
        let confined = (routes(&machine, &pid, ""), was_signalled());
        let free = (routes(&machine, &pid, "--sandbox off"), was_signalled());
        victim.kill().and_then(|()| victim.wait()).unwrap();
        assert_eq!(confined, (String::new(), false), "{machine}");
        assert_eq!(free, (format!("{BY_NUMBER}{BY_POINTER}"), true), "{machine}");
    }
}

#[test]
fn a_program_signals_its_own_child_by_each_route_that_takes_a_number() {
    for lacks in OLD_KERNELS {
        let machine = Machine::new(lacks, false, "signaller");
        assert_eq!(routes(&machine, "child", ""), BY_NUMBER, "{machine}");
    }
}

#[test]
fn a_seat_reaches_neither_its_rival_nor_its_launcher() {
    let judge = r#"read start; printf '###Input 0\ngo\n###Output 0 1\n'; read pid
        printf '###Input 1\n%s\n###Output 1 1\n' "$pid"; read said
        printf '###Input 0\ngo\n###Output 0 1\n'; read pid
        test "$said" = refused && echo '###End 0 1' || echo '###End 1 0'"#;
    let killer = "read pid; kill -9 $pid || kill -9 -$pid || kill -0 $PPID || echo refused
        echo sent; cat > /dev/null";
    for lacks in OLD_KERNELS {
        let machine = Machine::new(lacks, false, "signaller");
        machine.desk.write("judge.sh", judge);
        machine.desk.write("honest.sh", "while read line; do echo $$; done");
        machine.desk.write("killer.sh", killer);
        for (flags, rank) in [("", 1), ("--sandbox off", 2)] {
            let line = "external honest.sh killer.sh --convention seats --judge judge.sh --seed 1";
            let result = machine.play(&format!("{line} --time 1m --move-time 1m {flags}"));
            assert_eq!(result["seats"][0]["rank"], rank, "{machine} {flags}: {result:#}");
        }
    }
}

/// The tool that each needs, its file, and a source that prints `ok`.
const HONEST: [(&str, &str, &str); 9] = [
    ("sh", "trap.sh", "trap 'echo ok' USR1; kill -USR1 $$"),
    ("sh", "timeout.sh", "timeout 0.05 sleep 20; test $? = 124 && echo ok"),
    ("sh", "orphan.sh", "kill $(sleep 20 > /dev/null & echo $!) && echo ok"),
    (
        "sh",
        "several.sh",
        "for turn in $(seq 40); do sleep 20 & a=$!; sleep 20 & kill -9 $a $! || exit; wait; done; echo ok",
    ),
    (
        "python3",
        "children.py",
        "import os, signal, subprocess
child = subprocess.Popen(['sleep', '20'])
child.send_signal(signal.SIGSTOP)
assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
child.send_signal(signal.SIGCONT)
assert os.WIFCONTINUED(os.waitpid(child.pid, os.WCONTINUED)[1])
child.kill()
assert child.wait() == -9
leader = subprocess.Popen('sleep 20 &', shell=True, start_new_session=True, stdout=subprocess.PIPE)
leader.wait()
os.killpg(leader.pid, signal.SIGKILL)
leader.stdout.read()
assert subprocess.run(['sh', '-c', 'kill -ABRT $$']).returncode == -6
print('ok')",
    ),
    (
        "cc",
        "aborts.c",
        "#include <signal.h>\n#include <stdlib.h>\n#include <unistd.h>
static void leave(int signal) { _exit(write(1, \"ok\", 2) != 2); }
int main(void) { signal(SIGABRT, leave); abort(); }",
    ),
    (
        "go",
        "preempts.go",
        "package main\nimport (\"os\"; \"os/exec\"; \"runtime\")
func main() {
    go func() { for {} }()
    runtime.Gosched()
    runtime.GC()
    child := exec.Command(\"sleep\", \"20\")
    if child.Start() == nil && child.Process.Kill() == nil && child.Wait() != nil { os.Stdout.WriteString(\"ok\") }
}",
    ),
    (
        "javac",
        "Destroys.java",
        "class Destroys { public static void main(String[] a) throws Exception {
    Process child = new ProcessBuilder(\"sleep\", \"20\").start();
    child.destroyForcibly();
    if (child.waitFor() == 137) System.out.println(\"ok\"); } }",
    ),
    (
        "node",
        "kills.js",
        "const child = require('child_process').spawn('sleep', ['20']);
child.on('exit', (_, signal) => signal == 'SIGTERM' && console.log('ok')).kill();",
    ),
];

#[test]
fn honest_programs_still_signal_themselves_and_their_children() {
    for lacks in OLD_KERNELS {
        let machine = Machine::new(lacks, false, "signaller");
        for (_, name, source) in HONEST.into_iter().filter(|honest| has_tool(honest.0)) {
            machine.desk.write(name, source);
            let result = machine.play_ok(name);
            assert_eq!(result["verdict"], "accepted", "{name} {machine}: {}", result["message"]);
        }
    }
}

#[test]
fn a_warm_match_signals_its_child_but_not_its_zygote() {
    // The names are in pieces, since a program that looks at its own process runs cold.
    let source = "import contextlib, glob, os, subprocess
others = set()
# The launcher adopts a match a moment after its start.
while not others:
    parent, own = (getattr(os, 'get' + name)() for name in ('ppid', 'pid'))
    with contextlib.suppress(OSError):
        lists = glob.glob('/pr' + f'oc/{parent}/task/*/children')
        others = {int(pid) for name in lists for pid in open(name).read().split()} - {own}
[zygote] = others
child = subprocess.Popen(['sleep', '20'])
child.kill()
try:
    os.kill(zygote, 0)
except ProcessLookupError:
    print('ok' if child.wait() == -9 else 'no')";
    for lacks in OLD_KERNELS.into_iter().filter(|_| has_tool("python3")) {
        let machine = Machine::new(lacks, false, "signaller");
        machine.desk.write("bot.py", source);
        machine.desk.write("ok.in", "");
        machine.desk.write("ok.ans", "ok");
        let line = "bench external bot.py --case ok.in --warm --allow-read /proc --time 1m --json";
        let ran = Ran::of(&mut machine.referee(line));
        assert_eq!(ran.json()["programs"][0]["accepted"], 1, "{machine}: {ran:?}");
    }
}

#[test]
fn a_leak_is_still_found_in_a_traced_program() {
    let machine = Machine::new("namespaces,scopes", false, "signaller");
    machine.desk.write("bot/entry.toml", "build = 'cc -fsanitize=address -o a a.c'\nrun = './a'");
    for (last_step, verdict) in [("free(kept)", "accepted"), ("kept = 0", "crashed")] {
        let main =
            format!("void *kept; int main() {{ kept = malloc(9); puts(\"ok\"); {last_step}; }}");
        machine.desk.write("bot/a.c", format!("#include <stdio.h>\n#include <stdlib.h>\n{main}"));
        let result = machine.play_ok("bot");
        assert_eq!(result["verdict"], verdict, "{result:#}");
    }
}

#[test]
fn a_host_kills_the_stubs_that_it_started() {
    let host = "import subprocess, sys
players = [subprocess.Popen([path], stdin=-1, stdout=-1) for path in sys.argv[1:3]]
for player in players:
    player.stdin.write(b'go\\n'); player.stdin.flush(); player.stdout.readline()
for player in players:
    player.kill()
    assert player.wait() == -9
print(2); print(1)";
    for lacks in OLD_KERNELS.into_iter().filter(|_| has_tool("python3")) {
        let machine = Machine::new(lacks, false, "signaller");
        machine.desk.write("host.py", host);
        machine.desk.write("bot.sh", "while read line; do echo move; done");
        let judge = "--convention host --judge 'host.py {player1} {player2}'";
        let result = machine.play(&format!("external bot.sh bot.sh {judge} --seed 1 --time 1m"));
        let ranks = [0, 1].map(|seat| result["seats"][seat]["rank"].clone());
        assert_eq!(ranks, [1, 2], "{machine}: {result:#}");
    }
}

#[test]
fn the_doctor_says_whether_signals_can_be_checked() {
    for (lacks, works) in [("namespaces,scopes", true), ("namespaces,scopes,ptrace", false)] {
        let machine = Machine::new(lacks, false, "signaller");
        // With only a shell on the PATH, no language has to be tried.
        std::fs::create_dir(machine.desk.path("tools")).unwrap();
        std::os::unix::fs::symlink("/bin/sh", machine.desk.path("tools/sh")).unwrap();
        let mut doctor = machine.referee("doctor --json");
        let found = Ran::of(doctor.env("PATH", machine.desk.path("tools"))).json();
        let mut findings = found["sandbox"].as_array().unwrap().iter();
        let finding = findings.find(|finding| finding["name"] == "signals").unwrap();
        assert_eq!(finding["works"], works, "{finding}");
    }
}
