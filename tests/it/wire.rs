//! The ways in which "OpenAI-compatible" services differ, each played by the scripted server.

use serde_json::Value;

use crate::support::server::{event, text_event};
use crate::support::world::{Outcome, texts};
use crate::support::*;

const DONE: &str = "data: [DONE]\n\n";

fn delta(delta: Value) -> String {
    event(json!({"choices": [{"index": 0, "delta": delta}]}))
}

fn finish(reason: &str) -> String {
    event(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}))
}

fn whole(deltas: &[Value]) -> Reply {
    Reply::Raw(deltas.iter().cloned().map(delta).collect::<String>() + &finish("stop") + DONE)
}

fn status(status: u16, body: Value) -> Reply {
    Reply::Status(status, body.to_string())
}

fn asked(arguments: &str, replies: impl IntoIterator<Item = Reply>) -> (World, Outcome) {
    let world = World::new();
    world.server.script(replies);
    let outcome = world.xchat(&format!("{arguments} ask hello"));
    (world, outcome)
}

#[test]
fn every_form_of_a_stream_gives_its_text() {
    let (hi, stop) = (text_event("你好"), finish("stop"));
    let completion =
        json!({"choices": [{"message": {"content": "你好"}, "finish_reason": "stop"}]});
    for body in [
        (hi.clone() + &stop + DONE).replace('\n', "\r\n").replace("data: ", "data:"),
        format!("\u{feff}: OPENROUTER PROCESSING\n\ndata:\n\n{hi}: keep-alive\n\n{DONE}"),
        hi.clone() + stop.trim_end(),
        event(json!({"id": "", "choices": [], "prompt_filter_results": []}))
            + &hi
            + &event(json!({"choices": [{"finish_reason": null, "content_filter_results": {}}]}))
            + &stop,
        event(json!({"service_tier": "on_demand"}))
            + &delta(json!({"role": "assistant", "content": null, "reasoning_content": ""}))
            + &hi
            + &stop,
        event(json!({"choices": [{"delta": {"content": "你"}, "finish_reason": ""}]}))
            + &text_event("好")
            + &finish("eos"),
        delta(json!({"content": [{"type": "text", "text": "你好"}]})) + &stop,
        format!("\n\n\n{completion:#}"),
        format!("data: ping\n\n{hi}event: ping\ndata: 2026-01-01 10:00\n\n{stop}{DONE}"),
        event(json!({"error": {"message": ""}, "choices": [{"delta": {"content": "你好"}}]}))
            + &event(json!({"error": ""}))
            + &stop,
        hi.clone() + &event(completion.clone()) + DONE,
    ] {
        assert_eq!(asked("", [Reply::Raw(body.clone())]).1.exits(0).stdout, "你好\n", "{body}");
    }
}

#[test]
fn a_reply_that_is_not_whole_is_a_failure_and_runs_no_tool() {
    let call = delta(
        json!({"tool_calls": [{"index": 0, "id": "a", "function": {"name": "shell", "arguments": r#"{"command":"touch ran"}"#}}]}),
    );
    let empty_reason = event(json!({"choices": [{"delta": {}, "finish_reason": ""}]}));
    for (after, said) in [
        (String::new(), "cut its reply off"),
        (empty_reason, "cut its reply off"),
        (finish("length") + DONE, "token limit"),
        (finish("error") + DONE, "stopped the reply"),
        (finish("abort") + DONE, "stopped the reply (abort)"),
        (finish("MAX_TOKENS") + DONE, "token limit"),
        (finish("model_context_window_exceeded") + DONE, "token limit"),
        (format!("data: {{\"choices\":[{{\n\n{}{DONE}", finish("stop")), "is damaged"),
        (format!("data: Internal Server Error\n\n{DONE}"), "Internal Server Error"),
        (format!("{}\n{DONE}", json!({"error": {"message": "six"}})), "six"),
        (format!("{:#}\n{DONE}", json!([{"error": {"message": "seven"}}])), "seven"),
        (event(json!({"code": 401, "msg": "eight", "success": false})) + DONE, "eight"),
        (finish("content_filter") + DONE, "content filter"),
        (event(json!({"error": {"message": "one"}, "message": "one"})) + DONE, "one"),
        (event(json!({"object": "error", "message": "two"})) + DONE, "two"),
        (format!("event: error\ndata: {{\"message\":\"three\"}}\n\n{DONE}"), "three"),
        (format!("error: {{\"code\":400,\"message\":\"four\"}}\n\n{DONE}"), "four"),
        (
            event(
                json!({"error": {"code": "x", "message": "five"}, "choices": [{"delta": {"content": ""}, "finish_reason": "error"}]}),
            ),
            "five",
        ),
    ] {
        let (world, outcome) = asked("--yes", [Reply::Raw(call.clone() + &after)]);
        outcome.exits(1).says(said);
        assert!(!world.exists("ran") && texts(&world.only_session(), "assistant").is_empty());
    }
    asked("", [Reply::Raw(finish("stop") + DONE)]).1.exits(1).says("an empty reply");
}

#[test]
fn calls_are_assembled_however_they_are_cut() {
    let piece = |index: Value, id: Value, name: Value, arguments: Value| json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]});
    let (none, zero, read) = (Value::Null, json!(0), json!("read_file"));
    let (a, b) = (json!(r#"{"path":"a"}"#), json!(r#"{"path":"b"}"#));
    let opening = |index: &Value, id: &str, arguments: &Value| {
        piece(index.clone(), json!(id), read.clone(), arguments.clone())
    };
    let more = |index: &Value, blank: &Value, arguments: &Value| {
        piece(index.clone(), blank.clone(), blank.clone(), arguments.clone())
    };
    for (deltas, results) in [
        (vec![opening(&zero, "x", &a), opening(&zero, "y", &b)], &["one", "two"][..]),
        (vec![opening(&none, "name:62", &a), opening(&none, "name:63", &b)], &["one", "two"]),
        (
            vec![
                opening(&zero, "x", &json!("")),
                opening(&json!(1), "y", &b),
                more(&zero, &none, &a),
            ],
            &["one", "two"],
        ),
        (
            vec![
                opening(&zero, "x", &json!("{\"path\"")),
                more(&zero, &json!(""), &json!(":\"a\"}")),
            ],
            &["one"],
        ),
        (
            vec![
                opening(&zero, "", &json!("")),
                piece(zero.clone(), json!("late"), none.clone(), a.clone()),
            ],
            &["one"],
        ),
        (vec![opening(&zero, "x", &json!({"path": "a"}))], &["one"]),
        (vec![opening(&zero, "x", &json!("{}")), more(&zero, &none, &a)], &["one"]),
        (vec![opening(&zero, "x", &a), more(&zero, &none, &b)], &["not a JSON object"]),
        (vec![opening(&zero, "", &a)], &["one"]),
        (vec![piece(zero.clone(), json!("x"), json!("get_time"), json!(""))], &["20"]),
    ] {
        let world = World::new();
        world.write("a", "one");
        world.write("b", "two");
        world.server.script([whole(&deltas)]);
        world.xchat("ask hello").exits(0);
        let request = world.server.last();
        let sent: Vec<_> =
            request.messages().iter().filter(|message| message["role"] == "tool").collect();
        assert_eq!(sent.len(), results.len(), "{deltas:?}");
        for (message, result) in sent.iter().zip(results) {
            assert_has(message["content"].as_str().unwrap(), result);
            assert_ne!(message["tool_call_id"], "");
        }
    }
}

#[test]
fn usage_is_read_once_from_wherever_it_stands() {
    let with = |cache: Value| {
        let mut usage = json!({"prompt_tokens": 90, "completion_tokens": 9});
        usage.as_object_mut().unwrap().extend(cache.as_object().unwrap().clone());
        usage
    };
    let usual = with(json!({"prompt_tokens_details": {"cached_tokens": 64}}));
    let (moonshot, early) =
        (with(json!({"cached_tokens": 64})), json!({"prompt_tokens": 90, "completion_tokens": 1}));
    for (chunks, counts) in [
        (
            vec![
                json!({"usage": early}),
                json!({"choices": [], "usage": usual}),
                json!({"usage": null}),
            ],
            "in=90 out=9 cache=64",
        ),
        (
            vec![json!({"usage": with(json!({"prompt_cache_hit_tokens": 64}))})],
            "in=90 out=9 cache=64",
        ),
        (vec![json!({"choices": [{"usage": moonshot}]})], "in=90 out=9 cache=64"),
        (vec![json!({"usage": moonshot, "choices": [{"usage": early}]})], "in=90 out=9 cache=64"),
        (vec![json!({"x_groq": {"usage": with(json!({}))}})], "in=90 out=9 cache=0"),
        (vec![], "in=? out=?"),
    ] {
        let body = text_event("a")
            + &finish("stop")
            + &chunks.into_iter().map(event).collect::<String>()
            + DONE;
        asked("", [Reply::Raw(body)]).1.exits(0).says(counts);
    }
}

#[test]
fn reasoning_in_any_form_is_saved_once_and_stays_off_stdout() {
    let details = json!([{"type": "reasoning.text", "text": "hmm", "index": 0}]);
    let answer = json!({"content": "yes"});
    for deltas in [
        vec![json!({"reasoning_content": "hmm"}), answer.clone()],
        vec![
            json!({"reasoning": "hmm", "reasoning_content": "hmm", "reasoning_details": details}),
            answer.clone(),
        ],
        vec![json!({"reasoning": "hmm"}), answer.clone()],
        vec![json!({"reasoning_details": details}), answer.clone()],
        vec![
            json!({"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "hmm"}]}, {"type": "text", "text": "yes"}]}),
        ],
        ["<thi", "nk>hm", "m</th", "ink>\n\nyes"].map(|text| json!({"content": text})).to_vec(),
        vec![json!({"content": "hmm\n</think>\n\nyes"})],
    ] {
        let (world, outcome) = asked("", [whole(&deltas)]);
        assert_eq!(outcome.exits(0).stdout, "yes\n", "{deltas:?}");
        assert_eq!(texts(&world.only_session(), "think"), ["hmm"]);
    }
}

#[test]
fn a_model_that_only_closes_its_reasoning_is_known_on_a_terminal_after_once() {
    let reply = || whole(&["hmm\n", "</think>", "\n\nyes"].map(|text| json!({"content": text})));
    let (world, _) = asked("", [reply(), reply(), whole(&[json!({"content": "plain"})])]);
    assert_eq!(texts(&world.only_session(), "assistant"), ["yes"]);
    let mut terminal = world.terminal("ask again");
    assert_eq!(terminal.finish(), 0);
    assert_lacks(&terminal.text(), "</think>");
    assert_eq!(world.xchat("ask again").exits(0).stdout, "plain\n");
}

#[test]
fn reasoning_and_signatures_survive_the_file_and_go_back_only_to_their_source() {
    let text = |fields: Value| json!({"reasoning": fields["text"], "reasoning_details": [fields]});
    let sealed = json!({"type": "reasoning.encrypted", "data": "<\"&]]>", "index": 0});
    let signed = json!({"google": {"thought_signature": "sig"}});
    let (world, _) = asked(
        "",
        [whole(&[
            text(json!({"type": "reasoning.text", "text": "H", "index": 0})),
            text(json!({"type": "reasoning.text", "text": "m", "index": 0})),
            json!({"reasoning_details": [{"type": "reasoning.text", "signature": "s", "index": 0}, sealed, sealed]}),
            json!({"tool_calls": [{"id": "fc-1", "function": {"name": "get_time", "arguments": "{}"}}]}),
            json!({"tool_calls": [{"extra_content": signed}]}),
        ])],
    );
    world.only_session();
    assert_eq!(world.server.last().messages()[2].get("reasoning"), None);
    world.configure("[default]\ninclude_think = auto\n");
    world.xchat("--continue ask more").exits(0);
    let sent = world.server.last().messages()[2].clone();
    let merged = json!({"type": "reasoning.text", "text": "Hm", "index": 0, "signature": "s"});
    assert_eq!(
        [&sent["reasoning"], &sent["reasoning_details"]],
        [&json!("Hm"), &json!([merged, sealed, sealed])]
    );
    assert_eq!(
        [&sent["tool_calls"][0]["extra_content"], &sent["reasoning_content"]],
        [&signed, &Value::Null]
    );

    let other = World::new();
    world.xchat(&format!("--continue --base-url {} ask more", other.server.url())).exits(0);
    let sent = other.server.last().messages()[2].to_string();
    assert!(!sent.contains("reasoning") && !sent.contains("extra_content"), "{sent}");
}

/// A history with reasoning, a call that another model made, and an answer with no reasoning.
const HISTORY: &str = r#"<chat><meta><thinking type="disabled"/></meta><tool name="get_time"/><user>one</user><think>hm</think>
    <assistant tool_calls='[{"id":"call_abc:1","function":{"name":"get_time","arguments":""}}]'/>
    <tool tool_call_id="call_abc:1">noon</tool><assistant>two</assistant></chat>"#;

#[test]
fn what_is_refused_is_mended_once_and_remembered() {
    let said = |message: &str| Reply::error(400, message);
    let gone = Value::Null;
    let forbidden = |field| {
        status(
            422,
            json!({"object": "error", "message": {"detail": [{"type": "extra_forbidden", "loc": ["body", field]}]}}),
        )
    };
    let (effort, replayed) = ("--set reasoning_effort=high", "/messages/1/reasoning_content");
    for (flags, refusal, place, expected) in [
        ("", said("Unrecognized request argument supplied: thinking"), "/thinking", gone.clone()),
        ("--set top_k=1", said("Unknown parameter: 'top_k'."), "/top_k", gone.clone()),
        (
            "--set seed=1",
            status(
                400,
                json!([{"error": {"code": 400, "message": "Invalid JSON payload. Unknown name \"seed\""}}]),
            ),
            "/seed",
            gone.clone(),
        ),
        ("", forbidden("stream_options"), "/stream_options", gone.clone()),
        (
            "--set max_completion_tokens=9",
            forbidden("max_completion_tokens"),
            "/max_completion_tokens",
            gone.clone(),
        ),
        (
            "--set temperature=0.2",
            said("'temperature' does not support 0.2. Only the default (1) value is supported."),
            "/temperature",
            gone.clone(),
        ),
        (
            "--set temperature=0.2",
            said("invalid temperature: only 1 is allowed for this model"),
            "/temperature",
            gone.clone(),
        ),
        (
            "--set max_tokens=9",
            said("'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
            "/max_completion_tokens",
            json!(9),
        ),
        (
            effort,
            status(
                400,
                json!({"error": {"message": "Supported values are: 'low'.", "param": "reasoning_effort"}}),
            ),
            "/reasoning_effort",
            gone.clone(),
        ),
        (
            effort,
            said("Function tools with reasoning_effort are not supported"),
            "/reasoning_effort",
            gone.clone(),
        ),
        (
            "",
            said("Function tools are not supported; set reasoning_effort to 'none'."),
            "/reasoning_effort",
            json!("none"),
        ),
        (effort, said("\"tiny\" does not support thinking"), "/reasoning_effort", gone.clone()),
        (
            "--no-stream",
            said("parameter.enable_thinking must be set to false for non-streaming calls"),
            "/enable_thinking",
            json!(false),
        ),
        (
            "",
            status(400, json!({"error": {"code": "1210", "message": "该模型不支持关闭思考"}})),
            "/thinking",
            gone.clone(),
        ),
        (
            "",
            status(
                400,
                json!({"error": {"code": "1210", "message": "This mode cannot be disabled"}}),
            ),
            "/thinking",
            gone.clone(),
        ),
        (
            "",
            said("The reasoning_content in the thinking mode must be passed back"),
            "/messages/3/reasoning_content",
            json!(" "),
        ),
        (
            "",
            said(
                "thinking is enabled but reasoning_content is missing in assistant tool call message",
            ),
            replayed,
            json!("hm"),
        ),
        ("", said("Missing `reasoning_content` field"), replayed, json!("hm")),
        ("-p sender", said("property 'reasoning_content' is unsupported"), replayed, gone.clone()),
        ("-p sender", forbidden("reasoning_content"), replayed, gone.clone()),
        (
            "",
            said("Function call is missing a thought_signature"),
            "/messages/1/tool_calls/0/extra_content/google/thought_signature",
            json!("skip_thought_signature_validator"),
        ),
        ("", Reply::error(400, "tiny:latest does not support tools"), "/tools", gone.clone()),
        (
            "",
            said("\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser"),
            "/tools",
            gone.clone(),
        ),
    ] {
        let world = World::new();
        world.configure("[default]\n[sender]\ninclude_think = reasoning\n");
        world.write("chat.xml", HISTORY);
        world.server.script([refusal]);
        world.xchat(&format!("{flags} -m three")).exits(0).says("warning: the service");
        assert_lacks(&world.xchat(&format!("{flags} -m four")).exits(0).stderr, "warning");
        let sent: Vec<_> = world
            .server
            .requests()
            .iter()
            .map(|request| request.body.pointer(place).cloned().unwrap_or_default())
            .collect();
        assert!(
            sent[0] != expected && sent[1..] == [expected.clone(), expected],
            "{place}: {sent:?}"
        );
    }
}

#[test]
fn a_repair_is_tried_once_and_kept_only_if_it_helps_and_for_its_value() {
    let refusal = || Reply::error(400, "temperature is out of range");
    let (world, outcome) = asked("--set temperature=9", [refusal(), refusal(), refusal()]);
    outcome.exits(1);
    assert_eq!(world.server.requests().len(), 2);
    world.xchat("--set temperature=9 ask hello").exits(0).says("refuses `temperature`");
    world.xchat("--set temperature=1 ask hello").exits(0);
    assert_eq!(world.server.last().body["temperature"], 1);
}

#[test]
fn each_preset_speaks_its_services_own_way() {
    let (gone, off) = (Value::Null, json!({"type": "disabled"}));
    for (preset, place, expected) in [
        ("openai", "/reasoning/effort", json!("none")),
        ("groq --set reasoning_effort=none", "/reasoning_effort", json!("none")),
        ("anthropic", "/thinking", gone.clone()),
        ("groq", "/messages/1/reasoning_content", gone.clone()),
        ("deepseek", "/thinking", off.clone()),
        ("deepseek", "/messages/3/reasoning_content", json!(" ")),
        ("moonshot", "/messages/1/reasoning_content", json!("hm")),
        ("glm", "/messages/1/reasoning_content", json!("hm")),
        ("dashscope", "/enable_thinking", json!(false)),
        ("ollama", "/reasoning_effort", json!("none")),
        ("vllm", "/chat_template_kwargs/enable_thinking", json!(false)),
        ("llama.cpp", "/chat_template_kwargs/enable_thinking", json!(false)),
        ("lmstudio", "/thinking", gone.clone()),
        ("openrouter --set reasoning_effort=high", "/reasoning/effort", json!("high")),
        (
            "gemini",
            "/messages/1/tool_calls/0/extra_content/google/thought_signature",
            json!("skip_thought_signature_validator"),
        ),
        ("mistral", "/messages/1/tool_calls/0/function/arguments", json!("{}")),
    ] {
        let world = World::new();
        world.write("chat.xml", HISTORY);
        world
            .xchat(&format!(
                "-p {preset} --base-url {} --api-key k --model m -m three",
                world.server.url()
            ))
            .exits(0);
        let body = world.server.last().body;
        assert_eq!(body.pointer(place).unwrap_or(&gone), &expected, "{preset}");
        let id = body["messages"][2]["tool_call_id"].as_str().unwrap_or_default();
        assert_eq!(
            id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()),
            preset == "mistral"
        );
    }
}

#[test]
fn a_history_in_any_disorder_goes_out_in_order_and_stays_as_written() {
    let world = World::new();
    let xml = r#"<chat><system>first</system><tool tool_call_id="orphan">x</tool><user>a</user><user>b</user><assistant/><system>late</system>
        <assistant tool_calls='[{"id":"1","function":{"name":"f","arguments":"{cut"}},{"id":"2","function":{"name":"f","arguments":"{}"}}]'> </assistant>
        <tool tool_call_id="2">y</tool></chat>"#;
    world.write("chat.xml", xml);
    world.xchat("-m c").exits(0);
    let request = world.server.last();
    let roles: Vec<_> =
        request.messages().iter().map(|message| message["role"].as_str().unwrap()).collect();
    assert_eq!(roles.join(" "), "system user assistant tool tool assistant user");
    assert_eq!(request.contents()[..2], ["first\n\nlate", "a\n\nb"]);
    assert_eq!(request.messages()[2]["content"], Value::Null);
    assert_eq!(
        Vec::from_iter(request.body.as_object().unwrap().keys()),
        ["model", "messages", "stream", "stream_options"]
    );
    assert_has(&world.xml("chat.xml"), "orphan");
    world.xchat("--no-stream -m d").exits(0);
    assert_eq!(world.server.last().body.get("stream_options"), None);
}

#[test]
fn every_shape_of_error_gives_its_cause_and_a_next_step_in_two_lines() {
    let raw = json!({"error": {"message": "the real cause"}}).to_string();
    for (reply, cause, step) in [
        (
            status(
                400,
                json!({"error": {"code": 400, "message": "Provider error", "metadata": {"raw": raw}}}),
            ),
            "Provider error: the real cause",
            "Check the",
        ),
        (
            status(
                400,
                json!([{"error": {"code": 400, "message": "API key not valid.", "status": "INVALID_ARGUMENT"}}]),
            ),
            "400: API key not valid.",
            "came from $OPENAI_API_KEY",
        ),
        (
            status(400, json!({"object": "error", "message": "bad order", "code": "3230"})),
            "400: bad order",
            "Check the",
        ),
        (
            status(400, json!({"error": {"code": "1301", "message": "内容\u{1b}[2J不安全"}})),
            "内容不安全",
            "Check the",
        ),
        (
            Reply::Raw(json!({"error": "Unexpected endpoint or method."}).to_string()),
            "Unexpected endpoint",
            "Check the base URL",
        ),
        (
            Reply::Raw("<html>a login page</html>".into()),
            "not that of a chat service",
            "Check the base URL",
        ),
        (
            Reply::Status(403, "<html><h1>Not here</h1></html>".into()),
            "403: Not here",
            "allowed to use `scripted`",
        ),
        (Reply::Status(400, String::new()), "no reason given", "Check the"),
        (
            Reply::error(404, "model \"scripted\" not found, try pulling it first"),
            "not found",
            "one of: script-2, small",
        ),
        (Reply::error(400, "Model Not Exist"), "Not Exist", "one of: script-2, small"),
    ] {
        let world = World::new();
        world.server.offer_models(&["small", "text-embedding-3", "script-2"]);
        world.server.script([reply]);
        let said = world.xchat("ask hello").exits(1).says(cause).says(step).stderr;
        assert!(said.lines().count() == 2 && !said.contains('\x1b'), "{said}");
    }
    let world = World::new();
    world.server.script([Reply::Status(404, "404 page not found".into())]);
    world
        .xchat(&format!("--base-url {} ask hello", world.server.url().replace("/v1", "")))
        .exits(1)
        .says("lacks /v1");
}

#[test]
fn only_passing_trouble_is_retried() {
    let error = |code: u16, fields: Value| status(code, json!({"error": fields}));
    let waiting = |header: &str| {
        Reply::Http(format!("HTTP/1.1 429 X\r\n{header}\r\nConnection: close\r\n\r\n"))
    };
    let gemini = |delay: &str| {
        let body = json!([{"error": {"message": "You exceeded your current quota", "details": [{"retryDelay": delay}]}}]);
        Reply::Http(format!("HTTP/1.1 429 X\r\nConnection: close\r\n\r\n{body}"))
    };
    for reply in [
        Reply::error(408, "slow"),
        Reply::error(503, "no healthy server behind the load balancer"),
        Reply::Http(String::new()),
        waiting("X-None: 1"),
        waiting("Retry-After: Sun, 06 Nov 1994 08:49:37 GMT"),
        gemini("0s"),
        error(429, json!({"type": "insufficient_quota", "message": "see error-code#token-limit"})),
        error(429, json!({"code": "1302", "message": "并发过高"})),
        error(400, json!({"code": "tool_use_failed", "failed_generation": "touch ran"})),
        Reply::Raw(event(json!({"error": {"code": 502, "message": "upstream"}}))),
    ] {
        assert_eq!(asked("", [reply]).1.exits(0).says("trying again").stdout, "re: hello\n");
    }
    let mut lasting = vec![
        (
            error(429, json!({"type": "insufficient_quota", "code": "credit_balance_exhausted"})),
            "no credit",
        ),
        (error(429, json!({"type": "exceeded_current_quota_error"})), "no credit"),
        (Reply::error(402, "pay"), "no credit"),
        (Reply::error(400, "see error-code#overdue-payment"), "no credit"),
        (Reply::error(429, "Quota exceeded, limit: 0"), "no credit"),
        (
            error(429, json!({"code": "rate_limit_exceeded", "message": "Request too large"})),
            "Send less",
        ),
        (
            error(413, json!({"code": "rate_limit_exceeded", "message": "Request too large"})),
            "Send less",
        ),
        (Reply::error(500, "Jinja Exception: roles must alternate"), "Jinja"),
        (error(500, json!({"type": "exceed_context_size_error"})), "Send less"),
        (waiting("Retry-After: 86400"), "wait 24h"),
        (waiting("Retry-After: Fri, 01 Jan 2100 00:00:00 GMT"), "asks you to wait"),
        (gemini("90s"), "wait 1m 30s"),
        (
            Reply::Raw(
                text_event("shown")
                    + &event(json!({"error": {"code": 502, "message": "upstream"}})),
            ),
            "upstream",
        ),
    ];
    lasting.extend(
        ["1113", "1304", "1308", "1311"]
            .map(|code| (error(429, json!({"code": code, "message": "余额"})), "no credit")),
    );
    for (reply, said) in lasting {
        let (world, outcome) = asked("", [reply]);
        outcome.exits(1).says(said);
        assert_eq!(world.server.requests().len(), 1, "{said}");
    }
    let (world, outcome) = asked("", vec![Reply::error(500, "down"); 9]);
    assert_eq!((outcome.code, world.server.requests().len()), (1, 3));
}

#[test]
fn a_conversation_that_is_too_long_loses_older_turns_from_the_request() {
    let mut refusals = [
        "This model's maximum context length is 9",
        "context_length_exceeded",
        "Your input exceeds the context window",
        "prompt is too long",
        "The input token count (9) exceeds the maximum",
        "Please reduce the length of the messages",
        "Your request exceeded model token limit",
        "Range of input length should be [1, 9]",
        "tokens to keep is greater than the context length",
        "Context size has been exceeded",
    ]
    .map(|message| Reply::error(400, message))
    .to_vec();
    refusals.push(status(400, json!({"error": {"code": "1261", "message": "超长"}})));
    refusals.push(Reply::error(400, "request (9 tokens) exceeds the available context size"));
    refusals
        .push(Reply::error(400, "This model's maximum prompt length is 8 but the request has 9"));
    for refusal in refusals {
        let world = World::new();
        world.write(
            "chat.xml",
            format!("<chat><user>{}</user><assistant>ok</assistant></chat>", "old ".repeat(9000)),
        );
        world.server.script([refusal]);
        world.xchat("-m new").exits(0).says("older turns are left out");
        assert_eq!(world.server.last().contents(), ["new"]);
        assert_has(&world.xml("chat.xml"), "old old");
    }
}

#[test]
fn a_stream_that_makes_no_progress_is_given_up() {
    for reply in [Reply::Stall(""), Reply::Stall("begun"), Reply::Beat(String::new())] {
        let world = World::new();
        world.configure("[default]\ntimeout = 0.3\n");
        world.server.script([reply]);
        world.xchat("ask hello").exits(1).says("has said nothing for 300ms").says("raise timeout");
    }
}

#[test]
fn a_whole_reply_does_not_wait_for_a_connection_that_stays_open() {
    assert_eq!(
        asked("", [Reply::Beat(text_event("all") + &finish("stop"))]).1.exits(0).stdout,
        "all\n"
    );
}

#[test]
fn a_model_without_tools_still_gives_commands() {
    let world = World::new();
    world
        .server
        .script([Reply::error(400, "tiny:latest does not support tools"), Reply::command("ls -l")]);
    assert_eq!(world.xchat("cmd --print frobnicate").exits(0).stdout, "ls -l\n");
    world.xchat("ask hi").exits(0).says("No tools are sent");
}
