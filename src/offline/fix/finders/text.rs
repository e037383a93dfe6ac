//! Faults in a line's text, which keep the shell from seeing the commands that were meant.

use crate::offline::fix::edit::Found;
use crate::offline::fix::scene::Scene;
use crate::text::{is_variable_name, lists};

fn rewrite(scene: &Scene<'_>, new: &str, found: &mut Found) -> Option<()> {
    found.mark = Some(0..scene.line.len());
    found.set_code("new", new);
    (new != scene.line && !new.trim().is_empty()).then_some(())
}

/// A prompt before the command, or the backticks of Markdown around it.
pub fn pasted_prompt(scene: &Scene<'_>, found: &mut Found) -> Option<()> {
    let line = scene.line.trim();
    let in_ticks = line.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    if let Some(inside) = in_ticks.map(|inside| inside.trim_matches('`')) {
        return rewrite(scene, inside, found).filter(|()| !inside.contains('`'));
    }
    let (mut prompt, mut rest) = line.split_once([' ', '\u{a0}'])?;
    // The name of a virtual environment.
    if prompt.starts_with('(') && prompt.ends_with(')') {
        (prompt, rest) = rest.split_once(' ')?;
    }
    let names_host = prompt.contains('@') && prompt.ends_with(['$', '#', '%']);
    if !lists("$ % ❯ ➜ λ", prompt) && !names_host {
        return None;
    }
    rewrite(scene, &rest.replace(&format!("\n{prompt} "), "\n"), found)
}

/// What a word processor makes of quotes, dashes and spaces. Inside real quotes they are meant.
pub fn typography(scene: &Scene<'_>, found: &mut Found) -> Option<()> {
    if scene.line.is_ascii() {
        return None;
    }
    let names_file = |word: &crate::syntax::Word| {
        !word.text.is_ascii() && scene.working_dir.join(&word.text).exists()
    };
    if scene.script.invocations.iter().flat_map(|call| &call.words).any(names_file) {
        return None;
    }
    // The quote that is open, and whether it was typed as a plain one.
    let (mut new, mut open) = (String::new(), None);
    for (at, c) in scene.line.char_indices() {
        let rest = &scene.line[at + c.len_utf8()..];
        let is_apostrophe = c == '’'
            && new.ends_with(char::is_alphanumeric)
            && rest.starts_with(char::is_alphanumeric);
        let quote = match c {
            '"' | '“' | '”' | '„' => Some('"'),
            '\'' | '‘' | '’' if !is_apostrophe => Some('\''),
            _ => None,
        };
        match (open, quote, c) {
            (None, Some(quote), _) => {
                open = Some((quote, c == quote));
                new.push(quote);
            }
            (Some((opened, is_plain)), Some(quote), _)
                if opened == quote && (!is_plain || c == quote || !rest.contains(quote)) =>
            {
                open = None;
                new.push(quote);
            }
            (Some((_, false)), Some(quote), _) => new.push(quote),
            (None, _, '\u{a0}' | '\u{202f}' | '\u{2009}' | '\u{3000}') => new.push(' '),
            (None, _, '\u{200b}' | '\u{feff}') => {}
            (None, _, '–' | '—' | '−' | '‐' | '‑') => {
                // One dash may stand for two. The option rules put a wrong guess right.
                let name = rest.split([' ', '=']).next().unwrap_or_default();
                let is_long = name.len() > 3 || (c == '—' && name.len() != 1);
                let is_double = "–—".contains(c) && new.ends_with(' ') && is_long;
                let takes_words = lists("find java tar", new.split(' ').next().unwrap_or_default());
                let is_double = is_double && !name.starts_with(['-', '–']) && !takes_words;
                new.push_str(if is_double { "--" } else { "-" });
            }
            // What an input method types in the place of a sign, unless it stands in a Chinese name.
            (None, _, '！'..='～' | '。' | '、')
                if !new.ends_with(|before: char| matches!(before, '\u{3400}'..='\u{9fff}')) =>
            {
                new.extend(match c {
                    '。' => Some('.'),
                    '、' => Some('/'),
                    _ => char::from_u32(c as u32 - ('！' as u32 - '!' as u32)),
                });
            }
            _ => new.push(c),
        }
    }
    rewrite(scene, &new, found)
}

/// The line's only quote opens its last argument, or was closed with the other kind.
pub fn open_quote(scene: &Scene<'_>, found: &mut Found) -> Option<()> {
    let (before, text) = scene.line.trim_end().split_once(['"', '\''])?;
    let quote = scene.line[before.len()..].chars().next()?;
    let text = text.strip_suffix(if quote == '"' { '\'' } else { '"' }).unwrap_or(text);
    let may_go_on =
        text.contains(['"', '\'', '|', '&', ';', '>', '\\', '\n']) || text.contains(" -");
    let ends_in_file =
        text.rsplit_once(' ').is_some_and(|(_, last)| scene.working_dir.join(last).exists());
    if !before.ends_with([' ', '='])
        || before.contains('#')
        || text.is_empty()
        || may_go_on
        || ends_in_file
    {
        return None;
    }
    rewrite(scene, &format!("{before}{quote}{text}{quote}"), found)
}

/// `NAME=value` as a whole line, which is `spaced` around its sign or `tight`.
pub fn assignment(scene: &Scene<'_>, form: &str, found: &mut Found) -> Option<()> {
    let (left, value) = scene.line.split_once('=')?;
    let name = left.trim().trim_start_matches("export ").trim_start();
    let is_exported = name != left.trim();
    let is_spaced = left.ends_with(' ') || value.starts_with(' ');
    let is_one_word = shlex::split(value).is_some_and(|words| words.len() == 1);
    let is_wanted = if form == "spaced" { is_spaced } else { !is_spaced && !is_exported };
    // `LANG= make` runs make, and `test = x` runs test.
    let runs = if left.ends_with(' ') { name } else { value.trim() };
    if !is_variable_name(name)
        || !is_one_word
        || !is_wanted
        || (is_spaced && !is_exported && scene.machine.is_installed(runs))
    {
        return None;
    }
    found.mark = Some(0..scene.line.len());
    found.set_code("name", left.trim());
    found.set_code("value", value.trim());
    Some(())
}

/// `[-f x]`, in which the brackets are not words of their own.
pub fn tight_bracket(scene: &Scene<'_>, found: &mut Found) -> Option<()> {
    let (before, rest) = scene.line.split_once('[')?;
    let (inside, after) = rest.split_once(']')?;
    let is_test = before.is_empty() || ["if ", "while ", "&& "].iter().any(|w| before.ends_with(w));
    let ends_command = after.trim_start().chars().next().is_none_or(|c| ";&|".contains(c));
    if !is_test || !ends_command || inside.contains('[') || !inside.trim().contains(' ') {
        return None;
    }
    let is_tight = !inside.starts_with(' ') || !inside.ends_with(' ');
    rewrite(scene, &format!("{before}[ {} ]{after}", inside.trim()), found).filter(|()| is_tight)
}

/// The words of a Bourne shell's loops and tests, outside quotes, as fish has them.
pub fn bourne_words(scene: &Scene<'_>, found: &mut Found) -> Option<()> {
    let words = regex::Regex::new(
        r#"'[^']*'|"(?:[^"\\]|\\.)*"|([;\n]\s*)(do\s+|then\s+|done\b|fi\b|elif\b)"#,
    )
    .ok()?;
    let new = words.replace_all(scene.line, |found: &regex::Captures<'_>| {
        match found.get(2).map(|it| it.as_str().trim()) {
            Some("done" | "fi") => format!("{}end", &found[1]),
            Some("elif") => format!("{}else if", &found[1]),
            Some(_) => found[1].to_owned(),
            None => found[0].to_owned(),
        }
    });
    rewrite(scene, &new, found)
}
