//! `xchat cmd`: the gate, and running a command on a real terminal.

use crate::support::terminal::{CTRL_C, Terminal};
use crate::support::world::{KEY, run, texts};
use crate::support::*;

fn proposing(command: &str) -> World {
    let world = World::new();
    world.server.script([Reply::command(command)]);
    world
}

#[test]
fn print_writes_only_the_command_and_runs_nothing() {
    let world = proposing("mkdir x; rm -r old");
    let outcome = world.xchat("cmd 'tidy up' --print -y").exits(0).says("danger");
    assert_eq!(outcome.stdout, "mkdir x; rm -r old\n");
    assert!(!world.exists("x"));
    assert_eq!(world.server.requests().len(), 1);
}

#[test]
fn a_reply_with_no_command_is_text_on_stderr() {
    let world = World::new();
    world.server.script([Reply::text("touch is not what you want here.")]);
    assert_eq!(
        world.xchat("-y cmd do it").exits(1).says("touch is not what you want here.").stdout,
        ""
    );
    assert!(!world.exists("is"));
}

#[test]
fn a_model_that_repeats_itself_is_cut_off() {
    let world = World::new();
    world.server.script([
        Reply::Endless("```sh\nls -l\n```\n", "It lists. "),
        Reply::Endless("```sh\nls", " -l"),
    ]);
    assert_eq!(world.xchat("cmd --print list").exits(0).stdout, "ls -l\n");
    assert_eq!(world.xchat("cmd --print list").exits(1).says("kept repeating itself").stdout, "");
}

#[test]
fn with_no_terminal_the_answer_is_no() {
    let world = proposing("touch made");
    world.xchat("cmd make it with -y").exits(3).says("touch made").says("no terminal");
    assert!(!world.exists("made"));
    assert_has(&world.only_session(), "`touch made` did not run: declined");
}

#[test]
fn yes_runs_it_records_it_and_passes_its_status_on() {
    let world = proposing("echo \"out $OPENAI_API_KEY$COPY\"; echo TOKEN=$((6*7)) >&2; exit 9");
    let outcome = run(world.command("-y cmd do it").env("COPY", KEY)).exits(9).says("TOKEN=42\n");
    assert_eq!(outcome.stdout, "out \n");
    let xml = world.only_session();
    assert_has(&xml, "<command by=\"xchat\"");
    assert_eq!(texts(&xml, "output"), ["out \n", "TOKEN=[xchat:masked]\n"]);
}

#[test]
fn the_users_own_command_keeps_their_keys_and_its_record_does_not() {
    let world = World::new();
    assert_eq!(world.xchat("run 'echo $OPENAI_API_KEY'").exits(0).stdout, format!("{KEY}\n"));
    assert_lacks(&world.only_session(), KEY);
}

#[test]
fn output_goes_with_cmd_only_after_a_failure() {
    let world = World::new();
    let is_sent = |arguments: &str| {
        let said = world.xchat(arguments).stderr.contains("sending the output of");
        assert_eq!(world.server.last().last().contains("\n20000\n"), said);
        assert!(world.server.last().last().len() < 8000);
        said
    };
    world.server.script([Reply::command("seq 20000")]);
    world.xchat("-y cmd count").exits(0);
    assert!(!is_sent("--continue cmd --print more") && is_sent("--continue ask why"));
    world.server.script([Reply::command("seq 20000; false")]);
    world.xchat("-y --continue cmd count").exits(1);
    assert!(is_sent("--continue cmd --print more"));
    world.configure("[shell]\nsend_output = false\n");
    assert!(!is_sent("--continue ask why"));
}

#[test]
fn an_ignored_command_runs_and_is_not_recorded() {
    let world = proposing("env | grep ^HIDDEN");
    assert_eq!(
        run(world.command("-y cmd show").env("HIDDEN", "plain")).exits(0).stdout,
        "HIDDEN=plain\n"
    );
    assert_lacks(&world.everything_kept(), "=plain");
}

#[test]
fn deny_beats_yes_and_print() {
    let world = World::new();
    world.configure("[safety]\ndeny = touch\n");
    for arguments in ["-y cmd make it", "cmd --print make it"] {
        world.server.script([Reply::command("true && env A=1 touch made")]);
        assert_eq!(world.xchat(arguments).exits(3).says("deny").stdout, "");
    }
    assert!(!world.exists("made"));
}

#[test]
fn a_typed_secret_reaches_the_command_and_nothing_else() {
    let world = proposing("echo '[xchat:masked-1]' | tee saved");
    world.xchat("-y cmd save PASSWORD=hunter2 to a file").exits(0);
    assert_eq!(world.read("saved"), "hunter2\n");
    assert_lacks(&world.everything_kept(), "hunter2");
    world.server.script([Reply::command("echo [xchat:masked] >wrong")]);
    world.xchat("-y cmd again").exits(3).says("mask");
}

#[test]
fn it_runs_in_the_users_kind_of_shell() {
    for (name, command) in [("zsh", "print -l ${(U):-zsh}"), ("fish", "string upper (echo fish)")] {
        let Some(shell) = find(name) else { continue };
        let world = proposing(command);
        let outcome = run(world
            .program(shell)
            .env("SHELL", "/bin/bash")
            .args(["-c", "xchat -y cmd shout; true"]));
        assert_eq!(outcome.stdout.trim(), name.to_uppercase());
    }
}

#[test]
fn the_question_takes_yes_no_and_ctrl_c() {
    for (keys, status) in [("y\r", 0), ("\r", 3), ("n\r", 3), ("\x04", 3), (CTRL_C, 130)] {
        let world = proposing("touch made");
        let mut terminal = world.terminal("cmd make it");
        terminal.answer("Run it? [y/N]", keys);
        assert_eq!(terminal.finish(), status, "{keys:?}");
        assert_eq!(world.exists("made"), status == 0);
        assert!(terminal.is_in_line_mode());
    }
}

#[test]
fn keys_typed_ahead_are_no_answer() {
    let world = proposing("touch made");
    world.configure(
        "[default]\napi_key_cmd = until [ -e typed ]; do sleep 0.01; done; echo some-key\n",
    );
    let mut terminal = world.terminal("cmd make it");
    terminal.send("y\r");
    terminal.wait_for("y");
    world.write("typed", "");
    terminal.answer("Run it?", "n\r");
    assert_eq!(terminal.finish(), 3);
}

#[test]
fn an_edit_is_rated_afresh_and_runs_as_edited() {
    let world = proposing("touch made");
    world.write("old/file", "");
    let mut terminal = world.terminal("cmd make it");
    terminal.answer("Run it? [y/N]", "e\r");
    terminal.answer("edit: touch made", "-too; rm -r old\r");
    terminal.answer("Run it? Type yes", "yes\r");
    assert_eq!(terminal.finish(), 0);
    assert!(world.exists("made-too") && !world.exists("old"));
    assert_eq!(texts(&world.only_session(), "line"), ["touch made-too; rm -r old"]);
}

#[test]
fn a_revision_gets_a_new_proposal_which_can_be_copied() {
    let world = proposing("touch a");
    world.server.script([Reply::command("touch b")]);
    let mut terminal = world.terminal("cmd make it");
    terminal.answer("Run it?", "r\r");
    terminal.answer("what to change:", "call it b\r");
    terminal.answer("Run it?", "c\r");
    assert_eq!(terminal.finish(), 3);
    assert!(world.server.last().last().ends_with("call it b") && !world.exists("b"));
    assert_has(&terminal.look(|view| view.raw.clone()), "\x1b]52;c;dG91Y2ggYg==\x07");

    world.server.script([Reply::command("touch c")]);
    world.write_program("wl-copy", "cat >clipboard");
    let mut command = world.command("cmd make it");
    command.env("WAYLAND_DISPLAY", "none");
    let mut terminal = Terminal::start(command, 80);
    terminal.answer("Run it?", "c\r");
    terminal.finish();
    assert_eq!(world.read("clipboard"), "touch c");
}

#[test]
fn hidden_characters_are_shown_and_never_sent_to_the_terminal() {
    let world = World::new();
    world
        .server
        .script([Reply::text("```sh\necho a\x1b[2K\u{202e}b\n```\nIt \x1b]0;x\x07 echoes.")]);
    let terminal = world.terminal("cmd do it");
    terminal.wait_for("Type yes");
    assert_has(&terminal.text(), "echo a\\x1b[2K\\u{202e}b");
    assert!(terminal.look(|view| !view.raw.contains("\x1b[2K") && !view.raw.contains("\x1b]")));
}

#[test]
fn the_command_gets_a_real_terminal_with_no_time_limit() {
    let script = "test -t 0 -a -t 1 -a -t 2 && printf '\\033[31mred\\033[0m\\n'; sleep 0.1; \
        read -rsp 'Password: ' word </dev/tty; echo; echo ${#word} long; stty size; \
        printf '\\033[?1049hpager'; read -rn1; printf '\\033[?1049l'; echo waiting; sleep 600";
    let world = proposing(script);
    world.configure("[safety]\ntool_timeout = 0.01\n");
    let mut terminal = Terminal::start(world.command("-y cmd do it"), 300);
    terminal.wait("the prompt", |view| view.before_cursor().ends_with("\nPassword: "));
    terminal.resize(290);
    terminal.send("hunter2\r");
    terminal.wait("the pager", |view| view.text().trim() == "pager");
    terminal.send("q");
    terminal.wait_for("\nwaiting");
    terminal.send(CTRL_C);
    assert_eq!(terminal.finish(), 130);
    assert!(terminal.is_in_line_mode());
    assert!(
        terminal.look(|view| view.raw.contains("\x1b[31mred") && !view.raw.contains("hunter2"))
    );
    assert_eq!(
        texts(&world.only_session(), "output"),
        ["red\nPassword:\n7 long\n200 290\nwaiting\n^C"]
    );
}

#[test]
fn ctrl_z_cannot_leave_the_command_stopped() {
    let world =
        proposing("stty -isig; echo started; read -rn1; sh -c 'kill -STOP $$'; echo resumed");
    let mut terminal = world.terminal("-y cmd do it");
    terminal.wait_for("\nstarted");
    terminal.send("\x1a\r");
    assert_eq!(terminal.finish(), 0);
    assert_has(texts(&world.only_session(), "output")[0], "resumed");
}

#[test]
fn a_background_job_outlives_cmd() {
    let world = proposing("(until [ -e go ]; do sleep 0.01; done; echo alive) &");
    let mut script = world.program("sh");
    script.args(["-c", "xchat -y cmd start it; touch go; read line"]);
    Terminal::start(script, 80).wait_for("\nalive");
}

#[test]
fn an_edit_that_is_declined_is_on_record() {
    let world = proposing("touch a");
    let mut terminal = world.terminal("cmd make it");
    terminal.answer("Run it?", "e\r");
    terminal.answer("edit: touch a", "-edited\r");
    terminal.answer("Run it?", "n\r");
    assert_eq!(terminal.finish(), 3);
    assert_has(&world.only_session(), "`touch a-edited` did not run");
}
