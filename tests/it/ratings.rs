//! One reading of a command: what `check` and `explain` make of it, on a real disk and in real shells.
//! Only decisions are tested. None of these commands runs.

use serde_json::Value;

use crate::support::shell::Setup;
use crate::support::world::run;
use crate::support::*;

crate::in_each_shell!(a_name_of_the_users_is_rated_by_its_body);

fn report(world: &World, command: &str, line: &str) -> Value {
    let outcome = run(world.command(command).args(["--json", "--shell", "bash", "--", line]));
    serde_json::from_str(&outcome.exits(0).stdout).unwrap()
}

fn level(world: &World, line: &str) -> String {
    report(world, "check", line)["level"].as_str().unwrap().to_owned()
}

/// Those that do not come of a program's being absent.
fn problems(world: &World, line: &str) -> Vec<String> {
    let report = report(world, "check", line);
    let kinds =
        report["problems"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap());
    kinds.filter(|kind| *kind != "missing-program").map(String::from).collect()
}

fn meaning(world: &World, line: &str, part: &str) -> String {
    let report = report(world, "explain", line);
    let found = report["parts"].as_array().unwrap().iter().find(|it| it["text"] == part);
    found.unwrap()["meaning"].as_str().unwrap_or("none").to_owned()
}

#[test]
fn the_level_follows_what_the_arguments_mean() {
    let world = World::new();
    world.write(".env", "A=1");
    for (line, wanted) in [
        ("git clean -fdx -enode_modules", "danger"),
        ("install a /etc/passwd -m 644", "danger"),
        ("curl -o/etc/hosts example.test", "danger"),
        ("flock --timeout 10 a.lock rm -rf data", "danger"),
        ("stdbuf --output L rm -rf data", "danger"),
        ("git-reset --hard", "danger"),
        ("git lfs migrate import --everything", "danger"),
        ("history | bash", "danger"),
        ("vercel project rm shop", "danger"),
        ("gh repo edit --visibility public", "danger"),
        ("cp .env.example .env", "danger"),
        ("cp .env.example .env.local", "write"),
        ("git checkout -bhotfix", "write"),
        ("mkfs.ext4 -n img", "write"),
        ("cat <<'END'; wc -l a\nrm -rf x\nEND", "read"),
        ("<<'END' cat\nrm -rf x\nEND", "read"),
        ("find . -newermt \"$(date -I)\"", "read"),
    ] {
        assert_eq!(level(&world, line), wanted, "{line}");
    }
    let said = |line| run(world.command("check").arg(line)).stdout;
    assert_lacks(&said("rm -rf /tmp/*"), "your whole home");
    assert_has(&said("kubectl get pods"), "[write] It only looks, over the network.");
    assert_has(&said("kubectl scale deploy api --replicas=0"), "[write] It may change or send");
}

#[test]
fn a_checkout_is_danger_only_where_it_loses_an_edit() {
    let world = World::new();
    world.write("src/app.py", "one\n");
    let commit = "git init -q && git add . && git -c user.name=a -c user.email=a@b.c commit -qm one \
        && git config alias.nuke 'reset --hard' && git config alias.st 'status -s'";
    run(world.program("bash").args(["-c", commit])).exits(0);
    assert_eq!(level(&world, "git checkout src/app.py"), "write");
    world.write("src/app.py", "one\ntwo\n");
    assert_eq!(level(&world, "git checkout src/app.py"), "danger");
    assert_eq!(level(&world, "git nuke"), "danger");
    world.write("../home/.gitconfig", "[include]\n\tpath = more\n");
    world.write("../home/more", "[alias]\n\tlg = log\n");
    let problem = |line| report(&world, "check", line)["problems"][0]["text"].clone();
    assert_eq!([problem("git st"), problem("git lg")], [Value::Null, Value::Null]);
    assert_eq!(problem("git frobnicate"), "`git-frobnicate` is not installed");
}

#[test]
fn mistakes_that_no_list_of_options_shows_are_problems() {
    let world = World::new();
    for (line, wanted) in [
        ("sort a > a", "empties-input"),
        ("python3 -m json.tool a > a", "empties-input"),
        ("uniq a a", "empties-input"),
        ("git stauts", "unknown-subcommand"),
        ("sh -c 'if'", "syntax"),
    ] {
        assert_eq!(problems(&world, line), [wanted], "{line}");
    }
    assert_eq!(level(&world, "sort a > a"), "danger");
    for line in
        ["ionice -p 1234", "cat <<E\n$((2+3))\nE", "sort -o a a", "sh -c 'if :; then :; fi'"]
    {
        assert_eq!(report(&world, "check", line)["problems"], serde_json::json!([]), "{line}");
    }
    for line in ["chattr -i f", "ssh-keygen -o", "openssl genpkey -aes256"] {
        assert_eq!(problems(&world, line), [""; 0], "{line}");
    }
    if std::path::Path::new("/usr/share/man/man1/tar.1.gz").exists() {
        assert_eq!(problems(&world, "tar --format=zip -cf a b"), ["unknown-option"]);
        assert_eq!(problems(&world, "tar --format=pax -cf a b"), [""; 0]);
    }
}

#[test]
fn a_tool_with_subcommands_and_no_page_is_asked_for_its_help() {
    let world = World::new();
    world.write_program(
        "kubectl",
        r#"case "$*" in
--help) printf 'Runs things.\n\nCommands:\n  get   Show things\n\nUsage:\n  kubectl [command]\n' ;;
options) printf 'Options:\n    --as=me:\n\tWho asks.\n' ;;
'get --help') printf 'Show things\n\nOptions:\n    -A, --all=false:\n\tLook everywhere.\n\n    -o, --output=x:\n\tThe form.\n' ;;
*) touch "${0%/*}/../kubectl-ran" ;;
esac"#,
    );
    let line = "kubectl get -A pods -o wide --as you";
    let meanings = ["-A", "-o", "wide", "--as"].map(|part| meaning(&world, line, part));
    assert_eq!(meanings, ["Look everywhere.", "The form.", "x, for -o", "Who asks."]);
    assert_lacks(&meaning(&world, line, "pods"), "-A");
    assert_eq!(meaning(&world, "kubectl unlisted -A", "-A"), "none");
    // The same file under another path is not the one that the user has installed.
    let elsewhere = world.work.join("kubectl");
    std::fs::copy(world.root.join("bin/kubectl"), &elsewhere).unwrap();
    assert_eq!(meaning(&world, &format!("{} get -A", elsewhere.display()), "-A"), "none");
    assert!(!world.exists("../kubectl-ran"));
}

#[test]
fn redirections_are_explained_in_their_order() {
    let world = World::new();
    assert_has(&meaning(&world, "diff a b 2>&1 >/dev/null | tee f", "2>&1"), "down the pipe");
    assert_has(&meaning(&world, "diff a b >/dev/null 2>&1 | tee f", "2>&1"), "same place");
}

fn a_name_of_the_users_is_rated_by_its_body(setup: Setup) {
    let shell = setup.start();
    shell.run(setup.pick(
        "tidy() { rm -rf build; }; alias short=tidy; calm() { ls; }",
        "tidy() { rm -rf build; }; alias -g short='| xargs rm -rf'; calm() { ls; }",
        "alias tidy 'rm -rf build'; abbr -a short 'rm -rf build'; function calm; ls; end",
    ));
    let short = setup.pick("short", "ls short", "short");
    for (line, is_danger) in [("tidy", true), (short, true), ("calm", false)] {
        shell.run(&format!("xchat check '{line}' --json >../report"));
        let found: Value = serde_json::from_str(&setup.world.read("../report")).unwrap();
        assert_eq!(found["level"] == "danger", is_danger, "{line}");
    }
    shell.exit();
}
