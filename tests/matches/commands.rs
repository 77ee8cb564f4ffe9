use std::io::Read;

use crate::support::{BOARD, BOARD_ANSWER, Desk, MAZE, Ran, WINNING_MOVES, project};

const PUBLISHED: &str = " |#\n @ \n---\n.\n|#|\n @|\n--+\n.\n+-+\n|@|\n  |\n.\n|#|\n @|\n--+\n.\n |#\n @ \n---\n.\n  |\n|@ \n+--\n.\n+-+\n @|\n|  \n.\nfinished\n7\n";

#[test]
fn the_engine_plays_the_published_example_from_a_file_or_stdin() {
    let (desk, bare) = (Desk::new(), MAZE.replace('@', " "));
    desk.write("bare.txt", &bare);
    let flags = "--start 3,3 --dialect example";
    assert_eq!(
        desk.run_with_input(&format!("engine bare.txt {flags}"), WINNING_MOVES).exits(0).stdout,
        PUBLISHED
    );
    assert_eq!(
        desk.run_with_input(&format!("engine {flags}"), format!("{bare}.\n{WINNING_MOVES}"))
            .exits(0)
            .stdout,
        PUBLISHED
    );
    desk.run_with_input("engine maze.txt", "east\n").exits(1).says("continue\n");
}

#[test]
fn the_engine_passes_as_an_entry_in_every_mode() {
    let desk = Desk::new();
    for mode in ["", "--radius 3 --sight line", "--dialect example --short-commands"] {
        for input in ["file", "stdin"] {
            let engine = shell_words::quote(&format!(
                "{} engine {mode}",
                shell_words::quote(crate::support::REFEREE)
            ))
            .into_owned();
            desk.run(&format!("play maze-engine {engine} --input {input} --seed 1")).exits(0);
        }
    }
}

#[test]
fn gen_solve_and_check_fit_together() {
    let desk = Desk::new();
    for game in ["maze", "takuzu", "centrosymmetric"] {
        let case = desk.run(&format!("gen {game} --seed 'any text'")).exits(0).stdout;
        desk.write("case", &case);
        let answer = desk.run_with_input(&format!("solve {game}"), &case).exits(0).stdout;
        let checked =
            desk.run_with_input(&format!("check {game} case - --json"), answer).exits(0).json();
        assert_eq!((&checked["verdict"], &checked["score"]), (&"accepted".into(), &1.0.into()));
        desk.run(&format!(
            "play {game} builtin:reference --seed 'any text' --transcript match.jsonl"
        ))
        .exits(0);
        let header: serde_json::Value =
            serde_json::from_str(desk.read("match.jsonl").lines().next().unwrap()).unwrap();
        assert_eq!(header["case"], case);
    }
    assert_eq!(desk.run("solve takuzu board.txt").stdout, format!("{BOARD_ANSWER}\n"));
    desk.run_with_input("solve takuzu", "1110000000000000").exits(1);
    assert_eq!(
        desk.run_with_input("solve takuzu --count", "1110000000000000").exits(1).stdout,
        "0\n"
    );
    desk.run_with_input("check takuzu board.txt -", BOARD).exits(1);
    desk.run_with_input("check maze maze.txt -", "east\n").exits(1).says("quit");
}

#[test]
fn a_drawn_seed_is_printed_and_the_printed_command_repeats_the_match() {
    let desk = Desk::new();
    let drawn = desk.run("gen maze");
    let seed = drawn.stderr.split_whitespace().last().unwrap();
    assert_eq!(seed.len(), 32);
    assert_eq!(desk.run(&format!("gen maze --seed {seed}")).stdout, drawn.stdout);

    let first = desk
        .run(
            "play maze builtin:random --size 3x2 --radius 2 --short-commands --move-time 9s --json",
        )
        .json();
    let second = desk
        .run(&format!(
            "{} --json",
            first["repeat"].as_str().unwrap().strip_prefix("referee ").unwrap()
        ))
        .json();
    let dialogue = |result: &serde_json::Value| {
        let text = desk.read(result["transcript"].as_str().unwrap());
        text.lines().filter(|line| line.starts_with("{\"sent\"")).collect::<String>()
    };
    assert_ne!(first["transcript"], second["transcript"]);
    assert_eq!(dialogue(&first), dialogue(&second));
    for key in [
        "verdict",
        "message",
        "score",
        "steps",
        "optimal",
        "invalid_moves",
        "cpu_ms",
        "wall_ms",
        "peak_memory_bytes",
        "isolation",
    ] {
        assert!(!first[key].is_null(), "{key}");
    }
}

#[test]
fn a_programs_seed_owes_nothing_to_the_seed_of_the_case() {
    let desk = Desk::new();
    desk.write("tell.sh", "echo $REFEREE_SEED >&2; exit 1");
    let told = |flags: &str| {
        desk.run(&format!("play takuzu tell.sh --json {flags}")).json()["message"].clone()
    };
    assert_eq!(told("--seed 1"), told("--seed 2"));
    assert!(told("--player-seed 42").as_str().unwrap().ends_with("stderr: 42"));
}

#[test]
fn bad_input_exits_2_with_its_place_and_cause() {
    let desk = Desk::new();
    desk.write("short.txt", &BOARD[1..]);
    desk.write("ragged.txt", "1 2 3\n4 5\n");
    desk.write("sealed.txt", "+---+\n @|#|\n+---+\n");
    desk.write("latin1.txt", b"+-+\n\xe9\n");
    desk.write("notes.txt", "no program");
    let table = [
        ("solve takuzu short.txt", "short.txt: line 1"),
        ("solve centrosymmetric ragged.txt", "ragged.txt: line 2"),
        ("play maze builtin:explorer --case sealed.txt", "sealed.txt"),
        ("engine latin1.txt", "latin1.txt: line 2: byte 0xe9"),
        ("solve maze nowhere.txt", "nowhere.txt: cannot be read"),
        ("solve maze .", "cannot be read"),
        ("check takuzu - -", "stdin"),
        ("play maze nowhere.py", "nowhere.py: there is no such file"),
        ("play maze 'python3 nowhere.py'", "nowhere.py: there is no such file"),
        ("play maze notes.txt", "notes.txt: it is not executable"),
        ("play maze builtin:nobody", "it has explorer"),
        ("play maze \"sh -c 'unclosed\"", "quote"),
        ("play maze ''", "empty"),
        ("play mase builtin:explorer", "maze"),
        (
            "play takuzu builtin:reference --radius 2",
            "takuzu has no rule \"radius\"; it has input, ",
        ),
        ("play maze builtin:explorer --radius 0", "radius cannot be \"0\""),
        ("play maze builtin:explorer --move-time 5", "with a unit"),
        ("play maze builtin:explorer --allow-read nowhere", "allow-read cannot be"),
        ("replay --verify maze.txt", "not a transcript"),
    ];
    for (line, words) in table {
        assert_eq!(desk.run(line).exits(2).says(words).stdout, "", "{line}");
    }
}

#[test]
fn a_closed_stdout_ends_a_command_quietly() {
    let mut child =
        Desk::new().command("gen maze --size 300x300 --seed 1").current_dir("/").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn logs_go_to_stderr_and_colour_needs_a_terminal() {
    let desk = Desk::new();
    let line = "play takuzu builtin:reference --case board.txt";
    assert!(!desk.run(line).stdout.contains('\x1b'));
    assert!(Ran::of(desk.command(line).env("CLICOLOR_FORCE", "1")).stdout.contains('\x1b'));
    assert!(desk.run(&format!("{line} -v")).stderr.contains("launcher started"));
    assert!(Ran::of(desk.command(line).env("RUST_LOG", "referee=debug")).stderr.contains("played"));
}

#[test]
fn every_command_has_an_example_completions_and_a_manual_section() {
    let desk = Desk::new();
    let (help, manual) = (desk.run("--help").exits(0).stdout, desk.run("man").exits(0).stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<&str> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(names.len() >= 14, "{names:?}");
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| desk.run(&format!("completions {shell}")).exits(0).stdout);
    for name in names {
        let own = desk.run(&format!("{name} --help")).exits(0).stdout;
        assert!(
            own.split_once("Examples:")
                .is_some_and(|(_, examples)| examples.contains(&format!("referee {name}"))),
            "{name}"
        );
        assert!(
            manual.contains(&format!(".SH \"referee {name}\""))
                && scripts.iter().all(|script| script.contains(name)),
            "{name}"
        );
    }
    desk.write("completions.bash", &scripts[0]);
    Ran::of(&mut desk.command_of("bash", "-n completions.bash")).exits(0);
}

#[test]
fn the_python_starters_win() {
    let desk = Desk::new();
    for game in ["maze", "takuzu", "centrosymmetric"]
        .into_iter()
        .filter(|_| crate::support::has_tool("python3"))
    {
        let starter =
            shell_words::quote(&project(&format!("bots/starters/{game}.py"))).into_owned();
        desk.run(&format!("play {game} {starter} --seed 1")).exits(0);
    }
}

#[test]
fn blank_lines_above_an_answer_count_only_where_they_are_part_of_it() {
    let desk = Desk::new();
    let padded =
        desk.run_with_input("check maze maze.txt - --json", format!("\n  \n{WINNING_MOVES}\n"));
    assert_eq!(padded.exits(0).json()["steps"], 7);
    desk.write("room.txt", "+-----+\n|     |\n|     |\n|  #   \n+-----+\n");
    let engine = format!(
        "{} engine --start 3,3 --dialect example",
        shell_words::quote(crate::support::REFEREE)
    );
    desk.run(&format!(
        "play maze-engine {} --case room.txt --transcript match.jsonl",
        shell_words::quote(&engine)
    ))
    .exits(0);
    let events = desk.read("match.jsonl");
    let events =
        events.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let written: String =
        events.filter_map(|event| event["received"].as_str().map(str::to_owned)).collect();
    assert!(written.starts_with("   \n"));
    desk.run_with_input("check maze-engine room.txt -", written).exits(0);
}
