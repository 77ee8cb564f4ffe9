//! How long a change takes to show as a new result, behind a version manager's slow shim.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::client::Server;

const CONTEST: &str = "[[task]]\ngame = 'external'\nentries = ['e/*']\ncase-files = ['cases']\n";
const OTHER_ENTRIES: usize = 20;
const CHANGES: usize = 12;

/// The seconds that the slowest change took. A file, an archive and a case change in turn.
pub fn slowest_change(folder: &Path) -> f64 {
    let write = |name: &str, text: &str| {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    };
    let source = |word: usize| format!("#!/usr/bin/env python3\nprint({word})\n");
    write("referee.toml", CONTEST);
    write("cases/1.in", "");
    write("cases/1.ans", "0");
    (0..OTHER_ENTRIES).for_each(|name| write(&format!("e/other{name}.sh"), "echo no"));
    write("e/first.py", &source(0));
    // It takes about as long as pyenv's does on a slow disk.
    write("shims/python3", "#!/bin/sh\nsleep 0.5\nexec /usr/bin/python3 \"$@\"\n");
    fs::set_permissions(folder.join("shims/python3"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", folder.join("shims").display());
    let server = Server::start(crate::referee(folder).args(["serve", "--grade"]).env("PATH", path));
    let wait_for = |name: &str, score: f64| {
        let began = Instant::now();
        loop {
            let results = server.json("/results");
            let mut entries = results["tasks"][0]["entries"].as_array().into_iter().flatten();
            if entries.any(|entry| entry["name"] == name && entry["score"] == score) {
                return began.elapsed().as_secs_f64();
            }
            assert!(began.elapsed() < Duration::from_secs(120), "{name} never scored {score}");
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    wait_for("first", 1.0);
    let delays = (0..CHANGES).map(|turn| {
        // Changes come at different moments between two of the server's looks.
        std::thread::sleep(Duration::from_millis(70 * turn as u64));
        let answer = turn / 3 + 1;
        match turn % 3 {
            0 => {
                write("cases/1.ans", &answer.to_string());
                wait_for("first", 0.0)
            }
            1 => {
                write("e/first.py", &source(answer));
                wait_for("first", 1.0)
            }
            _ => {
                write("packed.py", &source(answer));
                let mut tar = Command::new("tar");
                tar.args(["-cf", "e/packed.tar", "packed.py"]).current_dir(folder);
                assert!(tar.status().unwrap().success());
                wait_for("packed", 1.0)
            }
        }
    });
    delays.fold(0.0, f64::max)
}
