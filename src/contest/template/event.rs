//! An event that is open at once, with a problem and, if the game is there, a contest of bots.

use super::Template;
use crate::game::Games;

const BOT_GAME: &str = "light-cycles";

const CONTEST: &str = r#"# `referee event invite NAME...` prints each entrant's link, and `referee serve --grade` runs the event.

name = "Spring Cup"

[event]
# start = 2027-03-01T10:00:00+01:00  # without start and end, the event is always open
# end = 2027-03-01T13:00:00+01:00
# freeze = "1h"  # the table stands still for this long before the end
ranking = "points"  # or "icpc", where every task is solved or not

[[task]]
name = "sum"
game = "external"  # or, in place of this line and the next three: package = "problems/sum"
statement = "sum/statement.md"
sample-files = ["sum/samples"]  # 1.in is a case, and 1.ans its answer
case-files = ["sum/hidden"]
time = "2s"
"#;

const BOT_TASK: &str = r#"
[[task]]  # delete this task for a contest under icpc
name = "light-cycles"
game = "light-cycles"
statement = "light-cycles.md"
cases = 5
public-cases = true  # entrants may watch their matches on every map
"#;

const SUM: &str = "# Sum

Read two whole numbers from one line, and print their sum. Each is from 0 to 1,000,000.
";

const LIGHT_CYCLES: &str = "# Light cycles

Two cycles move at once, and each leaves a wall behind it. The last one that has not crashed wins.

The starter is a working bot that shows how to read the map and how to answer. Your last submission
that builds plays against the others, and gets a rating.
";

pub(super) fn of(games: &Games) -> Template {
    let mut template = Template { contest: CONTEST.to_owned(), ..Template::default() };
    template.add("sum/statement.md", SUM);
    for (name, case, answer) in [
        ("samples/1", "1 2\n", "3\n"),
        ("hidden/1", "20 22\n", "42\n"),
        ("hidden/2", "0 1000000\n", "1000000\n"),
    ] {
        template.add(&format!("sum/{name}.in"), case);
        template.add(&format!("sum/{name}.ans"), answer);
    }
    if let Ok(game) = games.get(BOT_GAME) {
        let builtins = game.builtins();
        let rivals = builtins.iter().map(|rival| format!("builtin:{}", rival.name));
        template.contest += BOT_TASK;
        template.contest +=
            &format!("entries = {:?}  # the host's own bots\n", Vec::from_iter(rivals));
        template.add("light-cycles.md", LIGHT_CYCLES);
    }
    template
}
