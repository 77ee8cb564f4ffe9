pub(crate) struct Maze;
impl super::Game for Maze {
    fn name(&self) -> &'static str {
        "maze"
    }
    fn about(&self) -> &'static str {
        ""
    }
    fn style(&self) -> super::Style {
        super::Style::Dialogue
    }
    fn generate(
        &self,
        _: &super::Rules,
        _: &mut super::Rng,
    ) -> Result<super::Case, super::InputError> {
        Err(super::InputError::new("not written yet"))
    }
    fn start(&self, _: &str, _: &super::Rules) -> Result<Box<dyn super::State>, super::InputError> {
        Err(super::InputError::new("not written yet"))
    }
}
pub(crate) struct MazeEngine;
impl super::Game for MazeEngine {
    fn name(&self) -> &'static str {
        "maze-engine"
    }
    fn about(&self) -> &'static str {
        ""
    }
    fn style(&self) -> super::Style {
        super::Style::Dialogue
    }
    fn generate(
        &self,
        _: &super::Rules,
        _: &mut super::Rng,
    ) -> Result<super::Case, super::InputError> {
        Err(super::InputError::new("not written yet"))
    }
    fn start(&self, _: &str, _: &super::Rules) -> Result<Box<dyn super::State>, super::InputError> {
        Err(super::InputError::new("not written yet"))
    }
}
