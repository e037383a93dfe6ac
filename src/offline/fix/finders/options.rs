//! Options that are misspelt, or have the wrong number of dashes.

use crate::offline::fix::edit::Found;
use crate::offline::fix::suspect::Suspect;
use crate::programs::{Spec, Trait};
use crate::syntax::Word;
use crate::text::lists;
use crate::text::slips;

fn known<'a>(call: &'a Suspect<'_>) -> Vec<&'a str> {
    let listed = call.scopes.iter().flat_map(Spec::long_options);
    let mut names: Vec<_> = call.vocabulary().options.iter().map(String::as_str).collect();
    names.extend(listed.map(|name| -> &'a str { name }));
    names.extend(["--help", "--version"]);
    names
}

/// The options that are long enough to be misspelt, each with its name. A manual is read only if
/// there is one.
fn named<'a>(call: &Suspect<'a>) -> impl Iterator<Item = (&'a Word, &'a str)> {
    let names =
        call.option_words().map(|word| (word, word.written.split('=').next().unwrap_or_default()));
    names.filter(|(_, name)| {
        name.len() > 2 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    })
}

fn rename(word: &Word, old: &str, new: &str, found: &mut Found) {
    found.mark = Some(word.span.start..word.span.start + old.len());
    found.set("old", old);
    found.set("bare", old.trim_start_matches('-'));
    found.set("new", new);
}

pub fn near(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let takes_words = call.is(Trait::WordOptions);
    named(call)
        .filter(|(_, name)| {
            name.len() > 4 || (name.len() == 4 && name.starts_with("--")) || takes_words
        })
        .find_map(|(word, name)| {
            let is_named = call.scene.output.as_ref().is_some_and(|said| {
                ["option", "flag", "argument", "predicate"].iter().any(|w| said.lower.contains(w))
                    && said.text.contains(name.trim_start_matches('-'))
            });
            let is_refused = call.vocabulary().lacking.contains(&word.span);
            if call.vocabulary().accepted.contains(&word.span) && !is_named {
                return None;
            }
            let names = known(call);
            let is_sure = is_refused || is_named;
            // With nobody's word that it is wrong, it may be an option that we have not heard of.
            let limit = slips::allowance(name).min(if is_sure { u32::MAX } else { slips::EXTRA });
            let long = names.iter().copied().filter(|known| known.len() > 3);
            let two_dashes = format!("-{name}");
            let meant = match name.starts_with("--") || takes_words {
                true => slips::meant(name, long, limit),
                false if is_refused => slips::meant(&two_dashes, long, slips::NEIGHBOUR),
                false => None,
            }?;
            let is_plural =
                name.strip_suffix('s') == Some(meant) || meant.strip_suffix('s') == Some(name);
            let is_opposite = name.contains("no-") != meant.contains("no-")
                && name.len().abs_diff(meant.len()) > 1;
            ((is_sure || !is_plural) && !is_opposite).then(|| rename(word, name, meant, found))
        })
}

/// `ls - la` and `git commit -- amend`, or no dash at all: `ls la` and `git log oneline`.
pub fn lost_dashes(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let arguments = call.invocation.argument_words();
    arguments.iter().enumerate().find_map(|(index, word)| {
        let name = word.written.as_str();
        let before = arguments[..index].last().filter(|before| lists("- --", &before.written));
        let is_first = call.operands.first().is_some_and(|first| first.span == word.span);
        let is_usual = is_first && call.has_fact("undashed", name);
        let is_name = name.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
        if !(is_usual || before.is_some()) || !is_name || call.path(word)?.exists() {
            return None;
        }
        let names = known(call);
        let has = |option: String| names.contains(&option.as_str());
        let dashes = before.map(|before| before.text.as_str());
        let meant = match dashes {
            _ if has(format!("--{name}")) => format!("--{name}"),
            None => format!("-{name}"),
            Some("-") if has(format!("-{name}")) => format!("-{name}"),
            Some("-") if name.len() <= 4 && name.chars().all(|c| has(format!("-{c}"))) => {
                format!("-{name}")
            }
            _ => return None,
        };
        found.set("new", &meant);
        found.set("bare", name);
        found.mark = Some(before.unwrap_or(word).span.start..word.span.end);
        Some(())
    })
}

/// `-amend` for `--amend`, `--name` for `-name`, and `--la` for `-la`.
pub fn wrong_dashes(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    // `ls -all` works as a cluster, so a missing file is the likelier fault.
    let lacks_file = || {
        let mut files = super::paths::inputs(call).into_iter().filter_map(|word| call.path(word));
        call.name() == "ls" && files.any(|file| !file.exists())
    };
    named(call).filter(|(_, name)| name.len() > 3 || name.starts_with("--")).find_map(
        |(word, name)| {
            let (names, bare) = (known(call), name.trim_start_matches('-'));
            let (short, long) = (format!("-{bare}"), format!("--{bare}"));
            let is_refused = || call.vocabulary().lacking.contains(&word.span);
            let is_cluster = || {
                (1..=4).contains(&bare.len())
                    && bare.chars().all(|letter| names.contains(&format!("-{letter}").as_str()))
                    && {
                        let nearest = if bare.len() > 3 { slips::OTHER_KEY } else { slips::SWAP };
                        slips::meant(name, names.iter().copied(), nearest).is_none()
                    }
            };
            let is_doubted = !call.vocabulary().accepted.contains(&word.span);
            let meant = if names.contains(&name) || (!is_doubted && lacks_file()) {
                return None;
            } else if names.contains(&long.as_str()) {
                // To these, one dash is as good as two.
                Some(long).filter(|_| !call.is(Trait::WordOptions) || call.name() == "find")?
            } else if (is_doubted && names.contains(&short.as_str()))
                || (is_refused() && is_cluster())
            {
                short
            } else {
                return None;
            };
            (meant != name).then(|| rename(word, name, &meant, found))
        },
    )
}
