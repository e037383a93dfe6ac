//! Answers as Markdown on a terminal, and as the model's own text everywhere else.

use crate::support::terminal::{CTRL_C, Terminal, View};
use crate::support::*;

const ANSWER: &str = "## Steps\n\
    - Remove **old** files with `rm *.a *.b`, and then look at what is left\n\
    - 删除之前，请先确认这些文件已经不再需要，否则无法恢复。\n\
    ```sh\nfind /var/log -name '*.log' -mtime +30 -print -delete\n```\n\
    | Flag | Meaning |\n|---|---|\n| -r | Goes into folders, and into the folders in them |";

fn answered(columns: u16, variables: &[(&str, &str)]) -> Terminal {
    let world = World::new();
    world.server.script([Reply::text(ANSWER)]);
    let mut command = world.command("ask hello");
    command.envs(variables.iter().copied());
    let mut terminal = Terminal::start(command, columns);
    assert_eq!(terminal.finish(), 0);
    terminal
}

#[test]
fn words_are_drawn_before_the_reply_ends_and_the_rest_when_it_is_cut_short() {
    let world = World::new();
    world.server.script([Reply::Stall("# Title\n- some **bold** words and `unfinished")]);
    let mut terminal = world.terminal("ask hello");
    terminal.wait_for("• some bold words and");
    assert_lacks(&terminal.text(), "unfinished");
    terminal.send(CTRL_C);
    assert_eq!(terminal.finish(), 130);
    assert_has(&terminal.text(), "`unfinished\n");
}

#[test]
fn a_narrow_window_wraps_all_but_code() {
    let terminal = answered(40, &[]);
    let expected = [
        "Steps",
        "• Remove old files with rm *.a *.b, and",
        "  then look at what is left",
        "• 删除之前，请先确认这些文件已经不再需",
        "  要，否则无法恢复。",
        "─── sh",
        "find /var/log -name '*.log' -mtime +30 -",
        "print -delete",
        "───",
        "Flag │ Meaning",
        "─────┼──────────────────────────────────",
        "-r   │ Goes into folders, and into the",
        "     │ folders in them",
    ];
    assert_eq!(terminal.look(View::rows)[..expected.len()], expected);
    assert_has(&terminal.text(), "+30 -print -delete");
    assert!(terminal.look(|view| view.raw.contains("\x1b[1mold\x1b[0m")));
}

#[test]
fn no_color_keeps_the_layout_and_the_backticks() {
    let raw = answered(40, &[("NO_COLOR", "1")]).look(|view| view.raw.clone());
    assert_has(&raw, "• Remove old files with `rm *.a *.b`,\r\n  and then");
    assert_lacks(&raw, "\x1b");
}

#[test]
fn a_dumb_terminal_gets_the_text_unchanged() {
    let raw = answered(40, &[("TERM", "dumb")]).look(|view| view.raw.clone());
    assert_has(&raw, &ANSWER.replace('\n', "\r\n"));
}

#[test]
fn a_pipe_gets_the_text_unchanged_even_from_a_terminal() {
    let world = World::new();
    world.server.script([Reply::text(ANSWER)]);
    let mut script = world.program("sh");
    script.args(["-c", "xchat ask hello | cat >answer"]);
    assert_eq!(Terminal::start(script, 40).finish(), 0);
    assert_eq!(world.read("answer"), format!("{ANSWER}\n"));
}
