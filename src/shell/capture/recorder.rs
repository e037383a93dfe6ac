//! The recorder: from a terminal's output to one bounded slice for each command.
//!
//! A slice stays in memory until the shell says that its command may be kept, so the output of a
//! private command is never written anywhere.

use std::collections::VecDeque;
use std::fs::{self, File, OpenOptions};
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::marker::{Kind, Marker, Piece, Scanner};
use super::{slices, typed_ahead};
use crate::os::fs::PRIVATE_FILE;
use crate::os::process::{CHUNK, read_ready};
use crate::os::{interrupt, paths};
use crate::shell::LiveShell;
use crate::text::clip::HeadAndTail;

const KEPT_EACH_END: usize = 48 << 10;
const SLICES_PER_SHELL: usize = 80;
/// How many commands people type while one is still running.
const TYPED_AHEAD: usize = 8;
/// Of what a line editor has drawn, and of the keys that were echoed.
const LONGEST_TYPED: usize = 16 << 10;
/// Nested shells, and those that have come and gone.
const KNOWN_SHELLS: usize = 32;

fn lock_path(runtime_dir: &Path, terminal: i32) -> PathBuf {
    runtime_dir.join(format!("recorder-{terminal}"))
}

pub fn is_running(terminal: i32) -> bool {
    File::open(lock_path(&paths::runtime_dir(), terminal))
        .is_ok_and(|lock| lock.try_lock_shared().is_err())
}

/// The arguments with which xchat becomes the recorder of a terminal.
pub fn arguments(terminal: i32) -> [String; 4] {
    [
        "hook".into(),
        "record".into(),
        paths::runtime_dir().to_string_lossy().into_owned(),
        terminal.to_string(),
    ]
}

/// Reads `input` to its end. Whatever else fails, it goes on reading, or tmux would pile it up.
pub fn run(mut input: impl Read, runtime_dir: &Path, terminal: i32) {
    let path = lock_path(runtime_dir, terminal);
    let lock = OpenOptions::new().append(true).create(true).mode(PRIVATE_FILE).open(&path);
    let _ = lock.as_ref().map(File::lock);
    let mut recorder =
        Recorder { runtime_dir, shells: VecDeque::new(), open: None, drawn: Vec::new() };
    let (mut scanner, mut buffer) = (Scanner::default(), vec![0; CHUNK]);
    while let Some(bytes) =
        read_ready(&mut input, &mut buffer).filter(|_| interrupt::check().is_ok())
    {
        scanner.push(bytes, |piece| recorder.take(piece));
    }
    let _ = fs::remove_file(path);
    // One that has a transcript needs its folder until that is brought up to date.
    let ended = recorder.shells.into_iter().map(|known| known.shell).filter(LiveShell::is_dead);
    ended.filter(|shell| shell.session().is_none()).for_each(LiveShell::remove);
}

struct Known {
    token: String,
    shell: LiveShell,
    /// Markers up to this number have been dealt with, and are replays if they come again.
    last_number: u64,
    slices: VecDeque<Slice>,
}

struct Slice {
    id: String,
    singles: String,
}

struct Open {
    token: String,
    number: u64,
    output: HeadAndTail,
    /// The characters that arrived by themselves, as the echo of keys does.
    singles: String,
}

impl Open {
    fn push(&mut self, bytes: &[u8]) {
        self.output.push(bytes);
        if bytes.len() <= 4 && self.singles.len() < LONGEST_TYPED {
            let single = str::from_utf8(bytes).ok().and_then(|text| text.parse::<char>().ok());
            self.singles.extend(single.filter(|c| !c.is_control()));
        }
    }
}

struct Recorder<'a> {
    runtime_dir: &'a Path,
    shells: VecDeque<Known>,
    open: Option<Open>,
    /// What came before the open command: its prompt, and its line.
    drawn: Vec<u8>,
}

impl Recorder<'_> {
    fn take(&mut self, piece: Piece<'_>) {
        match piece {
            Piece::Output(bytes) if let Some(open) = &mut self.open => open.push(bytes),
            Piece::Output(bytes) => {
                self.drawn.extend_from_slice(bytes);
                if self.drawn.len() > 2 * LONGEST_TYPED {
                    self.drawn.drain(..self.drawn.len() - LONGEST_TYPED);
                }
            }
            // A marker may have been among what was lost.
            Piece::Marker(Marker { kind: Kind::Loss, .. }) => self.open = None,
            Piece::Marker(marker) => self.mark(&marker),
        }
    }

    fn mark(&mut self, &Marker { kind, token, number, .. }: &Marker<'_>) {
        let Some(at) = self.find(token).filter(|at| number > self.shells[*at].last_number) else {
            return;
        };
        // Any marker of a nested shell ends the outer command's slice, which would otherwise hold
        // all that the inner shell runs, private or not.
        let own = self.open.take().filter(|open| open.token == token && open.number == number);
        if kind == Kind::Start {
            let fresh = || Open {
                token: token.to_owned(),
                number,
                output: HeadAndTail::new(KEPT_EACH_END),
                singles: String::new(),
            };
            // bash starts each line of a paste anew.
            self.open = Some(own.unwrap_or_else(fresh));
            return;
        }
        let known = &mut self.shells[at];
        known.last_number = number;
        let (id, drawn) = (format!("{token}-{number}"), std::mem::take(&mut self.drawn));
        if kind == Kind::Keep {
            let (output, singles) = own.map(|open| (open.output, open.singles)).unzip();
            slices::save(&known.shell, &id, output);
            known.slices.push_back(Slice { id, singles: singles.unwrap_or_default() });
            let surplus = known.slices.len().saturating_sub(SLICES_PER_SHELL);
            known
                .slices
                .drain(..surplus)
                .for_each(|oldest| slices::forget(&known.shell, &oldest.id));
            return;
        }
        if own.is_some() {
            let typed = typed_ahead::candidates(&String::from_utf8_lossy(&drawn));
            for slice in known.slices.iter().rev().take(TYPED_AHEAD) {
                slices::clean(&known.shell, &slice.id, &typed, &slice.singles);
            }
        }
        slices::note_cleaned(&known.shell, &id);
    }

    fn find(&mut self, token: &str) -> Option<usize> {
        if let Some(at) = self.shells.iter().position(|known| known.token == token) {
            return Some(at);
        }
        let shell = LiveShell::all_in(self.runtime_dir)
            .find(|shell| shell.token().as_deref() == Some(token))?;
        // A shell that has read its rc file again has a new token, and its old slices.
        let former = self.shells.iter().position(|known| known.shell.dir() == shell.dir());
        let slices = former
            .and_then(|at| self.shells.remove(at))
            .map(|known| known.slices)
            .unwrap_or_default();
        self.shells.truncate(KNOWN_SHELLS - 1);
        self.shells.push_front(Known { token: token.to_owned(), shell, last_number: 0, slices });
        Some(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The slices that a stream leaves, in which `<Sa-1>` stands for a marker. `a` and `b` are shells.
    fn slices_of(stream: &str) -> Vec<String> {
        let scratch = tempfile::tempdir().unwrap();
        for (name, token) in [("1-1-1", "a"), ("2-1-1", "b")] {
            fs::create_dir(scratch.path().join(name)).unwrap();
            fs::write(scratch.path().join(name).join("token"), token).unwrap();
        }
        let marked = ["S", "E", "X", "L"].iter().fold(stream.replace('>', "\x07"), |text, kind| {
            text.replace(&format!("<{kind}"), &format!("\x1b]7770;{kind};"))
        });
        run(marked.as_bytes(), scratch.path(), 1);
        let ids = ["a", "b"]
            .into_iter()
            .flat_map(|token| (1..200).map(move |number| format!("{token}-{number}")));
        let load = |id: String| {
            let found =
                LiveShell::all_in(scratch.path()).find_map(|shell| slices::load(&shell, &id))?;
            Some(format!("{id} {}", found.fit(100)))
        };
        ids.filter_map(load).collect()
    }

    #[test]
    fn only_what_the_shell_vouches_for_is_kept() {
        for (stream, kept) in [
            (
                "$ <Sa-1>one<Ea-1>$ <Sa-2>private<Xa-2><Sa-3>two<Sa-3> lines<Ea-3>",
                &["a-1 one", "a-3 two lines"][..],
            ),
            ("<Sa-1>x<Ec-1><Sc-2>y<Ea-1>", &["a-1 xy"]),
            ("<Sa-1>x<Ea-1><Sa-2>replay<Sa-1>ed<Ea-1><Ea-2>", &["a-1 x", "a-2 replayed"]),
            ("<Sa-1><Xb-1><Sb-2>private<Xb-2><Sb-3>inner<Eb-3>bye<Ea-1>", &["b-3 inner"]),
            ("<Sa-1>some<L0-0>rest<Ea-1>", &[]),
        ] {
            assert_eq!(slices_of(stream), kept, "{stream}");
        }
    }

    #[test]
    fn the_oldest_slices_make_room() {
        let kept = slices_of(&(1..150).map(|n| format!("<Sa-{n}>x<Ea-{n}>")).collect::<String>());
        assert_eq!((kept.len(), kept[0].as_str()), (SLICES_PER_SHELL, "a-70 x"));
    }
}
