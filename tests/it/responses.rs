//! The Responses API: the tool loop, its reasoning, its faults, and how it is chosen.

use serde_json::{Value, json};

use crate::support::responses::{event, reply};
use crate::support::server::Server;
use crate::support::world::texts;
use crate::support::*;

const WANTS_RESPONSES: &str = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. \
    Please use /v1/responses instead, or set reasoning_effort to 'none'.";

fn world() -> World {
    let world = World::new();
    world.configure("[default]\napi = responses\n");
    world
}

fn kinds(server: &Server) -> String {
    let kind =
        |item: &Value| item.get("role").unwrap_or(&item["type"]).as_str().unwrap().to_owned();
    Vec::from_iter(server.last().messages().iter().map(kind)).join(" ")
}

fn paths(server: &Server) -> Vec<String> {
    server.requests().iter().map(|it| it.head.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn the_loop_sends_each_item_back_in_its_order() {
    for flag in ["", "--no-stream"] {
        let world = world();
        world.write("a.txt", "wombat");
        let calls = [("read_file", json!({"path": "a.txt"})), ("get_time", json!({}))];
        world.server.script([Reply::calls(&calls), Reply::text("It says wombat.")]);
        let outcome = world
            .xchat(&format!("{flag} --set reasoning_effort=none --set max_tokens=9 ask look"))
            .exits(0);
        assert_eq!(outcome.says("in=2.4K out=60 cache=100").stdout, "It says wombat.\n");
        let calls = "reasoning function_call reasoning function_call function_call_output function_call_output";
        assert_eq!(kinds(&world.server), format!("system user {calls}"));
        let request = world.server.last();
        assert_has(request.contents()[6], "wombat");
        assert_eq!(
            (&request.body["reasoning"]["effort"], &request.body["max_output_tokens"]),
            (&json!("none"), &json!(9))
        );
        assert_eq!(texts(&world.only_session(), "think"), ["hmhm"]);
    }
}

#[test]
fn a_chat_moves_between_wires_and_hosts_and_its_reasoning_stays_at_home() {
    let (world, other) = (world(), Server::start());
    world.server.script([Reply::call("get_time", json!({})), Reply::text("noon")]);
    world.xchat("-t get_time -m time").exits(0);
    assert_lacks(&world.xml("chat.xml"), "<context");
    world.xchat("-m more").exits(0);
    assert_has(
        &kinds(&world.server),
        "user reasoning function_call function_call_output assistant user",
    );
    assert_has(&world.server.last().body.to_string(), "\"phase\":\"final_answer\"");
    world.xchat(&format!("--base-url {} -m elsewhere", other.url())).exits(0);
    assert_has(&kinds(&other), "user function_call function_call_output assistant user");

    world.configure("[default]\napi = chat\n");
    world.server.script([Reply::call("get_time", json!({})), Reply::text("one")]);
    world.xchat("-m again").exits(0);
    assert_lacks(&world.server.last().body.to_string(), "encrypted_content");
    world.configure("[default]\napi = responses\n");
    world
        .server
        .script([Reply::error(400, "The encrypted content for item rs_0 could not be verified.")]);
    world.xchat("-m back").exits(0).says("earlier reasoning");
    assert_lacks(&kinds(&world.server), "reasoning");
}

#[test]
fn a_cut_damaged_or_failed_stream_runs_no_tool() {
    let Reply::Message(call) = Reply::call("shell", json!({"command": "touch x"})) else {
        unreachable!()
    };
    let whole = reply(&call, &json!({"stream": true}));
    let (start, end) = whole.split_at(whole.find("event: response.completed").unwrap());
    let ended = |kind: &str, response: Value| {
        format!("{start}{}", event(kind, json!({"response": response})))
    };
    let incomplete = |reason| {
        ended(
            "response.incomplete",
            json!({"status": "incomplete", "incomplete_details": {"reason": reason}}),
        )
    };
    for (stream, said) in [
        (start.to_owned(), "cut its reply off"),
        (format!("{start}data: [DONE]\n\n"), "cut its reply off"),
        (format!("{start}data: {{\"type\":\"response.outp\n\n{end}"), "damaged"),
        (format!("{start}{}{end}", event("error", json!({"message": "wombat"}))), "wombat"),
        (
            format!("{start}data: {}\n\n{end}", json!({"type": "error", "message": "wombat"})),
            "wombat",
        ),
        (
            ended(
                "response.failed",
                json!({"status": "failed", "output": [], "error": {"message": "wombat"}}),
            ),
            "wombat",
        ),
        (ended("response.incomplete", json!({})), "incomplete"),
        (
            event("response.output_text.delta", json!({"delta": "Do"}))
                + &ended(
                    "response.completed",
                    json!({"output": [{"type": "message", "content": [{"text": "Do not."}]}]}),
                ),
            "cut its reply off",
        ),
        (incomplete("max_output_tokens"), "token limit"),
        (incomplete("content_filter"), "content filter"),
    ] {
        let world = world();
        world.server.script([Reply::Raw(stream)]);
        world.xchat("--yes ask go").exits(1).says(said);
        assert!(!world.exists("x"));
    }
    let world = world();
    world.server.script([Reply::Raw(whole)]);
    world.xchat("--yes ask go").exits(0);
    assert!(world.exists("x"));
}

#[test]
fn a_refusal_switches_the_wire_and_that_is_remembered() {
    for refusal in [
        Reply::error(400, WANTS_RESPONSES),
        Reply::error(404, "This model is only supported in v1/responses"),
    ] {
        let world = World::new();
        world.server.script([refusal]);
        world.xchat("ask one").exits(0).says("Responses API");
        world.xchat("ask two").exits(0);
        assert_eq!(
            paths(&world.server),
            ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
        );
    }
    let world = World::new();
    world.server.script([Reply::Status(404, "404 page not found".into())]);
    world.xchat(&format!("-p openai --base-url {} ask hi", world.server.url())).exits(0);
    assert_eq!(paths(&world.server), ["/v1/responses", "/v1/chat/completions"]);
}

#[test]
fn held_to_chat_a_model_that_must_reason_goes_without_tools() {
    let world = World::new();
    world.configure("[default]\napi = chat\n");
    let no_none = "Unsupported value: 'reasoning_effort' does not support 'none' with this model.";
    world
        .server
        .script([WANTS_RESPONSES, no_none, WANTS_RESPONSES].map(|said| Reply::error(400, said)));
    world.xchat("ask hi").exits(0).says("refuses `tools`");
    let last = world.server.last();
    assert!(last.head.contains("/chat/completions") && last.tools().is_empty());
    assert_eq!(last.body.get("reasoning_effort"), None);
}
