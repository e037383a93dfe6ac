//! Private lines and private calls of xchat, in real shells.

use crate::support::shell::{Capture, Family, Setup, Shell};
use crate::support::terminal::{CTRL_BRACKET, CTRL_G};
use crate::support::*;

crate::in_each_shell!(
    a_private_call_leaves_nothing,
    a_private_call_leaves_nothing_where_the_history_skips_it,
    the_keys_on_private_words_leave_nothing,
    a_pasted_private_line_stays_private,
    the_key_does_not_repair_the_failure_before_a_private_one,
    an_echo_in_the_middle_of_a_line_is_taken_out,
    an_echo_is_not_saved_before_its_line_has_run,
    a_line_typed_into_a_command_that_xchat_runs_is_not_kept,
    a_printed_variable_is_masked,
);

const WAITS: &str = "printf begun; until [ -e go ]; do sleep 0.01; done; echo ended";

/// Ends with an open call. `word` may have gone out in the requests so far, but must be nowhere else.
#[track_caller]
fn assert_forgotten(world: &World, shell: Shell, word: &str) {
    world.server.forget_requests();
    shell.run("xchat ask what now");
    assert_eq!(world.server.requests().len(), 1);
    assert_lacks(&world.everything_kept(), word);
    shell.exit();
    assert_lacks(&world.everything_kept(), word);
    assert_has(&world.only_session(), "what now");
}

fn call_privately(setup: &Setup, xchat: &str) {
    let (world, shell) = (&setup.world, setup.start());
    world.write("wombat.txt", "wombat inside\n");
    shell.run("xchat ask first");
    world.server.script([Reply::command("cat wombat.txt")]);
    shell.run(&format!(" {xchat} cmd -y show wombat"));
    assert_has(&shell.text(), "wombat inside");
    assert_lacks(&world.server.last().body.to_string(), "re: first");
    shell.run(&format!(" {xchat} run -- cp wombat.txt /dev/null"));
    shell.run(&format!(" {xchat} --continue ask wombat"));
    assert_has(&world.server.last().body.to_string(), "re: first");
    shell.run("printenv HOME | xchat ask wombat");
    assert_forgotten(world, shell, "wombat");
}

fn a_private_call_leaves_nothing(setup: Setup) {
    call_privately(&setup, "xchat");
}

fn a_private_call_leaves_nothing_where_the_history_skips_it(mut setup: Setup) {
    setup.before = setup.pick("HISTCONTROL=ignoreboth", "setopt hist_ignore_space", "").into();
    call_privately(&setup, "../bin/xchat");
}

#[test]
fn a_repeated_call_is_not_private_in_bash() {
    for (name, control) in
        [("bash", "ignoreboth:erasedups"), ("bash4", "erasedups"), ("bash", "ignoreboth")]
    {
        let Some(mut setup) = Setup::new(name) else { continue };
        setup.before = format!("HISTCONTROL={control}");
        let shell = setup.start();
        for line in ["xchat ask one", "true", "xchat ask one"] {
            shell.run(line);
        }
        assert_eq!(setup.world.only_session().matches("re: one").count(), 2, "{control}");
    }
}

fn the_keys_on_private_words_leave_nothing(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    world.server.script([Reply::command("echo wombat"), Reply::command("echo wombat two")]);
    shell.request(" greet the wombat", " echo wombat");
    shell.send(CTRL_G);
    shell.answer("what to change", "add two\r");
    shell.wait_for_line(" echo wombat two");
    shell.press("\r", "");
    shell.type_line(" ls wombat");
    shell.press(CTRL_BRACKET, " ls wombat");
    assert_eq!(world.server.requests().len(), 3);
    shell.press("\r", "");
    assert_forgotten(world, shell, "wombat");
}

#[test]
fn nothing_is_kept_in_fishs_private_mode() {
    for setup in ["fish3", "fish4"].into_iter().filter_map(Setup::new) {
        let (world, mut command) = (&setup.world, setup.command());
        command.arg("--private");
        let shell = setup.start_as(command);
        world.server.script([Reply::command("echo wombat"), Reply::command("echo wombat")]);
        shell.run("xchat cmd -y greet the wombat");
        shell.request("greet the wombat", "echo wombat");
        shell.press("\r", "");
        world.server.forget_requests();
        assert_lacks(&world.everything_kept(), "wombat");
        assert_eq!(world.sessions().len(), 0);
    }
}

fn a_pasted_private_line_stays_private(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    for pasted in [" echo wombat", "echo a\n echo wombat", " xchat ask wombat"] {
        // Without bracketed paste, bash 4 takes each line as it comes.
        let brackets = if setup.name == "bash4" { ["", ""] } else { ["\x1b[200~", "\x1b[201~"] };
        shell.press(&format!("{}{pasted}{}\r", brackets[0], brackets[1]), "");
        shell.run("true");
    }
    assert_forgotten(world, shell, "wombat");
}

/// With these settings, private lines reach bash's history, which the hooks read through a file.
#[test]
fn bashs_scratch_file_keeps_no_private_line() {
    for control in ["", "erasedups"] {
        let Some(mut setup) = Setup::new("bash") else { return };
        setup.before = format!("HISTCONTROL={control}");
        let shell = setup.start();
        for keys in [
            format!("\x1b[200~ : {} wombat\ntrue\x1b[201~\r", "x".repeat(700)),
            // The hooks split the history at this character.
            " : \x16\x1fa b\x16\x1fwombat\r".into(),
            " : wombat\r".into(),
        ] {
            shell.run("true before");
            shell.press(&keys, "");
            assert_lacks(&setup.world.everything_kept(), "wombat");
        }
    }
}

fn the_key_does_not_repair_the_failure_before_a_private_one(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    shell.run("mkdir a/b");
    shell.run(" ls wombat");
    shell.press(CTRL_G, "");
    assert_has(&shell.text(), "it was private");
    shell.run(" true");
    shell.run("xchat fix -y");
    assert_has(&shell.text(), "nothing to fix");
    assert!(!world.exists("a") && world.server.requests().is_empty());
}

/// Types a private line while `slow` runs, and lets that end.
fn type_ahead(world: &World, shell: &Shell, keys: &str) {
    shell.wait_for("begun");
    shell.send(keys);
    shell.wait_for("wombat");
    world.write("go", "");
}

fn an_echo_in_the_middle_of_a_line_is_taken_out(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let (world, shell) = (&setup.world, setup.start());
    world.write_program("slow", WAITS);
    shell.send("slow\r");
    type_ahead(world, &shell, " touch wombat\r");
    wait_until("the private line has run", || world.exists("wombat"));
    shell.wait_for_line("");
    assert_forgotten(world, shell, "wombat");
    assert_has(&world.only_session(), "ended");
}

fn an_echo_is_not_saved_before_its_line_has_run(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let (world, shell) = (&setup.world, setup.start());
    world.write_program("slow", WAITS);
    world.server.script([Reply::command("slow")]);
    shell.request("take your time", "slow");
    shell.send("\r");
    type_ahead(world, &shell, " touch wombat");
    shell.wait_for_line(" touch wombat");
    shell.press("\r", "");
    assert_forgotten(world, shell, "wombat");
}

fn a_line_typed_into_a_command_that_xchat_runs_is_not_kept(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    world.write_program("slow", WAITS);
    shell.send("xchat run slow\r");
    type_ahead(world, &shell, " touch wombat\r");
    shell.wait_for("ended");
    shell.wait_for_line("");
    assert_forgotten(world, shell, "wombat");
}

fn a_printed_variable_is_masked(mut setup: Setup) {
    setup.before = match setup.family {
        Family::Fish => "set -gx DB_PASSWORD wombat-one; set -g MY_TOKEN wombat-two",
        _ => "export DB_PASSWORD=wombat-one; MY_TOKEN=wombat-two",
    }
    .into();
    let setup = setup.with(Capture::Proxy);
    let shell = setup.start();
    shell.run("echo it is $DB_PASSWORD");
    shell.run("echo $MY_TOKEN");
    shell.run("xchat ask what now");
    assert_has(&setup.world.only_session(), "it is [xchat:masked]");
    shell.exit();
    assert_lacks(&setup.world.everything_kept(), "wombat");
}
