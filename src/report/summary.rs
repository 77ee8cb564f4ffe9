//! The JSON that `grade`, `bench` and `report` print.

use std::io::{self, Write};
use std::path::Path;

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::model::Shown;
use super::{Report, TaskReport, feedback, words};
use crate::run::{MatchResult, repeat_command};
use crate::score::{Benchmark, Breakdown, Comparison, HistoryRow, Standing, Tally};

/// What the run's own command prints.
pub(crate) fn summary(report: &Report<'_>) -> io::Result<Value> {
    let folder = report.private.as_ref().map(|private| private.folder.to_string_lossy());
    let mut summary = json!({
        "run": folder, "name": report.name, "played": report.played, "reused": report.reused,
    });
    add_if_some(&mut summary, "seed", report.private.as_ref().map(|private| private.seed));
    add_if_some(&mut summary, "alias", report.alias());
    let paragraphs = report.audience.is_entrant().then(|| feedback::paragraphs(report));
    add_if_some(&mut summary, "feedback", paragraphs.transpose()?);
    add_if_some(&mut summary, "shard", report.shard.map(|shard| shard.to_string()));
    add_if_some(&mut summary, "event", report.event.as_ref());
    let results = match report.benchmark() {
        Some((task, statistics)) => benchmark(report, task, statistics)?,
        None => contest(report)?,
    };
    add(&mut summary, results);
    let history = report.history.as_ref().map(|rows| Value::from_iter(rows.iter().map(version)));
    add_if_some(&mut summary, "history", history);
    let of_versions = Some(&report.history_breakdowns).filter(|all| !all.is_empty());
    add_if_some(&mut summary, "history_by", of_versions.map(|all| breakdowns(all)));
    add_if_some(&mut summary, "by_case", report.by_case.as_ref());
    Ok(summary)
}

/// Adds the keys of the object `more` that `object` does not have yet.
fn add(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        more.into_iter().for_each(|(key, value)| _ = object.entry(key).or_insert(value));
    }
}

fn add_if_some(object: &mut Value, key: &str, value: Option<impl Serialize>) {
    value.into_iter().for_each(|value| object[key] = json!(value));
}

fn breakdowns(all: &[Breakdown]) -> Value {
    all.iter().map(|one| (&one.property, json!(one.kinds))).collect()
}

fn version(row: &HistoryRow) -> Value {
    let version = &row.version;
    let mut object = json!({
        "task": version.task,
        "name": version.name,
        "version": row.number,
        "note": version.note,
        "date": version.date,
        "commit": version.commit,
        "current": row.is_current,
        "warm": row.version.is_warm,
        "score": row.score,
        "raw_score": row.raw_score,
        "bests": row.bests,
        "accepted": row.accepted,
        "cases": row.cases,
        "starved": row.starved,
    });
    if let Some(rated) = &row.rated {
        add(
            &mut object,
            json!({ "elo": rated.elo, "elo_interval": rated.interval, "group": rated.group }),
        );
        add(&mut object, tally(&rated.tally));
    }
    object
}

fn tally(one: &Tally) -> Value {
    json!({ "wins": one.wins, "draws": one.draws, "losses": one.losses })
}

fn contest(report: &Report<'_>) -> io::Result<Value> {
    let tasks = report.shown_tasks().map(|task| {
        let standings = task.entries.iter().map(|row| standing(report, task, row));
        let mut object = json!({
            "name": task.name, "game": task.game, "scoring": task.scoring, "objective": task.objective,
            "weight": task.weight, "standings": standings.collect::<io::Result<Value>>()?,
            "missing": task.missing,
        });
        add_tournament(&mut object, task);
        Ok(object)
    });
    let overall = report.overall.iter().map(|row| {
        let tasks = || report.tasks.iter().map(|task| task.name.clone()).zip(&row.by_task);
        let points = tasks().map(|(name, points)| (name, points.unwrap_or(0.0)));
        let missing = tasks().filter(|(_, points)| points.is_none()).map(|(name, _)| name);
        let mut object = json!({
            "rank": row.rank, "entry": row.name, "points": row.points,
            "tasks": Value::from_iter(points), "missing": Value::from_iter(missing),
            "weaker_sandbox": row.weaker_sandbox, "notes": row.cautions,
        });
        add_if_some(&mut object, "solved", row.solved);
        add_if_some(&mut object, "penalty", row.penalty);
        let tries = report
            .tasks
            .iter()
            .zip(&row.tries)
            .map(|(task, tries)| (task.name.clone(), json!(tries)));
        add_if_some(&mut object, "tries", report.event.as_ref().map(|_| Value::from_iter(tries)));
        object
    });
    Ok(
        json!({ "tasks": tasks.collect::<io::Result<Value>>()?, "overall": Value::from_iter(overall) }),
    )
}

fn standing(report: &Report<'_>, task: &TaskReport, row: &Standing) -> io::Result<Value> {
    let failure = row.failure.map(|(case, _)| brief(report, task, row, case)).transpose()?;
    let mut object = json!({
        "rank": row.rank,
        "entry": row.name,
        "score": row.score,
        "accepted": row.accepted_cases,
        "cases": row.cases,
        "matches": row.matches,
        "verdict": row.verdict(),
        "points": row.points,
        "language": row.language,
        "notes": row.notes,
        "first_failure": failure,
    });
    if let Some(author) = &row.author {
        add(&mut object, json!({ "id": author.id, "late": author.late }));
    }
    if let Some(mark) = &row.mark {
        let (earned, out_of) = (mark.earned.map(feedback::rounded), feedback::rounded(mark.out_of));
        add(
            &mut object,
            json!({ "mark": earned, "out_of": out_of, "late_days": mark.late_days, "needs_look": mark.look }),
        );
    }
    if let Some(size) = row.size {
        add(&mut object, json!({ "size": size, "bonus": row.bonus }));
    }
    if task.groups.is_some() {
        let groups = row.groups.0.iter().filter(|(name, _)| !name.is_empty());
        object["groups"] = groups.map(|(name, points)| (name.clone(), json!(points))).collect();
        object["graded"] = json!(row.groups.of("").map(|whole| whole.verdict));
        object["judge_error"] = json!(row.judge_error);
    }
    add_if_some(&mut object, "unexpected", row.has_expectation.then_some(&row.surprise));
    add_figures(&mut object, task, row);
    Ok(object)
}

/// Adds the keys that a contest's entry and a benchmark's program have in common.
fn add_figures(object: &mut Value, task: &TaskReport, row: &Standing) {
    let figures = json!({
        "raw_score": row.raw_score,
        "bests": row.bests,
        "verdicts": row.verdicts,
        "weaker_sandbox": row.weaker_sandbox,
        "held": row.hold.map(|hold| hold.to_string()),
        "starved": row.starved,
    });
    add(object, figures);
    if let Some(slowest) = row.slowest {
        object["slowest"] =
            json!({ "cpu_ms": slowest.cpu_ms, "share_of_limit": slowest.share_of_limit });
    }
    let Some((field, rated)) = task.tournament.as_ref().zip(row.rated.as_ref()) else { return };
    add(object, json!({ "elo": rated.elo, "elo_interval": rated.interval }));
    add(object, tally(&rated.tally));
    let against = rated.against.iter().map(|(&rival, one)| (&field.ranking[rival], tally(one)));
    object["against"] = against.collect();
}

/// Adds what holds for a whole tournament, if the task is one.
fn add_tournament(object: &mut Value, task: &TaskReport) {
    let Some(field) = &task.tournament else { return };
    let first = field.first_seat.map(|(score, ends)| json!({ "score": score, "interval": ends }));
    add(object, json!({ "seats": field.seats, "first_seat": first, "groups": field.groups }));
}

/// An entry's match on a case, in a few keys.
fn brief(report: &Report<'_>, task: &TaskReport, row: &Standing, case: usize) -> io::Result<Value> {
    let shown = report.shown(task.place(row, case))?;
    let mut brief = json!({ "case": shown.case, "verdict": shown.verdict, "score": shown.score });
    add_if_some(&mut brief, "seed", shown.seed.as_ref());
    add_if_some(&mut brief, "repeat", shown.repeat());
    if let Some(message) = shown.message {
        add(&mut brief, json!({ "message": message, "transcript": shown.transcript }));
    }
    Ok(brief)
}

fn benchmark(report: &Report<'_>, task: &TaskReport, benchmark: &Benchmark) -> io::Result<Value> {
    let mut rows = Vec::from_iter(task.performances());
    rows.sort_by_key(|(row, _)| row.entry);
    let (mut programs, mut baselines) = (Vec::new(), Vec::new());
    for (row, own) in rows {
        let worst = own.worst.iter().map(|&case| brief(report, task, row, case));
        let mut program = json!({
            "name": row.name,
            "matches": own.matches,
            "accepted": own.accepted,
            "score": own.score,
            "score_interval": own.interval,
            "warm": row.is_warm,
            "steps": own.steps,
            "move_ms": own.move_ms,
            "peak_memory_bytes": own.peak_memory_bytes,
            "worst": worst.collect::<io::Result<Value>>()?,
        });
        add_figures(&mut program, task, row);
        if row.is_baseline { &mut baselines } else { &mut programs }.push(program);
    }
    let with_finding = |mut object: Value, pair: &Comparison, summary: String| {
        let finding = json!({
            "outcome": pair.finding, "difference": pair.difference, "interval": pair.interval,
            "cases": pair.cases, "starved": pair.starved, "summary": summary,
        });
        add(&mut object, finding);
        object
    };
    let comparisons = benchmark.comparisons.iter().map(|pair| {
        let names = json!({ "a": task.name_of(pair.a), "b": task.name_of(pair.b) });
        with_finding(names, pair, words::comparison(pair, task, benchmark.tolerance))
    });
    let changes = benchmark.changes.iter().map(|change| {
        let [previous, best] = [&change.previous, &change.best].map(|earlier @ (old, pair)| {
            with_finding(
                version(old),
                pair,
                words::change(&change.current, earlier, benchmark.tolerance),
            )
        });
        let (name, version) = (&change.current.version.name, change.current.number);
        let worse = change.worse.iter().map(|one| {
            json!({ "case": report.case_name(0, one.case), "before": one.before, "now": one.now })
        });
        json!({
            "name": name, "version": version, "previous": previous, "best": best,
            "better": change.better, "worse": Value::from_iter(worse),
        })
    });
    let mut object = json!({
        "changes": Value::from_iter(changes),
        "scoring": task.scoring,
        "objective": task.objective,
        "game": task.game,
        "cases": task.case_count,
        "programs": programs,
        "baselines": baselines,
        "comparisons": Value::from_iter(comparisons),
        "by": breakdowns(&benchmark.breakdowns),
    });
    add_tournament(&mut object, task);
    Ok(object)
}

/// A `play` object with its task, entry and case, or for a hidden case just verdict, score and time.
fn match_object(shown: &Shown<'_>) -> Value {
    let mut object = json!({
        "task": shown.task, "entry": shown.entry, "case": shown.case,
        "verdict": shown.verdict, "score": shown.score, "cpu_ms": shown.cpu_ms, "wall_ms": shown.wall_ms,
    });
    add_if_some(&mut object, "weaker_sandbox", shown.weaker_sandbox.as_ref());
    add_if_some(&mut object, "starved", shown.is_starved.then_some(true));
    add_if_some(&mut object, "left_out", shown.is_left_out.then_some(true));
    if let Some(details) = &shown.details {
        add(&mut object, details.record.to_json().into());
        object["transcript"] = json!(shown.transcript);
        object["seed"] = json!(shown.seed);
        object["repeat"] = json!(shown.repeat());
        object["host"] = json!(details.host);
        object["properties"] = json!(details.properties);
    }
    if !shown.seats.is_empty() {
        add(&mut object, json!({ "seats": shown.seats }));
    }
    object
}

/// A match as `--json-lines` prints it. `folder` is its run's.
pub(crate) fn match_line(played: &MatchResult, folder: &Path, is_reused: bool) -> Value {
    let mut object = played.result.to_json();
    let transcript = played.transcript.as_ref().map(|stored| folder.join(&stored.path));
    let transcript = transcript.map(|path| path.display().to_string());
    let more = [
        ("task", json!(played.task)),
        ("entry", json!(played.entry)),
        ("case", json!(played.case)),
        ("transcript", json!(transcript)),
        ("seed", json!(played.seed)),
        ("repeat", json!(transcript.as_deref().map(repeat_command))),
        ("host", json!(played.host)),
        ("properties", json!(played.properties)),
        ("reused", json!(is_reused)),
    ];
    object.extend(more.map(|(key, value)| (key.to_owned(), value)));
    object.into()
}

pub(super) fn write_with_matches(out: &mut dyn Write, report: &Report<'_>) -> io::Result<()> {
    /// Streams the matches, which may be too many to hold.
    struct Matches<'a>(&'a Report<'a>);

    impl Serialize for Matches<'_> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut list = to.serialize_seq(None)?;
            for shown in self.0.matches() {
                list.serialize_element(&match_object(&shown.map_err(S::Error::custom)?))?;
            }
            list.end()
        }
    }

    #[derive(Serialize)]
    struct Whole<'a> {
        #[serde(flatten)]
        summary: Value,
        matches: Matches<'a>,
    }

    super::write_json(out, &Whole { summary: summary(report)?, matches: Matches(report) })
}
