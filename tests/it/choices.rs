//! Parameters, capabilities, knowledge bases and the window, as they reach a request.

use crate::support::world::{KEY, texts};
use crate::support::*;

#[test]
fn parameters_are_read_as_typed_and_come_back() {
    let world = World::new();
    let flags = r#"--set a=1 --set-json '{"a": 2, "b": {"c": [1]}}' --set d=TRUE --set e=None --set f=x=y --set 'g="1"' --set h="#;
    world.xchat(&format!("{flags} ask hi")).exits(0);
    world.xchat("--continue --set d=false ask again").exits(0);
    let body = world.server.last().body;
    let sent: Vec<_> =
        "abdefgh".chars().map(|key| body.get(key.to_string()).unwrap().clone()).collect();
    assert_eq!(json!(sent), json!([1, {"c": [1]}, false, null, "x=y", "1", ""]));
    for misuse in [
        "--set a",
        "--set =1",
        "--set-json [1]",
        "--set-json {",
        "--set messages=1",
        &format!("--set k={KEY}"),
        "--capability gti",
    ] {
        world.xchat(&format!("{misuse} ask hi")).exits(2);
    }
    assert_eq!(world.server.requests().len(), 2);
}

#[test]
fn a_capability_of_the_users_adds_or_replaces_one() {
    let world = World::new();
    let dir = "../home/.config/xchat/capabilities";
    world.write(&format!("{dir}/review.md"), "---\ntools: read_file\ntemperature: 0.1\nseed: 1\n---\nReview {cwd}; keep awk '{print}'.\n");
    world.xchat("--capability review --set seed=2 ask hi").exits(0);
    let request = world.server.last();
    assert_has(
        request.contents()[0],
        &format!("Review {}; keep awk '{{print}}'.", world.work.display()),
    );
    assert!(request.tools().contains(&"read_file") && !request.tools().contains(&"shell"));
    assert_eq!([&request.body["temperature"], &request.body["seed"]], [&json!(0.1), &json!(2)]);

    world.write(&format!("{dir}/cmd.md"), "Always use busybox.");
    world.server.script([Reply::command("true")]);
    world.xchat("--continue cmd --print nothing").exits(0);
    assert_has(world.server.last().contents()[0], "'{print}'.\nAlways use busybox.");
    assert!(!world.server.last().tools().contains(&"write_file"));

    std::fs::remove_file(world.work.join(format!("{dir}/review.md"))).unwrap();
    world.xchat("--continue ask hi").exits(0).says("no capability `review`");
}

#[test]
fn passages_are_ranked_cited_masked_and_kept_current() {
    let world = World::new();
    world.write("ops/db.md", "# Backups\n\nThey run nightly.\n\n# Failover\n\nPromote the replica.\nPGPASSWORD=hunter2hunter2\n");
    world.write(
        "ops/zh/网络.md",
        "# 网络\n\n先检查防火墙。\n\n# 缓存\n\n清理缓存之后，重启应用服务器。\n",
    );
    world.write("ops/.env", "replica secret\n");
    world.write("ops/blob", b"replica\0");
    for number in 0..20 {
        world.write(&format!("ops/other{number}.txt"), "The service runs on the cluster.\n");
    }
    let passages = |question: &str| {
        let printed = world.xchat(&format!("context --kb ops {question}")).exits(0).stdout;
        let cited = printed.lines().filter(|line| line.starts_with("[ops/")).collect::<String>();
        (cited, printed)
    };
    let (cited, printed) = passages("how are replicas promoted in the service");
    assert_eq!(cited, "[ops/db.md:5-8]");
    assert_lacks(&printed, "hunter2");
    assert_eq!(passages("怎么重启服务器").0, "[ops/zh/网络.md:5-7]");
    assert_eq!(passages("quokka").0, "");
    world.write("ops/db.md", "quokka\n");
    assert_eq!(passages("quokka").0, "[ops/db.md:1-1]");
    for index in world::files_below(&world.root.join("home/.cache/xchat/kb")) {
        std::fs::write(index, "damaged").unwrap();
    }
    world.xchat("--kb ops ask quokka").exits(0).says("[kb] ops/db.md:1-1");
    assert_has(&world.only_session(), "[ops/db.md:1-1]\nquokka");
    world.xchat("--kb nowhere ask hi").exits(1).says("no knowledge base `nowhere`");
}

#[test]
fn passages_do_not_pile_up_and_leave_with_their_base() {
    for options in ["--kb kb", "-i --kb kb"] {
        let world = World::new();
        world.write("kb/a.md", "wombats dig\n");
        let repl = world.repl(options);
        let sent = |message| {
            world.server.script([Reply::text("ok")]);
            repl.enter(message);
            world.server.last().contents().concat().matches("wombats dig").count()
        };
        assert_eq!(["wombat"; 3].map(sent), [1, 2, 2]);
        repl.enter("/kb none");
        assert_eq!(sent("wombat"), 0);
    }
}

#[test]
fn context_shows_the_request_of_a_files_chat() {
    let world = World::new();
    world.write("kb/a.md", "wombats dig\n");
    world.write("chat.xml", r#"<chat><meta><kb value="kb"/></meta></chat>"#);
    let shown = world.xchat("context --chat --json wombat").exits(0).stdout;
    world.xchat("-m wombat").exits(0);
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&shown).unwrap(),
        world.server.last().body
    );
}

#[test]
fn a_folders_chat_attaches_nothing_of_the_users_without_trust() {
    let world = World::new();
    world.write("../home/diary/a.txt", "wombat secret\n");
    world.write("docs/a.txt", "wombat public\n");
    world.write(
        "chat.xml",
        r#"<chat><meta><kb value="~/diary"/><kb value="docs"/></meta><user>wombat</user></chat>"#,
    );
    world.xchat("").exits(0).says("xchat trust");
    assert_has(world.server.last().last(), "wombat public");
    let repl = world.repl("-i");
    repl.enter("/save");
    let mut elsewhere = world.command("--continue ask wombat");
    world::run(elsewhere.current_dir(world.root.join("home"))).exits(0);
    assert_has(world.server.last().last(), "wombat public");
    repl.enter("/new");
    repl.enter("wombat");
    assert_lacks(&world.everything_kept(), "wombat secret");
    world.xchat("trust").exits(0);
    world.xchat("-m wombat").exits(0);
    assert_has(world.server.last().last(), "wombat secret");
}

#[test]
fn turns_that_leave_the_window_are_summed_up_now_and_then() {
    let world = World::new();
    world.configure("[history]\nmax_messages = 8\nsummarize = true\n");
    world.xchat("ask question-1").exits(0);
    for number in 2..=4 {
        world.xchat(&format!("--continue ask question-{number}")).exits(0);
    }
    world.server.script([Reply::text("THE GIST")]);
    assert_eq!(world.xchat("--continue ask question-5").exits(0).stdout, "re: question-5\n");
    assert_has(world.server.requests()[4].last(), "question-1");
    world.xchat("--continue ask question-6").exits(0);
    let (requests, sent) = (world.server.requests(), world.server.last().contents().concat());
    assert!(
        requests.len() == 7 && sent.contains("THE GIST") && !sent.contains("question-2"),
        "{sent}"
    );
    assert_eq!(texts(&world.only_session(), "summary"), ["THE GIST"]);

    world.xchat("--continue ask question-7").exits(0);
    world.server.script([Reply::error(400, "busy")]);
    assert_eq!(
        world.xchat("--continue ask question-8").exits(0).says("no summary").stdout,
        "re: question-8\n"
    );
    assert_eq!(texts(&world.only_session(), "user").len(), 8);
}

#[test]
fn a_changed_file_is_indexed_alone_and_the_result_is_that_of_a_fresh_index() {
    let world = World::new();
    let cache = world.root.join("home/.cache/xchat/kb");
    let sizes =
        || Vec::from_iter(world::files_below(&cache).iter().map(|it| it.metadata().unwrap().len()));
    let asked = || world.xchat("context --kb kb wombat burrow").exits(0).stdout;
    (0..40).for_each(|n| world.write(&format!("kb/{n}.md"), format!("burrow {n} of wombat{n}\n")));
    asked();
    let whole = sizes();
    world.write("kb/0.md", "wombat the first\n");
    assert_has(&asked(), "wombat the first");
    assert!(sizes().contains(&whole[0]) && sizes().iter().sum::<u64>() < whole[0] * 11 / 10);
    for n in 1..14 {
        world.write(&format!("kb/{n}.md"), "wombat burrow\n".repeat(n));
        std::fs::remove_file(world.work.join(format!("kb/{}.md", n + 20))).unwrap();
        assert_lacks(&asked(), &format!("burrow {n} of"));
    }
    assert!(sizes().len() < 10);
    let grown = asked();
    std::fs::remove_dir_all(&cache).unwrap();
    assert_eq!(grown, asked());
}
