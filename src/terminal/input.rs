//! Reading standard input, in bounded memory and without going deaf to Ctrl-C.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use nix::sys::termios::LocalFlags;

use super::tty::Tty;
use super::{Ui, unbuffered};
use crate::error::{Error, Result, cause};
use crate::event::Observer;
use crate::os::interrupt::{self, TICK};
use crate::os::process::{read_ready, readable_fds};

const LONGEST_LINE: usize = 1 << 20;

fn stdin() -> Result<File> {
    unbuffered(io::stdin())
        .map_err(|error| Error::failed(format!("cannot read the input: {}", cause(&error))))
}

pub fn is_piped() -> bool {
    !io::stdin().is_terminal()
}

/// Whether a command feeds us, rather than a file or `/dev/null`.
pub fn is_fed() -> bool {
    stdin().is_ok_and(|stdin| stdin.metadata().is_ok_and(|found| found.file_type().is_fifo()))
}

/// Whether that command is the user's, and not a script's own input.
pub fn is_a_pipe() -> bool {
    is_fed() && io::stderr().is_terminal()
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

/// A file or a pipe. Ctrl-C ends a read with an [`Error`] inside an [`io::Error`].
pub struct Source<'a> {
    file: File,
    ui: &'a Ui,
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.ui.pulse().map_err(io::Error::other)?;
            if readable_fds(&[self.file.as_fd()], TICK) == [true] {
                match self.file.read(buffer) {
                    Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
            }
        }
    }
}

impl Ui {
    /// Whether anything has been typed that no program has read yet. It stays there.
    pub fn has_typed_keys(&self) -> bool {
        Tty::open().is_some_and(|tty| {
            // In line mode, half a line does not show.
            tty.change_mode(|mode| mode.local_flags.remove(LocalFlags::ICANON));
            readable_fds(&[tty.file.as_fd()], Duration::ZERO) == [true]
        })
    }

    /// All of stdin, unless that is more than `limit` bytes.
    pub fn read_all(&self, limit: usize) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        self.input()?.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| {
            error
                .downcast()
                .unwrap_or_else(|error| Error::io("read", Path::new("the input"), &error))
        })?;
        Ok((bytes.len() <= limit).then(|| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
    }

    pub fn input(&self) -> Result<Source<'_>> {
        if is_piped() {
            self.waiting("reading the input");
        }
        Ok(Source { file: stdin()?, ui: self })
    }

    /// The file may be a pipe, as that of `<(…)` is.
    pub fn open_file(&self, path: &Path) -> Result<Source<'_>> {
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
        Ok(Source { file, ui: self })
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
