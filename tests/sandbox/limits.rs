use crate::machine::Machine;
use crate::support::{BOARD_ANSWER, Ran, WINNING_MOVES};

#[test]
fn limits_bind_the_whole_tree() {
    let (answer, moves) = (BOARD_ANSWER, WINNING_MOVES.replace('\n', "/"));
    let (puzzle, maze) = ("takuzu --case board.txt", "maze --case maze.txt --start-time 1m");
    let table = [
        (puzzle, "memory 100".to_owned(), "--memory 64MiB", "memory-limit"),
        (puzzle, format!("memory 40 {answer}"), "--memory 64MiB", "accepted"),
        (puzzle, format!("brief-memory 30 {answer}"), "--memory 24MiB", "memory-limit"),
        (maze, format!("brief-memory 30 {moves}"), "--memory 24MiB", "memory-limit"),
        (puzzle, "memory-in-4-children 24".to_owned(), "--memory 64MiB", "memory-limit"),
        (puzzle, format!("memory-shared-by-20-children 24 {answer}"), "--memory 64MiB", "accepted"),
        (puzzle, format!("memory 0 {answer}"), "--memory 2MiB", "accepted"),
        (puzzle, format!("shared-dropped 60 {answer}"), "--memory 24MiB", "memory-limit"),
        (puzzle, format!("shared-unmapped 60 {answer}"), "--memory 24MiB", "memory-limit"),
        (puzzle, format!("shared-by-gone-children 60 {answer}"), "--memory 24MiB", "memory-limit"),
        (puzzle, format!("shared-dropped 12 {answer}"), "--memory 24MiB", "accepted"),
        (puzzle, format!("shared-sparse 500 {answer}"), "--memory 24MiB", "accepted"),
        (puzzle, "children 200".to_owned(), "", "process-limit"),
        (puzzle, format!("children 20 {answer}"), "--processes 10", "process-limit"),
        (puzzle, format!("children 9 {answer}"), "--processes 10", "accepted"),
        (maze, "threads 200".to_owned(), "", "process-limit"),
        (puzzle, format!("files 8 {answer}"), "--output-limit 4MiB", "output-limit"),
        (puzzle, format!("files 3 {answer}"), "--output-limit 4MiB", "accepted"),
        (puzzle, "files 1".to_owned(), "--output-limit 4KiB", "output-limit"),
        (maze, "small-files 5000".to_owned(), "", "output-limit"),
    ];
    for machine in Machine::all("greedy") {
        for (game, program, flags, verdict) in &table {
            let result = machine.play(&format!(
                "{game} './greedy {program}' {flags} --time 1m --transcript match.jsonl"
            ));
            assert_eq!(result["verdict"], *verdict, "{program} {machine}: {}", result["message"]);
            Ran::of(&mut machine.referee("replay --verify match.jsonl")).exits(0);
        }
    }
}

#[test]
fn a_program_that_always_has_a_move_ready_is_stopped_over_its_limit() {
    let machine = Machine::new("nothing", false, "greedy");
    let result = machine.play(
        "maze './greedy memory-while-moving 12' --case maze.txt --memory 8MiB --max-moves 2000000 \
         --time 5m --transcript match.jsonl",
    );
    assert_eq!(result["verdict"], "memory-limit", "{}", result["message"]);
    assert!(result["steps"].as_u64().unwrap() < 2_000_000, "{}", result["message"]);
    Ran::of(&mut machine.referee("replay --verify match.jsonl")).exits(0);
}

#[test]
fn a_program_is_watched_while_the_moves_that_it_wrote_ahead_are_played() {
    let machine = Machine::new("nothing", false, "greedy");
    let result = machine.play(
        "maze './greedy memory-after-8000-moves 12' --seed 1 --radius 20 --memory 8MiB \
         --max-moves 9000 --time 5m --transcript match.jsonl",
    );
    assert_eq!((&result["verdict"], &result["steps"]), (&"memory-limit".into(), &8000.into()));
    Ran::of(&mut machine.referee("replay --verify match.jsonl")).exits(0);
}

#[test]
fn results_have_the_true_cpu_time_and_peak_memory() {
    let machine = Machine::new("nothing", false, "greedy");
    let used = |program: &str, key: &str| {
        let result =
            machine.play(&format!("takuzu './greedy {program} {BOARD_ANSWER}' --case board.txt"));
        result[key].as_u64().unwrap()
    };
    assert!((1 << 18..12 << 20).contains(&used("memory 0", "peak_memory_bytes")));
    assert!((50 << 20..60 << 20).contains(&used("brief-memory 50", "peak_memory_bytes")));
    assert!(used("cpu-in-4-threads 50", "cpu_ms") >= 200);
    assert!(used("cpu-in-child 100", "cpu_ms") >= 100);
}

#[test]
fn the_cpu_time_of_all_threads_and_children_is_charged() {
    let machine = Machine::new("nothing", false, "greedy");
    for program in ["cpu-in-4-threads 60", "cpu-in-child 240"] {
        let result = machine.play(&format!(
            "takuzu './greedy {program} {BOARD_ANSWER}' --case board.txt --time 120ms"
        ));
        assert_eq!(result["verdict"], "time-limit", "{program}");
    }
}
