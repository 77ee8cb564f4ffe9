use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::Path;

use clap::{ArgMatches, Command, value_parser};

use super::flags::{self, Arguments};
use super::output::{notice, say};
use super::{CommandResult, Context, Status, Subcommand, status};
use crate::run::RunOptions;
use crate::serve::Serve;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const PORT: u16 = 8470;

pub(super) const SUBCOMMAND: Subcommand = Subcommand {
    name: "serve",
    define,
    run,
    examples: &[
        "serve --grade",
        "serve runs/spring",
        "serve spring.toml --grade --public --listen 0.0.0.0",
    ],
};

fn define(command: Command, _: &Context) -> Command {
    let source = "A contest file, a problem package or a run's folder [default: referee.toml]";
    command
        .about("Show a run in the browser while it is played")
        .arg(flags::operand("CONTEST", source).value_name("CONTEST|RUN"))
        .next_help_heading("The server")
        .args([
            flags::option("port", "N", "The port; 0 picks a free one [default: 8470]")
                .value_parser(value_parser!(u16)),
            flags::option("listen", "ADDRESS", "An IP address in place of 127.0.0.1")
                .value_parser(parse_address),
            flags::switch("public", "Show only what a public report shows"),
            flags::switch("anonymous", "Like --public, with aliases in place of names"),
        ])
        .next_help_heading("The run")
        .args([
            flags::switch("grade", "Grade the contest, and again whenever it changes on disk"),
            flags::path("run-dir", "DIR", "The contest's run folder [default: in runs/]"),
            flags::seed().requires("grade"),
            flags::jobs().requires("grade"),
        ])
        .next_help_heading(None)
}

/// An address, and the port if one was written after it.
fn parse_address(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    let with_port = text.parse().map(|address: SocketAddr| (address.ip(), Some(address.port())));
    with_port
        .or_else(|_| text.trim_matches(['[', ']']).parse().map(|ip| (ip, None)))
        .or(Err("write an IP address, such as 0.0.0.0 for all of this machine's"))
}

fn run(arguments: &ArgMatches, context: &Context) -> CommandResult {
    let (ip, port) = arguments.get_one("listen").copied().unwrap_or((LOOPBACK, None));
    let port = arguments.get_one("port").copied().or(port).unwrap_or(PORT);
    let serve = Serve {
        source: arguments.path("CONTEST").map(Path::to_owned),
        address: SocketAddr::new(ip, port),
        is_public: arguments.get_flag("public") || arguments.get_flag("anonymous"),
        is_anonymous: arguments.get_flag("anonymous"),
        grades: arguments.get_flag("grade"),
        options: RunOptions {
            folder: arguments.path("run-dir").map(Path::to_owned),
            seed: arguments.seed(),
            jobs: arguments.jobs(),
            ..RunOptions::default()
        },
    };
    let server = serve.bind()?;
    let stop = status::interruptible()?;
    say(server.url()?)?;
    server.run(&context.games, &stop, &notice)?;
    Ok(Status::Done)
}
