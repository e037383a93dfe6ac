//! The scripted server's side of the Responses API, as strict as OpenAI's.

use serde_json::{Value, json};

const FIELDS: &str = "model input tools store include stream temperature top_p reasoning max_output_tokens text tool_choice";

pub fn fault(body: &Value) -> Option<&'static str> {
    let is_flat = |tool: &Value| {
        tool["type"] == "function" && tool["name"].is_string() && tool["parameters"].is_object()
    };
    if !body.as_object()?.keys().all(|key| FIELDS.split(' ').any(|it| it == key)) {
        return Some("unknown parameter");
    } else if body["store"] != false {
        return Some("it would be stored");
    } else if !body["tools"].as_array().into_iter().flatten().all(is_flat) {
        return Some("a tool is not flat");
    }
    let (items, mut unanswered) = (body["input"].as_array().unwrap(), Vec::new());
    for (at, item) in items.iter().enumerate() {
        let leads_on = || {
            items.get(at + 1).is_some_and(|next| next["role"] != "user" && next["output"].is_null())
        };
        match item["type"].as_str().unwrap_or("message") {
            "reasoning" if item["encrypted_content"] != "whole" => {
                return Some("reasoning is not whole");
            }
            "reasoning" if !leads_on() || item.get("status").is_some() => {
                return Some("reasoning is out of place");
            }
            "reasoning" => {}
            "function_call" if !item["arguments"].is_string() => {
                return Some("arguments are no string");
            }
            "function_call" => unanswered.push(&item["call_id"]),
            "function_call_output" if !unanswered.contains(&&item["call_id"]) => {
                return Some("a result has no call");
            }
            "function_call_output" => unanswered.retain(|id| **id != item["call_id"]),
            "message"
                if item["role"] != "tool"
                    && item["content"].is_string()
                    && item["tool_calls"].is_null() => {}
            _ => return Some("an item is of no known kind"),
        }
    }
    (!unanswered.is_empty()).then_some("a call has no result")
}

pub fn event(kind: &str, mut fields: Value) -> String {
    fields["type"] = kind.into();
    format!("event: {kind}\ndata: {fields}\n\n")
}

/// A message in the form of Chat Completions, as a response. Each call has reasoning before it.
pub fn reply(message: &Value, body: &Value) -> String {
    let mut items = Vec::new();
    for call in message["tool_calls"].as_array().into_iter().flatten() {
        let (function, summary) =
            (&call["function"], json!([{"type": "summary_text", "text": "hm"}]));
        items.push(json!({"type": "reasoning", "id": format!("rs_{}", items.len()), "summary": summary, "encrypted_content": "whole", "status": "completed"}));
        items.push(json!({"type": "function_call", "id": "fc", "call_id": call["id"], "name": function["name"], "arguments": function["arguments"]}));
    }
    items.extend(message["content"].as_str().map(|text| {
        json!({"type": "message", "role": "assistant", "phase": "final_answer", "content": [{"type": "output_text", "text": text}]})
    }));
    let usage = json!({"input_tokens": 1200, "output_tokens": 30, "input_tokens_details": {"cached_tokens": 50}});
    let response = json!({"object": "response", "status": "completed", "error": null, "output": items, "usage": usage});
    if body["stream"] != true {
        return response.to_string();
    }
    let mut events = event(
        "response.created",
        json!({"response": {"status": "in_progress", "error": null, "output": []}}),
    );
    for item in &items {
        let partial =
            json!({"type": item["type"], "name": item["name"], "encrypted_content": "part"});
        events += &event("response.output_item.added", json!({"item": partial}));
        let (kind, text) = match item["type"].as_str() {
            Some("reasoning") => ("reasoning_summary_text", &item["summary"][0]["text"]),
            Some("message") => ("output_text", &item["content"][0]["text"]),
            _ => ("function_call_arguments", &item["arguments"]),
        };
        for piece in Vec::from_iter(text.as_str().unwrap().chars()).chunks(5) {
            events += &event(
                &format!("response.{kind}.delta"),
                json!({"delta": String::from_iter(piece)}),
            );
        }
        events += &event("response.output_item.done", json!({"item": item}));
    }
    events + &event("response.completed", json!({"response": response}))
}
