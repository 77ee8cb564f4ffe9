//! Accepts connections, with limits on their number, their requests' size and their idle time.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;

use super::scoreboard::TICK;
use crate::process::{Interrupt, most_open_files};

/// Further clients wait. Of the usual limit of 1,024 open files, this leaves enough for the matches.
const MOST_CONNECTIONS: usize = 700;
/// The most bytes in a request's first line and headers.
const LARGEST_REQUEST: usize = 16 << 10;
/// How long a connection may take to send a request, or lie idle between two.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How long a client may leave an answer unread.
const UNREAD_MILLISECONDS: u32 = 30_000;
/// An event takes this many connections, if the process may have enough files open.
const MOST_GUESTS: u64 = 3000;
/// The open files that an event leaves to its matches.
const SPARE_FILES: u64 = 324;

/// What happens when all places are taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Crowding {
    NewcomersWait,
    /// The party with the most connections loses its oldest, so that nobody can keep the others out.
    LargestPartyYields,
}

/// The number of the party that a connection last spoke for. It is 0 until one is known.
#[derive(Clone, Default)]
pub(super) struct Guest(Arc<AtomicUsize>);

impl Guest {
    pub(super) fn belongs_to(&self, party: usize) {
        self.0.store(party, Ordering::Relaxed);
    }

    fn party(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) async fn accept(
    listener: std::net::TcpListener,
    router: Router,
    crowding: Crowding,
    stop: &Interrupt,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    // A whole room opens its pages at the start, and the usual queue holds only 128.
    rustix::net::listen(&listener, 1024)?;
    let listener = TcpListener::from_std(listener)?;
    let most = match crowding {
        Crowding::NewcomersWait => MOST_CONNECTIONS,
        Crowding::LargestPartyYields => {
            most_open_files().saturating_sub(SPARE_FILES).clamp(64, MOST_GUESTS) as usize
        }
    };
    let (places, mut guests) =
        (Arc::new(Semaphore::new(most)), Vec::<(Guest, JoinHandle<()>)>::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIME).max_buf_size(LARGEST_REQUEST);
    while !stop.is_raised() {
        if places.available_permits() == 0 || guests.len() > 2 * most {
            guests.retain(|(_, task)| !task.is_finished());
        }
        if places.available_permits() == 0 && crowding == Crowding::LargestPartyYields {
            make_room(&mut guests);
        }
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        match tokio::time::timeout(TICK, next).await {
            Ok((place, Ok((stream, _)))) => {
                let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, UNREAD_MILLISECONDS);
                let _ = stream.set_nodelay(true);
                let (guest, routes) = (Guest::default(), TowerToHyperService::new(router.clone()));
                let own = guest.clone();
                let service = service_fn(move |mut request: Request<Incoming>| {
                    request.extensions_mut().insert(own.clone());
                    routes.call(request)
                });
                let connection = http.serve_connection(TokioIo::new(stream), service);
                guests.push((guest, tokio::spawn(async move { drop((connection.await, place)) })));
            }
            // The process is out of file descriptors, or the client has gone. Either trouble is temporary.
            Ok((_, Err(_))) => tokio::time::sleep(TICK).await,
            Err(_) => {}
        }
    }
    Ok(())
}

/// `guests` has the open connections, oldest first.
fn make_room(guests: &mut Vec<(Guest, JoinHandle<()>)>) {
    let mut counts = HashMap::<usize, usize>::new();
    guests.iter().for_each(|(guest, _)| *counts.entry(guest.party()).or_default() += 1);
    let largest = counts.into_iter().max_by_key(|(_, count)| *count).map(|(party, _)| party);
    if let Some(oldest) = guests.iter().position(|(guest, _)| Some(guest.party()) == largest) {
        guests.remove(oldest).1.abort();
    }
}
