//! The games `maze`, `maze-engine` and `light-cycles`, through the library and without a process.

mod engine;
mod files;
mod generate;
mod light_cycles;
mod logs;
mod samples;
mod sight;
mod suite;
mod wire;

use std::sync::Arc;

use referee::game::{Case, Detail, Game, Games, InputError, Outcome, Rng, Rules, Solution};

const EXAMPLE: &str = "+-+-+\n  |#|\n| @ |\n+---+\n";
const EXAMPLE_MOVES: [&str; 7] = ["east", "north", "south", "west", "west", "north", "west"];
const EXAMPLE_VIEWS: [&str; 7] = [
    " |#\n @ \n---\n",
    "|#|\n @|\n--+\n",
    "+-+\n|@|\n  |\n",
    "|#|\n @|\n--+\n",
    " |#\n @ \n---\n",
    "  |\n|@ \n+--\n",
    "+-+\n @|\n|  \n",
];

type Settings<'a> = &'a [(&'a str, &'a str)];

/// A game with its rules.
struct Setup {
    game: Arc<dyn Game>,
    rules: Rules,
}

fn setup(name: &str, settings: Settings) -> Setup {
    let game = Games::builtin().get(name).unwrap();
    Setup { rules: Rules::new(&*game, settings.iter().copied()).unwrap(), game }
}

fn maze(settings: Settings) -> Setup {
    setup("maze", settings)
}

impl Setup {
    fn read(&self, text: &str, seed: impl ToString) -> Result<Case, InputError> {
        self.game.read(text, &self.rules, &mut Rng::new(&seed.to_string()))
    }

    fn generate(&self, seed: impl ToString) -> Case {
        self.game.generate(&self.rules, &mut Rng::new(&seed.to_string())).unwrap()
    }

    fn suite(&self, cases: u64) -> Vec<Case> {
        self.suite_of("", cases)
    }

    fn suite_of(&self, seed: &str, cases: u64) -> Vec<Case> {
        let case = |index: u64| {
            let mut rng = Rng::new(&format!("{seed}{index}")).in_suite(seed);
            self.game.suite_case(index, &self.rules, &mut rng).unwrap()
        };
        (0..cases).map(case).collect()
    }

    /// All that the game sends to a player who writes these lines, and how it ends.
    fn play(&self, case: &str, lines: &[&str]) -> (String, Option<Outcome>) {
        let mut state = self.game.start(case, &self.rules).unwrap();
        let mut sent = state.open().input;
        let outcome = lines.iter().find_map(|line| state.receive(line.as_bytes(), &mut sent));
        (String::from_utf8(sent).unwrap(), outcome)
    }

    fn solution(&self, case: &str) -> String {
        match self.game.solve(case, &self.rules).unwrap() {
            Solution::Answer(commands) => String::from_utf8(commands).unwrap(),
            other => panic!("{other:?} for\n{case}"),
        }
    }

    fn assert_winnable(&self, case: &str) {
        let (_, outcome) = self.play(case, &self.solution(case).lines().collect::<Vec<_>>());
        assert_eq!(outcome.unwrap().score, 1.0, "{case}");
    }
}

fn detail(outcome: &Outcome, name: &str) -> String {
    outcome.details.get(name).map(Detail::to_string).unwrap_or_default()
}

/// The row and column, from 0, of each of some character.
fn find(text: &str, wanted: char) -> Vec<(usize, usize)> {
    let in_row = |(row, line): (usize, &str)| -> Vec<_> {
        line.match_indices(wanted).map(|(column, _)| (row, column)).collect()
    };
    text.lines().enumerate().flat_map(in_row).collect()
}

/// A rectangle of characters drawn at random from `alphabet`.
fn scatter(alphabet: &str, most: usize, rng: &mut Rng) -> String {
    let alphabet: Vec<_> = alphabet.chars().collect();
    let (width, height) = (1 + rng.below(most), 1 + rng.below(most));
    let mut row = || (0..width).map(|_| *rng.pick(&alphabet).unwrap()).collect::<String>() + "\n";
    (0..height).map(|_| row()).collect()
}
