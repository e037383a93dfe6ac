//! Proof that a command changes and sends nothing: every program in it is used in a form that
//! `../reads` lists, and no argument can turn into an option that the form excludes.

mod arguments;
mod awk;
mod builtins;
mod catalogue;
mod form;
mod sed;

use std::path::Path;

use catalogue::CATALOGUE;
#[cfg(test)]
pub use catalogue::FILES;
pub use sed::is_harmless as is_a_harmless_sed_script;

use crate::programs::{Kind, Role};
use crate::syntax::{Binding, Invocation, Script, Word};
use crate::text::wildcard::fits_any;
use crate::text::{is_name_char, lists};

const HARMLESS_TARGETS: &str = "/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2";
const SYSTEM_DIRS: &str = "/bin /usr/bin /sbin /usr/sbin";

/// Upper-case variables that only change how output looks, or that no program consults.
const INERT_VARIABLES: &str = "LC_*|LANG|LANGUAGE|TZ|COLUMNS|LINES|IFS|NO_COLOR|CLICOLOR*|\
    TIME_STYLE|BLOCK_SIZE|BLOCKSIZE|GREP_COLOR*|LS_COLORS|MANWIDTH|QUOTING_STYLE|SYSTEMD_COLORS|\
    GIT_OPTIONAL_LOCKS|DIR|FILE|FILES|LOG|LOG_DIR|LOG_FILE|LOGFILE|NAME|PATTERN|TARGET|SRC|COUNT|N";
/// Lower-case variables through which zsh and fish find or run code.
const SHELL_VARIABLES: &str = "*path|fish_*|__fish*|*functions*|*aliases|commands|options|prompt|\
    nameddirs|histchars|*_proxy|npm_*";

/// The later one is the weaker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    Reads,
    /// It changes nothing, but asks another machine.
    Looks,
}

pub fn proof(script: &Script) -> Option<Proof> {
    let is_plain = script.complete
        && script.written.iter().all(|file| lists(HARMLESS_TARGETS, &file.target.text))
        && script.bindings.iter().all(is_inert_binding);
    let start = is_plain.then_some(Proof::Reads)?;
    script.invocations.iter().try_fold(start, |weakest, call| Some(weakest.max(of(call, script)?)))
}

fn is_inert_binding(Binding { name, values }: &Binding) -> bool {
    let turns_pager_off = lists("PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER", name)
        && matches!(values.as_slice(), [value] if value.text == "cat");
    // The parser gives zsh's `repeat n`, which evaluates `n`, as a loop over `_`.
    let evaluates =
        name == "_" && values.iter().any(|value| value.text.contains(char::is_alphabetic));
    // bash opens a connection for `< $f` if that comes to /dev/tcp/….
    let may_connect = values.iter().any(|value| {
        value.text.trim_end_matches('/') == "/dev"
            || value.text.contains("tcp/")
            || value.text.contains("udp/")
    });
    turns_pager_off || (is_inert_variable(name) && !evaluates && !may_connect)
}

/// Programs take orders from upper-case variables such as `PATH` and `LD_PRELOAD`.
fn is_inert_variable(name: &str) -> bool {
    let is_own = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    (is_own && !fits_any(SHELL_VARIABLES, name))
        || (fits_any(INERT_VARIABLES, name) && name.chars().all(is_name_char))
}

/// `./ls` is whatever the folder's owner made it.
pub fn is_the_real_one(call: &Invocation) -> bool {
    let name = &call.words[0];
    let folder = Path::new(&name.text).parent().and_then(Path::to_str).unwrap_or_default();
    (name.is_literal() || lists("[ [[", &name.text))
        && (folder.is_empty() || lists(SYSTEM_DIRS, folder))
}

/// Whether this one call changes nothing, whatever the rest of its script does.
pub fn only_reads(call: &Invocation, script: &Script) -> bool {
    of(call, script) == Some(Proof::Reads)
}

/// The same, though it may look over the network.
pub fn only_looks(call: &Invocation, script: &Script) -> bool {
    of(call, script).is_some()
}

fn of(call: &Invocation, script: &Script) -> Option<Proof> {
    if !is_the_real_one(call) || call.function.is_some() {
        return None;
    } else if CATALOGUE.names("any", call.program()) {
        return Some(Proof::Reads);
    } else if call.via.iter().any(|via| lists("xargs zargs", via)) {
        // For the rest an option matters, and these supply arguments that cannot be seen.
        return None;
    }
    let asks_for_help =
        matches!(call.argument_words(), [only] if lists("--help --version", &only.text));
    let only_reads = match builtins::only_reads(call, script) {
        Some(verdict) => verdict,
        None if call.is_wrapper && call.name() != "find" => only_wraps(call, script),
        None if asks_for_help && CATALOGUE.names("help", call.program()) => true,
        None => CATALOGUE.has_form("read", call, script),
    };
    let only_looks = || CATALOGUE.has_form("looks", call, script).then_some(Proof::Looks);
    only_reads.then_some(Proof::Reads).or_else(only_looks)
}

/// Whether it does nothing but run the command inside it, which is judged on its own.
fn only_wraps(call: &Invocation, script: &Script) -> bool {
    // find puts a file's name in place of `{}`, where a shell would run it.
    let takes_name_as_code = call.via.iter().any(|via| via == "find")
        && call.argument_texts().any(|text| text.contains("{}") && text != "{}");
    // Some versions of xargs fill in the program's name too.
    let replaces_letters =
        call.name() == "xargs" && call.values("-I").any(|mark| !lists("{} % @", &mark.text));
    // A word that expands may split into several, and so move where the inner command starts.
    let own = call.arguments.iter().filter(|it| it.kind != Kind::Inner && it.role != Role::Code);
    let is_fixed = |word: &Word| word.is_literal() || (!word.expands && word.text.ends_with("{}"));
    !takes_name_as_code
        && !replaces_letters
        && own.map(|it| call.word(it)).all(is_fixed)
        && CATALOGUE.has_form("wraps", call, script)
}

#[cfg(test)]
mod tests {
    use crate::review::risk::{Level, rate_example};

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
            "f=/dev/tcp/h/9; cat < $f",
            "echo 1< a > /dev/stdout",
            "echo \"`echo \\\"'\\\"; touch x; echo \\\"'\\\"`\"",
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
