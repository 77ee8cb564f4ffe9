use serde_json::Value;

use crate::support::{BOARD_ANSWER, Desk, MAZE, WINNING_MOVES};

fn recorded(script: &str, flags: &str) -> (Desk, String) {
    let desk = Desk::new();
    desk.write("bot.sh", script);
    desk.run(&format!("play {flags} bot.sh --transcript match.jsonl"));
    let transcript = desk.read("match.jsonl");
    (desk, transcript)
}

fn won() -> (Desk, String) {
    recorded(&format!("printf '{WINNING_MOVES}'"), "maze --case maze.txt")
}

fn lines(transcript: &str) -> Vec<Value> {
    transcript.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_transcript_is_complete_in_itself() {
    let (desk, transcript) = won();
    let lines = lines(&transcript);
    let header = &lines[0];
    assert_eq!(
        (&header["version"], &header["case"], &header["rules"]["radius"]),
        (&2.into(), &MAZE.into(), &"1".into())
    );
    assert_eq!(header["limits"]["move_time_us"], 1_000_000);
    for key in [
        "/date",
        "/host",
        "/referee",
        "/seed",
        "/player_seed",
        "/program/hash",
        "/program/command/1",
    ] {
        assert!(header.pointer(key).is_some_and(|value| !value.is_null()), "{key}");
    }
    assert_eq!(lines[1]["sent"], "continue\n |#\n @ \n---\n.\n");
    assert_eq!(
        lines.iter().filter_map(|line| line["received"].as_str()).collect::<String>(),
        WINNING_MOVES
    );
    assert_eq!(lines[lines.len() - 2]["sent"], "finished\n7\n");
    for file in ["bot.sh", "maze.txt"] {
        std::fs::remove_file(desk.path(file)).unwrap();
    }
    desk.run("replay --verify match.jsonl").exits(0).says("verified");
}

#[test]
fn verify_names_the_first_line_that_disagrees() {
    let (desk, transcript) = won();
    let last = transcript.lines().count();
    let edits = [
        (r#""received":"east"#, r#""received":"west"#, 4),
        (r"continue\n |#", r"continue\n | ", 2),
        (r"finished\n7", r"finished\n6", last - 1),
        (r#""verdict":"accepted""#, r#""verdict":"move-limit""#, last),
        (r#""steps":7"#, r#""steps":6"#, last),
        (r#""score":1.0"#, r#""score":0.5"#, last),
        (r#""message":"won"#, r#""message":"lost"#, last),
        (r#""cause":"game""#, r#""cause":"exit""#, last),
        (r#""us":"#, r#""us":9000000"#, 3),
        (r#""radius":"1""#, r#""radius":"2""#, 2),
        (r#"{"received""#, r#"{received"#, 3),
    ];
    for (old, new, line) in edits {
        assert!(transcript.contains(old), "{old}");
        desk.write("edited.jsonl", transcript.replacen(old, new, 1));
        desk.run("replay --verify edited.jsonl").exits(1).says(&format!("line {line}:"));
    }
    for dropped in 1..last {
        let kept = transcript.lines().enumerate().filter(|(index, _)| *index != dropped);
        desk.write("edited.jsonl", kept.map(|(_, line)| format!("{line}\n")).collect::<String>());
        desk.run("replay --verify edited.jsonl").exits(1);
    }
}

#[test]
fn a_transcript_that_is_cut_short_does_not_verify() {
    let (desk, transcript) = won();
    for cut in (transcript.find('\n').unwrap()..transcript.len() - 1).step_by(37) {
        desk.write("cut.jsonl", &transcript[..cut]);
        desk.run("replay --verify cut.jsonl").exits(1).says("cut short");
    }
}

#[test]
fn a_measurement_is_held_to_its_limit_but_not_made_again() {
    let (desk, transcript) =
        recorded("echo east; sleep 300", "maze --case maze.txt --move-time 50ms");
    desk.run("replay --verify match.jsonl").exits(0).says("nothing was measured again");
    desk.write(
        "edited.jsonl",
        transcript.replace(r#""move_time_us":50000"#, r#""move_time_us":50000000"#),
    );
    desk.run("replay --verify edited.jsonl").exits(1).says("within its limit");
    desk.write("edited.jsonl", transcript.replace(r#""used_us":"#, r#""used_us":9"#));
    desk.run("replay --verify edited.jsonl").exits(1).says("but its message does not");
    let (desk, transcript) = recorded(&format!("echo {BOARD_ANSWER}"), "takuzu --case board.txt");
    desk.write("edited.jsonl", transcript.replace(r#""exit":{"code":0}"#, r#""exit":{"code":1}"#));
    desk.run("replay --verify edited.jsonl").exits(1).says("did not exit with 0");
}

#[test]
fn bytes_that_are_not_text_survive() {
    let (_, transcript) = recorded(r"printf 'caf\303\251\n\377\376\n'", "maze --case maze.txt");
    let received: Vec<Value> =
        lines(&transcript).iter().filter_map(|line| line.get("received").cloned()).collect();
    assert_eq!(received, ["café\n".into(), serde_json::json!({ "base64": "//4K" })]);
}

#[test]
fn the_first_and_last_64_kib_of_stderr_are_kept() {
    let (_, transcript) = recorded("seq 100000 >&2", "maze --case maze.txt");
    let (lines, all) =
        (lines(&transcript), (1..=100_000).map(|number| format!("{number}\n")).collect::<String>());
    let kept: String = lines.iter().filter_map(|line| line["stderr"].as_str()).collect();
    assert_eq!(kept, format!("{}{}", &all[..65536], &all[all.len() - 65536..]));
    assert_eq!(
        lines.iter().filter_map(|line| line["skipped"].as_u64()).sum::<u64>() as usize,
        all.len() - kept.len()
    );
}

#[test]
fn stderr_stays_with_its_move_however_fast_the_dialogue() {
    let desk = Desk::new();
    desk.write(
        "quick.c",
        r#"#include <stdio.h>
        #include <unistd.h>
        int main(void) {
            char view[256];
            for (int move = 0; read(0, view, sizeof view) > 0 && view[0] != 'f'; move++) {
                if (move % 97 == 0) fprintf(stderr, "%d\n", move);
                if (write(1, "wait\n", 5) < 0) return 1;
            }
        }"#,
    );
    desk.run("play maze quick.c --case maze.txt --max-moves 5000 --transcript t.jsonl").exits(1);
    let lines = lines(&desk.read("t.jsonl"));
    let noted = lines.iter().filter_map(|line| Some((line["stderr"].as_str()?, &line["after"])));
    let noted: Vec<String> = noted.map(|(text, after)| format!("{after}: {text}")).collect();
    assert_eq!(noted, Vec::from_iter((0..5000).step_by(97).map(|at| format!("{at}: {at}\n"))));
}

#[test]
fn a_transcript_that_cannot_be_written_is_a_referee_error() {
    let desk = Desk::new();
    let ran = desk.run("play maze builtin:explorer --transcript /dev/full --json").exits(3);
    assert_eq!(ran.json()["verdict"], "referee-error");
    desk.run("play maze builtin:explorer --case maze.txt --transcript maze.txt")
        .exits(2)
        .says("overwrite");
    assert_eq!(desk.read("maze.txt"), MAZE);
}

#[test]
fn verify_notices_any_deleted_detail() {
    let solved = recorded(&format!("echo {BOARD_ANSWER}"), "takuzu --case board.txt");
    for (desk, transcript) in [won(), solved, recorded("exit 1", "maze --case maze.txt")] {
        let (events, result) = transcript.trim_end().rsplit_once('\n').unwrap();
        let result: Value = serde_json::from_str(result).unwrap();
        for name in result["result"]["details"].as_object().unwrap().keys() {
            let mut edited = result.clone();
            edited["result"]["details"].as_object_mut().unwrap().remove(name);
            desk.write("edited.jsonl", format!("{events}\n{edited}\n"));
            desk.run("replay --verify edited.jsonl").exits(1).says(&format!("{name} is \"none\""));
        }
    }
}

#[test]
fn a_small_file_that_unpacks_to_too_much_is_refused() {
    let (desk, transcript) = won();
    let header = format!("{}\n", transcript.lines().next().unwrap());
    let forged = header.replace(r#""line_bytes":65536"#, r#""line_bytes":999999999999"#);
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let mebibyte = "a".repeat(1 << 20);
    let sent = format!("{{\"sent\":\"{mebibyte}\"}}\n");
    let received = format!("{{\"received\":\"{mebibyte}\",\"us\":1}}\n");
    for (start, repeated, times, limit) in [
        (header.clone(), &sent, 6000, "sent for one move is over 400MiB"),
        (header.clone(), &sent, 70, "sent for one move is over 64MiB"),
        (format!("{header}{{\"received\":\""), &mebibyte, 70, "a line is over 64.4MiB"),
        (forged, &received, 6000, "what the program wrote is over 400MiB"),
        (String::new(), &mebibyte, 6000, "its header is over 400MiB"),
    ] {
        desk.write("large.zst", [pack(&start), pack(repeated).repeat(times)].concat());
        desk.run("replay large.zst --html page.html").exits(2).says(limit);
    }
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(27).unwrap();
    std::io::Write::write_all(&mut encoder, transcript.as_bytes()).unwrap();
    desk.write("wide.zst", encoder.finish().unwrap());
    for mode in ["--verify", "--sent", "--with bot.sh", ""] {
        desk.run(&format!("replay wide.zst {mode}")).exits(2).says("window is over 32MiB");
    }
}
