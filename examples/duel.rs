//! Plays two programs against each other from Rust.
//!
//! ```sh
//! cargo run --example duel -- builtin:reference builtin:random
//! ```

use referee::Match;
use referee::game::Games;

fn main() -> Result<(), referee::Error> {
    let games = Games::builtin();
    // It must come first: referee runs this binary again to start each program.
    referee::init(&games);

    let program =
        |position| std::env::args_os().nth(position).unwrap_or("builtin:reference".into());
    let duel = Match::new(games.get("light-cycles")?, program(1)).rival(program(2));
    let played = duel.seed(7).play()?;
    println!("{}", played.outcome.message);
    for seat in &played.seats {
        println!("rank {}: {}, {}", seat.rank, seat.name, seat.outcome.verdict);
    }
    Ok(())
}
