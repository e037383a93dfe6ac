//! Whole outputs and whole screens, as a user sees them. `INSTA_UPDATE=always` writes them again.

use crate::support::shell::Setup;
use crate::support::terminal::{CTRL_G, Terminal};
use crate::support::world::{run, run_piped};
use crate::support::*;

/// Compares a text with its snapshot, less what differs from run to run.
fn pin(name: &str, world: &World, text: &str) {
    let text = text.replace(world.root.to_str().unwrap(), "ROOT");
    let filters = vec![
        (r"127\.0\.0\.1:\d+", "SERVER"),
        (r"\d{8}-\d{6}-\w+", "ID"),
        (r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?\S*", "TIME"),
        (r"(?m) +$", ""),
    ];
    insta::with_settings!({filters => filters, omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, text);
    });
}

/// Both streams and the status of each call. An argument after ` < ` is piped in.
fn calls(world: &World, lines: &[&str]) -> String {
    let call = |line: &&str| {
        let (arguments, input) = line.split_once(" < ").unwrap_or((line, ""));
        let mut command = world.command(arguments);
        command.env("SHELL", "/bin/bash");
        let outcome = match input {
            "" => run(&mut command),
            _ => run_piped(&mut command, input),
        };
        let marked = |mark: &str, text: &str| -> String {
            text.lines().map(|line| format!("{mark} {line}\n")).collect()
        };
        let (stdout, stderr) = (marked("1|", &outcome.stdout), marked("2|", &outcome.stderr));
        format!("$ xchat {line}\n{stdout}{stderr}status {}\n\n", outcome.code)
    };
    lines.iter().map(call).collect()
}

fn with_files() -> World {
    let world = World::new();
    world.install_frob();
    world.write("notes.txt", "one\ntwo\n");
    world.write("build/a.o", "object");
    world
}

#[test]
fn help() {
    let world = World::new();
    let commands = "cmd explain analyze fix run check preview undo ask context session notebook \
        setup doctor init trust completions";
    // Each repeats the options that all share.
    let own = |name: &str| {
        let help = world.xchat(&format!("{name} --help")).exits(0).stdout;
        help.split("\nModel:").next().unwrap().to_owned()
    };
    let all = calls(&world, &["--help", "--tools", "--bogus", "cmd", "run", "check ' '"]);
    pin("help", &world, &(all + &commands.split(' ').map(own).collect::<Vec<_>>().join("\n")));
}

#[test]
fn check() {
    let world = with_files();
    let lines = [
        "check 'frob -dq --level 3 notes.txt'",
        "check 'frob --deap notes.txt'",
        "check 'frobb notes.txt | wc'",
        "check 'if true'",
        "check 'rm -rf build'",
        "check 'rm -rf ~'",
        "check 'cat notes.txt > copy'",
        "check --json 'sudo frob -z'",
    ];
    pin("check", &world, &calls(&world, &lines));
}

#[test]
fn explain() {
    let world = with_files();
    world.server.script([Reply::text("It polishes **deeply**.")]);
    let lines = [
        "--offline explain 'frob -dl3 *.txt 2>/dev/null && frob --level=$N \"$(frob a)\" >out'",
        "explain --json 'frob -q a'",
        "explain 'frob -d a'",
        "explain",
    ];
    pin("explain", &world, &calls(&world, &lines));
}

#[test]
fn cmd_fix_and_run() {
    let world = with_files();
    let commands = ["cat notes.txt", "frob --deap a", "frob --deep a", "rm -rf ~", "cat notes.txt"];
    world.server.script(commands.map(Reply::command));
    world.server.script([Reply::text("I would rather not."), Reply::error(401, "bad key")]);
    world.ran(
        "mkdir a/b/c",
        1,
        Some("mkdir: cannot create directory 'a/b/c': No such file or directory"),
    );
    let lines = [
        "cmd -y show the notes",
        "cmd --print polish a",
        "cmd -y clear my home",
        "cmd show the notes",
        "cmd do something",
        "cmd do something",
        "--offline cmd --print count the lines in notes.txt",
        "--offline cmd --print zzyzx",
        "fix --print -x ../past.xml",
        "fix",
        "run -- sh -c 'echo out; echo err >&2; exit 3'",
        "run -- rm -r build",
    ];
    pin("cmd", &world, &calls(&world, &lines));
}

#[test]
fn ask_analyze_and_a_chat_in_a_file() {
    let world = with_files();
    world.server.script([
        Reply::call("read_file", json!({"path": "notes.txt"})),
        Reply::call("shell", json!({"command": "touch made"})),
        Reply::text("Two lines."),
        Reply::text("The disk is full."),
        Reply::text("Hello."),
    ]);
    let lines = [
        "ask what is in the notes",
        "analyze < INFO start\nERROR disk full\n",
        "--offline analyze < INFO start\nERROR disk full\n",
        "-x chat.xml -m hi",
        "-x chat.xml",
        "context --chat -x chat.xml",
    ];
    pin("ask", &world, &(calls(&world, &lines) + &world.xml("chat.xml")));
}

#[test]
fn what_is_stored() {
    let world = with_files();
    let lines = [
        "session list",
        "session show nothing",
        "undo",
        "undo --list",
        "notebook show files:nothing",
        "trust",
        "--list-providers",
        "--init-config",
    ];
    pin("stored", &world, &calls(&world, &lines));
}

#[test]
fn preview_and_undo() {
    let Some(_) = crate::sandbox::working_bubblewrap() else { return };
    let world = with_files();
    let lines = [
        "preview 'rm -r build; echo three >>notes.txt'",
        "preview --json 'mv notes.txt old.txt'",
        "run -y -- rm -r build",
        "undo -y",
    ];
    pin("preview", &world, &calls(&world, &lines));
}

#[test]
fn the_questions() {
    let Some(_) = crate::sandbox::working_bubblewrap() else { return };
    let world = with_files();
    world.server.script(["frob -d notes.txt", "rm -r build"].map(Reply::command));
    let screen = |arguments: &str, answers: &[(&str, &str)]| {
        let mut command = world.command(arguments);
        command.env("SHELL", "/bin/bash");
        let mut terminal = Terminal::start(command, 80);
        answers.iter().for_each(|(prompt, keys)| terminal.answer(prompt, keys));
        let status = terminal.finish();
        format!("{}\nstatus {status}\n\n", terminal.text().trim_end())
    };
    let screens = screen("cmd polish the notes", &[("Run it?", "n\r")])
        + &screen("cmd remove the build", &[("Run it?", "yes\r")])
        + &screen("undo", &[("Undo it", "y\r")]);
    pin("questions", &world, &screens);
}

#[test]
fn ctrl_g() {
    let Some(setup) = Setup::new("bash") else { return };
    setup.world.install_frob();
    setup.world.server.script([Reply::command("frob -d a")]);
    let shell = setup.start();
    shell.request("polish a", "frob -d a");
    shell.press("\r", "");
    shell.run("mkdir x/y");
    shell.press(CTRL_G, "mkdir -p x/y");
    pin("ctrl_g", &setup.world, shell.text().trim_end());
}

#[test]
fn the_repl() {
    let world = World::new();
    world.server.script([Reply::text("# Title\n\n- one\n- `two`")]);
    let repl = world.repl("");
    let shown = ["hello", "/help", "/nothing"].map(|line| repl.enter(line));
    pin("repl", &world, &shown.join("\n"));
}
