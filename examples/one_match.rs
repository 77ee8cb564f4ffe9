//! Plays one maze from Rust.
//!
//! ```sh
//! cargo run --example one_match -- bots/maze/breadcrumbs.c
//! ```

use referee::Match;
use referee::game::Games;

fn main() -> Result<(), referee::Error> {
    let games = Games::builtin();
    // It must come first: referee runs this binary again to start each program.
    referee::init(&games);

    let program = std::env::args_os().nth(1).unwrap_or("builtin:explorer".into());
    let played = Match::new(games.get("maze")?, program).seed(7).set("radius", 2).play()?;
    println!("{}: {}", played.outcome.verdict, played.outcome.message);
    println!("score {:.3}, {:?} of CPU time", played.outcome.score, played.cpu);
    Ok(())
}
