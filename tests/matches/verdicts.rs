//! Programs that misbehave, each held to its verdict. Every transcript must verify too.

use serde_json::Value;

use crate::support::{BOARD_ANSWER, Desk, WINNING_MOVES, has_tool};

/// A name, a shell script, more flags, the verdict, and words that its message must hold.
type Row<'a> = (&'a str, &'a str, &'a str, &'a str, &'a str);

fn play(desk: &Desk, game: &str, program: &str, flags: &str) -> Value {
    let case = if game == "maze" { "maze.txt" } else { "board.txt" };
    let ran = desk.run(&format!(
        "play {game} {program} --case {case} --transcript match.jsonl --json {flags}"
    ));
    let result = ran.json();
    ran.exits(i32::from(result["verdict"] != "accepted"));
    desk.run("replay --verify match.jsonl").exits(0);
    result
}

fn hold_to_verdicts(game: &str, table: &[Row<'_>]) {
    let desk = Desk::new();
    for (name, script, flags, verdict, words) in table {
        let helpers = format!("win() {{ printf '{WINNING_MOVES}'; }}\nanswer={BOARD_ANSWER}\n");
        desk.write(&format!("{name}.sh"), format!("{helpers}{script}\n"));
        let result = play(&desk, game, &format!("{name}.sh"), flags);
        let message = result["message"].as_str().unwrap();
        assert!(
            result["verdict"] == *verdict && message.contains(words),
            "{name}: {}: {message}",
            result["verdict"]
        );
    }
}

#[test]
fn a_won_maze_stays_won() {
    hold_to_verdicts(
        "maze",
        &[
            ("writes_all_and_exits", "win", "", "accepted", "7 steps"),
            ("crlf", "win | sed 's/$/ \\r/'", "", "accepted", "7 steps"),
            ("no_last_newline", "printf %s \"$(win)\"", "", "accepted", "7 steps"),
            ("wins_then_crashes", "win; kill -SEGV $$", "", "accepted", "7 steps"),
            ("wins_then_hangs", "trap '' TERM; win; sleep 300", "", "accepted", "7 steps"),
            ("wins_then_floods", "win; yes", "", "accepted", "7 steps"),
            (
                "wins_then_swells",
                "win; grep -q finished; head -c 60000000 /dev/zero | tail -c 50000000; sleep 300",
                "--memory 16MiB",
                "accepted",
                "7 steps",
            ),
            ("floods_stderr", "head -c 20000000 /dev/zero >&2; win", "", "accepted", "7 steps"),
            ("closes_stdin", "exec <&-; win", "", "accepted", "7 steps"),
            ("talks_nonsense", "printf 'NORTH\\n\\n\\377\\n'; win", "", "accepted", "10 steps"),
            ("wins_at_the_limit", "win", "--max-moves 7", "accepted", "7 steps"),
            (
                "pauses_without_limits",
                "sleep 0.2; win",
                "--start-time 20ms --no-time-limits",
                "accepted",
                "7 steps",
            ),
        ],
    );
}

#[test]
fn a_lost_maze_names_its_cause() {
    hold_to_verdicts(
        "maze",
        &[
            ("one_step_short", "win", "--max-moves 6", "move-limit", "6 steps"),
            ("never_reads", "yes north", "--max-moves 30000", "move-limit", "30000 steps"),
            (
                "endless_long_lines",
                "yes $(printf %09999d 0)",
                "--output-limit 1MiB",
                "output-limit",
                "1MiB",
            ),
            ("endless_line", "yes | tr -d '\\n'", "", "output-limit", "64KiB"),
            ("longest_line", "head -c 65536 /dev/zero; echo", "", "quit", "at move 2"),
            (
                "overlong_line",
                "head -c 65537 /dev/zero; echo; win",
                "",
                "output-limit",
                "at move 1",
            ),
            ("quits", "echo east", "", "quit", "at move 2"),
            ("crashes", "echo east; echo oops >&2; exit 3", "", "crashed", "code 3; stderr: oops"),
            ("aborts", "kill -ABRT $$", "", "crashed", "SIGABRT"),
            ("exits_while_child_holds_pipe", "sleep 300 & echo east", "", "quit", "at move 2"),
            ("writes_escapes", "printf '\\033[2J' >&2; exit 1", "", "crashed", "\\x1b[2J"),
        ],
    );
}

#[test]
fn a_late_move_says_which_limit_and_why() {
    hold_to_verdicts(
        "maze",
        &[
            (
                "sleeps_at_start",
                "sleep 300",
                "--start-time 100ms",
                "time-limit",
                "over --start-time 100ms; it was idle",
            ),
            (
                "sleeps_later",
                "echo east; sleep 300",
                "--move-time 100ms",
                "time-limit",
                "at move 2",
            ),
            (
                "late_but_right",
                "echo north; sleep 1; win",
                "--move-time 100ms",
                "time-limit",
                "--move-time",
            ),
            (
                "spins",
                "while :; do :; done",
                "--start-time 100ms",
                "time-limit",
                "it was computing",
            ),
            (
                "trickles",
                "while :; do printf e; sleep 0.02; done",
                "--start-time 200ms",
                "time-limit",
                "--start-time",
            ),
            (
                "ignores_sigterm",
                "trap '' TERM INT HUP; sleep 300",
                "--start-time 100ms",
                "time-limit",
                "at move 1",
            ),
            (
                "closes_stdout",
                "exec >&-; cat > /dev/null",
                "--start-time 300ms",
                "time-limit",
                "at move 1",
            ),
            ("stops_itself", "kill -STOP $$", "--start-time 100ms", "time-limit", "idle"),
            (
                "dawdles",
                "while :; do echo up; sleep 0.05; done",
                "--time 300ms --move-time 1m",
                "time-limit",
                "--time 300ms",
            ),
        ],
    );
}

#[test]
fn a_puzzle_needs_a_right_answer_and_a_clean_exit() {
    hold_to_verdicts(
        "takuzu",
        &[
            ("right", "echo $answer", "", "accepted", ""),
            ("reads_to_the_end", "cat > /dev/null; printf $answer", "", "accepted", ""),
            (
                "takes_an_argument",
                "test $1 = 0001100002001200 && echo $answer",
                "--input arg",
                "accepted",
                "",
            ),
            ("wrong", "echo 1111222211112222", "", "wrong-answer", "row"),
            ("prose", "printf 'no idea\\a'", "", "bad-output", "no idea\\x07"),
            ("silent", "", "", "bad-output", ""),
            ("right_then_fails", "echo $answer; exit 1", "", "crashed", "code 1"),
            ("golfed", "echo $answer; exit 1", "--ignore-exit-code", "accepted", ""),
            (
                "right_then_hangs",
                "echo $answer; sleep 300",
                "--time 100ms",
                "time-limit",
                "--time 100ms",
            ),
            ("leaves_a_child", "sleep 300 & echo $answer", "", "accepted", ""),
            ("floods", "yes", "--output-limit 1MiB", "output-limit", "1MiB"),
            (
                "answers_in_a_file",
                "echo chatter; echo $answer > out",
                "--answer-file out",
                "accepted",
                "",
            ),
            (
                "forgets_the_file",
                "echo $answer",
                "--answer-file out",
                "bad-output",
                "no file \"out\"",
            ),
            (
                "links_the_file",
                "ln -s /etc/passwd out",
                "--answer-file out",
                "bad-output",
                "no file \"out\"",
            ),
            ("leaves_a_pipe", "mkfifo out", "--answer-file out", "bad-output", "no file \"out\""),
        ],
    );
}

#[test]
fn waiting_for_input_is_a_stall_only_when_nothing_else_can_wake_it() {
    let patient = "--start-time 10m --time 10m";
    hold_to_verdicts(
        "maze",
        &[
            ("only_reads", "cat > /dev/null", patient, "stalled", "flush"),
            (
                "buffers_in_a_pipeline",
                "sed -n 's/^[.]$/east/p' | cat",
                patient,
                "stalled",
                "stdbuf",
            ),
            (
                "forgets_the_newline",
                "printf east; cat > /dev/null",
                patient,
                "stalled",
                "\"east\" with no newline",
            ),
            ("has_a_sleeper", "(sleep 0.4; win) & cat > /dev/null", patient, "accepted", ""),
        ],
    );
    let desk = Desk::new();
    let table = [
        (
            "python3",
            "py",
            "import sys\nfor line in sys.stdin: print('east')",
            "stalled",
            "flush=True",
        ),
        (
            "python3",
            "py",
            "import select, os\nwhile select.select([0], [], []): os.read(0, 99)",
            "stalled",
            "flush",
        ),
        (
            "python3",
            "py",
            "import select, os\nwhile select.select([0], [], [], 0.4)[0]: os.read(0, 99)",
            "quit",
            "",
        ),
        (
            "python3",
            "py",
            "import signal, sys\nsignal.signal(14, lambda *_: exit())\nsignal.setitimer(0, 0.4)\nsys.stdin.read()",
            "quit",
            "",
        ),
        (
            "cc",
            "c",
            "#include <stdio.h>\nint main() { while (getchar() >= 0) puts(\"up\"); }",
            "stalled",
            "fflush(stdout)",
        ),
        ("perl", "pl", "print \"east\\n\" while <STDIN>", "stalled", "$| = 1"),
        ("ruby", "rb", "puts 'east' while gets", "stalled", "$stdout.flush"),
        ("node", "js", "require('fs').readFileSync(0)", "stalled", "console.log"),
    ];
    for (_, extension, source, verdict, words) in table.into_iter().filter(|row| has_tool(row.0)) {
        desk.write(&format!("bot.{extension}"), source);
        let result = play(&desk, "maze", &format!("bot.{extension}"), "--start-time 1m");
        assert!(
            result["verdict"] == verdict && result["message"].as_str().unwrap().contains(words),
            "{source}: {result}"
        );
    }
}

#[test]
fn all_that_is_sent_reaches_a_program_that_reads_late() {
    let desk = Desk::new();
    desk.write("late.sh", "yes up | head -n 20000; head -n 100005 | grep -c continue >&2; exit 1");
    let result = play(&desk, "maze", "late.sh", "--max-moves 30000 --move-time 1m");
    assert!(result["message"].as_str().unwrap().ends_with("stderr: 20001"), "{result}");
}
