//! `xchat fix`.

use crate::support::shell::Setup;
use crate::support::world::run;
use crate::support::*;

#[test]
fn a_rule_that_is_sure_needs_no_model_and_no_output() {
    let world = World::new();
    world.install_frob();
    world.write("notes.txt", "");
    for (line, exit, repaired) in [
        ("forb -d x", 127, "frob -d x"),
        ("frob --deap x", 2, "frob --deep x"),
        ("cat ntoes.txt", 1, "cat notes.txt"),
        ("$ frob x", 127, "frob x"),
        ("ls --colr", 2, "ls --color"),
    ] {
        world.ran(line, exit, None);
        assert_eq!(
            world.xchat("fix --print -x ../past.xml").exits(0).stdout,
            format!("{repaired}\n")
        );
    }
    assert!(world.server.requests().is_empty() && !world.exists("../frob-ran"));
}

#[test]
fn a_repair_goes_through_the_gate_and_is_recorded() {
    let world = World::new();
    world.ran(
        "mkdir a/b",
        1,
        Some("mkdir: cannot create directory 'a/b': No such file or directory"),
    );
    world.xchat("fix -x ../past.xml").exits(3).says("mkdir -p a/b").says("offline");
    assert!(!world.exists("a"));
    let mut terminal = world.terminal("fix -x ../past.xml");
    terminal.answer("Run it? [y/N]", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert!(world.exists("a/b"));
    assert_has(&world.xml("../past.xml"), "by=\"xchat\"");
    world.xchat("fix -x ../past.xml").exits(1).says("nothing to fix: `mkdir -p a/b` succeeded");
}

#[test]
fn otherwise_the_model_gets_the_command_and_its_output() {
    let world = World::new();
    world.ran("true --build", 2, Some("the flux is missing"));
    world.xchat("fix --offline -x ../past.xml").exits(1).says("no offline rule is sure");
    world.server.script([Reply::command("exit 9")]);
    world.xchat("fix --yes -x ../past.xml").exits(9);
    assert_has(world.server.last().last(), "the flux is missing");
    assert_has(world.server.last().last(), "exit status 2:\n```\ntrue --build\n```");
}

#[test]
fn a_secret_in_the_failed_line_survives_the_repair_and_is_kept_nowhere() {
    let Some(setup) = Setup::new("bash") else { return };
    setup.world.install_frob();
    let shell = setup.start();
    shell.run("API_TOKEN=hunter2hunter2 forb x");
    shell.run("xchat fix --print >../repair");
    assert_eq!(setup.world.read("../repair"), "API_TOKEN=hunter2hunter2 frob x\n");
    shell.exit();
    assert_lacks(&setup.world.everything_kept(), "hunter2");
}

#[test]
fn a_repair_keeps_to_the_folder_of_the_failure() {
    let world = World::new();
    world.write("out/file", "");
    world.write("sub/out/file", "");
    let from_sub = || {
        run(world
            .command("fix --print --offline -x ../../past.xml")
            .current_dir(world.work.join("sub")))
    };
    world.ran("cp out copy", 1, None);
    assert_eq!(
        from_sub().exits(0).says("fixing `cp out copy`").stdout,
        format!("cd {} && cp -r out copy\n", world.work.display())
    );
    world.ran("cd sub && false", 1, None);
    from_sub().exits(1).says("no offline rule is sure");
}
