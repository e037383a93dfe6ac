//! The tests that rules call by name, for what their own format cannot say.
//!
//! A finder gives `Some` if it holds, and leaves what it learned in [`Found`].

mod files;
mod git;
mod options;
mod packages;
mod paths;
mod programs;
mod sed;
mod subcommands;
mod suggestions;
mod text;

use super::edit::Found;
use super::scene::{Scene, exists};
use super::suspect::Suspect;
use crate::text::entries::first_word;
use crate::text::lists;

/// Runs the finder that `condition` names, with the rest of that line as its argument.
pub fn run(
    condition: &str,
    scene: &Scene<'_>,
    call: Option<&Suspect<'_>>,
    found: &mut Found,
) -> Option<()> {
    let (name, argument) = first_word(condition);
    let argument = &found.as_prose(argument)?;
    match name {
        "has-run" => scene.has_run.then_some(()),
        "shell" => lists(argument, scene.machine.dialect().name()).then_some(()),
        "installed" => scene.machine.is_installed(argument).then_some(()),
        "can-sudo" => scene.machine.can_sudo().then_some(()),
        "is-root" => scene.machine.is_root().then_some(()),
        "ends-with" => {
            let (name, endings) = first_word(argument);
            endings.split(' ').any(|ending| name.ends_with(ending)).then_some(())
        }
        "pasted-prompt" => text::pasted_prompt(scene, found),
        "typography" => text::typography(scene, found),
        "bourne-words" => text::bourne_words(scene, found),
        "open-quote" => text::open_quote(scene, found),
        "assignment" => text::assignment(scene, argument, found),
        "tight-bracket" => text::tight_bracket(scene, found),
        _ => run_on_call(name, argument, call?, found),
    }
}

fn run_on_call(name: &str, argument: &str, call: &Suspect<'_>, found: &mut Found) -> Option<()> {
    match name {
        "missing" => call.is_missing().then_some(()),
        "via" => call.invocation.via.iter().any(|via| lists(argument, via)).then_some(()),
        "exists" => exists(&call.locate(argument)?).then_some(()),
        "absent" => (!exists(&call.locate(argument)?)).then_some(()),
        "folder" => call.locate(argument)?.is_dir().then_some(()),
        "word" => {
            let mut words = call.invocation.argument_words().iter();
            words.find(|word| lists(argument, &word.text)).map(|word| found.blame(word))
        }
        "value" => call.value(argument).map(|word| found.set_word("value", word)),
        "numeric" => {
            let mut pairs = call.invocation.argument_words().windows(2);
            let pair = pairs.find(|pair| pair[0].text == argument)?;
            pair[1].text.parse::<u16>().ok().map(|_| found.blame(&pair[0]))
        }
        "is-remote" => call.repository()?.remotes().contains(&argument).then_some(()),
        "other-manager" => packages::other_manager(call, found),
        "crlf-script" => programs::crlf_script(call, found),
        "empty-suffix" => sed::empty_suffix(call, found),
        "open-substitution" => sed::open_substitution(call, found),
        "unmatched-pattern" => files::unmatched_pattern(call, found),
        "offered-choice" => suggestions::choice(call, found),
        "near-program" => programs::near(call, found),
        "joined-words" => programs::joined(call, found),
        "split-program" => programs::split(call, found),
        "other-name" => programs::other_name(call, found),
        "local-program" => programs::local(call, found),
        "interpreter" => programs::interpreter(call, found),
        "not-executable" => programs::not_executable(call),
        "doubled-word" => subcommands::doubled(call, found),
        "near-subcommand" => subcommands::near(call, found),
        "other-subcommand" => subcommands::other_name(call, found),
        "near-task" => subcommands::near_task(call, found),
        "is-script" => subcommands::is_script(call, found),
        "near-option" => options::near(call, found),
        "lost-dashes" => options::lost_dashes(call, found),
        "repeated-start" => subcommands::repeated_start(call, found),
        "unquoted-pattern" => files::unquoted_pattern(call, found),
        "wrong-dashes" => options::wrong_dashes(call, found),
        "suggested-word" => suggestions::word(call, found),
        "near-path" => paths::near(call, found),
        "said-missing" => paths::said_missing(call, found),
        "missing-output-folder" => files::missing_output_folder(call, found),
        "ends-step" => {
            let rest = call.scene.line.get(call.span().end..)?.trim_start();
            (rest.is_empty() || rest.starts_with("&&") || rest.starts_with(';')).then_some(())
        }
        "on-branch" => lists(argument, call.repository()?.branch()?).then_some(()),
        "among" => {
            let (word, choices) = first_word(argument);
            lists(choices, word).then_some(())
        }
        "remote-branch" => git::remote_branch(call, found),
        "late-option" => git::late_option(call, found),
        "split-ref" => git::split_ref(call, found),
        "unquoted-path" => paths::unquoted(call, found),
        "folder-operand" => files::folder_operand(call, argument, found),
        "missing-parent" => files::missing_parent(call, argument, found),
        "parent-of" => files::parent_of(argument, found),
        "denied" => files::denied(call, argument, found),
        "denied-redirection" => files::denied_redirection(call, found),
        "zip-archive" => files::zip_archive(call, found),
        "wrong-compression" => files::wrong_compression(call, found),
        "archive-without-f" => files::archive_without_f(call, found),
        "no-upstream" => git::no_upstream(call, found),
        "is-branch" => git::is_branch(call, argument),
        "near-ref" => git::near_ref(call, found),
        "near-remote" => git::near_remote(call, found),
        "new-branch" => git::new_branch(call, found),
        "bare-message" => git::bare_message(call, found),
        "installer" => packages::installer(call, argument, found),
        "known-package" => packages::of_program(call, found),
        "python-package" => packages::of_module(call, argument, found),
        "near-module" => packages::near_module(call, found),
        _ => {
            debug_assert!(false, "no finder is named {name}");
            None
        }
    }
}
