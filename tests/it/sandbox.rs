//! The model's commands inside bubblewrap.

use std::fs;
use std::net::TcpListener;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use crate::support::world::{run, spawn};
use crate::support::*;

pub fn working_bubblewrap() -> Option<PathBuf> {
    let bwrap = find("bwrap")?;
    let probe =
        run(World::new().program(&bwrap).args(["--unshare-all", "--ro-bind", "/", "/", "true"]));
    if probe.code == 0 {
        Some(bwrap)
    } else {
        skip(&format!("bubblewrap does not work: {}", probe.stderr))
    }
}

fn shell_result(world: &World, arguments: &str, command: &str) -> String {
    world.results(arguments, &[("shell", json!({"command": command}))]).remove(0)
}

#[test]
fn a_confined_command_writes_only_in_the_root() {
    let Some(_) = working_bubblewrap() else { return };
    // Below /tmp a fresh one would hide the folder outside, and prove less.
    let world = World::below(Path::new(env!("CARGO_TARGET_TMPDIR")));
    let in_tmp = tempfile::NamedTempFile::new().unwrap();
    world.configure("[sandbox]\nenabled = true\nbackend = bwrap\n");
    let script = format!(
        "touch inside ../outside; test -e {} || echo fresh; grep CapEff /proc/self/status",
        in_tmp.path().display()
    );
    let result = shell_result(&world, "-y ask go", &script);
    assert!(result.starts_with("fresh\nCapEff:\t0000000000000000"), "{result}");
    assert!(world.exists("inside") && !world.exists("../outside"));

    shell_result(&world, "-y --no-sandbox ask go", "touch ../by-flag");
    world.server.script([Reply::call("shell", json!({"command": "touch ../by-variable"}))]);
    run(world.command("-y ask go").env("XML_CHAT_NO_SANDBOX", "1")).exits(0);
    assert!(world.exists("../by-flag") && world.exists("../by-variable"));
}

#[test]
fn a_confined_command_reaches_loopback_only_with_the_network_on() {
    let Some(_) = working_bubblewrap() else { return };
    let (world, listener) = (World::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    listener.set_nonblocking(true).unwrap();
    let connect = format!(": </dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port());
    for network in [false, true] {
        world.configure(&format!("[sandbox]\nenabled = true\nnetwork = {network}\n"));
        let result = shell_result(&world, "-y ask go", &connect);
        assert_eq!(
            (listener.accept().is_ok(), result.contains("refused")),
            (network, !network),
            "{result}"
        );
    }
}

#[test]
fn without_a_working_bubblewrap_no_command_runs() {
    let world = World::new();
    world.write_program("bwrap", "echo no namespaces >&2; exit 1");
    for backend in ["", "auto", "bwrap"] {
        world.configure(&format!("[sandbox]\nenabled = true\nbackend = {backend}\n"));
        assert_has(&shell_result(&world, "-y ask go", "touch made"), "no namespaces");
        assert!(!world.exists("made"));
    }
}

#[test]
fn a_confined_command_reaches_no_socket_and_no_private_file() {
    let (Some(_), Some(_)) = (working_bubblewrap(), find("perl")) else { return };
    let world = World::below(Path::new(env!("CARGO_TARGET_TMPDIR")));
    for name in
        [".pgpass", ".aws/credentials", ".cargo/credentials.toml", "dotfiles/netrc", "app/.env"]
    {
        world.write(&format!("../home/{name}"), "wombat\n");
    }
    std::os::unix::fs::symlink("dotfiles/netrc", world.root.join("home/.netrc")).unwrap();
    world.write("../home/.cargo/bin/tool", "a tool\n");
    world.write("../home/notes", "a note\n");
    // The whole path may be longer than an address can be.
    let home = fs::File::open(world.root.join("home")).unwrap();
    let listener = UnixListener::bind(format!("/proc/self/fd/{}/s", home.as_raw_fd())).unwrap();
    listener.set_nonblocking(true).unwrap();
    let script = "cd; test $PWD = $OLDPWD || cat app/.env; cat .pgpass .netrc .aws/* .cargo/*.toml .cargo/bin/tool notes; \
        perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => \"s\")'; touch .aws/new && echo written";
    for root in [".", "~"] {
        world.configure(&format!("[sandbox]\nenabled = true\nroot = {root}\n"));
        let result = shell_result(&world, "-y ask go", script);
        assert!(result.starts_with("a tool\na note\n[stderr]"), "{result}");
        assert!(listener.accept().is_err());
    }
    assert_has(&shell_result(&world, "-y --no-sandbox ask go", script), "wombat");
    assert!(listener.accept().is_ok());
}

#[test]
fn nothing_that_a_confined_command_starts_outlives_xchat() {
    let Some(_) = working_bubblewrap() else { return };
    for ending in ["true", "sleep 600"] {
        let world = World::new();
        world.configure("[sandbox]\nenabled = true\n");
        let script = format!(
            "setsid flock held sh -c 'touch ready; sleep 600' >/dev/null 2>&1 & until [ -e ready ]; do sleep 0.01; done; {ending}"
        );
        world.server.script([Reply::call("shell", json!({"command": script}))]);
        let mut xchat = spawn(&mut world.command("-y ask go"));
        wait_until("the child has started", || world.exists("ready"));
        if ending != "true" {
            xchat.kill().unwrap();
        }
        xchat.wait().unwrap();
        let held = fs::File::open(world.work.join("held")).unwrap();
        wait_until("the child has ended", || held.try_lock().is_ok());
    }
}

#[test]
fn nothing_inside_can_rewrite_the_settings_of_the_sandbox() {
    let Some(_) = working_bubblewrap() else { return };
    let world = World::new();
    let ini = "[sandbox]\nenabled = true\n";
    world.write("c.ini", ini);
    let calls = [
        (
            "shell",
            json!({"command": "echo >c.ini; rm c.ini; sed -i 's/<chat>/<chat sandbox=\"..\">/' chat.xml"}),
        ),
        ("write_file", json!({"path": "c.ini", "content": ""})),
    ];
    assert_has(&world.results("-y --config c.ini -a -m go", &calls)[1], "read-only");
    assert_eq!(world.read("c.ini"), ini);
    assert_has(&world.xml("chat.xml"), "\n<chat>\n");
}
