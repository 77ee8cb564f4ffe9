//! The terminal, JSON, each CSV, JUnit, the page's data and feedback give the same figures.

use std::collections::BTreeMap;

use referee::game::Rng;
use serde_json::{Value, json};

use crate::support::Desk;
use crate::{line, list, word};

const CONTEST: &str = r#"
seed = 1
[limits]
time = "2m"
[[task]]
name = "alone"
game = "external"
entries = ["entries/*"]
sample-files = ["cases/0.in"]
case-files = ["cases/[1-9].in"]
rules = { judge = "score.sh", convention = "score" }
weight = 2
[[task]]
name = "duel"
game = "external"
entries = ["entries/*"]
sample-files = ["cases/0.in"]
case-files = ["cases/1.in"]
rules = { judge = "duel.sh", convention = "seats" }
"#;

const DUEL: &str = r####"read start; case=$(cat "$1")
for seat in 0 1; do printf '###Input %s\n%s\n###Output %s 1\n' $seat $case $seat; read -r n; all="$all $n"; done
echo "###Scores$all""####;

/// Entries that score, fail and crash at random, and one that breaks both judges.
fn graded(seed: &str) -> (Desk, Value, String) {
    let (desk, mut rng) = (Desk::new(), Rng::new(seed));
    desk.write("referee.toml", CONTEST);
    desk.write("duel.sh", DUEL);
    desk.write("score.sh", "echo Score = $(cat $2)");
    (0..4).for_each(|case| drop(desk.write(&format!("cases/{case}.in"), format!("{case}\n"))));
    for name in ["ada", "bob", "cyd", "dee"] {
        let arms = (0..4).map(|case| match rng.below(8) {
            7 => format!("{case}) exit 1;; "),
            score => format!("{case}) echo {score};; "),
        });
        desk.write(
            &format!("entries/{name}.sh"),
            format!("read -r case; case $case in {} esac", String::from_iter(arms)),
        );
    }
    desk.write("entries/held.sh", "read -r case; [ $case = 1 ] && echo junk || echo 99");
    let table = desk.run("grade").exits(3).stdout;
    let results = desk.results();
    (desk, results, table)
}

fn csv_rows(text: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    reader.deserialize::<BTreeMap<String, String>>().map(|row| json!(row.unwrap())).collect()
}

fn lines(rows: &[Value], keys: &[&str]) -> Vec<String> {
    rows.iter().map(|row| line(row, keys)).collect()
}

/// The standings of all tasks, each with its task's name.
fn standings(results: &Value) -> Vec<Value> {
    let of_task = |task: &Value| {
        let mut rows = list(&task["standings"]).to_vec();
        rows.iter_mut().for_each(|row| row["task"] = task["name"].clone());
        rows
    };
    list(&results["tasks"]).iter().flat_map(of_task).collect()
}

fn page_data(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!(r#"id="{id}">"#)).expect(id);
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Whether a table, in a terminal or in Markdown, has a row that starts with these cells.
fn has_row(table: &str, cells: &[String]) -> bool {
    let words = |row: &str| {
        Vec::from_iter(row.split([' ', '|']).filter(|word| !word.is_empty()).map(str::to_owned))
    };
    table.lines().any(|row| words(row).starts_with(cells))
}

fn first_cells(row: &Value) -> [String; 3] {
    let rank = row["rank"].as_u64().map_or("-".to_owned(), |rank| rank.to_string());
    [
        rank,
        word(&row["entry"]),
        row["score"].as_f64().map_or("-".to_owned(), |score| format!("{score:.3}")),
    ]
}

/// An entry's own result in each of its matches.
fn own_results(results: &Value, name: &str) -> Vec<String> {
    let own = list(&results["matches"]).iter().filter_map(|played| {
        let seats = played["seats"].as_array().into_iter().flatten();
        let seat = seats.into_iter().find(|seat| seat["name"] == name);
        let own = seat.or((played["entry"] == name).then_some(played))?;
        Some(format!("{} {}", line(played, &["task", "entry"]), line(own, &["verdict", "score"])))
    });
    own.collect()
}

const STANDING: [&str; 8] =
    ["task", "rank", "entry", "score", "accepted", "cases", "verdict", "points"];
const RATING: [&str; 4] = ["elo", "wins", "draws", "losses"];

#[test]
fn every_format_gives_the_figures_of_the_json_to_every_audience() {
    for seed in ["one", "two", "three"] {
        let (desk, results, printed) = graded(seed);
        let (rows, overall) = (standings(&results), list(&results["overall"]));
        assert_eq!(rows.iter().filter(|row| row["held"].is_string()).count(), 2, "{results:#}");
        let by_case: Value =
            serde_json::from_str(&desk.report("--by-case --task alone --json")).unwrap();
        let [mut of_cases, mut of_matches] = ["by_case", "matches"]
            .map(|key| lines(list(&by_case[key]), &["case", "entry", "verdict", "score"]));
        [&mut of_cases, &mut of_matches].into_iter().for_each(|lines| lines.sort());
        assert_eq!((of_cases.len(), &of_cases), (20, &of_matches));
        for audience in ["", "--public"] {
            let report = |format: &str| desk.report(&format!("{audience} --format {format}"));
            let json: Value = serde_json::from_str(&report("json")).unwrap();
            for keys in [&STANDING[..], &RATING] {
                assert_eq!(lines(&standings(&json), keys), lines(&rows, keys));
                assert_eq!(lines(&csv_rows(&report("standings-csv")), keys), lines(&rows, keys));
            }
            let keys = ["rank", "entry", "points"];
            assert_eq!(lines(&csv_rows(&report("overall-csv")), &keys), lines(overall, &keys));
            let keys = ["task", "entry", "verdict", "score", "cpu_ms", "seed", "repeat"];
            let keys = &keys[..if audience.is_empty() { 7 } else { 5 }];
            assert_eq!(
                lines(&csv_rows(&report("csv")), keys),
                lines(list(&results["matches"]), keys)
            );

            for table in [&printed, &report("table"), &report("markdown")] {
                rows.iter()
                    .for_each(|row| assert!(has_row(table, &first_cells(row)), "{row:#}\n{table}"));
                for row in overall {
                    let points = format!("{:.1}", row["points"].as_f64().unwrap());
                    assert!(
                        has_row(table, &[word(&row["rank"]), word(&row["entry"]), points]),
                        "{table}"
                    );
                }
            }

            let junit = report("junit");
            let junit = roxmltree::Document::parse(&junit).unwrap();
            let suites =
                junit.descendants().filter(|node| node.has_tag_name("testsuite")).map(|suite| {
                    let count = |name| suite.attribute(name).unwrap().parse::<u64>().unwrap();
                    let passed = count("tests") - count("failures") - count("errors");
                    format!(
                        "{} {passed} {}",
                        suite.attribute("name").unwrap().replace('.', " "),
                        count("tests")
                    )
                });
            assert_eq!(
                Vec::from_iter(suites),
                lines(&rows, &["task", "entry", "accepted", "cases"])
            );

            let page = report("html");
            let tasks = ["task-0", "task-1"].map(|id| page_data(&page, id));
            let entries = tasks.iter().flat_map(|task| {
                lines(list(&task["entries"]), &["rank", "name", "score", "points", "verdict"])
            });
            assert_eq!(
                Vec::from_iter(entries),
                lines(&rows, &["rank", "entry", "score", "points", "verdict"])
            );
            let rated = list(&tasks[1]["tournament"]["rows"]).iter();
            let rated = rated.map(|row| {
                format!(
                    "{} {}",
                    word(&row["elo"]),
                    Vec::from_iter(list(&row["tally"]).iter().map(word)).join(" ")
                )
            });
            assert_eq!(Vec::from_iter(rated), lines(&rows[5..], &RATING));
            let entrants = &page_data(&page, "contest")["overall"];
            assert_eq!(
                lines(list(entrants), &["rank", "name", "points"]),
                lines(overall, &["rank", "entry", "points"])
            );
        }
    }
}

#[test]
fn feedback_gives_each_entrant_its_own_row_and_its_own_seats_results() {
    let (desk, results, _) = graded("feedback");
    for format in ["json", "csv", "markdown"] {
        desk.report(&format!("--format {format} --per-entry each"));
    }
    let mut differs_from_its_match = false;
    for name in list(&results["overall"]).iter().map(|row| word(&row["entry"])) {
        let rows =
            Vec::from_iter(standings(&results).into_iter().filter(|row| row["entry"] == name));
        let json: Value = serde_json::from_str(&desk.read(format!("each/{name}.json"))).unwrap();
        assert_eq!(lines(&standings(&json), &STANDING), lines(&rows, &STANDING));
        let (expected, keys) =
            (own_results(&results, &name), ["task", "entry", "verdict", "score"]);
        assert_eq!(lines(list(&json["matches"]), &keys), expected);
        assert_eq!(lines(&csv_rows(&desk.read(format!("each/{name}.csv"))), &keys), expected);
        let markdown = desk.read(format!("each/{name}.md"));
        assert!(rows.iter().all(|row| has_row(&markdown, &first_cells(row))), "{markdown}");
        let (_, table) = markdown.split_once("## Matches").unwrap();
        let cells = table.lines().skip(4).map(|row| Vec::from_iter(row.split('|').map(str::trim)));
        let cells = cells.map(|row| {
            format!("{} {} {} {}", row[1], row[2], row[4], row[5].parse::<f64>().unwrap())
        });
        assert_eq!(Vec::from_iter(cells), expected);
        let of_matches = lines(list(&results["matches"]), &keys);
        differs_from_its_match |= expected.iter().any(|own| !of_matches.contains(own));
    }
    assert!(
        differs_from_its_match,
        "no seat's result differs from its match's, so this shows nothing"
    );
}

#[test]
fn every_format_and_each_students_feedback_give_the_gradebooks_marks() {
    let (desk, ..) = graded("marks");
    let contest = CONTEST.replace("weight = 2", "marks = 12\nmax-score = 7");
    desk.write("referee.toml", format!("roster = 'roster.csv'\n{contest}"));
    desk.write("roster.csv", "name\nada\nbob\ncyd\ndee\nheld\n");
    let table = desk.run("grade").exits(3).stdout;
    let book = csv_rows(&desk.report("--format gradebook"));
    let (json, csv) =
        (standings(&desk.results()), csv_rows(&desk.report("--format standings-csv")));
    assert_eq!(
        lines(&csv, &["task", "entry", "mark", "out_of"]),
        lines(&json, &["task", "entry", "mark", "out_of"])
    );
    let page = desk.report("--format html");
    let on_page =
        ["task-0", "task-1"].map(|id| list(&page_data(&page, id)["entries"]).to_vec()).concat();
    desk.report("--per-entry each");
    for (row, on_page) in json.iter().zip(on_page) {
        let [task, name, mark, out_of] =
            ["task", "entry", "mark", "out_of"].map(|key| word(&row[key]));
        let cell = &book.iter().find(|person| person["name"] == name).unwrap()[&task];
        assert_eq!(word(cell), mark);
        let earned = on_page["mark"]["earned"].as_f64();
        assert_eq!(earned.map(|earned| (earned * 100.0).round() / 100.0), row["mark"].as_f64());
        assert_eq!(earned.is_none(), name == "held");
        let words = earned.map_or("no mark yet".to_owned(), |_| format!("{mark} of {out_of}"));
        assert!(
            desk.read(format!("each/{name}.md")).contains(&format!("{task}: {words}")),
            "{row:#}"
        );
        assert!(
            earned.is_none()
                || table.lines().any(|line| line.contains(&name) && line.contains(&words))
        );
    }
}

#[test]
fn each_view_of_a_package_gives_the_same_slowest_match() {
    let desk = Desk::new();
    desk.write("sum/problem.yaml", "problem_format_version: 2025-09\nlimits:\n  time_limit: 8");
    for (case, rounds) in [("sample/1", "1"), ("secret/1", "30000")] {
        desk.write(&format!("sum/data/{case}.in"), rounds);
        desk.write(&format!("sum/data/{case}.ans"), "0");
    }
    desk.write(
        "sum/submissions/accepted/a.sh",
        "read n; while [ $n != 0 ]; do n=$((n - 1)); done; echo 0",
    );
    let table = desk.run(&format!("grade sum --run-dir {}", crate::RUN)).exits(0).stdout;
    let results = desk.results();
    let slowest = &standings(&results)[0]["slowest"];
    let [cpu_ms, share] = ["cpu_ms", "share_of_limit"].map(|key| slowest[key].as_f64().unwrap());
    let most = list(&results["matches"])
        .iter()
        .filter_map(|one| one["cpu_ms"].as_f64())
        .fold(0.0, f64::max);
    assert!(
        cpu_ms > 1.0 && (cpu_ms - most).abs() < 1.0 && (share - cpu_ms / 8000.0).abs() < 1e-9,
        "{results:#}"
    );
    let percent = format!(" {:.0}%", 100.0 * share);
    for text in [table, desk.report("--format markdown")] {
        assert!(text.contains("of limit") && text.contains(&percent), "{text}");
    }
    let page = json!({ "cpuMs": cpu_ms, "shareOfLimit": share });
    assert!(desk.report("--format html").contains(&format!("\"slowest\":{page}")));
}
