//! Undo for lines that the user's own shell runs: typed ones with the guard, and those after Ctrl-G.

use std::fs;

use crate::support::shell::{Capture, Setup, Shell};
use crate::support::terminal::{CTRL_C, CTRL_G, View};
use crate::support::tree::{FILES, PATIENT, REPOSITORY, Tree};
use crate::support::world::{files_below, run};
use crate::support::*;

crate::in_each_shell!(
    typed_file_commands_are_undone,
    they_are_undone_beside_other_tools_and_with_capture,
    other_lines_start_no_process_and_private_ones_save_nothing,
    the_guard_speaks_only_of_what_matters,
    a_proposal_is_saved_for_as_it_is_entered,
    a_line_is_held_if_its_promised_undo_fails,
    ctrl_c_during_the_save_keeps_the_line_from_running,
    the_key_on_a_command_checks_it_and_arms_undo,
);

fn guarded(setup: Setup, layout: &str) -> Setup {
    setup.world.configure(PATIENT);
    run(setup.world.program("bash").args(["-ec", layout])).exits(0);
    Setup { guard: true, ..setup }
}

#[track_caller]
fn round_trip(setup: &Setup, shell: &Shell, line: &str) {
    let before = Tree::of(&setup.world.work);
    shell.run(line);
    assert!(before.difference(&Tree::of(&setup.world.work)).is_some(), "{}", shell.text());
    let undone = setup.world.xchat("-y undo");
    assert_eq!(undone.code, 0, "{}\n{}", undone.stderr, shell.text());
    before.assert_same(&Tree::of(&setup.world.work), line);
}

fn typed_file_commands_are_undone(setup: Setup) {
    let (Some(_), Some(_)) = (find("git"), find("rsync")) else { return };
    let mut setup =
        guarded(setup, &format!("{FILES}{REPOSITORY}git config --global alias.co checkout"));
    setup.before = setup.pick("HISTCONTROL=ignoreboth:erasedups", "setopt nounset", "").into();
    let shell = setup.start();
    shell.run("alias del='rm -f'; alias wipe='del -r'; alias g=git");
    shell.run(setup.pick("name=c.log", "name=c.log", "set name c.log"));
    for line in [
        "rm a.txt",
        "rm a.txt",
        "mv src lib",
        "cp c.log d.log",
        "sed -i s/text/word/ *.log",
        "echo \"it's\" > a.txt",
        "chmod -R go-r src",
        "find . -name '*.c' -delete",
        "git reset -q --hard",
        "git clean -qfd",
        "git checkout -q .",
        "rsync -a --delete docs/ src",
        "true && rm zero; ls >/dev/null",
        "ls *.log | xargs rm",
        "sort c.log | tee d.log >/dev/null",
        setup.pick(
            "for f in *.log; do rm $f; done",
            "for f in *.log; do rm $f; done",
            "for f in *.log; rm $f; end",
        ),
        "del a.txt",
        "wipe src",
        "g reset -q --hard",
        "g co -q a.txt",
        "rm $name",
    ] {
        round_trip(&setup, &shell, line);
    }
    assert_lacks(&shell.text(), "cannot cover");
    shell.run("rm none 2>/dev/null");
    shell.run(setup.pick("echo status $?", "echo status $?", "echo status $status"));
    assert_has(&shell.text(), "status 1");
    shell.exit();
}

fn they_are_undone_beside_other_tools_and_with_capture(setup: Setup) {
    let (Some(_), Some(_)) = (find("starship"), find("fzf")) else { return };
    let mut setup = guarded(setup, FILES);
    setup.world.write("../home/.config/starship.toml", "format = \"top\\nready> \"\n");
    let tools = [setup.load("starship init SHELL"), setup.load("fzf --SHELL")].join("\n");
    let vi = setup.pick("set -o vi", "bindkey -v", "fish_vi_key_bindings");
    for (capture, before, after) in [(Capture::None, &*tools, vi), (Capture::Proxy, "", &*tools)] {
        (setup.capture, setup.before, setup.after) = (capture, before.into(), after.into());
        let shell = setup.start();
        for line in ["rm -r src", "echo new >a.txt; mv c.log d.log"] {
            round_trip(&setup, &shell, line);
        }
        assert_eq!(shell.text().matches("ready> rm -r src").count(), 1, "{}", shell.text());
        shell.exit();
    }
}

fn other_lines_start_no_process_and_private_ones_save_nothing(setup: Setup) {
    let setup = guarded(setup, "touch a b");
    setup.world.configure("[shell]\nignore = rm b\n");
    let shell = setup.start();
    shell.run("true");
    // Field 11 of its stat counts the page faults of the children that a process has waited for.
    let children = || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", shell.pid())).unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(8).unwrap().to_owned()
    };
    let before = children();
    for line in ["echo rm a", "echo 'a > b' >/dev/null 2>&1", "true sed -n; echo git status"] {
        shell.run(line);
        assert_eq!(children(), before, "{line}");
    }
    shell.run(" rm a");
    shell.run("rm b");
    assert!(!setup.world.exists("a") && !setup.world.exists("b"));
    setup.world.xchat("-y undo").exits(1).says("nothing to undo");
    shell.exit();
}

fn the_guard_speaks_only_of_what_matters(setup: Setup) {
    let setup =
        guarded(setup, "echo x >a; echo key >id_rsa; truncate -s 200M large; truncate -s 3G huge");
    let (shell, id) = (setup.start(), regex::Regex::new("[0-9a-f]{6}`").unwrap());
    for (line, words) in [
        ("rm a", ""),
        ("echo x >>large", ""),
        ("rm id_rsa", "xchat: saved for `xchat undo`: deletes 1 file, 4 bytes\n"),
        ("rm large", "xchat: undo holds 210 MB; `xchat undo --clear ID` frees it\n"),
        ("rm huge", "xchat: there will be no undo: 3.2 GB is too large to save"),
    ] {
        shell.run(line);
        let text = id.replace_all(&shell.look(View::rows).join("\n"), "ID`").into_owned();
        assert_has(&text, &format!("{line}\n{words}{}", if words.is_empty() { "top" } else { "" }));
    }
    assert_eq!(files_below(&setup.world.work).len(), 0);
    shell.exit();
}

fn a_proposal_is_saved_for_as_it_is_entered(setup: Setup) {
    let setup = Setup { guard: false, ..guarded(setup, "echo a >a; echo b >b") };
    let (world, shell) = (&setup.world, setup.start());
    let before = Tree::of(&world.work);
    for (proposal, keys) in
        [("rm a", " -v b\r"), ("ls a", "\x01\x04\x04rm\r"), ("rm a\nrm b", "\r")]
    {
        world.server.script([Reply::command(proposal)]);
        shell.request("tidy up", proposal);
        shell.press(keys, "");
        assert!(!world.exists("a"), "{}", shell.text());
        world.xchat("-y undo").exits(0);
        before.assert_same(&Tree::of(&world.work), proposal);
    }
    // Only that one line is covered.
    shell.run("rm a");
    world.xchat("-y undo").exits(1);
    shell.exit();
}

fn a_line_is_held_if_its_promised_undo_fails(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    world.write("a", "a");
    shell.request("rm a", "rm a");
    world.write("../home/.local/share/xchat/undo", "in the way");
    shell.press("\r", "rm a");
    assert_has(&shell.text(), "nothing was done, since undo could not be prepared");
    assert_has(&shell.text(), "Press Enter again");
    assert!(world.exists("a"));
    shell.press("\r", "");
    assert!(!world.exists("a"));
    shell.exit();
}

fn ctrl_c_during_the_save_keeps_the_line_from_running(setup: Setup) {
    let (world, shell) = (&setup.world, setup.start());
    world.configure(PATIENT);
    world.write("a", "a");
    shell.request("rm a", "rm a");
    world.write_program("bwrap", "touch ../held; exec sleep 600");
    shell.send("\r");
    wait_until("the save has begun", || world.exists("../held"));
    world.write_program("new", "exit 1");
    fs::rename(world.root.join("bin/new"), world.root.join("bin/bwrap")).unwrap();
    shell.send(CTRL_C);
    wait_until("it is armed again", || {
        files_below(&world.root.join("run")).iter().any(|it| it.ends_with("guarded"))
    });
    assert!(world.exists("a"));
    // The line is still there, and still covered.
    shell.send("\r");
    shell.wait_for_line("");
    world.xchat("-y undo").exits(0);
    assert!(world.exists("a") && world.xchat("undo").code == 1);
    shell.exit();
}

fn the_key_on_a_command_checks_it_and_arms_undo(setup: Setup) {
    let Some(_) = find("git") else { return };
    let layout = format!("{FILES}{REPOSITORY}touch IMG_1 IMG_2");
    let setup = Setup { guard: false, ..guarded(setup, &layout) };
    let (world, shell) = (&setup.world, setup.start());
    let before = Tree::of(&world.work);
    for (line, words) in [
        ("rm -rf IMG_*", "deletes 2 files, 2 not in git (IMG_1, IMG_2)"),
        ("git reset --hard", "a.txt"),
    ] {
        shell.request(line, line);
        assert_has(shell.text().rsplit_once("preview: ").unwrap().1, words);
        shell.press("\r", "");
        shell.request("undo that", "xchat undo");
        shell.send("\r");
        shell.answer("Undo it?", "y\r");
        shell.wait_for_line("");
        before.assert_same(&Tree::of(&world.work), line);
    }
    shell.request("git stauts", "git status");
    shell.press("\r", "");

    world.write_program("tidy", "rm c.log");
    shell.request("tidy --now", "tidy --now");
    assert_has(&shell.text(), "undo: only after a preview: press the key again, then p");
    if world.xchat("preview true").stdout.contains("was not tried") {
        return skip("there is no overlay").unwrap_or(());
    }
    shell.send(CTRL_G);
    shell.answer("what to change:", "p\r");
    shell.wait_for("deleted  c.log");
    shell.wait_for_line("tidy --now");
    shell.press("\r", "");
    world.xchat("-y undo").exits(0);
    assert!(world.exists("c.log") && world.server.requests().is_empty());
    shell.exit();
}
