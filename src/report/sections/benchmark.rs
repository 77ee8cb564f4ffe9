//! A benchmark's statistics, and its comparisons in plain words.

use std::io;
use std::time::Duration;

use super::{RELATIVE_COLUMNS, failures, relative_cells, remark, scoring_words};
use crate::contest::Scoring;
use crate::game::{Objective, Verdict};
use crate::process::{show_bytes, show_duration};
use crate::report::View;
use crate::report::document::{Block, Cell, Column, Table};
use crate::report::style::{BOLD, mean};
use crate::run::Place;
use crate::run::plan::TaskPlan;
use crate::score::{Benchmark, Change, Comparison, Finding, HistoryRow, Interval, Spread};
use crate::text::plural;

pub(super) fn add(
    blocks: &mut Vec<Block>,
    view: &View<'_>,
    benchmark: &Benchmark,
) -> io::Result<()> {
    let task = &view.run.plan.tasks[0];
    let name = |entry: usize| &task.entries[entry].name;
    let spread = |spread: Option<Spread>, show: &dyn Fn(f64) -> String| {
        Cell::from(
            spread
                .map(|spread| format!("{} / {}", show(spread.median), show(spread.p95)))
                .unwrap_or_default(),
        )
    };
    let rows = view.standings(0).map(|row| {
        let own = &benchmark.programs[row.entry];
        let scored = |text: String| if own.matches == 0 { "-".into() } else { text.into() };
        // Rounded down, so that only a faultless program shows 100%.
        let percent = 100 * own.accepted / own.matches.max(1);
        let [raw_score, bests] = relative_cells(task, row.raw_score, row.bests);
        vec![
            name(row.entry).into(),
            scored(format!("{}/{} ({percent}%)", own.accepted, own.matches)),
            own.score.map_or("-".to_owned(), mean).into(),
            // A program that is alone has every best, and its interval would say nothing.
            own.score
                .filter(|_| task.scoring != Scoring::Relative || task.entries.len() > 1)
                .map_or(String::new(), |_| range(own.interval))
                .into(),
            raw_score,
            bests,
            spread(own.steps, &|steps| steps.to_string()),
            spread(own.move_ms, &|ms| show_duration(Duration::from_secs_f64(ms / 1000.0))),
            spread(own.peak_memory_bytes, &|bytes| show_bytes(bytes as u64)),
            failures(row),
            Vec::from_iter(
                task.entries[row.entry]
                    .is_warm
                    .then(|| "warm".to_owned())
                    .into_iter()
                    .chain(row.cautions()),
            )
            .join("; ")
            .into(),
        ]
    });
    let mut columns = vec![Column::text("program")];
    columns.extend(["accepted", "score", "95% interval"].map(Column::number));
    columns.extend(RELATIVE_COLUMNS.map(Column::number));
    columns.extend(["steps", "move time", "memory"].map(Column::number));
    columns.extend(["failures", "notes"].map(Column::text));
    let stopped = if benchmark.cases < task.cases() { ", when all was decided" } else { "" };
    let is_plain =
        matches!((task.scoring, task.objective), (Scoring::Mean | Scoring::Rating, Objective::Max));
    let scoring = if is_plain { String::new() } else { format!(" ({})", scoring_words(task)) };
    blocks.push(Block::Heading(format!("{}{stopped}{scoring}", plural(benchmark.cases, "case"))));
    blocks.push(Block::Table(Table { columns, rows: rows.collect() }.trimmed()));
    blocks.push(Block::Paragraph(
        "A pair of figures is the median / the 95th percentile.".to_owned(),
    ));
    let unscored: usize =
        view.standings(0).map(|row| row.matches - benchmark.programs[row.entry].matches).sum();
    if view.run.holds(0).is_any_held() {
        let is_unfinished =
            view.standings(0).any(|row| row.verdicts.values().sum::<usize>() < row.matches);
        let start = if is_unfinished { "The run is unfinished, and the" } else { "The" };
        blocks.push(Block::Paragraph(format!(
            "{start} figures leave out each referee-error, and any match against a held program."
        )));
    } else if unscored > 0 {
        let unscored =
            plural(unscored.div_ceil(task.tournament.map_or(1, |one| one.seats)), "match");
        blocks.push(Block::Paragraph(format!(
            "The run is unfinished: the figures leave out {unscored} without a score."
        )));
    }
    let errors = view.standings(0).filter_map(|row| {
        let mut places = view.places_of(0, row.entry);
        places.find(|&place| {
            view.run.result(place).is_some_and(|had| had.verdict == Verdict::RefereeError)
        })
    });
    add_list(
        blocks,
        "Referee errors".to_owned(),
        errors.map(|place| remark(view, place)).collect::<io::Result<_>>()?,
    );

    super::tournament::add(blocks, view, 0);

    for breakdown in &benchmark.breakdowns {
        if breakdown.is_void() {
            let name = &breakdown.property;
            blocks.push(Block::Paragraph(format!("No case has the property {name}, and no program wrote `[DATA] {name} = ...` to its stderr.")));
            continue;
        }
        let mut columns = vec![Column::text(&breakdown.property), Column::number("cases")];
        columns.extend(view.standings(0).map(|row| Column::number(name(row.entry))));
        // A program that is alone is the best on every case, so its relative score says little.
        let shows_raw = task.scoring == Scoring::Relative && task.entries.len() == 1;
        columns.extend(shows_raw.then(|| Column::number(RELATIVE_COLUMNS[0])));
        let rows = breakdown.groups.iter().map(|group| {
            let scores = view.standings(0).map(|row| group.scores[row.entry]);
            let scores = scores
                .map(|(score, interval)| format!("{} ({})", mean(score), range(interval)).into());
            let raw = shows_raw.then(|| group.raw_score.map_or("-".to_owned(), mean).into());
            [(&group.value).into(), group.cases.into()]
                .into_iter()
                .chain(scores)
                .chain(raw)
                .collect()
        });
        let is_starved = view.standings(0).any(|row| row.starved > 0);
        let caution = if is_starved { " (with starved matches)" } else { "" };
        blocks.extend([
            Block::Heading(format!("By {}{caution}", breakdown.property)),
            Block::Table(Table { columns, rows: rows.collect() }),
        ]);
    }

    let programs =
        view.standings(0).map(|row| row.entry).filter(|&entry| !task.entries[entry].is_baseline);
    let worst = programs.flat_map(|entry| {
        benchmark.programs[entry].worst.iter().map(move |&case| Place { task: 0, entry, case })
    });
    add_list(
        blocks,
        "Worst cases".to_owned(),
        worst.map(|place| remark(view, place)).collect::<io::Result<_>>()?,
    );

    let pairs = comparisons(view, benchmark).map(|pair| Block::Item {
        is_code: false,
        lead: format!("{} against {}", name(pair.a), name(pair.b)),
        style: BOLD,
        text: in_words(pair, task, benchmark.tolerance),
        more: difference(pair),
    });
    let heading = match benchmark.comparisons.len() {
        ..=1 => "Comparison (95% confidence)".to_owned(),
        pairs => format!("Comparisons (95% confidence in all {pairs} together)"),
    };
    add_list(blocks, heading, pairs.collect());
    let changes = changes(view, benchmark).flat_map(|change| {
        let is_same = change.previous.0.number == change.best.0.number;
        let (current, name) = (&change.current, &change.current.version.name);
        // A version that it has gone back to may itself be the best so far.
        let is_return = current.number < change.previous.0.number.max(change.best.0.number);
        let (name, best) = match is_return {
            true => {
                (format!("{name}, back at {},", version_name(current)), "the best of the others")
            }
            false => (name.clone(), "the best so far"),
        };
        let previous = "the previous version";
        let roles = match is_same {
            true => vec![(&change.previous, format!("{previous} and {best}"))],
            false => vec![(&change.previous, previous.to_owned()), (&change.best, best.to_owned())],
        };
        roles.into_iter().map(move |((old, pair), role)| Block::Item {
            is_code: false,
            lead: format!("{name} against {}, {role}", version_name(old)),
            style: BOLD,
            text: change_in_words(pair, benchmark.tolerance),
            // Signed as the new version's gain.
            more: difference(&Comparison {
                difference: 0.0 - pair.difference,
                interval: [0.0 - pair.interval[1], 0.0 - pair.interval[0]],
                ..pair.clone()
            }),
        })
    });
    add_list(blocks, "Earlier versions (95% confidence in each)".to_owned(), changes.collect());
    Ok(())
}

fn difference(pair: &Comparison) -> Vec<String> {
    let signed =
        |lead: f64| format!("{}{}", if lead.is_sign_negative() { "" } else { "+" }, mean(lead));
    let ([low, high], lead) = (pair.interval.map(signed), signed(pair.difference));
    Vec::from_iter(
        (pair.cases > 0).then(|| format!("paired difference {lead}, interval {low} to {high}")),
    )
}

fn version_name(row: &HistoryRow) -> String {
    let note = row.version.note.as_ref().map(|note| format!(" ({note})"));
    format!("v{}{}", row.number, note.unwrap_or_default())
}

/// The changes of the programs that a view shows.
pub(crate) fn changes<'a>(
    view: &'a View<'_>,
    benchmark: &'a Benchmark,
) -> impl Iterator<Item = &'a Change> {
    benchmark.changes.iter().filter(|change| view.filter.has_entry(&change.current.version.name))
}

pub(crate) fn change_in_words(pair: &Comparison, tolerance: f64) -> String {
    let lead = mean(pair.difference.abs());
    let finding = match pair.finding {
        Finding::ABetter => format!("the new version is worse, by {lead}"),
        Finding::BBetter => format!("the new version is better, by {lead}"),
        _ => without_winner(pair, tolerance),
    };
    finding + &starvation(pair)
}

fn starvation(pair: &Comparison) -> String {
    match pair.starved {
        0 => String::new(),
        count => format!("; it uses {} starved of the core", plural(count, "match")),
    }
}

fn add_list(blocks: &mut Vec<Block>, heading: String, items: Vec<Block>) {
    if !items.is_empty() {
        blocks.push(Block::Heading(heading));
        blocks.extend(items);
    }
}

fn range([low, high]: Interval) -> String {
    format!("{} to {}", mean(low), mean(high))
}

/// The comparisons of which a view shows both programs.
pub(crate) fn comparisons<'a>(
    view: &'a View<'_>,
    benchmark: &'a Benchmark,
) -> impl Iterator<Item = &'a Comparison> {
    benchmark
        .comparisons
        .iter()
        .filter(|pair| view.shows_entry(0, pair.a) && view.shows_entry(0, pair.b))
}

pub(crate) fn in_words(pair: &Comparison, task: &TaskPlan, tolerance: f64) -> String {
    let [a, b] = [pair.a, pair.b].map(|entry| &task.entries[entry]);
    let lead = mean(pair.difference.abs());
    let finding = match pair.finding {
        Finding::ABetter if a.is_baseline && task.objective == Objective::Min => {
            format!("a regression: {} is worse than the baseline, by {lead}", b.name)
        }
        Finding::ABetter if a.is_baseline => {
            format!("a regression: {} scores {lead} less than the baseline", b.name)
        }
        Finding::ABetter => format!("{} is better, by {lead}", a.name),
        Finding::BBetter => format!("{} is better, by {lead}", b.name),
        _ => without_winner(pair, tolerance),
    };
    finding + &starvation(pair)
}

fn without_winner(pair: &Comparison, tolerance: f64) -> String {
    let cases = plural(pair.cases, "case");
    match pair.finding {
        Finding::Equivalent => format!("equivalent: they are within {tolerance} of each other"),
        _ if pair.cases == 0 => "undecided: no case has a score for both".to_owned(),
        _ if pair.differing == 0 => {
            format!(
                "undecided: they scored the same in all {cases}, too few to show them within {tolerance}"
            )
        }
        _ => format!("undecided: after {cases} the difference could be chance"),
    }
}
