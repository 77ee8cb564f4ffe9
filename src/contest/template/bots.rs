//! Bots that play each other: under a CodinGame referee, at chess, or in a game of OpenSpiel.

use std::path::Path;
use std::process::{Command, Stdio};

use super::{Template, has_extension, names_in, quoted};
use crate::program::on_path;

const CHESS_JUDGE: &str = include_str!("../../../examples/judges/uci_chess.py");
const OPENSPIEL_JUDGE: &str = include_str!("../../../examples/judges/openspiel.py");
const OPENSPIEL_BOT: &str = include_str!("../../../bots/starters/openspiel_bot.py");
const HEADING: &str =
    "# `referee bench` plays the bots against each other, and says what your last edit did.\n";

/// Debian keeps its engines outside root's `PATH`.
const DEBIAN_STOCKFISH: &str = "/usr/games/stockfish";
const OPENINGS: &str = "\
1. e4 e5 2. Nf3 Nc6 3. Bb5 a6
1. e4 c5 2. Nf3 d6 3. d4 cxd4
1. e4 e6 2. d4 d5 3. Nc3 Nf6
1. e4 c6 2. d4 d5 3. e5 Bf5
1. d4 d5 2. c4 e6 3. Nc3 Nf6
1. d4 Nf6 2. c4 g6 3. Nc3 Bg7
1. c4 e5 2. Nc3 Nf6 3. g3 d5
1. Nf3 d5 2. g3 c6 3. Bg2 Bg4
";
/// Since Java 17, the library with which CodinGame's referees wire themselves up needs this.
const OPENS: &str = "--add-opens java.base/java.lang=ALL-UNNAMED";
const CODINGAME_BOT: &str = "\
# Put the starter code from the game's page in place of this file.
import sys

for line in sys.stdin:
    print(\"WAIT\", flush=True)
";

pub(super) fn codingame(folder: &Path) -> Template {
    let mut template = Template::default();
    let jar = names_in(folder, |path| has_extension(path, "jar")).into_iter().next();
    if jar.is_none() {
        template
            .notices
            .push("add the game's referee, built for the command line, as referee.jar".to_owned());
    }
    if on_path("java").is_none() {
        template.notices.push(
            "install Java (on Debian or Ubuntu: apt install default-jre-headless)".to_owned(),
        );
    }
    if !folder.join("bots").exists() {
        ["bots/new.py", "bots/old.py"].iter().for_each(|name| template.add(name, CODINGAME_BOT));
        template
            .notices
            .push("put your bots into bots/, in place of the two that only wait".to_owned());
    }
    let jar = shell_words::quote(jar.as_deref().unwrap_or("referee.jar"));
    template.contest = format!(
        r#"{HEADING}
[[task]]
name = "codingame"
game = "external"
convention = "host"
# Some referees take the seed as -seed {{seed}}. `referee replay --files` gives the file of -l.
judge = {judge}
entries = ["bots/*"]
cases = 20
"#,
        judge = quoted(&format!(
            "java {OPENS} -jar {jar} -p1 {{player1}} -p2 {{player2}} -d seed={{seed}} -l replay.json"
        )),
    );
    template
}

pub(super) fn chess() -> Template {
    let mut template = Template::default();
    template.add("uci_chess.py", CHESS_JUDGE);
    template.add("openings.txt", OPENINGS);
    template.notices.extend(missing_package("chess", "chess"));
    let engine = on_path("stockfish").unwrap_or(DEBIAN_STOCKFISH.into());
    if !engine.is_file() {
        let advice = "install Stockfish (on Debian or Ubuntu: apt install stockfish), or name your own engines";
        template.notices.push(advice.to_owned());
    }
    let engine = quoted(&engine.to_string_lossy());
    template.contest = format!(
        r#"{HEADING}
[[task]]
name = "chess"
game = "external"
convention = "seats"
judge = "uci_chess.py"
judge-args = "--resign 3 600 --draw 40 8 10"
case-lines = "openings.txt"  # or a book in EPD or PGN
time = "2s"
increment = "20ms"

[task.entry.new]
program = {engine}  # your engine's executable, source or folder

[task.entry.old]
program = {engine}
params = {{ Skill_Level = 5 }}  # UCI options of this engine alone; remove the line for one that lacks this
"#
    );
    template
}

pub(super) fn openspiel() -> Template {
    let mut template = Template::default();
    template.add("openspiel.py", OPENSPIEL_JUDGE);
    ["bots/mine.py", "bots/starter.py"].iter().for_each(|name| template.add(name, OPENSPIEL_BOT));
    template.notices.extend(missing_package("pyspiel", "open_spiel"));
    template.contest = format!(
        r#"{HEADING}
[[task]]
name = "openspiel"
game = "external"
convention = "seats"
judge = "openspiel.py"
judge-args = "connect_four"  # any game with turns or simultaneous moves, such as 'hex(board_size=7)'
entries = ["bots/*"]
cases = 20
"#
    );
    template
}

/// A notice, if the judge's Python cannot find a module.
fn missing_package(module: &str, package: &str) -> Option<String> {
    // It runs in the root folder, since Python would also load a file of that name from the current one.
    let mut python = Command::new("python3");
    python.args(["-c", &format!("import {module}")]).current_dir("/").stdin(Stdio::null());
    let is_found = python.output().is_ok_and(|output| output.status.success());
    (!is_found).then(|| format!("install the judge's library: python3 -m pip install {package}"))
}
