//! `xchat history`: commands that were run before, by their words or those that asked for them.

use serde_json::{Value, json};

use super::arguments::{History, Options};
use super::load;
use crate::config::Config;
use crate::copilot::history::{Found, Search};
use crate::error::{Error, Result};
use crate::message::timestamp;
use crate::os::paths;
use crate::shell::RunningShell;
use crate::terminal::Ui;
use rust_i18n::t;

pub const MOST: usize = 20;

pub fn as_json(found: &[Found], config: &Config) -> Value {
    let entry = |it: &Found| {
        let (command, time) =
            (config.secrets.masker.mask_command(&it.line), it.time.and_then(timestamp));
        json!({"command": command, "time": time, "folder": it.folder, "status": it.exit, "request": it.request})
    };
    found.iter().map(entry).collect()
}

pub fn run(options: &Options, flags: &History, ui: &Ui) -> Result<()> {
    let (config, here) = (load::config(options, ui)?, paths::working_dir()?);
    let mut search = Search::new(&flags.words.join(" "));
    (search.folder, search.only_failed) = (flags.here.then_some(&*here), flags.failed);
    let found = search.run(MOST, RunningShell::detect(None).dialect, &config, ui)?;
    let masked = |it: &Found| config.secrets.masker.mask_command(&it.line);
    if flags.json {
        return ui.print_json(&as_json(&found, &config));
    } else if found.is_empty() {
        return Err(Error::failed(t!("no command in the history has all of that"))
            .hint(t!("Try fewer words.")));
    }
    let rows = |it: &Found| [vec![masked(it)], it.facts()].concat().join("\n    ");
    ui.print_lines(&found.iter().map(rows).collect::<Vec<_>>().join("\n"))
}
