//! A long request goes through Ollama's own API. `real_model.rs` has the same against Ollama itself.

use serde_json::{Value, json};

use crate::support::server::event;
use crate::support::*;

fn lines(chunks: &[String]) -> Reply {
    let head = "HTTP/1.1 200 OK\r\nContent-Type: application/x-ndjson\r\nConnection: close\r\n\r\n";
    Reply::Http(format!("{head}{}\n", chunks.join("\n")))
}

fn said(message: Value) -> [String; 2] {
    let end =
        json!({"done": true, "done_reason": "stop", "prompt_eval_count": 9000, "eval_count": 2});
    [json!({"message": message, "done": false}), end].map(|it| it.to_string())
}

fn with_two_reads() -> World {
    let world = World::new();
    world.write("a.log", "12:00:01 served request 4711\n".repeat(240));
    let read = ("read_file", json!({"path": "a.log"}));
    world.server.script([Reply::calls(&[read.clone(), read])]);
    world
}

#[test]
fn the_question_survives_two_long_reads() {
    let world = with_two_reads();
    let call = json!({"tool_calls": [{"id": "c", "function": {"name": "list_dir", "arguments": {"path": "."}}}]});
    world.server.script([lines(&said(call)), lines(&said(json!({"content": "Fine."})))]);
    let ask = format!("-p ollama --model m --base-url {} --set seed=1 ask why", world.server.url());
    assert_eq!(world.xchat(&ask).exits(0).stdout, "Fine.\n");
    let last = world.server.last();
    assert!(last.head.starts_with("post /api/chat ") && last.body["truncate"] == false);
    assert_eq!(last.body["options"], json!({"num_ctx": 16384, "seed": 1}));
    assert_eq!(
        last.messages()[2]["tool_calls"][0]["function"]["arguments"],
        json!({"path": "a.log"})
    );
    assert_eq!(last.messages().last().unwrap()["tool_name"], "list_dir");
    assert_has(last.last(), "a.log");
}

#[test]
fn a_size_that_the_user_names_holds_for_a_short_request_too() {
    let world = World::new();
    world.server.script([lines(&said(json!({"content": "Fine."})))]);
    let url = world.server.url();
    world.xchat(&format!("-p ollama --model m --base-url {url} --set num_ctx=2000 -m hi")).exits(0);
    assert_eq!(world.server.last().body["options"], json!({"num_ctx": 2000}));
}

#[test]
fn an_answer_to_a_request_that_may_be_cut_is_never_shown() {
    let world = with_two_reads();
    let blind = event(
        json!({"system_fingerprint": "fp_ollama", "choices": [{"delta": {"content": "Blind"}}]}),
    );
    world.server.script([Reply::Raw(blind), lines(&said(json!({"content": "Fine."})))]);
    assert_eq!(world.xchat("ask why").exits(0).stdout, "Fine.\n");
}

#[test]
fn what_cannot_fit_or_comes_damaged_is_a_failure() {
    let [call, end] = said(
        json!({"tool_calls": [{"function": {"name": "shell", "arguments": {"command": "touch x"}}}]}),
    );
    for (reply, cause) in [
        (Reply::error(400, "the input length exceeds the context length"), "Send less"),
        (lines(std::slice::from_ref(&call)), "cut its reply off"),
        (lines(&[call, "{\"message\":{\"con".into(), end]), "damaged"),
    ] {
        let world = with_two_reads();
        world.server.script([reply]);
        world
            .xchat(&format!("-y -p ollama --model m --base-url {} ask why", world.server.url()))
            .exits(1)
            .says(cause);
        assert!(!world.exists("x"));
    }
}
