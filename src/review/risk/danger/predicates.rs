//! The conditions that rules name with `@`, for what a pattern of words cannot say.

use super::changes::{self, Change};
use super::{Step, inline_code, queries};
use crate::review::risk::variables;
use crate::syntax::{Invocation, Word};
use crate::text::lists;
use crate::text::wildcard::fits_any;

/// The text is what follows a colon in the rule, as in `@replaces:keys`.
type Predicate = fn(Step<'_>, &str) -> bool;

const DOWNLOADERS: &str = "curl wget fetch http https xh aria2c nc ncat netcat socat lynx";
const SHELLS: &str = "sh bash zsh fish dash ksh ash csh tcsh source . su $SHELL ${SHELL}";
const INTERPRETERS: &str = "python perl ruby node php lua pwsh deno nodejs bun osascript Rscript";
/// A compiler makes these again.
const BUILD_PRODUCTS: &str = "*.o|*.obj|*.pyc|*.pyo|*.class|*.aux|*.elc";

pub fn named(name: &str) -> Option<Predicate> {
    Some(match name {
        "appends" => |step, list| changes::touches(step, Change::Append, list),
        "argument" => |step, text| step.call.argument_texts().any(|word| fits_any(text, word)),
        "code-deletes" => |step, _| inline_code::deletes_many(step),
        "code-runs-danger" => |step, _| inline_code::runs_danger(step),
        "disk-tool" => |step, _| is_disk_tool(step.call),
        "every-process" => |step, _| signals_every_process(step),
        "fed" => |step, _| is_fed(step),
        "glob-text" => |step, _| step.call.operands().any(|operand| operand.contains('*')),
        "line-runs-danger" => |step, _| inline_code::passes_on_danger(step),
        "matched-file" => |step, _| is_matched_file(step),
        "looped" => |step, _| is_looped(step),
        "matches-anything" => |step, _| step.call.operands().any(matches_anything),
        "mongo-wipe" => |step, _| queries::wipes_mongo(step),
        "one-operand" => |step, _| step.call.operands().count() == 1,
        "only" => |step, text| step.call.argument_texts().eq([text]),
        "opens-to-all" => |step, _| step.call.operands().next().is_some_and(opens_to_all),
        "piped-from" => |step, name| step.feeders().any(|feeder| feeder.program() == name),
        "recursive-rm" => |step, _| is_recursive_rm(step.call),
        "redis-wipe" => |step, _| queries::wipes_redis(step),
        "replaces" => |step, list| changes::touches(step, Change::Replace, list),
        "runs-decoded" => |step, _| runs_input(step.call) && step.feeders().any(decodes),
        "runs-download" => |step, _| runs_download(step) || runs_saved_download(step),
        "runs-generated" => |step, _| runs_generated_lines(step),
        "sql-drop" => |step, _| queries::drops_data(step),
        "sql-every-row" => |step, _| queries::changes_every_row(step),
        "targets" => changes::targets,
        "wildcard" => |step, _| step.call.arguments().iter().any(is_wildcard),
        _ => return None,
    })
}

pub fn is_recursive_rm(call: &Invocation) -> bool {
    matches!(call.program(), "rm" | "grm" | "srm") && call.has_option("rR", &["recursive"])
}

pub fn is_disk_tool(call: &Invocation) -> bool {
    let has_verb = |verbs| call.operands().any(|verb| fits_any(verbs, verb));
    match call.program() {
        "fdisk" | "gdisk" | "cfdisk" => !call.has_option("lx", &["list"]),
        "sfdisk" => !call.has_option("ldJsFVn", &["list", "dump", "json", "verify", "no-act"]),
        "parted" => {
            let only_prints = has_verb("print|p|align-check") && !has_verb("mk*|rm|resize*|set");
            !call.has_option("l", &["list"]) && !only_prints
        }
        "sgdisk" => !call.options().all(|option| lists("-p --print -v --verify -i -L", option)),
        "wipefs" => call.has_option("ao", &["all", "offset"]) && !call.has_option("n", &["no-act"]),
        "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "mkexfatfs" | "blkdiscard" => true,
        "cryptsetup" => has_verb("luksFormat|erase|luksErase"),
        "nvme" => has_verb("format|sanitize|delete-ns|write-zeroes"),
        "hdparm" => call.options().any(|option| option.starts_with("--security-erase")),
        "badblocks" => call.has_option("w", &[]),
        "diskutil" => has_verb("erase*|zero*|random*|partition*|reformat|secureErase|delete*"),
        program => program.starts_with("mkfs") || program.starts_with("newfs"),
    }
}

fn opens_to_all(mode: &str) -> bool {
    if let Ok(bits) = u32::from_str_radix(mode, 8) {
        return bits & 0o002 != 0;
    }
    let mut grants = mode.split(',').filter_map(|clause| clause.split_once(['+', '=']));
    grants.any(|(who, rights)| who.contains(['a', 'o']) && rights.contains('w'))
}

fn is_wildcard(word: &Word) -> bool {
    // Braces spell out their names. `^name` is zsh's "all but".
    let is_pattern = (word.globs && word.text.contains(['*', '?', '[', '(', '<']))
        || word.written.starts_with('^');
    is_pattern && !fits_any(BUILD_PRODUCTS, &word.text)
}

/// Whether a word holds the output of a command that may print many names.
fn substitutes_a_list(word: &Word) -> bool {
    let one_name = "*mktemp*|*(date*|*`date*|*(pwd)*|*(basename *|*(dirname *|*(which *|\
        *(command -v *|*(whoami)*|*(hostname*";
    word.expands
        && (word.text.contains("$(") || word.text.contains('`'))
        // What stands before `/name` is one folder.
        && !word.text.rsplit([')', '`']).next().is_some_and(|end| end.starts_with('/'))
        && !fits_any(one_name, &word.text)
}

/// Its operands come from another command.
fn is_fed(step: Step<'_>) -> bool {
    step.call.via.iter().any(|via| lists("find xargs parallel fd fdfind zargs", via))
        || step.call.arguments().iter().any(substitutes_a_list)
}

/// An operand is a variable that takes the names from a pattern, a command or its input.
fn is_looped(step: Step<'_>) -> bool {
    let expanding = step.call.arguments().iter().filter(|word| word.expands);
    let takes_array = expanding.clone().any(|word| word.written.contains("[@]"));
    takes_array
        || expanding.flat_map(|word| variables::mentioned(&word.text)).any(|name| {
            variables::is_set_by(&["read", "mapfile", "readarray"], name, step.script)
                || variables::values(name, step.script)
                    .any(|value| is_wildcard(value) || substitutes_a_list(value))
        })
}

/// An operand is nothing but a variable that takes the names of existing files.
fn is_matched_file(step: Step<'_>) -> bool {
    let mut names = step.call.argument_texts().filter_map(variables::split);
    names.any(|(before, name, after)| {
        before.is_empty()
            && after.is_empty()
            && variables::values(name, step.script).any(is_wildcard)
    })
}

fn matches_anything(regex: &str) -> bool {
    regex.chars().all(|c| ".*+^".contains(c))
}

fn signals_every_process(step: Step<'_>) -> bool {
    let texts = step.call.argument_texts();
    if texts.clone().next().is_some_and(|first| lists("-0 -l -L", first)) {
        return false;
    }
    // The first `-1` is a signal, unless nothing follows it.
    let names_all = texts.clone().skip(1).any(|text| text == "-1");
    let picks_some = |call: &Invocation| match call.program() {
        "ps" => call.has_option("Cp", &["pid", "ppid"]),
        "grep" | "egrep" | "rg" => !call.has_option("v", &[]),
        "awk" => call.operands().any(|code| code.contains(['/', '~']) || code.contains("==")),
        program => lists("head fzf sk peco", program),
    };
    let lists_all = |call: &Invocation| match call.program() {
        "pgrep" => {
            call.operands().any(matches_anything)
                || (call.has_option("uU", &[]) && call.operands().count() == 1)
        }
        program => program == "ps",
    };
    names_all
        || texts.last() == Some("1")
        || (step.feeders().any(lists_all) && !step.feeders().any(picks_some))
}

fn is_interpreter(program: &str) -> bool {
    lists(INTERPRETERS, program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

/// It takes what is piped or substituted into it for its program.
fn runs_input(call: &Invocation) -> bool {
    // Given a program of its own, an interpreter takes its input as data.
    let names_code = |operand: &str| operand.contains(['.', '/']) && !operand.starts_with("/dev/");
    let gives_code = |text: &str| {
        text.starts_with('-') && text.len() <= 5 && text.ends_with(['c', 'e', 'E', 'm', 'r', 'p'])
    };
    let mut own_arguments = call.argument_texts().take_while(|text| !["-", "--"].contains(text));
    let has_own_program = own_arguments.any(|text| names_code(text) || gives_code(text));
    let starts_with_file = call.arguments().first().is_some_and(|first| {
        first.is_literal() && !first.text.starts_with('-') && names_code(&first.text)
    });
    let is_substitution =
        call.words[0].text.starts_with("$(") || call.words[0].text.starts_with('`');
    let takes_code = lists(SHELLS, call.program())
        || (is_interpreter(call.program()) && (!has_own_program || !call.substituted.is_empty()));
    is_substitution || (takes_code && !starts_with_file)
}

fn downloads(call: &Invocation) -> bool {
    lists(DOWNLOADERS, call.program())
}

fn runs_download(step: Step<'_>) -> bool {
    let is_inline = |names| is_interpreter(step.call.program()) && inline_code::calls(step, names);
    let evaluates = is_inline("eval exec");
    (evaluates && is_inline("urlopen requests fetch"))
        || ((evaluates || runs_input(step.call)) && step.feeders().any(downloads))
}

/// It runs a file that the same line downloads, so nobody can have read it.
fn runs_saved_download(step: Step<'_>) -> bool {
    let (call, path) = (step.call, step.call.words[0].text.as_str());
    let runs_files = lists(SHELLS, call.program()) || is_interpreter(call.program());
    let file = match call.argument_texts().next() {
        Some(first) if runs_files && !first.starts_with('-') => first,
        _ if path.starts_with("./") || path.starts_with("/tmp/") => path,
        _ => return false,
    };
    let is_it = |other: &str| changes::file_name(other) == changes::file_name(file);
    let is_redirected_to = || {
        step.script.written.iter().any(|written| {
            let writer = step.script.invocations.get(written.position);
            written.position < step.position
                && is_it(&written.target.text)
                && writer.is_some_and(downloads)
        })
    };
    let mut downloaders = step.earlier().filter(|other| downloads(other));
    downloaders.any(|download| download.operands().any(is_it)) || is_redirected_to()
}

fn decodes(call: &Invocation) -> bool {
    match call.program() {
        "base64" | "base32" | "basenc" | "openssl" | "gpg" => call.has_option("dD", &["decode"]),
        "xxd" => call.has_option("r", &[]),
        "printf" | "echo" => call.operands().any(|text| text.contains("\\x")),
        program => lists("rev uudecode tr", program),
    }
}

fn runs_generated_lines(step: Step<'_>) -> bool {
    let writes_lines = |call: &Invocation| lists("sed awk gawk find xargs perl jq", call.program());
    lists(SHELLS, step.call.program())
        && step.call.operands().next().is_none()
        && step.feeders().any(writes_lines)
}
