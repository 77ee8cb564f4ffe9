//! The `main` of a built-in program.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::{env, process};

use crate::game::{Games, Rng, Wire};
use crate::process::BUILTIN_ROLE;
use crate::program::{ANSWER_FILE_VARIABLE, SEED_VARIABLE};

/// Becomes a built-in program, never to return, if this process was started as one.
pub(crate) fn enter_builtin_role(games: &Games) {
    if env::args_os().nth(1).is_none_or(|role| role != BUILTIN_ROLE) {
        return;
    }
    let words: Vec<String> =
        env::args_os().skip(2).map(|word| word.to_string_lossy().into()).collect();
    match run(games, &words) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = writeln!(io::stderr(), "{error}");
            process::exit(1)
        }
        _ => process::exit(0),
    }
}

fn run(games: &Games, words: &[String]) -> io::Result<()> {
    let [game, name, arguments @ ..] = words else {
        return Err(io::ErrorKind::InvalidInput.into());
    };
    let builtins = games.get(game).map_err(io::Error::other)?.builtins();
    let builtin =
        builtins.iter().find(|builtin| builtin.name == name).ok_or(io::ErrorKind::NotFound)?;
    let mut output: BufWriter<Box<dyn Write>> =
        BufWriter::new(match env::var_os(ANSWER_FILE_VARIABLE) {
            Some(name) => Box::new(File::create(name)?),
            None => Box::new(io::stdout().lock()),
        });
    let rng = Rng::new(&env::var(SEED_VARIABLE).unwrap_or_default());
    (builtin.run)(Wire { arguments, input: &mut io::stdin().lock(), output: &mut output, rng })?;
    output.flush()
}
