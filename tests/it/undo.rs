//! `xchat undo`: each path that saves, later changes, kills, and the store. The comparison of many
//! commands with their undo is in `preview.rs`.

use std::fs;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use crate::support::shell::Setup;
use crate::support::terminal::{CTRL_G, Terminal};
use crate::support::tree::{Desk, FILES, PATIENT, REPOSITORY, Tree, Who};
use crate::support::world::{files_below, run};
use crate::support::*;

crate::in_each_shell!(
    a_command_from_ctrl_g_can_be_undone,
    another_line_in_the_place_of_a_proposal_loses_nothing_to_undo,
    a_command_that_goes_on_after_the_prompt_is_still_covered,
    ctrl_g_heeds_the_options_of_the_live_shell,
    ctrl_g_promises_less_where_a_program_is_shadowed,
    undo_follows_a_cd_and_tells_of_what_was_typed_since,
);

fn ctrl_g_heeds_the_options_of_the_live_shell(setup: Setup) {
    let world = &setup.world;
    world.configure(PATIENT);
    if world.xchat("preview true").stdout.contains("was not tried") {
        return skip("there is no overlay").unwrap_or(());
    }
    let logs = ["a.log", "d/e/b.log", "d/.c.log", "d/D.LOG", "kept.txt"];
    logs.iter().for_each(|name| world.write(name, name));
    let (before, command) = (Tree::of(&world.work), "rm **/*.log");
    world.server.script([command, command].map(Reply::command));
    let shell = setup.start();
    let options = "globstar dotglob nocaseglob";
    shell.run(setup.pick(&format!("shopt -s {options}"), "setopt globdots nocaseglob", "true"));
    let request = |words| {
        shell.type_line(words);
        shell.send(CTRL_G);
        shell.answer("Put it on the line? Type yes", "yes\r");
        shell.wait_for_line(command);
    };
    request("tidy up");
    assert_has(&shell.text(), setup.pick("deletes 4 files", "deletes 4 files", "deletes 2 files"));
    assert_has(&shell.text(), "undo: yes");
    shell.press("\r", "");
    assert_eq!(files_below(&world.work).len(), setup.pick(1, 1, 3));
    world.xchat("-y undo").exits(0);
    before.assert_same(&Tree::of(&world.work), "the undo");

    world.write_program("bwrap", "exit 1");
    request("tidy again");
    // fish has no such options.
    assert_eq!(
        shell.text().contains("it cannot cover what your shell's"),
        setup.pick(true, true, false)
    );
    shell.press("\r", "");
    shell.exit();
}

fn ctrl_g_promises_less_where_a_program_is_shadowed(setup: Setup) {
    let world = &setup.world;
    world.configure(PATIENT);
    world.write("a", "a");
    world.server.script(["command rm a", "rm a"].map(Reply::command));
    let shell = setup.start();
    shell.run(setup.pick(
        "rm() { command rm b; }",
        "rm() { command rm b; }",
        "function rm; command rm b; end",
    ));
    shell.request("tidy up", "command rm a");
    assert_has(&shell.text(), "undo: yes");
    shell.send("\x15");
    shell.wait_for_line("");
    shell.request("tidy again", "rm a");
    assert_has(&shell.text(), "undo: in part; it cannot cover what your own `rm` does");
    shell.press("\r", "");
    shell.exit();
}

fn undo_follows_a_cd_and_tells_of_what_was_typed_since(setup: Setup) {
    let (world, command) = (&setup.world, "cd d && rm a");
    world.configure(PATIENT);
    world.write("d/a", "a");
    world.server.script([Reply::command(command)]);
    let shell = setup.start();
    shell.request("tidy up", command);
    shell.press("\r", "");
    shell.run("ls");
    shell.run("touch b");
    shell.run("xchat -y undo");
    assert_has(&shell.text(), "there is no undo for 1 later command");
    assert_eq!(world.read("d/a"), "a");
    shell.exit();
}

fn a_command_from_ctrl_g_can_be_undone(setup: Setup) {
    let world = &setup.world;
    let command = "rm a.txt; echo new >b.txt; touch c.txt; false";
    world.configure(PATIENT);
    world.write("a.txt", "a");
    world.write("b.txt", "b");
    let before = Tree::of(&world.work);
    world.server.script([command, command].map(Reply::command));
    let shell = setup.start();
    for space in ["", " "] {
        shell.request(&format!("{space}tidy up"), command);
        assert_has(&shell.text(), "preview: deletes 1 file");
        assert_has(&shell.text(), "undo: yes");
        // What counts is the file as it is at the Enter.
        world.write("a.txt", format!("later{space}"));
        shell.press("\r", "");
        shell.run(setup.pick(
            "echo $? >../status",
            "echo $? >../status",
            "echo $status >../status",
        ));
        assert_eq!((world.read("../status"), world.exists("a.txt")), ("1\n".into(), false));
        assert_has(
            &world.xchat("undo --list").stdout,
            if space.is_empty() { command } else { "(a private command)" },
        );
        world.xchat("-y undo").exits(0);
        assert_eq!(world.read("a.txt"), format!("later{space}"));
        assert_eq!(world.read("b.txt"), "b");
        if space.is_empty() {
            let changes = before.changes_to(&Tree::of(&world.work));
            assert_eq!(Vec::from_iter(changes), ["modified a.txt"]);
        }
    }
    shell.exit();
}

fn another_line_in_the_place_of_a_proposal_loses_nothing_to_undo(setup: Setup) {
    let (world, command) = (&setup.world, "echo new >b; touch c");
    world.write("b", "old");
    world.server.script([Reply::command(command)]);
    let shell = setup.start();
    // With an Enter of the user's own, bash cannot tell the hooks of a line that its history leaves out.
    shell.run(setup.pick(
        r#"HISTCONTROL=ignorespace; bind '"\C-o": accept-line' '"\C-m": "\C-o"'"#,
        "true",
        "true",
    ));
    shell.request("tidy up", command);
    shell.send("\x15");
    shell.wait_for_line("");
    shell.run(" echo mine | tee b >c");
    let undone = world.xchat("-y undo").code == 0;
    assert_eq!(undone, setup.pick(true, false, false));
    assert_eq!(world.read("c"), "mine\n");
    assert_eq!(world.read("b"), if undone { "old" } else { "mine\n" });
    let store = files_below(&world.root.join("home/.local/share/xchat/undo"));
    assert_eq!(store.iter().any(|file| fs::read(file).unwrap() == b"mine\n"), undone);
    shell.exit();
}

fn a_command_that_goes_on_after_the_prompt_is_still_covered(setup: Setup) {
    let world = &setup.world;
    world.configure(PATIENT);
    let shell = setup.start();
    for (name, command) in [("a", "rm a &"), ("b", "rm b")] {
        world.write(name, name);
        world.server.script([Reply::command(command)]);
        // Builtins only, since sh cannot be stopped in the middle of starting a program.
        // A preview has its own TMPDIR, and is not held up.
        let hold = ": >../held; read -r word <../go";
        nix::unistd::mkfifo(&world.root.join("go"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        let rm = find("rm").unwrap();
        let script = format!("case $TMPDIR$1 in a|b) {hold} ;; esac; {} $1", rm.display());
        world.write_program("rm", &script);
        shell.request("tidy up", command);
        if name == "a" {
            shell.press("\r", "");
        } else {
            shell.send("\r");
            wait_until("it runs", || world.exists("../held"));
            shell.press("\x1a", "");
            shell.run("bg");
        }
        wait_until("it is let go", || {
            let mut options = fs::File::options();
            options.write(true).custom_flags(nix::libc::O_NONBLOCK);
            options.open(world.root.join("go")).is_ok()
        });
        wait_until("it has done", || !world.exists(name));
        shell.run("wait");
        world.xchat("-y undo").exits(0);
        assert_eq!(world.read(name), name);
        for note in ["go", "held"] {
            fs::remove_file(world.root.join(note)).unwrap();
        }
    }
    fs::remove_file(world.root.join("bin/rm")).unwrap();
    shell.exit();
}

fn desk_after(line: &str) -> (Desk, Tree) {
    let desk = Desk::new(Who::Ordinary).unwrap();
    let before = desk.lay(FILES);
    desk.xchat(&["-y", "run", line]).exits(0);
    (desk, before)
}

#[test]
fn the_tools_and_fix_are_covered_and_undone_latest_first() {
    let desk = Desk::new(Who::Tester).unwrap();
    let (world, before) = (&desk.world, desk.lay(FILES));
    let calls = [
        ("write_file", json!({"path": "made/for/it", "content": "new"})),
        ("edit_file", json!({"path": "a.txt", "old": "second", "new": "2nd"})),
        ("write_file", json!({"path": "a.txt", "content": "all new"})),
        ("shell", json!({"command": "rm a.txt *.log"})),
    ];
    world.results("-y ask go", &calls);
    world.ran("rn b.txt", 127, None);
    world.server.script([Reply::command("rm b.txt")]);
    world.write_program("rn", "exit 127");
    world.xchat("-y -x ../past.xml fix").exits(0);
    for label in [
        "rm b.txt",
        "rm a.txt *.log",
        "write_file a.txt",
        "edit_file a.txt",
        "write_file made/for/it",
    ] {
        assert_has(&world.xchat("-y undo").exits(0).stdout, &format!("Undo of `{label}`"));
    }
    before.assert_same(&desk.tree(), "five undos");
    world.xchat("-y undo").exits(1).says("nothing to undo");
}

#[test]
fn the_repl_previews_and_saves_and_its_transcript_tells() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    let (world, before) = (&desk.world, desk.lay(FILES));
    let repl = world.repl("");
    repl.press("!rm a.txt\r");
    world.server.script([Reply::command("mv b.txt e.txt")]);
    repl.send("rename it\r");
    repl.wait_for("preview: renames 1 file (b.txt)\nundo: yes");
    repl.answer("Run it?", "y\r");
    repl.wait_for_line("");
    assert!(!world.exists("a.txt") && world.exists("e.txt"));
    repl.press("!xchat -y undo\r");
    repl.press("!xchat -y undo\r");
    before.assert_same(&desk.tree(), "two undos");
    for record in ["`mv b.txt e.txt`: renames 1 file", "The user undid `rm a.txt`."] {
        assert_has(&world.everything_kept(), record);
    }
}

#[test]
fn a_chat_in_a_file_is_covered_and_keeps_to_its_elements() {
    let desk = Desk::new(Who::Tester).unwrap();
    let (world, before) = (&desk.world, desk.lay(FILES));
    let repl = world.repl("-i -x ../chat.xml");
    repl.send("!rm -r src\r");
    repl.wait_for("undo: yes");
    repl.answer("Run it?", "yes\r");
    repl.wait_for_line("");
    assert!(!world.exists("src"));
    assert_lacks(&world.read("../chat.xml"), "<context");
    world.xchat("-y undo").exits(0);
    before.assert_same(&desk.tree(), "the undo");
}

#[test]
fn the_only_copy_of_a_file_that_was_not_saved_is_not_thrown_away() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.lay("echo old >a; echo only >../beside");
    desk.xchat(&["-y", "run", "echo >a; mv $(ls ../besid*) a"]).exits(0);
    desk.xchat(&["-y", "undo"]).exits(0);
    assert_eq!(["a", "a.xchat-kept"].map(|name| desk.world.read(name)), ["old\n", "only\n"]);

    desk.lay("echo old >a; echo only >b");
    desk.xchat(&["-y", "run", "mv b a"]).exits(0);
    let holds_b = |file: &&std::path::PathBuf| fs::read(file).unwrap() == b"only\n";
    fs::remove_file(files_below(&desk.store()).iter().find(holds_b).unwrap()).unwrap();
    desk.xchat(&["-y", "undo"]).exits(1).says("could not bring back b");
    assert_eq!(["a", "a.xchat-kept"].map(|name| desk.world.read(name)), ["old\n", "only\n"]);
}

#[test]
fn a_command_that_fails_only_in_its_preview_is_covered_to_its_end() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    // Only a preview has a TMPDIR here.
    let goes_on = "! env | grep -q ^TMPDIR=";
    for line in [
        format!("cp a.txt e.txt && {goes_on} && rm a.txt"),
        format!("touch e.txt && {goes_on} && mv a.txt e.txt"),
        format!("chmod 600 a.txt && {goes_on} && rm a.txt"),
        format!("mv a.txt e.txt && {goes_on} && mv e.txt b.txt"),
    ] {
        let before = desk.lay(FILES);
        assert_has(&desk.preview(&line).2, "it failed with exit status 1");
        desk.xchat(&["-y", "run", &line]).exits(0);
        desk.xchat(&["-y", "undo"]).exits(0);
        let mut changes = before.changes_to(&desk.tree());
        changes.retain(|change| !change.ends_with(".xchat-kept"));
        assert!(changes.is_empty(), "{line}: {changes:?}");
    }
}

#[test]
fn it_shows_its_steps_and_asks() {
    let desk = Desk::new(Who::Tester).unwrap();
    let (world, before) = (&desk.world, desk.lay(FILES));
    world.xchat("run 'mv a.txt e.txt'").exits(0);
    assert_has(&world.xchat("undo").exits(3).stdout, "restore  a.txt\nremove   e.txt\n");
    for (answer, status) in [("\r", 3), ("y\r", 0)] {
        assert!(world.exists("e.txt"));
        let mut terminal = world.terminal("undo");
        terminal.answer("Undo it?", answer);
        assert_eq!(terminal.finish(), status);
    }
    before.assert_same(&desk.tree(), "the undo");

    desk.lay("mkdir many; touch many/{1..9} few{1..50}");
    world.xchat("-y run 'rm -r many; chmod 600 few*; touch z'").exits(0);
    let plan = world.xchat("undo").exits(3).stdout;
    assert_has(&plan, "\nremove   z\nreset    few1 ");
    assert_has(&plan, "… 12 more steps");
}

#[test]
fn what_has_changed_since_is_kept() {
    let (desk, _) = desk_after(
        "echo one >a.txt; rm b.txt c.log; mkdir made; echo one >made/f; echo one >g; mv d.log e.log",
    );
    // The same size and time, so that only the content tells.
    desk.bash(
        "cp -p a.txt ../was; echo two >a.txt; touch -r ../was a.txt; echo mine >a.txt.xchat-kept",
    );
    desk.bash("echo again >b.txt; mkdir c.log; echo in >c.log/f; echo two >g; echo own >made/own; echo more >>e.log");
    desk.xchat(&["-y", "undo"]).exits(0).says("kept the later version as a.txt.xchat-kept-2");
    for name in ["a.txt", "b.txt", "c.log", "d.log"] {
        assert_eq!(desk.world.read(name), format!("text of {name}\nsecond line\n"));
    }
    let kept = [
        "a.txt.xchat-kept",
        "a.txt.xchat-kept-2",
        "b.txt.xchat-kept",
        "c.log.xchat-kept/f",
        "g",
        "made/own",
    ];
    assert_eq!(
        kept.map(|name| desk.world.read(name)),
        ["mine\n", "two\n", "again\n", "in\n", "two\n", "own\n"]
    );
    assert!(desk.world.read("e.log").ends_with("more\n") && !desk.world.exists("made/f"));
}

/// Undoes, and returns the id that takes the undo back.
fn undo_for_an_id(desk: &Desk) -> String {
    let said = desk.xchat(&["-y", "undo"]).exits(0).stderr;
    said.split_once("is kept: `xchat undo ").expect(&said).1[..6].to_owned()
}

#[test]
fn an_undo_keeps_what_it_removes_and_can_be_taken_back() {
    for (line, since, name, text) in [
        ("cp -r src copy", "rm -r src", "copy/main.c", "text of src/main.c"),
        ("cp a.txt a.bak", "echo broken >a.txt", "a.bak", "text of a.txt"),
        ("cp a.txt b.txt", "rm a.txt", "b.txt", "text of a.txt"),
        ("mv src lib; chmod 600 a.txt; ln -sfn docs to-src", "true", "a.txt", "text of a.txt"),
        ("rm a.txt; mkdir a.txt; cp b.txt a.txt", "rm b.txt", "a.txt/b.txt", "text of b.txt"),
    ] {
        let (desk, _) = desk_after("rm c.log");
        desk.xchat(&["-y", "run", line]).exits(0);
        desk.bash(since);
        let done = desk.tree();
        let id = undo_for_an_id(&desk);
        let undone = desk.tree();
        assert_has(&desk.xchat(&["undo"]).exits(3).stdout, "Undo of `rm c.log`");
        assert_has(&desk.xchat(&["undo", "--list"]).stdout, &format!("{id}  the undo of `{line}`"));
        desk.xchat(&["-y", "undo", &id]).exits(0);
        done.assert_same(&desk.tree(), line);
        assert_has(&desk.world.read(name), text);
        if line == "cp a.txt b.txt" {
            // The command stands again, and is the latest change.
            desk.xchat(&["-y", "undo"]).exits(0);
            undone.assert_same(&desk.tree(), line);
        }
    }
}

#[test]
fn what_is_too_large_to_keep_is_not_removed() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.lay("echo x >a");
    desk.world.configure(&format!("{PATIENT}[undo]\nmax_mb = 1\n"));
    desk.xchat(&["-y", "run", "truncate -s 2M large; rm a"]).exits(0);
    let outcome = desk.xchat(&["-y", "undo"]).exits(0).says("left in place large");
    assert_has(&outcome.stdout, "undo removes no file, since it could not keep them");
    assert!(desk.world.exists("large") && desk.world.exists("a"));
}

#[test]
fn a_bare_undo_tells_of_later_commands_and_works_in_a_deleted_folder() {
    let (desk, before) = desk_after("rm a.txt");
    desk.world.write_program("tidy", "true");
    for (line, is_told) in [("ls", false), ("rm -f none", false), ("tidy", true)] {
        desk.xchat(&["-y", "run", line]).exits(0);
        let plan = desk.xchat(&["undo"]).exits(3).stdout;
        assert_eq!(plan.contains("no undo for 1 later command"), is_told, "{plan}");
    }
    desk.xchat(&["-y", "undo"]).exits(0);
    desk.bash("cd src/deep; xchat -y run 'rm -r ../deep'; xchat -y undo");
    before.assert_same(&desk.tree(), "the undo from a deleted folder");
}

#[test]
fn a_repository_that_the_command_made_is_removed_whole_or_left_whole() {
    let (Some(desk), Some(_)) = (Desk::new(Who::Tester).and_then(Desk::with_overlay), find("git"))
    else {
        return;
    };
    let commit = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one";
    let layout = format!("mkdir r; cd r; git init -q; echo a >a; git add a; {commit}; cd ..");
    let git_dir = desk.world.work.join("r2/.git");
    for line in ["mv r r2", "cp -r r r2", "git init -q r2"] {
        let before = desk.lay(&layout);
        desk.xchat(&["preview", line]).exits(0);
        desk.xchat(&["-y", "run", line]).exits(0);
        desk.xchat(&["-y", "undo"]).exits(0);
        before.assert_same(&desk.tree(), line);

        desk.xchat(&["preview", line]).exits(0);
        desk.xchat(&["-y", "run", line]).exits(0);
        desk.bash(&format!("cd r2; {commit}"));
        let later = Tree::of(&git_dir);
        assert_has(&desk.xchat(&["-y", "undo"]).exits(0).stdout, "leave    r2/.git/");
        later.assert_same(&Tree::of(&git_dir), line);
    }
    desk.lay(&format!("{layout}; truncate -s 600M r/large"));
    desk.xchat(&["-y", "run", "mv r r2"]).exits(0);
    desk.bash(&format!("cd r2; {commit}"));
    let later = Tree::of(&git_dir);
    desk.xchat(&["-y", "undo"]).exits(1).says("Move it back with `mv`");
    later.assert_same(&Tree::of(&git_dir), "the large move");
}

#[test]
fn a_saved_hard_link_that_was_written_to_is_reported() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.lay("echo old >log");
    let mut writer = fs::File::options().append(true).open(desk.world.work.join("log")).unwrap();
    desk.xchat(&["-y", "run", "rm log"]).exits(0);
    std::io::Write::write_all(&mut writer, b"new\n").unwrap();
    let outcome = desk.xchat(&["-y", "undo"]).exits(1).says("with later changes in it: log");
    assert_has(&outcome.stdout, "written to since the save: log");
    assert_eq!(desk.world.read("log"), "old\nnew\n");
}

#[test]
fn a_large_rename_is_undone_only_with_the_file_that_was_moved() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.world.configure("[undo]\nmax_mb = 10\n");
    desk.lay("truncate -s 7M a");
    desk.xchat(&["-y", "run", "mv a b"]).exits(0);
    for since in ["mv b c", "echo other >b", "rm b; echo new >a"] {
        desk.bash(since);
        let before = desk.tree();
        let outcome = desk.xchat(&["-y", "undo"]).exits(1).says("is no longer there");
        assert_has(&outcome.stdout, "missing  a");
        assert!(before.changes_to(&desk.tree()).is_empty());
    }
    desk.bash("rm a; mv c b; echo more >>b");
    desk.xchat(&["-y", "undo"]).exits(1).says("with later changes in it: a");
    assert_eq!(desk.world.work.join("a").metadata().unwrap().len(), (7 << 20) + 5);
}

#[test]
fn what_lives_on_under_another_name_is_safe_from_later_writes() {
    let desk = Desk::new(Who::Ordinary).unwrap();
    for line in ["mv db old", "ln db old; xchat -y run 'rm db'"] {
        desk.lay("echo first >db; truncate -s 70M db");
        desk.bash(&if line.contains("xchat") {
            line.to_owned()
        } else {
            format!("xchat -y run '{line}'")
        });
        desk.bash("echo x >old");
        desk.xchat(&["-y", "undo"]).exits(0);
        let found = desk.world.work.join("db").metadata().unwrap();
        assert!(
            found.len() == 70 << 20 && found.blocks() < 1000 && desk.world.read("old") == "x\n",
            "{line}"
        );
    }
}

#[test]
fn the_target_of_a_redirection_is_saved_whatever_the_program() {
    let desk = Desk::new(Who::Ordinary).unwrap();
    desk.world.write_program("report", "echo new");
    let before = desk.lay("echo old >b");
    desk.world.server.script([Reply::command("report >b")]);
    desk.xchat(&["-y", "cmd", "go"])
        .exits(0)
        .says("undo: in part; it cannot cover all that `report` changes");
    desk.xchat(&["-y", "undo"]).exits(0);
    before.assert_same(&desk.tree(), "the undo");
}

#[test]
fn a_reset_in_a_linked_worktree_is_undone_with_its_branch() {
    let (desk, Some(_)) = (Desk::new(Who::Ordinary).unwrap(), find("git")) else { return };
    for bwrap in ["", "bwrap"] {
        let before = desk.lay(&format!(
            "mkdir r; cd r; {FILES}{REPOSITORY}git worktree add -q ../w; cd ..; echo mine >w/a.txt"
        ));
        (!bwrap.is_empty()).then(|| desk.world.write_program(bwrap, "exit 1"));
        desk.bash(
            "cd w; xchat -y run 'git reset --hard HEAD~1' 2>&1 | grep 'undo: yes'; xchat -y undo",
        );
        before.assert_same(&desk.tree(), bwrap);
    }
}

#[test]
fn a_large_folder_moves_back_as_one_and_a_deep_one_comes_back() {
    let desk = Desk::in_memory(Who::Ordinary).unwrap();
    let before = desk.lay("mkdir d; touch d/{1..1100}; mkdir -p $(printf 'x/%.0s' {1..1000})");
    for line in ["mv d e", "rm -r x"] {
        desk.xchat(&["-y", "run", line]).exits(0);
        assert!(
            fs::read(desk.records()[0].join("entries.json")).unwrap().len() < 2000
                || line != "mv d e"
        );
        desk.xchat(&["-y", "undo"]).exits(0);
        before.assert_same(&desk.tree(), line);
    }
    desk.bash("xchat -y run 'mv d e'; echo later >e/7");
    desk.xchat(&["-y", "undo"]).exits(1).says("with later changes in it: d/7");
}

#[test]
fn single_files_come_back_and_the_rest_stays_saved() {
    let (desk, before) = desk_after("rm -r src *.log");
    let list = desk.xchat(&["undo", "--list"]).stdout;
    assert_has(&list, "; holds 150 bytes\n");
    desk.xchat(&["-y", "undo", &list[..6], "c.log", "a.txt"])
        .exits(1)
        .says("holds nothing of a.txt");
    desk.xchat(&["-y", "undo", &list[..6], "c.log", "./src/deep/er/x.c"]).exits(0);
    let missing = ["deleted d.log", "deleted src/main.c", "deleted src/util.c"];
    assert_eq!(Vec::from_iter(before.changes_to(&desk.tree())), missing);
    desk.xchat(&["-y", "undo"]).exits(0);
    assert!(before.changes_to(&desk.tree()).is_empty() && desk.changes().is_empty());
}

#[test]
fn on_a_full_disk_the_store_gives_way() {
    let (Some(desk), Some(bwrap)) =
        (Desk::new(Who::Tester).and_then(Desk::with_overlay), find("bwrap"))
    else {
        return;
    };
    let script = "cd ~; for name in old big; do head -c 4M /dev/zero >$name; done; xchat -y run 'rm old'
        cat /dev/zero >rest; truncate -s -200K rest; xchat -y run 'rm big'; head -c 8M /dev/zero >fits";
    let mut command = desk.program(bwrap);
    command
        .args(["--dev-bind", "/", "/", "--size", "20000000", "--tmpfs"])
        .arg(desk.world.root.join("home"));
    let outcome = run(command.args(["bash", "-c", script])).exits(0);
    outcome.says("the disk is too full to keep 4.2 MB; 4.2 MB of older changes are let go");
}

#[test]
fn a_mode_is_not_set_on_what_has_taken_the_place_of_its_file() {
    let (desk, _) = desk_after("chmod 600 a.txt b.txt; chmod 700 src");
    desk.bash("umask 077; echo own >new; mv new a.txt; mv src old; mkdir src; echo more >>b.txt");
    desk.xchat(&["-y", "undo"]).exits(0).says("left in place a.txt, src");
    let mode = |name| desk.world.work.join(name).metadata().unwrap().mode() & 0o777;
    assert_eq!(["a.txt", "src", "b.txt"].map(mode), [0o600, 0o700, 0o644]);
}

#[test]
fn an_outside_write_is_promised_only_if_it_is_saved() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    desk.lay("echo x >a; mkdir ../out; for f in 1 2 3 4 o; do echo x >../out/$f; done");
    for (line, words) in [
        ("rm ../out/[1-4]; sed -n 'w ../out/o' a", "undo: in part; it cannot cover all that `sed"),
        ("rm ../out/[1-4]; echo >../out/o", "undo: yes"),
        ("sed -i s/x/y/ ../out/o", "undo: yes"),
    ] {
        desk.world.server.script([Reply::command(line)]);
        desk.xchat(&["cmd", "go"]).exits(3).says(words);
    }
}

#[test]
fn the_steps_are_what_happens_and_fit_a_narrow_window() {
    let (desk, _) = desk_after("mkdir made; touch made/ours");
    desk.bash("touch made/own");
    let mut command = desk.command(&["-y", "undo"]);
    command.env("TERM", "xterm");
    let mut terminal = Terminal::start(command, 40);
    assert_eq!(terminal.finish(), 0);
    let text = terminal.text();
    assert_has(&text, "leave    made/\n         the command made it, but it\n");
    assert_has(&text, "remove   made/ours");
    assert_has(&text, "What it removed or overwrote is kept:\n`xchat undo ");
    assert!(desk.world.exists("made/own") && !desk.world.exists("made/ours"));
}

#[test]
fn it_never_writes_through_a_symlink_that_has_taken_a_folders_place() {
    let (desk, _) = desk_after("rm src/deep/er/x.c");
    desk.bash("mkdir -p ../other/er; mv src/deep ../deep; ln -s ../../other src/deep");
    desk.xchat(&["-y", "undo"]).exits(1).says("a symlink has taken the place");
    assert_eq!(files_below(&desk.world.root.join("other")).len(), 0);
    desk.bash("rm src/deep; mv ../deep src");
    desk.xchat(&["-y", "undo"]).exits(0);
    assert!(desk.world.exists("src/deep/er/x.c"));
}

#[test]
fn a_hard_link_is_used_only_where_nothing_can_write_through_it() {
    for (line, name, is_linked) in [
        ("rm a.txt", "a.txt", true),
        ("mv b.txt a.txt", "a.txt", true),
        ("mv b.txt a.txt", "b.txt", false),
        ("mv a.txt e.txt", "a.txt", false),
        ("echo x >a.txt; rm a.txt", "a.txt", false),
        ("rm three", "three", false),
    ] {
        let desk = Desk::new(Who::Tester).unwrap();
        desk.lay(FILES);
        // Held open, so that its inode is not used again.
        let original = fs::File::open(desk.world.work.join(name)).unwrap();
        desk.xchat(&["-y", "run", line]).exits(0);
        let inodes: Vec<_> =
            files_below(&desk.store()).iter().map(|file| file.metadata().unwrap().ino()).collect();
        assert!(!inodes.is_empty());
        assert_eq!(inodes.contains(&original.metadata().unwrap().ino()), is_linked, "{line}");
    }
}

#[test]
fn a_file_whose_bytes_stay_the_same_gets_all_else_back() {
    let (Some(desk), Some(_)) = (Desk::new(Who::Tester), find("setfattr")) else { return };
    desk.world.write_program("bwrap", "exit 1");
    for (layout, line) in [
        ("echo x >a; cp -p a b; setfattr -n user.note -v kept b", "mv a b"),
        ("echo x >a; touch -d 2020-01-01 a", "mkdir d || sed -i 1d a && touch a"),
        ("echo x >a", "mkdir d || rm a && setfattr -n user.note -v new a"),
        ("truncate -s 300000 a; touch -d 2020-01-01 a; ln a b", "dd if=a of=a conv=notrunc"),
    ] {
        let before = desk.lay(layout);
        desk.xchat(&["-y", "run", line]).exits(0);
        desk.xchat(&["-y", "undo"]).exits(0);
        before.assert_same(&desk.tree(), line);
    }
}

#[test]
fn a_closed_folder_a_path_outside_and_a_huge_move_come_back() {
    let (desk, before) = desk_after("chmod -R u-x,go= src 2>/dev/null; true");
    desk.xchat(&["-y", "undo"]).exits(0);
    before.assert_same(&desk.tree(), "the closed folder");

    desk.bash("mkdir ../out; echo x >../out/x");
    let outside = Tree::of(&desk.world.root.join("out"));
    desk.xchat(&["-y", "run", "mv src ../out && rm ../out/x"]).exits(0);
    desk.xchat(&["-y", "undo"]).exits(0);
    before.assert_same(&desk.tree(), "the move out");
    outside.assert_same(&Tree::of(&desk.world.root.join("out")), "outside");

    desk.bash("truncate -s 3G src/huge");
    let inode = || desk.world.work.join("src/huge").metadata().unwrap().ino();
    let original = inode();
    desk.xchat(&["-y", "run", "mv src lib"]).exits(0);
    desk.xchat(&["-y", "undo"]).exits(0);
    assert!(inode() == original && !desk.world.exists("lib"));
}

#[test]
fn the_gate_says_what_undo_cannot_cover() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.lay("truncate -s 3G huge; echo x >a; echo x >../beside");
    for program in ["curl", "psql", "systemctl"] {
        desk.world.write_program(program, "true");
    }
    for (line, words) in [
        ("rm huge", "undo: no, 3.2 GB is too large to save"),
        ("curl -d @a http://127.0.0.1", "undo: no, since it uses the network"),
        ("psql -f a", "undo: no, since it works on a database"),
        ("systemctl restart x", "undo: no, since it acts on other processes"),
        ("shred -u a", "undo: no, since no copy is kept of what is shredded"),
        ("awk '{print > \"../beside\"}' a; rm a", "undo: in part; it cannot cover"),
        ("rm a; rm -f $(ls ../besid*)", "undo: in part; it cannot cover all that `rm -f"),
    ] {
        desk.world.server.script([Reply::command(line)]);
        desk.xchat(&["cmd", "go"]).exits(3).says(words);
    }
    desk.xchat(&["run", "rm huge"]).exits(0).says("there will be no undo");
    desk.xchat(&["preview", "shred -u a"]).exits(0);
    desk.xchat(&["-y", "run", "shred -u a"]).exits(0);
    assert!(desk.records().is_empty() && !desk.world.exists("a"));
}

#[test]
fn a_command_is_not_run_if_its_promised_undo_fails() {
    let desk = Desk::new(Who::Tester).unwrap();
    desk.lay("echo x >a");
    desk.world.server.script([Reply::command("rm a")]);
    let mut terminal = desk.world.terminal("cmd go");
    terminal.wait_for("undo: yes");
    fs::write(desk.store(), "in the way").unwrap();
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 1);
    assert_has(&terminal.text(), "undo could not be prepared");
    assert!(desk.world.exists("a"));
}

fn edit_header(record: &Path, key: &str, value: serde_json::Value) {
    let path = record.join("record.json");
    let mut header: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    header[key] = value;
    fs::write(path, header.to_string()).unwrap();
}

#[test]
fn the_store_is_private_listed_and_capped() {
    let (desk, _) = desk_after("PASSWORD=hunter22 rm a.txt");
    let first = desk.records().remove(0);
    let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
    assert_eq!([mode(&desk.store()), mode(&first)], [0o700; 2]);
    assert_eq!(["record.json", "entries.json"].map(|name| mode(&first.join(name))), [0o600; 2]);
    assert_lacks(&desk.world.everything_kept(), "hunter22");

    let save = |line: &str| {
        let known = desk.records();
        desk.xchat(&["run", line]);
        desk.records().into_iter().find(|record| !known.contains(record))
    };
    assert_eq!(save("rm -f none; mv none other"), None);
    let [old, large, newer, latest] =
        ["rm b.txt", "rm c.log", "rm d.log", "rm big.bin"].map(|line| save(line).unwrap());
    edit_header(&old, "time", json!((jiff::Timestamp::now().as_second() - 8 * 86_400) * 1_000_000));
    edit_header(&large, "bytes", json!(1_999_900_000));
    edit_header(&newer, "version", json!(2));
    let list = desk.xchat(&["undo", "--list"]).exits(0).stdout;
    assert_eq!(
        [&old, &large, &newer, &latest].map(|record| record.exists()),
        [false, false, true, true]
    );
    let id = |record: &Path| record.file_name().unwrap().to_str().unwrap().to_owned();
    assert!(list.starts_with(&format!("{}  rm big.bin\n", id(&latest))), "{list}");

    desk.xchat(&["-y", "undo", &id(&newer)]).exits(1).says("saved by a newer xchat");
    desk.xchat(&["-y", "undo", "../.."]).exits(1).says("there is no change");
    let home = desk.world.root.join("home");
    let elsewhere = |arguments: &[&str]| run(desk.command(arguments).current_dir(&home));
    elsewhere(&["-y", "undo"]).exits(1).says("2 changes made elsewhere");
    elsewhere(&["-y", "undo", &id(&first)]).exits(0);
    assert!(desk.world.exists("a.txt") && !desk.world.exists("big.bin"));
}

#[test]
fn the_limits_are_the_users_own_and_the_store_can_be_cleared() {
    let desk = Desk::new(Who::Tester).unwrap();
    let world = &desk.world;
    desk.lay("truncate -s 600000 a b c; truncate -s 2M large; truncate -s 200M huge; touch d e");
    world.xchat("run 'rm huge'").exits(0).says("undo holds 210 MB on the disk");
    world.configure(&format!("{PATIENT}[undo]\nmax_mb = 1\nmax_days = 30\n"));
    world.write("xml_chat.ini", "[undo]\nmax_mb = 0\n");
    world.xchat("trust").exits(0);
    world.xchat("run 'rm large'").exits(0).says("too large to save, and the store holds 1.0 MB");
    world.xchat("run 'rm a'").exits(0).says("lets go of `rm huge`");
    world.xchat("run 'rm b'").exits(0).says("the undo store is full, and lets go of `rm a`");
    let [record] = &desk.records()[..] else { panic!("{:?}", desk.records()) };
    edit_header(
        record,
        "time",
        json!((jiff::Timestamp::now().as_second() - 29 * 86_400) * 1_000_000),
    );
    let list = world.xchat("undo --list").stdout;
    assert_has(&list, "  rm b\n");
    assert_has(&list, "600 KB of 1.0 MB in use, each kept for 30 days");

    world.xchat("run 'rm d'").exits(0);
    world.xchat("undo --clear").exits(3);
    world.xchat(&format!("-y undo --clear {}", &list[..6])).exits(0);
    assert_eq!((record.exists(), desk.records().len()), (false, 1));
    let foreign = desk.store().join("mine");
    fs::create_dir(&foreign).unwrap();
    world.xchat("-y undo --clear").exits(0);

    world.configure("[undo]\nmax_mb = 0\n");
    assert_eq!(world.xchat("run 'rm c e'").exits(0).stderr, "");
    world.xchat("undo").exits(1).says("switched it off");
    assert_eq!(desk.records(), [foreign]);
}

/// Saved by version 1 of the format. What a released xchat has saved, a later one must restore.
#[test]
fn a_record_of_the_first_format_is_restored_and_is_what_is_written() {
    const BEFORE: &str =
        "mkdir -m 750 dir; echo old >edited; echo gone >dir/$'bad\\xff'; echo two >twin
        ln twin other; ln -s edited link; mkfifo -m 600 fifo; echo x >mode; echo far >from
        chmod 644 edited dir/* twin mode from";
    const LINE: &str =
        "echo new >edited; rm -r dir link fifo twin; echo made >made; chmod 600 mode; mv from to";
    let desk = Desk::new(Who::Tester).unwrap();
    let before = desk.lay(&format!("chmod 755 .; {BEFORE}"));
    desk.xchat(&["-y", "run", LINE]).exits(0);
    let record = desk.records().remove(0);
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/undo-v1");
    let work = desk.world.work.to_str().unwrap();
    let owner = desk.world.work.metadata().map(|it| format!("{}, {}", it.uid(), it.gid())).unwrap();
    let filled = |name: &str| {
        let text = read(&fixture.join(name)).replace("WORK", work).replace("\"OWNER\"", &owner);
        let bytes = format!("{:?}", work.as_bytes());
        text.replace("\"FOLDER_BYTES\"", bytes.trim_matches(['[', ']']))
    };
    let keys = |text: &str| {
        let quoted = text.split("\":").filter_map(|part| part.rsplit_once('"'));
        quoted.map(|(_, key)| key.to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    for name in ["record.json", "entries.json"] {
        let [written, known] = [read(&record.join(name)), filled(name)].map(|text| {
            keys(&serde_json::from_str::<serde_json::Value>(&text).unwrap().to_string())
        });
        // The first release passes over these.
        let is_optional = |key: &&String| ["attributes", "twin_after"].contains(&key.as_str());
        let new: Vec<_> = written.difference(&known).filter(|key| !is_optional(key)).collect();
        assert!(new.is_empty(), "{name} has new fields: {new:?}");
    }

    fs::remove_dir_all(&record).and_then(|()| fs::create_dir(&record)).unwrap();
    for file in files_below(&fixture) {
        let name = file.file_name().unwrap().to_str().unwrap();
        fs::write(record.join(name), filled(name)).unwrap();
        // A saved hard link has its file's time, which git does not keep.
        let aged = std::time::UNIX_EPOCH + std::time::Duration::from_millis(1_580_702_706_789);
        fs::File::open(record.join(name)).and_then(|file| file.set_modified(aged)).unwrap();
    }
    edit_header(&record, "time", json!(jiff::Timestamp::now().as_microsecond()));
    desk.xchat(&["-y", "undo"]).exits(0);
    // The fixture's inodes and later times are those of another disk, so only these cannot follow.
    desk.bash("ln -f other twin; touch -r edited .");
    before.assert_same(&desk.tree(), "the fixture");
}

const FEW: &str = "mkdir -p d/e; echo a >a; echo b >b; echo c >d/c; ln d/c d/twin; ln -s a link";
/// Every call with which a save or an undo changes the disk. A `?` is one that some machines lack.
const CHANGING_CALLS: &str = "linkat ?rename ?renameat renameat2 ?unlink unlinkat ?rmdir ?mkdir \
    mkdirat ?symlink symlinkat ?chmod fchmodat utimensat copy_file_range fsync";

/// Has xchat killed at each such call in turn. `trial` gets the way to run it, which says whether it was.
fn at_every_point(desk: &Desk, mut trial: impl FnMut(&dyn Fn(&[&str]) -> bool) -> bool) -> usize {
    let mut kills = 0;
    for call in CHANGING_CALLS.split_whitespace() {
        for turn in 1.. {
            let killed_run = |arguments: &[&str]| {
                let mut strace = desk.program("strace");
                strace.args([
                    "-o",
                    "/dev/null",
                    "-e",
                    &format!("inject={call}:signal=KILL:when={turn}"),
                ]);
                let outcome = run(strace.arg(desk.world.root.join("bin/xchat")).args(arguments));
                assert!(outcome.code <= 0, "{}", outcome.stderr);
                outcome.code != 0
            };
            if !trial(&killed_run) {
                break;
            }
            kills += 1;
        }
    }
    kills
}

#[test]
fn a_kill_at_any_point_of_a_save_loses_nothing() {
    let (Some(desk), Some(_)) = (Desk::in_memory(Who::Ordinary), find("strace")) else { return };
    // One saves by hard links, and one by copies.
    for line in ["rm a b link", "echo new >a; rm -r d"] {
        let kills = at_every_point(&desk, |killed_run| {
            let before = desk.lay(FEW);
            let was_killed = killed_run(&["-y", "run", line]);
            desk.xchat(&["-y", "undo"]);
            // Unless it saw the command end, undo cannot tell its work from the user's.
            let mut changes = before.changes_to(&desk.tree());
            changes.remove("created a.xchat-kept");
            assert!(changes.is_empty() && desk.changes().is_empty(), "{line}: {changes:?}");
            was_killed
        });
        assert!(kills > 10, "{kills}");
    }
}

#[test]
fn an_undo_that_is_killed_at_any_point_is_finished_by_the_next() {
    let (Some(desk), Some(_)) = (Desk::in_memory(Who::Ordinary), find("strace")) else { return };
    for line in ["rm -r b link d/e", "echo new >a; chmod 600 b; mv d moved"] {
        let kills = at_every_point(&desk, |killed_run| {
            let before = desk.lay(FEW);
            desk.xchat(&["-y", "run", line]).exits(0);
            let was_killed = killed_run(&["-y", "undo"]);
            desk.xchat(&["-y", "undo"]);
            before.assert_same(&desk.tree(), line);
            assert!(desk.changes().is_empty());
            was_killed
        });
        assert!(kills > 10, "{kills}");
    }
}

#[test]
fn a_killed_undo_keeps_a_later_version_all_the_same() {
    let (Some(desk), Some(_)) = (Desk::in_memory(Who::Ordinary), find("strace")) else { return };
    at_every_point(&desk, |killed_run| {
        desk.lay("echo old >a");
        desk.xchat(&["run", "echo new >a"]).exits(0);
        desk.bash("echo mine >a");
        let was_killed = killed_run(&["-y", "undo"]);
        desk.xchat(&["-y", "undo"]);
        assert_eq!(["a", "a.xchat-kept"].map(|name| desk.world.read(name)), ["old\n", "mine\n"]);
        assert_eq!(files_below(&desk.world.work).len(), 2);
        was_killed
    });
}

#[test]
fn a_killed_undo_never_loses_the_only_copy() {
    let (Some(desk), Some(_)) = (Desk::in_memory(Who::Ordinary), find("strace")) else { return };
    let kills = at_every_point(&desk, |killed_run| {
        desk.lay("echo only >new; echo old >old");
        desk.xchat(&["-y", "undo", "--clear"]).exits(0);
        desk.xchat(&["-y", "run", "cp new old"]).exits(0);
        desk.bash("rm new");
        let was_killed = killed_run(&["-y", "undo"]);
        desk.xchat(&["-y", "undo"]);
        assert_eq!(desk.world.read("old"), "old\n");
        let id = desk.xchat(&["undo", "--list"]).stdout[..6].to_owned();
        desk.xchat(&["-y", "undo", &id]).exits(0);
        assert_eq!(desk.world.read("old"), "only\n");
        was_killed
    });
    assert!(kills > 10, "{kills}");
}
