//! A real interactive shell with xchat's hooks, typed at as a person would.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::Command;

use super::terminal::{CTRL_G, Terminal, View};
use super::{World, find};

pub const PROMPT: &str = "ready> ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Bash,
    Zsh,
    Fish,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Capture {
    None,
    Tmux,
    Proxy,
}

/// Makes one test for each shell out of a function that takes a [`Setup`].
#[macro_export]
macro_rules! in_each_shell {
    ($($test:ident),* $(,)?) => {$(
        $crate::in_each_shell!(@ $test: bash, bash4, zsh, fish3, fish4);
    )*};
    (@ $test:ident: $($shell:ident),*) => {
        mod $test {$(
            #[test]
            fn $shell() {
                if let Some(setup) = $crate::support::shell::Setup::new(stringify!($shell)) {
                    super::$test(setup);
                }
            }
        )*}
    };
}

/// Under plain `cargo test`, the system's fish stands in for its own major version.
fn find_shell(name: &str) -> Option<PathBuf> {
    let version = || Command::new("fish").arg("--version").output().ok();
    let is_the_systems = name.strip_prefix("fish").is_some_and(|major| {
        version().is_some_and(|said| {
            String::from_utf8_lossy(&said.stdout).contains(&format!("version {major}."))
        })
    });
    find(if is_the_systems { "fish" } else { name })
}

pub struct Setup {
    pub world: World,
    pub family: Family,
    pub name: &'static str,
    pub program: PathBuf,
    /// Lines of the rc file, before and after ours.
    pub before: String,
    pub after: String,
    pub columns: u16,
    pub capture: Capture,
    pub guard: bool,
}

impl Setup {
    /// `tests/run` puts `bash4`, `fish3` and `fish4` on the PATH.
    pub fn new(name: &'static str) -> Option<Self> {
        let family = match &name[..3] {
            "bas" => Family::Bash,
            "zsh" => Family::Zsh,
            _ => Family::Fish,
        };
        let (before, after) = Default::default();
        Some(Self {
            program: find_shell(name)?,
            world: World::new(),
            family,
            name,
            before,
            after,
            columns: 80,
            capture: Capture::None,
            guard: false,
        })
    }

    pub fn pick<T>(&self, bash: T, zsh: T, fish: T) -> T {
        match self.family {
            Family::Bash => bash,
            Family::Zsh => zsh,
            Family::Fish => fish,
        }
    }

    /// The line that loads a tool's script, such as `xchat init`.
    pub fn load(&self, command: &str) -> String {
        let shell = self.pick("bash", "zsh", "fish");
        let command = command.replace("SHELL", shell);
        if self.family == Family::Fish {
            format!("{command} | source")
        } else {
            format!("eval \"$({command})\"")
        }
    }

    pub fn with(self, capture: Capture) -> Self {
        Self { capture, ..self }
    }

    pub fn start(&self) -> Shell {
        self.start_as(self.command())
    }

    pub fn start_as(&self, command: Command) -> Shell {
        let shell = Shell(Terminal::start(command, self.columns));
        shell.wait_for_line("");
        shell
    }

    /// Writes the start-up files, and gives the command that starts the shell.
    pub fn command(&self) -> Command {
        let capture = if self.capture == Capture::Proxy { " --capture" } else { "" };
        let init =
            &format!("xchat init SHELL{capture}{}", if self.guard { " --guard" } else { "" });
        let (file, basics) = self.pick(
            (".bashrc", "PS1='top\\nready> '"),
            (".zshrc", "PS1=$'top\\nready> '; HISTSIZE=100; bindkey -e"),
            (
                ".config/fish/config.fish",
                "set fish_greeting; function fish_mode_prompt; end; function fish_prompt; printf 'top\\nready> '; end",
            ),
        );
        let rc = [basics, &self.before, &self.load(init), &self.after, ""].join("\n");
        self.world.write(&format!("../home/{file}"), rc);
        // Without this folder, fish starts to build completions from every manual page.
        self.world.write("../home/.local/share/fish/generated_completions/none", "");
        self.world.write("../home/.cache/fish/generated_completions/none", "");
        let mut command = match self.capture {
            Capture::Tmux => {
                // The server ends with its one client, however the test does.
                self.world.write("../tmux.conf", "set -g status off\nset -g exit-unattached on\nset -g default-terminal screen-256color\n");
                let mut tmux = self.world.program("tmux");
                tmux.args(["-S", "../tmux.socket", "-f", "../tmux.conf", "new-session", "env"])
                    .arg(&self.program);
                tmux
            }
            _ => self.world.program(&self.program),
        };
        command.args(self.pick(&[][..], &["--no-globalrcs"], &[]));
        command
    }
}

pub struct Shell(Terminal);

impl Deref for Shell {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.0
    }
}

impl DerefMut for Shell {
    fn deref_mut(&mut self) -> &mut Terminal {
        &mut self.0
    }
}

fn has_line(view: &View, line: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let shown = view.before_cursor();
    !shown.ends_with('\n') && squeezed(&shown).ends_with(&squeezed(&format!("{PROMPT}{line}")))
}

impl Shell {
    /// Waits until the command line holds exactly this, with the cursor at its end.
    #[track_caller]
    pub fn wait_for_line(&self, line: &str) {
        self.wait(&format!("{PROMPT}{line}"), |view| has_line(view, line));
    }

    #[track_caller]
    pub fn type_line(&self, line: &str) {
        self.send(line);
        self.wait_for_line(line);
    }

    /// Sends keys, and waits for a new prompt further down whose line holds `line`.
    #[track_caller]
    pub fn press(&self, keys: &str, line: &str) {
        let row = self.look(View::row);
        self.send(keys);
        self.wait(&format!("a new {PROMPT}{line}"), |view| {
            view.row() > row && has_line(view, line)
        });
    }

    #[track_caller]
    pub fn run(&self, line: &str) {
        self.type_line(line);
        self.press("\r", "");
    }

    /// Types words and presses Ctrl-G, which must leave `line` on the command line.
    #[track_caller]
    pub fn request(&self, words: &str, line: &str) {
        self.type_line(words);
        self.press(CTRL_G, line);
    }

    #[track_caller]
    pub fn exit(mut self) {
        // The space keeps it out of the record in fish, the one shell that would get that far.
        self.type_line(" exit 0");
        self.send("\r");
        assert_eq!(self.finish(), 0);
    }
}
