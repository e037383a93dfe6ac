//! One completion from start to end, with its mending and retries, behind a blocking call.

use std::pin::pin;

use futures_util::StreamExt;
use serde_json::{Map, Value};
use tokio::runtime::{Builder, Runtime};

use super::failure::Failure;
use super::reply::{Assembler, Ending, Reply};
use super::request::{Purpose, Quirks, Request};
use super::think::Split;
use super::transport::Transport;
use crate::config::Endpoint;
use crate::error::{Error, ErrorKind, Result};
use crate::event::{Event, Observer};
use crate::interrupt::TICK;
use crate::message::Message;
use crate::text::secrets::{MASK, Masker};

const MAX_RETRIES: u32 = 2;

pub struct Client {
    endpoint: Endpoint,
    transport: Transport,
    quirks: Quirks,
    masker: Masker,
    /// A key too short to mask everywhere, which is still kept out of the error that rejects it.
    short_key: Option<String>,
    /// Always `Some`, until the client is dropped.
    runtime: Option<Runtime>,
}

impl Drop for Client {
    fn drop(&mut self) {
        // An ordinary drop would wait for a name look-up that hangs.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Client {
    pub fn new(endpoint: Endpoint, key: Option<&str>, masker: Masker) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::failed(format!("cannot start: {error}")))?;
        let (transport, quirks) = (Transport::new(&endpoint, key)?, Quirks::of(&endpoint));
        let short_key = key.filter(|key| key.len() > 2 && !masker.is_key(key)).map(String::from);
        Ok(Self { endpoint, transport, quirks, masker, short_key, runtime: Some(runtime) })
    }

    pub fn model(&self) -> &str {
        &self.endpoint.model
    }

    pub fn set_model(&mut self, name: &str) {
        self.endpoint.model = name.to_owned();
        // What one model refused, another may take.
        self.quirks = Quirks::of(&self.endpoint);
    }

    pub fn address(&self) -> String {
        self.endpoint.address()
    }

    pub fn complete(&mut self, mut request: Request, observer: &dyn Observer) -> Result<Reply> {
        let (mut retries, mut has_trimmed) = (0, false);
        loop {
            let body = request.body(Some(&self.endpoint), &self.quirks);
            let mut has_shown = false;
            observer.waiting("thinking");
            let outcome =
                self.wait(self.attempt(&body, request.purpose, &mut has_shown, observer), observer);
            // Whatever keeps the last line break from being written, the reply itself must be saved.
            let _ = observer.event(Event::ReplyEnded);
            let mut failure = match outcome?? {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if let Failure::Refused { status, body, .. } = &mut failure {
                // Services quote the key that they reject.
                *body = self.masker.mask_keys(body).into_owned();
                if let (Some(401 | 403), Some(key)) = (status, &self.short_key) {
                    *body = body.replace(key, MASK);
                }
            }
            if has_shown {
                return Err(failure.into_error(&self.endpoint));
            } else if let Some(change) = failure.mend(&body, &mut self.quirks) {
                observer.warn(&change);
            } else if failure.is_too_long()
                && !has_trimmed
                && drop_older_turns(&mut request.messages)
            {
                has_trimmed = true;
                observer.warn(
                    "the conversation is too long for the model, so older turns are left out",
                );
            } else if let Some(delay) =
                failure.retry_delay(retries).filter(|_| retries < MAX_RETRIES)
            {
                retries += 1;
                let address = self.endpoint.address();
                observer.notice(&format!("{address} {failure}; trying again in {delay:.1?}"));
                self.wait(async { tokio::time::sleep(delay).await }, observer)?;
            } else {
                return Err(failure.into_error(&self.endpoint));
            }
        }
    }

    /// Runs `work` to its end, unless a pulse says to stop.
    fn wait<T>(&self, work: impl Future<Output = T>, observer: &dyn Observer) -> Result<T> {
        let runtime = self.runtime.as_ref().ok_or_else(|| Error::failed("the client is closed"))?;
        runtime.block_on(async {
            let mut work = pin!(work);
            let mut ticks = tokio::time::interval(TICK);
            loop {
                tokio::select! {
                    biased;
                    _ = ticks.tick() => observer.pulse()?,
                    done = &mut work => return Ok(done),
                }
            }
        })
    }

    /// The outer error is ours, such as a closed pipe. The inner one is the service's.
    async fn attempt(
        &self,
        body: &Map<String, Value>,
        purpose: Purpose,
        has_shown: &mut bool,
        observer: &dyn Observer,
    ) -> Result<Result<Reply, Failure>> {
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
        let mut chunks = match self.transport.open(body).await {
            Ok(chunks) => chunks,
            Err(failure) => return Ok(Err(failure)),
        };
        let mut assembler = Assembler::new(purpose);
        while assembler.wants_more() {
            let Some(chunk) = chunks.next().await else { break };
            match chunk.and_then(|chunk| assembler.push(&chunk)) {
                Ok(split) => match show(split) {
                    Err(error) if error.kind == ErrorKind::ClosedPipe => {
                        assembler.stop(Ending::Unread)
                    }
                    shown => shown?,
                },
                Err(failure) => return Ok(Err(failure)),
            }
        }
        let _ = show(assembler.flush());
        Ok(assembler.finish(self.endpoint.address()))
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
