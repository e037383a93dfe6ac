//! xchat's lines in a shell's start-up file. The file is handled as bytes, since it may be in any encoding.

use std::ops::Range;
use std::path::PathBuf;

use super::hooks::loading_line;
use crate::config::variable;
use crate::error::{Error, Result};
use crate::syntax::{Dialect, quote};
use crate::{fs, paths};

const FIRST: &str = "# >>> xchat: `xchat setup --remove` takes these lines out >>>";
const LAST: &str = "# <<< xchat <<<";

pub struct StartupFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// Where the lines that `setup` has added are.
    block: Option<Range<usize>>,
    /// The number of a line outside them that loads the hooks.
    pub own_line: Option<usize>,
}

fn path_of(dialect: Dialect) -> Result<PathBuf> {
    let home = paths::home()?;
    Ok(match dialect {
        // There, each new window is a login shell, which does not read .bashrc.
        Dialect::Bash if cfg!(target_os = "macos") && home.join(".bash_profile").exists() => {
            home.join(".bash_profile")
        }
        Dialect::Bash => home.join(".bashrc"),
        Dialect::Zsh => variable("ZDOTDIR").map_or(home, PathBuf::from).join(".zshrc"),
        Dialect::Fish => paths::config_dir()?.with_file_name("fish").join("config.fish"),
    })
}

/// The lines to add. They do nothing once xchat is gone.
pub fn block(dialect: Dialect, has_capture: bool) -> String {
    let binary = paths::own_name();
    let (hook, name) = (
        loading_line(dialect, &binary, if has_capture { " --capture" } else { "" }),
        dialect.name(),
    );
    let binary = quote(&binary);
    let lines = match dialect {
        Dialect::Fish => format!(
            "if status is-interactive; and type -q {binary}\n    {hook}\n    {binary} completions fish | source\nend"
        ),
        _ => {
            let if_able =
                if dialect == Dialect::Zsh { "(( ! $+functions[compdef] )) || " } else { "" };
            format!(
                "if [[ $- == *i* ]] && command -v {binary} >/dev/null; then\n    {hook}\n    {if_able}eval \"$({binary} completions {name})\"\nfi"
            )
        }
    };
    format!("{FIRST}\n{lines}\n{LAST}\n")
}

impl StartupFile {
    pub fn read(dialect: Dialect) -> Result<Self> {
        let path = path_of(dialect)?;
        let bytes = fs::read_if_present(&path, 16)
            .map_err(|error| Error::io("read", &path, &error))?
            .unwrap_or_default();
        let (mut at, mut opened, mut block, mut own_line) = (0, None, None, None);
        for (number, raw) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            let line = String::from_utf8_lossy(raw.trim_ascii());
            match opened {
                None if line.starts_with("# >>> xchat") && block.is_none() => {
                    opened = Some((at, number))
                }
                Some((start, _)) if line == LAST => {
                    (block, opened) = (Some(start..at + raw.len()), None)
                }
                None if !line.starts_with('#')
                    && line.contains("xchat")
                    && line.contains(&format!(" init {}", dialect.name())) =>
                {
                    own_line = own_line.or(Some(number));
                }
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
        Ok(Self { path, bytes, block, own_line })
    }

    pub fn block(&self) -> Option<String> {
        self.block.clone().map(|block| String::from_utf8_lossy(&self.bytes[block]).into_owned())
    }

    pub fn loads_hooks(&self) -> bool {
        self.block.is_some() || self.own_line.is_some()
    }

    /// The file with these lines in place of xchat's, or else at its end.
    pub fn with(&self, lines: &str) -> Vec<u8> {
        let Range { start, end } = self.block.clone().unwrap_or(self.bytes.len()..self.bytes.len());
        let is_mid_line = self.bytes[..start].last().is_some_and(|byte| *byte != b'\n');
        [
            &self.bytes[..start],
            if is_mid_line { b"\n" } else { b"" },
            lines.as_bytes(),
            &self.bytes[end..],
        ]
        .concat()
    }
}
