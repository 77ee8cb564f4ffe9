use std::sync::Arc;

use super::{Game, InputError, centrosymmetric, external, maze, takuzu};
use crate::text::{did_you_mean, quote};

/// The games that a command line knows.
#[derive(Clone, Default)]
pub struct Games(Vec<Arc<dyn Game>>);

impl Games {
    /// No games.
    pub fn new() -> Self {
        Self::default()
    }

    /// The games that ship with referee.
    pub fn builtin() -> Self {
        Self::new()
            .with(maze::Maze)
            .with(takuzu::Takuzu)
            .with(centrosymmetric::Centrosymmetric)
            .with(maze::MazeEngine)
            .with(maze::LightCycles)
            .with(external::External)
    }

    /// Adds a game, in place of any that has its name.
    #[must_use]
    pub fn with(mut self, game: impl Game + 'static) -> Self {
        self.0.retain(|known| known.name() != game.name());
        self.0.push(Arc::new(game));
        self
    }

    /// The game with this name.
    pub fn get(&self, name: &str) -> Result<Arc<dyn Game>, InputError> {
        let names = || self.iter().map(|game| game.name());
        let found = self.iter().find(|game| game.name() == name);
        found.cloned().ok_or_else(|| {
            let hint = did_you_mean(name, names()).unwrap_or_else(|| {
                format!("; the games are {}", names().collect::<Vec<_>>().join(", "))
            });
            InputError::new(format!("there is no game {}{hint}", quote(name)))
        })
    }

    /// Every game, in the order of adding.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<dyn Game>> {
        self.0.iter()
    }
}
