//! With no subcommand: a chat in a file, as pyxchat has it, or else the REPL on a stored session.

use std::path::Path;

use super::app::{App, FOLDER_CHAT, is_switched_on, named_file};
use super::arguments::{ChatOptions, Options};
use super::{repl, trust, wizard};
use crate::agent::prompt::Mode;
use crate::agent::tools::BUILT_IN_NAMES;
use crate::agent::{Conversation, Input, Place};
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
        Some((path, place)) => {
            in_file(App::new(options, trust::chat_config(options, ui)?, ui), chat, &path, place)
        }
        None => in_session(App::for_copilot(options, ui)?, chat),
    }
}

fn in_session(mut app: App<'_>, chat: &ChatOptions) -> Result<()> {
    if chat.clone.is_some() || chat.agent || chat.wizard {
        return Err(Error::usage("-a, -c and --wizard work on a file, not on a stored session")
            .hint("Name one with -x."));
    }
    let client = app.connect(true)?;
    let message = message(&app, chat)?;
    app.with_agent(app.conversation()?, client, None, |agent| match message {
        Some(message) => app.converse(agent, Mode::Ask, Input::new(&message)),
        None => repl::run(&app, agent, Mode::Ask),
    })
}

fn in_file(mut app: App<'_>, chat: &ChatOptions, path: &Path, place: Place) -> Result<()> {
    if let Some(source) = &chat.clone {
        if chat.continue_message.is_some() {
            app.ui.warn("-c only creates the file, so the message is not sent");
        }
        return clone(&app, source, path, place);
    }
    let (has_message, is_missing) = (chat.continue_message.is_some(), !path.exists());
    if has_message && is_missing && place == Place::NamedFile {
        return Err(Error::failed(format!("there is no transcript {}", path.display()))
            .hint("-m adds to one that exists. Create it with: xchat -x FILE --no-wizard"));
    }
    let defines_tools = !app.config.settings.tools.is_empty();
    let starts_by_itself =
        is_missing && defines_tools && terminal::is_interactive() && !chat.no_wizard && !chat.agent;
    if (chat.wizard || starts_by_itself) && !has_message {
        wizard::run(&app, path, place)?;
    }

    let only_declares = chat.agent && !has_message && !chat.interactive;
    let may_answer = !chat.no_auto_reply && !only_declares;
    let has_work = has_message
        || (may_answer && path.exists() && Transcript::read(path)?.unanswered().is_some());
    let opens_repl = !has_message
        && (chat.interactive || (!has_work && !only_declares && terminal::is_interactive()));
    // The key must be known before anything is saved, so that it is masked. A message needs a
    // model, while the flags that only change the file do their job even without one.
    let client = match (has_work || opens_repl).then(|| app.connect(true)) {
        Some(Err(error)) if has_message => return Err(error),
        client => client,
    };
    let message = message(&app, chat)?;
    let conversation = open_and_save(&app, chat, path, place)?;
    let Some(client) = client.transpose()? else {
        conversation.save_failure().cloned().map_or(Ok(()), Err)?;
        let tools: Vec<_> = conversation.transcript.document().declared_tools().collect();
        let state = if only_declares {
            format!("declares {}", tools.join(", "))
        } else {
            "has nothing to answer".into()
        };
        app.ui.notice(&format!(
            "{} {state}. Send a message with -m, or open the REPL with -i.",
            path.display()
        ));
        return Ok(());
    };
    trust::ask_about_sandbox(&app, &conversation)?;
    app.with_agent(conversation, client, None, |agent| {
        agent.assumes_yes |= is_switched_on("XML_CHAT_YES");
        if may_answer {
            let outcome = agent.answer_pending();
            match app.conclude(agent, outcome) {
                Err(error) if opens_repl => repl::survive(error, app.ui)?,
                concluded => concluded?,
            }
        }
        if let Some(message) = &message {
            app.converse(agent, Mode::PlainChat, Input::new(message))?;
        }
        if opens_repl { repl::run(&app, agent, Mode::PlainChat) } else { Ok(()) }
    })
}

fn open_and_save<'a>(
    app: &'a App<'_>,
    chat: &ChatOptions,
    path: &Path,
    place: Place,
) -> Result<Conversation<'a>> {
    let mut conversation = app.open((path.to_owned(), place))?;
    for name in BUILT_IN_NAMES.iter().filter(|_| chat.agent) {
        conversation.transcript.edit(Edit::DeclareTool((*name).into()));
    }
    let is_new = !path.exists();
    conversation.save(app.ui)?;
    conversation.transcript.unlock();
    if is_new && conversation.transcript.is_saved() {
        app.ui.notice(&format!("created {}", path.display()));
    }
    Ok(conversation)
}

fn message(app: &App<'_>, chat: &ChatOptions) -> Result<Option<String>> {
    if chat.continue_message.as_deref() != Some("-") {
        if chat.continue_message.is_some() && terminal::input::is_a_pipe() {
            app.ui
                .warn("the piped input is not sent. `-m -` sends it, and `xchat ask` attaches it");
        }
        return Ok(chat.continue_message.clone());
    }
    let text = app.ui.read_all(PIPED_MESSAGE_LIMIT)?.ok_or_else(|| {
        Error::failed("the message is longer than the limit of 1 MB")
            .hint("Pipe it to `xchat analyze` or `xchat ask`, which send a digest of all of it.")
    })?;
    if text.trim().is_empty() {
        return Err(Error::usage("`-m -` found nothing on stdin")
            .hint("Pipe the message in, or give it to -m."));
    }
    Ok(Some(text.trim_end_matches(['\r', '\n']).to_owned()))
}

fn clone(app: &App<'_>, source: &Path, path: &Path, place: Place) -> Result<()> {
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
    app.edits(path, place)?.iter().for_each(|edit| document.apply(edit));
    transcript::create(path, &document)?;
    app.ui.notice(&format!("created {} with the settings of {}", path.display(), source.display()));
    Ok(())
}
