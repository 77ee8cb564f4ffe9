//! Times the Takuzu solver beside MiniCard, each finding a board's answer and proving it unique.
//!
//! `cargo bench --bench takuzu [-- BOARDS.tsv]`. The file has a header, then the columns `set`,
//! `rows`, `cols`, `repeats` (`forbidden` or `allowed`) and `board` (`0`, `1` and `.`). Without it,
//! minimal boards are made. MiniCard runs if `$PYTHON`, or else `python3`, has python-sat.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::Instant;

use referee::game::{Game, Games, Rng, Rules, Solution};

/// Each board's time is the best of this many runs.
const RUNS: usize = 9;

type Fallible<T> = Result<T, Box<dyn Error>>;

#[derive(serde::Deserialize)]
struct Board {
    set: String,
    rows: usize,
    cols: usize,
    repeats: String,
    board: String,
}

impl Board {
    fn group(&self) -> String {
        format!("{} {}x{}, repeats {}", self.set, self.cols, self.rows, self.repeats)
    }
}

fn main() -> Fallible<ExitCode> {
    let game = &*Games::builtin().get("takuzu")?;
    let mut boards = match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(path) => {
            let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path)?;
            reader.deserialize().collect::<Result<_, _>>()?
        }
        None => minimal_boards(game)?,
    };
    boards.sort_by_key(Board::group);
    let mut peer = start_minicard();
    let mut is_behind = false;
    println!(
        "{:36}{:>7}{:>12}{:>13}{:>7}",
        "mean time", "boards", "referee ms", "MiniCard ms", "ratio"
    );
    for group in boards.chunk_by(|a, b| a.group() == b.group()) {
        let (mut ours, mut theirs) = (0.0, Some(0.0));
        for board in group {
            ours += time_ours(game, board)?;
            let seconds = peer.as_mut().and_then(|peer| time_minicard(peer, board));
            theirs = theirs.zip(seconds).map(|(sum, seconds)| sum + seconds);
        }
        let mean = |seconds: f64| 1000.0 * seconds / group.len() as f64;
        print!("{:36}{:7}{:12.3}", group[0].group(), group.len(), mean(ours));
        match theirs {
            Some(theirs) => println!("{:13.3}{:7.2}", mean(theirs), ours / theirs),
            None => println!("{:>13}", "not run"),
        }
        is_behind |= group[0].set == "minimal" && theirs.is_some_and(|theirs| ours > theirs);
    }
    peer.map(Child::wait_with_output).transpose()?;

    let plain = Rules::new(game, [])?;
    let small = best_of(1000, || game.solve("0001100002001200", &plain));
    println!("solve a 4x4 board: {:.1} µs", 1e6 * small);
    let largest = Rules::new(game, [("size", "64")])?;
    println!(
        "make a 64x64 board: {:.2} s",
        best_of(1, || game.generate(&largest, &mut Rng::new("1")))
    );
    Ok(if is_behind { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn best_of<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let timed = |_| {
        let start = Instant::now();
        std::hint::black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(timed).fold(f64::INFINITY, f64::min)
}

/// Unlike MiniCard's, this time includes reading the board and setting up the search.
fn time_ours(game: &dyn Game, board: &Board) -> Fallible<f64> {
    let allow_repeats = (board.repeats == "allowed").to_string();
    let rules = Rules::new(game, [("count", "true"), ("allow-repeats", &allow_repeats)])?;
    let case = format!("{}x{}\n{}", board.cols, board.rows, board.board);
    if game.solve(&case, &rules)? != Solution::Count(1) {
        return Err(format!("{} has not exactly one answer", board.board).into());
    }
    Ok(best_of(RUNS, || game.solve(&case, &rules)))
}

fn start_minicard() -> Option<Child> {
    let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    python.args(["-c", include_str!("minicard.py"), &RUNS.to_string()]);
    python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()
}

fn time_minicard(peer: &mut Child, board: &Board) -> Option<f64> {
    let Board { rows, cols, repeats, board, .. } = board;
    writeln!(peer.stdin.as_mut()?, "{rows} {cols} {repeats} {board}").ok()?;
    BufReader::new(peer.stdout.as_mut()?).lines().next()?.ok()?.parse().ok()
}

/// Boards with one answer and no clue to spare.
fn minimal_boards(game: &dyn Game) -> Fallible<Vec<Board>> {
    let mut boards = Vec::new();
    for (side, count) in [(14, 20), (20, 12), (30, 4)] {
        let rules = Rules::new(game, [("size", &*side.to_string()), ("format", "line")])?;
        let mut rng = Rng::new("minimal boards");
        for _ in 0..count {
            let Solution::Answer(answer) =
                game.solve(&game.generate(&rules, &mut rng)?.text, &rules)?
            else {
                return Err("a generated board has no answer".into());
            };
            let mut cells = answer.trim_ascii().to_vec();
            let mut order: Vec<usize> = (0..cells.len()).collect();
            rng.shuffle(&mut order);
            for index in order {
                cells[index] = if answer[index] == b'1' { b'2' } else { b'1' };
                let contrary = game.solve(str::from_utf8(&cells)?, &rules)?;
                cells[index] =
                    if matches!(contrary, Solution::Impossible(_)) { b'0' } else { answer[index] };
            }
            let board =
                cells.iter().map(|cell| ['.', '0', '1'][usize::from(cell - b'0')]).collect();
            boards.push(Board {
                set: "minimal".into(),
                rows: side,
                cols: side,
                repeats: "forbidden".into(),
                board,
            });
        }
    }
    Ok(boards)
}
