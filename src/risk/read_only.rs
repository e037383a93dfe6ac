//! Proof that a command changes and sends nothing: every program in it is on a list that knows
//! which options and operands would make it write.

use std::path::Path;

use crate::syntax::{Invocation, Script};
use crate::text::lists;

/// No option or operand makes these write.
const HARMLESS: &str = ": [ [[ basename cat cd cksum cmp column comm cut df diff dirname du echo egrep \
    expand false fgrep fold free getent grep groups head hexdump id jq join locale ls lsblk lscpu \
    md5sum nl nproc od paste pgrep printenv ps pwd readlink realpath rev seq sha1sum sha256sum \
    sha512sum sleep stat strings tac tail test tr true type uname uptime w wc which who whoami zcat \
    count string math contains for switch case";

/// These do nothing but run the command inside them, which is judged on its own.
const TRANSPARENT: &str = "command builtin env nice timeout stdbuf time noglob";

const GIT_READS: &str =
    "status log diff show blame shortlog describe rev-parse rev-list ls-files ls-tree";
const FIND_WRITES: &str = "-delete -fls -fprint -fprint0 -fprintf";
const HARMLESS_TARGETS: &str = "/dev/null /dev/stdout /dev/stderr";
const SYSTEM_DIRS: &str = "/bin /usr/bin /sbin /usr/sbin";

pub fn is_proved(script: &Script) -> bool {
    script.complete
        && script.written.iter().all(|file| lists(HARMLESS_TARGETS, &file.target.text))
        && script.bindings.iter().all(|binding| is_inert_variable(&binding.name))
        && script.invocations.iter().all(only_reads)
}

/// Programs take orders from upper-case variables such as `PATH` and `LD_PRELOAD`.
fn is_inert_variable(name: &str) -> bool {
    let is_own = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    (is_own && !name.ends_with("path")) || name.starts_with("LC_") || lists("LANG TZ COLUMNS", name)
}

fn only_reads(call: &Invocation) -> bool {
    let name = &call.words[0];
    let folder = Path::new(&name.text).parent().and_then(Path::to_str).unwrap_or_default();
    // `./ls` is whatever the folder's owner made it.
    let is_the_real_one = name.is_literal() && (folder.is_empty() || lists(SYSTEM_DIRS, folder));
    if !is_the_real_one || call.function.is_some() {
        return false;
    }
    let program = call.program();
    if lists(HARMLESS, program) {
        // `test -v 'a[$(cmd)]'` evaluates the subscript.
        let may_be_v =
            call.has_argument("-v") || call.arguments().first().is_some_and(|word| word.expands);
        return !(lists("test [", program) && may_be_v);
    }
    // For the rest an option matters, so no argument may be able to turn into one.
    let is_fed = call.via.iter().any(|via| via == "xargs");
    let may_be_option = call.arguments().iter().any(|word| {
        word.expands
            || (word.globs && word.text != "{}" && word.text.starts_with(['*', '?', '[', '{', '-']))
    });
    if is_fed || may_be_option {
        return false;
    }
    let first = call.arguments().first().map_or("", |word| word.text.as_str());
    let has_one_operand = call.operands().count() <= 1 && call.via.iter().all(|via| via != "find");
    let mut own_options = call.argument_texts().take_while(|text| text.starts_with('-'));
    let has_unknown_long_option =
        own_options.any(|option| option.starts_with("--") && !option.contains('='));
    match program {
        "command" if lists("-v -V", first) => true,
        "time" => call.is_wrapper && !first.starts_with('-'),
        // An option that we do not know may take the word that we took for the command.
        _ if call.is_wrapper && program != "find" && has_unknown_long_option => false,
        "xargs" => call.is_wrapper,
        "sh" | "bash" => call.is_wrapper && first == "-c",
        _ if lists(TRANSPARENT, program) => {
            call.is_wrapper && (program != "env" || !first.starts_with('-'))
        }
        "find" => !call.arguments().iter().any(|word| lists(FIND_WRITES, &word.text)),
        "sort" => !call.has_option("o", &["output", "compress-program"]),
        "uniq" | "xxd" => has_one_operand && call.arguments().iter().all(|word| !word.globs),
        "tree" => !call.has_option("oR", &[]),
        "file" => !call.has_option("C", &["compile"]),
        "rg" => !call.has_option("", &["pre", "hostname-bin"]),
        "printf" => {
            !first.starts_with('-') && !call.arguments().iter().any(|word| word.text.contains('['))
        }
        "date" => {
            !call.has_option("s", &["set"]) && call.operands().all(|format| format.starts_with('+'))
        }
        "hostname" => call.arguments().is_empty(),
        "git" => lists(GIT_READS, first) && !call.has_option("", &["output", "ext-diff", "help"]),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::risk::{Level, rate_example};

    #[test]
    fn everyday_reads_are_proved() {
        for line in [
            "du -ah . 2>/dev/null | sort -rh | head -n 5",
            "find . -name '*.rs' -exec wc -l {} +",
            "for f in *.txt; do wc -l \"$f\"; done",
            "LC_ALL=C timeout 5 grep -r 'rm -rf' . >&2",
            "[ -d x ] && echo \"${x%.txt}; rm -r y\"",
            "git log --oneline | head -3",
            "sh -c 'ls | xargs wc'",
            "fish: for f in (ls); test -d $f; and echo $f; end",
            "fish: if test -d x; ls x; else; pwd; end",
        ] {
            assert_eq!(rate_example(line).level, Level::Read, "{line}");
        }
    }

    #[test]
    fn what_might_write_is_never_read() {
        for line in [
            "ls > out",
            "ls | head >out -n1",
            "cat <<E >out\nx\nE",
            "ls >&out",
            "cat < /dev/tcp/h/80",
            "sort -nro out in",
            "sort --out=x in",
            "sort $flags in",
            "sort *",
            "ls | xargs sort",
            "uniq a b",
            "find . -fprint x",
            "find . -exec touch {} +",
            "./ls",
            "$cmd",
            "PATH=. ls",
            "env LD_PRELOAD=x ls",
            "ls() { cat; }; ls",
            "git -c core.pager=x log",
            "git diff --output=x",
            "echo $(touch x)",
            "cat <(touch x)",
            "echo ls | sh",
            "ls *(e:'touch x':)",
            "ls\n\\touch x",
            "[ 5 > out ]",
            "[[ $x -eq 0 ]]",
            "[ -v \"$x\" ]",
            "test $o x",
            "echo ${!x}",
            "echo ${PWD:x}",
            "for ((i=x;i<0;i++)); do :; done",
            "echo ${x:-<(touch x)}",
            "ls | xargs -0rI ls touch ls",
            "ls | xargs --process-slot-var ls touch",
            "echo $((a))",
            "ls 'unclosed",
            "curl x",
            "fish: echo (touch x)",
            "fish: echo \"$(touch x)\"",
            "fish: echo 'a\\''; touch x #'",
            "fish: begin; ls; end > out",
        ] {
            assert_ne!(rate_example(line).level, Level::Read, "{line}");
        }
    }
}
