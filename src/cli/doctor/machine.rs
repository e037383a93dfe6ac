//! What this machine offers: a sandbox, previews and manuals.

use super::Finding;
use crate::agent::sandbox::Sandbox;
use crate::cli::check::this_machine;
use crate::config::Config;
use crate::config::SandboxSettings;
use crate::error::{Error, Result};
use crate::manual::Manuals;
use crate::os::paths;
use crate::os::process::tool_shell;
use crate::review::Review;
use crate::syntax::Dialect;
use crate::terminal::Ui;
use crate::undo::planner::UndoPlanner;

pub fn all(config: &mut Config, ui: &Ui) -> Result<Vec<Finding>> {
    Ok(vec![sandbox(config, ui)?, preview(config, ui)?, manuals()])
}

fn remedy(cause: &str, usual: &'static str) -> &'static str {
    match cause.contains("AppArmor") {
        true => "Run that once. Without `| sudo sh`, it shows what it would do.",
        false if cfg!(target_os = "macos") => "macOS has no bubblewrap. Undo works all the same.",
        false => usual,
    }
}

fn sandbox(config: &Config, ui: &Ui) -> Result<Finding> {
    let settings = &config.settings.sandbox;
    let is_on = settings.confines();
    let strict = SandboxSettings { enabled: true, has_backend: true, ..settings.clone() };
    let sandbox = Sandbox::new(
        strict,
        paths::working_dir().unwrap_or(std::env::temp_dir()),
        std::iter::empty(),
    );
    let install =
        |error: &Error| remedy(&error.message, "Install bubblewrap, and allow user namespaces.");
    Ok(match sandbox.bubblewrap(ui) {
        Ok(_) if is_on => Finding::good("sandbox", "The model's commands run in bubblewrap."),
        Ok(_) => Finding::absent(
            "sandbox",
            "It would work, and is switched off.",
            "Set enabled = true in [sandbox].",
        ),
        Err(error) if error.ends_the_run() => return Err(error),
        Err(error) if is_on => Finding::broken(
            "sandbox",
            format!("It is switched on, but {}.", error.message),
            install(&error),
        ),
        Err(error) => Finding::absent(
            "sandbox",
            format!("It is switched off, and {}.", error.message),
            install(&error),
        ),
    })
}

fn preview(config: &Config, ui: &Ui) -> Result<Finding> {
    let scratch = match tempfile::tempdir() {
        Ok(scratch) => scratch,
        Err(error) => {
            return Finding::from_error(
                "preview",
                Error::io("write in", &std::env::temp_dir(), &error),
            );
        }
    };
    let machine = this_machine(config, Some(Dialect::Bash));
    let planner = UndoPlanner::new(scratch.path(), &tool_shell(), Dialect::Bash, config);
    Ok(match planner.preview(&Review::of(": >probe", &machine), ui)?.gaps.first() {
        None => Finding::good("preview", "Commands can be tried over an overlay."),
        Some(gap) => Finding::absent(
            "preview",
            format!("There are only estimates: {}.", gap.describe(scratch.path())),
            remedy(
                &gap.describe(scratch.path()),
                "An overlay needs Linux 6.6, bubblewrap and user namespaces.",
            ),
        ),
    })
}

fn manuals() -> Finding {
    match Manuals::new().are_installed() {
        true => Finding::good("manuals", "Commands are checked against this machine's own."),
        false => Finding::absent(
            "manuals",
            "There are none, so few options can be checked or explained.",
            "Install your system's manual pages. On a minimal Ubuntu, `unminimize` does.",
        ),
    }
}
