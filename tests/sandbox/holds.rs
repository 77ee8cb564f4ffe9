//! Time in which the kernel holds a program back is not its sleep, and no place to hide.

use std::fs::{self, File};
use std::os::unix::net::UnixStream;
use std::thread;
use std::time::Duration;

use rustix::fs::{CWD, FileType, Mode, mknodat};
use rustix::pipe::{SpliceFlags, splice};
use serde_json::Value;

use crate::machine::Machine;

fn play(machine: &Machine, line: &str) -> Value {
    machine.desk.write("ok.in", "1\n");
    machine.desk.write("ok.ans", "ok\n");
    machine.play(&format!("external --case ok.in --time 100ms {line}"))
}

/// Waits until a thread with this name is in this state.
fn wait_for_thread(name: &str, state: char) {
    let wanted = format!("({name}) {state}");
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten();
    for _ in 0..6_000 {
        let mut threads = entries("/proc".into()).flat_map(|one| entries(one.path().join("task")));
        let stat = |thread: fs::DirEntry| fs::read_to_string(thread.path().join("stat"));
        if threads.any(|thread| stat(thread).is_ok_and(|stat| stat.contains(&wanted))) {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("no thread is {wanted}");
}

#[test]
fn a_wait_for_a_lock_that_another_process_holds_is_not_charged() {
    let machine = Machine::new("nothing", false, "held");
    let [holder, waiter] = ["hold", "wait"].map(|role| format!("{role}-{}", std::process::id()));
    fs::rename(machine.desk.path("held"), machine.desk.path(&waiter)).unwrap();
    let path = machine.desk.path("fifo");
    mknodat(CWD, &path, FileType::Fifo, Mode::RUSR | Mode::WUSR, 0).unwrap();
    let fifo = File::options().read(true).write(true).open(&path).unwrap();
    let (release, socket) = UnixStream::pair().unwrap();
    // The kernel keeps the pipe locked while this waits for the socket.
    let hold = move || splice(socket, None, fifo, None, 1, SpliceFlags::empty());
    thread::Builder::new().name(holder.clone()).spawn(hold).unwrap();
    wait_for_thread(&holder, 'S');
    let line = format!("'./{waiter} by-another {0}' --allow-read {0}", path.display());
    thread::spawn(move || {
        wait_for_thread(&waiter, 'D');
        thread::sleep(Duration::from_millis(400));
        drop(release);
    });
    let result = play(&machine, &line);
    assert_eq!(result["verdict"], "accepted", "{result:#}");
    assert!(result["wall_ms"].as_u64().unwrap() >= 400, "{result:#}");
}

#[test]
fn a_program_that_blocks_itself_in_the_kernel_is_stopped_at_the_cap() {
    let result = play(&Machine::new("nothing", false, "held"), "'./held by-itself'");
    assert_eq!(result["verdict"], "time-limit", "{result:#}");
    assert!(result["message"].as_str().unwrap().contains("blocked in the kernel"), "{result:#}");
}

#[test]
fn a_sleep_behind_vfork_is_still_sleep() {
    for machine in Machine::all("held") {
        let result = play(&machine, "'./held by-vfork'");
        let message = result["message"].as_str().unwrap();
        assert!(message.contains("over --time 100ms; it was idle"), "{machine}: {result:#}");
    }
}
