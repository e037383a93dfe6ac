//! How the hooks tell, with no process, that a typed line may change files. xchat then reads the line
//! properly, so a false alarm costs a few milliseconds, and a miss costs the undo.

use crate::os::{git, paths};
use crate::syntax::{Dialect, quote};

const PROGRAMS: &str =
    "rm rmdir unlink mv cp ln truncate tee chmod chown chgrp setfacl setfattr rename rsync";
/// Programs that change files only with an argument that starts like this.
const WITH_ARGUMENT: [(&str, &str); 5] = [
    ("sed", "-[A-Za-z]*[iI]|--in-place"),
    ("perl", "-[A-Za-z0-9]*i"),
    ("find", "-delete"),
    ("sort", "-[a-z]*o|--output"),
    ("dd", "of="),
];
const GIT_COMMANDS: &str = "clean checkout restore rm mv";
const GIT_OPTIONS: &str = "--hard --merge --discard-changes";
/// A command follows these at once.
const KEYWORDS: &str =
    "do then else elif if while until and or not begin ! builtin noglob nocorrect";
/// A command follows somewhere after these.
const STARTERS: &str = "sudo doas env command exec time timeout nice ionice nohup xargs parallel find fd eval sh bash zsh repeat";

/// git's own commands that throw work away, and the user's aliases for them.
fn git_commands() -> Vec<String> {
    let aliases = git::aliases(None, paths::home().ok().as_deref()).into_iter();
    let leads_there = |(name, value): &(String, String)| {
        let mut words = [GIT_COMMANDS, "reset switch"].into_iter().flat_map(|list| list.split(' '));
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
            && words.any(|it| value.starts_with(it))
    };
    GIT_COMMANDS
        .split(' ')
        .map(String::from)
        .chain(aliases.filter(leads_there).map(|(name, _)| name))
        .collect()
}

/// In what POSIX and Perl have in common.
fn pattern(git_commands: &[String]) -> String {
    let any = |list: &str| list.replace(' ', "|");
    let (keywords, starters, programs, options) =
        (any(KEYWORDS), any(STARTERS), any(PROGRAMS), any(GIT_OPTIONS));
    let start = format!(
        r#"(^|[;&|(){{`[:cntrl:]]) *(({keywords}) +)*((({starters}) |[A-Za-z_0-9]+=)(.*[ '";])?)?['"\\]*([^ ]*/)?"#
    );
    let end = r#"['"]?([ ;&|)`[:cntrl:]]|$)"#;
    let others =
        WITH_ARGUMENT.map(|(program, start)| format!("{program} (.* )?({start})")).join("|");
    let git = format!(
        "git( +-[^ ]+( +[^ ]+)?)* +(({}){end}|switch (.* )?(-f|--force)|.*({options}))",
        git_commands.join("|")
    );
    let unquoted = r#"^([^'"\\]|\\.|'[^']*'|"([^"\\]|\\.)*")*|(sh -c|eval) .*"#;
    let to_a_file = "[^&>|( /]|&[^0-9-]|/[^d]|/d[^e]|/de[^v]|/dev/sh";
    format!("{start}(({programs}){end}|{others}|{git})|({unquoted})>[|]? *({to_a_file})")
}

/// Defines `__xchat_is_file_command`. Shells compile the pattern slowly, so that settles most lines
/// without it. In Bourne shells it leaves the rest to `__xchat_fits`, with `__xchat_file_command`.
pub fn prelude(dialect: Dialect) -> String {
    let git_commands = git_commands();
    let pattern = pattern(&git_commands);
    let words = PROGRAMS
        .split(' ')
        .chain(WITH_ARGUMENT.map(|(program, _)| program))
        .chain(GIT_OPTIONS.split(' '));
    let after_git = git_commands.iter().map(String::as_str).chain(["switch"]);
    if !dialect.language().is_bourne {
        let signs = Vec::from_iter(words.chain(after_git).chain([">"])).join("|");
        let pattern = pattern.replace('\\', r"\\").replace('\'', r"\'");
        return format!(
            "function __xchat_is_file_command\n    string match -qr -- '{signs}' $argv[1]\n    \
             and string match -qr -- '{pattern}' $argv[1] 2>/dev/null\nend\n"
        );
    }
    let surely =
        PROGRAMS.split(' ').map(|name| format!("'{name} '*")).collect::<Vec<_>>().join("|");
    let after_git = after_git.map(|name| format!("*git*' {name}'*"));
    let perhaps =
        words.map(|word| format!("*{word}*")).chain(after_git).collect::<Vec<_>>().join("|");
    format!(
        "__xchat_file_command={}\n__xchat_is_file_command() {{\n    case $1 in\n    {surely}) ;;\n    \
         *'>'*|{perhaps}) __xchat_fits \"$1\" ;;\n    *) return 1 ;;\n    esac\n}}\n",
        quote(&pattern)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_commands_are_told_from_other_lines() {
        let pattern = regex::Regex::new(&pattern(&["clean".into(), "co".into()])).unwrap();
        let changing = "rm a § /bin/rm a § \\rm a § 'rm' a § ls && mv a b § for f in *; do cp $f b; done § \
            find . -exec rm {} + § ls | xargs -0 rm § A='b c' sed -Ei s/a/b/ f § sed s/a/b/ --in-place f § \
            echo \"it's\" >f § a 2>>log § a &>f § a >&f § a >| f § : >/data/f § sudo -u me chmod -R 0 . § \
            git -C a clean -f § git co . § git reset -q --hard § (cd a; rm b) § a\nrm b § sh -c 'echo >f' § \
            perl -pi -e 1 f § find . -name a -delete § echo $(rm a) § a | tee f § rsync -a --delete a/ b";
        let others = "ls § echo rm a § docker rm a § git status § git commit -m 'to clean up' § sed -n 1p f § \
            a >/dev/null 2>&1 § a > /dev/null § echo 'a > b' § awk \"a>b\" f § find . -name a § man cp § \
            diff <(a) >(b) § git reset a § rmx a § echo a >&2 § ls /bin/rm";
        for (lines, expected) in [(changing, true), (others, false)] {
            lines
                .split(" § ")
                .for_each(|line| assert_eq!(pattern.is_match(line), expected, "{line}"));
        }
    }
}
