//! Adding xchat's lines to a shell's start-up file, and taking them out.

use std::borrow::Cow;

use rust_i18n::t;

use super::Wizard;
use crate::error::Result;
use crate::event::Observer;
use crate::shell::RunningShell;
use crate::shell::hooks::Extras;
use crate::shell::startup::StartupFile;
use crate::syntax::Dialect;

fn trade_off() -> Cow<'static, str> {
    t!(
        "With capture, xchat sees why a command failed outside tmux too, but your shell runs under a \
    small proxy, and output is kept until the shell exits."
    )
}

fn about_the_guard() -> Cow<'static, str> {
    t!("With the guard, which is recommended, the files of an `rm`, `mv` or `>` that you type are \
    saved first, so that `xchat undo` takes it back. They keep their disk space for up to a week.")
}

impl Wizard<'_> {
    pub(super) fn add_hooks(&self) -> Result<()> {
        if self.flags.no_hook {
            return Ok(());
        }
        let (ui, dialect) = (self.ui, RunningShell::detect(self.flags.shell).dialect);
        let file = StartupFile::read(dialect, ui)?;
        if let Some(line) = file.own_line {
            ui.notice(&t!(
                "%{file} loads the hooks already, on line %{line}, and is left as it is.",
                file = file.path.display(),
                line = line
            ));
            return Ok(());
        }
        let capture = match file.extras() {
            _ if self.flags.capture || self.flags.no_capture => self.flags.capture,
            Some(extras) => extras.capture,
            None if self.may_ask => {
                ui.show_paragraph(&trade_off());
                ui.confirm(&t!("Capture output?"))?
            }
            None => false,
        };
        let guard = match file.extras() {
            _ if self.flags.guard || self.flags.no_guard => self.flags.guard,
            Some(Extras { guard: true, .. }) => true,
            _ if self.may_ask => {
                ui.show_paragraph(&about_the_guard());
                ui.offer(&t!("Guard the commands that you type?"))?
            }
            _ => false,
        };
        let extras = Extras { capture, guard };
        let new = file.with_hooks(dialect, extras);
        if new == file.bytes {
            ui.notice(&t!("%{file} has the hook line already.", file = file.path.display()));
        } else if !self.change_file(&file.path, &file.bytes, &new)? {
            return Ok(());
        }
        self.change_login_file(&file, dialect, extras)?;
        if new != file.bytes {
            ui.show_paragraph(&t!("Open a new shell, type what you want, and press Ctrl-G. `xchat doctor` checks that all is well."));
        }
        Ok(())
    }

    fn change_login_file(&self, rc: &StartupFile, dialect: Dialect, extras: Extras) -> Result<()> {
        let Some(file) = rc.before_it(dialect)? else { return Ok(()) };
        let new = file.with_opening(dialect, extras);
        if new != file.bytes {
            self.change_file(&file.path, &file.bytes, &new)?;
        }
        Ok(())
    }

    /// From the shell that is named, or else from all.
    pub(super) fn remove_hooks(&self) -> Result<()> {
        let (ui, mut has_found, mut failure) = (self.ui, false, None);
        let is_meant = |dialect: &&Dialect| self.flags.shell.is_none_or(|named| named == **dialect);
        for dialect in Dialect::ALL.iter().filter(is_meant) {
            match self.remove_from(*dialect) {
                Ok(had_hooks) => has_found |= had_hooks,
                Err(error) if error.ends_the_run() => return Err(error),
                // One file's trouble is no reason to leave the lines in the others.
                Err(error) => failure.replace(error).iter().for_each(|earlier| ui.report(earlier)),
            }
        }
        failure.map_or(Ok(()), Err)?;
        ui.notice(&if has_found {
            t!("Your config and sessions stay.")
        } else {
            t!("No start-up file has xchat's lines.")
        });
        Ok(())
    }

    /// Returns whether the file loaded the hooks.
    fn remove_from(&self, dialect: Dialect) -> Result<bool> {
        let file = StartupFile::read(dialect, self.ui)?;
        if file.extras().is_some() {
            self.change_file(&file.path, &file.bytes, &file.without_hooks())?;
        }
        self.change_login_file(&file, dialect, Extras::default())?;
        if file.own_line.is_some() {
            let path = file.path.display();
            self.ui.warn(&t!(
                "%{file} loads the hooks with a line of your own, which stays",
                file = path
            ));
        }
        Ok(file.loads_hooks())
    }
}
