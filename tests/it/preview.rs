//! `xchat preview`, against what really happens, and the preview at the gate.

use std::fs;
use std::io::Read;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener};

use crate::support::terminal::CTRL_C;
use crate::support::tree::{Desk, FILES, REPOSITORY, Tree, Who};
use crate::support::world::{run, spawn, texts};
use crate::support::*;

/// The estimate gets these exactly right, too.
const PLAIN: &[&str] = &[
    "rm a.txt",
    "rm *.log",
    "rm -r src",
    "rm -rf -- * .hidden",
    "rm -- -rf --help",
    "rm 'two words.txt' new?line bad? 文件",
    "rm to-src dangling",
    "rm links/one",
    "rm -r links three",
    "rmdir empty",
    "mv a.txt renamed.txt",
    "mv a.txt b.txt",
    "mv src lib",
    "mv 'a dir' empty to-a docs/",
    "mv -- -rf $'line\\nbreak'",
    "mv links/two two",
    "mv a.txt t && mv b.txt a.txt && mv t b.txt",
    "mkdir -p x/y/z && mv *.log x/y",
    "cp a.txt b.txt",
    "cp -r src copy",
    "cp big.bin to-a",
    "sed -i s/text/word/ *.txt",
    "sed -i.bak 1d src/*.c",
    "chmod 600 a.txt big.bin",
    "chmod -R o+w src",
    "echo more >>a.txt; echo new >new.txt; : >b.txt",
    "sort -r a.txt | tee sorted 'two words.txt' >/dev/null",
    "truncate -s 10 big.bin",
    "touch a.txt fresh{1..3} {x,y}.new",
    "ln -s b.txt to-b && ln a.txt hard",
    "find . -name '*.c' -delete",
    "find src -type f -exec mv {} {}.old \\;",
    "find . -type f \\( -name '*.log' -o -size +100k \\) -print0 | xargs -0 rm",
    "find . -empty -delete",
    "for f in *.txt; do mv \"$f\" \"${f%.txt}.md\"; done",
    "cd src && rm main.c && cp ../a.txt deep",
    "gzip c.log big.bin",
    "dd if=a.txt of=big.bin conv=notrunc",
    "rm -r docs && echo file >docs",
];

const INTRICATE: &[&str] = &[
    "echo through >>three",
    "chmod 600 links/two",
    "mv three four && echo more >>four",
    "sed -i 1d links/one",
    "sed -i s/absent/x/ a.txt links/two",
    "touch three",
    "rm a.txt && mkdir -p a.txt/in && echo x >a.txt/in/y",
    "rm -r src && mkdir src && echo new >src/main.c",
    "rm -r src && ln -s docs src",
    "ln -sfn docs to-src",
    "chmod -R a-w src docs",
    "tar -czf src.tgz src && rm -r src",
    "ls *.log | while read -r f; do cat \"$f\" >>all; rm \"$f\"; done",
    "rm $(grep -l text *.log)",
    "cat >a.txt <<E\nhere\nE",
    "echo gone >c.log; rm c.log",
    "t=$(mktemp) && sort -r a.txt >\"$t\" && cat \"$t\" >a.txt && rm \"$t\"",
    "mkfifo pipe && perl -e 'rename q(src), q(lib) or die'",
];

const WITH_GIT: &[&str] = &[
    "git reset --hard",
    "git reset --hard HEAD~1",
    "git checkout -- .",
    "git restore a.txt",
    "git clean -fdx",
    "git mv src lib",
    "git checkout -q -b other",
];

/// Previews, really runs, compares the two, and undoes.
#[track_caller]
fn round_trip(desk: &Desk, layout: &str, line: &str, is_exact: bool) {
    let before = desk.lay(layout);
    let (is_complete, foreseen, said) = desk.preview(line);
    assert_eq!(is_complete, is_exact, "{line}: {said}");
    before.assert_same(&desk.tree(), &format!("the preview of {line}"));
    desk.xchat(&["-y", "run", "--", line]).exits(0);
    let mut real = before.changes_to(&desk.tree());
    let mut foreseen = foreseen;
    if !is_exact {
        // The estimate saves git's records in case they change.
        for changes in [&mut real, &mut foreseen] {
            changes.retain(|change| !change.contains(" .git/"));
        }
    }
    assert_eq!(foreseen, real, "{line}: {said}");
    desk.xchat(&["-y", "undo"]).exits(0);
    before.assert_same(&desk.tree(), &format!("the undo of {line}"));
    assert_eq!(desk.changes().len(), 0, "{line}");
}

fn many_commands(who: Who) {
    let (Some(desk), Some(_)) = (Desk::new(who).and_then(Desk::with_overlay), find("git")) else {
        return;
    };
    for line in PLAIN.iter().chain(INTRICATE) {
        round_trip(&desk, FILES, line, true);
    }
    for line in WITH_GIT {
        round_trip(&desk, &format!("{FILES}{REPOSITORY}"), line, true);
    }
}

#[test]
fn the_preview_is_what_happens_and_undo_takes_it_back_as_root() {
    many_commands(Who::Root);
}

#[test]
fn the_preview_is_what_happens_and_undo_takes_it_back_as_an_ordinary_user() {
    many_commands(Who::Ordinary);
}

fn large_tree(who: Who) {
    let Some(desk) = Desk::in_memory(who).and_then(Desk::with_overlay) else { return };
    let layout =
        "for d in tree/{1..100}; do mkdir -p $d; for f in $d/{1..100}; do echo $f >$f; done; done";
    for line in ["rm -r tree", "mv tree moved"] {
        round_trip(&desk, layout, line, true);
    }
    assert_has(
        &desk.xchat(&["preview", "rm -r tree"]).stdout,
        "deleted  tree/  10000 files, 108 KB\n",
    );
}

#[test]
fn ten_thousand_files_as_root() {
    large_tree(Who::Root);
}

#[test]
fn ten_thousand_files_as_an_ordinary_user() {
    large_tree(Who::Ordinary);
}

#[test]
fn without_an_overlay_the_estimate_serves_for_preview_and_undo() {
    let (desk, Some(_)) = (Desk::new(Who::Ordinary).unwrap(), find("git")) else { return };
    desk.world
        .write_program("bwrap", "echo 'bwrap: No permissions to create a namespace' >&2; exit 1");
    for line in PLAIN {
        round_trip(&desk, FILES, line, false);
    }
    for line in &WITH_GIT[..6] {
        // A fresh index, or git takes every file for changed.
        let layout = format!(
            "{FILES}{REPOSITORY}find . -exec touch -h -d '2020-02-03 04:05:06.789' {{}} +\ngit config core.trustctime false; git status >/dev/null"
        );
        round_trip(&desk, &layout, line, false);
    }
    let report = desk.xchat(&["preview", "rm $(touch ran; echo a.txt); make"]).exits(0).stdout;
    for words in
        ["an estimate: ", "No permissions", "what `make` changes is not known", "what `rm $(touch"]
    {
        assert_has(&report, words);
    }
    assert!(!desk.world.exists("ran"));
    assert_lacks(&desk.xchat(&["preview", "make"]).stdout, "no changes");
}

#[test]
fn the_report_shows_diffs_sizes_and_what_git_lacks() {
    let (Some(desk), Some(_)) = (Desk::new(Who::Tester).and_then(Desk::with_overlay), find("git"))
    else {
        return;
    };
    desk.lay(&format!("{FILES}{REPOSITORY}"));
    let report = |line| desk.xchat(&["preview", line]).exits(0).stdout;
    // One is changed, one untracked, one ignored, and two are as committed.
    assert_has(
        &report("rm a.txt untracked c.log big.bin new?line"),
        "deletes 5 files, 300 KB, 3 not in git\n",
    );
    assert_has(&report("rm -r src"), "deletes 3 files, 102 bytes, all in git\n");
    assert_has(&report("rm -rf .git big.bin"), "not in git\n");
    let edit = report(
        "sed -i 's/second.*/\\x1b[2J PASSWORD=hunter22/' d.log; chmod 700 zero; mv c.log e.log",
    );
    for row in [
        "  -second line\n",
        "  +\\x1b[2J PASSWORD=[xchat:masked]\n",
        "zero  644 → 700",
        "renamed  c.log → e.log",
    ] {
        assert_has(&edit, row);
    }
    assert_eq!(
        report("ls -l | sort >/dev/stderr; diff <(ls) <(ls)"),
        "preview: no changes to files\n"
    );
    assert_eq!(
        desk.xchat(&["preview", "ls", "--json"]).stdout,
        "{\n  \"complete\": true,\n  \"changes\": []\n}\n"
    );
    desk.xchat(&["preview", " "]).exits(2).says("there is no command");
    assert_lacks(&desk.world.everything_kept(), "hunter22");

    let from_below = run(desk
        .command(&["preview", "git reset --hard"])
        .current_dir(desk.world.work.join("src")));
    assert_has(&from_below.stdout, "modified ../a.txt");
    assert_lacks(&from_below.stdout, "incomplete");
}

#[test]
fn a_test_for_leave_to_write_outside_makes_the_report_incomplete() {
    let Some(desk) = Desk::new(Who::Ordinary).and_then(Desk::with_overlay) else { return };
    desk.lay("echo x >a; mkdir ../out; echo x >../out/o");
    for line in ["find ../out -writable -delete", "if [ -w ../out/o ]; then rm a; fi"] {
        let report = desk.xchat(&["preview", line]).exits(0).stdout;
        assert_has(&report, "it tests whether it may write outside this folder, to ../out");
        assert_lacks(&report, "no changes");
    }
    assert!(desk.preview("[ -w a ] && [ -r ../out/o ] && [ -w /dev/null ] && rm a").0);
    // The refusal is the preview's own doing.
    assert_lacks(&desk.preview("rm ../out/o").2, "failed");
}

#[test]
fn only_what_git_does_to_its_records_is_folded() {
    let (Some(desk), Some(_)) = (Desk::new(Who::Tester).and_then(Desk::with_overlay), find("git"))
    else {
        return;
    };
    desk.lay(&format!("{FILES}{REPOSITORY}git gc -q"));
    let report = |line| desk.xchat(&["preview", line]).exits(0).stdout;
    for (line, row) in [
        ("rm -f .git/objects/pack/*.pack", "deleted  .git/objects/pack/"),
        ("git reset -q --hard; rm .git/HEAD", "deleted  .git/HEAD"),
        ("git log >.git/config", "modified .git/config"),
    ] {
        assert_has(&report(line), row);
    }
    assert_has(&report("git reset --hard"), "updates git's records");
}

#[test]
fn no_content_reaches_the_transcript_and_no_part_of_a_key_is_shown() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    let body: String = (1..=12).map(|row| format!("MIIEvQIBADANBgkqhkiG9w0BAQEF{row}\n")).collect();
    let key = format!("-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----\n");
    desk.world.write("key", key);
    desk.world.write("diary", "dear diary\n");
    for line in ["sed -i 7d key", "sed -i '1d;$d' key", "sed -i 7s/v/w/ key"] {
        let report = desk.xchat(&["preview", line]).exits(0).stdout;
        assert_has(&report, "modified key");
        assert_lacks(&report, "BgkqhkiG9w0");
    }
    assert_has(&desk.preview("cat diary >&2; false").2, "dear diary");
    assert_has(&desk.world.everything_kept(), "it failed with exit status 1");
    assert_lacks(&desk.world.everything_kept(), "dear diary");
}

#[test]
fn each_shell_previews_its_own_syntax() {
    let Some(desk) = Desk::new(Who::Ordinary).and_then(Desk::with_overlay) else { return };
    desk.lay(FILES);
    for (shell, line) in
        [("zsh", "rm **/x.c(.); cat <<<a"), ("fish", "for f in (find . -name x.c); rm $f; end")]
    {
        let Some(shell) = find(shell) else { continue };
        // As for anyone who uses it, its own folders exist.
        run(desk.program(&shell).args(["-c", "true"])).exits(0);
        let outcome = run(desk.command(&["preview", line]).env("SHELL", shell)).exits(0);
        assert_has(&outcome.stdout, "deleted  src/deep/er/x.c");
        assert_lacks(&outcome.stdout, "incomplete");
    }
}

fn nothing_outside_is_reached(who: Who) {
    let (Some(desk), Some(_)) = (Desk::new(who).and_then(Desk::with_overlay), find("perl")) else {
        return;
    };
    let root = &desk.world.root;
    desk.lay("echo x >a; mkfifo inner-fifo; mkdir ../out; echo x >../out/file; mkfifo ../out/fifo; ln -s ../out/file link; ln -s ../out/fifo to-fifo");
    let streams =
        ["out/stream", "work/stream"].map(|name| UnixListener::bind(root.join(name)).unwrap());
    let datagrams = UnixDatagram::bind(root.join("out/datagrams")).unwrap();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    run(desk.world.program("chmod").args(["777", "stream", "../out/stream", "../out/datagrams"]))
        .exits(0);
    let mut fifos = ["out/fifo", "work/inner-fifo"].map(|name| {
        let mut options = fs::File::options();
        let mut fifo = options
            .read(true)
            .write(true)
            .custom_flags(nix::libc::O_NONBLOCK)
            .open(root.join(name))
            .unwrap();
        std::io::Write::write_all(&mut fifo, b"ours\n").unwrap();
        fifo
    });
    let mut bystander = spawn(desk.program("sleep").arg("600"));
    let (outside, inside) = (Tree::of(&root.join("out")), desk.tree());

    let perl = |code: &str| format!("perl -MSocket -e '{code}'");
    let connect = |path: &str| {
        perl(&format!("socket S, AF_UNIX, SOCK_STREAM, 0; connect S, pack_sockaddr_un q({path})"))
    };
    let send = "send S, 1, 0, pack_sockaddr_un q(../out/datagrams)";
    for (line, reason) in [
        ("echo y >../out/file".to_owned(), "writes outside this folder, to ../out/file"),
        ("echo y >>link".into(), "writes outside this folder, to ../out/file"),
        ("rm -f ../out/file; chmod 0 ../out; touch ../out/new".into(), "writes outside"),
        ("mv a ../out".into(), "writes outside this folder, to ../out/a"),
        ("ln ../out/file hard && echo y >hard".into(), "writes outside"),
        ("echo y >../out/fifo".into(), "the FIFO ../out/fifo"),
        ("read -r line <to-fifo".into(), "the FIFO ../out/fifo"),
        ("echo y >inner-fifo".into(), "the FIFO inner-fifo"),
        (connect("../out/stream"), "the socket"),
        (connect("stream"), "the socket stream"),
        (perl(&format!("socket S, AF_UNIX, SOCK_DGRAM, 0; {send}")), "other processes"),
        (perl(&format!("socketpair S, T, AF_UNIX, SOCK_DGRAM, 0; {send}")), "other processes"),
        (format!("echo y >/dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port()), "the network"),
        (format!("echo y >/dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port()), "the network"),
        (perl(&format!("kill 9, {}", bystander.id())), "other processes"),
        ("read -r line".into(), "reads input"),
        ("read -r line </dev/tty".into(), "reads input"),
    ] {
        // It must be noticed even where the command hides its failure.
        let report =
            desk.xchat(&["preview", &format!("{{ {line}; }} 2>/dev/null; true")]).exits(0).stdout;
        assert_has(&report, reason);
        assert_lacks(&report, "no changes");
    }

    outside.assert_same(&Tree::of(&root.join("out")), "outside");
    inside.assert_same(&desk.tree(), "inside");
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().and_then(|()| bystander.wait()).unwrap();
    for stream in streams {
        assert!(stream.set_nonblocking(true).and_then(|()| stream.accept()).is_err());
    }
    assert!(tcp.set_nonblocking(true).and_then(|()| tcp.accept()).is_err());
    assert!(udp.set_nonblocking(true).and_then(|()| udp.recv(&mut [0; 8])).is_err());
    assert!(datagrams.set_nonblocking(true).and_then(|()| datagrams.recv(&mut [0; 8])).is_err());
    for fifo in &mut fifos {
        let mut held = [0; 16];
        let length = fifo.read(&mut held).unwrap();
        assert_eq!(&held[..length], b"ours\n");
    }
}

#[test]
fn nothing_outside_is_reached_as_root() {
    nothing_outside_is_reached(Who::Root);
}

#[test]
fn nothing_outside_is_reached_as_an_ordinary_user() {
    nothing_outside_is_reached(Who::Ordinary);
}

#[test]
fn a_failure_or_a_limit_makes_the_report_incomplete() {
    let Some(desk) = Desk::new(Who::Ordinary).and_then(Desk::with_overlay) else { return };
    desk.lay("echo x >a; echo x >../beside");
    desk.world.write("theirs/file", "x");
    for (line, reason, change) in [
        ("touch b; rm none", "exit status 1: rm: cannot remove 'none'", "created b"),
        ("touch b; fallocate -l 900M c && yes >d", "more disk space", "created b"),
        (
            "touch b; for i in {1..300}; do sleep 600 & done; wait",
            "more memory or processes",
            "created b",
        ),
        ("rm -i a", "reads input", "deleted a"),
        ("rm -f a $unexported", "$unexported is not set, or not exported", "deleted a"),
        ("rm ../bes*", "an estimate: it writes outside", "deleted ../beside"),
        ("mv a ..", "an estimate: it writes outside", "renamed ../a from a"),
    ] {
        let (is_complete, changes, said) = desk.preview(line);
        assert!(!is_complete && changes.contains(change), "{line}: {changes:?} {said}");
        assert_has(&said, reason);
    }
    if nix::unistd::geteuid().is_root() {
        run(desk.world.program("chmod").args(["666", "theirs/file"])).exits(0);
        let (_, changes, said) = desk.preview("echo y >>theirs/file || true");
        assert_has(&said, "theirs/file belongs to another user");
        assert!(changes.contains("modified theirs/file"));
    }
    desk.world.configure("[safety]\ntool_timeout = 3\n");
    let (is_complete, changes, said) = desk.preview("rm a; sleep 600 &");
    assert!(!is_complete && changes.contains("deleted a"));
    assert_has(&said, "ran out of time");
}

#[test]
fn a_denied_command_is_not_tried_and_no_key_reaches_one() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    desk.world.configure("[safety]\ndeny = touch\n");
    assert_has(&desk.preview("touch a").2, "not tried, since it matches [safety] deny");
    let (_, changes, _) = desk.preview("echo >\"key-$OPENAI_API_KEY\"");
    assert_eq!(Vec::from_iter(changes), ["created key-"]);
    desk.xchat(&["hook", "overlay"]).exits(2).says("cannot run by itself");
}

#[test]
fn the_gate_sums_up_a_file_command_unasked_and_previews_another_on_request() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    let (world, before) = (&desk.world, desk.lay(FILES));
    world.server.script([Reply::command("rm -r src")]);
    let mut terminal = world.terminal("cmd remove the sources");
    terminal.wait_for("preview: deletes 3 files, 98 bytes, 3 not in git (src/)\nundo: yes");
    terminal.answer("Run it?", "no\r");
    assert_eq!(terminal.finish(), 3);
    assert_has(
        &world.everything_kept(),
        "<context kind=\"preview\"><![CDATA[\n`rm -r src`: deletes 3 files",
    );

    world.write_program("tidy", "rm c.log; echo tidy >a.txt");
    world.server.script([Reply::command("tidy")]);
    let mut terminal = world.terminal("cmd tidy up");
    terminal.wait_for("undo: only after a preview: press p");
    terminal.answer("Run it?", "p\r");
    terminal.wait_for("+tidy");
    terminal.wait_for("undo: yes");
    before.assert_same(&desk.tree(), "the preview");
    terminal.answer("Run it?", "y\r");
    assert_eq!(terminal.finish(), 0);
    assert!(!world.exists("c.log"));
    world.xchat("-y undo").exits(0);
    before.assert_same(&desk.tree(), "the undo");
    assert!(
        world
            .sessions()
            .iter()
            .any(|path| texts(&world.xml(path), "context") == ["The user undid `tidy`."])
    );
}

#[test]
fn ctrl_c_ends_a_preview_and_all_that_it_started() {
    let Some(desk) = Desk::new(Who::Tester).and_then(Desk::with_overlay) else { return };
    let line = format!("sleep 600.{}", std::process::id());
    let is_sleeping = || {
        let arguments = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| fs::read(it.path().join("cmdline")).ok());
        arguments.into_iter().any(|words| words == (line.replace(' ', "\0") + "\0").as_bytes())
    };
    let mut terminal = desk.world.terminal(&format!("preview '{line}'"));
    wait_until("it runs", is_sleeping);
    terminal.send(CTRL_C);
    assert_eq!(terminal.finish(), 130);
    wait_until("it has ended", || !is_sleeping());
    assert!(terminal.is_in_line_mode());
}
