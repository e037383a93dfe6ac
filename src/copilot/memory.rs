//! Keeping a command that has worked, with the words that asked for it.

use std::path::Path;

use super::Copilot;
use crate::error::Result;
use crate::offline::recipes::memory;
use crate::shell::{LiveShell, Privacy};
use crate::syntax::Dialect;
use crate::transcript::handover;

impl Copilot<'_> {
    pub(super) fn remember(&self, request: &str, command: &str) {
        let (folder, privacy) = (&self.machine.at.working_dir, self.conversation.privacy());
        if !self.conversation.is_private
            && let Err(error) = remember(request, command, self.machine.dialect, folder, &privacy)
        {
            self.frontend.warn(&error.to_string());
        }
    }
}

/// Neither is kept if one is private or holds a secret.
fn remember(
    request: &str,
    command: &str,
    dialect: Dialect,
    folder: &Path,
    privacy: &Privacy<'_>,
) -> Result<()> {
    let is_open = [request, command].iter().all(|text| privacy.masker.mask(text) == *text)
        && !privacy.is_private(command, dialect);
    if is_open { memory::remember(request, command, dialect, folder) } else { Ok(()) }
}

/// After Ctrl-G the user may run the proposal, edit it first, or clear the line and do something else.
pub fn remember_proposal(shell: &LiveShell, privacy: &Privacy<'_>) {
    const LEAST_LIKENESS: f64 = 0.5;
    let (Some(request), Some(proposal), Some(ran)) =
        (shell.take_request(), shell.proposal(), handover::just_ran(shell))
    else {
        return;
    };
    let is_an_edit = ran.line.split(' ').next() == proposal.split(' ').next()
        && (ran.line.starts_with(&proposal)
            || strsim::sorensen_dice(&ran.line, &proposal) >= LEAST_LIKENESS);
    // "delete a.txt" must not come to mean `rm b.txt`.
    let named = request
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let mut operands = named.filter(|word| {
        proposal
            .split_whitespace()
            .skip(1)
            .any(|own| own.trim_matches(|c: char| c.is_ascii_punctuation()) == *word)
    });
    if ran.exit == Some(0) && is_an_edit && operands.all(|word| ran.line.contains(word)) {
        let _ =
            remember(&request, &ran.line, Dialect::of(&ran.shell), Path::new(&ran.cwd), privacy);
    }
}
