//! The command line itself, the completions, and the small REPL.

use crate::support::terminal::CTRL_C;
use crate::support::world::{run, run_piped, texts};
use crate::support::*;

#[test]
fn usage_errors_exit_2_and_send_nothing() {
    let world = World::new();
    world.xchat("contxt").exits(2).says("did you mean `xchat context`");
    world.xchat("-m two words").exits(2).says("`words` is left over");
    world.xchat("undo now").exits(2).says("this version has no `xchat undo`");
    for arguments in
        ["cmd", "ask", "init tcsh", "--nope", "cmd 'a b' --nope", "-m ''", "-t nope", "-m x ask y"]
    {
        assert_eq!(world.xchat(arguments).exits(2).stdout, "", "{arguments}");
    }
    assert!(world.server.requests().is_empty() && !world.exists("chat.xml"));
}

#[test]
fn the_users_words_are_literal() {
    let world = World::new();
    assert_eq!(
        world.xchat("--model m what does ls -x --help do").exits(0).stdout,
        "re: what does ls -x --help do\n"
    );
    assert_eq!(world.server.last().body["model"], "m");
    assert_eq!(world.xchat("hook up a monitor").exits(0).stdout, "re: hook up a monitor\n");
    assert_has(&world.xchat("cmd --help").exits(0).stdout, "Example");
}

#[test]
fn with_no_model_no_connection_is_opened() {
    let world = World::new();
    world.xchat("--offline ask hi").exits(1).says("--offline");
    run(world
        .command("cmd feed the wombat")
        .env_remove("OPENAI_BASE_URL")
        .env_remove("OPENAI_API_KEY"))
    .exits(1)
    .says("no model is configured");
    assert!(world.server.requests().is_empty() && world.sessions().is_empty());
}

#[test]
fn the_committed_completions_are_current() {
    let world = World::new();
    for (shell, file) in [("bash", "xchat.bash"), ("zsh", "_xchat"), ("fish", "xchat.fish")] {
        let committed =
            std::fs::read_to_string(format!("{}/completions/{file}", env!("CARGO_MANIFEST_DIR")));
        let generated = world.xchat(&format!("completions {shell}")).exits(0).stdout;
        assert!(
            committed.unwrap() == generated,
            "run: xchat completions {shell} > completions/{file}"
        );
    }
}

#[test]
fn the_repl_reads_lines_from_a_pipe() {
    let world = World::new();
    let outcome =
        run_piped(&mut world.command(""), "one\n/exti\n/tmp is full\nexit\nnever\n").exits(0);
    assert_eq!(outcome.says("Did you mean /exit?").stdout, "re: one\nre: /tmp is full\n");
    assert_eq!(texts(&world.only_session(), "user"), ["one", "/tmp is full"]);
}

#[test]
fn the_repl_survives_ctrl_c_and_an_edit_by_hand() {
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
