//! What would be an error elsewhere: a question back, a placeholder, advice, and a service that refuses.

use serde_json::json;

use crate::support::shell::Setup;
use crate::support::terminal::{CTRL_BRACKET, CTRL_G};
use crate::support::*;

crate::in_each_shell!(
    a_placeholder_never_reaches_the_line,
    advice_lands_on_the_line,
    a_slip_inside_a_pipeline_is_repaired
);

const ADVICE: &str = "The lock is stale. Replace it:\n\n```sh\ntouch fresh.lock\n```";

#[test]
fn a_question_back_is_put_to_the_user() {
    let world = World::new();
    world.server.script([Reply::text("Which namespace?"), Reply::command("touch payments")]);
    let mut terminal = world.terminal("cmd mark the wombat");
    terminal.wait_for("Which namespace?");
    terminal.answer("your answer:", "payments\r");
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert_has(world.server.last().last(), "payments");
    assert!(world.exists("payments"));
}

#[test]
fn a_placeholder_is_asked_for_with_completion_and_fails_a_print() {
    let world = World::new();
    world.write("wombats.txt", "three");
    world.server.script(["cp /path/to/x <new-name>"; 2].map(Reply::command));
    let mut terminal = world.terminal("cmd spare the wombats");
    terminal.wait_for("/path/to/x:");
    terminal.send("wom\t");
    terminal.wait_for("wombats.txt");
    terminal.send("\r");
    terminal.answer("<new-name>:", "a b\r");
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(world.read("a b"), "three");
    assert_eq!(world.xchat("cmd --print spare a quoll").exits(1).says("/path/to/x").stdout, "");
}

fn a_placeholder_never_reaches_the_line(setup: Setup) {
    setup.world.server.script(["echo YOUR_NAME"; 2].map(Reply::command));
    let shell = setup.start();
    shell.type_line("greet the wombat");
    shell.send(CTRL_G);
    shell.wait_for("YOUR_NAME:");
    shell.press("\r", "greet the wombat");
    shell.send(CTRL_G);
    shell.answer("YOUR_NAME:", "Ann\r");
    shell.wait_for_line("echo Ann");
}

#[test]
fn advice_passes_the_gate() {
    let world = World::new();
    world.write("app.log", "ERROR lock held\n");
    world.server.script([ADVICE; 2].map(Reply::text));
    for (answer, is_run) in [("n\r", false), ("y\r", true)] {
        let mut terminal = world.terminal("analyze --file app.log");
        terminal.answer("Run it?", answer);
        assert_eq!((terminal.finish(), world.exists("fresh.lock")), (0, is_run));
    }
}

fn advice_lands_on_the_line(setup: Setup) {
    setup.world.server.script([Reply::text(ADVICE)]);
    let shell = setup.start();
    shell.run("ls stale.lock");
    shell.press(CTRL_BRACKET, "touch fresh.lock");
    assert!(!setup.world.exists("fresh.lock"));
}

fn a_slip_inside_a_pipeline_is_repaired(setup: Setup) {
    setup.world.write("f", "x\n");
    let shell = setup.start();
    shell.run("cat f | gerp x | head");
    shell.press(CTRL_G, "cat f | grep x | head");
}

#[test]
fn allowing_reads_covers_later_reads_and_no_write() {
    let world = World::new();
    let shell = |command| Reply::call("shell", json!({"command": command}));
    world.server.script([
        shell("echo one"),
        shell("echo two"),
        shell("touch x"),
        Reply::text("ok"),
    ]);
    let mut terminal = world.terminal("ask -t shell look around");
    terminal.wait_for("allow proved reads");
    terminal.send("a\r");
    terminal.wait_for("[write]");
    terminal.answer("Run it?", "n\r");
    terminal.finish();
    assert_has(world.server.requests()[2].last(), "two");
    assert!(!world.exists("x"));
}

#[test]
fn a_refusal_leaves_it_to_the_recipes_and_says_why() {
    for (status, why) in [(429, "You exceeded your quota"), (404, "The model `m` does not exist")] {
        let world = World::new();
        world.server.script([why; 3].map(|why| Reply::error(status, why)));
        let mut terminal = world.terminal("cmd --print 找出大于100M的文件");
        assert_eq!(terminal.finish(), 0);
        assert_has(&terminal.text().replace('\n', " "), &status.to_string());
        assert_has(&terminal.text(), "find . -type f -size +100M");
    }
}

#[test]
fn a_request_after_fix_is_pointed_to_ask() {
    let mut terminal = World::new().terminal("fix the typo in src/app.py");
    assert_eq!(terminal.finish(), 2);
    assert_has(&terminal.text(), "xchat ask");
}
