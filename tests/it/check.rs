//! `xchat check`, and the check of every proposal.

use serde_json::Value;

use crate::support::shell::Setup;
use crate::support::world::{FROB_PAGE, run, run_piped, texts};
use crate::support::*;

crate::in_each_shell!(aliases_and_functions_count_as_installed, the_shell_itself_judges_the_syntax);

fn report(world: &World, shell: &str, line: &str) -> Value {
    let outcome = run(world.command("check --json --shell").args([shell, line])).exits(0);
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn kinds(report: &Value) -> Vec<&str> {
    report["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn the_report_has_the_level_its_reasons_and_the_problems() {
    let world = World::new();
    world.install_frob();
    let found = report(&world, "bash", "frob --deap x && rm -r y; nosuchprogram");
    assert_eq!(found["level"], "danger");
    assert_eq!(found["reasons"][0]["rule"], "recursive-delete");
    assert_eq!(kinds(&found), ["unknown-option", "missing-program"]);
    assert_eq!(
        found["problems"][0]["text"],
        "`frob` has no option `--deap`, by frob(1); it has `--deep`"
    );
    assert_eq!(
        world.xchat("check pwd --json").exits(0).stdout,
        "{\n  \"level\": \"read\",\n  \"reasons\": [],\n  \"problems\": []\n}\n"
    );
    assert!(
        !world.exists("../frob-ran")
            && world.server.requests().is_empty()
            && world.sessions().is_empty()
    );
}

#[test]
fn an_invented_option_is_found_wherever_it_stands() {
    let world = World::new();
    world.install_frob();
    for line in [
        "frob -dz x",
        "ls | xargs -n1 frob -z",
        "find . -exec frob --wide {} \\;",
        "echo \"$(frob -z)\"",
        "timeout 5 env A=1 sh -c 'frob x -z'",
        "for f in *; do frob -l 3 -z \"$f\"; done",
    ] {
        assert_eq!(kinds(&report(&world, "bash", line)), ["unknown-option"], "{line}");
    }
}

#[test]
fn what_is_right_or_unknowable_is_no_problem() {
    let world = World::new();
    world.install_frob();
    world.write_program("unwritten", ":");
    for line in [
        "frob -dql-z --level -z --de --level=-z -- -z",
        "frob -$x \"$y\" --help",
        "echo frob -z; echo 'frob -z'",
        "ssh host frob -z; docker exec box nosuchprogram",
        "f() { frob x; }; f -z; $editor x; trap - INT",
        "command -v nosuchprogram && nosuchprogram",
        "make && ./built",
        "unwritten --anything",
    ] {
        let found = report(&world, "bash", line);
        let is_ours = |problem: &&Value| {
            !["`ssh`", "`docker`", "`make`"]
                .iter()
                .any(|name| problem["text"].as_str().unwrap().starts_with(name))
        };
        assert_eq!(found["problems"].as_array().unwrap().iter().find(is_ours), None, "{line}");
    }
    assert_has(
        &world.xchat("check 'unwritten -x'").stdout,
        "not checked: -x of `unwritten`, which has no manual here",
    );
}

#[test]
fn a_namesakes_manual_proves_nothing() {
    let world = World::new();
    world.write_program("cat", "exec /bin/cat");
    assert_eq!(kinds(&report(&world, "bash", "cat --newer-than-the-manual")), [""; 0]);
}

#[test]
fn this_machines_own_manuals_catch_bsd_habits() {
    let world = World::new();
    if !std::path::Path::new("/usr/share/man/man1/mv.1.gz").exists() {
        return say("SKIPPED: this system has no manual pages, so only --help is tried");
    }
    for line in [
        "mv --recursive a b",
        "date -v-1d",
        "sed -i '' s/a/b/ f",
        "find . -Bmin 5",
        "ls | xargs -J % cp % d",
    ] {
        assert_eq!(kinds(&report(&world, "bash", line)), ["unknown-option"], "{line}");
    }
    for line in [
        "head -5 f",
        "tar xzf a -C b",
        "find . -perm -644 -o -newermt 2020",
        "chmod -x f",
        "sort -k5,5nr -t-",
        "cat install | bash -s -- --fast",
    ] {
        assert_eq!(kinds(&report(&world, "bash", line)), [""; 0], "{line}");
    }
}

#[test]
fn a_page_is_cached_until_it_changes() {
    let world = World::new();
    world.install_frob();
    assert_eq!(kinds(&report(&world, "bash", "frob -z")), ["unknown-option"]);
    let cache = world::files_below(&world.root.join("home/.cache/xchat/manual"));
    let [cached] = cache.as_slice() else { panic!("{cache:?}") };
    std::fs::write(cached, std::fs::read_to_string(cached).unwrap().replace("\"-q\"", "\"-y\""))
        .unwrap();
    assert_eq!(kinds(&report(&world, "bash", "frob -y")), [""; 0]);
    world.write("../share/man/man1/frob.1", FROB_PAGE.replace("-q", "-z"));
    assert_eq!(kinds(&report(&world, "bash", "frob -z")), [""; 0]);
    std::fs::write(cached, "{torn").unwrap();
    assert_eq!(kinds(&report(&world, "bash", "frob -q")), ["unknown-option"]);
}

#[test]
fn excess_is_refused() {
    let world = World::new();
    let deep = format!("{}ls{}", "echo $(".repeat(1000), ")".repeat(1000));
    for line in [
        deep,
        format!("echo {}{}", "${a:-".repeat(12_000), "}".repeat(12_000)),
        "a".repeat(1 << 20),
        "ls -l;".repeat(5000),
    ] {
        for command in ["check -", "explain --offline -", "preview -"] {
            run_piped(&mut world.command(command), line.clone())
                .exits(1)
                .says("too long or too deeply nested");
        }
    }
}

#[test]
fn a_problem_goes_back_to_the_model_once_with_the_manual() {
    let world = World::new();
    world.install_frob();
    world.server.script([Reply::command("frob --recursive x"), Reply::command("frob -d x")]);
    let outcome = world.xchat("cmd --print polish it all").exits(0);
    assert_eq!(outcome.stdout, "frob -d x\n");
    assert_lacks(&outcome.stderr, "problem:");
    assert_has(world.server.last().last(), "`frob` has no option `--recursive`");
    assert_has(world.server.last().last(), "-d, --deep: Go into folders.");
    assert_has(&world.only_session(), "<context kind=\"manual\">");

    world.server.script([Reply::command("frob -z x"), Reply::command("frob -y x")]);
    assert_eq!(
        world.xchat("cmd --print again").exits(0).says("problem: `frob` has no option `-y`").stdout,
        "frob -y x\n"
    );
    assert_eq!(world.server.requests().len(), 4);

    world.server.script([Reply::command("frob -z x"), Reply::error(400, "no")]);
    world.xchat("cmd once more").exits(3).says("frob -z x\nproblem: `frob` has no option `-z`");
    assert!(!world.exists("../frob-ran"));
}

fn aliases_and_functions_count_as_installed(mut setup: Setup) {
    setup.after = "alias early='frob -d'".into();
    setup.world.install_frob();
    let shell = setup.start();
    shell.run(setup.pick(
        "late() { :; }; alias frob=true",
        "late() { :; }; alias frob=true",
        "function late; end; alias frob=true",
    ));
    shell.run("xchat check 'early x; late -z; frob -z; neither' --json >../report");
    let found: Value = serde_json::from_str(&setup.world.read("../report")).unwrap();
    assert_eq!(kinds(&found), ["missing-program"]);
    assert_has(found["problems"][0]["text"].as_str().unwrap(), "`neither`");
    // Only the decision is tested: nothing here runs the alias.
    shell.run("alias wc='rm -r'");
    shell.run("xchat check 'wc x' --json >../report");
    assert_lacks(&setup.world.read("../report"), "\"read\"");
    shell.exit();
}

fn the_shell_itself_judges_the_syntax(setup: Setup) {
    let (world, name) = (&setup.world, setup.pick("bash", "zsh", "fish"));
    std::os::unix::fs::symlink(&setup.program, world.root.join("bin").join(name)).unwrap();
    let sound = setup.pick(
        "case $(touch a) in x) ;; esac >b",
        "! for f (*(e:'touch a':)) echo =nosuch >b",
        "for f in (touch a); end >b",
    );
    assert_eq!(kinds(&report(world, name, sound)), [""; 0]);
    let foreign =
        setup.pick("for f (*) echo $f", "if true; echo; end", "for f in *; do echo ${f}; done");
    for line in [foreign, "echo 'unclosed", "ls | | wc"] {
        assert_eq!(kinds(&report(world, name, line)), ["syntax"], "{line}");
    }
    assert!(
        !world.exists("a")
            && !world.exists("b")
            && texts(&world.everything_kept(), "line").is_empty()
    );
}
