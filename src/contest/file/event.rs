//! Reads the `[event]` table, and the keys of a task that are for its entrants.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::keys::{self, RANKINGS, SUBMISSIONS_THAT_COUNT};
use super::node::Node;
use crate::contest::{Event, Presentation};
use crate::event::{Counts, DATABASE, EventRules, Moment, Ranking};
use crate::game::InputError;
use crate::program::settings::{duration_or_zero, size};
use crate::text::quote;

/// An upload is held in memory while it is checked.
const LARGEST_SUBMISSION: u64 = 64 << 20;
/// Where a package keeps its statement, from the kind that shows best to the one that shows worst.
const STATEMENT_FOLDERS: [&str; 2] = ["statement", "problem_statement"];
const STATEMENT_NAMES: [&str; 6] = [
    "problem.en.md",
    "problem.md",
    "problem.en.pdf",
    "problem.pdf",
    "problem.en.tex",
    "problem.tex",
];

pub(super) fn read_event(table: &Node<'_>) -> Result<Event, InputError> {
    table.allow_only(keys::names(keys::EVENT))?;
    let usual = EventRules::default();
    let moment =
        |node: &Node<'_>| value(node, node.time_or_word()?, |text| Ok(text.parse::<Moment>()?));
    let duration = |node: &Node<'_>| value(node, node.word()?, duration_or_zero);
    let minutes = |node: &Node<'_>| match duration(node)? {
        time if time.as_millis() % 60_000 == 0 => Ok(time.as_secs() as i64 / 60),
        _ => Err(node.error("penalty must be whole minutes, such as \"20m\"")),
    };
    let max_size = |node: &Node<'_>| match value(node, node.word()?, size)? {
        bytes if bytes <= LARGEST_SUBMISSION => Ok(bytes),
        _ => Err(node.error(format!("max-size is at most {}MiB", LARGEST_SUBMISSION >> 20))),
    };
    let ranking = table.read("ranking", |node| node.choice(&RANKINGS))?;
    let rules = EventRules {
        start: table.read("start", moment)?,
        end: table.read("end", moment)?,
        ranking: ranking.map_or(usual.ranking, |at| [Ranking::Points, Ranking::Icpc][at]),
        penalty_minutes: table.read("penalty", minutes)?.unwrap_or(usual.penalty_minutes),
        freeze: table.read("freeze", duration)?.filter(|freeze| *freeze != Duration::ZERO),
        interval: table.read("interval", duration)?.unwrap_or(usual.interval),
        max_size: table.read("max-size", max_size)?.unwrap_or(usual.max_size),
        offers_kit: table.read("kit", switch)?.unwrap_or(usual.offers_kit),
    };
    let refuse = |key: &str, cause: &str| Err(table.get(key).unwrap_or(*table).error(cause));
    match (rules.start, rules.end) {
        (Some(start), Some(end)) if end <= start => refuse("end", "end must come after start"),
        (_, None) if rules.freeze.is_some() => {
            refuse("freeze", "a freeze comes before the end, so set end too")
        }
        _ => Ok(Event { rules, database: table.place().folder().join(DATABASE) }),
    }
}

pub(super) fn read_presentation(
    task: Node<'_>,
    package: Option<&Path>,
    is_in_event: bool,
) -> Result<Presentation, InputError> {
    let statement = task.read("statement", |node| {
        let path = node.place().folder().join(node.string()?);
        match path.is_file() {
            true => Ok(path),
            false => Err(node.error(format!("there is no file {}", quote(node.string()?)))),
        }
    })?;
    let counts = task.read("counts", |node| match is_in_event {
        true => Ok([Counts::Best, Counts::Last][node.choice(&SUBMISSIONS_THAT_COUNT)?]),
        false => Err(node.error("counts is for a contest with an [event] table")),
    })?;
    Ok(Presentation {
        statement: statement.or_else(|| statement_of(package?)),
        has_public_cases: task.read("public-cases", switch)?.unwrap_or(false),
        counts,
    })
}

fn statement_of(package: &Path) -> Option<PathBuf> {
    let places = STATEMENT_NAMES
        .iter()
        .flat_map(|name| STATEMENT_FOLDERS.map(|one| package.join(one).join(name)));
    // A package may be a stranger's, and a link could lead to any of the host's files.
    places
        .flat_map(|path| path.canonicalize())
        .find(|path| path.is_file() && path.starts_with(package))
}

fn switch(node: &Node<'_>) -> Result<bool, InputError> {
    node.parse("true or false", |_| true)
}

fn value<T>(
    node: &Node<'_>,
    text: String,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<T, InputError> {
    parse(&text)
        .map_err(|advice| node.error(format!("{} cannot be {}: {advice}", node.key, quote(&text))))
}
