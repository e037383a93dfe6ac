//! The script that `xchat init` prints: a prelude made from the settings, then the shell's hook file.

use std::env;

use super::file_commands;
use crate::config::{Key, ShellSettings, WIDGET_VARIABLES};
use crate::syntax::{Dialect, pattern, quote};

/// The line that runs xchat, or that a key was pressed on, if the hooks say.
pub fn calling_line() -> String {
    env::var_os(WIDGET_VARIABLES[0]).unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the hooks say that the line which runs xchat is private.
pub fn is_called_privately() -> bool {
    env::var_os("__xchat_private").is_some_and(|flag| flag == "1")
}

/// What a hook line asks for, beyond the keys and the journal.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extras {
    pub capture: bool,
    pub guard: bool,
}

/// The line that loads the hooks.
pub fn loading_line(dialect: Dialect, binary: &str, extras: Extras) -> String {
    let flags = [(extras.capture, " --capture"), (extras.guard, " --guard")];
    let flags: String = flags.iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| *flag).collect();
    let command = format!("{} init {}{flags}", quote(binary), dialect.name());
    match dialect {
        Dialect::Bash | Dialect::Zsh => format!("eval \"$({command})\""),
        Dialect::Fish => format!("{command} | source"),
    }
}

pub fn script(dialect: Dialect, settings: &ShellSettings, extras: Extras) -> String {
    let reach = match (settings.capture, extras.capture) {
        (false, _) => "off",
        (true, false) => "tmux",
        (true, true) => "proxy",
    };
    let binary = env::current_exe().unwrap_or_default();
    let notation =
        |key: Option<Key>| quote(&key.map(|key| key_notation(key, dialect)).unwrap_or_default());
    // A key that the user chose is theirs to give. A default must not take one that is in use.
    let stock_only = |key, default| quote(if key == Some(default) { "1" } else { "" });
    let variables = [
        ("binary", quote(&binary.to_string_lossy())),
        ("reach", quote(reach)),
        ("guard", quote(if extras.guard { "--guard" } else { "" })),
        ("key", notation(settings.command_key)),
        ("stock_only", stock_only(settings.command_key, Key::CTRL_G)),
        ("explain_key", notation(settings.explain_key)),
        ("explain_stock_only", stock_only(settings.explain_key, Key::CTRL_BRACKET)),
    ];
    let assign = |(name, value): (&str, String)| match dialect {
        Dialect::Fish => format!("set -g __xchat_{name} {value}\n"),
        _ => format!("__xchat_{name}={value}\n"),
    };
    let hooks = match dialect {
        Dialect::Bash => include_str!("../../shell-hooks/xchat.bash"),
        Dialect::Zsh => include_str!("../../shell-hooks/xchat.zsh"),
        Dialect::Fish => include_str!("../../shell-hooks/xchat.fish"),
    };
    // An interactive zsh may have comments switched off, also inside `eval`.
    let code = hooks.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code: String = code.flat_map(|line| [line, "\n"]).collect();
    let guard = if extras.guard { file_commands::prelude(dialect) } else { String::new() };
    let ignored = ignore_function(dialect, &settings.ignore);
    let script = [variables.map(assign).concat(), ignored, guard, code].concat();
    match dialect {
        // Options and aliases change how zsh parses, so it gets the script as text, to parse under its own.
        Dialect::Zsh => format!(
            "__xchat_load() {{ builtin emulate -L zsh; builtin setopt no_aliases no_warn_create_global; builtin eval \"$1\"; }}\n\
             __xchat_load $'{}'\n",
            script.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n")
        ),
        _ => script,
    }
}

pub(super) fn key_notation(key: Key, dialect: Dialect) -> String {
    match (dialect, key) {
        (Dialect::Bash, Key::Ctrl(key)) => format!("\\C-{key}"),
        (Dialect::Zsh, Key::Ctrl(key)) => format!("^{}", key.to_ascii_uppercase()),
        (Dialect::Fish, Key::Ctrl(_)) => format!("\\x{:02x}", key.bytes()[0]),
        (_, Key::Alt(key)) => format!("\\e{key}"),
    }
}

/// Keeps plainly private lines out of the journal. The rest are caught when the journal is read.
fn ignore_function(dialect: Dialect, patterns: &[String]) -> String {
    let globs: Vec<_> = patterns.iter().flat_map(|written| pattern::line_globs(written)).collect();
    if !dialect.language().is_bourne {
        let cases = globs.iter().map(|glob| quote(glob)).collect::<Vec<_>>().join(" ");
        return format!(
            "function __xchat_is_ignored\n    switch $argv[1]\n        case {cases}\n            \
             return 0\n    end\n    return 1\nend\n"
        );
    }
    let case = |glob: &String| glob.split('*').map(quote).collect::<Vec<_>>().join("*");
    let cases = globs.iter().map(case).collect::<Vec<_>>().join("|");
    // The first word rules out most lines, for far less than trying each pattern costs.
    let mut programs: Vec<_> = globs.iter().filter_map(|glob| glob.split(' ').next()).collect();
    programs.dedup();
    let programs = format!(" {} ", programs.join(" "));
    let may_match = match programs.contains('*') {
        true => String::new(),
        false => format!("[[ {} == *\" ${{1%% *}} \"* ]] && ", quote(&programs)),
    };
    format!(
        "__xchat_is_ignored() {{ {may_match}__xchat_matches \"$1\"; }}\n\
         __xchat_matches() {{\n    case $1 in {cases}) return 0 ;; esac\n    return 1\n}}\n"
    )
}
