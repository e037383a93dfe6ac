//! `xchat analyze` on files, pipes and recorded commands, and `xchat run`.

use crate::support::world::{run_piped, texts};
use crate::support::*;

fn log() -> String {
    let line = |number: usize| match number {
        20_000 => "12:00:00 FATAL ledger is corrupt, password=hunter2hunter2\n".to_owned(),
        _ if number.is_multiple_of(7) => {
            format!("12:00:{:02} ERROR timeout after {number} ms\n", number % 60)
        }
        _ => format!("12:00:{:02} INFO served request {number}\n", number % 60),
    };
    (1..=40_000).map(line).collect()
}

#[test]
fn a_large_log_reaches_the_model_as_a_digest() {
    let world = World::new();
    world.write("app.log", log());
    let from_file = world.xchat("analyze --file app.log what broke").exits(0).stdout;
    let from_pipe = run_piped(&mut world.command("analyze what broke"), log()).exits(0).stdout;
    assert!(from_file.starts_with("re: ") && from_pipe.starts_with("re: "));
    for request in world.server.requests() {
        for expected in ["FATAL ledger is corrupt", "5714", "served request 40000", "what broke"] {
            assert_has(request.last(), expected);
        }
        assert!(request.last().len() < 20_000);
    }
    assert_lacks(&world.everything_kept(), "hunter2");
}

#[test]
fn with_no_model_the_digest_is_the_answer() {
    let world = World::new();
    let outcome =
        run_piped(&mut world.command("analyze --offline"), log()).exits(0).says("offline");
    assert!(outcome.stdout.find("FATAL").unwrap() < outcome.stdout.find("ERROR timeout").unwrap());
    assert_lacks(&outcome.stdout, "hunter2");
    assert!(world.server.requests().is_empty());
    world.server.script([Reply::error(400, "no")]);
    assert_has(
        &run_piped(&mut world.command("analyze"), log()).exits(1).says("offline").stdout,
        "FATAL",
    );
}

#[test]
fn what_cannot_be_analysed_is_a_clear_error() {
    let world = World::new();
    world.write("empty", "");
    world.xchat("analyze").exits(1).says("no last command").says("xchat run");
    world.xchat("analyze --file nosuch").exits(1).says("cannot read nosuch");
    world.xchat("analyze --file .").exits(1).says("cannot read .");
    world.xchat("analyze --file empty").exits(1).says("is empty");
    world.xchat("analyze --last 0").exits(2);
    assert!(world.server.requests().is_empty());
}

#[test]
fn the_last_commands_go_along_and_stay_for_follow_ups() {
    let world = World::new();
    for name in ["first", "second", "third"] {
        world.ran(&format!("make {name}"), 2, Some(&format!("{name} output")));
    }
    world.xchat("analyze -x ../past.xml --last 2").exits(0);
    assert_has(
        world.server.last().last(),
        "$ make second  (exit 2)\nsecond output\n\n$ make third  (exit 2)\nthird output",
    );
    assert_lacks(world.server.last().last(), "first output");
    let calls =
        [json!({"commands_back": 3}), json!({"pattern": "^th"}), json!({"commands_back": 4})];
    let results = world.results(
        "ask -x ../past.xml and before",
        &calls.map(|arguments| ("read_output", arguments)),
    );
    assert_eq!(
        results[..2],
        [
            "$ make first  (1 line kept)\n1: first output\n",
            "$ make third  (1 line kept)\n1: third output\n"
        ]
    );
    assert_has(&results[2], "no such command");
    assert_has(&world.server.last().contents().concat(), "second output");
}

#[test]
fn send_output_off_keeps_recorded_output_from_the_model() {
    let world = World::new();
    world.configure("[shell]\nsend_output = false\n");
    world.ran("make", 2, Some("error: the output"));
    assert_has(
        &world.xchat("analyze -x ../past.xml").exits(0).says("send_output").stdout,
        "the output",
    );
    assert_has(
        &world.results("ask -x ../past.xml why", &[("read_output", json!({}))])[0],
        "there is no tool",
    );
    assert_lacks(&world.server.last().body.to_string(), "error: the output");
}

#[test]
fn run_records_and_passes_the_status_on_with_no_model() {
    let world = World::new();
    let outcome = world.xchat("run -x ../t.xml 'echo out; echo err >&2; exit 5'").exits(5);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("out\n", "err\n"));
    let argv = "run -x ../t.xml -- printf '%s|' 'a b' '$HOME' '*' '' -y \"it's\" ';'";
    assert_eq!(world.xchat(argv).exits(0).stdout, "a b|$HOME|*||-y|it's|;|");
    assert_eq!(texts(&world.xml("../t.xml"), "line").len(), 2);
    assert!(world.server.requests().is_empty());
    world.xchat("analyze -x ../t.xml --last 2").exits(0);
    assert_has(world.server.last().last(), "(exit 5)\nout\nerr");
}

#[test]
fn run_asks_only_for_danger() {
    let world = World::new();
    world.configure("[safety]\ndeny = touch forbidden\n");
    world.xchat("run mkdir made").exits(0);
    world.xchat("run rm -r made").exits(3).says("danger");
    assert!(world.exists("made"));
    world.xchat("run --yes touch forbidden").exits(3).says("deny");
    world.xchat("run --yes rm -r made").exits(0);
    assert!(!world.exists("made") && !world.exists("forbidden"));
}

#[test]
fn the_finding_leads_and_all_fits_on_a_screen() {
    let world = World::new();
    let line = |n: usize| {
        let what = match n {
            299 => "INFO loaded config v2".to_owned(),
            300..340 => format!("ERROR pool exhausted after {n} ms"),
            _ => format!("INFO served request {n}"),
        };
        format!("2026-03-01T10:{:02}:{:02}Z {what}\n", n / 10, n % 10)
    };
    let frames = (1..4).map(|n| format!("  File \"app.py\", line {n}, in step{n}\n    go()\n"));
    let trace = format!(
        "Traceback (most recent call last):\n{}KeyError: 'x'\n",
        frames.collect::<String>()
    );
    world.write("app.log", (0..500).map(line).collect::<String>() + &trace);
    let mut terminal = world.terminal("analyze --offline --file app.log");
    assert_eq!(terminal.finish(), 0);
    let screen = terminal.text();
    assert!(screen.trim_end().lines().count() <= 40, "{screen}");
    assert_has(&screen.lines().take(12).collect::<String>(), "KeyError");
    assert_eq!(screen.matches("in step2").count(), 1, "{screen}");
    assert_has(&screen, "loaded config v2");
    assert!(
        world.xchat("analyze --offline --full --file app.log").exits(0).stdout.len() > screen.len()
    );
}
