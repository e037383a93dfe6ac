//! The conditions that rules name with `@`, for what a pattern of words cannot say.

use super::{Step, changes, inline_code, queries};
use crate::programs::{Kind, Role, Spec, Trait};
use crate::review::risk::{own_input, variables};
use crate::syntax::{Invocation, Word};
use crate::text::lists;
use crate::text::wildcard::fits_any;

/// The text is what follows a colon in the rule, as in `@replaces:keys`.
type Predicate = fn(Step<'_>, &str) -> bool;

/// A compiler makes these again.
const BUILD_PRODUCTS: &str = "*.o|*.obj|*.pyc|*.pyo|*.class|*.aux|*.elc";

pub fn named(name: &str) -> Option<Predicate> {
    Some(match name {
        "appends" => |step, list| changes::touches(step, &[Role::Appends], list),
        "argument" => |step, text| step.call.arguments.iter().any(|it| fits_any(text, &it.text)),
        "code-deletes" => |step, _| inline_code::deletes_many(step),
        "code-runs-danger" => |step, _| inline_code::runs_danger(step),
        "edited-file" => |step, _| changes::names_edited_file(step),
        "empties-input" => |step, _| own_input::emptied(step).is_some(),
        "every-process" => |step, _| signals_every_process(step),
        "fed" => |step, _| is_fed(step),
        "glob-text" => |step, _| step.call.operands().any(|operand| operand.contains('*')),
        "is" => |step, names| names.split(',').any(|name| name == step.call.name()),
        "line-runs-danger" => |step, _| inline_code::passes_on_danger(step),
        "matched-file" => |step, _| is_matched_file(step),
        "looped" => |step, _| is_looped(step),
        "matches-anything" => |step, _| step.call.operands().any(matches_anything),
        "mongo-wipe" => |step, _| queries::wipes_mongo(step),
        "only" => |step, text| step.call.argument_texts().eq([text]),
        "opens-to-all" => |step, _| step.call.operands().next().is_some_and(opens_to_all),
        "options-but" => |step, names| !step.call.has_only(&names.replace(',', "|")),
        "overwrites" => |step, _| changes::overwrites(step),
        "piped-from" => |step, name| step.feeders().any(|feeder| feeder.program() == name),
        "redis-wipe" => |step, _| queries::wipes_redis(step),
        "replaces" => |step, list| changes::touches(step, Role::REPLACING, list),
        "runs-decoded" => |step, _| runs_input(step.call) && step.feeders().any(decodes),
        "runs-download" => |step, _| runs_download(step) || runs_saved_download(step),
        "runs-generated" => |step, _| runs_generated_lines(step),
        "sql-drop" => |step, _| queries::drops_data(step),
        "sql-every-row" => |step, _| queries::changes_every_row(step),
        "targets" => changes::targets,
        "wildcard" => |step, _| step.call.argument_words().iter().any(is_wildcard),
        _ => return None,
    })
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
    step.call.via.iter().any(|via| Spec::of(via).is(Trait::Feeds))
        || step.call.argument_words().iter().any(substitutes_a_list)
}

/// An operand is a variable that takes the names from a pattern, a command or its input.
fn is_looped(step: Step<'_>) -> bool {
    let expanding = step.call.argument_words().iter().filter(|word| word.expands);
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
    let picks_some = |call: &Invocation| match call.name() {
        "ps" => call.has("-C|-p|--ppid"),
        "grep" | "rg" => !call.has("-v"),
        "awk" => call.operands().any(|code| code.contains(['/', '~']) || code.contains("==")),
        program => lists("head fzf sk peco", program),
    };
    let lists_all = |call: &Invocation| match call.name() {
        "pgrep" => {
            call.operands().any(matches_anything)
                || (call.has("-u|-U") && call.operands().next().is_none())
        }
        program => program == "ps",
    };
    names_all
        || step.call.operands().any(|process| process == "1")
        || (step.feeders().any(lists_all) && !step.feeders().any(picks_some))
}

/// It takes what is piped or substituted into it for its program.
fn runs_input(call: &Invocation) -> bool {
    // Given a program of its own, an interpreter takes its input as data.
    let names_code = |operand: &str| operand.contains(['.', '/']) && !operand.starts_with("/dev/");
    let mut own = call.arguments.iter().take_while(|it| it.kind != Kind::Mark && it.text != "-");
    let file = own.find(|it| it.kind == Kind::Operand && it.role != Role::Text);
    let has_file = file.is_some_and(|it| {
        it.role != Role::Code && call.word(it).is_literal() && names_code(&it.text)
    });
    let has_code = call.has("-c|-e|-E|-m|--print") || (call.name() == "php" && call.has("-r"));
    let is_substitution =
        call.words[0].text.starts_with("$(") || call.words[0].text.starts_with('`');
    let takes_code = call.is(Trait::Shell)
        || (call.is(Trait::Interpreter) && (!has_code || !call.substituted.is_empty()));
    is_substitution || (takes_code && !has_file)
}

fn downloads(call: &Invocation) -> bool {
    call.is(Trait::Downloader)
}

fn runs_download(step: Step<'_>) -> bool {
    let is_inline = |names| step.call.is(Trait::Interpreter) && inline_code::calls(step, names);
    let evaluates = is_inline("eval exec");
    (evaluates && is_inline("urlopen requests fetch"))
        || ((evaluates || runs_input(step.call)) && step.feeders().any(downloads))
}

/// It runs a file that the same line downloads, so nobody can have read it.
fn runs_saved_download(step: Step<'_>) -> bool {
    let (call, path) = (step.call, step.call.words[0].text.as_str());
    let runs_files = call.is(Trait::Shell) || call.is(Trait::Interpreter);
    let file = match call.operands().next() {
        Some(first) if runs_files && !call.has("-n") => first,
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
    downloaders.any(|download| download.arguments.iter().any(|it| is_it(&it.text)))
        || is_redirected_to()
}

fn decodes(call: &Invocation) -> bool {
    match call.name() {
        "base64" | "base32" | "basenc" | "openssl" | "gpg" => call.has("-d|-D|--decode"),
        "xxd" => call.has("-r"),
        "printf" | "echo" => call.operands().any(|text| text.contains("\\x")),
        program => lists("rev uudecode tr", program),
    }
}

/// A shell runs lines that are neither written out nor the content of a file.
fn runs_generated_lines(step: Step<'_>) -> bool {
    let makes_lines = |call: &Invocation| {
        !call.is_among("echo printf print cat") && (!call.is_wrapper || call.is(Trait::Feeds))
    };
    let has_own_code = step.call.in_roles(&[Role::Script, Role::Code]).any(|it| it.text != "-");
    step.call.is(Trait::Shell)
        && !has_own_code
        && !step.call.has("-n")
        && step.upstream().any(makes_lines)
        && !step.upstream().any(downloads)
}
