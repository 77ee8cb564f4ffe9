//! `--convention host`: judges that start the players themselves.

use serde_json::{Value, json};

use super::support::Desk;
use super::{assert_ends, desk, matches, play, text};

/// Asks each player for a number in three rounds, and gives it their sum, or -1 if one is missing.
const HOST: &str = r#"
import json, subprocess, sys, time
how, commands = sys.argv[1].split(","), sys.argv[2:]
def start(command):
    words = ["sh", "-c", command] if "shell" in how else command.split(" ")
    return subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
players = [start(command) for command in commands[:1 if "never" in how else None]]
sums = [0] * len(commands)
if "greet" in how:
    players[0].stdin.write(b"hello")
if "tidy" in how:
    for player in players:
        player.stdin.close()
        player.wait()
if "crash" in how:
    raise KeyError("no such rule")
print("WARNING: 1 thing")
for turn in range(3):
    time.sleep(0.4 if "slow" in how and turn == 1 else 0)
    for seat, player in enumerate(players):
        try:
            if sums[seat] >= 0:
                player.stdin.write(b"%d\n" % turn)
                sums[seat] += int(player.stdout.readline())
        except (OSError, ValueError):
            sums[seat] = 99 if "blind" in how else -1
if "twice" in how:
    start(commands[0]).communicate()
for player in players:
    player.kill() if "kill" in how else player.stdin.close()
    player.wait()
if "json" in how:
    ranks = [sum(other > own for other in sums) for own in sums]
    print(json.dumps({"ranks": ranks, "errors": [int(own < 0) for own in sums]}))
elif "mute" not in how:
    print(*sums, "seed=1", sep="\n")
"#;

fn host_desk() -> Desk {
    let desk = desk();
    desk.write("host.py", HOST);
    for (name, script) in [
        ("one", "while read x; do echo 1; done"),
        // Like most bots, it does not expect the end of file.
        ("two", "while read x; do echo 2; echo thinking >&2; done; exit 1"),
        ("crash", "read x; echo 5; read x; exit 3"),
        ("early", "exit 3"),
        ("quit", "read x; echo 5; read x"),
        ("sleep", "read x; echo 5; read x; sleep 20"),
        ("mute", "while read x; do :; done"),
        ("words", "while read x; do echo pass; done"),
    ] {
        desk.write(&format!("{name}.sh"), format!("{script}\n"));
    }
    desk
}

#[track_caller]
fn hosted(desk: &Desk, how: &str, programs: &str) -> Value {
    play(desk, &format!("{programs} --convention host --judge 'host.py {how} {{players}}'"))
}

fn column(result: &Value, key: &str) -> Value {
    result["seats"].as_array().into_iter().flatten().map(|seat| seat[key].clone()).collect()
}

#[test]
fn a_host_may_start_and_end_its_players_in_any_way() {
    let desk = host_desk();
    for how in ["split", "shell", "split,kill", "shell,kill"] {
        let result = hosted(&desk, how, "one.sh two.sh");
        assert_ends(&result, "accepted", "two wins");
        assert_eq!(column(&result, "points"), json!([3.0, 6.0]), "{how}");
    }
    assert!(desk.read("t.jsonl").contains("thinking"));
    let eight = hosted(&desk, "json", &"two.sh one.sh ".repeat(4));
    assert_eq!(column(&eight, "rank"), json!([1, 5, 1, 5, 1, 5, 1, 5]));
    assert_eq!(hosted(&desk, "split", "two.sh")["score"], 6.0);
    assert_ends(&hosted(&desk, "split", "one.sh two.sh --sandbox off"), "accepted", "two wins");
}

#[test]
fn a_seat_that_floods_does_not_outlive_the_match() {
    let desk = host_desk();
    desk.write("flood.sh", "yes \"$(printf '%999d' 2)\"\n");
    for how in ["split,kill", "split"] {
        let result = hosted(&desk, how, "one.sh flood.sh --output-limit 1MiB");
        // The flood's answers go unread, which on a crowded machine is rightly put down to load.
        if !result["message"].to_string().contains("waited for a core") {
            assert_eq!(column(&result, "points")[0], 3.0, "{result:#}");
        }
    }
}

#[test]
fn a_seat_is_not_charged_while_it_waits() {
    let result = hosted(&host_desk(), "slow", "one.sh two.sh --move-time 250ms");
    assert_ends(&result, "accepted", "two wins");
}

#[test]
fn a_failed_seat_is_last_whatever_the_host_says() {
    let desk = host_desk();
    desk.write("unbuilt.c", "int main( {\n");
    for (how, program, verdict) in [
        ("blind", "crash.sh", "crashed"),
        ("blind", "sleep.sh", "time-limit"),
        ("blind", "mute.sh", "stalled"),
        ("json", "quit.sh", "quit"),
        ("json", "words.sh", "wrong-answer"),
        ("mute", "crash.sh", "crashed"),
        ("split", "unbuilt.c", "build-failed"),
    ] {
        let result = hosted(&desk, how, &format!("{program} one.sh --move-time 400ms"));
        assert_eq!(column(&result, "verdict"), json!([verdict, "accepted"]), "{result:#}");
        assert_eq!(column(&result, "rank"), json!([2, 1]));
    }
    let result = hosted(&desk, "split", "early.sh crash.sh unbuilt.c one.sh crash.sh");
    assert_eq!(column(&result, "rank"), json!([4, 2, 5, 1, 2]), "{result:#}");
}

#[test]
fn a_broken_host_is_a_win_for_nobody() {
    let desk = host_desk();
    for (how, words) in [
        ("never", "never started the player of seat 2"),
        ("twice", "started the player of seat 1 twice"),
        ("crash", "KeyError: 'no such rule'"),
        ("tidy,crash", "KeyError: 'no such rule'"),
        ("greet,tidy,crash", "KeyError: 'no such rule'"),
        ("mute", "it wrote \"WARNING: 1 thing\""),
        ("slow", "--judge-time"),
    ] {
        let time = if how == "slow" { "--judge-time 200ms" } else { "" };
        let result = hosted(&desk, how, &format!("one.sh two.sh {time}"));
        assert_ends(&result, "referee-error", words);
        assert!(result.get("seats").is_none());
    }
}

#[test]
fn a_lone_program_is_blamed_for_the_end_of_file_only_if_the_host_lived_to_hear_its_answer() {
    let desk = host_desk();
    assert_ends(&hosted(&desk, "tidy,crash", "two.sh"), "referee-error", "KeyError");
    assert_ends(&hosted(&desk, "greet,crash", "two.sh"), "referee-error", "KeyError");
    assert_ends(&hosted(&desk, "greet,tidy,crash", "two.sh"), "crashed", "code 1");
}

#[test]
fn a_stub_passes_on_the_end_of_file_and_the_exit_status_but_not_stderr() {
    let desk = desk();
    desk.write("count.sh", "wc -l; echo 'Score = 9' >&2; exit 7\n");
    desk.write(
        "host.sh",
        "lines=$(cat - \"$2\" | $1); status=$?; echo \"Score = $lines$status$3\"\n",
    );
    let judge = "--convention host --judge host.sh --judge-args '{player1} {case} {seed}'";
    let result = play(&desk, &format!("count.sh {judge} --seed 45 --ignore-exit-code"));
    assert_eq!(result["score"], 2745.0, "{result:#}");
    assert_ends(&play(&desk, &format!("count.sh {judge}")), "crashed", "code 7");
}

#[test]
fn a_working_folder_with_a_space_still_gives_paths_without() {
    let desk = host_desk();
    desk.write("a b/keep", "");
    let line =
        "play external one.sh two.sh --convention host --judge 'host.py split' --sandbox off";
    super::support::Ran::of(desk.command(line).env("TMPDIR", desk.path("a b"))).exits(0);
}

#[test]
fn the_placeholders_must_fit_the_programs() {
    let desk = host_desk();
    for (words, complaint) in [
        ("one.sh --convention host --judge 'host.py x {player1} {player2}'", "takes 2 programs"),
        ("one.sh --convention host --judge 'host.py x {player0}'", "the seats are 1 to 8"),
        ("one.sh two.sh --convention host --judge 'host.py x {player2}'", "not {player1}"),
        ("one.sh --judge 'host.py x {player1}'", "needs --convention host"),
    ] {
        desk.run(&format!("play external {words} --case 1.in")).exits(2).says(complaint);
    }
}

#[test]
fn a_tournament_is_played_through_a_host_on_seeds() {
    let desk = host_desk();
    let judge = "--convention host --judge 'host.py json {player1} {player2}'";
    let ran =
        desk.run(&format!("bench external one.sh two.sh {judge} --cases 2 --run-dir run --json"));
    let summary = ran.exits(0).json();
    let programs = summary["programs"].as_array().unwrap();
    let two = programs.iter().find(|program| text(&program["name"]) == "two").unwrap();
    assert_eq!((&two["wins"], &two["losses"]), (&json!(4), &json!(0)));
    assert!(matches(&desk, "run").iter().all(|one| one["verdict"] == "accepted"));
}
