//! A program on a real pty, seen through a terminal emulator.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Condvar, Mutex, Weak};
use std::thread;

use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::Winsize;
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;

use super::{DEADLINE, wait_until};

/// Tall enough that nothing scrolls away.
const ROWS: u16 = 200;

pub const CTRL_C: &str = "\x03";
pub const CTRL_G: &str = "\x07";
pub const CTRL_BRACKET: &str = "\x1d";

pub struct View {
    parser: vt100::Parser,
    pub raw: String,
    is_closed: bool,
}

impl View {
    pub fn text(&self) -> String {
        self.parser.screen().contents()
    }

    pub fn row(&self) -> u16 {
        self.parser.screen().cursor_position().0
    }

    /// All that stands before the cursor, with wrapped rows joined.
    pub fn before_cursor(&self) -> String {
        let (row, column) = self.parser.screen().cursor_position();
        self.parser.screen().contents_between(0, 0, row, column)
    }

    pub fn rows(&self) -> Vec<String> {
        let rows = self.parser.screen().rows(0, u16::MAX).take(usize::from(self.row()) + 1);
        rows.map(|row| row.trim_end().to_owned()).collect()
    }
}

pub struct Terminal {
    child: Child,
    /// `None` after a hang-up. The emulator holds it only while it reads.
    master: Option<Arc<File>>,
    shared: Arc<(Mutex<View>, Condvar)>,
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Terminal {
    pub fn start(mut command: Command, columns: u16) -> Self {
        // Opened by hand, since `openpty` would leak both ends into other tests' children.
        let open = |path: &str| {
            use std::os::unix::fs::OpenOptionsExt;
            File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path).unwrap()
        };
        let master = Arc::new(open("/dev/ptmx"));
        static NAMING: Mutex<()> = Mutex::new(());
        let naming = NAMING.lock().unwrap();
        // SAFETY: the descriptor is a pty master, and the lock guards the buffer that `ptsname` returns.
        let name = unsafe {
            assert_eq!(
                (libc::grantpt(master.as_raw_fd()), libc::unlockpt(master.as_raw_fd())),
                (0, 0)
            );
            std::ffi::CStr::from_ptr(libc::ptsname(master.as_raw_fd()))
        };
        let slave = open(name.to_str().unwrap());
        drop(naming);
        set_size(&master, columns);
        command.stdin(slave.try_clone().unwrap()).stdout(slave.try_clone().unwrap()).stderr(slave);
        let take_terminal = || {
            super::world::detach()?;
            // SAFETY: TIOCSCTTY takes an integer.
            unsafe { libc::ioctl(0, libc::TIOCSCTTY as _, 0) };
            Ok(())
        };
        // SAFETY: the closure makes only async-signal-safe calls.
        let child = unsafe { command.pre_exec(take_terminal) }.spawn().unwrap();
        drop(command);

        let view = View {
            parser: vt100::Parser::new(ROWS.try_into().unwrap(), columns.try_into().unwrap(), 0),
            raw: String::new(),
            is_closed: false,
        };
        let shared = Arc::new((Mutex::new(view), Condvar::new()));
        let (reader, watched) = (Arc::downgrade(&master), Arc::clone(&shared));
        thread::spawn(move || emulate(&reader, &watched));
        Self { child, master: Some(master), shared }
    }

    fn master(&self) -> &File {
        self.master.as_ref().unwrap()
    }

    pub fn send(&self, keys: &str) {
        self.master().write_all(keys.as_bytes()).unwrap();
    }

    pub fn send_if_open(&self, keys: &str) {
        let _ = self.master().write_all(keys.as_bytes());
    }

    /// Closes the window.
    pub fn hang_up(&mut self) {
        self.master = None;
    }

    pub fn look<T>(&self, read: impl FnOnce(&View) -> T) -> T {
        read(&self.shared.0.lock().unwrap())
    }

    pub fn text(&self) -> String {
        self.look(View::text)
    }

    #[track_caller]
    pub fn wait(&self, what: &str, condition: impl Fn(&View) -> bool) {
        let (view, changed) = &*self.shared;
        let is_pending = |view: &mut View| !condition(view) && !view.is_closed;
        let (view, _) =
            changed.wait_timeout_while(view.lock().unwrap(), DEADLINE, is_pending).unwrap();
        let (holds, screen) = (condition(&view), view.text());
        drop(view);
        assert!(holds, "never saw {what:?} on this screen:\n{screen}");
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait(text, |view| view.text().contains(text));
    }

    /// Waits until the cursor's line starts with `prompt`, answers, and waits for the line to end.
    #[track_caller]
    pub fn answer(&self, prompt: &str, keys: &str) {
        self.wait(prompt, |view| {
            view.before_cursor().rsplit('\n').next().is_some_and(|line| line.starts_with(prompt))
        });
        let row = self.look(View::row);
        self.send(keys);
        self.wait("the end of the line", |view| view.row() > row || view.is_closed);
    }

    pub fn resize(&self, columns: u16) {
        set_size(self.master(), columns);
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    /// The exit status, once the program has ended and all its output is on the screen.
    #[track_caller]
    pub fn finish(&mut self) -> i32 {
        self.wait("the end", |view| view.is_closed);
        wait_until("it has exited", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code().unwrap_or(-1)
    }

    pub fn is_in_line_mode(&self) -> bool {
        let flags = tcgetattr(self.master()).unwrap().local_flags;
        flags.contains(LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG)
    }
}

fn set_size(master: &File, columns: u16) {
    let size = Winsize { ws_row: ROWS, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: TIOCSWINSZ reads one `winsize`.
    unsafe { libc::ioctl(master.as_raw_fd(), libc::TIOCSWINSZ, &raw const size) };
}

/// Feeds the emulator, and answers the two queries that line editors wait for.
fn emulate(master: &Weak<File>, (view, changed): &(Mutex<View>, Condvar)) {
    let mut buffer = [0; 8192];
    while let Some(master) = master.upgrade() {
        let mut master = &*master;
        if poll(&mut [PollFd::new(master.as_fd(), PollFlags::POLLIN)], 20_u8) != Ok(1) {
            continue;
        }
        let Ok(length @ 1..) = master.read(&mut buffer) else { break };
        let mut view = view.lock().unwrap();
        for piece in buffer[..length].split_inclusive(|byte| matches!(byte, b'n' | b'c')) {
            view.parser.process(piece);
            view.raw.push_str(&String::from_utf8_lossy(piece));
            let (row, column) = view.parser.screen().cursor_position();
            if view.raw.ends_with("\x1b[6n") {
                let _ = master.write_all(format!("\x1b[{};{}R", row + 1, column + 1).as_bytes());
            } else if view.raw.ends_with("\x1b[0c") || view.raw.ends_with("\x1b[c") {
                let _ = master.write_all(b"\x1b[?62c");
            }
        }
        changed.notify_all();
    }
    view.lock().unwrap().is_closed = true;
    changed.notify_all();
}
