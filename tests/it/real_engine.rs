//! xchat's own engine on a small real model, which `tests/run --real-model` makes.
//!
//! Nothing that the model writes is ever run: there is no terminal, no `--yes`, and `cmd` only prints.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::world::{Outcome, files_below, run, spawn};
use crate::support::*;

/// A request that only a model answers.
const NO_RECIPE: &str = "查看 docker 镜像的每一层是谁签名的";

/// A world with no service, whose engine ends with it.
struct Alone(World);

impl Drop for Alone {
    fn drop(&mut self) {
        self.xchat("model stop");
    }
}

fn model_file() -> String {
    std::env::var("XCHAT_TEST_GGUF").expect("run this through tests/run --real-model")
}

fn signal(pid: &str, signal: Signal) {
    kill(Pid::from_raw(pid.parse().unwrap()), signal).unwrap();
}

impl Alone {
    fn with_the_model() -> Self {
        let alone = Self(World::new());
        fs::copy(model_file(), alone.0.work.join("tiny.gguf")).unwrap();
        alone.xchat("model install tiny.gguf").exits(0).says("tiny is installed");
        alone
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.0.command(arguments);
        command
            .env_remove("OPENAI_BASE_URL")
            .env_remove("OPENAI_API_KEY")
            .env_remove("OPENAI_MODEL");
        command
    }

    fn xchat(&self, arguments: &str) -> Outcome {
        run(&mut self.command(arguments))
    }

    /// A chat of its own, with nothing else in it that so small a model could parrot.
    fn question(&self) -> Command {
        let file = format!("{}.xml", fastrand::u64(..));
        self.0.write(&file, "<chat><user>What is the capital of France?</user></chat>");
        self.command(&format!("-x {file} --set temperature=0 --set max_tokens=20"))
    }

    /// The process that has answered.
    #[track_caller]
    fn answerer(&self) -> String {
        assert_has(&run(&mut self.question()).stdout, "Paris");
        self.0.read("../run/xchat/engine.lock")
    }
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn one_engine_serves_all_until_it_crashes_is_outdated_is_stopped_or_idles() {
    let alone = Alone::with_the_model();
    let first = alone.answerer();
    let both = [0, 1].map(|_| spawn(&mut alone.question()));
    both.into_iter().for_each(|child| assert_has(&Outcome::of(child).stdout, "Paris"));
    assert_eq!(alone.answerer(), first);
    let folder = alone.0.root.join("run/xchat").metadata().unwrap();
    assert_eq!(folder.permissions().mode() & 0o077, 0);

    signal(&first, Signal::SIGKILL);
    wait_until("it is gone", || !is_running(&first));
    assert!(alone.0.root.join("run/xchat/engine.sock").exists());
    let second = alone.answerer();

    let file = fs::File::options().append(true).open(alone.0.work.join("tiny.gguf")).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    let third = alone.answerer();
    wait_until("the outdated one has left", || !is_running(&second));

    alone.xchat("model stop").exits(0).says("has stopped");
    wait_until("it is gone", || !is_running(&third));
    assert_has(&run(alone.question().env("XCHAT_ENGINE_IDLE", "1")).stdout, "Paris");
    let fourth = alone.0.read("../run/xchat/engine.lock");
    wait_until("the idle one has left", || !is_running(&fourth));

    alone.xchat("model remove").exits(0).says("stays");
    assert!(alone.0.exists("tiny.gguf"));
    alone.xchat("cmd --print zzz qqq").exits(1).says("xchat model install");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn it_writes_commands_from_a_saved_start_and_stands_in_for_a_service() {
    let alone = Alone::with_the_model();
    let is_start = |file: &std::path::PathBuf| file.extension().is_some_and(|it| it == "start");
    assert!(files_below(&alone.0.root.join("home/.cache")).iter().any(is_start));
    alone.xchat("model stop");
    let outcome = alone.xchat(&format!("cmd --print --json {NO_RECIPE}")).exits(0);
    let told: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(told["source"] == "model" && told["sure"].is_boolean(), "{told}");
    assert_lacks(&outcome.stderr, "cache=0 ");

    let gone = Alone(World::new()).0.server.url();
    alone
        .xchat(&format!("--base-url {gone} cmd --print {NO_RECIPE}"))
        .exits(0)
        .says("由本机模型回答");
    alone.xchat(&format!("--offline cmd --print {NO_RECIPE}")).exits(1).says("--offline");
    assert_has(&alone.xchat("doctor").stdout, "tiny on this machine answers in");
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn ctrl_c_frees_it_and_a_crash_in_a_request_costs_one_retry() {
    let alone = Alone::with_the_model();
    let engine = alone.answerer();
    let is_busy = |pid: &str| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"));
        stat.is_ok_and(|stat| stat.contains(") R "))
    };
    // Reading all of this would outlast the deadline of a test's wait.
    let story = "The quick brown fox jumps over the dog. ".repeat(700);
    alone.0.write("long.xml", format!("<chat><user>{story}</user></chat>"));
    let long = spawn(&mut alone.command("-x long.xml"));
    wait_until("it works", || is_busy(&engine));
    signal(&long.id().to_string(), Signal::SIGINT);
    Outcome::of(long).exits(130);
    wait_until("it rests", || !is_busy(&engine));
    assert_eq!(alone.answerer(), engine);

    wait_until("it rests", || !is_busy(&engine));
    let cut = spawn(&mut alone.command(&format!("cmd --print {NO_RECIPE}")));
    wait_until("it works", || is_busy(&engine));
    signal(&engine, Signal::SIGKILL);
    Outcome::of(cut).exits(0);
}

#[test]
#[ignore = "needs the real model of tests/run --real-model"]
fn a_file_that_is_no_whole_model_is_refused_with_the_cause() {
    let (alone, whole) = (Alone(World::new()), fs::read(model_file()).unwrap());
    alone.0.write("page.gguf", "<html>");
    alone.0.write("head.gguf", &whole[..1000]);
    alone.0.write("half.gguf", &whole[..whole.len() / 2]);
    alone.0.write("huge.gguf", &whole[..1000]);
    let huge = fs::File::options().append(true).open(alone.0.work.join("huge.gguf")).unwrap();
    huge.set_len(4 << 40).unwrap();
    for (name, cause) in [
        ("page", "is not a GGUF file"),
        ("head", "cut off"),
        ("half", "cut off"),
        ("huge", "too little memory"),
        ("none", "No such file"),
    ] {
        alone.xchat(&format!("model install {name}.gguf")).exits(1).says(cause);
    }
    assert_lacks(&alone.xchat("model list").stdout, "in use");
}
