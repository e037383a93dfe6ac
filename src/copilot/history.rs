//! Finding a command that was run before, in xchat's records and the shell's own history.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use aho_corasick::AhoCorasick;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use rust_i18n::t;

use super::{Copilot, noted_proposal};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::gate::Aside;
use crate::message::{CommandRecord, RanBy};
use crate::os::fs;
use crate::shell::history_file::HistoryFile;
use crate::shell::privacy::only_calls_xchat;
use crate::shell::{LiveShell, Privacy};
use crate::syntax::Dialect;
use crate::text::{clip, is_cjk, lists};
use crate::transcript::{Document, LIMIT_MB, Transcript, entry, handover, store};

const FILLER: &str = "that the this a an i my we command commands from ran run used typed did find show which what was \
    with for to of earlier before again one history xchat";
const CHINESE_FILLER: [&str; 16] = [
    "那个",
    "那条",
    "命令",
    "用过",
    "跑过",
    "执行过",
    "运行过",
    "之前",
    "以前",
    "上次",
    "找一下",
    "历史",
    "用",
    "找",
    "的",
    "我",
];
/// Each with the days before today at whose start it begins and ends.
const TIMES: [(&str, i64, i64); 10] = [
    ("yesterday", 1, 0),
    ("昨天", 1, 0),
    ("前天", 2, 1),
    ("today", 0, -1),
    ("this morning", 0, -1),
    ("今天", 0, -1),
    ("last week", 14, 0),
    ("上周", 14, 0),
    ("this week", 7, -1),
    ("last month", 62, 0),
];
const MOST_TERMS: usize = 32;

#[derive(Clone, Default)]
pub struct Found {
    /// As it was typed, so it may hold a secret.
    pub line: String,
    /// In seconds since 1970.
    pub time: Option<i64>,
    pub folder: Option<String>,
    pub exit: Option<i32>,
    /// The words that asked for it.
    pub request: Option<String>,
}

pub struct Search<'a> {
    terms: Option<AhoCorasick>,
    when: Option<Range<i64>>,
    pub folder: Option<&'a Path>,
    pub only_failed: bool,
}

/// Whether a line for Ctrl-G asks for a command that was run before.
pub fn is_asked_for(line: &str) -> bool {
    let has = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    let looks_back = line.starts_with("that ")
        || has(&["i ran", "I ran", "i used", "I used", "earlier", "那个", "那条", "之前", "上次"]);
    line.starts_with("xchat history")
        || (line.starts_with("history ") && !line.contains(['|', '-']))
        || (has(&["command", "命令"]) && (looks_back || has(&TIMES.map(|(words, ..)| words))))
}

impl<'a> Search<'a> {
    pub fn new(words: &str) -> Self {
        let (mut words, mut when) = (words.to_lowercase(), None);
        if let Some((name, from, to)) = TIMES.iter().find(|(name, ..)| words.contains(name)) {
            let start = |days: &i64| {
                ZonedDateTime::now().checked_sub(days.days()).ok()?.start_of_day().ok()
            };
            let second = |days| start(days).map(|it| it.timestamp().as_second());
            (words, when) =
                (words.replace(name, " "), second(from).zip(second(to)).map(|(from, to)| from..to));
        }
        let words = CHINESE_FILLER.iter().fold(words, |words, filler| words.replace(filler, " "));
        let chars: Vec<_> = words.chars().collect();
        let runs = chars.chunk_by(|a, b| is_cjk(*a) == is_cjk(*b)).map(String::from_iter);
        let spaced = runs.collect::<Vec<_>>().join(" ");
        let all: Vec<_> = spaced.split_whitespace().take(MOST_TERMS).collect();
        // `find` and `run` are filler only in a sentence.
        let is_a_sentence =
            when.is_some() || all.iter().any(|it| lists("that the command history", it));
        let terms: Vec<_> =
            all.into_iter().filter(|it| !is_a_sentence || !lists(FILLER, it)).collect();
        let terms = AhoCorasick::builder().ascii_case_insensitive(true).build(terms).ok();
        Self {
            terms: terms.filter(|it| it.patterns_len() > 0),
            when,
            folder: None,
            only_failed: false,
        }
    }

    fn has_all_terms<'t>(&self, texts: impl IntoIterator<Item = &'t [u8]>) -> bool {
        self.terms.as_ref().is_none_or(|terms| {
            let (mut seen, all) = (0_u64, (1 << terms.patterns_len()) - 1);
            let mut hits = texts
                .into_iter()
                .filter(|it| terms.is_match(*it))
                .flat_map(|it| terms.find_overlapping_iter(it));
            hits.any(|hit| {
                seen |= 1 << hit.pattern().as_usize();
                seen == all
            })
        })
    }

    fn takes(&self, found: &Found) -> bool {
        self.has_all_terms([&found.line].into_iter().chain(&found.request).map(String::as_bytes))
            && self.when.as_ref().zip(found.time).is_none_or(|(when, time)| when.contains(&time))
            && self.folder.is_none_or(|here| {
                found
                    .folder
                    .as_ref()
                    .is_some_and(|it| Path::new(it).canonicalize().is_ok_and(|it| it == here))
            })
            && (!self.only_failed || found.exit.is_some_and(|exit| exit != 0))
    }

    /// The latest first, each command once.
    pub fn run(
        &self,
        most: usize,
        dialect: Dialect,
        config: &Config,
        observer: &dyn Observer,
    ) -> Result<Vec<Found>> {
        let privacy = Privacy::of(config);
        let mut found = HashMap::<String, (usize, Found)>::new();
        // Says whether it is a new one. Two records of a command make up for each other.
        let mut add = |new: Found| {
            if !self.takes(&new)
                || new.line.trim().is_empty()
                || privacy.is_private(&new.line, dialect)
                || only_calls_xchat(&new.line, dialect)
            {
                return false;
            }
            let order = found.len();
            let (_, known) =
                found.entry(privacy.masker.mask_command(&new.line)).or_insert((order, new.clone()));
            known.request = known.request.take().or(new.request.clone());
            if new.time > known.time.map(|time| time + 1) {
                *known = Found { request: known.request.take(), ..new };
            } else if privacy.masker.mask_command(&new.line) != new.line {
                known.line = new.line;
            }
            found.len() > order
        };
        let typed = LiveShell::hooked().map(|shell| handover::typed(&shell)).unwrap_or_default();
        typed
            .into_iter()
            .rev()
            .filter(|it| add(Found::of(it.clone(), None)))
            .take(most)
            .for_each(drop);
        let mut new = 0;
        for session in store::by_recency()? {
            observer.pulse()?;
            let path = store::path_of(&session.id)?;
            let bytes = fs::read_if_present(&path, LIMIT_MB)
                .ok()
                .flatten()
                .filter(|it| self.has_all_terms([&it[..]]));
            let commands =
                bytes.and_then(|it| Transcript::parse(&path, &it).ok()).map(|it| commands_in(&it));
            new += commands
                .into_iter()
                .flatten()
                .rev()
                .filter(|it| add(it.clone()))
                .take(most)
                .count();
            if new >= most {
                break;
            }
        }
        if self.folder.is_none() && !self.only_failed {
            let file = HistoryFile::of(dialect);
            let lines = file
                .entries()
                .into_iter()
                .rev()
                .filter(|(line, _)| self.has_all_terms([line.as_bytes()]));
            let lines = lines.map(|(line, time)| Found {
                line: file.unescaped(line).into(),
                time,
                ..Found::default()
            });
            // A line that is repeated a thousand times is looked at once.
            let mut seen = std::collections::HashSet::new();
            lines
                .filter(|it| self.takes(it) && seen.insert(it.line.clone()) && add(it.clone()))
                .take(most)
                .for_each(drop);
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|(order, it)| (std::cmp::Reverse(it.time), *order));
        Ok(found.into_iter().take(most).map(|(_, it)| it).collect())
    }
}

impl Found {
    /// What is known of its run, and what asked for it, as a line each.
    pub fn facts(&self) -> Vec<String> {
        let time = self.time.and_then(|time| Timestamp::from_second(time).ok());
        let time = time.map(|it| {
            it.to_zoned_datetime(jiff::tz::TimeZone::system())
                .strftime("%Y-%m-%d %H:%M")
                .to_string()
        });
        let exit = self.exit.map(|exit| t!("exit %{status}", status = exit).into_owned());
        let request = self.request.as_ref().map(|words| format!("\"{}\"", clip::line(words, 50)));
        let run = [time, self.folder.clone(), exit].into_iter().flatten();
        run.reduce(|all, next| all + "  " + &next).into_iter().chain(request).collect()
    }

    fn of(record: CommandRecord, request: Option<String>) -> Self {
        let time =
            record.time.and_then(|time| time.parse::<Timestamp>().ok()).map(|it| it.as_second());
        Self {
            line: record.line,
            time,
            folder: Some(record.cwd).filter(|it| !it.is_empty()),
            exit: record.exit,
            request,
        }
    }
}

/// A command has the words of the latest request, if xchat ran it or had just proposed it.
fn commands_in(document: &Document) -> Vec<Found> {
    let (mut commands, mut words, mut proposed) = (Vec::new(), None, "");
    for element in document.elements() {
        match (entry::as_command(element), noted_proposal(&element.text)) {
            (Some(record), _) => {
                let is_it = !proposed.is_empty()
                    && (record.by == RanBy::Xchat || proposed.contains(record.line.trim()));
                commands.push(Found::of(record, words.filter(|_| is_it).map(String::from)));
                proposed = "";
            }
            (_, Some((asked, command))) => (words, proposed) = (Some(asked), command),
            _ if entry::is_question(element) => words = Some(element.text.as_str()),
            _ if element.name == "assistant" => proposed = &element.text,
            _ => {}
        }
    }
    commands
}

impl Copilot<'_> {
    /// Lists what the history has for these words, and gives the one that the user takes. `None` if it has nothing.
    pub(super) fn recall(&self, words: &str) -> Result<Option<String>> {
        let config = &self.conversation.config;
        let found = Search::new(words).run(9, self.machine.dialect, config, self.frontend)?;
        for (number, it) in (1..).zip(&found) {
            let line = config.secrets.masker.mask_command(&it.line).replace('\n', "; ");
            self.frontend.show(Aside::Text(&format!("{number}. {}", clip::line(&line, 200))));
            it.facts().iter().for_each(|facts| self.frontend.notice(&format!("   {facts}")));
        }
        match found.is_empty() {
            true => Ok(None),
            false => self
                .take_one(&found)?
                .map(|it| Some(it.line.clone()))
                .ok_or_else(|| Error::declined(t!("none was taken"))),
        }
    }
}
