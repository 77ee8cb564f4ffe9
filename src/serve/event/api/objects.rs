//! The API's objects, as far as a view may see them.

use std::path::Path;

use serde_json::{Value, json};

use crate::event::{Message, Moment, Phase, Ranking, Submission};
use crate::game::Verdict;
use crate::report::html::event::{label_of, problem_id};
use crate::score::event::Progress;
use crate::serve::event::parties::Party;
use crate::serve::event::view::View;

/// Each refers only to those before it, which is the order that the event feed needs.
pub(super) const COLLECTIONS: [&str; 7] = [
    "judgement-types",
    "languages",
    "problems",
    "teams",
    "submissions",
    "judgements",
    "clarifications",
];

const JUDGEMENT_TYPES: [(&str, &str, &[Verdict]); 10] = [
    ("AC", "Accepted", &[Verdict::Accepted]),
    ("WA", "Wrong Answer", &[Verdict::WrongAnswer, Verdict::MoveLimit]),
    ("PE", "Presentation Error", &[Verdict::BadOutput]),
    ("IO", "Incomplete Output", &[Verdict::Quit]),
    ("TLE", "Time Limit Exceeded", &[Verdict::TimeLimit]),
    ("ILE", "Idleness Limit Exceeded", &[Verdict::Stalled]),
    ("MLE", "Memory Limit Exceeded", &[Verdict::MemoryLimit]),
    ("OLE", "Output Limit Exceeded", &[Verdict::OutputLimit]),
    ("RTE", "Run-Time Error", &[Verdict::Crashed, Verdict::ProcessLimit]),
    ("CE", "Compile Error", &[Verdict::BuildFailed]),
];

/// The language of a submission that is a built program, or has commands of its own.
const OTHER_LANGUAGE: &str = "other";
/// The standard wants a duration, so an event without an end gets ten years.
const OPEN_ENDED_MILLISECONDS: i64 = 10 * 365 * 24 * 3_600_000;

pub(super) fn relative_time(milliseconds: i64) -> String {
    let (sign, all) = (if milliseconds < 0 { "-" } else { "" }, milliseconds.unsigned_abs());
    format!(
        "{sign}{}:{:02}:{:02}.{:03}",
        all / 3_600_000,
        all / 60_000 % 60,
        all / 1000 % 60,
        all % 1000
    )
}

impl View {
    pub(super) fn is_icpc(&self) -> bool {
        self.setup.rules.ranking == Ranking::Icpc
    }

    pub(super) fn start(&self) -> Moment {
        self.setup.rules.start_of(self.records.created, &self.records.submissions)
    }

    fn username(&self, entrant: usize) -> &str {
        &self.records.entrants[entrant].username
    }
}

pub(super) fn contest(view: &View) -> Value {
    let (setup, rules, start) = (&view.setup, &view.setup.rules, view.start());
    let mut contest = json!({
        "id": setup.id, "name": setup.contest.name, "formal_name": setup.contest.name,
        // DOMjudge's client needs this, though the standard does not have it.
        "shortname": setup.id,
        "start_time": start.exact(),
        "duration": relative_time(rules.end.map_or(OPEN_ENDED_MILLISECONDS, |end| end.since(start).max(0))),
        "scoreboard_freeze_duration": rules.freeze.map(|freeze| relative_time(freeze.as_millis() as i64)),
        "scoreboard_type": if view.is_icpc() { "pass-fail" } else { "score" },
    });
    if view.is_icpc() {
        contest["penalty_time"] = relative_time(rules.penalty_minutes * 60_000).into();
    }
    contest
}

pub(super) fn state(view: &View) -> Value {
    let (rules, past) = (&view.setup.rules, |moment: &Moment| *moment <= view.now);
    let ended = rules.end.filter(past);
    let hides_from = rules.hides_from(view.records.freeze);
    let thawed =
        view.records.freeze.thawed.filter(|_| rules.freeze.is_some() && hides_from.is_none());
    // The standard has no thaw before the end, so such an event counts as never frozen.
    let is_called_off = thawed.is_some_and(|thawed| rules.end.is_some_and(|end| thawed < end));
    let frozen = hides_from
        .or(rules.freeze_start())
        .filter(|_| !is_called_off)
        .map(|from| from.max(view.start()))
        .filter(past);
    let thawed = thawed.filter(|_| frozen.is_some());
    let judgements = || {
        view.known_submissions()
            .map(|one| view.judgement(one).filter(|one| one.progress == Progress::Judged))
    };
    let is_final = frozen.is_some() == thawed.is_some()
        && !view.standings().table.is_provisional
        && judgements().all(|one| one.is_some());
    let last_change =
        judgements().flatten().filter_map(|one| Some(one.span?[1])).chain(thawed).max();
    let finalized =
        ended.filter(|_| is_final).map(|end| last_change.map_or(end, |last| last.max(end)));
    let started = (view.phase() != Phase::Before).then(|| view.start());
    let [started, frozen, ended, thawed, finalized] =
        [started, frozen, ended, thawed, finalized].map(|one| one.map(Moment::exact));
    // The host can always judge a submission again, so the updates never end.
    json!({
        "started": started, "frozen": frozen, "ended": ended, "thawed": thawed, "finalized": finalized,
        "end_of_updates": null,
    })
}

pub(super) fn access(view: &View) -> Value {
    let capabilities: &[&str] = match view.party {
        Party::Strangers => &[],
        Party::Entrant(_) => &["team_submit", "post_clar"],
        Party::Host => &["proxy_submit", "post_clar"],
    };
    let [penalty_time, max_score, score] =
        if view.is_icpc() { ["penalty_time", "", ""] } else { ["", "max_score", "score"] };
    let endpoints = [
        (
            "contest",
            format!(
                "id name formal_name shortname start_time duration scoreboard_freeze_duration scoreboard_type {penalty_time}"
            ),
        ),
        ("state", "started frozen ended thawed finalized end_of_updates".to_owned()),
        ("judgement-types", "id name penalty solved".to_owned()),
        ("languages", "id name entry_point_required extensions".to_owned()),
        (
            "problems",
            format!(
                "id label name ordinal time_limit memory_limit output_limit code_limit test_data_count {max_score}"
            ),
        ),
        ("teams", "id label name".to_owned()),
        (
            "submissions",
            "id language_id problem_id team_id time contest_time entry_point files".to_owned(),
        ),
        (
            "judgements",
            format!(
                "id submission_id judgement_type_id start_time start_contest_time end_time end_contest_time {score}"
            ),
        ),
        (
            "clarifications",
            "id from_team_id to_team_ids reply_to_id problem_id text time contest_time".to_owned(),
        ),
        ("scoreboard", "time contest_time state rows".to_owned()),
        ("event-feed", "type id data".to_owned()),
    ];
    let endpoints = endpoints.map(|(kind, names)| json!({ "type": kind, "properties": Vec::from_iter(names.split_whitespace()) }));
    json!({ "capabilities": capabilities, "endpoints": endpoints })
}

/// The objects of one kind, or only the one with an id.
pub(super) fn collection(view: &View, kind: &str, id: Option<&str>) -> Vec<Value> {
    let (number, start) = (id.map(|id| id.parse::<u32>().ok()), view.start());
    let is_wanted = move |own: u32| number.is_none_or(|number| number == Some(own));
    let submissions = view.known_submissions().filter(|one| is_wanted(one.id));
    let mut objects: Vec<Value> = match kind {
        "judgement-types" => (JUDGEMENT_TYPES.iter())
            .map(|(id, name, _)| json!({ "id": id, "name": name, "penalty": !["AC", "CE"].contains(id), "solved": *id == "AC" }))
            .collect(),
        "languages" => languages(view),
        "problems" if view.sees_tasks() => (0..view.setup.contest.tasks.len()).map(|task| problem(view, task)).collect(),
        "teams" => teams(view),
        "submissions" => submissions.map(|one| submission(view, one, start)).collect(),
        "judgements" => submissions.filter_map(|one| judgement(view, one, start)).collect(),
        "clarifications" => view.messages().filter(|one| is_wanted(one.id)).map(|one| clarification(view, one, start)).collect(),
        _ => Vec::new(),
    };
    objects.retain(|object| id.is_none_or(|id| object["id"] == id));
    objects
}

fn languages(view: &View) -> Vec<Value> {
    let object = |name: &str, extensions: Vec<&str>| json!({ "id": name, "name": name, "entry_point_required": false, "extensions": extensions });
    let all = &view.setup.contest.builder.languages;
    let known = all
        .iter()
        .filter(|one| !one.extensions.is_empty() && one.name != OTHER_LANGUAGE)
        .map(|language| {
            // A client takes the first language that lists a file's extension, in any case. So each extension
            // is listed only by the language that referee itself would take.
            let is_own = |extension: &&str| {
                let file = Path::new("a").with_extension(extension.to_lowercase());
                all.of_file(&file).is_none_or(|usual| usual.name == language.name)
            };
            let own = Vec::from_iter(language.extensions.iter().map(String::as_str).filter(is_own));
            object(&language.name, if own.is_empty() { vec![&language.name] } else { own })
        });
    known.chain([object(OTHER_LANGUAGE, vec!["zip"])]).collect()
}

/// The language that a client names, unless it leaves that to the files.
pub(super) fn named_language(id: Option<String>) -> Option<String> {
    id.filter(|id| !id.is_empty() && id != OTHER_LANGUAGE)
}

fn problem(view: &View, index: usize) -> Value {
    let (setup, task) = (&view.setup, &view.setup.contest.tasks[index]);
    let mut problem = json!({
        "id": problem_id(&task.name), "label": label_of(index), "name": task.name, "ordinal": index,
        "memory_limit": setup.limits(index).memory >> 20, "output_limit": setup.limits(index).output >> 20,
        "code_limit": setup.rules.max_size >> 10, "test_data_count": task.cases.count(),
    });
    if let Some(limit) = setup.time_limit(index) {
        problem["time_limit"] = (limit.as_millis() as f64 / 1000.0).into();
    }
    if !view.is_icpc() {
        problem["max_score"] = (1000.0 * task.weight).into();
    }
    problem
}

/// The entrants, and then the contest file's own entries.
fn teams(view: &View) -> Vec<Value> {
    let entrants = view
        .records
        .entrants
        .iter()
        .filter(|one| !one.is_removed)
        .map(|one| (&one.username, &one.name));
    let mut own =
        Vec::from_iter(view.standings().table.rows.iter().filter(|row| row.team.contains('.')));
    own.sort_by_key(|row| &row.team);
    let all = entrants.chain(own.into_iter().map(|row| (&row.team, &row.name)));
    all.map(|(id, name)| json!({ "id": id, "label": id, "name": name })).collect()
}

pub(super) fn submission(view: &View, one: &Submission, start: Moment) -> Value {
    let languages = &view.setup.contest.builder.languages;
    let language = one.language.as_deref().filter(|name| {
        languages.iter().any(|known| known.name == *name && !known.extensions.is_empty())
    });
    let file = json!({
        "href": format!("contests/{}/submissions/{}/files", view.setup.id, one.id),
        "filename": format!("submission-{}.zip", one.id), "mime": "application/zip",
    });
    // The standard allows no entry point for these two languages.
    let entry_point = one
        .entry_point
        .as_ref()
        .filter(|_| view.owns(one) && !matches!(language, Some("c" | "cpp")));
    json!({
        "id": one.id.to_string(), "language_id": language.unwrap_or(OTHER_LANGUAGE), "problem_id": problem_id(&one.task),
        "team_id": view.username(one.entrant), "time": one.time.exact(), "contest_time": relative_time(one.time.since(start)),
        "entry_point": entry_point, "files": Vec::from_iter(view.owns(one).then_some(file)),
    })
}

/// A judgement has its submission's id, and appears once it is complete.
fn judgement(view: &View, one: &Submission, start: Moment) -> Option<Value> {
    let judgement =
        view.judgement(one).filter(|judgement| judgement.progress == Progress::Judged)?;
    let (kind, ..) = JUDGEMENT_TYPES
        .iter()
        .find(|(.., verdicts)| judgement.verdict.is_some_and(|own| verdicts.contains(&own)))?;
    let [began, ended] = judgement.span.unwrap_or([one.time; 2]).map(|moment| moment.max(one.time));
    let mut object = json!({
        "id": one.id.to_string(), "submission_id": one.id.to_string(), "judgement_type_id": kind,
        "start_time": began.exact(), "start_contest_time": relative_time(began.since(start)),
        "end_time": ended.exact(), "end_contest_time": relative_time(ended.since(start)),
    });
    if !view.is_icpc() {
        object["score"] =
            view.standings().points.get(&one.id).map_or(0.0, |points| points.max(0.0)).into();
    }
    Some(object)
}

pub(super) fn clarification(view: &View, one: &Message, start: Moment) -> Value {
    let task = one
        .task
        .as_ref()
        .filter(|name| view.setup.contest.tasks.iter().any(|task| task.name == **name));
    json!({
        "id": one.id.to_string(), "from_team_id": one.sender.map(|entrant| view.username(entrant)),
        "to_team_ids": one.recipient.map(|entrant| [view.username(entrant)]),
        "reply_to_id": view.question_of(one).map(|id| id.to_string()), "problem_id": task.map(|name| problem_id(name)),
        "text": one.text, "time": one.time.exact(), "contest_time": relative_time(one.time.since(start)),
    })
}
