//! What the hooks record, and what they leave undisturbed.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use crate::support::shell::{Family, Setup};
use crate::support::terminal::{CTRL_G, Terminal};
use crate::support::world::{XCHAT, files_below, run, texts};
use crate::support::*;

crate::in_each_shell!(
    statuses_and_the_last_argument_are_kept,
    a_prompt_starts_no_process,
    private_commands_and_secrets_leave_no_trace,
    loading_twice_records_once,
    the_shell_outlives_the_binary_and_the_journal,
    a_shell_that_never_asks_leaves_nothing,
    a_hang_up_saves_the_rest,
    a_closed_window_loses_nothing,
    a_dead_shell_is_recovered,
    a_script_that_loads_the_hooks_is_unaffected,
);

fn statuses_and_the_last_argument_are_kept(setup: Setup) {
    setup.world.server.script([Reply::text("no")]);
    let shell = setup.start();
    let report = setup.pick(
        "echo :$? ${PIPESTATUS[*]}:",
        "echo :$? ${pipestatus}:",
        "echo \":$status $pipestatus:\"",
    );
    for presses_the_key in [false, true] {
        shell.run("sh -c 'exit 3' | sh -c 'exit 4'");
        shell.type_line(report);
        if presses_the_key {
            shell.press(CTRL_G, report);
        }
        shell.press("\r", "");
        assert!(shell.text().ends_with(":4 3 4:\ntop\nready> "), "{}", shell.text());
    }
    if setup.family != Family::Fish {
        shell.run("true last-one");
        shell.request("echo :${_}:", "echo :${_}:");
        shell.press("\r", "");
        assert_has(&shell.text(), ":last-one:");
    }
}

fn a_prompt_starts_no_process(setup: Setup) {
    let shell = setup.start();
    let pid = setup.pick("$$", "$$", "$fish_pid");
    // Field 11 of its stat counts the page faults of the children that a process has waited for.
    let note = |file: &str| shell.run(&format!("read stat </proc/{pid}/stat; echo $stat >{file}"));
    let faults = |file: &str| setup.world.read(file).split(' ').nth(10).unwrap().to_owned();
    shell.run("true");
    note("before");
    for line in ["true", "true", "false", " true", "cd ."] {
        shell.run(line);
    }
    note("after");
    assert_eq!(faults("before"), faults("after"));
    shell.run("sh -c true");
    note("control");
    assert_ne!(faults("before"), faults("control"));
}

fn private_commands_and_secrets_leave_no_trace(setup: Setup) {
    let world = &setup.world;
    world.configure("[shell]\nignore = true vault*\n");
    let shell = setup.start();
    for line in
        ["true one", " true PRIVATE-1", "true vault-PRIVATE-2", "true two", " true PRIVATE-3"]
    {
        shell.run(line);
        assert_lacks(&world.everything_kept(), "PRIVATE");
    }
    if setup.family == Family::Fish {
        shell.run("set -g fish_private_mode 1");
        shell.run("true PRIVATE-4");
        shell.run("set -e fish_private_mode");
    }
    shell.run("false; true vault PRIVATE-5");
    shell.run("true DB_PASSWORD=PRIVATE-6");
    shell.run("xchat ask hello");
    shell.exit();
    assert_lacks(&world.everything_kept(), "PRIVATE");
    let xml = world.only_session();
    let mut lines = texts(&xml, "line");
    lines.retain(|line| *line != "set -e fish_private_mode");
    assert_eq!(lines, ["true one", "true two", "true DB_PASSWORD=[xchat:masked]"]);
}

fn loading_twice_records_once(mut setup: Setup) {
    setup.after = setup.load("xchat init SHELL");
    let shell = setup.start();
    shell.run("xchat ask one");
    shell.run(&setup.after);
    shell.run("sleep 0.2");
    shell.run("xchat ask two");
    let xml = setup.world.only_session();
    assert_eq!(texts(&xml, "user"), ["one", "two"]);
    assert_eq!(texts(&xml, "line"), [setup.after.as_str(), "sleep 0.2"]);
    assert_eq!(texts(&xml, "context").len(), 2, "what has not changed is written once");
    // bash 4 has no clock finer than a second.
    let millis: u64 =
        xml.rsplit(" ms=\"").next().unwrap().split('"').next().unwrap().parse().unwrap();
    assert!(millis >= 200 || setup.name == "bash4", "{xml}");
}

fn the_shell_outlives_the_binary_and_the_journal(setup: Setup) {
    let world = &setup.world;
    let binary = world.root.join("bin/xchat");
    fs::remove_file(&binary).unwrap();
    run(world.program("cp").arg(XCHAT).arg(&binary)).exits(0);
    let shell = setup.start();
    fs::remove_dir_all(world.root.join("run/xchat")).unwrap();
    shell.run("echo quiet");
    assert!(shell.text().ends_with("echo quiet\nquiet\ntop\nready> "), "{}", shell.text());

    // The next use of xchat makes the journal again.
    shell.run("xchat ask one");
    shell.run("true back");
    shell.run("xchat ask two");
    assert_has(world.server.last().last(), "$ true back");

    fs::remove_file(&binary).unwrap();
    shell.run(setup.pick("PATH=/nowhere; hash -r", "PATH=/nowhere", "set PATH /nowhere"));
    shell.request("echo still here", "echo still here");
    shell.press("\r", "");
    assert!(shell.text().ends_with("\nstill here\ntop\nready> "), "{}", shell.text());
    shell.exit();
}

fn a_shell_that_never_asks_leaves_nothing(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    shell.run("true noted");
    shell.run("xchat context >seen");
    assert_has(&world.read("seen"), "$ true noted  (exit 0)");
    for file in files_below(&world.root.join("run/xchat")) {
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&file), mode(file.parent().unwrap())), (0o600, 0o700));
    }
    shell.exit();
    assert_eq!(world.everything_kept(), "");
    assert_eq!(fs::read_dir(world.root.join("run/xchat")).unwrap().count(), 0);
}

fn ends_by(end: fn(&mut Terminal), setup: &Setup) {
    let mut shell = setup.start();
    shell.run("xchat ask hello");
    shell.run("true afterwards");
    end(&mut shell);
    shell.finish();
}

fn a_hang_up_saves_the_rest(setup: Setup) {
    let hang_up = |shell: &mut Terminal| {
        shell.signal(Signal::SIGHUP);
        // bash puts off a signal that comes just before it waits for a key, until the line ends.
        shell.send_if_open("\r");
    };
    ends_by(hang_up, &setup);
    assert_eq!(texts(&setup.world.only_session(), "line"), ["true afterwards"]);
}

/// The signal can reach bash on its way out, before its exit trap. The next shell then does the work.
fn a_closed_window_loses_nothing(setup: Setup) {
    ends_by(Terminal::hang_up, &setup);
    setup.start().exit();
    assert_eq!(texts(&setup.world.only_session(), "line"), ["true afterwards"]);
}

fn a_dead_shell_is_recovered(setup: Setup) {
    ends_by(|terminal| terminal.signal(Signal::SIGKILL), &setup);
    assert_lacks(&setup.world.only_session(), "afterwards");
    setup.start().exit();
    assert_eq!(texts(&setup.world.only_session(), "line"), ["true afterwards"]);
    assert_eq!(fs::read_dir(setup.world.root.join("run/xchat")).unwrap().count(), 0);
}

fn a_script_that_loads_the_hooks_is_unaffected(setup: Setup) {
    let script = format!("{}; echo ok", setup.load("xchat init SHELL"));
    let outcome = run(setup.world.program(&setup.program).args(["-c", &script])).exits(0);
    assert_eq!((outcome.stdout.as_str(), outcome.stderr.as_str()), ("ok\n", ""));
    assert!(!setup.world.exists("../run/xchat"));
}

crate::in_each_shell!(@ repeats_are_recorded_and_the_history_is_as_it_would_be: bash, bash4);
crate::in_each_shell!(@ the_users_own_hooks_and_traps_still_run: bash, bash4);
crate::in_each_shell!(@ another_terminals_history_is_not_taken_for_ours: bash, bash4);
crate::in_each_shell!(@ erasedups_with_a_shared_history_invents_no_record: bash, bash4);

fn repeats_are_recorded_and_the_history_is_as_it_would_be(mut setup: Setup) {
    setup.after = "HISTCONTROL=ignoreboth; set -uC".into();
    let shell = setup.start();
    for line in [
        "true a",
        "true a",
        " true private",
        "true a",
        "# note",
        "fi",
        "history >listed",
        "xchat ask hi",
    ] {
        shell.run(line);
    }
    let listed = setup.world.read("listed");
    let listed: Vec<_> =
        listed.lines().map(|line| line.trim_start_matches([' ', '1', '2', '3', '4'])).collect();
    assert_eq!(listed, ["true a", "# note", "fi", "history >listed"]);
    assert_eq!(
        texts(&setup.world.only_session(), "line"),
        ["true a", "true a", "true a", "fi", "history >listed"]
    );
}

fn the_users_own_hooks_and_traps_still_run(mut setup: Setup) {
    setup.before = "PROMPT_COMMAND='echo replaced >>wrong'".into();
    setup.after = "PROMPT_COMMAND=\"echo \\$? >>seen;${PROMPT_COMMAND/echo replaced >>wrong/:}\"; trap 'echo $? >trapped' EXIT".into();
    let mut shell = setup.start();
    shell.run("xchat ask hi");
    shell.run("(exit 5)");
    shell.send("exit 6\r");
    assert_eq!(shell.finish(), 6);
    assert_eq!(
        (setup.world.read("seen").as_str(), setup.world.read("trapped").as_str()),
        ("0\n0\n5\n", "6\n")
    );
    assert!(!setup.world.exists("wrong"));
    assert_has(&setup.world.only_session(), "exit=\"5\"");
}

fn another_terminals_history_is_not_taken_for_ours(mut setup: Setup) {
    setup.after = "HISTCONTROL=ignorespace; PROMPT_COMMAND=\"history -a; echo foreign >>$HISTFILE; history -c; history -r; $PROMPT_COMMAND\"".into();
    let shell = setup.start();
    for line in ["true a", "", " true private", "true b", "xchat ask hi"] {
        shell.run(line);
    }
    assert_eq!(texts(&setup.world.only_session(), "line"), ["true a", "true b"]);
}

fn erasedups_with_a_shared_history_invents_no_record(mut setup: Setup) {
    setup.before = "HISTCONTROL=ignoreboth:erasedups; export PROMPT_COMMAND='history -a; history -c; history -r'".into();
    let shell = setup.start();
    let child = "PS1='ready> ' bash --norc";
    for line in ["true a", "true b", "true a", " (exit 42)", "", child, " exit", "xchat ask hi"] {
        shell.run(line);
    }
    assert_lacks(&shell.text(), "not found");
    assert_eq!(texts(&setup.world.only_session(), "line"), ["true a", "true b", "true a", child]);
}
