//! `xchat model install` against a loopback hub that cuts, stalls and corrupts.

use std::collections::VecDeque;
use std::io::{BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use crate::support::server::read_request;
use crate::support::world::{Outcome, run};
use crate::support::*;

const SIZE: usize = 90_000;
const INSTALLED: &str = "../home/.local/share/xchat/models/smollm3-3b.gguf";

/// What the hub does with one request for the file. When none is left, it serves it well.
#[derive(Clone, Copy)]
enum Mishap {
    CutAfter(usize),
    StallAfter(usize),
    Corrupt,
    IgnoreRange,
}

struct Hub {
    world: World,
    address: String,
    /// The byte from which each request asked for the file.
    starts: Arc<Mutex<Vec<usize>>>,
}

fn content() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..SIZE).map(|_| random.u8(b'a'..=b'z')).collect()
}

fn listing() -> String {
    let oid: String = Sha256::digest(content()).iter().map(|byte| format!("{byte:02x}")).collect();
    let file = |path: &str| json!({"path": path, "lfs": {"oid": oid, "size": SIZE}});
    json!([{"path": "README.md"}, file("M-Q8_0.gguf"), file("M-Q4_K_M.gguf")]).to_string()
}

fn send_file(mut stream: TcpStream, mut start: usize, mishap: Option<Mishap>) {
    let mut body = content();
    match mishap {
        Some(Mishap::Corrupt) => body[SIZE - 1] ^= 1,
        Some(Mishap::IgnoreRange) => start = 0,
        _ => {}
    }
    let end = match mishap {
        Some(Mishap::CutAfter(length) | Mishap::StallAfter(length)) => start + length,
        _ => SIZE,
    };
    let status = if start > 0 { 206 } else { 200 };
    let head = format!(
        "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
        SIZE - start
    );
    stream.write_all(&[head.as_bytes(), &body[start..end]].concat()).unwrap();
    if matches!(mishap, Some(Mishap::StallAfter(_))) {
        let _ = stream.read(&mut [0]);
    }
}

impl Hub {
    fn start(mishaps: &[Mishap]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let hub = Self { world: World::new(), address, starts: Arc::default() };
        // The file is no model, so these tests end where the engine would take it up.
        hub.world.write_program("xchat-engine", "exit 1");
        let (mut mishaps, starts) = (VecDeque::from(mishaps.to_vec()), Arc::clone(&hub.starts));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head = read_request(&mut BufReader::new(&stream)).unwrap().0.to_lowercase();
                if head.contains("/resolve/main/m-q4_k_m.gguf ") {
                    let range =
                        head.split_once("range: bytes=").and_then(|it| it.1.split_once('-'));
                    let start = range.map_or(0, |(start, _)| start.parse().unwrap());
                    starts.lock().unwrap().push(start);
                    send_file(stream, start, mishaps.pop_front());
                } else {
                    write!(stream, "HTTP/1.1 200 X\r\nConnection: close\r\n\r\n{}", listing())
                        .unwrap();
                }
            }
        });
        hub
    }

    fn xchat(&self, arguments: &str) -> Outcome {
        let mut command = self.world.command(arguments);
        run(command.env("HF_ENDPOINT", &self.address).env("HF_HUB_DOWNLOAD_TIMEOUT", "2"))
    }

    #[track_caller]
    fn assert_installed(&self, starts: &[usize]) {
        assert_eq!(*self.starts.lock().unwrap(), starts);
        assert!(self.world.read(INSTALLED).into_bytes() == content());
    }
}

#[test]
fn nothing_is_downloaded_unasked() {
    let hub = Hub::start(&[]);
    hub.xchat("model install").exits(3).says("1.9 GB").says("Apache-2.0");
    hub.xchat("--offline model install --yes").exits(1).says("--offline");
    hub.xchat("model install smolm3-3b --yes").exits(2).says("smollm3-3b");
    assert!(hub.starts.lock().unwrap().is_empty());
}

#[test]
fn a_download_goes_on_where_it_was_cut_or_stalled() {
    let hub = Hub::start(&[Mishap::CutAfter(20_000), Mishap::StallAfter(30_000)]);
    hub.xchat("model install --yes");
    hub.assert_installed(&[0, 20_000, 50_000]);
    assert_has(&hub.xchat("model list").exits(0).stdout, "90 KB, in use");
    hub.xchat("model remove").exits(3);
    hub.xchat("model remove --yes").exits(0);
    assert!(!hub.world.exists(INSTALLED));
}

#[test]
fn a_hub_that_stops_serving_leaves_a_part_for_the_next_run() {
    let hub = Hub::start(&[1000, 0, 0, 0].map(Mishap::CutAfter));
    hub.xchat("model install --yes").exits(1).says("has stopped at").says("HF_ENDPOINT");
    assert!(!hub.world.exists(INSTALLED));
    hub.xchat("model install --yes");
    hub.assert_installed(&[0, 1000, 1000, 1000, 1000]);
}

#[test]
fn a_mirror_that_knows_no_ranges_starts_it_anew() {
    let hub = Hub::start(&[Mishap::CutAfter(1000), Mishap::IgnoreRange]);
    hub.xchat("model install --yes");
    hub.assert_installed(&[0, 1000]);
}

#[test]
fn a_corrupt_download_is_never_installed() {
    let hub = Hub::start(&[Mishap::Corrupt]);
    hub.xchat("model install --yes").exits(1).says("SHA-256");
    assert!(!hub.world.exists(INSTALLED));
    hub.xchat("model install --yes");
    hub.assert_installed(&[0, 0]);
}

#[test]
fn a_proxy_carries_it() {
    let hub = Hub::start(&[]);
    let mut command = hub.world.command("model install --yes");
    run(command.env("HF_ENDPOINT", "http://hub.invalid").env("HTTP_PROXY", &hub.address));
    hub.assert_installed(&[0]);
}
