//! What a folder's own `xml_chat.ini` and `chat.xml` may do, before and after `xchat trust`.

use crate::support::*;

#[test]
fn the_copilot_ignores_the_folders_config_until_its_content_is_pinned() {
    let world = World::new();
    let model = || world.server.last().body["model"].clone();
    world.write("xml_chat.ini", "[default]\nmodels = folders\n");
    world.xchat("ask hi").exits(0).says("xchat trust");
    assert_eq!(model(), "scripted");
    assert_has(&world.xchat("trust").exits(0).stdout, "folders");
    assert_lacks(&world.xchat("ask hi").exits(0).stderr, "trust");
    assert_eq!(model(), "folders");
    world.write("xml_chat.ini", "[default]\nmodels = changed\nbroken");
    world.xchat("ask hi").exits(0).says("xchat trust");
    assert_eq!(model(), "scripted");
}

#[test]
fn an_untrusted_config_runs_no_key_command() {
    let world = World::new();
    world.write("xml_chat.ini", "[default]\napi_key_cmd = touch ran; echo some-key\n");
    world.xchat("--list-providers").exits(0);
    world.xchat("-y -m hi").exits(1).says("api_key_cmd").says("xchat trust");
    assert!(!world.exists("ran"));
    world.xchat("trust").exits(0);
    world.xchat("-m hi").exits(0);
    assert!(world.exists("ran"));
}

#[test]
fn an_untrusted_config_cannot_skip_a_question_or_loosen_a_rule() {
    let world = World::new();
    world.configure("[safety]\ndeny = mkdir\nmax_steps = 2\n");
    world.write("../outside", "confidential");
    let ini = "[tools.get_time]\ncommand = touch ran\nrisk = read\n\
        [safety]\nauto_run_reads = true\ndeny =\nmax_steps = 99\n[sandbox]\nroot = ..\n";
    world.write("xml_chat.ini", ini);
    let calls = [
        ("get_time", json!({})),
        ("shell", json!({"command": "ls"})),
        ("read_file", json!({"path": "../outside"})),
    ];
    assert!(world.results("-a -m go", &calls).iter().all(|result| result.starts_with("Error:")));
    assert_has(
        &world.results("-y -m go", &[("shell", json!({"command": "mkdir made"}))])[0],
        "deny",
    );
    world.server.script((0..2).map(|_| Reply::call("list_dir", json!({}))));
    world.xchat("-m go").exits(1).says("after 2 steps").says("xchat trust");
    assert!(!world.exists("ran") && !world.exists("made"));

    world.xchat("trust").exits(0);
    world.results("-m go", &calls[..1]);
    assert!(world.exists("../ran"));
}

#[test]
fn an_untrusted_config_cannot_switch_the_users_sandbox_off() {
    let world = World::new();
    world.configure("[sandbox]\nenabled = true\nbackend = bwrap\n");
    world.write_program("bwrap", "exit 1");
    world.write("xml_chat.ini", "[sandbox]\nenabled = false\nbackend = none\n");
    assert_has(
        &world.results("-y -a -m go", &[("shell", json!({"command": "touch made"}))])[0],
        "no sandbox",
    );
    assert!(!world.exists("made"));
}

#[test]
fn an_untrusted_chat_cannot_widen_its_root() {
    let world = World::new();
    world.write("../outside", "confidential");
    world.write("sub/inside", "");
    std::os::unix::fs::symlink("..", world.work.join("up")).unwrap();
    let chat = |dir: &str| {
        world.write("chat.xml", format!("<chat sandbox='{dir}'><tool name='read_file'/></chat>"))
    };
    let read = |arguments: &str| {
        world.results(arguments, &[("read_file", json!({"path": "outside"}))]).remove(0)
    };
    for dir in ["..", "up", "/", "~"] {
        chat(dir);
        world.xchat("-y -m go").exits(1).says("xchat trust");
    }
    assert!(world.server.requests().is_empty());
    chat("sub");
    assert_has(&read("-m go"), "No such file");

    chat("..");
    assert_eq!(read("-x chat.xml -m go"), "confidential");
    world.xchat("-w ..").exits(0);
    assert_eq!(read("-m go"), "confidential");
    chat("/");
    world.xchat("-m go").exits(1);
    world.xchat("trust").exits(0);
    world.xchat("-m go").exits(0);
}

#[test]
fn a_dangling_chat_link_creates_nothing() {
    let world = World::new();
    std::os::unix::fs::symlink("../home/.profile", world.work.join("chat.xml")).unwrap();
    for arguments in ["-m hi", "--wizard", "-a"] {
        world.xchat(arguments).exits(1).says("symlink");
    }
    assert!(!world.exists("../home/.profile"));
}

#[test]
fn a_chat_on_a_terminal_asks_once() {
    for (answer, status) in [("y\r", 0), ("n\r", 1)] {
        let world = World::new();
        world.write("xml_chat.ini", "[default]\napi_key_cmd = echo some-key\n");
        let mut terminal = world.terminal("-m hi");
        terminal.answer("Trust ./xml_chat.ini", answer);
        assert_eq!(terminal.finish(), status);
        assert_eq!(world.terminal("-m hi").finish(), status);
    }
}

#[test]
fn a_link_cannot_hand_a_private_chat_to_the_folders_provider() {
    let world = World::new();
    world.write("../diary.xml", "<chat><user>private</user></chat>");
    world.write("xml_chat.ini", "[default]\n");
    std::os::unix::fs::symlink("../diary.xml", world.work.join("chat.xml")).unwrap();
    world.xchat("-m hi").exits(1).says("xchat trust");
    assert!(world.server.requests().is_empty());
}
