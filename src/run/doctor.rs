//! Finds out what works on this machine by trying it.

use std::sync::{Arc, Mutex};
use std::{fs, io};

use serde::Serialize;

use crate::process::{
    Access, Exit, Interrupt, Launch, Launcher, Limits, Sandbox, can_see_system_calls, capture,
    has_fair_clock, largest_stack, show_bytes,
};
use crate::program::{Builder, Entry, Language, SourceOptions};

#[derive(Debug, Serialize)]
pub(crate) struct Finding {
    pub name: String,
    pub works: bool,
    pub detail: String,
    /// What the user can do if the feature does not work.
    pub advice: Option<String>,
}

impl Finding {
    fn new(name: &str, tried: Result<String, String>, advice: &str) -> Self {
        let works = tried.is_ok();
        let (Ok(detail) | Err(detail)) = tried;
        Self { name: name.to_owned(), works, detail, advice: (!works).then(|| advice.to_owned()) }
    }

    /// The detail is `yes` if the check holds, and else `no`.
    fn of_check(name: &str, holds: bool, yes: &str, no: &str, advice: &str) -> Self {
        Self::new(name, if holds { Ok(yes.to_owned()) } else { Err(no.to_owned()) }, advice)
    }
}

pub(crate) fn sandbox(builder: &Builder, interrupt: &Interrupt) -> io::Result<Vec<Finding>> {
    let mut launcher = Launcher::start(&builder.helper, Sandbox::Auto, interrupt)?;
    let isolation = launcher.isolation();
    let no_namespaces = launcher.namespace_error().map(ToString::to_string).unwrap_or_default();
    let secret = tempfile::NamedTempFile::new()?;
    let mut succeeds = |script: &str, readable: &[&str]| {
        let access = Arc::new(Access::new(readable.iter().map(Into::into).collect(), [].iter()));
        let arguments = vec!["sh".into(), "-c".into(), script.into()];
        launcher.fresh_workdir(1 << 20)?;
        // A path in a variable stays visible through the private `/tmp`, so only Landlock can stop the
        // read.
        let environment = vec![("SECRET".to_owned(), secret.path().into())];
        let launch = Launch {
            executable: "/bin/sh".into(),
            arguments,
            environment,
            access,
            ..Launch::default()
        };
        io::Result::Ok(
            capture(&mut launcher, &launch, &Limits::default(), b"")?.exit == Exit::SUCCESS,
        )
    };
    let runs = succeeds("echo > file", &[])?;
    let confines_files = runs && !succeeds("cat \"$SECRET\"", &[])?;
    let is_filtered =
        isolation.seccomp && succeeds("grep -q '^Seccomp:.*2' /proc/self/status", &["/"])?;
    let is_alone = isolation.namespaces && succeeds("test $PPID = 1", &[])?;
    let stops_signals = runs && !succeeds(&format!("kill -0 {}", std::process::id()), &[])?;
    let signals_itself = succeeds("kill -0 $$", &[])?;
    let moves_files = succeeds("mkdir a && : > a/file && ln a/file link", &[])?;
    let stack = largest_stack();
    Ok(vec![
        Finding::of_check(
            "landlock",
            confines_files,
            &format!("version {}: an outside file cannot be read", isolation.landlock_abi),
            "a program can read outside files",
            "use Linux 5.13 or later with landlock in its lsm= boot parameter; in a container, allow the landlock_* calls",
        ),
        Finding::of_check(
            "seccomp",
            is_filtered,
            "system calls are filtered: no sockets, no tracing",
            "system calls are not filtered, so the network is open",
            "use a kernel with CONFIG_SECCOMP_FILTER, on x86-64, ARM64 or RISC-V",
        ),
        Finding::of_check(
            "namespaces",
            is_alone,
            "outside processes are unseen, and each match has its own /tmp, /dev/shm and /proc",
            &format!("refused: {no_namespaces}"),
            "allow unprivileged user namespaces: user.max_user_namespaces above 0; on Ubuntu, an AppArmor profile with \
             `userns`; in Docker, --security-opt seccomp=unconfined",
        ),
        Finding::of_check(
            "signals",
            stops_signals && signals_itself,
            "a program can signal its own processes, and no others",
            match stops_signals {
                true => "nothing can check a program's signals here, so all of them fail",
                false => "a program can signal your other processes",
            },
            "allow user namespaces or ptrace, or use Linux 6.12 or later",
        ),
        Finding::of_check(
            "fair clock",
            has_fair_clock(),
            "waits for a core are reported, and not charged",
            "waits for a core are not reported, so load can cause timeouts",
            "use a kernel with CONFIG_SCHED_INFO, or grade on an idle machine",
        ),
        Finding::of_check(
            "renames",
            moves_files,
            "a program can move its files from folder to folder",
            "Landlock version 1 refuses to move or link a file to another folder, which some programs and Cargo need",
            "use Linux 5.19 or later, or --sandbox off",
        ),
        Finding::of_check(
            "sockets",
            isolation.allows_local_sockets(),
            "a program's processes can talk over local sockets",
            "local sockets are refused, so Python's multiprocessing.Manager and forkserver fail",
            "use a kernel with Landlock version 9 or later, or --sandbox off",
        ),
        Finding::of_check(
            "waits",
            can_see_system_calls(),
            "what a program waits for is seen, so a stall is told at once",
            "/proc/PID/syscall is unreadable, so only a plain read is seen as a stall; other waits run into the time limit",
            "set kernel.yama.ptrace_scope to 1 or 0; in a container, allow ptrace",
        ),
        Finding::of_check(
            "stack",
            stack >= 1 << 30,
            "--stack can be as large as a program needs",
            &format!("the hard limit cuts any --stack to {}", show_bytes(stack)),
            "raise it with ulimit -Hs, or start from a shell that has not lowered it",
        ),
    ])
}

pub(crate) fn languages(builder: &Builder, interrupt: &Interrupt) -> io::Result<Vec<Finding>> {
    let pending = Mutex::new(builder.languages.iter());
    let work = || {
        let mut findings = Vec::new();
        while let Some(language) = pending.lock().ok().and_then(|mut pending| pending.next()) {
            let tool = language
                .build
                .as_ref()
                .or(language.run.as_ref())
                .and_then(|command| command.split(' ').next());
            let advice = format!(
                "install {} and put it on the PATH, or name another in [language.{}]",
                tool.unwrap_or_default(),
                language.name
            );
            let tried = try_language(builder, language, interrupt).map_err(|error| {
                error
                    .to_string()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .replace(&format!("; see {}", crate::text::doctor_command()), "")
            });
            findings.push(Finding::new(&language.name, tried, &advice));
        }
        findings
    };
    let mut findings = std::thread::scope(|scope| {
        let other = std::thread::Builder::new().spawn_scoped(scope, work)?;
        let own = work();
        let others = other.join().map_err(|_| io::Error::other("a worker has failed"))?;
        io::Result::Ok(Vec::from_iter(own.into_iter().chain(others)))
    })?;
    interrupt.check()?;
    findings.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(findings)
}

fn try_language(
    builder: &Builder,
    language: &Language,
    interrupt: &Interrupt,
) -> Result<String, Box<dyn std::error::Error>> {
    let sample = language.sample.as_deref();
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("sample");
    fs::write(&source, sample.unwrap_or_default())?;
    let options =
        SourceOptions { language: Some(language.name.clone()), ..SourceOptions::default() };
    let entry = Entry::from_path(&source, &options, builder)?;
    let mut launcher = Launcher::start(&builder.helper, Sandbox::Auto, interrupt)?;
    let program = match builder.prepare(&entry, &[], &mut launcher) {
        Err(crate::program::Unready::BuildFailed(_)) | Ok(_) if sample.is_none() => {
            return Ok("its tool is found; there is no sample program to try".to_owned());
        }
        other => other?,
    };
    launcher.fresh_workdir(1 << 20)?;
    let run = capture(&mut launcher, &program.launch, &Limits::default(), b"")?;
    if run.stdout.text().trim() != "ok" {
        let how =
            run.breach.map_or(run.exit.to_string(), |breach| breach.describe(&Limits::default()));
        return Err(format!("a sample program {how}: {}", run.stderr.text().trim()).into());
    }
    let version = builder.version(language).unwrap_or_default();
    Ok(version.lines().next().unwrap_or("a sample program ran").to_owned())
}
