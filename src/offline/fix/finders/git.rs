//! Branches and remotes, as the repository's files have them.

use crate::offline::fix::edit::Found;
use crate::offline::fix::output::is_plain;
use crate::offline::fix::scene::exists;
use crate::offline::fix::suspect::Suspect;
use crate::os::git::Repository;
use crate::syntax::Word;
use crate::text::lists;
use crate::text::slips;

pub fn no_upstream(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let repository = call.repository()?;
    let (branch, remote) = (repository.branch()?, repository.usual_remote()?);
    found.set("branch", branch);
    found.set("remote", remote);
    let can_pull = || repository.refs("remotes").contains(&format!("{remote}/{branch}"));
    let is_unset = !repository.config.has(&format!("branch.{branch}.merge"));
    let is_said = call.scene.output.is_some();
    let are_names = !branch.starts_with(['-', '+']) && is_plain(remote);
    (is_unset && are_names && (call.scope() == "git-push" || is_said || can_pull())).then_some(())
}

pub fn is_branch(call: &Suspect<'_>, name: &str) -> Option<()> {
    call.repository()?.refs("heads").iter().any(|branch| branch == name).then_some(())
}

/// Every name that git would take for a commit. It makes a local branch of a remote one unasked.
fn revisions(repository: &Repository) -> Vec<String> {
    let remote = repository.refs("remotes");
    let short = remote.iter().filter_map(|name| Some(name.split_once('/')?.1.to_owned()));
    let mut names: Vec<_> = short.chain(["HEAD".to_owned()]).collect();
    names.extend([remote, repository.refs("heads"), repository.refs("tags")].concat());
    names.retain(|name| !name.starts_with(['-', '+']));
    names
}

fn may_be_ref(call: &Suspect<'_>, word: &Word) -> bool {
    let is_hash = word.text.len() > 3 && word.text.chars().all(|c| c.is_ascii_hexdigit());
    is_plain(&word.text)
        && !is_hash
        && !word.text.contains(':')
        && call.path(word).is_some_and(|path| !exists(&path))
}

pub fn near_ref(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let names_remote = lists("git-push git-pull git-fetch", call.scope());
    let words = call.operands.get(usize::from(names_remote)..)?;
    let mut words = words.iter().filter(|word| may_be_ref(call, word)).peekable();
    words.peek()?;
    let names = revisions(call.repository()?);
    words.filter(|word| !names.contains(&word.text)).find_map(|word| {
        let typed = word.text.as_str();
        let names = || names.iter().map(String::as_str);
        let near = names().filter(|name| !slips::differ_in_number(typed, name));
        let other_trunk = match typed.rsplit('/').next() {
            Some("master") => typed.replace("master", "main"),
            _ => typed.replace("main", "master"),
        };
        // `login` for `feature/login`.
        let in_full = names().filter(|name| {
            name.split_once('/').is_some_and(|(_, last)| last == typed) && !names_remote
        });
        let meant = slips::meant(typed, near, slips::allowance(typed).min(16))
            .or_else(|| names().find(|name| *name == other_trunk))
            .or_else(|| slips::clear_winner(in_full.map(|name| (0, name))))?;
        found.replace(word, meant);
        Some(())
    })
}

pub fn near_remote(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = *call.operands.first().filter(|word| may_be_ref(call, word))?;
    let (repository, typed) = (call.repository()?, word.text.as_str());
    let remotes = repository.remotes();
    if let Some(meant) = slips::meant(typed, remotes.clone(), slips::allowance(typed)) {
        found.replace(word, meant);
        return Some(());
    }
    // `git push main` and `git pull origin/main` give a branch where the remote goes.
    let (remote, branch) = match typed.split_once('/') {
        Some((remote, branch)) if remotes.contains(&remote) => (remote, branch),
        _ => (repository.usual_remote().filter(|_| is_branch(call, typed).is_some())?, typed),
    };
    found.blame(word);
    found.set_code("new", &format!("{remote} {branch}"));
    (call.operands.len() == 1 && is_plain(remote) && !remotes.contains(&typed)).then_some(())
}

/// A name such as `fix/login` that is like no branch and no file.
pub fn new_branch(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let word = *call.operands.first().filter(|word| may_be_ref(call, word))?;
    let (repository, typed) = (call.repository()?, word.text.as_str());
    let is_near = |name: &String| slips::cost(typed, name, 20).is_some() || name.contains(typed);
    let is_elsewhere = typed.split_once('/').is_some_and(|(first, _)| {
        repository.remotes().contains(&first) || call.locate(first).is_some_and(|dir| dir.is_dir())
    });
    let is_new = typed.contains(['/', '-'])
        && !typed.contains('.')
        && !is_elsewhere
        && repository.branch().is_some()
        && !revisions(repository).iter().any(is_near);
    is_new.then(|| found.blame(word))
}

/// A commit message that git took for paths, as `-m` or the quotes were left out.
pub fn bare_message(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let start = call.value("-m");
    let is_prose = |word: &&Word| {
        (word.text.contains(' ') || !word.text.contains(['/', '.']))
            && call.path(word).is_some_and(|path| !exists(&path))
    };
    let last = call.operands.last().filter(|_| call.operands.iter().any(is_prose))?;
    let span = start.or(call.operands.first().copied())?.span.start..last.span.end;
    let text = call.scene.line.get(span.clone())?;
    let message = match (start, &call.operands[..]) {
        (None, [only]) if only.written != only.text => only.written.clone(),
        _ if !text.contains(' ') || text.contains(" -") => return None,
        _ if text.contains(['"', '\'', '$', '`', '\\', '!', '>', '<']) => return None,
        _ => format!("\"{text}\""),
    };
    found.mark = Some(span);
    found.set_code("new", &if start.is_some() { message } else { format!("-m {message}") });
    Some(())
}

/// A name such as `origin/x`.
pub fn remote_branch(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let (repository, word) = (call.repository()?, call.operands.first()?);
    let (remote, branch) = word.text.split_once('/')?;
    found.set("branch", branch);
    (repository.remotes().contains(&remote) && branch != "HEAD" && is_plain(branch))
        .then(|| found.blame(word))
}

/// `origin main`, where `origin/main` is wanted.
pub fn split_ref(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let [remote, branch] = call.operands[..] else { return None };
    let name = format!("{}/{}", remote.text, branch.text);
    let between = call.scene.line.get(remote.span.end..branch.span.start)?;
    found.mark = Some(remote.span.start..branch.span.end);
    found.set("new", &name);
    (between.trim().is_empty() && call.repository()?.refs("remotes").contains(&name)).then_some(())
}

/// The only option after the paths, if it is the last word and so has no separate value.
pub fn late_option(call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    let (first, last) = (call.operands.first()?, call.invocation.argument_words().last()?);
    let word = call.option_words().find(|word| word.span.start > first.span.start)?;
    (word.span == last.span).then(|| found.blame(word))
}
