//! Chinese requests, and what a person must understand in Chinese before they agree.

use crate::support::shell::Setup;
use crate::support::terminal::{CTRL_G, Terminal};
use crate::support::world::run;
use crate::support::*;

crate::in_each_shell!(the_key_answers_and_repairs_with_no_model);

/// The words in Latin letters, other than those that a screen may hold.
fn english_in(screen: &str, allowed: &str) -> Vec<String> {
    let words = screen.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| it.len() > 2);
    words.filter(|it| !allowed.contains(it)).map(String::from).collect()
}

#[test]
fn a_deletion_is_explained_confirmed_and_undone_in_chinese() {
    let world = World::new();
    world.write("a.tmp", "kept");
    let mut terminal = Terminal::start(world.command("cmd --offline 删除所有tmp文件"), 60);
    terminal.wait_for("[危险]");
    terminal.answer("要运行吗", "确认\r");
    assert_eq!(terminal.finish(), 0);
    assert!(!world.exists("a.tmp"));
    let allowed = "find type name tmp path git delete xchat undo yes";
    assert_eq!(english_in(&terminal.text(), allowed), [""; 0], "{}", terminal.text());

    let mut undo = world.command("undo");
    undo.env("LANG", "zh_CN.UTF-8");
    let mut terminal = Terminal::start(undo, 60);
    terminal.answer("要撤销吗", "是\r");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(world.read("a.tmp"), "kept");
}

#[test]
fn the_option_comes_before_the_request_and_that_before_the_locale() {
    let world = World::new();
    for (arguments, locale, expected) in [
        ("cmd --offline 撤销上一次提交", "C.UTF-8", "[写入]"),
        ("cmd --offline -l English 撤销上一次提交", "zh_CN.UTF-8", "[write]"),
        ("cmd --offline -l zh undo the last commit", "C.UTF-8", "[写入]"),
        ("cmd --offline undo the last commit", "zh_CN.UTF-8", "[write]"),
    ] {
        run(world.command(arguments).env("LANG", locale)).exits(3).says(expected);
    }
}

#[test]
fn json_is_the_same_in_every_language() {
    let world = World::new();
    let report = |locale| {
        let mut command = world.command("check --json --");
        run(command.arg("rm -r /etc/wombat").env("LANG", locale)).stdout
    };
    assert_has(&report("C.UTF-8"), "danger");
    assert_eq!(report("zh_CN.UTF-8"), report("C.UTF-8"));
}

#[test]
fn notebooks_and_the_memory_match_other_words_for_the_same() {
    let world = World::new();
    let mine = "recipe quota\nask 配额还有多少\nrun true quota\n";
    world.write("../home/.config/xchat/notebooks/mine.notebook", mine);
    world.server.script([Reply::command("true stock")]);
    world.xchat("cmd --yes 库存还有多少").exits(0);
    for (words, command) in [("配额还剩多少", "true quota\n"), ("库存还剩多少", "true stock\n")]
    {
        assert_eq!(world.xchat(&format!("cmd --offline --print {words}")).exits(0).stdout, command);
    }
}

fn the_key_answers_and_repairs_with_no_model(setup: Setup) {
    let mut command = setup.command();
    command.env_remove("OPENAI_BASE_URL").env_remove("OPENAI_API_KEY").env_remove("OPENAI_MODEL");
    let shell = setup.start_as(command);
    shell.request("找出大于100M的文件", "find . -type f -size +100M");
    assert_has(&shell.text(), "[只读]");
    shell.press("\r", "");
    shell.run("ls －la");
    shell.press(CTRL_G, "ls -la");
}
