//! A scripted OpenAI-compatible server that refuses a malformed history, as real services do.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::responses;

#[derive(Clone)]
pub enum Reply {
    /// A whole assistant message, streamed in small pieces if streaming was asked for.
    Message(Value),
    /// Answers `re: ` and the last line of the last message.
    Echo,
    Status(u16, String),
    /// These bytes as the body, and then the end of the connection.
    Raw(String),
    /// These bytes as the whole response.
    Http(String),
    /// These bytes, and then comments and empty chunks until the client leaves.
    Beat(String),
    /// Streams this text, and then nothing until the client leaves.
    Stall(&'static str),
    /// Streams the first text, and then the second until the client leaves.
    Endless(&'static str, &'static str),
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::Message(json!({"content": text}))
    }

    pub fn command(command: &str) -> Self {
        Self::text(&format!("```sh\n{command}\n```\nDoes the job."))
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::calls(&[(name, arguments)])
    }

    pub fn calls(calls: &[(&str, Value)]) -> Self {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            json!({"index": index, "id": format!("call_{}", fastrand::u64(..)), "type": "function", "function": function})
        };
        Self::Message(json!({"tool_calls": calls.iter().enumerate().map(call).collect::<Vec<_>>()}))
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::Status(status, json!({"error": {"message": message}}).to_string())
    }
}

#[derive(Clone)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.body.get("messages").unwrap_or(&self.body["input"]).as_array().unwrap()
    }

    pub fn contents(&self) -> Vec<&str> {
        self.messages()
            .iter()
            .map(|message| {
                message.get("content").unwrap_or(&message["output"]).as_str().unwrap_or_default()
            })
            .collect()
    }

    pub fn last(&self) -> &str {
        self.contents().pop().unwrap()
    }

    pub fn tools(&self) -> Vec<&str> {
        let tools = self.body["tools"].as_array().into_iter().flatten();
        tools.map(|tool| tool.get("function").unwrap_or(tool)["name"].as_str().unwrap()).collect()
    }
}

#[derive(Default)]
struct Shared {
    script: Mutex<VecDeque<Reply>>,
    requests: Mutex<Vec<Request>>,
    faults: Mutex<Vec<String>>,
    models: Mutex<Vec<Value>>,
    is_closed: AtomicBool,
}

pub struct Server {
    pub port: u16,
    shared: Arc<Shared>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        let shared = Arc::clone(&server.shared);
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !shared.is_closed.load(Ordering::SeqCst))
            {
                let shared = Arc::clone(&shared);
                thread::spawn(move || serve(stream, &shared));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// Queues replies. When none is left, the server echoes.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.shared.script.lock().unwrap().extend(replies);
    }

    pub fn offer_models(&self, names: &[&str]) {
        *self.shared.models.lock().unwrap() =
            names.iter().map(|name| json!({"id": name})).collect();
    }

    pub fn list_model(&self, entry: Value) {
        self.shared.models.lock().unwrap().push(entry);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.requests.lock().unwrap().clone()
    }

    pub fn forget_requests(&self) {
        self.shared.requests.lock().unwrap().clear();
    }

    pub fn last(&self) -> Request {
        self.requests().pop().expect("no request arrived")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        if !thread::panicking() {
            assert_eq!(*self.shared.faults.lock().unwrap(), [""; 0], "malformed requests");
        }
    }
}

pub fn read_request(reader: &mut impl BufRead) -> io::Result<(String, Vec<u8>)> {
    let mut head = String::new();
    while reader.read_line(&mut head)? > 2 {}
    let lower = head.to_lowercase();
    let length = lower.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).map(|()| (head, body))
}

fn serve(mut stream: TcpStream, shared: &Shared) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let (head, body) = read_request(&mut reader)?;
    if let Some(query) = head.strip_prefix("GET /v1/models").and_then(|it| it.split(' ').next()) {
        // In pages, as Anthropic's is.
        let all = shared.models.lock().unwrap();
        let after = all.iter().position(|it| query.strip_prefix("?after_id=") == it["id"].as_str());
        let rest = &all[after.map_or(0, |at| at + 1)..];
        let listing = json!({"data": rest[..rest.len().min(20)], "has_more": rest.len() > 20});
        return write!(stream, "HTTP/1.1 200 X\r\nConnection: close\r\n\r\n{listing}");
    }
    let request = Request { head: head.to_lowercase(), body: serde_json::from_slice(&body)? };
    let found = match () {
        () if head.contains("/chat/completions") => fault(&request),
        () if head.contains("/responses") => responses::fault(&request.body),
        () => None,
    };
    let reply = match found {
        Some(fault) => {
            shared.faults.lock().unwrap().push(format!("{fault}: {}", request.body));
            Reply::error(400, fault)
        }
        None => shared.script.lock().unwrap().pop_front().unwrap_or(Reply::Echo),
    };
    shared.requests.lock().unwrap().push(request.clone());

    let status = if let Reply::Status(status, _) = reply { status } else { 200 };
    if !matches!(reply, Reply::Http(_)) {
        write!(stream, "HTTP/1.1 {status} X\r\nRetry-After: 0\r\nConnection: close\r\n\r\n")?;
    }
    match reply {
        Reply::Status(_, body) | Reply::Raw(body) | Reply::Http(body) => {
            stream.write_all(body.as_bytes())
        }
        Reply::Message(message) => stream.write_all(completion(message, &request).as_bytes()),
        Reply::Echo => {
            let text = format!("re: {}", request.last().lines().last().unwrap_or_default());
            stream.write_all(completion(json!({"content": text}), &request).as_bytes())
        }
        Reply::Stall(text) => {
            stream.write_all(text_event(text).as_bytes())?;
            reader.read(&mut [0]).map(drop)
        }
        Reply::Beat(start) => {
            stream.write_all(start.as_bytes())?;
            stream.set_read_timeout(Some(Duration::from_millis(20)))?;
            while reader.read(&mut [0]).is_err() {
                let idle = json!({"content": "", "tool_calls": [{"function": {"arguments": ""}}]});
                write!(stream, ": keep-alive\n\n{}", event(json!({"choices": [{"delta": idle}]})))?;
            }
            Ok(())
        }
        Reply::Endless(first, again) => {
            stream.write_all(text_event(first).as_bytes())?;
            // The bound keeps a client that never leaves from running the test for ever.
            (0..1_000_000).try_for_each(|_| stream.write_all(text_event(again).as_bytes()))
        }
    }
}

pub fn text_event(text: &str) -> String {
    event(json!({"choices": [{"delta": {"content": text}}]}))
}

pub fn event(chunk: Value) -> String {
    format!("data: {chunk}\n\n")
}

fn completion(mut message: Value, request: &Request) -> String {
    if request.head.contains("/responses") {
        return responses::reply(&message, &request.body);
    }
    let usage = json!({"prompt_tokens": 1200, "completion_tokens": 30, "prompt_tokens_details": {"cached_tokens": 50}});
    if request.body["stream"] != true {
        return json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage})
            .to_string();
    }
    let text: Vec<_> = message["content"].take().as_str().unwrap_or_default().chars().collect();
    let mut events = vec![event(json!({"choices": [{"delta": message}]}))];
    events.extend(text.chunks(5).map(|piece| text_event(&String::from_iter(piece))));
    events.push(event(json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})));
    events.push(event(json!({"choices": [], "usage": usage})));
    events.concat() + "data: [DONE]\n\n"
}

/// The strictest rules of the real services, taken together.
fn fault(request: &Request) -> Option<&'static str> {
    if request.body["tools"].as_array().is_some_and(Vec::is_empty) {
        return Some("tools is empty");
    }
    let (mut previous, mut unanswered) = ("", Vec::new());
    for message in request.messages() {
        let role = message["role"].as_str().unwrap();
        let calls = message["tool_calls"].as_array().cloned().unwrap_or_default();
        let has_object = |call: &Value| {
            let arguments =
                call["function"]["arguments"].as_str().map(serde_json::from_str::<Value>);
            arguments.is_some_and(|parsed| parsed.is_ok_and(|value| value.is_object()))
        };
        match (previous, role) {
            (_, "tool") if !unanswered.contains(&message["tool_call_id"]) => {
                return Some("a result has no call");
            }
            (_, "tool") => unanswered.retain(|id| *id != message["tool_call_id"]),
            _ if !unanswered.is_empty() => return Some("a call has no result"),
            _ if previous == role => return Some("roles must alternate"),
            (_, "system") if !previous.is_empty() => {
                return Some("the system message must be first");
            }
            ("tool", "user") => return Some("a user message follows a tool result"),
            _ if calls.is_empty() && message["content"].as_str().is_none_or(str::is_empty) => {
                return Some("a message is empty");
            }
            _ if !calls.iter().all(has_object) => return Some("invalid tool call arguments"),
            _ => unanswered = calls.iter().map(|call| call["id"].clone()).collect(),
        }
        previous = role;
    }
    (!unanswered.is_empty() || !["user", "tool"].contains(&previous))
        .then_some("nothing is to be answered")
}
