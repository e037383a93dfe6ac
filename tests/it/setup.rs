//! `xchat setup` and `xchat doctor`.

use crate::providers::closed_port;
use crate::support::shell::{Capture, Family, Setup};
use crate::support::terminal::Terminal;
use crate::support::world::{KEY, run};
use crate::support::*;

const CONFIG: &str = "../home/.config/xchat/config.ini";

crate::in_each_shell!(
    the_added_lines_work_and_come_out_again,
    doctor_sees_hooks_keys_and_capture,
    doctor_names_what_has_taken_a_key,
    doctor_sees_hooks_that_no_longer_fire,
);

#[test]
fn a_service_is_chosen_tried_and_written_with_no_key() {
    let world = World::new();
    let models: Vec<_> = (0..30).map(|number| format!("model-{number}")).collect();
    world.server.offer_models(&models.iter().map(String::as_str).collect::<Vec<_>>());
    let mut terminal = world.terminal("setup --shell bash");
    terminal.answer("A number", "other\r");
    terminal.answer("Its address: ", &format!("{}\r", world.server.url()));
    terminal.wait_for("Where is the key?");
    terminal.answer("A number", "\r");
    terminal.answer("The variable", "TEAM_KEY\r");
    terminal.answer("The key", "wombat-own-key\r");
    terminal.wait_for("and 10 more");
    terminal.answer("A number", "-27\r");
    terminal.wait_for("+models = model-27");
    terminal.answer("Make this change? [Y/n] ", "\r");
    terminal.answer("Capture output? [y/N] ", "y\r");
    terminal.answer("Guard the commands that you type? [Y/n] ", "\r");
    terminal.wait_for("init bash --capture --guard");
    terminal.answer("Make this change? [Y/n] ", "n\r");
    assert_eq!(terminal.finish(), 0);
    assert!(!world.exists("../home/.bashrc") && !terminal.text().contains("wombat"));
    assert_has(&world.server.last().head, "bearer wombat-own-key");
    let written = format!(
        "[default]\npreset = other\nbase_url = {}\napi_key = ${{TEAM_KEY}}\nmodels = model-27\n",
        world.server.url()
    );
    assert_eq!(world.read(CONFIG), written);
    run(world.command("ask hi").env("TEAM_KEY", "k")).exits(0);
    assert_eq!(world.server.last().body["model"], "model-27");
}

#[test]
fn flags_make_it_scriptable_and_nothing_in_the_config_is_lost() {
    let world = World::new();
    let old = "; mine\n[Default]  ; old\nmodels = old\n[previous]\n[safety]\ndeny = reboot";
    world.configure(old);
    let setup = |flags: &str| {
        world.xchat(&format!(
            "setup -p deepseek --base-url {} --no-hook {flags}",
            world.server.url()
        ))
    };
    setup("").exits(3).says("no terminal");
    setup("-y").exits(1).says("$DEEPSEEK_API_KEY is not set");
    for flags in
        ["--api-key sk-wombat", "--key-env sk-wombat", "--key-env wombat_key", "--key-cmd wombat"]
    {
        assert_lacks(&setup(&format!("-y {flags}")).exits(2).stderr, "wombat");
    }
    assert_lacks(&setup("-y --key-cmd 'echo wombat0123456789'").exits(2).stderr, "wombat");
    world.xchat("setup -y --no-hook --model other").exits(2).says("which service");
    world.server.script([Reply::error(401, "no")]);
    setup("-y --key-cmd 'cat ../none || echo k'").exits(1).says("came from api_key_cmd");
    assert_eq!(world.read(CONFIG), old);

    setup("-y --key-cmd 'cat ../none || echo k'").exits(0).says("answers");
    let written = world.read(CONFIG);
    assert!(written.starts_with(&old.replace("Default", "previous-2")), "{written}");
    assert_has(&written, "\napi_key_cmd = cat ../none || echo k\n");
    setup("-y --key-cmd 'cat ../none || echo k'").exits(0).says("says so already");
    assert_eq!(world.read(CONFIG), written);
}

#[test]
fn ollama_is_found_and_fetches_a_model_with_a_progress_bar() {
    let world = World::new();
    let setup = |flags: &str, port: u16| {
        let mut command = world.command(&format!("setup -p ollama --no-hook {flags}"));
        command.env("OLLAMA_HOST", format!(":{port}")).env("PATH", "/nonexistent");
        command
    };
    run(&mut setup("-y", closed_port())).exits(1).says("Install Ollama");
    run(&mut setup("-y", world.server.port)).exits(1).says("--pull");
    let (half, done) = (
        json!({"status": "pulling", "total": 4_000_000, "completed": 2_000_000}),
        json!({"status": "success"}),
    );
    world.server.script([
        Reply::Raw(format!("{half}\n")),
        Reply::Raw("{\"error\":\"disk full\"}\n".into()),
        Reply::Beat(format!("{half}\n")),
    ]);
    run(&mut setup("-y --pull", world.server.port)).exits(1).says("ollama pull qwen2.5-coder:");
    run(&mut setup("-y --pull", world.server.port)).exits(1).says("disk full");
    let mut terminal = Terminal::start(setup("", world.server.port), 80);
    terminal.answer("A number", "\r");
    terminal.answer("Download", "\r");
    terminal.wait_for("[##########          ] 50% of 4 MB");
    terminal.send(terminal::CTRL_C);
    assert!(terminal.finish() == 130 && !world.exists(CONFIG));

    world.server.script([Reply::Raw(format!("{half}\n{done}\n"))]);
    run(&mut setup("-y --pull", world.server.port)).exits(0);
    let requests = world.server.requests();
    let [.., pull, trial] = requests.as_slice() else { panic!() };
    assert!(pull.head.starts_with("post /api/pull ") && pull.body["model"] == trial.body["model"]);
    assert!(world.read(CONFIG).contains("models = qwen2.5-coder:") && !trial.head.contains(KEY));
}

fn the_added_lines_work_and_come_out_again(mut setup: Setup) {
    setup.before = setup.pick("", "autoload -Uz compinit; compinit -u -D", "").into();
    let (command, world, name) = (setup.command(), &setup.world, setup.pick("bash", "zsh", "fish"));
    let file = format!("../home/{}", setup.pick(".bashrc", ".zshrc", ".config/fish/config.fish"));
    let add = format!("setup --shell {name} --yes");
    world.xchat(&add).exits(0).says("loads the hooks already");
    let own =
        [world.read(&file).replace(&setup.load("xchat init SHELL"), "").as_bytes(), b"# \xff\n"]
            .concat();
    world.write(&file, &own);
    world.xchat(&format!("{add} --capture")).exits(0).says("--capture");
    world.xchat(&add).exits(0).says("has the hook line already");
    world.xchat(&format!("{add} --no-capture")).exits(0);
    let bytes = || std::fs::read(world.work.join(&file)).unwrap();
    assert_eq!(String::from_utf8_lossy(&bytes()).matches(" init ").count(), 1);

    world.configure("[wombat]\n[default]\n");
    world.write("notes.xml", "");
    world.server.script([Reply::command("echo made")]);
    let shell = setup.start_as(command);
    for (keys, line) in [
        ("xchat doc\t-p wom\t", "xchat doctor -p wombat"),
        ("--capab\tkub\t", "--capability kubectl"),
        ("-x not\t", "-x notes.xml"),
    ] {
        shell.send(keys);
        shell.wait_for(line);
    }
    shell.send("\x15");
    shell.wait_for_line("");
    shell.request("make it", "echo made");
    world.xchat("setup --remove --yes").exits(0);
    assert_eq!(bytes(), own);
}

#[test]
fn a_block_with_no_end_is_left_alone() {
    let world = World::new();
    let block = "# >>> xchat >>>\nhook\n# <<< xchat <<<\n";
    for after in ["", block] {
        let text = format!("# >>> xchat >>>\nalias mine=1\n{after}");
        world.write("../home/.bashrc", &text);
        world.write("../home/.zshrc", format!("a\n{block}b\n{block}c"));
        world.xchat("setup --remove --yes").exits(1).says(".bashrc, line 1");
        world.xchat("setup --shell bash --yes").exits(1).says(".bashrc, line 1");
        assert_eq!(world.read("../home/.bashrc"), text);
        assert_eq!(world.read("../home/.zshrc"), "a\nb\nc");
    }
}

#[test]
fn the_users_own_lines_are_neither_shown_nor_mistaken_for_a_hook() {
    let world = World::new();
    let text = "echo 'try xchat init bash'\nexport TOKEN=wombat";
    world.write("../home/.bashrc", text);
    let outcome = world.xchat("setup --shell bash --yes").exits(0);
    assert_lacks(&(outcome.stdout + &outcome.stderr), "wombat");
    assert!(world.read("../home/.bashrc").starts_with(&format!("{text}\n# >>> xchat")));
}

#[test]
fn zsh_is_asked_where_its_file_is() {
    if find("zsh").is_none() {
        return;
    }
    let world = World::new();
    world.write("../home/.zshenv", "echo hello; ZDOTDIR=~/zsh\n");
    world.xchat("setup --shell zsh --yes").exits(0);
    assert_has(&world.read("../home/zsh/.zshrc"), "init zsh");
}

/// What `xchat doctor` prints in a shell, on one line for each finding.
fn doctor_in(setup: &Setup) -> String {
    let shell = setup.start();
    shell.run("true");
    shell.run("xchat doctor >report");
    setup.world.read("report")
}

fn doctor_sees_hooks_keys_and_capture(setup: Setup) {
    let report = doctor_in(&setup.with(Capture::Proxy));
    for finding in
        ["They fire", "Ctrl-G is bound", "Ctrl-] is bound", "through the proxy", "scripted answers"]
    {
        assert_has(&report, finding);
    }
    assert_lacks(&report, "FAIL");
}

fn doctor_names_what_has_taken_a_key(mut setup: Setup) {
    setup.after = setup
        .pick(
            r#"bind -x '"\C-g": wombat'"#,
            "wombat() { : }; zle -N wombat; bindkey '^G' wombat",
            r"bind \cg wombat",
        )
        .into();
    let report = doctor_in(&setup);
    [
        "Ctrl-G is taken by wombat.",
        "command_key",
        "Ctrl-] is bound",
        "cannot see what your commands print",
    ]
    .iter()
    .for_each(|finding| assert_has(&report, finding));
}

fn doctor_sees_hooks_that_no_longer_fire(mut setup: Setup) {
    setup.after = setup
        .pick("unset PROMPT_COMMAND", "precmd_functions=()", "functions -e __xchat_postexec")
        .into();
    assert_has(&doctor_in(&setup), "did not fire");
    if setup.family == Family::Bash {
        setup.after = "drop() { unset PROMPT_COMMAND; }; alias true=drop".into();
        assert_has(&doctor_in(&setup), "did not fire");
    }
}

#[test]
fn doctor_gives_each_fault_a_remedy_and_no_secret() {
    let world = World::new();
    world.write("../home/.xml_chat.ini", "[default]\napi_key = wombat-own-key\nmodles = x\n");
    world.configure("");
    world.server.script([Reply::error(401, "wombat-own-key is wrong")]);
    let outcome = world.xchat("doctor").exits(1);
    for finding in [
        ".xml_chat.ini, since",
        "config.ini is not read",
        "`modles`",
        "came from api_key in [default]",
        "`xchat setup` adds them",
        "sandbox",
        "preview",
        "manuals",
    ] {
        assert_has(&outcome.stdout, finding);
    }
    assert_lacks(&(outcome.stdout.clone() + &outcome.stderr), "wombat-own-key");
    let lines: Vec<_> = outcome.stdout.lines().collect();
    assert!(
        lines.windows(2).all(|pair| !pair[0].starts_with("FAIL") || pair[1].starts_with("    "))
    );

    world.write("../home/.xml_chat.ini", "[shell]\nhistory = many\n");
    assert_has(&world.xchat("doctor").exits(1).stdout, "line 2");
    world.write("../home/.xml_chat.ini", "");
    world.xchat("doctor --offline");
    assert_eq!(world.server.requests().len(), 1);
}
