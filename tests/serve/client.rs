//! Starts `referee serve` on a free loopback port, and asks it for things.

// The tests and the benchmark each use their own part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub struct Server {
    pub child: Child,
    /// As `127.0.0.1:PORT`.
    pub address: String,
    /// What every path starts with: `/SECRET`, or nothing for a public server.
    pub prefix: String,
}

pub struct Reply {
    pub status: u16,
    /// The status line and the headers.
    pub head: Vec<String>,
    pub body: Vec<u8>,
}

/// A connection that is kept from one request to the next, as a browser's is.
pub struct Connection {
    pub stream: BufReader<TcpStream>,
    prefix: String,
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.args(["--port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.strip_prefix("http://").and_then(|rest| rest.strip_suffix("/\n"));
        let address = address.expect("the address comes first");
        let (address, prefix) = address.split_at(address.find('/').unwrap_or(address.len()));
        Self { child, address: address.to_owned(), prefix: prefix.to_owned() }
    }

    pub fn connect(&self) -> Connection {
        let stream = BufReader::new(TcpStream::connect(&self.address).unwrap());
        Connection { stream, prefix: self.prefix.clone() }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.connect().get(path, "")
    }

    pub fn json(&self, path: &str) -> Value {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
        serde_json::from_slice(&reply.body).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Connection {
    pub fn get(&mut self, path: &str, headers: &str) -> Reply {
        self.send(&format!(
            "GET {}{path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n",
            self.prefix
        ))
    }

    /// The status is 0 if the connection ends without one. A stream of events has an empty body.
    pub fn send(&mut self, request: &str) -> Reply {
        let _ = self.stream.get_mut().write_all(request.as_bytes());
        let lines = self.stream.by_ref().lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let status = head.first().and_then(|line| line.split(' ').nth(1)?.parse().ok());
        let length =
            head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        let _ = self.stream.read_exact(&mut body);
        Reply { status: status.unwrap_or(0), head, body }
    }

    /// Waits for news on a stream of events, and says whether the stream goes on.
    pub fn next_event(&mut self) -> bool {
        self.stream.by_ref().lines().map_while(Result::ok).any(|line| line.starts_with("data:"))
    }
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}
