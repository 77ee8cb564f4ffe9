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
        self.connect_as(&self.prefix)
    }

    /// A connection whose paths start with another secret, or with none.
    pub fn connect_as(&self, prefix: &str) -> Connection {
        let stream = BufReader::new(TcpStream::connect(&self.address).unwrap());
        Connection { stream, prefix: prefix.to_owned() }
    }

    pub fn peak_mebibytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
    }

    pub fn get(&self, path: &str) -> Reply {
        self.connect().get(path, "")
    }

    pub fn json(&self, path: &str) -> Value {
        self.get(path).json(200)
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

    pub fn post(&mut self, path: &str, headers: &str, kind: &str, body: &str) -> Reply {
        let about = format!("Content-Type: {kind}\r\nContent-Length: {}\r\n", body.len());
        self.send(&format!(
            "POST {}{path} HTTP/1.1\r\nHost: localhost\r\n{about}{headers}\r\n{body}",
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

/// The content type and the body of a form with these fields, and with these files as `code[]`.
pub fn form(fields: &[(&str, &str)], files: &[(&str, &str)]) -> (&'static str, String) {
    let fields = fields.iter().map(|(name, value)| (format!("name=\"{name}\""), value));
    let files =
        files.iter().map(|(name, text)| (format!("name=\"code[]\"; filename=\"{name}\""), text));
    let parts = fields.chain(files).map(|(about, value)| {
        format!("--part\r\nContent-Disposition: form-data; {about}\r\n\r\n{value}\r\n")
    });
    ("multipart/form-data; boundary=part", String::from_iter(parts) + "--part--\r\n")
}

impl Reply {
    /// The body, which must have come with this status.
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }
}
