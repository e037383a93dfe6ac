//! Writes `man/xchat.1` from the command line's definitions, and fails when that is stale.

use clap::CommandFactory;

use super::Cli;

/// One page, with a part for each subcommand that holds its own options.
fn manual() -> String {
    let command = Cli::command().disable_help_subcommand(true);
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()), Vec::new());
    page.render_title(&mut roff).unwrap();
    page.render_name_section(&mut roff).unwrap();
    roff.extend(b".SH SYNOPSIS\n\\fBxchat\\fR [\\fIOPTIONS\\fR] [\\fIQUESTION\\fR]...\n.br\n\\fBxchat\\fR [\\fIOPTIONS\\fR] \\fICOMMAND\\fR ...\n");
    page.render_options_section(&mut roff).unwrap();
    roff.extend(b".SH COMMANDS\n");
    command.get_subcommands().for_each(|subcommand| add_part("xchat", subcommand, &mut roff));
    roff.extend(b".SH EXAMPLES\n");
    add_examples(&command, &mut roff);
    let mut has_prelude = false;
    let is_kept = |line: &&str| match *line {
        ".el .ds Aq '" => !std::mem::replace(&mut has_prelude, true),
        line => !(has_prelude && line.starts_with(".ie ")),
    };
    str::from_utf8(&roff)
        .unwrap()
        .lines()
        .filter(is_kept)
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

fn add_part(parent: &str, command: &clap::Command, roff: &mut Vec<u8>) {
    let name = format!("{parent} {}", command.get_name());
    roff.extend(format!(".SS \"{name}\"\n{}.\n", command.get_about().unwrap()).bytes());
    let mut options = Vec::new();
    clap_mangen::Man::new(command.clone().disable_help_flag(true))
        .render_options_section(&mut options)
        .unwrap();
    let lines = options.split_inclusive(|byte| *byte == b'\n');
    roff.extend(lines.filter(|line| !line.starts_with(b".SH")).flatten());
    add_examples(command, roff);
    command.get_subcommands().for_each(|subcommand| add_part(&name, subcommand, roff));
}

fn add_examples(command: &clap::Command, roff: &mut Vec<u8>) {
    let Some(text) = command.get_after_help() else { return };
    let escaped = text.to_string().replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq");
    roff.extend(format!(".PP\n.nf\n{}\n.fi\n", escaped.split_once('\n').unwrap().1).bytes());
}

#[test]
fn the_manual_page_is_current() {
    let (path, current) = (concat!(env!("CARGO_MANIFEST_DIR"), "/man/xchat.1"), manual());
    if std::env::var_os("XCHAT_UPDATE").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == current,
        "run: XCHAT_UPDATE=1 cargo test --lib manual_page"
    );
}
