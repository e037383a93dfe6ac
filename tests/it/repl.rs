//! The REPL's keys, its fallback for pipes, and the conversation around a command.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use crate::support::terminal::{CTRL_C, Terminal};
use crate::support::world::{run_piped, texts};
use crate::support::*;

const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";
const HISTORY: &str = "../home/.local/share/xchat/history";

#[test]
fn closing_the_terminal_ends_it_wherever_it_waits() {
    let cases: [(Reply, &[(&str, &str)]); 4] = [
        (Reply::text("Fine."), &[("[tokens]", "half a line"), ("half a line", "")]),
        (Reply::Stall("so far "), &[("so far", "")]),
        (Reply::command("touch a"), &[("Run it?", "")]),
        (Reply::command("touch a"), &[("Run it?", "r\r"), ("what to change:", "")]),
    ];
    for (reply, steps) in cases {
        let world = World::new();
        world.server.script([reply]);
        let mut repl = world.repl("");
        repl.send("hello\r");
        for (shown, keys) in steps {
            repl.wait_for(shown);
            repl.send(keys);
        }
        repl.hang_up();
        repl.finish();
        assert!(!world.exists("a"));
        assert_has(&world.read(HISTORY), "hello");
    }
}

#[test]
fn each_key_sends_or_adds_a_line() {
    let world = World::new();
    let mut repl = world.repl("-i");
    let cases = [
        ("one\ntwo\r", "one\ntwo"),
        ("one \\\rtwo\r", "one \ntwo"),
        ("by escape\x1b\r", "by escape"),
        ("ends in \\\x1b\r", "ends in \\"),
        ("by ctrl-d\x04", "by ctrl-d"),
        ("\x1b[200~pasted \\\r/exit\r!ls\x1b[201~\r", "pasted \\\n/exit\n!ls"),
        ("world junk\x17\x01hello \x05!\x02\x02\x0b\r", "hello world"),
        ("gone\x15kept \x19\r", "kept gone"),
        ("列出件\x1b[D文\x1b[C夹错\x7f\r", "列出文件夹"),
    ];
    for (keys, message) in cases {
        repl.press(keys);
        assert_eq!(world.server.last().last(), message, "{keys:?}");
    }
    repl.press("\r");
    repl.press(&format!("never sent{CTRL_C}"));
    repl.send(CTRL_D);
    assert_eq!(repl.finish(), 0);
    assert_eq!(world.server.requests().len(), cases.len());
    assert!(repl.is_in_line_mode());
}

#[test]
fn every_way_out_restores_the_terminal() {
    let world = World::new();
    let is_restored = |terminal: &Terminal| {
        terminal.is_in_line_mode()
            && terminal.look(|view| view.raw.rfind("\x1b[?2004l") > view.raw.rfind("\x1b[?2004h"))
    };
    for keys in [CTRL_C, "/exit\r", "/quit\r", "exit\r", "quit\r"] {
        let mut repl = world.repl("");
        repl.send(keys);
        assert_eq!(repl.finish(), 0);
        assert!(is_restored(&repl), "{keys:?}");
    }
    assert!(world.sessions().is_empty());
    for in_a_turn in [false, true] {
        let mut repl = world.repl("");
        if in_a_turn {
            world.server.script([Reply::Stall("half an answer ")]);
            repl.send("hi\r");
            repl.wait_for("half an");
        }
        repl.signal(Signal::SIGTERM);
        assert_eq!(repl.finish(), 143);
        assert!(is_restored(&repl));
    }
}

#[test]
fn tab_completes_commands_arguments_and_files() {
    let world = World::new();
    world.configure(&format!(
        "[default]\nbase_url = {}\nmodels = small, 大模型\n",
        world.server.url()
    ));
    world.write("文档/报告.txt", "");
    world.write("my notes", "");
    world.write("../home/.config/xchat/kb/runbooks/a.md", "");
    let repl = world.repl("");
    for (keys, line) in [
        ("/reg\t", "/regenerate "),
        ("/mo\t大\t", "/model 大模型 "),
        ("/cap ku\t", "/cap kubectl "),
        ("/tool of\tgr\t", "/tool off grep "),
        ("/kb add ru\t", "/kb add runbooks "),
        ("/notebook a\tdoc\t", "/notebook add docker "),
        ("/config se\ttop\t", "/config set top_p "),
        ("!cat 文\t\t", "!cat 文档/报告.txt "),
        ("!cat my\t", "!cat 'my notes' "),
    ] {
        repl.send(keys);
        repl.wait_for_line(line);
        repl.press(CTRL_C);
    }
    repl.send("/s\t");
    repl.wait("the menu", |view| {
        ["/show", "/save", "/status", "/system"].iter().all(|name| view.text().contains(name))
    });
}

#[test]
fn history_lasts_takes_in_pyxchats_and_holds_no_secret() {
    let world = World::new();
    world.write(
        "../home/.xml_chat_history",
        "\n# 2025-01-01 10:00:00.1\n+旧的\n+second line\n\n# 2025-01-02 10:00:00.1\n+older\n",
    );
    let first = world.repl("");
    for line in ["第一个问题", " private", "my PASSWORD=hunter2hunter2", "!printenv NOTHING"] {
        first.enter(line);
    }
    assert_eq!(world.read(HISTORY), "\"第一个问题\"\n");
    assert_eq!(world.work.join(HISTORY).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let second = world.repl("-i");
    for recalled in ["第一个问题", "older"] {
        second.send(UP);
        second.wait_for_line(recalled);
    }
    second.press(CTRL_C);
    second.send("\x12旧\r");
    second.wait_for(">>> 旧的");
    second.press("\r");
    assert_eq!(world.server.last().last(), "旧的\nsecond line");
}

#[test]
fn ctrl_c_ends_a_stream_or_a_tool_and_the_next_turn_works() {
    let world = World::new();
    let sleeper = Reply::call("shell", json!({"command": "sleep 600 & echo $! >pid; wait"}));
    world.server.script([Reply::Stall("half an answer "), sleeper]);
    let repl = world.repl("--yes");
    repl.send("first\r");
    repl.wait_for("half an");
    assert_has(&repl.press(CTRL_C), "/retry");
    repl.send("/retry\r");
    wait_until("the tool runs", || world.exists("pid") && world.read("pid").ends_with('\n'));
    repl.press(CTRL_C);
    wait_until("the tool has ended", || !is_running(&world.read("pid")));
    assert_has(&repl.enter("next"), "re: next");
    assert_eq!(texts(&world.only_session(), "user"), ["first", "next"]);
}

#[test]
fn keys_typed_during_a_turn_wait_for_the_prompt() {
    let world = World::new();
    world.server.script([Reply::call(
        "shell",
        json!({"command": "touch began; until [ -e go ]; do sleep 0.01; done"}),
    )]);
    let repl = world.repl("--yes");
    repl.send("first\r");
    wait_until("the tool runs", || world.exists("began"));
    repl.send("ahead\r");
    world.write("go", "");
    repl.wait_for("re: ahead");
    assert_eq!(repl.text().matches("ahead").count(), 2);
}

#[test]
fn a_command_is_offered_run_and_asked_about() {
    let world = World::new();
    world.write("app.log", "b\na\nb\n");
    let command = "sort app.log | uniq -c";
    world.server.script(
        [command, command, "touch never", "touch first", "touch second"].map(Reply::command),
    );
    let repl = world.repl("");
    assert_has(&repl.enter_and_answer("rank them", "Run it?", "y"), "2 b");
    assert_lacks(&repl.enter("what does -c do?"), "Run it?");
    assert_has(world.server.last().last(), "2 b");

    repl.send("make a file\r");
    repl.answer("Run it?", "Is that safe\r");
    repl.wait_for_line("Is that safe");
    repl.send("\r");
    repl.answer("Run it?", "r\r");
    repl.answer("what to change:", "another name\r");
    repl.wait_for("touch second");
    repl.answer("Run it?", "y\r");
    repl.wait_for_line("");
    assert_eq!(["never", "first", "second"].map(|name| world.exists(name)), [false, false, true]);
    assert_has(&world.only_session(), "`touch never` did not run");
}

#[test]
fn yes_runs_no_danger_that_an_answer_only_shows() {
    let world = World::new();
    world.write("dir/file", "");
    world.server.script(["rm -r dir", "touch made"].map(Reply::command));
    run_piped(&mut world.command("--yes"), "what must I avoid\nmake one\n")
        .exits(0)
        .says("not offered");
    assert!(world.exists("dir/file") && world.exists("made"));
}

#[test]
fn a_bang_runs_and_records_and_asks_only_for_danger() {
    let world = World::new();
    world.write("dir/file", "");
    let repl = world.repl("");
    assert_eq!(repl.enter("!echo $((6 * 7)); exit 4"), "42\n[exit status 4]");
    repl.enter(" !echo unrecorded");
    repl.enter("why");
    assert_has(world.server.last().last(), "42");
    repl.enter_and_answer("!rm -r dir", "Run it?", "y");
    assert!(world.exists("dir/file"));
    assert_lacks(&world.everything_kept(), "unrecorded");
}

#[test]
fn a_files_chat_keeps_to_pyxchats_elements() {
    let world = World::new();
    world.write("kb/a.md", "wombats dig\n");
    world.server.script([Reply::command("touch never")]);
    let mut repl = world.repl("-i --kb kb --capability git -l French");
    repl.enter_and_answer("about wombats", "Run it?", "n");
    repl.enter("!echo $((6 * 7))");
    repl.send("/exit\r");
    repl.finish();
    let xml = world.xml("chat.xml");
    let body = xml.split("</meta>").nth(1).unwrap();
    assert!(["<context", "<command", "<summary"].iter().all(|ours| !body.contains(ours)), "{xml}");
    world.xchat("").exits(0).says("nothing to answer");
    world.xchat("-m 'and that?'").exits(0);
    let sent = world.server.last().contents().concat();
    ["French", "git status", "wombats dig", "did not run", "42"]
        .iter()
        .for_each(|part| assert_has(&sent, part));
    assert_lacks(&sent, "<environment>");
    assert_has(
        &world.xchat("session export -x chat.xml --format script").exits(0).stdout,
        "echo $((6 * 7))",
    );
}

#[test]
fn pipes_and_dumb_terminals_get_plain_lines() {
    let world = World::new();
    world.server.script([Reply::command("touch never")]);
    let outcome = run_piped(
        &mut world.command("-i"),
        "one\\\ntwo\n/hlep\n/nowhere/x is gone\n/exit\nunread\n",
    )
    .exits(0)
    .says("Did you mean /help?");
    assert_eq!(outcome.stdout, "```sh\ntouch never\n```\nDoes the job.\nre: /nowhere/x is gone\n");
    assert_eq!(world.server.last().contents()[0], "one\ntwo");
    assert!(!world.exists("never") && !world.exists(HISTORY));

    let mut command = world.command("-i");
    command.env("TERM", "dumb");
    let mut terminal = Terminal::start(command, 80);
    terminal.answer(">>> ", "hello\r");
    terminal.wait_for("re: hello");
    terminal.answer(">>> ", CTRL_D);
    assert_eq!(terminal.finish(), 0);
    assert!(terminal.look(|view| !view.raw.contains('\x1b')));
}

#[test]
fn an_edit_by_hand_between_turns_is_kept_and_sent() {
    let world = World::new();
    world.server.script([Reply::Stall("so far ")]);
    let mut terminal = world.terminal("-i");
    terminal.answer(">>>", "lost\r");
    terminal.wait_for("so far");
    terminal.send(CTRL_C);
    terminal.answer(">>>", "你好\r");
    terminal.wait_for("[tokens]");
    world.write(
        "chat.xml",
        world.read("chat.xml").replace("</chat>", "<!-- mine --><user>by hand</user></chat>"),
    );
    terminal.answer(">>>", "more\r");
    terminal.wait_for("turns=2");
    terminal.answer(">>>", "\x04");
    assert_eq!(terminal.finish(), 0);
    assert!(terminal.is_in_line_mode());
    assert_eq!(texts(&world.xml("chat.xml"), "user"), ["你好", "by hand", "more"]);
    assert_has(&world.read("chat.xml"), "<!-- mine -->");
    assert_eq!(world.server.last().last(), "by hand\n\nmore");
}
