//! A scratch home, working folder and server, and the ways to run xchat among them.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use nix::sys::signal::{SigHandler, Signal, signal};

use super::server::{Reply, Server};
use super::terminal::Terminal;
use super::{assert_has, find};

pub const XCHAT: &str = env!("CARGO_BIN_EXE_xchat");
pub const KEY: &str = "plain-test-key";

pub const FROB_PAGE: &str = ".TH FROB 1\n.SH NAME\nfrob \\- polish files\n.SH SYNOPSIS\n.B frob\n[OPTION]... FILE...\n\
    .SH OPTIONS\n.TP\n\\-d, \\-\\-deep\nGo into folders.\n.TP\n\\-q\nSay nothing.\n.TP\n\\-l, \\-\\-level=GRIT\nHow finely to polish.\n";

pub struct World {
    pub server: Server,
    pub root: PathBuf,
    pub work: PathBuf,
    _scratch: tempfile::TempDir,
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert_has(&self.stderr, text);
        self
    }
}

/// Starts a session of its own, so that it cannot reach the terminal of whoever runs the tests, and heeds
/// Ctrl-C and a hang-up again, which a run in the background has inherited as ignored.
pub fn detach() -> std::io::Result<()> {
    for key in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGHUP] {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(key, SigHandler::SigDfl) }?;
    }
    Ok(nix::unistd::setsid().map(drop)?)
}

pub fn spawn(command: &mut Command) -> Child {
    // SAFETY: `detach` makes only async-signal-safe calls.
    unsafe { command.pre_exec(detach) };
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn run(command: &mut Command) -> Outcome {
    Outcome::of(spawn(command))
}

pub fn run_piped(command: &mut Command, input: impl Into<Vec<u8>>) -> Outcome {
    let mut child = spawn(command.stdin(Stdio::piped()));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.into());
    thread::spawn(move || stdin.write_all(&input));
    Outcome::of(child)
}

impl World {
    pub fn new() -> Self {
        Self::below(&std::env::temp_dir())
    }

    pub fn below(parent: &Path) -> Self {
        let scratch = tempfile::tempdir_in(parent).unwrap();
        let root = scratch.path().canonicalize().unwrap();
        for dir in ["home", "work", "run", "bin"] {
            fs::create_dir(root.join(dir)).unwrap();
        }
        std::os::unix::fs::symlink(XCHAT, root.join("bin/xchat")).unwrap();
        Self { server: Server::start(), work: root.join("work"), root, _scratch: scratch }
    }

    /// Any program, with nothing of the real environment.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let path =
            format!("{}:{}", self.root.join("bin").display(), std::env::var("PATH").unwrap());
        command.env_clear().current_dir(&self.work).stdin(Stdio::null());
        command.env("HOME", self.root.join("home")).env("XDG_RUNTIME_DIR", self.root.join("run"));
        command.env("PATH", path).env("LANG", "C.UTF-8").env("TERM", "xterm-256color");
        command
            .env("OPENAI_BASE_URL", self.server.url())
            .env("OPENAI_API_KEY", KEY)
            .env("OPENAI_MODEL", "scripted");
        command
    }

    /// xchat, with arguments split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(XCHAT);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn xchat(&self, arguments: &str) -> Outcome {
        run(&mut self.command(arguments))
    }

    pub fn terminal(&self, arguments: &str) -> Terminal {
        Terminal::start(self.command(arguments), 80)
    }

    /// Has the model make these calls in one turn of `xchat ARGUMENTS`, and returns their results.
    pub fn results(&self, arguments: &str, calls: &[(&str, serde_json::Value)]) -> Vec<String> {
        self.server.script([Reply::calls(calls), Reply::text("done")]);
        self.xchat(arguments).exits(0);
        let request = self.server.last();
        let contents = request.contents();
        contents[contents.len() - calls.len()..].iter().map(|text| (*text).to_owned()).collect()
    }

    /// Writes a file, by its path from the working folder.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.work.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn write_program(&self, name: &str, script: &str) {
        let mut install = self.program("sh");
        // Written by another process: a file that one of our threads holds open cannot be run.
        install
            .args(["-c", "cat >\"$0\" && chmod +x \"$0\""])
            .arg(self.root.join("bin").join(name));
        run_piped(&mut install, format!("#!/bin/sh\n{script}\n")).exits(0);
    }

    /// Installs `frob`, which notes any call in ../frob-ran, with a manual of its own.
    pub fn install_frob(&self) {
        self.write_program("frob", "echo called >>../frob-ran");
        self.write("../share/man/man1/frob.1", FROB_PAGE);
    }

    /// Adds a command to the transcript ../past.xml.
    pub fn ran(&self, line: &str, exit: i32, output: Option<&str>) {
        let output =
            output.map_or(String::new(), |text| format!("<output><![CDATA[\n{text}\n]]></output>"));
        let earlier = fs::read_to_string(self.work.join("../past.xml"))
            .unwrap_or("<chat>".into())
            .replace("</chat>", "");
        let cwd = self.work.display();
        let command = format!(
            "<command by=\"user\" cwd=\"{cwd}\" shell=\"bash\" exit=\"{exit}\"><line><![CDATA[\n{line}\n]]></line>{output}</command>"
        );
        self.write("../past.xml", format!("{earlier}{command}</chat>"));
    }

    pub fn configure(&self, ini: &str) {
        self.write("../home/.config/xchat/config.ini", ini);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.work.join(path)).unwrap()
    }

    pub fn exists(&self, path: &str) -> bool {
        self.work.join(path).symlink_metadata().is_ok()
    }

    /// A transcript, once an independent parser has accepted it.
    #[track_caller]
    pub fn xml(&self, path: impl AsRef<Path>) -> String {
        if let Some(xmllint) = find("xmllint") {
            let outcome =
                run(self.program(xmllint).args(["--noout", "--huge"]).arg(path.as_ref())).exits(0);
            assert_eq!(outcome.stderr, "");
        }
        fs::read_to_string(self.work.join(path)).unwrap()
    }

    pub fn sessions(&self) -> Vec<PathBuf> {
        files_below(&self.root.join("home/.local/share/xchat/sessions"))
    }

    #[track_caller]
    pub fn only_session(&self) -> String {
        let sessions = self.sessions();
        assert_eq!(sessions.len(), 1, "{sessions:?}");
        self.xml(&sessions[0])
    }

    /// Everything that xchat has stored, in the home folder and the runtime folder, and has sent.
    pub fn everything_kept(&self) -> String {
        let files = ["home/.local/share/xchat", "home/.cache/xchat", "run"]
            .map(|dir| files_below(&self.root.join(dir)));
        let stored = files.concat().into_iter().filter_map(|file| fs::read(file).ok());
        let sent = self.server.requests().into_iter().map(|request| request.body.to_string());
        stored.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).chain(sent).collect()
    }
}

pub fn files_below(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// The text of each element of this name, as xchat writes them.
pub fn texts<'a>(xml: &'a str, name: &str) -> Vec<&'a str> {
    let elements = xml.split(&format!("<{name}")).skip(1).collect::<Vec<_>>();
    let text = |element: &'a str| {
        element.split_once('>')?.1.strip_prefix("<![CDATA[\n")?.split("\n]]></").next()
    };
    elements.into_iter().filter_map(text).collect()
}
