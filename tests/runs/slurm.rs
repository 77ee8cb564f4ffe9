//! `--slurm` against stand-ins for Slurm's commands, which log their calls.

use std::process::Command;

use crate::support::{Desk, Ran, wait_until};
use crate::{ONE_BOARD, contest};

/// Plays the array's two tasks at once, unless `$PENDING` is set, and answers as cluster `far`.
const SBATCH: &str = r#"
for word; do case $word in --quiet|-Q) quiet=1;; --wrap=*) script=${word#--wrap=};; esac; done
[ -n "$PENDING" ] || for task in 0 1; do SLURM_ARRAY_TASK_ID=$task sh -c "$script" >&2; done
[ -n "$quiet" ] || echo '41;far'
"#;
const SQUEUE: &str = r#"
echo 'CLUSTER: far'
if [ -n "$PENDING" ] && [ ! -e cancelled ]; then echo 41_0; fi
"#;
/// Fails `$REFUSALS` times, and cancels nothing if a filter is set.
const SCANCEL: &str = r#"
[ "$(grep -c ^scancel calls)" -gt "$REFUSALS" ] || { echo 'controller is busy' >&2; exit 1; }
[ -n "$SCANCEL_PARTITION" ] || touch cancelled
"#;

fn cluster(flags: &str) -> (Desk, Command) {
    let desk = contest(ONE_BOARD);
    for (name, script) in [("sbatch", SBATCH), ("squeue", SQUEUE), ("scancel", SCANCEL)] {
        // Written by a child, since a file that this process has open for writing cannot be run.
        desk.write(name, format!("#!/bin/sh\necho \"{name} $*\" >> calls{script}"));
        Ran::of(&mut desk.command_of("install", &format!("-D {name} bin/{name}"))).exits(0);
    }
    let mut command = desk.command(&format!("grade {flags}"));
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path);
    (desk, command)
}

fn calls(desk: &Desk, name: &str) -> Vec<String> {
    desk.read("calls").lines().filter(|line| line.starts_with(name)).map(str::to_owned).collect()
}

/// Interrupts a command whose array never starts.
fn interrupted(refusals: usize) -> (Desk, String) {
    let (desk, mut command) = cluster("--slurm 2");
    command.env("PENDING", "1").env("SCANCEL_PARTITION", "gpu");
    let child = command.env("REFUSALS", refusals.to_string()).spawn().unwrap();
    wait_until("it is submitted", || desk.path("calls").exists());
    Ran::of(&mut desk.command_of("sh", &format!("-c 'kill -INT {}'", child.id()))).exits(0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    (desk, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn an_array_is_throttled_and_followed_on_its_own_cluster() {
    for flags in ["--slurm 2%1 --slurm-args '-M far --quiet'", "--slurm 2 --slurm-args '-a 0-9%1'"]
    {
        let (desk, mut command) = cluster(flags);
        Ran::of(&mut command).exits(0).says("Slurm job 41 on far").says("2 played");
        let submitted = calls(&desk, "sbatch");
        assert!(submitted.len() == 1 && submitted[0].contains(" --array=0-1%1 "), "{submitted:?}");
        assert!(calls(&desk, "squeue")[0].starts_with("squeue --clusters=far "));
    }
    contest(ONE_BOARD).run("grade --slurm 2%0").exits(2).says("N%M");
}

#[test]
fn a_failed_scancel_is_tried_again() {
    let (desk, stderr) = interrupted(1);
    assert_eq!(calls(&desk, "scancel"), ["scancel --clusters=far 41"; 2]);
    assert!(
        desk.path("cancelled").exists() && stderr.contains("cancelled Slurm job 41"),
        "{stderr}"
    );
}

#[test]
fn a_job_that_cannot_be_cancelled_is_reported() {
    let (_, stderr) = interrupted(99);
    for words in ["cannot cancel Slurm job 41", "controller is busy", "`scancel --clusters=far 41`"]
    {
        assert!(stderr.contains(words), "{stderr}");
    }
}
