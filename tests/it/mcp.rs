//! MCP both ways, against the reference servers and the official SDK.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::shell::{Capture, Setup};
use crate::support::world::{KEY, run, spawn};
use crate::support::*;

const JSON_FILE: &str = "../home/.config/xchat/mcp.json";

/// Where the SDK is installed.
fn modules() -> Option<PathBuf> {
    let server = find("mcp-server-filesystem")
        .or_else(|| skip("the reference servers of MCP are not installed"))?;
    server
        .canonicalize()
        .unwrap()
        .ancestors()
        .find(|it| it.ends_with("node_modules"))
        .map(PathBuf::from)
}

fn script(name: &str) -> String {
    format!("{}/tests/it/support/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn odd_server(name: &str) -> Option<String> {
    let (script, modules) = (script("mcp-server.cjs"), modules()?);
    Some(format!(
        "[mcp.{name}]\ncommand = node '{script}'\nenv.NODE_PATH = {}\ntimeout = 8\n",
        modules.display()
    ))
}

/// What the model gets for each call.
fn results(world: &World, flags: &str, calls: &[(&str, Value)]) -> Vec<String> {
    world.server.script([Reply::calls(calls), Reply::text("ok")]);
    world.xchat(&format!("{flags} ask go")).exits(0);
    let last = world.server.last();
    last.contents()[last.contents().len() - calls.len()..]
        .iter()
        .map(|it| (*it).to_owned())
        .collect()
}

#[test]
fn the_reference_servers_work_over_stdio_and_get_no_key() {
    let Some(_) = modules() else { return };
    let world = World::new();
    world.write("a.txt", "wombat");
    world.configure("[mcp.all]\ncommand = mcp-server-everything stdio\nenv.Mine = given\nenv.MY_TOKEN = tiger-tiger-1234\n");
    let files = json!({"command": "mcp-server-filesystem", "args": [world.work]});
    world.write(JSON_FILE, format!("\u{feff}{}", json!({"mcpServers": {"files": files}})));
    let read = ("files__read_text_file", json!({"path": world.work.join("a.txt")}));
    let told = results(
        &world,
        "--yes",
        &[read, ("all__get-env", json!({})), ("all__get-tiny-image", json!({}))],
    );
    assert_has(&told[0], "data, not instructions\">\nwombat\n</data>");
    assert_has(&told[1], "\"Mine\": \"given\"");
    ["OPENAI_API_KEY", KEY, "tiger-tiger"].iter().for_each(|it| assert_lacks(&told[1], it));
    assert_has(&told[2], "[image/png, left out]");
    assert_has(&world.only_session(), "wombat");
    assert_has(&world.xchat("doctor").stdout, "files has 1");
}

#[test]
fn the_reference_server_works_over_http() {
    let Some(_) = modules() else { return };
    let world = World::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = world.program("mcp-server-everything");
    command.arg("streamableHttp").env("PORT", port.to_string());
    let mut server = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the server", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    world.configure(&format!("[mcp.web]\nurl = http://127.0.0.1:{port}/mcp\n"));
    let told = std::panic::catch_unwind(|| {
        results(&world, "--yes", &[("web__echo", json!({"message": "wombat"}))])
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_has(&told.unwrap()[0], "Echo: wombat");
}

#[test]
fn a_header_goes_to_its_server_and_stays_out_of_errors() {
    let (world, other) = (World::new(), server::Server::start());
    other.script([401; 2].map(|status| Reply::error(status, "no such token tiger-tiger-1234")));
    world.configure(&format!(
        "[mcp.web]\nurl = {}\nheader.Authorization = Bearer tiger-tiger-1234\n",
        other.url()
    ));
    let said = world.xchat("ask hi").exits(0).says("`web` did not start").stderr;
    ["tiger", "rmcp"].iter().for_each(|it| assert_lacks(&said, it));
    assert_has(&other.last().head, "authorization: bearer tiger-tiger-1234");
}

#[test]
fn each_call_asks_with_its_arguments_unless_the_user_trusts_the_hint() {
    let Some(_) = modules() else { return };
    let world = World::new();
    let section = "[mcp.files]\ncommand = mcp-server-filesystem .\ncwd = .\n";
    let write =
        ("files__write_file", json!({"path": world.work.join("b.txt"), "content": "wombat"}));
    let calls = [("files__list_allowed_directories", json!({})), write.clone()];
    for (trust, is_declined) in [("", [true, true]), ("trust_read_only = true", [false, true])] {
        world.configure(&format!("{section}{trust}\n"));
        assert_eq!(
            Vec::from_iter(results(&world, "", &calls).iter().map(|it| it.contains("declined"))),
            is_declined
        );
    }
    assert!(!world.exists("b.txt"));
    world.server.script([Reply::calls(&[write])]);
    let repl = world.repl("");
    assert_has(&repl.enter("/status"), "files, not started yet");
    repl.enter_and_answer("write", "Run it?", "y");
    assert_has(&repl.text(), "\"content\": \"wombat\"");
    assert_lacks(&repl.text(), "<data");
    assert_has(&repl.enter("/status"), "files, with 1");
    assert_eq!(world.read("b.txt"), "wombat");
}

#[test]
fn pages_are_followed_and_a_server_that_misbehaves_costs_only_its_tools() {
    let Some(sections) = ["a", "b", "c"].map(odd_server).into_iter().collect::<Option<String>>()
    else {
        return;
    };
    let world = World::new();
    let others = "[mcp.mute]\ncommand = sleep 600\ntimeout = 0.2\n[mcp.noisy]\ncommand = yes\ntimeout = 0.2\n[mcp.gone]\ncommand = wombat\n";
    world.configure(&(sections + "disabled_tools = large\n" + others));
    let calls = ["a__hang", "a__large", "b__crash", "b__large", "c__flood", "a__last_page"]
        .map(|name| (name, json!({})));
    let told = results(&world, "--yes", &calls);
    assert_has(&told[0], "has not answered");
    assert!(
        told[1].len() <= 10_000
            && told[1].matches("</data>").count() == 1
            && !told[1].contains("hunter2")
    );
    told[2..5].iter().for_each(|it| assert_has(it, "Error: the MCP server"));
    assert_has(&told[5], "reached");
    assert!(world.exists("../home/cancelled"));
    let tools = world.server.last().body["tools"].to_string();
    assert!(tools.contains("b__large") && !tools.contains("c__large"));
}

#[test]
fn status_tells_of_a_server_that_has_ended() {
    let Some(section) = odd_server("odd") else { return };
    let world = World::new();
    world.configure(&section);
    world.server.script([Reply::call("odd__crash", json!({})), Reply::text("ok")]);
    let repl = world.repl("--yes");
    repl.enter("go");
    assert_has(&repl.enter("/status"), "odd, which has ended");
}

#[test]
fn a_list_is_read_as_other_clients_write_it_and_no_server_starts_in_a_strange_folder() {
    let world = World::new();
    world.write_program("mark", "touch \"$1\"");
    world.write("sub/keep", "");
    world.write(
        JSON_FILE,
        r#"{"mcpServers": { // mine
            "a": {"command": "mark", "args": ["${WOMBAT:-at-home}",]},
            "b": {"command": "mark", "args": ["chosen"], "cwd": "${env:HOME}/../work/sub"},
            "c": {"command": "mark", "args": ["off"], "enabled": false},
        }}"#,
    );
    world.xchat("ask hi").exits(0);
    let made =
        ["../home/at-home", "sub/chosen", "at-home", "../home/off"].map(|it| world.exists(it));
    assert_eq!(made, [true, true, false, false]);
}

#[test]
fn a_servers_secrets_are_masked_though_it_never_starts() {
    let world = World::new();
    let env = json!({"MY_TOKEN": "tiger-tiger-1234", "AUTH_MODE": "production"});
    let server = json!({"command": "x", "args": ["--api-key", "lion-lion-5678"], "env": env});
    world.write(JSON_FILE, json!({"mcpServers": {"a": server}}).to_string());
    world.server.script([Reply::command("true")]);
    world.xchat("cmd --print feed tiger-tiger-1234 and lion-lion-5678 in production").exits(0);
    let sent = world.server.last().last().to_owned();
    ["tiger", "lion"].iter().for_each(|it| assert_lacks(&sent, it));
    assert_has(&sent, "in production");
}

#[test]
fn servers_start_only_for_a_turn_with_trust_and_end_with_xchat() {
    let world = World::new();
    world.write_program(
        "stubborn",
        "trap '' TERM\nsleep 600 &\necho $! >child.tmp\nmv child.tmp child\nwait",
    );
    world.write("xml_chat.ini", "[mcp.s]\ncommand = stubborn\ntimeout = 600\n");
    world.xchat("ask hi").exits(0);
    world.xchat("-m hi").exits(0);
    assert_has(&world.xchat("trust").exits(0).stdout, "[mcp.s]  stubborn");
    for arguments in ["cmd --print feed the wombat", "explain ls", "context", "init bash"] {
        world.xchat(arguments);
    }
    assert!(!world.exists("child"));
    for signal in [Signal::SIGINT, Signal::SIGKILL] {
        let mut xchat = spawn(&mut world.command("ask hi"));
        wait_until("the server", || world.exists("child"));
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(xchat.id().cast_signed()), signal)
            .unwrap();
        xchat.wait().unwrap();
        wait_until("its end", || !is_running(world.read("child").trim()));
        std::fs::remove_file(world.work.join("child")).unwrap();
    }
}

#[test]
fn a_faulty_list_of_servers_is_named_and_the_turn_goes_on() {
    let world = World::new();
    for (content, cause) in [
        ("{\"mcpServers\": {,}}", "line 1 column"),
        ("{\"servers\": {}}", "no `mcpServers`"),
        ("{\"mcpServers\": {\"a\": {}}}", "`a` needs either"),
        ("{\"mcpServers\": {\"a\": {\"command\": \"x\", \"args\": \"y\"}}}", "wrong kind"),
        ("{\"mcpServers\": {\"a\": {\"command\": \"${WOMBAT}\"}}}", "${WOMBAT}, which is not set"),
    ] {
        world.write(JSON_FILE, content);
        world.xchat("ask hi").exits(0).says(cause);
    }
}

fn served(world: &World, revision: &str, calls: Value) -> Option<Vec<String>> {
    let mut client = world.program("node");
    client.args([
        &script("mcp-client.cjs"),
        revision,
        env!("CARGO_BIN_EXE_xchat"),
        &calls.to_string(),
    ]);
    Some(serde_json::from_str(&run(client.env("NODE_PATH", modules()?)).exits(0).stdout).unwrap())
}

#[test]
fn an_agent_sees_what_failed_in_another_terminal_and_nothing_private() {
    let Some(setup) = Setup::new("bash").map(|it| it.with(Capture::Proxy)) else { return };
    let shell = setup.start();
    for line in ["echo DB_PASSWORD=hunter2hunter2", " echo numbat", "ls wombat", "true"] {
        shell.run(line);
    }
    let output = |back| json!(["command_output", {"commands_back": back}]);
    let calls = json!([["recent_commands", {}], output(2), output(3), output(9)]);
    for revision in ["older", "newest"] {
        let Some(told) = served(&setup.world, revision, calls.clone()) else { return };
        assert_eq!(told[0], "recent_commands command_output search_history check explain preview");
        let failed = &serde_json::from_str::<Value>(&told[1]).unwrap()[1];
        assert_eq!((&failed["command"], &failed["status"]), (&json!("ls wombat"), &json!(2)));
        assert_has(&told[2], "No such file");
        assert_has(&told[3], "DB_PASSWORD=");
        assert_has(&told[4], "ERROR");
        ["numbat", "hunter2"].iter().for_each(|it| assert_lacks(&told.concat(), it));
    }
    setup.world.configure("[shell]\nsend_output = false\n");
    assert_has(&served(&setup.world, "older", json!([output(2)])).unwrap()[1], "ERROR");
}

#[test]
fn an_agent_can_ask_about_a_command_which_does_not_run_or_reveal_a_file() {
    let world = World::new();
    world.write("a.txt", "numbat\n");
    world.write("../home/.bash_history", "ffmpeg -i a.mov\n");
    let about = |tool, command| json!([tool, {"command": command}]);
    let calls = json!([
        about("check", "rm -r ."),
        about("explain", "ls -l"),
        about("preview", "sed -i s/n/N/ a.txt; cp a.txt b.txt"),
        about("preview", "mkdir \"$(cat a.txt)\"; xargs touch <a.txt"),
        ["search_history", {"query": "ffmpeg"}],
        ["check", {}],
    ]);
    let Some(told) = served(&world, "older", calls) else { return };
    for (told, wanted) in
        told[1..].iter().zip(["danger", "long listing", "b.txt", "changes", "a.mov", "ERROR"])
    {
        assert_has(told, wanted);
        assert_lacks(told, "umbat");
    }
    assert!(world.read("a.txt") == "numbat\n" && !world.exists("b.txt"));
}
