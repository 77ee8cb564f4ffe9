//! Reads a transcript, and checks it against the rules without running its programs.
//!
//! ```sh
//! cargo run --example audit -- match.jsonl
//! ```

use std::process::ExitCode;

use referee::game::Games;
use referee::{Stream, Transcript};

fn main() -> Result<ExitCode, referee::Error> {
    let transcript = Transcript::open(std::env::args_os().nth(1).unwrap_or("match.jsonl".into()))?;
    let verification = transcript.verify(&Games::builtin())?;
    if !verification.agrees {
        println!("does not verify: {}", verification.message);
        return Ok(ExitCode::FAILURE);
    }
    let mut answers = vec![0; transcript.programs().count()];
    for message in transcript.messages()? {
        let message = message?;
        answers[message.seat] += usize::from(message.stream == Stream::Stdout);
    }
    println!("verified {}: {}", transcript.game(), transcript.result()?.outcome.message);
    for (program, answers) in transcript.programs().zip(answers) {
        println!("{program} answered {answers} times");
    }
    Ok(ExitCode::SUCCESS)
}
