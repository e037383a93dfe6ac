//! `xchat setup`: a model and the shell's keys, each change shown before it is made.

mod model;
mod service;
mod shell;

use std::path::Path;

use rust_i18n::t;

use super::arguments::{Options, Setup};
use super::load;
use crate::config::{Config, Untrusted};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs::{self, Staged};
use crate::terminal::{self, Ui};

struct Wizard<'a> {
    options: &'a Options,
    config: Config,
    ui: &'a Ui,
    flags: &'a Setup,
    /// Whether a choice that no flag has made can be put to the user.
    may_ask: bool,
}

pub fn run(options: &Options, flags: &Setup, ui: &Ui) -> Result<()> {
    let may_ask = terminal::is_interactive() && !options.yes;
    if options.api_key.is_some() {
        return Err(Error::usage(t!("setup never writes a key to disk"))
            .hint(t!("Export it and name the variable with --key-env, or give a command that prints it with --key-cmd.")));
    } else if !may_ask && !options.yes {
        return Err(Error::declined(t!("setup asks questions, and there is no terminal")).hint(
            match flags.remove {
                true => t!("--yes agrees to each change."),
                false => {
                    t!("Answer them with flags, as in: xchat setup -p ollama --shell bash --yes")
                }
            },
        ));
    }
    // What is set up holds in every folder. Taking lines out needs no config, which may be the trouble.
    let config = match options.config.as_deref() {
        _ if flags.remove => Config::empty(),
        Some(path) if path.exists() => Config::load(Some(path), Untrusted::Ignore)?,
        Some(_) => Config::empty(),
        None => Config::users_own()?,
    };
    let mut wizard =
        Wizard { options, config: load::completed(config, options, ui), ui, flags, may_ask };
    if flags.remove {
        return wizard.remove_hooks();
    }
    // The keys are of use with no model, so they are offered even if that step fails.
    match wizard.set_up_model() {
        Err(error) if may_ask && !error.ends_the_run() => {
            ui.report(&error);
            wizard.add_hooks()?;
            Err(Error::new(error.kind, t!("no model was set up"))
                .hint(t!("`xchat setup` starts again. Everyday requests work without one.")))
        }
        outcome => outcome.and_then(|()| wizard.add_hooks()),
    }
}

impl Wizard<'_> {
    /// A question whose usual answer is yes.
    fn agrees(&self, question: &str) -> Result<bool> {
        Ok(!self.may_ask || self.ui.offer(question)?)
    }

    /// Shows a change to a file, asks, and makes it. False if the user says no.
    fn change_file(&self, path: &Path, old: &[u8], new: &[u8]) -> Result<bool> {
        // The lines around the change are the user's own, and may hold anything. Giving the last
        // of them its line break is no change to show.
        let [before, after] = [old, new].map(|bytes| {
            String::from_utf8_lossy(bytes).lines().flat_map(|line| [line, "\n"]).collect::<String>()
        });
        let diff = similar::TextDiff::from_lines(&before, &after)
            .unified_diff()
            .context_radius(0)
            .to_string();
        self.ui.show_change(path, &self.config.secrets.masker.mask_keys(&diff));
        if !self.agrees(&t!("Make this change?"))? {
            self.ui.notice(&t!("It is left as it was."));
            return Ok(false);
        }
        let failed = |error| Error::io("write", path, &error);
        if fs::read_if_present(path, 16).map_err(failed)?.unwrap_or_default() != old {
            return Err(Error::failed(t!(
                "%{file} was changed meanwhile, and is left so",
                file = path.display()
            ))
            .hint(t!("Run setup again.")));
        }
        let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty());
        dir.map_or(Ok(()), fs::create_private_dirs)
            .and_then(|()| Staged::new(path, new, fs::PRIVATE_FILE)?.replace_under_all_names())
            .map_err(failed)?;
        Ok(true)
    }
}
