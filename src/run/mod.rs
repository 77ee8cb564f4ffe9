mod cases;
pub(crate) mod dispatch;
mod hunt;
mod mix;
pub(crate) use hunt::Hunt;
pub(crate) use mix::Mix;
pub(crate) mod doctor;
pub(crate) fn read_languages(
    _: &std::path::Path,
    _: bool,
) -> Result<crate::program::Languages, crate::game::InputError> {
    Ok(Default::default())
}
