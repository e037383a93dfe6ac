//! The one gate, through which every command and every file change passes. It only decides:
//! nothing here can change anything.

use std::path::Path;

use super::frontend::{Answer, Frontend, Question, Subject};
use crate::agent::tools::FileChange;
use crate::config::{DeclaredRisk, SafetySettings};
use crate::error::{Error, Result};
use crate::os::paths;
use crate::review::inspect::Inspector;
use crate::review::risk::{self, Level, Rating, Surroundings};
use crate::syntax::{Dialect, pattern};
use crate::text::secrets::contains_mask;
use crate::undo::planner::{Foresight, Outlook};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// `cmd` would run it.
    Proposal,
    /// Ctrl-G would put it on the line, where the user's Enter is the confirmation.
    Line,
    Tool(DeclaredRisk),
    /// A tool's command that reads a private file, and so always asks.
    PrivateRead,
}

#[derive(Debug)]
pub enum Verdict {
    Allowed,
    Revise(String),
    Declined(Error),
}

pub struct Gate<'a> {
    pub safety: &'a SafetySettings,
    pub surroundings: Surroundings,
    pub inspector: Option<&'a Inspector>,
    pub foresight: Option<&'a Foresight>,
    pub assumes_yes: bool,
    pub frontend: &'a dyn Frontend,
}

pub fn surroundings(working_dir: &Path) -> Surroundings {
    let home = paths::home().ok().map(|home| home.canonicalize().unwrap_or(home));
    Surroundings { working_dir: working_dir.to_owned(), home }
}

impl Gate<'_> {
    /// The verdict is on `line` as it is afterwards, since the user may edit it.
    pub fn command(
        &self,
        line: &mut String,
        dialect: Dialect,
        mut origin: Origin,
        mut explanation: Option<&str>,
    ) -> Result<Verdict> {
        loop {
            let rating = match self.rate(line, dialect, origin) {
                Ok(rating) => rating,
                Err(refusal) => return Ok(Verdict::Declined(refusal)),
            };
            let subject =
                if origin == Origin::Line { Subject::Line(line) } else { Subject::Command(line) };
            let findings =
                self.inspector.map(|inspector| inspector.check(line, self.frontend)).transpose()?;
            let outlook = self.outlook(line, &rating)?;
            let question = Question {
                subject,
                rating: &rating,
                explanation,
                findings: findings.as_ref(),
                outlook: outlook.as_ref(),
            };
            let needs_no_answer = match (origin, rating.level) {
                (_, Level::Danger) | (Origin::PrivateRead, _) => false,
                (Origin::Line, _) | (Origin::Tool(DeclaredRisk::Read), _) => true,
                (_, level) => level == Level::Read && self.safety.auto_run_reads == Some(true),
            };
            let edited = match self.answer(&question, needs_no_answer)? {
                Answer::Edited(edited) => edited,
                Answer::Explain => {
                    self.explain(line);
                    continue;
                }
                Answer::Preview => {
                    self.preview(line)?;
                    continue;
                }
                answer => return Ok(self.verdict(answer)),
            };
            explanation = explanation.filter(|_| edited == *line);
            *line = edited;
            // What the user wrote is no longer the tool that was declared harmless.
            if let Origin::Tool(risk) = &mut origin {
                *risk = DeclaredRisk::Shell;
            }
        }
    }

    fn outlook(&self, line: &str, rating: &Rating) -> Result<Option<Outlook>> {
        let foresight =
            self.foresight.filter(|_| rating.level > Level::Read && !rating.is_catastrophic);
        foresight.map(|foresight| foresight.outlook(line, self.frontend)).transpose()
    }

    fn preview(&self, line: &str) -> Result<()> {
        let Some(foresight) = self.foresight else { return Ok(()) };
        self.frontend.show_preview(&*foresight.preview(line, self.frontend)?, foresight.folder());
        Ok(())
    }

    fn explain(&self, line: &str) {
        match self
            .inspector
            .map(|inspector| inspector.parse(line).map(|script| inspector.explain(&script)))
        {
            Some(Ok(explanation)) => self.frontend.show_explanation(&explanation),
            Some(Err(refusal)) => self.frontend.warn(&refusal.message),
            None => {}
        }
    }

    pub fn file_change(&self, change: &FileChange) -> Result<Verdict> {
        let diff = change.diff();
        let subject =
            Subject::FileChange { name: &change.name, creates: change.creates(), diff: &diff };
        let question = Question {
            subject,
            rating: &Rating::plain(Level::Write),
            explanation: None,
            findings: None,
            outlook: Some(&Outlook::of_a_file_change(&change.path)),
        };
        Ok(self.verdict(self.answer(&question, false)?))
    }

    pub fn private_file(&self, name: &str) -> Result<Verdict> {
        let question = Question {
            subject: Subject::PrivateFile(name),
            rating: &Rating::plain(Level::Read),
            explanation: None,
            findings: None,
            outlook: None,
        };
        Ok(self.verdict(self.answer(&question, false)?))
    }

    /// The command's rating, or the reason why it may not even be offered.
    pub fn rate(&self, line: &str, dialect: Dialect, origin: Origin) -> Result<Rating> {
        let refused = |cause: String| Error::declined(format!("refused `{line}`: {cause}"));
        if let Some(pattern) = pattern::first_match(&self.safety.deny, line, dialect) {
            return Err(refused(format!("it matches `{pattern}` in [safety] deny")));
        }
        if contains_mask(line) {
            return Err(refused("it holds a mask where a secret was hidden from the model".into())
                .hint("Read the secret from a variable or a file, or type the command yourself."));
        }
        if line.contains('\0') || line.trim().is_empty() {
            return Err(refused("no shell can run it".into()));
        }
        let (keywords, at) = (&self.safety.risky_keywords, &self.surroundings);
        let mut rating = match self.inspector {
            Some(inspector) => inspector.rate(line, keywords, at),
            None => risk::rate(line, dialect, keywords, at),
        };
        match origin {
            _ if rating.level == Level::Danger => {}
            Origin::Tool(DeclaredRisk::Read) => rating.level = Level::Read,
            Origin::Tool(DeclaredRisk::Write) => rating.level = Level::Write,
            _ => {}
        }
        Ok(rating)
    }

    fn answer(&self, question: &Question<'_>, needs_no_answer: bool) -> Result<Answer> {
        if !needs_no_answer && !self.assumes_yes {
            return self.frontend.ask(question);
        }
        self.frontend.announce(question);
        Ok(if question.rating.is_catastrophic { Answer::No } else { Answer::Yes })
    }

    fn verdict(&self, answer: Answer) -> Verdict {
        Verdict::Declined(match answer {
            Answer::Yes => return Verdict::Allowed,
            Answer::Revise(words) => return Verdict::Revise(words),
            Answer::Copied => Error::declined("copied by the user, and not run"),
            Answer::No if self.assumes_yes => {
                Error::declined("refused: --yes never covers a command like this one")
            }
            Answer::No | Answer::Edited(_) | Answer::Explain | Answer::Preview => {
                Error::declined("declined by the user")
            }
            Answer::Nobody => Error::declined("declined, since there is no terminal to ask on")
                .hint("--yes agrees beforehand."),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::event::{Event, Observer};
    use crate::review::inspect::Explanation;

    /// Gives prepared answers, and notes the level of each question.
    #[derive(Default)]
    struct Scripted {
        answers: RefCell<Vec<Answer>>,
        asked: RefCell<Vec<Level>>,
    }

    impl Observer for Scripted {
        fn event(&self, _event: Event<'_>) -> Result<()> {
            Ok(())
        }
    }

    impl Frontend for Scripted {
        fn ask(&self, question: &Question<'_>) -> Result<Answer> {
            self.asked.borrow_mut().push(question.rating.level);
            Ok(self.answers.borrow_mut().pop().unwrap_or(Answer::Nobody))
        }

        fn announce(&self, _question: &Question<'_>) {}

        fn show_explanation(&self, _explanation: &Explanation) {}

        fn show_preview(&self, _report: &crate::review::preview::Report, _folder: &Path) {}
    }

    /// What may run, and the levels that were asked about.
    fn decide(
        line: &str,
        origin: Origin,
        assumes_yes: bool,
        answers: &[Answer],
    ) -> (Option<String>, Vec<Level>) {
        let safety = SafetySettings { deny: vec!["git push".into()], ..SafetySettings::default() };
        let frontend = Scripted::default();
        frontend.answers.replace(answers.iter().rev().cloned().collect());
        let surroundings =
            Surroundings { working_dir: "/home/me/work".into(), home: Some("/home/me".into()) };
        let gate = Gate {
            safety: &safety,
            surroundings,
            inspector: None,
            foresight: None,
            assumes_yes,
            frontend: &frontend,
        };
        let mut line = line.to_owned();
        let verdict = gate.command(&mut line, Dialect::Bash, origin, None).unwrap();
        (matches!(verdict, Verdict::Allowed).then_some(line), frontend.asked.take())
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
    fn only_lines_and_read_tools_pass_unasked_and_never_with_danger() {
        for origin in [Origin::Line, Origin::Tool(DeclaredRisk::Read)] {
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
