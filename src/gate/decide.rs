//! Who is asked about a command or a file, with what, and what the answer means.

use std::cell::Cell;
use std::path::Path;

use rust_i18n::t;

use super::{Answer, Aside, Frontend, Permit, Question, Subject};
use crate::config::DeclaredRisk;
use crate::error::{Error, Result};
use crate::review::Review;
use crate::review::risk::{Level, Rating};
use crate::text::secrets::contains_mask;
use crate::undo::planner::{Occasion, UndoPlanner};
use crate::undo::promise::{Consequences, Extent};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// `cmd` would run it.
    Proposal,
    /// Ctrl-G would put it on the line, where the user's Enter is the confirmation.
    Line,
    /// It stands on the line already, and Ctrl-G only tells what it would do.
    Typed,
    /// The user wrote it, so only danger is worth a word.
    User,
    Tool(DeclaredRisk),
    /// A tool's command that reads a private file, and so always asks.
    PrivateRead,
}

pub enum Verdict<T> {
    Allowed(T),
    Revise(String),
    Declined(Error),
}

impl<T> Verdict<T> {
    fn then<U>(self, next: impl FnOnce(T) -> Result<U>) -> Result<Verdict<U>> {
        Ok(match self {
            Self::Allowed(allowed) => Verdict::Allowed(next(allowed)?),
            Self::Revise(words) => Verdict::Revise(words),
            Self::Declined(refusal) => Verdict::Declined(refusal),
        })
    }
}

pub struct Gate<'a, 'f> {
    /// With none, nothing is previewed or saved.
    pub planner: Option<&'a UndoPlanner>,
    pub assumes_yes: bool,
    /// The command may well be wrong, so only a person can agree to it.
    pub is_unsure: bool,
    /// For the tool loop: whether the user has allowed proved reads.
    pub allows_reads: Option<&'a Cell<bool>>,
    pub frontend: &'f dyn Frontend,
}

impl<'f> Gate<'_, 'f> {
    /// Decides on a command, and saves what it will lose under the name that `label` gives it.
    pub fn permit(
        &self,
        review: &mut Review<'_>,
        origin: Origin,
        explanation: Option<&str>,
        label: impl Fn(&str) -> String,
    ) -> Result<Verdict<Permit<'f>>> {
        self.decide(review, origin, explanation)?.then(|promised| {
            let occasion = Occasion::Agreed(self.counted_on(promised));
            let save = |it: &UndoPlanner| {
                it.save(review, || label(review.line()), occasion, self.frontend)
            };
            let record = self.planner.map(save).transpose()?.flatten();
            let mut permit = Permit::new(review.line(), record, self.frontend);
            permit.leaves_a_job = review.script().leaves_a_job();
            Ok(permit)
        })
    }

    /// Whoever agrees beforehand has seen no promise.
    fn counted_on(&self, promised: Extent) -> Extent {
        if self.assumes_yes { Extent::Nothing } else { promised }
    }

    /// The verdict is on `review` as it is afterwards, since the user may edit the command. A yes comes
    /// with the undo that was promised.
    pub fn decide(
        &self,
        review: &mut Review<'_>,
        mut origin: Origin,
        mut explanation: Option<&str>,
    ) -> Result<Verdict<Extent>> {
        loop {
            let rating = match Self::rate(review, origin) {
                Ok(rating) if origin == Origin::User && rating.level < Level::Danger => {
                    return Ok(Verdict::Allowed(Extent::Nothing));
                }
                Ok(rating) => rating,
                Err(refusal) => return Ok(Verdict::Declined(refusal)),
            };
            let line = review.line();
            // A command that the user wrote into the config needs no checking.
            let is_checked =
                !matches!(origin, Origin::Tool(DeclaredRisk::Read | DeclaredRisk::Write));
            let findings = is_checked.then(|| review.findings(self.frontend)).transpose()?;
            let planner =
                self.planner.filter(|_| rating.level > Level::Read && !rating.is_catastrophic);
            let consequences =
                planner.map(|it| it.consequences(review, self.frontend)).transpose()?;
            let is_a_proved_read =
                rating.level == Level::Read && origin == Origin::Tool(DeclaredRisk::Shell);
            let allows_reads = self
                .allows_reads
                .filter(|_| is_a_proved_read && review.machine.safety.auto_run_reads.is_none());
            review.targets().iter().for_each(|target| self.frontend.show(Aside::Text(target)));
            let question = Question {
                offers_reads: allows_reads.is_some(),
                subject: if matches!(origin, Origin::Line | Origin::Typed) {
                    Subject::Line(line)
                } else {
                    Subject::Command(line)
                },
                rating: &rating,
                explanation,
                is_unsure: self.is_unsure,
                findings,
                consequences: consequences.as_ref(),
            };
            let promised = consequences.as_ref().map(Consequences::extent).unwrap_or_default();
            if origin == Origin::Typed {
                self.frontend.announce(&question);
                return Ok(Verdict::Allowed(promised));
            }
            let needs_no_answer = match (origin, rating.level) {
                (_, Level::Danger) | (Origin::PrivateRead, _) => false,
                (Origin::Line, _) | (Origin::Tool(DeclaredRisk::Read), _) => true,
                _ if self.is_unsure => false,
                _ if allows_reads.is_some_and(Cell::get) => true,
                (_, level) => {
                    level == Level::Read && review.machine.safety.auto_run_reads == Some(true)
                }
            };
            match self.answer(&question, needs_no_answer)? {
                Answer::YesToReads => {
                    allows_reads.inspect(|it| it.set(true));
                    return Ok(Verdict::Allowed(promised));
                }
                Answer::Explain => match review.explanation() {
                    Ok(explanation) => self.frontend.show(Aside::Explanation(&explanation)),
                    Err(refusal) => self.frontend.warn(&refusal.message),
                },
                Answer::Preview if let Some(planner) = self.planner => self.frontend.show(
                    Aside::Preview(&*planner.preview(review, self.frontend)?, planner.folder()),
                ),
                Answer::Edited(edited) => {
                    explanation = explanation.filter(|_| edited == line);
                    *review = Review::of(&edited, review.machine);
                    origin = match origin {
                        // What the user wrote is no longer the tool that was declared harmless.
                        Origin::Tool(_) => Origin::Tool(DeclaredRisk::Shell),
                        Origin::User => Origin::Proposal,
                        other => other,
                    };
                }
                answer => return self.verdict(answer).then(|()| Ok(promised)),
            }
        }
    }

    /// For a tool that writes the file at `path` whole. `subject` is a [`Subject::FileChange`].
    pub fn permit_file(
        &self,
        path: &Path,
        subject: Subject<'_>,
        label: &str,
    ) -> Result<Verdict<Permit<'f>>> {
        let consequences = Consequences::of_a_file_change();
        self.ask_plainly(subject, Level::Write, Some(&consequences))?.then(|()| {
            let promised = self.counted_on(consequences.extent());
            let save = |it: &UndoPlanner| it.save_file(path, label, promised, self.frontend);
            let record = self.planner.map(save).transpose()?.flatten();
            Ok(Permit::new(&path.to_string_lossy(), record, self.frontend))
        })
    }

    /// For a tool of an MCP server, whose effects nobody here can know. The permit is for its `arguments`.
    pub fn permit_call(
        &self,
        server: &str,
        tool: &str,
        arguments: &str,
        only_reads: bool,
    ) -> Result<Verdict<Permit<'f>>> {
        if contains_mask(arguments) {
            let cause = "refused: it holds a mask where a secret was hidden from the model";
            return Ok(Verdict::Declined(Error::declined(cause)));
        }
        let level = if only_reads { Level::Read } else { Level::Write };
        let verdict =
            self.ask_plainly(Subject::ServerCall { server, tool, arguments }, level, None)?;
        verdict.then(|()| Ok(Permit::new(arguments, None, self.frontend)))
    }

    pub fn private_file(&self, name: &str) -> Result<Verdict<()>> {
        self.ask_plainly(Subject::PrivateFile(name), Level::Read, None)
    }

    fn ask_plainly(
        &self,
        subject: Subject<'_>,
        level: Level,
        consequences: Option<&Consequences>,
    ) -> Result<Verdict<()>> {
        let rating = &Rating::plain(level);
        let question = Question {
            subject,
            rating,
            explanation: None,
            is_unsure: false,
            offers_reads: false,
            findings: None,
            consequences,
        };
        let is_a_trusted_read =
            level == Level::Read && matches!(subject, Subject::ServerCall { .. });
        Ok(self.verdict(self.answer(&question, is_a_trusted_read)?))
    }

    /// The command's rating, or the reason why it may not even be offered.
    pub fn rate(review: &Review<'_>, origin: Origin) -> Result<Rating> {
        let line = review.line();
        let refused = |cause: String| Error::declined(format!("refused `{line}`: {cause}"));
        if let Some(pattern) = review.denied_by() {
            return Err(refused(format!("it matches `{pattern}` in [safety] deny")));
        }
        if contains_mask(line) {
            return Err(refused("it holds a mask where a secret was hidden from the model".into())
                .hint(t!(
                    "Read the secret from a variable or a file, or type the command yourself."
                )));
        }
        if line.contains('\0') || line.trim().is_empty() {
            return Err(refused("no shell can run it".into()));
        }
        Ok(match (origin, review.rating()) {
            (_, rating) if rating.level == Level::Danger => rating.clone(),
            (Origin::Tool(DeclaredRisk::Read), _) => Rating::plain(Level::Read),
            (Origin::Tool(DeclaredRisk::Write), _) => Rating::plain(Level::Write),
            (_, rating) => rating.clone(),
        })
    }

    fn answer(&self, question: &Question<'_>, needs_no_answer: bool) -> Result<Answer> {
        if !needs_no_answer && (!self.assumes_yes || self.is_unsure) {
            return self.frontend.ask(question);
        }
        self.frontend.announce(question);
        Ok(if question.rating.is_catastrophic { Answer::No } else { Answer::Yes })
    }

    fn verdict(&self, answer: Answer) -> Verdict<()> {
        Verdict::Declined(match answer {
            Answer::Yes | Answer::YesToReads => return Verdict::Allowed(()),
            Answer::Revise(words) => return Verdict::Revise(words),
            Answer::Copied => Error::declined(t!("copied by the user, and not run")),
            Answer::Nobody if self.is_unsure => {
                Error::declined(t!("not run: the model is unsure, and --yes never covers that"))
                    .hint(t!("Run it on a terminal, or say it again with more detail."))
            }
            Answer::No if self.assumes_yes && !self.is_unsure => {
                Error::declined(t!("refused: --yes never covers a command like this one"))
            }
            Answer::No | Answer::Edited(_) | Answer::Explain | Answer::Preview => {
                Error::declined(t!("declined by the user"))
            }
            Answer::Nobody => Error::declined(t!("declined, since there is no terminal to ask on"))
                .hint(t!("--yes agrees beforehand.")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::SafetySettings;
    use crate::gate::Scripted;
    use crate::review::Machine;
    use crate::syntax::Dialect;

    /// What may run, and the levels that were asked about.
    fn decide(
        line: &str,
        origin: Origin,
        assumes_yes: bool,
        answers: &[Answer],
    ) -> (Option<String>, Vec<Level>) {
        let safety = SafetySettings { deny: vec!["git push".into()], ..SafetySettings::default() };
        let machine = Machine::imagined(Dialect::Bash, safety, "");
        let frontend = Scripted::default();
        frontend.answers.replace(answers.iter().cloned().collect());
        let gate = Gate {
            planner: None,
            assumes_yes,
            is_unsure: false,
            allows_reads: None,
            frontend: &frontend,
        };
        let verdict =
            gate.permit(&mut Review::of(line, &machine), origin, None, str::to_owned).unwrap();
        let permitted = if let Verdict::Allowed(permit) = verdict {
            Some(permit.subject().to_owned())
        } else {
            None
        };
        (permitted, frontend.asked.take())
    }

    #[test]
    fn yes_covers_danger_but_no_wipe_denial_or_mask() {
        for origin in [Origin::Proposal, Origin::Line, Origin::Tool(DeclaredRisk::Read)] {
            assert_eq!(
                decide("rm -r build", origin, true, &[]),
                (Some("rm -r build".into()), vec![])
            );
            for line in [
                "rm -rf /",
                "rm -rf ~",
                "dd of=/dev/sda",
                ":(){ :|:& };:",
                "git push",
                "a [xchat:masked]",
            ] {
                assert_eq!(decide(line, origin, true, &[Answer::Yes]), (None, vec![]), "{line}");
            }
        }
    }

    #[test]
    fn only_lines_own_commands_and_read_tools_pass_unasked_and_never_with_danger() {
        for origin in [Origin::Line, Origin::User, Origin::Tool(DeclaredRisk::Read)] {
            assert_eq!(decide("make", origin, false, &[]), (Some("make".into()), vec![]));
            assert_eq!(decide("sudo make", origin, false, &[]), (None, vec![Level::Danger]));
        }
        assert_eq!(decide("ls", Origin::Proposal, false, &[]), (None, vec![Level::Read]));
        assert_eq!(
            decide("ls", Origin::Tool(DeclaredRisk::Write), false, &[]),
            (None, vec![Level::Write])
        );
    }

    #[test]
    fn an_edit_is_judged_afresh() {
        let edit = |line: &str| [Answer::Edited(line.into()), Answer::Yes];
        let expected = (Some("sudo ls".into()), vec![Level::Read, Level::Danger]);
        assert_eq!(decide("ls", Origin::Proposal, false, &edit("sudo ls")), expected);
        assert_eq!(decide("ls", Origin::Proposal, false, &edit("git push")).0, None);
        let asked = decide("sudo ls", Origin::Tool(DeclaredRisk::Read), false, &edit("make")).1;
        assert_eq!(asked, [Level::Danger, Level::Write]);
    }
}
