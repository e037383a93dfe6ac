//! From the effects of a request's clauses to one `find` command. Whatever is unclear gives none.

use rust_i18n::t;

use super::selection::{Action, Effect};
use super::value::{NOT_TEXT, Type, Value};
use super::{Answer, System, template, version_control};
use crate::language;
use crate::text::lists;

/// Actions that read a file's content, and so mean files even where the request does not say.
const ON_CONTENT: &str =
    "lines words bytes contents grep old gzip gunzip md5 sha1 sha256 duplicate extension";
const CHANGES_FILES: &str = "delete move chmod chown old gzip gunzip touch";

#[derive(Default)]
pub struct Search {
    places: Vec<String>,
    depth: Option<String>,
    skips_top: bool,
    types: Vec<String>,
    /// Of each group, one must hold; or if it is negated, none.
    names: Vec<(bool, Vec<String>)>,
    tests: Vec<String>,
    contents: Vec<String>,
    tags: Vec<(String, Option<Value>)>,
    ignores_case: bool,
    /// "delete a.txt" means that one file, and not every file of its name.
    is_vague: bool,
    /// Effects that only say how the request was worded.
    marks: Vec<&'static str>,
}

/// Whether "and" joins two sets, as in "empty files and log files", which one `find` would intersect.
fn joins_sets(effects: &[Effect]) -> bool {
    let selects = |effect: &&Effect| lists("type name named test content", effect.key);
    let is_set = |part: &[Effect]| part.iter().any(|effect| lists("type name", effect.key));
    let parts: Vec<_> = effects.split(|effect| effect.key == "and").collect();
    (1..parts.len()).any(|at| {
        let last = parts[at - 1].iter().filter(selects).rfind(|effect| effect.key != "type");
        let lists_names = last.is_some_and(|effect| lists("name named", effect.key))
            && parts[at].iter().find(selects).is_some_and(|effect| effect.key == "name");
        // "and show the largest file" only refers back.
        let is_narrowed = parts[at].iter().filter(selects).any(|effect| effect.key != "type");
        parts[..at].iter().any(|part| is_set(part))
            && is_set(parts[at])
            && is_narrowed
            && !lists_names
    })
}

impl Search {
    pub fn new(effects: Vec<Effect>) -> Option<Self> {
        if joins_sets(&effects) {
            return None;
        }
        let mut search = Self::default();
        // A pending "not" or "or", and whether the last test was of a name.
        let (mut negates, mut offers_choice, mut follows_name) = (false, false, false);
        for Effect { key, text, value } in effects {
            if lists("and many one unclear inside except loose", key) {
                search.marks.push(key);
                continue;
            }
            if key == "vague" {
                search.is_vague |=
                    !follows_name || search.names.last().is_some_and(|(negated, _)| !negated);
                continue;
            }
            let is_name = lists("name named", key);
            if (negates && !lists("name named test content", key)) || (offers_choice && !is_name) {
                return None;
            }
            // In "except the old log files", all that follows is excepted, and only one test can be turned round.
            let is_listed = follows_name && (key == "name" || offers_choice);
            if search.marks.contains(&"except")
                && lists("name named test content", key)
                && text != "-mindepth 1"
                && !negates
                && !is_listed
            {
                return None;
            }
            let signed = |text: &str| if negates { negated(text) } else { text.to_owned() };
            match key {
                "not" => negates = true,
                "or" => offers_choice = Some(true).filter(|_| follows_name)?,
                "name" | "named" => match search.names.last_mut() {
                    Some((_, group))
                        if follows_name && !negates && (key == "name" || offers_choice) =>
                    {
                        group.push(text)
                    }
                    _ => search.names.push((negates, vec![text])),
                },
                "test" if text == "-mindepth 1" => search.skips_top = true,
                "test" => search.tests.push(signed(&text)),
                "content" => search.contents.push(signed(&text)),
                "type" => search.types.push(text),
                // "and its subdirectories" says where to look, unless nothing else is looked for.
                "below" if search.types.is_empty() && search.names.is_empty() => {
                    (search.types, search.skips_top) = (vec!["d".into()], true)
                }
                "place" => search.places.push(text),
                "depth" => search.depth = Some(text),
                "ignorecase" => search.ignores_case = true,
                "tag" => search.tags.push((text, value)),
                _ => {}
            }
            if !lists("not or", key) {
                (negates, offers_choice) = (false, false);
                follows_name = is_name || (follows_name && key == "type");
            }
        }
        search.types.dedup();
        search.places.dedup();
        (!negates && !offers_choice && search.types.len() <= 1 && search.places.len() <= 1)
            .then_some(search)
    }

    fn has(&self, tags: &str) -> bool {
        self.tags.iter().any(|(tag, _)| lists(tags, tag))
    }

    pub fn answer(mut self, actions: &[Action], system: &System) -> Option<Answer> {
        let says_all = self.has("all");
        let searches = says_all || (self.has("find") && !self.has(CHANGES_FILES));
        self.tags.retain(|(tag, _)| !lists("all find", tag));
        let names_one = self
            .names
            .iter()
            .any(|(_, group)| group.iter().any(|test| !test.contains(['*', '?', '['])));
        if self.is_vague && !searches && (names_one || self.has(CHANGES_FILES)) {
            return None;
        }
        // What an action prints can be saved, whichever action it is.
        let saved = self
            .tags
            .iter()
            .position(|(tag, _)| tag == "save")
            .and_then(|at| self.tags.remove(at).1);
        let has_tests =
            !(self.names.is_empty() && self.tests.is_empty() && self.contents.is_empty());
        let reads = self.has(ON_CONTENT) || !self.contents.is_empty();
        let kind = match self.types.first().map(String::as_str) {
            Some("d" | "l" | "any") if reads => return None,
            Some("d" | "any") | None
                if self.has("size") && !has_tests && !self.has("largest smallest sort") =>
            {
                return None;
            }
            None if reads || self.has("largest smallest") => "f",
            None if !has_tests => return None,
            kind => kind.unwrap_or("any"),
        };
        // "delete files" leaves too much unsaid.
        let is_bounded = has_tests || (says_all && self.places.len() == 1) || self.has("old");
        let case_is_unclear =
            self.ignores_case && self.names.is_empty() == self.contents.is_empty();
        let changes = self.has(CHANGES_FILES);
        if (changes && !(is_bounded && self.is_plainly_meant(kind, says_all)))
            || case_is_unclear
            || !self.suits_its_files()
        {
            return None;
        }
        let fits = |action: &&Action| {
            let mut needed = action.tags.split_whitespace().filter(|tag| !tag.starts_with('?'));
            let allowed = action.tags.replace('?', "");
            needed.all(|tag| self.has(tag)) && self.tags.iter().all(|(tag, _)| lists(&allowed, tag))
        };
        let action = actions.iter().find(fits)?;
        let mut valued: Vec<_> = self
            .tags
            .iter()
            .filter_map(|(tag, value)| Some((tag.as_str(), value.as_ref()?)))
            .collect();
        let count = valued.len();
        valued.sort_by_key(|(tag, _)| *tag);
        valued.dedup_by_key(|(tag, _)| *tag);
        let last_noun = self.marks.iter().rfind(|mark| lists("many one", mark));
        let usual =
            Type::Number.accept(if last_noun == Some(&"many") { "10" } else { "1" }, false)?;
        let value_of = |name: &str| {
            valued
                .iter()
                .find(|(tag, _)| *tag == name)
                .map(|(_, value)| *value)
                .or((name == "number").then_some(&usual))
        };

        let written = action.bsd.filter(|_| system.is_bsd).unwrap_or(action.template);
        let (opening, rest) = written.split_once('}')?;
        let rest = template::fill(rest, value_of)
            .filter(|_| valued.len() == count)?
            .replace("// \\;", "/ \\;");
        let saving = saved.as_ref().map_or(Some(String::new()), |file| {
            template::fill(" > {file}", |_| Some(file))
                .filter(|_| !self.has(CHANGES_FILES) && !self.has("to"))
        })?;
        let command = format!(
            "{}{}{rest}{saving}",
            self.find(kind, system),
            self.first_action(&opening[1..], kind, system)
        );
        let subject = match kind {
            "f" => "files",
            "d" => "folders",
            "l" => "symlinks",
            _ => "files and folders",
        };
        let which = if has_tests { " that match" } else { "" };
        let depth = if self.depth.is_some() { "" } else { ", at any depth" };
        Some(Answer {
            command,
            explanation: format!("{} the {subject}{which}{depth}.", action.does),
            said: match language::is_english() {
                true => format!("{} the {subject}{which}{depth}.", action.does),
                false => selection_in_words(action.does, kind, has_tests, self.depth.is_none()),
            },
            source: "file selection".into(),
        })
    }

    /// Whether nothing in the wording speaks against changing all that is found.
    fn is_plainly_meant(&self, kind: &str, says_all: bool) -> bool {
        let names = || {
            self.names
                .iter()
                .flat_map(|(negated, group)| group.iter().map(move |test| (*negated, test)))
        };
        let is_many = says_all
            || self.has("each")
            || self.marks.contains(&"many")
            || (self.types.is_empty() && names().any(|(_, test)| test.contains('*')));
        // A test of the name spares a folder, but not what is in it.
        let spares_folder =
            names().any(|(negated, test)| negated && (kind != "f" || !test.contains(['.', '*'])));
        let is_unclear =
            self.marks.contains(&"unclear") || (self.marks.contains(&"inside") && !self.has("old"));
        is_many
            && !spares_folder
            && !is_unclear
            && self.places != ["/"]
            && !(self.has("old") && self.ignores_case)
    }

    /// Whether the action can work with the files and the target that are named.
    fn suits_its_files(&self) -> bool {
        let target =
            self.tags.iter().find(|(tag, _)| tag == "to").and_then(|(_, value)| value.as_ref());
        let target = target.map_or("", |value| &value.text);
        let is_gzip = |test: &String| test.ends_with(".gz'") && !test.contains(".tar");
        let is_no_text = |test: &String| {
            test.trim_end_matches('\'').rsplit_once('.').is_some_and(|it| lists(NOT_TEXT, it.1))
        };
        let mut selected = self.names.iter().filter(|(negated, _)| !negated).flat_map(|it| &it.1);
        // "logs" are files only where their age or size is asked about.
        let is_measured = |test: &String| test.starts_with("-mmin +") || test.contains("-size");
        !(self.has("contents lines words old") && selected.any(is_no_text))
            && (!self.marks.contains(&"loose") || self.tests.iter().any(is_measured))
            && (!self.has("move copy") || Type::Folder.accept(target, true).is_some())
            && (!self.has("tar") || target.contains(".tar") || target.ends_with(".tgz"))
            && (!self.has("gunzip")
                || self.names.iter().all(|(_, group)| group.iter().all(is_gzip)))
    }

    fn find(&self, kind: &str, system: &System) -> String {
        let skips_top = self.skips_top || (kind != "f" && self.has("delete move copy"));
        let mut words = vec!["find".to_owned(), self.places.first().cloned().unwrap_or(".".into())];
        words.extend(skips_top.then(|| "-mindepth 1".to_owned()));
        words.extend(self.depth.as_ref().map(|depth| format!("-maxdepth {depth}")));
        words.extend((kind != "any").then(|| format!("-type {kind}")));
        for (is_negated, group) in &self.names {
            let tests = if self.ignores_case {
                group.iter().map(|test| test.replacen("-name", "-iname", 1)).collect()
            } else {
                group.clone()
            };
            let either = if tests.len() > 1 {
                format!("\\( {} \\)", tests.join(" -o "))
            } else {
                tests.concat()
            };
            words.push(if *is_negated { format!("! {either}") } else { either });
        }
        words.extend(self.tests.iter().cloned());
        let changes = self.has(CHANGES_FILES);
        // A folder's size includes its history.
        if !self.has("size") || !self.has("total") {
            let spared = version_control::spared(&words[1], &words.join(" "), changes, system);
            words.extend(version_control::find_tests(&spared, |name| self.may_match(name)));
        }
        words.extend(self.contents.iter().map(|test| {
            if self.ignores_case { test.replacen("grep -q", "grep -qi", 1) } else { test.clone() }
        }));
        // What is moved or copied whole must not be entered as well.
        words.extend((kind != "f" && self.has("move copy")).then(|| "-prune".to_owned()));
        words.join(" ")
    }

    fn may_match(&self, name: &str) -> bool {
        let matches = |test: &String| {
            let pattern = test.split_once(' ').map_or("", |(_, it)| it.trim_matches('\''));
            glob::Pattern::new(&pattern.to_lowercase()).ok().is_none_or(|it| it.matches(name))
        };
        self.names.iter().all(|(is_negated, group)| *is_negated || group.iter().any(matches))
    }

    /// What follows the tests, for the word that an action's template opens with.
    fn first_action(&self, opening: &str, kind: &str, system: &System) -> &'static str {
        let runs_a_test =
            self.tests.iter().chain(&self.contents).any(|test| test.contains("-exec "));
        match opening {
            "list" if runs_a_test => " -print",
            "sizes" if kind != "f" => " -exec du -sk {} \\;",
            "sizes" if system.is_bsd => " -exec stat -f '%z %N' {} +",
            "sizes" => " -exec du -b {} +",
            "times" if system.is_bsd => " -exec stat -f '%m %N' {} +",
            "times" => " -printf '%T@ %p\\n'",
            "delete" if kind == "d" && !self.tests.iter().any(|test| test == "-empty") => {
                " -prune -exec rm -r {} +"
            }
            "delete" => " -delete",
            _ => "",
        }
    }
}

/// A test that has two parts needs brackets before it can be turned round.
fn negated(test: &str) -> String {
    match test.starts_with('!') {
        true => format!("! \\( {test} \\)"),
        false => format!("! {test}"),
    }
}

/// For a language in which the parts of the English sentence do not simply follow each other.
fn selection_in_words(does: &str, kind: &str, has_tests: bool, is_deep: bool) -> String {
    let what = match kind {
        "f" => t!("files"),
        "d" => t!("folders"),
        "l" => t!("symlinks"),
        _ => t!("files and folders"),
    };
    let what = if has_tests { t!("%{what} that match", what = what) } else { what };
    let action = language::translated(does).replace('…', &what);
    if is_deep {
        t!("%{action}, at any depth.", action = action)
    } else {
        t!("%{action}.", action = action)
    }
    .into()
}
