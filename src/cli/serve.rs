use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use clap::{Args, Command};

use super::flags::{JobsFlag, SeedFlag};
use super::output::{notice, say};
use super::{CommandResult, Context, Status, Verb, status};
use crate::run::RunOptions;
use crate::serve::ServeOptions;

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
pub(super) const PORT: u16 = 8470;

#[derive(Args)]
pub(super) struct Serve {
    /// A contest file, a problem package or a run's folder [default: referee.toml]
    #[arg(value_name = "CONTEST|RUN")]
    source: Option<PathBuf>,
    /// The port; 0 picks a free one [default: 8470]
    #[arg(long, value_name = "N", help_heading = "The server")]
    port: Option<u16>,
    /// An IP address in place of 127.0.0.1
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address, help_heading = "The server")]
    listen: Option<(IpAddr, Option<u16>)>,
    /// Show only what a public report shows
    #[arg(long, help_heading = "The server")]
    public: bool,
    /// Like --public, with aliases in place of names
    #[arg(long, help_heading = "The server")]
    anonymous: bool,
    /// An event's public address, if a proxy with TLS stands in front
    #[arg(long, value_name = "ADDRESS", help_heading = "The server")]
    url: Option<String>,
    /// Let an event take passwords from other machines without TLS
    #[arg(long, help_heading = "The server")]
    plain_http: bool,
    /// Grade the contest, and again whenever it changes on disk
    #[arg(long, help_heading = "The run")]
    grade: bool,
    /// The contest's run folder [default: in runs/]
    #[arg(long, value_name = "DIR", help_heading = "The run")]
    run_dir: Option<PathBuf>,
    #[command(flatten, next_help_heading = "The run")]
    seed: SeedFlag,
    #[command(flatten)]
    jobs: JobsFlag,
}

impl Verb for Serve {
    const NAME: &str = "serve";
    const ABOUT: &str = "Show a run in the browser while it is played, or host an event";
    const EXAMPLES: &[&str] = &[
        "serve --grade",
        "serve runs/spring",
        "serve spring.toml --grade --public --listen 0.0.0.0",
    ];

    fn add_flags(command: Command, _: &Context) -> Command {
        command
            .mut_arg("seed", |flag| flag.requires("grade"))
            .mut_arg("jobs", |flag| flag.requires("grade"))
    }

    fn run(self, context: &Context) -> CommandResult {
        let (ip, port) = self.listen.unwrap_or((LOOPBACK, None));
        let options = ServeOptions {
            source: self.source,
            address: SocketAddr::new(ip, self.port.or(port).unwrap_or(PORT)),
            is_public: self.public,
            is_anonymous: self.anonymous,
            grades: self.grade,
            url: self.url,
            allows_plain_http: self.plain_http,
            run: RunOptions {
                folder: self.run_dir,
                seed: self.seed.given(),
                jobs: self.jobs.count(),
                ..RunOptions::default()
            },
        };
        let server = options.bind(&context.games)?;
        let stop = status::interruptible()?;
        let addresses = server.addresses()?;
        say(&addresses[0])?;
        if let Some(public) = addresses.get(1) {
            notice(format!(
                "that is the host's page, so keep it to yourself; the public page is {public}"
            ));
        }
        server.run(&context.games, &stop, &notice)?;
        Ok(Status::Done)
    }
}

/// An address, and the port if one was written after it.
fn parse_address(text: &str) -> Result<(IpAddr, Option<u16>), &'static str> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    let with_port = text.parse().map(|address: SocketAddr| (address.ip(), Some(address.port())));
    with_port
        .or_else(|_| text.trim_matches(['[', ']']).parse().map(|ip| (ip, None)))
        .or(Err("write an IP address, such as 0.0.0.0 for all of this machine's"))
}
