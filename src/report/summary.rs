//! The JSON that `grade`, `bench` and `report` print.

use std::io::{self, Write};
use std::path::Path;

use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::view::Shown;
use super::{Audience, View, sections};
use crate::run::{MatchResult, Place};
use crate::score::{Benchmark, Comparison, HistoryRow, Standing};

/// What the run's own command prints.
pub(crate) fn summary(view: &View<'_>) -> io::Result<Value> {
    let (plan, folder) =
        (&view.run.plan, view.is_for_host().then(|| view.run.path.to_string_lossy()));
    let mut summary =
        json!({ "run": folder, "name": plan.name, "played": plan.played, "reused": plan.reused });
    if let Some(seed) = view.seed() {
        summary["seed"] = json!(seed);
    }
    if let Some(alias) = view.alias() {
        summary["alias"] = alias.into();
    }
    if let Some(shard) = plan.shard {
        summary["shard"] = shard.to_string().into();
    }
    match &view.benchmark {
        Some(benchmark) => add_benchmark(&mut summary, view, benchmark)?,
        None => add_standings(&mut summary, view)?,
    }
    if view.shows_history {
        let rows = (0..plan.tasks.len()).flat_map(|task| sections::history::rows(view, task));
        summary["history"] = rows.map(|row| version(&row)).collect();
    }
    Ok(summary)
}

fn version(row: &HistoryRow) -> Value {
    let version = &row.version;
    json!({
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
    })
}

fn add_standings(summary: &mut Value, view: &View<'_>) -> io::Result<()> {
    let tasks = view.tasks().map(|(task, plan)| {
        let standings = view.standings(task).map(|row| standing(view, task, row)).collect::<io::Result<Vec<_>>>()?;
        let mut object = json!({ "name": plan.name, "game": plan.game, "scoring": plan.scoring, "objective": plan.objective, "weight": plan.weight, "standings": standings, "missing": Vec::from_iter(view.missing(task).map(|person| json!({ "name": person.name, "id": id_for(view, &person.id) }))) });
        add_tournament(&mut object, view, task);
        Ok(object)
    });
    summary["tasks"] = tasks.collect::<io::Result<_>>()?;
    let overall = view.overall().map(|row| {
        let tasks = || view.run.plan.tasks.iter().map(|task| &task.name).zip(&row.by_task);
        let points: Map<_, _> = tasks().map(|(name, points)| (name.clone(), json!(points.unwrap_or(0.0)))).collect();
        let missing: Vec<_> = tasks().filter(|(_, points)| points.is_none()).map(|(name, _)| name).collect();
        json!({ "rank": row.rank, "entry": row.entry, "points": row.points, "tasks": points, "missing": missing, "weaker_sandbox": row.weaker_sandbox, "notes": row.cautions })
    });
    summary["overall"] = overall.collect();
    Ok(())
}

/// A person's number in the roster is not for the public.
fn id_for<'p>(view: &View<'_>, id: &'p Option<String>) -> Option<&'p String> {
    id.as_ref().filter(|_| view.audience != Audience::Public)
}

fn standing(view: &View<'_>, task: usize, row: &Standing) -> io::Result<Value> {
    let entry = &view.run.plan.tasks[task].entries[row.entry];
    let failure = row
        .failure
        .map(|(case, _)| brief(view, Place { task, entry: row.entry, case }))
        .transpose()?;
    let mut standing = json!({
        "rank": row.rank,
        "entry": entry.name,
        "score": row.score,
        "raw_score": row.raw_score,
        "bests": row.bests,
        "accepted": row.accepted_cases,
        "cases": row.cases,
        "matches": row.matches,
        "verdicts": row.verdicts,
        "verdict": row.verdict(),
        "points": row.points,
        "language": entry.language,
        "notes": view.notes(task, row),
        "weaker_sandbox": row.weaker_sandbox,
        "held": row.hold.map(|hold| hold.to_string()),
        "starved": row.starved,
        "first_failure": failure,
    });
    if let Some(author) = &entry.author {
        (standing["id"], standing["late"]) = (json!(id_for(view, &author.id)), author.late.into());
    }
    if let Some(size) = entry.size {
        (standing["size"], standing["bonus"]) = (size.into(), row.bonus.into());
    }
    if view.run.plan.tasks[task].groups.is_some() {
        let groups = row.groups.0.iter().filter(|(name, _)| !name.is_empty());
        standing["groups"] = groups.map(|(name, points)| (name.clone(), json!(points))).collect();
        standing["graded"] = json!(row.groups.of("").map(|whole| whole.verdict));
        standing["judge_error"] = json!(row.judge_error);
    }
    if entry.expect.is_some() {
        standing["unexpected"] = json!(row.surprise);
    }
    add_rating(&mut standing, view, task, row);
    Ok(standing)
}

/// Adds what holds for a whole tournament, if the task is one.
fn add_tournament(object: &mut Value, view: &View<'_>, task: usize) {
    let plan = &view.run.plan.tasks[task];
    let Some((tournament, results)) = plan.tournament.zip(view.tables[task].tournament.as_ref())
    else {
        return;
    };
    let names = |group: &Vec<usize>| {
        json!(std::collections::BTreeSet::from_iter(
            group.iter().map(|&entry| &*plan.entries[entry].name)
        ))
    };
    object["seats"] = tournament.seats.into();
    object["first_seat"] = json!(
        results.first_seat.map(|(score, interval)| json!({ "score": score, "interval": interval }))
    );
    object["groups"] = results.groups.iter().map(names).collect();
}

/// Adds an entry's rating and results, if the task is a tournament.
fn add_rating(object: &mut Value, view: &View<'_>, task: usize, row: &Standing) {
    let Some(results) = &view.tables[task].tournament else { return };
    let (rating, tally) = (results.ratings[row.entry], results.tallies[row.entry]);
    let entries = &view.run.plan.tasks[task].entries;
    let against = view.ranked(task).filter_map(|rival| {
        Some((entries[rival].name.clone(), json!(results.against(row.entry, rival)?)))
    });
    object["elo"] = json!(rating.map(|rating| rating.elo));
    object["elo_interval"] = json!(rating.and_then(|rating| rating.interval));
    (object["wins"], object["draws"], object["losses"]) =
        (tally.wins.into(), tally.draws.into(), tally.losses.into());
    object["against"] = Value::Object(against.collect());
}

/// A match in a few keys.
fn brief(view: &View<'_>, place: Place) -> io::Result<Value> {
    let shown = view.shown(place)?;
    let mut brief = json!({ "case": shown.case, "verdict": shown.verdict, "score": shown.score });
    if let Some(message) = shown.message() {
        (brief["message"], brief["transcript"]) = (message.into(), shown.transcript().into());
    }
    Ok(brief)
}

fn add_benchmark(summary: &mut Value, view: &View<'_>, benchmark: &Benchmark) -> io::Result<()> {
    let task = &view.run.plan.tasks[0];
    let name = |entry: usize| &task.entries[entry].name;
    let mut rows: Vec<&Standing> = view.standings(0).collect();
    rows.sort_by_key(|row| row.entry);
    let (mut programs, mut baselines) = (Vec::new(), Vec::new());
    for row in &rows {
        let own = &benchmark.programs[row.entry];
        let worst =
            own.worst.iter().map(|&case| brief(view, Place { task: 0, entry: row.entry, case }));
        let list = if task.entries[row.entry].is_baseline { &mut baselines } else { &mut programs };
        let mut program = json!({
            "name": name(row.entry),
            "matches": own.matches,
            "accepted": own.accepted,
            "score": own.score,
            "raw_score": row.raw_score,
            "bests": row.bests,
            "score_interval": own.interval,
            "verdicts": row.verdicts,
            "weaker_sandbox": row.weaker_sandbox,
            "held": row.hold.map(|hold| hold.to_string()),
            "starved": row.starved,
            "warm": task.entries[row.entry].is_warm,
            "steps": own.steps,
            "move_ms": own.move_ms,
            "peak_memory_bytes": own.peak_memory_bytes,
            "worst": worst.collect::<io::Result<Vec<_>>>()?,
        });
        add_rating(&mut program, view, 0, row);
        list.push(program);
    }
    let comparisons = sections::comparisons(view, benchmark).map(|pair| {
        json!({
            "a": name(pair.a),
            "b": name(pair.b),
            "outcome": pair.finding,
            "difference": pair.difference,
            "interval": pair.interval,
            "cases": pair.cases,
            "starved": pair.starved,
            "summary": sections::in_words(pair, task, benchmark.tolerance),
        })
    });
    let breakdowns = benchmark.breakdowns.iter().map(|breakdown| {
        let groups = breakdown.groups.iter().map(|group| {
            let scores = rows.iter().map(|row| {
                let (score, interval) = group.scores[row.entry];
                json!({ "name": name(row.entry), "score": score, "score_interval": interval })
            });
            json!({ "value": group.value, "cases": group.cases, "programs": scores.collect::<Value>() })
        });
        (breakdown.property.clone(), groups.collect::<Value>())
    });
    let against = |(old, pair): &(HistoryRow, Comparison)| {
        let mut object = version(old);
        let more = [
            ("outcome", json!(pair.finding)),
            ("difference", json!(pair.difference)),
            ("interval", json!(pair.interval)),
            ("summary", json!(sections::change_in_words(pair, benchmark.tolerance))),
        ];
        more.into_iter().for_each(|(key, value)| object[key] = value);
        object
    };
    let changes = sections::changes(view, benchmark).map(|change| {
        json!({
            "name": change.current.version.name,
            "version": change.current.number,
            "previous": against(&change.previous),
            "best": against(&change.best),
        })
    });
    summary["changes"] = changes.collect();
    summary["scoring"] = json!(task.scoring);
    summary["objective"] = json!(task.objective);
    summary["game"] = task.game.as_str().into();
    add_tournament(summary, view, 0);
    summary["cases"] = benchmark.cases.into();
    summary["programs"] = programs.into();
    summary["baselines"] = baselines.into();
    summary["comparisons"] = comparisons.collect();
    summary["by"] = breakdowns.collect::<Map<_, _>>().into();
    Ok(())
}

/// A `play` object with its task, entry and case, or for a hidden case just verdict, score and time.
fn match_object(shown: &Shown<'_>) -> Value {
    let mut object = json!({
        "task": shown.task, "entry": shown.entry, "case": shown.case,
        "verdict": shown.verdict, "score": shown.score, "cpu_ms": shown.cpu_ms, "wall_ms": shown.wall_ms,
    });
    if let Some(mark) = &shown.weaker_sandbox {
        object["weaker_sandbox"] = mark.as_str().into();
    }
    for (key, _) in [("starved", shown.is_starved), ("left_out", shown.is_left_out)]
        .into_iter()
        .filter(|mark| mark.1)
    {
        object[key] = true.into();
    }
    if let Some((details, keys)) = shown.details.as_ref().zip(object.as_object_mut()) {
        for (key, value) in details.record.to_json() {
            keys.entry(key).or_insert(value);
        }
        object["transcript"] = shown.transcript().into();
        object["host"] = json!(details.host);
        object["properties"] = json!(details.properties);
    }
    if !shown.seats.is_empty() && object.get("seats").is_none() {
        object["seats"] = json!(shown.seats);
    }
    object
}

/// A match as `--json-lines` prints it. `folder` is its run's.
pub(crate) fn match_line(played: &MatchResult, folder: &Path, is_reused: bool) -> Value {
    let mut object = played.result.to_json();
    let transcript = played.transcript.as_ref().map(|stored| folder.join(&stored.path));
    let more = [
        ("task", json!(played.task)),
        ("entry", json!(played.entry)),
        ("case", json!(played.case)),
        ("transcript", json!(transcript.map(|path| path.display().to_string()))),
        ("host", json!(played.host)),
        ("properties", json!(played.properties)),
        ("reused", json!(is_reused)),
    ];
    object.extend(more.map(|(key, value)| (key.to_owned(), value)));
    object.into()
}

pub(super) fn write_with_matches(out: &mut dyn Write, view: &View<'_>) -> io::Result<()> {
    /// Streams the matches, which may be too many to hold.
    struct Matches<'a>(&'a View<'a>);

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
    struct Report<'a> {
        #[serde(flatten)]
        summary: Value,
        matches: Matches<'a>,
    }

    super::write_json(out, &Report { summary: summary(view)?, matches: Matches(view) })
}
