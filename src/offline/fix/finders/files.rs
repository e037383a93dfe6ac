//! What the disk shows about the files that a command names.

use std::path::Path;

use nix::unistd::AccessFlags;

use super::paths::{inputs, redirected};
use super::programs::opening_bytes;
use crate::offline::fix::edit::Found;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::programs::Role;
use crate::syntax::Word;
use crate::text::slips;

/// How an archive starts, with tar's letter for that.
const COMPRESSIONS: [(&[u8], &str); 4] =
    [(b"\x1f\x8b", "z"), (b"BZh", "j"), (b"\xfd7zXZ", "J"), (b"\x28\xb5\x2f\xfd", "")];

/// The words that a rule's argument stands for.
fn chosen<'a>(call: &'a Suspect<'_>, which: &str) -> Vec<&'a Word> {
    match which {
        "read" => inputs(call),
        "last" => call.operands.iter().skip(1).last().copied().into_iter().collect(),
        "redirected" => redirected(call, "> >> &>").into_iter().map(|(_, file)| file).collect(),
        _ => call.operands.clone(),
    }
}

pub fn folder_operand(call: &Suspect<'_>, which: &str, found: &mut Found) -> Option<()> {
    let is_folder = |word: &&Word| {
        // `rm -r .` and the like are never what a bare `rm` was short for.
        let is_sweeping = call.name() == "rm"
            && call.path(word).and_then(|path| path.canonicalize().ok()).is_some_and(|path| {
                let dirs = [call.dir.clone(), call.scene.machine.home()];
                path.components().count() <= 2
                    || dirs.iter().flatten().any(|d| d.starts_with(&path))
            });
        !is_sweeping && call.path(word).is_some_and(|path| path.is_dir() && !path.is_symlink())
    };
    let words = chosen(call, which);
    // `rm *` has removed the files by now, and leaving the folders may have been the point.
    let is_exact = call.name() != "rm" || words.iter().all(|word| word.is_literal());
    let others_are_tame = call.name() != "rm"
        || words.iter().all(|word| is_folder(word) || call.path(word).is_some_and(|p| !p.is_dir()));
    words
        .into_iter()
        .find(is_folder)
        .filter(|_| is_exact && others_are_tame)
        .map(|w| found.blame(w))
}

/// A file to be made in a folder that does not exist.
pub fn missing_parent(call: &Suspect<'_>, which: &str, found: &mut Found) -> Option<()> {
    let is_absent = |word: &&Word| call.path(word).is_some_and(|path| !exists(&path));
    if which == "last" && inputs(call).iter().any(is_absent) {
        return None;
    }
    chosen(call, which).into_iter().find_map(|word| {
        let text =
            if call.name() == "mkdir" { word.text.trim_end_matches('/') } else { &word.text };
        // Whatever `a/{x,y}` stands for is in `a`.
        let before_braces = text.split_once('{').map(|(start, _)| start);
        let known = match word.is_literal() {
            true => text,
            false => {
                before_braces.filter(|start| !word.expands && !start.contains(['*', '?', '[']))?
            }
        };
        let (parent, _) = known.rsplit_once('/').filter(|_| !text.contains(':'))?;
        found.set("parent", parent);
        is_to_be_made(call, parent).map(|()| found.blame(word))
    })
}

fn is_to_be_made(call: &Suspect<'_>, folder: &str) -> Option<()> {
    let path = call.locate(folder).filter(|path| !folder.is_empty() && !exists(path))?;
    path.ancestors().find(|above| exists(above)).filter(|above| above.is_dir())?;
    // Beside a folder of nearly that name, a new one is as likely to be wrong as right.
    let near = super::paths::mended(call, folder, &Path::is_dir);
    let is_slip = near.is_some_and(|near| slips::cost(folder, &near, slips::EXTRA).is_some());
    (!is_slip || call.name() == "mkdir").then_some(())
}

/// A folder that the command is told to write in, and does not make itself.
pub fn missing_output_folder(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let named = |roles| call.in_roles(roles).filter_map(|argument| call.literal(argument));
    let parents = named(&[Role::Writes])
        .filter_map(|file| Some(file.trim_end_matches('/').rsplit_once('/')?.0));
    let folder = parents.chain(named(&[Role::WritesIn])).find(|folder| {
        !folder.contains([':', '#'])
            && !folder.starts_with('-')
            && is_to_be_made(call, folder).is_some()
    })?;
    found.set("parent", folder);
    // With its input missing too, the command would still fail.
    inputs(call)
        .into_iter()
        .all(|word| call.path(word).is_none_or(|path| exists(&path)))
        .then_some(())
}

pub fn parent_of(path: &str, found: &mut Found) -> Option<()> {
    let (parent, _) = path.rsplit_once('/').filter(|(parent, _)| !parent.is_empty())?;
    found.set("parent", parent);
    Some(())
}

fn cannot_write(call: &Suspect<'_>, word: &Word) -> bool {
    let path = call.path(word);
    let nearest = path.as_ref().and_then(|path| path.ancestors().find(|above| exists(above)));
    // A read-only file of the user's own wants chmod, and not root.
    let is_at_home =
        |path: &Path| call.scene.machine.home().is_some_and(|home| path.starts_with(home));
    nearest.is_some_and(|at| !is_at_home(at) && call.scene.machine.denies(at, AccessFlags::W_OK))
}

/// A file that the user may not read, or may not write if `which` is not `read`.
pub fn denied(call: &Suspect<'_>, which: &str, found: &mut Found) -> Option<()> {
    let is_denied = |word: &&Word| match which {
        "read" => call.path(word).is_some_and(|p| call.scene.machine.denies(&p, AccessFlags::R_OK)),
        _ => cannot_write(call, word),
    };
    chosen(call, which).into_iter().find(is_denied).map(|word| found.blame(word))
}

/// The shell opens a redirection's file itself, so `sudo` before the command does not help.
pub fn denied_redirection(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let [(part, file)] = redirected(call, "> >>")[..] else { return None };
    let is_refused = call.scene.output.as_ref().is_some_and(|said| {
        said.lower.contains("permission denied") && said.text.contains(&file.text)
    });
    let is_last = part.text.starts_with('>') && part.span.start >= call.span().end;
    let is_refused = is_refused && file.text.starts_with('/');
    found.mark = Some(part.span.clone());
    found.set_word("old", file);
    found.set_code("tee", if part.text.starts_with(">>") { "tee -a" } else { "tee" });
    (is_last && (is_refused || cannot_write(call, file))).then_some(())
}

/// The word of letters that tells tar to extract or list.
fn reading_letters<'a>(call: &Suspect<'a>) -> Option<&'a Word> {
    let word = call.invocation.argument_words().first().filter(|_| call.name() == "tar")?;
    let letters = word.written.strip_prefix('-').unwrap_or(&word.written);
    let is_cluster = letters.chars().all(|c| c.is_ascii_alphabetic());
    (is_cluster && letters.contains(['x', 't']) && !letters.contains(['c', 'C'])).then_some(word)
}

pub fn wrong_compression(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let (word, archive) = (reading_letters(call)?, call.value("-f")?);
    let given = word.text.matches(['z', 'j', 'J']).next()?;
    let start = opening_bytes(&call.path(archive)?, 262);
    let known = COMPRESSIONS.iter().find(|(magic, _)| start.starts_with(magic));
    let needed = known.map(|(_, letter)| *letter).or(start.ends_with(b"ustar").then_some(""))?;
    found.set_word("archive", archive);
    (given != needed).then(|| found.replace(word, &word.text.replace(given, needed)))
}

/// The archive follows the letters, but `f` is missing, or has taken other letters for its value.
pub fn archive_without_f(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let [word, archive, ..] = call.invocation.argument_words() else { return None };
    let letters = word.written.strip_prefix('-').unwrap_or(&word.written);
    let is_placed = letters.ends_with('f') || (letters.contains('f') && letters == word.written);
    let is_archive = archive.text.contains(".tar") || archive.text.ends_with(".tgz");
    (letters.chars().all(|c| "cxtvzjJpf".contains(c)) && is_archive && !is_placed)
        .then(|| found.replace(word, &format!("{}f", word.text.replace('f', ""))))
}

/// A pattern for find that the shell expanded first.
pub fn unquoted_pattern(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let mut patterns = call.whole(call.values("-*name")).into_iter();
    let word = patterns.find(|word| word.globs && word.written == word.text)?;
    (!word.expands && !word.text.contains('{')).then(|| found.replace(word, &word.text))
}

/// tar is to extract all of an archive that only unzip can read.
pub fn zip_archive(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    reading_letters(call).filter(|word| word.text.contains('x'))?;
    let archive = call.value("-f").filter(|_| call.invocation.argument_words().len() == 2)?;
    found.set_word("archive", archive);
    (opening_bytes(&call.path(archive)?, 2) == b"PK").then_some(())
}

/// A word that was meant for its program, as `.[0]` is for jq, and that the shell could match to no file.
pub fn unmatched_pattern(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let is_for_the_program = |word: &&crate::syntax::Word| {
        let pattern = format!(
            "{}/{}",
            glob::Pattern::escape(&call.scene.working_dir.to_string_lossy()),
            word.text
        );
        // `*.log` is a pattern that has found nothing, and quotes would not help it.
        (word.text.contains(['[', '?', ':', '=']) && word.globs && word.written == word.text)
            && !glob::glob(&pattern).is_ok_and(|mut names| names.next().is_some())
    };
    let word = call.invocation.argument_words().iter().find(is_for_the_program)?;
    found.blame(word);
    found.set_code("new", &format!("'{}'", word.text));
    (!call.may_replace() || word.text.contains(':')).then_some(())
}
