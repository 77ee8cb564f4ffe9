//! A game with its rules, and the short ways to use it that the tests want.

use std::sync::Arc;

use referee::game::{
    Case, Detail, Game, Games, Opening, Outcome, Rng, Rules, Solution, State, Verdict,
};

pub struct Puzzle {
    pub game: Arc<dyn Game>,
    pub rules: Rules,
}

pub fn takuzu(rules: &[(&str, &str)]) -> Puzzle {
    Puzzle::new("takuzu", rules)
}

pub fn centrosymmetric(rules: &[(&str, &str)]) -> Puzzle {
    Puzzle::new("centrosymmetric", rules)
}

impl Puzzle {
    pub fn new(name: &str, rules: &[(&str, &str)]) -> Self {
        let game = Games::builtin().get(name).unwrap();
        Self { rules: Rules::new(&*game, rules.iter().copied()).unwrap(), game }
    }

    pub fn read(&self, text: &str) -> Result<Case, String> {
        self.game.read(text, &self.rules, &mut Rng::new("")).map_err(|error| error.to_string())
    }

    pub fn generate(&self, seed: &str) -> String {
        self.game.generate(&self.rules, &mut Rng::new(seed)).unwrap().text
    }

    pub fn suite(&self, seed: &str, cases: u64) -> Vec<Case> {
        let rng = |index| Rng::new(&format!("{seed} {index}")).in_suite(seed);
        (0..cases)
            .map(|index| self.game.suite_case(index, &self.rules, &mut rng(index)).unwrap())
            .collect()
    }

    /// The answer, or why there is none.
    pub fn try_solve(&self, case: &str) -> Result<Vec<u8>, String> {
        match self.game.solve(case, &self.rules).unwrap() {
            Solution::Answer(answer) => Ok(answer),
            Solution::Impossible(cause) => Err(cause),
            other => panic!("{other:?}"),
        }
    }

    pub fn solve(&self, case: &str) -> String {
        String::from_utf8(self.try_solve(case).unwrap()).unwrap()
    }

    pub fn open(&self, case: &str) -> Opening {
        self.game.start(case, &self.rules).unwrap().open()
    }

    pub fn play(&self, case: &str, answer: impl AsRef<[u8]>) -> (Outcome, Box<dyn State>) {
        let mut state = self.game.start(case, &self.rules).unwrap();
        state.open();
        (state.receive(answer.as_ref(), &mut Vec::new()).unwrap(), state)
    }

    pub fn check(&self, case: &str, answer: impl AsRef<[u8]>) -> Outcome {
        self.play(case, answer).0
    }

    pub fn accepts(&self, case: &str, answer: impl AsRef<[u8]>) -> bool {
        self.check(case, answer).verdict == Verdict::Accepted
    }

    /// The bonus of an answer that must be right.
    #[track_caller]
    pub fn bonus(&self, case: &str, answer: impl AsRef<[u8]>) -> u64 {
        let outcome = self.check(case, answer);
        assert_eq!(outcome.verdict, Verdict::Accepted, "{}", outcome.message);
        let Detail::Count(bonus) = outcome.details["bonus"] else { panic!("{outcome:?}") };
        bonus
    }

    #[track_caller]
    pub fn assert_verdict(
        &self,
        case: &str,
        answer: impl AsRef<[u8]>,
        verdict: Verdict,
        ending: &str,
    ) {
        let outcome = self.check(case, answer);
        assert_eq!(outcome.verdict, verdict, "{}", outcome.message);
        assert!(outcome.message.ends_with(ending), "{}", outcome.message);
    }

    #[track_caller]
    pub fn assert_refused(&self, text: &str, start: &str) {
        let message = self.read(text).unwrap_err();
        assert!(message.starts_with(start), "{message}");
    }
}
