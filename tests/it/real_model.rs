//! The protocol against a real Ollama, which `tests/run --real-model` starts.
//!
//! Nothing that the model writes is ever run: there is no terminal, no `--yes`, and `cmd` only prints.

use crate::support::world::{Outcome, run, texts};
use crate::support::*;

fn with_real_model(world: &World, arguments: &str) -> Outcome {
    let url =
        std::env::var("XCHAT_TEST_OLLAMA_URL").expect("run this through tests/run --real-model");
    // Ollama's default of 1 would make every run different.
    world.configure("[default]\ntemperature = 0\n");
    let mut command = world.command(arguments);
    let outcome = run(command
        .env("OPENAI_BASE_URL", url)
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
