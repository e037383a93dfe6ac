//! Ctrl-G in real shells.

use crate::support::shell::{Family, Setup};
use crate::support::terminal::{CTRL_C, CTRL_G, View};
use crate::support::world::texts;
use crate::support::*;

crate::in_each_shell!(
    words_become_a_command_that_runs_in_the_shell,
    it_works_after_other_tools,
    it_works_before_other_tools,
    it_works_in_both_vi_modes,
    the_typed_words_survive_every_failure,
    a_proposal_that_ends_the_shell_is_recorded,
    history_expansion_does_not_change_a_proposal,
    a_second_press_revises,
    danger_reaches_the_line_only_after_yes,
    an_enter_typed_ahead_runs_nothing,
    a_narrow_window_redraws_cleanly_with_chinese,
    a_command_of_several_lines_stays_whole,
    a_key_in_use_is_left_alone_and_another_can_be_chosen,
);

fn words_become_a_command_that_runs_in_the_shell(setup: Setup) {
    setup.world.server.script([Reply::call("list_dir", json!({}))]);
    main_job(&setup);
    let requests = setup.world.server.requests();
    assert_eq!(requests[1].last(), "inner dir/");
    assert_eq!(
        requests[0].tools(),
        [
            "read_file",
            "list_dir",
            "grep",
            "glob",
            "shell",
            "get_time",
            "read_manual",
            "read_output"
        ]
    );
}

/// Types a request, presses Ctrl-G and Enter, and checks all that should follow from it.
fn main_job(setup: &Setup) {
    let world = &setup.world;
    let command = "cd 'inner dir'; sh -c 'exit 7'";
    world.write("inner dir/file", "");
    world.server.script([Reply::command(command)]);
    let shell = setup.start();
    shell.run("sh -c 'exit 3'");
    shell.request("go into the inner folder", command);
    assert_has(&shell.text(), "[read] Does the job.\n");
    shell.press("\r", "");
    assert_has(&world.only_session(), "exit=\"7\"");
    shell.run("history >../listed");
    assert_has(&world.read("listed"), command);
    assert_lacks(&world.read("listed"), "go into");
    let screen = shell.text();
    assert!(
        !screen.contains("unbound") && !screen.contains("not found") && !screen.contains("rror"),
        "{screen}"
    );
    shell.exit();

    let (xml, work) = (world.only_session(), world.work.display());
    let name = setup.pick("bash", "zsh", "fish");
    assert_eq!(texts(&xml, "user"), ["go into the inner folder"]);
    assert_has(texts(&xml, "context")[0], &format!("Shell: {name} "));
    assert_has(texts(&xml, "context")[0], &format!("Working folder: {work}"));
    assert_eq!(texts(&xml, "line"), ["sh -c 'exit 3'", command, "history >../listed"]);
    assert_has(
        &xml,
        &format!("<command by=\"user\" cwd=\"{work}\" shell=\"{name}\" exit=\"7\" time=\"2"),
    );
    assert_has(&xml, &format!("cwd=\"{work}/inner dir\""));
    assert_has(world.server.requests()[0].last(), "$ sh -c 'exit 3'  (exit 3)");
    assert_eq!(world::files_below(&world.root.join("run/xchat")).len(), 0);
}

fn other_tools(setup: &Setup) -> Option<String> {
    for tool in ["starship", "zoxide", "fzf"] {
        find(tool)?;
    }
    setup.world.write(
        "../home/.config/starship.toml",
        "add_newline = false\nformat = \"top\\nready> \"\n",
    );
    let strictness =
        setup.pick("set -u; HISTCONTROL=ignoreboth", "setopt nounset histignorespace", "");
    let tools =
        ["starship init SHELL", "zoxide init SHELL", "fzf --SHELL"].map(|tool| setup.load(tool));
    Some(format!("{}\n{strictness}", tools.join("\n")))
}

fn it_works_after_other_tools(mut setup: Setup) {
    let Some(lines) = other_tools(&setup) else { return };
    setup.before = lines;
    beside_other_tools(&setup);
}

fn it_works_before_other_tools(mut setup: Setup) {
    let Some(lines) = other_tools(&setup) else { return };
    setup.after = lines;
    beside_other_tools(&setup);
}

fn beside_other_tools(setup: &Setup) {
    main_job(setup);
    let known = world::run(setup.world.program("zoxide").args(["query", "--list"]));
    assert_has(&known.stdout, "inner dir");
}

fn it_works_in_both_vi_modes(mut setup: Setup) {
    setup.after = setup.pick("set -o vi", "bindkey -v", "fish_vi_key_bindings").into();
    setup.world.server.script([Reply::command("touch one"), Reply::command("touch two")]);
    let shell = setup.start();
    shell.request("make one", "touch one");
    shell.press("\r", "");
    shell.type_line("make two");
    // In command mode the cursor stands on the last character.
    shell.send("\x1b");
    shell.wait_for_line("make tw");
    shell.send(CTRL_G);
    shell.wait_for("ready> touch two");
    shell.press("\r", "");
    assert!(setup.world.exists("one") && setup.world.exists("two"));
}

fn the_typed_words_survive_every_failure(setup: Setup) {
    let server = &setup.world.server;
    server.script([
        Reply::error(401, "Incorrect API key"),
        Reply::text("Which folder?"),
        Reply::Stall(""),
    ]);
    let shell = setup.start();
    shell.request("my words", "my words");
    assert_has(&shell.text(), "401: Incorrect API key");
    shell.send(CTRL_G);
    shell.wait_for("your answer:");
    shell.press("\r", "my words");
    assert_has(&shell.text(), "Which folder?");
    shell.send(CTRL_G);
    wait_until("the third request", || server.requests().len() == 3);
    shell.wait_for("thinking");
    shell.press(CTRL_C, "my words");
    assert_lacks(&shell.text(), "thinking");
    assert_eq!(texts(&setup.world.only_session(), "user"), ["my words"]);
}

fn a_proposal_that_ends_the_shell_is_recorded(setup: Setup) {
    setup.world.server.script([Reply::command("echo bye; exit 5")]);
    let mut shell = setup.start();
    shell.request("leave", "echo bye; exit 5");
    shell.send("\r");
    assert_eq!(shell.finish(), 5);
    assert_eq!(texts(&setup.world.only_session(), "line"), ["echo bye; exit 5"]);
    assert_has(&setup.world.only_session(), "exit=\"5\"");
}

fn history_expansion_does_not_change_a_proposal(setup: Setup) {
    let command = r#"echo "a!!b" >out"#;
    setup.world.server.script([Reply::command(command)]);
    let shell = setup.start();
    shell.run("true");
    let escaped = r#"echo "a"\!""\!"b" >out"#;
    shell.request("write it", setup.pick(escaped, escaped, command));
    shell.press("\r", "");
    assert_eq!(setup.world.read("out"), "a!!b\n");
}

fn a_second_press_revises(setup: Setup) {
    setup.world.server.script([Reply::command("head -n 5 a"), Reply::command("head -n 10 a")]);
    let shell = setup.start();
    shell.request("first lines", "head -n 5 a");
    shell.send(CTRL_G);
    shell.answer("what to change:", CTRL_C);
    shell.wait_for_line("head -n 5 a");
    shell.send(CTRL_G);
    shell.answer("what to change:", "改成十行\r");
    shell.wait_for_line("head -n 10 a");
    assert!(setup.world.server.last().last().ends_with("head -n 5 a\n```\n改成十行"));
}

fn danger_reaches_the_line_only_after_yes(setup: Setup) {
    setup.world.server.script(vec![Reply::command("rm -r old"); 3]);
    let shell = setup.start();
    shell.type_line("tidy up");
    for (typed, line) in [("y\r", "tidy up"), (CTRL_C, "tidy up"), ("yes\r", "rm -r old")] {
        shell.send(CTRL_G);
        shell.answer("Put it on the line?", typed);
        shell.wait_for_line(line);
    }
    assert_has(&shell.text(), "│ rm -r old");
    assert_has(&setup.world.only_session(), "`rm -r old` did not run: declined");
}

fn an_enter_typed_ahead_runs_nothing(setup: Setup) {
    let world = &setup.world;
    // The key command holds the request back until Enter has been typed.
    world.configure("[default]\napi_key_cmd = touch asked; until [ -e typed ]; do sleep 0.01; done; echo some-key\n");
    world.server.script([Reply::command("touch ran")]);
    let shell = setup.start();
    shell.type_line("do it");
    shell.send(CTRL_G);
    wait_until("the widget is at work", || world.exists("asked"));
    shell.send("\r");
    world.write("typed", "");
    shell.wait_for_line("touch ran");
    shell.send("X");
    shell.wait_for_line("touch ranX");
    assert!(!world.exists("ran"));
}

fn a_narrow_window_redraws_cleanly_with_chinese(mut setup: Setup) {
    setup.columns = 40;
    setup
        .world
        .server
        .script([Reply::text("```\nls 文档\n```\n按名称列出文档目录里的全部文件，每个一行。")]);
    let shell = setup.start();
    shell.request("a把文档目录里的全部文件都按照名称列出来", "ls 文档");
    let expected = [
        "top",
        "ready> a把文档目录里的全部文件都按照名称",
        "列出来",
        "[只读] 按名称列出文档目录里的全部文件，",
        "       每个一行。",
        "top",
        "ready> ls 文档",
    ];
    shell
        .wait(&expected.join("\n"), |view| View::rows(view).ends_with(&expected.map(String::from)));
}

fn a_command_of_several_lines_stays_whole(setup: Setup) {
    let command = "echo 'a\n\nb' >out\necho c >>out";
    setup.world.server.script([Reply::command(command)]);
    let shell = setup.start();
    shell.request("write it", command);
    shell.press("\r", "");
    assert_eq!(setup.world.read("out"), "a\n\nb\nc\n");
    shell.exit();
    let xml = setup.world.only_session();
    let recorded = texts(&xml, "line").join("\n");
    assert!(
        recorded.starts_with("echo 'a\n") && recorded.ends_with("b' >out\necho c >>out"),
        "{xml}"
    );
}

fn a_key_in_use_is_left_alone_and_another_can_be_chosen(mut setup: Setup) {
    setup.before = match setup.family {
        Family::Bash => r#"bind '"\C-g": "mine"'"#,
        Family::Zsh => "bindkey -s '^G' mine",
        Family::Fish => r"bind \cg 'commandline -i mine'",
    }
    .into();
    let shell = setup.start();
    shell.send(CTRL_G);
    shell.wait_for_line("mine");

    setup.world.configure("[shell]\ncommand_key = ctrl-t\n");
    setup.world.server.script([Reply::command("pwd")]);
    let shell = setup.start();
    shell.type_line("where am i");
    shell.press("\x14", "pwd");
}
