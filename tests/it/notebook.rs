//! Commands with no model: recipes, memory, and `xchat notebook`.

use std::process::Command;

use crate::support::shell::Setup;
use crate::support::terminal::{CTRL_G, Terminal};
use crate::support::world::run;
use crate::support::*;

crate::in_each_shell!(the_key_answers_with_nothing_configured_and_remembers_an_edit);

const LARGE_FILES: &str = "find . -type f -size +100000000c";
const MINE: &str = "../home/.config/xchat/notebooks/mine.notebook";

fn unconfigured(mut command: Command) -> Command {
    command.env_remove("OPENAI_BASE_URL").env_remove("OPENAI_API_KEY").env_remove("OPENAI_MODEL");
    command
}

#[test]
fn a_fresh_machine_answers_through_the_gate() {
    let world = World::new();
    let asked = |arguments| run(&mut unconfigured(world.command(arguments)));
    assert_eq!(
        asked("cmd --print find files larger than 100 MB").exits(0).says("offline").stdout,
        format!("{LARGE_FILES}\n")
    );
    world.write("old.tmp", "");
    asked("cmd delete the .tmp files").exits(3).says("danger");
    assert!(world.exists("old.tmp"));
    asked("cmd --yes delete the .tmp files").exits(0);
    assert!(!world.exists("old.tmp"));
}

#[test]
fn what_no_recipe_covers_lists_the_nearest_and_how_to_get_a_model() {
    let world = World::new();
    let outcome =
        run(&mut unconfigured(world.command("cmd --print show the last 5 lines of a.txt in red")));
    assert_eq!(outcome.exits(1).says("1. tail -n 5 a.txt").says("ignored: in red").stdout, "");
    for junk in ["is wombat sleeping", "create a venv and install requirements", "git wombat it"] {
        let outcome = run(&mut unconfigured(world.command(&format!("cmd --print {junk}"))));
        let said = outcome.exits(1).says("xchat model install").says("xchat setup").stderr;
        ["1. ", "git(1)"].iter().for_each(|unwanted| assert_lacks(&said, unwanted));
    }
    assert!(world.sessions().is_empty());
}

#[test]
fn on_a_terminal_a_near_recipe_can_be_filled_in() {
    let world = World::new();
    world.write(MINE, "recipe polish\n slot grit number 40\n ask polish wombat {path} {grit}\n run echo polished {grit} {path} >done\n");
    let mut terminal =
        Terminal::start(unconfigured(world.command("cmd polish the wombat 60 gently")), 80);
    terminal.wait_for("ignored: gently");
    terminal.answer("Take one?", "1");
    terminal.answer("path:", "a b\r");
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(world.read("done"), "polished 60 a b\n");
}

#[test]
fn a_model_that_cannot_be_reached_leaves_it_to_the_notebooks() {
    let world = World::new();
    world.server.script([503; 3].map(|status| Reply::error(status, "down for repairs")));
    let outcome = world
        .xchat("cmd --print find files larger than 100 MB")
        .exits(0)
        .says("down for repairs")
        .says("offline");
    assert_eq!(outcome.stdout, format!("{LARGE_FILES}\n"));
    world.server.script([Reply::error(401, "bad key")]);
    world.xchat("cmd --print find files larger than 100 MB").exits(1).says("bad key");
}

#[test]
fn what_has_worked_is_remembered_sent_as_an_example_and_can_be_forgotten() {
    let world = World::new();
    world.server.script(
        ["true wombat", "false numbat", "true --password=hunter2hunter2"].map(Reply::command),
    );
    world.xchat("cmd --yes feed the wombat").exits(0);
    world.xchat("cmd --yes feed the numbat").exits(1);
    world.xchat("cmd --yes feed the quoll").exits(0);
    assert_eq!(
        world.xchat("cmd --offline --print Feed wombat.").exits(0).says("memory").stdout,
        "true wombat\n"
    );
    for unknown in ["feed the numbat", "feed the quoll", "feed the wombat twice"] {
        world.xchat(&format!("cmd --offline --print {unknown}")).exits(1);
    }
    world.server.script([Reply::command("true")]);
    world.xchat("cmd --print feed the wombat twice").exits(0);
    assert_has(world.server.last().last(), "# feed the wombat\ntrue wombat");
    assert_eq!(
        world.xchat("notebook list memory").exits(0).stdout,
        "memory:feed-the-wombat  feed the wombat  →  true wombat\n"
    );
    assert_lacks(&world.read("../home/.local/share/xchat/memory.notebook"), "hunter2");
    world.xchat("notebook remove feed-the-wombat").exits(0);
    world.xchat("cmd --offline --print feed the wombat").exits(1);
}

#[test]
fn the_last_command_becomes_a_recipe() {
    let world = World::new();
    world.write(MINE, "# my notes\nrecipe broken\n  rnu x\n");
    world.ran("true '{print}' site", 0, None);
    world
        .xchat("notebook add -x ../past.xml deploy the site")
        .exits(0)
        .says("mine:deploy-the-site");
    assert_eq!(
        world.xchat("cmd --offline --print please deploy my site").exits(0).says("line 3").stdout,
        "true '{print}' site\n"
    );
    assert_has(
        &world.xchat("notebook show deploy-the-site").exits(0).stdout,
        "run   true '{print}' site",
    );
    assert_has(&world.xchat("notebook list").exits(0).stdout, "mine          1 recipe ");
    world.xchat("notebook remove git").exits(1).says("built in");
    world.xchat("notebook show deploy-teh-site").exits(1).says("Did you mean `deploy-the-site`");
    world.xchat("notebook add --to ../x words").exits(2);
    world.xchat("notebook remove mine:deploy-the-site").exits(0);
    assert_eq!(world.read(MINE).trim_end(), "# my notes\nrecipe broken\n  rnu x");
}

fn the_key_answers_with_nothing_configured_and_remembers_an_edit(setup: Setup) {
    let shell = setup.start_as(unconfigured(setup.command()));
    let edited = format!("{LARGE_FILES} -print");
    shell.request("find files larger than 100 MB", LARGE_FILES);
    shell.send(" -print");
    shell.wait_for_line(&edited);
    shell.press("\r", "");
    shell.type_line("find files larger than 100 MB");
    shell.press(CTRL_G, &edited);
    assert_has(&shell.text(), "from your memory");
}

/// Each command of each built-in recipe that suits this system, with values in its slots.
fn built_in_commands(world: &World) -> Vec<(String, String)> {
    let names = world.xchat("notebook list").exits(0).stdout;
    let shown = |line: &str| {
        world.xchat(&format!("notebook show {}", line.split(' ').next().unwrap())).exits(0).stdout
    };
    let (mut commands, mut slots) = (Vec::new(), Vec::new());
    let all: String = names.lines().map(shown).collect();
    for (key, text) in all
        .lines()
        .filter_map(|line| line.trim().split_once(' '))
        .map(|(key, text)| (key, text.trim()))
    {
        let mut words = text.split(' ');
        match key {
            "recipe" => slots.clear(),
            "slot" => slots.push((words.next().unwrap(), words.next().unwrap())),
            "run" | "gnu" | "fish" => {
                let implicit = SAMPLES.map(|(kind, _)| (kind, kind));
                let filled =
                    slots.iter().chain(&implicit).fold(text.to_owned(), |text, (name, kind)| {
                        let sample = SAMPLES.iter().find(|(known, _)| known == kind).unwrap().1;
                        let numbers = ["bytes", "days", "minutes", "seconds"]
                            .iter()
                            .fold(text, |text, form| {
                                text.replace(&format!("{{{name}.{form}}}"), "2")
                            });
                        ["", ".regex", ".replacement", ".stem"]
                            .iter()
                            .fold(numbers, |text, form| {
                                text.replace(&format!("{{{name}{form}}}"), sample)
                            })
                    });
                commands.push((if key == "fish" { "fish" } else { "bash" }.to_owned(), filled));
            }
            _ => {}
        }
    }
    commands
}

const SAMPLES: [(&str, &str); 20] = [
    ("path", "notes.txt"),
    ("file", "notes.txt"),
    ("textfile", "notes.txt"),
    ("folder", "sub"),
    ("filename", "notes.txt"),
    ("glob", "notes.t"),
    ("extension", "txt"),
    ("number", "2"),
    ("size", "1k"),
    ("age", "2days"),
    ("port", "1"),
    ("mode", "644"),
    ("host", "localhost"),
    ("url", "file:///dev/null"),
    ("user", "root"),
    ("name", "sh"),
    ("remote", "box:a"),
    ("service", "cron"),
    ("branch", "main"),
    ("text", "one"),
];

#[test]
fn every_built_in_recipe_passes_check_and_the_reads_run() {
    let world = World::new();
    world.write("notes.txt", "one two\n3,4\n");
    world.write("sub/file", "");
    let commit =
        "git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm one";
    run(world.program("bash").args(["-c", commit])).exits(0);
    let before = world::files_below(&world.work);
    let commands = built_in_commands(&world);
    let (mut faults, mut reads) = (Vec::new(), 0);
    for (shell, command) in &commands {
        let report =
            run(world.command("check --json --shell").args([shell, "--", command])).exits(0).stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let problems = report["problems"].as_array().unwrap();
        // One sample file stands in every slot, so it is often both the input and the output.
        let excused = ["missing-program", "empties-input"];
        faults.extend(
            problems
                .iter()
                .filter(|problem| excused.iter().all(|kind| problem["kind"] != *kind))
                .map(|problem| format!("{command}: {}", problem["text"])),
        );
        // These wait, follow, walk the whole disk, or would ask a daemon or a name server.
        let is_unsuited = |word| {
            [
                "sleep",
                "watch",
                "top",
                "-f",
                "-F",
                "-w",
                "/",
                "docker",
                "systemctl",
                "journalctl",
                "getent",
                "hostname",
                "route",
                "arp",
                "netstat",
                "lsof",
                "ss",
                "timedatectl",
                "hostnamectl",
            ]
            .contains(&word)
        };
        if report["level"] == "read"
            && problems.is_empty()
            && shell == "bash"
            && !command.split(' ').any(is_unsuited)
        {
            reads += 1;
            let said = run(world.program("bash").args(["-c", command])).stderr.to_lowercase();
            let complaints = [
                "usage:",
                "invalid option",
                "unrecognized option",
                "unknown option",
                "syntax error",
                "--help'",
                "unterminated",
            ];
            faults.extend(
                complaints
                    .iter()
                    .any(|complaint| said.contains(complaint))
                    .then(|| format!("{command}: {said:.200}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(commands.len() > 500 && reads > 200, "{} commands, {reads} reads", commands.len());
    assert_eq!(world::files_below(&world.work), before);
}
