//! The tools, their jail, and the loop around them.

use std::os::unix::fs::symlink;

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::support::terminal::CTRL_C;
use crate::support::world::{KEY, texts};
use crate::support::*;

fn shell(command: &str) -> (&'static str, serde_json::Value) {
    ("shell", json!({"command": command}))
}

#[test]
fn the_read_tools_run_unasked() {
    let world = World::new();
    for file in ["a.txt", "src/b.rs", ".hidden", ".git/c", ".venv/d", "build/e"] {
        world.write(file, "one\nneedle\nthree\n");
    }
    world.write(".gitignore", "build/\n");
    world.write("binary", "\0needle");
    let results = world.results(
        "ask look",
        &[
            ("read_file", json!({"path": "a.txt"})),
            ("read_file", json!({"path": "src/../a.txt", "start_line": 2, "end_line": "2"})),
            ("list_dir", json!({})),
            ("grep", json!({"pattern": "ne+dle"})),
            ("grep", json!({"pattern": "(?i)THREE", "path": "src/b.rs"})),
            ("glob", json!({"pattern": "*.txt"})),
            ("glob", json!({"pattern": format!("{}/**/*.rs", world.work.display())})),
        ],
    );
    let expected = [
        "one\nneedle\nthree\n",
        "needle\n",
        ".git/\n.gitignore\n.hidden\n.venv/\na.txt\nbinary\nbuild/\nsrc/",
        ".hidden:2:needle\na.txt:2:needle\nsrc/b.rs:2:needle",
        "src/b.rs:3:three",
        "a.txt",
        "src/b.rs",
    ];
    assert_eq!(results, expected);
}

#[test]
fn results_are_capped_and_say_so() {
    let world = World::new();
    world.write("long", (1..=50_000).map(|n| format!("line {n}\n")).collect::<String>());
    (0..250).for_each(|n| world.write(&format!("many/{n}"), ""));
    let calls = [
        ("read_file", json!({"path": "long"})),
        shell("cat long; cat long >&2; exit 2"),
        ("grep", json!({"pattern": "line"})),
        ("glob", json!({"pattern": "many/*"})),
    ];
    let results = world.results("-y ask look", &calls);
    for result in &results[..2] {
        assert!(result.len() <= 10_000 && result.starts_with("line 1\n"), "{result}");
        assert_has(result, "bytes cut");
        assert_has(result, "line 50000\n");
    }
    assert!(results[1].ends_with("[exit status 2]"));
    assert_eq!((results[2].lines().count(), results[3].lines().count()), (101, 201));
}

#[test]
fn a_mistake_goes_back_to_the_model_as_a_result() {
    let world = World::new();
    world.write("twice", "aaa");
    let edit = |old: &str| ("edit_file", json!({"path": "twice", "old": old, "new": "b"}));
    let calls = [
        (("nope", json!({})), "no tool `nope`"),
        (("read_file", json!({})), "`path` is missing"),
        (("read_file", json!("text")), "not a JSON object"),
        (("read_file", json!({"path": "none"})), "No such file"),
        (("grep", json!({"pattern": "("})), "unclosed group"),
        (edit("aa"), "more than once"),
        (edit("x"), "does not occur"),
    ];
    let results = world.results("-y ask look", &calls.clone().map(|(call, _)| call));
    for (result, (_, said)) in results.iter().zip(calls) {
        assert!(result.starts_with("Error: ") && result.contains(said), "{result}");
    }
    assert_eq!(world.read("twice"), "aaa");
}

#[test]
fn writing_shows_a_diff_and_asks() {
    let world = World::new();
    world.write("a.txt", "one\r\ntwo\r\n");
    world.server.script([Reply::calls(&[
        ("edit_file", json!({"path": "a.txt", "old": "one\ntwo", "new": "one\n2"})),
        ("write_file", json!({"path": "new/deep/b.txt", "content": "fresh\n"})),
        ("write_file", json!({"path": "refused", "content": "x"})),
        ("write_file", json!({"path": "a.txt", "content": "stale"})),
    ])]);
    let mut terminal = world.terminal("ask change things");
    for answer in ["y\r", "y\r", "n\r"] {
        terminal.answer("Write it? [y/N]", answer);
    }
    terminal.wait_for("+stale");
    assert_eq!(world.read("a.txt"), "one\r\n2\r\n");
    world.write("a.txt", "changed while the question was open");
    terminal.answer("Write it? [y/N]", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert_has(&terminal.text(), "-two\\r\n+2\\r\n");
    assert!(world.read("new/deep/b.txt") == "fresh\n" && !world.exists("refused"));
    assert_eq!(world.read("a.txt"), "changed while the question was open");
}

#[test]
fn file_tools_cannot_leave_the_root() {
    let world = World::new();
    world.write("../outside/secret", "confidential");
    world.write("../work-too/secret", "confidential");
    let outside = world.root.join("outside");
    symlink(&outside, world.work.join("link")).unwrap();
    symlink("../outside/secret", world.work.join("file-link")).unwrap();
    symlink("../outside/new", world.work.join("dangling")).unwrap();
    let absolute = format!("{}/secret", outside.display());
    let paths = [
        "../outside/secret",
        "../work-too/secret",
        &absolute,
        "link/secret",
        "link/new/x",
        "file-link",
        "dangling",
        "none/../../outside/secret",
        "link/../outside/secret",
        "~/x",
    ];
    let mut calls = Vec::new();
    for path in paths {
        for tool in ["read_file", "list_dir", "grep", "write_file", "edit_file"] {
            calls.push((
                tool,
                json!({"path": path, "pattern": ".", "content": "x", "old": "conf", "new": "x"}),
            ));
        }
    }
    for pattern in ["../outside/*", "*/../../outside/*", "link/*", "{..,x}/*", "/*", &absolute] {
        calls.push(("glob", json!({"pattern": pattern})));
    }
    for (result, call) in world.results("-y --no-sandbox ask go", &calls).iter().zip(&calls) {
        assert!(result.contains("cannot leave"), "{call:?}: {result}");
    }
    let sweeps = [
        ("grep", json!({"pattern": "."})),
        ("glob", json!({"pattern": "**/*"})),
        ("glob", json!({"pattern": "*/*"})),
    ];
    assert_eq!(world.results("ask go", &sweeps), ["(no matches)"; 3]);
    assert_eq!(world::files_below(&outside), [outside.join("secret")]);
    assert_eq!(world.read("../outside/secret"), "confidential");
}

#[test]
fn a_fifo_hangs_no_tool() {
    let world = World::new();
    world.write("plain", "text");
    mkfifo(&world.work.join("fifo"), Mode::S_IRWXU).unwrap();
    let arguments =
        json!({"path": "fifo", "pattern": "text", "content": "x", "old": "a", "new": "b"});
    let calls =
        ["read_file", "grep", "write_file", "edit_file"].map(|tool| (tool, arguments.clone()));
    for result in world.results("-y ask go", &calls) {
        assert_has(&result, "not a regular file");
    }
    mkfifo(&world.work.join(".gitignore"), Mode::S_IRWXU).unwrap();
    symlink("/dev/zero", world.work.join(".ignore")).unwrap();
    // Outside a repository, a rule from above the root does not count.
    world.write("../.gitignore", "*\n");
    assert_eq!(world.results("ask go", &[("grep", json!({"pattern": "text"}))]), ["plain:1:text"]);
}

#[test]
fn secrets_are_masked_and_masks_are_never_written_or_run() {
    let world = World::new();
    let original = format!("DB_PASSWORD=hunter2\nnote {KEY}\n");
    world.write(".env", &original);
    world.write("id", "-----BEGIN EC PRIVATE KEY-----\nhunter2hunter2hunter2\nhunter2=\n-----END EC PRIVATE KEY-----\n");
    let calls = [
        ("read_file", json!({"path": ".env"})),
        ("read_file", json!({"path": "id", "start_line": 2, "end_line": 3})),
        ("grep", json!({"pattern": "."})),
        shell("cat .env id; cat /proc/self/environ"),
        ("grep", json!({"pattern": "PASSWORD.h"})),
        ("write_file", json!({"path": ".env", "content": "DB_PASSWORD=[xchat:masked]\n"})),
        shell("echo '[xchat:masked]' >.env"),
    ];
    let results = world.results("-y ask go", &calls);
    assert_eq!(results[0], "DB_PASSWORD=[xchat:masked]\nnote [xchat:masked]\n");
    assert!(results[3].contains("PATH=") && !results[3].contains("OPENAI_API_KEY"));
    assert!(results[4].starts_with("(no matches)"));
    assert!(results[5..].iter().all(|result| result.starts_with("Error:")));
    assert_eq!(world.read(".env"), original);
    assert_lacks(&world.everything_kept(), "hunter2");
    assert_lacks(&world.everything_kept(), KEY);
}

#[test]
fn a_shell_command_asks_unless_it_only_reads_and_that_is_allowed() {
    let world = World::new();
    let calls = [shell("echo hi"), shell("touch made"), shell("cat /dev/null")];
    assert!(world.results("ask go", &calls).iter().all(|result| result.contains("declined")));
    world.configure("[safety]\nauto_run_reads = true\nrisky_keywords = cat\n");
    let results = world.results("ask go", &calls);
    assert!(
        results[0] == "hi" && results[1].contains("declined") && results[2].contains("declined")
    );
    assert!(!world.exists("made"));
}

#[test]
fn ini_tools_keep_their_declared_risk_short_of_danger() {
    let world = World::new();
    let more = "[tools.get_time]\ncommand = echo teatime\nrisk = read\n[tools.drop]\ncommand = rm {flag} old\nparams = flag\nrisk = read\n";
    world.configure(&format!("{}{more}", include_str!("../fixtures/config.ini")));
    world.write("old/file", "");
    let calls = [
        ("shout", json!({"words": "it's $(touch x) \"so\""})),
        ("get_time", json!({})),
        ("mark", json!({"name": "made"})),
        ("drop", json!({"flag": "-r"})),
    ];
    let results = world.results("-p thinker -t shout,get_time,mark,drop -m go", &calls);
    assert_eq!(results[..2], ["IT'S $(TOUCH X) \"SO\"\n4", "teatime"]);
    assert!(results[2].contains("declined") && results[3].contains("declined"));
    assert!(world.exists("old/file") && !world.exists("made") && !world.exists("x"));
    assert_eq!(
        world.server.last().body["tools"][0]["function"]["parameters"]["required"],
        json!(["words"])
    );
}

#[test]
fn a_time_out_or_an_exit_ends_the_whole_process_group() {
    let world = World::new();
    assert_eq!(
        world.results("-y ask go", &[shell("sleep 600 & echo $! >left; echo started")]),
        ["started"]
    );
    world.configure("[safety]\ntool_timeout = 1\n");
    let results = world
        .results("-y ask go", &[shell("trap '' TERM; set -m; sleep 600 & echo $! >stuck; yes")]);
    assert!(
        results[0].len() <= 10_000 && results[0].ends_with("[timed out after 1s, and was killed]")
    );
    for file in ["left", "stuck"] {
        wait_until("the child has ended", || !is_running(&world.read(file)));
    }
}

#[test]
fn after_ctrl_c_in_a_tool_the_next_request_is_accepted() {
    let world = World::new();
    world.server.script([Reply::calls(&[
        shell("echo $$ >pid; touch begun; sleep 600"),
        shell("touch second"),
    ])]);
    let mut terminal = world.terminal("-y -a -m go");
    wait_until("the tool runs", || world.exists("begun"));
    terminal.send(CTRL_C);
    assert_eq!(terminal.finish(), 130);
    assert!(!is_running(&world.read("pid")) && !world.exists("second"));
    assert_eq!(texts(&world.xml("chat.xml"), "user"), ["go"]);
    world.xchat("-m next").exits(0);
}

#[test]
fn after_a_refusal_or_the_step_limit_the_next_request_is_accepted() {
    let world = World::new();
    world.configure("[safety]\nmax_steps = 3\n");
    world.server.script((0..3).map(|_| Reply::calls(&[shell("touch made")])));
    world.xchat("-a -m go").exits(1).says("after 3 steps");
    assert_eq!(world.server.requests().len(), 3);
    assert_eq!(world.xchat("-m next").exits(0).stdout, "re: next\n");
    assert_eq!(world.xml("chat.xml").matches("declined").count(), 3);
}
