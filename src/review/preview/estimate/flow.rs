//! Following a `cd`, which is possible only where all that runs after it runs in its folder.

use std::env;
use std::path::{Component, Path};

use nix::unistd::{AccessFlags, access};

use super::Estimate;
use crate::syntax::{Construct, Invocation, Item, Outline};
use crate::text::lists;

fn operator(part: &Outline) -> Option<&str> {
    matches!(part.item, Item::Syntax(Construct::Operator)).then_some(&part.text)
}

/// Whether these parts, which follow a command, run only if that works.
fn all_depend(parts: &[Outline]) -> bool {
    parts.chunks(2).all(|pair| {
        operator(&pair[0]).is_some_and(|it| lists("&& |", it))
            || (pair.len() == 1 && operator(&pair[0]).is_some())
    })
}

impl Estimate<'_> {
    pub(super) fn change_folder(&mut self, call: &Invocation, position: usize) -> Option<()> {
        let mut list = &self.script.outline[..];
        while let [Outline { item: Item::Syntax(Construct::Subshell), inside, .. }] = list {
            list = inside;
        }
        let at = list.iter().position(|it| matches!(it.item, Item::Call(at) if at == position))?;
        let (before, guards_the_rest) =
            (list[..at].last().and_then(operator), all_depend(&list[at + 1..]));
        let is_reached = before.is_none_or(|it| it == ";" || (it == "&&" && guards_the_rest));
        let is_after_an_or = list[..at].iter().any(|it| operator(it) == Some("||"));
        let [words] = &self.expand(&call.words)?[..] else { return None };
        let [_, name] = &words[..] else { return None };
        // To a shell, `..` is the folder that it came through, by a symlink too.
        let goes_up = Path::new(name).components().any(|part| part == Component::ParentDir);
        let is_direct = env::var_os("PWD").is_none_or(|shown| shown == self.folder);
        if !is_reached
            || is_after_an_or
            || call.is_concurrent
            || name == "-"
            || (goes_up && !is_direct)
        {
            return None;
        }
        let folder = self.target(name)?;
        if self.tree.is_dir(&folder)
            && (!folder.exists() || access(&folder, AccessFlags::X_OK).is_ok())
        {
            self.folder = folder;
            return Some(());
        }
        self.has_stopped =
            guards_the_rest && !self.tree.may_open && env::var_os("CDPATH").is_none();
        self.has_stopped.then_some(())
    }
}
