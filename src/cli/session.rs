//! `xchat session`: the stored transcripts.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use super::arguments::{Format, Options, SessionAction};
use super::repl;
use super::{load, open, talk};
use crate::agent::prompt::Mode;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::shell::LiveShell;
use crate::terminal::Ui;
use crate::text::{self, clip};
use crate::transcript::search::Query;
use crate::transcript::store::{self, Stored};
use crate::transcript::story::{Happening, story};
use crate::transcript::sync::{self, Remote};
use crate::transcript::{self, Document, Transcript, entry, export};

const LISTED: usize = 20;
const HITS: usize = 50;
const TITLE_CHARS: usize = 200;

pub fn run(options: Options, action: SessionAction, ui: &Ui) -> Result<()> {
    match action {
        SessionAction::List { all, json } => list(all, json, ui),
        SessionAction::Show { id } => show(&Transcript::read(&chosen(id, &options)?)?, ui),
        SessionAction::Open { id } => {
            let session = options.xml.is_none().then(|| chosen(id, &options)).transpose()?;
            let options = Options { session: session.map(|path| store::id_of(&path)), ..options };
            let mut config = load::config(&options, ui)?;
            let client = load::client(&mut config, ui)?;
            let conversation = open::conversation(&options, config, None, ui)?;
            talk::with_agent(conversation, client, ui, |agent| repl::run(agent, Mode::Ask, ui))
        }
        SessionAction::Search { all, words } => search(&Query::new(&words)?, all, ui),
        SessionAction::Fork { id, turn } => fork(&chosen(id, &options)?, turn, ui),
        SessionAction::Export { id, format } => {
            let path = chosen(id, &options)?;
            let (document, title) = (Transcript::read(&path)?, store::id_of(&path));
            let exported = match format {
                Format::Markdown => export::markdown(&title, &document),
                Format::Jsonl => export::json_lines(&document),
                Format::Script => export::script(&title, &document),
            };
            if io::stdout().is_terminal() {
                ui.print_lines(exported.trim_end())
            } else {
                ui.print(&exported)
            }
        }
        SessionAction::Delete { ids } => delete(&ids, options.yes, ui),
        SessionAction::Sync => sync(&load::config(&options, ui)?, ui),
    }
}

/// The transcript that is named in any way, or else this terminal's own, or else the latest.
fn chosen(id: Option<String>, options: &Options) -> Result<PathBuf> {
    let own = || LiveShell::current()?.session().filter(|path| path.exists() && !options.resume);
    match id.as_ref().or(options.session.as_ref()) {
        Some(id) => store::find(id),
        None => options.xml.clone().or_else(own).map_or_else(store::latest, Ok),
    }
}

fn moment(time: SystemTime) -> jiff::Timestamp {
    jiff::Timestamp::try_from(time).unwrap_or_default()
}

pub fn turns(document: &Document) -> usize {
    document.elements().filter(|element| entry::is_question(element)).count()
}

/// Its first question, or else its first command.
pub fn title(document: &Document) -> String {
    let question = document
        .elements()
        .find(|element| entry::is_question(element))
        .map(|element| element.text.clone());
    let text = question
        .or_else(|| Some(format!("$ {}", document.commands().next()?.line)))
        .unwrap_or_default();
    let words: Vec<_> =
        text.split_whitespace().filter(|word| !word.starts_with("```")).take(TITLE_CHARS).collect();
    clip::line(&words.join(" "), TITLE_CHARS).into_owned()
}

fn list(all: bool, as_json: bool, ui: &Ui) -> Result<()> {
    let sessions = store::by_recency()?;
    let shown = &sessions[..if all { sessions.len() } else { sessions.len().min(LISTED) }];
    let (zone, mut objects) = (jiff::tz::TimeZone::system(), Vec::new());
    let id_width = shown.iter().map(|session| session.id.len()).max().unwrap_or(0);
    for Stored { id, modified } in shown {
        ui.pulse()?;
        let path = store::path_of(id)?;
        let document = Transcript::read(&path);
        if as_json {
            let (document, error) =
                (document.as_ref().ok(), document.as_ref().err().map(|error| &error.message));
            let modified = crate::message::timestamp(moment(*modified).as_second());
            objects.push(json!({"id": id, "path": path.to_string_lossy(), "modified": modified,
                "turns": document.map(turns), "title": document.map(title), "error": error}));
            continue;
        }
        let about = match &document {
            Ok(document) => {
                format!("{:>9}  {}", text::count(turns(document), "turn"), title(document))
            }
            Err(error) => format!(
                "  damaged  {}",
                error.message.replace(&format!("{}, ", path.display()), "")
            ),
        };
        let time = moment(*modified).to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M");
        ui.print_row(&format!("{id:id_width$}  {time} {about}"))?;
    }
    if as_json {
        ui.print_json(&objects.into())?;
    }
    match sessions.len() - shown.len() {
        0 if sessions.is_empty() => ui.notice("There is no stored session yet."),
        0 => {}
        older => ui.notice(&format!("… and {older} older; --all lists them")),
    }
    Ok(())
}

fn show(document: &Document, ui: &Ui) -> Result<()> {
    for moment in story(document) {
        match &moment.what {
            Happening::Question(text) => {
                ui.print_heading(&format!("\n{} >>> {text}", moment.turn))?
            }
            Happening::Answer(text) => ui.print_answer(text)?,
            Happening::Tool { number, .. } => ui.print_folded(
                &format!("[result {number}] {}", moment.what.heading().unwrap_or_default()),
                &moment.what.body(),
            )?,
            Happening::Command(command) => {
                let exit =
                    command.exit.filter(|code| *code != 0).map(|code| format!("  (exit {code})"));
                ui.print_folded(
                    &format!("$ {}{}", command.line, exit.unwrap_or_default()),
                    &moment.what.body(),
                )?
            }
            Happening::System(text) | Happening::Note(text) => {
                ui.print_folded(&format!("[{}]", moment.what.role()), text)?
            }
        }
    }
    Ok(())
}

fn search(query: &Query, all: bool, ui: &Ui) -> Result<()> {
    let mut found = 0;
    for Stored { id, .. } in store::by_recency()? {
        ui.pulse()?;
        let hits =
            query.in_file(&store::path_of(&id)?).inspect_err(|error| ui.warn(&error.message));
        for hit in hits.unwrap_or_default() {
            if found == HITS && !all {
                ui.notice("… and more; --all lists them");
                return Ok(());
            }
            found += 1;
            ui.print_row(&format!(
                "{id}  turn {}  {}: {}",
                hit.turn,
                hit.role,
                clip::line(hit.excerpt.trim(), TITLE_CHARS)
            ))?;
        }
    }
    match found {
        0 => Err(Error::failed("no stored session has that")
            .hint("All the words must be in one message, or in one command and its output.")),
        _ => Ok(()),
    }
}

fn fork(source: &Path, turn: Option<usize>, ui: &Ui) -> Result<()> {
    let document = Transcript::read(source)?;
    let (all, id) = (turns(&document), store::id_of(source));
    let turn = turn.unwrap_or(all);
    if turn > all {
        return Err(Error::failed(format!(
            "{id} has {}, so there is no turn {turn}",
            text::count(all, "turn")
        ))
        .hint("`xchat session show` numbers them."));
    }
    let path = store::new_path()?;
    transcript::create(&path, &document.until(turn))?;
    ui.print_lines(&store::id_of(&path))?;
    ui.notice(&format!(
        "It has {} of {id}. Go on with: xchat session open {}",
        text::count(turn, "turn"),
        store::id_of(&path)
    ));
    Ok(())
}

fn delete(ids: &[String], assumes_yes: bool, ui: &Ui) -> Result<()> {
    let mut paths = ids.iter().map(|id| store::find(id)).collect::<Result<Vec<_>>>()?;
    paths.sort();
    paths.dedup();
    for path in &paths {
        let title = Transcript::read(path).map_or("(damaged)".into(), |document| title(&document));
        ui.show_aside(&format!("{}  {}", store::id_of(path), clip::line(&title, 50)));
    }
    let count = text::count(paths.len(), "session");
    if !assumes_yes && !ui.confirm(&format!("Delete {count} for good?"))? {
        return Err(Error::declined("nothing was deleted").hint("--yes agrees beforehand."));
    }
    for path in &paths {
        std::fs::remove_file(path).map_err(|error| Error::io("delete", path, &error))?;
    }
    ui.notice(&format!("Deleted {count}."));
    Ok(())
}

fn sync(config: &Config, ui: &Ui) -> Result<()> {
    let written = config.settings.history.sync.as_ref().ok_or_else(|| {
        Error::failed("there is no remote to sync with").hint("Name an rclone remote or a folder in the config file:\n  [history]\n  sync = NAME:BUCKET/xchat")
    })?;
    if let Some(name) = &written.unset {
        return Err(Error::failed(format!("sync in [history] uses ${{{name}}}, which is not set"))
            .hint(format!("Export {name}, then try again.")));
    } else if config.flags.offline {
        return Err(Error::failed("syncing needs a connection, and --offline allows none"));
    }
    let report = sync::sync(&Remote::new(&written.text, &config.secrets, ui)?, ui)?;
    ui.print_lines(&format!(
        "{} sent, {} new, {} updated",
        report.sent,
        report.added + report.branches.len(),
        report.updated
    ))?;
    for id in &report.branches {
        ui.notice(&format!(
            "One session went on in two ways. Both are kept, and the other machine's is {id}."
        ));
    }
    report.faults.iter().for_each(|fault| ui.warn(&fault.to_string()));
    match report.faults.len() {
        0 => Ok(()),
        count => Err(Error::failed(format!("the sync left out {}", text::count(count, "file")))
            .hint("All the others are in step.")),
    }
}
