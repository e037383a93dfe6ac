//! The gate's leave to run one command or write one file, with its undo already saved.

use crate::event::Observer;
use crate::undo::Record;

/// Dropping it seals the undo, so it must last until the work is done.
pub struct Permit<'a> {
    subject: String,
    record: Option<Record>,
    observer: &'a dyn Observer,
    /// A job will still be at work when it is dropped, so how it leaves the files is not known.
    pub leaves_a_job: bool,
}

impl<'a> Permit<'a> {
    pub(super) fn new(subject: &str, record: Option<Record>, observer: &'a dyn Observer) -> Self {
        Self { subject: subject.to_owned(), record, observer, leaves_a_job: false }
    }

    /// The command as it was agreed to, or the name of the file.
    pub fn subject(&self) -> &str {
        &self.subject
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        seal(self.record.take().filter(|_| !self.leaves_a_job), self.observer);
    }
}

/// Closes the record of a command that has ended.
pub(super) fn seal(record: Option<Record>, observer: &dyn Observer) {
    if let Some(Err(error)) = record.map(Record::seal) {
        observer.warn(&format!("undo will restore what was lost, but remove nothing: {error}"));
    }
}
