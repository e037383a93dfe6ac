//! A wrong result, or part of one, must not pass for a right one.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use crate::support::server::{event, text_event};
use crate::support::shell::Setup;
use crate::support::world::{run, run_piped};
use crate::support::*;

crate::in_each_shell!(with_capture_from_setup_the_rc_file_runs_once);

const LOG: &str = "INFO ok\nERROR db down\nINFO ok\nFATAL gave up\n";
const COUNTS: &str = "Lines by severity: 1 fatal, 1 error, 0 warning.";

fn stream(pieces: &[&str], reason: &str) -> Reply {
    let end = event(json!({"choices": [{"delta": {}, "finish_reason": reason}]}));
    Reply::Raw(pieces.iter().copied().map(text_event).collect::<String>() + &end)
}

#[test]
fn a_failure_prints_what_there_is_and_exits_1() {
    let world = World::new();
    world.install_frob();
    world.write("app.log", LOG);
    world.server.script([
        Reply::error(400, "no"),
        Reply::error(400, "no"),
        stream(&["half"], "length"),
    ]);
    assert_has(&world.xchat("explain frob -d").exits(1).says("400").stdout, "Go into folders");
    assert_has(&world.xchat("analyze --file app.log").exits(1).says("400").stdout, COUNTS);
    assert_eq!(world.xchat("ask hello").exits(1).says("token limit").stdout, "half\n");

    world.write("source/a", "");
    world.ran("cd sorce", 1, Some("bash: cd: sorce: No such file or directory"));
    assert_eq!(world.xchat("-x ../past.xml fix -y").exits(1).says("Ctrl-G").stdout, "cd source\n");
    for (command, status) in
        [("export A=1", 1), ("mkdir b && cd b", 1), ("cd source && ls && cd ..", 0)]
    {
        world.server.script([Reply::command(command)]);
        world.xchat("cmd -y do it").exits(status);
    }
}

#[test]
fn long_piped_input_is_digested_or_refused() {
    let world = World::new();
    let half = "2026-03-01 INFO served a request\n".repeat(20_000);
    let log = format!("{half}2026-03-01 ERROR the ledger is corrupt\n{half}");
    run_piped(&mut world.command("ask any errors"), log.clone())
        .exits(0)
        .says("a digest of all of it");
    assert_has(world.server.last().last(), "ERROR the ledger is corrupt");
    run_piped(&mut world.command("-m -"), log).exits(1).says("limit of 1 MB");
    assert_eq!(world.server.requests().len(), 1);
}

#[test]
fn a_pipe_gets_only_the_answer_the_first_time_too() {
    for pieces in
        [&["hmm, ", "let me see\n", "</th", "ink>", "\n\nyes"][..], &["hmm. ", "</think>", "\nyes"]]
    {
        let world = World::new();
        world.server.script([stream(pieces, "stop")]);
        assert_eq!(world.xchat("ask hello").exits(0).says("hmm").stdout, "yes\n");
    }
    let world = World::new();
    let call = json!({"index": 0, "id": "c", "function": {"name": "get_time", "arguments": "{}"}});
    world.server.script([
        Reply::Message(json!({"content": "hmm</think>", "tool_calls": [call]})),
        Reply::text("noon"),
    ]);
    assert_eq!(world.xchat("ask hello").exits(0).stdout, "noon\n");
}

fn age(world: &World, name: &str, hours: u64) {
    world.write(name, "needle\n");
    let then = SystemTime::now() - Duration::from_secs(hours * 3600);
    fs::File::open(world.work.join(name)).unwrap().set_modified(then).unwrap();
}

#[test]
fn selections_leave_version_control_out_and_mean_what_they_say() {
    let world = World::new();
    let history = [".git/objects/ab/cd", "lib/.hg/store/x", "lib/part/.git", "old/.svn/wc.db"];
    let history = [&history[..], &["my srv/HEAD", "my srv/objects/a", "my srv/refs/b"]].concat();
    history.iter().for_each(|name| age(&world, name, 2000));
    age(&world, "over", 30 * 24 + 12);
    age(&world, "under", 29 * 24 + 12);
    let printed =
        |request: &str| world.xchat(&format!("--offline cmd -y {request}")).exits(0).stdout;
    for request in ["search for needle in .", "find files containing needle"] {
        let found = printed(request);
        assert!(
            found.contains("over") && !found.contains("objects") && !found.contains(".hg"),
            "{found}"
        );
    }
    assert_has(&printed("find files in .git"), "objects");
    printed("replace needle with pin in all files");
    age(&world, "over", 30 * 24 + 12);
    printed("delete files older than 30 days");
    assert!(!world.exists("over") && world.exists("under"));
    assert!(history.iter().all(|name| world.read(name) == "needle\n"));

    for (name, size) in [("larger", 100_000_001), ("exactly", 100_000_000)] {
        fs::File::create(world.work.join(name)).unwrap().set_len(size).unwrap();
    }
    assert_eq!(printed("find files larger than 100 MB"), "./larger\n");
    assert_eq!(printed("find files larger than 100 MiB"), "");
    assert_has(&world.xchat("preview 'rm -r my*'").exits(0).stdout, "history inside my srv");
    for command in ["find . -name cd -delete", "rm -r .git", "mv .git/objects ."] {
        assert_has(&world.xchat(&format!("preview '{command}'")).exits(0).stdout, "inside .git");
    }
}

#[test]
fn a_memory_of_a_bare_name_belongs_to_its_folder() {
    let world = World::new();
    let remembered =
        [("delete the oldest file here", "rm report-v1.txt"), ("frobnicate quietly", "uname -s")];
    world.write("report-v1.txt", "");
    for (request, command) in remembered {
        world.server.script([Reply::command(command)]);
        world.xchat(&format!("cmd -y {request}")).exits(0);
    }
    world.write("other/report-v1.txt", "");
    let offered = |request: &str, folder: &str| {
        run(world
            .command(&format!("--offline cmd --print {request}"))
            .current_dir(world.work.join(folder)))
        .stdout
    };
    assert_eq!(offered(remembered[0].0, "."), "rm report-v1.txt\n");
    assert_eq!(offered(remembered[1].0, "other"), "uname -s\n");
    assert_lacks(&offered(remembered[0].0, "other"), "report");
    for (request, command) in [
        ("zap the two stalest", "touch report-v{1,2}.txt"),
        ("zap the stale ones", "touch report-v*.txt"),
        ("zap the oldest report", "touch report"),
        ("zap the stalest", "for f in report-v1.txt; do touch $f; done"),
    ] {
        world.server.script([Reply::command(command)]);
        world.xchat(&format!("cmd -y {request}")).exits(0);
        assert_eq!([offered(request, ".").trim(), &offered(request, "other")], [command, ""]);
    }
    let sent = run(world
        .command("context --cmd delete the oldest file here")
        .current_dir(world.work.join("other")));
    assert_lacks(&sent.exits(0).stdout, "report");

    // As version 1 wrote it, with no folder.
    world.write(
        "../home/.local/share/xchat/memory.notebook",
        include_str!("../fixtures/memory-v1.notebook"),
    );
    world.write("other/.git/HEAD", "");
    assert_lacks(&offered(remembered[0].0, "other"), "report");
    assert_has(&offered("delete files older than 30 days", "other"), "! -path '*/.git/*'");
    assert_eq!(offered(remembered[1].0, "other"), "uname -s\n");
    assert_has(&world.xchat("notebook list memory").exits(0).stdout, "rm report-v1.txt");
}

#[test]
fn a_log_gives_the_same_counts_however_it_was_saved() {
    let world = World::new();
    let as_json = |record: fn(&str) -> serde_json::Value| {
        LOG.lines().map(|it| format!("{}\n", record(it))).collect::<String>()
    };
    let journal = |line: &str| {
        let (level, message) = line.split_once(' ').unwrap();
        let priority = [("INFO", "6"), ("ERROR", "3"), ("FATAL", "2")]
            .iter()
            .find(|it| it.0 == level)
            .unwrap()
            .1;
        json!({"__CURSOR": "s=1", "PRIORITY": priority, "MESSAGE": message.as_bytes()})
    };
    let docker = |line: &str| json!({"log": format!("\x1b[31m{}\n", line.replacen(' ', "\x1b[0m\t", 1)), "stream": "stdout"});
    let mut forms = vec![
        LOG.replace('\n', "\r").into_bytes(),
        [0xfeff].into_iter().chain(LOG.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        [0xfeff].into_iter().chain(LOG.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
        as_json(journal).into_bytes(),
        as_json(docker).into_bytes(),
        LOG.replace("ERROR", "严重:").into_bytes(),
        LOG.replace("FATAL", &format!("{0} FATAL {0}", "word ".repeat(2000))).into_bytes(),
    ];
    for packer in ["gzip", "bzip2", "xz", "zstd"].into_iter().filter_map(find) {
        // Two streams in one file, as appending leaves them.
        world.write("half", &LOG[..16]);
        world.write("rest", &LOG[16..]);
        run(world
            .program("sh")
            .args(["-c", "{ \"$0\" <half; \"$0\" <rest; } >packed"])
            .arg(packer))
        .exits(0);
        forms.push(fs::read(world.work.join("packed")).unwrap());
    }
    for bytes in forms {
        world.write("app.log", &bytes);
        assert_has(&world.xchat("--offline analyze --file app.log").exits(0).stdout, COUNTS);
        run_piped(&mut world.command("analyze"), bytes).exits(0);
        assert_has(world.server.last().last(), "db down\n");
    }
}

#[test]
fn each_loggers_way_to_say_error_counts() {
    let world = World::new();
    for log in [
        "app[1]: #033[31mERROR#033[0m db down",
        r#"{"level":50,"msg":"db down"}"#,
        r#"{"log":"{\"level\":50,\"msg\":\"db down\"}\n","stream":"stdout"}"#,
        r#"{"s":"E","c":"NETWORK","msg":"db down"}"#,
        r#"{"short_message":"db down","level":3}"#,
        r#"{"level":"\u9519\u8bef"}"#,
        r#"[{"level":"info","msg":"up"},{"level":"error","msg":"db down"}]"#,
        r#"[{"PRIORITY":"6","MESSAGE":"up"},{"PRIORITY":"3","MESSAGE":"db down"}]"#,
        "重大: db down",
        "SCHWERWIEGEND: db down",
    ] {
        let digest = run_piped(&mut world.command("--offline analyze"), log).exits(0).stdout;
        assert_has(&digest, "0 fatal, 1 error");
    }
}

#[test]
fn a_log_that_cannot_be_read_is_a_failure_that_names_the_cause() {
    let world = World::new();
    let gbk = b"\xb4\xed\xce\xf3 db down\n";
    let cut_off = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xf3\xf4";
    let unmarked: Vec<_> = LOG.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, cause) in [(&gbk[..], "iconv"), (&unmarked, "iconv"), (cut_off, "cut off")] {
        world.write("app.log", bytes);
        world.xchat("analyze --file app.log").exits(1).says(cause);
    }
    world.write("app.log", [b"\x04\x22\x4d\x18", LOG.as_bytes()].concat());
    world.xchat("analyze --file app.log").exits(1).says("packed with lz4");
    world.write("app.log", LOG);
    run(world.program("sh").args(["-c", "gzip <app.log | head -c -4 >cut.gz"])).exits(0);
    assert_has(&world.xchat("--offline analyze --file cut.gz").exits(1).stdout, COUNTS);
    assert_eq!(world.server.requests().len(), 0);
    world.write("app.log", [LOG.repeat(9).as_bytes(), gbk].concat());
    assert_has(
        &world.xchat("--offline analyze --file app.log").exits(1).says("1 line").stdout,
        "9 fatal",
    );
}

#[test]
fn an_edit_keeps_hard_links_and_attributes() {
    let world = World::new();
    let files = [("../home/.bashrc", "../home/twin"), ("notes", "twin"), ("alone", "")];
    for (name, twin) in files {
        world.write(name, "old\n");
        if xattr::set(world.work.join(name), "user.tag", b"kept").is_err() {
            return skip("this file system has no extended attributes").unwrap_or(());
        }
        if !twin.is_empty() {
            fs::hard_link(world.work.join(name), world.work.join(twin)).unwrap();
        }
    }
    world.xchat("setup -y --no-model --shell bash").exits(0);
    world.results(
        "-y ask go",
        &["alone", "notes"].map(|it| ("edit_file", json!({"path": it, "old": "old", "new": "n"}))),
    );
    for (name, twin) in files {
        assert_ne!(world.read(name), "old\n");
        assert_eq!(xattr::get(world.work.join(name), "user.tag").unwrap().unwrap(), b"kept");
        assert!(twin.is_empty() || world.read(twin) == world.read(name));
    }
    assert_eq!(world.read("twin"), "n\n");
    world.xchat("undo -y").exits(0);
    assert_eq!([world.read("notes"), world.read("twin")], ["old\n", "old\n"]);
    assert_eq!(world.work.join("notes").metadata().unwrap().nlink(), 2);
}

fn with_capture_from_setup_the_rc_file_runs_once(setup: Setup) {
    let (world, command) = (&setup.world, setup.command());
    let name = setup.pick("../home/.bashrc", "../home/.zshrc", "../home/.config/fish/config.fish");
    let own = world.read(name).replace(&setup.load("xchat init SHELL"), "echo once >>$HOME/runs");
    world.write(name, &own);
    let flags = format!("setup -y --no-model --shell {}", setup.pick("bash", "zsh", "fish"));
    world.xchat(&format!("{flags} --capture")).exits(0);
    world.xchat(&flags).exits(0).says("has the hook line already");
    let shell = setup.start_as(command);
    shell.run("seq 41 42");
    shell.run("xchat ask what now");
    assert_has(world.server.last().last(), "41\n42");
    assert_eq!(world.read("../home/runs"), "once\n");
    world.xchat("setup -y --remove").exits(0);
    assert_eq!(world.read(name), own);
}

#[test]
fn with_capture_from_setup_a_stock_login_file_runs_once() {
    let world = World::new();
    let profile = "echo once >>$HOME/runs\nPS1='ready> '\n. ~/.bashrc\nPATH=~/.local/bin:$PATH\n";
    world.write("../home/.profile", profile);
    let bin = world.root.join("home/.local/bin");
    fs::create_dir_all(&bin).unwrap();
    fs::rename(world.root.join("bin/xchat"), bin.join("xchat")).unwrap();
    let setup = |flags: &str| {
        let mut command = world.command(&format!("setup -y --shell bash {flags}"));
        run(command.env("PATH", &bin)).exits(0)
    };
    setup("--no-model --capture");
    let mut login = world.program("bash");
    login.arg("-l");
    let shell = crate::support::terminal::Terminal::start(login, 80);
    shell.wait_for("ready>");
    assert_lacks(&shell.text(), "not found");
    assert_eq!(world.read("../home/runs"), "once\n");
    setup("--remove");
    assert_eq!(world.read("../home/.profile"), profile);
}

#[test]
fn a_change_to_the_shell_fails_whatever_reports_on_it() {
    let world = World::new();
    for (command, status) in [("cd .. || exit 1", 1), ("cd .. && pwd", 1), ("cd .. && ls", 0)] {
        world.server.script([Reply::command(command)]);
        world.xchat("cmd -y go up").exits(status);
    }
}
