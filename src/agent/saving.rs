//! Saving the user's message while its request is under way, so that the request does not wait for the disk.

use std::cell::RefCell;
use std::time::Instant;

use super::conversation::Conversation;
use crate::error::Result;
use crate::event::{Event, Observer};
use crate::os::interrupt::TICK;

/// Saves once a wait has lasted a tick. A reply that is quicker than that is saved with its question.
pub struct Saving<'a> {
    unsaved: RefCell<Option<&'a mut Conversation>>,
    started: Instant,
    observer: &'a dyn Observer,
}

impl<'a> Saving<'a> {
    pub fn new(conversation: &'a mut Conversation, observer: &'a dyn Observer) -> Self {
        Self { unsaved: RefCell::new(Some(conversation)), started: Instant::now(), observer }
    }
}

impl Observer for Saving<'_> {
    fn event(&self, event: Event<'_>) -> Result<()> {
        self.observer.event(event)
    }

    fn answer_is_piped(&self) -> bool {
        self.observer.answer_is_piped()
    }

    fn pulse(&self) -> Result<()> {
        if self.started.elapsed() >= TICK
            && let Some(conversation) = self.unsaved.take()
        {
            conversation.save(self.observer)?;
        }
        self.observer.pulse()
    }
}
