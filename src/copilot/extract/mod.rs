//! Making sense of what a model says about commands.

mod blocks;
mod prose;
mod reply;
mod session;
mod wording;

pub use reply::{Proposal, extract, sets_a_command_apart};

/// The command in the block that an answer ends in, or that only a sentence follows.
pub fn closing_command(answer: &str, dialect: crate::syntax::Dialect) -> Option<String> {
    let (body, after) = answer.rsplit_once("```")?;
    let block = &body[body.rfind("```")?..];
    let label = block[3..].lines().next()?.trim();
    let first = block.lines().nth(1)?.trim_start_matches("$ ").split_whitespace().next()?;
    // A block with no label may quote the log.
    let is_code = if label.is_empty() {
        crate::os::paths::find_program(first).is_some()
    } else {
        blocks::is_shell_label(label)
    };
    (is_code && after.trim().lines().count() <= 1).then_some(())?;
    extract(&format!("{block}```"), true, dialect, &|_| true).map(|it| it.command)
}
