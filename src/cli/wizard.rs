//! The wizard: three optional questions that start a chat file.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::arguments::Options;
use super::{choices, open};
use crate::agent::Place;
use crate::agent::tools::built_in_names;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::fs::{PRIVATE_FILE, Staged};
use crate::terminal::{self, Ui};
use crate::transcript::{self, Document, Edit, entry};

pub fn run(options: &Options, config: &Config, path: &Path, place: Place, ui: &Ui) -> Result<()> {
    open::refuse_stray_link(path, place, config)?;
    // A mistake in the flags should come out before the questions, not after them.
    let from_flags = choices::edits(options, config, path, place)?;
    let ask = |prompt: &str| {
        let answer = ui.prompt_line(prompt)?.unwrap_or_default();
        Ok::<_, Error>(config.mask(answer.trim()))
    };
    ui.notice(&format!("A new chat in {}. Press Enter to skip a question.", path.display()));

    let mut edits = Vec::new();
    let system = ask("System prompt: ")?;
    edits.extend((!system.is_empty()).then_some(Edit::DefaultSystem(system)));
    let own = config.settings.tools.iter().map(|tool| tool.name.as_str());
    let names: Vec<_> =
        own.filter(|name| !built_in_names().contains(name)).chain(built_in_names()).collect();
    ui.notice(&format!("There are: {}.", names.join(", ")));
    edits.extend(loop {
        let answer = ask("Tools (names, or all): ")?;
        match choices::tool_declarations(
            &if answer == "all" { names.join(",") } else { answer },
            config,
        ) {
            Err(unknown) if terminal::is_interactive() => ui.report(&unknown),
            declarations => break declarations?,
        }
    });
    let first = ask("First message: ")?;
    edits.extend(
        (!first.is_empty())
            .then(|| Edit::Append { element: entry::user(&first).into(), after: None }),
    );

    let mut document = Document::new_chat();
    edits.iter().chain(&from_flags).for_each(|edit| document.apply(edit));
    if !path.exists() {
        return transcript::create(path, &document);
    }
    let backup = back_up(path).map_err(|error| Error::io("back up", path, &error))?;
    ui.notice(&format!("the old chat is kept in {}", backup.display()));
    transcript::replace(path, &document)
}

/// Copies a file to `NAME.bak`, or to the first of `NAME.bak.2` and so on that is free.
fn back_up(path: &Path) -> io::Result<PathBuf> {
    let content = crate::os::fs::read_if_present(path, u64::from(u16::MAX))?.unwrap_or_default();
    let suffix = |number: u32| if number == 1 { "bak".to_owned() } else { format!("bak.{number}") };
    let mut names = (1..).map(|number| path.with_added_extension(suffix(number)));
    let backup =
        names.find(|name| name.symlink_metadata().is_err()).ok_or(ErrorKind::AlreadyExists)?;
    Staged::new(&backup, &content, PRIVATE_FILE)?.create().map(|_| backup)
}
