//! Plays a transcript's moves through its game, so that the viewers can draw them.

use super::Header;
use crate::game::{
    Arbiter, Frame, Game, Games, InputError, Map, Opening, Rules, SeatedState, Table, Verdict,
    has_own_rules,
};

pub(crate) struct Replayer {
    /// `None` for an external game, and for one that this binary lacks.
    arbiter: Option<Arbiter>,
}

/// Starts the match that a header describes, of a game that has its own rules.
pub(super) fn start(header: &Header, game: &dyn Game) -> Result<Arbiter, InputError> {
    let rules = Rules::recorded(game, header.rules.iter())?;
    let case = str::from_utf8(&header.case).map_err(|_| InputError::new("the case is not text"))?;
    Arbiter::start(game, case, &rules, header.seats.len())
}

impl Replayer {
    pub(crate) fn new(header: &Header, games: &Games) -> Result<Self, InputError> {
        let game = games.get(&header.game).ok().filter(|game| has_own_rules(&**game));
        let arbiter = game.map(|game| start(header, &*game)).transpose().map_err(|error| {
            InputError::at_line(1, format!("the header is not a playable match: {error}"))
        })?;
        Ok(Self { arbiter })
    }

    /// What the game gave the player besides its stdin, in words.
    pub(crate) fn extras(&self) -> Vec<String> {
        let Some(arbiter) = &self.arbiter else { return Vec::new() };
        let Opening { arguments, files, answer_file, .. } = &arbiter.openings[0];
        let arguments = (!arguments.is_empty()).then(|| {
            format!("the program's last arguments were: {}", shell_words::join(arguments))
        });
        let files = files.iter().map(|(name, contents)| {
            format!(
                "its working folder had the file {name}, which held:\n{}",
                contents.trim_end_matches('\n')
            )
        });
        let answer = answer_file.iter().map(|name| format!("it was to answer in the file {name}"));
        arguments.into_iter().chain(files).chain(answer).collect()
    }

    pub(super) fn receive(&mut self, seat: usize, bytes: &[u8]) {
        if let Some(arbiter) = self.arbiter.as_mut().filter(|arbiter| arbiter.turn() == Some(seat))
        {
            arbiter.receive(bytes);
            arbiter.outboxes.iter_mut().for_each(Vec::clear);
        }
    }

    pub(super) fn fail(&mut self, seat: usize, verdict: Verdict) {
        self.arbiter.iter_mut().for_each(|arbiter| arbiter.fail(seat, verdict));
    }

    /// Whether this binary has the game's rules, which it lacks for an outside judge.
    pub(super) fn knows_rules(&self) -> bool {
        self.arbiter.is_some()
    }

    /// The same match from its beginning, if the game has learnt since where its player was.
    pub(super) fn with_hindsight(&self) -> Option<Self> {
        let arbiter = self.arbiter.as_ref()?;
        let state = arbiter.state().with_hindsight()?;
        Some(Self { arbiter: Some(Arbiter::new(state, arbiter.style(), arbiter.openings.len())) })
    }

    fn state(&self) -> Option<&dyn SeatedState> {
        Some(self.arbiter.as_ref()?.state())
    }

    pub(super) fn map(&self) -> Option<Map> {
        self.state()?.map()
    }

    pub(super) fn frame(&self, seat: usize) -> Option<Frame> {
        self.state()?.frame(seat)
    }

    pub(super) fn tables(&self) -> Vec<Table> {
        self.state().map(SeatedState::tables).unwrap_or_default()
    }
}
