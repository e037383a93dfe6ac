//! The working folder's own tasks, as a notebook.

use std::fmt::Write;
use std::path::Path;

use super::Notebook;
use crate::offline::tasks;

pub const NAME: &str = "project";
const MOST_TASKS: usize = 60;
/// The names that a task usually has, the likeliest first, and how people ask for it.
const USUAL: [(&str, &str); 8] = [
    ("test tests check", "?run tests; ?run ?unit tests ?suite"),
    ("build all", "build|compile"),
    (
        "dev serve develop server start run",
        "start|run|launch dev|development|local server; dev|development server",
    ),
    ("start run serve dev", "start|run|launch ?program|server"),
    ("lint", "?run lint|linter"),
    ("format fmt", "format code; run formatter"),
    ("clean", "clean|delete build ?artifacts|files"),
    ("deps", "install dependencies|deps"),
];

/// `None` where there is no project.
pub fn notebook(folder: &Path) -> Option<Notebook> {
    let (tasks, mut text) = (Some(tasks::of(folder)).filter(|it| !it.is_empty())?, String::new());
    let mut add = |id: &str, asks: &str, command: &str| {
        let asks = asks.replace("; ", "\nask ");
        let _ =
            writeln!(text, "recipe {id}\nask {asks}\nalso project repository code\nrun {command}");
    };
    for (number, (names, asks)) in USUAL.iter().enumerate() {
        let first = names.split(' ').find_map(|name| tasks.iter().find(|(it, _)| it == name));
        first.inspect(|(_, command)| add(&format!("usual-{number}"), asks, command));
    }
    for (number, (name, command)) in tasks.iter().enumerate().take(MOST_TASKS) {
        add(&format!("task-{number}"), &format!("run {name} ?task|script|target"), command);
    }
    Some(Notebook::new(NAME, Some(folder.to_owned()), text))
}
