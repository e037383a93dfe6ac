//! What is said of a command's files before it runs.

use std::path::Path;

use rust_i18n::t;

use super::plan::Plan;
use crate::os::paths;
use crate::review::preview::{Report, shown};
use crate::syntax::Script;

/// What is shown with the question.
#[derive(Default)]
pub struct Consequences {
    pub summary: Option<String>,
    /// The first few paths that the summary counts.
    pub names: Vec<String>,
    /// Why the summary may not be the whole truth.
    pub caveat: Option<String>,
    /// `None` where there is nothing to take back.
    pub undo: Option<Promise>,
}

impl Consequences {
    /// For a tool that writes one file, whose diff says the rest.
    pub fn of_a_file_change() -> Self {
        Self { undo: super::is_on().then_some(Promise::Whole), ..Self::default() }
    }

    pub fn extent(&self) -> Extent {
        match self.undo {
            Some(Promise::Whole | Promise::WithLaterEdits) => Extent::Whole,
            Some(Promise::Partial(_)) => Extent::Part,
            _ => Extent::Nothing,
        }
    }
}

pub enum Promise {
    Whole,
    /// All comes back, but something that lives on under another name is too large to copy.
    WithLaterEdits,
    /// With what is not covered.
    Partial(String),
    /// Only a preview can tell which files it changes.
    AfterPreview,
    /// With the words that say so, and why.
    None(String),
}

/// How much of an undo the user has been led to count on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Extent {
    #[default]
    Nothing,
    Part,
    Whole,
}

/// What an undo by this plan would leave as the command left it.
pub(super) fn uncovered(
    script: &Script,
    report: &Report,
    plan: Option<&Plan>,
    folder: &Path,
) -> Option<String> {
    let mut parts: Vec<_> = report.gaps.iter().filter_map(|gap| gap.uncovered(folder)).collect();
    parts.extend(report.unforeseen().into_iter().map(|path| shown(path, folder)));
    if script.calls("find") && paths::data_dir().is_ok_and(|dir| dir.starts_with(folder)) {
        parts.push(t!("what find does to the undo store, which is below this folder").into());
    }
    parts.extend(plan.and_then(|plan| plan.uncovered.clone()));
    parts.dedup();
    (!parts.is_empty()).then(|| parts.join(&t!(", or ")))
}
