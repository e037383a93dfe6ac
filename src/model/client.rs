//! One completion from start to end, with its mending and retries, behind a blocking call.

use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::{Instant, timeout, timeout_at};

use rust_i18n::t;

use super::engine;
use super::failure::Failure;
use super::quirks::{Quirk, Quirks};
use super::refusal::Refusal;
use super::reply::{Assembler, Ending, Reply};
use super::request::{Purpose, Request};
use super::think::Split;
use super::transport::Transport;
use super::waiting::Waiter;
use super::wire::{self, Wire};
use crate::config::Endpoint;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Observer};
use crate::message::Message;
use crate::text::secrets::{MASK, Masker};

/// For a list of models, and for the usage that follows the end of a reply.
const SHORT_WAIT: Duration = Duration::from_secs(5);

/// How far an attempt has come, whatever becomes of it.
#[derive(Default)]
struct Progress {
    has_shown: bool,
    has_met_ollama: bool,
    is_on_the_wrong_wire: bool,
}

pub struct Client {
    pub(super) endpoint: Endpoint,
    pub(super) transport: Transport,
    pub(super) quirks: Quirks,
    masker: Masker,
    /// A key too short to mask everywhere, which is still kept out of the error that rejects it.
    short_key: Option<String>,
    /// That tools are left out is said once.
    has_wanted_tools: bool,
    pub(super) waiter: Waiter,
}

impl Client {
    pub fn new(mut endpoint: Endpoint, key: Option<&str>, masker: Masker) -> Result<Self> {
        let quirks = Quirks::of_the_model_in_use(&mut endpoint);
        let transport = Transport::new(&endpoint, key)?;
        let short_key = key.filter(|key| key.len() > 2 && !masker.is_key(key)).map(String::from);
        Ok(Self {
            endpoint,
            transport,
            quirks,
            masker,
            short_key,
            has_wanted_tools: false,
            waiter: Waiter::new()?,
        })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    pub fn set_model(&mut self, name: &str) {
        if name != self.endpoint.model {
            self.endpoint.stand_ins.clear();
            self.switch_to(name);
        }
    }

    pub fn takes_tools(&self) -> bool {
        // xchat's own is so small that it calls them wrongly, and is slow to read what they are.
        !self.endpoint.is_local() && !self.quirks.refuses("tools", &Value::Null)
    }

    /// Takes the next of the preset's models that is on offer, in the place of one that the user did not choose.
    fn replace_the_default(&mut self, offered: &[String], observer: &dyn Observer) -> bool {
        let stand_ins = &mut self.endpoint.stand_ins;
        let Some(at) = stand_ins.iter().position(|it| offered.iter().any(|name| name == it)) else {
            return false;
        };
        let new = stand_ins.remove(at);
        observer.warn(&t!(
            "%{old} is no longer on offer, so %{new} is used",
            old = self.model(),
            new = new
        ));
        self.quirks.note(Quirk::ReplacedBy(new.into()), true);
        self.quirks.remember();
        self.switch_to(new);
        true
    }

    fn switch_to(&mut self, name: &str) {
        self.endpoint.model = name.to_owned();
        // What one model refused, another may take.
        self.quirks = Quirks::of(&self.endpoint);
        self.transport.follow(&self.endpoint);
    }

    pub fn quirks(&self) -> &Quirks {
        &self.quirks
    }

    /// Has the next request find out anew what the service refuses.
    pub(super) fn forget_refusals(&mut self) {
        self.quirks.forget();
    }

    /// The models that can chat, in the service's own order.
    pub fn models(&self, observer: &dyn Observer) -> Result<Vec<String>> {
        if self.endpoint.is_local() {
            return Ok(crate::config::models::installed());
        }
        observer.waiting("asking for the models");
        let limit = self.endpoint.connect_timeout + SHORT_WAIT;
        let listed = self.waiter.wait(async { timeout(limit, self.listed()).await }, observer)?;
        let listed = listed
            .unwrap_or(Err(Failure::TimedOut(limit)))
            .map_err(|failure| self.explain(failure, &[]))?;
        let names = listed.iter().map(|id| id.strip_prefix("models/").unwrap_or(id));
        let chats = |name: &&str| {
            let others = ["embed", "whisper", "tts", "dall-e", "moderation", "rerank"];
            !others.iter().any(|kind| name.to_lowercase().contains(kind))
                && !name.contains(char::is_control)
        };
        Ok(names.filter(chats).map(String::from).collect())
    }

    async fn listed(&self) -> Result<Vec<String>, Failure> {
        let mut ids = Vec::<String>::new();
        loop {
            let page = self.transport.get_after("/models", ids.last().map(|it| &**it)).await?;
            let entries = page["data"].as_array().or(page.as_array()).into_iter().flatten();
            let new = entries.filter_map(|entry| entry["id"].as_str()).map(String::from);
            let new: Vec<_> = new.collect();
            let is_last = page["has_more"] != true || new.last().is_none_or(|it| ids.contains(it));
            ids.extend(new);
            if is_last {
                return Ok(ids);
            }
        }
    }

    /// Takes a local server's first model, if none is named.
    pub fn ensure_model(&mut self, observer: &dyn Observer) -> Result<()> {
        if self.endpoint.model.is_empty() {
            let first = self.models(observer)?.into_iter().next().ok_or_else(|| {
                Error::failed(format!("{} has no model", self.address()))
                    .hint("`xchat setup` helps you get one.")
            })?;
            self.set_model(&first);
        }
        Ok(())
    }

    pub(super) fn explain(&self, mut failure: Failure, models: &[String]) -> Error {
        self.mask(&mut failure);
        let error = failure.into_error(&self.endpoint, models);
        Error { hint: error.hint.map(|hint| self.masker.mask_keys(&hint).into_owned()), ..error }
    }

    /// Services quote the key that they reject.
    fn mask(&self, failure: &mut Failure) {
        let Failure::Refused(refusal) = failure else { return };
        refusal.body = self.masker.mask_keys(&refusal.body).into_owned();
        if let Some(key) = self
            .short_key
            .as_ref()
            .filter(|_| refusal.has_wrong_key() || refusal.status == Some(403))
        {
            refusal.body = refusal.body.replace(key, MASK);
        }
    }

    pub fn address(&self) -> String {
        self.endpoint.address()
    }

    pub fn complete(&mut self, mut request: Request, observer: &dyn Observer) -> Result<Reply> {
        self.ensure_model(observer)?;
        let (mut retries, mut has_trimmed) = (0, false);
        if self.endpoint.is_local() {
            request.tools.clear();
        }
        loop {
            let is_starting =
                self.endpoint.is_local() && engine::ensure(&self.endpoint.model, observer)?;
            let (wire, body) = wire::choose(&request, Some(&self.endpoint), &self.quirks);
            let wants_tools = !request.tools.is_empty() && request.purpose == Purpose::Answer;
            if wants_tools
                && !std::mem::replace(&mut self.has_wanted_tools, true)
                && !body.contains_key("tools")
            {
                observer.notice("No tools are sent, since this model has refused them. `xchat doctor` tries them again.");
            }
            let mut progress = Progress::default();
            observer.waiting(if is_starting { "loading the model" } else { "thinking" });
            let outcome = self
                .waiter
                .wait(self.attempt((wire, &body), &request, &mut progress, observer), observer);
            // Whatever keeps the last line break from being written, the reply itself must be saved.
            let _ = observer.event(Event::ReplyEnded);
            if progress.has_met_ollama {
                self.quirks.note(Quirk::IsOllama, true);
            }
            let mut failure = match outcome?? {
                Err(_) if progress.is_on_the_wrong_wire => continue,
                Ok(reply) => {
                    // That was this conversation's trouble, and not the model's.
                    self.quirks.note(Quirk::RefusesItems, false);
                    self.quirks.note(Quirk::LeavesThinkUnopened, reply.was_unopened);
                    self.quirks.remember();
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            self.mask(&mut failure);
            if progress.has_shown {
                return Err(self.explain(failure, &[]));
            } else if let Some(quirk) =
                failure.refusal().and_then(|refusal| self.quirks.learn(refusal, &body))
            {
                observer.warn(&format!("the service {}", quirk.explanation()));
            } else if failure.is_too_long()
                && !has_trimmed
                && drop_older_turns(&mut request.messages)
            {
                has_trimmed = true;
                observer.warn(
                    "the conversation is too long for the model, so older turns are left out",
                );
            } else if let Some(delay) = failure.retry_delay(retries, &self.endpoint) {
                retries += 1;
                if !self.endpoint.is_local() {
                    let address = self.endpoint.address();
                    observer.notice(&t!(
                        "%{failure}; trying again in %{seconds} s",
                        failure = format!("{address} {failure}"),
                        seconds = delay.as_millis().div_ceil(1000)
                    ));
                }
                self.waiter.wait(async { tokio::time::sleep(delay).await }, observer)?;
            } else {
                let is_gone = failure.refusal().is_some_and(Refusal::lacks_the_model);
                let offered = match is_gone.then(|| self.models(observer)) {
                    Some(Err(error)) if error.ends_the_run() => return Err(error),
                    listed => listed.and_then(Result::ok).unwrap_or_default(),
                };
                if !self.replace_the_default(&offered, observer) {
                    return Err(self.explain(failure, &offered));
                }
            }
        }
    }

    /// The outer error is ours, such as a closed pipe. The inner one is the service's.
    async fn attempt(
        &self,
        (wire, body): (&dyn Wire, &Map<String, Value>),
        request: &Request,
        Progress { has_shown, has_met_ollama, is_on_the_wrong_wire }: &mut Progress,
        observer: &dyn Observer,
    ) -> Result<Result<Reply, Failure>> {
        let purpose = request.purpose;
        let mut show = |Split { reasoning, text }| -> Result<()> {
            if !reasoning.is_empty() {
                observer.event(Event::Reasoning(&reasoning))?;
            }
            if !text.is_empty() && purpose == Purpose::Answer {
                *has_shown = true;
                observer.event(Event::Answer(&text))?;
            }
            Ok(())
        };
        // Only progress puts the limit off, since comments and empty chunks can hold a dead stream open.
        let limit = self.endpoint.timeout;
        let mut deadline = Instant::now() + limit;
        let mut chunks = match timeout_at(deadline, wire.open(&self.transport, body)).await {
            Ok(Ok(chunks)) => chunks,
            Ok(Err(failure)) => return Ok(Err(failure)),
            Err(_) => return Ok(Err(Failure::TimedOut(limit))),
        };
        let mut assembler = Assembler::new(purpose);
        let may_think_aloud = !self.endpoint.service().is_some_and(|it| it.has("no-think-tags"));
        if self.quirks.has(&Quirk::LeavesThinkUnopened)
            || (may_think_aloud && purpose == Purpose::Answer && observer.answer_is_piped())
        {
            assembler.expect_unopened();
        }
        let mut failure = None;
        while assembler.wants_more() && failure.is_none() {
            let before = (assembler.progress(), assembler.has_ended());
            let chunk = match timeout_at(deadline, chunks.next()).await {
                // After its finish reason, a reply is whole however the connection ends.
                Ok(Some(Err(Failure::CutOff))) => break,
                Ok(Some(chunk)) => chunk,
                Err(_) if !assembler.has_ended() => Err(Failure::TimedOut(limit)),
                end => {
                    assembler.is_done = end.is_ok();
                    break;
                }
            };
            let piece = chunk.as_ref().ok().map(|chunk| wire.read(chunk));
            *has_met_ollama |= piece.as_ref().is_some_and(|piece| piece.may_cut_prompts);
            // Its first word tells that it is Ollama, which may already have cut this request.
            if *has_met_ollama
                && before.0 == 0
                && !self.quirks.has(&Quirk::IsOllama)
                && wire::may_outgrow_ollama(request)
            {
                *is_on_the_wrong_wire = true;
                return Ok(Err(Failure::CutOff));
            }
            let split = piece.map(|piece| assembler.push(piece)).unwrap_or_default();
            match chunk.map(|_| split) {
                Ok(split) => match show(split) {
                    Err(error) if error.kind == ErrorKind::ClosedPipe => {
                        assembler.stop(Ending::Unread)
                    }
                    shown => shown?,
                },
                Err(met) => failure = Some(met),
            }
            if before != (assembler.progress(), assembler.has_ended()) {
                deadline = Instant::now()
                    + if assembler.has_ended() { limit.min(SHORT_WAIT) } else { limit };
            }
        }
        if show(assembler.flush()).is_err() {
            assembler.stop(Ending::Unread);
        }
        if let Some(failure) = failure {
            return Ok(Err(failure));
        }
        let cut = assembler.cut_prompt(|| request.messages.iter().map(|it| it.text().len()).sum());
        Ok(match (assembler.finish(self.endpoint.address()), cut) {
            (Err(Failure::Empty(_)), Some(read)) => Err(Failure::Overfull(read)),
            // Its calls would be made without the question that they are for.
            (Ok(reply), Some(read)) if !reply.message.calls.is_empty() => {
                Err(Failure::Overfull(read))
            }
            (Ok(reply), Some(read)) => Ok(Reply { ending: Ending::Overfull(read), ..reply }),
            (outcome, _) => outcome,
        })
    }
}

/// Drops the older half of the turns before the present one. False if there are none.
fn drop_older_turns(messages: &mut Vec<Message>) -> bool {
    let is_start = |at: &usize| matches!(messages[*at], Message::User(_));
    let starts: Vec<_> = (0..messages.len()).filter(is_start).collect();
    let Some(first_kept) = starts.get(starts.len() / 2).filter(|_| starts.len() > 1) else {
        return false;
    };
    let mut index = 0;
    messages.retain(|message| {
        index += 1;
        index > *first_kept || matches!(message, Message::System(_))
    });
    true
}
