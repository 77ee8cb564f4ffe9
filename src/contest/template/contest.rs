//! A small contest of the built-in games.

use std::collections::BTreeSet;
use std::path::Path;

use super::Template;
use crate::contest::CONTEST_FILE;
use crate::contest::patterns::is_installed;
use crate::game::{Games, InputError, Rules, seat_count};
use crate::program::Languages;

const CONTEST: &str = include_str!("contest.toml");

/// It has a task for each game that has a starter entry.
pub(super) fn of(games: &Games) -> Result<Template, InputError> {
    let (mut contest, mut missing) = (CONTEST.to_owned(), BTreeSet::new());
    let mut template = Template::default();
    for game in games.iter() {
        let (name, Some((extension, source))) = (game.name(), game.starter()) else { continue };
        let builtins = game.builtins();
        let builtin =
            builtins.iter().find(|builtin| builtin.name == "reference").or(builtins.first());
        let builtin = Vec::from_iter(builtin.map(|builtin| format!("builtin:{}", builtin.name)));
        let all = [&[format!("entries/{{entry}}/{name}.*")], &builtin[..]].concat();
        let task = |entries: &str| {
            let about = game.about();
            format!(
                "[[task]]  # {about}\nname = {name:?}\ngame = {name:?}\nentries = {entries}\ncases = 20\n"
            )
        };
        // The contest must work as it is written, with nothing but this binary.
        let tool = missing_tool(extension).filter(|_| !builtin.is_empty());
        let entries = if tool.is_some() { &builtin } else { &all };
        contest += &match &tool {
            _ if entries.len() < seat_count(&**game, &Rules::new(&**game, [])?) => {
                let lines = task(&format!("{all:?}")).trim_end().replace('\n', "\n# ");
                format!("\n# Once there are enough entries to fill a match:\n# {lines}\n")
            }
            Some(tool) => format!(
                "\n{}",
                task(&format!(
                    "{builtin:?}\n# With {tool} installed, or entries in another language:\n# entries = {all:?}"
                ))
            ),
            None => format!("\n{}", task(&format!("{all:?}"))),
        };
        missing.extend(tool);
        template.add(&format!("entries/starter/{name}.{extension}"), source);
    }
    if contest == CONTEST {
        return Err(InputError::new("none of the games has a starter entry"));
    }
    template.contest = contest;
    template.notices.extend(missing.into_iter().map(|tool| {
        format!("{tool} is not installed, so only built-in programs play; {CONTEST_FILE} says how to add the starters")
    }));
    Ok(template)
}

/// The compiler or interpreter that a source needs, if it is not installed.
fn missing_tool(extension: &str) -> Option<String> {
    let language = Languages::default().of_file(&Path::new("starter").with_extension(extension))?;
    let tool = language.build.as_ref().or(language.run.as_ref())?.split(' ').next()?;
    (!is_installed(tool)).then(|| tool.to_owned())
}
