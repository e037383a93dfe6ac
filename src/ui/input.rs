//! Reading standard input, in bounded memory and without going deaf to Ctrl-C.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;

use super::{Ui, unbuffered};
use crate::error::{Error, Result, cause};
use crate::event::Observer;
use crate::interrupt::{self, TICK};
use crate::process::{CHUNK, read_ready, readable_fds};
use crate::text::clip::HeadAndTail;

const LONGEST_LINE: usize = 1 << 20;

fn stdin() -> Result<File> {
    unbuffered(io::stdin())
        .map_err(|error| Error::failed(format!("cannot read the input: {}", cause(&error))))
}

pub fn is_piped() -> bool {
    !io::stdin().is_terminal()
}

/// Whether a command of the user's feeds us, rather than a file, `/dev/null` or a script's own input.
pub fn is_a_pipe() -> bool {
    let is_fifo =
        stdin().is_ok_and(|stdin| stdin.metadata().is_ok_and(|found| found.file_type().is_fifo()));
    is_fifo && io::stderr().is_terminal()
}

/// Reads up to and including one of `ends`. A byte at a time, so that the rest stays for others.
pub(super) fn read_line(mut source: &File, ends: &[u8]) -> Result<String> {
    let mut line = Vec::new();
    while !line.last().is_some_and(|last| ends.contains(last)) {
        interrupt::check()?;
        if line.len() > LONGEST_LINE {
            return Err(Error::failed("a line of the input is longer than 1 MB")
                .hint("Pipe it to `xchat ask`."));
        }
        if readable_fds(&[source.as_fd()], TICK) == [true] {
            let mut buffer = [0];
            let Some(byte) = read_ready(&mut source, &mut buffer) else { break };
            line.extend_from_slice(byte);
        }
    }
    Ok(String::from_utf8_lossy(&line).into_owned())
}

impl Ui {
    /// Reads all of stdin, and keeps `each_end` bytes of its head and of its tail.
    pub fn read_all(&self, each_end: usize) -> Result<HeadAndTail> {
        let mut kept = HeadAndTail::new(each_end);
        self.stream_input(&mut |bytes| kept.push(bytes)).map(|()| kept)
    }

    pub fn stream_input(&self, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        if is_piped() {
            self.waiting("reading the input");
        }
        self.stream(stdin()?, take)
    }

    /// The file may be a pipe, as that of `<(…)` is.
    pub fn stream_file(&self, path: &Path, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let open = || {
            // Otherwise opening a pipe that nobody writes to would be deaf to Ctrl-C.
            let file = File::options().read(true).custom_flags(nix::libc::O_NONBLOCK).open(path)?;
            if file.metadata()?.is_dir() {
                Err(io::ErrorKind::IsADirectory.into())
            } else {
                Ok(file)
            }
        };
        let file = open().map_err(|error| Error::io("read", path, &error))?;
        self.waiting("reading the file");
        self.stream(file, take)
    }

    fn stream(&self, mut source: File, take: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut buffer = vec![0; 4 * CHUNK];
        loop {
            self.pulse()?;
            if readable_fds(&[source.as_fd()], TICK) == [true] {
                let Some(bytes) = read_ready(&mut source, &mut buffer) else { return Ok(()) };
                take(bytes);
            }
        }
    }

    /// Shows a prompt and reads a line of stdin. `None` is the end of the input.
    pub fn prompt_line(&self, prompt: &str) -> Result<Option<String>> {
        self.stop_spinner();
        self.write(prompt);
        let line = read_line(&stdin()?, b"\n")?;
        if !prompt.is_empty() && (is_piped() || !line.ends_with('\n')) {
            self.write("\n");
        }
        Ok((!line.is_empty()).then(|| line.trim_end_matches(['\r', '\n']).to_owned()))
    }
}
