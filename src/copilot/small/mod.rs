//! A small model as a source of commands. It gets a short prompt with close examples, its command is
//! held against the request, and its own probability says how far to trust it.

mod doubts;
mod examples;
mod values;

use rust_i18n::t;

use super::extract::Proposal;
use super::{Copilot, Destination, Provenance, Request, Source, deliver, noted_proposal, recipes};
use crate::agent::prompt::{self, Mode, brief};
use crate::agent::{Agent, Conversation, Input};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Client;
use crate::review::{PartKind, Review};
use crate::text::clip;
use crate::transcript::entry::ContextKind;
use doubts::Asked;
use examples::Examples;

/// The logarithm of the least probability of an answer that counts as sure.
const SURE: f64 = -1.2;
/// Before the latest request, only so many elements of the transcript are searched for the one before.
const RECENT_ELEMENTS: usize = 6;
const EARLIER_CHARS: usize = 300;

#[derive(Default)]
pub struct SmallModel {
    /// xchat's own model, in the place of a configured one that cannot be reached.
    is_stand_in: bool,
    client: Option<Client>,
    is_sure: Option<bool>,
    /// The request as it was put.
    words: String,
}

struct Attempt {
    proposal: Proposal,
    logprob: Option<f64>,
    /// What is certainly wrong with it.
    doubts: Vec<String>,
}

impl Attempt {
    fn is_sure(&self) -> Option<bool> {
        self.logprob.map(|logprob| logprob >= SURE && self.doubts.is_empty())
    }

    fn is_better_than(&self, other: &Self) -> bool {
        (other.doubts.len(), self.logprob) > (self.doubts.len(), other.logprob)
    }
}

impl Source for SmallModel {
    fn propose(
        &mut self,
        request: &Request,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Proposal>> {
        if !self.connect(copilot)? {
            return Ok(None);
        }
        let config = &copilot.conversation.config;
        let (words, earlier) = match request {
            Request::Words(words) => (words.clone(), earlier(copilot.conversation)),
            Request::Repair(failed) => (failed.in_brief(config), None),
            Request::Revision(words) => {
                let (command, change) = deliver::revised(words).unwrap_or(("", words));
                let asked =
                    earlier(copilot.conversation).filter(|(_, proposed)| proposed == command);
                (
                    change.to_owned(),
                    Some((asked.map_or("my command".into(), |it| it.0), command.to_owned())),
                )
            }
        };
        let mut hide = |text: &str| copilot.typed.hide(&config.secrets.masker, text);
        let (hidden, shown) =
            (hide(&words), earlier.as_ref().map(|(it, command)| (hide(it), hide(command))));
        let examples = examples(copilot.conversation);
        let close = if matches!(request, Request::Words(_)) {
            examples.close_to(&words)
        } else {
            Vec::new()
        };
        let [quick, guided, plain] = [&close[close.len().saturating_sub(1)..], &close, &[]]
            .map(|it| input(&hidden, shown.clone(), it, copilot.conversation));
        let asked = Asked::new(&words, request, earlier, &close, &examples);

        // Each example takes a processor a second to read, and the closest one is mostly enough.
        let (first, mut other) = match self.attempt(&quick, &asked, copilot) {
            Ok(it) if close.len() > 1 && it.is_sure() != Some(true) => {
                match self.further_attempt(&guided, &asked, copilot)? {
                    Some(fuller) => (fuller, Some(it)),
                    None => (it, None),
                }
            }
            Err(it)
                if close.len() > 1 && it.kind == ErrorKind::Failed && !copilot.asks_back.get() =>
            {
                (self.attempt(&guided, &asked, copilot)?, None)
            }
            outcome => (outcome?, None),
        };
        let mut best = self.corrected(first, &asked, copilot)?;
        // An example that only looks close leads the model astray, and then it is unsure. It stays so,
        // since another answer that looks likely is still right only half of the time.
        self.is_sure = best.is_sure();
        if self.is_sure == Some(false) && !close.is_empty() {
            if other.is_none() {
                other = self.further_attempt(&plain, &asked, copilot)?;
            }
            best = other.filter(|it| it.is_better_than(&best)).unwrap_or(best);
        }
        self.words = words;
        let Proposal { command, .. } = best.proposal;
        let explanation =
            (copilot.to != Destination::Print).then(|| by_the_manuals(&copilot.review(&command)));
        Ok(Some(Proposal { explanation: explanation.flatten(), command }))
    }

    fn provenance(&self) -> Provenance {
        Provenance { source: "model", is_sure: self.is_sure }
    }

    fn introduce(&self, _: &Request, command: &str, copilot: &mut Copilot<'_>) -> Result<()> {
        if self.is_stand_in {
            copilot.frontend.notice(&t!("Answered by the model on this machine."));
        }
        copilot.note_proposal(&self.words, command, "")
    }
}

impl SmallModel {
    pub fn configured() -> Self {
        Self::default()
    }

    pub fn stand_in() -> Self {
        Self { is_stand_in: true, ..Self::default() }
    }

    /// Whether there is a model for it to ask.
    fn connect(&mut self, copilot: &mut Copilot<'_>) -> Result<bool> {
        let config = &copilot.conversation.config;
        if !self.is_stand_in {
            return copilot.client.as_mut().map_or(Ok(false), |it| it.is_small(copilot.frontend));
        } else if self.client.is_none()
            && let Some(endpoint) = config.local_endpoint().filter(|_| !config.flags.offline)
        {
            self.client = Some(copilot.conversation.connect(endpoint)?);
        }
        Ok(self.client.is_some())
    }

    /// Tells the model what is certainly wrong with the answer that it has just given, if anything is.
    fn corrected(
        &mut self,
        first: Attempt,
        asked: &Asked<'_>,
        copilot: &mut Copilot<'_>,
    ) -> Result<Attempt> {
        let Some(doubt) = first.doubts.first() else { return Ok(first) };
        copilot.frontend.notice(&t!("asking again: %{why}", why = doubt));
        let complaint = format!("wrong: {}. Correct it.", first.doubts.join("; "));
        let complaint = copilot.conversation.config.mask(&copilot.typed.conceal(&complaint));
        let second = self.further_attempt(&Input::new(&complaint), asked, copilot)?;
        Ok(match second.filter(|it| it.doubts.len() < first.doubts.len()) {
            // A correction mostly repeats the first answer, which makes it look likelier than it is.
            Some(it) => {
                Attempt { logprob: first.logprob.zip(it.logprob).map(|(a, b)| a + b), ..it }
            }
            None => first,
        })
    }

    /// There is a command already, so a failure costs only this try.
    fn further_attempt(
        &mut self,
        input: &Input,
        asked: &Asked<'_>,
        copilot: &mut Copilot<'_>,
    ) -> Result<Option<Attempt>> {
        match self.attempt(input, asked, copilot) {
            Err(error) if error.ends_the_run() => Err(error),
            outcome => Ok(outcome.ok()),
        }
    }

    fn attempt(
        &mut self,
        input: &Input,
        asked: &Asked<'_>,
        copilot: &mut Copilot<'_>,
    ) -> Result<Attempt> {
        let client = self.client.as_mut().or(copilot.client.as_mut());
        let client = client.ok_or_else(|| Error::failed("no model is connected"))?;
        let mut agent =
            Agent { conversation: copilot.conversation, client, frontend: copilot.frontend };
        let outcome = agent.turn(Mode::Brief, input);
        agent.show_tokens();
        let reply = outcome?;
        // It was asked for a bare command, so that counts as one in a block.
        let text = reply.message.text.trim().trim_start_matches("> ");
        let is_marked = text.contains("```") || (text.starts_with('`') && text.ends_with('`'));
        let is_whole = reply.ending == crate::model::Ending::Complete;
        let marked = if is_marked
            || !is_whole
            || (text.starts_with(|c: char| !c.is_ascii_lowercase()) && text.ends_with(['?', '？']))
        {
            text.to_owned()
        } else {
            format!("```bash\n{text}\n```")
        };
        let proposal = copilot.command_in(&reply, &marked)?;
        let doubts = asked.doubts(&copilot.review(&proposal.command), copilot)?;
        Ok(Attempt { proposal, logprob: reply.logprob, doubts })
    }
}

fn examples(conversation: &Conversation) -> Examples {
    let folder = crate::os::paths::working_dir().unwrap_or_default();
    let own = recipes::own_examples(conversation, &folder);
    Examples::new(own, conversation.shell.dialect, prompt::core_utilities() == "BSD")
}

/// What a small model would be given for these words, whose secrets are hidden.
pub fn brief_input(words: &str, conversation: &Conversation) -> Input {
    input(words, earlier(conversation), &examples(conversation).close_to(words), conversation)
}

fn input(
    words: &str,
    earlier: Option<(String, String)>,
    close: &[(&str, &str)],
    conversation: &Conversation,
) -> Input {
    let earlier = earlier.map(|(request, command)| brief::turn(&request, &command));
    let shown = close.iter().map(|(request, command)| brief::turn(request, command)).chain(earlier);
    let shown = conversation.config.mask(&shown.collect::<String>());
    let dialect = conversation.shell.dialect;
    let words = if dialect.language().is_bourne {
        words.to_owned()
    } else {
        format!("in {} syntax: {words}", dialect.name())
    };
    Input::new(&words).with(ContextKind::Examples, Some(shown))
}

/// The request before this one with its command, in case this one goes on from it.
fn earlier(conversation: &Conversation) -> Option<(String, String)> {
    let recent = conversation.transcript.document().elements().rev().take(RECENT_ELEMENTS);
    let notes = recent.filter(|element| ContextKind::of(element) == Some(ContextKind::Outcome));
    let (words, command) = notes.filter_map(|note| noted_proposal(&note.text)).next()?;
    (command.len() <= 2 * EARLIER_CHARS)
        .then(|| (clip::line(words, EARLIER_CHARS).into_owned(), command.to_owned()))
}

/// What each of its programs is for. The model's own account would take as long again as the command.
fn by_the_manuals(review: &Review<'_>) -> Option<String> {
    let mut told: Vec<(String, Option<String>)> = Vec::new();
    for part in review.explanation().ok()?.parts {
        match (part.kind, told.last_mut()) {
            (PartKind::Program, _) => told.push((part.text, part.meaning)),
            (PartKind::Subcommand, Some(last)) => {
                *last = (format!("{} {}", last.0, part.text), part.meaning)
            }
            _ => {}
        }
    }
    told.dedup();
    let sentence = |(name, meaning): (String, Option<String>)| {
        Some(format!("{name}: {}.", clip::line(meaning?.trim_end_matches('.'), 70)))
    };
    told.into_iter().filter_map(sentence).take(3).reduce(|all, next| all + " " + &next)
}
