//! `xchat history`, and the same search from Ctrl-G.

use serde_json::Value;

use crate::support::shell::Setup;
use crate::support::terminal::CTRL_G;
use crate::support::world::run;
use crate::support::*;

crate::in_each_shell!(a_picked_command_lands_on_the_line);

fn found(world: &World, shell: &str, arguments: &str) -> Vec<Value> {
    let mut command = world.command(&format!("history --json {arguments}"));
    world.write(&format!("../{shell}"), "");
    command.env("SHELL", world.root.join(shell));
    serde_json::from_str(&run(&mut command).exits(0).stdout).unwrap()
}

fn commands(found: &[Value]) -> Vec<&str> {
    found.iter().map(|it| it["command"].as_str().unwrap()).collect()
}

#[test]
fn each_shells_file_is_searched_by_words_and_day() {
    let day = jiff::ZonedDateTime::now().yesterday().unwrap().timestamp().as_second();
    let lines = [(1_000_000_000, "ffmpeg -i old.mov"), (day, "ffmpeg -i new.mov"), (day, "ls")];
    type Form = fn(i64, &str) -> String;
    let forms: [(_, _, Form); 3] = [
        ("bash", ".bash_history", |time, line| format!("#{time}\n{line}\n")),
        ("zsh", ".zsh_history", |time, line| format!(": {time}:0;{line}\n")),
        ("fish", ".local/share/fish/fish_history", |time, line| {
            format!("- cmd: {line}\n  when: {time}\n")
        }),
    ];
    for (shell, file, form) in forms {
        let world = World::new();
        world.write(&format!("../home/{file}"), lines.map(|(time, it)| form(time, it)).concat());
        let all = found(&world, shell, "ffmpeg");
        assert_eq!(commands(&all), ["ffmpeg -i new.mov", "ffmpeg -i old.mov"]);
        assert_eq!(all[1]["time"], "2001-09-09T01:46:40Z");
        for words in ["that ffmpeg command from yesterday", "昨天那个ffmpeg命令"] {
            assert_eq!(commands(&found(&world, shell, words)), ["ffmpeg -i new.mov"]);
        }
    }
}

#[test]
fn what_is_private_stays_out_and_secrets_are_masked() {
    let world = World::new();
    world.configure("[shell]\nignore = vault *\n");
    let lines = " curl private\nvault read curl\ncurl -u bob:hunter2hunter2 box\n";
    world.write("../home/.bash_history", lines);
    let all = found(&world, "bash", "curl");
    assert_eq!(all.len(), 1);
    assert_lacks(&all[0].to_string(), "hunter2");
}

#[test]
fn a_command_is_found_by_its_request_its_folder_and_its_failure() {
    let world = World::new();
    world.server.script(["true one", "false two"].map(Reply::command));
    world.xchat("cmd --yes feed the wombat").exits(0);
    world.xchat("cmd --yes feed the numbat").exits(1);
    assert_eq!(commands(&found(&world, "bash", "--here wombat")), ["true one"]);
    assert_eq!(commands(&found(&world, "bash", "--failed")), ["false two"]);
    assert_has(&world.xchat("history numbat").exits(0).stdout, "exit 1");
    run(world.command("history --here wombat").current_dir(&world.root)).exits(1);
}

fn a_picked_command_lands_on_the_line(setup: Setup) {
    let shell = setup.start();
    shell.run("echo wombat.mov");
    shell.run("echo other");
    shell.type_line("that wombat command from today");
    shell.send(CTRL_G);
    shell.wait_for("Take one?");
    shell.press("1", "echo wombat.mov");
    assert!(setup.world.server.requests().is_empty());
}
