//! Grades a contest from Rust, and says what happens meanwhile.
//!
//! ```sh
//! cargo run --example grade -- referee.toml
//! ```

use referee::game::{Games, Verdict};
use referee::{Contest, GradeEvent};

fn main() -> Result<(), referee::Error> {
    let games = Games::builtin();
    // It must come first: referee runs this binary again to start each program.
    referee::init(&games);

    let path = std::env::args_os().nth(1).unwrap_or("referee.toml".into());
    let run = Contest::open(&games, path)?.grade(|event| match event {
        GradeEvent::Notice(text) => eprintln!("note: {text}"),
        GradeEvent::Started { matches, .. } => println!("{matches} matches to play"),
        GradeEvent::Played(played) if played.outcome.verdict != Verdict::Accepted => {
            println!(
                "{} on case {} of {}: {}",
                played.entry, played.case, played.task, played.outcome.verdict
            );
        }
        _ => {}
    })?;
    for entrant in run.overall() {
        println!("{:>6.0} {}", entrant.points, entrant.name);
    }
    println!("the run is in {}", run.path().display());
    Ok(())
}
