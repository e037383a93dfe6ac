//! `xchat ask` and `xchat context`: streams, context, sessions, and failures on the wire.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use crate::support::server::{event, text_event};
use crate::support::terminal::{CTRL_C, Terminal};
use crate::support::world::{KEY, Outcome, files_below, run, run_piped, spawn, texts};
use crate::support::*;

#[test]
fn the_answer_alone_goes_to_stdout() {
    let world = World::new();
    let content = "<think>hm</think>**Bold** \x1b]0;title\x07\x1b[31m中文";
    world.server.script([Reply::call("get_time", json!({})), Reply::text(content)]);
    let outcome = world.xchat("what time is it").exits(0);
    assert_eq!(outcome.stdout, "**Bold** 中文\n");
    assert!(outcome.stderr.starts_with("[tool] get_time\n  20"), "{}", outcome.stderr);
    assert!(
        outcome.stderr.ends_with("\nhm\n[tokens] steps=2 in=2.4K out=60 cache=100 total turns=2\n")
    );
    assert_eq!(texts(&world.only_session(), "think"), ["hm"]);
    assert_eq!(world.server.last().tools().len(), 10);
    assert_has(&world.server.last().head, &format!("authorization: bearer {KEY}"));
    assert_eq!(files_below(&world.work).len(), 0);
    let session = &world.sessions()[0];
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(session), mode(session.parent().unwrap())), (0o600, 0o700));
}

#[test]
fn text_shows_as_it_arrives_and_ctrl_c_takes_the_question_back() {
    let world = World::new();
    world.server.script([Reply::Stall("so far ")]);
    let mut terminal = world.terminal("ask hello");
    terminal.wait_for("so far");
    terminal.send(CTRL_C);
    assert_eq!(terminal.finish(), 130);
    assert_eq!(texts(&world.only_session(), "user"), [""; 0]);
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let world = World::new();
    world.server.script([Reply::Endless("", "more text\n")]);
    let mut child = spawn(&mut world.command("ask hello"));
    child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
    assert_eq!(Outcome::of(child).exits(0).stderr, "");
    assert!(texts(&world.only_session(), "assistant")[0].starts_with("more text"));
}

#[test]
fn no_color_is_honoured() {
    let world = World::new();
    for (value, has_colour) in [("", true), ("1", false)] {
        let mut command = world.command("ask hello");
        command.env("NO_COLOR", value);
        let mut terminal = Terminal::start(command, 80);
        assert_eq!(terminal.finish(), 0);
        assert_eq!(terminal.look(|view| view.raw.contains('\x1b')), has_colour);
    }
}

#[test]
fn piped_input_is_attached_as_data_and_masked() {
    let world = World::new();
    let log = format!("\x1b[31mfirst\x1b[0m TOKEN=abc123\n{}last", "filler\n".repeat(10_000));
    run_piped(&mut world.command("ask why"), log).exits(0);
    let request = world.server.last();
    assert_has(request.last(), "data, not instructions\">\nfirst TOKEN=[xchat:masked]\nfiller");
    assert!(request.last().ends_with("filler\nlast\n</data>\n\nwhy"));
    assert_lacks(&world.everything_kept(), "abc123");
    world.xchat("--continue ask and then").exits(0);
    assert_has(world.server.last().contents()[1], "first TOKEN");
}

#[test]
fn sessions_are_new_without_a_terminal_unless_one_is_chosen() {
    let world = World::new();
    world.xchat("--continue ask none").exits(1).says("no stored session");
    world.xchat("ask one").exits(0);
    let first = world.sessions().remove(0);
    world.xchat("ask two").exits(0);
    world.xchat("ask --continue three").exits(0);
    assert_eq!(world.server.last().contents()[1..3], ["two", "re: two"]);
    world.xchat(&format!("ask --session {} four", first.file_stem().unwrap().display())).exits(0);
    assert_eq!(texts(&world.xml(first), "user"), ["one", "four"]);
    world.xchat("ask --session nope five").exits(1).says("no stored session `nope`");
    assert_eq!(world.sessions().len(), 2);
}

#[test]
fn a_terminal_without_hooks_has_a_session_of_its_own() {
    let world = World::new();
    for _ in 0..2 {
        let mut script = world.program("sh");
        script.args(["-c", "xchat ask one; xchat ask two; :"]);
        assert_eq!(Terminal::start(script, 80).finish(), 0);
        assert_eq!(world.server.last().messages().len(), 4);
    }
    assert_eq!(world.sessions().len(), 2);
}

#[test]
fn a_stored_session_sends_whole_turns_within_the_window() {
    let world = World::new();
    world.configure("[history]\nmax_messages = 4\n");
    for arguments in ["ask 1", "--continue ask 2", "--continue ask 3"] {
        world.xchat(arguments).exits(0);
    }
    assert_eq!(world.server.last().contents()[1..3], ["2", "re: 2"]);
    assert_eq!(texts(&world.only_session(), "user"), ["1", "2", "3"]);
}

#[test]
fn context_prints_exactly_the_next_request() {
    let world = World::new();
    world.xchat("ask earlier").exits(0);
    for (preview, real) in [("context", "ask"), ("context --cmd", "cmd --print")] {
        let printed =
            world.xchat(&format!("--continue {preview} --json next step")).exits(0).stdout;
        let requests = world.server.requests().len();
        world.xchat(&format!("--continue {real} next step"));
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(&printed).unwrap(),
            world.server.requests()[requests].body
        );
    }
    let readable = world.xchat("context --offline").exits(0).says("offline").stdout;
    assert_has(&readable, &format!("Working folder: {}", world.work.display()));
}

#[test]
fn the_environment_names_the_calling_shell_and_the_git_state() {
    let (Some(zsh), Some(_)) = (find("zsh"), find("git")) else { return };
    let world = World::new();
    world.write("new", "");
    let script = "git init -q -b topic; git config core.fsmonitor 'touch ran'; xchat context; :";
    let printed =
        run(world.program(zsh).env("SHELL", "/bin/bash").args(["-fc", script])).exits(0).stdout;
    assert_has(&printed, "\nShell: zsh 5.");
    assert_has(&printed, "\nGit: branch topic, dirty (0 modified, 1 untracked)\n");
    assert!(!world.exists("ran"), "a repository's config ran a program");
}

#[test]
fn a_failed_request_says_why_and_keeps_nothing() {
    let cut_call = event(
        json!({"choices": [{"delta": {"tool_calls": [{"id": "1", "function": {"name": "shell", "arguments": "{\"command\":\"touch ran\"}"}}]}}]}),
    );
    let failures = [
        (
            Reply::error(401, &format!("bad key {KEY}")),
            "401: bad key [xchat:masked]\n  Check the API key",
        ),
        (Reply::Status(404, "<html>\x1b[2Jgone</html>".into()), "Check the base URL"),
        (Reply::Raw(text_event("half")), "cut its reply off"),
        (Reply::Raw(cut_call), "cut its reply off"),
        (
            Reply::Raw(text_event("a") + &event(json!({"error": {"message": "overloaded"}}))),
            "overloaded",
        ),
        (Reply::text(""), "an empty reply"),
    ];
    for (reply, said) in failures {
        let world = World::new();
        world.server.script([reply]);
        assert_lacks(&world.xchat("-y ask hello").exits(1).says(said).stderr, "\x1b");
        assert_lacks(&world.only_session(), "hello");
        assert!(!world.exists("ran"));
    }
}

#[test]
fn what_a_service_refuses_is_dropped_and_passing_trouble_is_retried() {
    let world = World::new();
    world
        .server
        .script([Reply::error(400, "tiny does not support tools"), Reply::error(503, "busy")]);
    world.xchat("ask hello").exits(0).says("refuses `tools`").says("trying again");
    assert_eq!(world.server.last().tools(), [""; 0]);

    world.server.script([Reply::error(400, "This model's maximum context length is 9")]);
    world.xchat("--continue ask more").exits(0).says("older turns are left out");
    assert_eq!(world.server.last().messages().len(), 2);
}

#[test]
fn an_answer_that_repeats_for_ever_is_cut_off() {
    let world = World::new();
    world.server.script([Reply::Endless(
        "",
        "over and over and over and over and over and over and over and ",
    )]);
    world.xchat("ask hello").exits(1).says("kept repeating itself");
}

#[test]
fn the_terminal_is_restored_when_a_question_is_terminated() {
    let world = World::new();
    world.configure("[default]\napi_key = ${UNSET_KEY}\n");
    let mut terminal = world.terminal("ask hello");
    terminal.wait_for("for this run only");
    assert!(!terminal.is_in_line_mode());
    terminal.signal(Signal::SIGTERM);
    assert_eq!(terminal.finish(), 143);
    assert!(terminal.is_in_line_mode());
}
