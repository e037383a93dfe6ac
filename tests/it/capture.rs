//! The output of the user's own commands, captured in tmux, under the proxy, and from the scrollback.

use crate::support::shell::{Capture, Setup};
use crate::support::terminal::{CTRL_BRACKET, CTRL_G};
use crate::support::world::{files_below, texts};
use crate::support::*;

crate::in_each_shell!(
    a_long_failure_is_analysed_in_tmux,
    a_long_failure_is_analysed_under_the_proxy,
    output_reads_as_it_looked,
    a_private_job_or_a_bare_shell_leaves_no_output,
    a_private_line_typed_ahead_is_not_kept,
    a_nested_shell_keeps_its_private_commands,
    a_pane_that_is_piped_elsewhere_is_read_from_its_scrollback,
    with_no_capture_it_says_how_to_turn_it_on,
    one_setting_turns_all_capture_off,
    the_keys_analyse_and_fix_on_an_empty_line,
);

const TOKEN: &str = "ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";

fn a_long_failure_is_analysed_in_tmux(setup: Setup) {
    if find("tmux").is_some() {
        a_long_failure_is_analysed(&setup.with(Capture::Tmux));
    }
}

fn a_long_failure_is_analysed_under_the_proxy(setup: Setup) {
    a_long_failure_is_analysed(&setup.with(Capture::Proxy));
}

fn a_long_failure_is_analysed(setup: &Setup) {
    let world = &setup.world;
    let script = format!(
        "echo once >>../runs; seq -f 'step %g' 60000; echo 'using {TOKEN}'; echo 'disk is on fire' >&2; exit 3"
    );
    world.write_program("build", &script);
    world.write("private", "for my eyes only\n");
    world.server.script([Reply::text("It burned.")]);
    let shell = setup.start();
    shell.run(" cat private");
    shell.type_line("build");
    // Typed ahead, so that xchat starts while the recorder may still be behind.
    shell.send("\r cat private\rxchat analyze why\r");
    shell.wait("the answer", |view| {
        view.before_cursor().contains("It burned.") && view.before_cursor().ends_with("ready> ")
    });
    assert_has(world.server.last().last(), "step 60000\n");
    assert_has(world.server.last().last(), "disk is on fire");
    assert_has(world.server.last().last(), "Only its start and end were kept");
    assert_lacks(&world.everything_kept(), "my eyes");
    assert_lacks(&world.everything_kept(), "cat private");
    let raw = files_below(&world.root.join("run"));
    let is_private = |file: &std::path::PathBuf| {
        file.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o77 == 0)
    };
    assert!(
        raw.iter().all(is_private)
            && raw
                .iter()
                .filter_map(|file| file.metadata().ok())
                .all(|found| found.len() < 200_000),
        "{raw:?}"
    );
    shell.exit();

    let xml = world.only_session();
    assert_eq!(texts(&xml, "line"), ["build"]);
    let output = texts(&xml, "output")[0];
    assert!(
        output.starts_with("step 1\nstep 2\n")
            && output.trim_end().ends_with("step 60000\nusing [xchat:masked]\ndisk is on fire"),
        "{}",
        &output[output.len() - 200..]
    );
    assert_eq!(world.read("../runs"), "once\n");
    wait_until("nothing raw is left", || files_below(&world.root.join("run/xchat")).is_empty());
    assert_lacks(&world.everything_kept(), TOKEN);
}

fn outputs(world: &World) -> Vec<String> {
    texts(&world.only_session(), "output").iter().map(|text| text.trim_end().to_owned()).collect()
}

fn output_reads_as_it_looked(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let world = &setup.world;
    world.write_program(
        "fancy",
        r"printf '\033[31mred\033[0m\n10%%\r100%%\n\033[?1049hpager\033[?1049lno newline'",
    );
    let shell = setup.start();
    for line in ["fancy", "true", "echo two"] {
        shell.run(line);
    }
    shell.run("xchat ask hello");
    assert_lacks(&shell.look(|view| view.raw.clone()), "7770");
    shell.exit();
    assert_eq!(outputs(world), ["red\n100%\nno newline", "two"]);
    assert_eq!(world.only_session().matches("<output").count(), 3);
}

fn a_nested_shell_keeps_its_private_commands(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let world = &setup.world;
    world.write("private", "for my eyes only\n");
    let shell = setup.start();
    shell.run("xchat ask hello");
    let name = setup.pick("bash", "zsh", "fish");
    std::os::unix::fs::symlink(&setup.program, world.root.join(name)).unwrap();
    shell.run(&format!("../{name}{}", setup.pick("", " --no-globalrcs", "")));
    for line in [" cat private", "echo inside", "xchat analyze", " exit", "echo outside"] {
        shell.run(line);
    }
    assert_has(world.server.last().last(), "$ echo inside  (exit 0)\ninside");
    shell.exit();
    assert_has(&world.everything_kept(), "CDATA[\noutside");
    assert_lacks(&world.everything_kept(), "my eyes");
}

fn a_private_job_or_a_bare_shell_leaves_no_output(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let world = &setup.world;
    world.write("private", "for my eyes only\n");
    world.write_program("late", "until [ -e go ]; do sleep 0.01; done; cat private; touch said");
    world.write_program("release", "touch go; until [ -e said ]; do sleep 0.01; done");
    let shell = setup.start();
    shell.run("xchat ask hello");
    for line in [
        " late &",
        "release",
        " wait",
        "env PS1='ready> ' sh",
        " cat private",
        "exit",
        "echo after",
    ] {
        shell.run(line);
    }
    assert_eq!(shell.text().matches("my eyes").count(), 2);
    shell.exit();
    assert_eq!(outputs(world), ["after"]);
}

fn a_private_line_typed_ahead_is_not_kept(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    setup
        .world
        .write_program("slow", "echo begun; until [ -e go ]; do sleep 0.01; done; echo ended");
    let shell = setup.start();
    shell.type_line("slow");
    shell.send("\r");
    shell.wait_for("begun");
    shell.send(" touch my-secret\r");
    shell.wait_for("my-secret");
    setup.world.write("go", "");
    wait_until("the private line has run", || setup.world.exists("my-secret"));
    shell.wait_for_line("");
    shell.run("xchat ask hello");
    assert_has(setup.world.server.last().last(), "ended");
    shell.exit();
    assert_lacks(&setup.world.everything_kept(), "my-secret");
}

fn a_pane_that_is_piped_elsewhere_is_read_from_its_scrollback(mut setup: Setup) {
    if find("tmux").is_none() {
        return;
    }
    setup.before = "tmux pipe-pane 'cat >>$HOME/theirs'".into();
    let setup = setup.with(Capture::Tmux);
    let world = &setup.world;
    world.write("private", "for my eyes only\n");
    let shell = setup.start();
    shell.run("seq 41 43");
    shell.run("xchat analyze");
    assert_has(world.server.last().last(), "$ seq 41 43  (exit 0)\n41\n42\n43\n</data>");
    for line in ["seq 7", " cat private", "xchat analyze"] {
        shell.run(line);
    }
    assert_has(world.server.last().last(), "$ seq 7  (exit 0)\n(Its output was not captured.)");
    wait_until("their log goes on", || world.read("../home/theirs").contains("my eyes"));
    shell.exit();
    assert_lacks(&world.everything_kept(), "my eyes");
}

#[test]
fn other_terminals_are_asked_for_their_scrollback() {
    let screen = "printf 'ready> false\\nfrom the screen\\nready> xchat analyze\\n'";
    for (variable, program, script) in [
        ("KITTY_WINDOW_ID", "kitty", format!("[ \"$2\" = get-text ] && {screen}")),
        ("WEZTERM_PANE", "wezterm", format!("[ \"$2\" = get-text ] && {screen}")),
        ("ZELLIJ", "zellij", format!("[ \"$2\" = dump-screen ] && {screen} >\"$4\"")),
    ] {
        let Some(mut setup) = Setup::new("bash") else { return };
        setup.before = format!("export {variable}=1");
        setup.world.write_program(program, &script);
        let shell = setup.start();
        shell.run("false");
        shell.run("xchat analyze");
        assert_has(setup.world.server.last().last(), "$ false  (exit 1)\nfrom the screen\n</data>");
    }
}

fn with_no_capture_it_says_how_to_turn_it_on(setup: Setup) {
    setup.world.write_program("build", "echo once >>../runs; exit 1");
    let shell = setup.start();
    shell.run("build");
    shell.run("xchat analyze --offline 2>../said");
    assert_has(&setup.world.read("../said"), "was not captured");
    assert_has(&setup.world.read("../said"), &setup.load("xchat init SHELL --capture"));
    assert_eq!(setup.world.read("../runs"), "once\n");
    assert_lacks(&shell.look(|view| view.raw.clone()), "7770");
}

fn one_setting_turns_all_capture_off(mut setup: Setup) {
    setup.world.configure("[shell]\ncapture = false\n");
    for capture in [Capture::Proxy, Capture::Tmux].into_iter().filter(|_| find("tmux").is_some()) {
        setup.capture = capture;
        let shell = setup.start();
        shell.run("seq 98765 98766 | rev");
        shell.run("xchat analyze");
        assert_has(&shell.text(), "Capture is off");
        assert_lacks(&setup.world.everything_kept(), "56789");
        let program = std::fs::read_link(format!("/proc/{}/exe", shell.pid())).unwrap();
        assert!(!program.ends_with("xchat"));
        shell.exit();
    }
}

fn the_keys_analyse_and_fix_on_an_empty_line(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let world = &setup.world;
    world.write_program("build", "echo 'the flux is missing'; exit 1");
    world.server.script([Reply::text("It lacks flux."), Reply::command("build --flux")]);
    let shell = setup.start();
    shell.run("build");
    shell.press(CTRL_BRACKET, "");
    assert_has(&shell.text(), "It lacks flux.");
    shell.press(CTRL_G, "build --flux");
    assert!(
        world
            .server
            .requests()
            .iter()
            .all(|request| request.last().contains("the flux is missing"))
    );
    shell.press("\r", "");
    shell.run("mkdir a/b/c");
    shell.press(CTRL_G, "mkdir -p a/b/c");
    shell.press("\r", "");
    assert!(world.exists("a/b/c"));
    shell.press(CTRL_G, "");
    assert_has(&shell.text(), "first type what you want");
    assert_eq!(world.server.requests().len(), 2);
}

#[test]
fn a_paste_with_a_private_line_keeps_no_output() {
    let Some(mut setup) = Setup::new("bash").map(|setup| setup.with(Capture::Proxy)) else {
        return;
    };
    setup.before = "HISTCONTROL=ignoreboth".into();
    setup.world.write("private", "for my eyes only\n");
    let shell = setup.start();
    shell.press("\x1b[200~echo a\necho b\x1b[201~\r", "");
    shell.press("\x1b[200~echo c\n cat private\x1b[201~\r", "");
    shell.run("xchat ask hello");
    assert_has(&shell.text(), "my eyes");
    assert_lacks(&setup.world.everything_kept(), "my eyes");
    assert_eq!(outputs(&setup.world), ["a\nb"]);
}
