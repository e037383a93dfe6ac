//! Two homes that sync through a real S3 server on loopback, or through a folder.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::mpsc;
use std::thread;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::world::{Outcome, files_below, run, spawn, texts};
use crate::support::*;

struct S3 {
    server: Child,
    port: u16,
    bucket: PathBuf,
}

impl Drop for S3 {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl S3 {
    fn start(world: &World) -> Option<Self> {
        let bucket = world.root.join("s3/bucket");
        std::fs::create_dir_all(&bucket).unwrap();
        let mut command = world.program(find("rclone-s3")?);
        let mut server = spawn(
            command
                .args(["serve", "s3", "--addr=127.0.0.1:0", "--auth-key=tester,wombat-key"])
                .arg(world.root.join("s3")),
        );
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        let port = log
            .find_map(|line| line.split_once("127.0.0.1:")?.1.split('/').next()?.parse().ok())
            .unwrap();
        thread::spawn(move || log.count());
        Some(Self { server, port, bucket })
    }
}

fn point_at(world: &World, port: u16) {
    let remote = format!(
        "[s3]\ntype = s3\nprovider = Rclone\naccess_key_id = tester\nsecret_access_key = wombat-key\nendpoint = http://127.0.0.1:{port}\n"
    );
    world.write("../home/.config/rclone/rclone.conf", remote);
    world.configure("[history]\nsync = s3:bucket/xchat\n");
}

fn sync(world: &World) -> String {
    world.xchat("session sync").exits(0).stdout.trim().to_owned()
}

/// The questions of each session, in order.
fn questions(world: &World) -> Vec<String> {
    let mut all: Vec<_> =
        world.sessions().iter().map(|path| texts(&world.xml(path), "user").join(" ")).collect();
    all.sort();
    all
}

#[test]
fn two_continuations_are_both_kept_on_both_machines() {
    let (laptop, desktop) = (World::new(), World::new());
    let Some(s3) = S3::start(&laptop) else { return };
    _ = [&laptop, &desktop].map(|world| point_at(world, s3.port));
    laptop.xchat("ask one").exits(0);
    let id = laptop.sessions()[0].file_stem().unwrap().to_str().unwrap().to_owned();
    let go_on =
        |world: &World, words| drop(world.xchat(&format!("--session {id} ask {words}")).exits(0));
    assert_eq!(
        [&laptop, &desktop].map(sync),
        ["1 sent, 0 new, 0 updated", "0 sent, 1 new, 0 updated"]
    );
    go_on(&desktop, "two");
    assert_eq!(
        [&desktop, &laptop].map(sync),
        ["1 sent, 0 new, 0 updated", "0 sent, 0 new, 1 updated"]
    );
    assert_eq!((laptop.only_session(), files_below(&s3.bucket).len()), (desktop.only_session(), 1));

    go_on(&laptop, "left");
    go_on(&desktop, "right");
    sync(&laptop);
    desktop
        .xchat("session sync")
        .exits(0)
        .says(&format!("Both are kept, and the other machine's is {id}+"));
    go_on(&laptop, "further");
    _ = [&laptop, &desktop].map(sync);
    for world in [&laptop, &desktop] {
        assert_eq!(questions(world), ["one two left further", "one two right"]);
        assert_eq!(sync(world), "0 sent, 0 new, 0 updated");
    }
    assert_has(&desktop.xchat(&format!("session show {id}")).stdout, "right");
}

/// Passes connections on to `port`, and holds each still once it has carried 100 KB either way.
fn stalling_relay(port: u16) -> (u16, mpsc::Receiver<()>) {
    let (listener, (stalled, on_stall)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let own_port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to, stalled) =
                    (from.try_clone().unwrap(), to.try_clone().unwrap(), stalled.clone());
                thread::spawn(move || {
                    if std::io::copy(&mut (&mut from).take(100_000), &mut to)
                        .is_ok_and(|carried| carried == 100_000)
                    {
                        let _ = (
                            to.flush(),
                            stalled.send(()),
                            std::io::copy(&mut from, &mut std::io::sink()),
                        );
                    }
                    let _ = to.shutdown(Shutdown::Both);
                });
            }
        }
    });
    (own_port, on_stall)
}

#[test]
fn an_interrupted_transfer_loses_nothing_and_the_next_sync_finishes_it() {
    let (laptop, desktop) = (World::new(), World::new());
    let Some(s3) = S3::start(&laptop) else { return };
    let long = format!("<chat><user>{}</user></chat>", "long line\n".repeat(100_000));
    laptop.write("../home/.local/share/xchat/sessions/long.xml", &long);
    let interrupt = |world: &World| {
        let (port, on_stall) = stalling_relay(s3.port);
        point_at(world, port);
        let child = spawn(&mut world.command("session sync"));
        on_stall.recv_timeout(DEADLINE).unwrap();
        kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
        Outcome::of(child).exits(130);
        point_at(world, s3.port);
    };
    interrupt(&laptop);
    point_at(&desktop, s3.port);
    desktop.xchat("session sync");
    assert!(desktop.sessions().is_empty());
    assert_eq!(sync(&laptop), "1 sent, 0 new, 0 updated");
    interrupt(&desktop);
    assert!(desktop.sessions().is_empty());
    sync(&desktop);
    assert_eq!(desktop.only_session().matches("long line").count(), 100_000);
    assert_eq!(laptop.only_session(), long);
}

fn through_a_folder() -> Option<(World, World, PathBuf)> {
    find("rclone")?;
    let (laptop, desktop) = (World::new(), World::new());
    let shared = laptop.root.join("shared");
    _ = [&laptop, &desktop]
        .map(|world| world.configure(&format!("[history]\nsync = {}\n", shared.display())));
    laptop.xchat("ask one").exits(0);
    sync(&laptop);
    Some((laptop, desktop, shared))
}

#[test]
fn a_torn_or_damaged_file_is_never_taken_in() {
    let Some((laptop, desktop, shared)) = through_a_folder() else { return };
    std::fs::write(&files_below(&shared)[0], "<chat/>").unwrap();
    std::fs::write(shared.join("notes.xml"), "<chat/>").unwrap();
    desktop.xchat("session sync").exits(0).says("not whole");
    assert!(desktop.sessions().is_empty());
    laptop.write("../home/.local/share/xchat/sessions/broken.xml", "<chat><user>");
    assert_has(&laptop.xchat("session sync").exits(1).says("broken.xml").stdout, "1 sent");
    sync(&desktop);
    assert_eq!(questions(&desktop), ["one"]);
}

#[test]
fn edits_and_deletions_on_one_machine_take_nothing_from_the_other() {
    let Some((laptop, desktop, _)) = through_a_folder() else { return };
    sync(&desktop);
    laptop.repl("--continue").enter("/system be brief");
    _ = [&laptop, &desktop].map(sync);
    assert_has(&desktop.only_session(), "be brief");

    laptop.repl("--continue --yes").enter("/clear");
    _ = [&laptop, &desktop].map(sync);
    assert_eq!(questions(&desktop), ["one"]);
    std::fs::remove_file(&laptop.sessions()[0]).unwrap();
    _ = [&laptop, &desktop].map(sync);
    assert_eq!((questions(&laptop).len(), questions(&desktop).len()), (0, 1));
}

#[test]
fn the_later_settings_win_and_rival_ones_are_kept() {
    let Some((laptop, desktop, shared)) = through_a_folder() else { return };
    let repl = laptop.repl("--continue");
    for line in [
        "/system a prompt that is far longer than the next one, and than its mark as well, by a good many words",
        "/system short",
        "/regenerate",
    ] {
        repl.enter(line);
        sync(&laptop);
    }
    sync(&desktop);
    assert_eq!(desktop.only_session(), laptop.only_session());

    repl.enter("/system mine");
    sync(&laptop);
    desktop.xchat("--continue ask two").exits(0);
    _ = [&desktop, &laptop].map(sync);
    for world in [&laptop, &desktop] {
        assert_eq!(questions(world), ["one", "one two"]);
        assert!(world.sessions().iter().any(|path| texts(&world.xml(path), "system") == ["mine"]));
    }
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode();
    assert!(files_below(&shared).iter().all(|path| mode(path) & 0o077 == 0));

    std::fs::remove_dir_all(desktop.sessions()[0].parent().unwrap()).unwrap();
    sync(&desktop);
    assert_eq!(questions(&desktop), ["one", "one two"]);
}

#[test]
fn what_is_missing_is_named() {
    let world = World::new();
    world.xchat("session sync").exits(1).says("[history]");
    world.configure("[history]\nsync = backups\n");
    world.xchat("session sync").exits(1).says("neither an rclone remote");
    world.configure("[history]\nsync = nowhere:x\n");
    run(world.command("session sync").env("PATH", Path::new("/nonexistent")))
        .exits(1)
        .says("rclone, which is not installed");
    if find("rclone").is_some() {
        world.xchat("session sync").exits(1).says("rclone failed").says("nowhere");
    }
}
