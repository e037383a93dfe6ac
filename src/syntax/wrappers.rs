//! Programs that run another command, and where in their arguments that command stands.

use std::ops::Range;

use super::{Binding, Dialect, Invocation, Word};
use crate::text::lists;

pub enum Inner {
    Command { words: Vec<Word>, bindings: Vec<Binding> },
    Code(Word, Dialect),
}

impl Inner {
    pub fn span(&self) -> Range<usize> {
        match self {
            Self::Command { words, .. } => span_of(words),
            Self::Code(code, _) => code.span.clone(),
        }
    }
}

pub fn span_of(words: &[Word]) -> Range<usize> {
    words.first().zip(words.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
}

struct Wrapper {
    names: &'static str,
    /// The options that take a separate value.
    valued: &'static str,
    /// Operands that come before the command, such as a duration or a host.
    leading: usize,
    /// The command's words are joined and given to a shell.
    joins: bool,
    /// The options after which the command comes as one text.
    code_options: &'static str,
}

const fn runs(names: &'static str, valued: &'static str, leading: usize) -> Wrapper {
    Wrapper { names, valued, leading, joins: false, code_options: "" }
}

const WRAPPERS: &[Wrapper] = &[
    runs("sudo doas pkexec run0", "-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", 0),
    Wrapper { code_options: "-S --split-string", ..runs("env", "-u -C --unset --chdir", 0) },
    runs("strace ltrace", "-a -b -e -E -o -p -P -s -S -u", 0),
    runs("nsenter unshare", "-t -S -G --target", 0),
    runs(
        "systemd-run",
        "-p -u -E -M --property --unit --setenv --machine --on-calendar --on-active",
        0,
    ),
    runs("sshpass", "-p -f -d -P", 0),
    runs("caffeinate", "-t -w", 0),
    runs("chronic fakeroot valgrind entr torsocks proxychains", "", 0),
    runs("nice ionice", "-n -c --adjustment --class --classdata", 0),
    runs("command builtin nohup setsid busybox noglob nocorrect coproc unbuffer", "", 0),
    runs("exec", "-a", 0),
    runs("time", "-f -o --format --output", 0),
    runs("stdbuf", "-i -o -e", 0),
    runs("timeout", "-s -k --signal --kill-after", 1),
    runs("chroot taskset chrt", "", 1),
    Wrapper { code_options: "-c --command", ..runs("flock", "-w -E", 1) },
    runs(
        "xargs gxargs",
        "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs",
        0,
    ),
    Wrapper { joins: true, ..runs("eval", "", 0) },
    Wrapper { joins: true, ..runs("watch parallel", "-n -j -q -I -N --interval --jobs", 0) },
    Wrapper { joins: true, ..runs("ssh", "-b -c -D -E -e -F -i -J -L -l -m -o -p -R -S -W -w", 1) },
];

/// Programs whose command comes after one of the words in `names`.
const AFTER_A_WORD: &[(&str, Wrapper)] = &[
    ("fd fdfind", runs("-x -X --exec --exec-batch", "", 0)),
    (CONTAINER_TOOLS, runs("exec run", CONTAINER_OPTIONS, 1)),
    ("zargs", runs("--", "", 0)),
    ("adb", Wrapper { joins: true, ..runs("shell", "", 0) }),
    ("kubectl oc", runs("--", "", 0)),
    ("git", Wrapper { joins: true, ..runs("foreach", "", 0) }),
];

const CONTAINER_TOOLS: &str = "docker podman nerdctl docker-compose";
const CONTAINER_OPTIONS: &str = "-a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cpus \
    --device --dns --entrypoint --env --env-file --expose --gpus --hostname --index --label --link \
    --log-driver --log-opt --memory --mount --name --net --network --pid --platform --publish --pull \
    --restart --security-opt --shm-size --tmpfs --ulimit --user --volume --volumes-from --workdir";

const SHELLS: &str = "sh bash zsh dash ksh ash fish su runuser";

/// Whether what a program starts sees other programs and files than ours.
pub fn leaves_this_system(program: &str) -> bool {
    lists("ssh adb kubectl oc chroot nsenter", program) || lists(CONTAINER_TOOLS, program)
}

/// What `call` starts. `previous` is the stage before it in its pipeline.
pub fn inner(call: &Invocation, previous: Option<&Invocation>) -> Vec<Inner> {
    match call.program() {
        "command" if call.arguments().first().is_some_and(|a| lists("-v -V -s -q", &a.text)) => {
            vec![]
        }
        "find" | "gfind" => find_actions(call),
        "trap" => {
            match &call.arguments()[usize::from(call.argument_texts().next() == Some("--"))..] {
                // With a dash or with signals alone, it resets them.
                [action, _, ..] if !action.text.starts_with('-') => {
                    code(Some(action.clone()), Dialect::Bash)
                }
                _ => vec![],
            }
        }
        shell if lists(SHELLS, shell) => {
            let dialect = Dialect::of(shell);
            code(shell_code(call, previous), dialect)
        }
        program => {
            let arguments = call.arguments();
            let plain = WRAPPERS.iter().find(|wrapper| lists(wrapper.names, program));
            let found = plain.map(|wrapper| (wrapper, arguments)).or_else(|| {
                let (_, wrapper) =
                    AFTER_A_WORD.iter().find(|(programs, _)| lists(programs, program))?;
                let is_marker = |word: &Word| lists(wrapper.names, &word.text);
                // zargs has its inputs between two `--`.
                let at = match program {
                    "zargs" => arguments.iter().rposition(is_marker)?,
                    _ => arguments.iter().position(is_marker)?,
                };
                Some((wrapper, &arguments[at + 1..]))
            });
            found.and_then(|(wrapper, arguments)| wrapped(wrapper, arguments)).into_iter().collect()
        }
    }
}

fn code(word: Option<Word>, dialect: Dialect) -> Vec<Inner> {
    word.map(|word| Inner::Code(word, dialect)).into_iter().collect()
}

fn wrapped(wrapper: &Wrapper, mut rest: &[Word]) -> Option<Inner> {
    let (mut leading, mut bindings) = (wrapper.leading, Vec::new());
    while let [word, after @ ..] = rest {
        let text = word.text.as_str();
        rest = if lists(wrapper.code_options, text) {
            return Some(Inner::Code(join(after), Dialect::Bash));
        } else if text.starts_with('-') {
            // In a cluster such as `-0rn`, the first letter that takes a value takes the rest, or the next word.
            let is_valued = |option: &str| lists(wrapper.valued, option);
            let letters = text
                .strip_prefix('-')
                .filter(|letters| !letters.starts_with('-'))
                .unwrap_or_default();
            let ends_cluster = letters
                .find(|c| is_valued(&format!("-{c}")))
                .is_some_and(|at| at + 1 == letters.len());
            after.get(usize::from(is_valued(text) || ends_cluster)..)?
        } else if leading > 0 {
            leading -= 1;
            after
        } else if let Some((name, value)) = text.split_once('=').filter(|_| !wrapper.joins) {
            let value = Word { text: value.to_owned(), ..word.clone() };
            bindings.push(Binding { name: name.to_owned(), values: vec![value] });
            after
        } else if wrapper.joins {
            return Some(Inner::Code(join(rest), Dialect::Bash));
        } else {
            return Some(Inner::Command { words: rest.to_vec(), bindings });
        };
    }
    None
}

fn join(words: &[Word]) -> Word {
    Word {
        text: words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "),
        expands: words.iter().any(|word| !word.is_literal()),
        globs: false,
        written: words.iter().map(|word| word.written.as_str()).collect::<Vec<_>>().join(" "),
        span: span_of(words),
    }
}

/// The code that a shell is given with `-c`, in a here-document, or by `echo … |`.
fn shell_code(call: &Invocation, previous: Option<&Invocation>) -> Option<Word> {
    let is_dash_c = |word: &Word| match word.text.strip_prefix("--") {
        Some(long) => long == "command",
        None => word.text.starts_with('-') && word.text.contains('c'),
    };
    if let Some(at) = call.arguments().iter().position(is_dash_c) {
        return call.arguments()[at + 1..].iter().find(|word| !word.text.starts_with('-')).cloned();
    }
    let piped = previous.and_then(|previous| match previous.program() {
        "echo" | "printf" => Some(previous.operands().collect::<Vec<_>>().join(" ")),
        _ => previous.input.clone(),
    });
    // The shell may read more than this text, or something else, so it proves nothing harmless.
    let end = span_of(&call.words).end;
    call.input.clone().or(piped).map(|text| Word {
        text,
        expands: true,
        span: end..end,
        ..Word::default()
    })
}

fn find_actions(call: &Invocation) -> Vec<Inner> {
    let actions = call.arguments().split(|word| lists("-exec -execdir -ok -okdir", &word.text));
    let command = |action: &[Word]| {
        let ends = |at: &usize| {
            action[*at].text == ";"
                || (action[*at].text == "+" && action[..*at].last().is_some_and(|w| w.text == "{}"))
        };
        let end = (0..action.len()).find(ends).unwrap_or(action.len());
        Inner::Command { words: action[..end].to_vec(), bindings: Vec::new() }
    };
    actions.skip(1).map(command).collect()
}
