//! Which shell is really running. `$SHELL` names only the login shell, so it is the last resort.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::LiveShell;
use crate::config::variable;
use crate::error::Result;
use crate::event::Observer;
use crate::os::process::{tool_shell, unattended};
use crate::os::{fs, paths, procfs};
use crate::syntax::Dialect;

/// Programs that start us on a shell's behalf.
const GO_BETWEENS: &[&str] = &["sudo", "doas", "env", "time", "timeout", "nice", "xargs", "cargo"];

#[derive(Clone)]
pub struct RunningShell {
    pub dialect: Dialect,
    pub path: PathBuf,
    version: Option<String>,
}

impl RunningShell {
    /// `known` is the word of a hook that has called us.
    pub fn detect(known: Option<Dialect>) -> Self {
        let hooked = LiveShell::hooked().and(variable("XCHAT_SHELL")).and_then(|said| {
            let (name, version) = said.split_once(' ')?;
            Some((Dialect::from_name(name)?, version.to_owned()))
        });
        let login = variable("SHELL").map(PathBuf::from).filter(|path| path.is_file());
        let paths =
            [calling_program(), login].map(|path| path.and_then(|p| Some((dialect_of(&p)?, p))));
        let [caller, login] =
            paths.each_ref().map(|found| found.as_ref().map(|(dialect, _)| *dialect));
        let dialect = known.or(caller).or(hooked.as_ref().map(|(dialect, _)| *dialect)).or(login);
        let dialect = dialect.unwrap_or(Dialect::Bash);
        let path =
            paths.into_iter().flatten().find(|(found, _)| *found == dialect).map(|(_, path)| path);
        Self {
            dialect,
            path: path.or_else(|| paths::find_program(dialect.name())).unwrap_or_else(tool_shell),
            version: hooked.filter(|(hooked, _)| *hooked == dialect).map(|(_, version)| version),
        }
    }

    /// The version from the hooks, or else from the shell itself, once for each build of it.
    pub fn version(&self, observer: &dyn Observer) -> Result<Option<String>> {
        let (None, Ok(file)) = (&self.version, self.path.metadata()) else {
            return Ok(self.version.clone());
        };
        let dir = paths::cache_dir()?;
        let cached =
            dir.join(format!("{}-{}-{}.version", self.dialect.name(), file.len(), file.mtime()));
        if let Ok(version) = std::fs::read_to_string(&cached) {
            return Ok(Some(version));
        }
        let mut command = Command::new(&self.path);
        command.arg("--version");
        let said =
            unattended::output(command, Duration::from_secs(2), observer)?.unwrap_or_default();
        let mut numbers = said.split(|c: char| !c.is_ascii_digit() && c != '.');
        let version = numbers.find(|word| word.contains('.') && word.len() > 2).map(String::from);
        if let Some(version) = &version {
            let _ = fs::create_private_dirs(&dir)
                .and_then(|()| fs::write_state(&cached, version.as_bytes()));
        }
        Ok(version)
    }
}

fn calling_program() -> Option<PathBuf> {
    let parent = std::os::unix::process::parent_id().cast_signed();
    let ancestors = std::iter::successors(Some(parent), |pid| procfs::parent(*pid));
    let is_go_between = |path: &PathBuf| GO_BETWEENS.iter().any(|name| path.ends_with(name));
    ancestors.take(5).map_while(procfs::executable).find(|path| !is_go_between(path))
}

/// The name may carry a version, as in `zsh-5.9`.
fn dialect_of(path: &Path) -> Option<Dialect> {
    let name = path.file_name()?.to_str()?;
    Dialect::from_name(name.trim_end_matches(|c: char| !c.is_ascii_alphabetic()))
}
