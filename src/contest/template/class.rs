//! An assignment, which takes the export and the roster that are in its folder.

use std::path::Path;

use super::{Template, has_extension, names_in, quoted};

pub(super) fn of(folder: &Path) -> Template {
    let mut template = Template::default();
    let first = |extension: &str| {
        names_in(folder, |path| has_extension(path, extension)).into_iter().next()
    };
    let (export, mut roster) = (first("zip"), first("csv"));
    if export.is_none() && roster.is_none() {
        template.add("submissions/right.sh", "read a b\necho $((a + b))\n");
        template.add("submissions/wrong.sh", "read a b\necho $((a + 2))\n");
        template.add("roster.csv", "name\nright\nwrong\nabsent\n");
        roster = Some("roster.csv".to_owned());
    } else if export.is_none() {
        template.notices.push("add the zip of everyone's work, as submissions.zip".to_owned());
    }
    let is_example = !template.files.is_empty();
    let export =
        export.unwrap_or(if is_example { "submissions" } else { "submissions.zip" }.to_owned());
    for (kind, case, answer) in [("samples", "1 2\n", "3\n"), ("hidden", "20 22\n", "42\n")] {
        if !folder.join(kind).exists() {
            template.add(&format!("{kind}/1.in"), case);
            template.add(&format!("{kind}/1.ans"), answer);
        }
    }
    if !is_example && !template.files.is_empty() {
        template.notices.push(
            "put your own cases and answers in place of those in samples/ and hidden/".to_owned(),
        );
    }
    template.contest = format!(
        r#"# `referee grade` marks the work. Then `referee report --format gradebook --output marks.csv` gives
# the marks, and `referee report --per-entry feedback.zip` each student's feedback.

{roster}  # Moodle's worksheet, Canvas's gradebook, or a CSV of names

[[task]]
name = "assignment"
game = "external"
submissions = {export}  # an export, or a folder of everyone's work
sample-files = ["samples"]  # 1.in is a case, and 1.ans its answer
case-files = ["hidden"]
time = "2s"
# late-penalty = "10%"  # for each day that was begun
# include = ["driver.py"]  # laid over each student's files
"#,
        roster = roster.map_or(r#"# roster = "grades.csv""#.to_owned(), |file| format!(
            "roster = {}",
            quoted(&file)
        )),
        export = quoted(&export),
    );
    template
}
