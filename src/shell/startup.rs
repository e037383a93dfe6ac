//! xchat's lines in a shell's start-up file. The file is handled as bytes, since it may be in any encoding.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::hooks::{Extras, loading_line};
use crate::config::variable;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::process::unattended;
use crate::os::{fs, paths};
use crate::syntax::{Dialect, quote};

const FIRST: &str = "# >>> xchat: `xchat setup --remove` takes these lines out >>>";
const WHY_FIRST: &str = "# Capture starts the shell again, so what stands above this runs twice.";
const OPENING: &str = "# >>> xchat";
const LAST: &str = "# <<< xchat <<<";

pub struct StartupFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Where the lines that `setup` has added are. A merge of dotfiles can leave several sets.
    blocks: Vec<Range<usize>>,
    /// The number of a line outside them that loads the hooks.
    pub own_line: Option<usize>,
}

/// `.zshenv` often sets `ZDOTDIR` and does not export it, so only zsh can say what it is.
fn zsh_folder(observer: &dyn Observer) -> Result<Option<PathBuf>> {
    let Some(zsh) = paths::find_program("zsh") else {
        return Ok(variable("ZDOTDIR").map(Into::into));
    };
    let mut command = Command::new(zsh);
    command.args(["-c", r#"print -r -- $'\n'"$ZDOTDIR""#]);
    let printed = unattended::output(command, Duration::from_secs(5), observer)?;
    let said = printed
        .as_deref()
        .and_then(|text| text.lines().last())
        .filter(|line| line.starts_with('/'));
    Ok(said.map(String::from).or(variable("ZDOTDIR")).map(Into::into))
}

fn path_of(dialect: Dialect, observer: &dyn Observer) -> Result<PathBuf> {
    let home = paths::home()?;
    Ok(match dialect {
        // There, each new window is a login shell, which does not read .bashrc.
        Dialect::Bash if cfg!(target_os = "macos") && home.join(".bash_profile").exists() => {
            home.join(".bash_profile")
        }
        Dialect::Bash => home.join(".bashrc"),
        Dialect::Zsh => zsh_folder(observer)?.unwrap_or(home).join(".zshrc"),
        Dialect::Fish => paths::config_dir()?.with_file_name("fish").join("config.fish"),
    })
}

/// The file that a login shell reads before its rc file, if there is one.
fn login_path(dialect: Dialect, rc_file: &Path) -> Option<PathBuf> {
    let names = match dialect {
        Dialect::Bash => &[".bash_profile", ".bash_login", ".profile"][..],
        Dialect::Zsh => &[".zprofile"],
        Dialect::Fish => &[],
    };
    let mut paths = names.iter().map(|name| rc_file.with_file_name(name));
    paths.find(|path| path.exists()).filter(|path| path != rc_file)
}

/// This program, by the link on the `PATH` if there is one, which lasts through an upgrade.
fn own_path() -> PathBuf {
    let own = std::env::current_exe().unwrap_or_default();
    let is_it = |found: &PathBuf| found.canonicalize().is_ok_and(|found| found == own);
    paths::find_program("xchat").filter(is_it).unwrap_or_else(|| own.clone())
}

/// With capture, the shell starts again under the proxy, and all before that point runs twice. So these
/// lines come first. `PATH` may not be set yet, and any Bourne shell may read `.profile`.
fn opening_block(dialect: Dialect, extras: Extras) -> String {
    let binary = own_path().to_string_lossy().into_owned();
    let (hook, binary) = (loading_line(dialect, &binary, extras), quote(&binary));
    let version = format!("${{{}_VERSION-}}", dialect.name().to_uppercase());
    let lines = match dialect {
        Dialect::Fish => format!("if status is-interactive; and test -x {binary}\n    {hook}\nend"),
        _ => format!(
            "if [ -n \"{version}\" ] && [ \"${{-#*i}}\" != \"$-\" ] && [ -x {binary} ]; then\n    {hook}\nfi"
        ),
    };
    format!("{FIRST}\n{WHY_FIRST}\n{lines}\n{LAST}\n")
}

/// The lines that come after the user's own. They do nothing once xchat is gone.
fn block(dialect: Dialect, extras: Extras) -> String {
    // A stock `.profile` adds the folders at home to the `PATH` only after it has read the rc file.
    let is_at_home = paths::home().is_ok_and(|home| own_path().starts_with(home));
    let binary =
        if is_at_home { own_path().to_string_lossy().into_owned() } else { paths::own_name() };
    let (hook, name) = (loading_line(dialect, &binary, extras), dialect.name());
    let binary = quote(&binary);
    let bourne = |if_able: &str| {
        format!(
            "if [[ $- == *i* ]] && command -v {binary} >/dev/null; then\n    {hook}\n    {if_able}eval \"$({binary} completions {name})\"\nfi"
        )
    };
    let lines = match dialect {
        Dialect::Fish => format!(
            "if status is-interactive; and type -q {binary}\n    {hook}\n    {binary} completions fish | source\nend"
        ),
        Dialect::Zsh => bourne("(( ! $+functions[compdef] )) || "),
        Dialect::Bash => bourne(""),
    };
    format!("{FIRST}\n{lines}\n{LAST}\n")
}

fn loads_hooks(line: &str, dialect: Dialect) -> bool {
    let runs_text = ["eval", "source", "<("].iter().any(|word| line.contains(word));
    !line.starts_with('#')
        && runs_text
        && line.contains("xchat")
        && line.contains(&format!(" init {}", dialect.name()))
}

impl StartupFile {
    pub fn read(dialect: Dialect, observer: &dyn Observer) -> Result<Self> {
        Self::at(path_of(dialect, observer)?, dialect)
    }

    /// The file that a login shell reads before this one.
    pub fn before_it(&self, dialect: Dialect) -> Result<Option<Self>> {
        login_path(dialect, &self.path).map(|path| Self::at(path, dialect)).transpose()
    }

    fn at(path: PathBuf, dialect: Dialect) -> Result<Self> {
        let bytes = fs::read_if_present(&path, 16)
            .map_err(|error| Error::io("read", &path, &error))?
            .unwrap_or_default();
        let (mut at, mut opened, mut blocks, mut own_line) = (0, None, Vec::new(), None);
        for (number, raw) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            let line = String::from_utf8_lossy(raw.trim_ascii());
            match opened {
                Some(_) if line.starts_with(OPENING) => break,
                None if line.starts_with(OPENING) => opened = Some((at, number)),
                Some((start, _)) if line == LAST => {
                    blocks.push(start..at + raw.len());
                    opened = None;
                }
                None if loads_hooks(&line, dialect) => own_line = own_line.or(Some(number)),
                _ => {}
            }
            at += raw.len();
        }
        if let Some((_, number)) = opened {
            return Err(Error::at_line(
                &path,
                number,
                "xchat's lines start here, and their end mark is gone",
            )
            .hint(format!("Put `{LAST}` after them, or take them out by hand.")));
        }
        Ok(Self { path, bytes, blocks, own_line })
    }

    /// What xchat's lines ask for, if there are any.
    pub fn extras(&self) -> Option<Extras> {
        let block = self.blocks.last()?;
        Some(Extras { capture: self.says(block, "--capture"), guard: self.says(block, "--guard") })
    }

    fn says(&self, block: &Range<usize>, text: &str) -> bool {
        memchr::memmem::find(&self.bytes[block.clone()], text.as_bytes()).is_some()
    }

    pub fn loads_hooks(&self) -> bool {
        !self.blocks.is_empty() || self.own_line.is_some()
    }

    pub fn with_hooks(&self, dialect: Dialect, extras: Extras) -> Vec<u8> {
        Self::opened(self.with(&block(dialect, extras)), dialect, extras)
    }

    /// A login file needs only the lines that come first.
    pub fn with_opening(&self, dialect: Dialect, extras: Extras) -> Vec<u8> {
        Self::opened(self.without_hooks(), dialect, extras)
    }

    fn opened(mut bytes: Vec<u8>, dialect: Dialect, extras: Extras) -> Vec<u8> {
        if extras.capture {
            let must_lead = bytes.starts_with(b"#!") || bytes.starts_with("\u{feff}".as_bytes());
            let first_line = memchr::memchr(b'\n', &bytes).filter(|_| must_lead);
            let at = first_line.map_or(0, |end| end + 1);
            bytes.splice(at..at, opening_block(dialect, extras).into_bytes());
        }
        bytes
    }

    pub fn without_hooks(&self) -> Vec<u8> {
        self.with("")
    }

    /// The file with these lines in place of xchat's last ones, or else at its end.
    fn with(&self, lines: &str) -> Vec<u8> {
        let (mut kept, mut at) = (Vec::new(), 0);
        for block in &self.blocks {
            kept.extend(&self.bytes[at..block.start]);
            at = block.end;
        }
        let mut after = &self.bytes[at..];
        if self.blocks.last().is_none_or(|block| self.says(block, WHY_FIRST)) {
            kept.extend(std::mem::take(&mut after));
        }
        let before = &kept[..];
        let is_mid_line = before.last().is_some_and(|byte| *byte != b'\n') && !lines.is_empty();
        [before, if is_mid_line { b"\n" } else { b"" }, lines.as_bytes(), after].concat()
    }
}
