//! Accepts connections, with limits on their number, their requests' size and their idle time.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use super::scoreboard::TICK;
use crate::process::Interrupt;

/// Further clients wait. Of the usual limit of 1,024 open files, this leaves enough for the matches.
const MOST_CONNECTIONS: usize = 700;
/// The most bytes in a request's first line and headers.
const LARGEST_REQUEST: usize = 16 << 10;
/// How long a connection may take to send a request, or lie idle between two.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// How long a client may leave an answer unread.
const UNREAD_MILLISECONDS: u32 = 30_000;

pub(super) async fn accept(
    listener: std::net::TcpListener,
    router: Router,
    stop: &Interrupt,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIME).max_buf_size(LARGEST_REQUEST);
    while !stop.is_raised() {
        let next = async { (places.clone().acquire_owned().await, listener.accept().await) };
        match tokio::time::timeout(TICK, next).await {
            Ok((place, Ok((stream, _)))) => {
                let _ = rustix::net::sockopt::set_tcp_user_timeout(&stream, UNREAD_MILLISECONDS);
                let _ = stream.set_nodelay(true);
                let service = TowerToHyperService::new(router.clone());
                let connection = http.serve_connection(TokioIo::new(stream), service);
                tokio::spawn(async move { drop((connection.await, place)) });
            }
            // The process is out of file descriptors, or the client has gone. Either trouble is temporary.
            Ok((_, Err(_))) => tokio::time::sleep(TICK).await,
            Err(_) => {}
        }
    }
    Ok(())
}
