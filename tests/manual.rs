//! The manual tells the truth: its commands run, its links lead somewhere, and it lists every setting.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use support::{Desk, Ran, has_tool, project};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let pages = glob::glob(&project("docs/**/*.md")).unwrap().map(Result::unwrap);
    pages.chain([project("README.md").into()]).collect()
}

/// The name by which a link reaches each heading of a page, as GitHub makes it.
fn anchors(page: &Path) -> Vec<String> {
    let (text, mut is_heading, mut anchors) = (read(page), false, Vec::<String>::new());
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                is_heading = true;
                anchors.push(String::new());
            }
            Event::End(TagEnd::Heading(_)) => is_heading = false,
            Event::Text(words) | Event::Code(words) if is_heading => {
                let words = words.to_lowercase().replace(' ', "-");
                let kept = words.chars().filter(|one| one.is_alphanumeric() || "-_".contains(*one));
                anchors.last_mut().unwrap().extend(kept);
            }
            _ => {}
        }
    }
    anchors
}

/// A desk with the project's sample contest on it.
fn checkout() -> Desk {
    let desk = Desk::new();
    let line = shell_words::join(["-R", &project("bots"), &project("referee.toml"), "."]);
    Ran::of(&mut desk.command_of("cp", &line)).exits(0);
    desk
}

#[test]
fn the_readmes_first_command_grades_the_sample_contest() {
    let readme = read(project("README.md"));
    let line =
        readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
    let desk = checkout();
    desk.run(line).exits(0).says("Overall");
    let again = desk.run("grade --json").exits(0).json();
    assert_eq!((&again["played"], again["tasks"].as_array().unwrap().len()), (&0.into(), 5));
    for task in again["tasks"].as_array().unwrap() {
        let standings = task["standings"].as_array().unwrap();
        let clean = standings.iter().filter(|row| row["accepted"] == row["cases"]).count();
        assert!(clean >= 2 && clean < standings.len(), "{task}");
    }
    desk.run("replay --verify runs/referee").exits(0);
}

#[test]
fn the_readmes_other_commands_run() {
    let (desk, readme) = (checkout(), read(project("README.md")));
    let lines: Vec<&str> =
        readme.lines().filter_map(|line| line.strip_prefix("$ referee ")).collect();
    assert!(!lines.is_empty());
    if has_tool("python3") {
        for line in lines {
            desk.run(line).exits(i32::from(line.ends_with("exits 1")));
        }
        assert!(desk.read("results.html").contains("<html"));
    }
}

/// Runs a guide's shell blocks in order, up to the heading from which they need outside files.
#[test]
fn the_guides_commands_run() {
    if !has_tool("python3") {
        return;
    }
    for (guide, last) in [("class", "## When you need more"), ("bots", "## Play another game")] {
        let (desk, text) = (Desk::new(), read(project(&format!("docs/{guide}.md"))));
        let blocks = text.split(last).next().unwrap().split("```sh\n").skip(1);
        let script = String::from_iter(blocks.map(|block| block.split("```").next().unwrap()));
        assert!(script.contains("referee init"));
        // Few cases keep the test short. Before its last command, the guide says to make an edit.
        let script = script
            .replace("referee hunt maze mine.py", "referee hunt maze mine.py --cases 3")
            .replace("mine.py builtin:explorer", "mine.py builtin:explorer --cases 3")
            .replace("--cases 20", "--cases 2")
            .replace(
                "referee bench light-cycles rider.py rider@",
                "echo >> rider.py; referee bench light-cycles --cases 2 rider.py rider@",
            );
        let binary = shell_words::quote(env!("CARGO_BIN_EXE_referee"));
        let script = format!("referee() {{ {binary} \"$@\"; }}\n{script}");
        Ran::of(&mut desk.command_of("sh", &shell_words::join(["-exc", &script]))).exits(0);
    }
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([project("CHANGELOG.md").into()]) {
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !file.exists() || !(anchor.is_empty() || anchors(&file).contains(&anchor.into())) {
                broken.push(format!("{} links to {target}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_manual_stays_short() {
    let words: usize = pages().iter().map(|page| read(page).split_whitespace().count()).sum();
    assert!(words <= 30_600, "it has {words} words; move rules that no user needs into the code");
}

#[test]
fn every_flag_and_key_is_in_the_manual() {
    let (desk, manual) = (Desk::new(), pages().iter().map(read).collect::<String>());
    let commands =
        ["play", "grade", "bench", "hunt", "replay", "report", "merge", "gen", "solve", "check"];
    let help: String =
        commands.map(|command| desk.run(&format!("{command} --help")).stdout).concat();
    let flags = help.split_whitespace().filter_map(|word| word.strip_prefix("--"));
    let flags = flags
        .filter(|flag| flag.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-'));
    let schema = desk.run("schema").json();
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys = tables
        .flat_map(|table| table["properties"].as_object().unwrap().keys())
        .map(String::as_str);
    for name in flags.chain(keys).filter(|name| *name != "verbose") {
        let forms = [format!("--{name}"), format!("`{name}`"), format!("[{name}")];
        assert!(forms.iter().any(|form| manual.contains(form)), "the manual lacks {name}");
    }
}

#[test]
fn every_short_help_fits_a_screen() {
    let desk = Desk::new();
    let short = |name: &str| {
        Ran::of(desk.command(&format!("{name} -h")).env("COLUMNS", "80")).exits(0).stdout
    };
    let top = short("");
    let listed =
        top.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<&str> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(names.contains(&"bench"));
    for name in names.into_iter().chain([""]) {
        let help = short(name);
        assert!(help.lines().count() <= 40, "{help}");
    }
    assert!(short("bench").contains("--baseline") && !short("bench").contains("--build-memory"));
}
