//! What must not reach a model or another host, and the user's guards that must hold.

use crate::support::server::Server;
use crate::support::terminal::Terminal;
use crate::support::world::{KEY, run, run_piped};
use crate::support::*;

#[test]
fn openais_key_goes_only_where_it_was_set_for() {
    let (world, other) = (World::new(), Server::start());
    let url = other.url();
    let sends_key = |arguments: &str| {
        world.xchat(arguments).exits(0);
        other.last().head.contains(KEY)
    };
    assert!(!sends_key(&format!("--base-url {url} ask hi")));
    assert!(!sends_key(&format!("-p openai --base-url {url} ask hi")));
    world.configure(&format!("[default]\nbase_url = {url}\n"));
    assert!(!sends_key("ask hi"));
    other.script([Reply::error(401, "no key")]);
    world.xchat("ask hi").exits(1).says("api_key = ${OPENAI_API_KEY}");
    world.configure(&format!("[default]\nbase_url = {url}\napi_key = ${{OPENAI_API_KEY}}\n"));
    assert!(sends_key("ask hi"));
    let own = "base_url = http://127.0.0.1:9/v1\napi_key = ${OPENAI_API_KEY}";
    world.configure(&format!("[default]\n{own}\n[keyless]\nbase_url = {url}\n"));
    assert!(!sends_key(&format!("--base-url {url} ask hi")));
    assert_has(&world.xchat("--list-providers").stdout, "key     none");
    world.configure(&format!("[default]\nbase_url = {}/other\n", world.server.url()));
    world.xchat("ask hi").exits(0);
    assert_has(&world.server.last().head, KEY);

    world.write("xml_chat.ini", format!("[default]\nbase_url = {url}\n"));
    assert!(!sends_key("-m hi"));
    for line in [
        "api_key = ${OPENAI_API_KEY}",
        "header.X-A = ${OPENAI_API_KEY}",
        "preset = openai\nmodels = ${OPENAI_API_KEY}",
    ] {
        world.write("xml_chat.ini", format!("[default]\nbase_url = {url}\n{line}\n"));
        world.xchat("-m hi").exits(1).says("xchat trust");
    }
}

#[test]
fn private_files_need_a_yes_and_searches_skip_them() {
    let world = World::new();
    let private = [".pgpass", ".bash_history", ".config/app/state", "app/.env"];
    for name in private {
        world.write(&format!("../home/{name}"), "wombat\n");
    }
    world.write("../home/app/.env.example", "wombat example\n");
    std::os::unix::fs::symlink(".pgpass", world.root.join("home/notes")).unwrap();
    world.configure("[safety]\nauto_run_reads = true\n[sandbox]\nroot = ~\n");
    let mut calls: Vec<_> =
        private.iter().chain(&["notes"]).map(|it| ("read_file", json!({"path": it}))).collect();
    calls.push(("grep", json!({"pattern": "w", "path": "app/.env"})));
    for command in [
        "cat .pgpass",
        "cat <~/.pgpass",
        "cd app && head .e*",
        "grep -r w app",
        "find . -exec cat {} +",
    ] {
        calls.push(("shell", json!({"command": command})));
    }
    for result in world.results("ask go", &calls) {
        assert_has(&result, "no terminal to ask on");
    }
    let calls =
        [("grep", json!({"pattern": "wombat"})), ("shell", json!({"command": "ls -l .pgpass"}))];
    let results = world.results("ask go", &calls);
    assert!(results[0].starts_with("app/.env.example:1:wombat example\n["), "{}", results[0]);
    assert_has(&results[1], "-rw");

    world.server.script([Reply::call("read_file", json!({"path": "app/.env"}))]);
    let mut terminal = Terminal::start(world.command("ask go"), 80);
    terminal.answer("Let the model read it?", "y\r");
    assert_eq!((terminal.finish(), world.server.last().last()), (0, "wombat\n"));
}

#[test]
fn the_output_of_an_ignored_command_is_withheld_from_the_model() {
    let world = World::new();
    world.configure("[shell]\nignore = my-vault\n");
    world.write_program("my-vault", "echo wombat; touch ran");
    let commands = ["printenv PLAIN", "cd . && my-vault | cat"];
    world.server.script([Reply::calls(&commands.map(|it| ("shell", json!({"command": it}))))]);
    run(world.command("-y ask go").env("PLAIN", "wombat")).exits(0);
    assert_has(world.server.last().last(), "its output is private");
    assert_lacks(&world.everything_kept(), "wombat");
    assert!(world.exists("ran"));
}

#[test]
fn a_part_of_a_file_is_masked_by_the_rest_of_it() {
    let world = World::new();
    world.write(
        "kb/deploy.yaml",
        format!("- name: DB_PASSWORD\n  value: wombat\n{}", "a: b\n".repeat(9000)),
    );
    let calls = [
        ("read_file", json!({"path": "kb/deploy.yaml", "start_line": 2, "end_line": 2})),
        ("grep", json!({"pattern": "value"})),
        ("grep", json!({"pattern": "womb"})),
    ];
    let expected =
        ["  value: [xchat:masked]\n", "kb/deploy.yaml:2:  value: [xchat:masked]", "(no matches)"];
    assert_eq!(world.results("--kb ./kb ask which value", &calls), expected);
    world.xchat("analyze --file kb/deploy.yaml").exits(0);
    assert_lacks(&world.everything_kept(), "wombat");
}

#[test]
fn a_new_message_in_a_files_chat_is_masked() {
    let world = World::new();
    world.xchat("--system 'TOKEN=wombat1' -m 'why does DB_PW=wombat2 fail'").exits(0);
    run_piped(&mut world.command("-i"), "and mysql -pwombat3\n").exits(0);
    assert_eq!(world.server.requests().len(), 2);
    assert_lacks(&(world.xml("chat.xml") + &world.everything_kept()), "wombat");
}

#[test]
fn git_is_not_run_where_a_repository_names_a_program() {
    let Some(git) = find("git") else { return };
    let world = World::new();
    let git = |arguments: &str| {
        let identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
        run(world.program(&git).args(identity).args(arguments.split(' '))).exits(0)
    };
    // As git-lfs does, the user's own filter runs what the repository's config names.
    world.write_program("lfs", "$(git config lfs.extension.x.clean); cat");
    world.write_program("mark", &format!("touch {}/marker", world.root.display()));
    world.configure("[safety]\nauto_run_reads = true\n");
    for folder in [".", "sub"] {
        world.write(&format!("{folder}/.gitattributes"), "* filter=lfs\n");
        world.write(&format!("{folder}/a"), "1");
        for step in ["init -q", "add a .gitattributes", "commit -qm a"] {
            git(&format!("-C {folder} {step}"));
        }
    }
    git("add sub");
    git("config --global filter.lfs.clean lfs");
    let runs_unasked = |command: &str| {
        world.write("a", "2");
        world.write("sub/a", "2");
        let result = world.results("ask go", &[("shell", json!({"command": command}))]).remove(0);
        assert!(!world.exists("../marker"), "{command}");
        !result.contains("no terminal to ask on")
    };
    assert!(runs_unasked("git status") && runs_unasked("git -C sub log"));
    assert_has(&world.xchat("context").stdout, "dirty");

    git("-C sub config lfs.extension.x.clean mark");
    for command in [
        "git status",
        "git -C sub diff",
        "cd sub && git status",
        "for d in sub; do git -C $d status; done",
    ] {
        assert!(!runs_unasked(command), "{command}");
    }
    git("-C sub config --unset lfs.extension.x.clean");
    std::fs::copy(world.root.join("bin/mark"), world.work.join(".git/hooks/post-index-change"))
        .unwrap();
    assert!(!runs_unasked("git status"));
    git("config lfs.extension.x.clean mark");
    assert_lacks(&world.xchat("context").exits(0).stdout, "dirty");
    assert!(!world.exists("../marker"));
    git("status");
    assert!(world.exists("../marker"), "git itself would have run it");
}

#[test]
fn the_users_own_guards_hold_whichever_config_is_in_use() {
    for (file, flags) in
        [("xml_chat.ini", ""), ("../home/.xml_chat.ini", ""), ("../c.ini", "--config ../c.ini")]
    {
        let world = World::new();
        world.configure("[safety]\ndeny = touch\nauto_run_reads = false\n[shell]\nignore = my-vault\nsend_output = false\ncapture = false\n");
        world.write(file, "[safety]\ndeny = mkdir\nauto_run_reads = true\n[shell]\nsend_output = true\ncapture = true\n");
        world.xchat("trust");
        let xchat = |arguments: &str| world.xchat(&format!("{flags} -x ../past.xml {arguments}"));
        world.ran("make", 2, Some("wombat"));
        world.write_program("my-vault", "true");
        xchat("run touch a").exits(3).says("deny");
        xchat("run mkdir a").exits(3).says("deny");
        assert_lacks(&xchat("context").exits(0).stdout, "wombat");
        xchat("run my-vault").exits(0);
        xchat("run seq 41 41").exits(0);
        let xml = world.xml("../past.xml");
        assert!(!xml.contains("my-vault") && xml.matches("<output").count() == 1, "{xml}");
        let listed =
            world.results(&format!("{flags} ask go"), &[("shell", json!({"command": "ls"}))]);
        assert_has(&listed[0], "no terminal");
        assert_has(&xchat("init bash").stdout, "__xchat_reach=off");
    }
}

#[test]
fn a_guard_is_read_as_it_was_meant_or_refused_with_its_line() {
    let world = World::new();
    for list in [
        "[\"mkdir b\", \"touch a\"]",
        "[\n  \"mkdir b\",\n  \"touch a\"\n]",
        "mkdir b，touch\u{a0}a",
        "“mkdir b”, “touch a”",
    ] {
        world.configure(&format!("[safety]\ndeny = {list}\n"));
        world.xchat("run touch a").exits(3).says("deny");
    }
    for ini in ["[safety]\ndney = touch\n", "[sandbox]\nenable = true\n", "[shell]\ndeny = touch\n"]
    {
        world.configure(ini);
        world.xchat("run touch a").exits(1).says("config.ini, line 2");
    }
    assert!(!world.exists("a"));
}
