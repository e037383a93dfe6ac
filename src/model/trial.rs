//! A request that shows whether a model works, at the cost of a few tokens.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{Client, Purpose, Request};
use crate::error::Result;
use crate::event::{Event, Observer};
use crate::message::{Message, ToolSpec};

/// Passes on the waiting, and keeps back the model's words and what is learnt on the way.
struct Quiet<'a>(&'a dyn Observer);

impl Observer for Quiet<'_> {
    fn event(&self, event: Event<'_>) -> Result<()> {
        if matches!(event, Event::Reasoning(_) | Event::Warning(_)) {
            Ok(())
        } else {
            self.0.event(event)
        }
    }

    fn pulse(&self) -> Result<()> {
        self.0.pulse()
    }
}

impl Client {
    /// How long the answer to a request takes.
    pub fn time(&mut self, request: Request, observer: &dyn Observer) -> Result<Duration> {
        let started = Instant::now();
        self.complete(request, &Quiet(observer)).map(|_| started.elapsed())
    }

    /// Finds out anew what the service refuses, and how long an answer takes. No call is ever carried out.
    pub fn try_out(&mut self, observer: &dyn Observer) -> Result<Duration> {
        self.ensure_model(observer)?;
        self.forget_refusals();
        let tool = ToolSpec {
            name: "get_time".into(),
            description: "Gives the time.".into(),
            parameters: json!({"type": "object", "properties": {}}),
        };
        let request = Request {
            messages: vec![Message::User("Reply with the one word OK.".into())],
            fixed_messages: 0,
            tools: vec![tool],
            parameters: Default::default(),
            stream: true,
            purpose: Purpose::Command,
        };
        self.time(request, observer)
    }
}
