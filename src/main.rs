//! The `referee` command, with the built-in games.

fn main() -> std::process::ExitCode {
    referee::main(referee::game::Games::builtin())
}
