//! The server of an event.
//!
//! Requests only read and write the database, and the queue takes new submissions from there. The `board`
//! thread follows the run and scores it once for each change. Each request passes the `gate`, which finds
//! out who is asking, and is answered from a `View`, which holds only what that party may see.

mod api;
mod board;
mod downloads;
mod gate;
mod host;
mod news;
mod pages;
mod parties;
mod reply;
mod setup;
mod view;

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware;
use axum::routing::{get, post};
use tokio::sync::watch;

use self::board::Live;
use self::gate::Gate;
pub(crate) use self::gate::PublicAddress;
use self::parties::Parties;
use self::setup::Setup;
use crate::Error;
use crate::contest::Contest;
use crate::event::Database;
use crate::game::{Games, InputError};
use crate::process::Interrupt;
use crate::report::html::LiveStatus;
use crate::run::event::Intake;
use crate::run::{Grade, Run, RunOptions, require_sandbox};

/// What the threads of an event's server share.
pub(super) struct Event {
    pub intake: Arc<Intake>,
    grade: Grade,
    folder: PathBuf,
    games: Games,
    gate: Gate,
    parties: Parties,
    /// The contest as it was last read without an error.
    setup: RwLock<Arc<Setup>>,
    /// The run as the board last read it, unless it has yet to begin.
    run: RwLock<Option<Run>>,
    live: watch::Sender<Arc<Live>>,
    status: Mutex<LiveStatus>,
    /// The last failure to store or read something for a request, which only the host is told.
    failure: Mutex<Option<String>>,
}

impl Event {
    /// Opens the database, and reads the results so far. `contest` is what `grade` has just read.
    pub(super) fn open(
        (grade, contest): (Grade, Contest),
        folder: PathBuf,
        games: &Games,
        address: PublicAddress,
    ) -> Result<Arc<Self>, Error> {
        require_sandbox(&contest, &Interrupt::default())?;
        let setup = Setup::new(contest)?;
        let database = Database::open(&setup.database)?;
        database.remember_address(&address.base)?;
        let event = Arc::new(Self {
            intake: Intake::new(database).into(),
            grade,
            folder,
            games: games.clone(),
            gate: Gate::new(address),
            parties: Parties::default(),
            setup: Arc::new(setup).into(),
            run: None.into(),
            live: watch::Sender::default(),
            status: Mutex::default(),
            failure: Mutex::default(),
        });
        Ok(event)
    }

    /// The host's address, and then the public one.
    pub(super) fn addresses(&self) -> [String; 2] {
        self.gate.addresses()
    }

    fn setup(&self) -> Arc<Setup> {
        self.setup.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Reads the contest anew, so that its new rules and tasks hold from now on.
    pub(super) fn reread(&self) -> Result<(), Error> {
        let setup =
            Setup::new(self.grade.read(&self.games, &self.folder, &RunOptions::default())?)?;
        *self.setup.write().unwrap_or_else(PoisonError::into_inner) = setup.into();
        Ok(())
    }

    /// Takes the time limits that a session has measured for its packages.
    pub(super) fn learn_time_limits(&self, contest: &Contest) {
        self.setup().learn_time_limits(contest);
    }

    /// Returns the status before.
    pub(super) fn replace_status(&self, status: LiveStatus) -> LiveStatus {
        std::mem::replace(&mut self.status.lock().unwrap_or_else(PoisonError::into_inner), status)
    }

    pub(super) fn router(self: &Arc<Self>) -> io::Result<Router> {
        let page = pages::page()?;
        let routes = Router::new()
            .route("/", get(async move || page))
            .route("/table", get(pages::table))
            .route("/own", get(pages::own))
            .route("/news", get(news::news))
            .route("/sign-in", post(gate::sign_in))
            .route("/statement", get(pages::statement))
            .route("/submission", get(pages::submission))
            .route("/replay", get(pages::replay))
            .route("/download/statement", get(downloads::statement))
            .route("/download/samples", get(downloads::samples))
            .route("/download/starter", get(downloads::starter))
            .route("/download/kit", get(downloads::kit))
            .route("/host/rejudge", post(host::rejudge))
            .route("/host/leave-out", post(host::leave_out))
            .route("/host/reveal", post(host::reveal))
            .route("/host/thaw", post(host::thaw))
            .route("/team/submission/{id}", get(pages::from_submit_client))
            .merge(api::routes())
            .fallback(async || reply::Failure::not_found())
            // Each route that takes a body has a limit of its own.
            .layer(DefaultBodyLimit::disable())
            .with_state(self.clone());
        // The gate takes the key off the path, so it must come before the routing.
        Ok(Router::new()
            .fallback_service(routes)
            .layer(middleware::from_fn_with_state(self.clone(), gate::admit)))
    }
}

fn no_event() -> InputError {
    InputError::new(
        "the contest no longer has an [event] table; put it back, or start the server again",
    )
}
