//! Whether a host's own wall clock stays fair beside a rival that spins.

use std::error::Error;
use std::path::Path;
use std::process::Command;

use super::MATCHES;

/// It answers at once and scores nothing, and computes in four processes meanwhile.
const SPINNER: &str = "for _ in 1 2 3 4; do while :; do :; done & done
while read -r line; do echo pass; done";

/// A bot that computes for 30 of its 50 ms must never lose. On an idle machine it must win them all.
pub fn plays_fairly(what: &str, is_idle: bool, folder: &Path) -> Result<bool, Box<dyn Error>> {
    std::fs::write(folder.join("host.c"), include_str!("host.c"))?;
    std::fs::write(folder.join("spinner.sh"), SPINNER)?;
    let referee = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_referee"));
        let words = shell_words::split(words).unwrap_or_default();
        command.current_dir(folder).args(words).output()
    };
    let run = format!("hosted-{is_idle}");
    referee(&format!(
        "bench external 'thinker.c 30' spinner.sh --convention host --judge host.c --time 1m \
         --cases {} --seed 1 --run-dir {run}",
        MATCHES / 2
    ))?;
    // A held entry's matches are left out of the tallies, so each match is read by itself.
    let report: serde_json::Value =
        serde_json::from_slice(&referee(&format!("report {run} --json"))?.stdout)?;
    let (mut wins, mut unscored, mut losses) = (0, 0, 0);
    for played in report["matches"].as_array().into_iter().flatten() {
        let mut seats = played["seats"].as_array().into_iter().flatten();
        match seats.find(|seat| seat["name"] != "spinner").map(|seat| seat["score"].as_f64()) {
            _ if played["verdict"] == "referee-error" => unscored += 1,
            Some(Some(1.0)) => wins += 1,
            _ => losses += 1,
        }
    }
    println!(
        "a bot that {what}: {losses} false losses, {wins} wins and {unscored} not scored (fair: no loss)"
    );
    Ok(losses == 0 && wins + if is_idle { 0 } else { unscored } == MATCHES)
}
