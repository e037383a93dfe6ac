//! One request and its streamed reply, in as much of HTTP as xchat uses.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use serde_json::{Value, json};

const LARGEST_REQUEST: u64 = 64 << 20;
/// A caller that is stopped, as by Ctrl-Z, must not hold up the other shells for long.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Exchange {
    stream: UnixStream,
    pub stamp: String,
    pub body: Vec<u8>,
    has_begun: bool,
    is_broken: bool,
}

impl Exchange {
    /// `None` if the caller only looked whether anyone is here.
    pub fn read(stream: UnixStream) -> Option<Self> {
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        stream.set_write_timeout(Some(PATIENCE)).ok()?;
        let mut reader = BufReader::new((&stream).take(LARGEST_REQUEST));
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| {
            let mut fields = head.iter().filter_map(|line| line.split_once(": "));
            fields.find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        };
        let (stamp, mut body) = (header("x-stamp")?.to_owned(), Vec::new());
        reader.take(header("content-length")?.parse().ok()?).read_to_end(&mut body).ok()?;
        Some(Self { stream, stamp, body, has_begun: false, is_broken: false })
    }

    /// Whether the caller has left, as it does on Ctrl-C.
    pub fn is_abandoned(&self) -> bool {
        let read = self.stream.set_nonblocking(true).and_then(|()| (&self.stream).read(&mut [0]));
        let _ = self.stream.set_nonblocking(false);
        self.is_broken || !read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    pub fn send(&mut self, chunk: &Value) {
        self.write("200 OK", &format!("data: {chunk}\n\n"));
    }

    pub fn finish(&mut self) {
        self.write("200 OK", "data: [DONE]\n\n");
    }

    pub fn refuse(&mut self, cause: &str) {
        let error = json!({"error": {"message": cause}});
        match self.has_begun {
            true => self.send(&error),
            false => self.write("400 Bad Request", &error.to_string()),
        }
    }

    fn write(&mut self, status: &str, text: &str) {
        let head = match std::mem::replace(&mut self.has_begun, true) {
            true => String::new(),
            false => format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n"),
        };
        self.is_broken = self.is_broken || self.stream.write_all((head + text).as_bytes()).is_err();
    }
}
