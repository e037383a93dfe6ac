//! The transcript under crashes, crowds and full disks.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Instant;

use crate::support::world::{Outcome, files_below, run, spawn, texts};
use crate::support::*;

#[test]
fn two_hundred_kills_never_leave_a_damaged_or_shorter_file() {
    let world = World::new();
    // Large enough that much of a run is spent saving.
    world.write("chat.xml", format!("<chat><!-- {} --></chat>", "padding ".repeat(40_000)));
    let started = Instant::now();
    world.xchat("-m first").exits(0);
    let mut span = started.elapsed();
    let mut rng = fastrand::Rng::with_seed(6);
    let (mut before, mut kills, mut kills_after_a_save) = (world.xml("chat.xml"), 0, 0);
    while kills < 200 {
        let mut child = spawn(&mut world.command(&format!("--no-auto-reply -m {kills}")));
        // This sleep waits for nothing: it is the random moment.
        std::thread::sleep(span.mul_f64(rng.f64()));
        child.kill().unwrap();
        let was_killed = Outcome::of(child).code == -1;
        let after = world.xml("chat.xml");
        assert!(after.starts_with(before.trim_end_matches("</chat>\n")), "something was lost");
        kills += usize::from(was_killed);
        kills_after_a_save += usize::from(was_killed && after != before);
        // Follow the machine's speed, so that the moments cover the whole of a run.
        span = span.mul_f64(if was_killed { 1.03 } else { 0.85 });
        before = after;
    }
    assert!(kills_after_a_save > 0, "no kill came in the middle of a turn");
    world.xchat("-m last").exits(0);
    assert_eq!(files_below(&world.work), [world.work.join("chat.xml")]);
}

#[test]
fn twenty_processes_all_land_with_each_answer_by_its_question() {
    let world = World::new();
    let children: Vec<_> = (0..20).map(|n| spawn(&mut world.command(&format!("-m {n}")))).collect();
    for (n, child) in children.into_iter().enumerate() {
        assert_eq!(Outcome::of(child).exits(0).stdout, format!("re: {n}\n"));
    }
    let xml = world.xml("chat.xml");
    assert_eq!((texts(&xml, "user").len(), texts(&xml, "assistant").len()), (20, 20));
    for n in 0..20 {
        assert_has(&xml, &format!("\n{n}\n]]></user>\n  <assistant><![CDATA[\nre: {n}\n"));
    }
}

#[test]
fn the_mode_and_a_symlink_survive_a_save() {
    let world = World::new();
    world.write("real/notes.xml", "<chat/>");
    let real = world.work.join("real/notes.xml");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/notes.xml", world.work.join("chat.xml")).unwrap();
    world.xchat("-m hi").exits(0);
    assert!(world.work.join("chat.xml").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(texts(&world.xml(real), "assistant"), ["re: hi"]);
}

#[test]
fn whatever_a_command_prints_the_file_stays_well_formed() {
    let world = World::new();
    world.write("odd", b"]]> \x1b \x01 \xff\xfe \xef\xbf\xbf\r\n");
    let calls = [
        ("shell", json!({"command": "cat odd; printf '\\0'"})),
        ("read_file", json!({"path": "odd"})),
    ];
    let results = world.results("-y -a -m go", &calls);
    assert_eq!(results[1], "]]> ␛ ␁ \u{fffd}\u{fffd} \u{fffd}\r\n");
    world.xml("chat.xml");
    world.xchat("-m again").exits(0);
    assert_eq!(world.server.last().contents()[2..4], results);
}

#[test]
fn a_full_disk_or_a_read_only_folder_still_shows_the_reply() {
    let Some(bwrap) = crate::sandbox::working_bubblewrap() else { return };
    let cases = [
        (
            "--size 8192 --tmpfs",
            "cp ../work/chat.xml .; cat /dev/zero >filler 2>&-;",
            "No space left",
        ),
        ("--ro-bind ../work", "", "Read-only file system"),
    ];
    for (mount, prepare, said) in cases {
        let world = World::new();
        world.write("chat.xml", "<chat/>");
        world.write("../disk/none", "");
        let script = format!(
            "cd ../disk; {prepare} xchat -m hi; echo exit $?; ls -A | grep -v filler; cat chat.xml"
        );
        let mut command = world.program(&bwrap);
        command.args(["--dev-bind", "/", "/"]).args(mount.split(' ')).arg(world.root.join("disk"));
        let outcome =
            run(command.args(["sh", "-c", &script])).says(&format!("cannot save chat.xml: {said}"));
        assert_eq!(outcome.stdout, "re: hi\nexit 1\nchat.xml\n<chat/>");
        assert_has(&outcome.stderr, world.sessions()[0].to_str().unwrap());
        assert_eq!(texts(&world.only_session(), "assistant"), ["re: hi"]);
    }
}

#[test]
fn an_answer_that_cannot_be_printed_is_still_saved() {
    let world = World::new();
    run(world.program("sh").args(["-c", "xchat -m hello >/dev/full"]))
        .exits(1)
        .says("The answer is in chat.xml");
    assert_eq!(texts(&world.xml("chat.xml"), "assistant"), ["re: hello"]);
}

#[test]
fn the_model_cannot_write_over_its_own_transcript() {
    let world = World::new();
    let results = world.results(
        "-y -a -m kept",
        &[("write_file", json!({"path": "./chat.xml", "content": "<chat/>"}))],
    );
    assert_has(&results[0], "read-only");
    assert_eq!(texts(&world.xml("chat.xml"), "user"), ["kept"]);
}
