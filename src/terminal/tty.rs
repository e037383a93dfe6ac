//! The controlling terminal, and its modes. Every change of mode is undone when its guard drops.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::time::Duration;

use nix::libc;
use nix::pty::Winsize;
use nix::sys::termios::{
    FlushArg, InputFlags, LocalFlags, OutputFlags, SetArg, SpecialCharacterIndices, Termios,
    tcflush, tcgetattr, tcsetattr,
};

use super::input::read_line;
use crate::error::Result;
use crate::os::interrupt;
use crate::os::process::{read_ready, readable_fds};
use crate::text::escape;

const CTRL_C: u8 = 3;
const USUAL_COLUMNS: usize = 80;

/// Ctrl-C as terminals send it while a shell has an extended keyboard protocol switched on.
const CTRL_C_SEQUENCES: [&str; 2] = ["\x1b[99;5u", "\x1b[27;5;99~"];

pub fn size(fd: BorrowedFd<'_>) -> Option<Winsize> {
    let mut size = Winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the descriptor is open, and TIOCGWINSZ writes one `winsize` to the pointer.
    (unsafe { libc::ioctl(fd.as_raw_fd(), libc::TIOCGWINSZ, &raw mut size) } == 0).then_some(size)
}

pub fn set_size(fd: BorrowedFd<'_>, size: &Winsize) {
    // SAFETY: the descriptor is open, and TIOCSWINSZ only reads one `winsize` from the pointer.
    unsafe { libc::ioctl(fd.as_raw_fd(), libc::TIOCSWINSZ, std::ptr::from_ref(size)) };
}

pub fn columns(fd: BorrowedFd<'_>) -> usize {
    size(fd)
        .map(|size| usize::from(size.ws_col))
        .filter(|columns| *columns > 0)
        .unwrap_or(USUAL_COLUMNS)
}

pub struct Tty {
    pub file: File,
    /// The mode that it was found in, and is left in.
    pub original: Termios,
}

impl Drop for Tty {
    fn drop(&mut self) {
        if tcgetattr(&self.file).is_ok_and(|now| now != self.original) {
            let _ = tcsetattr(&self.file, SetArg::TCSADRAIN, &self.original);
        }
    }
}

impl Tty {
    pub fn open() -> Option<Self> {
        Self::from_file(OpenOptions::new().read(true).write(true).open("/dev/tty").ok()?)
    }

    pub fn from_file(file: File) -> Option<Self> {
        Some(Self { original: tcgetattr(&file).ok()?, file })
    }

    pub fn columns(&self) -> usize {
        columns(self.file.as_fd())
    }

    pub fn write(&self, text: &str) {
        let _ = (&self.file).write_all(text.as_bytes());
    }

    pub fn change_mode(&self, change: impl FnOnce(&mut Termios)) {
        let mut mode = self.original.clone();
        change(&mut mode);
        let _ = tcsetattr(&self.file, SetArg::TCSANOW, &mode);
    }

    /// Keys arrive one by one, unechoed, and Ctrl-C is one of them. As a signal it would also
    /// reach the shell, which would throw the typed line away.
    pub fn watch_keys(&self) {
        self.change_mode(|mode| {
            mode.local_flags.remove(LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG);
            mode.output_flags.insert(OutputFlags::OPOST | OutputFlags::ONLCR);
            mode.control_chars[SpecialCharacterIndices::VMIN as usize] = 1;
            mode.control_chars[SpecialCharacterIndices::VTIME as usize] = 0;
        });
    }

    /// Reads and discards what has been typed, and says whether Ctrl-C or Esc was among it.
    pub fn has_cancel_key(&self) -> bool {
        if readable_fds(&[self.file.as_fd()], Duration::ZERO) != [true] {
            return false;
        }
        read_ready(&mut &self.file, &mut [0; 256]).is_none_or(|keys| {
            let text = String::from_utf8_lossy(keys);
            keys.contains(&CTRL_C)
                || text == "\x1b"
                || CTRL_C_SEQUENCES.iter().any(|s| text.contains(s))
        })
    }

    /// Whole lines, with the terminal's own editing. What was typed before this moment is dropped:
    /// it was not an answer to a question that had not been asked.
    pub fn expect_line(&self, echoes: bool) {
        self.change_mode(|mode| {
            mode.local_flags.insert(LocalFlags::ICANON | LocalFlags::ECHOE | LocalFlags::ECHONL);
            mode.local_flags.set(LocalFlags::ECHO, echoes);
            mode.input_flags.remove(InputFlags::INLCR | InputFlags::IGNCR);
            mode.input_flags.insert(InputFlags::ICRNL);
            mode.output_flags.insert(OutputFlags::OPOST | OutputFlags::ONLCR);
            // Where Ctrl-C is no signal, it must at least end the line.
            mode.control_chars[SpecialCharacterIndices::VEOL as usize] = CTRL_C;
        });
        self.discard_typed_keys();
    }

    /// The next line, trimmed. `None` is Ctrl-D, or a terminal that has gone.
    pub fn read_answer(&self) -> Result<Option<String>> {
        let line = read_line(&self.file, &[b'\n', CTRL_C]);
        if !line.as_ref().is_ok_and(|line| line.ends_with('\n')) {
            self.write("\n");
        }
        match line? {
            line if line.ends_with(char::from(CTRL_C)) => Err(interrupt::ctrl_c()),
            line => Ok(line.ends_with('\n').then(|| escape::strip(&line).trim().to_owned())),
        }
    }

    /// The first of the next keys to arrive, while [`Tty::watch_keys`] holds.
    pub fn read_key(&self) -> Result<Option<char>> {
        while readable_fds(&[self.file.as_fd()], interrupt::TICK) != [true] {
            interrupt::check()?;
        }
        match read_ready(&mut &self.file, &mut [0; 256]) {
            Some([CTRL_C, ..]) => Err(interrupt::ctrl_c()),
            keys => Ok(keys.and_then(|keys| String::from_utf8_lossy(keys).chars().next())),
        }
    }

    pub fn discard_typed_keys(&self) {
        let _ = tcflush(&self.file, FlushArg::TCIFLUSH);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_leaves_the_terminal_as_it_was() {
        let pty = nix::pty::openpty(None, None).unwrap();
        let (file, before) =
            (File::from(pty.slave.try_clone().unwrap()), tcgetattr(&pty.slave).unwrap());
        let fault = std::panic::catch_unwind(|| {
            let tty = Tty::from_file(file).unwrap();
            tty.watch_keys();
            std::panic::panic_any(tcgetattr(&tty.file).unwrap().local_flags);
        });
        assert_ne!(*fault.unwrap_err().downcast::<LocalFlags>().unwrap(), before.local_flags);
        assert_eq!(tcgetattr(&pty.slave).unwrap(), before);
    }
}
