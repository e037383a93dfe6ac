//! Saving what an undo removes or overwrites, which may by now be the only copy of something.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rust_i18n::t;

use super::entry::{Kept, State};
use super::plan::{Need, Plan, Terms};
use super::step::Step;
use super::store::Record;
use crate::error::{Error, Result};
use crate::event::{Observer, Silent};
use crate::language;
use crate::review::preview::programs::FileUse;

impl Record {
    /// Settles what the steps depend on. Returns why undo will remove no file, if that is so.
    pub fn survey(&mut self) -> Result<Option<String>> {
        if self.entries.iter().filter_map(|entry| self.stored(entry)).any(|it| !it.exists()) {
            self.header.uncovered.get_or_insert(t!("files that are gone from the store").into());
        }
        self.find_repositories_in_use()?;
        match self.plan_to_keep(&Silent) {
            Err(obstacle) if !obstacle.ends_the_run() => self.spare_all(obstacle).map(Some),
            planned => planned.map(|_| None),
        }
    }

    fn spare_all(&mut self, obstacle: Error) -> Result<String> {
        self.spares_all = true;
        self.find_repositories_in_use()?;
        Ok(t!(
            "undo removes no file, since it could not keep them: %{cause}",
            cause = obstacle.message
        )
        .into_owned())
    }

    /// The record by which this undo can be taken back, unless it destroys nothing. `opened` has
    /// the folders as they were before undo let itself in.
    pub(super) fn keep(
        &mut self,
        opened: &[(PathBuf, State)],
        observer: &dyn Observer,
    ) -> Result<Option<Record>> {
        let save = |mut plan: Plan| {
            for (path, state) in opened {
                let entry = plan.entries.iter_mut().find(|entry| entry.path == *path);
                entry.into_iter().for_each(|entry| entry.before = Some(state.clone()));
            }
            let mut record = Record::begin(self.header.folder.clone(), &self.header.label)?;
            record.header.is_an_undo = true;
            plan.fill(record, observer)
        };
        match self.plan_to_keep(observer).and_then(|plan| plan.map(save).transpose()) {
            Err(error) if !error.ends_the_run() => {
                observer.warn(&self.spare_all(error)?);
                Ok(None)
            }
            kept => kept,
        }
    }

    fn plan_to_keep(&self, observer: &dyn Observer) -> Result<Option<Plan>> {
        let (mut needs, mut renamed) = (BTreeMap::new(), Vec::new());
        for entry in &self.entries {
            let Ok(now) = State::of(&entry.path) else { continue };
            let (step, is_folder) = (self.step(entry), now.as_ref().is_some_and(State::is_folder));
            if let (Kept::MovedTo(to), Some(Step::Restore | Step::RestoreBeside)) =
                (&entry.kept, step)
            {
                let moves = if entry.was_a_folder() { Need::MovesWhole } else { Need::Moves };
                renamed.push((to.as_path(), moves(&entry.path)));
            }
            let need = match step {
                Some(Step::RestoreBeside) if is_folder => continue,
                Some(Step::RestoreBeside) => Need::Replaces,
                Some(Step::Restore)
                    if self.original(entry).is_some_and(|it| it.name == entry.path) =>
                {
                    Need::Written
                }
                Some(Step::Restore | Step::Remove) if now.is_some() && !is_folder => Need::Goes,
                Some(Step::Restore | Step::Remove | Step::Reset) => Need::Attributes,
                _ if is_folder => Need::Attributes,
                _ => continue,
            };
            needs.insert(entry.path.as_path(), need);
        }
        needs.extend(renamed);
        let lost = needs.values().filter(|need| matches!(need, Need::Goes | Need::Written)).count();
        let summary = t!("removes or overwrites %{files}", files = language::count(lost, "file"))
            .into_owned();
        let (folder, file_use) = (&*self.header.folder, FileUse::OnlyRenames);
        let terms = Terms { folder, file_use, most_copied: u64::MAX, is_for_an_undo: true };
        (lost > 0).then(|| Plan::of(needs, terms, summary, observer)).transpose()
    }
}
