//! What is certainly wrong with a command, in few words that can go back to the model.

use super::examples::Examples;
use super::values;
use crate::copilot::{Copilot, Request};
use crate::error::Result;
use crate::os::paths;
use crate::programs::{Kind, Role};
use crate::review::risk::Level;
use crate::review::{ProblemKind, Review};
use crate::text::wildcard::fits_listed;
use crate::undo::planner::UndoPlanner;

const PLACEHOLDERS: &str = "*path/to* *your_* *your-* {path}* {file}* {name}* {folder}* {dir}* <*>";
/// How programs say that a command is wrong, rather than that a file is not here.
const COMPLAINTS: &str = "*invalid* *unrecognized* *unknown* *illegal* *usage* *syntax* *unterminated* \
    *missing* *unexpected* *unmatched* *requires* *precede* *compile* *extra*operand*";

pub struct Asked<'a> {
    words: &'a str,
    values: Vec<String>,
    /// The values of the examples that were shown.
    foreign: Vec<String>,
    /// All that the command may take its own values from.
    given: String,
    examples: &'a Examples,
}

impl<'a> Asked<'a> {
    pub fn new(
        words: &'a str,
        request: &Request,
        earlier: Option<(String, String)>,
        shown: &[(&str, &str)],
        examples: &'a Examples,
    ) -> Self {
        let values_of = |text: &str| values::of(text, &|word| examples.is_common(word));
        let (before, proposed) = earlier.unwrap_or_default();
        // A repair or a revision may name a value in order to be rid of it.
        let values =
            if matches!(request, Request::Words(_)) { values_of(words) } else { Vec::new() };
        // Small numbers and plain words turn up by chance.
        let is_telling =
            |value: &String| value.len() > 3 && value.contains(|c: char| !c.is_alphabetic());
        let foreign = shown.iter().flat_map(|(request, _)| values_of(request)).filter(is_telling);
        Self {
            words,
            values,
            foreign: foreign.collect(),
            given: format!("{words} {before} {proposed}"),
            examples,
        }
    }

    pub fn doubts(&self, review: &Review<'_>, copilot: &Copilot<'_>) -> Result<Vec<String>> {
        let command = review.line();
        let lacking = self.values.iter().filter(|value| !values::is_in(value, command, self.words));
        let mut doubts: Vec<_> =
            lacking.map(|value| format!("it does not use `{value}`")).collect();
        doubts.extend(self.invented(review).map(|value| {
            let names_no_place = value.starts_with('/') && !self.given.contains('/');
            let remedy = if names_no_place { ", so work in `.`" } else { "" };
            format!("the request has no `{value}`{remedy}")
        }));
        // A real program that is not installed is still the right one.
        let is_real = |text: &str| {
            let name = text.split('`').nth(1).unwrap_or_default();
            self.examples.know_program(name) || values::stands_in(name, &self.given)
        };
        let problems = &review.findings(copilot.frontend)?.problems;
        let faults = problems
            .iter()
            .filter(|it| it.kind != ProblemKind::MissingProgram || !is_real(&it.text));
        doubts.extend(faults.map(|problem| problem.text.clone()));
        if doubts.is_empty()
            && problems.is_empty()
            && review.rating().level == Level::Read
            && review.denied_by().is_none()
        {
            doubts.extend(self.trial(review, copilot)?);
        }
        Ok(doubts)
    }

    /// A value from an example, a placeholder, or a place to work on that nobody has named.
    fn invented(&self, review: &Review<'_>) -> Option<String> {
        let is_unasked = |text: &str| !values::stands_in(text, &self.given);
        let copied =
            self.foreign.iter().find(|it| values::stands_in(it, review.line()) && is_unasked(it));
        let calls = review.script().invocations.iter().filter(|call| !call.is_elsewhere);
        let mut arguments = calls.flat_map(|call| call.arguments.iter().map(move |it| (call, it)));
        let made_up = arguments.find(|(call, argument)| {
            let (text, word) = (argument.value(), call.word(argument));
            let must_exist = matches!(
                argument.role,
                Role::Reads | Role::Edits | Role::Deletes | Role::Moves | Role::Marks
            );
            let is_absent =
                || !review.machine.at.working_dir.join(paths::expand_home(text)).exists();
            let is_searched =
                call.name() == "find" && argument.kind == Kind::Operand && text.starts_with('/');
            // A bare word may be the value of an option that the spec does not list.
            let is_path = word.is_literal()
                && text.contains(char::is_alphabetic)
                && text.contains(['/', '.'])
                && !text.starts_with('~');
            (fits_listed(PLACEHOLDERS, text) && text.contains(char::is_alphabetic)
                || is_path && (is_searched || must_exist && is_absent()))
                && is_unasked(text)
        });
        copied.cloned().or(made_up.map(|(_, argument)| argument.value().to_owned()))
    }

    /// What a command that only reads complains of, when it is tried in the preview's sandbox.
    fn trial(&self, review: &Review<'_>, copilot: &Copilot<'_>) -> Result<Option<String>> {
        let (machine, conversation) = (copilot.machine, &copilot.conversation);
        let planner = UndoPlanner::new(
            &machine.at.working_dir,
            &conversation.shell.path,
            machine.dialect,
            &conversation.config,
        );
        let is_private = conversation.privacy().is_private(review.line(), machine.dialect);
        let said = if is_private { None } else { planner.complaint(review, copilot.frontend)? };
        Ok(said.filter(|said| {
            fits_listed(COMPLAINTS, &said.to_lowercase()) && !said.contains("No such file")
        }))
    }
}
