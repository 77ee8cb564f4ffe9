//! Right programs that lean on an ordinary machine, with and without namespaces.

use crate::machine::Machine;
use crate::support::{Ran, has_tool, skip};

/// A program that prints `ok`.
struct Honest {
    tool: &'static str,
    /// Each file's name and contents. The first name up to any `/` is the entry.
    files: &'static [(&'static str, &'static str)],
    /// The flag that it needs without namespaces, which its hint must name.
    cure: Option<&'static str>,
}

const fn works(tool: &'static str, files: &'static [(&'static str, &'static str)]) -> Honest {
    Honest { tool, files, cure: None }
}

const SHARED_TMP: Option<&str> = Some("--allow-shared-tmp");
const PRINTS: &str = "#include <stdio.h>\nint main(void) { puts(\"ok\"); }";

const TABLE: &[Honest] = &[
    Honest {
        cure: SHARED_TMP,
        ..works(
            "python3",
            &[(
                "pool.py",
                "import multiprocessing\nprint(multiprocessing.Pool(2).apply(str, ['ok']))",
            )],
        )
    },
    Honest {
        cure: SHARED_TMP,
        ..works(
            "sh",
            &[("fixed_path.sh", "f=$(mktemp -p /tmp) && echo ok > $f && cat $f && rm $f")],
        )
    },
    works(
        "python3",
        &[("temporary.py", "import tempfile\nwith tempfile.NamedTemporaryFile(): print('ok')")],
    ),
    works(
        "python3",
        &[(
            "copies.py",
            "import shutil\nopen('a', 'w').write('ok')\nprint(open(shutil.copy2('a', 'b')).read())",
        )],
    ),
    works(
        "sh",
        &[(
            "modes.sh",
            "echo 'echo ok' > made && chmod +x made && touch -d 2001-01-01 made && test made -ot . && ./made",
        )],
    ),
    works(
        "sh",
        &[(
            "processor.sh",
            "grep -q . /proc/cpuinfo /proc/meminfo && test $(nproc) = 1 && echo ok",
        )],
    ),
    works(
        "javac",
        &[(
            "Scratch.java",
            "class Scratch { public static void main(String[] a) throws Exception { java.nio.file.Files.createTempFile(\"a\", \"b\"); System.out.println(\"ok\"); } }",
        )],
    ),
    works("node", &[("usage.js", "if (process.memoryUsage().rss) console.log('ok')")]),
    works(
        "cc",
        &[(
            "stack.c",
            "#define _GNU_SOURCE\n#include <pthread.h>\n#include <stdio.h>\nint main(void) { pthread_attr_t a; if (!pthread_getattr_np(pthread_self(), &a)) puts(\"ok\"); }",
        )],
    ),
    works(
        "cc",
        &[
            (
                "address/entry.toml",
                "build = 'cc -fsanitize=address,undefined -o a a.c'\nrun = './a'",
            ),
            ("address/a.c", PRINTS),
        ],
    ),
    Honest {
        cure: Some("--allow-read /proc"),
        ..works(
            "cc",
            &[
                (
                    "wrapped/entry.toml",
                    "build = 'cc -fsanitize=address -o a a.c'\nrun = './a && true'",
                ),
                ("wrapped/a.c", PRINTS),
            ],
        )
    },
    works(
        "mcs",
        &[
            ("mono/entry.toml", "build = 'mcs a.cs'\nrun = 'mono a.exe'"),
            ("mono/a.cs", "class A { static void Main() { System.Console.WriteLine(\"ok\"); } }"),
        ],
    ),
    works(
        "sh",
        &[
            ("scripted/entry.toml", "build = 'sh make.sh'\nrun = './made'"),
            (
                "scripted/make.sh",
                "echo 'echo \"#!/bin/sh\"; echo echo ok' > tool && chmod +x tool && ./tool > made && chmod +x made",
            ),
        ],
    ),
];

fn holds_on(machine: &Machine) {
    for honest in TABLE.iter().filter(|honest| has_tool(honest.tool)) {
        honest.files.iter().for_each(|(name, text)| drop(machine.desk.write(name, text)));
        let entry = honest.files[0].0.split('/').next().unwrap();
        let mut result = machine.play_ok(entry);
        if let Some(cure) = honest.cure.filter(|_| machine.lacks == "namespaces") {
            assert!(result["message"].as_str().unwrap().contains(cure), "{entry}: {result:#}");
            result = machine.play_ok(&format!("{entry} {cure}"));
        }
        assert_eq!(result["verdict"], "accepted", "{entry} {machine}: {}", result["message"]);
    }
}

#[test]
fn right_programs_are_accepted() {
    holds_on(&Machine::new("nothing", false, "greedy"));
}

#[test]
fn without_namespaces_they_are_accepted_or_told_a_cure_that_works() {
    holds_on(&Machine::new("namespaces", false, "greedy"));
}

#[test]
fn processes_talk_over_their_own_sockets_or_are_told_why_not() {
    let source = "import multiprocessing\nprint(multiprocessing.Manager().list(['ok'])[0])";
    for lacks in ["nothing", "new-landlock"].into_iter().filter(|_| has_tool("python3")) {
        let machine = Machine::new(lacks, false, "greedy");
        machine.desk.write("manager.py", source);
        let mut result = machine.play_ok("manager.py");
        if result["isolation"]["landlock_abi"].as_u64() < Some(9) {
            assert!(result["message"].as_str().unwrap().contains("local sockets"), "{result:#}");
            result = machine.play_ok("manager.py --sandbox off");
        }
        assert_eq!(result["verdict"], "accepted", "{machine}: {result:#}");
    }
}

#[test]
fn the_private_folders_are_empty_and_count_with_the_working_folder() {
    let machine = Machine::new("nothing", false, "greedy");
    // The only thing in its `/tmp` is the link by which it reaches its own file there.
    let empty = "test -z \"$(find /tmp/ /dev/shm/ . -mindepth 1 ! -type l)\" && echo ok";
    machine.desk.write("empty.sh", empty);
    assert_eq!(machine.play_ok("empty.sh")["verdict"], "accepted");
    let fill = "for f in /tmp/a /dev/shm/a a; do head -c 1500000 /dev/zero > $f; done; echo ok";
    machine.desk.write("fill.sh", fill);
    assert_eq!(machine.play_ok("fill.sh --output-limit 5MiB")["verdict"], "accepted");
    assert_eq!(machine.play_ok("fill.sh --output-limit 4MiB")["verdict"], "output-limit");
}

#[test]
fn proc_shows_only_the_programs_own_processes() {
    let machine = Machine::new("nothing", false, "greedy");
    machine.desk.write("list.sh", "set -- /proc/[0-9]*; test \"$*\" = /proc/$$ && echo ok");
    let result = machine.play_ok("list.sh");
    assert_eq!(result["verdict"], "accepted", "{result:#}");
}

#[test]
fn a_program_has_the_cores_that_it_is_given_and_cannot_take_more() {
    if std::thread::available_parallelism().unwrap().get() < 2 {
        return skip("two cores");
    }
    for machine in Machine::all("greedy") {
        machine.desk.write("count.sh", "taskset -c 0-1023 nproc >&2; exit 1");
        for cores in [1, 2] {
            let message = machine.play_ok(&format!("count.sh --cores {cores}"))["message"].clone();
            assert!(message.as_str().unwrap().ends_with(&format!("stderr: {cores}")), "{message}");
        }
    }
}

#[test]
fn nothing_carries_over_from_one_match_to_the_next() {
    let marks = ["touch -d 2001-01-01 $f", "chmod 711 $f", ": > $f/mark"];
    for machine in Machine::all("greedy") {
        let folders = if machine.lacks == "nothing" { ". .. /tmp/ /dev/shm/" } else { "." };
        let is_clean = "test -z \"$(find $f -maxdepth 1 ! -type l \\( -mtime +9 -o -perm 711 -o -name mark \\))\"";
        let mut line = "bench external --case ok.in --case ok.in --jobs 1 --json".to_owned();
        for (number, mark) in marks.iter().enumerate() {
            let script = format!(
                "for f in {folders}; do {is_clean} || exit; done; for f in {folders}; do {mark} || exit; done; echo ok"
            );
            machine.desk.write(&format!("{number}.sh"), script);
            line += &format!(" {number}.sh");
        }
        assert_eq!(machine.play_ok("0.sh")["verdict"], "accepted", "{machine}");
        let programs = Ran::of(&mut machine.referee(&line)).json()["programs"].clone();
        for program in programs.as_array().unwrap() {
            assert_eq!(program["accepted"], 2, "{machine}: {program}");
        }
    }
}
