//! Shows a run in the browser while it is played.
//!
//! The `scoreboard` thread follows the run's journal and answers questions about it. The `grader`
//! thread watches the contest and plays what it lacks. `routes` only ask the scoreboard, so no
//! request can start a match or name a file. The `gate` comes before every route.

mod connections;
mod gate;
mod grader;
mod routes;
mod scoreboard;
mod status;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use self::gate::Gate;
use self::grader::Grader;
use self::scoreboard::Scoreboard;
use self::status::Status;
use crate::Error;
use crate::contest::CONTEST_FILE;
use crate::game::{Games, InputError};
use crate::process::{Interrupt, runtime};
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
}

impl ServeOptions {
    fn audience(&self) -> Audience {
        if self.is_public || self.is_anonymous { Audience::Public } else { Audience::Host }
    }

    pub(crate) fn bind(self) -> Result<Server, InputError> {
        let is_public = self.audience() == Audience::Public;
        if !self.address.ip().is_loopback() && !is_public {
            return Err(InputError::new(format!(
                "--listen {} would show hidden cases to other machines; add --public",
                self.address.ip()
            )));
        }
        let (folder, contest) = match self.source.as_deref().filter(|path| Run::is_at(path)) {
            Some(folder) => (self.check_run(folder)?, None),
            None => {
                let grade = Grade { contest: self.source.clone(), ..Grade::default() };
                if !grade.location().exists() {
                    let path = self.source.as_deref().unwrap_or(Path::new(CONTEST_FILE));
                    let cause = "there is no contest or run here; name one of them";
                    return Err(InputError::new(cause).in_file(path.display()));
                }
                (grade.folder(&self.run)?, Some(grade))
            }
        };
        let listener = TcpListener::bind(self.address).map_err(|error| {
            let cure = match error.kind() {
                std::io::ErrorKind::AddrNotAvailable => "give --listen an address of this machine",
                _ => "choose another --port, or 0 for any free one",
            };
            InputError::new(format!("cannot listen on {}: {error}; {cure}", self.address))
        })?;
        let gate = Gate::new(self.address.ip().is_loopback(), is_public);
        Ok(Server { serve: self, listener, gate, folder, contest })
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
    /// The address of its page. Unless the server is public, this holds its secret.
    pub(crate) fn url(&self) -> std::io::Result<String> {
        Ok(format!("http://{}{}/", self.listener.local_addr()?, self.gate.prefix()))
    }

    /// Answers until `stop` is raised. `notify` hears what the organiser should know.
    pub(crate) fn run(
        self,
        games: &Games,
        stop: &Interrupt,
        notify: &(dyn Fn(String) + Sync),
    ) -> Result<(), Error> {
        let Self { serve, listener, gate, folder, contest } = self;
        let (follower, scoreboard) =
            Scoreboard::new(folder.clone(), serve.audience(), serve.is_anonymous);
        let router = routes::router(scoreboard.clone(), games.clone(), gate)?;
        std::thread::scope(|scope| {
            let answer = || {
                std::thread::Builder::new().spawn_scoped(scope, || follower.run(stop, notify))?;
                if let Some(grade) = contest {
                    let options = serve.grades.then_some(serve.run);
                    let grader = Grader {
                        grade,
                        folder,
                        options,
                        games,
                        status: Status::new(scoreboard, notify),
                    };
                    let thread = std::thread::Builder::new().stack_size(8 << 20);
                    thread.spawn_scoped(scope, move || grader.run(stop))?;
                }
                runtime()?.block_on(connections::accept(listener, router, stop))
            };
            Ok(answer().inspect_err(|_| stop.raise())?)
        })
    }
}
