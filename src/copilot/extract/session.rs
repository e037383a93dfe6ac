//! Commands as they stand in a terminal session: after prompts, among output, and over several lines.

use super::blocks;
use crate::text::lists;

pub fn after_prompt(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (before, command) = line
        .split_once("$ ")
        .filter(|(before, _)| before.contains('@') && !before.contains(' '))
        .unwrap_or(("", line));
    let plain = ["$ ", "% ", "❯ ", "➜ "].iter().find_map(|prompt| line.strip_prefix(prompt));
    plain.or((!before.is_empty()).then_some(command)).map(str::trim_start)
}

/// The commands of a terminal session, without their prompts and their output.
pub fn after_prompts(body: &str) -> Option<String> {
    let mut lines =
        body.lines().skip_while(|line| line.trim().is_empty() || line.starts_with('#')).peekable();
    after_prompt(lines.peek()?)?;
    let mut commands = String::new();
    for line in lines {
        let continued = is_unfinished(&commands).then(|| line.strip_prefix("> ").unwrap_or(line));
        commands.extend(continued.or(after_prompt(line)).into_iter().flat_map(|line| [line, "\n"]));
    }
    Some(commands.trim_end().to_owned())
}

/// Whether a shell would wait for another line.
pub fn is_unfinished(command: &str) -> bool {
    let command = command.trim_end();
    if let Some(delimiter) = command.lines().find_map(blocks::delimiter) {
        return !command.lines().skip(1).any(|line| line.trim() == delimiter);
    }
    let statements =
        command.split([';', '\n', '|', '&']).filter_map(|part| part.split_whitespace().next());
    let (opened, closed) = statements.fold((0, 0), |(opened, closed), word| {
        let opens = lists("for while until if case function switch begin", word);
        (opened + usize::from(opens), closed + usize::from(lists("done fi esac end }", word)))
    });
    let is_quoted = command.contains(['\'', '"']);
    ["\\", "|", "&&", "{"].iter().any(|end| command.ends_with(end))
        || (opened > closed
            && (!is_quoted
                || lists("for while until if case", command.split(' ').next().unwrap_or_default())))
        || (is_quoted && shlex::split(command).is_none())
}
