//! Storing files before a command runs.

use std::{fs, io};

use rust_i18n::t;

use super::entry::{Kept, group_above};
use super::plan::Plan;
use super::store::Record;
use super::{copy, flush};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::review::preview::{files, shown};

impl Plan {
    /// A record that cannot be completed is removed.
    pub fn fill(self, mut record: Record, observer: &dyn Observer) -> Result<Record> {
        (record.entries, record.header.bytes) = (self.entries, self.bytes);
        record.header.summary = self.summary;
        match record.store_files(observer).and_then(|()| record.write()) {
            Ok(()) => Ok(record),
            Err(error) => record.discard().and(Err(error)),
        }
    }
}

impl Record {
    fn store_files(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut copies = Vec::new();
        for at in 0..self.entries.len() {
            observer.pulse()?;
            let Some(file) = self.stored(&self.entries[at]) else { continue };
            let own_twin = self.own_twin(&self.entries[at]);
            let entry = &mut self.entries[at];
            let (mut uncovered, name) = (None, || shown(&entry.path, &self.header.folder));
            let hard_links = || t!("the hard links of %{file}", file = name());
            if let (Kept::Link(number), Some(before)) = (&entry.kept, &mut entry.before) {
                if fs::hard_link(&entry.path, &file).is_ok() {
                    continue;
                }
                before.attributes = files::attributes(&entry.path);
                uncovered = match before.is_foreign(|| group_above(&entry.path)) {
                    true => Some(t!("the owner of %{file}", file = name())),
                    false => (before.links > 1).then(hard_links),
                };
                entry.kept = Kept::Copy(*number);
            }
            let linked = own_twin.map_or(Ok(()), |twin| fs::hard_link(&entry.path, twin));
            if linked.is_err_and(|error| error.kind() != io::ErrorKind::AlreadyExists) {
                (entry.twin, uncovered) = (None, Some(hard_links()));
            }
            if let Some(what) = uncovered {
                self.header.uncovered.get_or_insert(what.into_owned());
            }
            copy(&entry.path, &file).map_err(|error| Error::io("save", &entry.path, &error))?;
            copies.push(file);
        }
        flush(&copies).map_err(|error| Error::io("save", &self.header.folder, &error))
    }
}
