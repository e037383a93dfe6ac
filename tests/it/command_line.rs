//! The command line itself, and the completions.

use crate::support::world::run;
use crate::support::*;

#[test]
fn usage_errors_exit_2_and_send_nothing() {
    let world = World::new();
    world.xchat("contxt").exits(2).says("did you mean `xchat context`");
    world.xchat("-m two words").exits(2).says("`words` is left over");
    world.xchat("doctor now").exits(2).says("this version has no `xchat doctor`");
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
