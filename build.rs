//! Joins each page's JavaScript modules into one script, and links the release binary statically
//! where the machine has the archives for that.
//!
//! Loading shared libraries and relocating the binary is most of the time of a quick command, and
//! of each built-in program's start. `-C target-feature=+crt-static` cannot be set by a package, so scripts
//! named like the shared libraries send the linker to their archives.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const SCRIPTS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];

/// The linker script that keeps the code of a move together.
const ORDER: &str = "packaging/moves.ld";

/// Uses what static linking could break: threads, unwinding and the maths library.
const PROBE: &str = "fn main() {
    let power = std::hint::black_box(2f64).powf(3.0);
    assert!(std::thread::spawn(|| panic!()).join().is_err() && power == 8.0);
}";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    for page in ["contest", "event", "replay"] {
        let (main, mut script) = (format!("src/report/html/{page}/main.js"), String::new());
        append_module(main.into(), &mut HashSet::new(), &mut script)?;
        fs::write(out.join(format!("{page}.js")), script)?;
    }
    link_statically(out);
    Ok(())
}

/// Appends a module after those that it imports. The imports are dropped, so all share one scope.
fn append_module(
    path: PathBuf,
    seen: &mut HashSet<PathBuf>,
    script: &mut String,
) -> io::Result<()> {
    if !seen.insert(path.canonicalize()?) {
        return Ok(());
    }
    println!("cargo::rerun-if-changed={}", path.display());
    let (mut body, mut is_import) = (String::new(), false);
    for line in fs::read_to_string(&path)?.lines() {
        is_import |= line.starts_with("import ");
        if !is_import {
            body.extend([line, "\n"]);
        } else if let Some(name) = line.strip_suffix("\";").and_then(|rest| rest.rsplit('"').next())
        {
            append_module(path.with_file_name(name), seen, script)?;
            is_import = false;
        }
    }
    *script += &body;
    Ok(())
}

fn link_statically(out: PathBuf) {
    println!("cargo::rerun-if-changed={ORDER}");
    println!("cargo::rerun-if-env-changed=REFEREE_DYNAMIC");
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|found| found == value);
    let is_wanted = is("PROFILE", "release")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
        && is("TARGET", &env::var("HOST").unwrap_or_default())
        && is("CARGO_ENCODED_RUSTFLAGS", "")
        && env::var_os("RUSTC_LINKER").is_none()
        && env::var_os("REFEREE_DYNAMIC").is_none();
    let folder = Some(out).filter(|_| is_wanted);
    for argument in folder.and_then(|folder| working_arguments(&folder)).unwrap_or_default() {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// The linker's arguments, if a program that is linked with them runs.
fn working_arguments(folder: &Path) -> Option<Vec<String>> {
    for (name, contents) in SCRIPTS.into_iter().chain([("probe.rs", PROBE)]) {
        fs::write(folder.join(name), contents).ok()?;
    }
    let order = format!("-T{}", Path::new(ORDER).canonicalize().ok()?.to_str()?);
    let arguments =
        vec![format!("-L{}", folder.to_str()?), "-static".to_owned(), "-no-pie".to_owned(), order];
    let mut link = Command::new(env::var_os("RUSTC")?);
    link.arg(folder.join("probe.rs")).arg("--out-dir").arg(folder);
    link.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    let succeeds =
        |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    (succeeds(&mut link) && succeeds(&mut Command::new(folder.join("probe")))).then_some(arguments)
}
