//! Which config, provider, model and key are used.

use crate::support::world::{KEY, run};
use crate::support::*;

const SAMPLE: &str = include_str!("../fixtures/config.ini");

#[test]
fn the_first_file_found_is_the_one() {
    let world = World::new();
    let files = ["../home/.config/xchat/config.ini", "../home/.xml_chat.ini", "xml_chat.ini"];
    for file in files {
        world.write(file, format!("[only]\nmodels = {file}\n"));
        world.xchat("-m hi").exits(0);
        assert_eq!(world.server.last().body["model"], file);
    }
    world.xchat(&format!("-m hi --config {}", files[0])).exits(0);
    assert_eq!(world.server.last().body["model"], files[0]);
    world.xchat("-m hi --config none.ini").exits(1).says("none.ini");
}

#[test]
fn each_field_comes_from_the_flag_then_the_provider_then_the_environment() {
    let world = World::new();
    world.configure(SAMPLE);
    let sent = |arguments: &str, provider: &str| {
        run(world
            .command(arguments)
            .env("TEAM_KEY", "team-key")
            .env("XML_CHAT_PROVIDER", provider))
        .exits(0);
        let request = world.server.last();
        let key = request.head.lines().find_map(|line| line.strip_prefix("authorization: bearer "));
        format!("{} {}", request.body["model"].as_str().unwrap(), key.unwrap())
    };
    assert_eq!(sent("ask hi", ""), "small team-key");
    assert_eq!(sent("ask --model m --api-key flag-key hi", ""), "m flag-key");
    assert_eq!(sent("ask -p default hi", "thinker"), "small team-key");
    assert_eq!(sent("ask hi", "thinker"), format!("deep {KEY}"));
    assert_eq!(world.server.last().body["temperature"], 1.5);
    assert_has(&world.server.last().head, "x-team: tools");
    world.xchat("ask hi").exits(1).says("${TEAM_KEY}, which is not set");
    run(world.command("ask hi").env("TEAM_KEY", "")).exits(1).says("${TEAM_KEY}");
    world.server.script([Reply::error(401, "bad key tiny")]);
    assert_lacks(&world.xchat("ask --api-key tiny hi").exits(1).stderr, "tiny");
    world.xchat("ask -p thinkr hi").exits(1).says("Did you mean `thinker`?");
    world.configure("[a]\n[b]\n");
    world.xchat("ask hi").exits(1).says("several providers: a, b");
}

#[test]
fn a_url_needs_no_key_and_keeps_its_query() {
    let world = World::new();
    let arguments = format!("ask --base-url {}/?v=2 hi", world.server.url());
    run(world
        .command(&arguments)
        .env_remove("OPENAI_API_KEY")
        .env("http_proxy", world.server.url()))
    .exits(0);
    assert!(world.server.last().head.starts_with("post /v1/chat/completions?v=2 "));
    assert_lacks(&world.server.last().head, "authorization");
}

#[test]
fn a_key_alone_means_openai() {
    let world = World::new();
    let outcome =
        run(world.command("context").env_remove("OPENAI_BASE_URL").env_remove("OPENAI_MODEL"));
    assert_has(&outcome.exits(0).says("api.openai.com").stdout, "model: \"gpt-6-luna\"");
}

#[test]
fn a_key_from_a_command_or_a_question_is_used_and_never_kept() {
    let world = World::new();
    world.configure("[default]\napi_key_cmd = printf 'fetched-%s\\nnotes' value\n");
    world.server.script([Reply::text("you sent fetched-value")]);
    world.xchat("ask hi").exits(0);
    assert_has(&world.server.last().head, "bearer fetched-value\r");
    world.configure("[default]\napi_key_cmd = exit 4\n");
    world.xchat("ask hi").exits(1).says("api_key_cmd failed with exit status 4");

    world.configure("[default]\napi_key = ${UNSET_KEY}\n");
    let mut terminal = world.terminal("ask hi");
    terminal.answer("API key for", "typed-value\r");
    assert_eq!(terminal.finish(), 0);
    assert_has(&world.server.last().head, "bearer typed-value\r");
    assert_lacks(&(terminal.text() + &world.everything_kept()), "-value");
}

#[test]
fn the_listing_is_the_same_however_the_file_was_saved() {
    let world = World::new();
    let listing = |bytes: Vec<u8>| {
        world.write("c.ini", bytes);
        let outcome =
            run(world.command("--config c.ini --list-providers").env("TEAM_KEY", "team-key"))
                .exits(0);
        outcome.stdout + &outcome.stderr
    };
    let clean = listing(SAMPLE.into());
    assert_has(&clean, "[default]  (in use)");
    assert_has(&clean, "| tr a-z A-Z; echo '{words}' | awk '{print NF}'\n");
    assert_lacks(&clean, "team-key");
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(listing(utf16), clean);
    for variant in [
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        format!("\n{}", SAMPLE.trim_end().replace(" = ", "\t=\t")),
        SAMPLE
            .replace("models", "Models")
            .replace("[tools.", "[TOOLS.")
            .replace("= read ", "= READ "),
        SAMPLE.replace("= deep", "= \"deep\"").replace("${TEAM_KEY}", "'${TEAM_KEY}'"),
        SAMPLE.replace('\n', "\n# note\n\t"),
    ] {
        assert_eq!(listing(variant.clone().into()), clean, "{variant}");
    }
    world.write("c.ini", encoding_rs::GBK.encode(SAMPLE).0);
    world
        .xchat("--config c.ini --list-providers")
        .exits(1)
        .says("c.ini, line 16: the text is not valid UTF-8");
    world.write("c.ini", "; filler\n".repeat(120_000));
    world.xchat("--config c.ini --list-providers").exits(1).says("limit of 1 MB");
}

#[test]
fn the_template_and_the_tool_names_print_and_create_nothing() {
    let world = World::new();
    world.write("c.ini", world.xchat("--init-config").exits(0).stdout);
    assert_eq!(world.xchat("--config c.ini --list-providers").exits(0).stderr, "");
    assert_eq!(
        world.xchat("--tools").stdout,
        "read_file,write_file,edit_file,list_dir,grep,glob,shell,get_time\n"
    );
    assert!(!world.exists("chat.xml"));
}

#[test]
fn a_broken_config_does_not_cost_the_hooks() {
    let world = World::new();
    world.configure("[shell]\nhistory = many\n");
    assert_has(&world.xchat("init zsh").exits(0).says("line 2").stdout, "__xchat_widget");
}
