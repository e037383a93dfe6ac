//! `xchat-engine`: holds one GGUF model, and answers chat requests for it on a private Unix socket.
//!
//! xchat starts it, and speaks to it as to any OpenAI-compatible service. It answers one request at
//! a time, and leaves when it has been idle, or when a request is meant for another model or build.

mod answer;
mod http;
mod load;
mod memory;
mod template;

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use answer::Engine;
use http::Exchange;

/// The model process of xchat, which starts it by itself. See `xchat model --help`.
#[derive(Parser)]
#[command(name = "xchat-engine", version)]
struct Arguments {
    model: PathBuf,
    /// In a folder that only this user can enter
    socket: PathBuf,
    /// The file that keeps the prompt's unchanging start
    saved_start: PathBuf,
    /// Stands for this model and this build, and comes with each request
    stamp: String,
    idle_seconds: u64,
}

fn main() -> ExitCode {
    match serve(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn serve(arguments: &Arguments) -> io::Result<()> {
    let Some(_lock) = take_the_place(arguments)? else { return Ok(()) };
    // Listening comes first, so that callers wait in line while the model loads.
    let listener = UnixListener::bind(&arguments.socket)?;
    let loaded = load::model(&arguments.model);
    let mut engine =
        loaded.as_ref().map(|it| Engine::new(it, &arguments.saved_start)).map_err(String::clone);
    let mut patience = Duration::from_secs(arguments.idle_seconds);
    while has_caller(&listener, patience) {
        let Some(mut exchange) = Exchange::read(listener.accept()?.0) else { continue };
        if exchange.stamp != arguments.stamp {
            // The caller then finds nobody here, and starts the engine that it wants.
            return fs::remove_file(&arguments.socket);
        }
        match &mut engine {
            Ok(engine) => engine.answer(&mut exchange),
            Err(cause) => {
                exchange.refuse(cause);
                // The cause may pass, as a lack of memory does.
                patience = Duration::ZERO;
            }
        }
    }
    fs::remove_file(&arguments.socket)
}

/// The lock that makes this the user's one engine, with its process id inside. `None` if another serves.
fn take_the_place(Arguments { socket, .. }: &Arguments) -> io::Result<Option<File>> {
    let path = socket.with_extension("lock");
    let mut lock = File::options().write(true).create(true).truncate(false).open(path)?;
    loop {
        match lock.try_lock() {
            Ok(()) => break,
            Err(fs::TryLockError::Error(error)) => return Err(error),
            Err(_) if UnixStream::connect(socket).is_ok() => return Ok(None),
            // Its holder is just coming or going.
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    lock.set_len(0)?;
    write!(lock, "{}", std::process::id())?;
    let _ = fs::remove_file(socket);
    Ok(Some(lock))
}

fn has_caller(listener: &UnixListener, patience: Duration) -> bool {
    let timeout = PollTimeout::try_from(patience).unwrap_or(PollTimeout::MAX);
    poll(&mut [PollFd::new(listener.as_fd(), PollFlags::POLLIN)], timeout) == Ok(1)
}
