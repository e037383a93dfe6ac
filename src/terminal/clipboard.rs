//! Copying text: through a clipboard program where one fits, or else by asking the terminal.

use std::io::Write;
use std::process::{Command, Stdio};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::tty::Tty;
use crate::config::variable;
use crate::os::paths;

/// The variable that shows a program to be of use here, the program, and its arguments.
const PROGRAMS: [(&str, &str, &[&str]); 6] = [
    ("WAYLAND_DISPLAY", "wl-copy", &[]),
    ("DISPLAY", "xclip", &["-selection", "clipboard"]),
    ("DISPLAY", "xsel", &["--clipboard", "--input"]),
    ("WSL_DISTRO_NAME", "clip.exe", &[]),
    ("HOME", "pbcopy", &[]),
    ("TMUX", "tmux", &["load-buffer", "-w", "-"]),
];

/// Copies `text`, and says how.
pub fn copy(text: &str, tty: &Tty) -> String {
    let feed = |name: &str, arguments: &[&str]| {
        let mut command = Command::new(paths::find_program(name)?);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().ok()?;
        let written = child.stdin.take()?.write_all(text.as_bytes());
        (child.wait().ok()?.success() && written.is_ok()).then(|| format!("copied with {name}"))
    };
    let mut usable = PROGRAMS.iter().filter(|(sign, ..)| variable(sign).is_some());
    usable.find_map(|(_, name, arguments)| feed(name, arguments)).unwrap_or_else(|| {
        tty.write(&format!("\x1b]52;c;{}\x07", STANDARD.encode(text)));
        "copied, if this terminal allows it (OSC 52)".to_owned()
    })
}
