//! The hooks, the key and the guard, under the options that people set before or after the hook line.

use crate::support::shell::{Family, Setup};
use crate::support::*;

crate::in_each_shell!(all_works_under_each_option);
crate::in_each_shell!(@ what_cannot_work_is_said_once: bash, bash4);

const BASH: &[&str] = &[
    "set -o posix",
    "readonly HISTTIMEFORMAT='%F %T '; HISTCONTROL=ignoreboth",
    "readonly HISTTIMEFORMAT= HISTCONTROL=erasedups HISTSIZE=50 HISTFILE=~/h",
    "set -uC -o pipefail -o errtrace -o functrace -o allexport; IFS=:",
    "shopt -s extglob nullglob nocasematch nocaseglob dotglob lithist histverify histappend autocd; set +B",
    "shopt -s failglob xpg_echo; shopt -u cmdhist interactive_comments; set -f +H; histchars=%",
];
const ZSH: &[&str] = &[
    "setopt sh_glob",
    "emulate sh",
    "emulate ksh",
    "setopt ksh_arrays sh_word_split no_unset no_clobber rc_quotes rc_expand_param ignore_braces glob_subst",
    "setopt extended_glob null_glob warn_create_global warn_nested_var all_export pipe_fail err_return magic_equal_subst",
    "setopt csh_junkie_quotes csh_junkie_loops no_short_loops no_multios no_glob share_history hist_ignore_all_dups",
    "alias -g E='| cat' S='| sort' X='| xargs'; alias local=false",
];
const FISH: &[&str] =
    &["set -g fish_history ''", "set -g IFS ''; alias rm='command rm -v'", "fish_vi_key_bindings"];

fn all_works_under_each_option(first: Setup) {
    for (options, is_before) in
        first.pick(BASH, ZSH, FISH).iter().flat_map(|it| [(it, true), (it, false)])
    {
        let mut setup = Setup { guard: true, ..Setup::new(first.name).unwrap() };
        *if is_before { &mut setup.before } else { &mut setup.after } = (*options).into();
        let world = &setup.world;
        world.write("a.txt", "kept");
        world.server.script([Reply::command("true proposed")]);
        let shell = setup.start();
        let lines = ["true one", " true PRIVATE", "false 'two!'", "false 'two!'", "rm a.txt"];
        lines.iter().for_each(|line| shell.run(line));
        let shown = shell.text();
        let is_expected =
            |row: &str| row == "top" || row.starts_with("ready>") || row.starts_with("removed");
        assert!(shown.lines().all(|row| row.is_empty() || is_expected(row)), "{options}\n{shown}");
        assert_eq!(world.xchat("-y undo").code, 0, "{options}\n{}", shell.text());
        assert_eq!(world.read("a.txt"), "kept");
        shell.request("feed the wombat", "true proposed");
        shell.press("\r", "");
        shell.run("xchat doctor >report");
        assert_has(&(world.read("report") + options), "have recorded its commands");
        let sent = world.server.requests()[0].contents().concat();
        assert!(
            sent.contains("$ true one") && sent.contains("$ false 'two!'"),
            "{options}\n{sent}"
        );
        assert_lacks(&(world.everything_kept() + &sent), "PRIVATE");
    }
}

fn what_cannot_work_is_said_once(first: Setup) {
    assert!(first.family == Family::Bash);
    // bash 4 has the hooks in place by the end of their line.
    for is_before in [true, false].into_iter().take(if first.name == "bash" { 2 } else { 1 }) {
        let mut setup = Setup::new(first.name).unwrap();
        *if is_before { &mut setup.before } else { &mut setup.after } =
            "readonly PROMPT_COMMAND".into();
        setup.world.server.script([Reply::command("true proposed")]);
        let shell = setup.start();
        shell.run("true");
        shell.request("feed the wombat", "true proposed");
        shell.press("\r", "");
        shell.run("xchat doctor >report");
        assert_eq!(
            shell.text().matches("PROMPT_COMMAND is read-only").count(),
            1,
            "{}",
            shell.text()
        );
        assert_lacks(&setup.world.read("report"), "have recorded its");
    }
}

#[test]
fn doctor_sees_hooks_that_fire_and_record_nothing() {
    let Some(mut setup) = Setup::new("bash") else { return };
    setup.after = "HISTIGNORE='*'".into();
    let shell = setup.start();
    shell.run("true");
    shell.run("xchat doctor >report");
    assert_has(&setup.world.read("report"), "recorded none");
}
