//! A transcript in other forms: for people, for programs, for a shell, and for a model to refer to.

use serde_json::json;

use super::Document;
use super::story::{Happening, story};
use crate::message::RanBy;
use crate::syntax::{Dialect, Script, quote};
use crate::text::secrets::contains_mask;
use crate::text::{clip, escape};

const BRIEF_OUTPUT: usize = 600;

/// A fence that nothing in the text can close.
fn fenced(label: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{label}\n{text}\n{fence}")
}

pub fn markdown(title: &str, document: &Document) -> String {
    let mut blocks = vec![format!("# {title}")];
    for moment in story(document) {
        blocks.push(match &moment.what {
            Happening::System(text) => format!("## System\n\n{text}"),
            Happening::Question(text) => {
                format!(
                    "## Turn {}{}\n\n{text}",
                    moment.turn,
                    moment.time.map(|time| format!(", {time}")).unwrap_or_default()
                )
            }
            Happening::Answer(text) => format!("### Answer\n\n{text}"),
            Happening::Note(text) => fenced("text", text),
            Happening::Tool { number, .. } => {
                format!("### Tool result {number}\n\n{}", fenced("text", &moment.what.whole()))
            }
            Happening::Command(command) => {
                let exit =
                    command.exit.map(|code| format!(", exit status {code}")).unwrap_or_default();
                format!("### Command{exit}\n\n{}", fenced("console", &moment.what.whole()))
            }
        });
    }
    blocks.join("\n\n") + "\n"
}

pub fn json_lines(document: &Document) -> String {
    let line = |moment: super::story::Moment<'_>| {
        let object = json!({"role": moment.what.role(), "content": moment.what.whole(), "timestamp": moment.time});
        format!("{}\n", escape::in_json(&object.to_string()))
    };
    story(document).into_iter().map(line).collect()
}

/// The commands that succeeded, each in the folder and the shell that it ran in.
pub fn script(title: &str, document: &Document) -> String {
    let title = escape::visible(title).replace('\n', " ");
    let mut lines = vec![format!(
        "#!/usr/bin/env bash\n# The commands that succeeded in {title}. Read it before you run it.\nset -e"
    )];
    let mut folder = String::new();
    for command in story(document)
        .iter()
        .filter_map(|moment| moment.command())
        .filter(|command| command.exit == Some(0))
    {
        let (line, dialect) = (command.line.trim(), Dialect::of(&command.shell));
        let script = Script::parse(line, dialect);
        let calls = |programs: &str| programs.split(' ').any(|program| script.calls(program));
        let flaw = if contains_mask(line) || clip::has_cut_mark(line) {
            Some("it is not recorded whole")
        } else {
            (command.by == RanBy::User && calls("exit exec logout"))
                .then_some("it would end the script")
        };
        if let Some(flaw) = flaw {
            lines.push(format!("# Left out, since {flaw}: {}", line.replace('\n', "\n# ")));
            continue;
        }
        if command.cwd != folder && !command.cwd.is_empty() {
            lines.push(format!(
                "\ncd {}",
                quote(&crate::os::paths::expand_home(&command.cwd).to_string_lossy())
            ));
        }
        folder = if calls("cd pushd popd source .") { String::new() } else { command.cwd.clone() };
        // What sets up a shell must reach the commands after it, and reads the same in zsh.
        let sets_up = calls("export source . unset umask") || script.invocations.is_empty();
        let reads_the_same =
            matches!((dialect, sets_up), (Dialect::Bash, _) | (Dialect::Zsh, true));
        // `set -e` must judge a list by its end, as the shell did, and `||` makes it do so.
        let is_list = line.contains([';', '\n']) || calls("source .");
        lines.push(match (dialect, command.by) {
            // It had a shell to itself, so nothing that it set reached the next command.
            (Dialect::Bash, RanBy::Xchat) if !line.contains(['#', '\n', '\\']) => {
                format!("( {line} ) || exit")
            }
            (Dialect::Bash, RanBy::Xchat) => format!("(\n{line}\n) || exit"),
            (_, RanBy::User) if reads_the_same => {
                if is_list {
                    format!("{{\n{line}\n}} || exit")
                } else {
                    line.to_owned()
                }
            }
            (other, _) => format!("{} -c {}", other.name(), quote(line)),
        });
    }
    lines.join("\n") + "\n"
}

/// All that was said, and a little of what was printed.
pub fn brief(document: &Document) -> String {
    let part = |moment: super::story::Moment<'_>| match &moment.what {
        Happening::System(_) => None,
        Happening::Question(text) | Happening::Answer(text) => {
            Some(format!("{}: {text}", moment.what.role()))
        }
        other => Some(clip::to_chars(&other.whole(), BRIEF_OUTPUT).into_owned()),
    };
    story(document).into_iter().filter_map(part).collect::<Vec<_>>().join("\n\n")
}
