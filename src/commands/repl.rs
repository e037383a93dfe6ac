//! The REPL: one turn for each line, until the user leaves.

use super::app::App;
use crate::agent::Agent;
use crate::agent::Input;
use crate::context::Mode;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::ui::{self, Editor, Entered, Ui};
use crate::{interrupt, text};

const PROMPT: &str = ">>> ";
const COMMANDS: [&str; 3] = ["/help", "/exit", "/quit"];
const HELP: &str =
    "Type a message and press Enter. Ctrl-C stops an answer. /exit, /quit or Ctrl-D leaves.";

pub fn run(app: &App<'_>, agent: &mut Agent<'_>, mode: Mode) -> Result<()> {
    let mut editor = Editor::for_repl();
    if ui::is_interactive() {
        app.ui.notice(&format!(
            "{} · {} · /help",
            agent.client.model(),
            agent.conversation.transcript.path().display()
        ));
    }
    loop {
        let entered = match &mut editor {
            Some(editor) => editor.read(PROMPT)?,
            None => {
                let prompt = if ui::is_interactive() { PROMPT } else { "" };
                app.ui.prompt_line(prompt)?.map_or(Entered::End, Entered::Line)
            }
        };
        let line = match entered {
            Entered::Line(line) => line,
            Entered::Cancelled { was_empty: false } => continue,
            Entered::Cancelled { was_empty: true } | Entered::End => return Ok(()),
        };
        let outcome = match line.trim() {
            "" => Ok(()),
            "/exit" | "/quit" | "exit" | "quit" => return Ok(()),
            "/help" | "help" => app.ui.print_lines(HELP),
            message => refuse_unknown_command(message)
                .and_then(|()| app.converse(agent, mode, Input::new(&line))),
        };
        outcome.or_else(|error| survive(error, app.ui))?;
        agent.conversation.save_failure().inspect(|failure| app.ui.report(failure));
    }
}

/// Reports what ended a turn, unless it ends the REPL as well.
pub fn survive(error: Error, ui: &Ui) -> Result<()> {
    if error.ends_the_run() && !interrupt::is_ctrl_c(&error) {
        return Err(error);
    }
    ui.report(&error);
    Ok(())
}

/// A message may begin with a path, but `/word` is meant as a command.
fn refuse_unknown_command(message: &str) -> Result<()> {
    let first = message.split_whitespace().next().unwrap_or_default();
    let is_command =
        first.strip_prefix('/').is_some_and(|name| name.chars().all(|c| c.is_ascii_alphabetic()));
    if !is_command || std::path::Path::new(first).exists() {
        return Ok(());
    }
    let hint = text::nearest(first, COMMANDS)
        .map_or(HELP.to_owned(), |near| format!("Did you mean {near}?"));
    Err(Error::usage(format!("there is no command {first}")).hint(hint))
}
