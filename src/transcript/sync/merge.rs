//! Taking a session from another machine into the store. A file is replaced only by one that holds all
//! that has happened in it; otherwise both are kept.

use std::time::SystemTime;

use super::ledger::Ledger;
use super::snapshot::{BRANCH, Snapshot};
use crate::error::{Error, Result};
use crate::event::Observer;
use crate::transcript::{self, Document, Edit, Transcript, store};

const MARK_DIGITS: usize = 6;

pub enum Merged {
    Known,
    Added(String),
    Updated(String),
    /// It was continued on both machines, and the other continuation has this id.
    Branched(String),
}

/// `family` are the ids here of all continuations of the same session.
pub fn merge(
    (snapshot, theirs, modified): (&Snapshot, &Document, SystemTime),
    family: &[String],
    ledger: &Ledger,
    observer: &dyn Observer,
) -> Result<Merged> {
    let mut behind = None;
    for id in family {
        let mut transcript =
            Transcript::new(store::path_of(id)?, Document::default(), Default::default());
        match transcript.lock(observer) {
            Err(error) if error.ends_the_run() => return Err(error),
            // A damaged file is left for its owner to mend.
            Err(_) => continue,
            Ok(()) => {}
        }
        let ours = transcript.document();
        let is_same = ours.settings_only() == theirs.settings_only();
        // Settings that differ with no mark to account for it were edited by hand, and may be anyone's.
        let marks = ours.settings_changes().cmp(&theirs.settings_changes());
        if ours.continues(theirs) && (is_same || marks.is_gt()) {
            return Ok(Merged::Known);
        }
        let may_replace = theirs.continues(ours)
            && (is_same || (marks.is_lt() && ledger.unchanged(id, transcript.path()).is_some()));
        behind = behind.or(may_replace.then_some((id, transcript)));
    }
    let merged = match behind {
        Some((id, mut transcript)) => {
            transcript.edit(Edit::Continue(Box::new(theirs.clone())));
            transcript.save(observer)?;
            if !transcript.document().continues(theirs) {
                return Err(
                    Error::failed(format!("{id} was edited during the sync")).hint("Sync again.")
                );
            }
            Merged::Updated(id.clone())
        }
        None => {
            let marked = (MARK_DIGITS..=snapshot.hash.len())
                .map(|digits| format!("{}{BRANCH}{}", snapshot.family, &snapshot.hash[..digits]));
            let id = [snapshot.family.clone()]
                .into_iter()
                .chain(marked)
                .find(|id| !family.contains(id))
                .unwrap_or_default();
            transcript::create(&store::path_of(&id)?, theirs)?;
            if id == snapshot.family { Merged::Added(id) } else { Merged::Branched(id) }
        }
    };
    if let Merged::Added(id) | Merged::Updated(id) | Merged::Branched(id) = &merged {
        // So that `--continue` and the listing go by when it was written, and not by when it arrived.
        let _ =
            std::fs::File::open(store::path_of(id)?).and_then(|file| file.set_modified(modified));
    }
    Ok(merged)
}
