//! Prints the standings and the ratings of a stored run.
//!
//! ```sh
//! cargo run --example standings -- runs/referee
//! ```

use referee::Run;

fn main() -> Result<(), referee::Error> {
    let run = Run::open(std::env::args_os().nth(1).unwrap_or("runs/referee".into()))?;
    for task in run.tasks() {
        println!("{}", task.name);
        for entry in &task.standings {
            let rank = entry.rank.map_or("-".to_owned(), |rank| rank.to_string());
            let result = match entry.rating {
                Some(rating) => format!("Elo {:.0}, {} wins", rating.elo, rating.wins),
                None => format!("{} of {} cases", entry.accepted, entry.cases),
            };
            println!("{rank:>4} {}: {result}", entry.name);
        }
    }
    Ok(())
}
