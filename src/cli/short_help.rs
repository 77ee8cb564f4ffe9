//! Cuts `-h` down to one screen. `--help` has every flag.

use clap::Command;

/// The flags that `-h` shows, for each command that has too many to show all.
const SHOWN: [(&str, &str); 10] = [
    ("play", "case seed judge entry watch transcript time memory json"),
    ("grade", "jobs seed run-dir fresh task entry slurm json"),
    ("bench", "cases case judge objective until-decided baseline seed time json"),
    ("hunt", "cases entry seed output time json"),
    ("replay", "verify html with step sent received export"),
    ("report", "format output public per-entry history by-case task entry verdict"),
    ("check", "judge expected json"),
    ("engine", "seed radius start"),
    ("gen", "seed size json"),
    ("solve", "seed json"),
];

/// `examples` is the end of its help, with a heading and then one example a line.
pub(super) fn shorten(command: Command, binary: &str, examples: &str) -> Command {
    let name = command.get_name().to_owned();
    let Some((_, shown)) = SHOWN.iter().find(|(long, _)| *long == name) else { return command };
    let takes_game =
        command.get_arguments().any(|one| one.get_id().as_str().eq_ignore_ascii_case("game"));
    let rest = match takes_game {
        true => format!("`{binary} {name} GAME --help` has every flag, with that game's rules."),
        false => format!("`{binary} {name} --help` has every flag."),
    };
    let examples: String = examples.lines().take(3).map(|line| format!("{line}\n")).collect();
    command.after_help(format!("{examples}\n{rest}").trim_start().to_owned()).mut_args(|flag| {
        let Some(long) = flag.get_long() else { return flag };
        let is_hidden = flag.is_hide_set() || !shown.split(' ').any(|one| one == long);
        flag.hide(is_hidden).help_heading(None::<&str>)
    })
}
