//! Taking the one command out of a reply, or finding that there is none.
//!
//! Offering prose as a command is worse than offering nothing, so the less a reply marks its
//! command, the more that must look like one.

use super::blocks::{self, Block, Part, is_shell_label};
use super::prose::{Judge, Likeness};
use super::session::{after_prompt, after_prompts, is_unfinished};
use super::wording;
use crate::syntax::{Dialect, without_comments};
use crate::text::{clip, escape, lists};

const LONGEST_EXPLANATION: usize = 200;
const MOST_INLINE_PIECES: usize = 41;
const OUTPUT_LABELS: &str = "output stdout stderr log json yaml toml xml csv diff ini";

#[derive(Debug, PartialEq)]
pub struct Proposal {
    pub command: String,
    pub explanation: Option<String>,
}

/// How a reply marks a command, from the weakest way to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Marking {
    InlineName,
    Inline,
    OwnLine,
    Prompt,
    Block,
    ShellBlock,
}

struct Candidate {
    command: String,
    marking: Marking,
    /// Its place among the parts of the reply.
    index: usize,
}

/// `is_whole` is false for a reply that was cut off, whose last words may be half a command.
pub fn extract(
    reply: &str,
    is_whole: bool,
    dialect: Dialect,
    is_installed: &dyn Fn(&str) -> bool,
) -> Option<Proposal> {
    let reply = without_drafts(
        &escape::strip_colours(reply).replace("\r\n", "\n").replace("\u{3000}#", " #"),
    );
    let mut parts = blocks::split(&reply);
    if !is_whole && !matches!(parts.last(), Some(Part::Block(Block { is_closed: true, .. }))) {
        parts.pop();
    }
    let judge = Judge { is_installed };
    let candidates = candidates(&parts, is_whole, &judge);
    let best = candidates.iter().rev().max_by_key(|candidate| {
        let introduction = introduction(&parts, candidate.index).to_lowercase();
        let is_marked = candidate.marking >= Marking::Block;
        let is_correction = wording::is_correction(&introduction);
        let label = if let Part::Block(block) = &parts[candidate.index] {
            block.label.as_str()
        } else {
            ""
        };
        let suits = !wording::is_for_another_system(&introduction);
        (is_marked, suits, is_correction, candidate.marking, label == dialect.name())
    })?;
    let (command, comments) = without_comments(&best.command);
    let lists_choices = parts[..best.index].iter().any(|part| match part {
        Part::Line(line) => wording::announces_choices(line),
        Part::Block(_) => false,
    });
    let is_next_step = |step: &&Candidate| {
        let lead = match &parts[step.index] {
            Part::Line(line) if step.marking <= Marking::Inline => line,
            _ => introduction(&parts, step.index),
        };
        wording::is_next_step(lead) || (!lists_choices && wording::is_numbered_step(lead))
    };
    let later =
        candidates.iter().filter(|other| other.index > best.index && other.marking == best.marking);
    let command = later.take_while(is_next_step).fold(command, |done, step| {
        chained(done.trim_end(), without_comments(&step.command).0.trim())
    });
    let comment = comments.into_iter().find(|comment| !comment.starts_with('!')).map(String::from);
    let explanation = explanation(&parts, best, &judge).or(comment);
    let command = command.trim().to_owned();
    (!command.is_empty()).then_some(Proposal { command, explanation })
}

/// Whether a reply sets a command apart, in a block or after a prompt, and does not merely mention one.
pub fn sets_a_command_apart(reply: &str, is_installed: &dyn Fn(&str) -> bool) -> bool {
    let candidates = candidates(&blocks::split(reply), true, &Judge { is_installed });
    candidates.iter().any(|candidate| candidate.marking >= Marking::OwnLine)
}

/// Every command that the reply offers, in order.
fn candidates(parts: &[Part<'_>], is_whole: bool, judge: &Judge<'_>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut index = 0;
    while let Some(part) = parts.get(index) {
        let (found, length) = match part {
            Part::Block(block) => (in_block(block, judge).into_iter().collect(), 1),
            Part::Line(_) => in_lines(&parts[index..], is_whole, judge),
        };
        let is_offered = |(_, marking): &(String, Marking)| {
            let is_set_aside =
                wording::sets_aside(introduction(parts, index), *marking == Marking::ShellBlock);
            *marking <= Marking::Inline
                || !(is_set_aside || wording::forbids(first_line(parts[index + length..].iter())))
        };
        let found = found.into_iter().filter(is_offered);
        candidates.extend(found.map(|(command, marking)| Candidate { command, marking, index }));
        index += length;
    }
    candidates
}

fn chained(done: &str, next: &str) -> String {
    let can_chain =
        !done.contains('\n') && !done.ends_with([';', '&']) && !next.contains(['\n', ';']);
    [done, if can_chain { " && " } else { "\n" }, next].concat()
}

/// Removes reasoning between tags, of which the opening or the closing one may be missing.
fn without_drafts(reply: &str) -> String {
    let mut text = reply.to_owned();
    for name in ["think", "thinking", "reasoning"] {
        let (open, close) = (format!("<{name}>"), format!("</{name}>"));
        if let Some(end) = find_tag(&text, &close).filter(|end| !text[..*end].contains(&open)) {
            text.replace_range(..end + close.len(), "");
        }
        while let Some(start) = find_tag(&text, &open) {
            let end = text[start..].find(&close).map_or(text.len(), |at| start + at + close.len());
            text.replace_range(start..end, "");
        }
    }
    text
}

/// After a quote or a slash, a tag is something that a command searches for.
fn find_tag(text: &str, tag: &str) -> Option<usize> {
    let mut places = text.match_indices(tag).map(|(at, _)| at);
    places.find(|at| {
        !text[..*at].ends_with(['\'', '"', '`', '/']) || text[at + tag.len()..].starts_with('\n')
    })
}

fn in_block(block: &Block, judge: &Judge<'_>) -> Option<(String, Marking)> {
    let is_shell = is_shell_label(&block.label);
    let prompted = after_prompts(&block.body);
    let mut body = prompted.clone().unwrap_or_else(|| block.body.clone());
    // In a closed block, only sentences that run to its end are taken for the explanation.
    let is_trusted = is_shell && block.is_closed;
    let code =
        before_prose(&body, if is_trusted { Likeness::Prose } else { Likeness::Doubtful }, judge);
    let is_sentence = |line: &str| line.is_empty() || line.trim_end().ends_with(['.', '。']);
    if !block.is_closed
        || body.strip_prefix(&code).is_some_and(|rest| rest.lines().all(is_sentence))
    {
        body = code;
    }
    let body = unwrap_inline(&body).to_owned();
    let needed = match () {
        () if is_trusted => Likeness::Doubtful,
        () if is_shell || prompted.is_some() => Likeness::Possible,
        () => Likeness::Likely,
    };
    let is_unlabelled_line = block.label.is_empty()
        && body.contains(' ')
        && !body.contains(['\n', ':'])
        && body.starts_with(|c: char| c.is_ascii_lowercase());
    let likeness = judge.likeness(&body);
    // A program that is not installed may take words, as in `task add pay the rent`.
    let is_unpunctuated = body.starts_with(|c: char| c.is_ascii_lowercase())
        && body.is_ascii()
        && !body.contains(['.', ',', '?', '!', ':', '\'', '(']);
    let passes = likeness >= needed
        || judge.is_marked_command(&body)
        || (is_trusted && is_unpunctuated)
        || (is_unlabelled_line && likeness == Likeness::Possible);
    let is_other_language = !is_shell && is_source_code(&body);
    let marking = if is_shell { Marking::ShellBlock } else { Marking::Block };
    (passes && !is_other_language && !lists(OUTPUT_LABELS, &block.label)).then_some((body, marking))
}

fn is_source_code(body: &str) -> bool {
    let starts = ["import ", "from ", "def ", "const ", "let ", "fn ", "print(", "class "];
    let assigns = |line: &str| line.split_whitespace().nth(1) == Some("=");
    body.lines().any(|line| starts.iter().any(|start| line.starts_with(start)) || assigns(line))
        && !body.contains("<<")
        && !body.contains(" -c ")
}

/// In a block that never closes, the explanation runs on inside it.
fn before_prose(body: &str, most: Likeness, judge: &Judge<'_>) -> String {
    let mut kept = String::new();
    for line in body.lines() {
        let is_sentence = line.split_whitespace().count() > 2 || !line.is_ascii();
        if !kept.is_empty()
            && !is_unfinished(&kept)
            && is_sentence
            && !line.trim_start().starts_with('#')
            && judge.likeness(line) <= most
            && judge.goes_with_a_command(line) != Some(true)
        {
            break;
        }
        kept.extend([line, "\n"]);
    }
    kept.trim().trim_end_matches("``").trim_end().to_owned()
}

/// The text inside backticks or bold marks that enclose all of it.
fn unwrap_inline(text: &str) -> &str {
    ["**", "``", "`"].iter().fold(text.trim(), |text, mark| {
        let inner = text.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        inner.filter(|inner| !inner.contains(mark)).map_or(text, str::trim)
    })
}

/// A line, less its number or bullet if it is an item of nothing but code.
fn without_bullet(line: &str) -> &str {
    let item = line.trim().trim_start_matches(|c: char| c.is_ascii_digit() || ".)-* ".contains(c));
    if item.starts_with('`') && unwrap_inline(item) != item { item } else { line.trim() }
}

/// The candidates that start on the first of these lines, and how many lines they take.
fn in_lines(
    parts: &[Part<'_>],
    is_whole: bool,
    judge: &Judge<'_>,
) -> (Vec<(String, Marking)>, usize) {
    let lines: Vec<_> = parts
        .iter()
        .map_while(|part| if let Part::Line(line) = part { Some(*line) } else { None })
        .take(200)
        .collect();
    let line = without_bullet(lines[0]);
    let labelled =
        line.split_once([':', '：']).filter(|(label, _)| wording::announces_command(label));
    let line = labelled.map_or(line, |(_, rest)| rest.trim_start_matches("**").trim());
    let tagged = ["command", "code", "cmd"]
        .iter()
        .find_map(|tag| line.strip_prefix(&format!("<{tag}>"))?.strip_suffix(&format!("</{tag}>")));
    let line = unwrap_inline(tagged.unwrap_or(line));
    let (first, marking, needed) = match after_prompt(line) {
        Some(command) => (command, Marking::Prompt, Likeness::Possible),
        None => (line, Marking::OwnLine, Likeness::Likely),
    };
    let (mut command, mut length) = (first.to_owned(), 1);
    let (mut is_command, mut is_open) =
        (judge.likeness(first) >= needed, judge.goes_with_a_command(first).is_none());
    let may_lead = is_command || judge.goes_with_a_command(first) != Some(false);
    while let Some(next) = lines.get(length).filter(|_| !first.is_empty()) {
        // Blank lines part a command from what is said of it, but not from the next command.
        let gap = lines[length..].iter().take_while(|line| line.trim().is_empty()).count();
        let goes_on =
            |line: &&&str| judge.likeness(line) == Likeness::Likely && !line.contains('`');
        if gap > 0
            && marking == Marking::OwnLine
            && !is_unfinished(&command)
            && may_lead
            && lines.get(length + gap).filter(goes_on).is_some_and(|it| !command.contains(it))
        {
            length += gap;
            continue;
        }
        let own = unwrap_inline(without_bullet(next));
        let follows = match marking {
            _ if is_unfinished(&command) => Some(next.strip_prefix("> ").unwrap_or(next)),
            Marking::Prompt => after_prompt(next),
            _ if !may_lead => None,
            _ if own.starts_with("# ") => {
                let after = lines.get(length + 1).map(|line| unwrap_inline(line));
                after.filter(|line| judge.goes_with_a_command(line) == Some(true)).map(|_| own)
            }
            _ => {
                let goes_with = judge.goes_with_a_command(own);
                is_open |= goes_with.is_none();
                is_command |= judge.likeness(own) == Likeness::Likely;
                Some(own).filter(|_| goes_with != Some(false))
            }
        };
        // A model that is stuck says the same line again.
        let Some(next) =
            follows.filter(|next| is_unfinished(&command) || !command.lines().any(|l| l == *next))
        else {
            break;
        };
        command.extend(["\n", next]);
        length += 1;
    }
    let may_go_on = !is_whole && length == parts.len();
    let has_a_sure_step = judge.goes_with_a_command(first) == Some(true)
        && command
            .split("&&")
            .skip(1)
            .any(|step| judge.likeness(step.trim_start_matches([' ', '\\'])) == Likeness::Likely);
    let is_command = is_command || has_a_sure_step || judge.likeness(&command) >= needed;
    if first.starts_with(['#', '`']) || !is_command || is_unfinished(&command) {
        return (in_sentences(lines[0], judge), 1);
    }
    // Some of these lines without the others could do harm, so it is all of them or none.
    (Vec::from_iter((!may_go_on && !is_open).then_some((command, marking))), length)
}

/// The inline code in a line of prose, unless its sentence asks, refuses or warns.
fn in_sentences(line: &str, judge: &Judge<'_>) -> Vec<(String, Marking)> {
    let mark = if line.contains("``") { "``" } else { "`" };
    let pieces: Vec<_> = line.split(mark).take(MOST_INLINE_PIECES).collect();
    let offered = |at: usize| {
        let prose =
            |pieces: &[&str]| pieces.iter().step_by(2).copied().collect::<Vec<_>>().join("§");
        let code = after_prompt(pieces[at]).unwrap_or(pieces[at]).trim();
        let marking = if code.contains(' ') { Marking::Inline } else { Marking::InlineName };
        let stands = wording::offers_inline(
            &prose(&pieces[..at]),
            &prose(&pieces[at + 1..]),
            marking == Marking::InlineName,
        );
        (stands && judge.is_marked_command(code)).then(|| (at, code.to_owned(), marking))
    };
    let mut all = Vec::<(String, Marking)>::new();
    for (at, code, marking) in (1..pieces.len().saturating_sub(1)).step_by(2).filter_map(offered) {
        match all.last_mut().filter(|_| wording::is_next_step(pieces[at - 1])) {
            Some((done, _)) => *done = chained(done, &code),
            None => all.push((code, marking)),
        }
    }
    // "Use `git log` with a limit: `git log -5`" means the longer one.
    let is_part = |code: &str| all.iter().any(|(other, _)| other != code && other.contains(code));
    all.iter().filter(|(code, _)| !is_part(code)).cloned().collect()
}

/// The line of prose that leads up to a part.
fn introduction<'a>(parts: &[Part<'a>], index: usize) -> &'a str {
    first_line(parts[..index].iter().rev())
}

/// The first of these parts that is not blank, if it is prose.
fn first_line<'a, 'b: 'a>(mut parts: impl Iterator<Item = &'a Part<'b>>) -> &'b str {
    let first = parts.find(|part| !matches!(part, Part::Line(line) if line.trim().is_empty()));
    if let Some(Part::Line(line)) = first { line.trim() } else { "" }
}

/// The first sentence after the command that says something of it, or else the one before.
fn explanation(parts: &[Part<'_>], chosen: &Candidate, judge: &Judge<'_>) -> Option<String> {
    let own = (chosen.marking <= Marking::Inline).then_some(chosen.index);
    let places =
        own.into_iter().chain(chosen.index + 1..parts.len()).chain((0..chosen.index).rev());
    let mut lines = places.filter_map(|at| {
        if let Part::Line(line) = &parts[at] { Some((at, line.trim())) } else { None }
    });
    let (_, line) = lines.find(|(at, line)| {
        let says_something =
            line.contains(' ') && line.contains(char::is_alphabetic) || !line.is_ascii();
        let leads_elsewhere =
            line.trim_end_matches('*').ends_with([':', '：']) && *at > chosen.index;
        let is_code = chosen.command.contains(line)
            || after_prompt(line).is_some()
            || judge.likeness(line) == Likeness::Likely;
        says_something && !leads_elsewhere && !is_code
    })?;
    let line = line.replace("**", "").replace('`', "");
    let line = line.trim_start_matches(['#', '-', '*', '>', ' ']);
    let line = ["Explanation:", "说明：", "解释："]
        .iter()
        .fold(line, |line, label| line.trim_start_matches(label));
    let sentence =
        line.split_inclusive('。').next().unwrap_or(line).trim().trim_end_matches([':', '：']);
    Some(clip::line(sentence, LONGEST_EXPLANATION).into_owned())
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    /// A line of `replies.jsonl`. The replies there are invented, and model-labelled.
    #[derive(Deserialize)]
    struct Case {
        reply: String,
        command: Option<String>,
    }

    fn is_installed(program: &str) -> bool {
        let usual = "awk cat chmod cp cut date df diff du file find free grep head install less ln look ls make \
            mkdir more mv ps rm sed sort split tail tar top touch tree true uname uptime watch wc which who \
            whoami xargs yes nproc hostname id lscpu nl tr uniq stat sleep seq gzip zip chown pkill pgrep man env \
            ping tee sha256sum md5sum sh bash nohup timeout cal w";
        lists(usual, program)
    }

    fn proposal(reply: &str, is_whole: bool) -> Option<Proposal> {
        extract(reply, is_whole, Dialect::Bash, &is_installed)
    }

    #[test]
    fn each_sample_reply_gives_its_command_or_none() {
        let cases = include_str!("replies.jsonl")
            .lines()
            .map(|line| serde_json::from_str::<Case>(line).unwrap());
        let wrong: Vec<_> = cases
            .map(|case| (proposal(&case.reply, true).map(|found| found.command), case))
            .filter(|(found, case)| *found != case.command)
            .map(|(found, case)| {
                format!("{:?}\n   gave {found:?}\n wanted {:?}", case.reply, case.command)
            })
            .collect();
        assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
    }

    #[test]
    fn the_explanation_is_one_plain_line() {
        for (reply, explanation) in [
            ("```sh\nls\n```\n**Explanation:** Lists `files`.\nMore.", Some("Lists files.")),
            ("To list the files:\n```\nls\n```\nOutput:\n```\na\n```", Some("To list the files")),
            ("```sh\n# lists files\nls\n```", Some("lists files")),
            ("```sh\nls\n```\n列出文件。其他。", Some("列出文件。")),
            ("ls -l", None),
        ] {
            assert_eq!(proposal(reply, true).unwrap().explanation.as_deref(), explanation);
        }
    }

    #[test]
    fn half_a_command_is_never_offered() {
        for reply in ["```sh\nrm -r build/te", "rm -r build", "cd build\nrm -r te"] {
            assert_eq!(proposal(reply, false), None, "{reply}");
        }
        for reply in ["```sh\nls -l\n```\nagain and aga", "ls -l\nls -l\nls -l\nls"] {
            assert_eq!(proposal(reply, false).unwrap().command, "ls -l");
        }
    }

    #[test]
    fn no_reply_causes_a_panic_or_an_empty_command() {
        let mut rng = fastrand::Rng::with_seed(5);
        let marks =
            ["```", "```sh\n", "\n", "$ ", "ls ", "<think>", "</think>", "`", "<<E", "# ", "~~~"];
        for _ in 0..3000 {
            let mut piece =
                || format!("{}{}", marks[rng.usize(..marks.len())], crate::text::awkward(&mut rng));
            let reply = [piece(), piece(), piece()].concat();
            assert!(proposal(&reply, rng.bool()).is_none_or(|found| !found.command.is_empty()));
        }
    }
}
