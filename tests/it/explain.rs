//! `xchat explain`, Ctrl-], the gate's explain choice and the model's look-up of manuals.

use serde_json::Value;

use crate::support::shell::Setup;
use crate::support::terminal::CTRL_BRACKET;
use crate::support::world::{FROB_PAGE, run, run_piped};
use crate::support::*;

crate::in_each_shell!(
    the_key_explains_the_line_and_leaves_it,
    the_explain_key_in_use_is_left_alone
);

/// Each part as "kind text: meaning [source]".
fn parts(mut command: std::process::Command) -> Vec<String> {
    let report: Value = serde_json::from_str(&run(&mut command).exits(0).stdout).unwrap();
    let shown = |part: &Value| {
        let [kind, text, meaning, source] =
            ["kind", "text", "meaning", "source"].map(|key| part[key].as_str().unwrap_or("null"));
        format!("{kind} {text}: {meaning} [{source}]")
    };
    report["parts"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn every_part_gets_its_meaning_and_source() {
    let world = World::new();
    world.install_frob();
    assert_eq!(
        parts(
            world.command(
                "explain --json --shell bash 'frob -ql5 --level=x -z *.c 2>>log || nosuch'"
            )
        ),
        [
            "program frob: polish files [frob(1)]",
            "option -q: Say nothing. [frob(1)]",
            "option -l: How finely to polish. [frob(1)]",
            "operand 5: GRIT, for -l [frob(1)]",
            "option --level: How finely to polish. [frob(1)]",
            "operand x: GRIT, for --level [frob(1)]",
            "option -z: null [null]",
            "operand *.c: The FILE operand: the shell replaces it with the names that match [frob(1)]",
            "syntax 2>>log: Appends error messages to log [bash syntax]",
            "syntax ||: Runs the next command only if the one before failed [bash syntax]",
            "program nosuch: null [null]",
        ]
    );
    assert!(!world.exists("../frob-ran") && world.server.requests().is_empty());
}

#[test]
fn the_tree_nests_and_fits_a_narrow_window() {
    let world = World::new();
    world.install_frob();
    let command = "explain --offline --shell bash 'frob -l 5 $(frob -d x) >out'";
    let expected = "\
frob            polish files [frob(1)]
├─ -l           How finely to polish.
│  └─ 5         GRIT, for -l
├─ $(frob -d x)  The FILE operand";
    let piped = world.xchat(command).exits(0).says("offline").stdout;
    let squeezed =
        |text: &str| text.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    assert_has(&squeezed(&piped), &squeezed(expected));
    assert_has(&piped, "│     └─ frob");
    let mut terminal = terminal::Terminal::start(world.command(command), 40);
    assert_eq!(terminal.finish(), 0);
    assert_has(&terminal.text(), "├─ -l\n│  │  How finely to polish.\n");
    assert!(terminal.text().lines().all(|line| line.chars().count() <= 40), "{}", terminal.text());
}

#[test]
fn pages_are_found_in_every_compression_and_for_subcommands() {
    for (program, ending) in [("gzip", "gz"), ("bzip2", "bz2"), ("xz", "xz"), ("zstd", "zst")] {
        let Some(compressor) = find(program) else { continue };
        let world = World::new();
        world.write_program("frob", ":");
        world.write("../share/man/man1/frob.1", ".so man1/real.1\n");
        world.write(
            "../share/man/man1/real.1",
            ".SH NAME\nfrob \\- has commands\n.SH SYNOPSIS\nfrob COMMAND\n",
        );
        let packing =
            format!("{} -c >../share/man/man1/frob-buff.1.{ending}", compressor.display());
        run_piped(world.program("sh").args(["-c", &packing]), FROB_PAGE).exits(0);
        assert_eq!(
            parts(world.command("explain --json frob buff -q")),
            [
                "program frob: has commands [real(1)]",
                "subcommand buff: polish files [frob-buff(1)]",
                "option -q: Say nothing. [frob-buff(1)]"
            ]
        );
    }
}

#[test]
fn with_no_manuals_it_says_so_and_asks_only_the_systems_own_programs() {
    let world = World::new();
    world.write_program("ls", "echo called >../ls-ran");
    let without = |arguments| {
        let mut command = world.command(arguments);
        command.env("MANPATH", world.root.join("none"));
        command
    };
    let shown =
        run(&mut without("explain --offline --shell bash 'ls -l | /usr/bin/sort -r && rm -r x'"))
            .exits(0)
            .stdout;
    for expected in ["No manual pages are installed", "Pipe: the output", "[danger]"] {
        assert_has(&shown, expected);
    }
    assert_eq!(
        parts(without("explain --json ls -l")),
        ["program ls: null [null]", "option -l: null [null]"]
    );
    assert_has(&parts(without("explain --json /usr/bin/sort -r"))[1], "reverse");
    assert!(!world.exists("../ls-ran"));
}

#[test]
fn the_model_sums_up_from_the_excerpts_and_takes_follow_ups() {
    let world = World::new();
    world.install_frob();
    world.server.script([Reply::text("It polishes."), Reply::text("Yes.")]);
    let outcome = world.xchat("explain frob -d --password=hunter2hunter2 -y").exits(0);
    assert!(
        outcome.stdout.starts_with("frob ") && outcome.stdout.ends_with("\nIt polishes.\n"),
        "{}",
        outcome.stdout
    );
    assert_has(world.server.last().last(), "[frob(1)] -d, --deep\n Go into folders.");
    assert_eq!(world.server.last().tools(), ["read_manual"]);
    world.xchat("--continue ask is that safe").exits(0);
    assert_has(&world.server.last().contents().concat(), "It polishes.");
    assert_lacks(&world.everything_kept(), "hunter2");

    world.server.script([Reply::error(401, "bad key")]);
    assert_has(
        &world.xchat("explain frob -q").exits(1).says("bad key").says("offline").stdout,
        "Say nothing.",
    );
}

#[test]
fn with_no_argument_it_explains_the_last_command() {
    let world = World::new();
    world.install_frob();
    world.xchat("explain").exits(1).says("no last command");
    world.ran("frob -q x", 0, None);
    world.ran("xchat ask hello | cat", 0, None);
    assert_has(&world.xchat("explain --offline -x ../past.xml").exits(0).stdout, "Say nothing.");
}

#[test]
fn the_gate_explains_and_then_asks_again() {
    let world = World::new();
    world.install_frob();
    world.server.script([Reply::command("frob -d x")]);
    let mut terminal = world.terminal("cmd polish x");
    terminal.answer("Run it? [y/N]", "x\r");
    terminal.wait_for("Go into folders.");
    assert!(!world.exists("../frob-ran"));
    terminal.answer("Run it? [y/N]", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert!(world.exists("../frob-ran"));
}

#[test]
fn the_model_can_look_a_manual_up() {
    let world = World::new();
    world.install_frob();
    let calls = [
        json!({"name": "frob"}),
        json!({"name": "frob", "query": "FINELY"}),
        json!({"name": "../man1/frob"}),
    ];
    let results = world.results("ask how", &calls.map(|arguments| ("read_manual", arguments)));
    assert_has(&results[0], "frob [OPTION]... FILE...\n-d, --deep: Go into folders.");
    assert_eq!(results[1], "frob(1)\n-l, --level=GRIT\n How finely to polish.");
    assert_has(&results[2], "there is no manual");
    assert!(!world.exists("../frob-ran"));
}

fn the_key_explains_the_line_and_leaves_it(setup: Setup) {
    setup.world.install_frob();
    setup.world.server.script([Reply::text("It polishes.")]);
    let shell = setup.start();
    shell.type_line("frob -d x");
    shell.press(CTRL_BRACKET, "frob -d x");
    assert_has(
        &shell.text(),
        "ready> frob -d x\nfrob   polish files [frob(1)]\n├─ -d  Go into folders.",
    );
    assert_has(&shell.text(), "It polishes.\ntop\nready> frob -d x");
    assert!(!setup.world.exists("../frob-ran"));
    shell.press("\r", "");
    assert!(setup.world.exists("../frob-ran"));
    shell.exit();
}

fn the_explain_key_in_use_is_left_alone(mut setup: Setup) {
    setup.before = setup
        .pick(
            "bind '\"\\C-]\": \"mine\"'",
            "bindkey -s '^]' mine",
            "bind \\x1d 'commandline -i mine'",
        )
        .into();
    let shell = setup.start();
    shell.send(CTRL_BRACKET);
    shell.wait_for_line("mine");
}

#[test]
fn no_line_panics_the_explainer() {
    let pieces: Vec<_> = "frob ¦sort -k¦find . -perm ¦chmod ¦tar ¦ps ¦kill ¦date +%¦git log ¦-¦--¦=¦+¦,¦.¦5¦a¦中¦é¦ ¦ ¦; ¦|¦&¦>¦<<<¦2>&¦\
        $¦${¦}¦(¦)¦*¦[¦]¦:¦#¦'¦\"¦\\¦\n¦for f ¦end¦-size ¦-mtime ¦-exec "
        .split('¦')
        .collect();
    let (world, mut rng) = (World::new(), fastrand::Rng::with_seed(5));
    world.install_frob();
    for shell in ["bash", "zsh", "fish"].repeat(25) {
        let line: String =
            (0..rng.usize(2..25)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let outcome = run(world.command("explain --offline --shell").args([
            shell,
            "--",
            &format!("frob {line}"),
        ]));
        assert!(
            outcome.code == 0 && outcome.stdout.contains("\n["),
            "{line:?}: {}",
            outcome.stderr
        );
    }
}
