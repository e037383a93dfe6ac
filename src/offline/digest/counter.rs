//! Counting plain lines, on a second thread once there prove to be many.

use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::lines::Ends;
use super::severity::Severity;
use super::table::Table;
use super::template::Templater;
use super::timeline::Timeline;
use super::trace::{Role, Tracer};

const BATCH_BYTES: usize = 128 << 10;
const BATCHES_AHEAD: usize = 8;

#[derive(Default)]
pub struct Counts {
    pub lines: u64,
    pub table: Table,
    pub ends: Ends,
    pub timeline: Timeline,
    templater: Templater,
    tracer: Tracer,
}

impl Counts {
    fn add(&mut self, batch: &Batch) {
        let mut start = 0;
        for end in &batch.ends {
            self.count(&batch.text[std::mem::replace(&mut start, *end)..*end]);
        }
    }

    fn count(&mut self, text: &[u8]) {
        self.lines += 1;
        let number = self.lines;
        if text.is_empty() {
            return self.tracer.skip_blank();
        }
        self.ends.record(number, text);
        let role = self.tracer.role(text);
        match role {
            Role::Head | Role::FirstFrame => self.tracer.close(&mut self.table),
            _ => self.tracer.keep_head(&self.ends),
        }
        let counted = role.is_counted().then(|| {
            let least = if role == Role::Exception { Severity::Error } else { Severity::Ordinary };
            self.table.count(self.templater.template(text), least, number, text)
        });
        if counted.is_some_and(|place| place.severity >= Severity::Error) {
            self.timeline.add_error(number, text);
        }
        self.tracer.add(role, number, text, counted);
    }
}

#[derive(Default)]
struct Batch {
    text: Vec<u8>,
    /// Where each line ends.
    ends: Vec<usize>,
}

#[derive(Default)]
pub struct Counter {
    batch: Batch,
    counts: Arc<Mutex<Counts>>,
    worker: Option<(SyncSender<Batch>, JoinHandle<()>)>,
}

impl Counter {
    pub fn push(&mut self, line: &[u8]) {
        self.batch.text.extend_from_slice(line);
        self.batch.ends.push(self.batch.text.len());
        if self.batch.text.len() + self.batch.ends.len() * size_of::<usize>() >= BATCH_BYTES {
            self.hand_over();
        }
    }

    #[cold]
    fn hand_over(&mut self) {
        let (text, ends) =
            (Vec::with_capacity(BATCH_BYTES), Vec::with_capacity(self.batch.ends.len()));
        let batch = std::mem::replace(&mut self.batch, Batch { text, ends });
        if self.worker.is_none() {
            let (counts, (sender, batches)) =
                (Arc::clone(&self.counts), mpsc::sync_channel(BATCHES_AHEAD));
            let work = move || batches.iter().for_each(|batch| add(&counts, &batch));
            self.worker = thread::Builder::new().spawn(work).ok().map(|worker| (sender, worker));
        }
        match &self.worker {
            Some((sender, _)) => _ = sender.send(batch),
            None => add(&self.counts, &batch),
        }
    }

    pub fn finish(self) -> Counts {
        if let Some((sender, worker)) = self.worker {
            drop(sender);
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        let mut counts =
            std::mem::take(&mut *self.counts.lock().unwrap_or_else(PoisonError::into_inner));
        counts.add(&self.batch);
        counts.tracer.close(&mut counts.table);
        counts
    }
}

fn add(counts: &Mutex<Counts>, batch: &Batch) {
    counts.lock().unwrap_or_else(PoisonError::into_inner).add(batch);
}
