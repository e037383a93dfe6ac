//! The protocol against a real Ollama, which `tests/run --real-model` starts.
//!
//! Nothing that the model writes is ever run: there is no terminal, no `--yes`, and `cmd` only prints.

use crate::support::world::{Outcome, run, texts};
use crate::support::*;

fn url() -> String {
    std::env::var("XCHAT_TEST_OLLAMA_URL").expect("run this through tests/run --real-model")
}

fn with_real_model(world: &World, arguments: &str) -> Outcome {
    // Ollama's default of 1 would make every run different.
    world.configure("[default]\ntemperature = 0\nmodel_size = large\n");
    let mut command = world.command(arguments);
    let outcome = run(command
        .env("OPENAI_BASE_URL", url())
        .env("OPENAI_MODEL", "smollm2")
        .env_remove("OPENAI_API_KEY"));
    say(&format!(
        "xchat {arguments} (exit {})\n{}{}",
        outcome.code, outcome.stderr, outcome.stdout
    ));
    outcome
}

#[track_caller]
fn assert_usage_is_shown_and_saved(outcome: &Outcome, xml: &str) {
    let count = |name: &str| {
        xml.split(name).nth(1).unwrap().split('"').nth(1).unwrap().parse::<u64>().unwrap()
    };
    assert!(count("tokens_in=") > 50 && count("tokens_out=") > 0);
    assert_has(
        &outcome.stderr,
        &format!("[tokens] steps=1 in={} out={} ", count("tokens_in="), count("tokens_out=")),
    );
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn ask_streams_an_answer() {
    let world = World::new();
    let outcome = with_real_model(&world, "ask What is the capital of France?")
        .exits(0)
        .says("refuses `tools`");
    let xml = world.only_session();
    assert!(outcome.stdout.trim().len() > 3);
    assert_eq!(texts(&xml, "assistant")[0].trim(), outcome.stdout.trim());
    assert_usage_is_shown_and_saved(&outcome, &xml);
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn cmd_prints_a_command_from_the_reply_or_says_that_there_is_none() {
    let world = World::new();
    let outcome = with_real_model(&world, "cmd --print 'Write a bash command to list all files.'");
    let xml = world.only_session();
    assert_usage_is_shown_and_saved(&outcome, &xml);
    match outcome.stdout.lines().next() {
        Some(first_line) => assert_has(texts(&xml, "assistant")[0], first_line),
        None => drop(outcome.exits(1).says("xchat: the model")),
    }
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn cmd_prints_a_command_once_the_model_has_seen_examples() {
    let world = World::new();
    let examples = [
        ("list files", "ls"),
        ("show the date", "date"),
        ("disk space", "df -h"),
        ("list files", "ls"),
    ];
    let turns = examples.map(|(words, command)| {
        format!("<user>{words}</user><assistant>```bash\n{command}\n```</assistant>")
    });
    world.write("examples.xml", format!("<chat>{}</chat>", turns.concat()));
    let outcome = with_real_model(&world, "-x examples.xml cmd --print list files").exits(0);
    assert_has(
        texts(&world.xml("examples.xml"), "assistant")[examples.len()],
        outcome.stdout.trim(),
    );
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn ollama_tells_that_the_model_is_small_and_how_likely_its_command_is() {
    let world = World::new();
    let mut command = world.command("cmd --print --json 查看 docker 占用的磁盘");
    let outcome = run(command.env("OPENAI_BASE_URL", url()).env("OPENAI_MODEL", "smollm2"));
    let told: serde_json::Value = serde_json::from_str(&outcome.exits(0).stdout).unwrap();
    assert!(told["sure"].is_boolean(), "{told}");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn a_whole_reply_comes_too_and_the_refusal_of_tools_is_remembered() {
    let world = World::new();
    let outcome =
        with_real_model(&world, "--no-stream ask Say hello.").exits(0).says("refuses `tools`");
    assert_usage_is_shown_and_saved(&outcome, &world.only_session());
    assert_lacks(&with_real_model(&world, "ask Say hello.").exits(0).stderr, "refuses");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn an_unknown_model_and_a_missing_v1_are_told_apart() {
    let world = World::new();
    with_real_model(&world, "--model wombat ask hi")
        .exits(1)
        .says("no model `wombat`")
        .says("smollm2");
    with_real_model(&world, &format!("--base-url {} ask hi", url().replace("/v1", "")))
        .exits(1)
        .says("lacks /v1");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn a_long_prompt_is_read_whole_or_fails() {
    let ask = |sentences: usize| {
        let world = World::new();
        let text = "The quick brown fox jumps over the dog. ".repeat(sentences);
        world.write("chat.xml", format!("<chat><user>{text}</user></chat>"));
        with_real_model(&world, "-x chat.xml --model narrow --set max_tokens=1")
    };
    // Each sentence is 40 bytes and 9 tokens, and the model can take 8,192.
    ask(750).says("in=6.8K");
    assert_eq!(ask(1500).exits(1).says("Send less").stdout, "");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn an_answer_streams_over_responses() {
    let world = World::new();
    world.configure("[default]\napi = responses\ntemperature = 0\n");
    let mut command = world.command("ask What is the capital of France?");
    let outcome =
        run(command.env("OPENAI_BASE_URL", url()).env("OPENAI_MODEL", "smollm2")).exits(0);
    assert_has(&outcome.stdout, "Paris");
    assert_usage_is_shown_and_saved(&outcome, &world.only_session());
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn setup_finds_it_and_doctor_agrees() {
    let world = World::new();
    let xchat = |arguments: &str| {
        run(world.command(arguments).env("OLLAMA_HOST", url().replace("/v1", "")))
    };
    xchat("setup -p ollama --model wombat --no-hook --yes").exits(1).says("--pull");
    xchat("setup -p ollama --model smollm2 --shell bash --yes").exits(0).says("answers");
    let report = xchat("doctor").stdout;
    ["smollm2 answers", "with no key", "refuses `tools`"]
        .iter()
        .for_each(|finding| assert_has(&report, finding));
    assert!(world.server.requests().is_empty());
}
