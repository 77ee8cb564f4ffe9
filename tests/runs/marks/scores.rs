//! How a score becomes a mark, with a plain roster.

use super::{FULL, class, column, gradebook};
use crate::RUN;
use crate::support::Desk;
use crate::support::archives::zip;

const WORK: [(&str, &str); 3] =
    [("ada.sh", "echo 40"), ("bob.sh", "echo 20"), ("cyd.sh", "echo 100")];

/// A class whose judge gives the number that the work writes.
fn scored(keys: &str) -> Desk {
    let task = format!("rules = {{ judge = 'judge.sh', convention = 'score' }}\n{keys}\n#more");
    let desk = class(["", &task], "name\nada\nbob\ncyd\n", &WORK[..2]);
    desk.write("judge.sh", "echo Score = $(cat $2)");
    desk
}

#[test]
fn a_score_above_1_needs_max_score_and_a_newcomer_then_changes_no_mark() {
    for (keys, most, marks) in
        [("", 50, ["80", "40", "100"]), ("objective = 'min'", 25, ["62.5", "100", "25"])]
    {
        let desk = scored(keys);
        gradebook(&desk, "").exits(2).says("max-score");
        desk.run(&format!("report {RUN} --per-entry out"))
            .exits(0)
            .says("the feedback has no marks");
        desk.edit("referee.toml", "#more", &format!("max-score = {most}"));
        assert_eq!(column(&gradebook(&desk, ""), "hw1"), [marks[0], marks[1], ""]);
        desk.write("export.zip", zip(WORK));
        assert_eq!(column(&gradebook(&desk, ""), "hw1"), marks);
    }
}

#[test]
fn only_a_relative_scoring_that_the_teacher_asked_for_curves() {
    let desk = scored("scoring = 'relative'");
    assert_eq!(column(&gradebook(&desk, ""), "hw1"), ["100", "50", ""]);
    desk.write("export.zip", zip(WORK));
    assert_eq!(column(&gradebook(&desk, ""), "hw1"), ["40", "20", "100"]);
}

#[test]
fn golf_is_marked_against_a_size_and_not_against_the_best() {
    let desk = class(
        ["", "scoring = 'golf'"],
        "name\nada\nbob\ncyd\n",
        &[("ada.sh", FULL), ("bob.sh", "cat   #8"), ("cyd.sh", "x")],
    );
    gradebook(&desk, "").exits(2).says("its lowest score wins");
    desk.edit("referee.toml", "'golf'", "'golf'\nmax-score = 4");
    assert_eq!(column(&gradebook(&desk, ""), "hw1"), ["100", "50", "0"]);
}

#[test]
fn a_zipped_folder_of_everyones_sources_is_not_one_entrant() {
    let export = [("hw1/ada.sh", FULL), ("hw1/bob.sh", "echo no")];
    let desk = class(["", ""], "name\nada\nbob\ncyd\n", &export);
    assert_eq!(column(&gradebook(&desk, ""), "hw1"), ["100", "0", ""]);
    let overall = desk.run(&format!("report {RUN} --format overall-csv"));
    assert_eq!(column(&overall, "points"), ["1000", "0", "0"]);
}

#[test]
fn a_task_that_is_called_as_a_column_of_facts_does_not_write_into_it() {
    let desk = class(["", ""], "name,email\nada,a@example.org\n", &[("ada.sh", FULL)]);
    desk.edit("referee.toml", "'hw1'", "'Email'");
    assert_eq!(gradebook(&desk, "--overwrite").stdout, "name,email,Email\nada,a@example.org,100\n");
}
