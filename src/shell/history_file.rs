//! The shell's own history file.

use std::borrow::Cow;
use std::path::PathBuf;

use crate::config::variable;
use crate::os::{fs, paths};
use crate::syntax::Dialect;

const LARGEST_MB: u64 = 256;
/// zsh writes some bytes as this one and then the byte with its sixth bit flipped.
const META: u8 = 0x83;

pub struct HistoryFile {
    dialect: Dialect,
    text: String,
}

fn path(dialect: Dialect) -> Option<PathBuf> {
    let home = paths::home().ok()?;
    let usual = match dialect {
        Dialect::Bash => vec![home.join(".bash_history")],
        Dialect::Zsh => {
            let folder = variable("ZDOTDIR").map_or(home, PathBuf::from);
            [".zsh_history", ".histfile", ".zhistory"].map(|name| folder.join(name)).into()
        }
        Dialect::Fish => {
            return Some(paths::data_dir().ok()?.with_file_name("fish").join("fish_history"));
        }
    };
    let named = ["XCHAT_HISTFILE", "HISTFILE"].into_iter().find_map(variable).map(PathBuf::from);
    named.into_iter().chain(usual).find(|file| file.is_file())
}

impl HistoryFile {
    /// One that cannot be read is empty.
    pub fn of(dialect: Dialect) -> Self {
        let mut bytes = path(dialect)
            .and_then(|it| fs::read_if_present(&it, LARGEST_MB).ok()?)
            .unwrap_or_default();
        if matches!(dialect, Dialect::Zsh) && bytes.contains(&META) {
            let mut follows_meta = false;
            bytes.retain_mut(|byte| {
                *byte ^= if follows_meta { 0x20 } else { 0 };
                follows_meta = !follows_meta && *byte == META;
                !follows_meta
            });
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into());
        Self { dialect, text }
    }

    /// Each command as the file has it, oldest first, with its time in seconds if that is known.
    pub fn entries(&self) -> Vec<(&str, Option<i64>)> {
        let (mut entries, mut at, mut time) =
            (Vec::<(std::ops::Range<usize>, Option<i64>)>::new(), 0, None);
        // Whether the next line belongs to the last entry.
        let mut goes_on = false;
        for row in self.text.split_inclusive('\n') {
            let line = row.trim_end_matches(['\n', '\r']);
            let (end, last) = (at + line.len(), entries.last_mut());
            at += row.len();
            let command = match (self.dialect, last) {
                (Dialect::Fish, Some(last)) if let Some(when) = line.strip_prefix("  when: ") => {
                    last.1 = when.parse().ok();
                    None
                }
                (Dialect::Fish, _) => line.strip_prefix("- cmd: "),
                (Dialect::Bash, _)
                    if let Some(Ok(when)) = line.strip_prefix('#').map(str::parse) =>
                {
                    time = Some(when);
                    None
                }
                (_, Some(last)) if goes_on => {
                    last.0.end = end;
                    None
                }
                (Dialect::Zsh, _)
                    if let Some((stamp, rest)) =
                        line.strip_prefix(": ").and_then(|it| it.split_once(';')) =>
                {
                    time = stamp.split(':').next().and_then(|it| it.parse().ok());
                    Some(if time.is_some() { rest } else { line })
                }
                _ => Some(line),
            };
            entries.extend(command.map(|it| (end - it.len()..end, time.take())));
            goes_on = matches!(self.dialect, Dialect::Zsh) && line.ends_with('\\');
        }
        entries.into_iter().map(|(span, time)| (&self.text[span], time)).collect()
    }

    /// An entry as it was typed.
    pub fn unescaped<'a>(&self, entry: &'a str) -> Cow<'a, str> {
        match self.dialect {
            Dialect::Zsh => entry.replace("\\\n", "\n").into(),
            Dialect::Fish => entry
                .split(r"\\")
                .map(|it| it.replace(r"\n", "\n"))
                .collect::<Vec<_>>()
                .join("\\")
                .into(),
            Dialect::Bash => entry.into(),
        }
    }
}
