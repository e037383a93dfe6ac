//! Commands from a model that its server says is small, played by the scripted server.

use serde_json::Value;

use crate::support::server::event;
use crate::support::*;

const SURE: f64 = -0.1;
const UNSURE: f64 = -6.0;
const NOTEBOOK: &str = "../home/.config/xchat/notebooks/own.notebook";

/// Close to the request "zzz qqq wombats", which it does not answer.
fn close_recipe(name: &str) -> String {
    format!("recipe {name}\n  ask zzz qqq wombats twice\n  run echo {name}\n")
}

fn small() -> World {
    let world = World::new();
    world.server.list_model(json!({"id": "scripted", "meta": {"n_params": 3_000_000_000_u64}}));
    world
}

fn answer(command: &str, logprob: f64) -> Reply {
    let choice = json!({"delta": {"content": command}, "finish_reason": "stop",
        "logprobs": {"content": [{"logprob": logprob}]}});
    Reply::Raw(event(json!({"choices": [choice]})) + "data: [DONE]\n\n")
}

fn told(world: &World, request: &str) -> Value {
    serde_json::from_str(&world.xchat(&format!("cmd --print --json {request}")).exits(0).stdout)
        .unwrap()
}

#[test]
fn it_gets_a_short_prompt_with_close_examples_and_no_tools() {
    let world = small();
    world.server.script([answer("git switch -", SURE)]);
    assert_eq!(
        told(&world, "回到刚才那个 git 分支"),
        json!({"command": "git switch -", "source": "model", "sure": true, "level": "write"})
    );
    let request = world.server.last();
    assert!(request.tools().is_empty() && request.body["logprobs"] == true);
    assert!(request.contents().contains(&"git switch -"), "{}", request.body);
    assert!(request.contents().concat().len() < 1200);
}

#[test]
fn the_size_comes_from_llama_cpp_or_ollama_unless_the_config_tells_it() {
    let has_tools = |entry: Value, setting: &str, replies: &[Reply]| {
        let world = World::new();
        world.server.list_model(entry);
        world.configure(&format!("[default]\n{setting}\n"));
        world.server.script(replies.iter().cloned().chain([Reply::command("true")]));
        world.xchat("cmd --print wombats").exits(0);
        !world.server.last().tools().is_empty()
    };
    let sized = |count: u64| json!({"id": "any", "meta": {"n_params": count}});
    let shown = [Reply::Raw(json!({"details": {"parameter_size": "3.1B"}}).to_string())];
    assert!(!has_tools(sized(8_000_000_000), "", &[]));
    assert!(has_tools(sized(32_000_000_000), "", &[]));
    assert!(has_tools(json!({"id": "scripted"}), "", &[]));
    assert!(!has_tools(json!({"id": "scripted:latest"}), "", &shown));
    assert!(has_tools(sized(1_000_000_000), "model_size = large", &[]));
    assert!(!has_tools(sized(70_000_000_000), "model_size = small", &[]));
}

#[test]
fn memory_and_recipes_come_first() {
    let world = small();
    world.server.script([answer("echo wombats", SURE)]);
    world.xchat("cmd -y greet the wombats").exits(0);
    world.server.forget_requests();
    assert_eq!(told(&world, "greet the wombats")["source"], "memory");
    assert_eq!(told(&world, "show the last 5 lines of a.log")["source"], "recipe");
    assert!(world.server.requests().is_empty());
}

#[test]
fn what_is_certainly_wrong_goes_back_in_a_few_words() {
    for (request, first, complaint, second) in [
        (
            "把 a.yml 部署到 blue 命名空间",
            "kubectl apply -f a.yml",
            "`blue`",
            "kubectl apply -n blue -f a.yml",
        ),
        (
            "wombat sightings",
            "grep -r wombat /var/zoo",
            "`/var/zoo`, so work in `.`",
            "grep -r wombat .",
        ),
        ("wombat sightings", "grep wombat path/to/file", "`path/to/file`", "grep -r wombat ."),
        ("wombat sightings", "if grep -r wombat .", "syntax", "grep -r wombat ."),
    ] {
        let world = small();
        world.server.script([answer(first, SURE), answer(second, SURE)]);
        let answer = told(&world, request);
        assert_eq!((&answer["command"], &answer["sure"]), (&json!(second), &json!(true)));
        let last = world.server.last();
        assert_has(last.last(), complaint);
        assert!(last.last().len() < 200, "{}", last.last());
    }
}

#[test]
fn a_second_example_is_shown_only_if_the_first_gives_no_sure_answer() {
    let endless = Reply::Raw(
        event(json!({"choices": [{"delta": {"content": "echo"}, "finish_reason": "length"}]}))
            + "data: [DONE]\n\n",
    );
    for (first, second, kept, is_sure) in [
        (answer("echo one", UNSURE), SURE, "echo two", true),
        (answer("echo one", UNSURE), UNSURE - 1.0, "echo one", false),
        (endless, SURE, "echo two", true),
    ] {
        let world = small();
        world.write(NOTEBOOK, [close_recipe("a"), close_recipe("b")].concat());
        world.server.script([first, answer("echo two", second)]);
        let answer = told(&world, "zzz qqq wombats");
        assert_eq!((&answer["command"], &answer["sure"]), (&json!(kept), &json!(is_sure)));
        let requests = world.server.requests();
        let [.., one, two] = &requests[..] else { panic!("it was asked once") };
        assert_eq!(one.contents().len() + 2, two.contents().len());
    }
}

#[test]
fn an_unsure_answer_by_the_only_example_is_asked_again_without_it_and_the_likelier_counts() {
    for (second, kept) in [(SURE, "echo own"), (UNSURE - 1.0, "echo led")] {
        let world = small();
        world.write(NOTEBOOK, close_recipe("shown"));
        world.server.script([answer("echo led", UNSURE), answer("echo own", second)]);
        let answer = told(&world, "zzz qqq wombats");
        assert_eq!((&answer["command"], &answer["sure"]), (&json!(kept), &json!(false)));
        let shown =
            world.server.requests().into_iter().map(|it| it.contents().contains(&"echo shown"));
        assert_eq!(shown.collect::<Vec<_>>(), [true, false]);
    }
}

#[test]
fn yes_never_runs_an_unsure_command_but_the_user_can() {
    let world = small();
    world.server.script(vec![answer("touch made", UNSURE); 4]);
    world.xchat("cmd -y zzz qqq").exits(3).says("unsure");
    assert!(!world.exists("made"));
    let mut terminal = world.terminal("cmd -y zzz qqq");
    terminal.wait_for("unsure: ");
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert!(world.exists("made"));
}

#[test]
fn sure_is_null_with_no_probabilities() {
    let world = small();
    world.server.script([Reply::text("echo zzz")]);
    assert_eq!(told(&world, "zzz qqq")["sure"], Value::Null);
}

#[test]
fn a_follow_up_and_a_revision_see_the_command_before_them() {
    let world = small();
    world.server.script(["echo one", "echo two", "echo three"].map(|it| answer(it, SURE)));
    world.xchat("-x chat.xml cmd --print zzz qqq").exits(0);
    let mut terminal = world.terminal("-x chat.xml cmd now only the big ones");
    terminal.answer("Run it?", "r\r");
    let ends_with = |turns: &[&str]| world.server.last().contents().ends_with(turns);
    assert!(ends_with(&["# zzz qqq", "echo one", "# now only the big ones"]));
    terminal.answer("what to change", "louder\r");
    terminal.wait_for("echo three");
    assert!(ends_with(&["# now only the big ones", "echo two", "# louder"]));
    terminal.answer("Run it?", "n\r");
    assert_eq!(terminal.finish(), 3);
}

#[test]
fn a_secret_in_the_request_is_not_sent() {
    let world = small();
    let secret = format!("ghp_{}", "aB3dE6".repeat(6));
    world.server.script(vec![answer("echo wrong", UNSURE); 3]);
    world.xchat(&format!("cmd --print log in to gh with token {secret}")).exits(0);
    assert!(world.server.requests().len() > 1);
    for request in world.server.requests() {
        assert_lacks(&request.body.to_string(), &secret[4..16]);
    }
    assert_lacks(&world.everything_kept(), &secret[4..16]);
}
