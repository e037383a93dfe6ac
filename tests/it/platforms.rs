//! macOS and Ubuntu, as far as another Linux can play them.

use crate::support::shell::{Capture, Setup};
use crate::support::terminal::{CTRL_C, CTRL_G};
use crate::support::tree::{FILES, Tree};
use crate::support::world::{XCHAT, run};
use crate::support::*;

crate::in_each_shell!(@ the_terminal_works_with_the_poll_of_macos: bash, zsh);

fn the_terminal_works_with_the_poll_of_macos(setup: Setup) {
    let (Some(compiler), setup) = (find("cc"), setup.with(Capture::Proxy)) else { return };
    let (world, source) =
        (&setup.world, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/support/macos-poll.c"));
    let library = world.root.join("poll.so");
    run(world.program(compiler).args(["-shared", "-fPIC", source, "-o"]).arg(&library)).exits(0);
    world.write("d/a", "");
    world.server.script([Reply::Stall(""), Reply::command("rm -r d"), Reply::command("head -n 1")]);
    let mut command = setup.command();
    command.env("LD_PRELOAD", library);
    let shell = setup.start_as(command);
    shell.type_line("feed the wombat");
    shell.send(CTRL_G);
    shell.wait_for("thinking");
    shell.press(CTRL_C, "feed the wombat");
    shell.send(CTRL_G);
    shell.wait_for("Type yes");
    shell.press("yes\r", "rm -r d");
    shell.press("\r", "");
    assert!(!world.exists("d"));
    shell.send(&format!("{XCHAT} cmd feed the numbat\r"));
    shell.answer("Run it?", "y\r");
    wait_until("the command", || run(world.program("pgrep").args(["-fx", "head -n 1"])).code == 0);
    shell.press("typed\r", "");
    assert_has(&world.only_session(), "typed");
}

/// A page in the macros of Apple's, with these items.
fn bsd_page(name: &str, items: &[&str]) -> String {
    let items = items.iter().map(|item| format!(".It {item}\nDoes what it does.\n"));
    let head = format!(".Dd May 1, 2021\n.Dt {name} 1\n.Os\n.Sh NAME\n.Nm {name}\n.Nd a program\n");
    format!("{head}.Sh DESCRIPTION\n.Bl -tag -width indent\n{}.El\n", items.collect::<String>())
}

#[test]
fn gnu_forms_are_caught_by_bsd_manuals() {
    let world = World::new();
    let newer = "Ic -newer Ns Ar X Ns Ar Y Ar file";
    for (name, items) in [
        (
            "find",
            &[
                "Fl E",
                "Ic -Btime Ar n",
                "Ic -name Ar pattern",
                "Ic -newer Ar file",
                newer,
                "Ic -type Ar t",
            ][..],
        ),
        ("sed", &["Fl E", "Fl e Ar command", "Fl I Ar extension", "Fl i Ar extension", "Fl n"]),
        ("date", &["Fl d Ar dst", "Fl j", "Fl r Ar seconds", "Fl u", "Fl v Ar change"]),
        ("head", &["Fl c Ar bytes", "Fl n Ar count", "Fl q", "Fl v"]),
    ] {
        world.write_program(name, "exit 1");
        world.write(&format!("../share/man/man1/{name}.1"), bsd_page(name, items));
    }
    for (command, fault) in [
        ("find . -newermt 2026-01-01 -name a", "No problem"),
        ("find . -printf x", "no option `-printf`"),
        ("find -name a", "needs a folder"),
        ("sed -i 's/a/b/' f", "GNU's way"),
        ("sed -i -e 1d f", "GNU's way"),
        ("sed -i 1d f", "GNU's way"),
        ("sed -i '' 's/a/b/' f", "No problem"),
        ("sed -i .old 's/a/b/' f", "No problem"),
        ("date -d yesterday", "GNU's way"),
        ("date -v-1d", "No problem"),
        ("head -n -1 f", "GNU's way"),
    ] {
        assert_has(&(run(world.command("check --").arg(command)).stdout + command), fault);
    }
}

#[test]
fn the_system_is_known_by_its_names_on_macos() {
    let world = World::new();
    for command in ["echo x >/private/etc/hosts", "echo x >/ETC/hosts", "cp a /private/etc/sudoers"]
    {
        assert_has(&(run(world.command("check --").arg(command)).stdout + command), "danger");
    }
}

#[test]
fn undo_keeps_its_word_where_apparmor_stops_or_strips_bubblewrap() {
    let Some(real) = find("bwrap") else { return };
    let stopped = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1".to_owned();
    let stripped = format!(
        "for word; do shift; set -- \"$@\" \"$(echo \"$word\" | sed s/cap-add/cap-drop/)\"; done; exec {} \"$@\"",
        real.display()
    );
    for script in [&stopped, &stripped] {
        let world = World::new();
        world.write_program("bwrap", script);
        run(world.program("bash").args(["-ec", FILES])).exits(0);
        let before = Tree::of(&world.work);
        for (command, is_promised) in
            [("rm -r src", true), ("mv a.txt b.txt", true), ("sed -n 'w b.txt' a.txt >c", false)]
        {
            world.server.script([Reply::command(command)]);
            let said = world.xchat("cmd --yes feed the wombat").exits(0).stderr;
            assert_eq!(said.contains("undo: yes"), is_promised, "{said}");
            if is_promised {
                world.xchat("--yes undo").exits(0);
                before.assert_same(&Tree::of(&world.work), command);
            }
        }
        let report = world.xchat("doctor").stdout;
        assert_has(&report, if *script == stopped { "AppArmor stops" } else { "only estimates" });
    }
    assert_has(&World::new().xchat("doctor --apparmor").exits(0).stdout, "userns,");
}
