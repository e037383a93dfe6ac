//! Each slash command, on a real pty.

use crate::support::world::texts;
use crate::support::*;

#[test]
fn help_names_every_command_and_a_slip_gets_a_hint() {
    let world = World::new();
    let repl = world.repl("");
    let help = repl.enter("/help");
    for name in "/exit /quit /clear /new /session /status /show /system /save /tokens /model /regenerate /retry /tool /cap /kb /history /notebook /refs /config !COMMAND".split(' ') {
        assert_has(&help, name);
    }
    assert_eq!(repl.enter("help"), help);
    assert_has(&repl.enter("/stauts"), "Did you mean /status?");
    assert!(world.server.requests().is_empty());
    assert_has(&repl.enter("/usr is large"), "re: /usr is large");
}

#[test]
fn results_are_folded_and_keep_their_numbers() {
    let world = World::new();
    world.write("long", (1..=30).map(|line| format!("row {line}\n")).collect::<String>());
    world.write("wide", "x".repeat(300));
    let read = |path| [Reply::call("read_file", json!({"path": path})), Reply::text("ok")];
    world.server.script(read("long"));
    let first = world.repl("");
    let shown = first.enter("read it");
    assert!(
        shown.contains("row 10\n  … 20 more lines: /show 1") && !shown.contains("row 11"),
        "{shown}"
    );
    assert_has(&first.enter("/show"), "<tool tool_call_id=");

    let repl = world.repl("--continue");
    world.server.script(read("wide"));
    assert_has(&repl.enter("and this"), "long lines are cut: /show 2");
    assert_has(&repl.enter("/show 1"), "row 30");
    for latest in ["/show last", "/show read_file"] {
        assert_eq!(repl.enter(latest).matches('x').count(), 300);
    }
    assert_has(&repl.enter("/show 9"), "from 1 to 2");
    repl.enter_and_answer("/clear", "Drop every", "y");
    world.server.script([Reply::call("get_time", json!({})), Reply::text("ok")]);
    assert_lacks(&repl.enter("time"), "[result");
    assert_has(&repl.enter("/show 3"), "day");
}

#[test]
fn clear_asks_and_keeps_the_settings() {
    let world = World::new();
    let repl = world.repl("-i -t grep --set top_p=0.5");
    repl.enter("/system be brief");
    repl.enter("one");
    assert_has(&repl.enter("/tokens"), "in=1200 out=30 cache=50");
    repl.enter_and_answer("/clear", "Drop every", "n");
    assert_eq!(texts(&world.xml("chat.xml"), "user"), ["one"]);
    repl.enter_and_answer("/clear", "Drop every", "y");
    assert_has(&repl.enter("/tokens"), "in=0 out=0");
    assert_has(&repl.enter("two"), "total turns=1");
    let request = world.server.last();
    assert_eq!((request.contents(), request.tools()), (vec!["be brief", "two"], vec!["grep"]));
    assert_eq!(request.body["top_p"], 0.5);
    assert_eq!(repl.enter("/system"), "be brief");
    repl.enter("/system none");
    assert_lacks(&world.xml("chat.xml"), "<system");
}

#[test]
fn new_session_and_save_leave_the_old_transcript_whole() {
    let world = World::new();
    let repl = world.repl("-l German");
    repl.enter("one");
    let old = world.sessions().remove(0);
    assert_has(&repl.enter("/session"), old.to_str().unwrap());
    repl.enter("/save 'my copy.xml'");
    assert_eq!(world.xml("my copy.xml"), world.xml(&old));
    world.write("taken", "mine");
    repl.enter_and_answer("/save taken", "Replace taken?", "n");
    assert_eq!(world.read("taken"), "mine");

    repl.enter("/new");
    repl.enter("two");
    assert_eq!(world.server.last().messages().len(), 2);
    assert_has(world.server.last().contents()[0], "German");
    assert_eq!(texts(&world.xml(&old), "user"), ["one"]);
    repl.enter("/save");
    assert_eq!(world.sessions().len(), 3);
}

#[test]
fn a_file_that_is_broken_by_hand_can_be_saved_from_memory() {
    let world = World::new();
    let repl = world.repl("-i");
    repl.enter("one");
    world.write("chat.xml", "<chat><user>");
    assert_has(&repl.enter("/save rescued.xml"), "A copy is in");
    assert_eq!(texts(&world.xml("rescued.xml"), "user"), ["one"]);
    assert_eq!(world.read("chat.xml"), "<chat><user>");
}

#[test]
fn clear_drops_no_turn_that_came_while_it_asked() {
    let world = World::new();
    let repl = world.repl("-i");
    repl.enter("one");
    repl.send("/clear\r");
    repl.wait_for("Drop every");
    world.xchat("-m two").exits(0);
    repl.answer("Drop every", "y\r");
    repl.wait_for("nothing was dropped");
    assert_eq!(texts(&world.xml("chat.xml"), "user"), ["one", "two"]);
}

#[test]
fn regenerate_replaces_an_answer_only_with_a_new_one() {
    let world = World::new();
    let repl = world.repl("-i -t get_time");
    assert_has(&repl.enter("/regenerate"), "no message");
    let first = Reply::Message(json!({"reasoning_content": "hm", "content": "first -- answer"}));
    let second = Reply::Message(json!({"reasoning_content": "ah", "content": "second"}));
    world.server.script([
        Reply::call("get_time", json!({})),
        first,
        Reply::error(401, "no"),
        second,
    ]);
    repl.enter("question");
    repl.enter("/regenerate");
    assert_eq!(texts(&world.xml("chat.xml"), "assistant").last(), Some(&"first -- answer"));
    assert_has(&repl.enter("/retry"), "second");
    assert_eq!(world.server.last().messages().last().unwrap()["role"], "tool");
    repl.enter("go on");
    assert_lacks(&world.server.last().body.to_string(), "first");
    assert_has(&world.xml("chat.xml"), "was replaced:\nfirst");
}

#[test]
fn model_tools_and_parameters_change_and_come_back() {
    let world = World::new();
    let repl = world.repl("");
    for line in [
        "/model large",
        "/tool off shell, grep",
        "/tool on grep",
        "/config set top_p=0.5",
        "/config set stop a b",
        "/config set seed 1",
    ] {
        assert_lacks(&repl.enter(line), "xchat:");
    }
    assert_has(&repl.enter("/tool on shel"), "Did you mean `shell`?");
    assert_has(&repl.enter("/config set messages 1"), "cannot be set");
    repl.enter("/config clear seed");
    assert_eq!(repl.enter("/config show"), "top_p  0.5\nstop   \"a b\"");
    let status = repl.enter("/status");
    ["127.0.0.1", "large", "grep", "sandbox", "capture"]
        .iter()
        .for_each(|part| assert_has(&status, part));

    world.xchat("--continue ask hi").exits(0);
    let request = world.server.last();
    assert_eq!(
        [&request.body["model"], &request.body["top_p"], &request.body["seed"]],
        [&json!("large"), &json!(0.5), &json!(null)]
    );
    assert!(request.tools().contains(&"grep") && !request.tools().contains(&"shell"));
    world.xchat("--continue --model small ask hi").exits(0);
    assert_eq!(world.server.last().body["model"], "small");
    assert_has(&repl.enter("/config set model other"), "--model");
    assert_has(&repl.enter("/config set password hunter2hunter2"), "secret");
    assert_has(&repl.enter("/config clear"), "No request parameter");
    repl.enter("/model none");
    world.xchat("--continue ask hi").exits(0);
    assert_ne!(world.server.last().body["model"], "large");

    world.write("chat.xml", r#"<chat><meta><temperature value="1"/></meta></chat>"#);
    assert_has(&world.repl("-i").enter("/config clear temperature"), "No request parameter");
}

#[test]
fn references_are_attached_listed_and_dropped() {
    let world = World::new();
    world.xchat("ask the quoll is called Fred").exits(0);
    let id = world.sessions()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    world.write("../home/.config/xchat/kb/ops/a.md", "wombats dig\n");
    world.write("../home/.config/xchat/kb/dev/b.md", "wombats sleep\n");
    world.write(
        "../home/.config/xchat/notebooks/mine.notebook",
        "recipe a\nask aa\nrun echo wanted\nrecipe b\nask bb\nrun echo other\n",
    );
    let repl = world.repl("");
    for line in [
        "/cap git",
        "/kb ops",
        "/kb add dev",
        &format!("/history add {}", &id[16..]),
        "/notebook add mine:a",
    ] {
        assert_lacks(&repl.enter(line), "xchat:");
    }
    assert_has(&repl.enter("/cap"), "* git");
    let listed = repl.enter("/refs");
    ["git", "ops, dev", &id, "mine:a"].iter().for_each(|part| assert_has(&listed, part));
    assert_has(&repl.enter("about wombats"), "ops/a.md:1-1");
    let sent = world.server.last().contents().concat();
    ["git status", "wombats dig", "wombats sleep", "Fred", "echo wanted"]
        .iter()
        .for_each(|part| assert_has(&sent, part));
    assert_lacks(&sent, "echo other");

    assert_has(&repl.enter("/kb dev"), "Dropped: ops.");
    assert_has(&repl.enter("/kb opss"), "Did you mean `ops`?");
    for line in ["/cap none", "/kb none", "/history clear", "/notebook clear", "again"] {
        repl.enter(line);
    }
    assert_eq!(repl.enter("/refs").matches("none").count(), 5);
    let request = world.server.last();
    ["git status", "Fred", "echo wanted"]
        .iter()
        .for_each(|part| assert_lacks(request.contents()[0], part));
    assert_lacks(request.last(), "wombats");
}

#[test]
fn the_explain_capability_reads_the_manuals_first() {
    let world = World::new();
    world.install_frob();
    world.server.script([Reply::command("frob -q x")]);
    let repl = world.repl("--capability explain");
    assert_has(&repl.enter("frob -d x"), "Go into folders.");
    assert_has(world.server.last().last(), "Go into folders.");
    assert!(!world.exists("../frob-ran"));
}
