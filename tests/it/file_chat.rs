//! A chat in a file: pyxchat's flags, and its files.

use std::process::Stdio;

use crate::support::world::{Outcome, run, run_piped, spawn, texts};
use crate::support::*;

const SAVED: &str = include_str!("../fixtures/saved.xml");
const BY_HAND: &str = include_str!("../fixtures/by-hand.xml");

fn with_chat(xml: &str) -> World {
    let world = World::new();
    world.write("chat.xml", xml);
    world
}

#[test]
fn a_saved_chat_sends_exactly_its_own_content_and_only_grows() {
    let world = with_chat(SAVED);
    assert_eq!(world.xchat("-m again").exits(0).stdout, "re: again\n");
    let call = json!({"id": "c9", "type": "function", "function": {"name": "list_dir", "arguments": "{}"}, "signature": "s1"});
    let request = world.server.last();
    let messages = json!([
        {"role": "system", "content": "用中文回答。"},
        {"role": "user", "content": "这里有什么? Mind 1 < 2 && \"quotes\".\n  An indented line."},
        {"role": "assistant", "content": null, "tool_calls": [call]},
        {"role": "tool", "content": "notes.txt", "tool_call_id": "c9"},
        {"role": "assistant", "content": "只有一个文件 ]]> notes.txt。"},
        {"role": "user", "content": "again"},
    ]);
    assert_eq!((&request.body["messages"], request.tools()), (&messages, vec!["list_dir"]));
    let parameters =
        ["thinking", "reasoning_effort", "temperature"].map(|key| request.body[key].clone());
    assert_eq!(parameters, [json!({"type": "enabled"}), json!("low"), json!(0.2)]);
    let added = "  <user><![CDATA[\nagain\n]]></user>\n  <assistant><![CDATA[\nre: again\n]]></assistant>\n</chat>";
    assert_eq!(world.xml("chat.xml"), SAVED.replace("</chat>", added));
    assert!(world.sessions().is_empty());
}

#[test]
fn a_trailing_question_is_answered_however_the_file_was_saved() {
    let utf16 = format!("\u{feff}{}", BY_HAND.replace("UTF-8", "UTF-16"));
    let variants = [
        BY_HAND.into(),
        format!("\u{feff}\r\n{}", BY_HAND.trim_end().replace('\n', "\r\n").replace("  <", "\t<"))
            .into(),
        BY_HAND.replace("user>", "USER>").replace("<tool name", "<Tool NAME").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::GBK.encode(&BY_HAND.replace("UTF-8", "gbk")).0.into_owned(),
    ];
    let saved = variants.map(|bytes: Vec<u8>| {
        let world = World::new();
        world.write("chat.xml", bytes);
        assert_eq!(world.xchat("").exits(0).stdout, "re: Is R&D 比 Q&A longer?\n");
        world.xchat("").exits(0).says("nothing to answer");
        assert_eq!(world.server.last().tools(), ["glob"]);
        world.xml("chat.xml")
    });
    assert!(saved.iter().all(|xml| *xml == saved[0]));
    assert_has(&saved[0], "<chat owner=\"me\">\n  <!-- still to be answered -->");
    assert_has(&saved[0], "<tool name=\"glob\"/>   <!-- may be handy -->");
}

#[test]
fn auto_reply_comes_before_the_message_unless_it_is_switched_off() {
    let world = with_chat(BY_HAND);
    world.xchat("--no-auto-reply").exits(0);
    assert_eq!(world.read("chat.xml"), BY_HAND);
    assert_eq!(
        world.xchat("--continue-content next").exits(0).stdout,
        "re: Is R&D 比 Q&A longer?\nre: next\n"
    );
    world.write("chat.xml", BY_HAND);
    assert_eq!(world.xchat("--no-auto-reply -m next").exits(0).stdout, "re: next\n");
}

#[test]
fn a_message_creates_only_the_folders_own_file_and_reads_stdin_only_if_told() {
    let world = World::new();
    world.xchat("-x typo.xml -m hi").exits(1).says("typo.xml");
    assert!(!world.exists("typo.xml"));
    assert_lacks(&world.xchat("-x none/new.xml").exits(1).says("cannot save").stderr, "created");
    let mut child =
        spawn(world.command("--wizard -m hi --system 'Be kind.'").stdin(Stdio::piped()));
    let _never_closed = child.stdin.take();
    Outcome::of(child).exits(0).says("created chat.xml");
    assert_eq!(world.server.last().body["thinking"], json!({"type": "disabled"}));
    run_piped(&mut world.command("-m - --system Other"), "from\nstdin\n").exits(0);
    assert_eq!(world.server.last().contents(), ["Be kind.", "hi", "re: hi", "from\nstdin"]);
}

#[test]
fn a_failure_takes_back_only_what_was_just_typed() {
    let world = with_chat(BY_HAND);
    world.server.script([Reply::error(401, "no"), Reply::error(401, "no")]);
    world.xchat("-m typed").exits(1);
    world.xchat("--no-auto-reply -m typed").exits(1);
    // Only a request that is slow to fail has saved, which mends the bare `&`.
    let left = world.read("chat.xml");
    assert!(left.contains("Is R&D 比 Q&") && !left.contains("typed"), "{left}");

    world.server.script([Reply::call("glob", json!({"pattern": "*"})), Reply::error(401, "no")]);
    world.xchat("--no-auto-reply -m typed").exits(1);
    assert_has(&world.xml("chat.xml"), "chat.xml\n]]></tool>");
    world.xchat("-m more").exits(0);
}

#[test]
fn tools_and_the_workdir_are_declared_once() {
    let world = World::new();
    world.write("sub/inside", "");
    world.xchat("-x new.xml -t grep,glob -t 'grep list_dir' -t get_time glob -w sub").exits(0);
    let declared =
        ["grep", "glob", "list_dir", "get_time"].map(|name| format!("  <tool name=\"{name}\"/>\n"));
    let start = "<chat sandbox=\"sub\">\n  <meta>\n    <thinking type=\"disabled\"/>\n  </meta>\n";
    assert_has(&world.xml("new.xml"), &format!("{start}{}</chat>", declared.concat()));
    world.configure("[sandbox]\nroot = /\n");
    assert_eq!(world.results("-x new.xml -m look", &[("list_dir", json!({}))]), ["inside"]);
    world.xchat("-x new.xml -w nowhere").exits(1).says("nowhere");

    world.write("chat.xml", BY_HAND);
    let requests = world.server.requests().len();
    world.xchat("-a").exits(0);
    assert_eq!(world.xml("chat.xml").matches("<tool name=").count(), 8);
    assert_eq!(world.server.requests().len(), requests);
}

#[test]
fn a_clone_has_the_settings_and_never_overwrites() {
    let world = with_chat(SAVED);
    world.xchat("--from-xml chat.xml -x new.xml").exits(0);
    assert_eq!(
        world.xml("new.xml"),
        format!("{}</chat>\n", SAVED.split("  <user>").next().unwrap())
    );
    world.xchat("-c new.xml").exits(1).says("never overwrites");
    world.xchat("-x other.xml -c 'go on'").exits(1).says("use -m");
    assert_eq!(world.read("chat.xml"), SAVED);
}

#[test]
fn the_wizard_starts_by_itself_and_keeps_backups() {
    let world = World::new();
    world.configure("[tools.greet]\ncommand = echo hi\n");
    let mut terminal = world.terminal("-x new.xml");
    terminal.answer("System prompt:", "Be brief.\r");
    terminal.answer("Tools", "gret\r");
    terminal.wait_for("Did you mean `greet`?");
    terminal.answer("Tools", "greet, grep\r");
    terminal.answer("First message:", "hello\r");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(
        (world.server.last().contents(), world.server.last().tools()),
        (vec!["Be brief.", "hello"], vec!["greet", "grep"])
    );

    let first = world.xml("new.xml");
    run_piped(&mut world.command("-x new.xml --wizard"), "Second.\n").exits(0).says("new.xml.bak");
    world.xchat("-x new.xml --wizard").exits(0);
    assert_eq!(world.read("new.xml.bak"), first);
    assert_eq!(texts(&world.read("new.xml.bak.2"), "system"), ["Second."]);

    let terminal = world.terminal("--no-wizard");
    terminal.wait_for(">>>");
    assert_lacks(&(terminal.text() + &world.xml("chat.xml")), "ystem");
}

#[test]
fn streaming_and_the_token_line_can_be_switched_off() {
    let world = World::new();
    for (arguments, variable) in [("-m hi --no-stream --no-tokens", ""), ("-m hi --no-tokens", "1")]
    {
        let outcome = run(world.command(arguments).env("NO_STREAM", variable)).exits(0);
        assert_eq!(
            (outcome.stdout.as_str(), outcome.stderr.contains("[tokens]")),
            ("re: hi\n", false)
        );
        let body = world.server.last().body;
        assert_eq!((&body["stream"], body.get("stream_options")), (&json!(false), None));
    }
}

#[test]
fn a_bad_parameter_warns_and_a_refused_one_is_dropped() {
    let world = with_chat(&SAVED.replace("0.2", "warm"));
    world.server.script([Reply::error(400, "Unrecognized request argument supplied: thinking")]);
    world
        .xchat("-m hi")
        .exits(0)
        .says("line 6: <temperature value=\"warm\"> is ignored")
        .says("refuses `thinking`");
    let body = world.server.last().body;
    assert_eq!(
        (body.get("thinking"), body.get("temperature"), &body["reasoning_effort"]),
        (None, None, &json!("low"))
    );
    assert_has(&world.xml("chat.xml"), "<thinking type=\"enabled\"/>");
}

#[test]
fn reasoning_is_saved_and_goes_back_only_as_configured() {
    let world = with_chat("<chat><tool name='glob'/></chat>");
    world.server.script([Reply::Message(json!({"reasoning_content": "because", "content": "so"}))]);
    assert_eq!(world.xchat("-m why").exits(0).says("because").stdout, "so\n");
    assert_eq!(texts(&world.xml("chat.xml"), "think"), ["because"]);
    let replayed = |setting: &str| {
        world.configure(&format!("[default]\ninclude_think = {setting}\n"));
        world.xchat("-m more").exits(0);
        world.server.last().messages()[1].clone()
    };
    let as_field = json!({"role": "assistant", "content": "so", "reasoning_content": "because"});
    assert_eq!(replayed("false"), json!({"role": "assistant", "content": "so"}));
    assert_eq!(
        replayed("true"),
        json!({"role": "assistant", "content": "<think>\nbecause\n</think>\n\nso"})
    );
    assert_eq!(replayed("reasoning"), as_field);
    world.server.script([Reply::error(400, "The reasoning_content must be passed back")]);
    assert_eq!(replayed("false"), as_field);
}

#[test]
fn a_broken_history_is_repaired_in_the_request_only() {
    let orphaned = SAVED.replace("tool_call_id=\"c9\"", "tool_call_id=\"other\"");
    let world = with_chat(&orphaned);
    world.xchat("-m hi").exits(0);
    assert!(world.xml("chat.xml").starts_with(orphaned.trim_end().trim_end_matches("</chat>")));
}

#[test]
fn a_file_that_cannot_be_read_stays_untouched() {
    let bomb =
        "<!DOCTYPE chat [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;'>]><chat><user>&b;</user></chat>";
    for (xml, said) in [
        (&SAVED[..SAVED.len() - 9], "line 25"),
        (&SAVED.replace("think>", "idea>"), "line 16"),
        (bomb, "line 1"),
    ] {
        let world = with_chat(xml);
        world.xchat("-m hi").exits(1).says(&format!("chat.xml, {said}:"));
        assert!(world.read("chat.xml") == xml && world.server.requests().is_empty());
    }
    let world = World::new();
    std::fs::File::create(world.work.join("chat.xml")).unwrap().set_len(257 << 20).unwrap();
    world.xchat("-m hi").exits(1).says("limit of 256 MB");
}

#[test]
fn the_yes_variable_counts_only_in_a_files_chat() {
    let world = with_chat("<chat><tool name='shell'/></chat>");
    for (arguments, runs) in [("ask go", false), ("-x chat.xml ask go", false), ("-m go", true)] {
        world.server.script([Reply::call("shell", json!({"command": "touch made"}))]);
        run(world.command(arguments).env("XML_CHAT_YES", "1")).exits(0);
        assert_eq!(world.exists("made"), runs);
    }
}
