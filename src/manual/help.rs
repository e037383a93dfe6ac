//! A program's own help, for what no man page tells. Running a program to ask is safe only for
//! those that the spec knows to answer and do nothing else.

use std::path::Path;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use super::lines::{self, Kind, Line, split_entry};
use super::store::{self, Stored};
use super::{Manual, Page};
use crate::event::Silent;
use crate::os::paths;
use crate::os::process::unattended;
use crate::programs::{Spec, Trait};
use crate::text::escape;

const PATIENCE: Duration = Duration::from_secs(2);

/// `subcommands` must be ones that the program's own help or page lists.
pub fn of_program(path: &Path, subcommands: &[&str]) -> Option<Manual> {
    let name = path.file_name()?.to_str()?;
    let spec = Spec::of_program(name);
    let may_ask = match spec.is(Trait::HelpsWithSubcommands) {
        // Users install these themselves, but a file that the command names could be anything.
        true => path.is_absolute() && paths::find_program(name).is_some_and(|usual| usual == path),
        false => spec.is(Trait::Helps) && subcommands.is_empty() && is_the_systems(path),
    };
    let own = spec.lines("help").filter(|_| subcommands.is_empty());
    let mut questions: Vec<_> = own.map(|line| line.split(' ').collect()).collect();
    if questions.is_empty() {
        questions.push([subcommands, &["--help"]].concat());
    }
    let title = format!("{name} {}", questions[0].join(" "));
    let page = may_ask.then(|| printed_by(path, &questions, title))??;
    // BusyBox leaves some options out, and says "Usage" where GNU says this.
    let is_its_own = spec.is(Trait::HelpsFully) && page.option("--version").is_some();
    Some(Manual { page: Rc::new(page), is_its_own })
}

pub fn is_the_systems(path: &Path) -> bool {
    let in_system_dir = |file: &Path| file.parent().is_some_and(paths::is_system_dir);
    in_system_dir(path)
        && path.canonicalize().is_ok_and(|real| real.starts_with("/usr") || in_system_dir(&real))
}

/// One page from the answers to all `questions`, each of which is a list of arguments.
pub fn printed_by(program: &Path, questions: &[Vec<&str>], title: String) -> Option<Page> {
    let answer = |arguments: &Vec<&str>| {
        let mut command = Command::new(program);
        // With no HOME, it reads none of the user's aliases and plug-ins.
        command.args(arguments).env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
        let finished =
            unattended::run(command, PATIENCE, &Silent).ok().filter(|run| run.exit == Some(0))?;
        let [stdout, stderr] =
            [finished.stdout, finished.stderr].map(|text| text.into_excerpt().fit(usize::MAX));
        Some(stdout + &stderr + "\n")
    };
    store::cached(&format!("{} {questions:?}", program.display()), || {
        let help = questions.iter().map(answer).collect::<Option<String>>()?;
        Stored::new(title, read(&escape::strip(&help)), &[program])
    })
}

/// Joins wrapped lines into paragraphs, and takes indented entries for tags.
pub fn read(help: &str) -> Vec<Line> {
    let section = |name: &str| Line { kind: Kind::Section, indent: 0, text: name.to_owned() };
    let (mut usages, mut rest) = (vec![section("SYNOPSIS")], vec![section("DESCRIPTION")]);
    // The column from which a line continues the one before.
    let (mut continues_from, mut in_usage) = (None, false);
    for (number, raw) in help.lines().enumerate() {
        let raw = raw.replace('\t', "        ");
        let (text, column) = (raw.trim(), raw.len() - raw.trim_start().len());
        let (tag, description) = split_entry(text);
        let usage = ["Usage:", "usage:", "or:"].iter().find_map(|label| text.strip_prefix(label));
        // bash's `help` opens with "name: name [options]".
        let usage = usage.or(text
            .split_once(": ")
            .filter(|(name, usage)| number == 0 && usage.starts_with(name))
            .map(|(_, usage)| usage));
        let is_entry = column > 0 && (description.is_some() || text.starts_with('-'));
        let line = |kind, indent, text: &str| Line { kind, indent, text: text.to_owned() };
        in_usage &= column > 0 && !is_entry && number > 1;
        match rest.last_mut() {
            _ if text.is_empty() => continues_from = None,
            _ if usage.is_some() || in_usage => {
                usages.push(line(Kind::Text, 0, usage.unwrap_or(text)));
                in_usage = true;
            }
            // find names its tests several to a line, and describes none.
            _ if text.starts_with('-')
                && !text.contains(',')
                && description.is_none()
                && text.matches(" -").count() > 1 =>
            {
                usages.push(line(Kind::Text, 0, &format!("[{}]", text.replace(" -", "] [-"))));
            }
            Some(last)
                if continues_from.is_some_and(|from| {
                    column >= from && (!is_entry || (last.indent > 0 && column > 8))
                }) =>
            {
                last.text = format!("{} {text}", last.text);
            }
            _ if is_entry => {
                // Some tags run up to their description, with one space between.
                let (tag, description) = match tag
                    .split_once(' ')
                    .filter(|_| description.is_none() && tag.split(' ').count() > 4)
                {
                    Some(_) => split_after_options(tag),
                    None => (tag, description.unwrap_or_default()),
                };
                rest.extend([line(Kind::Tag, 0, tag), line(Kind::Text, 1, description)]);
                continues_from = Some(column + 1);
            }
            _ if text.ends_with(':') && text.len() < 40 => {
                rest.push(line(Kind::Section, 0, &text.trim_end_matches(':').to_uppercase()));
                continues_from = None;
            }
            _ => {
                rest.push(line(Kind::Text, 0, text));
                continues_from = Some(column);
            }
        }
    }
    usages.extend(rest);
    lines::settle(usages)
}

fn split_after_options(entry: &str) -> (&str, &str) {
    let is_tag_word =
        |word: &&str| word.starts_with(['-', '<', '[']) || !word.contains(char::is_lowercase);
    let length: usize = entry.split_inclusive(' ').take_while(is_tag_word).map(str::len).sum();
    entry.split_at(length)
}
