//! Shows a run in the browser while it is played.
//!
//! The `scoreboard` thread follows the run's journal and answers questions about it. The `grader`
//! thread watches the contest and plays what it lacks. `routes` only ask the scoreboard, so no
//! request can start a match or name a file. The `gate` comes before every route.
//!
//! An `event` has routes and a gate of its own, and shares the grader and the connections.

mod connections;
mod event;
mod gate;
mod grader;
mod routes;
mod scoreboard;
mod status;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::connections::Crowding;
use self::event::Event;
pub(crate) use self::event::PublicAddress;
use self::gate::Gate;
use self::grader::Grader;
use self::scoreboard::Scoreboard;
use self::status::Status;
use crate::Error;
use crate::contest::CONTEST_FILE;
use crate::game::{Games, InputError};
use crate::process::{Interrupt, THREAD_STACK, runtime};
use crate::report::Audience;
use crate::run::{Grade, Run, RunOptions};

pub(crate) struct ServeOptions {
    /// A run's folder, or what `grade` takes.
    pub source: Option<PathBuf>,
    pub address: SocketAddr,
    pub is_public: bool,
    /// Whether entrants go by aliases. Such a server is public too.
    pub is_anonymous: bool,
    pub grades: bool,
    /// For an event, its public address, and whether passwords may cross a network without TLS.
    pub url: Option<String>,
    pub allows_plain_http: bool,
    /// How the contest is graded, and where its run is.
    pub run: RunOptions,
}

/// A server that has its port, and has yet to answer.
pub(crate) struct Server {
    serve: ServeOptions,
    listener: TcpListener,
    gate: Gate,
    folder: PathBuf,
    contest: Option<Grade>,
    event: Option<Arc<Event>>,
}

impl ServeOptions {
    fn audience(&self) -> Audience {
        if self.is_public || self.is_anonymous { Audience::Public } else { Audience::Host }
    }

    pub(crate) fn bind(mut self, games: &Games) -> Result<Server, Error> {
        let (folder, contest) = match self.source.as_deref().filter(|path| Run::is_at(path)) {
            Some(folder) => (self.check_run(folder)?, None),
            None => {
                let grade = Grade { contest: self.source.clone(), ..Grade::default() };
                if !grade.location().exists() {
                    let path = self.source.as_deref().unwrap_or(Path::new(CONTEST_FILE));
                    let cause = "there is no contest or run here; name one of them";
                    return Err(InputError::new(cause).in_file(path.display()).into());
                }
                (grade.folder(&self.run)?, Some(grade))
            }
        };
        let is_event = contest.as_ref().is_some_and(|grade| grade.location().names_event());
        self.check_flags(is_event)?;
        let listener = TcpListener::bind(self.address).map_err(|error| {
            let cure = match error.kind() {
                std::io::ErrorKind::AddrNotAvailable => "give --listen an address of this machine",
                _ => "choose another --port, or 0 for any free one",
            };
            InputError::new(format!("cannot listen on {}: {error}; {cure}", self.address))
        })?;
        let gate = Gate::new(self.address.ip().is_loopback(), self.audience() == Audience::Public);
        let mut event = None;
        if let Some(grade) = contest.clone().filter(|_| is_event) {
            let address = PublicAddress::new(
                listener.local_addr()?,
                self.url.as_deref(),
                self.allows_plain_http,
            )?;
            let read = grade.read(games, &folder, &self.run)?;
            event = Some(Event::open((grade, read), folder.clone(), games, address)?);
        }
        self.run.intake = event.as_ref().map(|event| event.intake.clone());
        Ok(Server { serve: self, listener, gate, folder, contest, event })
    }

    fn check_flags(&self, is_event: bool) -> Result<(), InputError> {
        let ip = self.address.ip();
        Err(InputError::new(match is_event {
            true if !self.grades => "an event judges what it takes in, so add --grade".to_owned(),
            true if self.is_anonymous => {
                "an event's pages name its entrants; invite them under other names".to_owned()
            }
            false if self.url.is_some() || self.allows_plain_http => {
                "--url and --plain-http are for a contest with an [event] table".to_owned()
            }
            false if !ip.is_loopback() && self.audience() == Audience::Host => {
                format!("--listen {ip} would show hidden cases to other machines; add --public")
            }
            _ => return Ok(()),
        }))
    }

    fn check_run(&self, folder: &Path) -> Result<PathBuf, InputError> {
        if self.grades || self.run.folder.is_some() {
            let cause = "this is a run's folder, but --grade and --run-dir go with a contest";
            return Err(InputError::new(cause).in_file(folder.display()));
        }
        Run::read_plan(folder).map(|_| folder.to_owned())
    }
}

impl Server {
    /// The address of its page, which holds a secret unless the server is public. For an event that is the
    /// host's page, and the public address follows.
    pub(crate) fn addresses(&self) -> std::io::Result<Vec<String>> {
        Ok(match &self.event {
            Some(event) => event.addresses().into(),
            None => vec![format!("http://{}{}/", self.listener.local_addr()?, self.gate.prefix())],
        })
    }

    /// Answers until `stop` is raised. `notify` hears what the organiser should know.
    pub(crate) fn run(
        self,
        games: &Games,
        stop: &Interrupt,
        notify: &(dyn Fn(String) + Sync),
    ) -> Result<(), Error> {
        let Self { serve, listener, gate, folder, contest, event } = self;
        let event = event.as_ref();
        std::thread::scope(|scope| {
            let answer = || {
                let follower = std::thread::Builder::new().stack_size(THREAD_STACK);
                let (router, status, crowding) = match event {
                    Some(event) => {
                        let board = event.board();
                        follower.spawn_scoped(scope, || board.run(stop, notify))?;
                        let status = Status::new(|status| event.replace_status(status), notify);
                        (event.router()?, status, Crowding::LargestPartyYields)
                    }
                    None => {
                        let (scoreboard, handle) =
                            Scoreboard::new(folder.clone(), serve.audience(), serve.is_anonymous);
                        follower.spawn_scoped(scope, || scoreboard.run(stop, notify))?;
                        let router = routes::router(handle.clone(), games.clone(), gate)?;
                        (
                            router,
                            Status::new(move |status| handle.replace_status(status), notify),
                            Crowding::NewcomersWait,
                        )
                    }
                };
                if let Some(grade) = contest {
                    let (options, event) =
                        (serve.grades.then_some(serve.run), event.map(|event| &**event));
                    let grader = Grader { grade, folder, options, games, status, event };
                    let thread = std::thread::Builder::new().stack_size(THREAD_STACK);
                    thread.spawn_scoped(scope, move || grader.run(stop))?;
                }
                runtime()?.block_on(connections::accept(listener, router, crowding, stop))
            };
            Ok(answer().inspect_err(|_| stop.raise())?)
        })
    }
}
