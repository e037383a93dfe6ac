//! With no subcommand: a chat in a file, as pyxchat has it, or else the REPL on a stored session.

use std::path::Path;

use super::arguments::{ChatOptions, Options};
use super::open::{self, FOLDER_CHAT, named_file};
use super::{choices, load, repl, talk, trust, wizard};
use crate::agent::prompt::Mode;
use crate::agent::tools::built_in_names;
use crate::agent::{Conversation, Input, Place};
use crate::config::is_switched_on;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::terminal::{self, Ui};
use crate::transcript::{self, Edit, Transcript};

const PIPED_MESSAGE_LIMIT: usize = 1_000_000;

pub fn run(options: &Options, chat: &ChatOptions, ui: &Ui) -> Result<()> {
    if chat.continue_message.as_ref().is_some_and(|text| text.trim().is_empty()) {
        return Err(Error::usage("the message is empty")
            .hint("Give -m some text, or `-` to read it from stdin."));
    }
    let has_file_flag = chat.continue_message.is_some()
        || chat.clone.is_some()
        || chat.interactive
        || chat.agent
        || chat.wizard
        || chat.no_wizard
        || chat.no_auto_reply;
    match named_file(options, has_file_flag || Path::new(FOLDER_CHAT).exists()) {
        Some((path, place)) => in_file(options, chat, &path, place, ui),
        None => in_session(options, chat, ui),
    }
}

fn in_session(options: &Options, chat: &ChatOptions, ui: &Ui) -> Result<()> {
    let mut config = load::config(options, ui)?;
    if chat.clone.is_some() || chat.agent || chat.wizard {
        return Err(Error::usage("-a, -c and --wizard work on a file, not on a stored session")
            .hint("Name one with -x."));
    }
    let client = load::client(&mut config, ui)?;
    let message = message(chat, ui)?;
    talk::with_agent(open::conversation(options, config, None, ui)?, client, ui, |agent| {
        match message {
            Some(message) => talk::converse(agent, Mode::Ask, Input::new(&message), ui),
            None => repl::run(agent, Mode::Ask, ui),
        }
    })
}

fn in_file(
    options: &Options,
    chat: &ChatOptions,
    path: &Path,
    place: Place,
    ui: &Ui,
) -> Result<()> {
    let mut config = trust::chat_config(options, ui)?;
    if let Some(source) = &chat.clone {
        if chat.continue_message.is_some() {
            ui.warn("-c only creates the file, so the message is not sent");
        }
        return clone(source, path, || choices::edits(options, &config, path, place), ui);
    }
    let (has_message, is_missing) = (chat.continue_message.is_some(), !path.exists());
    if has_message && is_missing && place == Place::NamedFile {
        return Err(Error::failed(format!("there is no transcript {}", path.display()))
            .hint("-m adds to one that exists. Create it with: xchat -x FILE --no-wizard"));
    }
    let defines_tools = !config.settings.tools.is_empty();
    let starts_by_itself =
        is_missing && defines_tools && terminal::is_interactive() && !chat.no_wizard && !chat.agent;
    if (chat.wizard || starts_by_itself) && !has_message {
        wizard::run(options, &config, path, place, ui)?;
    }

    let only_declares = chat.agent && !has_message && !chat.interactive;
    let may_answer = !chat.no_auto_reply && !only_declares;
    let has_work = has_message
        || (may_answer && path.exists() && Transcript::read(path)?.unanswered().is_some());
    let opens_repl = !has_message
        && (chat.interactive || (!has_work && !only_declares && terminal::is_interactive()));
    // The key must be known before anything is saved, so that it is masked. A message needs a
    // model, while the flags that only change the file do their job even without one.
    let client = match (has_work || opens_repl).then(|| load::client(&mut config, ui)) {
        Some(Err(error)) if has_message => return Err(error),
        client => client,
    };
    let message = message(chat, ui)?;
    let mut conversation = open::at((path.to_owned(), place), options, config, ui)?;
    save_choices(&mut conversation, chat, ui)?;
    let Some(client) = client.transpose()? else {
        conversation.save_failure().cloned().map_or(Ok(()), Err)?;
        let tools: Vec<_> = conversation.transcript.document().declared_tools().collect();
        let state = if only_declares {
            format!("declares {}", tools.join(", "))
        } else {
            "has nothing to answer".into()
        };
        ui.notice(&format!(
            "{} {state}. Send a message with -m, or open the REPL with -i.",
            path.display()
        ));
        return Ok(());
    };
    trust::ask_about_sandbox(&conversation, ui)?;
    conversation.tools_assume_yes |= is_switched_on("XML_CHAT_YES");
    talk::with_agent(conversation, client, ui, |agent| {
        if may_answer {
            let outcome = agent.answer_pending();
            match talk::conclude(agent, outcome, ui) {
                Err(error) if opens_repl => repl::survive(error, ui)?,
                concluded => concluded?,
            }
        }
        if let Some(message) = &message {
            talk::converse(agent, Mode::PlainChat, Input::new(message), ui)?;
        }
        if opens_repl { repl::run(agent, Mode::PlainChat, ui) } else { Ok(()) }
    })
}

fn save_choices(conversation: &mut Conversation, chat: &ChatOptions, ui: &Ui) -> Result<()> {
    for name in built_in_names().into_iter().filter(|_| chat.agent) {
        conversation.transcript.edit(Edit::DeclareTool(name.into()));
    }
    let is_new = !conversation.transcript.path().exists();
    conversation.save(ui)?;
    conversation.transcript.unlock();
    if is_new && conversation.transcript.is_saved() {
        ui.notice(&format!("created {}", conversation.transcript.path().display()));
    }
    Ok(())
}

fn message(chat: &ChatOptions, ui: &Ui) -> Result<Option<String>> {
    if chat.continue_message.as_deref() != Some("-") {
        if chat.continue_message.is_some() && terminal::input::is_a_pipe() {
            ui.warn("the piped input is not sent. `-m -` sends it, and `xchat ask` attaches it");
        }
        return Ok(chat.continue_message.clone());
    }
    let text = ui.read_all(PIPED_MESSAGE_LIMIT)?.ok_or_else(|| {
        Error::failed("the message is longer than the limit of 1 MB")
            .hint("Pipe it to `xchat analyze` or `xchat ask`, which send a digest of all of it.")
    })?;
    if text.trim().is_empty() {
        return Err(Error::usage("`-m -` found nothing on stdin")
            .hint("Pipe the message in, or give it to -m."));
    }
    Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned()))
}

fn clone(
    source: &Path,
    path: &Path,
    edits: impl FnOnce() -> Result<Vec<Edit>>,
    ui: &Ui,
) -> Result<()> {
    if !source.is_file() {
        return Err(Error::failed(format!(
            "there is no transcript `{}` to clone",
            source.display()
        ))
        .hint("-c takes a file. To send a message, use -m."));
    }
    if path.symlink_metadata().is_ok() {
        return Err(Error::failed(format!(
            "{} exists already, and -c never overwrites",
            path.display()
        ))
        .hint("Name a new file with -x."));
    }
    let mut document = Transcript::read(source)?.settings_only();
    edits()?.iter().for_each(|edit| document.apply(edit));
    transcript::create(path, &document)?;
    ui.notice(&format!("created {} with the settings of {}", path.display(), source.display()));
    Ok(())
}
