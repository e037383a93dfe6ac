//! The model's commands inside bubblewrap.

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use crate::support::world::run;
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
fn without_a_working_bubblewrap_auto_warns_and_bwrap_refuses() {
    let world = World::new();
    world.write_program("bwrap", "echo no namespaces >&2; exit 1");
    world.configure("[sandbox]\nenabled = true\nbackend = bwrap\n");
    assert_has(&shell_result(&world, "-y ask go", "touch made"), "no namespaces");
    assert!(!world.exists("made"));
    world.configure("[sandbox]\nenabled = true\n");
    world.server.script([Reply::call("shell", json!({"command": "touch made"}))]);
    world.xchat("-y ask go").exits(0).says("run unconfined");
    assert!(world.exists("made"));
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
