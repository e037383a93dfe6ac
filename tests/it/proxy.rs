//! The proxy must not show: each of these holds for a shell under it as it does for a plain one.

use std::fs;
use std::os::unix::process::CommandExt;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::shell::{Capture, Setup, Shell};
use crate::support::terminal::{CTRL_C, Terminal};
use crate::support::world::{files_below, run};
use crate::support::*;

crate::in_each_shell!(
    job_control_signals_and_the_exit_status_work,
    a_password_is_neither_shown_nor_kept,
    the_terminal_learns_the_size_and_the_folder,
    keys_typed_before_the_first_prompt_arrive,
    a_login_shell_stays_one,
    the_start_up_file_finds_the_environment_as_it_was,
    a_shell_with_a_job_is_not_replaced,
    a_shell_with_work_to_do_gets_no_proxy,
    it_can_be_turned_on_at_a_prompt,
    the_shell_outlives_its_recorder,
    a_hang_up_ends_everything,
);

fn proxied(setup: Setup) -> (Setup, Shell) {
    let setup = setup.with(Capture::Proxy);
    let shell = setup.start();
    assert!(is_proxy(&shell));
    (setup, shell)
}

fn is_proxy(terminal: &Terminal) -> bool {
    fs::read_link(format!("/proc/{}/exe", terminal.pid())).unwrap().ends_with("xchat")
}

/// The proxy's two children.
fn shell_and_recorder(proxy: &Terminal) -> [String; 2] {
    let is_child = |pid: &String| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        stat.rsplit(") ").next().and_then(|rest| rest.split(' ').nth(1))
            == Some(&proxy.pid().to_string())
    };
    let all = fs::read_dir("/proc")
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut children: Vec<_> = all.filter(is_child).collect();
    children
        .sort_by_key(|pid| fs::read_link(format!("/proc/{pid}/exe")).unwrap().ends_with("xchat"));
    children.try_into().unwrap()
}

fn signal(pid: &str, signal: Signal) {
    kill(Pid::from_raw(pid.parse().unwrap()), signal).unwrap();
}

fn job_control_signals_and_the_exit_status_work(setup: Setup) {
    let (setup, mut shell) = proxied(setup);
    setup.world.write_program(
        "job",
        "trap 'echo resumed' CONT; echo started; while :; do read -r x; done",
    );
    shell.type_line("job");
    shell.send("\r");
    shell.wait_for("started");
    shell.press("\x1a", "");
    shell.type_line("fg");
    shell.send("\r");
    shell.wait_for("resumed");
    shell.press(CTRL_C, "");
    shell.type_line("exit 42");
    shell.send("\r");
    assert_eq!(shell.finish(), 42);
    assert!(shell.is_in_line_mode());
}

fn a_password_is_neither_shown_nor_kept(setup: Setup) {
    let (setup, shell) = proxied(setup);
    setup.world.write_program("login", "stty -echo; printf 'Password: '; read -r p </dev/tty; stty echo; echo; echo \"${#p} letters\"");
    shell.type_line("login");
    shell.send("\r");
    shell.answer("Password:", "swordfish\r");
    shell.wait_for_line("");
    shell.run("xchat ask hello");
    assert_has(&setup.world.only_session(), "9 letters");
    assert_lacks(&(setup.world.everything_kept() + &shell.text()), "swordfish");
}

fn the_terminal_learns_the_size_and_the_folder(setup: Setup) {
    let (setup, shell) = proxied(setup);
    setup.world.write("a b/file", "");
    setup.world.write_program(
        "resizable",
        "trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.05; done",
    );
    shell.type_line("resizable");
    shell.send("\r");
    shell.wait_for("200 80");
    shell.resize(70);
    shell.wait_for("200 70");
    shell.wait_for_line("");
    shell.run("cd 'a b'");
    assert_eq!(
        fs::read_link(format!("/proc/{}/cwd", shell.pid())).unwrap(),
        setup.world.work.join("a b")
    );
    assert_has(&shell.look(|view| view.raw.clone()), "/work/a%20b\x1b\\");
}

fn keys_typed_before_the_first_prompt_arrive(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let mut terminal = Terminal::start(setup.command(), 80);
    terminal.send("exit 7\n");
    assert_eq!(terminal.finish(), 7);
}

fn a_login_shell_stays_one(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let path = format!("{}:$PATH", setup.world.root.join("bin").display());
    setup.world.write("../home/.bash_profile", format!("PATH={path}; . ~/.bashrc"));
    let mut command = setup.command();
    command.arg0(setup.pick("-bash", "-zsh", "-fish"));
    let shell = setup.start_as(command);
    assert!(is_proxy(&shell));
    shell.run(&format!(
        "{} && echo $SHLVL >../login",
        setup.pick("shopt -q login_shell", "[[ -o login ]]", "status is-login")
    ));
    assert_eq!(setup.world.read("../login"), "1\n");
}

fn the_start_up_file_finds_the_environment_as_it_was(mut setup: Setup) {
    setup.before =
        setup.pick("export RUNS=x$RUNS", "export RUNS=x$RUNS", "set -gx RUNS \"x$RUNS\"").into();
    let (setup, shell) = proxied(setup);
    shell.run("printenv RUNS OPENAI_MODEL XCHAT_RESTART >../seen");
    assert_eq!(setup.world.read("../seen"), "x\nscripted\n");
}

fn a_shell_with_a_job_is_not_replaced(setup: Setup) {
    setup.world.write_program("job", "while [ -d \"$PWD\" ]; do sleep 0.1; done");
    let shell = setup.start();
    shell.run("job &");
    shell.run(&setup.load("xchat init SHELL --capture"));
    assert!(!is_proxy(&shell));
}

fn a_shell_with_work_to_do_gets_no_proxy(setup: Setup) {
    let setup = setup.with(Capture::Proxy);
    let mut command = setup.command();
    command.args(["-i", "-c", "printenv XCHAT_PROXIED; echo done"]);
    let mut terminal = Terminal::start(command, 80);
    assert_eq!(terminal.finish(), 0);
    assert_eq!(terminal.text().trim(), "done");
    run(setup.command().arg("-i")).exits(0);
}

fn it_can_be_turned_on_at_a_prompt(mut setup: Setup) {
    // The start-up file keeps the prompt, and loses the hooks.
    setup.before = setup.pick("xchat() { :; }", "xchat() { :; }", "function xchat; end").into();
    setup.after = setup.pick("unset -f xchat", "unset -f xchat", "functions -e xchat").into();
    let shell = setup.start();
    shell.type_line(&setup.load("xchat init SHELL --capture"));
    shell.send("\r");
    let is_loaded = || {
        files_below(&setup.world.root.join("run/xchat")).iter().any(|file| file.ends_with("token"))
    };
    wait_until("the new shell has the hooks", is_loaded);
    shell.wait_for_line("");
    shell.run("seq 5 6");
    shell.run("xchat analyze");
    assert_has(setup.world.server.last().last(), "(exit 0)\n5\n6");
}

fn the_shell_outlives_its_recorder(setup: Setup) {
    let (setup, shell) = proxied(setup);
    let [_, recorder] = shell_and_recorder(&shell);
    setup.world.write_program("flood", "head -c 1000000 /dev/zero; echo flooded");
    signal(&recorder, Signal::SIGSTOP);
    shell.run("flood");
    signal(&recorder, Signal::SIGKILL);
    shell.run("flood");
    shell.run("xchat analyze --offline");
    assert_eq!(shell.text().matches("flooded").count(), 2);
    assert_has(&shell.text(), "not captured");
    shell.exit();
}

fn a_hang_up_ends_everything(setup: Setup) {
    let (setup, mut shell) = proxied(setup);
    let children = shell_and_recorder(&shell);
    shell.run("echo something");
    shell.hang_up();
    shell.finish();
    wait_until("both have ended", || !children.iter().any(|pid| is_running(pid)));
    // A shell that is hung up on may die before its own exit hook runs.
    setup.world.xchat("ask hello").exits(0);
    assert_eq!(
        files_below(&setup.world.root.join("run/xchat")),
        [""; 0].map(std::path::PathBuf::from)
    );
}

#[test]
fn the_shell_works_when_nothing_can_be_recorded() {
    let Some((setup, shell)) = Setup::new("bash").map(proxied) else { return };
    // The recorder may be writing there just now.
    wait_until("it is gone", || fs::remove_dir_all(setup.world.root.join("run/xchat")).is_ok());
    shell.run("echo still; echo here");
    assert_has(&shell.text(), "still\nhere\ntop");
    shell.exit();
}

#[test]
fn the_plain_shell_runs_if_the_proxy_cannot_start() {
    let Some(mut setup) = Setup::new("bash").map(|setup| setup.with(Capture::Proxy)) else {
        return;
    };
    // Only the proxy is left too few descriptors for its terminals.
    setup.before = "exec() { ulimit -Sn 6; builtin exec \"$@\"; }; ulimit -Sn 256".into();
    let shell = setup.start();
    assert!(!is_proxy(&shell));
    shell.run("printenv XCHAT_PROXIED");
    assert_has(&shell.text(), &format!("!{}", shell.pid()));
}

#[test]
fn full_screen_programs_look_the_same_and_leave_little_behind() {
    if ["vim", "less", "top"].iter().any(|program| find(program).is_none()) {
        return;
    }
    let screens = [Capture::None, Capture::Proxy].map(|capture| {
        let setup = Setup::new("bash").unwrap().with(capture);
        setup
            .world
            .write("notes", (1..=300).map(|number| format!("note {number}\n")).collect::<String>());
        let (shell, mut screens) = (setup.start(), Vec::new());
        let mut use_it = |line: &str, keys: &str, sign: &str, quit: &str| {
            shell.type_line(line);
            shell.send("\r");
            shell.wait_for("note 9");
            shell.send(keys);
            shell.wait_for(sign);
            screens.push(shell.text().lines().take(150).collect::<Vec<_>>().join("\n"));
            shell.send(quit);
            shell.wait_for_line("");
        };
        use_it("less notes", "G", "(END)", "q");
        use_it("vim -u NONE -N -n notes", "cwedited\x1b:w\r", "written", ":q\r");
        assert!(setup.world.read("notes").starts_with("edited 1\n"));
        shell.type_line("top -d 0.1");
        shell.send("\r");
        shell.wait("three frames", |view| view.raw.matches("load average").count() >= 3);
        shell.send("q");
        shell.wait_for_line("");
        shell.send("clear; xchat ask hello\r");
        shell.wait_for("re: hello");
        shell.wait_for_line("");
        if capture == Capture::Proxy {
            let xml = setup.world.only_session();
            // The last frame stays, and on a busy machine a torn one before it.
            assert!(
                !xml.contains("note 9") && (1..=2).contains(&xml.matches("load average").count()),
                "{xml}"
            );
        }
        screens
    });
    assert_eq!(screens[0], screens[1]);
}
