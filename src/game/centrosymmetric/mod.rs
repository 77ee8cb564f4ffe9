pub(crate) struct Centrosymmetric;
impl super::Game for Centrosymmetric {
    fn name(&self) -> &'static str {
        "centrosymmetric"
    }
    fn about(&self) -> &'static str {
        ""
    }
    fn style(&self) -> super::Style {
        super::Style::Puzzle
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
