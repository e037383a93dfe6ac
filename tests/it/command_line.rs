//! The command line itself, and the completions.

use crate::support::world::run;
use crate::support::*;

#[test]
fn usage_errors_exit_2_and_send_nothing() {
    let world = World::new();
    world.xchat("contxt").exits(2).says("did you mean `xchat context`");
    world.xchat("-m two words").exits(2).says("`words` is left over");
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
fn every_subcommand_and_the_users_own_names_are_completed() {
    let world = World::new();
    world.configure("[mine]\nmodels = tiny\n[tools.own]\ncommand = true\n");
    world.write("../home/.local/share/xchat/sessions/old.xml", "<chat/>");
    let choices = |words: &str| {
        let printed = world.xchat(&format!("hook complete -- {words}")).exits(0).stdout;
        printed.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for (words, expected) in [
        ("-p mi", "mine mistral"),
        ("ask --model ''", "tiny"),
        ("session show ''", "old"),
        ("--session o", "old"),
        ("-t ow", "own"),
        ("--capability kub", "kubectl"),
        ("notebook list dock", "docker"),
        ("init z", "zsh"),
        ("cmd --pri", "--print"),
        ("-x ''", ""),
    ] {
        assert_eq!(choices(words).join(" "), expected, "{words}");
    }
    let subcommands = choices("''");
    assert!(subcommands.len() > 15);
    let nested = ["session", "notebook"].map(|name| {
        choices(&format!("{name} ''")).into_iter().map(move |action| format!("{name} {action}"))
    });
    let names = subcommands.into_iter().chain(nested.into_iter().flatten());
    for name in names.filter(|name| !name.ends_with("help")) {
        assert_has(&world.xchat(&format!("{name} --help")).exits(0).stdout, "Example");
    }
}
