//! xchat knows where it is: the project's tasks, and which cluster or account a command changes.

use crate::support::*;

#[test]
fn a_task_is_the_projects_own() {
    let package = r#"{"scripts": {"dev": "vite", "test": "vitest"}}"#;
    for (files, words, command) in [
        (&[("Makefile", "test:\n\ttrue\n")][..], "run the tests", "make test"),
        (&[("justfile", "build target='x':\n  true\n")], "build it", "just build"),
        (&[("package.json", package)], "start the dev server", "npm run dev"),
        (&[("package.json", package), ("pnpm-lock.yaml", "")], "运行测试", "pnpm run test"),
        (&[("Cargo.toml", "")], "build it", "cargo build"),
        (&[("pyproject.toml", "[tool.uv]\n")], "run the tests", "uv run pytest"),
    ] {
        let world = World::new();
        files.iter().for_each(|(name, content)| world.write(name, content));
        let mut terminal = world.terminal(&format!("cmd --offline --print {words}"));
        assert_eq!(terminal.finish(), 0, "{}", terminal.text());
        assert_eq!(terminal.text().trim_end().lines().last(), Some(command));
        world.server.script([Reply::command("true")]);
        world.xchat("cmd --print feed the wombat").exits(0);
        assert_has(&world.server.last().contents().concat(), command);
    }
    World::new().xchat("cmd --offline --print run the tests").exits(1);
}

#[test]
fn a_change_shows_its_cluster_daemon_or_account() {
    let world = World::new();
    let contexts = "contexts:\n- context: {namespace: payments}\n  name: prod\n- name: test\n";
    world.write("../home/.kube/config", format!("current-context: prod\n{contexts}"));
    world.write("../home/.docker/config.json", r#"{"currentContext": "staging"}"#);
    ["kubectl", "docker", "aws"].iter().for_each(|name| world.write_program(name, "exit 1"));
    for (command, target) in [
        ("kubectl delete pod a", Some("context prod, namespace payments")),
        ("kubectl delete pod a --context test", Some("context test, namespace default")),
        ("kubectl -n web scale deploy a --replicas=0", Some("context prod, namespace web")),
        ("docker stop a", Some("Docker daemon: staging")),
        ("AWS_PROFILE=live aws s3 rm s3://a/b", Some("AWS profile: live")),
        ("kubectl get pods", None),
    ] {
        world.server.script([Reply::command(command)]);
        let terminal = world.terminal("cmd tend the wombat");
        terminal.wait_for("Run it?");
        match target {
            Some(target) => assert_has(&terminal.text(), target),
            None => assert_lacks(&terminal.text(), "context"),
        }
    }
}

#[test]
fn a_repository_with_a_table_of_refs_has_its_branch() {
    let world = World::new();
    world.write(".git/HEAD", "ref: refs/heads/.invalid\n");
    world.write(".git/config", "[extensions]\n\trefStorage = reftable\n");
    // Debian's git is too old to make one.
    world.write_program("git", r#"case "$*" in *--show-current*) echo topic ;; esac"#);
    assert_has(&world.xchat("context").exits(0).stdout, "branch topic");
}
